//! CF NetCDF on the grid of targets, or along a list of them, in the classic format that every reader opens.

use super::Provenance;
use super::columns::COLUMNS;
use crate::base::json::FORMAT;
use crate::formats::ours::SOFTWARE;
use crate::pipeline::Tracking;
use crate::search::Targets;
use crate::winds::{Rows, Status};
use netcdf_writer::{DimensionId, NcAttrValue, NcFileBuilder, NcWriteOptions, Result, VariableId};
use rayon::prelude::*;
use std::io::Write;

/// NetCDF's own default.
pub const FILL: f32 = 9.969_21e36;
/// Each column is held twice while it is written.
pub const BYTES_PER_TARGET: usize = 2 * COLUMNS.len() * size_of::<f32>();
const ROWS_AT_ONCE: usize = 1 << 14;

pub fn describe(file: &mut NcFileBuilder, variable: VariableId, attributes: &[(&str, &str)]) -> Result<()> {
    let mut present = attributes.iter().filter(|(_, text)| !text.is_empty());
    present.try_for_each(|&(name, text)| file.add_variable_attribute(variable, name, NcAttrValue::Chars(text.into())))
}

/// Adds the targets' dimensions, and their `x` and `y`.
fn add_positions(file: &mut NcFileBuilder, targets: &Targets) -> Result<Vec<DimensionId>> {
    let (dimensions, along) = match targets.grid() {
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
            let list = file.add_dimension("target", targets.count() as u64)?;
            (vec![list], [(); 2].map(|()| (list, (0..targets.count()).step_by(1))))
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
                .map(|target| targets.centre(target)[axis] as f32)
                .collect::<Vec<_>>(),
        )?;
    }
    Ok(dimensions)
}

/// The values of each of [`COLUMNS`], from one pass over the table.
fn flat_columns(rows: Rows) -> Vec<Vec<f32>> {
    let mut columns = vec![Vec::with_capacity(rows.count()); COLUMNS.len()];
    let flat = |target: usize| -> [f32; COLUMNS.len()] {
        let vector = rows.vector(target);
        std::array::from_fn(|nth| (COLUMNS[nth].value)(&vector).unwrap_or(FILL))
    };
    for first in (0..rows.count()).step_by(ROWS_AT_ONCE) {
        let batch: Vec<_> = (first..rows.count().min(first + ROWS_AT_ONCE))
            .into_par_iter()
            .map(flat)
            .collect();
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
    let dimensions = add_positions(&mut file, rows.targets)?;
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
    let placed =
        |grid: &crate::search::Grid| super::grid_mapping::add(&mut file, tracking, rows.targets.centre(0), grid.step);
    let (coordinates, mapping) = (coordinates.join(" "), rows.targets.grid().map_or(Ok(""), placed)?);

    let status = file.add_variable::<i8>("status", &dimensions)?;
    let meanings = Status::ALL.map(Status::name).join(" ");
    describe(
        &mut file,
        status,
        &[
            ("long_name", "first test failed"),
            ("flag_meanings", &meanings),
            ("coordinates", &coordinates),
            ("grid_mapping", mapping),
        ],
    )?;
    file.add_variable_attribute(
        status,
        "flag_values",
        NcAttrValue::Bytes(Status::ALL.map(|status| status as i8).into()),
    )?;
    file.write_variable(
        status,
        &rows
            .verdicts
            .statuses
            .iter()
            .map(|&status| status as i8)
            .collect::<Vec<_>>(),
    )?;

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
    for (column, values) in COLUMNS.iter().zip(flat_columns(rows)) {
        let attributes = [
            ("standard_name", column.standard_name.unwrap_or_default()),
            ("long_name", &column.long_name.replace('_', " ")),
            ("units", column.units.or(metadata.units.as_deref()).unwrap_or("1")),
        ];
        add(column.name, &attributes, values)?;
    }
    for column in tracking.more_columns() {
        let values = column.values.iter().map(|value| value.get().unwrap_or(FILL)).collect();
        add(
            column.name,
            &[("long_name", column.long_name), ("units", column.units)],
            values,
        )?;
    }
    file.write(out, NcWriteOptions::offset64()).map(drop)
}
