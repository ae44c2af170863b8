//! Honest timing: compile, verify against the reference, warm up, then sample in shuffled rounds.

mod report;

mod trial;
pub mod tune;

pub use report::{Report, Row};

use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::image::scene::Scene;
use crate::pipeline::Tracker;
use crate::settings::{EngineKind, Settings, presets};
use std::time::{Duration, Instant};
use trial::{Laboratory, Trial};

/// Enough for a median and quartiles that hold still.
const SAMPLES: usize = 15;
/// One to verify, one to warm up, and the fewest samples that show a spread.
const LEAST_RUNS: f64 = 5.0;

/// Something to time.
#[derive(Debug, Clone)]
pub struct Candidate {
    pub name: String,
    pub settings: Settings,
}

impl Candidate {
    /// A schedule, `auto` or `cpu`. The schedule knobs that `base` sets apply to it too.
    pub fn named(name: &str, base: &Settings) -> Result<Self> {
        let mut settings = base.clone();
        if name == "cpu" {
            settings.execution.engine = EngineKind::Cpu;
        } else {
            settings.set("schedule", name)?;
            settings.execution.engine = EngineKind::Gpu;
            settings.execution.knobs.clone_from(&base.execution.knobs);
        }
        Ok(Self {
            name: name.into(),
            settings,
        })
    }

    /// Every named schedule, and the CPU engine.
    pub fn all(base: &Settings) -> Result<Vec<Self>> {
        let names = presets::SCHEDULES.iter().map(|schedule| schedule.name).chain(["cpu"]);
        names.map(|name| Self::named(name, base)).collect()
    }

    /// This candidate with one setting changed.
    pub fn with(&self, key: &str, value: &str) -> Result<Self> {
        let mut settings = self.settings.clone();
        settings.set_text(key, value)?;
        Ok(Self {
            name: format!("{} {key}={value}", self.name),
            settings,
        })
    }
}

/// Times each candidate on the scene. If that cannot be done in about `budget`, it times a part of the scene.
pub fn compare(
    tracker: &mut Tracker,
    scene: &Scene,
    candidates: &[Candidate],
    budget: Duration,
    progress: &Progress,
) -> Result<Report> {
    let mut laboratory = Laboratory::new(tracker, scene);
    let mut trials: Vec<Trial> = candidates.iter().cloned().map(Trial::new).collect();
    let mut round_seconds = 0.0;
    for (n, trial) in trials.iter_mut().enumerate() {
        progress.say(format!("Compiling {}", trial.candidate.name));
        progress.advance(n, 4 * candidates.len())?;
        round_seconds += laboratory.estimate_seconds(trial, progress)?;
    }
    laboratory.share = (budget.as_secs_f64() / (LEAST_RUNS * round_seconds)).min(1.0);
    let expected = (round_seconds * laboratory.share * (SAMPLES + 2) as f64)
        .min(budget.as_secs_f64())
        .ceil();
    let part = if laboratory.share < 1.0 {
        format!(", on {:.2} % of the scene to fit the time", 100.0 * laboratory.share)
    } else {
        String::new()
    };
    progress.announce(format!(
        "Timing {} candidates{part}: about {expected} s",
        candidates.len()
    ));

    let deadline = Instant::now() + budget;
    for (n, trial) in trials.iter_mut().enumerate() {
        progress.advance(candidates.len() + n, 4 * candidates.len())?;
        laboratory.verify(trial, progress)?;
    }
    laboratory.sample(&mut trials, SAMPLES, deadline, progress)?;
    Ok(laboratory.report(&trials))
}

/// Whether an error belongs to one candidate, and leaves the others worth running.
fn is_refusal(error: &Error) -> bool {
    matches!(
        error,
        Error::Refused(_) | Error::Settings(_) | Error::Frames(_) | Error::Gpu(_)
    )
}
