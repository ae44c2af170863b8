//! The steps between rising numbers, which may be counts, dates or clocks.

use jiff::civil::Date;

const MONTHS_AS_DIGITS: std::ops::Range<u64> = 190_001..210_001;
const YEARS: std::ops::Range<u64> = 1900..2100;

/// In each reading that they allow.
pub fn steps(numbers: &[u64]) -> Vec<Vec<f64>> {
    let readings: [fn(u64, u64) -> Option<u64>; 5] = [
        |from, to| Some(to - from),
        in_calendar,
        |from, to| on_clock(from, to, 1).filter(|_| from >= 100),
        |from, to| on_clock(from, to, 2),
        |from, to| on_clock(from, to, 3),
    ];
    let steps = |read: &fn(u64, u64) -> Option<u64>| -> Option<Vec<f64>> {
        let step = |pair: &[u64]| Some(read(pair[0], pair[1])? as f64);
        numbers.windows(2).map(step).collect()
    };
    readings.iter().filter_map(steps).collect()
}

/// As in 20240701, or in 2024183.
fn whole_date(number: u64) -> Option<Date> {
    let year = |year: u64| YEARS.contains(&year).then_some(year as i16);
    match year(number / 10_000) {
        Some(year) => Date::new(year, (number / 100 % 100) as i8, (number % 100) as i8).ok(),
        None => (Date::new(year(number / 1000)?, 1, 1)
            .ok()?
            .with()
            .day_of_year((number % 1000) as i16)
            .build())
        .ok(),
    }
}

/// In days or months. `None` unless both end as a date does, which minutes past 31 do not.
fn in_calendar(from: u64, to: u64) -> Option<u64> {
    if let Some((from, to)) = whole_date(from).zip(whole_date(to)) {
        return u64::try_from(to.duration_since(from).as_hours() / 24).ok();
    }
    let ends_a_year = from % 100 == 12 && MONTHS_AS_DIGITS.contains(&from);
    let is_next = (from % 100 >= 28 || ends_a_year) && to % 100 == 1;
    let are_dates = [from, to].iter().all(|number| (1..=31).contains(&(number % 100)));
    are_dates.then_some(if is_next { 1 } else { to - from })
}

/// For numbers that end in so many `fields` of a clock: hours, then minutes, then seconds.
fn on_clock(from: u64, to: u64, fields: u32) -> Option<u64> {
    let read = |number: u64| {
        (0..fields).try_fold(0, |sum, field| {
            let value = number / 100u64.pow(field) % 100;
            (value < if fields == 1 { 24 } else { 60 }).then(|| sum + value * 60u64.pow(field))
        })
    };
    let [first_day, last_day] = [from, to].map(|number| number / 100u64.pow(fields));
    // A date that cannot be read whole may jump by any amount at midnight.
    let days = match read(to)? < read(from)? && whole_date(first_day).is_none() {
        true => 1,
        false => in_calendar(first_day, last_day).unwrap_or(last_day - first_day),
    };
    (read(to)? + days.checked_mul(24 * 60u64.pow(fields - 1))?).checked_sub(read(from)?)
}
