//! The `choose` stage: from each leg's candidates to one answer, placed between pixels.

use super::subpixel::{self, Subpixel};
use super::{Covariance, Found, Legs, search_of};
use crate::base::error::Result;
use crate::base::keys::{Key, parameters};
use crate::base::maybe::Maybe;
use crate::image::raster::Raster;
use crate::search::{Candidates, Direction, Engine, Matches, Targets, Texture, is_at_edge};
use crate::stage::{Inputs, Stage, TARGETS_AT_ONCE};
use rayon::prelude::*;

/// A runner-up that scores no more than this does not correlate at all, and is no rival.
pub const LEAST_RIVAL_SCORE: f32 = 0.01;

parameters! {
    pub struct Choose in Search {
        /// How a peak is placed between pixels: not at all, by a parabola along each axis, by a 2-D quadratic, or by a Gaussian along each axis
        subpixel: Subpixel = Subpixel::Quadric => Key::one_of::<Subpixel>("Sub-pixel fit");
    }
}

impl Stage for Choose {
    const NAME: &'static str = "choose";
    type Output = Legs;

    fn run(&self, inputs: &Inputs, _: &mut Engine) -> Result<Legs> {
        let (targets, matches): (&Targets, &Matches) = (inputs.get(), inputs.get());
        let search = search_of(inputs);
        let count = search.others.len();
        let choose = |target: usize| {
            let in_leg = |leg: usize| {
                self.best_of(
                    matches.legs.get(leg)?,
                    target,
                    search.direction(leg),
                    search.spec.area(),
                )
            };
            let found = [in_leg(0), in_leg(1)];
            let is_blocked =
                |leg: usize| found[leg].is_none() && has_missing_pixel(search.others[leg], targets, target);
            let contrast = match matches.textures[target] {
                Texture::Missing => is_flat(&inputs.scene.middle().raster, targets, target).then_some(0.0),
                Texture::Flat => Some(0.0),
                Texture::Contrast(contrast) => Some(contrast).filter(|_| !(0..count).any(is_blocked)),
            };
            (found, Maybe::from(contrast))
        };
        let (found, contrasts): (_, Vec<_>) = (0..targets.count())
            .into_par_iter()
            .with_min_len(TARGETS_AT_ONCE)
            .map(choose)
            .unzip();
        Ok(Legs {
            count,
            found,
            subpixel: self.subpixel,
            is_weak: false,
            contrasts: contrasts.into(),
            layers: None,
        })
    }
}

impl Choose {
    #[inline(always)]
    pub(super) fn best_of(
        &self,
        candidates: &Candidates,
        target: usize,
        direction: Direction,
        area: usize,
    ) -> Option<Found> {
        let (best, around) = (candidates.best(target)?, candidates.around(target));
        let ([x, y], [within_x, within_y]) = (best.offset(), self.subpixel.offset(around));

        Some(Found {
            motion: direction.turn([x + within_x, y + within_y]),
            score: best.score,
            peak_ratio: peak_ratio(candidates, target).into(),
            covariance: match self.subpixel {
                Subpixel::None => Covariance::UNKNOWN,
                _ => Covariance::of_peak(subpixel::bends(around), best.score, area),
            },
            placed: None,
            is_at_edge: is_at_edge(around),
        })
    }
}

/// The best score over the runner-up's, if there is one that counts.
#[inline(always)]
pub fn peak_ratio(candidates: &Candidates, target: usize) -> Option<f32> {
    let rival = candidates
        .rivals(target)
        .next()
        .filter(|rival| rival.score > LEAST_RIVAL_SCORE)?;
    Some(candidates.best(target)?.score / rival.score)
}

/// Whether any pixel of the frame that the target could have gone to is missing.
fn has_missing_pixel(frame: &Raster, targets: &Targets, target: usize) -> bool {
    let (spec, corner) = (targets.spec, targets.corner(target));
    let first = corner.map(|at| at as isize - spec.reach() as isize);
    frame.has_gap_in(first, first.map(|at| at + spec.searched_side() as isize - 1))
}

/// A flat patch with a fixed edge is left out as a mark, but a box within it lacks texture, not data.
fn is_flat(frame: &Raster, targets: &Targets, target: usize) -> bool {
    let ([left, top], side) = (targets.corner(target), targets.spec.target_box);
    let first = frame.row(top)[left];
    (top..top + side).all(|y| frame.row(y)[left..left + side].iter().all(|&value| value == first))
}
