//! Puts a sequence's frames in time order, and finds where one is absent.

use super::container::TimeDoubt;
use super::entry::Entry;
use super::listing::passed_over;
use super::{names, readings};
use crate::base::error::{Error, Result};
use jiff::Timestamp;
use std::collections::HashSet;

/// An interval this many times the usual one means that a frame is absent.
const GAP_FACTOR: f64 = 1.75;
/// The quantile of the usual interval. It is lower without times, since one --dt must then serve for all.
const USUAL_OF_TIMES: f64 = 0.5;
const USUAL_OF_NAMES: f64 = 0.25;
/// Frames of which this share have the time of the next were all given one, such as their day's.
const MOSTLY_ALIKE: f64 = 0.75;
/// With so many timed frames, a few without a time are strays.
const ENOUGH_TIMED: usize = 3;
/// Files stamped closer together than this, in seconds, were stamped as they were written.
const LEAST_SCAN_INTERVAL_S: i64 = 30;

/// Files that could not be opened have no time, and stay beside those that they were listed with.
pub fn by_time(entries: &mut Vec<Entry>, notes: &mut Vec<String>) -> Result<()> {
    prefer_own_times(entries);
    keep_intervals(entries);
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
    if entries.iter().any(|entry| entry.time.is_some()) {
        let places = Vec::from_iter((0..entries.len()).map(|nth| place_in_time(entries, nth)));
        let mut placed = Vec::from_iter(places.into_iter().zip(std::mem::take(entries)));
        placed.sort_by_key(|&(place, _)| place);
        entries.extend(placed.into_iter().map(|(_, entry)| entry));
    } else {
        notes.extend(names::doubt_about_order(entries).or_else(|| names::doubt_about_dashes(entries)));
    }
    Ok(())
}

/// A time, and how far after it in the list. One that has none goes beside the timed neighbour whose name is more like its own.
fn place_in_time(entries: &[Entry], nth: usize) -> Option<(Timestamp, isize)> {
    let is_timed = |&other: &usize| entries[other].time.is_some();
    let likeness = |&other: &usize| {
        let letters = entries[nth].name.bytes().zip(entries[other].name.bytes());
        letters.take_while(|(own, theirs)| own == theirs).count()
    };
    let neighbours = [(nth..entries.len()).find(is_timed), (0..=nth).rfind(is_timed)];
    let anchor = neighbours.into_iter().flatten().max_by_key(likeness)?;
    Some((entries[anchor].time?, nth as isize - anchor as isize))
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

/// In a model's calendar the earliest frame keeps its date, and the others their true distance from it.
fn keep_intervals(entries: &mut [Entry]) {
    let count_and_lead = |entry: &Entry| match entry.doubt {
        TimeDoubt::KeepDates(lead) => Some((entry.time?.checked_sub(lead).ok()?, lead)),
        _ => None,
    };
    let Some((_, lead)) = entries.iter().filter_map(count_and_lead).min() else {
        return;
    };
    for entry in entries {
        entry.time = count_and_lead(entry).map_or(entry.time, |(count, _)| count.checked_add(lead).ok());
    }
}

/// Drops times that must be those of writing, and says what was done.
fn judge_stamps(entries: &mut [Entry]) -> Option<String> {
    let source_of = |entry: &Entry| match entry.doubt {
        TimeDoubt::MayBeOfWriting(source) => Some(source),
        _ => None,
    };
    let source = entries.iter().find_map(source_of)?;
    let is_stamped = |entry: &Entry| source_of(entry).is_some();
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
        return Some(format!(
            "the times are from {source}; if that is when the files were written, give --ignore-times"
        ));
    }
    entries
        .iter_mut()
        .filter(|entry| is_stamped(entry))
        .for_each(|entry| entry.time = None);
    Some(format!(
        "{source} are as little as {closest} s apart, so they are taken for times of writing, and not used"
    ))
}

/// For each interval, whether it is so long that a frame must be absent. Without times that differ, a stack's
/// coordinate tells, or else the names' numbers.
pub fn gaps(entries: &[Entry]) -> Vec<bool> {
    if lack_intervals(entries) {
        return gaps_by_number(entries, 1);
    }
    let seconds = |pair: &[Entry]| Some(pair[1].time?.duration_since(pair[0].time?).as_secs_f64());
    let steps = Vec::from_iter(entries.windows(2).map(|pair| seconds(pair).unwrap_or(0.0)));
    too_long(&steps, USUAL_OF_TIMES)
}

fn lack_intervals(entries: &[Entry]) -> bool {
    let alike = entries.windows(2).filter(|pair| pair[0].time == pair[1].time).count();
    alike as f64 >= MOSTLY_ALIKE * entries.len().saturating_sub(1) as f64
}

/// In each reading of a stack's coordinate, or else of the names.
fn numbered_steps(entries: &[Entry]) -> Vec<Vec<f64>> {
    let elapsed: Option<Vec<f64>> = entries.iter().map(|entry| entry.elapsed).collect();
    match elapsed.filter(|elapsed| elapsed.is_sorted_by(|a, b| a < b)) {
        Some(whole) if whole.iter().all(|&number| number as u64 as f64 == number) => {
            readings::steps(&Vec::from_iter(whole.iter().map(|&number| number as u64)))
        }
        Some(elapsed) => vec![elapsed.windows(2).map(|pair| pair[1] - pair[0]).collect()],
        None => names::steps(entries),
    }
}

/// For a sequence of several scenes.
pub fn doubt_about_gaps(entries: &[Entry]) -> Option<String> {
    (lack_intervals(entries) && numbered_steps(entries).is_empty()).then(|| {
        let stray = names::odd_one_among(entries).map(|name| format!(". {name} is not named like the rest, and may be no frame"));
        format!(
            "the frames have no times that differ, and their names no one number that rises, so a missing frame cannot be told; \
            they are taken in the order from {} to {}{}",
            entries[0].name,
            entries[entries.len() - 1].name,
            stray.unwrap_or_default()
        )
    })
}

/// Of one interval in so many. Only what is a gap in every reading is one.
fn gaps_by_number(entries: &[Entry], stride: usize) -> Vec<bool> {
    let verdict = |steps: Vec<f64>| too_long(&Vec::from_iter(steps.into_iter().step_by(stride)), USUAL_OF_NAMES);
    let verdicts = Vec::from_iter(numbered_steps(entries).into_iter().map(verdict));
    let is_gap = |nth: usize| !verdicts.is_empty() && verdicts.iter().all(|gaps| gaps[nth]);
    (0..entries.len().saturating_sub(1).div_ceil(stride))
        .map(is_gap)
        .collect()
}

/// Against the step at a quantile. Steps of zero are unknown.
fn too_long(steps: &[f64], quantile: f64) -> Vec<bool> {
    let mut known: Vec<f64> = steps.iter().copied().filter(|&step| step > 0.0).collect();
    known.sort_by(f64::total_cmp);
    let usual = known.get((known.len().saturating_sub(1) as f64 * quantile) as usize);
    let is_too_long = |&step: &f64| usual.is_some_and(|usual| step > GAP_FACTOR * usual);
    steps.iter().map(is_too_long).collect()
}

/// One absent frame would shift every later pair, so anything that hints at one is refused.
pub fn check_pairs(entries: &[Entry], heeds_numbers: bool) -> Result<()> {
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
    let by_letter = marks.chunks(2).position(is_broken).filter(|_| has_both);
    // Times say how far apart a pair's frames are, but numbers can only be believed to be even.
    let heeds_numbers = heeds_numbers && entries.iter().all(|entry| entry.time.is_none());
    let by_number = || {
        gaps_by_number(entries, 2)
            .iter()
            .position(|&is_gap| is_gap && heeds_numbers)
    };
    match by_letter.or_else(by_number) {
        Some(nth) => {
            let (first, second) = (&entries[2 * nth].name, &entries[2 * nth + 1].name);
            Err(Error::Frames(format!(
                "{first} and {second} would be a pair, but their names say that a frame is missing"
            )))
        }
        None => Ok(()),
    }
}
