//! The command line: a file for each command, each a thin caller of the library.

mod arguments;
mod batch;
mod bench;
mod devices;
mod explain;
mod fetch;
mod info;
mod nowcast;
mod outputs;
mod profile;
mod reading;
mod sample;
mod style;
mod sweep;
mod terminal;
mod trace;
mod track;
mod tune;
mod values;
mod window;

use crate::base::error::{Error, Result};
use clap::{CommandFactory, Parser, Subcommand};
use serde_json::{Value, json};
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  nephoscope                                      the window, on a simulated cyclone
  nephoscope a.nc b.nc c.nc                       the window, on three frames
  nephoscope track a.nc b.nc c.nc --csv winds.csv --png winds.png
  nephoscope track 1.png 2.png 3.png --dt 600 --pixel-size 4000 --json -
  nephoscope batch archive/ --out winds/          every triplet of a sequence
  nephoscope bench --schedule forum,shared-cells  time two schedules

Exit status: 0 done, 1 failed, 2 wrong usage.";

/// Measures cloud motion in three consecutive images. With no command, it opens the window.
#[derive(Parser)]
#[command(name = "nephoscope", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true, max_term_width = 120)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: window::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Track two or three frames, and write the vectors
    Track(track::Arguments),
    /// Track every triplet of a sequence
    Batch(batch::Arguments),
    /// Carry the last frame forward along its motion
    Nowcast(nowcast::Arguments),
    /// Follow features through a sequence
    Trace(trace::Arguments),
    /// Time schedules against each other, after verifying them
    Bench(bench::Arguments),
    /// Find and remember the fastest schedule for this adapter and geometry
    Tune(tune::Arguments),
    /// Find which boxes, step and vector length suit this imagery, and what each costs
    Sweep(sweep::Arguments),
    /// Download GOES frames from NOAA
    Fetch(fetch::Arguments),
    /// Write simulated files to try each job on
    Sample(sample::Arguments),
    /// Say what a schedule will do, or write it as an OpenACC or CUDA program
    Explain(explain::Arguments),
    /// Describe an image file
    Info(info::Arguments),
    /// Print a weather model's column at a place
    Profile(profile::Arguments),
    /// List the adapters and the CPU engine
    Devices,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// With patterns such as `*.nc` expanded, which the shells of Windows leave to the program.
fn arguments() -> impl Iterator<Item = std::ffi::OsString> {
    wild::args_os()
}

/// As a POSIX shell would take it.
fn command_line() -> String {
    let words = arguments().skip(1).map(|word| word.to_string_lossy().into_owned());
    crate::export::quoted(&["nephoscope".to_owned()].into_iter().chain(words).collect::<Vec<_>>())
}

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    let Arguments { command, window } = Arguments::parse_from(arguments::with_switches_joined(arguments()));
    crate::base::atomic::tidy_up_on_interrupt();
    let outcome = match command {
        None => window::run(window),
        Some(Command::Track(arguments)) => track::run(arguments),
        Some(Command::Batch(arguments)) => batch::run(arguments),
        Some(Command::Nowcast(arguments)) => nowcast::run(arguments),
        Some(Command::Trace(arguments)) => trace::run(arguments),
        Some(Command::Bench(arguments)) => bench::run(arguments),
        Some(Command::Tune(arguments)) => tune::run(arguments),
        Some(Command::Sample(arguments)) => sample::run(arguments),
        Some(Command::Explain(arguments)) => explain::run(arguments),
        Some(Command::Sweep(arguments)) => sweep::run(arguments),
        Some(Command::Fetch(arguments)) => fetch::run(arguments),
        Some(Command::Info(arguments)) => info::run(arguments),
        Some(Command::Profile(arguments)) => profile::run(arguments),
        Some(Command::Devices) => devices::run(),
        Some(Command::Completions { shell }) => completions(shell),
    };
    outcome.map_or_else(fail, |()| ExitCode::SUCCESS)
}

fn fail(error: Error) -> ExitCode {
    terminal::tell(format!("error: {error}"));
    if matches!(error, Error::NoDisplay | Error::Window(_)) {
        terminal::tell(window::WITHOUT_WINDOW);
    }
    ExitCode::from(if matches!(error, Error::Settings(_)) { 2 } else { 1 })
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "nephoscope", &mut script);
    terminal::print(String::from_utf8_lossy(&script))
}

/// Each one's name and help, for the manual.
pub fn commands() -> Vec<Value> {
    let described = |command: &clap::Command| json!({ "name": command.get_name(), "help": command.get_about().map(ToString::to_string) });
    Arguments::command().get_subcommands().map(described).collect()
}

/// Likewise, with the placeholder of each one that is no switch.
pub fn reading_flags() -> Vec<Value> {
    let described = |flag: &clap::Arg| {
        let placeholder = flag.get_value_names().filter(|_| flag.get_action().takes_values());
        let (name, help) = (flag.get_id().as_str(), flag.get_help().map(ToString::to_string));
        json!({ "name": name, "help": help, "placeholder": placeholder.map(|names| names[0].as_str()) })
    };
    let flags = <crate::image::reading::ReadOptions as clap::Args>::augment_args(clap::Command::new("reading"));
    flags.get_arguments().map(described).collect()
}
