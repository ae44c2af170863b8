//! Columns of numbers from a CSV file, as people and spreadsheets save one.

use super::error::{Error, Result};
use super::quantity::{Quantity, Unit};
use csv::StringRecord;
use std::path::Path;

/// What is written for a value that is missing, in lower case.
const BLANKS: [&str; 13] = [
    "", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "missing", "m", "-", "--", "---",
];
/// What may stand beside `units` in the heading of a column that serves any other, or several.
const SHARED_UNITS: [&str; 7] = ["", "wind", "speed", "wind_speed", "spd", "uv", "velocity"];
/// GEMPAK's names, which Wyoming's and Iowa's archives keep, say their units.
const IMPLIED_UNITS: [(&str, &str); 2] = [("sknt", "kt"), ("tmpc", "C")];
/// A note lists no more lines than this.
const LISTED_LINES: usize = 5;
/// A message quotes no more of a cell than this.
const QUOTED_LETTERS: usize = 40;

struct Heading {
    /// In lower case, with underscores between its words.
    name: String,
    /// What stands in brackets, or in a row of units.
    unit: Option<String>,
}

impl Heading {
    fn of(cell: &str) -> Self {
        let (name, unit) = cell.split_at(cell.find(['(', '[', '{']).unwrap_or(cell.len()));
        let words = name
            .split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join("_").to_lowercase();
        // MetPy writes `[unit="m/s"]`.
        let unit = Some(unit.replacen("unit=", "", 1)).filter(|unit| !unit.is_empty());
        Self { name, unit }
    }

    fn imply_unit(&mut self) {
        if let Some((_, unit)) = IMPLIED_UNITS.iter().find(|(name, _)| self.name == *name) {
            self.unit.get_or_insert((*unit).into());
        }
    }

    /// The unit at the end of its name, as in `speed_kt`, which is empty if the name is the wanted one alone.
    fn suffix_after(&self, wanted: &str, quantity: &Quantity) -> Option<&str> {
        let rest = self.name.strip_prefix(wanted)?;
        let is_unit = rest.starts_with('_') && quantity.unit(rest.trim_start_matches("_in_")).is_some();
        (rest.is_empty() || is_unit).then(|| rest.trim_start_matches("_in_"))
    }

    fn is_of(&self, quantity: &Quantity) -> bool {
        quantity
            .names
            .iter()
            .any(|name| self.suffix_after(name, quantity).is_some())
    }
}

pub struct Table<'a> {
    path: &'a Path,
    headings: Vec<Heading>,
    rows: Vec<StringRecord>,
    has_decimal_commas: bool,
    /// About the rows that were left out.
    pub notes: Vec<String>,
}

impl<'a> Table<'a> {
    /// The header is the first line that names one of `keys`. `wanted` is all that will be read.
    pub fn parse(path: &'a Path, text: &str, keys: &[&Quantity], wanted: &[&Quantity]) -> Result<Self> {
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
            let is_header = |headings: &Vec<Heading>| {
                headings.len() > 1 && headings.iter().any(|heading| keys.iter().any(|key| heading.is_of(key)))
            };
            let Some(headings) = rows
                .by_ref()
                .map(|row| row.iter().map(Heading::of).collect())
                .find(is_header)
            else {
                continue;
            };
            let mut table = Self {
                path,
                headings,
                rows: rows.filter(|row| row.iter().any(|cell| !cell.is_empty())).collect(),
                has_decimal_commas: false,
                notes: Vec::new(),
            };
            table.check_quotes(delimiter.into())?;
            table.take_units(wanted);
            table.headings.iter_mut().for_each(Heading::imply_unit);
            table.drop_comments(wanted);
            let is_decimal = |cell: &str| cell.contains(',') && cell.replace(',', ".").parse::<f64>().is_ok();
            table.has_decimal_commas = delimiter != b',' && table.rows.iter().flatten().any(is_decimal);
            return Ok(table);
        }
        let names: Vec<_> = keys.iter().flat_map(|key| key.names).copied().collect();
        Err(Error::file(
            path,
            format!("no line of it is a header with a column named {}", names.join(" or ")),
        ))
    }

    fn fault(&self, row: &StringRecord, cause: impl std::fmt::Display) -> Error {
        Error::file(self.path, format!("line {}: {cause}", line_of(row)))
    }

    /// A quote that is not closed swallows the rows after it, delimiters and all.
    fn check_quotes(&self, delimiter: char) -> Result<()> {
        let is_row = |line: &str| line.matches(delimiter).count() + 1 >= self.headings.len();
        let holds_rows = |cell: &str| cell.split(['\n', '\r']).skip(1).any(is_row);
        match self.rows.iter().find(|row| row.iter().any(holds_rows)) {
            Some(row) => Err(self.fault(row, "a quote is not closed, and takes in the rows after it")),
            None => Ok(()),
        }
    }

    /// From a first row that has no number, and a known unit.
    fn take_units(&mut self, wanted: &[&Quantity]) {
        let Some(first) = self.rows.first() else { return };
        let cells = || {
            wanted
                .iter()
                .filter_map(|quantity| Some((quantity, first.get(self.place(quantity)?.0)?)))
        };
        let has_unit = cells().any(|(quantity, cell)| !is_blank(cell) && quantity.unit(cell).is_some());
        if has_unit && cells().all(|(_, cell)| cell == "1" || cell.replace(',', ".").parse::<f64>().is_err()) {
            for (heading, cell) in self.headings.iter_mut().zip(&self.rows.remove(0)) {
                heading.unit = heading
                    .unit
                    .take()
                    .or(Some(cell.to_owned()).filter(|cell| !cell.is_empty()));
            }
        }
    }

    /// A whole row whose first cell is a label such as `#1` is data.
    fn drop_comments(&mut self, wanted: &[&Quantity]) {
        let (width, starts_with_label) = (self.headings.len(), !wanted.iter().any(|it| self.headings[0].is_of(it)));
        let is_comment = |row: &StringRecord| {
            let is_labelled = starts_with_label && row.len() == width && !row[0].starts_with("# ");
            row[0].starts_with('#') && !is_blank(&row[0]) && !is_labelled
        };
        let like_data =
            (0..self.rows.len()).filter(|&row| is_comment(&self.rows[row]) && self.rows[row].len() == width);
        self.note_left_out(&like_data.collect::<Vec<_>>(), "a # marks a comment");
        self.rows.retain(|row| !is_comment(row));
    }

    pub fn note_left_out(&mut self, rows: &[usize], why: &str) {
        self.note(rows, "left out", why);
    }

    /// `fate` follows "rows were".
    pub fn note(&mut self, rows: &[usize], fate: &str, why: &str) {
        let lines = rows
            .iter()
            .take(LISTED_LINES)
            .map(|&row| line_of(&self.rows[row]).to_string());
        let lines = lines.collect::<Vec<_>>().join(", ");
        let which = match rows.len() {
            0 => return,
            1 => format!("1 row was {fate} (line {lines})"),
            count @ ..=LISTED_LINES => format!("{count} rows were {fate} (lines {lines})"),
            count => format!("{count} rows were {fate} (lines {lines} and others)"),
        };
        self.notes.push(format!("{}: {which}: {why}", self.path.display()));
    }

    /// The column of a quantity, and any unit in its name. An exact name comes first.
    fn place(&self, quantity: &Quantity) -> Option<(usize, &str)> {
        let named = |name: &&str| {
            let headings = self.headings.iter().enumerate();
            let found = headings.filter_map(|(place, heading)| Some((place, heading.suffix_after(name, quantity)?)));
            found.min_by_key(|(_, suffix)| !suffix.is_empty())
        };
        quantity.names.iter().find_map(named)
    }

    pub fn has(&self, quantity: &Quantity) -> bool {
        self.place(quantity).is_some()
    }

    pub fn texts(&self, name: &str) -> Option<Vec<&str>> {
        let place = self.headings.iter().position(|heading| heading.name == name)?;
        Some(self.rows.iter().map(|row| row.get(place).unwrap_or_default()).collect())
    }

    /// What stands in a heading's brackets.
    pub fn unit_of(&self, name: &str) -> Option<&str> {
        self.headings
            .iter()
            .find(|heading| heading.name == name)?
            .unit
            .as_deref()
    }

    /// The names of the columns that begin with a number or a date, and hold none of the quantities.
    pub fn other_figures(&self, quantities: &[Quantity]) -> impl Iterator<Item = &str> {
        let columns = self.headings.iter().zip(self.rows.first().into_iter().flatten());
        let is_other = |(heading, cell): &(&Heading, &str)| {
            cell.starts_with(|letter: char| letter.is_ascii_digit())
                && !heading.name.is_empty()
                && !quantities.iter().any(|quantity| heading.is_of(quantity))
        };
        columns.filter(is_other).map(|(heading, _)| &*heading.name)
    }

    /// In the quantity's usual unit. A blank or a fill value is NaN.
    pub fn numbers(&self, quantity: &Quantity) -> Result<Vec<f64>> {
        let absent = || {
            Error::file(
                self.path,
                format!("it has no column named {}", quantity.names.join(" or ")),
            )
        };
        let (place, suffix) = self.place(quantity).ok_or_else(absent)?;
        let written = self.headings[place].unit.as_deref().unwrap_or(suffix);
        let unit = quantity.unit(written).ok_or_else(|| {
            let name = quantity.names[0];
            Error::file(
                self.path,
                format!("the unit of {name}, {}, is not known", quoted(written)),
            )
        })?;
        let units = self.units_beside(place, quantity).unwrap_or_default();
        let number = |(nth, row): (usize, &StringRecord)| {
            let own = units.get(nth).filter(|cell| !is_blank(cell));
            let unknown = |cell: &str| self.fault(row, format!("the unit {} is not known", quoted(cell)));
            let unit = own.map_or(Ok(unit), |cell| quantity.unit(cell).ok_or_else(|| unknown(cell)))?;
            self.number(row, place, quantity, unit)
        };
        self.rows.iter().enumerate().map(number).collect()
    }

    /// Each row's, from a column such as `speed_units`, or from one of [`SHARED_UNITS`] if the heading has none and it suits.
    fn units_beside(&self, place: usize, quantity: &Quantity) -> Option<Vec<&str>> {
        let column = |of: &str| {
            let names = ["units", "unit", "uom"].map(|word| [[of, word].join("_"), [word, of].join("_")]);
            (names.as_flattened().iter()).find_map(|name| self.texts(name.trim_matches('_')))
        };
        let suits = |cells: &Vec<&str>| {
            cells
                .iter()
                .any(|cell| !is_blank(cell) && quantity.unit(cell).is_some())
        };
        let shared = || {
            (SHARED_UNITS.into_iter().filter_map(column))
                .find(|cells| !self.has_unit_in_heading(quantity) && suits(cells))
        };
        column(&self.headings[place].name).or_else(shared)
    }

    pub fn has_unit_in_heading(&self, quantity: &Quantity) -> bool {
        (self.place(quantity)).is_some_and(|(place, suffix)| self.headings[place].unit.is_some() || !suffix.is_empty())
    }

    fn number(&self, row: &StringRecord, place: usize, quantity: &Quantity, unit: &Unit) -> Result<f64> {
        let cell = row.get(place).unwrap_or_default();
        if row.iter().skip(self.headings.len()).any(|extra| !extra.is_empty()) {
            return Err(Error::file(
                self.path,
                format!("line {} has more cells than the header", line_of(row)),
            ));
        }
        if is_blank(cell) {
            return Ok(f64::NAN);
        }
        if self.has_decimal_commas && cell.contains('.') {
            let why = format!(
                "the point in {} is ambiguous, since the file has decimal commas",
                quoted(cell)
            );
            return Err(self.fault(row, why));
        }
        let plain = cell
            .replace('\u{2212}', "-")
            .replace(',', if self.has_decimal_commas { "." } else { "," });
        let unreadable = |_| {
            self.fault(
                row,
                format!("{} {} is not a plain number", quantity.names[0], quoted(cell)),
            )
        };
        Ok(quantity.value(plain.parse().map_err(unreadable)?, unit))
    }
}

fn line_of(row: &StringRecord) -> u64 {
    row.position().map_or(0, csv::Position::line)
}

pub fn is_blank(cell: &str) -> bool {
    BLANKS.iter().any(|blank| cell.eq_ignore_ascii_case(blank))
}

fn quoted(cell: &str) -> String {
    format!("{:?}", cell.chars().take(QUOTED_LETTERS).collect::<String>())
}
