//! Records the kernels of `shaders/match/masked/`, on the frames that the plain search left on the device.

use super::{LABEL, Problem, Task};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::gpu::{
    Cost, Declared, Dispatch, Download, Downloads, Element, FrameLayout, Gpu, Limits, Outline, Overlap, Program,
    Recording, Shader, Sizes, Spent, wgsl,
};
use crate::image::conditioning::{Conditioning, MISSING};
use crate::search::gpu::{Schedule, Workload};
use crate::search::rounding::UNSCORED;
use crate::search::{FLAT_SHARE, Match, Peak, SearchSpec};

const SCORE_LANES: usize = 64;
const PEAK_LANES: usize = 128;
/// Pairs of pixels in one submission, which takes a small part of a second on a modest device of each kind.
const PAIRS_AT_ONCE: usize = 1 << 32;
const SOFTWARE_PAIRS_AT_ONCE: usize = 1 << 25;
/// Bounds the buffer of surfaces.
const SCORES_AT_ONCE: usize = 1 << 23;
/// A record is the nine scores round the best peak, and then each candidate's score and place.
const AROUND: usize = 9;

/// `Job` in `prelude.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Job {
    origin: [u32; 2],
    frame_levels: [f32; 2],
    count: u32,
    least_valid: f32,
    max_cancellation: f32,
    candidates: u32,
}

/// A lane scores four offsets, one above another.
fn groups_per_task(spec: &SearchSpec) -> usize {
    (spec.span() * spec.span().div_ceil(4)).div_ceil(SCORE_LANES)
}

fn tasks_at_once(spec: &SearchSpec, limits: &Limits) -> usize {
    let pairs = if limits.is_software {
        SOFTWARE_PAIRS_AT_ONCE
    } else {
        PAIRS_AT_ONCE
    };
    (pairs / (spec.offsets() * spec.area())).clamp(1, SCORES_AT_ONCE / spec.offsets().max(SCORE_LANES))
}

/// The kernel that scores, and the one that finds the peaks. Sizes are given at run time, so they serve every box.
fn programs(spec: &SearchSpec, layout: &FrameLayout, is_checked: bool) -> [Program; 2] {
    let (prelude, tasks) = (
        wgsl!("match/masked/prelude.wgsl"),
        Declared::read("tasks", Element::of::<Task>("Task")),
    );
    let common = Shader {
        reals: vec![
            ("MISSING", MISSING),
            ("UNSCORED", UNSCORED),
            ("FLAT_SHARE", FLAT_SHARE as f32),
        ],
        sizes: vec![
            ("target_box", spec.target_box),
            ("span", spec.span()),
            ("stride", layout.stride),
            ("groups_per_task", groups_per_task(spec)),
        ],
        is_checked,
        ..Shader::default()
    };
    let scores = Shader {
        files: vec![
            prelude,
            wgsl!("common/quads.wgsl"),
            layout.packing.loads(),
            wgsl!("match/masked/scores.wgsl"),
        ],
        constants: vec![("LANES", SCORE_LANES)],
        buffers: vec![
            Declared::read("middle", layout.packing.element()),
            Declared::read("frame", layout.packing.element()),
            tasks,
            Declared::written("surfaces", Element::FLOAT),
        ],
        ..common.clone()
    };
    let peaks = Shader {
        files: vec![prelude, wgsl!("match/masked/peaks.wgsl")],
        constants: vec![("LANES", PEAK_LANES), ("AROUND", AROUND)],
        buffers: vec![
            Declared::read("surfaces", Element::FLOAT),
            Declared::written("records", Element::FLOAT),
        ],
        ..common
    };
    [scores, peaks].map(|shader| shader.compose(Sizes::RunTime))
}

fn from_record(record: &[f32], span: usize) -> Option<Match> {
    let (around, peaks) = record.split_first_chunk::<AROUND>()?;
    let peak = |&[score, place]: &[f32; 2]| {
        (score > UNSCORED).then(|| Peak::at([place as usize % span, place as usize / span], span, score))
    };
    let mut peaks = peaks.as_chunks().0.iter().map_while(peak);
    Some(Match::new(
        peaks.next()?,
        around.map(|score| if score > UNSCORED { score } else { f32::NAN }),
        peaks,
    ))
}

pub(super) fn solve(
    device: &mut Gpu,
    problem: &Problem,
    schedule: &Schedule,
    progress: &Progress,
) -> Result<(Vec<Option<Match>>, Spent)> {
    let (search, frames, limits) = (problem.search, problem.frames(), device.limits);
    let (spec, words) = (search.spec, AROUND + 2 * search.candidates);
    let layout = FrameLayout::of([frames[0].width(), frames[0].height()], schedule.packing());
    let [scores, peaks] = programs(&spec, &layout, schedule.checks);

    let mut found = Vec::with_capacity(problem.tasks.len());
    let mut keep = |download: Download<f32>, downloads: &Downloads| {
        found.extend(
            downloads
                .get(download)
                .chunks(words)
                .map(|record| from_record(record, spec.span())),
        );
    };
    let (mut executor, mut rest) = (device.executor(Overlap::ReadWhileRunning), problem.tasks);
    while !rest.is_empty() {
        progress.advance(problem.tasks.len() - rest.len(), problem.tasks.len())?;
        let tops = rest
            .iter()
            .take(tasks_at_once(&spec, &limits))
            .map(|task| task.own[1] as usize);
        let (count, band) = layout.band_of_boxes(tops, spec.target_box, limits.binding_bytes);
        let job = Job {
            origin: band.image_origin(),
            frame_levels: frames.map(|frame| Conditioning::of(frame).scaled_level()),
            count: count as u32,
            least_valid: search.least_valid() as f32,
            max_cancellation: problem.max_cancellation(),
            candidates: search.candidates as u32,
        };
        let mut recording = Recording::default();
        let [middle, other] = frames.map(|frame| recording.frame(frame, layout.packing, band));
        let tasks = recording.upload(rest.split_off(..count).unwrap_or_default());
        let [surfaces, records] = [spec.offsets(), words].map(|each| recording.scratch::<f32>(count * each));
        for (program, bindings, workgroups) in [
            (
                &scores,
                vec![middle, other, tasks.binding(), surfaces.binding()],
                count * groups_per_task(&spec),
            ),
            (&peaks, vec![surfaces.binding(), records.binding()], count),
        ] {
            recording.dispatch(Dispatch {
                label: LABEL,
                program,
                job,
                bindings,
                workgroups,
            });
        }
        let download = recording.download(records, count * words);
        executor.submit(&recording, download)?;
        executor.make_room(&mut keep)?;
    }
    let spent = executor.finish(&mut keep)?;
    Ok((found, spent))
}

/// How many legs come here depends on the gaps, so the kernels are listed with no work.
pub fn outline(workload: &Workload, schedule: &Schedule, limits: &Limits) -> Outline {
    let (spec, layout) = (workload.spec, FrameLayout::of(workload.image, schedule.packing()));
    let cost = Cost {
        name: LABEL,
        programs: programs(&spec, &layout, schedule.checks).into(),
        dispatches: 0,
        workgroups: 0,
        workgroup_bytes: PEAK_LANES * Element::PAIR.bytes,
        lanes_busy: spec.offsets() as f64 / (4 * SCORE_LANES * groups_per_task(&spec)) as f64,
        operations: 0.0,
        requested_bytes: 0.0,
        least_bytes: 0.0,
    };
    let scratch_bytes = tasks_at_once(&spec, limits).min(workload.grid.count()) * spec.offsets() * size_of::<f32>();
    Outline {
        name: LABEL,
        costs: vec![cost],
        scratch_bytes: scratch_bytes as u64,
        frame_bytes: 0,
    }
}
