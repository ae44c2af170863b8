//! Every schedule, verified and timed; and tuning.

use crate::base::statistics::three_figures;
use crate::gui::commands::{Command, Purpose};
use crate::gui::session::Notice;
use crate::gui::{Session, bars, theme};
use crate::lab::bench::tune::{Tuned, tune};
use crate::lab::bench::{self, Candidate, Report};
use crate::pipeline::Task;
use crate::settings::{EngineKind, ScheduleName};
use egui::{RichText, Ui};
use std::path::{Path, PathBuf};
use std::time::Duration;

const COMPARE_TIME: Duration = Duration::from_secs(20);
const TUNE_TIME: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Compare {
    report: Option<Report>,
    /// The name of the row that the others are set against ...
    baseline: Option<String>,
    /// ... unless each is set against its namesake here.
    saved: Option<Report>,
    is_linear: bool,
    comparing: Option<Task<Report>>,
    tuning: Option<Task<Tuned>>,
    /// Made when the report or the baseline changes, since a ratio takes a bootstrap.
    rows: Option<Vec<bars::Row>>,
}

impl Compare {
    pub fn collect(&mut self, session: &mut Session) {
        let tuned = session.take(&mut self.tuning).map(|tuned| {
            session.notice = Some(Notice::Done(tuned.summary()));
            session.settings.execution.schedule = ScheduleName::Auto;
            session.settings.execution.forget_knobs();
            session.live.search_again();
            tuned.report
        });
        if let Some(report) = tuned.or(session.take(&mut self.comparing)) {
            let kept = self.baseline.as_deref().and_then(|name| report.row(name));
            self.baseline = kept
                .or(report.row("forum"))
                .or(report.schedules.iter().find(|row| row.verified))
                .map(|row| row.name.clone());
            session.marks.flagged = report.schedules.iter().flat_map(|row| row.wrong_at.clone()).collect();
            (self.report, self.rows) = (Some(report), None);
        }
    }

    pub fn save(&self, path: PathBuf, session: &mut Session) {
        if let Some(report) = self.report.clone() {
            session.save(path, move |path| crate::base::json::write_pretty(path, &report));
        }
    }

    pub fn load_baseline(&mut self, path: &Path, session: &mut Session) {
        if let Some(saved) = session.checked(Report::load(path)) {
            session.notice = Some(Notice::Done(format!("The baseline is now {}", saved.machine())));
            (self.saved, self.rows) = (Some(saved), None);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        ui.horizontal(|ui| self.buttons(ui, session, commands));
        let Some(report) = self.report.as_ref() else {
            theme::note(
                ui,
                "Each schedule is checked against the float64 reference, then timed in shuffled rounds on the frames and boxes in use.",
            );
            return;
        };
        let baseline = |name: &str| {
            self.saved
                .as_ref()
                .map_or(report.row(self.baseline.as_deref().unwrap_or_default()), |saved| {
                    saved.row(name)
                })
        };
        let rows = self.rows.get_or_insert_with(|| {
            report
                .schedules
                .iter()
                .map(|row| bar(row, baseline(&row.name), theme::bad(ui)))
                .collect()
        });
        let clicked = super::scrolled(ui, |ui| {
            bars::key(ui, rows, None);
            let clicked = bars::show(ui, rows, !self.is_linear, 235.0);
            let part = if report.share_of_scene < 1.0 {
                format!(" on {:.1} % of the scene", 100.0 * report.share_of_scene)
            } else {
                String::new()
            };
            let samples = report
                .schedules
                .iter()
                .map(|row| row.samples_ms.len())
                .max()
                .unwrap_or(0);
            theme::note(
                ui,
                format!(
                    "{}, {samples} samples{part}. Whiskers span the samples. Click a name to use it.",
                    report.machine()
                ),
            );
            clicked
        });
        if let Some(row) = clicked
            .map(|n| &report.schedules[n])
            .filter(|row| row.refused.is_none())
        {
            apply(row, session);
        }
    }

    fn buttons(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        let (scene, mut settings) = (
            session
                .scene()
                .cloned()
                .filter(|_| self.comparing.is_none() && self.tuning.is_none()),
            session.settings.clone(),
        );
        settings.execution.forget_knobs();
        let [compare, tuning] =
            ["Run all", "Tune"].map(|label| ui.add_enabled(scene.is_some(), egui::Button::new(label)));
        let tuning = tuning.on_hover_text(
            "Find the fastest schedule for this adapter and geometry in ten seconds, and remember it for auto",
        );
        match scene {
            Some(scene) if compare.clicked() => {
                let work = move |tracker: &mut _, progress: &_| {
                    bench::compare(tracker, &scene, &Candidate::all(&settings)?, COMPARE_TIME, progress)
                };
                self.comparing = Some(session.live.workers.on_engine("Comparing", work));
            }
            Some(scene) if tuning.clicked() => {
                self.tuning = Some(session.live.workers.on_engine("Tuning", move |tracker, progress| {
                    tune(tracker, &scene, &settings, TUNE_TIME, progress)
                }));
            }
            _ => {}
        }
        if let Some(report) = &self.report {
            let before = (self.baseline.clone(), self.saved.is_some());
            self.saved.take_if(|saved| {
                ui.button("Drop the saved baseline")
                    .on_hover_text(saved.machine())
                    .clicked()
            });
            if self.saved.is_none() {
                let verified = report.schedules.iter().filter(|row| row.verified);
                theme::choice(
                    ui,
                    "Baseline",
                    &mut self.baseline,
                    verified.map(|row| (Some(row.name.clone()), row.name.clone())),
                );
            }
            self.rows
                .take_if(|_| before != (self.baseline.clone(), self.saved.is_some()));
            ui.checkbox(&mut self.is_linear, "Linear")
                .on_hover_text("On the log scale a bar's length is its total time, split in proportion");
        }
        commands.extend(Command::Choose(Purpose::SaveBenchmark).item(ui, self.report.is_some()));
        commands.extend(Command::Choose(Purpose::LoadBenchmark).item(ui, true));
    }
}

fn bar(row: &bench::Row, baseline: Option<&bench::Row>, bad: egui::Color32) -> bars::Row {
    let name = row
        .name
        .replace("shared-cells ", "")
        .replace("vector_length=", "vector ")
        .replace("tile_rows=", "tile ")
        .replace("mapping=", "");
    let Some(median) = row.median_ms else {
        return bars::Row {
            name,
            remark: RichText::new(row.failure()).color(bad),
            ..bars::Row::default()
        };
    };
    let ratio = baseline.map_or("no baseline".into(), |baseline| {
        if std::ptr::eq(row, baseline) {
            "baseline".into()
        } else {
            row.against(baseline)
        }
    });
    let kernels_ms: f64 = row.kernels.iter().map(|kernel| kernel.median_ms).sum();
    bars::Row {
        name,
        // The gaps between kernels are shared out, so that a bar ends at its median.
        parts: row
            .kernels
            .iter()
            .map(|kernel| (kernel.name.clone(), kernel.median_ms * median / kernels_ms))
            .collect(),
        spread: Some([f64::min, f64::max].map(|end| row.samples_ms.iter().copied().fold(median, end))),
        remark: format!("verified, {} ms, {ratio}", three_figures(median)).into(),
    }
}

fn apply(row: &bench::Row, session: &mut Session) {
    let Some(schedule) = row.schedule else {
        session.settings.execution.engine = EngineKind::Cpu;
        return;
    };
    session.settings.execution.engine = EngineKind::Gpu;
    let named = ScheduleName::find(&row.name).unwrap_or(ScheduleName::UNTUNED);
    session.settings.execution.reach(named, &schedule);
}
