//! Sharp things that move under a pixel, such as particles in slow flow. They overlap themselves, and so seem to stay put.
//!
//! But they brighten on one side and darken on the other, as their slopes and one small motion foretell. A mark does not.

use super::square::{Squares, places};
use super::{AXES, Frames, Pixel, STEPS, moved};
use crate::base::plane::least_squares;
use crate::image::mask::Mask;
use crate::image::raster::Raster;
use rayon::prelude::*;

const SQUARES_SAMPLED: usize = 200;
/// A square's marks creep if one motion, of no more than so many pixels, explains this share of the energy of their change.
const FASTEST_PX: f64 = 1.5;
const EXPLAINED_SHARE: f64 = 0.7;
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
    let creeping = fits.iter().filter(|fit| fit.creeps());
    creeping.map(Fit::slope_energy).sum::<f64>() > CREEPING_SHARE * fits.iter().map(Fit::slope_energy).sum::<f64>()
}

/// Sums of the products of the slope across, the slope down, and the change.
struct Fit([[f64; 3]; 3]);

impl Fit {
    fn of([before, after]: [&Raster; 2], pixels: impl Iterator<Item = Pixel>) -> Self {
        let mean = |[x, y]: Pixel| (before.at(x, y) + after.at(x, y)) / 2.0;
        let mut sums = [[0.0; 3]; 3];
        for pixel @ [x, y] in pixels {
            let [across, down] = AXES.map(|axis| (mean(moved(pixel, axis, 1)) - mean(moved(pixel, axis, -1))) / 2.0);
            let terms = [across, down, after.at(x, y) - before.at(x, y)].map(f64::from);
            if terms.iter().all(|term| term.is_finite()) {
                sums = std::array::from_fn(|one| {
                    std::array::from_fn(|other| sums[one][other] + terms[one] * terms[other])
                });
            }
        }
        Self(sums)
    }

    fn slope_energy(&self) -> f64 {
        self.0[0][0] + self.0[1][1]
    }

    fn creeps(&self) -> bool {
        let [[xx, xy, x], [_, yy, y], [_, _, change]] = self.0;
        let [across, down] = least_squares([xx, xy, yy], [x, y]);
        across.hypot(down) < FASTEST_PX && across * x + down * y > EXPLAINED_SHARE * change
    }
}
