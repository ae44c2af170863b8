//! A benchmark's results, as they are shown, saved and loaded back.

use super::trial::Trial;
use crate::base::clock::Clock;
use crate::base::error::{Error, Result};
use crate::base::json::{self, FORMAT};
use crate::base::statistics::{Comparison, median, quantile, three_figures};
use crate::gpu::AdapterInfo;
use crate::image::scene::Scene;
use crate::search::gpu::Schedule;
use crate::search::{Timings, cpu};
use serde::{Deserialize, Serialize};
use std::path::Path;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub format: u64,
    pub version: String,
    pub scene: String,
    pub width: usize,
    pub height: usize,
    /// Under 1 if the adapter was too slow to time the whole scene.
    pub share_of_scene: f64,
    pub adapter: Option<AdapterInfo>,
    pub cpu: String,
    pub schedules: Vec<Row>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct KernelMedian {
    pub name: String,
    pub median_ms: f64,
}

/// Only a verified candidate has times.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Row {
    pub name: String,
    pub verified: bool,
    pub refused: Option<String>,
    pub median_ms: Option<f64>,
    pub quartiles_ms: Option<[f64; 2]>,
    pub kernels: Vec<KernelMedian>,
    pub samples_ms: Vec<f64>,
    pub clock: Clock,
    /// Upload, launch and read-back included.
    pub end_to_end_ms: Option<f64>,
    pub upload_ms: Option<f64>,
    pub readback_ms: Option<f64>,
    pub compile_ms: f64,
    /// Target box, search box and step.
    pub geometry: Option<[usize; 3]>,
    pub targets: usize,
    pub targets_checked: usize,
    pub worst_score_error: Option<f64>,
    /// The centres of the targets that disagree with the reference.
    pub wrong_at: Vec<[f64; 2]>,
    /// `None` for the CPU engine.
    pub schedule: Option<Schedule>,
}

impl Row {
    pub(super) fn of(trial: &Trial) -> Self {
        let over_samples = |time: &dyn Fn(&Timings, f64) -> f64| {
            let times: Vec<f64> = trial
                .samples
                .iter()
                .map(|(timings, wall_ms)| time(timings, *wall_ms))
                .collect();
            (!times.is_empty()).then(|| median(&times))
        };
        let kernel = |name: &str| {
            let time = |timings: &Timings, _| {
                timings
                    .kernels
                    .iter()
                    .find(|kernel| kernel.name == name)
                    .map_or(0.0, |kernel| kernel.ms)
            };
            KernelMedian {
                name: name.into(),
                median_ms: over_samples(&time).unwrap_or_default(),
            }
        };
        let (first, samples_ms) = (trial.samples.first().map(|sample| &sample.0), trial.times_ms());
        Self {
            name: trial.candidate.name.clone(),
            verified: trial.is_verified(),
            refused: trial.refused.clone(),
            median_ms: over_samples(&|timings, _| timings.search_ms),
            quartiles_ms: first.map(|_| [0.25, 0.75].map(|share| quantile(&samples_ms, share))),
            kernels: first
                .iter()
                .flat_map(|first| &first.kernels)
                .map(|time| kernel(time.name))
                .collect(),
            samples_ms,
            clock: first.map(|first| first.clock).unwrap_or_default(),
            end_to_end_ms: over_samples(&|_, wall_ms| wall_ms),
            upload_ms: over_samples(&|timings, _| timings.upload_ms),
            readback_ms: over_samples(&|timings, _| timings.readback_ms),
            compile_ms: trial.compile_ms,
            geometry: trial
                .candidate
                .settings
                .spec()
                .ok()
                .map(|spec| [spec.target_box, spec.search_box, spec.step]),
            targets: trial.targets,
            targets_checked: trial.verdict.as_ref().map_or(0, |verdict| verdict.checked),
            worst_score_error: trial.verdict.as_ref().map(|verdict| verdict.worst_score_error),
            wrong_at: trial.wrong_at.clone(),
            schedule: trial.schedule,
        }
    }

    pub fn is_wrong(&self) -> bool {
        !self.verified && self.refused.is_none()
    }

    /// Times of different work are never compared.
    pub fn against(&self, baseline: &Self) -> String {
        if (self.geometry, self.targets) == (baseline.geometry, baseline.targets) {
            Comparison::of(&self.samples_ms, &baseline.samples_ms).to_string()
        } else {
            "different work".into()
        }
    }

    /// Why it has no time.
    pub fn failure(&self) -> String {
        let wrong = || {
            format!(
                "WRONG at {} of {} targets checked",
                self.wrong_at.len(),
                self.targets_checked
            )
        };
        self.refused
            .as_ref()
            .map_or_else(wrong, |why| format!("refused: {why}"))
    }
}

impl Report {
    pub(super) fn new(scene: &Scene, adapter: Option<AdapterInfo>, share_of_scene: f64, schedules: Vec<Row>) -> Self {
        let ([width, height], version) = (scene.middle().size(), env!("CARGO_PKG_VERSION").into());
        Self {
            format: FORMAT,
            version,
            scene: scene.title(),
            width,
            height,
            share_of_scene,
            adapter,
            cpu: cpu::description(),
            schedules,
        }
    }

    pub fn load(path: &Path) -> Result<Self> {
        let report = serde_json::from_value::<Self>(json::read(path)?.into()).ok();
        report
            .filter(|report| !report.schedules.is_empty())
            .ok_or_else(|| Error::file(path, "it is not a saved benchmark"))
    }

    pub fn row(&self, name: &str) -> Option<&Row> {
        self.schedules.iter().find(|row| row.name == name && row.verified)
    }

    pub fn machine(&self) -> String {
        self.adapter.as_ref().map_or(self.cpu.clone(), |adapter| {
            format!("{} ({}, {})", adapter.name, adapter.backend, adapter.driver)
        })
    }

    /// Each row is set against its namesake in `saved`, or else against the forum's schedule or the first.
    pub fn table(&self, saved: Option<&Self>) -> String {
        let own_baseline = self.row("forum").or(self.schedules.iter().find(|row| row.verified));
        let against = saved.map_or(
            own_baseline.map_or(String::new(), |row| row.name.clone()),
            Self::machine,
        );
        let width = self
            .schedules
            .iter()
            .map(|row| row.name.len())
            .max()
            .unwrap_or(0)
            .max(8);
        let part = if self.share_of_scene < 1.0 {
            format!(", {:.2} % of it", 100.0 * self.share_of_scene)
        } else {
            String::new()
        };
        let mut lines = vec![
            format!("{}, {} x {} px{part}", self.scene, self.width, self.height),
            format!("{}; ratios are against {against}", self.machine()),
            format!(
                "{:width$}  median ms  quartiles        n  end to end  error    {:19}  kernels, ms",
                "schedule", "ratio"
            ),
        ];
        for row in &self.schedules {
            let (Some(median), Some(quartiles)) = (row.median_ms, row.quartiles_ms) else {
                lines.push(format!("{:width$}  {}", row.name, row.failure()));
                continue;
            };
            let ratio = match saved.map_or(own_baseline, |saved| saved.row(&row.name)) {
                Some(baseline) if std::ptr::eq(baseline, row) => "baseline".into(),
                baseline => baseline.map(|baseline| row.against(baseline)).unwrap_or_default(),
            };
            let kernels: Vec<_> = row
                .kernels
                .iter()
                .map(|kernel| format!("{} {}", kernel.name, three_figures(kernel.median_ms)))
                .collect();
            lines.push(format!(
                "{:width$}  {:>9}  {:14} {:>3}  {:>10}  {:<7.1e}  {ratio:19}  {}",
                row.name,
                three_figures(median),
                quartiles.map(three_figures).join(" - "),
                row.samples_ms.len(),
                three_figures(row.end_to_end_ms.unwrap_or_default()),
                row.worst_score_error.unwrap_or_default(),
                kernels.join(", ")
            ));
        }
        lines
            .push("Every timed row was verified against the float64 reference; error is its worst score error.".into());
        lines.join("\n")
    }
}
