//! From searches that are asked for together to their plans, and to their matches.

use super::plan::Method;
use super::schedule::Transform;
use super::{Plan, Schedule, Searcher, TRANSFORMS_CHECK, UserKernel, Workload, audit};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::gpu::{Gpu, Limits, Program, Sizes};
use crate::search::{Matches, Search, Timings};
use std::sync::Arc;

/// Transforms round more than cells do beside a far larger contrast. With more legs in doubt than one in so many,
/// searching again by cells is quicker than the host's recheck.
const ONE_DOUBT_IN: usize = 50;

/// What to do about a kernel that has not been compiled yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compiling {
    Wait,
    /// For a slider: kernels with run-time sizes stand in.
    Later,
}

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

/// An engine's GPU, and where it reports.
pub struct GpuEngine<'a> {
    pub device: &'a mut Gpu,
    pub schedule: Schedule,
    pub user_kernel: Option<&'a Arc<UserKernel>>,
    pub compiling: Compiling,
    pub progress: &'a Progress,
    pub timings: &'a mut Timings,
    pub uncompiled: &'a mut Vec<Program>,
    pub ran: &'a mut Option<Schedule>,
}

impl GpuEngine<'_> {
    pub fn search(&mut self, requests: &[Request]) -> Result<Vec<Matches>> {
        match (
            requests.iter().find(|request| request.label.is_none()),
            self.user_kernel,
        ) {
            // Before the frames, so that a loop that never ends is stopped on a few targets.
            (Some(own), Some(kernel)) => audit::require_on_pattern(self.device, own.whole.spec, self.schedule, kernel)?,
            (Some(_), None) => {}
            (None, _) => self.schedule = self.schedule.for_side_searches(),
        }
        let schedules = Vec::from_iter(requests.iter().map(|request| request.schedule(self.schedule)));
        self.search_by(requests, schedules)
    }

    fn search_by(&mut self, requests: &[Request], mut schedules: Vec<Schedule>) -> Result<Vec<Matches>> {
        let plan = |(request, &schedule): (&Request, &Schedule)| self.plan(Workload::of(request.whole), schedule);
        let plans: Vec<Plan> = requests.iter().zip(&schedules).map(plan).collect::<Result<_>>()?;
        let mut searcher = Searcher::new(self.device, self.schedule, self.progress);
        searcher.upload(requests.iter().map(|request| request.whole).zip(&plans))?;
        for (request, plan) in requests.iter().zip(&plans) {
            searcher.submit(request.parts, plan, request.label)?;
        }
        let (unsettled, timings) = searcher.finish()?;
        self.timings.add(&timings);

        let (mut parts, mut is_repeated, mut own) = (0..0, false, None);
        for ((request, plan), schedule) in requests.iter().zip(&plans).zip(&mut schedules) {
            parts = parts.end..parts.end + request.parts.len();
            let legs: usize = request
                .parts
                .iter()
                .map(|part| part.grid.count() * part.others.len())
                .sum();
            let was_chosen = matches!(plan.method, Method::Spectra { .. }) && schedule.transform == Transform::Auto;
            if was_chosen && unsettled.in_doubt(parts.clone()) * ONE_DOUBT_IN > legs {
                (schedule.transform, is_repeated) = (Transform::Never, true);
            }
            own = own.or(request.label.is_none().then_some((request.whole, plan, parts.start)));
        }
        if is_repeated {
            return self.search_by(requests, schedules);
        }
        let matches = unsettled.settle(self.timings, self.progress)?;
        if let Some((search, plan, part)) = own {
            *self.ran = Some(plan.schedule);
            if plan.user_kernel.is_some() {
                audit::require_on_frames(self.device, search, plan, &matches[part])?;
            }
        }
        Ok(matches)
    }

    fn plan(&mut self, workload: Workload, schedule: Schedule) -> Result<Plan> {
        let limits = self.device.limits;
        let plan = Plan::with_kernel(workload, schedule, self.user_kernel, &limits)?;
        if self.compiling == Compiling::Later
            && !plan
                .kernels
                .iter()
                .all(|kernel| self.device.compiler.has(&kernel.program))
            && let Some(stand_in) = stand_in(workload, schedule, &limits)
        {
            self.uncompiled
                .extend(plan.kernels.into_iter().map(|kernel| kernel.program));
            return Ok(stand_in);
        }
        // Most devices are never asked for transforms, so the check waits until one is. It may change the limits.
        if matches!(plan.method, Method::Spectra { .. }) && !self.device.has_passed(TRANSFORMS_CHECK) {
            self.device.require(TRANSFORMS_CHECK)?;
            return self.plan(workload, schedule);
        }
        Ok(plan)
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
