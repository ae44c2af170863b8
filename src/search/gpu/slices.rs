//! Cuts a grid of targets into slices that fit the plan's buffers and the adapter's pace.

use super::Plan;
use crate::gpu::Pace;
use crate::search::{Block, Grid};

/// The slice that follows another in bands of rows, if any does.
pub fn next(plan: &Plan, pace: &Pace, grid: &Grid, last: Option<Block>) -> Option<Block> {
    let (column, row, rows) = match last {
        Some(last) if last.column + last.columns < grid.columns => (last.column + last.columns, last.row, last.rows),
        Some(last) if last.row + last.rows == grid.rows => return None,
        _ => {
            let row = last.map_or(0, |last| last.row + last.rows);
            (0, row, size(plan, pace, grid.rows - row)[1])
        }
    };
    Some(Block {
        column,
        row,
        columns: size(plan, pace, rows)[0].min(grid.columns - column),
        rows,
    })
}

/// Targets across and down for the next band of slices.
fn size(plan: &Plan, pace: &Pace, rows_left: usize) -> [usize; 2] {
    let affordable = pace.affordable(plan.work_kind());
    let main = plan.kernels.iter().max_by(|a, b| a.operations.total_cmp(&b.operations));
    let can_shrink =
        |size: [usize; 2]| main.is_some_and(|kernel| kernel.groups(size) * kernel.program.lanes > pace.filling_lanes());
    let mut size = [plan.slice[0], plan.slice[1].min(rows_left)];
    while plan.operations(size) > affordable && can_shrink(size) {
        let divisible = (0..2).filter(|&axis| size[axis] > plan.grain[axis]);
        let Some(longer) = divisible.max_by_key(|&axis| size[axis]) else {
            break;
        };
        size[longer] = size[longer].div_ceil(2).next_multiple_of(plan.grain[longer]);
    }
    size
}
