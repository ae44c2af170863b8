//! What some work will ask of the device, known before any of it is recorded. Explain and the memory gauge read it.

use super::shader::Program;

/// One timed label's work. All of it is modelled.
#[derive(Debug, Clone)]
pub struct Cost {
    pub name: &'static str,
    pub programs: Vec<Program>,
    pub dispatches: usize,
    pub workgroups: usize,
    pub workgroup_bytes: usize,
    /// The share of lanes that have work in the main loop.
    pub lanes_busy: f64,
    pub operations: f64,
    /// Asked of global memory by the lanes, cached or not.
    pub requested_bytes: f64,
    /// Each bound buffer once: the least that must cross the memory bus.
    pub least_bytes: f64,
}

impl Cost {
    /// The same kernels, for work whose amount only the frames can decide.
    pub fn if_needed(self) -> Self {
        Self {
            dispatches: 0,
            workgroups: 0,
            operations: 0.0,
            requested_bytes: 0.0,
            least_bytes: 0.0,
            ..self
        }
    }

    /// Several kernels as they are timed together, described by the one that does most.
    pub fn together(name: &'static str, mut costs: Vec<Self>) -> Option<Self> {
        costs.sort_by(|a, b| b.operations.total_cmp(&a.operations));
        let add = |sum: Self, cost: Self| Self {
            programs: [sum.programs, cost.programs].concat(),
            dispatches: sum.dispatches + cost.dispatches,
            workgroups: sum.workgroups + cost.workgroups,
            workgroup_bytes: sum.workgroup_bytes.max(cost.workgroup_bytes),
            operations: sum.operations + cost.operations,
            requested_bytes: sum.requested_bytes + cost.requested_bytes,
            least_bytes: sum.least_bytes + cost.least_bytes,
            ..sum
        };
        Some(Self {
            name,
            ..costs.into_iter().reduce(add)?
        })
    }
}

/// One step of the work. Steps run in turn, and share their scratch memory.
#[derive(Debug, Clone)]
pub struct Outline {
    pub name: &'static str,
    pub costs: Vec<Cost>,
    pub scratch_bytes: u64,
    /// Of the frames that only this step needs, which stay on the device.
    pub frame_bytes: u64,
}
