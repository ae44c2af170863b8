//! Honest timing: compile, verify against the reference, warm up, then sample in shuffled rounds.

mod candidate;
mod report;
mod swept;
mod table;
mod trial;
pub mod tune;
pub mod whole;

pub use candidate::{Candidate, Variation, untimed_changes};
pub use report::{KernelMedian, Report, Row};
pub use swept::Swept;
pub use table::Comparing;

use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::image::scene::Scene;
use crate::pipeline::Tracker;
use std::time::{Duration, Instant};
use trial::{Laboratory, Trial};

/// Enough for a median and quartiles that hold still.
const SAMPLES: usize = 15;
/// One to verify, one to warm up, and the fewest samples that show a spread.
const LEAST_RUNS: f64 = 5.0;

/// Times each candidate on the scene. If that cannot be done in about `budget`, it times a part of the scene.
/// Candidates that would do the very same work are timed once.
pub fn compare(
    tracker: &mut Tracker,
    scene: &Scene,
    candidates: &[Candidate],
    budget: Duration,
    progress: &Progress,
) -> Result<Report> {
    let mut laboratory = Laboratory::new(tracker, scene);
    let mut trials: Vec<Trial> = Vec::new();
    for candidate in candidates {
        progress.check()?;
        let mut trial = laboratory.plan(candidate.clone())?;
        trial.twin = trials.iter().position(|earlier| earlier.does_same_work_as(&trial));
        trials.push(trial);
    }
    require_variety(&trials)?;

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
        format!(
            ", on about {:.2} % of the scene to fit the time",
            100.0 * laboratory.share
        )
    } else {
        String::new()
    };
    let timed = trials.iter().filter(|trial| trial.is_to_run()).count();
    progress.announce(format!("Timing {timed} candidates{part}: about {expected} s"));

    let deadline = Instant::now() + budget;
    for (n, trial) in trials.iter_mut().enumerate() {
        progress.advance(candidates.len() + n, 4 * candidates.len())?;
        laboratory.verify(trial, progress)?;
    }
    laboratory.sample(&mut trials, SAMPLES, deadline, progress)?;
    Ok(laboratory.report(&trials))
}

/// Refuses a setting that was given several values, if no two of them lead to different work.
fn require_variety(trials: &[Trial]) -> Result<()> {
    let mut keys: Vec<&str> = trials.iter().flat_map(|trial| trial.candidate.varied_keys()).collect();
    keys.sort_unstable();
    keys.dedup();
    for key in keys {
        let pairs = trials
            .iter()
            .flat_map(|one| trials.iter().map(move |other| (one, other)));
        let pairs: Vec<_> = pairs
            .filter(|(one, other)| one.candidate.differs_only_in(key, &other.candidate))
            .collect();
        if let Some((first, _)) = pairs.first()
            && pairs.iter().all(|(one, other)| one.does_same_work_as(other))
        {
            let why = first
                .why_idle(key)
                .unwrap_or("its values all give the same kernels with these boxes");
            return Err(Error::Settings(format!(
                "varying {key} would time the same work twice: {why}"
            )));
        }
    }
    Ok(())
}

/// Whether an error belongs to one candidate, and leaves the others worth running.
pub(super) fn is_refusal(error: &Error) -> bool {
    matches!(
        error,
        Error::Refused(_)
            | Error::Settings(_)
            | Error::Frames(_)
            | Error::Gpu(_)
            | Error::File { .. }
            | Error::Kernel { .. }
    )
}
