//! Results as files. Each is written whole or not at all.

mod columns;
mod json;
mod netcdf;
mod provenance;
mod text;

pub use provenance::{Input, Provenance, command_line, quoted};

use crate::base::atomic::write;
use crate::base::error::{Error, Result};
use crate::base::named::named;
use crate::pipeline::Tracking;

use std::path::Path;

named! {
    pub enum Format {
        Json = "json",
        Csv = "csv",
        Geojson = "geojson",
        Netcdf = "netcdf",
    }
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
        return Err(Error::file(
            path,
            "GeoJSON needs latitude and longitude, and these frames have no projection",
        ));
    }
    write(path, |out| match format {
        Format::Json => json::write(tracking, out),
        Format::Csv => text::write_csv(tracking, out),
        Format::Geojson => text::write_geojson(tracking, out),
        Format::Netcdf => netcdf::write(tracking, out).map_err(std::io::Error::other),
    })
}

fn check_is_not_an_input(tracking: &Tracking, path: &Path) -> Result<()> {
    let mut inputs = tracking
        .scene
        .frames
        .iter()
        .flat_map(|frame| &frame.paths)
        .filter_map(|input| input.canonicalize().ok());
    match path.canonicalize() {
        Ok(output) if inputs.any(|input| input == output) => Err(Error::file(
            path,
            "it is one of the frames, and will not be overwritten",
        )),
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

impl Tracking {
    /// Writes the JSON result, replacing any file there only once it is complete.
    pub fn save_json(&self, path: impl AsRef<Path>) -> Result<()> {
        save(self, Format::Json, path.as_ref())
    }
}
