//! Times as these conventions write them.

use jiff::{SignedDuration, Timestamp, civil, tz};

/// A date and time in UTC unless it says otherwise, with or without leading zeros and a `T`.
pub fn parse(text: &str) -> Option<Timestamp> {
    let text = text
        .trim()
        .trim_end_matches("UTC")
        .trim_end_matches("GMT")
        .trim_end_matches('Z')
        .trim();
    let (date, clock) = text.split_once(['T', ' ', '_']).unwrap_or((text, ""));
    let (clock, zone) = clock.split_at(clock.find(['+', '-']).unwrap_or(clock.len()));
    let seconds = |clock: &str| {
        let parts = clock
            .split(':')
            .filter(|part| !part.trim().is_empty())
            .zip([3600.0, 60.0, 1.0]);
        let is_compact = !clock.contains(':') && clock.trim().len() >= 4;
        if is_compact {
            let digits = clock.trim();
            let tail = digits
                .get(4..)
                .filter(|tail| !tail.is_empty())
                .map_or(Ok(0.0), str::parse::<f64>)
                .ok()?;
            return Some(
                digits.get(..2)?.parse::<f64>().ok()? * 3600.0 + digits.get(2..4)?.parse::<f64>().ok()? * 60.0 + tail,
            );
        }
        parts
            .map(|(part, scale)| Some(part.trim().parse::<f64>().ok()? * scale))
            .sum::<Option<f64>>()
    };
    let ahead = seconds(zone.get(1..).unwrap_or_default())? * if zone.starts_with('-') { -1.0 } else { 1.0 };
    let date = match date.split('-').collect::<Vec<_>>()[..] {
        [year, month, day] => civil::Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok()?,
        _ => date.parse().ok()?,
    };
    after(tz::Offset::UTC.to_timestamp(date.into()).ok()?, seconds(clock)? - ahead)
}

fn after(epoch: Timestamp, seconds: f64) -> Option<Timestamp> {
    // Milliseconds hide the rounding of times stored as fractions of a day.
    let milliseconds = Some((seconds * 1e3).round()).filter(|milliseconds| milliseconds.abs() < 1e17)?;
    epoch.checked_add(SignedDuration::from_millis(milliseconds as i64)).ok()
}

/// A value in units such as "seconds since 1970-01-01".
pub fn decode(value: f64, units: &str, calendar: Option<&str>) -> Option<Timestamp> {
    let (unit, epoch) = units.split_once(" since ")?;
    let seconds = match unit.trim().to_lowercase().trim_end_matches('s') {
        "nanosecond" => 1e-9,
        "microsecond" => 1e-6,
        "millisecond" | "m" => 1e-3,
        "second" | "sec" | "" => 1.0,
        "minute" | "min" => 60.0,
        "hour" | "hr" | "h" => 3600.0,
        "day" | "d" => 86_400.0,
        _ => return None,
    };
    // Old reanalyses count from year 1 of the Julian calendar, which began two days earlier.
    let epoch = parse(epoch)?;
    let is_year_one =
        tz::Offset::UTC.to_datetime(epoch).year() == 1 && matches!(calendar, None | Some("standard" | "gregorian"));
    after(epoch, value * seconds - if is_year_one { 2.0 * 86_400.0 } else { 0.0 })
}
