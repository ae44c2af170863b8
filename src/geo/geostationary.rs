//! The view from a geostationary satellite.

use super::earth::Vertical;
use super::{Axis, Navigation};
use proj4rs::Proj;

/// CGMS gives a grid's spacing as 2^16 times the pixels to a degree.
const CGMS_UNIT: f64 = 65_536.0;
/// The words of a PROJ string that [`Sight`] takes account of. With any other, PROJ has to do the work.
const UNDERSTOOD: [&str; 12] = [
    "+proj=", "+lon_0=", "+lat_0=", "+h=", "+a=", "+b=", "+rf=", "+R=", "+ellps=", "+sweep=", "+x_0=", "+y_0=",
];
/// The Earth spans 0.152 radians each way from the geostationary orbit.
const SMALL_ANGLE: f64 = 0.17;
/// Of the odd powers in the tangent's series, which is exact in float64 up to that angle.
const TANGENT_TERMS: [f64; 9] = [
    1.0,
    1.0 / 3.0,
    2.0 / 15.0,
    17.0 / 315.0,
    62.0 / 2835.0,
    1382.0 / 155_925.0,
    21_844.0 / 6_081_075.0,
    929_569.0 / 638_512_875.0,
    6_404_582.0 / 10_854_718_875.0,
];

#[derive(Debug, Clone, Copy)]
pub struct Geostationary {
    pub longitude: f64,
    /// Above the equator. Map coordinates are scan angles in radians times this.
    pub height_m: f64,
    pub radii_m: [f64; 2],
    /// GOES-R sweeps about x, and the others about y.
    pub sweeps_x: bool,
}

impl Geostationary {
    pub fn definition(&self) -> String {
        let Self {
            longitude,
            height_m,
            radii_m: [a, b],
            sweeps_x,
        } = self;
        let sweep = if *sweeps_x { "x" } else { "y" };
        format!("+proj=geos +lon_0={longitude} +h={height_m} +a={a} +b={b} +sweep={sweep}")
    }

    /// The grid of the CGMS convention: `factor` is its spacing, and `centre` the column and row of the
    /// sub-satellite point.
    pub fn navigation(&self, factor: [f64; 2], centre: [f64; 2]) -> Result<Navigation, String> {
        let [across, down] = factor.map(|factor| (CGMS_UNIT / factor).to_radians() * self.height_m);
        let axes = [
            Axis::regular(-centre[0] * across, across),
            Axis::regular(centre[1] * down, -down),
        ];
        Navigation::new(&self.definition(), axes)
    }
}

/// Follows a line of sight down to the Earth with no trigonometry, which makes it many times faster than going
/// through latitude and longitude. Every vector takes three.
#[derive(Debug, Clone)]
pub(super) struct Sight {
    /// The map coordinates of the point below the satellite.
    nadir: [f64; 2],
    radians_per_metre: f64,
    /// From the Earth's centre, in equatorial radii.
    distance: f64,
    /// The square of the equatorial radius over the polar.
    oblateness: f64,
    sweeps_x: bool,
    /// The sine and cosine of the satellite's longitude.
    meridian: (f64, f64),
}

impl Sight {
    pub fn of(definition: &str, height_m: f64, map: &Proj) -> Option<Self> {
        let mut words = definition.split_whitespace();
        let is_understood = words
            .clone()
            .all(|word| UNDERSTOOD.iter().any(|known| word.starts_with(known)));
        let (a, b) = map.ellipse_parameters();
        let is_far = a / (a + height_m) < SMALL_ANGLE.sin();
        (is_understood && is_far).then(|| Self {
            nadir: [map.false_easting(), map.false_northing()],
            radians_per_metre: height_m.recip(),
            distance: 1.0 + height_m / a,
            oblateness: (a / b).powi(2),
            sweeps_x: words.any(|word| word == "+sweep=x"),
            meridian: map.longitude_of_origin().sin_cos(),
        })
    }

    /// NaN if the line misses the Earth.
    #[inline(always)]
    pub fn vertical(&self, on_map: [f64; 2]) -> Vertical {
        let x = tangent((on_map[0] - self.nadir[0]) * self.radians_per_metre);
        let y = tangent((on_map[1] - self.nadir[1]) * self.radians_per_metre);
        // How far east and north the line goes for each unit towards the Earth's centre.
        let stepped = if self.sweeps_x { y } else { x };
        let secant = (1.0 + stepped * stepped).sqrt();
        let (east, north) = if self.sweeps_x {
            (x * secant, y)
        } else {
            (x, y * secant)
        };
        let slant = 1.0 + east * east + north * north * self.oblateness;
        let discriminant = self.distance.powi(2) - slant * (self.distance.powi(2) - 1.0);

        // The nearer meeting with the ellipsoid is at this over `slant`, which drops out of a direction.
        let depth = self.distance - discriminant.sqrt();
        let (out, aside) = (self.distance * slant - depth, depth * east);
        let (sin, cos) = self.meridian;
        Vertical([
            out * cos - aside * sin,
            out * sin + aside * cos,
            depth * north * self.oblateness,
        ])
    }
}

/// Past `SMALL_ANGLE` it falls short, but still points past the Earth.
#[inline(always)]
fn tangent(angle: f64) -> f64 {
    let mut series = 0.0;
    for term in TANGENT_TERMS.iter().rev() {
        series = series * (angle * angle) + term;
    }
    angle * series
}
