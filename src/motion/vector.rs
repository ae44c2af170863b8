//! The result for one target. The field names are those of every export.

use super::uncertainty::{Covariance, Uncertainty};
use super::{Subpixel, Tracked, subpixel};
use crate::search::refine::Fit;
use crate::search::{Match, Texture};
use serde::{Deserialize, Serialize};

/// `Ok`, or the first test that a target failed. The tests run in this order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It passed every test.
    #[default]
    Ok,
    /// The target, or every place it could have gone, touches a missing pixel.
    MissingData,
    /// There is nothing in the box to follow.
    NoTexture,
    /// The peak borders an offset that was not scored, so the true one may lie beyond.
    SearchEdge,
    /// A leg's correlation is too low.
    LowScore,
    /// The backward and forward legs differ too much.
    LegsDisagree,
    /// The satellite sees the place too obliquely.
    HighZenith,
    /// Another peak is nearly as high.
    AmbiguousPeak,
    /// It differs from its neighbours.
    Outlier,
    /// Its quality index is too low.
    LowQuality,
    /// It does not move, and such vectors were asked to be rejected.
    Stationary,
}

impl Status {
    pub(crate) const ALL: [Self; 11] = {
        use Status::*;
        [
            Ok,
            MissingData,
            NoTexture,
            SearchEdge,
            LowScore,
            LegsDisagree,
            HighZenith,
            AmbiguousPeak,
            Outlier,
            LowQuality,
            Stationary,
        ]
    };

    /// As written in exports, such as `low_score`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::MissingData => "missing_data",
            Self::NoTexture => "no_texture",
            Self::SearchEdge => "search_edge",
            Self::LowScore => "low_score",
            Self::LegsDisagree => "legs_disagree",
            Self::HighZenith => "high_zenith",
            Self::AmbiguousPeak => "ambiguous_peak",
            Self::Outlier => "outlier",
            Self::LowQuality => "low_quality",
            Self::Stationary => "stationary",
        }
    }

    pub(crate) fn label(self) -> String {
        self.name().replace('_', " ")
    }
}

/// One match of a target in the earlier or the later frame.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Leg {
    /// Pixels along a row in this leg's own interval, forward in time.
    pub dx: f32,
    /// Pixels down a column in this leg's own interval, forward in time.
    pub dy: f32,
    /// The correlation at the peak, from -1 to 1.
    pub score: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) runner_up: Option<RunnerUp>,
    /// Only if refinement was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) placed: Option<Placed>,
    #[serde(skip)]
    pub(crate) peak_ratio: Option<f32>,
    #[serde(skip)]
    pub(crate) covariance: Option<Covariance>,
    #[serde(skip)]
    pub(crate) is_at_edge: bool,
    /// Eastward and northward, in m/s.
    #[serde(skip)]
    pub(crate) wind: Option<[f32; 2]>,
}

/// Where a leg's motion came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Placed {
    /// The refinement diverged, so this is the correlation peak.
    Peak,
    Refined,
    /// Refined from another start than the best peak.
    Retried,
}

/// The second highest peak, in whole pixels forward in time.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct RunnerUp {
    pub dx: i16,
    pub dy: i16,
    pub score: f32,
}

impl Leg {
    /// `direction` is -1 for a match in the earlier frame.
    pub(super) fn of(found: &Match, fit: Subpixel, direction: f32, area: usize) -> Self {
        let ([x, y], sign) = (fit.offset(&found.around), direction as i16);
        Self {
            // Adding zero turns -0 into 0.
            dx: direction * (f32::from(found.best.dx) + x) + 0.0,
            dy: direction * (f32::from(found.best.dy) + y) + 0.0,
            score: found.best.score,
            runner_up: found.runner_up.map(|peak| RunnerUp {
                dx: sign * peak.dx,
                dy: sign * peak.dy,
                score: peak.score,
            }),
            placed: None,
            // A runner-up that does not correlate at all is no rival.
            peak_ratio: found.runner_up.filter(|other| other.score > 0.01).map(|other| found.best.score / other.score),
            covariance: Covariance::of_peak(subpixel::bends(&found.around), found.best.score, area)
                .filter(|_| fit != Subpixel::None),
            is_at_edge: found.is_at_edge(),
            wind: None,
        }
    }

    /// A converged fit is a maximum in its own right, wherever the search ended.
    pub(super) fn take(&mut self, fit: &Fit, area: usize, direction: f32, placed: Placed) {
        [self.dx, self.dy] = fit.warp[0].map(|pixels| direction * pixels + 0.0);
        (self.score, self.placed, self.is_at_edge) = (fit.score.min(1.0), Some(placed), false);
        self.covariance = Covariance::of_refinement(fit, area);
    }

    pub(crate) fn motion(&self) -> [f32; 2] {
        [self.dx, self.dy]
    }
}

/// The four parts of the quality index, each from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct QualityParts {
    pub speed: f32,
    pub direction: f32,
    pub vector: f32,
    pub spatial: f32,
}

/// The motion of one target. A rejected target keeps whatever was measured, so check [`Self::status`] first.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Vector {
    /// The column of the target's centre, in the array as stored.
    pub x: f32,
    /// The row of the target's centre.
    pub y: f32,
    /// Whether to trust it, or why not.
    pub status: Status,
    /// Pixels along a row in the mean interval: the mean of the legs.
    pub dx: Option<f32>,
    /// Pixels down a column in the mean interval.
    pub dy: Option<f32>,
    /// The match in the earlier frame, which a pair does not have.
    pub backward: Option<Leg>,
    /// The match in the later frame.
    pub forward: Option<Leg>,
    /// Degrees north.
    pub lat: Option<f32>,
    /// Degrees east.
    pub lon: Option<f32>,
    /// Eastward, in m/s.
    pub u: Option<f32>,
    /// Northward, in m/s.
    pub v: Option<f32>,
    /// In m/s.
    pub speed: Option<f32>,
    /// Where the wind blows from, in degrees clockwise from north.
    pub direction: Option<f32>,
    /// The quality index, without forecast or pressure test, from 0 to 1.
    pub qi: Option<f32>,
    pub(crate) qi_parts: Option<QualityParts>,
    /// Of the pixels that drove the match, in kelvin.
    pub temperature: Option<f32>,
    /// An approximate pressure from that temperature, in hPa.
    pub pressure: Option<f32>,
    pub(crate) uncertainty: Option<Uncertainty>,
    pub(crate) contrast: Option<f32>,
    pub(crate) leg_difference: Option<f32>,
    pub(crate) zenith: Option<f32>,
    pub(crate) peak_ratio: Option<f32>,
    pub(crate) median_residual: Option<f32>,
    pub(crate) stationary: Option<bool>,
}

impl Vector {
    pub(super) fn at([x, y]: [f64; 2], tracked: &Tracked) -> Self {
        let contrast = match tracked.texture {
            Texture::Missing => None,
            Texture::Flat => Some(0.0),
            Texture::Contrast(contrast) => Some(contrast),
        };
        let Tracked { backward, forward, temperature, .. } = *tracked;
        let mut vector = Self { x: x as f32, y: y as f32, backward, forward, contrast, temperature, ..Self::default() };
        vector.peak_ratio = vector.legs().filter_map(|leg| leg.peak_ratio).reduce(f32::min);
        vector
    }

    pub(crate) fn legs(&self) -> impl Iterator<Item = &Leg> {
        self.backward.iter().chain(&self.forward)
    }

    pub(crate) fn is_ok(&self) -> bool {
        self.status == Status::Ok
    }

    pub(crate) fn position(&self) -> [f64; 2] {
        [self.x.into(), self.y.into()]
    }

    pub(crate) fn displacement(&self) -> Option<[f32; 2]> {
        Some([self.dx?, self.dy?])
    }

    pub(crate) fn pixels(&self) -> Option<f32> {
        self.displacement().map(super::length)
    }

    pub(crate) fn wind(&self) -> Option<[f32; 2]> {
        Some([self.u?, self.v?])
    }

    /// The lower of the legs' scores.
    pub(crate) fn score(&self) -> Option<f32> {
        self.legs().map(|leg| leg.score).reduce(f32::min)
    }
}
