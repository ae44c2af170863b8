//! This program's own JSON files, each of which names the format that it was written in.

use super::atomic;
use super::error::{Error, Result};
use super::text::read_text;
use serde::Serialize;
use serde_json::{Map, Value};
use std::path::Path;

/// The version that every JSON file carries.
pub const FORMAT: u64 = 1;

pub fn write_pretty(path: &Path, value: &impl Serialize) -> Result<()> {
    atomic::write(path, |out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
}

/// Refuses a file that a later version wrote in a format that this one cannot know.
pub fn read(path: &Path) -> Result<Map<String, Value>> {
    let file: Map<String, Value> = serde_json::from_str(&read_text(path)?)
        .map_err(|cause| Error::file(path, format!("it is not a JSON object ({cause})")))?;
    match file.get("format") {
        Some(format) if format.as_f64() != Some(FORMAT as f64) => Err(Error::file(
            path,
            format!("its format is {format}, and this version reads format {FORMAT}"),
        )),
        _ => Ok(file),
    }
}

/// The members of a struct.
pub fn to_map(value: &impl Serialize) -> Map<String, Value> {
    match serde_json::to_value(value) {
        Ok(Value::Object(map)) => map,
        _ => Map::new(),
    }
}
