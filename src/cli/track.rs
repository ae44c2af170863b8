use super::arguments::{Input, SettingFlags};
use super::outputs::{Figures, Replacing, admit};
use super::terminal;
use crate::base::error::Result;
use crate::base::units::speed_text;
use crate::export::heatmap::heatmap_kind;
use crate::export::{self, Format, Kind};
use crate::formats::winds;
use crate::jobs::heatmap;

use crate::pipeline::{Measure, Prospect, Tracker, Tracking};
use crate::render::{MapFigure, MapStyle};
use std::path::{Path, PathBuf};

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
    /// Write the accepted winds that have a pressure as BUFR, sequence 3-10-077
    #[arg(long, value_name = "FILE")]
    bufr: Option<PathBuf>,
    /// Write the targets as VTK, for ParaView
    #[arg(long, value_name = "FILE")]
    vtk: Option<PathBuf>,
    /// Write the motion at every pixel: .npy, .flo, or with its confidence .nc or .vtk
    #[arg(long, value_name = "FILE")]
    field: Option<PathBuf>,
    /// Two points, in pixels, between which to take a profile of the accepted vectors
    #[arg(long, value_name = "X1,Y1,X2,Y2", value_parser = super::values::line, requires = "line_csv")]
    line: Option<crate::products::line::Line>,
    /// Write that profile
    #[arg(long, value_name = "FILE", requires = "line")]
    line_csv: Option<PathBuf>,
    /// Write a value for the box at every pixel, as an array of the frame's shape: .npy, .nc or .png
    #[arg(long, value_name = "FILE")]
    heatmap: Option<PathBuf>,
    /// Which value
    #[arg(long, value_enum, value_name = "MEASURE", default_value_t = Measure::Score, requires = "heatmap")]
    heatmap_of: Measure,
    #[command(flatten)]
    figures: Figures,
    /// Compare with IGRA2 or Wyoming soundings, a model, a CSV file or an earlier export. It may be a folder, or be repeated
    #[arg(long, value_name = "FILE", action = clap::ArgAction::Append)]
    reference: Vec<PathBuf>,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten)]
    style: super::style::StyleFlags,
}

pub fn read_references(paths: &[PathBuf]) -> Result<Option<winds::References>> {
    let references = (!paths.is_empty())
        .then(|| winds::References::read(paths))
        .transpose()?;
    terminal::warn(references.iter().flat_map(|references| references.notes.clone()));
    Ok(references)
}

fn save_field(tracker: &mut Tracker, tracking: &Tracking, path: &Path) -> Result<()> {
    let dense = terminal::with_progress(|progress| tracker.field(tracking, progress))?;
    terminal::warn(dense.warnings.clone());
    let engine = if dense.is_from_gpu { "the GPU" } else { "the processor" };
    terminal::tell(format!(
        "Motion at every pixel in {:.0} ms on {engine} (one cold run)",
        dense.ms
    ));
    export::field::write(tracking, &dense, path)
}

pub fn run(arguments: Arguments) -> Result<()> {
    let data = [
        (Format::Json, &arguments.json),
        (Format::Csv, &arguments.csv),
        (Format::Netcdf, &arguments.netcdf),
        (Format::Geojson, &arguments.geojson),
        (Format::Bufr, &arguments.bufr),
        (Format::Vtk, &arguments.vtk),
    ];
    let settings = arguments.settings.settings()?;
    settings.spec()?;
    let mut outputs = Vec::from(data.map(|(format, path)| (Kind::Data(format), path)));
    outputs.extend(arguments.figures.outputs()?);
    if let Some(path) = &arguments.heatmap {
        outputs.push((heatmap_kind(path)?, &arguments.heatmap));
    }
    if let Some(path) = &arguments.field {
        outputs.push((export::field::field_kind(path)?, &arguments.field));
    }
    outputs.push((Kind::CSV, &arguments.line_csv));
    let gate = arguments.replacing.gate(&arguments.input, &arguments.settings);
    admit(
        &gate
            .guarding(winds::References::files(&arguments.reference))
            .guarding(settings.files()),
        &outputs,
    )?;

    let references = read_references(&arguments.reference)?;
    let scene = arguments.input.scene(None)?;
    for (format, path) in data {
        path.iter().try_for_each(|path| format.check_suits(&scene, path))?;
    }
    if let Some([x, y]) = arguments
        .line
        .iter()
        .flat_map(|line| line.0)
        .find(|&end| !scene.middle().holds(end))
    {
        return Err(crate::base::error::Error::Settings(format!(
            "--line: {x},{y} lies outside the frame"
        )));
    }
    let mut tracker = Tracker::for_only(Prospect {
        scenes: 1,
        has_field: arguments.field.is_some(),
        has_heatmap: arguments.heatmap.is_some(),
    });
    let mut tracking = terminal::with_progress(|progress| tracker.track_with(&scene, &settings, progress))?;
    let validation = references.map(|references| tracking.validate(&references)).transpose();
    terminal::warn(
        data.iter()
            .filter(|(_, path)| path.is_some())
            .filter_map(|(format, _)| export::warning_about(&tracking, *format)),
    );
    let style = MapStyle::from(arguments.style);
    terminal::warn(tracking.warnings_naming(|key| arguments.settings.names(key)));
    match arguments.figures.are_wanted() {
        true => terminal::warn(style.unmet_by(&tracking)),
        false => terminal::warn(
            (style != MapStyle::default())
                .then(|| "the map's flags have no effect without --png, --svg or --pdf".into()),
        ),
    }

    // One output that fails does not cost the others.
    let mut written: Vec<_> = data
        .iter()
        .filter_map(|(format, path)| Some(export::save(&tracking, *format, path.as_ref()?)))
        .collect();
    if arguments.figures.are_wanted() {
        let figure =
            terminal::with_progress(|progress| MapFigure::new(&mut tracker, &tracking, None, &style, progress));
        written.push(figure.and_then(|figure| arguments.figures.write(&figure, &export::command_line(&tracking))));
    }
    if let Some(path) = &arguments.heatmap {
        let save = |progress: &_| heatmap::save(&mut tracker, &tracking, arguments.heatmap_of, path, progress);
        written.push(terminal::with_progress(save).map(terminal::tell));
    }
    if let Some(path) = &arguments.field {
        written.push(save_field(&mut tracker, &tracking, path));
    }
    written.extend(
        arguments
            .line
            .zip(arguments.line_csv.as_ref())
            .map(|(line, path)| export::write_line(&tracking, line, path)),
    );
    written.into_iter().collect::<Result<()>>()?;

    let reach = tracking.reach();
    let speed = reach
        .speed
        .map(|speed| format!(", {} at the centre", speed_text(speed)))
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
    for (label, value) in validation?.iter().flat_map(|validation| validation.rows()) {
        summary += &format!("\n{label}: {value}");
    }
    if outputs.iter().all(|(_, path)| path.is_none()) {
        return terminal::print(summary);
    }
    terminal::tell(summary);
    Ok(())
}
