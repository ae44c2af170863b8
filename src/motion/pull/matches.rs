//! The matches so far, with the frames that they were made in, as the tests of them read both.

use crate::base::few::FewPoints;
use crate::base::maybe::Maybe;
use crate::base::plane::{distance, length, midpoint};
use crate::image::raster::Raster;
use crate::motion::{Legs, matched_frames};
use crate::search::Targets;
use crate::stage::{Inputs, TARGETS_AT_ONCE};
use rayon::prelude::*;

const CALM_PX: f32 = 0.5;
/// Poorer matches are no witnesses, unless true ones score that low too.
const SOUND_SCORE: f32 = 0.6;
const LEAST_WITNESSES: u32 = 3;
/// A stranger with under this share of a match's speed may lie beyond its band of cloud, on the ground or a lower layer.
const LOWER_LAYER_SHARE: f32 = 0.5;

/// How far a match is from an estimate, in pixels.
#[derive(Clone, Copy)]
pub struct Difference {
    pub pixels: f32,
    pub is_suspect: bool,
}

impl Difference {
    /// Too little of the box bears the match out.
    pub fn unfounded(is_suspect: bool) -> Self {
        let pixels = f32::INFINITY;
        Self { pixels, is_suspect }
    }

    pub fn suspect_only_if(self, holds: bool) -> Self {
        let is_suspect = self.is_suspect && holds;
        Self { is_suspect, ..self }
    }
}

/// The eight boxes round one.
#[derive(Clone, Copy, PartialEq)]
pub enum Witnesses {
    /// They overlap it by half.
    Neighbours,
    /// They share no pixel with it, and so none of its mistakes.
    Strangers,
}

pub struct Matches<'a> {
    pub targets: &'a Targets,
    pub legs: &'a Legs,
    pub frames: Vec<&'a Raster>,
    /// By row: the mean of the legs, if the match can be a witness.
    pub sound: Vec<Maybe<[f32; 2]>>,
}

impl<'a> Matches<'a> {
    pub fn of(inputs: &Inputs<'a>) -> Self {
        let legs: &Legs = inputs.get();
        let if_sound = |row: usize| {
            let is_sound = legs.is_weak || legs.score(row)? >= SOUND_SCORE;
            motion_of(legs, row).filter(|_| is_sound)
        };
        let rows = (0..legs.rows()).into_par_iter().with_min_len(TARGETS_AT_ONCE);
        Self {
            targets: inputs.get(),
            legs,
            frames: matched_frames(inputs),
            sound: rows.map(|row| if_sound(row).into()).collect(),
        }
    }

    pub fn side(&self) -> usize {
        self.targets.spec.target_box
    }

    pub fn corner(&self, row: usize) -> [usize; 2] {
        self.targets.corner(self.legs.target_of(row))
    }

    pub fn last_pair(&self) -> [&Raster; 2] {
        [2, 1].map(|from_end| self.frames[self.frames.len() - from_end])
    }

    pub fn forward(&self, row: usize) -> [f32; 2] {
        self.legs.motion(row, self.legs.count - 1).or_nan()
    }

    pub fn sound_count(&self) -> usize {
        self.sound.iter().filter(|motion| motion.get().is_some()).count()
    }

    /// From the witnesses' median. It is suspect if it is farther than most of them are.
    pub fn departure(&self, witnesses: Witnesses, row: usize) -> Option<Difference> {
        let (matched, target) = (motion_of(self.legs, row)?, self.legs.target_of(row));
        let others = match witnesses {
            Witnesses::Neighbours => self.targets.neighbours(target, 1),
            Witnesses::Strangers => self.targets.strangers(target, 1, 1),
        };
        let has_a_say = |&motion: &[f32; 2]| {
            witnesses == Witnesses::Neighbours || length(motion) >= LOWER_LAYER_SHARE * length(matched)
        };
        let motion = |place: usize| self.sound[others.iter().nth(place)?].get().filter(has_a_say);
        let motions = FewPoints::from_fn(|place| motion(place).unwrap_or([f32::NAN; 2]));
        if motions.count() < LEAST_WITNESSES {
            return None;
        }
        let median = motions.median();
        let pixels = distance(matched, median);
        let is_suspect = pixels > length(motions.spread_about(median));
        Some(Difference { pixels, is_suspect })
    }
}

/// The mean of a row's legs. `None` if one is lacking or at the search's edge, and for a layer, which is a minority of its box by design.
pub fn motion_of(legs: &Legs, row: usize) -> Option<[f32; 2]> {
    let [first, last] = [0, legs.count - 1].map(|leg| legs.found[row][leg].filter(|found| !found.is_at_edge));
    (!legs.is_split(row)).then_some(midpoint(first?.motion, last?.motion))
}

pub fn is_calm(motion: [f32; 2]) -> bool {
    length(motion) < CALM_PX
}
