//! What a peak's own shape says.

use super::{Case, Weight, is_independent};
use crate::base::plane::length;
use crate::image::straight;
use crate::motion::Found;
use crate::motion::subpixel::bends;
use std::f32::consts::PI;

/// A peak is a ridge if its gentler bend is under this share of its sharper one, or under so many times what the
/// misfit's noise would give.
const RIDGE_SHARE: f32 = 0.03;
const RIDGE_NOISES: f32 = 6.0;
/// A rival this many times that noise below the best could have won.
const RIVAL_NOISES: f32 = 3.0;
/// Scores this near are level, as along a ridge that runs off the surface.
const LEVEL_WITH: f32 = 1e-5;
/// Even a texture of one grain, if it matches to a part in ten thousand, is no accident.
const LEAST_EXPONENT: f32 = 0.75;

/// Its bends are NaN if it borders an offset that was not scored.
struct Shape {
    score: f32,
    sharper: f32,
    gentler: f32,
    /// How much the misfit moves a score by.
    noise: f32,
}

impl Case<'_> {
    #[inline]
    fn shape(&self, target: usize, leg: usize) -> Shape {
        let around = self.matches.legs[leg].around(target);
        let ([bend_x, bend_y, twist], score) = (bends(around), around[4]);
        let (mean, radius) = ((bend_x + bend_y) / 2.0, length([(bend_x - bend_y) / 2.0, twist]));
        Shape {
            score,
            sharper: mean + radius,
            gentler: mean - radius,
            noise: (1.0 - score) / self.targets.spec.target_box as f32,
        }
    }

    pub(super) fn of_peaks(&self, target: usize) -> Weight {
        let mut sum = Weight {
            evidence: 0.0,
            is_ridge: true,
        };
        for leg in (0..self.legs.count).filter(|&leg| self.legs.found[target][leg].as_ref().is_some_and(is_independent))
        {
            if let Some(evidence) = self.over_chance(&self.shape(target, leg)) {
                sum = Weight {
                    evidence: sum.evidence + evidence,
                    is_ridge: false,
                };
            }
        }
        sum
    }

    /// The bends give the texture's grain, and so how many independent pixels the box and the search hold.
    /// `None` for a ridge, along which a score says nothing.
    fn over_chance(
        &self,
        &Shape {
            score,
            sharper,
            gentler,
            noise,
        }: &Shape,
    ) -> Option<f32> {
        let spec = self.targets.spec;
        (gentler > (RIDGE_SHARE * sharper).max(RIDGE_NOISES * noise) && score > 0.0).then(|| {
            let grains_per_pixel = ((sharper * gentler).sqrt() / (PI * score)).min(1.0);
            let (freedom, tries) = (
                grains_per_pixel * spec.area() as f32,
                1.0 + grains_per_pixel * spec.offsets() as f32,
            );
            let exponent = ((freedom - 3.0) / 2.0).max(LEAST_EXPONENT);
            (-exponent * (1.0 - score * score).max(f32::EPSILON).log10() - tries.log10()).max(0.0)
        })
    }

    /// The last leg's gentler bend, as a share of its sharper one. A peak at the edge of the search has no bends, but
    /// may have been refined, and then the box's own slopes say the same.
    pub(super) fn roundness(&self, target: usize) -> f32 {
        let Shape { sharper, gentler, .. } = self.shape(target, self.legs.count - 1);
        if sharper.is_nan() && self.legs.forward(target).is_some_and(Found::is_refined) {
            return straight::roundness(self.middle, self.targets.corner(target), self.targets.spec.target_box);
        }
        gentler / sharper
    }

    /// Whether the last leg's peak is a long ridge, or has a rival that could be higher between pixels or without noise.
    pub(super) fn is_one_of_many(&self, target: usize) -> Option<bool> {
        let leg = self.legs.count - 1;
        self.matches.legs[leg].best(target)?;
        let Shape {
            score,
            sharper,
            gentler,
            noise,
        } = self.shape(target, leg);
        // A peak half a pixel off on both axes loses an eighth of its bends.
        let slack = ((sharper + gentler) / 8.0).max(0.0) + RIVAL_NOISES * noise;
        let has_rival = self.matches.legs[leg]
            .rivals(target)
            .next()
            .is_some_and(|rival| rival.score + slack >= score);
        let around = self.matches.legs[leg].around(target).iter();
        let has_rival = has_rival || around.filter(|&&beside| score - beside < LEVEL_WITH).count() > 1;
        (has_rival || !sharper.is_nan()).then_some(has_rival || gentler < RIDGE_SHARE * sharper)
    }
}
