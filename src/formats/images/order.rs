//! Puts a sequence's frames in time order, and finds where one is absent.

use super::container::TimeDoubt;
use super::entry::Entry;
use super::listing::passed_over;
use crate::base::error::{Error, Result};
use std::collections::HashSet;

/// An interval this many times the usual one means that a frame is absent.
const GAP_FACTOR: f64 = 1.75;
/// With so many timed frames, a few without a time are strays.
const ENOUGH_TIMED: usize = 3;
/// Files stamped closer together than this, in seconds, were stamped as they were written.
const LEAST_SCAN_INTERVAL_S: i64 = 30;
/// More digits than this do not fit in a number.
const MAX_DIGITS: usize = 18;

/// Files that could not be opened have no time, and stay where they were listed.
pub fn by_time(entries: &mut Vec<Entry>, notes: &mut Vec<String>) -> Result<()> {
    prefer_own_times(entries);
    notes.extend(judge_stamps(entries));
    let is_untimed = |entry: &Entry| entry.fault.is_none() && entry.time.is_none();
    let timed: Vec<&Entry> = entries.iter().filter(|entry| entry.time.is_some()).collect();
    let untimed: Vec<&str> = entries
        .iter()
        .filter(|entry| is_untimed(entry))
        .map(|entry| &*entry.name)
        .collect();
    if let (Some(stray), false) = (untimed.first(), timed.is_empty()) {
        if timed.len() < ENOUGH_TIMED.max(untimed.len() + 1) {
            notes.push(format!("{stray} has no time, so the frames keep the order given"));
            return match timed.windows(2).find(|pair| pair[0].time > pair[1].time) {
                None => Ok(()),
                Some(pair) => Err(Error::Frames(format!(
                    "{stray} has no time, so the frames cannot be ordered, and {} is later than {}; \
                     give them in order, or keep this order with --ignore-times",
                    pair[0].name, pair[1].name
                ))),
            };
        }
        notes.extend(passed_over(untimed.iter(), "it has no time and the others have"));
        entries.retain(|entry| !is_untimed(entry));
    }
    let places: Vec<usize> = (0..entries.len()).filter(|&n| entries[n].time.is_some()).collect();
    let mut timed: Vec<Entry> = places.iter().map(|&n| entries[n].clone()).collect();
    timed.sort_by_key(|entry| entry.time);
    places
        .into_iter()
        .zip(timed)
        .for_each(|(place, entry)| entries[place] = entry);
    Ok(())
}

/// Frames cut from a series all state its start, but each has its own coordinate. The two kinds are never mixed.
fn prefer_own_times(entries: &mut [Entry]) {
    let own = |entry: &Entry| match entry.doubt {
        TimeDoubt::MayBeInherited(own) => Some(own),
        _ => None,
    };
    let mut seen = HashSet::new();
    let mut timed = entries.iter().filter(|entry| entry.time.is_some());
    if timed.clone().all(|entry| own(entry).is_some())
        && timed.any(|entry| entry.time == own(entry) || !seen.insert(entry.time))
    {
        entries.iter_mut().for_each(|entry| entry.time = own(entry));
    }
}

/// Drops times that must be those of writing, and says what was done.
fn judge_stamps(entries: &mut [Entry]) -> Option<String> {
    let is_stamped = |entry: &Entry| entry.doubt == TimeDoubt::MayBeOfWriting;
    let mut stamps: Vec<_> = entries
        .iter()
        .filter(|entry| is_stamped(entry))
        .filter_map(|entry| entry.time)
        .collect();
    stamps.sort();
    let closest = stamps
        .windows(2)
        .map(|pair| pair[1].as_second() - pair[0].as_second())
        .min()?;
    if closest >= LEAST_SCAN_INTERVAL_S {
        return Some(
            "the times are from the TIFF DateTime tag; if that is when the files were written, give --ignore-times"
                .into(),
        );
    }
    entries
        .iter_mut()
        .filter(|entry| is_stamped(entry))
        .for_each(|entry| entry.time = None);
    Some(format!(
        "the TIFF DateTime tags are as little as {closest} s apart, so they are taken for times of writing, and not used"
    ))
}

/// For each interval, whether it is so long that a frame must be absent. Without times, the names' numbers tell.
pub fn gaps(entries: &[Entry]) -> Vec<bool> {
    if entries.iter().any(|entry| entry.time.is_some()) {
        let seconds = |pair: &[Entry]| Some(pair[1].time?.duration_since(pair[0].time?).as_secs_f64());
        return too_long(
            &entries
                .windows(2)
                .map(|pair| seconds(pair).unwrap_or(0.0))
                .collect::<Vec<_>>(),
        );
    }
    let numbers = numbers_in(entries).filter(|numbers| numbers.is_sorted_by(|a, b| a < b));
    let Some(numbers) = numbers else {
        return vec![false; entries.len().saturating_sub(1)];
    };
    // A number may be a count, a date or a clock. Only what is a gap in every reading is one.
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
        numbers
            .windows(2)
            .map(|pair| Some(read(pair[0], pair[1])? as f64))
            .collect()
    };
    let verdicts: Vec<_> = readings
        .iter()
        .filter_map(steps)
        .map(|steps| too_long(&steps))
        .collect();
    (0..entries.len() - 1)
        .map(|nth| verdicts.iter().all(|gaps| gaps[nth]))
        .collect()
}

/// Steps of zero are unknown.
fn too_long(steps: &[f64]) -> Vec<bool> {
    let mut known: Vec<f64> = steps.iter().copied().filter(|&step| step > 0.0).collect();
    known.sort_by(f64::total_cmp);
    let usual = known.get(known.len().saturating_sub(1) / 2);
    steps
        .iter()
        .map(|&step| usual.is_some_and(|usual| step > GAP_FACTOR * usual))
        .collect()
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

/// The digits that differ, if the names differ in nothing else.
fn numbers_in(entries: &[Entry]) -> Option<Vec<u64>> {
    fn runs(entry: &Entry) -> Vec<&[u8]> {
        entry
            .name
            .as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
            .collect()
    }
    let names: Vec<_> = entries.iter().map(runs).collect();
    let first = names
        .first()
        .filter(|first| names.iter().all(|name| name.len() == first.len()))?;
    let varying: Vec<usize> = (0..first.len())
        .filter(|&run| names.iter().any(|name| name[run] != first[run]))
        .collect();
    let number = |name: &Vec<&[u8]>| {
        let digits: Vec<u8> = varying.iter().flat_map(|&run| name[run]).copied().collect();
        let is_joinable = varying.len() == 1 || varying.iter().all(|&run| name[run].len() == first[run].len());
        str::from_utf8(&digits)
            .ok()
            .filter(|_| is_joinable && digits.len() <= MAX_DIGITS)?
            .parse()
            .ok()
    };
    names.iter().map(number).collect()
}

/// One absent frame would shift every later pair, so anything that hints at one is refused.
pub fn check_pairs(entries: &[Entry]) -> Result<()> {
    if entries.len() % 2 == 1 {
        let count = entries.len();
        return Err(Error::Frames(format!(
            "--pairs needs an even number of frames, and the input holds {count}"
        )));
    }
    // Where names end in a and b, as cameras give them, each pair must have one of each.
    let marked = |entry: &Entry| {
        let stem = entry.name.split('.').next()?.to_lowercase();
        let (rest, letter) = stem.split_at_checked(stem.len().checked_sub(1)?)?;
        ["a", "b"].contains(&letter).then(|| (rest.to_owned(), letter == "b"))
    };
    let marks: Vec<_> = entries.iter().map(marked).collect::<Option<_>>().unwrap_or_default();
    let is_broken = |pair: &[(String, bool)]| pair[0].0 != pair[1].0 || pair[0].1 || !pair[1].1;
    let has_both = marks.iter().any(|mark| mark.1 != marks[0].1);
    match marks.chunks(2).position(is_broken).filter(|_| has_both) {
        Some(nth) => {
            let (first, second) = (&entries[2 * nth].name, &entries[2 * nth + 1].name);
            Err(Error::Frames(format!(
                "{first} and {second} would be a pair, but their names say that a frame is missing"
            )))
        }
        None => Ok(()),
    }
}
