use super::arguments::{Input, SettingFlags, parse_seconds};
use super::outputs::{Replacing, Tables};
use super::terminal;
use crate::base::error::{Error, Result};
use crate::lab::bench::{self, Candidate, Comparing, Report, Variation};
use crate::lab::runs::Run;
use crate::lab::simulated::BuiltIn;
use crate::pipeline::Tracker;
use crate::render::chart;
use crate::settings::{EngineKind, Settings};
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
#[command(
    after_help = "With no input it times the headline scene. --schedule takes a list here, which may hold cpu; \
                        without it, every named schedule and the CPU engine run. Each --kernel adds a row.\n\n\
                        Examples:\n  nephoscope bench --schedule forum,tiled --vary vector-length=64,128,256\n  \
                        nephoscope bench --schedule forum --kernel mine.wgsl --vary STAGED=false,true\n  \
                        nephoscope bench --open here.json --baseline there.json --png both.png"
)]
pub struct Arguments {
    #[command(flatten)]
    outputs: Tables,
    /// Compare each row with its namesake in results saved earlier, perhaps on another machine
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Show saved results, and time nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["vary", "seconds", "paths", "scene"])]
    open: Option<PathBuf>,
    /// Time each schedule at each value of a setting, or of a kernel's constant. Given twice, it times every pair
    #[arg(long, value_name = "KEY=A,B,...")]
    vary: Vec<String>,
    /// About how long to take. An adapter too slow for that takes fewer samples, of a part of the scene
    #[arg(long, value_name = "N", default_value = "60", value_parser = parse_seconds)]
    seconds: Duration,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: SettingFlags,
}

pub fn run(mut arguments: Arguments) -> Result<()> {
    let gate = arguments.replacing.gate(&arguments.input, &arguments.settings);
    arguments
        .outputs
        .admit(&gate.guarding(&arguments.baseline).guarding(&arguments.open))?;
    let baseline = arguments.baseline.as_deref().map(Report::load).transpose()?;
    let report = match &arguments.open {
        Some(_) if !arguments.settings.is_empty() => {
            return Err(Error::Settings("--open times nothing, so it takes no settings".into()));
        }
        Some(path) => Report::load(path)?,
        None => measure(&mut arguments)?,
    };
    let comparing = Comparing::new(&report, baseline.as_ref());
    let runs = Run::of_benchmark(&comparing, &Settings::default());
    let charts = [chart::runs::medians, chart::runs::kernels].map(|chart| chart(&runs.iter().collect::<Vec<_>>()));
    arguments
        .outputs
        .write(comparing.text(), &report, &comparing.cells(), charts.into())?;
    match report.schedules.iter().find(|row| row.is_wrong()) {
        _ if arguments.open.is_some() => Ok(()),
        Some(row) => Err(Error::WrongAnswer {
            schedule: row.name.clone(),
        }),
        None if report.schedules.iter().any(|row| row.verified) => Ok(()),
        None => Err(Error::Refused(format!(
            "nothing could be timed: {}",
            report.schedules[0].failure()
        ))),
    }
}

fn measure(arguments: &mut Arguments) -> Result<Report> {
    let candidates = candidates(arguments)?;
    let (scene, mut tracker) = (arguments.input.scene(Some(BuiltIn::Headline))?, Tracker::new());
    let mut report = terminal::with_progress(|progress| {
        bench::compare(&mut tracker, &scene, &candidates, arguments.seconds, progress)
    })?;
    terminal::warn(tracker.engines.tuning.take_warnings());
    report.origin.command = super::command_line();
    Ok(report)
}

fn candidates(arguments: &mut Arguments) -> Result<Vec<Candidate>> {
    let mut variations: Vec<Variation> = arguments
        .vary
        .iter()
        .map(|text| Variation::parse(text))
        .collect::<Result<_>>()?;
    let varied_names = variations
        .extract_if(.., |variation| variation.is_of("schedule"))
        .map(|variation| variation.values);
    let mut lists: Vec<Vec<String>> = varied_names.chain(arguments.settings.take_list("schedule")).collect();
    if lists.len() > 1 {
        return Err(Error::Settings(
            "give the schedules once, by --schedule or by --vary".into(),
        ));
    }
    let mut kernels: Vec<PathBuf> = arguments
        .settings
        .take_all("kernel")
        .into_iter()
        .map(PathBuf::from)
        .collect();
    let settings = arguments.settings.settings()?;
    if kernels.is_empty() {
        kernels.extend(settings.execution.kernel.clone());
    }
    if variations.is_empty() {
        settings.spec()?;
    }
    warn_of_untimed(&settings);

    if !lists.is_empty() && matches!(settings.execution.engine, EngineKind::Cpu | EngineKind::Reference) {
        terminal::warn(["--engine has no effect beside --schedule; put cpu in that list to time it".to_owned()]);
    }

    let varies_engine = variations.iter().any(|variation| variation.is_of("engine"));
    let only = |name: &str| Candidate::named(name, &settings).map(|candidate| vec![candidate]);
    let mut candidates = match (lists.pop(), settings.execution.engine) {
        (Some(names), _) => names.iter().map(|name| Candidate::named(name, &settings)).collect(),
        (None, _) if varies_engine => only(settings.execution.schedule.name()),
        (None, EngineKind::Cpu) => only("cpu"),
        (None, EngineKind::Reference) => only("reference"),
        (None, _) => Candidate::all(&settings),
    }?;
    for path in &kernels {
        let mut kernel = Candidate::of_kernel(path, &settings)?;
        // Rows are found by name, here and in a baseline.
        if candidates.iter().any(|earlier| earlier.name == kernel.name) {
            kernel = Candidate::new(path.display().to_string(), kernel.settings);
        }
        candidates.push(kernel);
    }
    let definitions = settings.execution.definitions();
    if let Some((name, _)) = definitions
        .iter()
        .find(|(name, _)| !candidates.iter().any(|row| row.declares(name)))
    {
        return Err(Error::Settings(format!(
            "no kernel that was named with --kernel declares a constant {name}"
        )));
    }
    variations
        .iter()
        .try_fold(candidates, |candidates, variation| variation.apply(&candidates))
}

pub fn warn_of_untimed(settings: &Settings) {
    warn_of_idle(settings, "only the search of whole boxes is timed here");
}

/// Of the settings that were changed, and that act before or after the search.
pub fn warn_of_idle(settings: &Settings, why: &str) {
    let untimed: Vec<String> = bench::untimed_changes(settings)
        .into_iter()
        .map(|(key, _)| key)
        .collect();
    terminal::warn((!untimed.is_empty()).then(|| format!("{why}, so these have no effect: {}", untimed.join(", "))));
}
