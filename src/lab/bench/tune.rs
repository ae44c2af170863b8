//! Finds the fastest verified variation of a schedule or a kernel, for this adapter and geometry, within a time budget.

use super::trial::{Laboratory, Trial};
use super::{Candidate, Report, Variation};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::statistics::{Comparison, median, three_figures};
use crate::image::scene::Scene;
use crate::pipeline::Tracker;
use crate::search::gpu::Schedule;
use crate::settings::{EngineKind, Execution, KNOBS, ScheduleName, Settings};
use serde::Serialize;
use std::time::{Duration, Instant};

/// The rest of the budget is for the final.
const EXPLORING_SHARE: f64 = 0.6;
/// Runs that the budget should hold, which sets how much of the scene a slow adapter times.
const RUNS_IN_BUDGET: f64 = 150.0;
const FINALISTS: usize = 3;
/// Enough to rank the candidates roughly, and then to tell the finalists apart.
const EXPLORING_ROUNDS: usize = 3;
const FINAL_ROUNDS: usize = 25;
/// What a winner must have beaten, and been timed over, before `auto` takes its word.
const LEAST_CANDIDATES: usize = 3;
const LEAST_FINAL_SAMPLES: usize = 7;
/// A second turn tries each knob beside the best of the others.
const TURNS: usize = 2;

/// One knob at a time, from the best so far, in order of what usually matters.
const MOVES: [(&str, &[&str]); 11] = [
    ("transform", &["always", "never"]),
    ("regroup", &["false", "true"]),
    ("vector_length", &["128", "256", "64", "512", "32", "1024"]),
    ("tile_rows", &["16", "8", "32", "64"]),
    ("staging", &["both", "target", "none"]),
    ("legs", &["fused", "apart"]),
    ("sizes", &["baked"]),
    ("workers", &["2", "4", "8", "16"]),
    ("collapse", &["true", "false"]),
    ("lane_order", &["rows", "columns"]),
    ("peak", &["one-pass", "atomic", "two-pass"]),
];

#[derive(Debug, Clone, Serialize)]
pub struct Tuned {
    pub winner: String,
    pub schedule: Schedule,
    /// The flags that choose the winner.
    pub flags: Vec<String>,
    /// From the final, on samples that played no part in choosing the finalists.
    pub median_ms: f64,
    pub default_ms: f64,
    /// Whether `auto` now stands for the winner, and if not, why.
    pub remembered: bool,
    pub not_remembered: Option<String>,
    #[serde(flatten)]
    pub report: Report,
    #[serde(skip)]
    pub execution: Execution,
}

impl Tuned {
    pub fn summary(&self) -> String {
        let (winner, tried) = (
            &self.winner,
            self.report.schedules.iter().filter(|row| row.verified).count(),
        );
        let [median_ms, default_ms] = [self.median_ms, self.default_ms].map(three_figures);
        let outcome = match () {
            () if tried == 1 => format!("Only {winner} was timed, at {median_ms} ms"),
            () if self.report.schedules[0].name == *winner => {
                format!("None of {tried} schedules tried was clearly faster than {winner}, at {median_ms} ms")
            }
            () => format!("{winner} is the fastest of {tried} tried: {median_ms} ms, against {default_ms} ms untuned"),
        };
        let why_not = self
            .not_remembered
            .as_ref()
            .map(|why| format!(". Not remembered for auto: {why}"));
        outcome + &why_not.unwrap_or_default()
    }
}

/// Starts from the settings' schedule or kernel, and holds the knobs that they turn. With no `variations` it tries
/// every other knob that acts, and the values that a kernel lists. The budget is for timing, and not for compiling.
pub fn tune(
    tracker: &mut Tracker,
    scene: &Scene,
    settings: &Settings,
    variations: &[Variation],
    budget: Duration,
    progress: &Progress,
) -> Result<Tuned> {
    let start = starting_point(settings)?;
    let moves = moves(&start, settings, variations)?;
    let adapter = tracker.engines.gpu()?.info.clone();
    let mut laboratory = Laboratory::new(tracker, scene);
    let mut first = laboratory.plan(start)?;
    let run_seconds = budget.as_secs_f64() / RUNS_IN_BUDGET;
    laboratory.share = (run_seconds / laboratory.estimate_seconds(&mut first, progress)?).min(1.0);
    laboratory.warm_up_ms = laboratory.warm_up_ms.min(1e3 * run_seconds);

    let mut race = Race {
        laboratory,
        trials: Vec::new(),
        spent: Duration::ZERO,
        budget,
        progress,
    };
    race.enter(first)?;
    for variation in moves.iter().cycle().take(TURNS * moves.len()) {
        race.try_each(variation, !variations.is_empty())?;
    }
    let (trials, finalists) = race.run_final()?;
    let mut report = race.laboratory.report(&trials);
    for row in report.schedules[finalists..].iter_mut().filter(|row| row.verified) {
        row.notes
            .push("not in the final: timed earlier than the baseline, so its ratio is rough".into());
    }
    let nothing = || Error::Refused(format!("nothing could be timed: {}", report.schedules[0].failure()));
    let winner = &trials[winner(&verified_times(&trials[..finalists])).ok_or_else(nothing)?];
    let schedule = winner.plan.as_ref().ok_or_else(nothing)?.schedule;

    let not_remembered = why_not_remember(settings, variations, &trials, winner);
    if not_remembered.is_none() {
        tracker.engines.tuning.remember(&adapter, &settings.spec()?, schedule)?;
    }
    let execution = winner.candidate.settings.execution.clone();
    let mut chosen = Settings::default();
    chosen.execution = Execution {
        engine: chosen.execution.engine,
        ..execution.clone()
    };
    Ok(Tuned {
        winner: winner.candidate.name.clone(),
        schedule,
        flags: chosen.flags(),
        median_ms: median(&winner.times_ms()),
        default_ms: median(&trials[0].times_ms()),
        remembered: not_remembered.is_none(),
        not_remembered,
        report,
        execution,
    })
}

fn starting_point(settings: &Settings) -> Result<Candidate> {
    let mut start = settings.clone();
    if matches!(start.execution.engine, EngineKind::Cpu | EngineKind::Reference) {
        return Err(Error::Settings(
            "only the GPU has schedules to tune; choose the gpu engine".into(),
        ));
    }
    start.execution.user_kernel()?;
    start.execution.engine = EngineKind::Gpu;
    if start.execution.schedule == ScheduleName::Auto && start.execution.kernel.is_none() {
        start.execution.schedule = ScheduleName::UNTUNED;
    }
    let name: Vec<String> = [start.execution.name()]
        .into_iter()
        .chain(start.execution.turned())
        .collect();
    Ok(Candidate::new(name.join(" "), start))
}

fn moves(start: &Candidate, settings: &Settings, variations: &[Variation]) -> Result<Vec<Variation>> {
    for variation in variations {
        if !start.declares(&variation.key) && !KNOBS.iter().any(|knob| variation.is_of(knob.key.name)) {
            return Err(Error::Settings(format!(
                "tune varies knobs and a kernel's constants, and {} is neither; sweep varies the boxes",
                variation.key
            )));
        }
        variation.apply(std::slice::from_ref(start))?;
    }
    if !variations.is_empty() {
        return Ok(variations.to_vec());
    }
    let (execution, mut moves) = (&settings.execution, Vec::new());
    for constant in execution.user_kernel()?.iter().flat_map(|kernel| &kernel.constants) {
        let is_held = execution.definitions().iter().any(|(name, _)| *name == constant.name);
        moves.extend((!is_held).then(|| Variation::new(&constant.name, &constant.choices)));
    }
    let free = MOVES.iter().filter(|(knob, _)| !execution.is_turned(knob));
    moves.extend(free.map(|(knob, values)| Variation::new(knob, values)));
    if execution.is_automatic() {
        moves.push(Variation::new("mapping", &["register-tiles"]));
    }
    Ok(moves)
}

fn why_not_remember(settings: &Settings, variations: &[Variation], trials: &[Trial], winner: &Trial) -> Option<String> {
    let execution = &settings.execution;
    let is_usual = [ScheduleName::Auto, ScheduleName::UNTUNED].contains(&execution.schedule);
    let (timed, samples) = (
        trials.iter().filter(|trial| trial.is_verified()).count(),
        winner.samples.len(),
    );
    if !is_usual || execution.kernel.is_some() || !execution.knobs.is_empty() || !variations.is_empty() {
        Some("the search was held to one schedule, kernel or list".into())
    } else if timed < LEAST_CANDIDATES || samples < LEAST_FINAL_SAMPLES {
        Some(format!(
            "the time allowed {timed} candidates and {samples} samples of the winner, and it takes \
             {LEAST_CANDIDATES} and {LEAST_FINAL_SAMPLES}; give it more seconds"
        ))
    } else {
        None
    }
}

struct Race<'a> {
    laboratory: Laboratory<'a>,
    /// The first is where it started.
    trials: Vec<Trial>,
    /// On timing.
    spent: Duration,
    budget: Duration,
    progress: &'a Progress,
}

impl Race<'_> {
    fn enter(&mut self, mut trial: Trial) -> Result<()> {
        self.progress.say(format!("Trying {}", trial.candidate.name));
        self.laboratory.verify(&mut trial, self.progress)?;
        let (started, one) = (Instant::now(), std::slice::from_mut(&mut trial));
        self.laboratory
            .sample(one, EXPLORING_ROUNDS, started, &self.progress.part())?;
        self.spent += started.elapsed();
        self.trials.push(trial);
        self.progress
            .advance(self.spent.as_millis() as usize, self.budget.as_millis() as usize)
    }

    /// Gives the best so far each of the values that leads to work not yet timed. A refusal is a row only if the
    /// user asked for that value.
    fn try_each(&mut self, variation: &Variation, is_asked_for: bool) -> Result<()> {
        let best = &self.trials[ranking(&verified_times(&self.trials)).first().copied().unwrap_or(0)];
        if best.plan.is_some() && best.why_idle(&variation.key).is_some() {
            return Ok(());
        }
        let best = best.candidate.clone();
        for value in &variation.values {
            if self.spent > self.budget.mul_f64(EXPLORING_SHARE) {
                break;
            }
            let mut trial = self.laboratory.plan(best.with(&variation.key, value)?)?;
            let is_known =
                |tried: &Trial| tried.candidate.name == trial.candidate.name || tried.does_same_work_as(&trial);
            let is_users = is_asked_for || best.declares(&variation.key);
            if !self.trials.iter().any(is_known) && (trial.refused.is_none() || is_users) {
                self.laboratory.audit(&mut trial)?;
                self.enter(trial)?;
            }
        }
        Ok(())
    }

    /// Every trial, and how many at their front are the finalists, of which the first is where it started.
    fn run_final(&mut self) -> Result<(Vec<Trial>, usize)> {
        self.progress.say("Timing the finalists again");
        let ranked = ranking(&verified_times(&self.trials));
        let is_finalist = |place: &usize| *place == 0 || ranked.iter().take(FINALISTS).any(|best| best == place);
        let (finalists, others): (Vec<_>, Vec<_>) = self
            .trials
            .drain(..)
            .enumerate()
            .partition(|(place, _)| is_finalist(place));
        let count = finalists.len();
        let mut trials: Vec<Trial> = finalists.into_iter().chain(others).map(|(_, trial)| trial).collect();
        trials[..count].iter_mut().for_each(|trial| trial.samples.clear());
        let left = self
            .budget
            .saturating_sub(self.spent)
            .max(self.budget.mul_f64(1.0 - EXPLORING_SHARE));
        self.laboratory.sample(
            &mut trials[..count],
            FINAL_ROUNDS,
            Instant::now() + left,
            &self.progress.part(),
        )?;
        Ok((trials, count))
    }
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
