//! Radiosonde ascents in the fixed columns of NOAA's Integrated Global Radiosonde Archive, version 2.

use super::winds::{ReferenceWind, from_bearing};
use crate::geo::LatLon;

use jiff::{Timestamp, civil, tz};
use std::ops::Range;

// Columns, counted from 0: of a heading, and of a level.
const DATE: [Range<usize>; 3] = [13..17, 18..20, 21..23];
const HOUR: Range<usize> = 24..26;
const RELEASE: [Range<usize>; 2] = [27..29, 29..31];
const LEVEL_COUNT: Range<usize> = 32..36;
const PLACE: [Range<usize>; 2] = [55..62, 63..71];
const PASCALS: Range<usize> = 9..15;
const DIRECTION: Range<usize> = 40..45;
const TENTHS_OF_SPEED: Range<usize> = 46..51;
const UNKNOWN_HOUR: i32 = 99;

struct Heading {
    place: LatLon,
    time: Option<Timestamp>,
    levels: usize,
}

fn number(line: &str, columns: &Range<usize>) -> Option<i32> {
    line.get(columns.clone())?.trim().parse().ok()
}

impl Heading {
    /// The time is the nominal hour, which is about the middle of the ascent, or else that of the release.
    fn of(line: &str) -> Option<Self> {
        let ([year, month, day], [lat, lon]) = (DATE.map(|it| number(line, &it)), PLACE.map(|it| number(line, &it)));
        let date = civil::Date::new(year?.try_into().ok()?, month? as i8, day? as i8).ok()?;
        let [hour, minute] = match number(line, &HOUR)? {
            UNKNOWN_HOUR => RELEASE.map(|it| number(line, &it).unwrap_or(UNKNOWN_HOUR)),
            nominal => [nominal, 0],
        };
        let clock = civil::Time::new(hour as i8, if minute < 60 { minute as i8 } else { 0 }, 0, 0).ok();
        line.starts_with('#').then_some(Self {
            place: LatLon {
                lat: f64::from(lat?) / 1e4,
                lon: f64::from(lon?) / 1e4,
            },
            time: clock.and_then(|clock| tz::Offset::UTC.to_timestamp(date.to_datetime(clock)).ok()),
            levels: number(line, &LEVEL_COUNT)?.try_into().ok()?,
        })
    }
}

pub fn sniff(text: &str) -> bool {
    text.trim_start().lines().next().and_then(Heading::of).is_some()
}

/// The levels that have a pressure and a wind.
pub fn read(text: &str, notes: &mut Vec<String>) -> Result<Vec<ReferenceWind>, String> {
    let lines: Vec<(usize, &str)> = (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty())
        .collect();
    let (mut winds, mut cut_short, mut untimed) = (Vec::new(), Vec::new(), 0);
    for ascent in lines.chunk_by(|_, next| !next.1.starts_with('#')) {
        let ((first, heading), levels) = (ascent[0], &ascent[1..]);
        let Some(heading) = Heading::of(heading) else {
            if first == lines[lines.len() - 1].0 {
                cut_short.push(first);
                continue;
            }
            return Err(format!("line {first} is not the heading of an IGRA2 sounding"));
        };
        cut_short.extend((levels.len() < heading.levels).then_some(first));
        untimed += usize::from(heading.time.is_none());
        // Values that are missing or were removed are negative.
        let level = |&(_, line): &(usize, &str)| {
            let [pascals, direction, tenths] = [PASCALS, DIRECTION, TENTHS_OF_SPEED]
                .map(|it| number(line, &it).filter(|&value| value >= 0).map(f64::from));
            Some(ReferenceWind {
                place: Some(heading.place),
                wind: Some(from_bearing(tenths? / 10.0, direction?)),
                pressure: Some(pascals? / 100.0),
                time: Some(heading.time?),
                ..ReferenceWind::default()
            })
        };
        winds.extend(levels.iter().filter_map(level));
    }
    notes.extend(
        cut_short
            .iter()
            .map(|line| format!("the sounding at line {line} is cut short, and what there is of it is used")),
    );
    notes.extend((untimed > 0).then(|| format!("{untimed} soundings have no time of day, and were left out")));
    Ok(winds)
}
