//! Other winds to compare with: a CSV file, or any of our own exports.

use crate::base::csv_table::Table;
use crate::base::error::{Error, Result};
use crate::base::quantity::{BEARINGS, LATITUDES, LONGITUDES, PIXELS, Quantity, SPEEDS};
use crate::base::text::{read_small, to_text};
use crate::geo::LatLon;
use crate::image::raster::MAX_SIDE;
use serde_json::Value;
use std::path::Path;

/// Past any wind on the Earth, in m/s.
const FASTEST: f64 = 200.0;
const WIDEST: f64 = MAX_SIDE as f64;
const FARTHEST_PX: f64 = 900.0;
const WIND_FILLS: &[f64] = &[-99.0, -99.9, -99.99, 99.9, 99.99];

const COLUMNS: [Quantity; 10] = [
    Quantity::new(&["lat", "latitude"], LATITUDES, -90.0..=90.0),
    Quantity::new(&["lon", "longitude", "long"], LONGITUDES, -360.0..=360.0),
    Quantity::new(&["x"], PIXELS, -1.0..=WIDEST),
    Quantity::new(&["y"], PIXELS, -1.0..=WIDEST),
    Quantity {
        fills: WIND_FILLS,
        ..Quantity::new(&["u", "eastward_wind"], SPEEDS, -FASTEST..=FASTEST)
    },
    Quantity {
        fills: WIND_FILLS,
        ..Quantity::new(&["v", "northward_wind"], SPEEDS, -FASTEST..=FASTEST)
    },
    Quantity {
        fills: WIND_FILLS,
        ..Quantity::new(&["speed", "wind_speed"], SPEEDS, 0.0..=FASTEST)
    },
    Quantity::new(&["direction", "wind_direction", "dir"], BEARINGS, -360.0..=360.0),
    Quantity::new(&["dx"], PIXELS, -FARTHEST_PX..=FARTHEST_PX),
    Quantity::new(&["dy"], PIXELS, -FARTHEST_PX..=FARTHEST_PX),
];
const NEEDED: &str = "a row needs lat and lon (or x and y), and u and v (or speed and direction, or dx and dy)";

/// A value for each of [`COLUMNS`], NaN where there is none.
type Row = [f64; COLUMNS.len()];

/// It has a place or a pixel, and a wind or a displacement.
#[derive(Debug, Clone, Copy)]
pub struct ReferenceWind {
    pub place: Option<LatLon>,
    pub pixel: Option<[f64; 2]>,
    /// Eastward and northward, in m/s.
    pub wind: Option<[f64; 2]>,
    /// In pixels.
    pub displacement: Option<[f64; 2]>,
}

impl ReferenceWind {
    fn of([lat, lon, x, y, u, v, speed, direction, dx, dy]: Row) -> Option<Self> {
        let known = |a: f64, b: f64| (a.is_finite() && b.is_finite()).then_some([a, b]);
        let (sin, cos) = direction.to_radians().sin_cos();
        let (place, pixel) = (known(lat, lon).map(|[lat, lon]| LatLon { lat, lon }), known(x, y));
        let (wind, displacement) = (known(u, v).or(known(-speed * sin, -speed * cos)), known(dx, dy));
        let is_whole = (place.is_some() || pixel.is_some()) && (wind.is_some() || displacement.is_some());
        is_whole.then_some(Self {
            place,
            pixel,
            wind,
            displacement,
        })
    }
}

pub struct References {
    pub winds: Vec<ReferenceWind>,
    /// About the rows of a table that were left out.
    pub notes: Vec<String>,
}

/// Rows with a status other than ok are left out.
pub fn read(path: &Path) -> Result<References> {
    let (bytes, mut notes) = (read_small(path)?, Vec::new());
    let rows = if let [b'C', b'D', b'F', 1 | 2 | 5, ..] = bytes[..] {
        from_netcdf(&bytes).map_err(|cause| Error::file(path, cause))?
    } else {
        let text = to_text(path, &bytes)?;
        match text.trim_start().starts_with('{') {
            true => from_json(&text).map_err(|cause| Error::file(path, cause))?,
            false => from_csv(path, &text, &mut notes)?,
        }
    };
    let winds: Vec<_> = rows.into_iter().filter_map(ReferenceWind::of).collect();
    if winds.is_empty() {
        let notes: String = notes.iter().map(|note| format!("\n{note}")).collect();
        return Err(Error::file(path, format!("it holds no wind: {NEEDED}{notes}")));
    }
    Ok(References { winds, notes })
}

fn from_csv(path: &Path, text: &str, notes: &mut Vec<String>) -> Result<Vec<Row>> {
    let [lat, _, x, ..] = &COLUMNS;
    let mut table = Table::parse(path, text, &[lat, x], &COLUMNS.each_ref())?;
    // Beside latitudes, an `x` may well be a map's metres, and is not needed.
    let is_read = |quantity: &Quantity| !(table.has(lat) && ["x", "y"].contains(&quantity.names[0]));
    let column = |quantity: &Quantity| match table.has(quantity).then(|| table.numbers(quantity)) {
        Some(Err(_)) if !is_read(quantity) => Ok(None),
        numbers => numbers.transpose(),
    };
    let mut rows = gather(&COLUMNS.iter().map(column).collect::<Result<Vec<_>>>()?, |_| true);
    let statuses = table.texts("status");
    let (mut rejected, mut impossible, mut incomplete) = (Vec::new(), Vec::new(), Vec::new());
    for (nth, row) in rows.iter_mut().enumerate() {
        let was_whole = ReferenceWind::of(*row).is_some();
        for (value, quantity) in row.iter_mut().zip(&COLUMNS) {
            *value = if quantity.possible.contains(value) {
                *value
            } else {
                f64::NAN
            };
        }
        if statuses
            .as_ref()
            .is_some_and(|statuses| !statuses[nth].eq_ignore_ascii_case("ok"))
        {
            *row = [f64::NAN; _];
            rejected.push(nth);
        } else if ReferenceWind::of(*row).is_none() {
            if was_whole { &mut impossible } else { &mut incomplete }.push(nth);
        }
    }
    table.note_left_out(&rejected, "the status is not ok");
    table.note_left_out(&impossible, "a value is impossible");
    table.note_left_out(&incomplete, "a value is missing, or is a fill value");
    *notes = table.notes;
    Ok(rows)
}

fn gather(columns: &[Option<Vec<f64>>], is_wanted: impl Fn(&usize) -> bool) -> Vec<Row> {
    let count = columns.iter().flatten().map(Vec::len).min().unwrap_or(0);
    (0..count)
        .filter(is_wanted)
        .map(|row| std::array::from_fn(|n| columns[n].as_ref().map_or(f64::NAN, |column| column[row])))
        .collect()
}

fn from_json(text: &str) -> serde_json::Result<Vec<Row>> {
    let file: Value = serde_json::from_str(text)?;
    let features = file["features"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|feature| &feature["properties"]);
    let vectors = file["vectors"].as_array().into_iter().flatten().chain(features);
    let row = |vector: &Value| COLUMNS.map(|column| vector[column.names[0]].as_f64().unwrap_or(f64::NAN));
    Ok(vectors.filter(|vector| vector["status"] == "ok").map(row).collect())
}

fn from_netcdf(bytes: &[u8]) -> netcdf_reader::Result<Vec<Row>> {
    let file = netcdf_reader::NcFile::from_bytes(bytes)?;
    let values = |name: &str| {
        file.read_variable_masked(name)
            .map(|values| values.into_iter().collect::<Vec<f64>>())
    };
    let (status, x, y) = (values("status")?, values("x")?, values("y")?);
    let mut columns = COLUMNS.map(|column| values(column.names[0]).ok());
    columns[2] = Some(y.iter().flat_map(|_| &x).copied().collect());
    columns[3] = Some(y.iter().flat_map(|&y| x.iter().map(move |_| y)).collect());
    Ok(gather(&columns, |&row| status.get(row) == Some(&0.0)))
}
