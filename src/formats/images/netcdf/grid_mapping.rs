//! From CF coordinates and a grid mapping to a navigation.

use super::dataset::{Attributes, Dataset};
use crate::formats::images::Fault;
use crate::geo::{Axis, Navigation};
use netcdf_reader::NcVariable;

/// CF's names for parameters, by their names in PROJ.
const PARAMETERS: [(&str, &[&str]); 4] = [
    (
        "lon_0",
        &[
            "longitude_of_projection_origin",
            "longitude_of_central_meridian",
            "straight_vertical_longitude_from_pole",
        ],
    ),
    ("lat_0", &["latitude_of_projection_origin"]),
    (
        "k_0",
        &["scale_factor_at_projection_origin", "scale_factor_at_central_meridian"],
    ),
    ("h", &["perspective_point_height"]),
];

struct Coordinate<'a> {
    variable: &'a NcVariable,
    values: Vec<f64>,
    units: String,
}

impl Coordinate<'_> {
    fn is_y(&self) -> bool {
        let standard_name = self.variable.text("standard_name").unwrap_or_default();
        standard_name.starts_with("projection_y")
            || self.variable.text("axis").is_some_and(|axis| axis == "Y")
            || self.is_latitude()
            || self.variable.name.eq_ignore_ascii_case("y")
    }

    fn is_latitude(&self) -> bool {
        let is_north = self.units.starts_with("degree") && (self.units.ends_with("north") || self.units.ends_with('n'));
        is_north || ["lat", "latitude"].contains(&self.variable.name.to_lowercase().as_str())
    }

    /// Metres for each unit. Angles are those of a scan from the given height.
    fn metres(&self, height: Option<f64>) -> Result<f64, String> {
        let metres = match self.units.trim_end_matches('s') {
            "m" | "meter" | "metre" | "" => Some(1.0),
            "ft" | "foot" | "feet" => Some(0.3048),
            "us survey foot" | "us_survey_foot" => Some(1200.0 / 3937.0),
            "km" | "kilometer" | "kilometre" => Some(1e3),
            "rad" | "radian" => height,
            "microradian" | "urad" => height.map(|height| height * 1e-6),
            "degree" => height.map(f64::to_radians),
            _ => None,
        };
        metres.ok_or(format!(
            "its axis {} is in units of \"{}\", which are not supported here",
            self.variable.name, self.units
        ))
    }
}

pub fn navigation(dataset: &Dataset, path: &str, image: &NcVariable) -> Result<Option<Navigation>, String> {
    // The long form is "crs: x y".
    let mapping_name = image
        .text("grid_mapping")
        .and_then(|text| text.split([':', ' ']).next().map(String::from));
    let mapping = mapping_name
        .as_ref()
        .and_then(|name| dataset.variable(&dataset.resolve(path, name)?));
    let coordinate = |from_end: usize| {
        let axis_path = dataset.resolve(path, &image.dimensions[image.ndim() - from_end].name)?;
        let variable = dataset.variable(&axis_path).filter(|variable| variable.ndim() == 1)?;
        let units = variable.text("units").unwrap_or_default().to_lowercase();
        Some(dataset.list(&axis_path).map(|values| Coordinate {
            variable,
            values,
            units,
        }))
    };
    let (Some(columns), Some(rows)) = (coordinate(1), coordinate(2)) else {
        let has_positions = image.text("coordinates").is_some_and(|names| names.contains("lat"));
        return if mapping_name.is_some() || has_positions {
            Err("it has no axes along its rows and columns".into())
        } else {
            Ok(None)
        };
    };
    let unreadable = |_: Fault| "its axes cannot be read".to_owned();
    let (columns, rows) = (columns.map_err(unreadable)?, rows.map_err(unreadable)?);
    let is_transposed = columns.is_y() && !rows.is_y();
    let (mut x, y) = if is_transposed {
        (rows, columns)
    } else {
        (columns, rows)
    };

    let kind = mapping.and_then(|mapping| mapping.text("grid_mapping_name"));
    if y.is_latitude() && kind.as_ref().is_none_or(|kind| kind == "latitude_longitude") {
        // A grid may cross the date line.
        for n in 1..x.values.len() {
            x.values[n] -= 360.0 * ((x.values[n] - x.values[n - 1]) / 360.0).round();
        }
        let axes = [Axis::from_values(x.values)?, Axis::from_values(y.values)?];
        return Ok(Some(
            Navigation::new(Navigation::DEGREES, axes)?.transposed(is_transposed),
        ));
    }
    let as_text = mapping.and_then(|mapping| {
        ["proj4", "proj4text", "proj4_params", "proj4string"]
            .iter()
            .find_map(|name| mapping.text(name))
    });
    let as_text = as_text.or(dataset.root.text("gdal_projection"));
    let height = mapping.and_then(|mapping| mapping.number("perspective_point_height"));
    let wkt = mapping
        .and_then(|mapping| mapping.text("crs_wkt").or(mapping.text("spatial_ref")))
        .unwrap_or_default();
    if x.units.is_empty() && wkt.to_lowercase().contains("foot") {
        return Err("its axes have no units, and its projection is in feet".into());
    }
    let metres = [x.metres(height)?, y.metres(height)?];
    let definition = match (
        mapping
            .zip(kind)
            .map(|(mapping, kind)| definition(mapping, &kind, metres)),
        as_text,
    ) {
        (Some(Ok(definition)), _) => definition,
        // The axes are converted to metres here.
        (_, Some(text)) => text
            .split_whitespace()
            .filter(|word| !word.starts_with("+units="))
            .collect::<Vec<_>>()
            .join(" "),
        (Some(Err(why)), None) => return Err(why),
        (None, None) => {
            return mapping_name.map_or(Ok(None), |name| {
                Err(format!("its grid mapping {name} names no projection"))
            });
        }
    };
    let axis = |coordinate: Coordinate, metres: f64| {
        Axis::from_values(coordinate.values.iter().map(|value| value * metres).collect())
    };
    Ok(Some(
        Navigation::new(&definition, [axis(x, metres[0])?, axis(y, metres[1])?])?.transposed(is_transposed),
    ))
}

fn definition(mapping: &NcVariable, kind: &str, axis_metres: [f64; 2]) -> Result<String, String> {
    let (projection, parallels): (&str, &[&str]) = match kind {
        "geostationary" => ("geos", &[]),
        "albers_conical_equal_area" => ("aea", &["lat_1", "lat_2"]),
        "lambert_conformal_conic" => ("lcc", &["lat_1", "lat_2"]),
        "azimuthal_equidistant" => ("aeqd", &[]),
        "lambert_azimuthal_equal_area" => ("laea", &[]),
        "lambert_cylindrical_equal_area" => ("cea", &["lat_ts"]),
        "mercator" => ("merc", &["lat_ts"]),
        "orthographic" => ("ortho", &[]),
        "polar_stereographic" | "stereographic" => ("stere", &["lat_ts"]),
        "sinusoidal" => ("sinu", &[]),
        "transverse_mercator" => ("tmerc", &[]),
        _ => return Err(format!("its grid mapping \"{kind}\" is not supported")),
    };
    let standard = mapping.numbers("standard_parallel");
    let mut numbers: Vec<(&str, f64)> = parallels
        .iter()
        .copied()
        .zip(standard.iter().copied().cycle())
        .collect();
    numbers.extend(
        PARAMETERS
            .iter()
            .filter_map(|(name, names)| Some((*name, names.iter().find_map(|name| mapping.number(name))?))),
    );
    if kind == "polar_stereographic" && mapping.number("latitude_of_projection_origin").is_none() {
        numbers.push(("lat_0", 90f64.copysign(*standard.first().unwrap_or(&90.0))));
    }
    // A cone with one parallel is usually written without its origin, which is on that parallel.
    if let ("lcc", [parallel], None) = (
        projection,
        &standard[..],
        mapping.number("latitude_of_projection_origin"),
    ) {
        numbers.push(("lat_0", *parallel));
    }
    // These are in the axes' units.
    numbers.extend(
        mapping
            .number("false_easting")
            .map(|offset| ("x_0", offset * axis_metres[0])),
    );
    numbers.extend(
        mapping
            .number("false_northing")
            .map(|offset| ("y_0", offset * axis_metres[1])),
    );
    let figure = [
        "semi_major_axis",
        "semi_minor_axis",
        "inverse_flattening",
        "earth_radius",
    ]
    .map(|name| mapping.number(name));
    numbers.extend(match figure {
        [Some(a), Some(b), ..] => vec![("a", a), ("b", b)],
        [Some(a), None, Some(flattening), _] if flattening > 0.0 => vec![("a", a), ("rf", flattening)],
        [Some(radius), ..] | [.., Some(radius)] => vec![("R", radius)],
        _ => vec![("a", 6_378_137.0), ("rf", 298.257_223_563)],
    });
    let mut words = vec![format!("+proj={projection}")];
    words.extend(numbers.into_iter().map(|(name, value)| format!("+{name}={value}")));
    let is = |name: &str, axis: &str| mapping.text(name).is_some_and(|text| text.eq_ignore_ascii_case(axis));
    words.extend((is("sweep_angle_axis", "x") || is("fixed_angle_axis", "y")).then(|| "+sweep=x".into()));
    Ok(words.join(" "))
}
