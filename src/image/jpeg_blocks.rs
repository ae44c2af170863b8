//! The upright blocks of frames that were enlarged and then saved as JPEGs. Only the mean steps between lines still show them.

use super::beat::Beat;
use super::compression::SIDE as JPEG_SIDE;
use super::lines::{self, Lines};
use crate::base::statistics::ranked_at;
use std::ops::RangeInclusive;

/// Lines are compared at about so many places along them.
const PLACES_ALONG: usize = 192;
/// An edge is whole if its steps are so many times those to either side.
const WHOLE_EDGE: f32 = 1.35;
const WIDEST_INEXACT: usize = 11;
/// Of the blocks, the share whose two edges must be whole. Frames that were not enlarged give under 0.1.
const WHOLE_SHARE: f32 = 0.3;
/// The side is the least distance at which edges meet this share as often as at any.
const NEARLY_AS_OFTEN: f32 = 0.4;
/// A JPEG has blocks of its own. Their edges say nothing, and the ripples inside them give up to 0.4 at half their side.
const RIPPLES_SHARE: f32 = 0.65;
const LEAST_LINES: usize = 96;

const PERIODS: RangeInclusive<f64> = 2.1..=9.0;
/// Of a beat in the steps: how far it swings about their usual size, and how clear it is.
const LEAST_SWING: f32 = 0.15;
const LEAST_CLEARNESS: f32 = 5.5;
const NEARLY_AS_STRONG: f32 = 0.6;
/// Blocks of little over a pixel beat as wide ones do, but in dips.
const WIDE: f64 = 4.0;
const LEAST_SHARPNESS: f32 = 0.25;
/// A line's steps are compared with those of so many to each side, and count for no more than so many times them.
const REACH: usize = 8;
const MOST_TIMES: f32 = 3.0;
/// Lines with under this share of the upper quartile's steps are a margin.
const MARGIN_SHARE: f32 = 0.25;

/// Their width and height, in pixels.
pub fn size_of(columns: [Lines; 2], rows: [Lines; 2]) -> Option<[usize; 2]> {
    let steps = [columns, rows].map(|pair| lines::steps_in_change(pair, PLACES_ALONG, f32::abs));
    // A scanner's bands have such edges too, but only one way.
    let both_ways = |side: fn(&[f32]) -> Option<usize>| Some([side(&steps[0])?, side(&steps[1])?]);
    let if_square = || both_ways(side_by_meetings).filter(|[across, down]| across.abs_diff(*down) <= 1);
    both_ways(side_by_beat).or_else(if_square)
}

fn side_by_beat(steps: &[f32]) -> Option<usize> {
    let excess = excess_of(steps)?;
    let count = Some(excess.iter().flatten().count()).filter(|&count| count >= LEAST_LINES)?;
    let row = Vec::from_iter(excess.into_iter().map(Option::unwrap_or_default));
    let beat = Beat::of(&row, PERIODS)?;
    let is_strong = 2.0 * beat.sum > LEAST_SWING * count as f32 && beat.clearness > LEAST_CLEARNESS;
    let beat = is_strong.then(|| slowest_with(beat, &row))?;
    (beat.period < WIDE || beat.sharpness(&row) > LEAST_SHARPNESS).then(|| beat.period.round() as usize)
}

/// Sharp edges beat as strongly at a half and a third of their distance.
fn slowest_with(beat: Beat, row: &[f32]) -> Beat {
    let periods = [3.0, 2.0].map(|times| times * beat.period);
    let slower = (periods.into_iter().filter(|period| PERIODS.contains(period)))
        .filter_map(|period| Beat::of(row, 0.99 * period..=1.01 * period))
        .find(|slower| slower.sum > NEARLY_AS_STRONG * beat.sum);
    slower.unwrap_or(beat)
}

/// For each line, by what share its steps pass those round it, and those in its place in the JPEG's other blocks. `None` in a margin.
fn excess_of(steps: &[f32]) -> Option<Vec<Option<f32>>> {
    let mean_round = |line: usize| {
        let near = &steps[line.saturating_sub(REACH)..steps.len().min(line + REACH + 1)];
        near.iter().sum::<f32>() / near.len() as f32
    };
    let means = Vec::from_iter((0..steps.len()).map(mean_round));
    let least = MARGIN_SHARE * ranked_at(means.clone(), 0.75)?;
    let times = |(own, &mean): (&f32, &f32)| (mean > least).then(|| (own / mean).min(MOST_TIMES));
    let times = Vec::from_iter(steps.iter().zip(&means).map(times));
    let usual: [f32; JPEG_SIDE] = std::array::from_fn(|place| {
        let alike = times.iter().skip(place).step_by(JPEG_SIDE).flatten();
        alike.clone().sum::<f32>() / alike.count() as f32
    });
    let excess = |(line, times): (usize, &Option<f32>)| {
        let excess = (*times)? / usual[line % JPEG_SIDE] - 1.0;
        excess.is_finite().then_some(excess)
    };
    Some(times.iter().enumerate().map(excess).collect())
}

/// By how far apart the edges lie. It tells blocks of 2 and 4 px, which keep in step with the JPEG's own.
fn side_by_meetings(steps: &[f32]) -> Option<usize> {
    let edges = Some(edges_of(steps)).filter(|edges| edges.len() >= LEAST_LINES)?;
    let meetings = |far: usize| {
        let pairs = edges.iter().zip(&edges[far..]).filter(|&(a, b)| !(a + b).is_nan());
        pairs.clone().map(|(a, b)| a.min(*b)).sum::<f32>() / pairs.count() as f32
    };
    let meetings = Vec::from_iter((2..=WIDEST_INEXACT).map(meetings));
    let (by_chance, most) = (
        ranked_at(meetings.clone(), 0.25)?,
        meetings.iter().copied().fold(0.0, f32::max),
    );
    let over_chance = (2..).zip(meetings.iter().map(|share| share - by_chance));
    let is_ripple = |far: usize, share: f32| far.is_multiple_of(JPEG_SIDE / 2) && (share * far as f32) < RIPPLES_SHARE;
    let (far, share) = over_chance
        .filter(|&(far, share)| !is_ripple(far, share))
        .find(|&(_, share)| share > NEARLY_AS_OFTEN * (most - by_chance))?;
    // Every other edge of blocks half as wide as a JPEG's is one of its own.
    (share * far as f32 > WHOLE_SHARE).then_some(if far == JPEG_SIDE { far / 2 } else { far })
}

/// For each line, from 0 to 1, how far the steps into it stand out. NaN where a JPEG's would.
fn edges_of(sums: &[f32]) -> Vec<f32> {
    let edge = |line: usize| match line % JPEG_SIDE {
        0 => f32::NAN,
        _ => (sums[line] / sums[line - 1].max(sums[line + 1]))
            .log(WHOLE_EDGE)
            .clamp(0.0, 1.0),
    };
    (2..sums.len().saturating_sub(1)).map(edge).collect()
}
