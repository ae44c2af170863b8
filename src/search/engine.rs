//! One face for the three engines, which adds up the time of all that it is asked.

use super::gpu::{Plan, Schedule, Workload};
use super::{Matches, Search, Timings, cpu, gpu, reference};
use crate::base::clock::milliseconds_since;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::gpu::{Gpu, Program, Sizes};
use rayon::prelude::*;
use std::time::Instant;

pub enum Backend<'a> {
    /// Plain float64, which defines every answer.
    Reference,
    Cpu,
    Gpu(&'a mut Gpu, Schedule),
}

/// What to do about a kernel that has not been compiled yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compiling {
    Wait,
    /// For a slider: kernels with run-time sizes stand in.
    Later,
}

pub struct Engine<'a> {
    pub backend: Backend<'a>,
    pub progress: &'a Progress,
    compiling: Compiling,
    pub timings: Timings,
    /// What would have been faster, had it been compiled.
    pub uncompiled: Vec<Program>,
}

impl<'a> Engine<'a> {
    pub fn new(backend: Backend<'a>, progress: &'a Progress, compiling: Compiling) -> Self {
        Self { backend, progress, compiling, timings: Timings::default(), uncompiled: Vec::new() }
    }

    /// Its time goes under `label`, or under each kernel's own name.
    pub fn search(&mut self, search: &Search, label: Option<&'static str>) -> Result<Matches> {
        Ok(self.search_parts(search, std::slice::from_ref(search), label)?.remove(0))
    }

    /// Searches parts of `whole`, each with its own targets and centres.
    pub fn search_parts(
        &mut self,
        whole: &Search,
        parts: &[Search],
        label: Option<&'static str>,
    ) -> Result<Vec<Matches>> {
        let (started, progress) = (Instant::now(), self.progress);
        let on_host = match &mut self.backend {
            Backend::Reference => reference::run,
            Backend::Cpu => cpu::run,
            Backend::Gpu(device, schedule) => {
                let mut schedule = if label.is_some() { schedule.for_side_searches() } else { *schedule };
                // Baked sizes include where in a quad of rows the targets start.
                if !parts.iter().all(|part| part.grid.is_on_lattice_of(&whole.grid)) {
                    schedule.sizes = Sizes::RunTime;
                }
                let plan_for = |schedule| Plan::new(Workload::of(whole), schedule, &device.limits);
                let mut plan = plan_for(schedule)?;
                let is_ready = || plan.kernels.iter().all(|kernel| device.compiler.has(&kernel.program));
                if self.compiling == Compiling::Later
                    && schedule.sizes == Sizes::Baked
                    && !is_ready()
                    && let Ok(stand_in) = plan_for(Schedule { sizes: Sizes::RunTime, ..schedule })
                {
                    let wanted = std::mem::replace(&mut plan, stand_in);
                    self.uncompiled.extend(wanted.kernels.into_iter().map(|kernel| kernel.program));
                }
                let (matches, timings) = gpu::run_parts(device, parts, &plan, label, progress)?;
                self.timings.add(&timings);
                return Ok(matches);
            }
        };
        let results: Vec<_> = parts.par_iter().map(|part| on_host(part, progress)).collect::<Result<_>>()?;
        let (matches, timings): (Vec<_>, Vec<Timings>) = results.into_iter().unzip();
        match label {
            // Parts ran side by side, so their own times would add up to too much.
            Some(label) => {
                self.timings.add_host_search(label, started);
                self.timings.rechecked += timings.iter().map(|timings| timings.rechecked).sum::<usize>();
            }
            None => timings.iter().for_each(|timings| self.timings.add(timings)),
        }
        Ok(matches)
    }

    /// Times work on the host that is done once for each frame.
    pub fn prepare<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (started, made) = (Instant::now(), work());
        self.timings.prepare_ms += milliseconds_since(started);
        made
    }
}
