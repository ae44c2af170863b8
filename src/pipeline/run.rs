//! What ran for one result, and how long it took. A stage whose output was kept counts as it did when it ran.

use super::engines::{OnGpu, Report};
use crate::gpu::Program;
use crate::search::{Timings, cpu};
use crate::settings::EngineKind;
use crate::stage::Stage;
use crate::winds::Navigate;
use crate::winds::temperature::Temperature;
use serde::Serialize;

#[derive(Debug, Clone, Copy, Serialize)]
pub struct StageRun {
    pub name: &'static str,
    /// On the wall clock, kernels included.
    pub ms: f64,
    #[serde(skip)]
    pub was_kept: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Run {
    /// That of the search.
    pub engine: Option<EngineKind>,
    pub gpu: Option<OnGpu>,
    /// What would have been faster, had it been compiled.
    pub uncompiled: Vec<Program>,
    pub timings: Timings,
    /// The host's work between the kernels, such as sub-pixel fits and choosing retries.
    pub fit_ms: f64,
    /// Navigation, heights and quality.
    pub vectors_ms: f64,
    pub stages: Vec<StageRun>,
    pub warnings: Vec<String>,
}

impl Run {
    /// With a report if the stage used the engine.
    pub(super) fn add(&mut self, stage: StageRun, report: Option<&Report>) {
        self.stages.push(stage);
        let Some(report) = report else {
            let has_winds = self.stages.iter().any(|stage| stage.name == Navigate::NAME);
            *(if has_winds {
                &mut self.vectors_ms
            } else {
                &mut self.fit_ms
            }) += stage.ms;
            return;
        };
        if self.engine.is_none() {
            (self.engine, self.gpu) = (Some(report.engine), report.gpu.clone());
        }
        self.fit_ms += (stage.ms - report.timings.total_ms()).max(0.0);
        self.timings.add(&report.timings);
        self.uncompiled.extend(report.uncompiled.iter().cloned());
        for warning in &report.warnings {
            if !self.warnings.contains(warning) {
                self.warnings.push(warning.clone());
            }
        }
    }

    /// Those of the search and of refinement, each with its time.
    pub fn search_kernels(&self) -> Vec<(String, f64)> {
        let kernels = self
            .timings
            .kernels
            .iter()
            .filter(|kernel| kernel.name != Temperature::NAME);
        kernels.map(|kernel| (kernel.name.into(), kernel.ms)).collect()
    }

    pub fn is_tuned(&self) -> bool {
        self.gpu.as_ref().is_some_and(|gpu| gpu.is_tuned)
    }

    pub fn engine_label(&self) -> String {
        match (&self.gpu, self.engine) {
            (Some(OnGpu { adapter, .. }), _) => {
                format!(
                    "{} ({}{})",
                    adapter.name,
                    adapter.backend,
                    if adapter.software { ", software" } else { "" }
                )
            }
            (None, Some(EngineKind::Reference)) => "float64 reference".into(),
            (None, _) => cpu::description(),
        }
    }
}
