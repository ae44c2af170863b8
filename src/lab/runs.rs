//! Timed runs of every kind in one form, for the window's table and for charts.

use super::bench::{Comparing, Row};
use super::origin::Origin;
use super::study::{Study, Trial};
use crate::base::json::to_map;
use crate::export::Cells;
use crate::pipeline::Tracking;
use crate::search::gpu::Schedule;
use crate::settings::{EngineKind, Execution, ScheduleName, Settings};
use serde_json::{Value, json};
use std::sync::Arc;

/// More changed settings than this are only counted in a run's name.
const MOST_NAMED: usize = 2;

/// It does not depend on the schedule.
#[derive(Debug, Clone, Copy)]
pub struct Quality {
    pub yield_share: f64,
    pub error_px: Option<f64>,
    pub leg_difference_px: Option<f64>,
    pub edge_share: f64,
}

#[derive(Debug, Clone, Default)]
pub struct Run {
    /// Given by whoever keeps it.
    pub number: usize,
    pub name: String,
    pub origin: Arc<Origin>,
    /// What restores it.
    pub settings: Option<Settings>,
    /// Target box, search box and step.
    pub geometry: Option<[usize; 3]>,
    pub lanes: Option<usize>,
    pub targets: usize,
    pub time_ms: Option<f64>,
    pub interval_ms: Option<[f64; 2]>,
    pub samples_ms: Vec<f64>,
    pub kernels: Vec<(String, f64)>,
    pub is_verified: bool,
    pub remarks: Vec<String>,
    pub quality: Option<Quality>,
    pub is_best_trade_off: bool,
    pub is_recommended: bool,
}

fn name_of(settings: &Settings, engine: Option<EngineKind>) -> String {
    let execution = &settings.execution;
    let knobs = execution.turned().filter(|knob| !knob.starts_with("vector_length"));
    let refinement = (settings.stages.refine != Default::default()).then(|| "refined".to_owned());
    let how: Vec<String> = match engine {
        Some(EngineKind::Cpu) => vec!["cpu".into()],
        Some(EngineKind::Reference) => vec!["reference".into()],
        _ => [execution.name()]
            .into_iter()
            .chain(knobs)
            .chain(execution.define.clone())
            .collect(),
    };
    how.into_iter()
        .chain(refinement)
        .chain(other_changes(settings))
        .collect::<Vec<_>>()
        .join(" ")
}

/// What else differs from the default, so that two runs with the same boxes can be told apart.
fn other_changes(settings: &Settings) -> Vec<String> {
    let changed = super::bench::untimed_changes(settings);
    let changed: Vec<_> = changed.iter().filter(|(key, _)| *key != "refine").collect();
    if changed.len() > MOST_NAMED {
        return vec![format!("+{} settings", changed.len())];
    }
    let text = |(key, value): (&String, &Value)| match value {
        Value::Array(_) | Value::Object(_) => key.clone(),
        value => format!("{key}={}", value.to_string().trim_matches('"')),
    };
    changed.into_iter().map(text).collect()
}

/// What gives a row's schedule or kernel again.
fn execution_of(row: &Row) -> Execution {
    let Some(schedule): Option<Schedule> = row.schedule else {
        return Execution {
            engine: row.engine.unwrap_or(EngineKind::Cpu),
            ..Execution::default()
        };
    };
    let named = row
        .name
        .split(' ')
        .next()
        .and_then(ScheduleName::find)
        .filter(|name| *name != ScheduleName::Auto);
    let mut execution = Execution {
        engine: EngineKind::Gpu,
        schedule: if row.kernel.is_some() {
            ScheduleName::Auto
        } else {
            named.unwrap_or(ScheduleName::UNTUNED)
        },
        kernel: row.kernel.clone(),
        define: row.define.clone(),
        ..Execution::default()
    };
    execution.reach(&schedule);
    execution
}

impl Run {
    /// A result as it came, from one run that nothing has checked.
    pub fn of_tracking(tracking: &Tracking) -> Self {
        let (run, spec) = (&tracking.run, tracking.targets().spec);
        Self {
            name: name_of(&tracking.settings, run.engine),
            origin: Origin::new(&tracking.scene, run.gpu.as_ref().map(|gpu| gpu.adapter.clone())).into(),
            settings: Some(tracking.settings.clone()),
            geometry: Some([spec.target_box, spec.search_box, spec.step]),
            lanes: run.gpu.as_ref().and_then(|gpu| gpu.ran.vector_length),
            targets: tracking.targets().count(),
            time_ms: Some(run.timings.search_ms + run.timings.refine_ms),
            kernels: run.search_kernels(),
            remarks: vec!["one run, not verified".into()],
            quality: Some(Quality {
                yield_share: tracking.share_of(crate::winds::Status::Ok),
                error_px: None,
                leg_difference_px: None,
                edge_share: tracking.share_of(crate::winds::Status::SearchEdge),
            }),
            ..Self::default()
        }
    }

    /// `settings` are those that it ran with, as far as the trial does not name them.
    pub fn of_trial(trial: &Trial, origin: &Arc<Origin>, settings: Settings) -> Self {
        let engine = if trial.vector_length.is_some() {
            EngineKind::Gpu
        } else {
            settings.execution.engine
        };
        Self {
            name: name_of(
                &settings,
                Some(if engine == EngineKind::Auto {
                    EngineKind::Cpu
                } else {
                    engine
                }),
            ),
            origin: origin.clone(),
            settings: Some(settings),
            geometry: Some([trial.sbox, trial.bbox, trial.step()]),
            lanes: trial.vector_length,
            targets: trial.targets,
            time_ms: Some(trial.time_ms),
            interval_ms: trial.time_interval_ms,
            samples_ms: trial.samples_ms.clone(),
            kernels: trial.kernels_ms.clone(),
            is_verified: trial.time_interval_ms.is_some(),
            quality: Some(Quality {
                yield_share: trial.yield_share,
                error_px: trial.known_motion_error_px,
                leg_difference_px: trial.leg_difference_px,
                edge_share: trial.edge_share,
            }),
            is_best_trade_off: trial.is_best_trade_off,
            ..Self::default()
        }
    }

    pub fn of_study(study: &Study, base: &Settings) -> Vec<Self> {
        let origin = Arc::new(study.origin.clone());
        let of_trial = |(place, trial): (usize, &Trial)| {
            let mut settings = base.clone();
            let is_usable = trial.apply_to(&mut settings).is_ok();
            let run = Self::of_trial(trial, &origin, settings);
            Self {
                settings: run.settings.filter(|_| is_usable),
                is_recommended: study.recommended == Some(place),
                remarks: Some(study.mark(place))
                    .filter(|mark| !mark.is_empty())
                    .map(String::from)
                    .into_iter()
                    .collect(),
                ..run
            }
        };
        let refused = study.refused.iter().map(|refusal| Self {
            name: refusal.trial.clone(),
            origin: origin.clone(),
            remarks: vec![format!("refused: {}", refusal.why)],
            ..Self::default()
        });
        study.trials.iter().enumerate().map(of_trial).chain(refused).collect()
    }

    /// Each row, and after it its namesake in a saved baseline.
    pub fn of_benchmark(comparing: &Comparing, base: &Settings) -> Vec<Self> {
        let of_row = |row: &Row, origin: &Arc<Origin>, share: f64| {
            let boxes = row
                .geometry
                .map(|[sbox, bbox, step]| to_map(&json!({ "sbox": sbox, "bbox": bbox, "step": step })));
            let has_same_boxes = base
                .spec()
                .is_ok_and(|spec| Some([spec.target_box, spec.search_box, spec.step]) == row.geometry);
            let settings = if has_same_boxes {
                Some(base.clone())
            } else {
                boxes.and_then(|boxes| base.with_keys(&boxes).ok())
            };
            let part = (share < 1.0).then(|| format!("on {:.2} % of the scene", 100.0 * share));
            Self {
                name: row.name.clone(),
                origin: origin.clone(),
                settings: settings.filter(|_| row.refused.is_none()).map(|settings| Settings {
                    execution: execution_of(row),
                    ..settings
                }),
                geometry: row.geometry,
                lanes: row.lanes().filter(|_| row.schedule.is_some()),
                targets: row.targets,
                time_ms: row.median_ms,
                interval_ms: row
                    .interval_ms
                    .or(crate::base::statistics::median_interval(&row.samples_ms)),
                samples_ms: row.samples_ms.clone(),
                kernels: row
                    .kernels
                    .iter()
                    .map(|kernel| (kernel.name.clone(), kernel.median_ms))
                    .collect(),
                is_verified: row.verified,
                remarks: if row.verified {
                    row.remarks().into_iter().chain(part).collect()
                } else {
                    vec![row.failure()]
                },
                ..Self::default()
            }
        };
        let (report, mut runs) = (comparing.report, Vec::new());
        let (origin, saved_origin) = (
            Arc::new(report.origin.clone()),
            comparing.saved.map(|saved| Arc::new(saved.origin.clone())),
        );
        for row in &report.schedules {
            let mut run = of_row(row, &origin, report.share_of_scene);
            run.remarks.splice(
                ..0,
                comparing
                    .baseline(row)
                    .filter(|_| row.verified)
                    .map(|_| comparing.ratio(row)),
            );
            runs.push(run);
            if let Some((saved, origin)) = comparing.saved.zip(saved_origin.as_ref()) {
                let namesake = saved
                    .row(&row.name)
                    .map(|row| of_row(row, origin, saved.share_of_scene));
                runs.extend(namesake.map(|run| Self {
                    name: format!("{} (baseline)", run.name),
                    ..run
                }));
            }
        }
        runs
    }

    pub fn boxes(&self) -> String {
        self.geometry
            .map(|geometry| super::study::label(geometry, self.lanes))
            .unwrap_or_default()
    }

    pub fn label(&self) -> String {
        format!("{}  {}", self.name, self.boxes().replace(" / ", "/"))
    }

    pub fn cells(&self) -> Cells {
        let [sbox, bbox, step] = [0, 1, 2].map(|nth| Some(self.geometry?[nth]));
        let [low, high] = [0, 1].map(|end| Some(self.interval_ms?[end]));
        to_map(&json!({
            "run": self.number, "name": self.name, "sbox": sbox, "bbox": bbox, "step": step, "lanes": self.lanes,
            "targets": self.targets, "time_ms": self.time_ms, "time_low_ms": low, "time_high_ms": high,
            "samples": self.samples_ms.len(), "verified": self.is_verified,
            "yield": self.quality.map(|quality| quality.yield_share),
            "known_motion_error_px": self.quality.and_then(|quality| quality.error_px),
            "remarks": self.remarks.join("; "), "scene": self.origin.frames(), "machine": self.origin.machine(),
            "flags": self.settings.as_ref().map(|settings| format!("nephoscope track {}", crate::export::quoted(&settings.flags()))),
        }))
    }
}
