//! What a column of a table measures: its names, the units that it may come in, and the values that it can take.

use std::ops::RangeInclusive;

pub struct Unit {
    /// In lower case, and with nothing but letters and digits.
    spellings: &'static [&'static str],
    scale: f64,
    offset: f64,
}

const fn unit(spellings: &'static [&'static str], scale: f64) -> Unit {
    Unit {
        spellings,
        scale,
        offset: 0.0,
    }
}

// The first unit of each list is the one that values are turned into, and the one assumed where none is given.
pub const SPEEDS: &[Unit] = &[
    unit(
        &[
            "ms",
            "ms1",
            "mps",
            "msec",
            "mpers",
            "meterspersecond",
            "metrespersecond",
            "meterssecond",
            "metersecond",
        ],
        1.0,
    ),
    unit(&["kt", "kts", "kn", "knot", "knots"], 1852.0 / 3600.0),
    unit(
        &["kmh", "kmh1", "kmhr", "kph", "kmph", "kmperh", "kmperhour"],
        1.0 / 3.6,
    ),
    unit(&["mph", "mih", "milesperhour"], 0.447_04),
    unit(&["cms", "cms1"], 0.01),
    unit(&["mms", "mms1"], 0.001),
    unit(&["fts", "fts1"], 0.3048),
];
const RADIANS: Unit = unit(&["rad", "radian", "radians"], 180.0 / std::f64::consts::PI);
pub const BEARINGS: &[Unit] = &[
    unit(
        &[
            "",
            "deg",
            "degree",
            "degrees",
            "t",
            "degt",
            "degtrue",
            "degreetrue",
            "degreestrue",
            "from",
            "degfrom",
        ],
        1.0,
    ),
    RADIANS,
];
pub const LATITUDES: &[Unit] = &[
    unit(
        &[
            "",
            "deg",
            "degree",
            "degrees",
            "dd",
            "n",
            "degn",
            "degreesn",
            "north",
            "degnorth",
            "degreenorth",
            "degreesnorth",
        ],
        1.0,
    ),
    unit(&["s", "degs", "south", "degreessouth"], -1.0),
    RADIANS,
];
pub const LONGITUDES: &[Unit] = &[
    unit(
        &[
            "",
            "deg",
            "degree",
            "degrees",
            "dd",
            "e",
            "dege",
            "degreese",
            "east",
            "degeast",
            "degreeeast",
            "degreeseast",
        ],
        1.0,
    ),
    unit(&["w", "degw", "west", "degreeswest"], -1.0),
    RADIANS,
];
pub const PIXELS: &[Unit] = &[unit(&["px", "pix", "pixel", "pixels", "1", "pxframe"], 1.0)];
pub const PRESSURES: &[Unit] = &[
    unit(
        &[
            "hpa",
            "mb",
            "mbar",
            "millibar",
            "millibars",
            "hectopascal",
            "hectopascals",
        ],
        1.0,
    ),
    unit(&["pa", "pascal", "pascals"], 0.01),
    unit(&["kpa"], 10.0),
    unit(&["bar"], 1000.0),
    unit(&["atm"], 1013.25),
];
pub const TEMPERATURES: &[Unit] = &[
    unit(&["k", "kelvin", "degk"], 1.0),
    Unit {
        offset: 273.15,
        ..unit(
            &[
                "c",
                "degc",
                "celsius",
                "degreec",
                "degreesc",
                "degreecelsius",
                "degreescelsius",
            ],
            1.0,
        )
    },
    Unit {
        offset: 459.67 / 1.8,
        ..unit(&["f", "degf", "fahrenheit", "degreesf"], 1.0 / 1.8)
    },
];

pub struct Quantity {
    pub names: &'static [&'static str],
    pub units: &'static [Unit],
    pub possible: RangeInclusive<f64>,
    /// Marks for a missing value that would be possible values too.
    pub fills: &'static [f64],
}

impl Quantity {
    pub const fn new(names: &'static [&'static str], units: &'static [Unit], possible: RangeInclusive<f64>) -> Self {
        Self {
            names,
            units,
            possible,
            fills: &[],
        }
    }

    pub fn unit(&self, text: &str) -> Option<&'static Unit> {
        let letters = text.to_lowercase().replace('¹', "1").replace(['℃'], "c");
        let letters: String = letters.chars().filter(char::is_ascii_alphanumeric).collect();
        let known = self
            .units
            .iter()
            .find(|unit| unit.spellings.contains(&letters.as_str()));
        known.or(self.units.first().filter(|_| !text.contains(char::is_alphanumeric)))
    }

    /// In the usual unit, and NaN for a fill value.
    pub fn value(&self, written: f64, unit: &Unit) -> f64 {
        let value = written * unit.scale + unit.offset;
        let is_fill = self.fills.contains(&written) || (!self.possible.contains(&value) && looks_like_fill(written));
        if is_fill { f64::NAN } else { value }
    }
}

/// Such as -9999, 999.9, -8888, the ends of 16 bits, or something vast.
fn looks_like_fill(value: f64) -> bool {
    let digits = value.abs().to_string().replace('.', "");
    let is_repeated = digits.len() > 1
        && ['8', '9']
            .iter()
            .any(|&digit| digits.chars().all(|other| other == digit));
    is_repeated || [32_767.0, 32_768.0, 65_535.0].contains(&value.abs()) || value.abs() >= 1e9
}
