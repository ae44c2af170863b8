//! Between a map's coordinates and latitude and longitude.

use super::{Crs, LatLon};
use proj4rs::Proj;
use proj4rs::adaptors::transform_xy;

#[derive(Debug, Clone)]
pub(super) enum Projection {
    /// Longitudes count from this far east of Greenwich.
    Degrees {
        prime_meridian: f64,
    },
    /// Degrees on a globe whose pole has been moved. These are PROJ's `o_lat_p`, `o_lon_p` and `lon_0`.
    Turned {
        pole_latitude: f64,
        own_meridian: f64,
        meridian: f64,
    },
    Map {
        map: Box<Proj>,
        globe: Box<Proj>,
    },
}

impl Projection {
    /// With the radii of its ellipsoid.
    pub fn of(crs: &Crs) -> Result<(Self, [f64; 2]), String> {
        let unknown = |cause| format!("the projection \"{}\" is not supported ({cause})", crs.definition());
        let definition = if crs.is_angular() {
            &format!("+proj=longlat {}", crs.globe())
        } else {
            crs.definition()
        };
        let map = Proj::from_proj_string(definition).map_err(unknown)?;
        let ((a, b), number) = (map.ellipse_parameters(), |name| crs.number(name).unwrap_or(0.0));
        let projection = if crs.is_turned() {
            Self::Turned {
                pole_latitude: number("o_lat_p"),
                own_meridian: number("o_lon_p"),
                meridian: number("lon_0"),
            }
        } else if crs.is_angular() {
            Self::Degrees {
                prime_meridian: map.from_greenwich().to_degrees(),
            }
        } else {
            let globe = Proj::from_proj_string(&format!("+proj=longlat +a={a} +b={b}")).map_err(unknown)?;
            Self::Map {
                map: map.into(),
                globe: globe.into(),
            }
        };
        Ok((projection, [a, b]))
    }

    /// `None` off the Earth.
    pub fn locate(&self, [x, y]: [f64; 2]) -> Option<LatLon> {
        let [lon, lat] = match *self {
            Self::Degrees { prime_meridian } => [x + prime_meridian, y],
            Self::Turned { .. } if y.abs() > 90.0 => return None,
            Self::Turned {
                pole_latitude,
                own_meridian,
                meridian,
            } => {
                let [lon, lat] = tilted([x - own_meridian, y], 90.0 - pole_latitude);
                [lon + meridian, lat]
            }
            Self::Map { ref map, ref globe } => {
                <[f64; 2]>::from(transform_xy(map, globe, x, y).ok()?).map(f64::to_degrees)
            }
        };
        (lat.abs() <= 90.0 && lon.is_finite()).then(|| LatLon {
            lat,
            lon: (lon + 180.0).rem_euclid(360.0) - 180.0,
        })
    }

    /// `None` if the map cannot show it. An angular x may be off by whole turns.
    pub fn project(&self, LatLon { lat, lon }: LatLon) -> Option<[f64; 2]> {
        let on_map = match *self {
            Self::Degrees { prime_meridian } => [lon - prime_meridian, lat],
            Self::Turned {
                pole_latitude,
                own_meridian,
                meridian,
            } => {
                let [x, y] = tilted([lon - meridian, lat], pole_latitude - 90.0);
                [x + own_meridian, y]
            }
            Self::Map { ref map, ref globe } => transform_xy(globe, map, lon.to_radians(), lat.to_radians())
                .ok()?
                .into(),
        };
        on_map.iter().all(|part| part.is_finite()).then_some(on_map)
    }
}

/// Turns a longitude and latitude about the axis through 90° east, so that the origin moves north.
fn tilted(place: [f64; 2], degrees: f64) -> [f64; 2] {
    let [(sin_lon, cos_lon), (sin_lat, cos_lat)] = place.map(|angle| angle.to_radians().sin_cos());
    let (sin, cos) = degrees.to_radians().sin_cos();
    let (x, y, z) = (
        cos * cos_lat * cos_lon - sin * sin_lat,
        cos_lat * sin_lon,
        cos * sin_lat + sin * cos_lat * cos_lon,
    );
    [y.atan2(x), z.atan2(x.hypot(y))].map(f64::to_degrees)
}
