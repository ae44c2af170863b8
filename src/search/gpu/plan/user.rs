//! Plans the user's own kernel: moments, clear, the kernel, and then the peak search of `two-pass-peak`.

use super::direct::{self, passes_over_box};
use super::{Cover, Kernel, Plan, Planner, Store};
use crate::base::error::{Error, Result};
use crate::gpu::{Shader, Sizes, Source, wgsl};
use crate::search::gpu::UserKernel;
use crate::search::gpu::schedule::{Mapping, PeakSearch, Schedule};
use std::sync::Arc;

/// What a surface holds where the kernel stored nothing.
pub const NOT_WRITTEN: f32 = -1e30;
/// Of the kernels round the user's, and of the user's unless it is told otherwise.
const USUAL_LANES: usize = 128;
/// Targets in one dispatch. With `MAX_TURNS` it bounds how long the device can be kept from the desktop.
const MAX_TARGETS: usize = 8192;
/// Loop turns after which a lane is stopped.
const MAX_TURNS: usize = 1_000_000;
/// A kernel may take so many times the template's turns.
const LEEWAY: usize = 8;

pub(super) fn plan(planner: &Planner, kernel: &Arc<UserKernel>) -> Result<Plan> {
    // Run-time sizes let the test pattern and the frames share one compiled kernel.
    let helpers = Planner {
        schedule: Schedule {
            mapping: Mapping::Lanes,
            peak: PeakSearch::TwoPass,
            sizes: Sizes::RunTime,
            residency: planner.schedule.residency,
            ..Schedule::default()
        },
        vector_length: USUAL_LANES,
        ..*planner
    };
    let mut plan = direct::plan(&helpers)?;
    let built_in = plan.kernels.iter().position(|kernel| kernel.name == "score");
    let place = built_in.expect("direct plans score");
    let score = score(&helpers, planner.schedule.vector_length, kernel, &plan.kernels[place])?;

    let columns = plan.slice[0].min(MAX_TARGETS);
    plan.slice = [columns, plan.slice[1].min(MAX_TARGETS / columns)];
    for buffer in plan.scratch.iter_mut().filter(|buffer| buffer.store == Store::Surfaces) {
        let scores = plan.slice[0] * plan.slice[1] * planner.workload.legs * planner.workload.spec.offsets();
        *buffer = helpers.buffer(Store::Surfaces, scores);
    }
    plan.scratch.push(helpers.buffer(Store::Overrun, 1));
    plan.schedule = Schedule {
        mapping: Mapping::User,
        vector_length: Some(score.program.lanes),
        checks: true,
        ..helpers.schedule
    };
    plan.kernels.splice(place..=place, [clear(&helpers), score]);
    plan.user_kernel = Some(kernel.clone());
    Ok(plan)
}

/// Without it, a kernel that stores nothing would pass on the scores of whatever ran before.
fn clear(planner: &Planner) -> Kernel {
    let scores = planner.workload.legs * planner.workload.spec.offsets();
    let shader = Shader {
        files: vec![wgsl!("match/user/clear.wgsl")],
        constants: vec![("LANES", USUAL_LANES)],
        reals: vec![("NOT_WRITTEN", NOT_WRITTEN)],
        ..Shader::default()
    };
    Kernel {
        cover: Cover::items_per_group(1),
        iterations: scores / USUAL_LANES + 2,
        requested_bytes: (4 * scores) as f64,
        ..planner.kernel("clear", shader, &[], &[Store::Surfaces, Store::Overrun])
    }
}

/// Its costs are taken to be those of the built-in kernel that it replaces.
fn score(planner: &Planner, asked_lanes: Option<usize>, kernel: &UserKernel, built_in: &Kernel) -> Result<Kernel> {
    let spec = planner.workload.spec;
    // Below the adapter's own cap, at which loops end in silence.
    let most_turns = MAX_TURNS.min(planner.limits.loop_iterations / 8 * 7);
    let interface = Shader {
        files: vec![wgsl!("match/user/interface.wgsl")],
        constants: vec![
            ("LANES", asked_lanes.unwrap_or(USUAL_LANES)),
            ("BOX", spec.target_box),
            ("SPAN", spec.span()),
            ("MOST_LOOP_TURNS", most_turns),
        ],
        ..Shader::default()
    };
    let reads = [Store::Middle, Store::Frame, Store::TargetMoments];
    let mut score = planner.kernel("score", interface, &reads, &[Store::Surfaces, Store::Overrun]);
    let checked = kernel.complete(score.program.source.text())?;
    if let Some(asked) = asked_lanes.filter(|&asked| asked != checked.lanes) {
        return Err(kernel.refusal(format!(
            "its workgroup has {} lanes, so the vector length cannot be {asked}; write @workgroup_size(LANES)",
            checked.lanes
        )));
    }
    if checked.lanes > planner.limits.lanes {
        return Err(Error::Refused(format!(
            "a workgroup of {} lanes is past this adapter's {}",
            checked.lanes, planner.limits.lanes
        )));
    }
    score.program.source = Source::User(checked.text.into());
    score.program.lanes = checked.lanes;

    let (offsets, turns) = (spec.offsets(), (most_turns / LEEWAY / passes_over_box(&spec)).max(1));
    let at_once = turns * checked.lanes;
    Ok(Kernel {
        cover: Cover::items_per_group(1),
        legs: planner.workload.legs,
        slots: (0..offsets)
            .step_by(at_once)
            .map(|first| first..offsets.min(first + at_once))
            .collect(),
        workgroup_bytes: checked.workgroup_bytes,
        iterations: most_turns,
        operations: built_in.operations,
        requested_bytes: built_in.requested_bytes,
        lanes_busy: offsets as f64 / offsets.next_multiple_of(checked.lanes) as f64,
        ..score
    })
}
