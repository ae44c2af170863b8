//! The errors of a result whose true motion is known.

use crate::base::statistics::{quantile, three_figures};
use crate::image::frame::Frame;
use crate::pipeline::Tracking;
use crate::winds::{Status, Vector};

/// Near the border the moved frames are mirrored, and fast targets leave the image.
const MARGIN_PX: f32 = 56.0;
const RANGE_OVER_NOISE: f32 = 1000.0;
/// A vector this far off has followed something else.
const LOST_PX: f64 = 1.0;
pub const PHASE_BINS: usize = 20;

#[derive(Debug, Clone)]
pub struct Errors {
    pub targets: usize,
    /// These count a rejected target as an infinite error, so that rejecting hard ones gains nothing.
    pub median_px: f64,
    pub p90_px: f64,
    pub lost_share: f64,
    pub accepted_p90_px: f64,
    /// The share of accepted vectors whose 95 % ellipse holds the truth.
    pub covered_share: Option<f64>,
    /// Counts of the legs' sub-pixel parts from -0.5 to 0.5, as measured and as they truly are.
    pub phases: [[usize; PHASE_BINS]; 2],
}

/// A noise level that is typical of a sensor: 0.1 K on a scene with cold cloud.
pub fn usual_noise(frame: &Frame) -> f32 {
    frame
        .raster
        .usual_range()
        .map_or(0.0, |[low, high]| (high - low) / RANGE_OVER_NOISE)
}

impl Errors {
    pub fn of(tracking: &Tracking) -> Option<Self> {
        let (flow, size) = (
            tracking.scene.truth.as_ref()?,
            tracking.scene.middle().size().map(|side| side as f32),
        );
        let is_inside = |at: f32, side: f32| at.min(side - at) >= MARGIN_PX.min(side / 4.0);
        let has_texture = |vector: &Vector| !matches!(vector.status, Status::MissingData | Status::NoTexture);
        let (mut errors, mut covered, mut phases) = (Vec::new(), Vec::new(), [[0; PHASE_BINS]; 2]);
        let rows = tracking.rows();
        for (target, vector) in rows
            .vectors()
            .enumerate()
            .filter(|(_, v)| is_inside(v.x, size[0]) && is_inside(v.y, size[1]) && has_texture(v))
        {
            errors.push(tracking.error(&rows, target).map_or(f64::INFINITY, f64::from));
            let (Some([dx, dy]), truth) = (
                vector.displacement().filter(|_| vector.is_ok()),
                flow.at(vector.position()).map(|pixels| pixels as f32),
            ) else {
                continue;
            };
            covered.extend(
                vector
                    .uncertainty
                    .map(|uncertainty| uncertainty.covers([dx - truth[0], dy - truth[1]])),
            );
            for (counts, pixels) in vector
                .legs()
                .flat_map(|leg| [(0, leg.dx), (0, leg.dy), (1, truth[0]), (1, truth[1])])
            {
                phases[counts][(((pixels + 0.5).rem_euclid(1.0) * PHASE_BINS as f32) as usize).min(PHASE_BINS - 1)] +=
                    1;
            }
        }
        let accepted: Vec<f64> = errors.iter().copied().filter(|error| error.is_finite()).collect();
        let share = |count: usize, of: usize| (of > 0).then(|| count as f64 / of as f64);
        Some(Self {
            targets: errors.len(),
            median_px: quantile(&errors, 0.5),
            p90_px: quantile(&errors, 0.9),
            lost_share: share(errors.iter().filter(|&&error| error > LOST_PX).count(), errors.len())?,
            accepted_p90_px: quantile(&accepted, 0.9),
            covered_share: share(covered.iter().filter(|&&inside| inside).count(), covered.len()),
            phases,
        })
    }

    pub fn rows(&self) -> Vec<(&'static str, String)> {
        let pixels = |error: f64| {
            if error.is_finite() {
                format!("{} px", three_figures(error))
            } else {
                "rejected".into()
            }
        };
        let percent = |share: f64| format!("{:.1} %", 100.0 * share);
        vec![
            ("Targets away from the border", self.targets.to_string()),
            ("Median error", pixels(self.median_px)),
            ("90th percentile", pixels(self.p90_px)),
            ("Rejected or over 1 px", percent(self.lost_share)),
            (
                "Inside the 95 % ellipse",
                self.covered_share.map_or("-".into(), percent),
            ),
        ]
    }
}
