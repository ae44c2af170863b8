//! A projection as a method and its parameters, which is how WKT, CF and GeoTIFF all spell one out.

use super::Crs;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Method {
    /// One that PROJ knows by this name, with the parameters as they stand.
    Plain(&'static str),
    /// The same, where the standard parallel is the latitude of true scale.
    Cylinder(&'static str),
    /// The same, where one parallel may stand for both, and for the origin.
    Cone(&'static str),
    PolarStereographic,
    /// A sphere's Mercator, whatever the ellipsoid.
    WebMercator,
    /// Its false origin is at the projection's centre, or else where its central line meets the equator.
    ObliqueMercator {
        is_centred: bool,
    },
    Geostationary {
        sweeps_x: bool,
    },
}

/// In degrees and metres.
#[derive(Debug, Clone, Copy, Default)]
pub struct Parameters {
    pub latitude: Option<f64>,
    pub longitude: Option<f64>,
    pub parallels: [Option<f64>; 2],
    pub scale: Option<f64>,
    pub false_origin: [Option<f64>; 2],
    pub height: Option<f64>,
    pub azimuth: Option<f64>,
    pub grid_angle: Option<f64>,
}

/// What is known of the globe. Lengths are in metres, or in kilometres if they are so small.
#[derive(Debug, Clone, Copy, Default)]
pub struct Figure {
    pub semi_major: Option<f64>,
    pub semi_minor: Option<f64>,
    pub inverse_flattening: Option<f64>,
    /// In degrees east of Greenwich.
    pub prime_meridian: Option<f64>,
}

/// No radius of the Earth, and no satellite's height, is as few metres.
const KILOMETRES_BELOW: f64 = 1e5;

fn metres(length: f64) -> f64 {
    if length < KILOMETRES_BELOW {
        length * 1e3
    } else {
        length
    }
}

impl Figure {
    /// As words of a PROJ string.
    pub fn words(&self) -> String {
        let shape = match (
            self.semi_major.map(metres),
            self.semi_minor.map(metres),
            self.inverse_flattening,
        ) {
            (Some(a), Some(b), _) => format!("+a={a} +b={b}"),
            (Some(a), None, Some(flattening)) if flattening > 0.0 && flattening.is_finite() => {
                format!("+a={a} +rf={flattening}")
            }
            (Some(radius), ..) => format!("+R={radius}"),
            (None, ..) => "+ellps=WGS84".into(),
        };
        match self.prime_meridian.filter(|&degrees| degrees != 0.0) {
            Some(degrees) => format!("{shape} +pm={degrees}"),
            None => shape,
        }
    }
}

impl Crs {
    /// `globe` is [`Figure::words`] or [`Crs::globe`].
    pub fn geographic(globe: &str) -> Result<Self, String> {
        Self::from_proj(&format!("+proj=longlat {globe}"))
    }

    /// From where the turned globe's north pole is, and the longitude that the real one has on it.
    pub fn turned([latitude, longitude]: [f64; 2], own_longitude: f64) -> Result<Self, String> {
        let meridian = longitude + 180.0;
        Self::from_proj(&format!(
            "+proj=ob_tran +o_proj=longlat +o_lat_p={latitude} +o_lon_p={own_longitude} +lon_0={meridian}"
        ))
    }

    pub fn projected(method: Method, given: &Parameters, globe: &str) -> Result<Self, String> {
        let (
            Parameters {
                latitude,
                longitude,
                scale,
                ..
            },
            [first, second],
        ) = (*given, given.parallels);
        let origin = [("lat_0", latitude), ("lon_0", longitude), ("k_0", scale)];
        let (name, mut numbers): (&str, Vec<_>) = match method {
            Method::Plain(name) => (name, origin.into()),
            Method::Cylinder(name) => {
                let scale = scale.filter(|_| first.is_none_or(|parallel| parallel == 0.0));
                let true_scale = first.filter(|_| scale.is_none());
                (
                    name,
                    vec![
                        ("lat_0", latitude),
                        ("lon_0", longitude),
                        ("lat_ts", true_scale),
                        ("k_0", scale),
                    ],
                )
            }
            Method::Cone(name) => {
                let first = first.or(latitude);
                let latitude = latitude.or(first.filter(|_| second.is_none() && name == "lcc"));
                (
                    name,
                    vec![
                        ("lat_1", first),
                        ("lat_2", second.or(first)),
                        ("lat_0", latitude),
                        origin[1],
                        origin[2],
                    ],
                )
            }
            Method::PolarStereographic => {
                let true_scale = first.or(latitude).unwrap_or(90.0);
                let pole = latitude
                    .filter(|latitude| latitude.abs() == 90.0)
                    .unwrap_or(90f64.copysign(true_scale));
                let scale = if true_scale.abs() == 90.0 {
                    ("k_0", scale)
                } else {
                    ("lat_ts", Some(true_scale))
                };
                ("stere", vec![("lat_0", Some(pole)), origin[1], scale])
            }
            Method::WebMercator => ("webmerc", vec![origin[1]]),
            Method::ObliqueMercator { is_centred: true }
                if given.azimuth.is_some_and(|azimuth| (azimuth - 90.0).abs() < 1e-6) =>
            {
                ("somerc", origin.into())
            }
            Method::ObliqueMercator { is_centred } => (
                if is_centred { "omerc" } else { "omerc +no_uoff" },
                vec![
                    origin[0],
                    ("lonc", longitude),
                    origin[2],
                    ("alpha", given.azimuth),
                    ("gamma", given.grid_angle),
                ],
            ),
            Method::Geostationary { sweeps_x } => (if sweeps_x { "geos +sweep=x" } else { "geos" }, vec![origin[1]]),
        };
        numbers.extend([
            ("h", given.height.map(metres)),
            ("x_0", given.false_origin[0]),
            ("y_0", given.false_origin[1]),
        ]);
        let words: String = numbers
            .iter()
            .filter_map(|(name, value)| Some(format!(" +{name}={}", (*value)?)))
            .collect();
        Self::from_proj(&format!("+proj={name}{words} {globe}"))
    }
}
