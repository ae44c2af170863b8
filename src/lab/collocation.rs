//! Sets a result against reference winds: a CSV file, or any of our own exports.

use crate::base::csv_table::Table;
use crate::base::error::{Error, Result};
use crate::base::plane::{distance, length};
use crate::base::statistics::three_figures;
use crate::base::text::read_text;
use crate::geo::LatLon;
use crate::pipeline::tracking::Tracking;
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

#[derive(Debug, Clone)]
pub struct ReferenceWinds(Vec<Row>);

#[derive(Debug, Clone)]
pub struct Collocation {
    pub offered: usize,
    /// Ours, then the reference's.
    pub pairs: Vec<[[f32; 2]; 2]>,
    pub units: &'static str,
}

impl ReferenceWinds {
    /// Rows with a status other than ok are left out.
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let rows = match text.trim_start().as_bytes() {
            [b'{', ..] => from_json(&text).map_err(|cause| Error::file(path, cause))?,
            [b'C', b'D', b'F', 1 | 2 | 5, ..] => from_netcdf(path).map_err(|cause| Error::file(path, cause))?,
            _ => from_csv(path, &text)?,
        };
        let has = |row: &Row, pairs: &[usize]| pairs.iter().any(|&n| row[n].is_finite() && row[n + 1].is_finite());
        let rows: Vec<Row> = rows.into_iter().filter(|row| has(row, &[0, 2]) && has(row, &[4, 6, 8])).collect();
        let needed = "it holds no wind: a row needs lat and lon (or x and y), and u and v (or speed and direction, or dx and dy)";
        if rows.is_empty() { Err(Error::file(path, needed)) } else { Ok(Self(rows)) }
    }

    /// Each reference wind is paired with the target nearest to it, if that was accepted and is within a step.
    pub fn collocate(&self, tracking: &Tracking) -> Collocation {
        let known = |a: f64, b: f64| (a.is_finite() && b.is_finite()).then_some([a, b]);
        let wind = |&[.., u, v, speed, direction, _, _]: &Row| {
            known(u, v).or(known(-speed * direction.to_radians().sin(), -speed * direction.to_radians().cos()))
        };
        let in_winds = tracking.scales.has_winds() && self.0.iter().any(|row| wind(row).is_some());
        let pair = |row: &Row| {
            let position = match tracking.scene.navigation().zip(known(row[0], row[1])) {
                Some((navigation, [lat, lon])) => navigation.pixel(LatLon { lat, lon })?,
                None => known(row[2], row[3])?,
            };
            let vector = &tracking.vectors()[tracking.motion.nearest(position)];
            let is_near = f64::from(distance([vector.x, vector.y], position.map(|at| at as f32)))
                <= tracking.motion.grid.step as f64;
            let (ours, theirs) =
                if in_winds { (vector.wind()?, wind(row)?) } else { (vector.displacement()?, known(row[8], row[9])?) };
            (vector.is_ok() && is_near).then(|| [ours, theirs.map(|part| part as f32)])
        };
        Collocation {
            offered: self.0.len(),
            pairs: self.0.iter().filter_map(pair).collect(),
            units: if in_winds { "m/s" } else { "px" },
        }
    }
}

fn from_csv(path: &Path, text: &str) -> Result<Vec<Row>> {
    let table = Table::parse(path, text, &["lat", "latitude", "x"])?;
    let column = |names: &&[&str]| table.has(names).then(|| table.numbers(names)).transpose();
    let (columns, statuses) = (COLUMNS.iter().map(column).collect::<Result<Vec<_>>>()?, table.texts(&["status"]));
    let accepted = |&row: &usize| statuses.as_ref().is_none_or(|statuses| statuses[row].eq_ignore_ascii_case("ok"));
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
    let features = file["features"].as_array().into_iter().flatten().map(|feature| &feature["properties"]);
    let accepted =
        file["vectors"].as_array().into_iter().flatten().chain(features).filter(|vector| vector["status"] == "ok");
    Ok(accepted.map(|vector| COLUMNS.map(|names| vector[names[0]].as_f64().unwrap_or(f64::NAN))).collect())
}

fn from_netcdf(path: &Path) -> netcdf_reader::Result<Vec<Row>> {
    let file = netcdf_reader::NcFile::open(path)?;
    let values = |name: &str| file.read_variable_masked(name).map(|values| values.into_iter().collect::<Vec<f64>>());
    let (status, x, y) = (values("status")?, values("x")?, values("y")?);
    let mut columns = COLUMNS.map(|names| values(names[0]).ok());
    columns[2] = Some(y.iter().flat_map(|_| &x).copied().collect());
    columns[3] = Some(y.iter().flat_map(|&y| x.iter().map(move |_| y)).collect());
    Ok(gather(&columns, |&row| status.get(row) == Some(&0.0)))
}

impl Collocation {
    pub fn rows(&self) -> Vec<(&'static str, String)> {
        let mean = |of: fn([f32; 2], [f32; 2]) -> f32| {
            self.pairs.iter().map(|&[ours, theirs]| f64::from(of(ours, theirs))).sum::<f64>() / self.pairs.len() as f64
        };
        let with_units = |value: f64| {
            if value.is_finite() { format!("{} {}", three_figures(value), self.units) } else { "-".into() }
        };
        vec![
            ("Collocated", format!("{} of {}", self.pairs.len(), self.offered)),
            ("Speed bias", with_units(mean(|ours, theirs| length(ours) - length(theirs)))),
            ("Mean vector difference", with_units(mean(distance))),
            ("RMS vector difference", with_units(mean(|ours, theirs| distance(ours, theirs).powi(2)).sqrt())),
        ]
    }
}
