//! The time of each row of a table, as people and spreadsheets write one.

use super::images::parse_time;
use crate::base::csv_table::{Table, is_blank};
use jiff::Timestamp;

const NAMES: [&str; 11] = [
    "time",
    "valid_time",
    "datetime",
    "date_time",
    "timestamp",
    "time_utc",
    "obs_time",
    "launch_time",
    "epoch",
    "valid",
    "date",
];
/// Of the columns that a time may be spread over.
const PARTS: [&str; 5] = ["year", "month", "day", "hour", "minute"];
/// What may stand in a heading's brackets, where it names no other zone.
const UTC_NAMES: [&str; 3] = ["utc", "gmt", "z"];
/// Of a date in digits alone.
const DATE_DIGITS: usize = "20241009".len();
/// The seconds since 1970 that cannot be a date and an hour in digits: those from 1973 until 2030.
const UNIX_SECONDS: std::ops::Range<i64> = 100_000_000..1_900_000_000;

#[derive(Default)]
pub struct RowTimes {
    /// Empty if the table has no such column.
    pub each: Vec<Option<Timestamp>>,
    pub doubts: Vec<String>,
}

pub fn is_their_heading(name: &str) -> bool {
    NAMES.contains(&name) || PARTS.contains(&name)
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
        !UTC_NAMES.iter().any(|name| letters.ends_with(name))
    };
    let zone = (NAMES.iter().chain(&PARTS)).find_map(|name| table.unit_of(name).filter(is_other_zone));
    let zone = zone.map(|unit| {
        format!("its times are headed {unit}, but are taken for UTC unless each has an offset, as +09:00 is")
    });
    let doubts = unread.into_iter().chain(zone).collect();
    RowTimes { each, doubts }
}

/// With the date and the clock joined, where they have their own columns.
fn as_written(table: &Table) -> Vec<String> {
    let [year, month, day, hour, minute] = PARTS.map(|name| table.texts(name));
    let joined = |parts: &[&Option<Vec<&str>>], between: &str| {
        let columns = Vec::from_iter(parts.iter().map_while(|part| part.as_ref()));
        let cell = |row: usize| Vec::from_iter(columns.iter().map(|column| column[row])).join(between);
        Some(Vec::from_iter((0..columns.first()?.len()).map(cell)))
    };
    let named = |names: &[&str]| joined(&[&names.iter().find_map(|name| table.texts(name))], "");
    let dates = named(&["date"]).or_else(|| joined(&[&year, &month, &day], "-"));
    let clocks = named(&NAMES[..NAMES.len() - 1]).or_else(|| joined(&[&hour, &minute], ":"));
    match (dates, clocks) {
        (Some(dates), Some(clocks)) => {
            let whole = |(date, clock): (String, String)| match read(&clock) {
                Some(_) => clock,
                None => format!("{date} {clock}"),
            };
            dates.into_iter().zip(clocks).map(whole).collect()
        }
        (dates, clocks) => dates.or(clocks).unwrap_or_default(),
    }
}

/// A date that begins with the day or the month is read only if it has points, which go with the day first.
fn read(cell: &str) -> Option<Timestamp> {
    if let Some(seconds) = cell.parse().ok().filter(|seconds| UNIX_SECONDS.contains(seconds)) {
        return Timestamp::from_second(seconds).ok();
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
