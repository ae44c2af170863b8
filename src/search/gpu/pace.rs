//! Sizes slices by measured time, so that the desktop stays alive and a search can be cancelled.

use super::plan::Plan;
use super::schedule::Schedule;
use crate::search::{Block, Grid};
use std::collections::HashMap;

pub struct Pace {
    is_software: bool,
    /// Modelled operations a second, as last measured.
    rates: HashMap<Schedule, f64>,
}

impl Pace {
    pub fn new(is_software: bool) -> Self {
        Self { is_software, rates: HashMap::new() }
    }

    /// Until measured, that of a modest device of its kind.
    pub fn rate(&self, schedule: &Schedule) -> f64 {
        self.rates.get(schedule).copied().unwrap_or(if self.is_software { 1e9 } else { 5e11 })
    }

    pub fn record(&mut self, plan: &Plan, targets: [usize; 2], ms: f64) {
        let (measured, known) = (plan.operations(targets) / ms.max(1e-3) * 1e3, self.rate(&plan.schedule));
        // A sliver cannot fill the device, so being slow over one says nothing.
        if measured > known || ms > self.slice_seconds() * 1e3 {
            self.rates.insert(plan.schedule, measured);
        }
    }

    fn slice_seconds(&self) -> f64 {
        if self.is_software { 0.25 } else { 0.1 }
    }

    /// The slice that follows another in bands of rows, if any does.
    pub fn next_block(&self, plan: &Plan, grid: &Grid, last: Option<Block>) -> Option<Block> {
        let (column, row, rows) = match last {
            Some(last) if last.column + last.columns < grid.columns => {
                (last.column + last.columns, last.row, last.rows)
            }
            Some(last) if last.row + last.rows == grid.rows => return None,
            _ => {
                let row = last.map_or(0, |last| last.row + last.rows);
                (0, row, self.slice(plan, grid.rows - row)[1])
            }
        };
        Some(Block { column, row, columns: self.slice(plan, rows)[0].min(grid.columns - column), rows })
    }

    /// Targets across and down for the next band of slices.
    pub fn slice(&self, plan: &Plan, rows_left: usize) -> [usize; 2] {
        let affordable = self.rate(&plan.schedule) * self.slice_seconds();
        // Below this many lanes in its main kernel a smaller slice takes no less time.
        let fewest_lanes = if self.is_software { 512 } else { 32_768 };
        let main = plan.kernels.iter().max_by(|a, b| a.operations.total_cmp(&b.operations));
        let can_shrink =
            |size: [usize; 2]| main.is_some_and(|kernel| kernel.groups(size) * kernel.lanes > fewest_lanes);
        let mut size = [plan.slice[0], plan.slice[1].min(rows_left)];
        while plan.operations(size) > affordable && can_shrink(size) {
            let divisible = (0..2).filter(|&axis| size[axis] > plan.grain[axis]);
            let Some(longer) = divisible.max_by_key(|&axis| size[axis]) else { break };
            size[longer] = size[longer].div_ceil(2).next_multiple_of(plan.grain[longer]);
        }
        size
    }
}
