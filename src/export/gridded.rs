//! Variables on a regular grid over the frame: a heatmap, a field, a mean or a nowcast.

use super::netcdf::document_about;
use super::{Cells, command_line, grid_mapping};
use crate::base::atomic;
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::formats::document::{Array, Document};
use crate::formats::ours::NPY_HEADER_BYTES;
use crate::pipeline::Tracking;
use serde_json::Value;
use std::io::Write;
use std::path::Path;

pub struct Variable {
    pub name: String,
    pub long_name: String,
    /// In UDUNITS spelling.
    pub units: String,
    /// By time, then by row. NaN where there is none.
    pub values: Vec<f32>,
}

impl Variable {
    pub fn new(name: &str, units: &str, long_name: &str, values: Vec<f32>) -> Self {
        Self {
            name: name.into(),
            long_name: long_name.into(),
            units: units.into(),
            values,
        }
    }
}

pub struct Gridded<'a> {
    /// The result that it comes from.
    pub tracking: &'a Tracking,
    pub comment: String,
    /// Columns and rows, the first cell's centre in the image, and the pixels to the next.
    pub size: [usize; 2],
    pub first: [f64; 2],
    pub step: usize,
    /// Whether NetCDF's `x` and `y` are the map's where they can be, and not columns and rows.
    pub has_map_axes: bool,
    /// Their units and their values, if the variables have a dimension of time.
    pub times: Option<(String, Vec<f64>)>,
    pub variables: Vec<Variable>,
}

impl<'a> Gridded<'a> {
    pub fn of_pixels(tracking: &'a Tracking, comment: &str, variables: Vec<Variable>) -> Self {
        let size = tracking.scene.middle().size();
        Self {
            tracking,
            comment: comment.into(),
            size,
            first: [0.0; 2],
            step: 1,
            has_map_axes: true,
            times: None,
            variables,
        }
    }

    fn position(&self, axis: usize, nth: usize) -> f64 {
        self.first[axis] + (nth * self.step) as f64
    }

    /// A row for each cell.
    pub fn rows(&self) -> Vec<Cells> {
        let row = |cell: usize| {
            let place = [
                ("x", self.position(0, cell % self.size[0])),
                ("y", self.position(1, cell / self.size[0])),
            ];
            let values = self
                .variables
                .iter()
                .map(|variable| (variable.name.clone(), Value::from(variable.values[cell])));
            place
                .into_iter()
                .map(|(name, at)| (name.to_owned(), at.into()))
                .chain(values)
                .collect()
        };
        (0..self.size[0] * self.size[1]).map(row).collect()
    }

    pub fn write_csv(&self, path: &Path) -> Result<()> {
        super::table::write_with_command(path, self.rows(), command_line(self.tracking))
    }

    pub fn write_netcdf(self, path: &Path) -> Result<()> {
        let bytes: usize = self
            .variables
            .iter()
            .map(|variable| size_of_val(&variable.values[..]))
            .sum();
        drop(memory::claim(bytes as u64, "writing it").map_err(|why| Error::file(path, why))?);
        atomic::write(path, |out| self.into_document().write_netcdf(out))
    }

    /// Each cell's latitude and longitude, for a grid that no mapping describes.
    fn places(&self) -> Option<[Array; 2]> {
        let (navigation, columns) = (self.tracking.scene.navigation()?, self.size[0]);
        let place = |cell: usize| {
            let place = navigation.locate([self.position(0, cell % columns), self.position(1, cell / columns)]);
            place.map_or((f32::NAN, f32::NAN), |place| (place.lat as f32, place.lon as f32))
        };
        let (lats, lons) = (0..columns * self.size[1]).map(place).unzip();
        let array = |name: &str, standard_name: &str, units: &str, values: Vec<f32>| {
            Array::with_gaps(name, &["y", "x"], values).described(&[("standard_name", standard_name), ("units", units)])
        };
        Some([
            array("lat", "latitude", "degrees_north", lats),
            array("lon", "longitude", "degrees_east", lons),
        ])
    }

    pub fn into_document(self) -> Document {
        let (mut document, mut dimensions) = (document_about(self.tracking, &self.comment), Vec::new());
        if let Some((units, times)) = &self.times {
            let name = if units.contains(" since ") { "time" } else { "" };
            document.add_axis("time", &[("standard_name", name), ("units", units)], times.clone());
            dimensions.push("time");
        }
        for (axis, name, what) in [(1, "y", "image row"), (0, "x", "image column")] {
            let pixels = (0..self.size[axis]).map(|nth| self.position(axis, nth));
            match grid_mapping::map_axis(self.tracking, axis).filter(|_| self.has_map_axes) {
                Some(map) => {
                    let along = pixels.map(|pixel| map.first + pixel * map.step).collect();
                    document.add_axis(
                        name,
                        &[("standard_name", map.standard_name), ("units", map.units)],
                        along,
                    );
                }
                None => document.add_axis(name, &[("long_name", what), ("units", "1")], pixels.collect()),
            }
            dimensions.push(name);
        }
        let mapping = grid_mapping::add(&mut document, self.tracking, self.first, self.step);
        let places = mapping.is_empty().then(|| self.places()).flatten();
        let coordinates = if places.is_some() { "lat lon" } else { "" };
        document.arrays.extend(places.into_iter().flatten());
        // A mean has its places among its variables, for the formats that are tables.
        let is_new = |variable: &Variable| !coordinates.split(' ').any(|name| name == variable.name);
        for variable in self.variables.into_iter().filter(is_new) {
            let texts = [
                ("long_name", &*variable.long_name),
                ("units", &variable.units),
                ("grid_mapping", mapping),
                ("coordinates", coordinates),
            ];
            let array = Array::with_gaps(&variable.name, &dimensions, variable.values);
            document.arrays.push(array.described(&texts));
        }
        document
    }
}

pub(super) fn write_floats(out: &mut dyn Write, values: &[f32], bytes: fn(f32) -> [u8; 4]) -> std::io::Result<()> {
    const AT_ONCE: usize = 1 << 16;
    values.chunks(AT_ONCE).try_for_each(|some| {
        out.write_all(
            some.iter()
                .map(|&value| bytes(value))
                .collect::<Vec<_>>()
                .as_flattened(),
        )
    })
}

/// Of two dimensions or more. Its header is padded to a length by which this program knows its own.
pub fn write_npy(path: &Path, shape: &[usize], values: &[f32]) -> Result<()> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    let shape = shape.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    let fields = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape}), }}");
    atomic::write(path, |out| {
        out.write_all(&[MAGIC, &NPY_HEADER_BYTES.to_le_bytes()].concat())?;
        writeln!(out, "{fields:0$}", usize::from(NPY_HEADER_BYTES) - 1)?;
        write_floats(out, values, f32::to_le_bytes)
    })
}
