//! The `evidence` stage: how unlikely each match would be if the frames had nothing in common.
//!
//! Evidence is in powers of ten, and adds up from three sources: how far the score passes what chance gives for a
//! texture of that grain ([`peak`]); how near the other leg came; and how many boxes that share no pixel with this one
//! agree ([`agreement`]). How much of it is believed depends on what the frames show as a whole ([`survey`]).

mod agreement;
mod peak;
mod survey;

pub use survey::Pattern;

use super::screen::Screened;
use super::{Found, Intervals, Legs, Placed};
use crate::base::error::Result;
use crate::base::keys::Parameters;
use crate::search::{Engine, Matches, Targets};
use crate::stage::{Columns, Inputs, Stage, TARGETS_AT_ONCE, bytes_of};
use agreement::Witnesses;
use rayon::prelude::*;

/// What a vector needs: one chance in a hundred. Other tests then remove most of those.
pub const NEEDED: f32 = 2.0;
/// One chance in twenty, since each of the legs has those tests to pass.
const NEEDED_OF_TWO_LEGS: f32 = 1.3;
/// What it needs among frames that show no common motion. With this much it also vouches for its surroundings.
pub const CERTAIN: f32 = 4.0;
/// A refinement whose variance is this great along some line, in square pixels, had nothing to hold it there.
const UNHELD_VARIANCE: f32 = 25.0;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Weigh;

impl Parameters for Weigh {}

#[derive(Debug, Clone, Copy, Default)]
pub struct Weight {
    /// Gathering stops once it is certain.
    pub evidence: f32,
    /// Whether the peak is a ridge of the surface, or one of many alike.
    pub is_ridge: bool,
}

pub struct Evidence {
    weights: Vec<Weight>,
    pub pattern: Pattern,
    needed: f32,
    /// The places of two frames that show the same moment.
    pub repeated: Option<[usize; 2]>,
}

impl Evidence {
    /// What a vector of these frames needs.
    pub fn needed(&self) -> f32 {
        self.needed
    }

    /// A weak match within two boxes of a certain one has enough: the frames are related there.
    #[inline]
    pub fn of(&self, targets: &Targets, target: usize) -> Weight {
        let own = self.weights[target];
        let is_vouched_for = || {
            targets
                .strangers(target, 2, 1)
                .iter()
                .any(|other| self.weights[other].evidence >= CERTAIN)
        };
        if (0.0..self.needed).contains(&own.evidence) && self.pattern == Pattern::Moving && is_vouched_for() {
            return Weight {
                evidence: self.needed,
                ..own
            };
        }
        Weight {
            evidence: own.evidence.max(0.0),
            ..own
        }
    }
}

impl Columns for Evidence {
    fn bytes(&self) -> usize {
        bytes_of(&self.weights)
    }
}

impl Stage for Weigh {
    const NAME: &'static str = "evidence";
    type Output = Evidence;

    fn run(&self, inputs: &Inputs, _: &mut Engine) -> Result<Evidence> {
        let case = Case {
            targets: inputs.get(),
            matches: inputs.get(),
            legs: inputs.get(),
            intervals: inputs.get(),
        };
        let sample = case.sample();
        let pattern = case.pattern(&sample);
        // Two legs that agree are evidence even among frames that show little else, such as those of showers.
        let is_doubted = pattern == Pattern::Repeating || (pattern == Pattern::Unrelated && case.legs.count == 1);
        let each = (0..case.targets.count()).into_par_iter().with_min_len(TARGETS_AT_ONCE);
        Ok(Evidence {
            weights: each.map(|target| case.weigh(target, pattern, is_doubted)).collect(),
            pattern,
            needed: match case.legs.count {
                _ if is_doubted => CERTAIN,
                1 => NEEDED,
                _ => NEEDED_OF_TWO_LEGS,
            },
            repeated: inputs
                .get::<Screened>()
                .repeated
                .or_else(|| case.still_leg(&sample).map(|leg| [leg, leg + 1])),
        })
    }
}

struct Case<'a> {
    targets: &'a Targets,
    matches: &'a Matches,
    legs: &'a Legs,
    intervals: &'a Intervals,
}

/// A retry starts from the other leg or a neighbour, so its agreement with them proves nothing.
fn is_independent(found: &Found) -> bool {
    found.placed != Some(Placed::Retried)
}

impl Case<'_> {
    fn weigh(&self, target: usize, pattern: Pattern, is_doubted: bool) -> Weight {
        let is_unheld =
            |leg: &Found| leg.is_refined() && leg.covariance.greatest().is_none_or(|it| it > UNHELD_VARIANCE);
        if self.legs.of(target).any(is_unheld)
            || (pattern == Pattern::Repeating && self.is_one_of_many(target) != Some(false))
        {
            // No neighbour can make up for this.
            return Weight {
                evidence: f32::NEG_INFINITY,
                is_ridge: true,
            };
        }
        let Weight { evidence, is_ridge } = self.of_peaks(target);
        // A lone blob matches any other with a high score, and the boxes on both sides of it agree.
        let mut evidence = if pattern == Pattern::Moving { evidence } else { 0.0 };
        let witnesses = if is_doubted { Witnesses::Far } else { Witnesses::Near };
        if evidence < CERTAIN {
            evidence += self.of_other_leg(target, is_ridge && pattern == Pattern::Repeating);
        }
        if evidence < CERTAIN {
            evidence += self.of_witnesses(target, witnesses, is_ridge).unwrap_or(0.0);
        }
        Weight { evidence, is_ridge }
    }
}
