//! The one error type of the library. Messages are written for the person at the keyboard.

use std::path::{Path, PathBuf};

/// Why an operation failed.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file at fault.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A file holds several images, and none of them was named.
    #[error("{}: {cause}; choose one with --variable: {}", path.display(), choices.join(", "))]
    Choice {
        /// The file.
        path: PathBuf,
        /// Why no image was picked.
        cause: String,
        /// The names that [`ReadOptions::variable`](crate::ReadOptions::variable) takes.
        choices: Vec<String>,
    },
    /// The frames cannot be tracked together.
    #[error("{0}")]
    Frames(String),
    /// A setting is unknown or out of range.
    #[error("{0}")]
    Settings(String),
    /// The schedule does not fit the adapter. Nothing was launched.
    #[error("{0}")]
    Refused(String),
    /// There is no usable adapter, or it failed.
    #[error("{0}")]
    Gpu(String),
    /// A download failed.
    #[error("{0}")]
    Network(String),
    /// A file is in none of the formats that are read. [`Scene::open`](crate::Scene::open) reports it as `File`.
    #[error("{}: {}", path.display(), Self::not_one_of(formats))]
    #[doc(hidden)]
    Unrecognised { path: PathBuf, formats: String },
    /// An output would replace a file that may matter. [`Tracking::save_json`](crate::Tracking::save_json) reports it as `File`.
    #[error("{}: {cause}; choose another name, or replace it with --force", path.display())]
    #[doc(hidden)]
    NotOurs { path: PathBuf, cause: String },
    /// The user's kernel does not compile.
    #[error("{}:{line}:{column}: {cause}", path.display())]
    #[doc(hidden)]
    Kernel {
        path: PathBuf,
        line: usize,
        column: usize,
        cause: String,
    },
    /// A schedule's answers are not the reference's.
    #[error("{schedule} disagrees with the reference")]
    #[doc(hidden)]
    WrongAnswer { schedule: String },
    /// There is nowhere to open a window.
    #[error("the window could not be opened: there is no display")]
    #[doc(hidden)]
    NoDisplay,
    /// The window could not be opened on a display that exists.
    #[error("the window could not be opened: {0}")]
    #[doc(hidden)]
    Window(String),
    /// A thread of this program panicked.
    #[error("the work stopped on an internal fault; please report it")]
    #[doc(hidden)]
    Internal,
    /// The caller asked the work to stop.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn not_one_of(formats: &str) -> String {
        format!("it is not {formats}. For a raw array, give its shape with --raw-shape")
    }

    pub(crate) fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File {
            path: path.to_owned(),
            cause: cause.to_string(),
        }
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
