//! Sharp things that move under a pixel, such as particles in slow flow. They overlap themselves, and so seem to stay put.
//!
//! But they brighten on one side and darken on the other, as their slopes and one small motion foretell. A mark does not.

use super::fit::Fit;
use super::square::{Squares, places};
use super::{Frames, Pixel, STEPS, moved};
use crate::image::mask::Mask;
use crate::image::raster::Raster;
use rayon::prelude::*;

const SQUARES_SAMPLED: usize = 200;
/// A square's marks creep if one motion, of no more than so many pixels, explains their change.
const FASTEST_PX: f64 = 1.5;
/// Of the energy of the slopes in all the marks.
const CREEPING_SHARE: f64 = 0.7;

/// Whether most of what a mask holds does.
pub fn fills(all: &[&Raster], mask: &Mask) -> bool {
    let Some(frames) = &Frames::of(all) else {
        return false;
    };
    let squares = Squares::of(frames, None);
    let is_marked = |pixel: Pixel| frames.index(pixel).is_some_and(|index| mask.pixels[index]);
    let fit_in = |nth: usize| {
        let pixels = places().map(|place| moved(squares.corner(nth), place, 1));
        // The slopes of a thin mark are in the pixels beside it. Its own have those of the scene.
        let is_beside_mark = |&pixel: &Pixel| STEPS.into_iter().any(|step| is_marked(moved(pixel, step, 1)));
        Fit::of(squares.pair, pixels.filter(is_beside_mark))
    };
    let sample = squares.sample(SQUARES_SAMPLED);
    let fits: Vec<Fit> = sample.map(fit_in).collect();
    let creeping = fits.iter().filter(|fit| fit.creep(FASTEST_PX).is_some());
    creeping.map(Fit::slope_energy).sum::<f64>() > CREEPING_SHARE * fits.iter().map(Fit::slope_energy).sum::<f64>()
}
