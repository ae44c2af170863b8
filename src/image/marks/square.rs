//! The same square of two frames, and the one motion that explains most of it.

use super::window::{Misfits, SIDE, Window, size_at};
use super::{Frames, Pixel};
use crate::base::eight::widely;
use crate::base::plane::length;
use crate::image::mask::Mask;
use crate::image::raster::Raster;
use rayon::prelude::*;

/// A square is followed if it moves this far, and that leaves no more than this share of its usual change.
const LEAST_MOTION_PX: f32 = 1.0;
const MOST_LEFT: f32 = 0.5;

/// Those that cover two frames, in row order, without the marks that are known.
pub struct Squares<'a> {
    pub pair: [&'a Raster; 2],
    pub known: Option<&'a Mask>,
}

impl<'a> Squares<'a> {
    /// Of the last two frames.
    pub fn of(frames: &'a Frames, known: Option<&'a Mask>) -> Self {
        let pair = [frames.middle, frames.ends()[1]];
        Self { pair, known }
    }

    pub fn columns(&self) -> usize {
        self.pair[0].width().div_ceil(SIDE)
    }

    pub fn numbers(&self) -> rayon::range::Iter<usize> {
        (0..self.columns() * self.pair[0].height().div_ceil(SIDE)).into_par_iter()
    }

    /// The numbers of about so many.
    pub fn sample(&self, count: usize) -> impl IndexedParallelIterator<Item = usize> + use<> {
        self.numbers().step_by((self.numbers().len() / count) | 1)
    }

    pub fn corner(&self, nth: usize) -> Pixel {
        [nth % self.columns(), nth / self.columns()].map(|at| (at * SIDE) as isize)
    }

    pub fn get(&self, nth: usize) -> Square {
        self.at(self.corner(nth))
    }

    /// It may lie outside the frames, and is then all missing.
    pub fn at(&self, corner: Pixel) -> Square {
        let [mut own, mut other] = self.pair.map(|frame| Window::at(frame, corner));
        if let Some(mask) = self.known {
            own.leave_out_all(mask, corner);
            other.leave_out_all(mask, corner);
        }
        Square::of(corner, own, other)
    }
}

pub struct Square {
    pub corner: Pixel,
    pub own: Window,
    pub other: Window,
    pub changes: Misfits,
}

/// A motion, the median size of what it leaves, and that of the change with no motion.
pub struct Following {
    pub motion: [f32; 2],
    pub usual: f32,
    pub change: f32,
}

impl Square {
    fn of(corner: Pixel, own: Window, other: Window) -> Self {
        let changes = own.misfits(&other, [0.0; 2]);
        Self {
            corner,
            own,
            other,
            changes,
        }
    }

    pub fn smoothed(&self) -> Self {
        Self::of(self.corner, self.own.smoothed(), self.other.smoothed())
    }

    /// `None` unless one motion explains most of it.
    pub fn followed(&self) -> Option<Following> {
        let Self { own, other, .. } = self;
        let change = size_at(&self.changes, 0.5).filter(|&change| change > 0.0)?;
        let whole = widely(
            #[inline(always)]
            || own.best_offset(other, change),
        )?;
        let motion = own.improved(other, own.improved(other, whole, change), change);
        let usual = size_at(&own.misfits(other, motion), 0.5)?;
        (usual <= MOST_LEFT * change && length(motion) >= LEAST_MOTION_PX).then_some(Following {
            motion,
            usual,
            change,
        })
    }

    /// Of the earlier frame's pixels with where they go, and of the later one's with where they came from.
    pub fn misfits(&self, motion: [f32; 2]) -> [Misfits; 2] {
        [
            self.own.misfits(&self.other, motion),
            self.other.misfits(&self.own, motion.map(|pixels| -pixels)),
        ]
    }
}

/// Those of a square, from its corner.
pub fn places() -> impl Iterator<Item = [isize; 2]> {
    (0..SIDE * SIDE).map(|nth| [nth % SIDE, nth / SIDE].map(|at| at as isize))
}
