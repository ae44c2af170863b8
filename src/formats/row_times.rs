//! The time of each row of a table, as people and spreadsheets write one.

use super::images::{DATE_DIGITS, is_utc, parse_time};
use crate::base::csv_table::{Table, is_blank};
use jiff::Timestamp;

/// Of a column that holds a whole time, or only its clock. Beside a valid time, `time` is that of a model's run.
const TIMES: [&str; 10] = [
    "valid_time",
    "time",
    "datetime",
    "date_time",
    "timestamp",
    "time_utc",
    "obs_time",
    "launch_time",
    "epoch",
    "valid",
];
const DATES: [&str; 1] = ["date"];
const DATE_PARTS: [&str; 3] = ["year", "month", "day"];
const CLOCK_PARTS: [&str; 2] = ["hour", "minute"];
const ZONES: [&str; 4] = ["timezone", "time_zone", "tz", "utc_offset"];
/// What may end a heading's brackets, where it names no other zone: UTC, or how the time is written.
const NO_ZONES: [&str; 12] = [
    "utc", "gmt", "z", "s", "seconds", "1970", "unix", "8601", "iso", "mm", "dd", "hh",
];
/// The seconds since 1970 that cannot be a date and an hour in digits: those from 1973 until 2030.
const UNIX_SECONDS: std::ops::Range<f64> = 1e8..1.9e9;

pub struct RowTimes {
    /// Empty if the table has no such column.
    pub each: Vec<Option<Timestamp>>,
    pub doubts: Vec<String>,
}

fn headings() -> impl Iterator<Item = &'static str> {
    TIMES.into_iter().chain(DATES).chain(DATE_PARTS).chain(CLOCK_PARTS)
}

pub fn is_their_heading(name: &str) -> bool {
    headings().any(|heading| heading == name)
}

pub fn of(table: &Table) -> RowTimes {
    let cells = as_written(table);
    let each = Vec::from_iter(cells.iter().map(|cell| read(cell.trim())));
    let unread = cells.iter().zip(&each).filter(|(_, time)| time.is_none());
    let example = unread.clone().map(|(cell, _)| cell.trim()).find(|cell| !is_blank(cell));
    let unread = Some(unread.count()).filter(|&count| count > 0).map(|count| {
        format!(
            "{count} times, such as {:?}, are not dates, as 2024-10-09T18:00 is, and those rows are taken to be of the frames' time",
            example.unwrap_or_default()
        )
    });
    let is_other_zone = |unit: &&str| {
        let letters = unit
            .trim_matches(|letter: char| !letter.is_alphanumeric())
            .to_lowercase();
        !NO_ZONES.iter().any(|name| letters.ends_with(name))
    };
    let in_column = || {
        ZONES
            .iter()
            .filter_map(|name| table.texts(name))
            .flatten()
            .find(|zone| !is_utc(zone))
    };
    let zone = headings().find_map(|name| table.unit_of(name).filter(is_other_zone));
    let zone = zone.or_else(in_column).filter(|_| !each.is_empty()).map(|zone| {
        format!("its times are marked {zone}, but are taken for UTC unless each has an offset, as +09:00 is")
    });
    let doubts = unread.into_iter().chain(zone).collect();
    RowTimes { each, doubts }
}

/// With the date and the clock joined, where they have their own columns.
fn as_written(table: &Table) -> Vec<String> {
    let columns = |names: &[&str]| Vec::from_iter(names.iter().filter_map(|name| table.texts(name)));
    let whole_or_parts = |whole: &[&str], parts: &[&str], between: &str| {
        let columns = (columns(whole).into_iter().next()).map_or_else(|| columns(parts), |column| vec![column]);
        let cell = |row: usize| Vec::from_iter(columns.iter().map(|column| column[row])).join(between);
        Some(Vec::from_iter((0..columns.first()?.len()).map(cell)))
    };
    match (
        whole_or_parts(&DATES, &DATE_PARTS, "-"),
        whole_or_parts(&TIMES, &CLOCK_PARTS, ":"),
    ) {
        (Some(dates), Some(clocks)) => {
            let whole = |(date, clock): (String, String)| match read(&clock) {
                Some(_) => clock,
                None => format!("{date} {clock}"),
            };
            dates.into_iter().zip(clocks).map(whole).collect()
        }
        (dates, clocks) => dates.or(clocks).or_else(|| dated_index(table)).unwrap_or_default(),
    }
}

/// pandas writes its index under no heading, whether it holds times or counts the rows.
fn dated_index(table: &Table) -> Option<Vec<String>> {
    let cells = table.texts("").or(table.texts("unnamed_0")).or(table.texts("index"))?;
    let is_dated = |cell: &&str| cell.parse::<f64>().is_err() && read(cell).is_some();
    cells
        .iter()
        .any(is_dated)
        .then(|| cells.into_iter().map(String::from).collect())
}

/// A date that begins with the day or the month is read only if it has points, which go with the day first.
fn read(cell: &str) -> Option<Timestamp> {
    if let Some(seconds) = cell.parse().ok().filter(|seconds| UNIX_SECONDS.contains(seconds)) {
        return Timestamp::from_millisecond((seconds * 1e3).round() as i64).ok();
    }
    let is_digits = cell.len() > DATE_DIGITS && cell.bytes().all(|byte| byte.is_ascii_digit());
    let (date, clock) = match is_digits {
        true => cell.split_at(DATE_DIGITS),
        false => cell.split_once([' ', 'T', '_']).unwrap_or((cell, "")),
    };
    let date = match date.split(['/', '.', '-']).collect::<Vec<_>>()[..] {
        [year, month, day] if year.len() == 4 => [year, month, day].join("-"),
        [day, month, year] if year.len() == 4 && date.contains('.') => [year, month, day].join("-"),
        [digits] if digits.len() == DATE_DIGITS => digits.into(),
        _ => return None,
    };
    // A spreadsheet drops the zero of 0300.
    let has_lost_a_zero = [3, 5].contains(&clock.len()) && clock.bytes().all(|byte| byte.is_ascii_digit());
    parse_time(&format!("{date} {}{clock}", if has_lost_a_zero { "0" } else { "" }))
}
