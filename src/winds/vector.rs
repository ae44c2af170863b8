//! The result for one target. The field names are those of every export.

use super::Status;
use super::quality::index::QualityParts;
use crate::base::plane::length;
use crate::motion::{Placed, Uncertainty};
use serde::Serialize;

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
}

/// The second highest peak, in whole pixels forward in time.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct RunnerUp {
    pub dx: i16,
    pub dy: i16,
    pub score: f32,
}

/// The motion of one target. A rejected target keeps whatever was measured, so check [`Self::status`] first.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Vector {
    /// The column of the target's centre, in the array as stored. A layer's is that of the pixels that drove it.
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
    /// In hPa, from that temperature.
    pub pressure: Option<f32>,
    /// Its standard deviation.
    pub pressure_error: Option<f32>,
    pub(crate) height_method: Option<super::HeightMethod>,
    pub(crate) height_at_limit: Option<bool>,
    pub(crate) qi_with_forecast: Option<f32>,
    pub(crate) model_u: Option<f32>,
    pub(crate) model_v: Option<f32>,
    pub(crate) tracer: Option<super::Tracer>,
    pub(crate) cloud_amount: Option<f32>,
    pub(crate) uncertainty: Option<Uncertainty>,
    pub(crate) contrast: Option<f32>,
    pub(crate) leg_difference: Option<f32>,
    pub(crate) zenith: Option<f32>,
    pub(crate) peak_ratio: Option<f32>,
    pub(crate) median_residual: Option<f32>,
    pub(crate) stationary: Option<bool>,
    /// 1 or 2, where boxes are split.
    pub(crate) layer: Option<u8>,
    /// Another motion in the same box, with its own place, height and status.
    pub second_layer: Option<Box<Vector>>,
}

impl Vector {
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
        self.displacement().map(length)
    }

    pub(crate) fn wind(&self) -> Option<[f32; 2]> {
        Some([self.u?, self.v?])
    }
}
