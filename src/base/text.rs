//! Small text files, and sizes as people read them.

use super::error::{Error, Result};
use super::memory;
use std::io::Read;
use std::path::Path;

const KIB: u64 = 1 << 10;
pub const MIB: u64 = 1 << 20;
const MAX_TEXT_BYTES: u64 = 1 << 30;

/// How many times its own size a file takes once it has been parsed.
const PARSED_FACTOR: u64 = 8;

/// The whole of a file that is about to be parsed.
pub fn read_small(path: &Path) -> Result<Vec<u8>> {
    let failed = |cause: std::io::Error| Error::file(path, cause);
    let check = |length: u64| match length {
        ..=MAX_TEXT_BYTES => memory::claim(PARSED_FACTOR * length, "reading it").map_err(|why| Error::file(path, why)),
        _ => Err(Error::file(path, "it is past the limit of 1 GiB for a text file")),
    };
    let (file, mut bytes) = (std::fs::File::open(path).map_err(failed)?, Vec::new());
    drop(check(file.metadata().map_err(failed)?.len())?);
    // A pipe has no length until it has been read.
    file.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
    check(bytes.len() as u64).map(|_| bytes)
}

/// A byte-order mark picks UTF-16.
pub fn to_text(path: &Path, bytes: &[u8]) -> Result<String> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if text.contains('\0') {
        return Err(Error::file(
            path,
            "it is not a text file: it holds binary data, or UTF-16 with no byte-order mark",
        ));
    }
    Ok(text.into_owned())
}

pub fn read_text(path: &Path) -> Result<String> {
    to_text(path, &read_small(path)?)
}

pub fn format_bytes(bytes: u64) -> String {
    match bytes {
        0..KIB => format!("{bytes} B"),
        KIB..MIB => format!("{:.1} KiB", bytes as f64 / KIB as f64),
        _ => format!("{:.1} MiB", bytes as f64 / MIB as f64),
    }
}

/// Rows of cells as lines, each column as wide as its widest. A row's last cell may run on.
pub fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| {
        let inner = rows.iter().filter(|row| column + 1 < row.len());
        inner.map(|row| row[column].chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells: Vec<_> = row
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| format!("{cell:width$}"))
            .collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
