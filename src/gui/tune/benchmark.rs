//! Every schedule, verified and timed; and tuning.

use super::log::{Batch, Log};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::export;
use crate::gui::commands::{Command, Purpose};
use crate::gui::session::Notice;
use crate::gui::widgets::theme;
use crate::gui::{Session, actions};
use crate::image::scene::Scene;
use crate::lab::bench::tune::{Tuned, tune};
use crate::lab::bench::{self, Candidate, Comparing, Report};
use crate::lab::runs::Run;
use crate::pipeline::{Task, Tracker};
use crate::settings::{EngineKind, Execution, ScheduleName, Settings};
use egui::Ui;
use std::path::{Path, PathBuf};
use std::time::Duration;

const COMPARE_TIME: Duration = Duration::from_secs(20);
const TUNE_TIME: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Benchmark {
    /// With its place in the log, and the settings that its rows vary.
    report: Option<(Report, Batch, Settings)>,
    /// The name of the row that the others are set against ...
    baseline: Option<String>,
    /// ... unless each is set against its namesake here.
    saved: Option<Report>,
    comparing: Option<Task<Report>>,
    tuning: Option<Task<Tuned>>,
}

fn compare_all(tracker: &mut Tracker, scene: &Scene, mut plain: Settings, progress: &Progress) -> Result<Report> {
    plain.execution.knobs.clear();
    let mut candidates = Candidate::all(&plain)?;
    for path in plain.execution.kernel.as_slice() {
        candidates.push(Candidate::of_kernel(path, &plain)?);
    }
    let mut report = bench::compare(tracker, scene, &candidates, COMPARE_TIME, progress)?;
    (plain.execution.schedule, plain.execution.engine) = (ScheduleName::Auto, EngineKind::Auto);
    report.origin.command = export::command_for(&["bench"], scene, &plain);
    Ok(report)
}

fn tune_this(tracker: &mut Tracker, scene: &Scene, mut settings: Settings, progress: &Progress) -> Result<Tuned> {
    settings.execution.engine = EngineKind::Gpu;
    let mut tuned = tune(tracker, scene, &settings, &[], TUNE_TIME, progress)?;
    tuned.report.origin.command = export::command_for(&["tune"], scene, &settings);
    Ok(tuned)
}

impl Benchmark {
    /// Returns whether one has just finished.
    pub fn collect(&mut self, session: &mut Session, log: &mut Log) -> bool {
        let tuned = session.take(&mut self.tuning).map(|tuned| {
            session.notice = Some(Notice::Done(tuned.summary()));
            let for_auto = Execution {
                engine: session.settings.execution.engine,
                ..Execution::default()
            };
            session.settings.execution = if tuned.remembered { for_auto } else { tuned.execution };
            session.live.search_again();
            tuned.report
        });
        let report = tuned.or(session.take(&mut self.comparing));
        report.map(|report| self.adopt(report, log, session)).is_some()
    }

    pub fn adopt(&mut self, report: Report, log: &mut Log, session: &mut Session) {
        let kept = self.baseline.as_deref().and_then(|name| report.row(name));
        self.baseline = kept.or(report.usual_baseline()).map(|row| row.name.clone());
        if session.scene().is_some_and(|scene| report.origin.is_of(scene)) {
            session.marks.flagged = report.schedules.iter().flat_map(|row| row.wrong_at.clone()).collect();
        }
        self.report = Some((report, log.begin_batch(), session.settings.clone()));
        self.write_to(log);
    }

    fn write_to(&self, log: &mut Log) {
        if let Some((report, batch, settings)) = &self.report {
            let own_baseline = self.baseline.as_deref().and_then(|name| report.row(name));
            log.put_batch(
                *batch,
                Run::of_benchmark(
                    &Comparing {
                        report,
                        saved: self.saved.as_ref(),
                        own_baseline,
                    },
                    settings,
                ),
            );
        }
    }

    pub fn save(&self, purpose: Purpose, path: PathBuf, session: &mut Session) -> Result<()> {
        let (report, ..) = self.report.clone().ok_or(Error::Settings(
            "there is no benchmark to save yet; press Run all".into(),
        ))?;
        let saved = self.saved.clone();
        session.save(path, move |path| match purpose {
            Purpose::BenchmarkTable => export::write_table(path, &Comparing::new(&report, saved.as_ref()).cells()),
            _ => crate::base::json::write_pretty(path, &report),
        });
        Ok(())
    }

    pub fn load_baseline(&mut self, path: &Path, log: &mut Log, session: &mut Session) -> Result<()> {
        let saved = self.saved.insert(Report::load(path)?);
        session.notice = Some(Notice::Done(format!("The baseline is now {}", saved.title())));
        self.write_to(log);
        Ok(())
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, log: &mut Log, commands: &mut Vec<Command>) {
        let scene = session
            .scene()
            .cloned()
            .filter(|_| self.comparing.is_none() && self.tuning.is_none());
        ui.horizontal_wrapped(|ui| {
            ui.strong("Schedules");
            let pressed =
                [actions::RUN_ALL, actions::TUNE].map(|action| session.asked.button(ui, action, scene.is_some()));
            let (settings, workers) = (session.settings.clone(), &mut session.live.workers);
            match (scene, pressed) {
                (Some(scene), [true, _]) => {
                    self.comparing = Some(workers.on_engine("Comparing", move |tracker, progress| {
                        compare_all(tracker, &scene, settings, progress)
                    }))
                }
                (Some(scene), [_, true]) => {
                    self.tuning = Some(workers.on_engine("Tuning", move |tracker, progress| {
                        tune_this(tracker, &scene, settings, progress)
                    }))
                }
                _ => {}
            }
        });
        let before = (self.baseline.clone(), self.saved.is_some());
        if let Some((report, ..)) = &self.report {
            theme::note(ui, report.title()).on_hover_text(&report.origin.command);
            if self.saved.is_none() {
                let verified = report.schedules.iter().filter(|row| row.verified);
                ui.horizontal(|ui| {
                    theme::choice(
                        ui,
                        "Baseline",
                        &mut self.baseline,
                        verified.map(|row| (Some(row.name.clone()), row.name.clone())),
                    )
                });
            }
        }
        if let Some(saved) = &self.saved {
            theme::note(ui, format!("Baseline: {}", saved.title()));
            self.saved
                .take_if(|_| session.asked.button(ui, actions::DROP_BASELINE, true));
        }
        if before != (self.baseline.clone(), self.saved.is_some()) {
            self.write_to(log);
        }
        ui.horizontal_wrapped(|ui| {
            let saving = [Purpose::SaveBenchmark, Purpose::BenchmarkTable]
                .into_iter()
                .filter(|_| self.report.is_some());
            for purpose in [Purpose::OpenBenchmark, Purpose::LoadBenchmark]
                .into_iter()
                .chain(saving)
            {
                commands.extend(Command::Choose(purpose).item(ui, true));
            }
        });
    }
}
