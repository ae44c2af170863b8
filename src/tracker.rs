//! The library's front door: picks an engine, runs the search and turns it into vectors.

use crate::bench::cache::TuningCache;
use crate::error::{Error, Result};
use crate::motion::{Motion, Scales};
use crate::progress::Progress;
use crate::scene::Scene;
use crate::search::gpu::{self, AdapterInfo, Gpu, Schedule};
use crate::search::{Matches, Search, SearchTimings, cpu, milliseconds_since, reference};
use crate::settings::{AUTO, Engine, Settings};
use crate::tracking::{Run, Tracking};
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
        self.track_search(scene, &scene.search(settings.spec()?)?, settings, progress)
    }

    /// `search` may cover only a part of the scene.
    pub(crate) fn track_search(&mut self, scene: &Scene, search: &Search, settings: &Settings, progress: &Progress) -> Result<Tracking> {
        Scales::of(scene, &settings.0)?;
        let (matches, mut run) = self.search(search, settings, progress)?;
        let started = Instant::now();
        let motion = Motion::of(scene, search, &matches, settings.0.subpixel);
        run.fit_ms = milliseconds_since(started);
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

    pub(crate) fn search(&mut self, search: &Search, settings: &Settings, progress: &Progress) -> Result<(Matches, Run)> {
        let on_host = |engine: Engine, (matches, timings): (Matches, SearchTimings), warnings: Vec<String>| {
            (matches, Run { engine, timings, warnings, ..Run::default() })
        };
        if settings.0.engine == Engine::Reference {
            return Ok(on_host(Engine::Reference, reference::run(search, progress)?, Vec::new()));
        }
        let is_left_to_us = settings.0.engine == Engine::Auto;
        let is_default_schedule = settings.0.schedule == AUTO && settings.0.knobs.is_empty();
        let mut warnings = Vec::new();
        if Self::wants_gpu(settings) {
            match self.search_on_gpu(search, settings, progress) {
                Err(Error::Gpu(why)) if is_left_to_us || self.is_gpu_lost => warnings.push(format!("{why}; using the CPU engine")),
                Err(Error::Refused(why)) if is_left_to_us && is_default_schedule => warnings.push(format!("{why}; using the CPU engine")),
                other => return other,
            }
        } else if !is_default_schedule {
            warnings.push("the schedule has no effect on the CPU engine; the gpu engine accepts a software adapter".into());
        }
        Ok(on_host(Engine::Cpu, cpu::run(search, progress)?, warnings))
    }

    fn search_on_gpu(&mut self, search: &Search, settings: &Settings, progress: &Progress) -> Result<(Matches, Run)> {
        let (schedule, is_tuned) = self.schedule(search, settings)?;
        let gpu = self.gpu()?;
        let (adapter, outcome) = (Some(gpu.info.clone()), gpu.run(search, schedule, progress));
        if let Err(fault @ Error::Gpu(_)) = &outcome {
            (self.gpu, self.is_gpu_lost) = (Some(Err(fault.clone())), true);
        }
        let (matches, timings) = outcome?;
        let warnings = self.tuning.take_warnings();
        Ok((matches, Run { engine: Engine::Gpu, adapter, schedule: Some(schedule), is_tuned, timings, warnings, ..Run::default() }))
    }
}
