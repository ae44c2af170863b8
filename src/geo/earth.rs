//! Positions and short distances on the WGS 84 ellipsoid.

use crate::base::elementary::angle_of;

pub const EQUATORIAL_RADIUS_M: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;
/// An arc is longer than its chord by the chord's square over this, as a share.
const BENDING_M2: f64 = 24.0 * EQUATORIAL_RADIUS_M * EQUATORIAL_RADIUS_M;

/// In degrees.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LatLon {
    pub lat: f64,
    pub lon: f64,
}

/// A place, as the direction that is up there, in Earth-centred axes. It need not be of unit length.
#[derive(Debug, Clone, Copy)]
pub struct Vertical(pub [f64; 3]);

impl Vertical {
    pub const IN_SPACE: Self = Self([f64::NAN; 3]);

    pub fn at(place: LatLon) -> Self {
        let (sin_lat, cos_lat) = place.lat.to_radians().sin_cos();
        let (sin_lon, cos_lon) = place.lon.to_radians().sin_cos();
        Self([cos_lat * cos_lon, cos_lat * sin_lon, sin_lat])
    }

    #[inline(always)]
    pub fn place(self) -> LatLon {
        let [x, y, z] = self.0;
        LatLon {
            lat: angle_of(z, (x * x + y * y).sqrt()).to_degrees(),
            lon: angle_of(y, x).to_degrees(),
        }
    }

    /// Earth-centred, in metres.
    #[inline(always)]
    fn position(self) -> [f64; 3] {
        let [x, y, z] = self.0;
        let squashed = z * (1.0 - ECCENTRICITY_SQUARED);
        let scale = EQUATORIAL_RADIUS_M / (x * x + y * y + z * squashed).sqrt();
        [x * scale, y * scale, squashed * scale]
    }
}

/// A place to measure from.
#[derive(Debug, Clone, Copy)]
pub struct Site {
    position: [f64; 3],
    /// The unit vectors east, north and up.
    axes: [[f64; 3]; 3],
}

impl Site {
    #[inline(always)]
    pub fn at(vertical: Vertical) -> Self {
        let [x, y, z] = vertical.0;
        let level_squared = x * x + y * y;
        let (over_level, over_length) = (level_squared.sqrt().recip(), (level_squared + z * z).sqrt().recip());
        let (cos_lon, sin_lon) = (x * over_level, y * over_level);
        let (cos_lat, sin_lat) = (level_squared * over_level * over_length, z * over_length);
        let axes = [
            [-sin_lon, cos_lon, 0.0],
            [-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat],
            [cos_lat * cos_lon, cos_lat * sin_lon, sin_lat],
        ];
        Self {
            position: vertical.position(),
            axes,
        }
    }

    /// How far east, north and up an Earth-centred point is from here, in metres.
    #[inline(always)]
    fn sight(&self, point: [f64; 3]) -> [f64; 3] {
        let [x, y, z] = [
            point[0] - self.position[0],
            point[1] - self.position[1],
            point[2] - self.position[2],
        ];
        let along = |axis: [f64; 3]| axis[0] * x + axis[1] * y + axis[2] * z;
        [along(self.axes[0]), along(self.axes[1]), along(self.axes[2])]
    }

    /// The angle of an Earth-centred point from the vertical, in degrees.
    #[inline(always)]
    pub fn zenith_of(&self, point: [f64; 3]) -> f64 {
        let [east, north, up] = self.sight(point);
        angle_of((east * east + north * north).sqrt(), up).to_degrees()
    }

    /// The geodesic to another place, as its length in metres split east and north by its first bearing.
    ///
    /// It is the chord bent back onto the surface, which is good to a part in a million up to 500 km and many
    /// times faster than solving for the geodesic.
    #[inline(always)]
    pub fn travel_to(&self, place: Vertical) -> [f64; 2] {
        let [east, north, up] = self.sight(place.position());
        let level_squared = east * east + north * north;

        let chord_squared = level_squared + up * up;
        let stretch = (chord_squared / level_squared).sqrt() * (1.0 + chord_squared * BENDING_M2.recip());
        let stretch = if level_squared == 0.0 { 0.0 } else { stretch };
        [east * stretch, north * stretch]
    }
}

/// See [`Site::travel_to`].
pub fn travel(from: LatLon, to: LatLon) -> [f64; 2] {
    Site::at(Vertical::at(from)).travel_to(Vertical::at(to))
}

pub fn metres_between(from: LatLon, to: LatLon) -> f64 {
    let [east, north] = travel(from, to);
    east.hypot(north)
}

/// A wind's eastward and northward parts when it is moved along a geodesic. They change, since meridians converge.
pub fn carried([east, north]: [f64; 2], from: LatLon, to: LatLon) -> [f64; 2] {
    let ([out_east, out_north], [back_east, back_north]) = (travel(from, to), travel(to, from));
    let turn = (-back_north).atan2(-back_east) - out_north.atan2(out_east);
    let (sin, cos) = if from == to { (0.0, 1.0) } else { turn.sin_cos() };
    [cos * east - sin * north, sin * east + cos * north]
}
