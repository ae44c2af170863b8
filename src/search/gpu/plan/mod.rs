//! A search described as data: buffers, kernels, slices and costs, or a refusal. No GPU is touched here.

mod cells;
mod choice;
mod costs;
mod direct;
mod idle;
mod kernel;
mod lines;
mod peaks;
mod regrouped;
mod sliding;
mod spectra;
mod store;
mod tiling;
mod user;

pub use kernel::{Cover, Extent, Kernel};
pub use store::Store;
pub use user::NOT_WRITTEN;

use super::UserKernel;
use super::schedule::{Mapping, Schedule, Sizes, Transform};
use crate::base::error::{Error, Result};
use crate::base::text::format_bytes;
use crate::gpu::{Declared, FrameLayout, Limits, Shader, WorkKind, wgsl};
use crate::image::conditioning::MISSING_SQUARES;
use crate::search::cells::Cells;
use crate::search::rounding::UNSCORED;
use crate::search::{FLAT_SHARE, Grid, Search, SearchSpec};
use std::sync::Arc;

/// Lanes that NVIDIA's hardware runs in step. A vector length that is left to the plan is a multiple of it.
const WARP: usize = 32;
const USUAL_VECTOR_LENGTH: usize = 256;

/// A search without its pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Workload {
    pub image: [usize; 2],
    pub legs: usize,
    pub spec: SearchSpec,
    pub grid: Grid,
    pub candidates: usize,
}

impl Workload {
    pub fn of(search: &Search) -> Self {
        let image = [search.middle.width(), search.middle.height()];
        Self {
            image,
            legs: search.others.len(),
            spec: search.spec,
            grid: search.grid,
            candidates: search.candidates,
        }
    }

    /// Search boxes that differ by a pixel may have one reach.
    pub fn is_same_work_as(&self, other: &Self) -> bool {
        let work = |of: &Self| (of.image, of.legs, of.grid, of.spec.target_box, of.spec.reach());
        work(self) == work(other)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Scratch {
    pub store: Store,
    pub bytes: u64,
    /// One for each leg, so that their dispatches do not wait for each other, or one for all.
    pub copies: usize,
}

#[derive(Debug, Clone)]
pub struct Plan {
    pub workload: Workload,
    /// As it runs, and so with a vector length.
    pub schedule: Schedule,
    pub user_kernel: Option<Arc<UserKernel>>,
    pub layout: FrameLayout,
    /// The most targets, across and down, that the scratch buffers hold.
    pub slice: [usize; 2],
    /// Targets that are summed together. Smaller slices keep to multiples of it, so that timing cannot change rounding.
    pub grain: [usize; 2],
    pub scratch: Vec<Scratch>,
    /// What the scratch would take if the search were not sliced.
    pub unsliced_bytes: u64,
    pub kernels: Vec<Kernel>,
    pub method: Method,
}

/// How a plan forms its sums of products.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Over the whole box, for every target and offset.
    Direct,
    Cells {
        cells: Cells,
        is_regrouped: bool,
        /// Whether it would be, if the schedule asked.
        can_regroup: bool,
        /// The offsets, across and down, whose sums one lane keeps for a cell.
        tile: [usize; 2],
    },
    Sliding,
    /// Through transforms of the rows, which are this long.
    Spectra {
        length: usize,
        tile_rows: usize,
    },
}

impl Plan {
    pub fn new(workload: Workload, schedule: Schedule, limits: &Limits) -> Result<Self> {
        Self::with_kernel(workload, schedule, None, limits)
    }

    /// `kernel` is the user's own, which a schedule of that mapping needs.
    pub fn with_kernel(
        workload: Workload,
        schedule: Schedule,
        kernel: Option<&Arc<UserKernel>>,
        limits: &Limits,
    ) -> Result<Self> {
        let layout = FrameLayout::of(workload.image, schedule.packing());
        if layout.bytes() > limits.buffer_bytes {
            return Err(Error::Refused(format!(
                "a frame takes {}, and this adapter's largest buffer is {}; use the CPU engine",
                format_bytes(layout.bytes()),
                format_bytes(limits.buffer_bytes)
            )));
        }
        let usual = USUAL_VECTOR_LENGTH.min(limits.lanes / schedule.vectors() / WARP * WARP);
        let planner = Planner {
            workload,
            schedule,
            vector_length: schedule.vector_length.unwrap_or(usual.max(WARP)),
            limits: *limits,
            layout,
        };
        if planner.lanes() > limits.lanes {
            return Err(Error::Refused(format!(
                "a workgroup of {} lanes is past this adapter's {}; lower the vector length or the workers",
                planner.lanes(),
                limits.lanes
            )));
        }
        let plan = match (schedule.mapping, kernel) {
            (Mapping::User, Some(kernel)) => user::plan(&planner, kernel),
            (Mapping::User, None) => Err(Error::Refused(
                "this schedule needs a kernel; name one with --kernel".into(),
            )),
            (mapping, _) if mapping.is_direct() => direct::plan(&planner),
            (Mapping::SharedCells, _) => planner.sharing(),
            _ => planner.by_cells(),
        }?;
        plan.kernels.iter().try_for_each(|kernel| kernel.check(limits))?;
        Ok(plan)
    }

    pub fn vector_length(&self) -> usize {
        self.schedule.vector_length.expect("planning settles it")
    }

    /// Plans of one kind go at about one rate.
    pub fn work_kind(&self) -> WorkKind {
        WorkKind::of((self.schedule, &self.user_kernel))
    }

    pub fn scratch_bytes(&self) -> u64 {
        total_bytes(&self.scratch)
    }

    /// The fewest slices that memory allows. A slow adapter takes more, to stay responsive.
    pub fn slice_count(&self) -> usize {
        self.workload.grid.columns.div_ceil(self.slice[0]) * self.workload.grid.rows.div_ceil(self.slice[1])
    }

    /// Modelled floating-point operations for a block of targets.
    pub fn operations(&self, targets: [usize; 2]) -> f64 {
        self.kernels
            .iter()
            .map(|kernel| kernel.operations * kernel.items(targets) as f64)
            .sum()
    }

    pub fn all_targets(&self) -> [usize; 2] {
        [self.workload.grid.columns, self.workload.grid.rows]
    }
}

fn total_bytes(scratch: &[Scratch]) -> u64 {
    scratch.iter().map(|buffer| buffer.bytes * buffer.copies as u64).sum()
}

/// The size of the fewest even parts of at most `most`.
pub fn evenly(total: usize, most: usize) -> usize {
    total.div_ceil(total.div_ceil(most))
}

/// Lanes for a row of offsets. Rows that start on a cache line are worth a few idle ones.
fn padded_span(span: usize) -> usize {
    const LINE_FLOATS: usize = 32;
    const MAX_IDLE_PERCENT: usize = 10;
    let padded = span.next_multiple_of(LINE_FLOATS);
    if 100 * (padded - span) <= MAX_IDLE_PERCENT * span {
        padded
    } else {
        span
    }
}

/// What every method plans from.
#[derive(Clone, Copy)]
struct Planner {
    workload: Workload,
    schedule: Schedule,
    /// The schedule's, or the one chosen for it.
    vector_length: usize,
    limits: Limits,
    layout: FrameLayout,
}

impl Planner {
    /// Whichever way of sharing work suits the geometry.
    fn sharing(self) -> Result<Plan> {
        if self.schedule.transform == Transform::Always && self.schedule.sizes == Sizes::Baked {
            return self.by_spectra();
        }
        if sliding::suits(&self) {
            return sliding::plan(&self);
        }
        let by_cells = self.by_cells()?;
        let by_spectra = choice::is_open(&self).then(|| self.by_spectra().ok()).flatten();
        Ok(by_spectra
            .filter(|plan| choice::prefers(plan, &by_cells))
            .unwrap_or(by_cells))
    }

    fn by_cells(self) -> Result<Plan> {
        cells::plan(&self.with_vector_length(cells::best_vector_length))
    }

    fn by_spectra(self) -> Result<Plan> {
        spectra::plan(&self.with_vector_length(|planner| lines::Lines::of(planner).best_vector_length(planner)))
    }

    /// The schedule's own, if it has one.
    fn with_vector_length(self, best: impl FnOnce(&Self) -> usize) -> Self {
        Self {
            vector_length: self.schedule.vector_length.unwrap_or_else(|| best(&self)),
            ..self
        }
    }

    /// Invocations in one workgroup of the main kernel.
    fn lanes(&self) -> usize {
        self.vector_length * self.schedule.vectors()
    }

    /// A plan with no kernels yet, sliced until the buffers that `scratch_for` asks for fit.
    fn sliced(&self, grain: [usize; 2], scratch_for: impl Fn([usize; 2]) -> Vec<Scratch>) -> Result<Plan> {
        let (workload, limits, layout) = (self.workload, self.limits, self.layout);
        let schedule = Schedule {
            vector_length: Some(self.vector_length),
            ..self.schedule
        };
        let whole = [workload.grid.columns, workload.grid.rows];
        let mut parts = [1, 1];
        loop {
            let slice = [0, 1].map(|axis| match whole[axis].div_ceil(parts[axis]) {
                size if size < grain[axis] => size,
                size => size.next_multiple_of(grain[axis]).min(whole[axis]),
            });
            let scratch = scratch_for(slice);
            let band = layout.band_bytes((slice[1] - 1) * workload.spec.step + workload.spec.target_box);
            let largest = scratch.iter().map(|buffer| buffer.bytes).max().unwrap_or(0).max(band);
            let is_in_budget = total_bytes(&scratch) <= limits.scratch_bytes || slice == [1, 1];
            if largest <= limits.binding_bytes && is_in_budget {
                let unsliced_bytes = total_bytes(&scratch_for(whole));
                return Ok(Plan {
                    workload,
                    schedule,
                    user_kernel: None,
                    layout,
                    slice,
                    grain,
                    scratch,
                    unsliced_bytes,
                    kernels: vec![],
                    method: Method::Direct,
                });
            }
            let axis = usize::from(band > limits.binding_bytes || slice[1] >= slice[0]);
            if slice[axis] == 1 {
                return Err(Error::Refused(format!(
                    "even the smallest slice needs a buffer of {}, and this adapter binds at most {}; \
                     use a smaller search box or the CPU engine",
                    format_bytes(largest),
                    format_bytes(limits.binding_bytes)
                )));
            }
            parts[axis] += 1 + parts[axis] / 8;
        }
    }

    fn buffer(&self, store: Store, count: usize) -> Scratch {
        Scratch {
            store,
            bytes: (count * store.element(self.layout.packing).bytes) as u64,
            copies: 1,
        }
    }

    fn buffer_per_leg(&self, store: Store, count: usize) -> Scratch {
        Scratch {
            copies: self.workload.legs,
            ..self.buffer(store, count)
        }
    }

    /// Completes a shader with all that the search's kernels share and with its buffers, and makes it a kernel.
    fn kernel(&self, name: &'static str, mut shader: Shader, reads: &[Store], writes: &[Store]) -> Kernel {
        let spec = self.workload.spec;
        shader.sizes.extend([
            ("target_box", spec.target_box),
            ("span", spec.span()),
            ("step", spec.step),
            ("stride", self.layout.stride),
            ("legs", self.workload.legs),
        ]);
        shader
            .files
            .splice(..0, [wgsl!("match/prelude.wgsl"), wgsl!("common/quads.wgsl")]);
        shader.reals.extend([
            ("UNSCORED", UNSCORED),
            ("FLAT_SHARE", FLAT_SHARE as f32),
            ("MISSING_SQUARES", MISSING_SQUARES),
        ]);
        shader.switches.push(("FENCED", self.limits.needs_fences));
        let stores = [reads, writes].concat();
        let declare = |store: &Store| Declared {
            name: store.name(),
            element: store.element(self.layout.packing),
            is_written: writes.contains(store),
        };
        shader.buffers = stores.iter().map(declare).collect();
        shader.is_checked = self.schedule.checks;
        Kernel::new(name, shader.compose(self.schedule.sizes), stores)
    }
}
