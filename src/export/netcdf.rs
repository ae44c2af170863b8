//! CF NetCDF on the grid of targets, or along a list of them, in the classic format that every reader opens.

use super::Provenance;
use super::columns::{COLUMNS, LABELS};
use crate::base::json::FORMAT;
use crate::formats::ours::SOFTWARE;
use crate::pipeline::Tracking;
use crate::search::Grid;
use crate::winds::{Rows, Status};
use netcdf_writer::{DimensionId, NcAttrValue, NcFileBuilder, NcWriteOptions, Result, VariableId};
use rayon::prelude::*;
use std::io::Write;

/// NetCDF's own default.
pub const FILL: f32 = 9.969_21e36;
/// Each column is held twice while it is written.
pub const BYTES_PER_TARGET: usize = 2 * WIDTH * size_of::<f32>();
/// The numbers, and then the labels' places.
const WIDTH: usize = COLUMNS.len() + LABELS.len();
const NO_LABEL: i8 = -1;
const ROWS_AT_ONCE: usize = 1 << 14;

pub fn describe(file: &mut NcFileBuilder, variable: VariableId, attributes: &[(&str, &str)]) -> Result<()> {
    let mut present = attributes.iter().filter(|(_, text)| !text.is_empty());
    present.try_for_each(|&(name, text)| file.add_variable_attribute(variable, name, NcAttrValue::Chars(text.into())))
}

/// Adds the dimensions of the grid or, if there is none, of a list of the rows, and their `x` and `y`.
fn add_positions(
    file: &mut NcFileBuilder,
    rows: Rows,
    kept: &[usize],
    grid: Option<&Grid>,
) -> Result<Vec<DimensionId>> {
    let (dimensions, along) = match grid {
        Some(grid) => {
            let (y, x) = (
                file.add_dimension("y", grid.rows as u64)?,
                file.add_dimension("x", grid.columns as u64)?,
            );
            (
                vec![y, x],
                [
                    (y, (0..grid.count()).step_by(grid.columns)),
                    (x, (0..grid.columns).step_by(1)),
                ],
            )
        }
        None => {
            // The classic format's only empty dimension is the unlimited one.
            let list = if kept.is_empty() {
                file.add_unlimited_dimension("target")?
            } else {
                file.add_dimension("target", kept.len() as u64)?
            };
            (vec![list], [(); 2].map(|()| (list, (0..kept.len()).step_by(1))))
        }
    };
    for ((dimension, along), (name, what, axis)) in along.into_iter().zip([("y", "row", 1), ("x", "column", 0)]) {
        let variable = file.add_variable::<f32>(name, &[dimension])?;
        describe(
            file,
            variable,
            &[
                ("long_name", &format!("image {what} of the target's centre")),
                ("units", "1"),
            ],
        )?;
        file.write_variable(
            variable,
            &along
                .map(|nth| rows.position(kept[nth])[axis] as f32)
                .collect::<Vec<_>>(),
        )?;
    }
    Ok(dimensions)
}

/// The values of each of [`COLUMNS`] and [`LABELS`], from one pass over the table.
fn flat_columns(rows: Rows, kept: &[usize]) -> Vec<Vec<f32>> {
    let mut columns: Vec<_> = (0..WIDTH).map(|_| Vec::with_capacity(kept.len())).collect();
    let flat = |&row: &usize| -> [f32; WIDTH] {
        let vector = rows.row(row);
        let of_label = |nth: usize| (LABELS[nth - COLUMNS.len()].place)(&vector).map(|place| place as f32);
        std::array::from_fn(|nth| {
            COLUMNS
                .get(nth)
                .map_or_else(|| of_label(nth), |column| (column.value)(&vector))
                .unwrap_or(FILL)
        })
    };
    for some in kept.chunks(ROWS_AT_ONCE) {
        let batch: Vec<_> = some.par_iter().map(flat).collect();
        columns
            .iter_mut()
            .enumerate()
            .for_each(|(nth, column)| column.extend(batch.iter().map(|row| row[nth])));
    }
    columns
}

pub fn describe_file(file: &mut NcFileBuilder, tracking: &Tracking, comment: &str) -> Result<()> {
    let provenance = Provenance::of(tracking);
    file.add_attribute("format", NcAttrValue::Ints(vec![FORMAT as i32]))?;
    for (name, text) in [
        ("Conventions", "CF-1.8".to_owned()),
        ("title", format!("Motion vectors: {}", tracking.scene.title())),
        ("source", format!("{SOFTWARE} {}", provenance.version)),
        ("history", provenance.command),
        ("settings", serde_json::Value::from(provenance.settings).to_string()),
        ("comment", comment.to_owned()),
    ] {
        file.add_attribute(name, NcAttrValue::Chars(text))?;
    }

    Ok(())
}

pub fn write(tracking: &Tracking, out: &mut dyn Write) -> Result<()> {
    let (rows, metadata, mut file) = (tracking.rows(), &tracking.scene.middle().metadata, NcFileBuilder::new());
    describe_file(
        &mut file,
        tracking,
        "Rejected targets keep what was measured. Select status 0 for accepted vectors.",
    )?;
    let (kept, is_split) = (super::flat_rows(tracking), rows.legs.layers.is_some());
    let grid = rows
        .targets
        .grid()
        .filter(|_| !is_split && !tracking.settings.stages.quality.exporting.only_ok);
    let dimensions = add_positions(&mut file, rows, &kept, grid)?;
    let is_placed = rows.winds.places.iter().any(|place| place.lat_lon.get().is_some());
    let mut coordinates = if is_placed { vec!["lat", "lon"] } else { vec![] };
    if let Some(time) = metadata.time {
        let variable = file.add_variable::<f64>("time", &[])?;
        describe(
            &mut file,
            variable,
            &[
                ("standard_name", "time"),
                ("units", "seconds since 1970-01-01 00:00:00"),
            ],
        )?;
        file.write_variable(variable, &[time.as_duration().as_secs_f64()])?;
        coordinates.push("time");
    }
    let placed = |grid: &Grid| super::grid_mapping::add(&mut file, tracking, rows.targets.centre(0), grid.step);
    let (coordinates, mapping) = (coordinates.join(" "), grid.map_or(Ok(""), placed)?);
    let mut add_flags = |name: &str, long_name: &str, meanings: &[&str], first: i8, values: Vec<i8>| {
        let variable = file.add_variable::<i8>(name, &dimensions)?;
        if values.contains(&NO_LABEL) {
            file.set_variable_fill_value(variable, NO_LABEL)?;
        }
        let about = [
            ("long_name", long_name),
            ("flag_meanings", &meanings.join(" ")),
            ("coordinates", &coordinates),
            ("grid_mapping", mapping),
        ];
        describe(&mut file, variable, &about)?;
        file.add_variable_attribute(
            variable,
            "flag_values",
            NcAttrValue::Bytes((first..).take(meanings.len()).collect()),
        )?;
        file.write_variable(variable, &values)
    };
    let statuses = kept.iter().map(|&row| rows.verdicts.statuses[row] as i8).collect();
    add_flags(
        "status",
        "first test failed",
        &Status::ALL.map(Status::name),
        0,
        statuses,
    )?;
    if is_split {
        let layers = kept.iter().map(|&row| 1 + i8::from(row >= rows.count())).collect();
        add_flags(
            "layer",
            "which of its box's motions it is",
            &["first", "second"],
            1,
            layers,
        )?;
    }
    let mut columns = flat_columns(rows, &kept);
    for (label, places) in LABELS
        .iter()
        .zip(columns.split_off(COLUMNS.len()))
        .filter(|(_, places)| places.iter().any(|&place| place != FILL))
    {
        let places = places
            .into_iter()
            .map(|place| if place == FILL { NO_LABEL } else { place as i8 });
        add_flags(label.name, label.long_name, label.names, 0, places.collect())?;
    }

    let mut add = |name: &str, attributes: &[(&str, &str)], values: Vec<f32>| {
        if values.iter().all(|&value| value == FILL) {
            return Ok(());
        }
        let variable = file.add_variable::<f32>(name, &dimensions)?;
        file.set_variable_fill_value(variable, FILL)?;
        describe(&mut file, variable, attributes)?;
        if !["lat", "lon"].contains(&name) {
            describe(
                &mut file,
                variable,
                &[("coordinates", &coordinates), ("grid_mapping", mapping)],
            )?;
        }
        file.write_variable(variable, &values)
    };
    for (column, values) in COLUMNS.iter().zip(columns) {
        let attributes = [
            ("standard_name", column.standard_name.unwrap_or_default()),
            ("long_name", &column.long_name.replace('_', " ")),
            ("units", column.units.or(metadata.units.as_deref()).unwrap_or("1")),
        ];
        add(column.name, &attributes, values)?;
    }
    for column in tracking.more_columns() {
        let values = kept
            .iter()
            .map(|&row| column.values[row].get().unwrap_or(FILL))
            .collect();
        add(
            column.name,
            &[("long_name", column.long_name), ("units", column.units)],
            values,
        )?;
    }
    file.write(out, NcWriteOptions::offset64()).map(drop)
}
