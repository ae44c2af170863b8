use super::arguments::{Input, SettingFlags, parse_seconds};
use super::outputs::{Replacing, admit};
use super::terminal;
use crate::base::error::{Error, Result};
use crate::export::Kind;
use crate::lab::bench::{self, Candidate, Report};
use crate::lab::simulated::BuiltIn;
use crate::pipeline::Tracker;
use crate::settings::EngineKind;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
#[command(
    after_help = "With no input it times the headline scene. --schedule takes a list here, which may hold cpu; \
                        without it, every named schedule and the CPU engine run.\n\n\
                        Example:\n  nephoscope bench --schedule forum,tiled --vary vector-length=64,128,256"
)]
pub struct Arguments {
    /// Write the results as JSON; - is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Compare each row with its namesake in results saved earlier, perhaps on another machine
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Time each schedule at each value of a setting. Given twice, it times every pair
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
    admit(&gate.guarding(&arguments.baseline), &[(Kind::JSON, &arguments.json)])?;
    let names = arguments.settings.take_list("schedule");
    let settings = arguments.settings.settings()?;
    let mut candidates = match names {
        Some(names) => names
            .iter()
            .map(|name| Candidate::named(name, &settings))
            .collect::<Result<_>>()?,
        None if settings.execution.engine == EngineKind::Cpu => vec![Candidate::named("cpu", &settings)?],
        None => Candidate::all(&settings)?,
    };
    for variation in &arguments.vary {
        let (key, values) = variation.split_once('=').ok_or(Error::Settings(format!(
            "--vary {variation} is not of the form KEY=A,B"
        )))?;
        candidates = candidates
            .iter()
            .flat_map(|base| values.split(',').map(|value| base.with(key, value)))
            .collect::<Result<_>>()?;
    }
    if arguments.vary.is_empty() {
        settings.spec()?;
    }
    let baseline = arguments.baseline.as_deref().map(Report::load).transpose()?;
    let (scene, mut tracker) = (arguments.input.scene(Some(BuiltIn::Headline))?, Tracker::new());
    let report = terminal::with_progress(|progress| {
        bench::compare(&mut tracker, &scene, &candidates, arguments.seconds, progress)
    })?;
    terminal::warn(tracker.engines.tuning.take_warnings());
    terminal::report(report.table(baseline.as_ref()), arguments.json.as_deref(), &report)?;
    match report.schedules.iter().find(|row| row.is_wrong()) {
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
