//! Finds the fastest verified schedule for this adapter and geometry within a time budget.

use super::trial::{Laboratory, Trial};
use super::{Candidate, Report};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::statistics::{Comparison, median};
use crate::image::scene::Scene;
use crate::pipeline::tracker::Tracker;
use crate::search::gpu::Schedule;
use crate::settings::Settings;
use serde::Serialize;
use std::time::{Duration, Instant};

/// The rest of the budget is for the final.
const EXPLORING_SHARE: f64 = 0.7;
/// Runs that the budget should hold, which sets how much of the scene a slow adapter times.
const RUNS_IN_BUDGET: f64 = 150.0;
const FINALISTS: usize = 3;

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
        let Self { winner, median_ms, default_ms, report, .. } = self;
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
    tracker.gpu()?;
    let (started, mut base) = (Instant::now(), settings.clone());
    base.0.knobs.clear();
    let mut laboratory = Laboratory::new(tracker, scene);
    let mut default = Trial::new(Candidate::named("shared-cells", &base)?);
    laboratory.share =
        (budget.as_secs_f64() / RUNS_IN_BUDGET / laboratory.estimate_seconds(&mut default, progress)?).min(1.0);

    let mut trials = Vec::new();
    let mut explore = |mut trial: Trial, trials: &mut Vec<Trial>| {
        progress.say(format!("Trying {}", trial.candidate.name));
        laboratory.verify(&mut trial, progress)?;
        laboratory.sample(std::slice::from_mut(&mut trial), 3, started, &progress.part())?;
        trials.push(trial);
        progress.advance(started.elapsed().as_millis() as usize, budget.as_millis() as usize)
    };
    explore(default, &mut trials)?;
    for (key, values) in MOVES {
        let best = trials[ranking(&trials).first().copied().unwrap_or(0)].candidate.clone();
        for value in values.iter().take_while(|_| started.elapsed() < budget.mul_f64(EXPLORING_SHARE)) {
            let mut candidate = best.with(key, value)?;
            let knobs = candidate
                .settings
                .0
                .knobs
                .iter()
                .map(|(key, value)| format!(" {key}={}", value.to_string().trim_matches('"')));
            candidate.name = format!("shared-cells{}", knobs.collect::<String>());
            if trials.iter().all(|tried| tried.schedule != Some(candidate.settings.schedule(None))) {
                explore(Trial::new(candidate), &mut trials)?;
            }
        }
    }

    progress.say("Timing the finalists again");
    let mut places: Vec<usize> = ranking(&trials).into_iter().take(FINALISTS).chain([0]).collect();
    places.sort_unstable();
    places.dedup();
    let mut finalists: Vec<Trial> = places.iter().rev().map(|&place| trials.remove(place)).collect();
    finalists.reverse();
    finalists.iter_mut().for_each(|trial| trial.samples.clear());
    laboratory.sample(&mut finalists, 25, started + budget, &progress.part())?;

    let nothing = || {
        Error::Refused(finalists[0].refused.clone().unwrap_or("no schedule could be verified on this adapter".into()))
    };
    let (default, fastest) = (&finalists[0], &finalists[*ranking(&finalists).first().ok_or_else(nothing)?]);
    let is_better = !default.is_verified() || Comparison::of(&fastest.times_ms(), &default.times_ms()).is_faster();
    let winner = if is_better { fastest } else { default };
    let (name, schedule) = (winner.candidate.name.clone(), winner.schedule.ok_or_else(nothing)?);
    let (median_ms, default_ms) = (median(&winner.times_ms()), median(&default.times_ms()));
    finalists.append(&mut trials);
    let report = laboratory.report(&finalists);

    let (adapter, limits) = tracker.gpu().map(|gpu| (gpu.info.clone(), gpu.limits))?;
    tracker.tuning.remember(&adapter, &limits, &crate::search::Search::in_scene(scene, settings.spec()?)?, schedule)?;
    Ok(Tuned { winner: name, schedule, median_ms, default_ms, report })
}

/// The places of the verified trials, fastest first.
fn ranking(trials: &[Trial]) -> Vec<usize> {
    let mut places: Vec<usize> = (0..trials.len()).filter(|&place| trials[place].is_verified()).collect();
    places.sort_by(|&a, &b| median(&trials[a].times_ms()).total_cmp(&median(&trials[b].times_ms())));
    places
}
