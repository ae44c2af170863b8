//! Records `shaders/refine/refine.wgsl` over lists of boxes.

use super::fit::{self, Fit, Problem, Task, WHOLE_BOX, Workflow, kept_words};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::text::format_bytes;
use crate::gpu::{
    BORDER, Band, Cost, Declared, Dispatch, Download, Downloads, Element, FrameLayout, Gpu, Limits, Outline, Overlap,
    Program, Recording, Shader, Sizes, Spent, wgsl,
};
use crate::image::conditioning::Conditioning;
use crate::image::spline::MARGIN;
use crate::stage::Sketch;
use std::collections::VecDeque;

/// Also the bits in a word of a mask.
const LANES: usize = 32;
/// So that every box up to 32 px shares one pipeline.
const LEAST_PIXELS_PER_LANE: usize = 32;
/// The spline's taps reach this far past a pixel, and must stay within a frame's border.
const TAP_REACH: usize = 2;
/// Pixels in one submission: enough to fill the device, and few enough that the host reads one while the next runs.
const PIXELS_AT_ONCE: usize = 1 << 24;
const SOFTWARE_PIXELS_AT_ONCE: usize = 1 << 18;
/// Bounds the buffers when boxes are small.
const MAX_TASKS_AT_ONCE: usize = 1 << 16;
/// What `shaders/refine/sums.wgsl` and `refine.wgsl` declare, in words.
const WORKGROUP_WORDS: usize = 16 * (LANES + 1) + 16 + 16 * fit::PARAMETERS + 4 * fit::PARAMETERS + 1 + 75;
/// The model for Explain: operations for each pixel, once and in each iteration, and the iterations of a good match.
const SETUP_OPERATIONS: f64 = 260.0;
const ITERATION_OPERATIONS: f64 = 120.0;
const USUAL_ITERATIONS: f64 = 2.0;
const SETUP_LOADS: f64 = 9.0;
const ITERATION_LOADS: f64 = 16.0;

/// `Job` in `shaders/refine/refine.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Job {
    stiffness: [f32; 3],
    gain: f32,
    origin: [u32; 2],
    count: u32,
    first_kept: u32,
}

/// Of the splines of frames of this size, if the adapter can hold them.
fn layout(image: [usize; 2], side: usize, limits: &Limits) -> Result<FrameLayout> {
    let layout = FrameLayout::of_spline(image);
    if layout.bytes() > limits.buffer_bytes || layout.band_bytes(side) > limits.binding_bytes {
        let needed = format_bytes(layout.bytes());
        return Err(Error::Refused(format!(
            "refining needs a frame of {needed} on the device; use the CPU engine"
        )));
    }
    Ok(layout)
}

fn tasks_at_once(side: usize, limits: &Limits) -> usize {
    let pixels = if limits.is_software {
        SOFTWARE_PIXELS_AT_ONCE
    } else {
        PIXELS_AT_ONCE
    };
    (pixels / (side * side)).min(MAX_TASKS_AT_ONCE)
}

/// Sizes are given at run time, so a few pipelines serve every box.
fn program(side: usize, layout: &FrameLayout, is_checked: bool) -> Program {
    let pixels_per_lane = (side * side)
        .div_ceil(LANES)
        .next_power_of_two()
        .max(LEAST_PIXELS_PER_LANE);
    let shader = Shader {
        files: vec![
            wgsl!("refine/sums.wgsl"),
            wgsl!("refine/spline.wgsl"),
            wgsl!("refine/refine.wgsl"),
        ],
        constants: vec![
            ("LANES", LANES),
            ("PIXELS_PER_LANE", pixels_per_lane),
            ("MAX_ITERATIONS", fit::MAX_ITERATIONS),
            ("MAX_MOVE", BORDER - TAP_REACH),
            ("WHOLE_BOX", WHOLE_BOX as usize),
        ],
        reals: vec![
            ("MAX_WANDER", fit::MAX_WANDER),
            ("SETTLED", fit::SETTLED),
            ("SETTLED_SHARE", fit::SETTLED_SHARE),
            ("SHAPE_WEIGHT", fit::SHAPE_WEIGHT),
            ("MIN_VARIANCE", fit::MIN_VARIANCE),
        ],
        sizes: vec![("target_box", side), ("stride", layout.stride)],
        buffers: vec![
            Declared::read("middle", Element::FLOAT),
            Declared::read("frame", Element::FLOAT),
            Declared::read("tasks", Element::of::<Task>("Task")),
            Declared::read("kept", Element::WORD),
            Declared::written("fits", Element::of::<Fit>("Fit")),
        ],
        is_checked,
        ..Shader::default()
    };
    shader.compose(Sizes::RunTime)
}

/// Hands each problem back once all of its fits have come.
struct Returns<'a, 'w, W> {
    workflow: &'w mut W,
    /// Those of which everything has been submitted.
    waiting: VecDeque<Problem<'a>>,
    /// Of the oldest problem.
    fits: Vec<Fit>,
}

impl<'a, W: Workflow<'a>> Returns<'a, '_, W> {
    fn add(&mut self, download: Download<Fit>, downloads: &Downloads) {
        self.fits.extend_from_slice(downloads.get(download));
    }

    fn hand_back(&mut self) {
        while let Some(problem) = self
            .waiting
            .pop_front_if(|problem| problem.tasks.len() <= self.fits.len())
        {
            let later = self.fits.split_off(problem.tasks.len());
            self.workflow.take(problem, std::mem::replace(&mut self.fits, later));
        }
    }
}

pub fn fit<'a>(
    device: &mut Gpu,
    workflow: &mut impl Workflow<'a>,
    is_checked: bool,
    label: &'static str,
    progress: &Progress,
) -> Result<Spent> {
    let (limits, total, mut done, mut composed) = (device.limits, workflow.size(), 0, None);
    let mut returns = Returns {
        workflow,
        waiting: VecDeque::new(),
        fits: Vec::new(),
    };
    let mut executor = device.executor(Overlap::ReadWhileRunning);
    while let Some(problem) = returns.workflow.next_problem() {
        let Problem {
            frames: [middle, _],
            side,
            ..
        } = problem;
        let layout = layout([middle.width(), middle.height()], side, &limits)?;
        let program = composed.get_or_insert_with(|| program(side, &layout, is_checked));
        let mut rest = &problem.tasks[..];
        while !rest.is_empty() {
            progress.advance(done, total)?;
            let tops = rest
                .iter()
                .take(tasks_at_once(side, &limits))
                .map(|task| task.corner[1] as usize + MARGIN);
            let (count, band) = layout.band_of_boxes(tops, side, limits.binding_bytes);
            let (recording, download) = record(
                &problem,
                rest.split_off(..count).unwrap_or_default(),
                band,
                program,
                label,
            );
            executor.submit(&recording, download)?;
            returns.hand_back();
            executor.make_room(|download, downloads| returns.add(download, downloads))?;
            done += count;
        }
        returns.waiting.push_back(problem);
    }
    returns.hand_back();
    let spent = executor.finish(|download, downloads| returns.add(download, downloads))?;
    returns.hand_back();
    Ok(spent)
}

fn record<'a>(
    problem: &'a Problem,
    tasks: &'a [Task],
    band: Band,
    program: &'a Program,
    label: &'static str,
) -> (Recording<'a>, Download<Fit>) {
    let mut recording = Recording::default();
    let [middle, frame] = problem.frames.map(|frame| recording.spline(frame, band));
    let (starts, results) = (recording.upload(tasks), recording.scratch::<Fit>(tasks.len()));
    let [middle_scale, frame_scale] = problem.frames.map(|frame| Conditioning::of(frame).scale);
    let mut masks = tasks
        .iter()
        .filter(|task| task.kept != WHOLE_BOX)
        .map(|task| task.kept as usize);
    let (first_kept, words) = match masks.next() {
        Some(first) => (
            first,
            &problem.kept[first..masks.next_back().unwrap_or(first) + kept_words(problem.side)],
        ),
        // No buffer may be empty.
        None => (0, &[0][..]),
    };
    let kept = recording.upload(words);
    let job = Job {
        stiffness: problem.stiffness,
        gain: middle_scale / frame_scale,
        origin: band.image_origin().map(|at| at.wrapping_add(MARGIN as u32)),
        count: tasks.len() as u32,
        first_kept: first_kept as u32,
    };
    let bindings = vec![middle, frame, starts.binding(), kept.binding(), results.binding()];
    recording.dispatch(Dispatch {
        label,
        program,
        job,
        bindings,
        workgroups: tasks.len(),
    });
    let download = recording.download(results, tasks.len());
    (recording, download)
}

/// Of one fit for every target and leg.
pub fn outline(sketch: &Sketch) -> Result<Outline> {
    let (workload, side) = (sketch.workload, sketch.workload.spec.target_box);
    let layout = layout(workload.image, side, sketch.limits)?;
    let (targets, at_once) = (workload.grid.count(), tasks_at_once(side, sketch.limits));
    let (tasks, task_bytes) = (targets * workload.legs, size_of::<Task>() + size_of::<Fit>());
    let (pixels, frame_bytes) = (
        (tasks * side * side) as f64,
        (workload.legs as u64 + 1) * layout.bytes(),
    );
    let cost = Cost {
        name: "refine",
        programs: vec![program(side, &layout, sketch.schedule.checks)],
        dispatches: workload.legs * targets.div_ceil(at_once),
        workgroups: tasks,
        workgroup_bytes: WORKGROUP_WORDS * size_of::<f32>(),
        lanes_busy: (side * side) as f64 / (side * side).next_multiple_of(LANES) as f64,
        operations: pixels * (SETUP_OPERATIONS + USUAL_ITERATIONS * ITERATION_OPERATIONS),
        requested_bytes: pixels * (SETUP_LOADS + USUAL_ITERATIONS * ITERATION_LOADS) * size_of::<f32>() as f64,
        least_bytes: frame_bytes as f64 + (tasks * task_bytes) as f64,
    };
    let scratch_bytes = (targets.min(at_once) * task_bytes) as u64;
    Ok(Outline {
        name: "refine",
        costs: vec![cost],
        scratch_bytes,
        frame_bytes,
    })
}
