//! CF NetCDF on the grid of targets, in the classic format that every reader opens.

use super::Provenance;
use super::columns::COLUMNS;
use crate::base::json::FORMAT;
use crate::motion::Status;
use crate::pipeline::tracking::Tracking;
use netcdf_writer::{NcAttrValue, NcFileBuilder, NcWriteOptions, Result, VariableId};
use std::io::Write;

const FILL: f32 = 9.969_21e36;

fn describe(file: &mut NcFileBuilder, variable: VariableId, attributes: &[(&str, &str)]) -> Result<()> {
    let mut present = attributes.iter().filter(|(_, text)| !text.is_empty());
    present.try_for_each(|&(name, text)| file.add_variable_attribute(variable, name, NcAttrValue::Chars(text.into())))
}

pub fn write(tracking: &Tracking, out: &mut dyn Write) -> Result<()> {
    let (vectors, grid, metadata) = (tracking.vectors(), tracking.motion.grid, &tracking.scene.middle().metadata);
    let (mut file, provenance) = (NcFileBuilder::new(), Provenance::of(tracking));
    file.add_attribute("format", NcAttrValue::Ints(vec![FORMAT as i32]))?;
    for (name, text) in [
        ("Conventions", "CF-1.8".to_owned()),
        ("title", format!("Motion vectors: {}", tracking.scene.title())),
        ("source", format!("Nephoscope {}", provenance.version)),
        ("history", provenance.command),
        ("settings", serde_json::Value::from(provenance.settings).to_string()),
        ("comment", "Rejected targets keep what was measured. Select status 0 for accepted vectors.".to_owned()),
    ] {
        file.add_attribute(name, NcAttrValue::Chars(text))?;
    }

    let dimensions = [file.add_dimension("y", grid.rows as u64)?, file.add_dimension("x", grid.columns as u64)?];
    let rows: Vec<f32> = vectors.iter().step_by(grid.columns).map(|vector| vector.y).collect();
    let columns: Vec<f32> = vectors[..grid.columns].iter().map(|vector| vector.x).collect();
    for (dimension, (name, what, values)) in dimensions.into_iter().zip([("y", "row", rows), ("x", "column", columns)])
    {
        let variable = file.add_variable::<f32>(name, &[dimension])?;
        describe(
            &mut file,
            variable,
            &[("long_name", &format!("image {what} of the target's centre")), ("units", "1")],
        )?;
        file.write_variable(variable, &values)?;
    }
    let mut coordinates = if vectors.iter().any(|vector| vector.lat.is_some()) { vec!["lat", "lon"] } else { vec![] };
    if let Some(time) = metadata.time {
        let variable = file.add_variable::<f64>("time", &[])?;
        describe(&mut file, variable, &[("standard_name", "time"), ("units", "seconds since 1970-01-01 00:00:00")])?;
        file.write_variable(variable, &[time.as_duration().as_secs_f64()])?;
        coordinates.push("time");
    }
    let coordinates = coordinates.join(" ");

    let status = file.add_variable::<i8>("status", &dimensions)?;
    let meanings = Status::ALL.map(Status::name).join(" ");
    describe(
        &mut file,
        status,
        &[("long_name", "first test failed"), ("flag_meanings", &meanings), ("coordinates", &coordinates)],
    )?;
    file.add_variable_attribute(
        status,
        "flag_values",
        NcAttrValue::Bytes(Status::ALL.map(|status| status as i8).into()),
    )?;
    file.write_variable(status, &vectors.iter().map(|vector| vector.status as i8).collect::<Vec<_>>())?;

    for column in COLUMNS.iter().filter(|column| vectors.iter().any(|v| (column.value)(v).is_some())) {
        let variable = file.add_variable::<f32>(column.name, &dimensions)?;
        file.set_variable_fill_value(variable, FILL)?;
        let attributes = [
            ("standard_name", column.standard_name.unwrap_or_default()),
            ("long_name", &column.long_name.replace('_', " ")),
            ("units", column.units.or(metadata.units.as_deref()).unwrap_or("1")),
            ("coordinates", if ["lat", "lon"].contains(&column.name) { "" } else { &coordinates }),
        ];
        describe(&mut file, variable, &attributes)?;
        file.write_variable(
            variable,
            &vectors.iter().map(|vector| (column.value)(vector).unwrap_or(FILL)).collect::<Vec<_>>(),
        )?;
    }
    file.write(out, NcWriteOptions::offset64()).map(drop)
}
