//! The tests that give each vector its status. They read no pixels, so thresholds can change live.

use super::vector::QualityParts;
use super::{Motion, Placed, Scales, Status, Vector, length};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The noise that the median test allows for, in pixels, so that a uniform flow has no outliers.
const MEDIAN_NOISE_PX: f32 = 0.2;
/// Neighbours that disagree among themselves by more than this excuse no more.
const MAX_MEDIAN_SPREAD_PX: f32 = 1.0;
/// Beyond this motion, the legs may differ in proportion to it.
const FAST_PX: f32 = 10.0;
const MIN_NEIGHBOURS: usize = 3;
/// In half boxes: about a degree for 24 px boxes of 4 km pixels.
const QUALITY_INDEX_RADIUS: usize = 2;

/// `None` turns a test off. `settings::keys` explains each.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Thresholds {
    pub min_contrast: Option<f64>,
    pub min_score: Option<f64>,
    pub max_leg_difference: Option<f64>,
    pub max_zenith: Option<f64>,
    pub min_peak_ratio: Option<f64>,
    pub max_median_residual: Option<f64>,
    pub min_qi: Option<f64>,
    pub stationary_below: f64,
    pub reject_stationary: bool,
}

/// One test of one vector.
#[derive(Debug, Clone, Copy)]
pub struct Check {
    pub label: &'static str,
    pub rejection: Status,
    /// `None` if the test cannot be made.
    pub value: Option<f32>,
    pub threshold: Option<f64>,
    pub is_minimum: bool,
}

impl Check {
    pub fn fails(&self) -> bool {
        let is_past = |(value, threshold): (f32, f64)| {
            if self.is_minimum { value < threshold as f32 } else { value > threshold as f32 }
        };
        self.value.zip(self.threshold).is_some_and(is_past)
    }
}

impl Thresholds {
    /// In the order of their statuses.
    pub fn checks(&self, vector: &Vector) -> [Check; 9] {
        let at_least =
            |label, rejection, value, threshold| Check { label, rejection, value, threshold, is_minimum: true };
        let at_most =
            |label, rejection, value, threshold| Check { label, rejection, value, threshold, is_minimum: false };
        let haste = f64::from(vector.pixels().unwrap_or(0.0) / FAST_PX).max(1.0);
        let legs_at_edge = vector.score().map(|_| vector.legs().filter(|leg| leg.is_at_edge).count() as f32);
        [
            at_least("Contrast", Status::NoTexture, vector.contrast, self.min_contrast),
            at_most("Peaks at the edge", Status::SearchEdge, legs_at_edge, Some(0.0)),
            at_least("Score", Status::LowScore, vector.score(), self.min_score),
            at_most(
                "Leg difference, px",
                Status::LegsDisagree,
                vector.leg_difference,
                self.max_leg_difference.map(|most| most * haste),
            ),
            at_most("Satellite zenith, °", Status::HighZenith, vector.zenith, self.max_zenith),
            at_least("Peak ratio", Status::AmbiguousPeak, vector.peak_ratio, self.min_peak_ratio),
            at_most("Median residual", Status::Outlier, vector.median_residual, self.max_median_residual),
            at_least("Quality index", Status::LowQuality, vector.qi, self.min_qi),
            at_least(
                "Motion, px",
                Status::Stationary,
                vector.pixels(),
                self.reject_stationary.then_some(self.stationary_below),
            ),
        ]
    }

    fn status(&self, vector: &Vector, scales: &Scales) -> Status {
        if vector.contrast.is_none() || scales.is_off_earth(vector) {
            Status::MissingData
        } else if vector.legs().count() < scales.legs() {
            Status::NoTexture
        } else if scales.has_winds() && vector.legs().any(|leg| leg.wind.is_none()) {
            // A leg ends in space.
            Status::MissingData
        } else {
            self.checks(vector).iter().find(|check| check.fails()).map_or(Status::Ok, |check| check.rejection)
        }
    }
}

/// Each test that looks at neighbours trusts those that passed the tests before it.
pub(super) fn judge(vectors: &mut [Vector], motion: &Motion, scales: &Scales, thresholds: &Thresholds) {
    let trusted = |vector: &Vector| matches!(vector.status, Status::Ok | Status::Stationary);
    let displacements: Vec<_> = (vectors.par_iter_mut())
        .map(|vector| {
            vector.stationary = vector.pixels().map(|pixels| pixels < thresholds.stationary_below as f32);
            vector.status = thresholds.status(vector, scales);
            vector.displacement().map(|displacement| (displacement, trusted(vector)))
        })
        .collect();
    let winds: Vec<_> = (vectors.par_iter_mut().enumerate())
        .map(|(target, vector)| {
            if let Some((residual, spread)) = median_test(motion, &displacements, target) {
                vector.median_residual = Some(residual);
                if vector.legs().any(|leg| matches!(leg.placed, None | Some(Placed::Peak))) {
                    vector.uncertainty = vector.uncertainty.map(|uncertainty| uncertainty.sheared(spread));
                }
            }
            vector.status = thresholds.status(vector, scales);
            vector.wind().filter(|_| trusted(vector))
        })
        .collect();
    vectors.par_iter_mut().enumerate().for_each(|(target, vector)| {
        if let [Some(first), Some(second)] = [vector.backward, vector.forward].map(|leg| leg?.wind) {
            let neighbours = motion.neighbours(target, QUALITY_INDEX_RADIUS).filter_map(|other| winds[other]);
            let parts = QualityParts::of([first, second], neighbours);
            (vector.qi, vector.qi_parts) = (Some(parts.index()), Some(parts));
            vector.status = thresholds.status(vector, scales);
        }
    });
}

pub fn median(values: &mut [f32]) -> f32 {
    values.sort_unstable_by(f32::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

/// The normalised median test of Westerweel and Scarano (2005): 3 x 3, the centre left out.
/// Also returns how much the neighbours differ among themselves along each axis.
fn median_test(motion: &Motion, displacements: &[Option<([f32; 2], bool)>], target: usize) -> Option<(f32, [f32; 2])> {
    let (own, _) = displacements[target]?;
    let gather = |only_trusted: bool| {
        let (mut components, mut count) = ([[0.0; 8]; 2], 0);
        for ([dx, dy], _) in motion
            .neighbours(target, 1)
            .filter_map(|other| displacements[other])
            .filter(|other| other.1 || !only_trusted)
        {
            (components[0][count], components[1][count]) = (dx, dy);
            count += 1;
        }
        (count >= MIN_NEIGHBOURS).then_some((components, count))
    };
    // Among rejected neighbours a vector must still agree with them, or a lone chance match would pass untested.
    let (mut components, count) = gather(true).or_else(|| gather(false))?;
    let [x, y] = [0, 1].map(|axis| {
        let around = &mut components[axis][..count];
        let middle = median(around);
        around.iter_mut().for_each(|value| *value = (*value - middle).abs());
        let spread = median(around);
        ((own[axis] - middle) / (spread.min(MAX_MEDIAN_SPREAD_PX) + MEDIAN_NOISE_PX), spread)
    });
    Some((length([x.0, y.0]), [x.1, y.1]))
}
