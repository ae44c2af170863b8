//! Runs candidates: estimates their time, verifies them and samples them.

use super::{Candidate, Report, Row, is_refusal};
use crate::base::clock::milliseconds_since;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::statistics::has_settled;
use crate::image::scene::Scene;
use crate::pipeline::Tracker;
use crate::search::gpu::{self, Plan, Schedule, Workload};
use crate::search::verify::{Sample, Verdict};
use crate::search::{Matches, Search, SearchSpec, Timings, cpu};
use crate::settings::EngineKind;
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// Multiply-adds that the reference may spend on a sample: 400 targets of the headline workload.
const REFERENCE_WORK: usize = 400 * 576 * 961;
/// A pilot run this long is not mostly launch overhead.
const PILOT_MS: f64 = 200.0;
const MAX_WARM_UP_RUNS: usize = 30;
const WARM_UP_MS: f64 = 100.0;
/// How long the GPU is kept busy before the first sample, and before each later one.
const FIRST_CLOCK_RISE: Duration = Duration::from_millis(500);
const CLOCK_RISE: Duration = Duration::from_millis(20);
const LEAST_SAMPLES: usize = 3;

pub struct Trial {
    pub candidate: Candidate,
    pub schedule: Option<Schedule>,
    pub refused: Option<String>,
    pub verdict: Option<Verdict>,
    /// The centres of the targets that disagree with the reference.
    pub wrong_at: Vec<[f64; 2]>,
    pub targets: usize,
    pub compile_ms: f64,
    /// Each with its whole time on the wall clock.
    pub samples: Vec<(Timings, f64)>,
    plan: Option<Plan>,
}

impl Trial {
    pub fn new(candidate: Candidate) -> Self {
        Self {
            candidate,
            schedule: None,
            refused: None,
            verdict: None,
            wrong_at: vec![],
            targets: 0,
            compile_ms: 0.0,
            samples: vec![],
            plan: None,
        }
    }

    pub fn is_verified(&self) -> bool {
        self.refused.is_none() && self.verdict.as_ref().is_some_and(Verdict::passed)
    }

    pub fn times_ms(&self) -> Vec<f64> {
        self.samples.iter().map(|sample| sample.0.search_ms).collect()
    }

    /// Keeps a refusal as this trial's outcome, and passes any other error on.
    fn absorb<T: Default>(&mut self, outcome: Result<T>) -> Result<T> {
        outcome.or_else(|error| {
            self.refused = Some(error.to_string());
            if is_refusal(&error) {
                Ok(T::default())
            } else {
                Err(error)
            }
        })
    }
}

pub struct Laboratory<'a> {
    pub tracker: &'a mut Tracker,
    scene: &'a Scene,
    /// The share of the scene's targets that is timed, about its centre.
    pub share: f64,
    samples: HashMap<SearchSpec, Sample>,
    has_warmed_up: bool,
}

impl<'a> Laboratory<'a> {
    pub fn new(tracker: &'a mut Tracker, scene: &'a Scene) -> Self {
        Self {
            tracker,
            scene,
            share: 1.0,
            samples: HashMap::new(),
            has_warmed_up: false,
        }
    }

    fn search(&self, trial: &Trial, share: f64) -> Result<Search<'a>> {
        let mut search = Search::in_scene(self.scene, trial.candidate.settings.spec()?)?;
        let grid = &mut search.grid;
        for (count, origin) in [&mut grid.columns, &mut grid.rows].into_iter().zip(&mut grid.origin) {
            let kept = ((*count as f64 * share.sqrt()).ceil() as usize).clamp(1, *count);
            (*count, *origin) = (kept, (*count - kept) / 2 * grid.step);
        }
        Ok(search)
    }

    /// Plans for the whole scene, so that a part of it runs the very same kernels.
    fn run(&mut self, trial: &mut Trial, search: &Search, progress: &Progress) -> Result<(Matches, Timings)> {
        if trial.candidate.settings.execution.engine == EngineKind::Cpu {
            return cpu::run(search, &progress.part());
        }
        let plan = match &mut trial.plan {
            Some(plan) => plan,
            unplanned => {
                let whole = Workload::of(&Search::in_scene(self.scene, search.spec)?);
                let (schedule, _) = self
                    .tracker
                    .engines
                    .schedule(&trial.candidate.settings.execution, &whole)?;
                trial.schedule = Some(schedule);
                let device = self.tracker.engines.gpu()?;
                // It decides whether the kernels need fences, so that those timed are those that track.
                device.require(gpu::SELF_CHECK)?;
                unplanned.insert(Plan::new(whole, schedule, &device.limits)?)
            }
        };
        let (matches, timings) = gpu::run_plan(self.tracker.engines.gpu()?, search, plan, &progress.part())?;
        trial.compile_ms = trial.compile_ms.max(timings.compile_ms);
        Ok((matches, timings))
    }

    /// Compiles the candidate, and times ever larger parts of the scene to tell how long the whole will take.
    pub fn estimate_seconds(&mut self, trial: &mut Trial, progress: &Progress) -> Result<f64> {
        let mut estimate = || {
            let all = self.search(trial, 1.0)?.grid.count() as f64;
            // Some drivers finish compiling on the first launch.
            self.run(trial, &self.search(trial, 0.0)?, progress)?;
            let mut share = 4.0 / all;
            loop {
                let search = self.search(trial, share)?;
                let timings = self.run(trial, &search, progress)?.1;
                let ms = timings.search_ms + timings.readback_ms;
                if ms > PILOT_MS || share >= 1.0 {
                    return Ok(ms * 1e-3 * all / search.grid.count() as f64);
                }
                share *= (1.5 * PILOT_MS / ms).clamp(2.0, 16.0);
            }
        };
        let outcome = estimate();
        trial.absorb(outcome)
    }

    pub fn verify(&mut self, trial: &mut Trial, progress: &Progress) -> Result<()> {
        if trial.refused.is_some() {
            return Ok(());
        }
        let mut verify = || {
            let search = self.search(trial, self.share)?;
            if trial.candidate.settings.execution.engine != EngineKind::Cpu {
                self.tracker.engines.gpu()?.wipe_scratch()?;
            }
            let (matches, spec) = (self.run(trial, &search, progress)?.0, search.spec);
            let count = (REFERENCE_WORK / (spec.area() * spec.offsets())).clamp(12, 400);
            let verdict = self
                .samples
                .entry(spec)
                .or_insert_with(|| Sample::seeded(&search, count))
                .judge(&matches);
            trial.wrong_at = verdict
                .wrong
                .iter()
                .map(|&target| search.grid.start(target).map(|start| start as f64 + spec.half_box()))
                .collect();
            (trial.verdict, trial.targets) = (Some(verdict), search.grid.count());
            Ok(())
        };
        let outcome = verify();
        trial.absorb(outcome)
    }

    /// One sample. Short runs are repeated until two agree, since the clock sags while another candidate runs.
    fn time_once(&mut self, trial: &mut Trial, progress: &Progress) -> Result<()> {
        if trial.plan.is_some() {
            let is_first = !std::mem::replace(&mut self.has_warmed_up, true);
            self.tracker
                .engines
                .gpu()?
                .warm_up(if is_first { FIRST_CLOCK_RISE } else { CLOCK_RISE })?;
        }
        let (search, warming, mut times) = (self.search(trial, self.share)?, Instant::now(), Vec::new());
        loop {
            let is_warm = has_settled(&times) || times.len() == MAX_WARM_UP_RUNS;
            let started = Instant::now();
            let timings = self.run(trial, &search, progress)?.1;
            times.push(timings.search_ms);
            if is_warm || milliseconds_since(warming) > WARM_UP_MS {
                trial.samples.push((timings, milliseconds_since(started)));
                return Ok(());
            }
        }
    }

    /// Adds up to `rounds` samples to each verified trial, and no fewer than show a spread.
    pub fn sample(
        &mut self,
        trials: &mut [Trial],
        rounds: usize,
        deadline: Instant,
        progress: &Progress,
    ) -> Result<()> {
        let (mut order, mut random): (Vec<_>, _) = ((0..trials.len()).collect(), fastrand::Rng::with_seed(1));
        for round in (0..rounds).take_while(|&round| round < LEAST_SAMPLES || Instant::now() < deadline) {
            progress.advance(rounds + round, 2 * rounds)?;
            random.shuffle(&mut order);
            for &n in &order {
                if trials[n].is_verified() {
                    let outcome = self.time_once(&mut trials[n], progress);
                    trials[n].absorb(outcome)?;
                }
            }
        }
        Ok(())
    }

    pub fn report(&mut self, trials: &[Trial]) -> Report {
        let uses_gpu = trials.iter().any(|trial| trial.plan.is_some());
        let adapter = if uses_gpu {
            self.tracker.engines.gpu().ok().map(|gpu| gpu.info.clone())
        } else {
            None
        };
        Report::new(self.scene, adapter, self.share, trials.iter().map(Row::of).collect())
    }
}
