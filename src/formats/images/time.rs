//! Times as these conventions write them.

use jiff::{Timestamp, civil, tz};
use regex_lite::Regex;
use std::borrow::Cow;
use std::sync::LazyLock;

pub const FINEST_S: f64 = 1e-9;
/// Attributes and tags of no convention. They are fallen back on, though some may say when the file was written.
pub const LOOSE_NAMES: [&str; 6] = [
    "valid_time",
    "observation_time",
    "acquisition_time",
    "time",
    "datetime",
    "timestamp",
];
pub const LOOSE_SOURCE: &str = "attributes named time, datetime, product_time or the like";

/// A date and time in UTC unless it says otherwise, with or without leading zeros and a `T`.
pub fn parse(text: &str) -> Option<Timestamp> {
    let ((year, month, day), seconds) = date_and_seconds(text)?;
    let midnight = civil::Date::new(year, month, day).ok()?.into();
    after(tz::Offset::UTC.to_timestamp(midnight).ok()?, seconds, FINEST_S)
}

/// Of a text that follows no convention, in which a short year could as well be the day.
pub fn with_full_year(text: &str) -> Option<Timestamp> {
    static RUN_TOGETHER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^((?:19|20)\d{6})-?(\d{4})").expect("the pattern is fixed"));
    static WITH_POINTS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(\d{4})\.(\d\d)\.").expect("the pattern is fixed"));
    let parted = RUN_TOGETHER.replace(text.trim(), "$1 $2");
    let has_year = parted.get(..4)?.bytes().all(|byte| byte.is_ascii_digit());
    has_year.then(|| parse(&WITH_POINTS.replace(&parted, "$1-$2-")))?
}

/// File names, and times that were taken from them, have other marks. `None` for `12-05`, which may be an hour and its zone,
/// and for `12.05`, which may be a fraction.
fn with_colons(clock: &str) -> Option<Cow<'_, str>> {
    static MARKED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(\d\d?)[-._](\d\d)([-._:])?(\d\d)?").expect("the pattern is fixed"));
    match MARKED.captures(clock) {
        Some(found) if found.get(3).is_some_and(|mark| mark.as_str() != ":") => Some(MARKED.replace(clock, "$1:$2:$4")),
        Some(found) if found.get(3).is_none() && &found[2] != "00" => None,
        _ => Some(clock.into()),
    }
}

/// Of a zone's name, or its offset.
pub fn is_utc(zone: &str) -> bool {
    ["", "utc", "gmt", "z", "etc/utc"].contains(&&*zone.to_lowercase().replace(['+', '-', ':', '0'], ""))
}

/// From a number such as 20240701.5, which is noon on that day.
pub fn of_day_number(number: f64) -> Option<Timestamp> {
    const DAY_S: f64 = 86_400.0;
    after(parse(&format!("{:08}", number.floor()))?, number.fract() * DAY_S, 1.0)
}

/// The year, month and day, which may be of another calendar, and the seconds since that day began in UTC.
pub fn date_and_seconds(text: &str) -> Option<((i16, i8, i8), f64)> {
    let text = text.replace("UTC", "").replace("GMT", "");
    let text = text.trim().trim_end_matches('Z').trim();
    let (date, clock) = text.split_once(['T', ' ', '_']).unwrap_or((text, ""));
    let clock = with_colons(clock.trim_start())?;
    // ARM's zone has no sign, as in "00:00:00 0:00".
    let after_clock = clock.find(' ').filter(|&end| clock[..end].contains(':'));
    let (clock, zone) = clock.split_at(clock.find(['+', '-']).or(after_clock).unwrap_or(clock.len()));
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
    let date = match date.split(['-', '/']).collect::<Vec<_>>()[..] {
        [year, month, day] => (year.parse().ok()?, month.parse().ok()?, day.parse().ok()?),
        _ => {
            let compact: civil::Date = date.parse().ok()?;
            (compact.year(), compact.month(), compact.day())
        }
    };
    Some((date, seconds(clock)? - ahead))
}

/// Rounded to a multiple of `grain` seconds, which hides how the number was stored.
pub fn after(epoch: Timestamp, seconds: f64, grain: f64) -> Option<Timestamp> {
    let grains = Some((seconds / grain).round()).filter(|_| seconds.abs() < 1e14)?;
    let nanoseconds = grains as i128 * (grain / FINEST_S).round() as i128;
    Timestamp::from_nanosecond(epoch.as_nanosecond() + nanoseconds).ok()
}
