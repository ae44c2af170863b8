//! Records every round of `shaders/field/` at once, on the frames that the search left on the device.

use super::{
    BOUNDARY, CELL, CLEARLY_BETTER, DAMPING, DIFFERENT, DenseField, LABEL, LEAST_MISFIT, LEAST_SQUARED_ERROR,
    LONGEST_STEP, Problem, ROUNDS, Round, WILD, Work,
};
use crate::base::error::Result;
use crate::gpu::{
    BORDER, Declared, Dispatch, Element, FrameLayout, Gpu, Limits, Packing, Program, Recording, Shader, Sizes, Spent,
    Wgsl, wgsl,
};
use crate::image::conditioning::{Conditioning, MISSING};
use crate::image::lattice::Lattice;
use crate::search::gpu::Schedule;
use rayon::prelude::*;

const LANES: usize = 128;
/// Two motions, the sums, a weight and a confidence.
const CELL_BYTES: usize = 2 * size_of::<[f32; 2]>() + size_of::<Sums>() + 2 * size_of::<f32>();

/// `Sums` in the shaders.
type Sums = [f32; 8];

/// `Job` in the shaders.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Job {
    gains: [f32; 4],
    offsets: [f32; 4],
    times: [f32; 4],
    image: [u32; 2],
    cells: [u32; 2],
    stride: u32,
    side: u32,
    scale: f32,
    distance: u32,
}

pub struct Programs {
    double: Program,
    gather: Program,
    choose: Program,
    weigh: Program,
    step: Program,
    smooth: Program,
}

impl Programs {
    pub fn of(schedule: &Schedule) -> Self {
        let compose = |files: &[Wgsl], buffers: &[Declared]| {
            let shader = Shader {
                files: [&[wgsl!("field/cells.wgsl")], files].concat(),
                constants: vec![("LANES", LANES), ("BORDER", BORDER)],
                reals: vec![
                    ("BOUNDARY", BOUNDARY),
                    ("CLEARLY_BETTER", CLEARLY_BETTER),
                    ("DAMPING", DAMPING),
                    ("DIFFERENT", DIFFERENT),
                    ("LEAST_MISFIT", LEAST_MISFIT),
                    ("LEAST_SQUARED_ERROR", LEAST_SQUARED_ERROR),
                    ("LONGEST_STEP", LONGEST_STEP),
                    ("MISSING", MISSING),
                    ("WILD", WILD),
                ],
                switches: vec![("IS_IN_QUADS", schedule.packing() == Packing::Quads)],
                buffers: buffers.to_vec(),
                is_checked: schedule.checks,
                ..Shader::default()
            };
            shader.compose(Sizes::RunTime)
        };
        let (frames, between) = (wgsl!("field/frames.wgsl"), wgsl!("field/between.wgsl"));
        let [earlier, middle, later] = ["earlier", "middle", "later"].map(|name| Declared::read(name, Element::FLOAT));
        let (motion, next) = (
            Declared::read("motion", Element::PAIR),
            Declared::written("next", Element::PAIR),
        );
        let sums = Element::of::<Sums>("Sums");
        Self {
            double: compose(&[between, wgsl!("field/double.wgsl")], &[motion, next]),
            gather: compose(
                &[frames, between, wgsl!("field/gather.wgsl")],
                &[earlier, middle, later, motion, Declared::written("sums", sums)],
            ),
            choose: compose(
                &[frames, wgsl!("field/choose.wgsl")],
                &[
                    earlier,
                    middle,
                    later,
                    motion,
                    Declared::read("others", Element::PAIR),
                    next,
                ],
            ),
            weigh: compose(
                &[wgsl!("field/weigh.wgsl")],
                &[
                    Declared::read("sums", sums),
                    Declared::written("weights", Element::FLOAT),
                ],
            ),
            step: compose(
                &[wgsl!("field/step.wgsl")],
                &[
                    Declared::read("sums", sums),
                    Declared::read("weights", Element::FLOAT),
                    motion,
                    next,
                    Declared::written("confidences", Element::FLOAT),
                ],
            ),
            smooth: compose(&[wgsl!("field/smooth.wgsl")], &[motion, next]),
        }
    }

    pub fn all(self) -> [Program; 6] {
        [
            self.double,
            self.gather,
            self.choose,
            self.weigh,
            self.step,
            self.smooth,
        ]
    }
}

/// Any pixel may be asked for, so each frame must fit in one binding.
pub fn fits(problem: &Problem, limits: &Limits) -> bool {
    let ([columns, rows], middle) = (problem.cells(CELL), problem.frames[1]);
    let frame_bytes = FrameLayout::of([middle.width(), middle.height()], Packing::Rows).bytes();
    (columns * rows * CELL_BYTES) as u64 <= limits.scratch_bytes
        && frame_bytes.max((columns * rows * size_of::<Sums>()) as u64) <= limits.binding_bytes
}

fn job(problem: &Problem, round: Round, layout: &FrameLayout) -> Job {
    let frames = problem.frames.map(|frame| frame.reduced(round.level));
    let (conditionings, exposures) = (frames.map(Conditioning::of), problem.exposures);
    let each = |value: &dyn Fn(usize) -> f32| [value(0), value(1), value(2), 0.0];
    Job {
        gains: each(&|nth| exposures[nth].gain / conditionings[nth].scale),
        offsets: each(&|nth| (conditionings[nth].level - exposures[nth].level) * exposures[nth].gain),
        times: each(&|nth| problem.times[nth]),
        image: [frames[1].width() as u32, frames[1].height() as u32],
        cells: problem.cells(round.cell).map(|count| count as u32),
        stride: layout.stride as u32,
        side: (round.cell >> round.level) as u32,
        scale: (1 << round.level) as f32,
        distance: round.work.distance() as u32,
    }
}

pub fn solve(device: &mut Gpu, problem: &Problem, schedule: &Schedule) -> Result<(DenseField, Spent)> {
    let (programs, start, size) = (Programs::of(schedule), problem.start(), problem.cells(CELL));
    let (count, mut recording) = (size[0] * size[1], Recording::default());
    let (mut motion, seeds) = (recording.upload(&start.cells), recording.upload(&problem.seeds.cells));
    let (mut next, mut spare) = (recording.scratch::<[f32; 2]>(count), recording.scratch(count));
    let sums = recording.scratch::<Sums>(count).binding();
    let (weights, confidences) = (
        recording.scratch::<f32>(count).binding(),
        recording.scratch::<[f32; 1]>(count),
    );

    for (nth, &round) in ROUNDS.iter().enumerate() {
        let frames = problem.frames.map(|frame| frame.reduced(round.level));
        let layout = FrameLayout::of([frames[1].width(), frames[1].height()], schedule.packing());
        let band = layout.band([0, 0], frames[1].height());
        let [earlier, middle, later] = frames.map(|frame| recording.frame(frame, layout.packing, band));
        let job = job(problem, round, &layout);
        let workgroups = (job.cells[0] as usize * job.cells[1] as usize).div_ceil(LANES);
        let mut run = |program, bindings| {
            recording.dispatch(Dispatch {
                label: LABEL,
                program,
                job,
                bindings,
                workgroups,
            })
        };
        // Returns the present motion and the buffer for the next, which then takes its place.
        let mut advance = || {
            let both = [motion.binding(), next.binding()];
            (motion, next, spare) = (next, spare, next);
            both
        };

        if nth > 0 && round.cell != ROUNDS[nth - 1].cell {
            run(&programs.double, advance().into());
        }
        let [old, new] = advance();
        match round.work {
            Work::TrySeeds => run(
                &programs.choose,
                vec![earlier, middle, later, old, seeds.binding(), new],
            ),
            Work::TryNeighbours => run(&programs.choose, vec![earlier, middle, later, old, old, new]),
            Work::Fit => {
                run(&programs.gather, vec![earlier, middle, later, old, sums]);
                run(&programs.weigh, vec![sums, weights]);
                run(&programs.step, vec![sums, weights, old, new, confidences.binding()]);
                run(&programs.smooth, advance().into());
            }
        }
    }
    let (motion, confidences) = (
        recording.download(motion, count),
        recording.download(confidences, count),
    );
    device.run(&recording, |downloads| DenseField {
        motion: Lattice {
            size,
            cells: downloads.get(motion).par_iter().copied().collect(),
        },
        confidence: Lattice {
            size,
            cells: downloads.get(confidences).par_iter().copied().collect(),
        },
    })
}
