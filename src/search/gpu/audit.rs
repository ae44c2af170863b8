//! Checks a user's kernel against float64, score by score, and says where it first differs.

use super::plan::NOT_WRITTEN;
use super::{Plan, Schedule, UserKernel, Workload, run};
use crate::base::error::Result;
use crate::gpu::Gpu;
use crate::image::raster::Raster;
use crate::search::rounding::UNSCORED;
use crate::search::verify::Sample;
use crate::search::{Block, Direction, Matches, Search, SearchSpec, TOLERANCE, reference};
use rayon::prelude::*;
use std::sync::Arc;

/// Of the user's frames, checked after every search.
const SAMPLED_TARGETS: usize = 48;

/// On six targets of a pattern that has edges, a slope and a missing pixel.
pub fn on_pattern(
    gpu: &mut Gpu,
    spec: SearchSpec,
    schedule: Schedule,
    kernel: &Arc<UserKernel>,
) -> Result<Option<String>> {
    let spec = SearchSpec {
        step: spec.reach() + 3,
        ..spec
    };
    let [width, height] = [3, 2].map(|targets| spec.target_box + targets * spec.step - 1);
    let frames = [0, 1, 2].map(|time| {
        Raster::from_fn(width, height, |x, y| {
            let speckle = fastrand::Rng::with_seed((((x + 2 - time) << 20) + y) as u64).f32();
            let is_missing = time == 0 && [x, y] == [width - 5, 1];
            if is_missing {
                f32::NAN
            } else {
                speckle + 0.02 * (x + 2 * y + 9 * time) as f32
            }
        })
    });
    let search = Search::of(&frames.each_ref(), spec)?;
    let plan = Plan::with_kernel(Workload::of(&search), schedule, Some(kernel), &gpu.limits)?;
    let [columns, rows] = plan.slice;
    let difference = first_in(
        gpu,
        &search,
        &plan,
        Block {
            column: 0,
            row: 0,
            columns,
            rows,
        },
    )?;
    Ok(difference.map(|difference| format!("on the test pattern, {difference}")))
}

/// For a target whose peaks are known to be wrong.
pub fn on_frames(gpu: &mut Gpu, search: &Search, plan: &Plan, target: usize) -> Result<String> {
    let (column, row) = (target % search.grid.columns, target / search.grid.columns);
    let difference = first_in(
        gpu,
        search,
        plan,
        Block {
            column,
            row,
            columns: 1,
            rows: 1,
        },
    )?;
    let [x, y] = centre(search, target);
    Ok(difference.unwrap_or(format!(
        "at the target centred on ({x}, {y}), whose scores are right when it runs alone: do workgroups or lanes race?"
    )))
}

pub fn require_on_pattern(gpu: &mut Gpu, spec: SearchSpec, schedule: Schedule, kernel: &Arc<UserKernel>) -> Result<()> {
    require(kernel, on_pattern(gpu, spec, schedule, kernel)?)
}

/// `matches` are of whole boxes, before any masked search.
pub fn require_on_frames(gpu: &mut Gpu, search: &Search, plan: &Plan, matches: &Matches) -> Result<()> {
    let search = Search {
        min_valid: 1.0,
        ..search.clone()
    };
    let verdict = Sample::affordable(&search, SAMPLED_TARGETS).judge(matches);
    match (verdict.wrong.first(), &plan.user_kernel) {
        (Some(&target), Some(kernel)) => require(kernel, Some(on_frames(gpu, &search, plan, target)?)),
        _ => Ok(()),
    }
}

fn require(kernel: &UserKernel, difference: Option<String>) -> Result<()> {
    difference.map_or(Ok(()), |difference| {
        Err(kernel.refusal(format!("its scores are wrong. They first differ {difference}")))
    })
}

fn centre(search: &Search, target: usize) -> [f64; 2] {
    search
        .grid
        .start(target)
        .map(|start| start as f64 + search.spec.half_box())
}

fn first_in(gpu: &mut Gpu, search: &Search, plan: &Plan, block: Block) -> Result<Option<String>> {
    let (spec, legs) = (search.spec, search.others.len());
    let stored = run::surfaces(gpu, search, plan, block)?;
    let first_of = |(number, found): (usize, &[f32])| {
        let (target, leg) = (search.grid.target_in(&block, number / legs), number % legs);
        let expected = reference::surface(search, target, leg);
        let agrees = |offset: usize| match expected[offset] {
            none if none.is_nan() => found[offset] <= UNSCORED,
            score => (f64::from(found[offset]) - score).abs() <= TOLERANCE,
        };
        let offset = (0..spec.offsets()).find(|&offset| !agrees(offset))?;
        let [dx, dy] = [offset % spec.span(), offset / spec.span()].map(|at| at as isize - spec.reach() as isize);
        let [x, y] = centre(search, target);
        let direction = if search.direction(leg) == Direction::Forward {
            "forward"
        } else {
            "backward"
        };
        let found = match found[offset] {
            NOT_WRITTEN => "nothing".into(),
            UNSCORED => "UNSCORED".into(),
            score if score.abs() > 1e3 => format!("{score:.3e}"),
            score => format!("{score:.6}"),
        };
        let expected = match expected[offset] {
            none if none.is_nan() => "UNSCORED, as a box is flat or has a missing pixel".into(),
            score => format!("{score:.6}"),
        };
        Some(format!(
            "at the target centred on ({x}, {y}), {direction} leg, offset {offset} (dx {dx}, dy {dy}): \
             the kernel stored {found}, and float64 gives {expected}"
        ))
    };
    Ok(stored.par_chunks(spec.offsets()).enumerate().find_map_first(first_of))
}
