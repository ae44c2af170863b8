//! A row or a column that is too bright or too dark from one side of the frames to the other, as a weak detector's is.
//!
//! Its length is the evidence, so it is found even where nothing beside it is seen to move.

use super::tile::height;
use super::{AXES, Frames, Pixel, moved};
use crate::image::raster::Raster;
use rayon::prelude::*;

/// So many pixels of a line are looked at, of which this share must stand out the same way.
const SAMPLED: usize = 48;
const STANDING_SHARE: f32 = 0.75;
/// A pixel stands out by this share of the spread, and by so many times the slopes on its two sides.
const HEIGHT_SHARE: f32 = 0.1;
const OVER_SLOPES: f32 = 1.0;
/// If more than one line in so many does, they are stripes, which are subtracted, or the scene's own.
const ONE_IN_SO_MANY: usize = 50;

pub fn find(frames: &Frames) -> Vec<Pixel> {
    let mut found = Vec::new();
    for (axis, along) in AXES.into_iter().enumerate() {
        let (across, length, count) = (AXES[1 - axis], frames.size()[axis], frames.size()[1 - axis]);
        let pixels_of = |line: usize| {
            let first = moved([0, 0], across, line as isize);
            (0..length).map(move |far| moved(first, along, far as isize))
        };
        let is_weak = |&line: &usize| {
            let sample = pixels_of(line).step_by((length / SAMPLED).max(1));
            let sides = sample.map(|pixel| frames.ends().map(|frame| side_of(frames, frame, pixel, across)));
            let votes: i32 = sides.filter(|[first, last]| first == last).map(|[side, _]| side).sum();
            votes.abs() as f32 > STANDING_SHARE * length.div_ceil((length / SAMPLED).max(1)).max(SAMPLED) as f32
        };
        let lines: Vec<usize> = (0..count).into_par_iter().filter(is_weak).collect();
        if lines.len() * ONE_IN_SO_MANY <= count {
            found.extend(lines.into_iter().flat_map(pixels_of));
        }
    }
    found
}

/// 1 on a sharp ridge, -1 in a sharp trough, and otherwise 0.
fn side_of(frames: &Frames, frame: &Raster, pixel: Pixel, across: [isize; 2]) -> i32 {
    let [a, b, own, c, d] = [-2, -1, 0, 1, 2].map(|far| {
        let [x, y] = moved(pixel, across, far);
        frame.at(x, y)
    });
    let height = height(own, b, c);
    let is_sharp = height.abs() > (HEIGHT_SHARE * frames.spread).max(OVER_SLOPES * ((b - a).abs() + (d - c).abs()));
    if is_sharp { height.signum() as i32 } else { 0 }
}
