//! The steps between frames that have no times, from the numbers in their names.

use super::entry::Entry;
use super::{dated_names, readings};
use regex_lite::Regex;
use std::sync::LazyLock;

/// More digits than this do not fit in a number.
const MAX_DIGITS: usize = 18;
pub const DATE_DIGITS: usize = "20241009".len();
const CLOCK_DIGITS: usize = "1800".len();
/// With the day of the year, and tenths of a second.
const GOES_TIME_DIGITS: usize = "20242831800205".len();

/// A name's runs of digits, and of all else.
type Runs<'a> = Vec<&'a [u8]>;

/// From each name's number to the next, in each reading that they allow: as a count, a date or a clock.
pub fn steps(entries: &[Entry]) -> Vec<Vec<f64>> {
    let names = Vec::from_iter(entries.iter().map(|entry| &*entry.name));
    let dated = dated_names::sortable(&names);
    let names = (dated.as_ref()).map_or(names, |dated| dated.iter().map(String::as_str).collect());
    if let Some(values) = unsortable_values(&names).filter(|values| values.is_sorted_by(|a, b| a < b)) {
        return vec![values.windows(2).map(|pair| pair[1] - pair[0]).collect()];
    }
    let readings = numbers_in(&names).map_or(Vec::new(), |numbers| readings::steps(&numbers));
    readings.into_iter().chain(on_fine_clock(&names)).collect()
}

/// For names that end in a clock with thousandths or millionths of a second.
fn on_fine_clock(names: &[&str]) -> Option<Vec<f64>> {
    const DAY_S: f64 = 86_400.0;
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
        let date = r"^(.*(?:\d{8}|\d\d\D\d\d\D\d\d)\D+|\D*(?:\d{8})?)";
        let clock = r"([01]\d|2[0-3])[-_.:]?([0-5]\d)[-_.:]?([0-5]\d)[-_.]?(\d{3}|\d{6})(?:\D*|\.[a-z]\w*)$";
        Regex::new(&format!("{date}{clock}")).expect("the pattern is fixed")
    });
    let read = |name| {
        let [date, hour, minute, second, fraction] = CLOCK.captures(name)?.extract().1;
        let [hour, minute, second] = [hour, minute, &format!("{second}.{fraction}")].map(|it| it.parse::<f64>().ok());
        Some((date, 3600.0 * hour? + 60.0 * minute? + second?))
    };
    let clocks = names.iter().copied().map(read).collect::<Option<Vec<_>>>()?;
    let step = |pair: &[(&str, f64)]| {
        Some(pair[1].1 - pair[0].1 + if pair[0].0 == pair[1].0 { 0.0 } else { DAY_S }).filter(|&step| step > 0.0)
    };
    clocks.windows(2).map(step).collect()
}

/// The one number in which some names differ, with any fraction.
fn values_in<'a>(names: &[&'a str]) -> Option<Vec<(&'a str, f64)>> {
    let is_of_number = |letter: char| letter.is_ascii_digit() || letter == '.';
    let first = names.first()?;
    let is_shared = |&end: &usize| names.iter().all(|name| name.get(..end) == first.get(..end));
    let shared = (0..=first.len())
        .filter(|&end| first.is_char_boundary(end))
        .take_while(is_shared)
        .last()?;
    let start = first[..shared].trim_end_matches(is_of_number).len();
    let split = |name: &&'a str| {
        let rest = name[start..].trim_start_matches('.');
        let digits = rest.len() - rest.trim_start_matches(is_of_number).len();
        rest.split_at(rest[..digits].trim_end_matches('.').len())
    };
    let ending = split(first).1;
    let value =
        |(number, own_ending): (&'a str, &str)| Some((number, number.parse().ok().filter(|_| own_ending == ending)?));
    names.iter().map(split).map(value).collect()
}

/// Those of names whose numbers do not sort as their digits do.
pub fn unsortable_values(names: &[&str]) -> Option<Vec<f64>> {
    signed_in(names).or_else(|| decimals_in(names))
}

/// What stands before each name's one number, the number with any sign, and the rest. `None` unless only it differs.
fn signed_parts<'a>(names: &[&'a str]) -> Option<Vec<[&'a str; 3]>> {
    static SIGNED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(\D*?)([-+]?\d+(?:\.\d+)?)(\D*)$").expect("the pattern is fixed"));
    let parts = names.iter().map(|name| Some(SIGNED.captures(name)?.extract().1));
    parts
        .collect::<Option<Vec<_>>>()
        .filter(|parts| dated_names::have_same_ends(parts))
}

/// In `ir_-30` and `t-30` the dash may be a sign, though every name has it.
pub fn doubt_about_dashes(entries: &[Entry]) -> Option<String> {
    let parts = signed_parts(&Vec::from_iter(entries.iter().map(|entry| &*entry.name)))?;
    let ([[before, first, _], [_, next, _], ..], [earlier, later, ..]) = (&parts[..], entries) else {
        return None;
    };
    let last_word = before.rsplit(['_', '-', '.', ' ', '=']).next()?;
    let may_be_signs =
        ["", "t", "T"].contains(&last_word) && parts.iter().all(|[_, number, _]| number.starts_with('-'));
    (may_be_signs && first.parse::<f64>().ok()? > next.parse().ok()?).then(|| {
        format!(
            "the frames have no times, and {} is taken to come before {}; if the dash is a minus sign, name the files one by one in their order",
            earlier.name, later.name
        )
    })
}

/// A dash is a minus sign if other names have a plus, or nothing, in its place: `t-30`, `t-15` and `t0`.
fn signed_in(names: &[&str]) -> Option<Vec<f64>> {
    let parts = signed_parts(names)?;
    let negatives = parts.iter().filter(|[_, number, _]| number.starts_with('-')).count();
    (1..names.len()).contains(&negatives).then_some(())?;
    parts.iter().map(|[_, number, _]| number.parse().ok()).collect()
}

/// Where some have fractions and none ends in a zero, as `%g` writes them. 1.9 and 1.10 are counts.
fn decimals_in(names: &[&str]) -> Option<Vec<f64>> {
    let (numbers, values): (Vec<&str>, _) = values_in(names)?.into_iter().unzip();
    let mut fractions = numbers
        .iter()
        .filter_map(|number| number.split_once('.'))
        .map(|parts| parts.1);
    (fractions.clone().next().is_some() && fractions.all(|fraction| fraction == "0" || !fraction.ends_with('0')))
        .then_some(values)
}

/// One of the few that differ from the rest in more than their digits.
pub fn odd_one_among(entries: &[Entry]) -> Option<&str> {
    let words = |entry: &Entry| entry.name.replace(|letter: char| letter.is_ascii_digit(), "");
    let usual = words(&entries[entries.len() / 2]);
    let odd = Vec::from_iter(entries.iter().filter(|entry| words(entry) != usual));
    (odd.first().filter(|_| 3 * odd.len() < entries.len())).map(|entry| &*entry.name)
}

/// A shell's pattern lists 10 before 2, and February before January.
pub fn doubt_about_order(entries: &[Entry]) -> Option<String> {
    let names = Vec::from_iter(entries.iter().map(|entry| &*entry.name));
    let fall = match dated_names::sortable(&names) {
        Some(dated) => (dated.windows(2)).position(|pair| natord::compare(&pair[0], &pair[1]).is_gt()),
        None => fall_among_signs(&names).or_else(|| fall_in_numbers(&names)),
    }?;
    Some(format!(
        "the frames have no times and keep the order given, in which {} comes before {}; name their folder to order them by their names' numbers",
        names[fall],
        names[fall + 1]
    ))
}

fn fall_among_signs(names: &[&str]) -> Option<usize> {
    signed_in(names)?.windows(2).position(|pair| pair[0] > pair[1])
}

/// Cameras may put the letter of the exposure before the number of the pair, which sorts all the first exposures together.
pub fn doubt_about_pairs(entries: &[Entry]) -> Option<String> {
    let (firsts, seconds) = entries.split_at(entries.len() / 2);
    let is_twin = |(first, second): (&Entry, &Entry)| {
        let letters = std::iter::zip(first.name.bytes(), second.name.bytes());
        let differing = letters.filter(|(own, other)| own != other);
        first.name.len() == second.name.len()
            && differing
                .map(|(own, other)| [own, other].map(|letter| letter.to_ascii_lowercase()))
                .eq([*b"ab"])
    };
    let [first, next, ..] = firsts else { return None };
    std::iter::zip(firsts, seconds).all(is_twin).then(|| {
        format!(
            "{} is paired with {}, and not with {}; if a and b are the two exposures, name the files pair by pair",
            first.name, next.name, seconds[0].name
        )
    })
}

/// The first among numbers of several lengths, unless they all fall, as they would only on purpose.
fn fall_in_numbers(names: &[&str]) -> Option<usize> {
    let values = values_in(names).filter(|values| values.iter().any(|value| value.0.len() != values[0].0.len()))?;
    let is_plain = decimals_in(names).is_some() || values.iter().all(|value| !value.0.contains('.'));
    let fall = (values.windows(2)).position(|pair| pair[0].1 > pair[1].1);
    fall.filter(|_| is_plain && !values.is_sorted_by(|a, b| a.1 > b.1))
}

fn runs_of(name: &str) -> Runs<'_> {
    let letters = name.as_bytes();
    letters
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        .collect()
}

/// Of the digits that differ, if the names differ in nothing else, and those rise.
fn numbers_in(names: &[&str]) -> Option<Vec<u64>> {
    let names = Vec::from_iter(names.iter().copied().map(runs_of));
    let first = (names.first()).filter(|first| names.iter().all(|name| name.len() == first.len()))?;
    let varying = Vec::from_iter((0..first.len()).filter(|&run| names.iter().any(|name| name[run] != first[run])));
    let is_all_digits = varying.iter().all(|&run| first[run][0].is_ascii_digit());
    let (leading, rest) = varying.split_first().filter(|_| is_all_digits)?;
    // A count of the files that were kept says nothing of one that was not, but a time after it does.
    let is_a_count = joined(&names, &[*leading]).is_some_and(|counts| counts.is_sorted_by(|a, b| a + 1 == *b));
    let is_a_time = rest.first().is_some_and(|&run| first[run].len() >= CLOCK_DIGITS);
    let after_count = (is_a_count && is_a_time && first[*leading].len() < DATE_DIGITS).then(|| joined(&names, rest));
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
