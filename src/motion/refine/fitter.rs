//! Fits warps on whichever engine there is, and says which of them can be used.

use super::fit::{Fit, Order, Problem, Task, WHOLE_BOX, Warp, Workflow, offset_at};
use super::{cpu, gpu, kept, reference};
use crate::base::clock::milliseconds_since;
use crate::base::error::Result;
use crate::base::plane::distance;
use crate::image::conditioning::Conditioning;
use crate::image::spline;
use crate::motion::{Covariance, Found, Placed};
use crate::search::{Account, Backend, Engine, MAX_OFFSET, Search, Targets};
use crate::stage::TARGETS_AT_ONCE;
use rayon::prelude::*;
use std::time::Instant;

/// The farthest that a usable fit may lie. The rest of a frame's border is for its warp and the spline's taps.
const MAX_FITTED_OFFSET: f32 = (MAX_OFFSET - 8) as f32;

/// More than float32 rounds a position by, in the widest image.
const ROUNDING_PX: f32 = 0.02;

pub fn fit_all<'a>(engine: &mut Engine, workflow: &mut impl Workflow<'a>, label: &'static str) -> Result<()> {
    let on_host = match &mut engine.backend {
        Backend::Reference => reference::fit,
        Backend::Cpu => cpu::fit,
        Backend::Gpu(device, schedule) => {
            let spent = gpu::fit(device, workflow, schedule.checks, label, engine.progress)?;
            engine.timings.add_gpu(Account::Refine, &spent);
            return Ok(());
        }
    };
    while let Some(problem) = workflow.next_problem() {
        let started = Instant::now();
        let fits = on_host(&problem, engine.progress)?;
        engine
            .timings
            .add_host(Account::Refine, label, milliseconds_since(started));
        workflow.take(problem, fits);
    }
    Ok(())
}

pub struct Fitter<'a> {
    pub search: Search<'a>,
    pub targets: &'a Targets,
    order: Order,
    /// Of the frames searched.
    conditionings: Vec<Conditioning>,
}

impl<'a> Fitter<'a> {
    pub fn new(search: Search<'a>, targets: &'a Targets, order: Order) -> Self {
        let conditionings = search.others.iter().map(|frame| Conditioning::of(frame)).collect();
        Self {
            search,
            targets,
            order,
            conditionings,
        }
    }

    #[inline]
    pub fn task(&self, target: usize, start: Warp) -> Task {
        Task::new(self.targets.corner(target), start)
    }

    /// Makes the frames' splines, unless they have them or the device will.
    pub fn prepare(&self, engine: &mut Engine) {
        let is_on_gpu = matches!(engine.backend, Backend::Gpu(..));
        engine.prepare(|| {
            self.search
                .others
                .par_iter()
                .chain([&self.search.middle])
                .filter(|frame| !is_on_gpu || spline::needs_bridges(frame))
                .for_each(|frame| _ = frame.spline())
        });
    }

    pub fn problem(&self, leg: usize, mut tasks: Vec<Task>) -> Problem<'a> {
        let mut kept = Vec::new();
        if self.search.is_masked() {
            let each = tasks.par_iter().with_min_len(TARGETS_AT_ONCE);
            let masks: Vec<_> = each.map(|task| kept::pixels_of(&self.search, leg, task)).collect();
            for (task, mask) in tasks
                .iter_mut()
                .zip(masks)
                .filter_map(|(task, mask)| Some((task, mask?)))
            {
                task.kept = kept.len() as u32;
                kept.extend(mask);
            }
        }
        let side = self.search.spec.target_box;
        Problem {
            frames: [self.search.middle, self.search.others[leg]],
            side,
            stiffness: self.order.stiffness(side),
            tasks,
            kept,
        }
    }

    /// Whether it converged, with its box inside the frame, and the pixels that it used clear of gaps and outliers.
    pub fn is_usable(&self, leg: usize, task: &Task, fit: &Fit) -> bool {
        let is_near = fit.warp[0].iter().all(|pixels| pixels.abs() < MAX_FITTED_OFFSET);
        if fit.has_converged == 0 || !is_near {
            return false;
        }
        let (is_masked, own) = (task.kept != WHOLE_BOX, task.corner.map(|at| at as isize));
        let is_spoilt = match is_masked {
            true => distance(fit.warp[0], task.start[0]) > kept::MAX_MOVE_PX,
            false => self
                .search
                .middle
                .has_gap_in(own, own.map(|at| at + self.search.spec.target_box as isize - 1)),
        };
        if is_spoilt {
            return false;
        }
        // Rounds to the nearest pixel, as far down as the one before the first.
        let pixel = |position: f32| (position + 1.5) as isize - 1;
        let is_clear = |Bounds { low, high }| {
            let (first, last) = ([pixel(low[0]), pixel(low[1])], [pixel(high[0]), pixel(high[1])]);
            let frame = self.search.others[leg];
            frame.holds(first, last)
                && (is_masked || !frame.has_gap_in(first, last))
                && !self.conditionings[leg].has_outlier_in(frame, first, last)
        };
        let half_box = self.search.spec.half_box() as f32;
        is_clear(Bounds::loose(task, &fit.warp, half_box)) || is_clear(Bounds::tight(task, &fit.warp, half_box))
    }

    /// A converged fit is a maximum in its own right, wherever the search ended.
    pub fn adopt(&self, found: &mut Found, leg: usize, fit: &Fit, placed: Placed) {
        found.motion = self.search.direction(leg).turn(fit.warp[0]);
        found.score = fit.score.min(1.0);
        found.covariance = Covariance::of_refinement(fit, self.search.spec.area());
        found.placed = Some(placed);
        found.is_at_edge = false;
    }
}

/// Of a warped box, in the frame searched.
struct Bounds {
    low: [f32; 2],
    high: [f32; 2],
}

impl Bounds {
    /// Quick, and never inside the tight ones.
    #[inline]
    fn loose(task: &Task, warp: &Warp, half_box: f32) -> Self {
        let mut bounds = Self {
            low: [0.0; 2],
            high: [0.0; 2],
        };
        for axis in 0..2 {
            let centre = task.corner[axis] as f32 + half_box + warp[0][axis];
            let reach = half_box + ROUNDING_PX + warp[1..].iter().map(|term| term[axis].abs()).sum::<f32>();
            (bounds.low[axis], bounds.high[axis]) = (centre - reach, centre + reach);
        }
        bounds
    }

    /// Of its corners, the middles of its sides and its centre.
    fn tight(task: &Task, warp: &Warp, half_box: f32) -> Self {
        let (mut low, mut high) = ([f32::MAX; 2], [f32::MIN; 2]);
        for at in [-1.0, 0.0, 1.0]
            .into_iter()
            .flat_map(|v| [-1.0, 0.0, 1.0].map(|u| [u, v]))
        {
            let offset = offset_at(warp, at);
            for axis in 0..2 {
                let position = task.corner[axis] as f32 + (at[axis] + 1.0) * half_box + offset[axis];
                (low[axis], high[axis]) = (low[axis].min(position), high[axis].max(position));
            }
        }
        Self { low, high }
    }
}
