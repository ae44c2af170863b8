//! What is wrong with a file, before its name is attached.

use crate::base::error::{Error, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

pub enum Fault {
    Bad(String),
    Unrecognised {
        formats: String,
    },
    /// The user has to pick one of these images.
    Choose {
        cause: String,
        choices: Vec<String>,
    },
}

impl<Cause: std::fmt::Display> From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        Self::Bad(cause.to_string())
    }
}

impl Fault {
    /// Picks the wanted name, else the obvious one, else asks.
    pub fn choose(names: &[String], wanted: Option<&str>, obvious: Option<&String>) -> Result<String, Self> {
        let listed = |cause: String| Self::Choose {
            cause,
            choices: names.to_vec(),
        };
        match (wanted, obvious, names) {
            (_, _, []) => Err("it holds no two-dimensional array of numbers".into()),
            (Some(wanted), ..) => {
                let wanted = wanted.trim_start_matches('/');
                let by_last_part: Vec<_> = names
                    .iter()
                    .filter(|name| name.rsplit('/').next() == Some(wanted))
                    .collect();
                let found = names
                    .iter()
                    .find(|name| *name == wanted)
                    .or((by_last_part.len() == 1).then(|| by_last_part[0]));
                found
                    .cloned()
                    .ok_or_else(|| listed(format!("it has no image named \"{wanted}\"")))
            }
            (None, Some(name), _) | (None, None, [name]) => Ok(name.clone()),
            (None, None, _) => Err(listed("it holds several images".into())),
        }
    }
}

/// Names the file in any failure, a decoder's panic included.
pub fn guarded<T>(path: &Path, work: impl FnOnce() -> Result<T, Fault>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work));
    let outcome = outcome.unwrap_or_else(|_| Err("it is damaged: its decoder gave up".into()));
    outcome.map_err(|fault| {
        let path = path.to_owned();
        match fault {
            Fault::Bad(cause) => Error::File { path, cause },
            Fault::Unrecognised { formats } => Error::Unrecognised { path, formats },
            Fault::Choose { cause, choices } => Error::Choice { path, cause, choices },
        }
    })
}
