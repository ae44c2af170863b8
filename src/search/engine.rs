//! One face for the three engines, which adds up the time of all that it is asked for one result.

use super::gpu::schedule::Sizes;
use super::gpu::{Compiler, Gpu, Plan, Schedule};
use super::refine::{Fit, Refine, Task};
use super::{Matches, Search, SearchTimings, cpu, milliseconds_since, reference};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::image::raster::Raster;
use rayon::prelude::*;
use std::time::Instant;

pub enum Backend<'a> {
    Reference,
    Cpu,
    Gpu(&'a mut Gpu, Schedule),
}

pub struct Searcher<'a> {
    backend: Backend<'a>,
    progress: &'a Progress,
    pub timings: SearchTimings,
    /// If set, nothing waits for a compiler: run-time sizes stand in, and the plans to compile gather here.
    pub uncompiled: Option<Vec<(Compiler, Plan)>>,
}

impl<'a> Searcher<'a> {
    pub fn new(backend: Backend<'a>, progress: &'a Progress) -> Self {
        Self { backend, progress, timings: SearchTimings::default(), uncompiled: None }
    }

    /// Its time goes under `label`, or under each kernel's own name.
    pub fn search(&mut self, search: &Search, label: Option<&'static str>) -> Result<Matches> {
        Ok(self.search_parts(search, std::slice::from_ref(search), label)?.remove(0))
    }

    /// Searches blocks of `whole`'s targets, each with its own centres.
    pub fn search_parts(
        &mut self,
        whole: &Search,
        parts: &[Search],
        label: Option<&'static str>,
    ) -> Result<Vec<Matches>> {
        let (started, progress) = (Instant::now(), self.progress);
        let results: Vec<_> = match &mut self.backend {
            Backend::Reference => parts.par_iter().map(|part| reference::run(part, progress)).collect::<Result<_>>()?,
            Backend::Cpu => parts.par_iter().map(|part| cpu::run(part, progress)).collect::<Result<_>>()?,
            Backend::Gpu(gpu, schedule) => {
                // The forum's loop nest is there to be studied at one level, and cannot be re-centred.
                let schedule =
                    if label.is_some() && schedule.mapping.is_direct() { Schedule::default() } else { *schedule };
                let mut plan = gpu.plan(whole, schedule)?;
                if let Some(uncompiled) =
                    self.uncompiled.as_mut().filter(|_| schedule.sizes == Sizes::Baked && !gpu.compiler.has(&plan))
                    && let Ok(stand_in) = gpu.plan(whole, Schedule { sizes: Sizes::RunTime, ..schedule })
                {
                    uncompiled.push((gpu.compiler.clone(), std::mem::replace(&mut plan, stand_in)));
                }
                parts.iter().map(|part| gpu.run_plan(part, &plan, progress)).collect::<Result<_>>()?
            }
        };
        let (matches, timings): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        match label.filter(|_| !matches!(self.backend, Backend::Gpu(..))) {
            // Parts ran side by side, so their own times would add up to too much.
            Some(label) => self.timings.add_host_work(label, started),
            None => timings.iter().for_each(|timings| self.timings.add(timings, label)),
        }
        Ok(matches)
    }

    /// Fits boxes of the middle frame into one other frame. `tasks` come in row order.
    pub fn refine(
        &mut self,
        frames: [&Raster; 2],
        (side, order): (usize, Refine),
        tasks: &[Task],
        label: &'static str,
    ) -> Result<Vec<Fit>> {
        if tasks.is_empty() {
            return Ok(Vec::new());
        }
        let (splines, stiffness) = (self.prepare(|| frames.map(Raster::spline)), order.stiffness(side));
        if let Backend::Gpu(gpu, _) = &mut self.backend {
            return gpu.refine((splines, side, stiffness), tasks, (label, &mut self.timings), self.progress);
        }
        let started = Instant::now();
        let fits = cpu::refine(splines, side, stiffness, tasks, self.progress)?;
        self.timings.add_kernel(label, milliseconds_since(started));
        self.timings.refine_ms += milliseconds_since(started);
        Ok(fits)
    }

    /// Times work on the host that is done once for each frame.
    pub fn prepare<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (started, made) = (Instant::now(), work());
        self.timings.prepare_ms += milliseconds_since(started);
        made
    }
}
