//! What it says that the other leg, or other boxes, found the same motion.

use super::{Case, is_independent};
use crate::base::plane::distance;
use crate::motion::Found;
use std::f32::consts::PI;

/// No agreement is taken to be closer than this, in pixels.
const CLOSEST_PX: f32 = 0.5;
/// And none that a retry was led to is taken to be closer than this.
const RETRY_PX: f32 = 1.7;
/// The boxes that lie round a target.
const WITNESSES: usize = 8;

/// How many boxes away they are.
#[derive(Clone, Copy)]
pub enum Witnesses {
    Near = 1,
    Far = 2,
}

impl Case<'_> {
    /// That a peak which could lie anywhere in the search, or anywhere along a ridge, lies so near to another.
    pub(super) fn chance_of_landing(&self, within_px: f32, is_ridge: bool) -> f32 {
        let share = within_px.max(CLOSEST_PX) / self.targets.spec.span() as f32;
        (if is_ridge { 2.0 * share } else { PI * share * share }).min(1.0)
    }

    /// In pixels over the mean interval.
    pub(super) fn rescaled(&self, found: &Found, leg: usize) -> [f32; 2] {
        found.motion.map(|pixels| pixels * self.intervals.to_mean[leg])
    }

    pub(super) fn of_other_leg(&self, target: usize, is_ridge: bool) -> f32 {
        let [Some(first), Some(second)] = &self.legs.found[target] else {
            return 0.0;
        };
        let apart = distance(self.rescaled(first, 0), self.rescaled(second, 1));
        // Unless it is on a ridge, a retry is taken only where it finds a peak of its own.
        match (is_independent(first) && is_independent(second), is_ridge) {
            (true, _) => -self.chance_of_landing(apart, is_ridge).log10(),
            (false, false) => -self.chance_of_landing(apart.max(RETRY_PX), false).log10(),
            (false, true) => 0.0,
        }
    }

    /// Of the leg that has more. `None` if no box round the target has an answer.
    pub(super) fn of_witnesses(&self, target: usize, witnesses: Witnesses, is_ridge: bool) -> Option<f32> {
        let witnesses = self.targets.strangers(target, 1, witnesses as usize);
        let of_leg = |leg: usize| {
            let own = self.legs.found[target][leg].as_ref()?;
            let (mut distances, mut count) = ([0.0; WITNESSES], 0);
            let answers = witnesses
                .iter()
                .filter_map(|other| self.legs.found[other][leg].as_ref());
            for other in answers.filter(|other| is_independent(other)) {
                // Peaks gather at the edge of a search that holds no match.
                distances[count] = if other.is_at_edge {
                    f32::INFINITY
                } else {
                    distance(own.motion, other.motion)
                };
                count += 1;
            }
            distances[..count].sort_unstable_by(f32::total_cmp);
            let borrowed = usize::from(!is_independent(own)).min(count);
            (count > 0).then(|| self.of_nearest(&distances[borrowed..count], is_ridge))
        };
        (0..self.legs.count).filter_map(of_leg).reduce(f32::max)
    }

    /// From the chance that so many of the witnesses would come so near, for the number that makes it least.
    fn of_nearest(&self, distances: &[f32], is_ridge: bool) -> f32 {
        let (mut choices, mut least) = (1.0, 1f32);
        for (nth, &distance) in distances.iter().enumerate() {
            choices *= (distances.len() - nth) as f32 / (nth + 1) as f32;
            least = least.min(choices * self.chance_of_landing(distance, is_ridge).powi(nth as i32 + 1));
        }
        -least.log10()
    }
}
