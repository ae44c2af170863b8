use super::arguments::{Input, SettingFlags};
use super::outputs::{Replacing, admit};
use super::terminal;
use crate::base::error::{Error, Result};
use crate::export::{Format, Kind, tracks};
use crate::jobs::footage::Footage;
use crate::jobs::trace::Trace;
use crate::pipeline::Tracker;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  nephoscope trace frames/ --geojson tracks.geojson --csv tracks.csv")]
pub struct Arguments {
    /// Write a line for every track, with the reason that it ended
    #[arg(long, value_name = "FILE")]
    geojson: Option<PathBuf>,
    /// Write a row for every point of every track
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// The frame to start at, counted from 1
    #[arg(long, value_name = "N", conflicts_with = "triplet", value_parser = clap::value_parser!(u32).range(1..))]
    from: Option<u32>,
    /// Follow only the feature at this column and row of that frame. It may be repeated
    #[arg(long, value_name = "X,Y", value_parser = super::values::numbers::<2>)]
    at: Vec<[f64; 2]>,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: SettingFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let mut settings = arguments.settings.settings()?;
    // Frames are taken two at a time, so a preset's limit for two legs is no cause for a warning.
    if !arguments.settings.names("max_leg_difference") {
        settings.set_text("max_leg_difference", "off")?;
    }
    settings.spec()?;
    let outputs = [
        (Kind::Data(Format::Geojson), &arguments.geojson),
        (Kind::CSV, &arguments.csv),
    ];
    admit(
        &arguments.replacing.gate(&arguments.input, &arguments.settings),
        &outputs,
    )?;

    let (footage, triplet) = arguments.input.footage()?;
    let first = match (&footage, triplet) {
        (Footage::Files(sequence), Some(nth)) => sequence.frames_of(nth).start,
        _ => arguments.from.map_or(0, |frame| frame as usize - 1),
    };
    if first >= footage.count() {
        return Err(Error::Settings(format!(
            "there is no frame {}: the input holds {}",
            first + 1,
            footage.count()
        )));
    }
    let frame = (first..footage.count())
        .find_map(|index| footage.frame(index).ok())
        .map_or_else(|| footage.frame(first), Ok)?;
    let [width, height] = frame.size();
    if let Some([x, y]) = arguments.at.iter().find(|at| !frame.holds(**at)) {
        return Err(Error::Settings(format!(
            "--at {x},{y} lies outside the frame's {width} x {height} px"
        )));
    }
    let starts: Vec<_> = arguments.at.iter().map(|at| at.map(|pixels| pixels as f32)).collect();
    let trace = Trace {
        footage: &footage,
        settings: &settings,
        first,
        starts: &starts,
    };
    let found = terminal::with_progress(|progress| trace.run(&mut Tracker::new(), progress))?;

    let (command, is_placed) = (super::command_line(), frame.metadata.navigation.is_some());
    let in_pixels = "the frames have no projection, so the GeoJSON's coordinates are columns and rows";
    terminal::warn((arguments.geojson.is_some() && !is_placed).then(|| in_pixels.into()));
    let written = [
        arguments
            .geojson
            .as_ref()
            .map(|path| tracks::write_geojson(&found, is_placed, &command, path)),
        arguments
            .csv
            .as_ref()
            .map(|path| tracks::write_csv(&found, &command, path)),
    ];
    written.into_iter().flatten().collect::<Result<()>>()?;

    let mut ends = BTreeMap::<&str, usize>::new();
    found
        .iter()
        .for_each(|track| *ends.entry(track.end.name()).or_default() += 1);
    let ends: String = ends
        .iter()
        .map(|(reason, count)| format!(", {count} {reason}"))
        .collect();
    let summary = format!(
        "{} tracks through {} frames{ends}",
        found.len(),
        footage.count() - first
    );
    if outputs.iter().all(|(_, path)| path.is_none()) {
        return terminal::print(summary);
    }
    terminal::tell(summary);
    Ok(())
}
