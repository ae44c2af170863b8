//! How sharp the scene's own fixed detail is. Streaks that move along themselves stay put, as strokes do.

use super::{AXES, Frames, Pixel};
use rayon::prelude::*;

/// The side of the squares that are judged, in pixels. A line of text covers too little of one to count.
const SQUARE: usize = 96;
/// Every so many pixels are looked at. It shares no factor with the usual spacings of lines.
const STRIDE: usize = 17;
/// Detail is fixed at a pixel if its second difference changes by less than this share of itself.
const FIXED_CHANGE: f32 = 0.6;
/// A stroke must be so many times as sharp as the fixed detail that this share of a square's pixels have.
const SHARPER: f32 = 3.0;
const COMMON_SHARE: f32 = 0.15;
/// But never more than this share of the frame's spread, since marks may be that common themselves.
const MOST_BEND_SHARE: f32 = 0.8;

pub struct Streaks {
    /// For each square and axis.
    bends: Vec<[f32; 2]>,
    size: [usize; 2],
}

impl Streaks {
    pub fn of(frames: &Frames) -> Self {
        let size @ [columns, rows] = frames.size().map(|side| side.div_ceil(SQUARE));
        let of_square = |square: usize| {
            let place = [square % columns, square / columns];
            let corner = [0, 1].map(|axis| (place[axis] * SQUARE).min(frames.size()[axis].saturating_sub(SQUARE)));
            AXES.map(|axis| {
                let fixed_bend = |nth: usize| {
                    let pixel = [corner[0] + nth % SQUARE, corner[1] + nth / SQUARE].map(|at| at as isize);
                    let [first, last] = frames.bends(pixel, axis);
                    let least = first.abs().min(last.abs());
                    if (first - last).abs() < FIXED_CHANGE * least {
                        least
                    } else {
                        0.0
                    }
                };
                let mut bends: Vec<f32> = (0..SQUARE * SQUARE).step_by(STRIDE).map(fixed_bend).collect();
                let common = ((1.0 - COMMON_SHARE) * bends.len() as f32) as usize;
                let usual = *bends.select_nth_unstable_by(common, f32::total_cmp).1;
                (SHARPER * usual).min(MOST_BEND_SHARE * frames.spread)
            })
        };
        Self {
            bends: (0..columns * rows).into_par_iter().map(of_square).collect(),
            size,
        }
    }

    /// The least second difference of a stroke there, along each axis.
    pub fn least_bends(&self, pixel: Pixel) -> [f32; 2] {
        let [column, row] = [0, 1].map(|axis| (pixel[axis].max(0) as usize / SQUARE).min(self.size[axis] - 1));
        self.bends[row * self.size[0] + column]
    }
}
