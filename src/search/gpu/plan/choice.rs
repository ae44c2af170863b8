//! Whether transforms would be faster than shared cells, by a model of each one's time.

use super::lines::Lines;
use super::{Plan, Planner};
use crate::gpu::Cost;
use crate::search::gpu::schedule::{Sizes, Transform};

/// Fitted to searches by cells on an H100: for an operation of a busy lane, a byte asked of the caches, and one of memory.
const OPERATION_PS: f64 = 0.024;
const REQUESTED_BYTE_PS: f64 = 0.0055;
const MOVED_BYTE_PS: f64 = 0.41;

/// Whether the schedule leaves the choice open, and transforms can run at all.
pub(super) fn is_open(planner: &Planner) -> bool {
    let schedule = planner.schedule;
    let has_lanes = |lanes: usize| lanes >= Lines::of(planner).points();
    schedule.transform == Transform::Auto
        && schedule.sizes == Sizes::Baked
        && !planner.limits.is_software
        && schedule.vector_length.is_none_or(has_lanes)
}

pub(super) fn prefers(by_spectra: &Plan, by_cells: &Plan) -> bool {
    picoseconds(by_spectra) < picoseconds(by_cells)
}

/// It gives transforms to about a tenth. Cells may take a fifth less than it says, or nearly twice as long.
/// Only the ratio of two plans' times is used, and that varies less between adapters than the times do.
fn picoseconds(plan: &Plan) -> f64 {
    let of_pass = |cost: Cost| {
        OPERATION_PS * cost.operations / cost.lanes_busy
            + REQUESTED_BYTE_PS * cost.requested_bytes
            + MOVED_BYTE_PS * cost.least_bytes
    };
    plan.costs().map(of_pass).sum()
}
