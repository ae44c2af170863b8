//! Runs candidates: plans them, estimates their time, verifies them and samples them.

use super::{Candidate, Report, Row, is_refusal};
use crate::base::clock::milliseconds_since;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::statistics::has_settled;
use crate::image::scene::Scene;
use crate::lab::origin::Origin;
use crate::pipeline::{Engines, Tracker, idle_warnings};
use crate::search::gpu::{self, Plan, Workload, audit, user};
use crate::search::verify::{Sample, Verdict};
use crate::search::{Matches, Search, SearchSpec, Timings, cpu, reference};
use crate::settings::EngineKind;
use std::collections::HashMap;
use std::time::{Duration, Instant};

const VERIFIED_TARGETS: usize = 400;
/// A pilot run this long is not mostly launch overhead.
const PILOT_MS: f64 = 200.0;
const MAX_WARM_UP_RUNS: usize = 30;
const WARM_UP_MS: f64 = 100.0;
/// How long the GPU is kept busy before the first sample, and before each later one.
pub const FIRST_CLOCK_RISE: Duration = Duration::from_millis(500);
pub const CLOCK_RISE: Duration = Duration::from_millis(20);
const LEAST_SAMPLES: usize = 3;
const NO_SCHEDULE: &str = "only the GPU has schedules and kernels";

pub struct Trial {
    pub candidate: Candidate,
    /// Never `Auto`.
    pub engine: EngineKind,
    /// Of the whole scene, so that a part of it runs the very same kernels.
    pub workload: Option<Workload>,
    pub plan: Option<Plan>,
    /// The place of an earlier trial that does the same work, and whose results stand for this one's.
    pub twin: Option<usize>,
    pub notes: Vec<String>,
    pub refused: Option<String>,
    pub verdict: Option<Verdict>,
    /// Of a user's kernel, from float64.
    pub first_difference: Option<String>,
    /// The centres of the targets that disagree with the reference.
    pub wrong_at: Vec<[f64; 2]>,
    pub targets: usize,
    pub compile_ms: f64,
    /// Each with its whole time on the wall clock.
    pub samples: Vec<(Timings, f64)>,
}

impl Trial {
    pub fn is_to_run(&self) -> bool {
        self.refused.is_none() && self.twin.is_none() && self.first_difference.is_none()
    }

    pub fn is_verified(&self) -> bool {
        self.is_to_run() && self.verdict.as_ref().is_some_and(Verdict::passed)
    }

    pub fn times_ms(&self) -> Vec<f64> {
        self.samples.iter().map(|sample| sample.0.search_ms).collect()
    }

    pub fn does_same_work_as(&self, other: &Self) -> bool {
        match (&self.plan, &other.plan, self.workload.zip(other.workload)) {
            (Some(own), Some(others), _) => own.does_same_work_as(others),
            (None, None, Some((own, others))) => {
                self.engine == other.engine && self.engine != EngineKind::Gpu && own.is_same_work_as(&others)
            }
            _ => false,
        }
    }

    pub fn why_idle(&self, key: &str) -> Option<&'static str> {
        let knob = crate::settings::KNOBS
            .iter()
            .find(|knob| knob.key.name == key.replace('-', "_"))?;
        self.plan
            .as_ref()
            .map_or(Some(NO_SCHEDULE), |plan| plan.why_idle(knob.key.name))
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
    /// The longest that short runs are repeated before one is taken as a sample.
    pub warm_up_ms: f64,
    samples: HashMap<SearchSpec, Sample>,
    has_warmed_up: bool,
}

impl<'a> Laboratory<'a> {
    pub fn new(tracker: &'a mut Tracker, scene: &'a Scene) -> Self {
        Self {
            tracker,
            scene,
            share: 1.0,
            warm_up_ms: WARM_UP_MS,
            samples: HashMap::new(),
            has_warmed_up: false,
        }
    }

    pub fn plan(&mut self, candidate: Candidate) -> Result<Trial> {
        let execution = &candidate.settings.execution;
        let engine = match execution.engine {
            _ if Engines::wants_gpu(execution) => EngineKind::Gpu,
            EngineKind::Auto => EngineKind::Cpu,
            named => named,
        };
        let mut trial = Trial {
            candidate,
            engine,
            workload: None,
            plan: None,
            twin: None,
            notes: Vec::new(),
            refused: None,
            verdict: None,
            first_difference: None,
            wrong_at: Vec::new(),
            targets: 0,
            compile_ms: 0.0,
            samples: Vec::new(),
        };
        let outcome = self.fill_in_plan(&mut trial);
        trial.absorb(outcome).map(|()| trial)
    }

    fn fill_in_plan(&mut self, trial: &mut Trial) -> Result<()> {
        let whole = Workload::of(&self.search(trial, 1.0)?);
        let execution = &trial.candidate.settings.execution;
        trial.workload = Some(whole);
        if trial.engine != EngineKind::Gpu {
            let is_in_vain = !execution.knobs.is_empty() || execution.kernel.is_some();
            trial.notes.extend(is_in_vain.then(|| NO_SCHEDULE.into()));
            return Ok(());
        }
        let (schedule, _) = self.tracker.engines.schedule(execution, &whole)?;
        let device = self.tracker.engines.gpu()?;
        // It decides whether the kernels need fences, so that those timed are those that track.
        device.require(gpu::SELF_CHECK)?;
        let plan = Plan::with_kernel(whole, schedule, execution.user_kernel()?.as_ref(), &device.limits)?;
        trial
            .notes
            .extend(plan.user_kernel.is_some().then(|| user::HOW_IT_RUNS.into()));
        trial
            .notes
            .extend(idle_warnings(execution, schedule, &plan, &device.limits));
        trial.plan = Some(plan);
        Ok(())
    }

    fn search(&self, trial: &Trial, share: f64) -> Result<Search<'a>> {
        let mut search = trial.candidate.settings.stages.targets.search(self.scene)?;
        let grid = &mut search.grid;
        for (count, origin) in [&mut grid.columns, &mut grid.rows].into_iter().zip(&mut grid.origin) {
            let kept = ((*count as f64 * share.sqrt()).ceil() as usize).clamp(1, *count);
            (*count, *origin) = (kept, *origin + (*count - kept) / 2 * grid.step);
        }
        Ok(search)
    }

    fn run(&mut self, trial: &mut Trial, search: &Search, progress: &Progress) -> Result<(Matches, Timings)> {
        let (matches, timings) = match &trial.plan {
            Some(plan) => gpu::run_plan(self.tracker.engines.gpu()?, search, plan, &progress.part()),
            None if trial.engine == EngineKind::Reference => reference::run(search, &progress.part()),
            None => cpu::run(search, &progress.part()),
        }?;
        trial.compile_ms = trial.compile_ms.max(timings.compile_ms);
        Ok((matches, timings))
    }

    /// A user's kernel meets the frames only once it has solved a small pattern.
    pub fn audit(&mut self, trial: &mut Trial) -> Result<()> {
        let Some((plan, kernel)) = trial
            .plan
            .as_ref()
            .and_then(|plan| Some((plan, plan.user_kernel.as_ref()?)))
        else {
            return Ok(());
        };
        let started = Instant::now();
        let device = self.tracker.engines.gpu();
        let outcome = device.and_then(|device| audit::on_pattern(device, plan.workload.spec, plan.schedule, kernel));
        trial.compile_ms = milliseconds_since(started);
        trial.first_difference = trial.absorb(outcome)?;
        Ok(())
    }

    /// Compiles the candidate, and times ever larger parts of the scene to tell how long the whole will take.
    pub fn estimate_seconds(&mut self, trial: &mut Trial, progress: &Progress) -> Result<f64> {
        if trial.is_to_run() {
            self.audit(trial)?;
        }
        if !trial.is_to_run() {
            return Ok(0.0);
        }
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
        if !trial.is_to_run() {
            return Ok(());
        }
        let mut verify = || {
            let search = self.search(trial, self.share)?;
            if trial.plan.is_some() {
                self.tracker.engines.gpu()?.wipe_scratch()?;
            }
            let (matches, spec) = (self.run(trial, &search, progress)?.0, search.spec);
            let sample = self
                .samples
                .entry(spec)
                .or_insert_with(|| Sample::affordable(&search, VERIFIED_TARGETS));
            let verdict = sample.judge(&matches);
            let centre = |&target: &usize| search.grid.start(target).map(|start| start as f64 + spec.half_box());
            trial.wrong_at = verdict.wrong.iter().map(centre).collect();
            let of_user = trial.plan.as_ref().filter(|plan| plan.user_kernel.is_some());
            if let Some((plan, &target)) = of_user.zip(verdict.wrong.first()) {
                trial.first_difference = Some(audit::on_frames(self.tracker.engines.gpu()?, &search, plan, target)?);
            }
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
            if is_warm || milliseconds_since(warming) > self.warm_up_ms {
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
        let uses_gpu = trials.iter().any(|trial| trial.engine == EngineKind::Gpu);
        let adapter = uses_gpu
            .then(|| self.tracker.engines.gpu().ok().map(|gpu| gpu.info.clone()))
            .flatten();
        // Whole rows and columns are timed, which is a little more than was asked for.
        let timed_share = |trial: &Trial| {
            let [timed, all] = [self.share, 1.0].map(|share| self.search(trial, share).ok());
            Some(timed?.grid.count() as f64 / all?.grid.count() as f64)
        };
        let row = |trial: &Trial| Row::of(trial, trial.twin.map(|twin| &trials[twin]));
        Report {
            origin: Origin::new(self.scene, adapter),
            share_of_scene: trials.iter().find_map(timed_share).unwrap_or(self.share),
            schedules: trials.iter().map(row).collect(),
        }
    }
}
