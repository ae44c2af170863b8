//! Results as files. Each is written whole or not at all.

mod bufr;
pub mod columns;
pub mod field;
mod gate;
mod grid_mapping;
pub mod gridded;
pub mod heatmap;
mod json;
pub mod mean;
pub mod netcdf;
mod provenance;
mod record;
mod table;
mod text;
pub mod tracks;
mod vtk;

pub use gate::{Gate, Kind, check_folder};
pub use provenance::{
    Input, Provenance, command_for, command_line, command_with_whole_paths, files_of, quoted, trace_command,
};
pub use table::{Cells, write_table};

pub fn write_line(tracking: &Tracking, line: crate::products::line::Line, path: &Path) -> Result<()> {
    let rows = line.profile(tracking).iter().map(crate::base::json::to_map).collect();
    let ends: Vec<_> = line.0.as_flattened().iter().map(f64::to_string).collect();
    table::write_with_command(
        path,
        rows,
        format!("{} --line={}", command_line(tracking), ends.join(",")),
    )
}

use crate::base::atomic::write;
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::base::named::named;
use crate::formats::ours::SOFTWARE;
use crate::image::scene::Scene;
use crate::pipeline::Tracking;
use std::collections::BTreeMap;

use std::path::Path;

named! {
    pub enum Format {
        Json = "json",
        Csv = "csv",
        Geojson = "geojson",
        Netcdf = "netcdf",
        Bufr = "bufr",
        Vtk = "vtk",
    }
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Csv => "csv",
            Self::Geojson => "geojson",
            Self::Netcdf => "nc",
            Self::Bufr => "bufr",
            Self::Vtk => "vtk",
        }
    }
}

impl Format {
    /// Whether these frames' result can be written so.
    pub fn check_suits(self, scene: &Scene, path: &Path) -> Result<()> {
        if self == Self::Geojson && scene.navigation().is_none() {
            return Err(Error::file(
                path,
                "GeoJSON needs latitude and longitude, and these frames have no projection",
            ));
        }
        let metadata = &scene.middle().metadata;
        if self == Self::Bufr && (scene.navigation().is_none() || metadata.time.is_none() || !metadata.is_kelvin()) {
            return Err(Error::file(
                path,
                "BUFR needs each wind's place, time and pressure, and so frames in kelvin with a projection and times",
            ));
        }
        Ok(())
    }
}

/// The path must have passed the [`Gate`], as for every function here.
pub fn save(tracking: &Tracking, format: Format, path: &Path) -> Result<()> {
    format.check_suits(&tracking.scene, path)?;
    if format == Format::Netcdf {
        let bytes = tracking.rows().all().len() * netcdf::BYTES_PER_TARGET;
        drop(memory::claim(bytes as u64, "writing it").map_err(|why| Error::file(path, why))?);
    }
    write(path, |out| match format {
        Format::Json => json::write(tracking, Provenance::of(tracking), out),
        Format::Csv => text::write_csv(tracking, out),
        Format::Bufr => bufr::write(tracking, out),
        Format::Vtk => vtk::write_vectors(tracking, out),
        Format::Geojson => text::write_geojson(tracking, out),
        Format::Netcdf => netcdf::vectors(tracking, netcdf::Empty::LeftOut).write_netcdf(out),
    })
}

/// What a user should know of an export.
pub fn warning_about(tracking: &Tracking, format: Format) -> Option<String> {
    (format == Format::Bufr && bufr::rows(tracking).is_empty())
        .then(|| "no accepted wind has a pressure, so the BUFR file is empty".into())
}

/// The rows that a flat export holds: every target's first layer, and then the second layers.
fn flat_rows(tracking: &Tracking) -> Vec<usize> {
    let rows = tracking.rows();
    rows.all()
        .filter(|&row| !tracking.settings.stages.quality.exporting.only_ok || rows.is_ok(row))
        .collect()
}

/// Writes the JSON result with the hashes of the other exports of it.
pub fn save_vouching(tracking: &Tracking, exports: BTreeMap<String, String>, path: &Path) -> Result<()> {
    write(path, |out| {
        json::write(
            tracking,
            Provenance {
                exports,
                ..Provenance::of(tracking)
            },
            out,
        )
    })
}

pub fn write_png(path: &Path, size: [usize; 2], rgba: &[u8], dpi: Option<u32>, command: &str) -> Result<()> {
    write(path, |out| encode_png(out, size, rgba, dpi, command))
}

pub fn encode_png(
    out: &mut dyn std::io::Write,
    size: [usize; 2],
    rgba: &[u8],
    dpi: Option<u32>,
    command: &str,
) -> std::io::Result<()> {
    const METRES_PER_INCH: f64 = 0.0254;
    let mut encoder = png::Encoder::new(out, size[0] as u32, size[1] as u32);
    encoder.set_color(png::ColorType::Rgba);
    let density = dpi.map(|dpi| (f64::from(dpi) / METRES_PER_INCH).round() as u32);
    encoder.set_pixel_dims(density.map(|density| png::PixelDimensions {
        xppu: density,
        yppu: density,
        unit: png::Unit::Meter,
    }));
    encoder.add_text_chunk("Software".into(), SOFTWARE.into())?;
    encoder.add_itxt_chunk("Comment".into(), command.into())?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgba)?;
    Ok(writer.finish()?)
}

impl Tracking {
    /// Writes the JSON result, replacing any file there only once it is complete. It never replaces an image.
    pub fn save_json(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let admitted = Gate::of_scene(&self.scene).admit([(Kind::JSON, path)]);
        admitted.map_err(|error| match error {
            Error::NotOurs { path, cause } => Error::File { path, cause },
            other => other,
        })?;
        save(self, Format::Json, path)
    }
}
