//! What the numbers of a CF time coordinate mean, in its units and its calendar.

use super::time::{self, FINEST_S, after};
use jiff::{SignedDuration, Timestamp, civil, tz};

const DAY_S: i64 = 86_400;

/// A model's calendar, by the days of its months, which are the same in every year.
#[derive(Clone, Copy, PartialEq)]
struct Months([i64; 12]);

impl Months {
    const OF_30_DAYS: Self = Self([30; 12]);

    fn named(calendar: &str) -> Option<Self> {
        let with_february = |days: i64| Some(Self([31, days, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]));
        match calendar {
            "360_day" => Some(Self::OF_30_DAYS),
            "all_leap" | "366_day" => with_february(29),
            "noleap" | "365_day" => with_february(28),
            _ => None,
        }
    }

    fn year(self) -> i64 {
        self.0.iter().sum()
    }

    /// The moment that is as long after 1970 began as this one of its own, whose date may be none of ours.
    fn count_of(self, text: &str) -> Option<Timestamp> {
        let ((year, month, day), seconds) = time::date_and_seconds(text)?;
        let [year, month, day]: [i64; 3] = [year.into(), month.into(), day.into()];
        let before: i64 = self.0.get(..usize::try_from(month - 1).ok()?)?.iter().sum();
        let days = SignedDuration::from_secs(((year - 1970) * self.year() + before + day - 1) * DAY_S);
        after(Timestamp::UNIX_EPOCH, seconds, FINEST_S)?.checked_add(days).ok()
    }

    /// How much later its date at such a count is in our calendar.
    fn lead_at(self, count: Timestamp) -> Option<SignedDuration> {
        let days = count.as_second().div_euclid(DAY_S);
        let (mut month, mut day) = (0, days.rem_euclid(self.year()));
        while day >= self.0[month] {
            (day, month) = (day - self.0[month], month + 1);
        }
        let year = i16::try_from(1970 + days.div_euclid(self.year())).ok()?;
        let first_of_month = civil::Date::new(year, month as i8 + 1, 1).ok()?;
        Some(first_of_month.duration_since(civil::date(1970, 1, 1)) + SignedDuration::from_secs((day - days) * DAY_S))
    }
}

/// Seconds in a unit of time, as UDUNITS names it.
pub fn seconds_in(unit: &str) -> Option<f64> {
    Some(match unit.trim().to_lowercase().trim_end_matches('s') {
        "nanosecond" | "n" => 1e-9,
        "microsecond" | "u" | "usec" => 1e-6,
        "millisecond" | "m" | "msec" => 1e-3,
        "second" | "sec" | "" => 1.0,
        "minute" | "min" => 60.0,
        "hour" | "hr" | "h" => 3600.0,
        "day" | "d" => DAY_S as f64,
        _ => return None,
    })
}

/// Old reanalyses count from a date in the Julian calendar.
fn from_julian(epoch: Timestamp) -> Option<Timestamp> {
    let date = tz::Offset::UTC.to_datetime(epoch).date();
    if date >= civil::date(1582, 10, 15) {
        return Some(epoch);
    }
    let centuries = (i64::from(date.year()) - i64::from(date.month() <= 2)).div_euclid(100);
    let days = centuries - centuries.div_euclid(4) - 2;
    epoch.checked_add(SignedDuration::from_secs(days * DAY_S)).ok()
}

pub struct Scale {
    pub unit_s: f64,
    epoch: Timestamp,
    months: Option<Months>,
    /// Of the numbers' type, as a share.
    precision: f64,
}

impl Scale {
    /// From units such as "seconds since 1970-01-01".
    pub fn new(units: &str, calendar: Option<&str>, precision: f64) -> Option<Self> {
        let (unit, epoch) = units.split_once(" since ")?;
        let calendar = calendar.unwrap_or("standard").to_lowercase();
        let months = Months::named(&calendar);
        let is_even_month = unit.starts_with("month") && months == Some(Months::OF_30_DAYS);
        Some(Self {
            unit_s: seconds_in(unit).or(is_even_month.then_some(30.0 * DAY_S as f64))?,
            epoch: match months {
                Some(months) => months.count_of(epoch)?,
                None if ["standard", "gregorian"].contains(&&*calendar) => from_julian(time::parse(epoch)?)?,
                None => time::parse(epoch)?,
            },
            months,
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
        let lead = self.lead(values).unwrap_or_default();
        let decode = |&value: &f64| self.count(value)?.checked_add(lead).ok();
        values.iter().map(decode).collect()
    }

    /// What [`Self::decode`] adds to them all so that the first keeps its date, in a model's calendar.
    pub fn lead(&self, values: &[f64]) -> Option<SignedDuration> {
        self.months?
            .lead_at(values.iter().find_map(|&value| self.count(value))?)
    }

    fn count(&self, value: f64) -> Option<Timestamp> {
        let least_grain = if self.unit_s > 1.0 { 1e-3 } else { FINEST_S };
        let grain = 10f64.powf((2.0 * self.resolution_s(value)).log10().ceil());
        after(self.epoch, value * self.unit_s, grain.clamp(least_grain, 1.0))
    }
}
