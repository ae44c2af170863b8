//! The hash of a file that need not fit in memory.

use std::path::Path;

/// `None` for anything but a readable, plain file.
pub fn of_file(path: &Path) -> Option<String> {
    let file = std::fs::File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    Some(blake3::Hasher::new().update_reader(file).ok()?.finalize().to_string())
}
