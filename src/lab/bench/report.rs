//! A benchmark's results, as they are saved and loaded back.

use super::trial::Trial;
use crate::base::clock::Clock;
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::statistics::{Comparison, median, median_interval, quantile};
use crate::lab::origin::Origin;
use crate::search::gpu::Schedule;
use crate::search::{Timings, cpu};
use crate::settings::EngineKind;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    #[serde(flatten)]
    pub origin: Origin,
    /// Under 1 if the adapter was too slow to time the whole scene.
    pub share_of_scene: f64,
    pub schedules: Vec<Row>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct KernelMedian {
    pub name: String,
    pub median_ms: f64,
    /// Of a workgroup, or of a vector on the CPU. Older files have none.
    #[serde(default)]
    pub lanes: Option<usize>,
}

/// Only a verified candidate has times.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Row {
    pub name: String,
    pub verified: bool,
    pub refused: Option<String>,
    /// An earlier row that does the very same work, and whose samples these are.
    pub same_as: Option<String>,
    pub notes: Vec<String>,
    pub median_ms: Option<f64>,
    pub quartiles_ms: Option<[f64; 2]>,
    /// Holds the median with 95 % confidence.
    pub interval_ms: Option<[f64; 2]>,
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
    pub legs: Option<usize>,
    pub targets: usize,
    pub targets_checked: usize,
    pub worst_score_error: Option<f64>,
    /// The centres of the targets that disagree with the reference.
    pub wrong_at: Vec<[f64; 2]>,
    pub first_difference: Option<String>,
    pub engine: Option<EngineKind>,
    /// As it ran on a GPU.
    pub schedule: Option<Schedule>,
    pub kernel: Option<PathBuf>,
    pub define: Option<String>,
}

/// A label that is not the plan's is work on the host, or all the kernels where the adapter cannot time each.
fn lanes_of(trial: &Trial, label: &str) -> usize {
    match (&trial.plan, label) {
        (Some(plan), crate::gpu::UNTIMED) => plan.vector_length() * plan.schedule.vectors(),
        (Some(plan), _) => plan
            .kernels
            .iter()
            .find(|kernel| kernel.name == label)
            .map_or(1, |kernel| kernel.program.lanes),
        (None, cpu::LABEL) => cpu::lanes(),
        (None, _) => 1,
    }
}

impl Row {
    /// `twin` is the trial that ran in this one's place, if any did.
    pub(super) fn of(trial: &Trial, twin: Option<&Trial>) -> Self {
        let (ran, settings) = (twin.unwrap_or(trial), &trial.candidate.settings);
        let over_samples = |time: &dyn Fn(&Timings, f64) -> f64| {
            let times: Vec<f64> = ran
                .samples
                .iter()
                .map(|(timings, wall_ms)| time(timings, *wall_ms))
                .collect();
            (ran.is_verified() && !times.is_empty()).then(|| median(&times))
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
                lanes: Some(lanes_of(ran, name)),
            }
        };
        let (first, samples_ms) = (ran.samples.first().map(|sample| &sample.0), ran.times_ms());
        Self {
            name: trial.candidate.name.clone(),
            verified: ran.is_verified(),
            refused: ran.refused.clone(),
            same_as: twin.map(|twin| twin.candidate.name.clone()),
            notes: trial.notes.clone(),
            median_ms: over_samples(&|timings, _| timings.search_ms),
            quartiles_ms: first.map(|_| [0.25, 0.75].map(|share| quantile(&samples_ms, share))),
            interval_ms: median_interval(&samples_ms),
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
            compile_ms: ran.compile_ms,
            geometry: settings
                .spec()
                .ok()
                .map(|spec| [spec.target_box, spec.search_box, spec.step]),
            legs: trial.workload.map(|workload| workload.legs),
            targets: ran.targets,
            targets_checked: ran.verdict.as_ref().map_or(0, |verdict| verdict.checked),
            worst_score_error: ran.verdict.as_ref().map(|verdict| verdict.worst_score_error),
            wrong_at: ran.wrong_at.clone(),
            first_difference: ran.first_difference.clone(),
            engine: Some(trial.engine),
            schedule: trial.plan.as_ref().map(|plan| plan.schedule),
            kernel: settings.execution.kernel.clone(),
            define: settings.execution.define.clone(),
        }
    }

    pub fn is_wrong(&self) -> bool {
        !self.verified && self.refused.is_none()
    }

    /// Of the workgroup that scores.
    pub fn lanes(&self) -> Option<usize> {
        let scores = |kernel: &&KernelMedian| {
            ["correlate", "score", "slide", crate::gpu::UNTIMED, cpu::LABEL].contains(&kernel.name.as_str())
        };
        self.kernels.iter().find(scores)?.lanes
    }

    /// Times of different boxes are never compared. Those of more targets or fewer are, a target at a time.
    pub fn against(&self, baseline: &Self) -> String {
        let has_other_legs = self.legs.zip(baseline.legs).is_some_and(|(own, other)| own != other);
        if self.geometry != baseline.geometry || has_other_legs {
            return "different work".into();
        }
        if self.targets == baseline.targets {
            return Comparison::of(&self.samples_ms, &baseline.samples_ms).to_string();
        }
        let each = |row: &Self| {
            row.samples_ms
                .iter()
                .map(|ms| ms / row.targets.max(1) as f64)
                .collect::<Vec<_>>()
        };
        let comparison = Comparison::of(&each(self), &each(baseline));
        format!(
            "{comparison} a target, of {} against {}",
            self.targets, baseline.targets
        )
    }

    /// Why it has no time.
    pub fn failure(&self) -> String {
        match (&self.refused, &self.first_difference) {
            (Some(why), _) => format!("refused: {why}"),
            (None, Some(difference)) => format!("WRONG: it first differs {difference}"),
            (None, None) => format!(
                "WRONG at {} of {} targets checked",
                self.wrong_at.len(),
                self.targets_checked
            ),
        }
    }

    /// All that a reader of its time should know.
    pub fn remarks(&self) -> Vec<String> {
        let twin = self
            .same_as
            .iter()
            .map(|twin| format!("the same work as {twin}, timed once"));
        twin.chain(self.notes.iter().cloned()).collect()
    }
}

impl Report {
    pub fn load(path: &Path) -> Result<Self> {
        let file = json::read(path)?;
        if !file.contains_key("schedules") {
            return Err(Error::file(path, "it is not a saved benchmark"));
        }
        let damaged = |why: String| Error::file(path, format!("it is not a whole benchmark: {why}"));
        let report = serde_json::from_value::<Self>(file.into()).map_err(|why| damaged(why.to_string()))?;
        let is_time = |ms: &f64| (0.0..1e12).contains(ms);
        let has_times = |row: &Row| {
            let kernels = row.kernels.iter().map(|kernel| &kernel.median_ms);
            let ends = row.interval_ms.iter().chain(&row.quartiles_ms).flatten();
            row.samples_ms
                .iter()
                .chain(&row.median_ms)
                .chain(kernels)
                .chain(ends)
                .all(is_time)
        };
        match report.schedules.iter().find(|row| !has_times(row)) {
            Some(row) => Err(damaged(format!("{} has a time that cannot be", row.name))),
            None if report.schedules.is_empty() => Err(damaged("it has no rows".into())),
            None => Ok(report),
        }
    }

    pub fn row(&self, name: &str) -> Option<&Row> {
        self.schedules.iter().find(|row| row.name == name && row.verified)
    }

    /// The forum's schedule, or else the first that has a time.
    pub fn usual_baseline(&self) -> Option<&Row> {
        self.row("forum").or(self.schedules.iter().find(|row| row.verified))
    }

    /// The frames and the machine, and when.
    pub fn title(&self) -> String {
        let part = match self.share_of_scene {
            share if share < 1.0 => format!(" ({:.2} % of it)", 100.0 * share),
            _ => String::new(),
        };
        let date = self.origin.date.map(|date| date.strftime(", %Y-%m-%d").to_string());
        format!(
            "{}{part}, on {}{}",
            self.origin.frames(),
            self.origin.machine(),
            date.unwrap_or_default()
        )
    }
}
