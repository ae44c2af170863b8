//! The library's front door: picks an engine, runs the search and turns it into vectors.

use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::image::scene::Scene;
use crate::motion::Motion;
use crate::pipeline::tracking::{Run, Tracking};
use crate::search::gpu::{self, AdapterInfo, Gpu, Schedule};
use crate::search::tuning::TuningCache;
use crate::search::{Backend, Search, SearchTimings, Searcher, milliseconds_since};
use crate::settings::{AUTO, Engine, Settings};
use std::time::Instant;

/// Tracks scenes. Keep one for many calls: it holds the GPU, its compiled shaders and the frames already on it.
#[derive(Default)]
pub struct Tracker {
    /// Opened when first needed. After a failure it holds the reason.
    gpu: Option<Result<Gpu>>,
    /// Whether the GPU failed after it had been working.
    is_gpu_lost: bool,
    pub(crate) tuning: TuningCache,
}

impl Tracker {
    /// Opens nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Finds the motion of every target in the scene.
    pub fn track(&mut self, scene: &Scene, settings: &Settings) -> Result<Tracking> {
        self.track_with(scene, settings, &Progress::default())
    }

    pub(crate) fn track_with(&mut self, scene: &Scene, settings: &Settings, progress: &Progress) -> Result<Tracking> {
        self.measure(scene, settings, (progress, false))
    }

    /// For a slider, which must not wait for a shader compiler. The result lists what would have made it faster.
    pub(crate) fn track_without_compiling(
        &mut self,
        scene: &Scene,
        settings: &Settings,
        progress: &Progress,
    ) -> Result<Tracking> {
        self.measure(scene, settings, (progress, true))
    }

    fn measure(&mut self, scene: &Scene, settings: &Settings, haste: (&Progress, bool)) -> Result<Tracking> {
        let search = crate::search::Search::in_scene(scene, settings.spec()?)?;
        let (motion, run) = self
            .on_engine(&search, settings, haste, |searcher| Motion::measure(searcher, scene, &search, &settings.0))?;
        Tracking::new(scene.clone(), settings.clone(), motion.into(), run)
    }

    pub(crate) fn gpu(&mut self) -> Result<&mut Gpu> {
        self.gpu.get_or_insert_with(Gpu::open_best).as_mut().map_err(|why| why.clone())
    }

    /// Whether these settings would try the GPU.
    pub(crate) fn wants_gpu(settings: &Settings) -> bool {
        let has_real_gpu = || gpu::adapters().first().is_some_and(|adapter| !AdapterInfo::of(adapter).software);
        settings.0.engine == Engine::Gpu || (settings.0.engine == Engine::Auto && has_real_gpu())
    }

    /// The schedule that these settings stand for on this adapter, and whether tuning chose it.
    pub(crate) fn schedule(&mut self, search: &Search, settings: &Settings) -> Result<(Schedule, bool)> {
        let (adapter, limits) = self.gpu().map(|gpu| (gpu.info.clone(), gpu.limits))?;
        let tuned = if settings.0.schedule == AUTO { self.tuning.winner(&adapter, &limits, search) } else { None };
        Ok((settings.schedule(tuned), tuned.is_some()))
    }

    /// Does some work on the engine that the settings ask for, and again on the CPU if the GPU lets it down.
    pub(crate) fn on_engine<T>(
        &mut self,
        search: &Search,
        settings: &Settings,
        (progress, skips_compiling): (&Progress, bool),
        work: impl Fn(&mut Searcher) -> Result<T>,
    ) -> Result<(T, Run)> {
        if settings.0.engine == Engine::Reference {
            return timed(
                Searcher::new(Backend::Reference, progress),
                Run { engine: Engine::Reference, ..Run::default() },
                work,
            );
        }
        let is_left_to_us = settings.0.engine == Engine::Auto;
        let is_default_schedule = settings.0.schedule == AUTO && settings.0.knobs.is_empty();
        let mut warnings = Vec::new();
        if Self::wants_gpu(settings) {
            match self.on_gpu(search, settings, (progress, skips_compiling), &work) {
                Err(Error::Gpu(why)) if is_left_to_us || self.is_gpu_lost => {
                    warnings.push(format!("{why}; using the CPU engine"))
                }
                Err(Error::Refused(why)) if is_left_to_us && is_default_schedule => {
                    warnings.push(format!("{why}; using the CPU engine"))
                }
                other => return other,
            }
        } else if !is_default_schedule {
            warnings
                .push("the schedule has no effect on the CPU engine; the gpu engine accepts a software adapter".into());
        }
        timed(Searcher::new(Backend::Cpu, progress), Run { engine: Engine::Cpu, warnings, ..Run::default() }, work)
    }

    fn on_gpu<T>(
        &mut self,
        search: &Search,
        settings: &Settings,
        (progress, skips_compiling): (&Progress, bool),
        work: impl Fn(&mut Searcher) -> Result<T>,
    ) -> Result<(T, Run)> {
        let (schedule, is_tuned) = self.schedule(search, settings)?;
        let (warnings, uncompiled) = (self.tuning.take_warnings(), skips_compiling.then(Vec::new));
        let gpu = self.gpu()?;
        let run = Run {
            engine: Engine::Gpu,
            adapter: Some(gpu.info.clone()),
            schedule: Some(schedule),
            is_tuned,
            warnings,
            ..Run::default()
        };
        let mut searcher = Searcher::new(Backend::Gpu(gpu, schedule), progress);
        searcher.uncompiled = uncompiled;
        let outcome = timed(searcher, run, work);
        if let Err(fault @ Error::Gpu(_)) = &outcome {
            (self.gpu, self.is_gpu_lost) = (Some(Err(fault.clone())), true);
        }
        outcome
    }
}

fn timed<T>(mut searcher: Searcher, run: Run, work: impl Fn(&mut Searcher) -> Result<T>) -> Result<(T, Run)> {
    let started = Instant::now();
    let (done, timings) = (work(&mut searcher)?, searcher.timings);
    let SearchTimings { search_ms, refine_ms, compile_ms, prepare_ms, upload_ms, readback_ms, .. } = timings;
    let fit_ms =
        (milliseconds_since(started) - search_ms - refine_ms - compile_ms - prepare_ms - upload_ms - readback_ms)
            .max(0.0);
    Ok((done, Run { timings, fit_ms, uncompiled: searcher.uncompiled.unwrap_or_default(), ..run }))
}
