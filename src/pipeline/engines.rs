//! Picks the engine for a piece of work, and deals with a GPU that lets it down.

use super::effort::Prospect;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::gpu::{self, AdapterInfo, Compiler, Gpu, Limits, Program, SelfCheck};
use crate::search::gpu::{SELF_CHECK, Schedule, Workload};
use crate::search::tuning::TuningCache;
use crate::search::{Backend, Compiling, Engine, Timings};
use crate::settings::{EngineKind, Execution, ScheduleName};
use std::time::{Duration, Instant};

/// A device that has been lost this often, this recently, is left alone: the work itself may be what resets it.
const MAX_RECENT_LOSSES: usize = 2;
const RECENT: Duration = Duration::from_secs(600);

/// How some work is to be done.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub execution: &'a Execution,
    /// The search that the schedule is for.
    pub workload: Workload,
    pub compiling: Compiling,
    pub progress: &'a Progress,
}

#[derive(Debug, Clone)]
pub struct OnGpu {
    pub adapter: AdapterInfo,
    pub limits: Limits,
    /// As it was asked for, and as the search ran.
    pub schedule: Schedule,
    pub ran: Schedule,
    pub is_tuned: bool,
    pub compiler: Compiler,
}

/// How some work was done.
#[derive(Debug, Clone)]
pub struct Report {
    /// Never `Auto`.
    pub engine: EngineKind,
    pub gpu: Option<OnGpu>,
    pub timings: Timings,
    /// What would have been faster, had it been compiled.
    pub uncompiled: Vec<Program>,
    /// The schedule of the user's own search, if there was one on a GPU.
    ran: Option<Schedule>,
    pub warnings: Vec<String>,
}

#[derive(Default)]
pub struct Engines {
    /// Opened when first needed. If that failed, it holds the reason.
    gpu: Option<Result<Gpu>>,
    losses: Vec<Instant>,
    pub tuning: TuningCache,
    /// With none, the work is taken to go on for long enough to repay opening a GPU.
    pub prospect: Option<Prospect>,
    /// Whether `auto` has found that it would not.
    is_gpu_spared: bool,
}

impl Engines {
    /// Whether these settings would try the GPU.
    pub fn wants_gpu(execution: &Execution) -> bool {
        let has_real_gpu = || {
            gpu::adapters()
                .first()
                .is_some_and(|adapter| !AdapterInfo::of(adapter).software)
        };
        match execution.engine {
            EngineKind::Auto => execution.kernel.is_some() || has_real_gpu(),
            named => named == EngineKind::Gpu,
        }
    }

    /// Settles what `auto` does for a scene. Even looking for adapters takes longer than a small search.
    pub fn weigh(&mut self, repays_opening: impl FnOnce(&Prospect) -> bool) {
        self.is_gpu_spared = self.gpu.is_none() && self.prospect.is_some_and(|prospect| !repays_opening(&prospect));
    }

    fn uses_gpu(&self, execution: &Execution) -> bool {
        let is_left_to_us = execution.engine == EngineKind::Auto && execution.is_automatic();
        !(is_left_to_us && self.is_gpu_spared) && Self::wants_gpu(execution)
    }

    /// What `auto` would open, checked and with its first kernels compiled, for [`Self::adopt`].
    pub fn open_aside() -> Option<Gpu> {
        let mut gpu = Self::wants_gpu(&Execution::default()).then(Gpu::open_best)?.ok()?;
        gpu.require(SELF_CHECK).is_ok().then_some(gpu)
    }

    /// From now on the work has no end in sight. If there is no GPU to take, the next work that wants one says why.
    pub fn adopt(&mut self, gpu: Option<Gpu>) {
        self.gpu = self.gpu.take().or(gpu.map(Ok));
        (self.prospect, self.is_gpu_spared) = (None, false);
    }

    /// Opens it, or opens it again if it was lost.
    pub fn gpu(&mut self) -> Result<&mut Gpu> {
        if self.is_gpu_lost() {
            self.gpu = None;
            self.losses.retain(|loss| loss.elapsed() < RECENT);
            self.losses.push(Instant::now());
        }
        if self.losses.iter().filter(|loss| loss.elapsed() < RECENT).count() >= MAX_RECENT_LOSSES {
            return Err(Error::Gpu("the GPU device was lost again".into()));
        }
        let open = if self.losses.is_empty() {
            Gpu::open_best
        } else {
            Gpu::reopen_best
        };
        self.gpu.get_or_insert_with(open).as_mut().map_err(|why| why.clone())
    }

    fn is_gpu_lost(&self) -> bool {
        matches!(&self.gpu, Some(Ok(gpu)) if gpu.is_lost())
    }

    /// The schedule that these settings stand for on this adapter, and whether tuning chose it.
    pub fn schedule(&mut self, execution: &Execution, workload: &Workload) -> Result<(Schedule, bool)> {
        let (adapter, limits) = self.gpu().map(|gpu| (gpu.info.clone(), gpu.limits))?;
        let is_auto = execution.schedule == ScheduleName::Auto && execution.kernel.is_none();
        let tuned = is_auto
            .then(|| self.tuning.winner(&adapter, &limits, workload))
            .flatten();
        Ok((execution.resolve(tuned), tuned.is_some()))
    }

    /// Does some work on the engine that was asked for. An adapter must first pass `check`.
    /// If the GPU lets the work down, it is done again: on a new device if that was lost, and otherwise on the CPU.
    pub fn run<T>(
        &mut self,
        order: &Order,
        check: SelfCheck,
        work: impl Fn(&mut Engine) -> Result<T>,
    ) -> Result<(T, Report)> {
        let (execution, mut warnings) = (order.execution, Vec::new());
        let is_left_to_us = execution.engine == EngineKind::Auto;
        while self.uses_gpu(execution) {
            let vouched = self.gpu().and_then(|gpu| gpu.require(check));
            // An adapter that was asked for by name, and never worked, is an error. One that stops working is not.
            let has_worked = vouched.is_ok() || !self.losses.is_empty();
            match vouched.and_then(|()| self.on_gpu(order, &work)) {
                Ok((done, report)) => return Ok((done, report.warning_first_of(warnings))),
                // Any other engine's answer would pass for the kernel's.
                Err(failure) if execution.kernel.is_some() => return Err(failure),
                Err(Error::Gpu(why)) if self.is_gpu_lost() => warnings.push(format!("{why}, so it was opened again")),
                Err(Error::Gpu(why)) if is_left_to_us || has_worked => {
                    return on_cpu_because(&why, warnings, order, work);
                }
                Err(Error::Refused(why)) if is_left_to_us && execution.is_automatic() => {
                    return on_cpu_because(&why, warnings, order, work);
                }
                Err(other) => return Err(other),
            }
        }
        let (backend, name) = match execution.engine {
            EngineKind::Reference => (Backend::Reference, "reference"),
            _ => (Backend::Cpu, "CPU"),
        };
        if !execution.is_automatic() {
            let what = if execution.kernel.is_some() {
                "kernel"
            } else {
                "schedule"
            };
            warnings.push(format!(
                "the {what} has no effect on the {name} engine; the gpu engine accepts a software adapter"
            ));
        }
        let (done, report) = run_on(backend, order, work)?;
        Ok((done, report.warning_first_of(warnings)))
    }

    fn on_gpu<T>(&mut self, order: &Order, work: impl Fn(&mut Engine) -> Result<T>) -> Result<(T, Report)> {
        let (schedule, is_tuned) = self.schedule(order.execution, &order.workload)?;
        let gpu = self.gpu()?;
        let (adapter, limits, compiler) = (gpu.info.clone(), gpu.limits, gpu.compiler.clone());
        let (done, report) = run_on(Backend::Gpu(gpu, schedule), order, work)?;
        let ran = report.ran.unwrap_or(schedule);
        let on_gpu = OnGpu {
            adapter,
            limits,
            schedule,
            ran,
            is_tuned,
            compiler,
        };
        Ok((
            done,
            Report {
                gpu: Some(on_gpu),
                warnings: self.tuning.take_warnings(),
                ..report
            },
        ))
    }
}

impl Report {
    fn warning_first_of(self, warnings: Vec<String>) -> Self {
        Self {
            warnings: [warnings, self.warnings].concat(),
            ..self
        }
    }
}

fn on_cpu_because<T>(
    why: &str,
    mut warnings: Vec<String>,
    order: &Order,
    work: impl Fn(&mut Engine) -> Result<T>,
) -> Result<(T, Report)> {
    warnings.push(format!("{why}; using the CPU engine"));
    let (done, report) = run_on(Backend::Cpu, order, work)?;
    Ok((done, report.warning_first_of(warnings)))
}

pub fn run_on<T>(backend: Backend, order: &Order, work: impl Fn(&mut Engine) -> Result<T>) -> Result<(T, Report)> {
    let kind = match backend {
        Backend::Reference => EngineKind::Reference,
        Backend::Cpu => EngineKind::Cpu,
        Backend::Gpu(..) => EngineKind::Gpu,
    };
    let mut engine = Engine::new(backend, order.progress, order.compiling);
    if kind == EngineKind::Gpu {
        engine.user_kernel = order.execution.user_kernel()?;
    }
    let done = work(&mut engine)?;
    let Engine {
        timings,
        uncompiled,
        ran,
        ..
    } = engine;
    Ok((
        done,
        Report {
            engine: kind,
            gpu: None,
            timings,
            uncompiled,
            ran,
            warnings: Vec::new(),
        },
    ))
}
