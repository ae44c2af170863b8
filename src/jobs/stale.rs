//! Keeps a file that no longer holds, under a name by which it is not taken for a result.

use crate::base::error::{Error, Result};
use std::path::{Path, PathBuf};

const ENDING: &str = "stale";

pub fn has_been_set_aside(path: &Path) -> bool {
    path.with_added_extension(ENDING).is_file()
}

/// Returns its new name, which is numbered if an earlier one has the first.
pub fn set_aside(path: &Path) -> Result<PathBuf> {
    let mut aside = path.with_added_extension(ENDING);
    let mut count = 1;
    while aside.exists() {
        count += 1;
        aside = path.with_added_extension(format!("{count}.{ENDING}"));
    }
    match std::fs::rename(path, &aside) {
        // Another shard may have been quicker.
        Err(cause) if path.exists() => Err(Error::file(path, cause)),
        _ => Ok(aside),
    }
}
