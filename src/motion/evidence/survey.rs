//! What the frames show as a whole, from a sample of their good matches.

use super::agreement::Witnesses;
use super::{Case, is_independent};
use crate::base::plane::length;
use crate::base::statistics::middle_of;
use crate::stage::TARGETS_AT_ONCE;
use rayon::prelude::*;

const TARGETS_SAMPLED: usize = 300;
const GOOD_SCORE: f32 = 0.5;
/// With fewer good matches than this there is no telling, and the frames are given the benefit of the doubt.
pub(super) const LEAST_JUDGED: usize = 12;
/// Some of them may have no witness.
pub const ENOUGH_GOOD: usize = 3 * LEAST_JUDGED;
/// A pattern repeats if this share of the peaks are each one of many.
const REPEATING_SHARE: f32 = 0.85;
/// One moves if this share have as much agreement as one witness within so many pixels gives.
const MOVING_SHARE: f32 = 0.1;
const AGREEING_PX: f32 = 1.0;
/// A box holds more than noise if it has this share of the good matches' usual contrast. Lone things are related if so many such match closely.
const TEXTURED_SHARE: f32 = 0.4;
const FOUND_AGAIN_SHARE: f32 = 0.75;
/// And they are not if fewer than this share do, which lie near another by chance.
const BY_CHANCE_SHARE: f32 = 0.35;
/// A leg that moves less than this share of what the other leads one to expect, where that is at least so many
/// pixels, stands still. If it does in most such places, and matches no worse, its frame is a copy.
const STILL_SHARE: f32 = 0.2;
const CLEAR_MOTION_PX: f32 = 0.5;
/// A leg that moves farther is only the shorter one.
const MOST_STILL_PX: f32 = 1.0;
const COPY_SHARE: f32 = 0.75;
const SCORE_SLACK: f32 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pattern {
    /// Distant boxes, or the two legs, agree more often than chance would have them.
    Moving,
    /// Stripes, straight edges or a grid, which match in many places.
    Repeating,
    Unrelated,
}

/// Whether something holds of at least a share of those that can be judged. `None` if fewer than `least` can be.
pub(super) fn holds_of(
    sample: &[usize],
    share: f32,
    least: usize,
    holds: impl Fn(usize) -> Option<bool>,
) -> Option<bool> {
    let (mut held, mut judged, all) = (0, 0, sample.len() as f32);
    for holds in sample.iter().filter_map(|&target| holds(target)) {
        (held, judged) = (held + usize::from(holds), judged + 1);
        let is_settled = held as f32 >= share * all || (judged - held) as f32 > (1.0 - share) * all;
        if is_settled && judged >= least {
            break;
        }
    }
    (judged >= least).then_some(held as f32 >= share * judged as f32)
}

impl Case<'_> {
    pub(super) fn sample(&self, takes_poor: bool) -> Vec<usize> {
        let count = self.targets.count();
        let least = if takes_poor { 0.0 } else { GOOD_SCORE };
        let is_good = |&target: &usize| self.legs.score(target).is_some_and(|score| score >= least);
        // An odd stride does not keep to a few columns of a grid.
        let stride = |count: usize| (count / TARGETS_SAMPLED) | 1;
        let sample: Vec<_> = (0..count).step_by(stride(count)).filter(is_good).collect();
        if sample.len() >= TARGETS_SAMPLED / 2 {
            return sample;
        }
        let good: Vec<_> = (0..count)
            .into_par_iter()
            .with_min_len(TARGETS_AT_ONCE)
            .filter(is_good)
            .collect();
        good.iter().copied().step_by(stride(good.len())).collect()
    }

    pub(super) fn pattern(&self, sample: &[usize], on_edges: &[bool]) -> Pattern {
        let enough = -self.chance_of_landing(AGREEING_PX, false).log10();
        let is_agreed = |target: usize| {
            let is_ridge = self.of_peaks(target).is_ridge;
            let of_witnesses = self
                .of_witnesses(target, Witnesses::Far, is_ridge)
                .or((self.legs.count > 1).then_some(0.0))?;
            let is_unled = self.legs.of(target).all(is_independent);
            Some(
                of_witnesses
                    + if is_unled {
                        self.of_other_leg(target, is_ridge)
                    } else {
                        0.0
                    }
                    >= enough,
            )
        };
        let is_ambiguous = |target: usize| match on_edges.get(target) {
            Some(true) => Some(true),
            _ => self.is_one_of_many(target),
        };
        if holds_of(sample, REPEATING_SHARE, LEAST_JUDGED, is_ambiguous) == Some(true) {
            Pattern::Repeating
        } else if self.are_related(sample, is_agreed) {
            Pattern::Moving
        } else {
            Pattern::Unrelated
        }
    }

    /// A blank, or its noise, is no witness for or against a few things on it. They are related if they are found again.
    fn are_related(&self, sample: &[usize], is_agreed: impl Fn(usize) -> Option<bool> + Copy) -> bool {
        let by_all = holds_of(sample, MOVING_SHARE, LEAST_JUDGED, is_agreed);
        if by_all == Some(true) {
            return true;
        }
        let textured = self.textured_like(sample);
        let found_again =
            |share: f32, least: usize| holds_of(&textured, share, least, |target| Some(self.is_close(target)));
        if by_all.is_none() {
            let is_sparse = 2 * textured.len() < self.targets.count();
            return !is_sparse || found_again(BY_CHANCE_SHARE, ENOUGH_GOOD) != Some(false);
        }
        let by_textured = |target: usize| {
            let witnesses = self.targets.strangers(target, 1, Witnesses::Far as usize);
            is_agreed(target).filter(|_| witnesses.iter().any(|other| textured.binary_search(&other).is_ok()))
        };
        found_again(FOUND_AGAIN_SHARE, 1) == Some(true)
            && holds_of(sample, MOVING_SHARE, LEAST_JUDGED, by_textured) != Some(false)
    }

    /// The targets whose contrast is not far under that of a sample, in order.
    fn textured_like(&self, sample: &[usize]) -> Vec<usize> {
        let contrast = |target: usize| self.legs.contrasts[target].get();
        let Some(usual) = middle_of(sample.iter().copied().filter_map(contrast).collect()) else {
            return Vec::new();
        };
        let is_textured = |&target: &usize| contrast(target).is_some_and(|own| own > TEXTURED_SHARE * usual);
        (0..self.targets.count()).filter(is_textured).collect()
    }

    /// A copy of a frame that was saved again, or has another caption, is not equal to it pixel for pixel.
    pub(super) fn still_leg(&self, sample: &[usize]) -> Option<usize> {
        let is_copy = |&leg: &usize| {
            let is_still = |target: usize| {
                let (own, other) = (
                    self.legs.found[target][leg].as_ref()?,
                    self.legs.found[target][leg ^ 1].as_ref()?,
                );
                let expected = length(self.rescaled(other, leg ^ 1)) * self.intervals.relative(leg);
                let most = (STILL_SHARE * expected).min(MOST_STILL_PX);
                let is_still = length(own.motion) < most && own.score >= other.score - SCORE_SLACK;
                (expected > CLEAR_MOTION_PX).then_some(is_still)
            };
            holds_of(sample, COPY_SHARE, LEAST_JUDGED.max(sample.len() / 4), is_still) == Some(true)
        };
        (0..2).find(is_copy)
    }
}
