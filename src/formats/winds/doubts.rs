//! What may be misread in a table of winds, though every row of it can be read.

use super::{COLUMNS, COLUMNS_NAMED, PRESSURE, ReferenceWind, Row};
use crate::base::csv_table::Table;
use crate::base::statistics::middle_of;
use crate::formats::row_times;

/// Slower winds, in m/s, are too coarsely rounded to compare with their parts.
const LEAST_COMPARED: f64 = 2.0;
const SAME_SPEED_SHARE: f32 = 0.1;
const OTHER_SPEEDS: [&str; 8] = ["knots", "knot", "kt", "kts", "km/h", "kph", "kmh", "mph"];

/// A unit that only the speed's heading names is often that of u and v too.
pub(super) fn about_speeds(rows: &[Row]) -> Option<String> {
    let ratio = |&[_, _, _, _, u, v, speed, ..]: &Row| (speed > LEAST_COMPARED).then(|| (u.hypot(v) / speed) as f32);
    let usual = middle_of(
        rows.iter()
            .filter_map(ratio)
            .filter(|ratio| ratio.is_finite())
            .collect(),
    )?;
    ((usual - 1.0).abs() > SAME_SPEED_SHARE).then(|| {
        format!("its u and v, which are used, give {usual:.2} times its speed; name the unit of each, as in u (kt)")
    })
}

pub(super) fn about_units(table: &Table) -> Option<String> {
    let [_, _, _, _, u, v, ..] = &COLUMNS;
    let is_one_sided = table.has(u) && table.has(v) && table.has_unit_in_heading(u) != table.has_unit_in_heading(v);
    is_one_sided.then(|| "only one of u and v names a unit, so the other is taken to be in m/s".into())
}

/// A column under a name that is not known would otherwise change the pairing in silence.
pub(super) fn about_columns(table: &Table, winds: &[ReferenceWind], lacks_times: bool) -> Option<String> {
    let lacks_pressures = !table.has(&COLUMNS[PRESSURE]);
    let lacks = [
        lacks_times.then_some("time, so its rows are taken to be of the frames' time"),
        lacks_pressures.then_some("pressure, so its winds are paired whatever their height"),
    ];
    let lacks = Vec::from_iter(lacks.into_iter().flatten()).join("; and none named ");
    let unread = (table.other_figures(&COLUMNS)).filter(|name| !row_times::is_their_heading(name));
    let unread = Vec::from_iter(unread.take(COLUMNS_NAMED)).join(", ");
    if lacks.is_empty() || unread.is_empty() || winds.iter().any(|wind| wind.is_of_target) {
        return about_ascents(winds, lacks_times).map(String::from);
    }
    Some(format!(
        "it has no column named {lacks}. Among those that are not read: {unread}"
    ))
}

fn about_ascents(winds: &[ReferenceWind], lacks_times: bool) -> Option<&'static str> {
    let is_ascent = |pair: &&[ReferenceWind]| {
        pair[0].place.is_some()
            && (pair[0].place, pair[0].time) == (pair[1].place, pair[1].time)
            && !pair[0].is_of_target
    };
    winds.windows(2).find(is_ascent)?;
    if winds.iter().all(|wind| wind.pressure.is_none()) {
        Some("it has several winds at one place but no column named pressure, so they are paired whatever their height")
    } else {
        lacks_times.then_some("it has no column named time, so its soundings are taken to be of the frames' time")
    }
}

pub(super) fn about_comments(table: &Table, text: &str) -> Option<String> {
    let [_, _, _, _, u, _, speed, ..] = &COLUMNS;
    let is_bare = |column| table.has(column) && !table.has_unit_in_heading(column);
    let comments = text.lines().filter(|line| line.starts_with('#'));
    let mut words = comments.flat_map(|line| line.split(|letter: char| !letter.is_alphabetic() && letter != '/'));
    let unit = words.find(|word| OTHER_SPEEDS.iter().any(|unit| unit.eq_ignore_ascii_case(word)))?;
    (is_bare(u) || is_bare(speed)).then(|| {
        format!(
            "a comment says {unit}, but is not read; speeds are in m/s unless a unit is named, as in speed ({unit})"
        )
    })
}

/// Exports of frames with no times, and CSV files of earlier releases, cannot be told apart.
pub(super) fn about_several_exports(winds: &[ReferenceWind]) -> Option<String> {
    (winds.iter().any(|wind| wind.is_of_target && wind.time.is_none())).then(|| {
        "the reference is several files, of which some give no time; those are paired with frames of any time".into()
    })
}
