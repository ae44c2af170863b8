//! A row's neighbours. Where boxes are split, each neighbouring target gives the one of its rows that is in the same layer.

use super::Winds;
use super::height::Pressures;
use crate::base::batch::{BATCH, Batch, Items};
use crate::base::maybe::Maybe;
use crate::base::plane::{distance, length};
use crate::motion::Legs;
use crate::search::Targets;

/// The Common QI's layer, in hPa. It is wider for pressures whose errors are.
const SAME_LAYER_HPA: f32 = 50.0;

#[derive(Clone, Copy)]
pub struct Neighbourhood<'a> {
    pub targets: &'a Targets,
    pub legs: &'a Legs,
    pub winds: &'a Winds,
    pub pressures: Option<&'a Pressures>,
}

impl Neighbourhood<'_> {
    /// How unlike two rows are, by pressure or, without that, by motion. `None` if they are in different layers.
    #[inline]
    fn apart(&self, row: usize, other: usize) -> Option<f32> {
        match self
            .pressures
            .and_then(|pressures| pressures.rows[row].zip(pressures.rows[other]))
        {
            Some((own, theirs)) => {
                let depth = SAME_LAYER_HPA.max(length([own.error, own.error.min(theirs.error)]));
                Some((own.hpa - theirs.hpa).abs()).filter(|&hpa| hpa <= depth)
            }
            None => Some(distance(
                self.winds.displacements[row].get()?,
                self.winds.displacements[other].get()?,
            )),
        }
    }

    #[inline]
    fn in_layer_of(&self, row: usize, target: usize) -> Option<usize> {
        if self.legs.layers.is_none() {
            return Some(target);
        }
        let alike = self
            .legs
            .rows_of(target)
            .filter_map(|other| Some((self.apart(row, other)?, other)));
        alike
            .reduce(|a, b| if b.0 < a.0 { b } else { a })
            .map(|(_, other)| other)
    }

    /// Calls `visit` with each of those in a square `radius` deep.
    #[inline]
    pub fn visit(&self, row: usize, radius: usize, visit: impl FnMut(usize)) {
        let around = self.targets.neighbours(self.legs.target_of(row), radius);
        around
            .iter()
            .filter_map(|target| self.in_layer_of(row, target))
            .for_each(visit);
    }

    /// As [`Targets::around`].
    pub fn around<const COUNT: usize>(&self, batch: &Items, values: &[Maybe<[f32; 2]>]) -> [[Batch<f32>; 2]; COUNT] {
        if self.legs.layers.is_none() {
            return self.targets.around(batch, values);
        }
        let mut around = [[[f32::NAN; BATCH]; 2]; COUNT];
        for (lane, row) in batch.0.clone().enumerate() {
            let mut slot = 0;
            self.visit(row, const { (COUNT + 1).isqrt() / 2 }, |other| {
                [around[slot][0][lane], around[slot][1][lane]] = values[other].or_nan();
                slot += 1;
            });
        }
        around
    }
}
