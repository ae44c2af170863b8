use super::arguments::{Input, SettingFlags};
use super::outputs::{Replacing, admit};
use super::terminal;
use crate::base::error::Result;
use crate::export::{self, Format, Kind};
use crate::formats::winds;
use crate::lab::collocation::Collocation;
use crate::pipeline::Tracker;
use crate::render::{MapStyle, figure};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    after_help = "An output of - is standard output. With no output, only a summary is printed.\n\n\
                        Example:\n  nephoscope track a.nc b.nc c.nc --sbox 32 --bbox 72 --netcdf winds.nc --png winds.png"
)]
pub struct Arguments {
    /// Write the result as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a CSV row for every target
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a GeoJSON point for every target
    #[arg(long, value_name = "FILE")]
    geojson: Option<PathBuf>,
    /// Write CF NetCDF on the grid of targets
    #[arg(long, value_name = "FILE")]
    netcdf: Option<PathBuf>,
    /// Draw a figure
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// The figure's size in pixels
    #[arg(long, visible_alias = "png-size", value_name = "WIDTHxHEIGHT", default_value = "1600x1200", value_parser = figure::parse_size)]
    size: [usize; 2],
    /// Compare with winds from a CSV file or an earlier export
    #[arg(long, value_name = "FILE")]
    reference: Option<PathBuf>,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten)]
    style: super::style::StyleFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let data = [
        (Format::Json, &arguments.json),
        (Format::Csv, &arguments.csv),
        (Format::Netcdf, &arguments.netcdf),
        (Format::Geojson, &arguments.geojson),
    ];
    let settings = arguments.settings.settings()?;
    settings.spec()?;
    let mut outputs = Vec::from(data.map(|(format, path)| (Kind::Data(format), path)));
    outputs.push((Kind::Png, &arguments.png));
    let gate = arguments.replacing.gate(&arguments.input, &arguments.settings);
    admit(
        &gate
            .guarding(&arguments.reference)
            .guarding(&settings.stages.screen.mask),
        &outputs,
    )?;

    let reference = arguments.reference.as_deref().map(winds::read).transpose()?;
    terminal::warn(reference.iter().flat_map(|reference| reference.notes.clone()));
    let scene = arguments.input.scene(None)?;
    let tracking = terminal::with_progress(|progress| Tracker::new().track_with(&scene, &settings, progress))?;
    let style = MapStyle::from(arguments.style);
    terminal::warn(tracking.warnings_naming(|key| arguments.settings.names(key)));
    match arguments.png {
        Some(_) => terminal::warn(style.unmet_by(&tracking)),
        None => terminal::warn(
            (style != MapStyle::default()).then(|| "the map's flags have no effect without --png".into()),
        ),
    }

    // One output that fails does not cost the others.
    let mut written: Vec<_> = data
        .iter()
        .filter_map(|(format, path)| Some(export::save(&tracking, *format, path.as_ref()?)))
        .collect();
    written.extend(
        arguments
            .png
            .iter()
            .map(|path| figure::save(&tracking, &style, arguments.size, path)),
    );
    written.into_iter().collect::<Result<()>>()?;

    let reach = tracking.reach();
    let speed = reach
        .speed
        .map(|speed| format!(", {speed:.0} m/s at the centre"))
        .unwrap_or_default();
    let fastest = format!("{} px a frame{speed}", reach.pixels);
    let (engine, search_ms) = (tracking.run.engine_label(), tracking.run.timings.search_ms);
    let mut summary = format!(
        "{}\nSearched in {search_ms:.2} ms on {engine} (one cold run); measures up to {fastest}",
        tracking.summary()
    );
    summary.extend(
        tracking
            .why_in_pixels()
            .map(|why| format!("\nMotion is in pixels: {why}")),
    );
    for (label, value) in reference
        .iter()
        .flat_map(|reference| Collocation::of(&tracking, &reference.winds).rows())
    {
        summary += &format!("\n{label}: {value}");
    }
    if outputs.iter().all(|(_, path)| path.is_none()) {
        return terminal::print(summary);
    }
    terminal::tell(summary);
    Ok(())
}
