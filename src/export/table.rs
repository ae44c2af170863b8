//! A small table as CSV.

use crate::base::atomic;
use crate::base::error::Result;
use serde_json::{Map, Value};
use std::path::Path;

/// One row, by the names of its columns.
pub type Cells = Map<String, Value>;

/// A spreadsheet would run text that begins so.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// The columns are all that any row has, in the order first met.
pub fn write_table(path: &Path, rows: &[Cells]) -> Result<()> {
    let mut names: Vec<&String> = Vec::new();
    for name in rows.iter().flat_map(Map::keys) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let cell = |value: Option<&Value>| match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => inert(text),
        Some(other) => other.to_string(),
    };
    atomic::write(path, |out| {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(names.iter().map(|name| inert(name)))?;
        for row in rows {
            writer.write_record(names.iter().map(|&name| cell(row.get(name))))?;
        }
        writer.flush()
    })
}

/// The command stands in the first row of a last column, as in a result's CSV.
pub fn write_with_command(path: &Path, mut rows: Vec<Cells>, command: String) -> Result<()> {
    rows.iter_mut()
        .take(1)
        .for_each(|row| _ = row.insert("command".into(), command.as_str().into()));
    write_table(path, &rows)
}

fn inert(text: &str) -> String {
    if text.starts_with(FORMULA_STARTS) {
        format!("'{text}")
    } else {
        text.into()
    }
}
