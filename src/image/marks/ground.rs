//! Where the frames show still ground. A mark does no harm there, and looking for its traces would take the ground.

use super::resting::Resting;
use super::{AXES, Frames, Pixel, TILE, tiles_near};
use rayon::prelude::*;

/// Fine detail is fixed at a pixel if its second difference changes by less than this share of itself.
const FIXED_CHANGE: f32 = 0.3;
/// A second difference over this share of the frame's spread may be a stroke's, and does not count.
const STROKE_SHARE: f32 = 0.6;
/// Ground has this share of such pixels, over a square that reaches so many tiles. Text is too small for that.
const GROUND_SHARE: f32 = 0.45;
const REACH: usize = 2;
/// The ringing of a JPEG's lines is fixed detail too. But the lines are over so many times as sharp as it is.
const OVER_DETAIL: f32 = 4.0;
/// Every so many pixels are looked at. It shares no factor with the usual spacings of lines.
const STRIDE: usize = 7;
/// Ground that is only [`Resting`] is smooth, and a second difference over this share of the spread is not its own.
const SMOOTH_BEND_SHARE: f32 = 0.25;

pub struct Ground {
    detailed: Detailed,
    resting: Resting,
}

impl Ground {
    /// `suspects` are the pixels that may be marks.
    pub fn of(frames: &Frames, suspects: impl Iterator<Item = Pixel>) -> Self {
        Self {
            detailed: Detailed::of(frames),
            resting: Resting::of(frames, suspects),
        }
    }

    pub fn holds(&self, pixel: Pixel) -> bool {
        self.resting.holds(pixel) || self.detailed.usual_bend(pixel).is_some()
    }

    /// Whether what looks like a stroke there could be the ground's own.
    pub fn explains(&self, frames: &Frames, pixel: Pixel) -> bool {
        let lesser_bend = |axis| {
            let [first, last] = frames.bends(pixel, axis);
            first.abs().min(last.abs())
        };
        let is_gentle = |axis| lesser_bend(axis) <= SMOOTH_BEND_SHARE * frames.spread;
        let is_of_detail = |usual: f32| AXES.into_iter().all(|axis| lesser_bend(axis) <= OVER_DETAIL * usual);
        self.detailed.usual_bend(pixel).is_some_and(is_of_detail)
            || (self.resting.holds(pixel) && AXES.into_iter().all(is_gentle))
    }
}

/// The tiles whose finest detail stays put.
struct Detailed {
    /// The mean size of its fixed second differences.
    tiles: Vec<Option<f32>>,
    size: [usize; 2],
}

impl Detailed {
    fn of(frames: &Frames) -> Self {
        let size @ [columns, rows] = frames.size().map(|side| side.div_ceil(TILE));
        let fixed_share = |tile: usize| {
            let pixel =
                |n: usize| [tile % columns * TILE + n % TILE, tile / columns * TILE + n / TILE].map(|at| at as isize);
            let bends = (0..TILE * TILE)
                .step_by(STRIDE)
                .flat_map(|n| AXES.map(|axis| frames.bends(pixel(n), axis)));
            bends
                .filter(|[first, last]| first.abs() + last.abs() < 2.0 * STROKE_SHARE * frames.spread)
                .fold([0.0; 3], |[count, fixed, size], [first, last]| {
                    let is_fixed = f32::from((first - last).abs() < FIXED_CHANGE * first.abs());
                    [count + 1.0, fixed + is_fixed, size + is_fixed * first.abs()]
                })
        };
        let shares: Vec<[f32; 3]> = (0..columns * rows).into_par_iter().map(fixed_share).collect();
        let bend_if_ground = |tile: usize| {
            let near = tiles_near(&shares, columns, tile, REACH);
            let [count, fixed, size] = near.fold([0.0; 3], |sum, own| [0, 1, 2].map(|part| sum[part] + own[part]));
            (fixed > GROUND_SHARE * count).then(|| size / fixed)
        };
        Self {
            tiles: (0..columns * rows).into_par_iter().map(bend_if_ground).collect(),
            size,
        }
    }

    /// `None` off the ground.
    fn usual_bend(&self, pixel: Pixel) -> Option<f32> {
        let [column, row] = [0, 1].map(|axis| (pixel[axis].max(0) as usize / TILE).min(self.size[axis] - 1));
        self.tiles[row * self.size[0] + column]
    }
}
