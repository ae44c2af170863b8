//! Finds the fastest verified schedule for this adapter and geometry within a time budget.

use super::trial::{Laboratory, Trial};
use super::{Candidate, Report};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::statistics::{Comparison, median};
use crate::image::scene::Scene;
use crate::pipeline::Tracker;
use crate::search::gpu::Schedule;
use crate::settings::Settings;
use serde::Serialize;
use std::time::{Duration, Instant};

/// The rest of the budget is for the final.
const EXPLORING_SHARE: f64 = 0.7;
/// Runs that the budget should hold, which sets how much of the scene a slow adapter times.
const RUNS_IN_BUDGET: f64 = 150.0;
const FINALISTS: usize = 3;
/// Enough to rank the candidates roughly, and then to tell the finalists apart.
const EXPLORING_ROUNDS: usize = 3;
const FINAL_ROUNDS: usize = 25;

/// One knob at a time, from the best so far, in order of what usually matters.
const MOVES: [(&str, &[&str]); 5] = [
    ("regroup", &["false"]),
    ("vector_length", &["128", "512", "64"]),
    ("tile_rows", &["16", "8", "64"]),
    ("mapping", &["register-tiles"]),
    ("vector_length", &["128", "256", "512"]),
];

#[derive(Debug, Clone, Serialize)]
pub struct Tuned {
    pub winner: String,
    pub schedule: Schedule,
    /// From the final, on samples that played no part in choosing the finalists.
    pub median_ms: f64,
    pub default_ms: f64,
    #[serde(flatten)]
    pub report: Report,
}

impl Tuned {
    pub fn summary(&self) -> String {
        let Self {
            winner,
            median_ms,
            default_ms,
            report,
            ..
        } = self;
        if median_ms == default_ms {
            return format!(
                "None of {} schedules tried was clearly faster than {winner}, at {median_ms:.3} ms",
                report.schedules.len()
            );
        }
        format!(
            "{winner} is the fastest of {} tried: {median_ms:.3} ms, against {default_ms:.3} ms untuned",
            report.schedules.len()
        )
    }
}

/// Also remembers the winner, for `auto`.
pub fn tune(
    tracker: &mut Tracker,
    scene: &Scene,
    settings: &Settings,
    budget: Duration,
    progress: &Progress,
) -> Result<Tuned> {
    tracker.engines.gpu()?;
    let (started, mut base) = (Instant::now(), settings.clone());
    base.execution.forget_knobs();
    let mut laboratory = Laboratory::new(tracker, scene);
    let mut default = Trial::new(Candidate::named("shared-cells", &base)?);
    laboratory.share =
        (budget.as_secs_f64() / RUNS_IN_BUDGET / laboratory.estimate_seconds(&mut default, progress)?).min(1.0);

    let mut trials = Vec::new();
    let mut explore = |mut trial: Trial, trials: &mut Vec<Trial>| {
        progress.say(format!("Trying {}", trial.candidate.name));
        laboratory.verify(&mut trial, progress)?;
        laboratory.sample(
            std::slice::from_mut(&mut trial),
            EXPLORING_ROUNDS,
            started,
            &progress.part(),
        )?;
        trials.push(trial);
        progress.advance(started.elapsed().as_millis() as usize, budget.as_millis() as usize)
    };
    explore(default, &mut trials)?;
    for (key, values) in MOVES {
        let best = trials[ranking(&verified_times(&trials)).first().copied().unwrap_or(0)]
            .candidate
            .clone();
        for value in values
            .iter()
            .take_while(|_| started.elapsed() < budget.mul_f64(EXPLORING_SHARE))
        {
            let mut candidate = best.with(key, value)?;
            let knobs: Vec<String> = candidate.settings.execution.turned().collect();
            candidate.name = format!("shared-cells {}", knobs.join(" "));
            if trials
                .iter()
                .all(|tried| tried.schedule != Some(candidate.settings.execution.resolve(None)))
            {
                explore(Trial::new(candidate), &mut trials)?;
            }
        }
    }

    progress.say("Timing the finalists again");
    let mut places: Vec<usize> = ranking(&verified_times(&trials))
        .into_iter()
        .take(FINALISTS)
        .chain([0])
        .collect();
    places.sort_unstable();
    places.dedup();
    let mut finalists: Vec<Trial> = places.iter().rev().map(|&place| trials.remove(place)).collect();
    finalists.reverse();
    finalists.iter_mut().for_each(|trial| trial.samples.clear());
    laboratory.sample(&mut finalists, FINAL_ROUNDS, started + budget, &progress.part())?;

    let nothing = || {
        Error::Refused(
            finalists[0]
                .refused
                .clone()
                .unwrap_or("no schedule could be verified on this adapter".into()),
        )
    };
    let (default, winner) = (
        &finalists[0],
        &finalists[winner(&verified_times(&finalists)).ok_or_else(nothing)?],
    );
    let (name, schedule) = (winner.candidate.name.clone(), winner.schedule.ok_or_else(nothing)?);
    let (median_ms, default_ms) = (median(&winner.times_ms()), median(&default.times_ms()));
    finalists.append(&mut trials);
    let report = laboratory.report(&finalists);

    let adapter = tracker.engines.gpu()?.info.clone();
    tracker.engines.tuning.remember(&adapter, &settings.spec()?, schedule)?;
    Ok(Tuned {
        winner: name,
        schedule,
        median_ms,
        default_ms,
        report,
    })
}

/// In milliseconds. `None` for a schedule that was refused, or gave wrong answers.
type Times = Option<Vec<f64>>;

fn verified_times(trials: &[Trial]) -> Vec<Times> {
    trials
        .iter()
        .map(|trial| trial.is_verified().then(|| trial.times_ms()))
        .collect()
}

/// The places of the verified schedules, fastest first.
fn ranking(times: &[Times]) -> Vec<usize> {
    let medians = times
        .iter()
        .enumerate()
        .filter_map(|(place, times)| Some((place, median(times.as_ref()?))));
    let mut medians: Vec<_> = medians.collect();
    medians.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    medians.into_iter().map(|(place, _)| place).collect()
}

/// The place of the winner. The first finalist is the default, which stays unless another is clearly faster.
pub fn winner(finalists: &[Times]) -> Option<usize> {
    let fastest = *ranking(finalists).first()?;
    match (&finalists[fastest], &finalists[0]) {
        (Some(times), Some(default)) if !Comparison::of(times, default).is_faster() => Some(0),
        _ => Some(fastest),
    }
}
