//! The `pull` stage: how far each match near marks is from two estimates that their traces cannot sway.
//!
//! No search for marks finds all of them. What is left has far more contrast than the scene, and so rules a
//! correlation, but it has few pixels, and so is outvoted in [`even_fit`]. A box that has lost pixels to marks
//! must also agree closely with its neighbours, and may be calm only on ground. Boxes that are [`held`] count as marks too.

mod even_fit;
mod held;

use super::screen::Drawing;
use super::{Legs, Screened, matched_frames};
use crate::base::eight::widely;
use crate::base::error::Result;
use crate::base::few::FewPoints;
use crate::base::keys::Parameters;
use crate::base::maybe::Maybe;
use crate::base::plane::{distance, length, midpoint};
use crate::base::statistics::ranked_at;
use crate::image::gaps::Gaps;
use crate::image::raster::Raster;
use crate::image::scene::Scene;
use crate::search::{Engine, Targets};
use crate::stage::{Columns, Inputs, Stage, TARGETS_AT_ONCE, Table, bytes_of};
use even_fit::Voters;
use held::Held;
pub use held::Holding;
use rayon::prelude::*;

/// The limit that is set by default, in pixels. It leaves a little of a whole one for the estimates' own errors.
pub const USUAL_LIMIT_PX: f64 = 0.8;
/// Where the scene changes so fast that most boxes differ from an estimate, the limit is so many times their usual
/// difference. That is a low quantile, since marks may pull most boxes too.
const USUAL_FITS: f32 = 5.5;
const USUAL_DEPARTURES: f32 = 4.2;
const USUAL_SHARE: f32 = 0.25;

/// How far from the marks that were found others may lie, in pixels.
const TRACES_REACH: usize = 48;
/// A fit that is slower than this, in pixels, has found still ground. Marks cannot have set the match moving.
const RESTING_PX: f32 = 0.5;
/// Among marks, a match that moves less than this over all its legs is believed only on ground. A faster scene would not pass for ground.
const HELD_PX: f32 = 0.7;
/// Correlations of slopes: the least of a box whose boldest part stays put, and the most of its gentler half if that is noise.
const STILL_AGREEMENT: f32 = 0.6;
const NOISE_AGREEMENT: f32 = 0.15;
/// The first is also this share of the match's own, as it is not for the edge of a slow shower.
const NEARLY_AS_WELL: f32 = 0.95;
/// Poorer matches are no witnesses, unless true ones score that low too.
const SOUND_SCORE: f32 = 0.6;
const LEAST_NEIGHBOURS: u32 = 3;
const ROWS_AT_ONCE: usize = 16;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Pull {
    /// For matches that are not one scene's own, of which a fit to its pixels says nothing.
    pub is_off: bool,
}

impl Parameters for Pull {}

#[derive(Debug, Clone, Copy)]
pub struct Pulled {
    /// Infinite if too little of the box bears the match out.
    pub pixels: f32,
    /// What the limit is multiplied by.
    pub slack: f32,
}

/// By row: the worse of the two. `None` far from marks, and where they cannot be the cause.
pub struct Pulls(pub Vec<Option<Pulled>>);

impl Columns for Pulls {
    fn bytes(&self) -> usize {
        bytes_of(&self.0)
    }
}

/// How far a match is from an estimate, in pixels.
#[derive(Clone, Copy)]
struct Difference {
    pixels: f32,
    is_suspect: bool,
}

impl Stage for Pull {
    const NAME: &'static str = "pull";
    type Output = Pulls;

    fn is_idle(&self, _scene: &Scene) -> bool {
        self.is_off
    }

    fn is_needless(&self, table: &Table) -> bool {
        table.get::<Screened>().drawing.is_none() && table.find::<Held>().is_none_or(|held| held.boxes.is_none())
    }

    fn run(&self, inputs: &Inputs, engine: &mut Engine) -> Result<Pulls> {
        let case = Case::of(inputs, inputs.find::<Held>().and_then(|held| held.boxes.as_ref()));
        let rows = || (0..case.legs.rows()).into_par_iter().with_min_len(ROWS_AT_ONCE);
        let progress = &engine.progress;
        let fits: Vec<_> = rows()
            .map(|row| progress.check().map(|()| case.against_fit(row)))
            .collect::<Result<_>>()?;
        let departures: Vec<_> = rows().map(|row| case.against_neighbours(row)).collect();
        let estimates = [(fits, USUAL_FITS), (departures, USUAL_DEPARTURES)]
            .map(|(differences, times)| (case.slack_of(&differences, times), differences));
        let worse = |row: usize| {
            let suspect = estimates.iter().filter_map(|&(slack, ref differences)| {
                let Difference { pixels, is_suspect } = differences[row]?;
                is_suspect.then_some(Pulled { pixels, slack })
            });
            suspect.max_by(|a, b| (a.pixels / a.slack).total_cmp(&(b.pixels / b.slack)))
        };
        Ok(Pulls(rows().map(worse).collect()))
    }
}

struct Case<'a> {
    targets: &'a Targets,
    legs: &'a Legs,
    frames: Vec<&'a Raster>,
    drawing: Option<&'a Drawing>,
    held: Option<&'a Gaps<4>>,
    /// By row: the mean of the legs, if the match can be a witness.
    sound: Vec<Maybe<[f32; 2]>>,
}

impl<'a> Case<'a> {
    fn of(inputs: &Inputs<'a>, held: Option<&'a Gaps<4>>) -> Self {
        let legs: &Legs = inputs.get();
        let if_sound = |row: usize| {
            let is_sound = legs.is_weak || legs.score(row)? >= SOUND_SCORE;
            motion_of(legs, row).filter(|_| is_sound)
        };
        Self {
            targets: inputs.get(),
            legs,
            frames: matched_frames(inputs),
            drawing: inputs.get::<Screened>().drawing.as_ref(),
            held,
            sound: (0..legs.rows())
                .into_par_iter()
                .with_min_len(TARGETS_AT_ONCE)
                .map(|row| if_sound(row).into())
                .collect(),
        }
    }

    fn corner(&self, row: usize) -> [usize; 2] {
        self.targets.corner(self.legs.target_of(row))
    }

    fn touches(&self, marks: &Gaps<4>, row: usize, margin: usize) -> bool {
        let (corner, side) = (self.corner(row), self.targets.spec.target_box);
        let first = corner.map(|at| at as isize - margin as isize);
        let last = corner.map(|at| (at + side - 1 + margin) as isize);
        marks.at_most(first, last) > 0
    }

    fn has_marks_within(&self, row: usize, margin: usize) -> bool {
        let drawn = self.drawing.map(|drawing| &drawing.marks);
        drawn
            .into_iter()
            .chain(self.held)
            .any(|marks| self.touches(marks, row, margin))
    }

    fn last_pair(&self) -> [&Raster; 2] {
        [2, 1].map(|from_end| self.frames[self.frames.len() - from_end])
    }

    fn forward(&self, row: usize) -> [f32; 2] {
        self.legs.motion(row, self.legs.count - 1).or_nan()
    }

    fn is_on_ground(&self, row: usize) -> bool {
        let centre = self
            .corner(row)
            .map(|at| (at + self.targets.spec.target_box / 2) as isize);
        let ground = self.drawing.and_then(|drawing| drawing.ground.as_ref());
        ground.is_some_and(|ground| ground.holds(centre))
    }

    fn against_fit(&self, row: usize) -> Option<Difference> {
        let matched = motion_of(self.legs, row)?;
        let (is_resting, holds_marks) = (length(matched) < RESTING_PX, self.has_marks_within(row, 0));
        if !is_resting && !self.has_marks_within(row, TRACES_REACH) {
            return None;
        }
        let unfounded = |is_suspect: bool| Difference {
            pixels: f32::INFINITY,
            is_suspect,
        };
        if holds_marks && self.legs.count as f32 * length(matched) < HELD_PX && !self.is_on_ground(row) {
            return Some(unfounded(true));
        }
        let [middle, _] = self.last_pair();
        widely(
            #[inline(always)]
            || {
                let Some(voters) = Voters::of(middle, self.corner(row), self.targets.spec.target_box) else {
                    return Some(unfounded(holds_marks || is_resting));
                };
                let has_slid =
                    || self.held.is_some_and(|held| self.touches(held, row, 0)) && held::has_slid(self, &voters, row);
                if self.follows_only_a_trace(&voters, row, is_resting) || has_slid() {
                    return Some(unfounded(true));
                }
                // Marks hold a match back. Where none was found in the box, a slower fit is more likely of a lower layer.
                let difference = |even: [f32; 2]| Difference {
                    pixels: distance(matched, even),
                    is_suspect: (holds_marks || length(even) > length(matched)) && length(even) > RESTING_PX,
                };
                Some(self.fitted(&voters, row).map_or(unfounded(holds_marks), difference))
            },
        )
    }

    /// With only noise round it, the palest trace gives a calm or slides along itself. Still ground has texture all over.
    #[inline(always)]
    fn follows_only_a_trace(&self, voters: &Voters, row: usize, is_resting: bool) -> bool {
        let ([_, later], forward) = (self.last_pair(), self.forward(row));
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
        let (middle, mut motions) = (self.frames.len() - 2, [[0.0; 2]; 2]);
        for (leg, motion) in motions[..self.legs.count].iter_mut().enumerate() {
            let (other, sign) = if leg < middle { (leg, -1.0) } else { (leg + 1, 1.0) };
            let start = self.legs.motion(row, leg).get()?.map(|pixels| sign * pixels);
            *motion = voters.fit(self.frames[other], start)?.map(|pixels| sign * pixels);
        }
        Some(midpoint(motions[0], motions[self.legs.count - 1]))
    }

    fn against_neighbours(&self, row: usize) -> Option<Difference> {
        let matched = motion_of(self.legs, row).filter(|_| self.has_marks_within(row, TRACES_REACH))?;
        let around = self.targets.neighbours(self.legs.target_of(row), 1);
        let motions = FewPoints::from_fn(|place| {
            around
                .iter()
                .nth(place)
                .map_or([f32::NAN; 2], |other| self.sound[other].or_nan())
        });
        if motions.count() < LEAST_NEIGHBOURS {
            return None;
        }
        let median = motions.median();
        let scatter = length(motions.spread_about(median));
        let pixels = distance(matched, median);
        Some(Difference {
            pixels,
            is_suspect: pixels > scatter && self.has_marks_within(row, 0),
        })
    }

    fn slack_of(&self, differences: &[Option<Difference>], times: f32) -> f32 {
        let sound = differences
            .iter()
            .zip(&self.sound)
            .filter(|(_, motion)| motion.get().is_some());
        let pixels = sound.filter_map(|(difference, _)| Some(difference.as_ref()?.pixels));
        let usual = ranked_at(pixels.filter(|pixels| pixels.is_finite()).collect(), USUAL_SHARE);
        (times * usual.unwrap_or(0.0) / USUAL_LIMIT_PX as f32).max(1.0)
    }
}

/// The mean of a row's legs. `None` if one is lacking or at the search's edge, and for a layer, which is a minority of its box by design.
fn motion_of(legs: &Legs, row: usize) -> Option<[f32; 2]> {
    let [first, last] = [0, legs.count - 1].map(|leg| legs.found[row][leg].filter(|found| !found.is_at_edge));
    (!legs.is_split(row)).then_some(midpoint(first?.motion, last?.motion))
}
