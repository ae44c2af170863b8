//! Simulated files of every kind, on which each job can be tried without a download.

use crate::base::atomic;
use crate::base::error::{Error, Result};
use crate::export::netcdf::UNIX_SECONDS;
use crate::formats::document::{Array, Attribute, Document, Values};
use crate::formats::ours::SOFTWARE;
use crate::image::frame::{Frame, Metadata};
use crate::image::raster::Raster;
use crate::lab::simulated::{LayeredSky, kelvin_at, particles, showers};
use jiff::SignedDuration;
use std::path::Path;

const SEED: u32 = 1;
const SIDE: usize = 320;
const SCANS: i32 = 5;
const RADAR_FRAMES: usize = 9;
const RADAR_INTERVAL: SignedDuration = SignedDuration::from_mins(5);
const PAIRS: u32 = 4;
const MODEL_LEVELS_HPA: [f64; 11] = [
    1000.0, 925.0, 850.0, 700.0, 600.0, 500.0, 400.0, 300.0, 225.0, 150.0, 100.0,
];
/// Above it the standard atmosphere keeps one temperature.
const TROPOPAUSE_HPA: f32 = 226.3;

/// The folder must be new or empty, so that nothing is replaced, or else hold the sample already.
pub fn write(folder: &Path) -> Result<()> {
    if !folder.read_dir().is_ok_and(|mut files| files.next().is_some()) {
        return write_into(folder);
    }
    let fresh = tempfile::tempdir().map_err(|cause| Error::file(folder, cause))?;
    write_into(fresh.path())?;
    match is_copied(fresh.path(), folder) {
        Ok(true) => Ok(()),
        _ => Err(Error::file(folder, "it is not empty; name a new folder for the sample")),
    }
}

/// Whether `copy` is the same file, or a folder with all the same files.
fn is_copied(original: &Path, copy: &Path) -> std::io::Result<bool> {
    if original.is_file() {
        return Ok(std::fs::read(original)? == std::fs::read(copy)?);
    }
    for entry in original.read_dir()? {
        let name = entry?.file_name();
        if !is_copied(&original.join(&name), &copy.join(&name))? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn write_into(folder: &Path) -> Result<()> {
    for inner in ["infrared", "vapour", "radar", "particles"].map(|name| folder.join(name)) {
        std::fs::create_dir_all(&inner).map_err(|cause| Error::file(&inner, cause))?;
    }
    let save = |name: String, document: Document| atomic::write(&folder.join(name), |out| document.write_netcdf(out));

    let sky = LayeredSky::new(SEED);
    for (channel, name) in ["infrared", "vapour"].into_iter().enumerate() {
        for nth in 1..=SCANS {
            save(format!("{name}/{nth}.nc"), of_frame(&sky.frame(SIDE, channel, nth - 2)))?;
        }
    }
    let like = sky.frame(SIDE, 0, 0).metadata;
    save("model.nc".into(), standard_atmosphere(&like))?;
    for nth in 0..RADAR_FRAMES {
        let metadata = Metadata {
            time: like.time.map(|start| start + RADAR_INTERVAL * nth as i32),
            units: Some("mm h-1".into()),
            channel: Some("rain".into()),
            ..like.clone()
        };
        let frame = Frame::in_memory(String::new(), showers(SIDE, nth, SEED), metadata);
        save(format!("radar/{}.nc", nth + 1), of_frame(&frame))?;
    }
    for pair in 1..=PAIRS {
        for (letter, exposure) in ["a", "b"].into_iter().zip(particles(SIDE, pair)) {
            write_grey(&folder.join(format!("particles/{pair}{letter}.png")), &exposure)?;
        }
    }
    Ok(())
}

/// With axes of time, latitude and longitude. There are `count` of each of the last two, so many pixels apart.
fn on_grid(like: &Metadata, count: usize, pixels_apart: f64, hours: &[f64]) -> Document {
    let grid = like.navigation.as_ref().and_then(|navigation| navigation.grid());
    let (grid, time) = grid.zip(like.time).expect("a simulated sky has a grid and a time");
    let mut document = Document::default();
    let source = Attribute::Text(format!("Simulated by {SOFTWARE}"));
    document.attributes.push(("source".into(), source));
    let seconds = hours.iter().map(|hours| time.as_second() as f64 + 3600.0 * hours);
    document.add_axis("time", &[("units", UNIX_SECONDS)], seconds.collect());
    for (name, units, axis) in [("lat", "degrees_north", 1), ("lon", "degrees_east", 0)] {
        let degrees = (0..count).map(|nth| grid.apply([nth as f64 * pixels_apart; 2])[axis]);
        document.add_axis(name, &[("units", units)], degrees.collect());
    }
    document
}

fn of_frame(Frame { raster, metadata, .. }: &Frame) -> Document {
    let mut document = on_grid(metadata, SIDE, 1.0, &[0.0]);
    let [name, units] = [&metadata.channel, &metadata.units].map(|text| text.as_deref().unwrap_or_default());
    let image = Array::with_gaps(name, &["time", "lat", "lon"], raster.values().into());
    document.arrays.push(image.described(&[("units", units)]));
    document
}

fn standard_atmosphere(like: &Metadata) -> Document {
    const PLACES: usize = 5;
    const HOURS: [f64; 2] = [-1.0, 2.0];
    let mut document = on_grid(like, PLACES, SIDE as f64 / (PLACES - 1) as f64, &HOURS);
    document.add_axis("level", &[("units", "hPa")], MODEL_LEVELS_HPA.into());
    let level = |hpa: f64| [kelvin_at(TROPOPAUSE_HPA.max(hpa as f32)); PLACES * PLACES];
    let kelvin = MODEL_LEVELS_HPA.map(level).as_flattened().repeat(HOURS.len());
    let temperature = Array::new("t", &["time", "level", "lat", "lon"], Values::Floats(kelvin));
    let texts = [("standard_name", "air_temperature"), ("units", "K")];
    document.arrays.push(temperature.described(&texts));
    document
}

/// It does not name the program as its maker, which would make it an output and no frame.
fn write_grey(path: &Path, image: &Raster) -> Result<()> {
    let levels: Vec<u8> = image.values().iter().map(|level| level.round() as u8).collect();
    atomic::write(path, |out| {
        let encoder = png::Encoder::new(out, image.width() as u32, image.height() as u32);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&levels)?;
        Ok(writer.finish()?)
    })
}
