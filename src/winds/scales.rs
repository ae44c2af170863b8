//! What is known of the size of a pixel and the time between frames.

use crate::geo::{Navigation, Orientation};
use std::sync::Arc;

#[derive(Debug, Clone)]
pub struct Scales {
    pub navigation: Option<Arc<Navigation>>,
    /// Of a pixel, eastward and northward. These two count only where there is no navigation.
    pub sides_m: Option<[f64; 2]>,
    pub orientation: Orientation,
    /// One for each leg.
    pub intervals_s: Option<Vec<f64>>,
}

impl Scales {
    pub fn has_winds(&self) -> bool {
        self.intervals_s.is_some() && (self.navigation.is_some() || self.sides_m.is_some())
    }

    /// A move in the array as metres east and north, with no navigation. NaN if a pixel has no size.
    pub fn flat_travel(&self, by: [f64; 2]) -> [f64; 2] {
        let ([right, down], [east, north]) = (self.orientation.apply(by), self.sides_m.unwrap_or([f64::NAN; 2]));
        [right * east, -down * north]
    }

    /// The shorter side of a pixel on the ground.
    pub fn pixel_metres(&self, at: [f64; 2]) -> Option<f64> {
        let Some(navigation) = &self.navigation else {
            return self.sides_m.map(|[east, north]| east.min(north));
        };
        let side = |by: [f64; 2]| navigation.travel(at, by).map(|[east, north]| east.hypot(north));
        Some(side([1.0, 0.0])?.min(side([0.0, 1.0])?))
    }

    /// The speed of so many pixels in the longer interval.
    pub fn speed_of(&self, pixels: f64, at: [f64; 2]) -> Option<f64> {
        Some(pixels * self.pixel_metres(at)? / self.intervals_s.as_ref()?.iter().copied().reduce(f64::max)?)
    }
}
