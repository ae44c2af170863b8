//! Refines every match, and gives those that look wrong other starts before they are judged.

use super::vector::Placed;
use super::{Leg, distance, leg_direction, length, median};
use crate::base::error::Result;
use crate::search::refine::{Fit, Refine, Task, Warp, offset_at, shift};
use crate::search::{MAX_OFFSET, Search, Searcher};
use rayon::prelude::*;

/// Each round can carry a good answer one target further into a bad patch.
const RETRY_ROUNDS: usize = 3;
/// Two answers this near, in pixels, are the same one.
const SAME_PX: f32 = 1.0;
/// A peak that leads its runner-up by less than this ratio may lose to it once both are refined.
const CLOSE_RATIO: f32 = 1.03;
/// An answer that agrees with its surroundings may have this many times the misfit of one that does not.
const AGREEMENT_BONUS: f32 = 1.5;

/// Each leg's matches, which are improved in place.
pub struct Refinement<'a, 'b> {
    searcher: &'a mut Searcher<'b>,
    search: &'a Search<'a>,
    order: Refine,
    /// Each leg's time, relative to the mean.
    intervals: &'a [f32],
    legs: &'a mut [Vec<Option<Leg>>],
    /// The warps that converged.
    warps: Vec<Vec<Option<Warp>>>,
}

struct Start {
    target: usize,
    warp: Warp,
    is_runner_up: bool,
}

impl<'a, 'b> Refinement<'a, 'b> {
    pub fn new(
        searcher: &'a mut Searcher<'b>,
        search: &'a Search,
        order: Refine,
        intervals: &'a [f32],
        legs: &'a mut [Vec<Option<Leg>>],
    ) -> Self {
        let warps = legs.iter().map(|leg| vec![None; leg.len()]).collect();
        Self { searcher, search, order, intervals, legs, warps }
    }

    fn offset(&self, leg: usize, motion: [f32; 2]) -> [f32; 2] {
        motion.map(|pixels| pixels * leg_direction(self.search, leg))
    }

    /// `None` for a fit that diverged, or whose box left the frame or met a missing pixel.
    fn fit(&mut self, leg: usize, starts: &[Start], label: &'static str) -> Result<Vec<Option<Fit>>> {
        let (search, side) = (self.search, self.search.spec.target_box);
        let task =
            |start: &Start| Task { corner: search.grid.start(start.target).map(|at| at as u32), start: start.warp };
        let tasks: Vec<Task> = starts.par_iter().map(task).collect();
        let fits = self.searcher.refine([search.middle, search.others[leg]], (side, self.order), &tasks, label)?;
        let is_usable = |fit: &Fit, task: &Task| {
            let rim = (0..9).map(|n| [n % 3, n / 3].map(|k| k as f32 - 1.0)).map(|at| (at, offset_at(&fit.warp, at)));
            let (mut low, mut high) = ([isize::MAX; 2], [isize::MIN; 2]);
            for ((at, offset), axis) in rim.flat_map(|point| [(point, 0), (point, 1)]) {
                let pixel =
                    (task.corner[axis] as f32 + (at[axis] + 1.0) * search.spec.half_box() as f32 + offset[axis] + 1.5)
                        as isize
                        - 1;
                (low[axis], high[axis]) = (low[axis].min(pixel), high[axis].max(pixel));
            }
            fit.warp[0].iter().all(|pixels| pixels.abs() < (MAX_OFFSET - 8) as f32)
                && !search.others[leg].is_incomplete(low, high)
        };
        Ok(fits
            .into_par_iter()
            .zip(&tasks)
            .map(|(fit, task)| Some(fit).filter(|fit| fit.has_converged != 0 && is_usable(fit, task)))
            .collect())
    }

    pub fn refine_all(&mut self) -> Result<()> {
        for leg in 0..self.legs.len() {
            let start = |(target, found): (usize, &Option<Leg>)| {
                Some(Start { target, warp: shift(self.offset(leg, found.as_ref()?.motion())), is_runner_up: false })
            };
            let starts: Vec<Start> = self.legs[leg].par_iter().enumerate().filter_map(start).collect();
            for (start, fit) in starts.iter().zip(self.fit(leg, &starts, "refine")?) {
                let Some(found) = &mut self.legs[leg][start.target] else { continue };
                // A fit that correlates worse than the peak it began at has found nothing.
                let fit = fit.filter(|fit| fit.score > found.score - 0.02);
                found.placed = Some(Placed::Peak);
                if let Some(fit) = fit {
                    found.take(&fit, self.search.spec.area(), leg_direction(self.search, leg), Placed::Refined);
                    self.warps[leg][start.target] = Some(fit.warp);
                }
            }
        }
        Ok(())
    }

    pub fn retry(&mut self) -> Result<()> {
        let grid = self.search.grid;
        let mut is_stirred = vec![true; grid.count()];
        for round in 0..RETRY_ROUNDS {
            let mut changed = Vec::new();
            for leg in 0..self.legs.len() {
                let stirred = (0..grid.count()).into_par_iter().filter(|&target| is_stirred[target]);
                let starts: Vec<Start> =
                    stirred.flat_map_iter(|target| self.other_starts(leg, target, round == 0)).collect();
                for (start, fit) in starts.iter().zip(self.fit(leg, &starts, "retry")?) {
                    changed.extend(fit.is_some_and(|fit| self.consider(leg, start, &fit)).then_some(start.target));
                }
            }
            is_stirred.fill(false);
            changed
                .into_iter()
                .flat_map(|target| self.neighbours(target).chain([target]))
                .for_each(|target| is_stirred[target] = true);
        }
        Ok(())
    }

    /// What the other leg and the neighbours say that this leg's motion should be.
    fn expected(&self, leg: usize, target: usize) -> [Option<[f32; 2]>; 2] {
        let other = self.legs.get(leg ^ 1).and_then(|other| other[target]);
        let (mut components, mut count) = ([[0.0; 8]; 2], 0);
        for found in self.neighbours(target).filter_map(|other| self.legs[leg][other]) {
            (components[0][count], components[1][count]) = (found.dx, found.dy);
            count += 1;
        }
        [
            other.map(|other| other.motion().map(|pixels| pixels * self.intervals[leg] / self.intervals[leg ^ 1])),
            (count >= 3).then(|| components.map(|mut values| median(&mut values[..count]))),
        ]
    }

    fn neighbours(&self, target: usize) -> impl Iterator<Item = usize> + use<> {
        self.search.grid.around(target, 1, super::neighbour_spacing(&self.search.spec))
    }

    /// How many of the two expectations a motion is at odds with.
    fn quarrels(expected: &[Option<[f32; 2]>; 2], motion: [f32; 2]) -> usize {
        expected.iter().flatten().filter(|&&other| distance(other, motion) > 0.7 + 0.03 * length(motion)).count()
    }

    fn other_starts(&self, leg: usize, target: usize, is_first_round: bool) -> Vec<Start> {
        let Some(found) = self.legs[leg][target] else { return Vec::new() };
        let is_suspect =
            found.placed == Some(Placed::Peak) || Self::quarrels(&self.expected(leg, target), found.motion()) > 0;
        let is_close = found.peak_ratio.is_some_and(|ratio| ratio < CLOSE_RATIO);
        let mut starts = Vec::new();
        if let Some(peak) = found.runner_up.filter(|_| is_first_round && (is_suspect || is_close)) {
            starts.push(Start {
                target,
                warp: shift(self.offset(leg, [peak.dx.into(), peak.dy.into()])),
                is_runner_up: true,
            });
        }
        if !is_suspect {
            return starts;
        }
        let warp_of = |leg: usize, target: usize| {
            self.warps[leg][target].or(self.legs[leg][target].map(|found| shift(self.offset(leg, found.motion()))))
        };
        let mirrored = (self.legs.len() == 2).then(|| warp_of(leg ^ 1, target)).flatten();
        let mirrored = mirrored
            .map(|warp| warp.map(|term| term.map(|part| -part * self.intervals[leg] / self.intervals[leg ^ 1])));
        let score = |other: &usize| {
            self.legs[leg][*other].filter(|found| found.placed != Some(Placed::Peak)).map_or(-1.0, |found| found.score)
        };
        let borrowed = self.neighbours(target).max_by(|a, b| score(a).total_cmp(&score(b))).and_then(|other| {
            let (here, there, mut warp) =
                (self.search.grid.start(target), self.search.grid.start(other), warp_of(leg, other)?);
            warp[0] = offset_at(
                &warp,
                [0, 1].map(|axis| (here[axis] as f32 - there[axis] as f32) / self.search.spec.half_box() as f32),
            );
            Some(warp)
        });
        let own = self.warps[leg][target].map(|warp| warp[0]);
        let is_new = |warp: &Warp| own.is_none_or(|own| distance(own, warp[0]) > SAME_PX / 2.0);
        starts.extend([mirrored, borrowed].into_iter().flatten().filter(is_new).map(|warp| Start {
            target,
            warp,
            is_runner_up: false,
        }));
        starts
    }

    /// Takes a fit from another start if it is the better answer, and says whether it did.
    fn consider(&mut self, leg: usize, start: &Start, fit: &Fit) -> bool {
        let (expected, motion) = (self.expected(leg, start.target), self.offset(leg, fit.warp[0]));
        let Some(found) = &mut self.legs[leg][start.target] else { return false };
        let is_elsewhere = distance(motion, found.motion()) > SAME_PX;
        let gained = Self::quarrels(&expected, found.motion()) as i32 - Self::quarrels(&expected, motion) as i32;
        let is_better = 1.0 - fit.score
            < 0.95 * (1.0 - found.score) * if is_elsewhere { AGREEMENT_BONUS.powi(gained) } else { 1.0 };
        if start.is_runner_up && found.placed == Some(Placed::Refined) {
            // Both peaks are refined now, so they can be compared fairly; or they turned out to be one.
            found.peak_ratio = is_elsewhere.then(|| found.score.max(fit.score) / found.score.min(fit.score).max(0.01));
        }
        if is_better {
            found.take(
                fit,
                self.search.spec.area(),
                leg_direction(self.search, leg),
                if is_elsewhere { Placed::Retried } else { Placed::Refined },
            );
            // Its surroundings chose between the peaks, so their scores no longer say whether it is ambiguous.
            found.peak_ratio = found.peak_ratio.filter(|_| gained <= 0);
            self.warps[leg][start.target] = Some(fit.warp);
        }
        is_better
    }
}
