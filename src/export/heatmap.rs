//! A value at every pixel, as an array of the frame's shape.

use super::netcdf::{FILL, describe, describe_file};
use super::{Kind, grid_mapping};
use crate::base::atomic;
use crate::base::error::{Error, Result};
use crate::formats::ours::NPY_HEADER_BYTES;
use crate::pipeline::{Heatmap, Measure, Tracking};
use netcdf_writer::{NcFileBuilder, NcWriteOptions};
use std::io::Write;
use std::path::Path;

/// Which format a heatmap's file asks for.
pub fn heatmap_kind(path: &Path) -> Result<Kind> {
    match path
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
        .as_str()
    {
        "npy" => Ok(Kind::Npy),
        "nc" => Ok(Kind::NETCDF),
        "png" => Ok(Kind::Png),
        _ if atomic::is_standard_output(path) => Ok(Kind::Npy),
        _ => Err(Error::Settings(format!(
            "{}: a heatmap's name ends in .npy, .nc or .png",
            path.display()
        ))),
    }
}

/// Its header is padded to a length by which this program knows its own.
pub fn write_npy(heatmap: &Heatmap, path: &Path) -> Result<()> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    let [width, height] = heatmap.size;
    let fields = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({height}, {width}), }}");
    atomic::write(path, |out| {
        out.write_all(&[MAGIC, &NPY_HEADER_BYTES.to_le_bytes()].concat())?;
        writeln!(out, "{fields:0$}", usize::from(NPY_HEADER_BYTES) - 1)?;
        heatmap
            .values
            .chunks(width)
            .try_for_each(|row| out.write_all(&row.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>()))
    })
}

pub fn write_netcdf(tracking: &Tracking, measure: Measure, heatmap: &Heatmap, path: &Path) -> Result<()> {
    atomic::write(path, |out| {
        netcdf(tracking, measure, heatmap, out).map_err(std::io::Error::other)
    })
}

fn netcdf(tracking: &Tracking, measure: Measure, heatmap: &Heatmap, out: &mut dyn Write) -> netcdf_writer::Result<()> {
    let (mut file, mut dimensions) = (NcFileBuilder::new(), Vec::new());
    let comment = "The box that starts at (x, y) is stored at (x + sbox / 2, y + sbox / 2), rounded down.";
    describe_file(&mut file, tracking, comment)?;
    for (name, what, count) in [
        ("y", "image row", heatmap.size[1]),
        ("x", "image column", heatmap.size[0]),
    ] {
        let dimension = file.add_dimension(name, count as u64)?;
        let variable = file.add_variable::<f32>(name, &[dimension])?;
        describe(&mut file, variable, &[("long_name", what), ("units", "1")])?;
        file.write_variable(variable, &(0..count).map(|at| at as f32).collect::<Vec<_>>())?;
        dimensions.push(dimension);
    }
    let ((name, long_name), mapping) = (measure.describe(), grid_mapping::add(&mut file, tracking, [0.0; 2], 1)?);
    let variable = file.add_variable::<f32>(name, &dimensions)?;
    file.set_variable_fill_value(variable, FILL)?;
    describe(
        &mut file,
        variable,
        &[("long_name", long_name), ("units", "1"), ("grid_mapping", mapping)],
    )?;
    let filled: Vec<f32> = heatmap
        .values
        .iter()
        .map(|&value| if value.is_nan() { FILL } else { value })
        .collect();
    file.write_variable(variable, &filled)?;
    file.write(out, NcWriteOptions::offset64()).map(drop)
}
