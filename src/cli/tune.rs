use super::arguments::{Input, SettingFlags, parse_seconds};
use super::outputs::{Replacing, admit};
use super::terminal;
use crate::base::error::Result;
use crate::export::{Kind, quoted};
use crate::lab::bench::tune::tune;
use crate::lab::bench::{Comparing, Variation};
use crate::lab::simulated::BuiltIn;
use crate::pipeline::Tracker;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
#[command(
    after_help = "It starts from --schedule or --kernel, and holds the knobs that you set. The winner is remembered for \
                  auto only if the search was free and had enough samples; otherwise its flags are printed.\n\n\
                  Examples:\n  nephoscope tune --sbox 32 --bbox 72\n  nephoscope tune --kernel mine.wgsl --vary TILE=2,4,8"
)]
pub struct Arguments {
    /// Try only these values of a knob, or of a kernel's constant. It may be given several times
    #[arg(long, value_name = "KEY=A,B,...")]
    vary: Vec<String>,
    /// How long to spend on timing. Compiling and verifying come on top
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
    super::bench::warn_of_untimed(&settings);
    let variations: Vec<_> = arguments
        .vary
        .iter()
        .map(|text| Variation::parse(text))
        .collect::<Result<_>>()?;
    let (scene, mut tracker) = (arguments.input.scene(Some(BuiltIn::Headline))?, Tracker::new());
    let mut tuned = terminal::with_progress(|progress| {
        tune(
            &mut tracker,
            &scene,
            &settings,
            &variations,
            arguments.seconds,
            progress,
        )
    })?;
    terminal::warn(tracker.engines.tuning.take_warnings());
    tuned.report.origin.command = super::command_line();
    let kept = match tuned.remembered {
        true => format!("Remembered for auto in {}", tracker.engines.tuning.path.display()),
        false => format!("To use it: {}", quoted(&tuned.flags)),
    };
    let comparing = Comparing {
        report: &tuned.report,
        saved: None,
        own_baseline: tuned.report.schedules.iter().find(|row| row.verified),
    };
    terminal::report(
        format!("{}\n{}\n{kept}", comparing.text(), tuned.summary()),
        arguments.json.as_deref(),
        &tuned,
    )
}
