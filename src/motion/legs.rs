//! The columns that say how each target moved in each leg. `choose` makes them, and `refine` improves them.

use super::Covariance;
use crate::base::maybe::Maybe;
use crate::stage::{Columns, bytes_of};
use serde::Serialize;
use std::sync::Arc;

/// Where a leg's motion came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Placed {
    /// The refinement diverged or was overfitted, so this is the correlation peak.
    Peak,
    Refined,
    /// Refined from another start than the best peak.
    Retried,
}

/// One target's answer in one leg.
#[derive(Debug, Clone, Copy)]
pub struct Found {
    /// Pixels in this leg's own interval, forward in time.
    pub motion: [f32; 2],
    pub score: f32,
    /// The score over the runner-up's.
    pub peak_ratio: Maybe,
    pub covariance: Covariance,
    /// Only if refinement was asked for.
    pub placed: Option<Placed>,
    pub is_at_edge: bool,
}

impl Found {
    pub fn is_refined(&self) -> bool {
        matches!(self.placed, Some(Placed::Refined | Placed::Retried))
    }
}

pub struct Legs {
    /// One for a pair of frames, and two for a triplet.
    pub count: usize,
    /// How the peaks were placed between pixels.
    pub subpixel: super::subpixel::Subpixel,
    /// Whether true matches may score as low as chance ones, as those of particles do.
    pub is_weak: bool,
    /// By row, then by leg in time order. A target's own number is that of its first row.
    pub found: Vec<[Option<Found>; 2]>,
    /// The box's standard deviation: zero if it is flat, and none if missing pixels kept a leg from being found.
    pub contrasts: Arc<Vec<Maybe>>,
    /// Only if the boxes have been split.
    pub layers: Option<super::layers::Layers>,
}

impl Columns for Legs {
    fn bytes(&self) -> usize {
        bytes_of(&self.found) + bytes_of(&self.contrasts) + self.layers.as_ref().map_or(0, |layers| layers.bytes())
    }
}

impl Legs {
    pub fn rows(&self) -> usize {
        self.found.len()
    }

    #[inline]
    pub fn target_of(&self, row: usize) -> usize {
        self.layers
            .as_ref()
            .map_or(row, |layers| layers.rows[row].target as usize)
    }

    /// Its first layer's, and its second's if it has one.
    #[inline]
    pub fn rows_of(&self, target: usize) -> impl Iterator<Item = usize> + use<> {
        std::iter::once(target).chain(self.layers.as_ref().and_then(|layers| layers.second(target)))
    }

    /// The centre of what was tracked.
    #[inline]
    pub fn position(&self, targets: &crate::search::Targets, row: usize) -> [f64; 2] {
        match &self.layers {
            Some(layers) => layers.rows[row].position.map(f64::from),
            None => targets.centre(row),
        }
    }

    /// Whether a row is of part of its box, and so has no peaks in the plain search.
    pub fn is_split(&self, row: usize) -> bool {
        self.layers
            .as_ref()
            .is_some_and(|layers| !layers.rows[row].is_whole_box)
    }

    #[inline]
    pub fn of(&self, target: usize) -> impl Iterator<Item = &Found> {
        self.found[target].iter().flatten()
    }

    #[inline]
    pub fn motion(&self, target: usize, leg: usize) -> Maybe<[f32; 2]> {
        self.found[target][leg].as_ref().map(|found| found.motion).into()
    }

    pub fn forward(&self, target: usize) -> Option<&Found> {
        self.found[target][self.count - 1].as_ref()
    }

    /// The lower of the legs'.
    #[inline]
    pub fn score(&self, target: usize) -> Option<f32> {
        self.of(target).map(|leg| leg.score).reduce(f32::min)
    }

    /// The lower of the legs'.
    #[inline]
    pub fn peak_ratio(&self, target: usize) -> Option<f32> {
        self.of(target).filter_map(|leg| leg.peak_ratio.get()).reduce(f32::min)
    }
}
