//! The tests of matches near marks.
//!
//! No search for marks finds all of them. What is left has far more contrast than the scene, and so rules a
//! correlation, but it has few pixels, and so is outvoted in an [`even_fit`](super::even_fit). A box that has lost pixels
//! to marks must also agree closely with its neighbours, and may be calm only on ground. Boxes that are [`held`] count as marks too.

use super::even_fit::Voters;
use super::held;
use super::matches::{Difference, Matches, Witnesses, is_calm, motion_of};
use crate::base::eight::widely;
use crate::base::plane::{distance, length, midpoint};
use crate::image::gaps::Gaps;
use crate::motion::screen::Drawing;

/// How far from the marks that were found others may lie, in pixels.
const TRACES_REACH: usize = 48;
/// Among marks, a match that moves less than this over all its legs is believed only on ground. A faster scene would not pass for ground.
const HELD_PX: f32 = 0.7;
/// Correlations of slopes: the least of a box whose boldest part stays put, and the most of its gentler half if that is noise.
const STILL_AGREEMENT: f32 = 0.6;
const NOISE_AGREEMENT: f32 = 0.15;
/// The first is also this share of the match's own, as it is not for the edge of a slow shower.
const NEARLY_AS_WELL: f32 = 0.95;

pub struct Traces<'a> {
    pub matches: &'a Matches<'a>,
    pub drawing: Option<&'a Drawing>,
    pub held: Option<&'a Gaps<4>>,
}

impl Traces<'_> {
    pub fn against_fit(&self, row: usize) -> Option<Difference> {
        let Self { matches, .. } = self;
        let matched = motion_of(matches.legs, row)?;
        let (is_resting, holds_marks) = (is_calm(matched), self.has_marks_within(row, 0));
        if !is_resting && !self.has_marks_within(row, TRACES_REACH) {
            return None;
        }
        // A trace cannot hold back by much what hardly moves.
        if length(matched) < HELD_PX && self.is_in_slow_scene(row) {
            return None;
        }
        if holds_marks && matches.legs.count as f32 * length(matched) < HELD_PX && !self.is_on_ground(row) {
            return Some(Difference::unfounded(true));
        }
        let [middle, _] = matches.last_pair();
        widely(
            #[inline(always)]
            || {
                let Some(voters) = Voters::of(middle, matches.corner(row), matches.side()) else {
                    return Some(Difference::unfounded(holds_marks || is_resting));
                };
                let is_by_held = || self.held.is_some_and(|held| self.touches(held, row, 0));
                if self.follows_only_a_trace(&voters, row, is_resting)
                    || (is_by_held() && held::has_slid(matches, &voters, row))
                {
                    return Some(Difference::unfounded(true));
                }
                // Marks hold a match back. A calm fit has found ground, and in a box without marks a slower one is of a lower layer.
                let difference = |even: [f32; 2]| Difference {
                    pixels: distance(matched, even),
                    is_suspect: (holds_marks || length(even) > length(matched)) && !is_calm(even),
                };
                let fitted = self.fitted(&voters, row);
                Some(fitted.map_or(Difference::unfounded(holds_marks), difference))
            },
        )
    }

    pub fn against_neighbours(&self, row: usize) -> Option<Difference> {
        let is_near_marks = self.has_marks_within(row, TRACES_REACH);
        let departure = is_near_marks.then(|| self.matches.departure(Witnesses::Neighbours, row))??;
        Some(departure.suspect_only_if(self.has_marks_within(row, 0)))
    }

    fn touches(&self, marks: &Gaps<4>, row: usize, margin: usize) -> bool {
        let (corner, side) = (self.matches.corner(row), self.matches.side());
        let first = corner.map(|at| at as isize - margin as isize);
        let last = corner.map(|at| (at + side - 1 + margin) as isize);
        marks.at_most(first, last) > 0
    }

    fn has_marks_within(&self, row: usize, margin: usize) -> bool {
        let drawn = self.drawing.map(|drawing| &drawing.marks);
        let mut all = drawn.into_iter().chain(self.held);
        all.any(|marks| self.touches(marks, row, margin))
    }

    fn centre(&self, row: usize) -> [isize; 2] {
        (self.matches.corner(row)).map(|at| (at + self.matches.side() / 2) as isize)
    }

    fn is_in_slow_scene(&self, row: usize) -> bool {
        let slow = self.drawing.and_then(|drawing| drawing.slow.as_ref());
        slow.is_some_and(|slow| slow.holds(self.centre(row)))
    }

    fn is_on_ground(&self, row: usize) -> bool {
        let ground = self.drawing.and_then(|drawing| drawing.ground.as_ref());
        ground.is_some_and(|ground| ground.holds(self.centre(row)))
    }

    /// With only noise round it, the palest trace gives a calm or slides along itself. Still ground has texture all over.
    #[inline(always)]
    fn follows_only_a_trace(&self, voters: &Voters, row: usize, is_resting: bool) -> bool {
        let ([_, later], forward) = (self.matches.last_pair(), self.matches.forward(row));
        if !is_resting {
            let at_rest = voters.agreement(later, [0.0; 2], false);
            if at_rest <= STILL_AGREEMENT || at_rest <= NEARLY_AS_WELL * voters.agreement(later, forward, false) {
                return false;
            }
        }
        voters.agreement(later, forward, true) < NOISE_AGREEMENT
    }

    /// The mean of the legs.
    #[inline(always)]
    fn fitted(&self, voters: &Voters, row: usize) -> Option<[f32; 2]> {
        let Matches { legs, frames, .. } = self.matches;
        let (middle, mut motions) = (frames.len() - 2, [[0.0; 2]; 2]);
        for (leg, motion) in motions[..legs.count].iter_mut().enumerate() {
            let (other, sign) = if leg < middle { (leg, -1.0) } else { (leg + 1, 1.0) };
            let start = legs.motion(row, leg).get()?.map(|pixels| sign * pixels);
            *motion = voters.fit(frames[other], start)?.map(|pixels| sign * pixels);
        }
        Some(midpoint(motions[0], motions[legs.count - 1]))
    }
}
