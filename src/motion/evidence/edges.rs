//! The boxes that hold only straight edges or stripes, in whatever part of the frames they lie.

use super::Case;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::image::straight;
use rayon::prelude::*;

/// The pixels of every box are looked at only if, of so many long peaks of the sample, so many are of edges.
const PEAKS_TRIED: usize = 24;
const LEAST_FOUND: usize = 4;
/// A peak is long if it falls by under this share one way of what it does another. A round one gives a half.
const LONG_SHARE: f32 = 0.3;
/// Its steepest fall, times the box's side. One hard edge gives 4, a slightly blurred one 1.6, and a smooth slope next to nothing.
const LEAST_FALL: f32 = 1.2;

impl Case<'_> {
    /// By target, or empty if the frames have none.
    pub(super) fn on_edges(&self, sample: &[usize], progress: &Progress) -> Result<Vec<bool>> {
        if !self.shows_edges(sample) {
            return Ok(Vec::new());
        }
        let targets = || (0..self.targets.count()).into_par_iter();
        let are_bare = targets().map(|target| progress.check().map(|()| self.holds_only_edges(target)));
        let are_bare: Vec<bool> = are_bare.collect::<Result<_>>()?;
        // Where the edges end, they still rule the boxes that hold a little else.
        let is_ruled = |target: usize| {
            self.is_long(target) && (self.targets.neighbours(target, 1).iter()).any(|other| are_bare[other])
        };
        Ok(targets().map(|target| are_bare[target] || is_ruled(target)).collect())
    }

    fn shows_edges(&self, sample: &[usize]) -> bool {
        let long = Vec::from_iter(sample.iter().copied().filter(|&target| self.is_long(target)));
        let count = long.len().min(PEAKS_TRIED);
        let tried = (0..count).into_par_iter().map(|nth| long[nth * long.len() / count]);
        tried.filter(|&target| self.holds_only_edges(target)).count() >= LEAST_FOUND
    }

    /// By the last leg's falls along the axes and the diagonals. Its bends would say little, since a hard edge's peak is pointed.
    fn is_long(&self, target: usize) -> bool {
        let around = self.matches.legs[self.legs.count - 1].around(target);
        let falls = [0, 1, 2, 3].map(|nth| 2.0 * around[4] - around[nth] - around[8 - nth]);
        let [gentlest, steepest] = [f32::min, f32::max].map(|pick| falls.into_iter().fold(f32::NAN, pick));
        steepest * self.targets.spec.target_box as f32 > LEAST_FALL && gentlest < LONG_SHARE * steepest
    }

    fn holds_only_edges(&self, target: usize) -> bool {
        let (corner, side) = (self.targets.corner(target), self.targets.spec.target_box);
        let holds = |score: f32| straight::holds_only_edges(self.middle, corner, side, 1.0 - score);
        self.legs.score(target).is_some_and(holds)
    }
}
