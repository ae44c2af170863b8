//! Fits that have bent a box to a lone particle or a speck of rain.
//!
//! A warp stiffens with the misfit that is left, and a blank leaves none. So it follows the rounding of the few pixels
//! that show anything, and carries that to the box's centre.

use super::fitter::Fitter;
use crate::base::plane::distance;
use crate::motion::{Found, Placed};
use crate::stage::TARGETS_AT_ONCE;
use rayon::prelude::*;

/// A fit that scores so well is not unsure for its noise, if it is unsure by so many pixels.
const CLEAN_SCORE: f32 = 0.97;
const UNSURE_PX: f32 = 0.25;
/// Nearer to the peak than this, it is within about a pixel, and may be the better.
const STRAYED_PX: f32 = 0.85;
/// In a box that is mostly blank, under this share of the pixels hold the contrast. In cloud a third do.
const SPARSE_SHARE: f64 = 0.05;

/// Their `peaks` stand.
pub fn undo(fitter: &Fitter, found: &mut [[Option<Found>; 2]], peaks: &[[Option<Found>; 2]]) {
    let targets = found.par_iter_mut().zip(peaks).enumerate();
    (targets.with_min_len(TARGETS_AT_ONCE)).for_each(|(target, (legs, peaks))| {
        for legs in legs.iter_mut().zip(peaks) {
            if let (Some(fitted), Some(peak)) = legs
                && has_strayed(fitted, peak)
                && is_sparse(fitter, target)
            {
                let placed = Some(Placed::Peak);
                *fitted = Found { placed, ..*peak };
            }
        }
    });
}

fn has_strayed(fitted: &Found, peak: &Found) -> bool {
    let is_less_sure = |(own, of_peak): (f32, f32)| own > UNSURE_PX.powi(2).max(of_peak);
    fitted.placed == Some(Placed::Refined)
        && fitted.score > CLEAN_SCORE
        && distance(fitted.motion, peak.motion) > STRAYED_PX
        && (fitted.covariance.greatest().zip(peak.covariance.greatest())).is_some_and(is_less_sure)
}

fn is_sparse(fitter: &Fitter, target: usize) -> bool {
    let ([left, top], side) = (fitter.targets.corner(target), fitter.targets.spec.target_box);
    let pixels = (top..top + side).flat_map(|y| &fitter.search.middle.row(y)[left..][..side]);
    let values = Vec::from_iter(pixels.filter(|value| !value.is_nan()).map(|&value| f64::from(value)));
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let moment = |power: i32| values.iter().map(|value| (value - mean).powi(power)).sum::<f64>();
    moment(2).powi(2) / moment(4) < SPARSE_SHARE * count
}
