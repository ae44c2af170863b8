//! How far off a vector may be, from the noise and the texture in its own box.

use super::refine::fit::Fit;
use crate::base::maybe::Maybe;
use crate::base::plane::length;
use serde::Serialize;

/// The squared radius that holds 95 % of a two-dimensional normal distribution.
const CHI_SQUARED_95: f32 = 5.991;

/// A variance past this, in square pixels, says only that the match is unplaced.
const MAX_VARIANCE: f32 = 1e6;

// The rest are calibrated on known motion.

#[derive(Clone, Copy)]
struct Calibration {
    /// What multiplies a leg's formal variance.
    factor: f32,
    /// The error that is left however clean the match.
    floor_px: f32,
}

const REFINED: Calibration = Calibration {
    factor: 0.7,
    floor_px: 0.0016,
};
const FITTED: Calibration = Calibration {
    factor: 3.0,
    floor_px: 0.03,
};
/// The error for each pixel of strain and of curvature in a fitted warp, from the higher orders that it lacks.
const PER_STRAIN: f32 = 0.001;
const PER_CURVATURE: f32 = 0.005;
/// The variance of the gradient of white noise of unit variance, and the most of a box's gradient that is put down to it.
const NOISE_GRADIENT: f32 = 0.695;
const MAX_NOISE_SHARE: f32 = 0.85;
/// A rigid box in sheared flow reports the motion of wherever its texture is strongest.
const PER_SHEAR: f32 = 0.5;

/// Variances along x and y and their covariance, in square pixels.
#[derive(Debug, Clone, Copy)]
pub struct Covariance(Maybe<[f32; 3]>);

/// One standard deviation along each axis, in pixels, and the correlation between the two.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Uncertainty {
    pub sigma_x: f32,
    pub sigma_y: f32,
    pub correlation: f32,
}

/// Noise has gradients too, which a fit mistakes for texture. This widens each principal axis by their share.
fn discount_noise([xx, yy, xy]: [f32; 3], area: usize) -> [f32; 3] {
    let (mean, radius) = ((xx + yy) / 2.0, length([(xx - yy) / 2.0, xy]));
    let widened =
        |variance: f32| variance / (1.0 - (NOISE_GRADIENT * area as f32 * variance).min(MAX_NOISE_SHARE)).powi(2);
    let (major, minor) = (widened(mean + radius), widened(mean - radius));
    let (wider_mean, stretch) = (
        (major + minor) / 2.0,
        (major - minor) / (2.0 * radius).max(f32::MIN_POSITIVE),
    );
    [
        wider_mean + stretch * (xx - mean),
        wider_mean + stretch * (yy - mean),
        stretch * xy,
    ]
}

impl Covariance {
    pub const UNKNOWN: Self = Self(Maybe::NONE);

    fn calibrated([xx, yy, xy]: [f32; 3], Calibration { factor, floor_px }: Calibration) -> Self {
        let [xx, yy, xy] = [
            factor * xx + floor_px * floor_px,
            factor * yy + floor_px * floor_px,
            factor * xy,
        ];
        let is_sound = xx > 0.0 && xx * yy > xy * xy && xx + yy < MAX_VARIANCE;
        Self(is_sound.then_some([xx, yy, xy]).into())
    }

    pub fn of_refinement(fit: &Fit, area: usize) -> Self {
        let squared = |terms: &[[f32; 2]]| terms.as_flattened().iter().map(|term| term * term).sum::<f32>();
        let unmodelled =
            PER_STRAIN.powi(2) * squared(&fit.warp[1..3]) + PER_CURVATURE.powi(2) * squared(&fit.warp[3..]);
        let floor_px = (REFINED.floor_px.powi(2) + unmodelled).sqrt();
        Self::calibrated(discount_noise(fit.spread, area), Calibration { floor_px, ..REFINED })
    }

    /// From how sharp the peak is, and how far its score falls short of 1.
    #[inline]
    pub fn of_peak([bend_x, bend_y, twist]: [f32; 3], score: f32, area: usize) -> Self {
        let noise = 2.0 * (1.0 - score).max(0.0) / area as f32 / (bend_x * bend_y - twist * twist);
        if noise < 0.0 {
            return Self::UNKNOWN;
        }
        Self::calibrated([noise * bend_y, noise * bend_x, -noise * twist], FITTED)
    }

    /// The variance along the line where it is greatest.
    pub fn greatest(self) -> Option<f32> {
        self.0
            .get()
            .map(|[xx, yy, xy]| (xx + yy) / 2.0 + length([(xx - yy) / 2.0, xy]))
    }

    /// Of the mean of some legs, each with the factor that rescales it.
    pub fn of_mean(legs: impl Iterator<Item = (Self, f32)>) -> Option<Uncertainty> {
        let (mut sum, mut count) = ([0.0; 3], 0.0);
        for (Self(covariance), factor) in legs {
            let covariance = covariance.get()?;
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
            .map(|(sigma, spread)| length([sigma, PER_SHEAR * spread]));
        Self {
            sigma_x,
            sigma_y,
            correlation: self.correlation * self.sigma_x * self.sigma_y / (sigma_x * sigma_y),
        }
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
        [
            radius * self.sigma_x * cos,
            radius * self.sigma_y * (self.correlation * cos + across * sin),
        ]
    }
}
