//! The attributes of a CF grid mapping.

use super::{Crs, Figure, Method, Parameters};

const METHODS: [(&str, Method); 14] = [
    ("albers_conical_equal_area", Method::Cone("aea")),
    ("azimuthal_equidistant", Method::Plain("aeqd")),
    ("geostationary", Method::Geostationary { sweeps_x: false }),
    ("lambert_azimuthal_equal_area", Method::Plain("laea")),
    ("lambert_conformal_conic", Method::Cone("lcc")),
    ("lambert_cylindrical_equal_area", Method::Cylinder("cea")),
    ("mercator", Method::Cylinder("merc")),
    ("oblique_mercator", Method::ObliqueMercator { is_centred: true }),
    ("orthographic", Method::Plain("ortho")),
    ("polar_stereographic", Method::PolarStereographic),
    ("sinusoidal", Method::Plain("sinu")),
    ("stereographic", Method::Plain("stere")),
    ("transverse_mercator", Method::Plain("tmerc")),
    ("vertical_perspective", Method::Plain("nsper")),
];
/// Past any real false origin. One that would come to more is in metres, though the axes are not.
const FARTHEST_ORIGIN_M: f64 = 7e7;

impl Crs {
    /// `numbers` and `text` give an attribute by name. A false origin is in the axes' unit, of `axis_metres`.
    pub fn from_cf(
        name: &str,
        numbers: impl Fn(&str) -> Vec<f64>,
        text: impl Fn(&str) -> Option<String>,
        axis_metres: f64,
    ) -> Result<Self, String> {
        let number = |names: &[&str]| names.iter().find_map(|name| numbers(name).first().copied());
        let globe = Figure {
            semi_major: number(&["semi_major_axis", "earth_radius"]),
            semi_minor: number(&["semi_minor_axis"]),
            inverse_flattening: number(&["inverse_flattening"]),
            prime_meridian: number(&["longitude_of_prime_meridian"]),
        };
        let is = |name: &str, axis: &str| text(name).is_some_and(|text| text.eq_ignore_ascii_case(axis));
        let method = match (name, METHODS.iter().find(|known| known.0 == name)) {
            ("latitude_longitude", _) => return Self::geographic(&globe.words()),
            ("rotated_latitude_longitude", _) => {
                let pole = number(&["grid_north_pole_latitude"]).zip(number(&["grid_north_pole_longitude"]));
                let pole =
                    pole.ok_or("its grid mapping lacks grid_north_pole_latitude or grid_north_pole_longitude")?;
                return Self::turned(pole.into(), number(&["north_pole_grid_longitude"]).unwrap_or(0.0));
            }
            ("geostationary", _) => Method::Geostationary {
                sweeps_x: is("sweep_angle_axis", "x") || is("fixed_angle_axis", "y"),
            },
            (_, Some(&(_, method))) => method,
            (_, None) => return Err(format!("its grid mapping \"{name}\" is not supported")),
        };
        let in_metres = |offset: f64| {
            if (offset * axis_metres).abs() > FARTHEST_ORIGIN_M {
                offset
            } else {
                offset * axis_metres
            }
        };
        let parameters = Parameters {
            latitude: number(&["latitude_of_projection_origin"]),
            longitude: number(&[
                "straight_vertical_longitude_from_pole",
                "longitude_of_central_meridian",
                "longitude_of_projection_origin",
            ]),
            parallels: [0, 1].map(|nth| numbers("standard_parallel").get(nth).copied()),
            scale: number(&["scale_factor_at_projection_origin", "scale_factor_at_central_meridian"]),
            false_origin: ["false_easting", "false_northing"].map(|name| number(&[name]).map(in_metres)),
            height: number(&["perspective_point_height"]),
            azimuth: number(&["azimuth_of_central_line"]),
            grid_angle: None,
        };
        Self::projected(method, &parameters, &globe.words())
    }

    /// Its name in CF, if it has one.
    pub fn cf_name(&self) -> Option<&'static str> {
        let is_polar = self.number("lat_0").is_some_and(|latitude| latitude.abs() == 90.0);
        let is_it = |method: Method| match (method, self.word("proj")) {
            (Method::Geostationary { .. }, name) => name == Some("geos"),
            (Method::PolarStereographic, name) => name == Some("stere") && is_polar,
            (Method::Plain(known) | Method::Cone(known) | Method::Cylinder(known), name) => name == Some(known),
            _ => false,
        };
        match (self.is_turned(), self.is_angular()) {
            (false, true) => Some("latitude_longitude"),
            _ => METHODS.iter().find(|known| is_it(known.1)).map(|known| known.0),
        }
    }

    /// The attributes that go with [`cf_name`](Self::cf_name), apart from the globe's.
    pub fn cf_numbers(&self) -> Vec<(&'static str, Vec<f64>)> {
        let (meridian, scale) = match self.cf_name() {
            Some("polar_stereographic") => (
                "straight_vertical_longitude_from_pole",
                "scale_factor_at_projection_origin",
            ),
            Some("transverse_mercator") => ("longitude_of_central_meridian", "scale_factor_at_central_meridian"),
            Some("albers_conical_equal_area" | "lambert_conformal_conic" | "lambert_cylindrical_equal_area") => {
                ("longitude_of_central_meridian", "scale_factor_at_projection_origin")
            }
            _ => ("longitude_of_projection_origin", "scale_factor_at_projection_origin"),
        };
        let attributes: [(&str, &[&str]); 7] = [
            (meridian, &["lon_0"]),
            ("latitude_of_projection_origin", &["lat_0"]),
            ("standard_parallel", &["lat_1", "lat_2", "lat_ts"]),
            (scale, &["k", "k_0"]),
            ("perspective_point_height", &["h"]),
            ("false_easting", &["x_0"]),
            ("false_northing", &["y_0"]),
        ];
        let values = |words: &[&str]| words.iter().filter_map(|word| self.number(word)).collect::<Vec<_>>();
        let all = attributes.into_iter().map(|(name, words)| (name, values(words)));
        all.filter(|(_, values)| !values.is_empty()).collect()
    }

    /// Of a geostationary view.
    pub fn sweep_axis(&self) -> Option<&str> {
        self.satellite_height_m().map(|_| self.word("sweep").unwrap_or("y"))
    }
}
