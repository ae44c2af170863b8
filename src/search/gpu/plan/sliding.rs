//! Plans shared cells at a step of one pixel, where running sums keep a score's cost from following the box's area.

use super::{Cover, Extent, Kernel, Method, Plan, Planner, Scratch, Store, evenly, padded_span};
use crate::base::error::Result;
use crate::gpu::{Shader, Wgsl, wgsl};
use crate::search::gpu::schedule::{Mapping, Sizes};

/// Rows of targets in a run: `TALL` in `shaders/match/sliding/slide.wgsl`.
const TALL: usize = 8;
/// The boxes of a run, and of a quad of dy, must have rows in common.
const MIN_BOX: usize = TALL + 3;
/// Quads of both frames that a lane can hold in registers, and that it holds when sizes are given at run time.
const MAX_BATCH: usize = 22;
const ANY_SIZE_BATCH: usize = 5;
const PIXEL_LANES: usize = 128;

/// What the kernels that serve any frame call their buffers, and which those are for the middle one.
const IN_MIDDLE: [(Store, Store); 3] = [
    (Store::Frame, Store::Middle),
    (Store::Rows, Store::TargetRows),
    (Store::Boxes, Store::TargetBoxes),
];

struct SlidingPlanner<'a> {
    planner: &'a Planner,
    /// Rows of scores before the first offset, so that a quad of the middle frame meets whole quads.
    lead: usize,
    /// Quads down a surface, and along it.
    quads: usize,
    surface_width: usize,
}

pub(super) fn suits(planner: &Planner) -> bool {
    let spec = planner.workload.spec;
    planner.schedule.mapping == Mapping::SharedCells
        && spec.step == 1
        && spec.target_box >= MIN_BOX
        && slide_iterations(planner) <= planner.limits.loop_iterations
}

/// Quads of a column that every box of a run holds.
fn common_quads(planner: &Planner) -> usize {
    (planner.workload.spec.target_box - TALL).div_ceil(4)
}

fn batch(planner: &Planner) -> usize {
    if planner.schedule.sizes == Sizes::Baked {
        evenly(common_quads(planner), MAX_BATCH)
    } else {
        ANY_SIZE_BATCH
    }
}

fn slide_iterations(planner: &Planner) -> usize {
    let batch = batch(planner);
    let column = common_quads(planner).div_ceil(batch) * (7 * batch + 3) + 2 * TALL + 10;
    planner.workload.spec.target_box * (2 * column + 5 * TALL + 24)
}

pub(super) fn plan(planner: &Planner) -> Result<Plan> {
    let spec = planner.workload.spec;
    let lead = spec.reach().wrapping_neg() % 4;
    let this = SlidingPlanner {
        planner,
        lead,
        quads: (lead + spec.span()).div_ceil(4),
        surface_width: padded_span(spec.span()),
    };
    let mut plan = planner.sliced([spec.target_box, TALL], |slice| this.scratch(slice))?;
    let mut kernels = Vec::from([true, false].map(|is_middle| this.rows(&plan, is_middle)));
    kernels.extend([true, false].map(|is_middle| this.boxes(&plan, is_middle)));
    kernels.extend([this.slide(&plan), this.peaks(&plan)]);
    (plan.kernels, plan.method) = (kernels, Method::Sliding);
    Ok(plan)
}

impl SlidingPlanner<'_> {
    /// The targets, from the start of the quad that holds the first.
    const RUNS: Extent = Extent {
        single: [1, 4],
        ..Extent::TARGETS
    };

    /// The boxes that the runs read, and so many rows more.
    fn extent(&self, is_middle: bool, more_rows: usize) -> Extent {
        let rows = Self::RUNS.single[1] + TALL + more_rows;
        let reach = self.planner.workload.spec.reach() as isize;
        match is_middle {
            true => Extent {
                single: [1, rows],
                ..Extent::TARGETS
            },
            false => Extent {
                origin: [-reach, -reach - self.lead as isize],
                single: [self.surface_width, rows + 4 * self.quads],
                is_searched: true,
                spacing: [1, 1],
            },
        }
    }

    fn rows_extent(&self, is_middle: bool) -> Extent {
        self.extent(is_middle, self.planner.workload.spec.target_box.next_multiple_of(4))
    }

    /// In quads. The largest plane sets the pitch for all.
    fn plane(&self, slice: [usize; 2]) -> [usize; 2] {
        let [width, height] = self.rows_extent(false).size(slice);
        [width.next_multiple_of(8), height.div_ceil(4)]
    }

    fn scratch(&self, slice: [usize; 2]) -> Vec<Scratch> {
        let (planner, in_plane) = (self.planner, self.plane(slice).iter().product::<usize>());
        let [columns, rows] = Self::RUNS.size(slice);
        let surfaces = columns * rows.next_multiple_of(TALL);
        vec![
            planner.buffer(Store::TargetRows, 2 * in_plane),
            planner.buffer(Store::TargetBoxes, 4 * in_plane),
            planner.buffer_per_leg(Store::Rows, 2 * in_plane),
            planner.buffer_per_leg(Store::Boxes, 4 * in_plane),
            planner.buffer_per_leg(Store::Scores, surfaces * self.quads * self.surface_width),
            planner.records(slice),
        ]
    }

    fn shader(&self, plan: &Plan, files: &[Wgsl]) -> Shader {
        let [plane_width, plane_height] = self.plane(plan.slice);
        Shader {
            files: [&[wgsl!("match/sliding/planes.wgsl")], files].concat(),
            sizes: vec![
                ("plane_width", plane_width),
                ("plane_height", plane_height),
                ("surfaces_across", plan.slice[0]),
                ("surface_width", self.surface_width),
                ("quads", self.quads),
            ],
            ..Shader::default()
        }
    }

    fn own_shader(&self, plan: &Plan, files: &[Wgsl], lanes: usize) -> Shader {
        let mut shader = self.shader(plan, files);
        shader.constants.push(("LANES", lanes));
        shader.sizes.push(("lead", self.lead));
        shader
    }

    /// A kernel that writes the buffer of its own name, with a lane for each quad of one frame.
    fn for_pixels(&self, plan: &Plan, written: Store, files: &[Wgsl], reads: &[Store], is_middle: bool) -> Kernel {
        let mut shader = self.own_shader(plan, files, PIXEL_LANES);
        shader.switches.push(("IS_MIDDLE", is_middle));
        let mut kernel = self.planner.kernel(written.name(), shader, reads, &[written]);
        for store in kernel.stores.iter_mut().filter(|_| is_middle) {
            *store = IN_MIDDLE
                .iter()
                .find(|(in_any, _)| in_any == store)
                .map_or(*store, |&(_, in_middle)| in_middle);
        }
        Kernel {
            cover: Cover::tiles([PIXEL_LANES, 4]),
            legs: if is_middle { 1 } else { self.planner.workload.legs },
            iterations: 2 * self.planner.workload.spec.target_box + 8,
            ..kernel
        }
    }

    fn rows(&self, plan: &Plan, is_middle: bool) -> Kernel {
        let side = self.planner.workload.spec.target_box as f64;
        Kernel {
            extent: self.rows_extent(is_middle),
            operations: 4.0 * side,
            requested_bytes: 4.0 * side + 8.0,
            ..self.for_pixels(
                plan,
                Store::Rows,
                &[wgsl!("match/row_moments.wgsl"), wgsl!("match/sliding/rows.wgsl")],
                &[Store::Frame],
                is_middle,
            )
        }
    }

    fn boxes(&self, plan: &Plan, is_middle: bool) -> Kernel {
        let side = self.planner.workload.spec.target_box as f64;
        Kernel {
            extent: self.extent(is_middle, 0),
            operations: 7.0 * side,
            requested_bytes: 3.0 * side + 24.0,
            ..self.for_pixels(
                plan,
                Store::Boxes,
                &[wgsl!("match/sliding/boxes.wgsl")],
                &[Store::Frame, Store::Rows],
                is_middle,
            )
        }
    }

    fn slide(&self, plan: &Plan) -> Kernel {
        let (spec, lanes) = (self.planner.workload.spec, self.planner.vector_length);
        let mut shader = self.own_shader(plan, &[wgsl!("match/sliding/slide.wgsl")], lanes);
        shader.constants.push(("BATCH", batch(self.planner)));
        let (threads, offsets) = (self.quads * self.surface_width, spec.offsets() as f64);
        // Each target takes two columns, which it shares with the others of its run.
        let pixels = 2.0 * (spec.target_box + TALL) as f64 / TALL as f64;
        Kernel {
            extent: Self::RUNS,
            cover: Cover {
                tile: [spec.target_box, TALL],
                shares: threads,
                per_group: lanes,
            },
            legs: self.planner.workload.legs,
            iterations: slide_iterations(self.planner),
            operations: offsets * (2.5 * pixels + 9.0),
            requested_bytes: offsets * (2.0 * pixels + 18.0),
            lanes_busy: offsets / (4 * threads) as f64,
            ..self.planner.kernel(
                "slide",
                shader,
                &[Store::Middle, Store::Frame, Store::TargetBoxes, Store::Boxes],
                &[Store::Scores],
            )
        }
    }

    fn peaks(&self, plan: &Plan) -> Kernel {
        let shader = self.shader(plan, &[wgsl!("match/sliding/scores.wgsl")]);
        self.planner.peaks(
            shader,
            &[Store::Middle, Store::TargetBoxes, Store::Boxes, Store::Scores],
            0,
            self.lead,
        )
    }
}
