use super::outputs::{Replacing, admit};
use super::terminal;
use crate::base::error::Result;
use crate::base::json::FORMAT;
use crate::base::text::aligned;
use crate::export::Kind;
use crate::formats::images::parse_time;
use crate::formats::models::{Level, Model};
use crate::geo::LatLon;

use jiff::Timestamp;
use serde::Serialize;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  nephoscope profile gfs.grib2 --at 45,-120 --time 2011-01-15T12:00")]
pub struct Arguments {
    /// GRIB2 or NetCDF files of one model on pressure levels, or a folder of them
    #[arg(value_name = "MODEL", required = true)]
    paths: Vec<PathBuf>,
    /// The place, in degrees north and east
    #[arg(long, value_name = "LAT,LON", value_parser = parse_place, allow_hyphen_values = true)]
    at: LatLon,
    /// UTC, as in 2024-10-09T18:00 [default: the model's first]
    #[arg(long, value_name = "TIME", value_parser = |text: &str| parse_time(text).ok_or("give a time, as in 2024-10-09T18:00"))]
    time: Option<Timestamp>,
    /// Write the column as JSON; - is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    replacing: Replacing,
}

fn parse_place(text: &str) -> Result<LatLon, String> {
    let number = |text: &str, most: f64| text.trim().parse::<f64>().ok().filter(|degrees| degrees.abs() <= most);
    let place = text.split_once(',').and_then(|(lat, lon)| {
        Some(LatLon {
            lat: number(lat, 90.0)?,
            lon: number(lon, 360.0)?,
        })
    });
    place.ok_or("give a latitude from -90 to 90 and a longitude, as in 45,-120".into())
}

#[derive(Serialize)]
struct Column {
    format: u64,
    time: Timestamp,
    lat: f64,
    lon: f64,
    levels: Vec<Level>,
}

pub fn run(
    Arguments {
        paths,
        at,
        time,
        json,
        replacing,
    }: Arguments,
) -> Result<()> {
    admit(
        &replacing.gate_for_files(&paths, &Default::default()),
        &[(Kind::JSON, &json)],
    )?;
    let model = Model::open(&paths)?;
    let time = time.or(model.times().next()).expect("a model has a time");
    let atmosphere = model.at(time, &[at])?;
    terminal::warn(atmosphere.notes.clone());
    let levels = atmosphere
        .column(at)
        .filter(|levels| {
            levels
                .iter()
                .any(|it| it.temperature.is_finite() || it.height.is_finite() || it.wind().is_some())
        })
        .ok_or_else(|| model.refusal("the model has no value there"))?;
    let column = Column {
        format: FORMAT,
        time,
        lat: at.lat,
        lon: at.lon,
        levels,
    };
    terminal::report(column.text(), json.as_deref(), &column)
}

impl Column {
    fn text(&self) -> String {
        let cell = |(value, decimals): (f32, usize)| {
            if value.is_nan() {
                "-".into()
            } else {
                format!("{value:.decimals$}")
            }
        };
        let row = |level: &Level| {
            let cells = [(level.temperature, 2), (level.height, 1), (level.u, 2), (level.v, 2)].map(cell);
            [level.pressure.to_string()].into_iter().chain(cells).collect()
        };
        let headings = ["hPa", "K", "Height, m", "u, m/s", "v, m/s"].map(String::from).into();
        let rows: Vec<Vec<String>> = [headings].into_iter().chain(self.levels.iter().map(row)).collect();
        format!(
            "At {}, {} on {}\n{}",
            self.lat,
            self.lon,
            self.time,
            aligned(&rows).join("\n")
        )
    }
}
