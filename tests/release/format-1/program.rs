//! A program written against the library as released with format 1. It must keep compiling unchanged, and
//! `program.txt` is what it reported then.

use clap::Parser;
use nephoscope::{Error, Leg, ReadOptions, Scene, Settings, Status, Tracker, Tracking, Vector};
use std::fmt::{Debug, Write};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    reading: ReadOptions,
}

fn is_plain_data<T: Debug + Clone + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
fn is_a_value<T: PartialEq + serde::Serialize>() {}
fn is_a_key<T: Copy + Default + Ord + std::hash::Hash + serde::de::DeserializeOwned>() {}
fn is_shared<T: Debug + Clone + Send + Sync + 'static>() {}
fn is_movable<T: Default + Send + Sync + 'static>() {}
fn is_an_error<T: std::error::Error>() {}

fn traits() {
    is_plain_data::<(Scene, Settings, ReadOptions, Vector, Leg, Status, Error)>();
    is_a_value::<(ReadOptions, Vector, Leg, Status)>();
    is_a_key::<Status>();
    is_shared::<Tracking>();
    is_movable::<Tracker>();
    is_an_error::<Error>();
}

fn describe(vector: &Vector) -> String {
    let Vector { x, y, status, dx, dy, backward, forward, lat, lon, u, v, speed, direction, .. } = *vector;
    let legs = [backward, forward].map(|leg| leg.map(|Leg { dx, dy, score, .. }| [dx, dy, score]));
    let rest = [lat, lon, u, v, speed, direction, vector.qi, vector.temperature, vector.pressure];
    format!("{x} {y} {} {dx:?} {dy:?} {legs:?} {rest:?}", status.name())
}

fn kind(error: Error) -> String {
    match error {
        Error::File { path, cause } => format!("file {:?} {}", path.file_name(), cause.is_empty()),
        Error::Choice { path, cause, choices } => format!("choice {path:?} {cause} {choices:?}"),
        Error::Frames(_) => "frames".into(),
        Error::Settings(why) => format!("settings {why}"),
        Error::Refused(why) | Error::Gpu(why) | Error::Network(why) => why,
        Error::Cancelled => "cancelled".into(),
        _ => "another".into(),
    }
}

pub fn report(folder: &Path, output: &Path) -> Result<String, Error> {
    traits();
    let mut text = String::new();
    let mut say = |line: String| writeln!(text, "{line}").unwrap();

    let mut options: ReadOptions = Arguments::parse_from(["program", "--fill-below", "-500"]).reading;
    options.fill = Some(255.0);
    let ReadOptions { variable, raw_shape, raw_type, big_endian, transpose, flip_x, flip_y, .. } = &options;
    say(format!("{variable:?} {raw_shape:?} {raw_type:?} {:?}", [big_endian, transpose, flip_x, flip_y]));
    say(format!("{:?}", options.fill_below));

    let paths: Vec<PathBuf> = (0..3).map(|time| folder.join(format!("frames/{time}.pgm"))).collect();
    let scene = Scene::open(&paths, &options)?;
    let mut settings = Settings::preset("precise")?;
    settings.set("engine", "cpu")?.set("dt", vec![600.0])?.set("pixel-size", 4000)?.set("min_qi", "off")?;
    let mut tracker = Tracker::new();
    for sbox in [24, 32] {
        let tracking = tracker.track(&scene, settings.set("sbox", sbox)?)?;
        let vectors: &[Vector] = tracking.vectors();
        vectors.iter().for_each(|vector| say(describe(vector)));
        tracking.save_json(output)?;
    }
    say(format!("{}", Settings::preset(output)? == settings));

    let flat = Scene::from_pixels(30, 30, vec![vec![1.0; 900]; 2])?;
    let tracking = nephoscope::track(&flat, Settings::default().set("engine", "cpu")?)?;
    say(format!("{:?} {}", tracking.warnings(), tracking.vectors()[0].status == Status::NoTexture));
    say(describe(&Vector::default()));

    use Status::*;
    let statuses = [Ok, MissingData, NoTexture, SearchEdge, LowScore, LegsDisagree, HighZenith, AmbiguousPeak];
    for status in statuses.into_iter().chain([Outlier, LowQuality, Stationary]) {
        say(format!("{} {}", status as u8, status.name()));
    }

    say(kind(Scene::open(&[folder.join("help.txt"), paths[0].clone()], &options).unwrap_err()));
    say(kind(Scene::from_pixels(2, 2, vec![]).unwrap_err()));
    say(kind(settings.set("sbox", 1).unwrap_err()));
    Result::Ok(text)
}
