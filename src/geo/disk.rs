//! The part of a geostationary view that is not near the Earth's limb.

use super::{Affine, LatLon, Navigation};

/// From the point under the satellite to where it stands 76 degrees from the vertical.
const ARC_DEGREES: f64 = 67.5;

/// What lies beyond that, as a share of the Earth's radius in the image.
const INSET_SHARE: f64 = 0.03;

/// Takes the unit circle to its outline in the image.
#[derive(Debug, Clone, Copy)]
pub struct Disk(Affine);

impl Disk {
    /// `None` unless the view is a geostationary one.
    pub fn of(navigation: &Navigation) -> Option<Self> {
        let [x, y, _] = navigation.satellite()?;
        let pixel = |north: f64, east: f64| {
            navigation.pixel(LatLon {
                lat: north,
                lon: y.atan2(x).to_degrees() + east,
            })
        };
        let (origin, ends) = (pixel(0.0, 0.0)?, [pixel(0.0, ARC_DEGREES)?, pixel(ARC_DEGREES, 0.0)?]);
        Some(Self(Affine {
            origin,
            steps: ends.map(|end| [end[0] - origin[0], end[1] - origin[1]]),
        }))
    }

    /// In the image once it has been halved so many times. A box covers more there, and so has to keep farther in.
    pub fn reduced(self, times: usize) -> Self {
        let (scale, shrinking) = (
            0.5f64.powi(times as i32),
            1.0 - INSET_SHARE * (f64::from(1u32 << times) - 1.0),
        );
        let Affine { origin, steps } = self.0;
        Self(Affine {
            origin: origin.map(|at| at * scale),
            steps: steps.map(|step| step.map(|part| part * scale * shrinking)),
        })
    }

    pub fn holds(&self, pixel: [f64; 2]) -> bool {
        let [east, north] = self.0.undo(pixel);
        east * east + north * north < 1.0
    }
}
