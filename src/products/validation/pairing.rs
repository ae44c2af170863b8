//! Which reference wind each of ours is set against. Each way gives its pairs, or says why it has none.

use super::Pair;
use super::best_fit::best_fit;
use crate::base::error::Result;
use crate::base::plane::distance;
use crate::formats::models::{Level, Model};
use crate::formats::winds::{ReferenceWind, ascents};
use crate::geo::{LatLon, travel};
use crate::pipeline::Tracking;

use rayon::prelude::*;

// The limits by which CGMS's members pair their winds with radiosondes.
const FARTHEST_M: f64 = 150e3;
const FARTHEST_HPA: f64 = 25.0;
const FARTHEST_S: f64 = 90.0 * 60.0;
/// Winds that are paired by target are of different layers if they are further apart.
const OTHER_LAYER_HPA: f32 = 150.0;
/// A degree of latitude is no shorter.
const METRES_A_DEGREE: f64 = 110e3;
const NO_PRESSURES: &str = "no accepted wind has a place and a pressure";

type Paired = Result<Vec<Pair>, String>;

fn unless_empty(pairs: Vec<Pair>, why: impl FnOnce() -> String) -> Paired {
    if pairs.is_empty() { Err(why()) } else { Ok(pairs) }
}

/// A wind with no time is taken to be of the frames'.
fn seconds_from(tracking: &Tracking, reference: &ReferenceWind) -> f64 {
    let times = reference.time.zip(tracking.scene.middle().metadata.time);
    times.map_or(0.0, |(own, time)| own.duration_since(time).as_secs_f64().abs())
}

fn check_some_in_time(tracking: &Tracking, references: &[ReferenceWind]) -> Result<(), String> {
    let nearest = references
        .iter()
        .map(|wind| seconds_from(tracking, wind))
        .fold(f64::MAX, f64::min);
    if nearest <= FARTHEST_S {
        return Ok(());
    }
    Err(format!(
        "no reference wind is within 90 minutes of the frames; the nearest is {:.1} hours away",
        nearest / 3600.0
    ))
}

/// The accepted winds that have a place and a pressure.
fn aloft(tracking: &Tracking) -> Vec<(LatLon, f32, [f32; 2])> {
    let rows = tracking.rows();
    rows.accepted()
        .filter_map(|row| Some((rows.winds.place(row)?, rows.pressure(row)?, rows.wind(row)?)))
        .collect()
}

/// Each of ours with the model's at its place, time and pressure.
pub fn with_model(tracking: &Tracking, model: &Model) -> Result<Paired> {
    let ours = aloft(tracking);
    let Some(time) = tracking.scene.middle().metadata.time.filter(|_| !ours.is_empty()) else {
        return Ok(Err(format!("{NO_PRESSURES}, with a time")));
    };
    let atmosphere = model.at(time, &crate::sky::places_in(&tracking.scene))?;
    if !atmosphere.has_winds() {
        return Err(model.refusal("the model holds no wind to compare with"));
    }
    let pair = |&(place, hpa, ours): &(LatLon, f32, [f32; 2])| {
        let column = atmosphere.column(place)?;
        let levels: Vec<_> = column
            .iter()
            .filter_map(|level| Some((level.pressure, level.wind()?)))
            .collect();
        Some(Pair {
            ours,
            theirs: Level::wind_at(&column, hpa)?,
            pressure: Some(hpa),
            best_fit: best_fit(ours, &levels),
        })
    };
    Ok(unless_empty(ours.par_iter().filter_map(pair).collect(), || {
        "no wind lies within the model's grid and levels".into()
    }))
}

/// Each of ours with the nearest level, of the nearest ascent that has one within the limits.
pub fn with_ascents(tracking: &Tracking, references: &[ReferenceWind]) -> Paired {
    let ours = aloft(tracking);
    let seconds = |level: &ReferenceWind| seconds_from(tracking, level);
    let mut in_time: Vec<&[ReferenceWind]> = ascents(references)
        .filter(|ascent| ascent.iter().any(|level| seconds(level) <= FARTHEST_S))
        .collect();
    if ours.is_empty() {
        return Err(NO_PRESSURES.into());
    }
    check_some_in_time(tracking, references)?;
    // A balloon drifts, so an ascent is looked at from some way further than its first level.
    let (latitude, band) = (
        |ascent: &[ReferenceWind]| ascent[0].place.map_or(f64::NAN, |place| place.lat),
        3.0 * FARTHEST_M / METRES_A_DEGREE,
    );
    in_time.sort_by(|a, b| latitude(a).total_cmp(&latitude(b)));
    let pair = |&(place, hpa, ours): &(LatLon, f32, [f32; 2])| {
        let [first, end] =
            [place.lat - band, place.lat + band].map(|edge| in_time.partition_point(|ascent| latitude(ascent) < edge));
        let apart = |level: &ReferenceWind| level.pressure.map_or(f64::MAX, |own| (own - f64::from(hpa)).abs());
        let candidates = in_time[first..end].iter().filter_map(|&ascent| {
            let level = ascent
                .iter()
                .min_by(|a, b| apart(a).total_cmp(&apart(b)))
                .filter(|level| apart(level) <= FARTHEST_HPA)?;
            let [east, north] = travel(place, level.place?);
            (east.hypot(north) <= FARTHEST_M && seconds(level) <= FARTHEST_S).then_some((
                [east.hypot(north), seconds(level)],
                level,
                ascent,
            ))
        });
        let (_, level, ascent) = candidates.reduce(|a, b| if b.0 < a.0 { b } else { a })?;
        let narrow = |level: &ReferenceWind| Some((level.pressure? as f32, level.wind?.map(|part| part as f32)));
        let levels: Vec<_> = ascent.iter().filter_map(narrow).collect();
        Some(Pair {
            ours,
            theirs: narrow(level)?.1,
            pressure: Some(hpa),
            best_fit: best_fit(ours, &levels),
        })
    };
    unless_empty(ours.par_iter().filter_map(pair).collect(), || {
        "no reference wind is within 150 km and 25 hPa of one of ours".into()
    })
}

/// Each reference wind with the accepted one nearest to it, within a step. Of two layers, it is the one nearer in pressure.
pub fn by_target(tracking: &Tracking, references: &[ReferenceWind], is_in_pixels: bool) -> Paired {
    check_some_in_time(tracking, references)?;
    let rows = tracking.rows();
    let pair = |reference: &ReferenceWind| {
        let position = match tracking.scene.navigation().zip(reference.place) {
            Some((navigation, place)) => navigation.pixel(place)?,
            None => reference.pixel?,
        };
        let away = |row: usize| distance(rows.position(row).map(|at| at as f32), position.map(|at| at as f32));
        let target = rows.targets.nearest(position);
        let row = match rows.legs.layers {
            None => Some(target).filter(|&target| rows.is_ok(target)),
            Some(_) => {
                let apart = |row: usize| {
                    let pressures = rows.pressure(row).zip(reference.pressure);
                    pressures.map_or(0.0, |(own, theirs)| (own - theirs as f32).abs())
                };
                // A pixel counts as a hectopascal, which tells layers apart long before it tells places.
                let unlike = |row: usize| away(row) + apart(row);
                let around = rows.targets.neighbours(target, 1);
                let near = around
                    .iter()
                    .chain([target])
                    .flat_map(|target| rows.legs.rows_of(target));
                near.filter(|&row| rows.is_ok(row) && away(row) <= rows.targets.spec.step as f32)
                    .filter(|&row| apart(row) <= OTHER_LAYER_HPA)
                    .min_by(|&a, &b| unlike(a).total_cmp(&unlike(b)))
            }
        }?;
        let (ours, theirs) = match is_in_pixels {
            false => (rows.wind(row)?, reference.wind?),
            true => (rows.displacement(row)?, reference.displacement?),
        };
        let pair = Pair {
            ours,
            theirs: theirs.map(|part| part as f32),
            pressure: rows.pressure(row),
            best_fit: None,
        };
        (away(row) <= rows.targets.spec.step as f32).then_some(pair)
    };
    // Of a sequence of our own results, only the nearest in time is the same wind.
    let ours = references
        .iter()
        .filter(|wind| wind.is_of_target && wind.time.is_some());
    let nearest_s = ours.map(|wind| seconds_from(tracking, wind)).fold(FARTHEST_S, f64::min);
    let limit_s = |wind: &ReferenceWind| if wind.is_of_target { nearest_s } else { FARTHEST_S };
    let in_time = (references.iter()).filter(|wind| seconds_from(tracking, wind) <= limit_s(wind));
    unless_empty(in_time.filter_map(pair).collect(), || {
        "no reference wind lies on an accepted target".into()
    })
}
