//! All that the templates under `assets/emit` are told of a plan.

use super::{Language, input};
use crate::base::text::format_bytes;
use crate::gpu::Sizes;
use crate::search::TOLERANCE;
use crate::search::cells::Cells;
use crate::search::gpu::Plan;
use crate::search::gpu::plan::{Method, evenly};
use crate::search::gpu::schedule::{LaneOrder, Legs, Mapping, PeakSearch, Residency, Staging};
use serde::Serialize;

/// In the order of [`Cells::shapes`].
const SHAPE_NAMES: [&str; 4] = ["cell", "right", "bottom", "corner"];

#[derive(Serialize)]
pub struct Context {
    title: String,
    version: &'static str,
    /// Of where the program does otherwise than the shaders.
    pub notes: Vec<&'static str>,
    scratch: Option<String>,
    extension: &'static str,
    fortran: bool,
    cuda: bool,
    tolerance: f64,

    width: usize,
    height: usize,
    input_width: usize,
    input_height: usize,
    #[serde(rename = "box")]
    target_box: usize,
    reach: usize,
    step: usize,
    legs: usize,

    mapping: Mapping,
    vector_length: usize,
    workers: usize,
    collapse: bool,
    staging: Staging,
    peak: PeakSearch,
    down_columns: bool,
    baked: bool,
    uploads: bool,
    /// The legs that one loop scores.
    at_once: Vec<Leg>,

    shapes: Vec<Shape>,
    pitch: usize,
    tile: usize,
}

#[derive(Serialize)]
struct Leg {
    /// Of its variables' names.
    suffix: String,
    /// An expression for its index.
    number: String,
}

#[derive(Serialize)]
struct Shape {
    name: &'static str,
    width: usize,
    height: usize,
    area: usize,
    /// Where a target's first piece of this shape starts.
    x: usize,
    y: usize,
    /// How many a target has.
    across: usize,
    down: usize,
    /// How many more columns and rows of them there are than of targets.
    halo_x: usize,
    halo_y: usize,
}

fn shapes(cells: &Cells) -> Vec<Shape> {
    let count = |origin: usize| if origin == 0 { cells.across } else { 1 };
    let describe = |(shape, name): (crate::search::cells::Shape, _)| Shape {
        name,
        width: shape.size[0],
        height: shape.size[1],
        area: shape.size[0] * shape.size[1],
        x: shape.origin[0],
        y: shape.origin[1],
        across: count(shape.origin[0]),
        down: count(shape.origin[1]),
        halo_x: shape.halo[0],
        halo_y: shape.halo[1],
    };
    cells.shapes().into_iter().zip(SHAPE_NAMES).map(describe).collect()
}

fn legs_at_once(language: Language, plan: &Plan) -> Vec<Leg> {
    if plan.schedule.legs == Legs::Apart || plan.workload.legs == 1 {
        return vec![Leg {
            suffix: String::new(),
            number: "leg".into(),
        }];
    }
    let first = usize::from(language == Language::Fortran);
    (first..first + plan.workload.legs)
        .map(|number| Leg {
            suffix: number.to_string(),
            number: number.to_string(),
        })
        .collect()
}

/// Of the arrays that grow with both the targets and the offsets.
fn scratch_bytes(plan: &Plan, shapes: &[Shape]) -> usize {
    let (workload, schedule) = (plan.workload, plan.schedule);
    let surfaces = match schedule.peak {
        _ if !shapes.is_empty() => shapes.len(),
        PeakSearch::OnePass | PeakSearch::Atomic => 0,
        PeakSearch::TwoPass | PeakSearch::Serial | PeakSearch::Host => workload.legs,
    };
    let has_copies = shapes.is_empty() && schedule.staging == Staging::Private;
    let copies =
        usize::from(has_copies) * (workload.spec.area() + workload.legs * workload.spec.searched_side().pow(2));
    size_of::<f32>() * workload.grid.count() * (surfaces * workload.spec.offsets() + copies)
}

impl Context {
    pub fn new(language: Language, plan: &Plan, name: &str) -> Self {
        let (workload, schedule, spec) = (plan.workload, plan.schedule, plan.workload.spec);
        let (cells, note) = match plan.method {
            Method::Direct => (None, None),
            Method::Cells { cells, is_regrouped, .. } => (
                Some(cells),
                is_regrouped.then_some("Nephoscope's own kernel also regroups its products, 9 for 16. This one does not: it is `--regroup false`."),
            ),
            Method::Spectra { .. } => (
                Some(Cells::cheapest(&spec, &workload.grid, usize::MAX)),
                Some("Nephoscope's own kernel correlates these boxes by transforms. This one shares cells: it is `--transform never`."),
            ),
            Method::Sliding => (
                Some(Cells::cheapest(&spec, &workload.grid, usize::MAX)),
                Some("At a step of 1 Nephoscope's own kernel uses running sums. This one shares cells, as at any other step."),
            ),
        };
        let shapes = cells.as_ref().map(shapes).unwrap_or_default();
        let [input_width, input_height] = input::size(&workload);
        Self {
            title: format!(
                "{name}: target box {}, search box {}, step {}, vector length {}",
                spec.target_box,
                spec.search_box,
                spec.step,
                plan.vector_length()
            ),
            version: env!("CARGO_PKG_VERSION"),
            notes: note.into_iter().collect(),
            scratch: Some(scratch_bytes(plan, &shapes) as u64)
                .filter(|&bytes| bytes > 0)
                .map(format_bytes),
            extension: language.extension(),
            fortran: language == Language::Fortran,
            cuda: language == Language::Cuda,
            tolerance: TOLERANCE,
            width: workload.image[0],
            height: workload.image[1],
            input_width,
            input_height,
            target_box: spec.target_box,
            reach: spec.reach(),
            step: spec.step,
            legs: workload.legs,
            mapping: schedule.mapping,
            vector_length: plan.vector_length(),
            workers: schedule.workers,
            // One thread has no lanes to deal its offsets to.
            collapse: schedule.collapse || schedule.mapping == Mapping::Threads,
            staging: schedule.staging,
            peak: if cells.is_some() {
                PeakSearch::OnePass
            } else {
                schedule.peak
            },
            down_columns: schedule.lane_order == LaneOrder::Columns,
            baked: schedule.sizes == Sizes::Baked,
            uploads: schedule.residency == Residency::Upload,
            at_once: legs_at_once(language, plan),
            shapes,
            pitch: cells.map_or(1, |cells| cells.pitch.max(1)),
            tile: evenly(spec.span(), schedule.tile_rows),
        }
    }
}
