//! Every way of naming a projection comes here, and leaves as one PROJ string in metres with its axes' meaning.
//!
//! Latitudes and longitudes are those of the projection's own datum. No datum is shifted: that would move a place
//! by a few hundred metres at most, and a wind not at all.

mod cf;
mod method;
mod registry;
mod syntax;
mod wkt;

pub use method::{Figure, Method, Parameters};

use super::Affine;
use super::earth::EQUATORIAL_RADIUS_M;
use std::ops::Range;

const EARTH_RADII_M: Range<f64> = 5e6..7e6;
/// The Earth's radius over the height of the geostationary orbit.
const EARTH_RADII_IN_HEIGHTS: Range<f64> = 0.17..0.19;
/// Words about datum shifts, heights and bookkeeping.
const IDLE_WORDS: [&str; 7] = [
    "towgs84",
    "nadgrids",
    "geoidgrids",
    "vunits",
    "type",
    "no_defs",
    "wktext",
];
const ELLIPSOIDS_OF_DATUMS: [(&str, &str); 10] = [
    ("wgs84", "WGS84"),
    ("nad83", "GRS80"),
    ("ggrs87", "GRS80"),
    ("nad27", "clrk66"),
    ("potsdam", "bessel"),
    ("hermannskogel", "bessel"),
    ("carthage", "clrk80ign"),
    ("ire65", "mod_airy"),
    ("nzgd49", "intl"),
    ("osgb36", "airy"),
];

#[derive(Debug, Clone, PartialEq)]
pub struct Crs {
    /// With no units, axes or datum of its own.
    definition: String,
    /// Metres, or degrees if it [`is_angular`](Self::is_angular), in one unit of its coordinates.
    pub unit: f64,
    /// Where its first and second coordinates point: `e`, `w`, `n` or `s`.
    directions: [u8; 2],
}

/// Metres in a unit as PROJ, UDUNITS or a WKT names it, perhaps after a number.
pub fn metres_in(unit: &str) -> Option<f64> {
    if let Some((number, rest)) = unit.split_once(' ')
        && let Ok(number) = number.parse::<f64>()
    {
        return Some(number * metres_in(rest)?);
    }
    Some(match syntax::letters(unit).as_str() {
        "m" | "meter" | "meters" | "metre" | "metres" => 1.0,
        "km" | "kilometer" | "kilometers" | "kilometre" | "kilometres" => 1e3,
        "hm" | "hectometer" | "hectometers" | "hectometre" | "hectometres" => 1e2,
        "dam" | "decameter" | "decameters" | "decametre" | "decametres" => 10.0,
        "cm" | "centimeter" | "centimeters" | "centimetre" | "centimetres" => 1e-2,
        "mm" | "millimeter" | "millimeters" | "millimetre" | "millimetres" => 1e-3,
        "um" | "micron" | "microns" | "micrometer" | "micrometers" | "micrometre" | "micrometres" => 1e-6,
        "ft" | "foot" | "feet" | "internationalfoot" => 0.3048,
        "usft" | "ussurveyfoot" | "ussurveyfeet" | "footus" => 1200.0 / 3937.0,
        "yd" | "yard" | "yards" => 0.9144,
        "mi" | "mile" | "miles" => 1609.344,
        "kmi" | "nmi" | "nauticalmile" | "nauticalmiles" => 1852.0,
        "link" => 0.201_168,
        _ => return None,
    })
}

impl Crs {
    pub fn degrees() -> Self {
        Self::in_metres("+proj=longlat +ellps=WGS84".into())
    }

    fn in_metres(definition: String) -> Self {
        Self {
            definition,
            unit: 1.0,
            directions: *b"en",
        }
    }

    /// From well-known text of any version, an EPSG code or a PROJ string.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text.contains('[') {
            return wkt::read(text);
        }
        let code = text.to_lowercase().split_once("epsg").map(|(_, after)| {
            let code = after
                .split_whitespace()
                .next()
                .unwrap_or_default()
                .rsplit([':', '/'])
                .next();
            code.unwrap_or_default().parse()
        });
        match code.unwrap_or(text.parse()) {
            Ok(code) => Self::from_epsg(code),
            Err(_) => Self::from_proj(text),
        }
    }

    fn from_proj(text: &str) -> Result<Self, String> {
        let mut words: Vec<(&str, String)> = words_of(text).map(|(name, value)| (name, value.into())).collect();
        let mut take = |wanted: &str| Some(words.remove(words.iter().position(|word| word.0 == wanted)?).1);
        let (units, to_meter, axis, datum) = (take("units"), take("to_meter"), take("axis"), take("datum"));
        words.retain(|(name, _)| !IDLE_WORDS.contains(name));
        if !words.iter().any(|(name, _)| *name == "proj") {
            return Err(format!(
                "its projection {:?} is not understood",
                text.chars().take(80).collect::<String>()
            ));
        }
        if !words.iter().any(|(name, _)| ["ellps", "a", "R"].contains(name)) {
            let datum = datum.unwrap_or_default().to_lowercase();
            let ellipsoid = ELLIPSOIDS_OF_DATUMS.iter().find(|known| known.0 == datum);
            words.push(("ellps", ellipsoid.map_or("WGS84", |known| known.1).into()));
        }
        let scale = rescale_earth(&mut words)?;
        let word = |(name, value): &(&str, String)| {
            if value.is_empty() {
                format!("+{name}")
            } else {
                format!("+{name}={value}")
            }
        };
        let mut crs = Self::in_metres(words.iter().map(word).collect::<Vec<_>>().join(" "));
        if let Some(&[first, second, ..]) = axis.as_ref().map(String::as_bytes) {
            crs = crs.pointing([first, second]);
        }
        if !crs.is_angular() {
            let stated = to_meter
                .map(|number| number.parse().ok())
                .or(units.as_deref().map(metres_in));
            let stated = stated
                .unwrap_or(Some(1.0))
                .ok_or("its projection's unit of length is not supported")?;
            // With the Earth itself in kilometres, `+units=km` can only mean to say so.
            crs.unit = if stated == scale { scale } else { stated * scale };
        }
        Ok(crs)
    }

    /// Rasters keep east before north, whatever order a definition gives, but they do follow westings and southings.
    fn pointing(self, directions: [u8; 2]) -> Self {
        let is_followed = [*b"ws", *b"sw", *b"wn", *b"es"].contains(&directions);
        Self {
            directions: if is_followed { directions } else { *b"en" },
            ..self
        }
    }

    pub fn definition(&self) -> &str {
        &self.definition
    }

    fn word(&self, name: &str) -> Option<&str> {
        words_of(&self.definition)
            .find(|word| word.0 == name)
            .map(|word| word.1)
    }

    pub(super) fn number(&self, name: &str) -> Option<f64> {
        self.word(name)?.parse().ok()
    }

    /// Whether its coordinates are longitudes and latitudes, on the real globe or a turned one.
    pub fn is_angular(&self) -> bool {
        let projection = self.word("o_proj").or(self.word("proj"));
        matches!(projection, Some("longlat" | "latlong" | "lonlat" | "latlon"))
    }

    pub fn is_turned(&self) -> bool {
        self.is_angular() && self.word("proj") == Some("ob_tran")
    }

    /// Of a geostationary view, whose coordinates may be given as angles.
    pub fn satellite_height_m(&self) -> Option<f64> {
        self.number("h").filter(|_| self.word("proj") == Some("geos"))
    }

    /// Its ellipsoid and prime meridian alone.
    pub fn globe(&self) -> String {
        let is_of_globe = |word: &&str| {
            ["+ellps=", "+a=", "+b=", "+rf=", "+f=", "+R=", "+pm="]
                .iter()
                .any(|start| word.starts_with(start))
        };
        self.definition
            .split_whitespace()
            .filter(is_of_globe)
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// From its own coordinates to metres, or degrees, east and north.
    pub(super) fn to_map(&self) -> Affine {
        let along = |direction: u8| match direction {
            b'w' => [-self.unit, 0.0],
            b'n' => [0.0, self.unit],
            b's' => [0.0, -self.unit],
            _ => [self.unit, 0.0],
        };
        Affine {
            origin: [0.0; 2],
            steps: self.directions.map(along),
        }
    }

    /// The same projection, with coordinates that are metres or degrees east and north.
    pub(super) fn plain(&self) -> Self {
        Self::in_metres(self.definition.clone())
    }
}

fn words_of(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let words = text.split_whitespace().map(|word| word.trim_start_matches('+'));
    words.map(|word| word.split_once('=').unwrap_or((word, "")))
}

/// Some files give the Earth in kilometres, or in heights of their satellite. Returns the metres in that unit.
fn rescale_earth(words: &mut [(&str, String)]) -> Result<f64, String> {
    let radius = words.iter().find(|(name, _)| ["a", "R"].contains(name));
    let scale = match radius.and_then(|(_, value)| value.parse::<f64>().ok()) {
        None => return Ok(1.0),
        Some(radius) if EARTH_RADII_M.contains(&radius) => return Ok(1.0),
        Some(radius) if EARTH_RADII_M.contains(&(radius * 1e3)) => 1e3,
        Some(radius) if EARTH_RADII_IN_HEIGHTS.contains(&radius) => EQUATORIAL_RADIUS_M / radius,
        Some(radius) => return Err(format!("its projection gives the Earth a radius of {radius} m")),
    };
    for (_, value) in words
        .iter_mut()
        .filter(|(name, _)| ["a", "b", "R", "h", "x_0", "y_0"].contains(name))
    {
        // One that is as large as the Earth is in metres already.
        if let Some(length) = value
            .parse::<f64>()
            .ok()
            .filter(|length| length.abs() < EARTH_RADII_M.start)
        {
            *value = (length * scale).to_string();
        }
    }
    Ok(scale)
}
