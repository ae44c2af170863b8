//! The `evidence` stage, and how unlikely a match would be if the frames had nothing in common.
//!
//! Evidence is in powers of ten, and adds up from three sources: how near the other leg came; how far the score
//! passes what chance gives for a texture of that grain ([`peak`]); and how many boxes that share no pixel with this
//! one agree ([`agreement`]). How much of it is believed depends on what the frames show as a whole ([`survey`]),
//! and on where they hold only [`edges`]. That is all that the stage keeps: most matches have enough from the first
//! source that is asked.

mod agreement;
mod edges;
mod peak;
mod rest;
mod survey;

pub use survey::Pattern;

use super::screen::Screened;
use super::{Found, Intervals, Legs, Placed};
use crate::base::error::Result;
use crate::base::keys::Parameters;
use crate::image::raster::Raster;
use crate::search::{Engine, Matches, Targets};
use crate::stage::{Columns, Inputs, Stage, bytes_of};
use agreement::Witnesses;
use rest::Rest;

/// What a vector needs: one chance in a hundred. Other tests then remove most of those.
pub const NEEDED: f32 = 2.0;
/// One chance in twenty, since each of the legs has those tests to pass.
const NEEDED_OF_TWO_LEGS: f32 = 1.3;
/// What it needs among frames that show no common motion. With this much it also vouches for its surroundings.
const CERTAIN: f32 = 4.0;
/// A refinement whose variance is this great along some line, in square pixels, had nothing to hold it there.
const UNHELD_VARIANCE: f32 = 25.0;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Survey {
    /// As those of an ensemble's true matches may be.
    pub are_scores_low: bool,
}

impl Parameters for Survey {}

pub struct Evidence {
    pub pattern: Pattern,
    /// The same, unless the good matches are too few to tell by. It is then that of all of them, for those that score low.
    pub weak_pattern: Pattern,
    /// The places of two frames that show the same moment.
    pub repeated: Option<[usize; 2]>,
    rest: Option<Rest>,
    /// By target, or empty if none is.
    on_edges: Vec<bool>,
}

impl Columns for Evidence {
    fn bytes(&self) -> usize {
        bytes_of(&self.on_edges)
    }

    fn warnings(&self) -> Vec<String> {
        let count = self.on_edges.iter().filter(|&&is_on_edges| is_on_edges).count();
        let edges = (count > 0).then(|| {
            format!("{count} boxes hold only stripes or straight edges, along which no motion can be measured, and are rejected")
        });
        let rest = self.rest.and_then(Rest::warning).map(String::from);
        edges.into_iter().chain(rest).collect()
    }
}

impl Stage for Survey {
    const NAME: &'static str = "evidence";
    type Output = Evidence;

    fn run(&self, inputs: &Inputs, engine: &mut Engine) -> Result<Evidence> {
        let case = Case::of(inputs);
        let sample = case.sample(case.legs.is_weak);
        let repeated =
            (inputs.get::<Screened>().repeated).or_else(|| case.still_leg(&sample).map(|leg| [leg, leg + 1]));
        let rest = (repeated.is_none())
            .then(|| case.rest(&sample, &inputs.get::<Screened>().frames_to_compare(inputs.scene)))
            .flatten();
        let repeated = match rest {
            Some(Rest::Copies(pair)) => Some(pair),
            _ => repeated,
        };
        let on_edges = case.on_edges(&sample, engine.progress)?;
        let pattern = case.pattern(&sample, &on_edges);
        let weak_pattern = match sample.len() < survey::ENOUGH_GOOD {
            true => case.pattern(&case.sample(true), &on_edges),
            false => pattern,
        };
        Ok(Evidence {
            pattern: if self.are_scores_low { weak_pattern } else { pattern },
            weak_pattern,
            repeated,
            rest,
            on_edges,
        })
    }
}

struct Case<'a> {
    targets: &'a Targets,
    matches: &'a Matches,
    legs: &'a Legs,
    intervals: &'a Intervals,
    /// Without its marks.
    middle: &'a Raster,
    /// The same frame as it was given, if marks were found.
    with_marks: Option<&'a Raster>,
}

impl<'a> Case<'a> {
    fn of(inputs: &Inputs<'a>) -> Self {
        let screened = inputs.get::<Screened>();
        Self {
            targets: inputs.get(),
            matches: inputs.get(),
            legs: inputs.get(),
            intervals: inputs.get(),
            middle: screened.frames(inputs.scene)[inputs.scene.middle_index()],
            with_marks: (screened.marked > 0).then_some(&inputs.scene.middle().raster),
        }
    }
}

/// A retry starts from the other leg or a neighbour, so its agreement with them proves less.
fn is_independent(found: &Found) -> bool {
    found.placed != Some(Placed::Retried)
}

#[derive(Debug, Clone, Copy)]
pub struct Weight {
    /// Gathering stops once there is enough.
    pub evidence: f32,
    /// Whether the peak was looked at, and is a ridge of the surface or one of many alike.
    pub is_ridge: bool,
}

/// Weighs the matches of a table that has been surveyed.
pub struct Judge<'a> {
    case: Case<'a>,
    pattern: Pattern,
    weak_pattern: Pattern,
    on_edges: &'a [bool],
    pub needed: f32,
}

impl<'a> Judge<'a> {
    pub fn of(inputs: &Inputs<'a>) -> Self {
        let (case, evidence) = (Case::of(inputs), inputs.get::<Evidence>());
        // Two legs that agree are evidence even among frames that show little else, such as those of showers.
        let needed = match (evidence.pattern, case.legs.count) {
            (Pattern::Repeating, _) | (Pattern::Unrelated, 1) => CERTAIN,
            (_, 1) => NEEDED,
            _ => NEEDED_OF_TWO_LEGS,
        };
        Self {
            case,
            pattern: evidence.pattern,
            weak_pattern: evidence.weak_pattern,
            on_edges: &evidence.on_edges,
            needed,
        }
    }

    /// Of a motion in a target's surroundings, which will have no second source. Its evidence assumes fine detail, and so
    /// smooth or sparse frames can have any amount by chance, unless a second leg must agree.
    pub fn needed_of_a_layer(&self) -> f32 {
        match (self.weak_pattern, self.case.legs.count) {
            (Pattern::Moving, _) => NEEDED,
            (Pattern::Unrelated, 1) => f32::INFINITY,
            _ => CERTAIN,
        }
    }

    /// Whether its box holds only straight edges, or its peak is one of many alike among stripes or a grid.
    #[inline]
    pub fn is_lost_in_a_pattern(&self, target: usize) -> bool {
        self.on_edges.get(target) == Some(&true)
            || (self.pattern == Pattern::Repeating && self.case.is_one_of_many(target) != Some(false))
    }

    /// A weak match within two boxes of a certain one has enough: the frames are related there.
    #[inline]
    pub fn weigh(&self, target: usize) -> Weight {
        if let Some(layers) = &self.case.legs.layers {
            return layers.rows[target].weight;
        }
        let Some(own) = self.gather(target, self.needed) else {
            return Weight {
                evidence: 0.0,
                is_ridge: true,
            };
        };
        let is_certain = |other: usize| {
            self.gather(other, CERTAIN)
                .is_some_and(|other| other.evidence >= CERTAIN)
        };
        let is_vouched_for = || self.case.targets.strangers(target, 2, 1).iter().any(is_certain);
        if own.evidence < self.needed && self.pattern == Pattern::Moving && is_vouched_for() {
            return Weight {
                evidence: self.needed,
                ..own
            };
        }
        own
    }

    /// Of a match that the box's detail did not bear out. With no second leg to agree, it must be certain by itself.
    pub fn weigh_unsupported(&self, target: usize) -> Weight {
        match (self.case.legs.count == 1)
            .then(|| self.gather(target, CERTAIN))
            .flatten()
        {
            Some(own) => Weight {
                evidence: own.evidence - (CERTAIN - self.needed),
                ..own
            },
            None => self.weigh(target),
        }
    }

    /// `None` if the motion along some line is unknown, which nothing can make up for.
    #[inline]
    fn gather(&self, target: usize, enough: f32) -> Option<Weight> {
        let case = &self.case;
        let is_unheld =
            |leg: &Found| leg.is_refined() && leg.covariance.greatest().is_none_or(|it| it > UNHELD_VARIANCE);
        if case.legs.of(target).any(is_unheld) || self.is_lost_in_a_pattern(target) {
            return None;
        }
        let mut evidence = case.of_other_leg(target, false);
        if evidence >= enough {
            return Some(Weight {
                evidence,
                is_ridge: false,
            });
        }
        // A lone blob matches any other with a high score, and the boxes on both sides of it agree.
        let peaks = case.of_peaks(target);
        evidence += if self.pattern == Pattern::Moving {
            peaks.evidence
        } else {
            0.0
        };
        if evidence < enough {
            let witnesses = if self.needed == CERTAIN {
                Witnesses::Far
            } else {
                Witnesses::Near
            };
            evidence += case.of_witnesses(target, witnesses, peaks.is_ridge).unwrap_or(0.0);
        }
        Some(Weight { evidence, ..peaks })
    }
}
