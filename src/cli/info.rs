use super::outputs::{Replacing, admit};
use super::terminal;
use crate::base::error::{Error, Result};
use crate::base::json::FORMAT;
use crate::export::Kind;
use crate::formats::images::Sequence;
use crate::image::reading::ReadOptions;
use jiff::Timestamp;
use serde::Serialize;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// An image file, or the segments of one scan. Of a sequence, the first image is described
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// Report the pixel in this column and row, counted from 0. May be repeated
    #[arg(long, value_name = "X,Y", value_parser = parse_pixel)]
    at: Vec<[usize; 2]>,
    /// Write the description as JSON; - is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    reading: ReadOptions,
}

pub fn parse_pixel(text: &str) -> Result<[usize; 2], String> {
    let pixel = text
        .split_once(',')
        .and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    pixel.ok_or("give a column and a row, as in 120,45".into())
}

#[derive(Serialize)]
struct Description<'a> {
    format: u64,
    name: &'a str,
    width: usize,
    height: usize,
    valid: usize,
    start: Option<Timestamp>,
    units: Option<&'a str>,
    platform: Option<&'a str>,
    channel: Option<&'a str>,
    min: Option<f32>,
    max: Option<f32>,
    mean: Option<f64>,
    projection: Option<&'a str>,
    #[serde(skip)]
    is_placed: bool,
    frames: usize,
    variables: &'a [String],
    pixels: Vec<Pixel>,
}

#[derive(Serialize)]
struct Pixel {
    x: usize,
    y: usize,
    value: Option<f64>,
    lat: Option<f64>,
    lon: Option<f64>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    admit(
        &arguments.replacing.gate_for_files(&arguments.paths, &arguments.reading),
        &[(Kind::JSON, &arguments.json)],
    )?;
    let sequence = Sequence::list(&arguments.paths, &arguments.reading)?;
    terminal::warn(sequence.notes.clone());
    sequence.first_fault()?;
    let frame = sequence.frame(0)?;
    let (metadata, [width, height], valid) = (&frame.metadata, frame.size(), frame.raster.valid_count());
    terminal::warn(metadata.warnings.clone());
    let pixel = |&[x, y]: &[usize; 2]| {
        if x >= width || y >= height {
            return Err(Error::Settings(format!(
                "the pixel {x},{y} is outside the image of {width} x {height} px"
            )));
        }
        let place = metadata
            .navigation
            .as_ref()
            .and_then(|navigation| navigation.locate([x as f64, y as f64]));
        let (lat, lon) = place.map(|place| (place.lat, place.lon)).unzip();
        Ok(Pixel {
            x,
            y,
            value: Some(f64::from(frame.raster.row(y)[x])).filter(|value| !value.is_nan()),
            lat,
            lon,
        })
    };
    let (min, max) = frame.raster.range().unzip();
    let sum: f64 = frame
        .raster
        .values()
        .iter()
        .filter(|value| !value.is_nan())
        .map(|&value| f64::from(value))
        .sum();
    let description = Description {
        format: FORMAT,
        name: &frame.name,
        width,
        height,
        valid,
        start: metadata.time,
        units: metadata.units.as_deref(),
        platform: metadata.platform.as_deref(),
        channel: metadata.channel.as_deref(),
        min,
        max,
        mean: (valid > 0).then(|| sum / valid as f64),
        projection: metadata
            .navigation
            .as_ref()
            .and_then(|navigation| navigation.definition()),
        is_placed: metadata.navigation.is_some(),
        frames: sequence.entries.len(),
        variables: &metadata.variables,
        pixels: arguments.at.iter().map(pixel).collect::<Result<_>>()?,
    };
    terminal::report(description.text(), arguments.json.as_deref(), &description)
}

/// With an exponent only if it is very large or very small.
fn plain(value: f32) -> String {
    format!("{value:?}").trim_end_matches(".0").to_owned()
}

impl Description<'_> {
    fn text(&self) -> String {
        let units = self.units.unwrap_or_default();
        let instead = self
            .is_placed
            .then_some("none; each pixel has a latitude and a longitude");
        let facts = [
            (
                "size",
                Some(format!("{} x {} px, {} valid", self.width, self.height, self.valid)),
            ),
            (
                "values",
                self.min
                    .zip(self.max)
                    .map(|(min, max)| format!("{} to {} {units}", plain(min), plain(max))),
            ),
            ("platform", self.platform.map(String::from)),
            ("channel", self.channel.map(String::from)),
            ("start", self.start.map(|time| time.to_string())),
            ("projection", self.projection.or(instead).map(String::from)),
            ("frames", (self.frames > 1).then(|| self.frames.to_string())),
            (
                "variables",
                (!self.variables.is_empty()).then(|| self.variables.join(", ")),
            ),
        ];
        let mut lines = vec![self.name.to_owned()];
        lines.extend(
            facts
                .into_iter()
                .filter_map(|(label, fact)| Some(format!("  {label:11} {}", fact?))),
        );
        for Pixel { x, y, value, lat, lon } in &self.pixels {
            let value = value.map_or("missing".into(), |value| format!("{} {units}", plain(value as f32)));
            let place = lat
                .zip(*lon)
                .map(|(lat, lon)| format!(" at lat {lat:.5}, lon {lon:.5}"))
                .unwrap_or_default();
            lines.push(format!("  {:11} {}{place}", format!("{x},{y}"), value.trim_end()));
        }
        lines.join("\n")
    }
}
