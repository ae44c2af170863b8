//! Records `shaders/temperature/temperature.wgsl`, on the frames that the search left on the device.

use super::{MatchedBoxes, Problem, Temperature};
use crate::base::error::Result;
use crate::base::maybe::Maybe;
use crate::base::progress::Progress;
use crate::gpu::{
    Cost, Declared, Dispatch, Download, Downloads, Element, FrameLayout, Gpu, Limits, Outline, Overlap, Program,
    Recording, Shader, Sizes, Spent, wgsl,
};
use crate::image::conditioning::Conditioning;
use crate::search::gpu::Schedule;
use crate::stage::{Sketch, Stage};

const LANES: usize = 128;
/// Lanes that share a target.
const TEAM: usize = 8;
/// Pixels in one submission, which takes a small part of a second on a modest device of each kind.
const PIXELS_AT_ONCE: usize = 1 << 28;
const SOFTWARE_PIXELS_AT_ONCE: usize = 1 << 22;
/// Bounds the buffers when boxes are small.
const MAX_TARGETS_AT_ONCE: usize = 1 << 20;
/// The model for Explain, for each pixel: two passes over both boxes.
const OPERATIONS: f64 = 12.0;
const LOADS: f64 = 4.0;

/// `Job` in the shader.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Job {
    origin: [u32; 2],
    count: u32,
}

fn program(side: usize, layout: &FrameLayout, is_checked: bool) -> Program {
    let shader = Shader {
        files: vec![
            wgsl!("common/quads.wgsl"),
            layout.packing.loads(),
            wgsl!("temperature/temperature.wgsl"),
        ],
        constants: vec![("LANES", LANES), ("TEAM", TEAM)],
        sizes: vec![("target_box", side), ("stride", layout.stride)],
        buffers: vec![
            Declared::read("middle", layout.packing.element()),
            Declared::read("frame", layout.packing.element()),
            Declared::read("boxes", Element::of::<MatchedBoxes>("vec2u")),
            Declared::written("temperatures", Element::FLOAT),
        ],
        is_checked,
        ..Shader::default()
    };
    shader.compose(Sizes::RunTime)
}

fn targets_at_once(side: usize, limits: &Limits) -> usize {
    let pixels = if limits.is_software {
        SOFTWARE_PIXELS_AT_ONCE
    } else {
        PIXELS_AT_ONCE
    };
    (pixels / (side * side)).min(MAX_TARGETS_AT_ONCE)
}

fn workgroups(targets: usize) -> usize {
    targets.div_ceil(LANES / TEAM)
}

pub fn measure(
    device: &mut Gpu,
    problem: &Problem,
    schedule: &Schedule,
    progress: &Progress,
) -> Result<(Vec<Maybe>, Spent)> {
    let (Problem { frames, side, boxes }, limits) = (*problem, device.limits);
    let layout = FrameLayout::of([frames[0].width(), frames[0].height()], schedule.packing());
    let program = program(side, &layout, schedule.checks);

    let (conditioning, mut temperatures) = (Conditioning::of(frames[0]), Vec::with_capacity(boxes.len()));
    let mut keep = |(boxes, download): (&[MatchedBoxes], Download<f32>), downloads: &Downloads| {
        let kelvin = |(boxes, &conditioned): (&MatchedBoxes, &f32)| {
            Maybe::from(
                boxes
                    .is_matched()
                    .then_some(conditioning.level + conditioned / conditioning.scale),
            )
        };
        temperatures.extend(boxes.iter().zip(downloads.get(download)).map(kelvin));
    };
    let (mut executor, mut rest) = (device.executor(Overlap::ReadWhileRunning), boxes);
    while !rest.is_empty() {
        progress.check()?;
        let tops = rest
            .iter()
            .take(targets_at_once(side, &limits))
            .map(|boxes| boxes.own[1].into());
        let (count, band) = layout.band_of_boxes(tops, side, limits.binding_bytes);
        let boxes = rest.split_off(..count).unwrap_or_default();

        let mut recording = Recording::default();
        let [middle, later] = frames.map(|frame| recording.frame(frame, layout.packing, band));
        let (corners, results) = (recording.upload(boxes), recording.scratch::<f32>(count));
        recording.dispatch(Dispatch {
            label: Temperature::NAME,
            program: &program,
            job: Job {
                origin: band.image_origin(),
                count: count as u32,
            },
            bindings: vec![middle, later, corners.binding(), results.binding()],
            workgroups: workgroups(count),
        });
        let download = recording.download(results, count);
        executor.submit(&recording, (boxes, download))?;
        executor.make_room(&mut keep)?;
    }
    let spent = executor.finish(&mut keep)?;
    Ok((temperatures, spent))
}

pub fn outline(sketch: &Sketch) -> Outline {
    let (workload, side) = (sketch.workload, sketch.workload.spec.target_box);
    let layout = FrameLayout::of(workload.image, sketch.schedule.packing());
    let (targets, at_once) = (workload.grid.count(), targets_at_once(side, sketch.limits));
    let (pixels, target_bytes) = (
        (targets * side * side) as f64,
        size_of::<MatchedBoxes>() + size_of::<f32>(),
    );
    let cost = Cost {
        name: Temperature::NAME,
        programs: vec![program(side, &layout, sketch.schedule.checks)],
        dispatches: targets.div_ceil(at_once),
        workgroups: workgroups(targets),
        workgroup_bytes: LANES * Element::PAIR.bytes,
        lanes_busy: side as f64 / side.next_multiple_of(TEAM) as f64,
        operations: pixels * OPERATIONS,
        requested_bytes: pixels * LOADS * size_of::<f32>() as f64,
        least_bytes: (2 * size_of::<f32>() * workload.image[0] * workload.image[1] + targets * target_bytes) as f64,
    };
    let scratch_bytes = (targets.min(at_once) * target_bytes) as u64;
    Outline {
        name: Temperature::NAME,
        costs: vec![cost],
        scratch_bytes,
        frame_bytes: 0,
    }
}
