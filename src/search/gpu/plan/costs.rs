//! A plan as Explain and the memory gauge see it.

use super::{Kernel, Plan, Store};
use crate::gpu::{Cost, Outline};

impl Plan {
    pub fn outline(&self, name: &'static str) -> Outline {
        Outline {
            name,
            costs: self.costs().collect(),
            scratch_bytes: self.scratch_bytes(),
            frame_bytes: (self.workload.legs as u64 + 1) * self.layout.bytes(),
        }
    }

    pub(super) fn costs(&self) -> impl Iterator<Item = Cost> {
        let passes = self.kernels.chunk_by(|a, b| a.name == b.name);
        passes.map(|pass| self.cost(pass))
    }

    /// Of the kernels of one name.
    fn cost(&self, pass: &[Kernel]) -> Cost {
        let (targets, first) = (self.all_targets(), &pass[0]);
        let sum = |of: fn(&Kernel) -> f64| {
            pass.iter()
                .map(|kernel| of(kernel) * kernel.items(targets) as f64)
                .sum()
        };
        let slices = (targets[0] * targets[1]) as f64 / (self.slice[0] * self.slice[1]) as f64;
        let frame_bytes = size_of::<f32>() * self.workload.image[0] * self.workload.image[1];
        let bytes_of = |&store: &Store| match self.scratch.iter().find(|buffer| buffer.store == store) {
            Some(buffer) => slices * buffer.bytes as f64 * buffer.copies as f64,
            None if store == Store::Middle => frame_bytes as f64,
            None => (frame_bytes * first.legs) as f64,
        };
        let dispatches = |kernel: &Kernel| kernel.legs * kernel.slots.len();
        Cost {
            name: first.name,
            programs: pass.iter().map(|kernel| kernel.program.clone()).collect(),
            dispatches: self.slice_count() * pass.iter().map(dispatches).sum::<usize>(),
            workgroups: pass
                .iter()
                .map(|kernel| kernel.groups(targets) * dispatches(kernel))
                .sum(),
            workgroup_bytes: pass.iter().map(|kernel| kernel.workgroup_bytes).max().unwrap_or(0),
            lanes_busy: first.lanes_busy,
            operations: sum(|kernel| kernel.operations),
            requested_bytes: sum(|kernel| kernel.requested_bytes),
            least_bytes: first.stores.iter().map(bytes_of).sum(),
        }
    }
}
