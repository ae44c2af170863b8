use super::arguments::{Input, SettingFlags, parse_seconds};
use super::outputs::{Replacing, Tables};
use super::terminal;
use crate::base::error::{Error, Result};
use crate::base::storage;
use crate::lab::runs::Run;
use crate::lab::simulated::BuiltIn;
use crate::lab::study::{self, Conduct, Lists, Spacing, Study};
use crate::pipeline::Tracker;
use crate::render::chart::runs::{Quality, time_against};
use crate::settings::Settings;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
#[command(
    after_help = "--sbox, --bbox, --overlap, --step and --vector-length take lists here. A sweep that is stopped, by \
                  Ctrl-C or by --seconds, goes on where it left off when it is run again.\n\n\
                  Examples:\n  nephoscope sweep a.nc b.nc c.nc --sbox 16,24,32 --bbox 46,54,62 --png boxes.png\n  \
                  nephoscope sweep frames/ --step 8,12,16 --vector-length 64,128,256 --within 2 --csv study.csv"
)]
pub struct Arguments {
    #[command(flatten)]
    outputs: Tables,
    /// Recommend the best result that takes no more than so many milliseconds
    #[arg(long, value_name = "MS", value_parser = parse_milliseconds)]
    within: Option<f64>,
    /// Stop after about so long, and report the trials so far
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
    /// Measure everything again, and take nothing from a stopped sweep
    #[arg(long)]
    afresh: bool,
    /// Show a saved sweep, perhaps with another --within, and measure nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seconds", "afresh", "paths", "scene"])]
    open: Option<PathBuf>,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: SettingFlags,
}

fn parse_milliseconds(text: &str) -> Result<f64, &'static str> {
    let ms = text.parse().ok().filter(|ms: &f64| *ms > 0.0 && ms.is_finite());
    ms.ok_or("give a number of milliseconds above 0")
}

pub fn run(mut arguments: Arguments) -> Result<()> {
    let gate = arguments.replacing.gate(&arguments.input, &arguments.settings);
    arguments.outputs.admit(&gate.guarding(&arguments.open))?;
    let mut study = match &arguments.open {
        Some(_) if !arguments.settings.is_empty() => {
            return Err(Error::Settings(
                "--open measures nothing, so it takes no settings".into(),
            ));
        }
        Some(path) => Study::load(path)?,
        None => measure(&mut arguments)?,
    };
    study.advise(arguments.within.or(study.within_ms));
    let runs = Run::of_study(&study, &Settings::default());
    let mut charts =
        [Quality::Yield, Quality::Error].map(|quality| time_against(&runs.iter().collect::<Vec<_>>(), quality));
    charts[1].title.clear();
    charts[1].caption = format!("{} {}", study.reason, study.unfinished().unwrap_or_default());
    arguments
        .outputs
        .write(study.table(), &study, &study.cells(), charts.into())?;
    match study.refused.first().filter(|_| study.trials.is_empty()) {
        Some(refusal) => Err(Error::Refused(format!("no trial could run: {}", refusal.why))),
        None => Ok(()),
    }
}

fn measure(arguments: &mut Arguments) -> Result<Study> {
    let mut take = |key: &str| arguments.settings.take_list(key).map(|list| list.join(","));
    let (usual, steps) = (Lists::default(), take("step"));
    let lists = Lists {
        target_boxes: take("sbox").unwrap_or(usual.target_boxes),
        search_boxes: take("bbox").unwrap_or(usual.search_boxes),
        spacing: if steps.is_some() {
            Spacing::Step
        } else {
            Spacing::Overlap
        },
        spacings: steps.or(take("overlap")).unwrap_or_default(),
        vector_lengths: take("vector_length").unwrap_or_default(),
    };
    let combinations = lists.combinations(&arguments.settings.settings()?)?;
    let (scene, journals) = (
        arguments.input.scene(Some(BuiltIn::Cyclone))?,
        storage::cache_folder().join(storage::SWEEPS),
    );
    let conduct = Conduct {
        journals: Some(&journals),
        starts_afresh: arguments.afresh,
        time_limit: arguments.seconds,
        command: super::command_line(),
    };
    terminal::with_progress(|progress| {
        study::run(&mut Tracker::new(), &scene, &combinations, &conduct, progress, |_| ())
    })
}
