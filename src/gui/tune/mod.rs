//! The Tune workspace: a table of every run, a chart of those chosen, and the experiments that add more.

mod bar;
mod benchmark;
mod chart;
mod log;
mod study;
mod sweep;
mod table;
mod timing;

use super::commands::{Command, Purpose};
use super::loading::Measured;
use super::widgets::theme;
use super::{Session, actions};
use crate::base::error::{Error, Result};
use crate::export;
use egui::Ui;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Tune {
    log: log::Log,
    timing: timing::Timing,
    chart: chart::Charts,
    benchmark: benchmark::Benchmark,
    sweep: sweep::Sweep,
    study: study::Studying,
}

impl Tune {
    pub fn open(&mut self, measured: Measured, session: &mut Session) {
        match measured {
            Measured::Benchmark(report) => {
                self.benchmark.adopt(report, &mut self.log, session);
                self.chart.tab = actions::TIMES;
            }
            Measured::Study(study) => {
                self.study.adopt(study, &mut self.log, session);
                self.chart.tab = actions::TIME_AND_QUALITY;
            }
        }
    }

    /// `is_watched` says that the table is in sight, and `is_passing` that the result is only on the way to another.
    pub fn collect(&mut self, session: &mut Session, is_watched: bool, is_passing: bool) {
        self.timing.collect(session, &mut self.log, is_watched, is_passing);
        let finished = [
            (self.benchmark.collect(session, &mut self.log), actions::TIMES),
            (self.sweep.collect(session, &mut self.log), actions::SWEEP),
            (self.study.collect(session, &mut self.log), actions::TIME_AND_QUALITY),
        ];
        self.chart.tab = finished
            .into_iter()
            .find(|(is_new, _)| *is_new)
            .map_or(self.chart.tab, |(_, tab)| tab);
    }

    pub fn bar(&self, ui: &mut Ui, session: &Session, commands: &mut Vec<Command>) {
        bar::show(ui, session, self.timing.verdict.as_deref(), commands);
    }

    pub fn table(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        ui.horizontal_wrapped(|ui| {
            let (asked, has_selection, has_runs) = (
                session.asked,
                self.log.selected().next().is_some(),
                !self.log.entries().is_empty(),
            );
            if asked.button(ui, actions::TIME_SELECTED, has_selection) {
                self.timing.time_selected(session, &self.log);
            }
            for (action, is_selected, can_act) in [
                (actions::SELECT_ALL, true, has_runs),
                (actions::SELECT_NONE, false, has_selection),
            ] {
                if asked.button(ui, action, can_act) {
                    self.log.select(|_| is_selected);
                }
            }
            if asked.button(ui, actions::REMOVE_SELECTED, has_selection) {
                self.log.remove_selected();
            }
            commands.extend(
                if session.marks.pinned.is_some() {
                    Command::Unpin
                } else {
                    Command::Pin
                }
                .toggle(ui, session.marks.pinned.is_some()),
            );
            commands.extend(Command::Choose(Purpose::RunTable).item(ui, has_runs));
        });
        if let Some(verdict) = &self.timing.verdict {
            theme::note(ui, verdict);
        }
        table::show(ui, &mut self.log, session);
    }

    pub fn chart(&mut self, ui: &mut Ui, session: &mut Session) {
        self.chart.show(ui, session, &self.log, self.sweep.swept.as_ref());
    }

    pub fn experiments(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        self.benchmark.show(ui, session, &mut self.log, commands);
        ui.separator();
        self.sweep.show(ui, session);
        ui.separator();
        self.study.show(ui, session, &mut self.log, commands);
    }

    pub fn load_baseline(&mut self, path: &Path, session: &mut Session) -> Result<()> {
        self.benchmark.load_baseline(path, &mut self.log, session)
    }

    pub fn save(&self, purpose: Purpose, path: PathBuf, session: &mut Session) -> Result<()> {
        match purpose {
            Purpose::SaveBenchmark | Purpose::BenchmarkTable => self.benchmark.save(purpose, path, session),
            Purpose::SaveStudy | Purpose::StudyTable => self.study.save(purpose, path, session),
            _ if self.log.entries().is_empty() => Err(Error::Settings("there are no runs to export yet".into())),
            _ => {
                let cells: Vec<_> = self.log.entries().iter().map(|entry| entry.run.cells()).collect();
                session.save(path, move |path| export::write_table(path, &cells));
                Ok(())
            }
        }
    }
}
