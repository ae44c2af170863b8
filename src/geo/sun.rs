//! Where the Sun stands, to about a tenth of a degree, by the Astronomical Almanac's short formulas.

use super::LatLon;
use jiff::Timestamp;

/// Noon on 1 January 2000, from which the formulas count days.
const EPOCH_S: f64 = 946_728_000.0;

#[derive(Debug, Clone, Copy)]
pub struct Sun {
    overhead: LatLon,
}

impl Sun {
    pub fn at(time: Timestamp) -> Self {
        let days = (time.as_second() as f64 - EPOCH_S) / 86_400.0;
        let anomaly = (357.528 + 0.985_600_3 * days).to_radians();
        let longitude = 280.460 + 0.985_647_4 * days + 1.915 * anomaly.sin() + 0.020 * (2.0 * anomaly).sin();
        let ((sin, cos), tilt) = (longitude.to_radians().sin_cos(), 23.439f64.to_radians());
        let sidereal = 280.460_618 + 360.985_647_366 * days;
        let overhead = LatLon {
            lat: (tilt.sin() * sin).asin().to_degrees(),
            lon: ((tilt.cos() * sin).atan2(cos).to_degrees() - sidereal) % 360.0,
        };
        Self { overhead }
    }

    /// Degrees above the horizon.
    pub fn elevation(&self, place: LatLon) -> f64 {
        let [own, there] = [self.overhead.lat, place.lat].map(f64::to_radians);
        let hour_angle = (place.lon - self.overhead.lon).to_radians();
        let sine = own.sin() * there.sin() + own.cos() * there.cos() * hour_angle.cos();
        sine.clamp(-1.0, 1.0).asin().to_degrees()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_stands_over_the_tropic_at_the_solstice_and_is_early_in_november() {
        let overhead = |time: &str| Sun::at(time.parse().unwrap());
        let (june, november) = (overhead("2024-06-20T12:00:00Z"), overhead("2024-11-03T12:00:00Z"));
        assert!(june.elevation(LatLon { lat: 23.44, lon: 0.4 }) > 89.8);
        assert!(november.elevation(LatLon { lat: -15.3, lon: -4.1 }) > 89.8);
        assert!(
            june.elevation(LatLon {
                lat: -23.44,
                lon: 180.0
            }) < -89.0
        );
    }
}
