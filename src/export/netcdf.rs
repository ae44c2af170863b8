//! The vectors by CF's conventions, on the grid of targets or along a list of them.

use super::Provenance;
use super::columns::{COLUMNS, LABELS};
use crate::base::json::FORMAT;
use crate::formats::document::{Array, Attribute, Document, NO_FLAG, Values};
use crate::formats::ours::SOFTWARE;
use crate::pipeline::Tracking;
use crate::search::Grid;
use crate::winds::{Rows, Status};
use rayon::prelude::*;

/// Each column is held twice while it is written.
pub const BYTES_PER_TARGET: usize = 2 * WIDTH * size_of::<f32>();
pub const UNIX_SECONDS: &str = "seconds since 1970-01-01 00:00:00";
/// The numbers, and then the labels' places.
const WIDTH: usize = COLUMNS.len() + LABELS.len();
const ROWS_PER_TASK: usize = 1 << 10;

/// What becomes of a column that has no value at all.
#[derive(Clone, Copy, PartialEq)]
pub enum Empty {
    LeftOut,
    /// So that all the results of a sequence have the same variables.
    Kept,
}

/// Adds the dimensions of the grid or, if there is none, of a list of the rows, and their `x` and `y`.
fn add_positions(document: &mut Document, rows: Rows, kept: &[usize], grid: Option<&Grid>) -> Vec<&'static str> {
    let (dimensions, along) = match grid {
        Some(grid) => (
            vec![("y", grid.rows), ("x", grid.columns)],
            [
                ("y", (0..grid.count()).step_by(grid.columns)),
                ("x", (0..grid.columns).step_by(1)),
            ],
        ),
        None => (
            vec![("target", kept.len())],
            [(); 2].map(|()| ("target", (0..kept.len()).step_by(1))),
        ),
    };
    for ((dimension, along), (name, what, axis)) in along.into_iter().zip([("y", "row", 1), ("x", "column", 0)]) {
        let values = along.map(|nth| rows.position(kept[nth])[axis] as f32).collect();
        let long_name = format!("image {what} of the target's centre");
        let array = Array::new(name, &[dimension], Values::Floats(values));
        document
            .arrays
            .push(array.described(&[("long_name", &long_name), ("units", "1")]));
    }
    document.dimensions = dimensions.iter().map(|&(name, size)| (name.into(), size)).collect();
    dimensions.into_iter().map(|(name, _)| name).collect()
}

/// The values of each of [`COLUMNS`] and [`LABELS`], from one pass over the table.
fn flat_columns(rows: Rows, kept: &[usize]) -> Vec<Vec<f32>> {
    let mut columns: Vec<_> = (0..WIDTH).map(|_| vec![0.0; kept.len()]).collect();
    let mut pieces: Vec<_> = columns.iter_mut().map(|all| all.chunks_mut(ROWS_PER_TASK)).collect();
    let with_pieces = |some| (some, pieces.iter_mut().flat_map(Iterator::next).collect());
    let tasks: Vec<(&[usize], Vec<&mut [f32]>)> = kept.chunks(ROWS_PER_TASK).map(with_pieces).collect();
    tasks.into_par_iter().for_each(|(some, mut pieces)| {
        for (nth, &row) in some.iter().enumerate() {
            let vector = rows.row(row);
            let numbers = COLUMNS.iter().map(|column| (column.value)(&vector));
            let places = LABELS.iter().map(|label| Some((label.place)(&vector)? as f32));
            for (piece, value) in pieces.iter_mut().zip(numbers.chain(places)) {
                piece[nth] = value.unwrap_or(f32::NAN);
            }
        }
    });
    columns
}

/// With nothing yet but what says how the result was made.
pub fn document_about(tracking: &Tracking, comment: &str) -> Document {
    let provenance = Provenance::of(tracking);
    let texts = [
        ("Conventions", "CF-1.8".to_owned()),
        ("title", format!("Motion vectors: {}", tracking.scene.title())),
        ("source", format!("{SOFTWARE} {}", provenance.version)),
        ("history", provenance.command),
        ("settings", serde_json::Value::from(provenance.settings).to_string()),
        ("comment", comment.to_owned()),
    ];
    let mut attributes = vec![("format".into(), Attribute::Ints(vec![FORMAT as i32]))];
    attributes.extend(texts.map(|(name, text)| (name.into(), Attribute::Text(text))));
    Document {
        attributes,
        ..Document::default()
    }
}

fn flags(name: &str, long_name: &str, meanings: &[&str], first: i8, values: Vec<i8>) -> Array {
    let may_have_gaps = values.contains(&NO_FLAG);
    let texts = [("long_name", long_name), ("flag_meanings", &meanings.join(" "))];
    let mut array = Array::new(name, &[], Values::Bytes(values)).described(&texts);
    let flag_values = Attribute::Bytes((first..).take(meanings.len()).collect());
    array.attributes.push(("flag_values".into(), flag_values));
    Array { may_have_gaps, ..array }
}

/// A value for each of the rows. They are given their dimensions afterwards.
fn arrays_of(tracking: &Tracking, kept: &[usize], empty: Empty) -> Vec<Array> {
    let rows = tracking.rows();
    let is_wanted = |values: &[f32]| empty == Empty::Kept || values.iter().any(|value| !value.is_nan());
    let (statuses, names) = (&rows.verdicts.statuses, Status::ALL.map(Status::name));
    let statuses = kept.iter().map(|&row| statuses[row] as i8).collect();
    let mut arrays = vec![flags("status", "first test failed", &names, 0, statuses)];
    if rows.legs.layers.is_some() {
        let layers = kept.iter().map(|&row| 1 + i8::from(row >= rows.count())).collect();
        let long_name = "which of its box's motions it is";
        arrays.push(flags("layer", long_name, &["first", "second"], 1, layers));
    }
    let mut columns = flat_columns(rows, kept);
    let labels = LABELS.iter().zip(columns.split_off(COLUMNS.len()));
    for (label, places) in labels.filter(|(_, places)| is_wanted(places)) {
        let flag = |place: f32| if place.is_nan() { NO_FLAG } else { place as i8 };
        let places = places.into_iter().map(flag).collect();
        arrays.push(flags(label.name, label.long_name, label.names, 0, places));
    }
    let image_units = tracking.scene.middle().metadata.units.as_deref();
    for (column, values) in COLUMNS.iter().zip(columns).filter(|(_, values)| is_wanted(values)) {
        arrays.push(Array::with_gaps(column.name, &[], values).described(&[
            ("standard_name", column.standard_name.unwrap_or_default()),
            ("long_name", &column.long_name.replace('_', " ")),
            ("units", column.units.or(image_units).unwrap_or("1")),
        ]));
    }
    for column in tracking.more_columns() {
        let value = |&row: &usize| column.values[row].get().unwrap_or(f32::NAN);
        let values: Vec<f32> = kept.iter().map(value).collect();
        if is_wanted(&values) {
            let texts = [("long_name", column.long_name), ("units", column.units)];
            arrays.push(Array::with_gaps(column.name, &[], values).described(&texts));
        }
    }
    arrays
}

pub fn vectors(tracking: &Tracking, empty: Empty) -> Document {
    let comment = "Rejected targets keep what was measured. Select status 0 for accepted vectors.";
    let mut document = document_about(tracking, comment);
    let (rows, kept) = (tracking.rows(), super::flat_rows(tracking));
    let is_list = rows.legs.layers.is_some() || tracking.settings.stages.quality.exporting.only_ok;
    let grid = rows.targets.grid().filter(|_| !is_list);
    let dimensions = add_positions(&mut document, rows, &kept, grid);
    let arrays = arrays_of(tracking, &kept, empty);
    let is_place = |array: &Array| ["lat", "lon"].contains(&&*array.name);
    let places = arrays.iter().filter(|array| is_place(array));
    let mut coordinates: Vec<&str> = places.map(|array| &*array.name).collect();
    if let Some(time) = tracking.scene.middle().metadata.time {
        let time = Array::new("time", &[], Values::Doubles(vec![time.as_duration().as_secs_f64()]));
        let texts = [("standard_name", "time"), ("units", UNIX_SECONDS)];
        document.arrays.push(time.described(&texts));
        coordinates.push("time");
    }
    let coordinates = coordinates.join(" ");
    let placed = |grid: &Grid| super::grid_mapping::add(&mut document, tracking, rows.targets.centre(0), grid.step);
    let mapping = grid.map_or("", placed);
    for mut array in arrays {
        array.dimensions = dimensions.iter().map(|&name| name.into()).collect();
        document.arrays.push(match is_place(&array) {
            true => array.described(&[("grid_mapping", mapping)]),
            false => array.described(&[("coordinates", &coordinates), ("grid_mapping", mapping)]),
        });
    }
    document
}
