//! The boxes that hold only straight edges or stripes, in whatever part of the frames they lie.

use super::Case;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::image::straight;
use rayon::prelude::*;

/// The pixels of every box are looked at only if, of so many peaks of the sample, or of its long ones, so many are of edges.
const PEAKS_TRIED: usize = 24;
const LEAST_FOUND: usize = 4;
/// A peak is long if it falls by under this share one way of what it does another. A round one gives a half.
const LONG_SHARE: f32 = 0.3;
/// Its steepest fall, times the box's side. One hard edge gives 4, a slightly blurred one 1.6, and a smooth slope next to nothing.
const LEAST_FALL: f32 = 1.2;
/// A ridge is level if it is no rounder than this, as one peak in 500 of real cloud is. Stripes are believed at one in so many.
const LEVEL_ROUNDNESS: f32 = 0.005;
const PEAKS_TO_A_LEVEL_ONE: usize = 20;
/// Then a peak is of a stripe up to this, since noise rounds them.
const STRIPE_ROUNDNESS: f32 = 0.01;

impl Case<'_> {
    /// By target, or empty if the frames have none.
    pub(super) fn on_edges(&self, sample: &[usize], progress: &Progress) -> Result<Vec<bool>> {
        let (has_edges, has_stripes) = (self.shows_edges(sample), self.shows_smooth_stripes(sample));
        if !has_edges && !has_stripes {
            return Ok(Vec::new());
        }
        let targets = || (0..self.targets.count()).into_par_iter();
        let is_bare = |target: usize| {
            (has_stripes && self.roundness(target) < STRIPE_ROUNDNESS) || (has_edges && self.holds_only_edges(target))
        };
        let are_bare = targets().map(|target| progress.check().map(|()| is_bare(target)));
        let are_bare: Vec<bool> = are_bare.collect::<Result<_>>()?;
        // Where the edges end, they still rule the boxes that hold a little else.
        let is_ruled = |target: usize| {
            self.is_long(target) && (self.targets.neighbours(target, 1).iter()).any(|other| are_bare[other])
        };
        Ok(targets().map(|target| are_bare[target] || is_ruled(target)).collect())
    }

    /// The ridge of a smooth stripe may have one summit, and so no rival to fail by.
    fn shows_smooth_stripes(&self, sample: &[usize]) -> bool {
        let level = sample
            .iter()
            .filter(|&&target| self.roundness(target) < LEVEL_ROUNDNESS);
        level.count() >= LEAST_FOUND.max(sample.len() / PEAKS_TO_A_LEVEL_ONE)
    }

    fn shows_edges(&self, sample: &[usize]) -> bool {
        let long = Vec::from_iter(sample.iter().copied().filter(|&target| self.is_long(target)));
        let are_found_among = |targets: &[usize]| {
            let count = targets.len().min(PEAKS_TRIED);
            let tried = (0..count)
                .into_par_iter()
                .map(|nth| targets[nth * targets.len() / count]);
            tried.filter(|&target| self.holds_only_edges(target)).count() >= LEAST_FOUND
        };
        // The peaks of thin lines, and of what marks have left of them, need not be long.
        let (among_long, among_all) = rayon::join(|| are_found_among(&long), || are_found_among(sample));
        among_long || among_all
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
        let holds = |score: f32| straight::holds_only_edges(self.middle, self.with_marks, corner, side, 1.0 - score);
        self.legs.score(target).is_some_and(holds)
    }
}
