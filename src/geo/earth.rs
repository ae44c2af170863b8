//! Positions and short distances on the WGS 84 ellipsoid.

pub const EQUATORIAL_RADIUS_M: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;

/// In degrees.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LatLon {
    pub lat: f64,
    pub lon: f64,
}

impl LatLon {
    /// The Earth-centred position, and the unit vectors east, north and up.
    fn frame(self) -> [[f64; 3]; 4] {
        let ((sin_lat, cos_lat), (sin_lon, cos_lon)) =
            (self.lat.to_radians().sin_cos(), self.lon.to_radians().sin_cos());
        let radius = EQUATORIAL_RADIUS_M / (1.0 - ECCENTRICITY_SQUARED * sin_lat * sin_lat).sqrt();
        let up = [cos_lat * cos_lon, cos_lat * sin_lon, sin_lat];
        [
            [radius * up[0], radius * up[1], radius * up[2] * (1.0 - ECCENTRICITY_SQUARED)],
            [-sin_lon, cos_lon, 0.0],
            [-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat],
            up,
        ]
    }

    /// How far east, north and up an Earth-centred point is from here, in metres.
    pub(super) fn sight(self, point: [f64; 3]) -> [f64; 3] {
        let [here, axes @ ..] = self.frame();
        axes.map(|axis| (0..3).map(|n| axis[n] * (point[n] - here[n])).sum())
    }
}

/// The geodesic from one point to another, as its length in metres split east and north by its first bearing.
///
/// It is the chord bent back onto the surface, which is good to a part in a million up to 500 km and many
/// times faster than solving for the geodesic. That matters at three points for each of 50,000 vectors.
pub fn travel(from: LatLon, to: LatLon) -> [f64; 2] {
    let [east, north, up] = from.sight(to.frame()[0]);
    let level_squared = east * east + north * north;
    if level_squared == 0.0 {
        return [0.0, 0.0];
    }
    let chord_squared = level_squared + up * up;
    let stretch = (chord_squared / level_squared).sqrt() * (1.0 + chord_squared / (24.0 * EQUATORIAL_RADIUS_M.powi(2)));
    [east * stretch, north * stretch]
}
