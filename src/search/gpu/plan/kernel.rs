//! One kernel of a plan, and how it is launched over a slice of targets.

use super::Store;
use crate::base::error::{Error, Result};
use crate::base::text::format_bytes;
use crate::gpu::{Limits, Program};
use std::ops::Range;

/// The rectangle of items that a kernel covers for a slice of targets.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Extent {
    /// Pixels from the slice's first target to the first item.
    pub origin: [isize; 2],
    /// Items from one target to the next.
    pub spacing: [usize; 2],
    /// Items for a single target.
    pub single: [usize; 2],
    /// Whether the items lie in the searched frame, and so move with a leg's centre.
    pub is_searched: bool,
}

impl Extent {
    pub const TARGETS: Self = Self {
        origin: [0, 0],
        spacing: [1, 1],
        single: [1, 1],
        is_searched: false,
    };

    pub fn size(&self, targets: [usize; 2]) -> [usize; 2] {
        [0, 1].map(|axis| (targets[axis] - 1) * self.spacing[axis] + self.single[axis])
    }
}

/// How items are dealt to workgroups: tiles in row order, each cut into `shares`, and so many shares to a workgroup.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cover {
    pub tile: [usize; 2],
    pub shares: usize,
    pub per_group: usize,
}

impl Cover {
    pub fn shares(shares: usize, per_group: usize) -> Self {
        Self {
            tile: [1, 1],
            shares,
            per_group,
        }
    }

    pub fn items_per_group(per_group: usize) -> Self {
        Self::shares(1, per_group)
    }

    pub fn tiles(tile: [usize; 2]) -> Self {
        Self {
            tile,
            shares: 1,
            per_group: 1,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Kernel {
    /// Also the label of its time. Neighbours of one name run in one pass.
    pub name: &'static str,
    pub program: Program,
    /// What each of the program's buffers is.
    pub stores: Vec<Store>,
    pub extent: Extent,
    pub cover: Cover,
    /// It is dispatched for legs 0 up to this.
    pub legs: usize,
    /// And for each of these shares of the offsets.
    pub slots: Vec<Range<usize>>,
    pub workgroup_bytes: usize,
    /// An upper bound on one invocation's loop turns.
    pub iterations: usize,
    /// Modelled floating-point operations for one item and leg.
    pub operations: f64,
    /// Modelled bytes that lanes ask of global memory for one item and leg, cached or not.
    pub requested_bytes: f64,
    /// The share of lanes that have work in the main loop.
    pub lanes_busy: f64,
}

impl Kernel {
    pub fn new(name: &'static str, program: Program, stores: Vec<Store>) -> Self {
        Self {
            name,
            stores,
            extent: Extent::TARGETS,
            cover: Cover::items_per_group(program.lanes),
            program,
            legs: 1,
            slots: vec![Range::default()],
            workgroup_bytes: 0,
            iterations: 0,
            operations: 0.0,
            requested_bytes: 0.0,
            lanes_busy: 1.0,
        }
    }

    /// Items in all its dispatches for a slice.
    pub fn items(&self, targets: [usize; 2]) -> usize {
        self.extent.size(targets).iter().product::<usize>() * self.legs
    }

    /// Workgroups in one dispatch.
    pub fn groups(&self, targets: [usize; 2]) -> usize {
        let [columns, rows] = self.extent.size(targets);
        let Cover {
            tile,
            shares,
            per_group,
        } = self.cover;
        (columns.div_ceil(tile[0]) * rows.div_ceil(tile[1]) * shares).div_ceil(per_group)
    }

    /// wgpu checks neither of these, and an adapter that is overrun gives wrong answers silently.
    pub(super) fn check(&self, limits: &Limits) -> Result<()> {
        if self.workgroup_bytes > limits.workgroup_bytes {
            return Err(Error::Refused(format!(
                "the {} kernel needs {} of workgroup memory, and this adapter has {}; lower the vector length",
                self.name,
                format_bytes(self.workgroup_bytes as u64),
                format_bytes(limits.workgroup_bytes as u64)
            )));
        }
        if self.iterations > limits.loop_iterations {
            return Err(Error::Refused(format!(
                "a lane of the {} kernel would loop {} times, and this adapter stops at {}; \
                 raise the vector length or use smaller boxes",
                self.name, self.iterations, limits.loop_iterations
            )));
        }
        Ok(())
    }
}
