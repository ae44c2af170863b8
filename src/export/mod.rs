//! Results as files. Each is written whole or not at all.

mod atomic;
mod columns;
mod json;
mod netcdf;
mod provenance;
mod text;

pub use atomic::{is_standard_output, write};
pub use provenance::{Provenance, command_line, quoted};

use crate::error::{Error, Result};
use crate::read::table::read_text;
use crate::tracking::Tracking;
use serde::Serialize;
use serde_json::{Map, Value};
use std::path::Path;

/// The version that every JSON file carries.
pub const FORMAT: u64 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Json,
    Csv,
    Geojson,
    Netcdf,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Csv => "csv",
            Self::Geojson => "geojson",
            Self::Netcdf => "nc",
        }
    }
}

pub fn save(tracking: &Tracking, format: Format, path: &Path) -> Result<()> {
    check_is_not_an_input(tracking, path)?;
    if format == Format::Geojson && tracking.scene.navigation().is_none() {
        return Err(Error::file(path, "GeoJSON needs latitude and longitude, and these frames have no projection"));
    }
    write(path, |out| match format {
        Format::Json => json::write(tracking, out),
        Format::Csv => text::write_csv(tracking, out),
        Format::Geojson => text::write_geojson(tracking, out),
        Format::Netcdf => netcdf::write(tracking, out).map_err(std::io::Error::other),
    })
}

fn check_is_not_an_input(tracking: &Tracking, path: &Path) -> Result<()> {
    let mut inputs =
        tracking.scene.frames.iter().flat_map(|frame| &frame.paths).filter_map(|input| input.canonicalize().ok());
    match path.canonicalize() {
        Ok(output) if inputs.any(|input| input == output) => {
            Err(Error::file(path, "it is one of the frames, and will not be overwritten"))
        }
        _ => Ok(()),
    }
}

/// `rgba` holds the rows of a picture of this result.
pub fn save_png(tracking: &Tracking, size: [usize; 2], rgba: &[u8], path: &Path) -> Result<()> {
    check_is_not_an_input(tracking, path)?;
    write_png(path, size, rgba, command_line(tracking))
}

pub fn write_png(path: &Path, [width, height]: [usize; 2], rgba: &[u8], command: String) -> Result<()> {
    write(path, |out| {
        let mut encoder = png::Encoder::new(out, width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.add_itxt_chunk("Comment".into(), command)?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(rgba)?;
        Ok(writer.finish()?)
    })
}

pub fn write_pretty_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write(path, |out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
}

/// One of our own JSON files, unless a later version wrote it in a format that this one cannot know.
pub fn read_json(path: &Path) -> Result<Map<String, Value>> {
    let file: Map<String, Value> = serde_json::from_str(&read_text(path)?)
        .map_err(|cause| Error::file(path, format!("it is not a JSON object ({cause})")))?;
    match file.get("format") {
        Some(format) if format.as_f64() != Some(FORMAT as f64) => {
            Err(Error::file(path, format!("its format is {format}, and this version reads format {FORMAT}")))
        }
        _ => Ok(file),
    }
}
