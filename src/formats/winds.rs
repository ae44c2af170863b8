//! Other winds to compare with: a CSV file, or any of our own exports.

use crate::base::csv_table::Table;
use crate::base::error::{Error, Result};
use crate::base::text::read_text;
use crate::geo::LatLon;
use serde_json::Value;
use std::path::Path;

/// The columns that are looked for, each under any of its names.
const COLUMNS: [&[&str]; 10] = [
    &["lat", "latitude"],
    &["lon", "longitude", "long"],
    &["x"],
    &["y"],
    &["u", "eastward_wind"],
    &["v", "northward_wind"],
    &["speed", "wind_speed"],
    &["direction", "wind_direction", "dir"],
    &["dx"],
    &["dy"],
];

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

/// Rows with a status other than ok are left out.
pub fn read(path: &Path) -> Result<Vec<ReferenceWind>> {
    let text = read_text(path)?;
    let rows = match text.trim_start().as_bytes() {
        [b'{', ..] => from_json(&text).map_err(|cause| Error::file(path, cause))?,
        [b'C', b'D', b'F', 1 | 2 | 5, ..] => from_netcdf(path).map_err(|cause| Error::file(path, cause))?,
        _ => from_csv(path, &text)?,
    };
    let winds: Vec<_> = rows.into_iter().filter_map(ReferenceWind::of).collect();
    if winds.is_empty() {
        let needed = "a row needs lat and lon (or x and y), and u and v (or speed and direction, or dx and dy)";
        return Err(Error::file(path, format!("it holds no wind: {needed}")));
    }
    Ok(winds)
}

fn from_csv(path: &Path, text: &str) -> Result<Vec<Row>> {
    let table = Table::parse(path, text, &["lat", "latitude", "x"])?;
    let column = |names: &&[&str]| table.has(names).then(|| table.numbers(names)).transpose();
    let (columns, statuses) = (
        COLUMNS.iter().map(column).collect::<Result<Vec<_>>>()?,
        table.texts(&["status"]),
    );
    let accepted = |&row: &usize| {
        statuses
            .as_ref()
            .is_none_or(|statuses| statuses[row].eq_ignore_ascii_case("ok"))
    };
    Ok(gather(&columns, accepted))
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
    let accepted = file["vectors"]
        .as_array()
        .into_iter()
        .flatten()
        .chain(features)
        .filter(|vector| vector["status"] == "ok");
    Ok(accepted
        .map(|vector| COLUMNS.map(|names| vector[names[0]].as_f64().unwrap_or(f64::NAN)))
        .collect())
}

fn from_netcdf(path: &Path) -> netcdf_reader::Result<Vec<Row>> {
    let file = netcdf_reader::NcFile::open(path)?;
    let values = |name: &str| {
        file.read_variable_masked(name)
            .map(|values| values.into_iter().collect::<Vec<f64>>())
    };
    let (status, x, y) = (values("status")?, values("x")?, values("y")?);
    let mut columns = COLUMNS.map(|names| values(names[0]).ok());
    columns[2] = Some(y.iter().flat_map(|_| &x).copied().collect());
    columns[3] = Some(y.iter().flat_map(|&y| x.iter().map(move |_| y)).collect());
    Ok(gather(&columns, |&row| status.get(row) == Some(&0.0)))
}
