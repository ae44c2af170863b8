//! What a CF coordinate variable says of one side of an image.

use super::dataset::{Attributes, Dataset};
use crate::geo::{Axis, Crs, metres_in, rounded};
use crate::image::raster::MAX_SIDE;
use netcdf_reader::NcVariable;
use regex_lite::Regex;
use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::LazyLock;

/// The Earth spans 0.152 radians each way from the geostationary orbit, and no scan is so few metres wide.
const WIDEST_SCAN_RAD: f64 = 0.5;
const UNSTATED: [&str; 3] = ["", "1", "unknown"];

pub struct Coordinate<'a> {
    variable: &'a NcVariable,
    values: Vec<f64>,
    units: String,
}

fn says(variable: &NcVariable, attribute: &str, words: &[&str]) -> bool {
    let text = variable.text(attribute).unwrap_or_default().to_lowercase();
    words.iter().any(|word| text.starts_with(word))
}

fn is_named(variable: &NcVariable, names: &[&str]) -> bool {
    names.contains(&variable.name.to_lowercase().as_str())
}

/// As in WRF's `XLAT_M`, NCL's `gridlat_0`, NEMO's `nav_lat`, or `lat2d`. An `rlat` or a `grid_latitude` is of a rotated pole.
fn is_named_like(variable: &NcVariable, stems: &[&str]) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:x|y|grid|geo_?|nav_)?(lat(?:itude)?|lon(?:g|gitude)?)s?_?(?:\d|2d|m|rho)?$")
            .expect("the pattern is fixed")
    });
    (NAME.captures(&variable.name.to_lowercase())).is_some_and(|found| stems.contains(&&found[1]))
}

fn is_degrees(variable: &NcVariable, endings: &[&str]) -> bool {
    let units = variable.text("units").unwrap_or_default().to_lowercase();
    let ending = units.strip_prefix("degrees").or(units.strip_prefix("degree"));
    ending.is_some_and(|ending| endings.contains(&ending.trim_start_matches(['_', ' ', '-'])))
}

pub fn is_latitude(variable: &NcVariable) -> bool {
    is_degrees(variable, &["north", "n", "south"])
        || is_named_like(variable, &["lat", "latitude"])
        || says(variable, "standard_name", &["latitude"])
}

pub fn is_longitude(variable: &NcVariable) -> bool {
    is_degrees(variable, &["east", "e", "west"])
        || is_named_like(variable, &["lon", "long", "longitude"])
        || says(variable, "standard_name", &["longitude"])
}

/// Degrees north or east in the unit of a latitude or a longitude. `None` if that is no angle.
pub fn degrees_in(variable: &NcVariable) -> Option<f64> {
    let is_backwards = is_degrees(variable, &["west", "w", "south", "s"]);
    match units_of(variable).as_str() {
        _ if is_backwards => Some(-1.0),
        "rad" | "radian" | "radians" => Some(1f64.to_degrees()),
        units => (UNSTATED.contains(&units) || units.contains("deg") || units.starts_with('°')).then_some(1.0),
    }
}

pub fn lacks_units(variable: &NcVariable) -> bool {
    UNSTATED.contains(&units_of(variable).as_str())
}

/// Of a latitude and a longitude with no units. Few images lie so near to where the equator crosses Greenwich.
pub fn may_be_radians([lat, lon]: [f64; 2]) -> bool {
    lat.abs() <= FRAC_PI_2 && lon.abs() <= TAU
}

pub fn doubt_about_radians(names: &str) -> String {
    format!(
        "its {names} have no units and are taken for degrees, but could be radians; if so, give them units = radians"
    )
}

/// In lower case, and empty if there are none.
fn units_of(variable: &NcVariable) -> String {
    match variable.text("units").unwrap_or_default() {
        units if units == "Mm" => "1e6 m".into(),
        units => units.to_lowercase(),
    }
}

pub fn metres_in_unit_of(variable: &NcVariable) -> Option<f64> {
    metres_in(&units_of(variable))
}

/// Whether it is a length along a map's x (0) or y (1).
pub fn is_on_map(variable: &NcVariable, axis: usize) -> bool {
    let (names, standard_name) = [
        (["x", "xc", "easting"], "projection_x"),
        (["y", "yc", "northing"], "projection_y"),
    ][axis];
    (is_named(variable, &names) || says(variable, "standard_name", &[standard_name]))
        && metres_in_unit_of(variable).is_some()
}

/// Among its coordinates.
pub fn is_named_by(image: &NcVariable, other: &NcVariable) -> bool {
    let paths = image.text("coordinates").unwrap_or_default();
    (paths.split_whitespace()).any(|path| path.rsplit('/').next() == Some(&other.name))
}

/// Whether it says where pixels lie, though no image need name it.
pub fn is_a_position(variable: &NcVariable) -> bool {
    is_latitude(variable) || is_longitude(variable) || is_on_map(variable, 0) || is_on_map(variable, 1)
}

impl<'a> Coordinate<'a> {
    /// A dimension's own variable. If it has none, or one that counts pixels, then one along it that the image names, or
    /// any that is a position.
    pub fn of(dataset: &'a Dataset, image_path: &str, image: &NcVariable, dimension: usize) -> Option<Self> {
        let side = &image.dimensions[dimension];
        let read = |path: String| {
            let is_along = |found: &&NcVariable| matches!(&found.dimensions[..], [only] if only.name == side.name && only.size == side.size);
            let variable = dataset.variable(&path).filter(is_along)?;
            Some(Self {
                variable,
                values: dataset.list(&path).ok()?,
                units: units_of(variable),
            })
        };
        let own = dataset.resolve(image_path, &side.name).and_then(read);
        if own.as_ref().is_some_and(|own| !own.counts_pixels()) {
            return own;
        }
        let may_serve = |path: &String| {
            (dataset.variable(path)).is_some_and(|other| is_a_position(other) || is_named_by(image, other))
        };
        let is_axis = |other: &Self| other.is_latitude() || other.is_longitude() || other.metres().is_some();
        let others = dataset.beside(image_path).into_iter().filter(may_serve);
        others.filter_map(read).find(is_axis).or(own)
    }

    /// An axis with no units has those of the other, if they are a length.
    pub fn share_units([x, y]: &mut [Self; 2]) {
        let (bare, other) = if x.is_unstated() { (x, y) } else { (y, x) };
        if bare.is_unstated() && other.metres().is_some() && !bare.counts_pixels() {
            bare.units.clone_from(&other.units);
        }
    }

    pub fn doubt_about_units([x, y]: &[Self; 2]) -> Option<String> {
        let farthest = [y, x].map(|axis| axis.values.iter().fold(0.0, |most, value| value.abs().max(most)));
        (y.is_latitude() && x.is_unstated() && y.is_unstated() && may_be_radians(farthest))
            .then(|| doubt_about_radians(&format!("{} and {}", y.name(), x.name())))
    }

    fn is_unstated(&self) -> bool {
        UNSTATED.contains(&self.units.as_str())
    }

    /// By ones and with no units, from the first pixel of this image or of one that it was cut from.
    pub fn counts_pixels(&self) -> bool {
        let is_by_ones = self.values.is_sorted_by(|a, b| b - a == 1.0);
        let starts_low = (self.values.first()).is_some_and(|first| (0.0..MAX_SIDE as f64).contains(first));
        self.is_unstated() && is_by_ones && starts_low && !self.is_latitude() && !self.is_longitude()
    }

    /// The first pixel's place among those that it counts.
    pub fn first_counted(&self) -> f64 {
        self.values[0].floor()
    }

    pub fn name(&self) -> &str {
        &self.variable.name
    }

    fn says(&self, attribute: &str, words: &[&str]) -> bool {
        says(self.variable, attribute, words)
    }

    pub fn is_latitude(&self) -> bool {
        is_latitude(self.variable)
    }

    pub fn is_longitude(&self) -> bool {
        is_longitude(self.variable)
    }

    /// Some writers give such an axis the units of true latitudes.
    pub fn is_rotated_latitude(&self) -> bool {
        self.says("standard_name", &["grid_latitude"])
            || is_named(self.variable, &["rlat"])
            || (self.variable.text("long_name")).is_some_and(|name| name.to_lowercase().contains("rotated"))
    }

    pub fn is_of_projection(&self) -> bool {
        self.says("standard_name", &["projection_"])
    }

    /// Whether it claims, by more than its name, to be a map's axis.
    pub fn is_declared(&self) -> bool {
        self.is_of_projection() || self.says("axis", &["x", "y"]) || self.metres().is_some()
    }

    pub fn is_y(&self) -> bool {
        self.says("standard_name", &["projection_y", "grid_latitude"])
            || self.says("axis", &["y"])
            || self.says("long_name", &["northing"])
            || self.is_latitude()
            || is_named(self.variable, &["y", "rlat", "northing"])
    }

    fn is_x(&self) -> bool {
        self.says("standard_name", &["projection_x", "grid_longitude"])
            || self.says("axis", &["x"])
            || self.says("long_name", &["easting"])
            || self.is_longitude()
    }

    /// Whether it is the y to another's x, if only by their names: `yc` and `xc`, `south_north` and `west_east`, `row` and
    /// `col`, or `utm_n` and `utm_e`.
    pub fn is_y_to(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|axis| axis.name().to_lowercase());
        let are_named_so = others.replacen('x', "y", 1) == own
            || (own.contains("north") && others.contains("east"))
            || (own.starts_with("row") && others.starts_with("col"))
            || (own.strip_suffix('n')).is_some_and(|stem| others.strip_suffix('e') == Some(stem));
        !other.is_y() && (self.is_y() || (other.is_x() && !self.is_x()) || (are_named_so && own != others))
    }

    /// In its unit, if that is a length.
    pub fn metres(&self) -> Option<f64> {
        metres_in(&self.units)
    }

    /// Meteosat Third Generation counts its x angle towards the west, and says so only by these names.
    fn runs_backwards(&self, mapping_name: &str) -> bool {
        let is_mtg = self.says("long_name", &["azimuth angle"])
            || (mapping_name.starts_with("mtg_geos") && self.values.first() > self.values.last());
        self.says("positive", &["west", "south", "down"])
            || is_degrees(self.variable, &["west", "south"])
            || (is_mtg && !self.is_y() && self.metres().is_none())
    }

    /// In the system's own unit, or as it stands if there is none.
    pub fn axis(&self, crs: Option<&Crs>, mapping_name: &str) -> Result<Axis, String> {
        let unit = crs.map_or(Ok(1.0), |crs| Ok::<_, String>(self.unit_in(crs)? / crs.unit))?;
        let sign = if self.runs_backwards(mapping_name) { -1.0 } else { 1.0 };
        let mut values: Vec<f64> = self.values.iter().map(|value| sign * unit * value).collect();
        if let Some(turn) = crs
            .filter(|crs| crs.is_angular() && !self.is_y())
            .map(|crs| 360.0 / crs.unit)
        {
            // A grid may cross the date line.
            for n in 1..values.len() {
                values[n] -= turn * ((values[n] - values[n - 1]) / turn).round();
            }
        }
        let stored = Axis::from_values(values.clone()).map_err(|why| format!("{why} ({})", self.name()))?;
        let evened = || Axis::from_values(rounded::evened(&values, unit * rounded::last_place(&self.values)?)?).ok();
        Ok(stored.step().is_none().then(evened).flatten().unwrap_or(stored))
    }

    /// Metres or degrees. Angles on a geostationary view are those of its scan.
    fn unit_in(&self, crs: &Crs) -> Result<f64, String> {
        let radians = match self.units.trim_end_matches('s') {
            "rad" | "radian" => Some(1.0),
            "mrad" | "milliradian" => Some(1e-3),
            "urad" | "µrad" | "microradian" => Some(1e-6),
            degrees if degrees.starts_with("deg") => Some(1f64.to_radians()),
            _ => None,
        };
        let is_unstated = self.is_unstated();
        let is_narrow = self.values.iter().all(|value| value.abs() < WIDEST_SCAN_RAD);
        let unit = match (crs.is_angular(), crs.satellite_height_m()) {
            // Writers call every angular axis degrees, even on a system that counts in grads.
            (true, _) if is_unstated || self.units.starts_with("deg") => Some(crs.unit),
            // satpy calls the axes metres unless it is told otherwise, whatever the system.
            (true, _) if self.metres() == Some(1.0) && self.values.iter().all(|value| value.abs() <= 360.0) => {
                Some(crs.unit)
            }
            (true, _) => radians.map(f64::to_degrees),
            (false, Some(height)) if is_unstated && is_narrow => Some(height),
            (false, _) if is_unstated => Some(crs.unit),
            (false, height) => self
                .metres()
                .or(radians.zip(height).map(|(radians, height)| radians * height)),
        };
        unit.ok_or(format!(
            "its axis {} is in units of \"{}\", which do not suit its projection",
            self.name(),
            self.units
        ))
    }
}
