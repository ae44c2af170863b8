//! Small text files, and sizes as people read them.

use super::error::{Error, Result};
use std::path::Path;

const KIB: u64 = 1 << 10;
pub const MIB: u64 = 1 << 20;
const MAX_TEXT_BYTES: u64 = 1 << 30;

/// The whole of a small text file. A byte-order mark picks UTF-16.
pub fn read_text(path: &Path) -> Result<String> {
    let length = std::fs::metadata(path).map_err(|cause| Error::file(path, cause))?.len();
    if length > MAX_TEXT_BYTES {
        return Err(Error::file(path, "it is past the limit of 1 GiB for a text file"));
    }
    let bytes = std::fs::read(path).map_err(|cause| Error::file(path, cause))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

pub fn format_bytes(bytes: u64) -> String {
    match bytes {
        0..KIB => format!("{bytes} B"),
        KIB..MIB => format!("{:.1} KiB", bytes as f64 / KIB as f64),
        _ => format!("{:.1} MiB", bytes as f64 / MIB as f64),
    }
}
