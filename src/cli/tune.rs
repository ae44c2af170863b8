use super::arguments::{Input, SettingFlags, parse_seconds};
use super::outputs::{Replacing, admit};
use super::terminal;
use crate::base::error::Result;
use crate::export::Kind;
use crate::lab::bench::tune::tune;
use crate::lab::simulated::BuiltIn;
use crate::pipeline::Tracker;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Arguments {
    /// How long to search
    #[arg(long, value_name = "N", default_value = "10", value_parser = parse_seconds)]
    seconds: Duration,
    /// Write the results as JSON; - is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: SettingFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    admit(
        &arguments.replacing.gate(&arguments.input, &arguments.settings),
        &[(Kind::JSON, &arguments.json)],
    )?;
    let settings = arguments.settings.settings()?;
    settings.spec()?;
    let (scene, mut tracker) = (arguments.input.scene(Some(BuiltIn::Headline))?, Tracker::new());
    let tuned = terminal::with_progress(|progress| tune(&mut tracker, &scene, &settings, arguments.seconds, progress))?;
    terminal::warn(tracker.engines.tuning.take_warnings());
    let text = format!(
        "{}\n{}\nRemembered for auto in {}",
        tuned.report.table(None),
        tuned.summary(),
        tracker.engines.tuning.path.display()
    );
    terminal::report(text, arguments.json.as_deref(), &tuned)
}
