//! What is known of the size of a pixel and the time between frames.

use crate::geo::Navigation;
use std::sync::Arc;

#[derive(Debug, Clone)]
pub struct Scales {
    pub navigation: Option<Arc<Navigation>>,
    /// It counts only where there is no navigation.
    pub pixel_size_m: Option<f64>,
    /// One for each leg.
    pub intervals_s: Option<Vec<f64>>,
}

impl Scales {
    pub fn has_winds(&self) -> bool {
        self.intervals_s.is_some() && (self.navigation.is_some() || self.pixel_size_m.is_some())
    }

    /// The shorter side of a pixel on the ground.
    pub fn pixel_metres(&self, at: [f64; 2]) -> Option<f64> {
        let Some(navigation) = &self.navigation else {
            return self.pixel_size_m;
        };
        let side = |by: [f64; 2]| navigation.travel(at, by).map(|[east, north]| east.hypot(north));
        Some(side([1.0, 0.0])?.min(side([0.0, 1.0])?))
    }

    /// The speed of so many pixels in the longer interval.
    pub fn speed_of(&self, pixels: f64, at: [f64; 2]) -> Option<f64> {
        Some(pixels * self.pixel_metres(at)? / self.intervals_s.as_ref()?.iter().copied().reduce(f64::max)?)
    }
}
