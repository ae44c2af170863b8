//! Dither: few colours, mixed pixel by pixel to give those between them.
//!
//! Its grain does not move with the scene, and rules a box of smooth cloud. Smoothing gives the scene back.

use super::filters;
use super::raster::Raster;
use std::collections::HashSet;

pub const SMOOTHING_SIGMA: f64 = 1.2;

const PIXELS_SAMPLED: usize = 4000;
/// Of the chequering over one pixel against that over two. Real imagery reaches 0.7, noise 1, and dither 1.3 to 3.
const FINER: f32 = 1.2;
/// Noise could reach that in fewer pixels.
const LEAST_CHEQUERED: usize = 1000;
const MOST_COLOURS: usize = 256;
/// The sum of two frames' chequering over its difference. Diffused errors give about 1.
const ORDERED: f32 = 1.5;

/// Whether it has few colours, and detail that is finer than noise.
pub fn is_in(frame: &Raster) -> bool {
    let (mut fine, mut coarse, mut count) = (0.0, 0.0, 0);
    for pixel in sample_of(frame) {
        let [near, far] = [1, 2].map(|step| chequering(frame, pixel, step).abs());
        if near + far > 0.0 {
            (fine, coarse, count) = (fine + near, coarse + far, count + 1);
        }
    }
    let colours = sample_of(frame).map(|[x, y]| frame.at(x, y).to_bits());
    count >= LEAST_CHEQUERED && fine > FINER * coarse && HashSet::<u32>::from_iter(colours).len() <= MOST_COLOURS
}

/// Whether both have dither of one fixed pattern, all of which would pass for marks.
pub fn is_ordered_in([first, second]: [&Raster; 2]) -> bool {
    let (mut shared, mut differing) = (0.0, 0.0);
    for pixel in sample_of(first) {
        let [before, after] = [first, second].map(|frame| chequering(frame, pixel, 1));
        if !(before + after).is_nan() {
            (shared, differing) = (shared + (before + after).abs(), differing + (before - after).abs());
        }
    }
    shared > ORDERED * differing && is_in(first)
}

fn sample_of(frame: &Raster) -> impl Iterator<Item = [isize; 2]> {
    let indices = (0..frame.values().len()).step_by((frame.values().len() / PIXELS_SAMPLED) | 1);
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
