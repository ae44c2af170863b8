//! One study of time and quality: every combination of target box, search box, step and vector length, on the
//! user's own frames.

mod advice;
mod journal;
mod lists;
mod table;
mod trial;

pub use lists::{Combinations, Lists, Spacing};
pub use trial::{Trial, known_motion, label};

use super::bench::is_refusal;
use super::origin::Origin;
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::progress::Progress;
use crate::image::scene::Scene;
use crate::pipeline::{Engines, Tracker};
use journal::Journal;
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::time::{Duration, Instant};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Study {
    #[serde(flatten)]
    pub origin: Origin,
    pub trials: Vec<Trial>,
    /// Combinations that could not run.
    #[serde(default)]
    pub refused: Vec<Refusal>,
    /// Combinations still to run, if it was stopped.
    #[serde(default)]
    pub remaining: usize,
    /// The most time that the recommendation may take.
    #[serde(default)]
    pub within_ms: Option<f64>,
    /// A place in `trials`.
    pub recommended: Option<usize>,
    pub reason: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Refusal {
    pub trial: String,
    pub why: String,
}

/// How a study is to be run.
#[derive(Default)]
pub struct Conduct<'a> {
    /// Where finished trials are kept until the study is complete, so that a stopped one can go on.
    pub journals: Option<&'a Path>,
    pub starts_afresh: bool,
    /// No trial starts after so long.
    pub time_limit: Option<Duration>,
    /// One that would repeat it.
    pub command: String,
}

/// `show` is given the study after each trial.
pub fn run(
    tracker: &mut Tracker,
    scene: &Scene,
    combinations: &Combinations,
    conduct: &Conduct,
    progress: &Progress,
    show: impl Fn(&Study),
) -> Result<Study> {
    let (started, all) = (Instant::now(), &combinations.settings);
    let device = Engines::wants_gpu(&all[0].execution).then(|| tracker.engines.gpu().ok());
    let mut study = Study {
        origin: Origin::new(scene, device.flatten().map(|gpu| gpu.info.clone())),
        remaining: all.len(),
        ..Study::default()
    };
    study.origin.command.clone_from(&conduct.command);
    let mut journal = Journal::open(conduct, scene, &study.origin, progress);
    let known = trial::known_motion(scene);
    let mut has_tried = false;
    for (n, settings) in all.iter().enumerate() {
        let label = lists::label(settings);
        let outcome = match journal.find(settings) {
            Some(trial) => Ok(trial),
            None if has_tried && conduct.time_limit.is_some_and(|limit| started.elapsed() > limit) => continue,
            None => {
                progress.say(format!("Trying {label}"));
                progress.advance(n, all.len())?;
                let outcome = Trial::run(tracker, scene, &known, settings, progress);
                has_tried |= outcome.is_ok();
                outcome.inspect(|trial| journal.keep(settings, trial, progress))
            }
        };
        match outcome {
            // A vector length that the schedule chose may be in the list too.
            Ok(trial) if study.trials.iter().any(|earlier| earlier.label() == trial.label()) => {}
            Ok(trial) => study.trials.push(trial),
            Err(why) if is_refusal(&why) || matches!(why, Error::WrongAnswer { .. }) => study.refused.push(Refusal {
                trial: label,
                why: why.to_string(),
            }),
            Err(failure) => return Err(failure),
        }
        study.remaining -= 1;
        study.advise(None);
        show(&study);
    }
    if study.remaining == 0 {
        journal.close(all);
    }
    Ok(study)
}

impl Study {
    pub fn load(path: &Path) -> Result<Self> {
        let study = serde_json::from_value::<Self>(json::read(path)?.into());
        let mut study = study.map_err(|why| Error::file(path, format!("it is not a saved sweep: {why}")))?;
        study.advise(study.within_ms);
        Ok(study)
    }
}
