//! All that some settings would ask of a GPU, stage by stage, worked out without touching one.

use super::idle::{Idle, idle_knobs};
use crate::base::error::Result;
use crate::gpu::{Cost, Limits, Outline};
use crate::image::scene::Scene;
use crate::search::gpu::{Plan, Schedule, Workload};
use crate::settings::Settings;
use crate::stage::Sketch;

pub struct Forecast {
    /// Of the search itself.
    pub plan: Plan,
    /// The search's first.
    pub outlines: Vec<Outline>,
    pub limits: Limits,
    pub idle_knobs: Vec<Idle>,
}

impl Forecast {
    pub fn of(scene: &Scene, settings: &Settings, schedule: Schedule, limits: &Limits) -> Result<Self> {
        let workload = Workload::of(&settings.stages.targets.search(scene)?);
        let user_kernel = settings.execution.user_kernel()?;
        let plan = Plan::with_kernel(workload, schedule, user_kernel.as_ref(), limits)?;
        let sketch = Sketch {
            scene,
            workload,
            schedule,
            user_kernel: user_kernel.as_ref(),
            limits,
        };
        let mut outlines = Vec::new();
        for stage in settings.stages.in_order().filter(|stage| !stage.is_idle_for(scene)) {
            outlines.extend(stage.outlines(&sketch)?);
        }
        Ok(Self {
            idle_knobs: idle_knobs(&settings.execution, schedule, &plan, limits),
            plan,
            outlines,
            limits: *limits,
        })
    }

    pub fn costs(&self) -> impl Iterator<Item = &Cost> {
        self.outlines.iter().flat_map(|outline| &outline.costs)
    }

    /// The most of any kernel.
    pub fn workgroup_bytes(&self) -> usize {
        self.costs().map(|cost| cost.workgroup_bytes).max().unwrap_or(0)
    }

    /// The most of any step, since they take turns.
    pub fn scratch_bytes(&self) -> u64 {
        self.outlines
            .iter()
            .map(|outline| outline.scratch_bytes)
            .max()
            .unwrap_or(0)
    }

    pub fn frame_bytes(&self) -> u64 {
        self.outlines.iter().map(|outline| outline.frame_bytes).sum()
    }
}
