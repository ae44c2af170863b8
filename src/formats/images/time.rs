//! Times as these conventions write them.

use jiff::{SignedDuration, Timestamp, civil, tz};

const FINEST_S: f64 = 1e-9;
const DAY_S: f64 = 86_400.0;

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
    after(
        tz::Offset::UTC.to_timestamp(date.into()).ok()?,
        seconds(clock)? - ahead,
        FINEST_S,
    )
}

/// Rounded to a multiple of `grain` seconds, which hides how the number was stored.
fn after(epoch: Timestamp, seconds: f64, grain: f64) -> Option<Timestamp> {
    let grains = Some((seconds / grain).round()).filter(|_| seconds.abs() < 1e14)?;
    let nanoseconds = grains as i128 * (grain / FINEST_S).round() as i128;
    Timestamp::from_nanosecond(epoch.as_nanosecond() + nanoseconds).ok()
}

/// What the numbers of a CF time coordinate mean.
pub struct Scale {
    unit_s: f64,
    epoch: Timestamp,
    calendar: String,
    /// Of the numbers' type, as a share.
    precision: f64,
}

impl Scale {
    /// From units such as "seconds since 1970-01-01".
    pub fn new(units: &str, calendar: Option<&str>, precision: f64) -> Option<Self> {
        let (unit, epoch) = units.split_once(" since ")?;
        let unit_s = match unit.trim().to_lowercase().trim_end_matches('s') {
            "nanosecond" | "n" => 1e-9,
            "microsecond" | "u" | "usec" => 1e-6,
            "millisecond" | "m" | "msec" => 1e-3,
            "second" | "sec" | "" => 1.0,
            "minute" | "min" => 60.0,
            "hour" | "hr" | "h" => 3600.0,
            "day" | "d" => DAY_S,
            _ => return None,
        };
        Some(Self {
            unit_s,
            epoch: parse(epoch)?,
            calendar: calendar.unwrap_or("standard").to_lowercase(),
            precision,
        })
    }

    /// The step between numbers of this size. A whole number among finer ones is taken to be exact.
    pub fn resolution_s(&self, value: f64) -> f64 {
        let step = self.precision * value.abs().log2().floor().exp2();
        if step < 1.0 && value.fract() == 0.0 {
            0.0
        } else {
            step * self.unit_s
        }
    }

    /// The first keeps its date in its own calendar, and the others their true distance from it.
    pub fn decode(&self, values: &[f64]) -> Vec<Option<Timestamp>> {
        let first = values.iter().copied().find(|value| value.is_finite()).unwrap_or(0.0);
        let shift = self.calendar_shift_s(first * self.unit_s);
        let least_grain = if self.unit_s > 1.0 { 1e-3 } else { FINEST_S };
        let decode = |&value: &f64| {
            let grain = 10f64
                .powf((2.0 * self.resolution_s(value)).log10().ceil())
                .clamp(least_grain, 1.0);
            after(self.epoch, value * self.unit_s, grain)?
                .checked_add(SignedDuration::from_secs(shift?))
                .ok()
        };
        values.iter().map(decode).collect()
    }

    /// How much later the date that this calendar gives is than the one that ours would.
    fn calendar_shift_s(&self, seconds: f64) -> Option<i64> {
        const COMMON: [i64; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
        let start = tz::Offset::UTC.to_datetime(self.epoch);
        let (year, month, day) = (i64::from(start.year()), start.month() as usize, i64::from(start.day()));
        let mut months = COMMON;
        match self.calendar.as_str() {
            "360_day" => months = [30; 12],
            "all_leap" | "366_day" => months[1] = 29,
            "noleap" | "365_day" => {}
            // Old reanalyses count from a date in the Julian calendar.
            "standard" | "gregorian" if start.date() < civil::date(1582, 10, 15) => {
                let centuries = (year - i64::from(month <= 2)).div_euclid(100);
                return Some((centuries - centuries.div_euclid(4) - 2) * DAY_S as i64);
            }
            _ => return Some(0),
        }
        let into_day = start.time().duration_since(civil::Time::midnight()).as_secs_f64();
        let days = Some(((into_day + seconds) / DAY_S).floor()).filter(|days| days.abs() < 1e7)? as i64;
        let (into_year, year_length) = (
            months[..month - 1].iter().sum::<i64>() + day - 1 + days,
            months.iter().sum(),
        );
        let (mut month, mut day) = (0, into_year.rem_euclid(year_length));
        while day >= months[month] {
            (day, month) = (day - months[month], month + 1);
        }
        let year = i16::try_from(year + into_year.div_euclid(year_length)).ok()?;
        let first_of_month = civil::Date::new(year, month as i8 + 1, 1).ok()?;
        Some(first_of_month.duration_since(start.date()).as_secs() + (day - days) * DAY_S as i64)
    }
}
