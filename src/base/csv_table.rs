//! Columns of numbers from a CSV file, as people and spreadsheets save one.

use crate::base::error::{Error, Result};
use std::path::Path;

pub struct Table<'a> {
    path: &'a Path,
    /// In lower case, without units in brackets.
    names: Vec<String>,
    rows: Vec<csv::StringRecord>,
    has_decimal_commas: bool,
}

impl<'a> Table<'a> {
    /// The header is the first line that names a column of one of these names.
    pub fn parse(path: &'a Path, text: &str, key_column: &[&str]) -> Result<Self> {
        for delimiter in [b',', b';', b'\t'] {
            let mut builder = csv::ReaderBuilder::new();
            builder
                .delimiter(delimiter)
                .has_headers(false)
                .flexible(true)
                .trim(csv::Trim::All);
            let mut rows = builder
                .from_reader(text.as_bytes())
                .into_records()
                .map_while(Result::ok);
            let is_header =
                |names: &Vec<String>| names.len() > 1 && names.iter().any(|name| key_column.contains(&name.as_str()));
            if let Some(names) = rows
                .by_ref()
                .map(|row| row.iter().map(plain_name).collect())
                .find(is_header)
            {
                let rows: Vec<_> = rows
                    .filter(|row| row.iter().any(|cell| !cell.is_empty()) && !row[0].starts_with('#'))
                    .collect();
                let is_decimal = |cell: &str| cell.contains(',') && cell.replace(',', ".").parse::<f64>().is_ok();
                let has_decimal_commas = delimiter != b',' && rows.iter().flatten().any(is_decimal);
                return Ok(Self {
                    path,
                    names,
                    rows,
                    has_decimal_commas,
                });
            }
        }
        Err(Error::file(
            path,
            format!(
                "no line of it is a header with a column named {}",
                key_column.join(" or ")
            ),
        ))
    }

    fn place(&self, names: &[&str]) -> Option<usize> {
        names
            .iter()
            .find_map(|wanted| self.names.iter().position(|name| name == wanted))
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.place(names).is_some()
    }

    pub fn texts(&self, names: &[&str]) -> Option<Vec<&str>> {
        let place = self.place(names)?;
        Some(self.rows.iter().map(|row| row.get(place).unwrap_or_default()).collect())
    }

    /// An empty cell is NaN.
    pub fn numbers(&self, names: &[&str]) -> Result<Vec<f64>> {
        let cells = self
            .texts(names)
            .ok_or_else(|| Error::file(self.path, format!("it has no column named {}", names.join(" or "))))?;
        let number = |(cell, row): (&str, &csv::StringRecord)| {
            let line = row.position().map_or(0, csv::Position::line);
            if row.iter().skip(self.names.len()).any(|extra| !extra.is_empty()) {
                return Err(Error::file(
                    self.path,
                    format!("line {line} has more cells than the header"),
                ));
            }
            if self.has_decimal_commas && cell.contains('.') {
                let why =
                    format!("line {line}: the point in \"{cell}\" is ambiguous, since the file has decimal commas");
                return Err(Error::file(self.path, why));
            }
            let plain = if self.has_decimal_commas {
                cell.replace(',', ".")
            } else {
                cell.to_owned()
            };
            let parsed = if cell.is_empty() || cell == "NA" {
                Ok(f64::NAN)
            } else {
                plain.replace('\u{2212}', "-").parse()
            };
            parsed.map_err(|_| {
                Error::file(
                    self.path,
                    format!("line {line}: {} \"{cell}\" is not a plain number", names[0]),
                )
            })
        };
        cells.into_iter().zip(&self.rows).map(number).collect()
    }
}

fn plain_name(name: &str) -> String {
    name.split(['(', '['])
        .next()
        .unwrap_or_default()
        .trim_matches(|c: char| c == '#' || c.is_whitespace())
        .to_lowercase()
        .replace(' ', "_")
}
