//! The steps between frames that have no times, from the numbers in their names.

use super::entry::Entry;

/// More digits than this do not fit in a number.
const MAX_DIGITS: usize = 18;
const CLOCK_DIGITS: usize = "1800".len();
/// With the day of the year, and tenths of a second.
const GOES_TIME_DIGITS: usize = "20242831800205".len();

/// A name's runs of digits, and of all else.
type Runs<'a> = Vec<&'a [u8]>;

/// From each name's number to the next, in each reading that they allow: as a count, a date or a clock.
pub fn steps(entries: &[Entry]) -> Vec<Vec<f64>> {
    let Some(numbers) = numbers_in(entries) else {
        return Vec::new();
    };
    let readings: [fn(u64, u64) -> Option<u64>; 4] = [
        |from, to| Some(to - from),
        |from, to| {
            Some(if from % 100 >= 28 && to % 100 == 1 {
                1
            } else {
                to - from
            })
        },
        |from, to| on_clock(from, to, 2),
        |from, to| on_clock(from, to, 3),
    ];
    let steps = |read: &fn(u64, u64) -> Option<u64>| -> Option<Vec<f64>> {
        let step = |pair: &[u64]| Some(read(pair[0], pair[1])? as f64);
        numbers.windows(2).map(step).collect()
    };
    readings.iter().filter_map(steps).collect()
}

/// The step between numbers that end in hours and minutes, and in seconds if there are three `fields`.
fn on_clock(from: u64, to: u64, fields: u32) -> Option<u64> {
    let read = |number: u64| {
        (0..fields).try_fold(0, |sum, field| {
            let value = number / 100u64.pow(field) % 100;
            (value < 60).then(|| sum + value * 60u64.pow(field))
        })
    };
    let is_next_day = from / 100u64.pow(fields) != to / 100u64.pow(fields);
    (read(to)? + u64::from(is_next_day) * 24 * 60u64.pow(fields - 1)).checked_sub(read(from)?)
}

fn runs_of(entry: &Entry) -> Runs<'_> {
    let letters = entry.name.as_bytes();
    letters
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        .collect()
}

/// Of the digits that differ, if the names differ in nothing else, and those rise.
fn numbers_in(entries: &[Entry]) -> Option<Vec<u64>> {
    let names = Vec::from_iter(entries.iter().map(runs_of));
    let first = (names.first()).filter(|first| names.iter().all(|name| name.len() == first.len()))?;
    let varying = Vec::from_iter((0..first.len()).filter(|&run| names.iter().any(|name| name[run] != first[run])));
    let is_all_digits = varying.iter().all(|&run| first[run][0].is_ascii_digit());
    let (leading, rest) = varying.split_first().filter(|_| is_all_digits)?;
    // A count of the files that were kept says nothing of one that was not, but a time after it does.
    let is_a_count = joined(&names, &[*leading]).is_some_and(|counts| counts.is_sorted_by(|a, b| a + 1 == *b));
    let is_a_time = rest.first().is_some_and(|&run| first[run].len() >= CLOCK_DIGITS);
    let after_count =
        (is_a_count && is_a_time && first[*leading].len() < "20241009".len()).then(|| joined(&names, rest));
    after_count.flatten().or_else(|| joined(&names, &varying))
}

/// Of as many of some runs as fit. Those after a whole time are its fraction, or the times of the scan's end and the file's making.
fn joined(names: &[Runs], runs: &[usize]) -> Option<Vec<u64>> {
    let first = &names[0];
    let fits = |&count: &usize| runs[..count].iter().map(|&run| first[run].len()).sum::<usize>() <= MAX_DIGITS;
    let runs = &runs[..(1..=runs.len()).rfind(fits)?];
    let is_of_goes = runs[0] > 0 && first[runs[0] - 1].ends_with(b"_s") && first[runs[0]].len() == GOES_TIME_DIGITS;
    let number = |name: &Runs| {
        let is_joinable = runs.len() == 1 || runs.iter().all(|&run| name[run].len() == first[run].len());
        let digits: Vec<u8> = runs.iter().flat_map(|&run| name[run]).copied().collect();
        let number: u64 = str::from_utf8(&digits).ok().filter(|_| is_joinable)?.parse().ok()?;
        Some(if is_of_goes { number / 10 } else { number })
    };
    let numbers: Vec<u64> = names.iter().map(number).collect::<Option<_>>()?;
    numbers.is_sorted_by(|a, b| a < b).then_some(numbers)
}
