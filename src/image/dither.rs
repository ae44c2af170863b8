//! Dither: few colours, mixed pixel by pixel to give those between them.
//!
//! Its grain does not move with the scene, and rules a box of smooth cloud. Smoothing gives the scene back.

use super::filters;
use super::raster::Raster;
use std::collections::HashSet;

pub const SMOOTHING_SIGMA: f64 = 1.2;

/// To count colours, and to measure the grain, of which rain on a blank has little.
const PIXELS_SAMPLED: [usize; 2] = [2000, 8000];
/// Of the chequering over one pixel against that over two. Real imagery reaches 0.8, noise 1, and dither 1.3 to 3.
const FINER: f32 = 1.2;
/// Noise could reach that in fewer pixels.
const LEAST_CHEQUERED: usize = 700;
const MOST_COLOURS: usize = 256;
/// The sum of two frames' chequering over its difference. Diffused errors give about 1.
const ORDERED: f32 = 1.5;
/// The corners of a tilted square. No thin line passes through them all.
const AROUND: [[isize; 2]; 4] = [[0, 0], [7, 3], [4, 10], [-3, 7]];

#[derive(Clone, Copy, PartialEq)]
pub enum Dither {
    Diffused,
    /// Of one fixed pattern, all of which would pass for marks.
    Ordered,
}

impl Dither {
    /// If the first has few colours, and detail that is finer than noise.
    pub fn of([first, second]: [&Raster; 2]) -> Option<Self> {
        let colours = sample_of(first, PIXELS_SAMPLED[0]).map(|[x, y]| first.at(x, y).to_bits());
        if HashSet::<u32>::from_iter(colours).len() > MOST_COLOURS {
            return None;
        }
        let at_step = |step: isize| move |pixel| chequering(first, pixel, step);
        let (fineness, count) = ratio_all_over(first, PIXELS_SAMPLED[1], at_step(1), at_step(2));
        if count < LEAST_CHEQUERED || fineness <= FINER {
            return None;
        }
        let joined = |sign: f32| move |pixel| chequering(first, pixel, 1) + sign * chequering(second, pixel, 1);
        let (sameness, _) = ratio_all_over(first, PIXELS_SAMPLED[1], joined(1.0), joined(-1.0));
        Some(if sameness > ORDERED {
            Self::Ordered
        } else {
            Self::Diffused
        })
    }
}

/// Of the sizes of two measures of a frame's grain, and the number of places that have either.
///
/// Each is the least of some pixels near one another, or a dotted line would outweigh all the rest.
pub fn ratio_all_over(
    frame: &Raster,
    sampled: usize,
    upper: impl Fn([isize; 2]) -> f32,
    lower: impl Fn([isize; 2]) -> f32,
) -> (f32, usize) {
    let (mut sums, mut count) = ([0.0; 2], 0);
    for [x, y] in sample_of(frame, sampled) {
        let around = AROUND.map(|[across, down]| [x + across, y + down]);
        let [upper, lower] = [least_size(around.map(&upper)), least_size(around.map(&lower))];
        if upper + lower > 0.0 {
            (sums, count) = ([sums[0] + upper, sums[1] + lower], count + 1);
        }
    }
    (sums[0] / sums[1], count)
}

/// NaN if any is.
fn least_size(values: [f32; 4]) -> f32 {
    values.into_iter().map(f32::abs).fold(f32::INFINITY, f32::min) + 0.0 * values.iter().sum::<f32>()
}

fn sample_of(frame: &Raster, count: usize) -> impl Iterator<Item = [isize; 2]> {
    let indices = (0..frame.values().len()).step_by((frame.values().len() / count) | 1);
    indices.map(|index| [index % frame.width(), index / frame.width()].map(|at| at as isize))
}

/// The bend down the bends across. Streaks, stripes and straight lines have little of it.
fn chequering(frame: &Raster, [x, y]: [isize; 2], step: isize) -> f32 {
    let bend = |y: isize| 2.0 * frame.at(x, y) - frame.at(x - step, y) - frame.at(x + step, y);
    2.0 * bend(y) - bend(y - step) - bend(y + step)
}

pub fn taken_from(frame: &Raster) -> Raster {
    filters::smooth(frame, SMOOTHING_SIGMA)
}
