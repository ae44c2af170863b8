use super::arguments::{Input, SettingFlags};
use super::outputs::{Replacing, admit};
use super::terminal;
use crate::base::error::{Error, Result};
use crate::base::json::FORMAT;
use crate::base::statistics::three_figures;
use crate::base::text::aligned;
use crate::export::Kind;
use crate::image::scene::Scene;
use crate::jobs::footage::Footage;
use crate::jobs::nowcast::{CAVEAT, MAX_STEPS, Nowcast, USUAL_STEPS, suits_radar};
use crate::pipeline::Tracker;
use crate::products::nowcast::skill::Score;
use crate::render::{ColourMap, MapStyle};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    after_help = "It starts from the last three frames, or from --triplet. Frames of 192 px or more in units of rain take the radar preset, unless \
                        another is named.\n\nExample:\n  nephoscope nowcast radar/ --steps 6 --netcdf next-hour.nc --gif next-hour.gif"
)]
pub struct Arguments {
    /// How many intervals to go forward
    #[arg(long, value_name = "N", default_value_t = USUAL_STEPS as u16, value_parser = clap::value_parser!(u16).range(1..=MAX_STEPS as i64))]
    steps: u16,
    /// Write the nowcast under the frames' own name and units, as (time, y, x)
    #[arg(long, value_name = "FILE")]
    netcdf: Option<PathBuf>,
    /// Write a loop of the observed frames and then the nowcast
    #[arg(long, value_name = "FILE")]
    gif: Option<PathBuf>,
    /// The loop's colours [default: infrared for kelvin, else grey]
    #[arg(long, value_enum, requires = "gif")]
    colour_map: Option<ColourMap>,
    /// Write the scores as JSON; - is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// What counts as an event in the scores: mm/h for rain, and otherwise in the frames' units [default: 1 for rain]
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true, value_parser = super::values::finite)]
    threshold: Option<f64>,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: SettingFlags,
}

/// The scene to start from, and the place of the frame after it.
fn start(footage: &Footage, nth: Option<usize>) -> Result<(Scene, usize)> {
    match footage {
        Footage::Scene(scene) => Ok((Scene::clone(scene), scene.frames.len())),
        Footage::Files(sequence) => {
            let nth = nth.unwrap_or(sequence.scene_count() - 1);
            if sequence.spans_gap(nth) {
                let name = &sequence.entries[sequence.frames_of(nth).end - 1].name;
                return Err(Error::Frames(format!(
                    "a frame is missing just before {name}; name the two or three frames to start from"
                )));
            }
            Ok((sequence.scene(nth)?, sequence.frames_of(nth).end))
        }
    }
}

pub fn run(mut arguments: Arguments) -> Result<()> {
    arguments.settings.settings()?.spec()?;
    let outputs = [
        (Kind::NETCDF, &arguments.netcdf),
        (Kind::Gif, &arguments.gif),
        (Kind::JSON, &arguments.json),
    ];
    admit(
        &arguments.replacing.gate(&arguments.input, &arguments.settings),
        &outputs,
    )?;

    let ((footage, asked), steps) = (arguments.input.footage()?, usize::from(arguments.steps));
    let (scene, next) = start(&footage, asked)?;
    if suits_radar(&scene) && arguments.settings.start_from("radar") {
        terminal::tell("The frames are of rain, so the settings start from the radar preset");
    }
    let (settings, mut tracker) = (arguments.settings.settings()?, Tracker::new());
    let mut make = |scene: &Scene, steps: usize| {
        terminal::with_progress(|progress| {
            let mut tracking = tracker.track_with(scene, &settings, progress)?;
            tracking.command = Some(super::command_line());
            Nowcast::new(&mut tracker, &tracking, steps, progress)
        })
    };
    let nowcast = make(&scene, steps)?;
    terminal::warn(nowcast.tracking.warnings_naming(|key| arguments.settings.names(key)));
    terminal::warn(
        nowcast
            .tracking
            .dense
            .get()
            .into_iter()
            .flat_map(|dense| dense.warnings.clone()),
    );
    let (event, event_text) = nowcast.event(arguments.threshold).unzip();

    // With nothing later to score against, the same is done from as far back as reaches the last frame.
    let earlier = match &footage {
        Footage::Files(sequence)
            if next == footage.count() && sequence.scene_count() > 1 && !sequence.options.pairs =>
        {
            start(&footage, Some((sequence.scene_count() - 1).saturating_sub(steps))).ok()
        }
        _ => None,
    };
    let (scored_from, (scores, faults)) = match earlier {
        Some((scene, next)) => (
            scene.frames[2].name.clone(),
            make(&scene, footage.count() - next)?.scores(&footage, next, event),
        ),
        None => (
            scene.frames[scene.frames.len() - 1].name.clone(),
            nowcast.scores(&footage, next, event),
        ),
    };
    terminal::warn(faults.clone());

    let mut style = MapStyle::default();
    style.colour_map = arguments.colour_map;
    // One output that fails does not cost the others.
    let written = [
        arguments
            .netcdf
            .as_ref()
            .map(|path| nowcast.gridded().write_netcdf(path)),
        arguments
            .gif
            .as_ref()
            .map(|path| terminal::with_progress(|progress| nowcast.write_gif(&mut tracker, &style, path, progress))),
    ];
    let from = &scene.frames[scene.frames.len() - 1].name;
    let mut lines = vec![
        nowcast.tracking.summary(),
        format!("From {from} to {}. {CAVEAT}", nowcast.frames[steps - 1].name),
    ];
    if scores.is_empty() {
        lines.push(
            "There are no scores, which need a frame after the three that a nowcast starts from, on their grid.".into(),
        );
    } else {
        let events = match &event_text {
            Some(text) => format!(", with events at {text}"),
            None => ", with no events until --threshold is given".into(),
        };
        lines.push(format!("Scores of a nowcast from {scored_from}{events}:"));
        lines.extend(table(&scores));
    }
    let report = serde_json::json!({
        "format": FORMAT, "command": super::command_line(), "from": from, "steps": steps, "interval_s": nowcast.tracking.interval_s(),
        "scored_from": (!scores.is_empty()).then_some(scored_from), "event": event_text, "scores": scores,
        "unscored": faults,
    });
    let is_output_taken = [&arguments.netcdf, &arguments.gif]
        .into_iter()
        .flatten()
        .any(|path| crate::base::atomic::is_standard_output(path));
    let reported = match (is_output_taken, &arguments.json) {
        (false, json) => terminal::report(lines.join("\n"), json.as_deref(), &report),
        (true, json) => {
            terminal::tell(lines.join("\n"));
            json.iter()
                .try_for_each(|path| crate::base::json::write_pretty(path, &report))
        }
    };
    written.into_iter().flatten().chain([reported]).collect()
}

fn table(scores: &[Score]) -> Vec<String> {
    let heading = [
        "Step",
        "RMS error",
        "Persistence's",
        "Critical success index",
        "Persistence's",
    ]
    .map(String::from);
    let index = |value: Option<f64>| value.map_or("-".into(), |value| format!("{value:.3}"));
    let row = |Score {
                   step,
                   nowcast,
                   persistence,
                   ..
               }: &Score| {
        let errors = [nowcast, persistence].map(|skill| three_figures(skill.rms_error));
        let indices = [nowcast, persistence].map(|skill| index(skill.critical_success_index));
        [step.to_string()].into_iter().chain(errors).chain(indices).collect()
    };
    aligned(
        &[heading.into()]
            .into_iter()
            .chain(scores.iter().map(row))
            .collect::<Vec<Vec<String>>>(),
    )
}
