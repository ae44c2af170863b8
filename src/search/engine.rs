//! One face for the three engines, which adds up the time of all that it is asked.

use super::gpu::plan::Method;
use super::gpu::{Plan, Schedule, Searcher, TRANSFORMS_CHECK, UserKernel, Workload, audit};
use super::{Matches, Search, Timings, cpu, masked, reference};
use crate::base::clock::milliseconds_since;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::gpu::{Gpu, Limits, Program, Sizes};
use rayon::prelude::*;
use std::sync::Arc;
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

type HostSearch = fn(&Search, &Progress) -> Result<(Matches, Timings)>;

/// Parts of one search, each with its own targets and centres.
pub struct Request<'a> {
    pub whole: &'a Search<'a>,
    pub parts: &'a [Search<'a>],
    /// What a side search's time goes under. The user's own has none, and each of its kernels is timed.
    pub label: Option<&'static str>,
}

impl<'a> Request<'a> {
    pub fn whole(whole: &'a Search<'a>, label: Option<&'static str>) -> Self {
        Self {
            whole,
            parts: std::slice::from_ref(whole),
            label,
        }
    }

    /// The schedule that serves it, of the one that the user chose.
    fn schedule(&self, schedule: Schedule) -> Schedule {
        let mut schedule = if self.label.is_some() {
            schedule.for_side_searches()
        } else {
            schedule
        };
        // Baked sizes include where in a quad of rows the targets start.
        if !self
            .parts
            .iter()
            .all(|part| part.grid.is_on_lattice_of(&self.whole.grid))
        {
            schedule.sizes = Sizes::RunTime;
        }
        schedule
    }
}

pub struct Engine<'a> {
    pub backend: Backend<'a>,
    pub progress: &'a Progress,
    compiling: Compiling,
    pub timings: Timings,
    /// What would have been faster, had it been compiled.
    pub uncompiled: Vec<Program>,
    pub user_kernel: Option<Arc<UserKernel>>,
    /// The schedule of the user's own search, as it ran on a GPU.
    pub ran: Option<Schedule>,
}

impl<'a> Engine<'a> {
    pub fn new(backend: Backend<'a>, progress: &'a Progress, compiling: Compiling) -> Self {
        Self {
            backend,
            progress,
            compiling,
            timings: Timings::default(),
            uncompiled: Vec::new(),
            user_kernel: None,
            ran: None,
        }
    }

    pub fn search(&mut self, search: &Search) -> Result<Matches> {
        Ok(self.search_all(&[Request::whole(search, None)])?.remove(0))
    }

    /// The matches of every part of every request, in order.
    pub fn search_all(&mut self, requests: &[Request]) -> Result<Vec<Matches>> {
        let mut matches = self.search_whole_boxes(requests)?;
        let mut rest = &mut matches[..];
        for Request { parts, .. } in requests {
            let own = rest.split_off_mut(..parts.len()).unwrap_or_default();
            masked::rescore(&mut self.backend, parts, own, &mut self.timings, self.progress)?;
        }
        Ok(matches)
    }

    fn search_whole_boxes(&mut self, requests: &[Request]) -> Result<Vec<Matches>> {
        let on_host = match &mut self.backend {
            Backend::Reference => reference::run,
            Backend::Cpu => cpu::run,
            Backend::Gpu(device, schedule) => {
                let has_own_search = requests.iter().any(|request| request.label.is_none());
                let schedule = if has_own_search {
                    *schedule
                } else {
                    schedule.for_side_searches()
                };
                let (limits, compiler) = (device.limits, device.compiler.clone());
                if let Some(own) = requests.iter().find(|request| request.label.is_none())
                    && let Some(kernel) = &self.user_kernel
                {
                    // Before the frames, so that a loop that never ends is stopped on a few targets.
                    audit::require_on_pattern(device, own.whole.spec, schedule, kernel)?;
                }
                let mut plans = Vec::new();
                for request in requests {
                    let (workload, schedule) = (Workload::of(request.whole), request.schedule(schedule));
                    let mut plan = Plan::with_kernel(workload, schedule, self.user_kernel.as_ref(), &limits)?;
                    if self.compiling == Compiling::Later
                        && !plan.kernels.iter().all(|kernel| compiler.has(&kernel.program))
                        && let Some(stand_in) = stand_in(workload, schedule, &limits)
                    {
                        let wanted = std::mem::replace(&mut plan, stand_in);
                        self.uncompiled
                            .extend(wanted.kernels.into_iter().map(|kernel| kernel.program));
                    }
                    // Most devices are never asked for transforms, so the check waits until one is.
                    if matches!(plan.method, Method::Spectra { .. }) && !device.has_passed(TRANSFORMS_CHECK) {
                        device.require(TRANSFORMS_CHECK)?;
                        // It may have changed the limits that the plans were made for.
                        return self.search_whole_boxes(requests);
                    }
                    plans.push(plan);
                }
                let (mut searcher, mut audited, mut parts) = (Searcher::new(device, schedule, self.progress), None, 0);
                searcher.upload(requests.iter().map(|request| request.whole).zip(&plans))?;
                for (request, plan) in requests.iter().zip(plans) {
                    searcher.submit(request.parts, &plan, request.label)?;
                    if request.label.is_none() {
                        self.ran = Some(plan.schedule);
                        audited = plan.user_kernel.is_some().then_some((plan, request.whole, parts));
                    }
                    parts += request.parts.len();
                }
                let (matches, timings) = searcher.finish()?;
                if let Some((plan, search, part)) = audited {
                    audit::require_on_frames(device, search, &plan, &matches[part])?;
                }
                self.timings.add(&timings);
                return Ok(matches);
            }
        };
        let mut matches = Vec::new();
        for request in requests {
            matches.extend(self.search_on_host(request, on_host)?);
        }
        Ok(matches)
    }

    fn search_on_host(&mut self, &Request { parts, label, .. }: &Request, on_host: HostSearch) -> Result<Vec<Matches>> {
        let (started, progress) = (Instant::now(), self.progress);
        let results: Vec<_> = parts
            .par_iter()
            .map(|part| on_host(part, progress))
            .collect::<Result<_>>()?;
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

/// A plan whose kernels serve any geometry, and so are seldom waited for.
fn stand_in(workload: Workload, schedule: Schedule, limits: &Limits) -> Option<Plan> {
    let for_any_size = Schedule {
        sizes: Sizes::RunTime,
        ..schedule
    };
    (schedule != for_any_size).then(|| Plan::new(workload, for_any_size, limits).ok())?
}
