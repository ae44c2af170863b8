//! Every schedule, verified and timed; and tuning.

use crate::base::statistics::three_figures;
use crate::export;
use crate::gui::commands::{Command, Purpose};
use crate::gui::session::Notice;
use crate::gui::{Session, bars, theme};
use crate::lab::bench::tune::{Tuned, tune};
use crate::lab::bench::{self, Candidate, Comparing, Report};
use crate::pipeline::Task;
use crate::render::bench_chart;
use crate::settings::{EngineKind, Execution, ScheduleName};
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
            let for_auto = Execution {
                engine: session.settings.execution.engine,
                ..Execution::default()
            };
            session.settings.execution = if tuned.remembered { for_auto } else { tuned.execution };
            session.live.search_again();
            tuned.report
        });
        if let Some(report) = tuned.or(session.take(&mut self.comparing)) {
            self.adopt(report, session);
        }
    }

    pub fn adopt(&mut self, report: Report, session: &mut Session) {
        let kept = self.baseline.as_deref().and_then(|name| report.row(name));
        self.baseline = kept.or(report.usual_baseline()).map(|row| row.name.clone());
        if session.scene().is_some_and(|scene| report.origin.is_of(scene)) {
            session.marks.flagged = report.schedules.iter().flat_map(|row| row.wrong_at.clone()).collect();
        }
        (self.report, self.rows) = (Some(report), None);
    }

    pub fn save(&self, purpose: Purpose, path: PathBuf, session: &mut Session) {
        let (Some(report), saved) = (self.report.clone(), self.saved.clone()) else {
            return;
        };
        session.save(path, move |path| {
            let comparing = Comparing::new(&report, saved.as_ref());
            match purpose {
                Purpose::BenchmarkTable => export::write_table(path, &comparing.cells()),
                Purpose::BenchmarkChart => {
                    let picture = bench_chart::draw(&comparing);
                    export::write_png(path, picture.size(), picture.rgba(), report.origin.command.clone())
                }
                _ => crate::base::json::write_pretty(path, &report),
            }
        });
    }

    pub fn load_baseline(&mut self, path: &Path, session: &mut Session) {
        if let Some(saved) = session.checked(Report::load(path)) {
            session.notice = Some(Notice::Done(format!("The baseline is now {}", saved.title())));
            (self.saved, self.rows) = (Some(saved), None);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        ui.horizontal_wrapped(|ui| self.buttons(ui, session, commands));
        let Some(report) = self.report.as_ref() else {
            theme::note(
                ui,
                "Each schedule is checked against the float64 reference, then timed in shuffled rounds on the frames and boxes in use.",
            );
            return;
        };
        let own_baseline = self.baseline.as_deref().and_then(|name| report.row(name));
        let comparing = Comparing {
            report,
            saved: self.saved.as_ref(),
            own_baseline,
        };
        let bars = || {
            report
                .schedules
                .iter()
                .flat_map(|row| bars(row, &comparing, theme::bad(ui)))
                .collect()
        };
        let rows = self.rows.get_or_insert_with(bars);
        let clicked = super::scrolled(ui, |ui| {
            if !session.scene().is_some_and(|scene| report.origin.is_of(scene)) {
                ui.colored_label(
                    ui.visuals().warn_fg_color,
                    "These times are of other frames than those that are open",
                );
            }
            theme::note(ui, comparing.heading().join(". ")).on_hover_text(&report.origin.command);
            if self.is_linear {
                bars::key(ui, rows, None);
            }
            let clicked = bars::show(ui, rows, !self.is_linear, 330.0);
            theme::note(
                ui,
                "Whiskers hold the median with 95 % confidence. Click a name to use it.",
            );
            clicked
        });
        if let Some(row) = clicked
            .and_then(|n| report.schedules.iter().find(|row| row.name == rows[n].name))
            .filter(|row| row.refused.is_none())
        {
            apply(row, session);
        }
    }

    fn buttons(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        let (scene, settings) = (
            session
                .scene()
                .cloned()
                .filter(|_| self.comparing.is_none() && self.tuning.is_none()),
            session.settings.clone(),
        );
        let [compare, tuning] =
            ["Run all", "Tune"].map(|label| ui.add_enabled(scene.is_some(), egui::Button::new(label)));
        let tuning = tuning.on_hover_text(
            "Find the fastest variation of the schedule or kernel in use, holding the knobs that you have turned",
        );
        match scene {
            Some(scene) if compare.clicked() => {
                let work = move |tracker: &mut _, progress: &_| {
                    let mut plain = settings.clone();
                    plain.execution.knobs.clear();
                    let mut candidates = Candidate::all(&plain)?;
                    for path in plain.execution.kernel.as_slice() {
                        candidates.push(Candidate::of_kernel(path, &plain)?);
                    }
                    let mut report = bench::compare(tracker, &scene, &candidates, COMPARE_TIME, progress)?;
                    plain.execution.schedule = ScheduleName::Auto;
                    plain.execution.engine = EngineKind::Auto;
                    report.origin.command = export::command_for(&["bench"], &scene, &plain);
                    Ok(report)
                };
                self.comparing = Some(session.live.workers.on_engine("Comparing", work));
            }
            Some(scene) if tuning.clicked() => {
                self.tuning = Some(session.live.workers.on_engine("Tuning", move |tracker, progress| {
                    let mut settings = settings;
                    settings.execution.engine = EngineKind::Gpu;
                    let mut tuned = tune(tracker, &scene, &settings, &[], TUNE_TIME, progress)?;
                    tuned.report.origin.command = export::command_for(&["tune"], &scene, &settings);
                    Ok(tuned)
                }));
            }
            _ => {}
        }
        if let Some(report) = &self.report {
            let before = (self.baseline.clone(), self.saved.is_some());
            self.saved.take_if(|saved| {
                ui.button("Drop the saved baseline")
                    .on_hover_text(saved.title())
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
                .on_hover_text("A linear scale stacks each row's kernels");
        }
        for purpose in [Purpose::SaveBenchmark, Purpose::BenchmarkTable, Purpose::BenchmarkChart] {
            commands.extend(Command::Choose(purpose).item(ui, self.report.is_some()));
        }
        for purpose in [Purpose::OpenBenchmark, Purpose::LoadBenchmark] {
            commands.extend(Command::Choose(purpose).item(ui, true));
        }
    }
}

/// A row's bar, and under it that of its namesake in a saved baseline.
fn bars(row: &bench::Row, comparing: &Comparing, bad: egui::Color32) -> Vec<bars::Row> {
    let own = bar(
        row,
        row.name.clone(),
        [vec![comparing.ratio(row)], row.remarks()].concat().join("; "),
        bad,
    );
    let saved = comparing
        .saved
        .and_then(|saved| Some((saved.row(&row.name)?, saved.origin.machine())));
    [own]
        .into_iter()
        .chain(saved.map(|(row, machine)| bar(row, "    baseline".into(), machine, bad)))
        .collect()
}

fn bar(row: &bench::Row, name: String, remark: String, bad: egui::Color32) -> bars::Row {
    let Some(median) = row.median_ms else {
        return bars::Row {
            name,
            remark: RichText::new(row.failure()).color(bad),
            ..bars::Row::default()
        };
    };
    let kernels_ms: f64 = row.kernels.iter().map(|kernel| kernel.median_ms).sum();
    bars::Row {
        name,
        // The gaps between kernels are shared out, so that a bar ends at its median.
        parts: row
            .kernels
            .iter()
            .map(|kernel| (kernel.name.clone(), kernel.median_ms * median / kernels_ms))
            .collect(),
        spread: row.interval_ms.or(row.quartiles_ms),
        remark: format!("verified, {} ms, {remark}", three_figures(median)).into(),
    }
}

fn apply(row: &bench::Row, session: &mut Session) {
    let execution = &mut session.settings.execution;
    let Some(schedule) = row.schedule else {
        execution.engine = row.engine.unwrap_or(EngineKind::Cpu);
        return;
    };
    let named = row
        .name
        .split(' ')
        .next()
        .and_then(ScheduleName::find)
        .filter(|name| *name != ScheduleName::Auto);
    *execution = Execution {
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
    execution.read_kernel();
    execution.reach(&schedule);
}
