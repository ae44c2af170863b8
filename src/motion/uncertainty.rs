//! How far off a vector may be, from the noise and the texture in its own box.

use crate::search::refine::Fit;
use serde::Serialize;

/// The squared radius that holds 95 % of a two-dimensional normal distribution.
const CHI_SQUARED_95: f32 = 5.991;

// These are calibrated on known motion.
/// What multiplies a leg's formal variance, and the error in pixels that is left however clean the match.
const REFINED: (f32, f32) = (0.7, 0.0016);
const FITTED: (f32, f32) = (3.0, 0.03);
/// The error for each pixel of strain and of curvature in a fitted warp, from the higher orders that it lacks.
const PER_STRAIN: f32 = 0.001;
const PER_CURVATURE: f32 = 0.005;
/// The variance of the gradient of white noise of unit variance, and the most of a box's gradient that is put down to it.
const NOISE_GRADIENT: f32 = 0.695;
const MAX_NOISE_SHARE: f32 = 0.85;
/// A rigid box in sheared flow reports the motion of wherever its texture is strongest.
const PER_SHEAR: f32 = 0.5;

/// Variances along x and y and their covariance, in square pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Covariance(pub [f32; 3]);

/// One standard deviation along each axis, in pixels, and the correlation between the two.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Uncertainty {
    pub sigma_x: f32,
    pub sigma_y: f32,
    pub correlation: f32,
}

/// Noise has gradients too, which a fit mistakes for texture. This widens each principal axis by their share.
fn discount_noise([xx, yy, xy]: [f32; 3], area: usize) -> [f32; 3] {
    let (mean, radius) = ((xx + yy) / 2.0, super::length([(xx - yy) / 2.0, xy]));
    let [major, minor] = [mean + radius, mean - radius]
        .map(|variance| variance / (1.0 - (NOISE_GRADIENT * area as f32 * variance).min(MAX_NOISE_SHARE)).powi(2));
    let (wider_mean, stretch) = ((major + minor) / 2.0, (major - minor) / (2.0 * radius).max(f32::MIN_POSITIVE));
    [wider_mean + stretch * (xx - mean), wider_mean + stretch * (yy - mean), stretch * xy]
}

impl Covariance {
    fn calibrated([xx, yy, xy]: [f32; 3], (factor, floor): (f32, f32)) -> Option<Self> {
        let covariance = [factor * xx + floor * floor, factor * yy + floor * floor, factor * xy];
        (covariance[0] > 0.0
            && covariance[0] * covariance[1] > covariance[2].powi(2)
            && covariance[0] + covariance[1] < 1e6)
            .then_some(Self(covariance))
    }

    pub fn of_refinement(fit: &Fit, area: usize) -> Option<Self> {
        let squared = |terms: &[[f32; 2]]| terms.as_flattened().iter().map(|term| term * term).sum::<f32>();
        let unmodelled =
            PER_STRAIN.powi(2) * squared(&fit.warp[1..3]) + PER_CURVATURE.powi(2) * squared(&fit.warp[3..]);
        Self::calibrated(discount_noise(fit.spread, area), (REFINED.0, (REFINED.1.powi(2) + unmodelled).sqrt()))
    }

    /// From how sharp the peak is, and how far its score falls short of 1.
    pub fn of_peak([bend_x, bend_y, twist]: [f32; 3], score: f32, area: usize) -> Option<Self> {
        let noise = 2.0 * (1.0 - score).max(0.0) / area as f32 / (bend_x * bend_y - twist * twist);
        Self::calibrated([noise * bend_y, noise * bend_x, -noise * twist], FITTED).filter(|_| noise >= 0.0)
    }

    /// Of the mean of some legs, each with the factor that rescales it.
    pub fn of_mean(legs: impl Iterator<Item = Option<(Self, f32)>>) -> Option<Uncertainty> {
        let (mut sum, mut count) = ([0.0; 3], 0.0);
        for leg in legs {
            let (Self(covariance), factor) = leg?;
            (sum, count) = ([0, 1, 2].map(|n| sum[n] + covariance[n] * factor * factor), count + 1.0);
        }
        let [xx, yy, xy] = sum.map(|part| part / (count * count));
        (count > 0.0).then(|| Uncertainty {
            sigma_x: xx.sqrt(),
            sigma_y: yy.sqrt(),
            correlation: xy / (xx * yy).sqrt(),
        })
    }
}

impl Uncertainty {
    /// For a match that was not refined, whose neighbours differ among themselves by `spread` pixels.
    pub fn sheared(self, spread: [f32; 2]) -> Self {
        let [sigma_x, sigma_y] = [(self.sigma_x, spread[0]), (self.sigma_y, spread[1])]
            .map(|(sigma, spread)| super::length([sigma, PER_SHEAR * spread]));
        Self { sigma_x, sigma_y, correlation: self.correlation * self.sigma_x * self.sigma_y / (sigma_x * sigma_y) }
    }

    /// Whether an error lies inside the 95 % ellipse.
    pub fn covers(&self, [x, y]: [f32; 2]) -> bool {
        let (x, y, rho) = (x / self.sigma_x, y / self.sigma_y, self.correlation);
        x * x - 2.0 * rho * x * y + y * y <= CHI_SQUARED_95 * (1.0 - rho * rho)
    }

    /// A point of the 95 % ellipse, for an angle round it.
    pub fn ellipse_at(&self, angle: f32) -> [f32; 2] {
        let ((sin, cos), radius) = (angle.sin_cos(), CHI_SQUARED_95.sqrt());
        let across = (1.0 - self.correlation.powi(2)).max(0.0).sqrt();
        [radius * self.sigma_x * cos, radius * self.sigma_y * (self.correlation * cos + across * sin)]
    }
}
