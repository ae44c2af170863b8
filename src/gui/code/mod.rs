//! The Code workspace: what a schedule runs, how it deals out its lanes, and what that costs.

mod highlight;
mod lines;
mod listing;
mod source;

use super::Session;
use super::actions::{self, Action};
use super::commands::Command;
use super::explained::Explained;
use super::widgets::{chart, theme};
use crate::lab::explain::{Explanation, Lanes};
use crate::pipeline::{Derived, Forecast, Same};
use crate::render::chart::{Chart, lab};
use egui::Ui;

pub struct Code {
    source: source::Source,
    lanes: Derived<Same<Forecast>, Option<Chart>>,
    explained: Explained,
    plan_tab: &'static Action,
}

impl Default for Code {
    fn default() -> Self {
        Self {
            source: Default::default(),
            lanes: Derived::default(),
            explained: Explained::default(),
            plan_tab: actions::LOOPS,
        }
    }
}

impl Code {
    pub fn source(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        self.source.show(ui, session, commands);
    }

    pub fn lanes(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(Ok(forecast)) = session.forecast() else {
            theme::note(ui, "There is no plan to draw.");
            return;
        };
        let draw = |forecast: Same<Forecast>| Lanes::of(&forecast.plan).map(|lanes| lab::lanes(&lanes));
        match self
            .lanes
            .follow(&mut session.live.workers, Same(forecast), draw)
            .cloned()
        {
            Some(Some(picture)) => {
                let row = ui.horizontal(|ui| {
                    ui.label("Who takes each offset of a target");
                    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                        session.asked.button(ui, actions::EXPORT_LANES, true)
                    })
                    .inner
                });
                chart::fill(ui, &picture);
                if row.inner {
                    session.export_charts(vec![picture]);
                }
            }
            Some(None) => _ = theme::note(ui, "Your own kernel deals its offsets to its lanes as it likes."),
            None => {}
        }
    }

    pub fn plan(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.horizontal(|ui| {
            session.asked.tabs(
                ui,
                &mut self.plan_tab,
                &[actions::LOOPS, actions::KERNEL_COSTS, actions::MEMORY],
            )
        });
        let rates = (self.plan_tab == actions::KERNEL_COSTS)
            .then(|| session.rates())
            .flatten();
        let explanation = match self.explained.follow(session, rates, &[]) {
            Some(Ok(explanation)) => explanation,
            Some(Err(refusal)) => return drop(ui.colored_label(theme::bad(ui), format!("Refused: {refusal}"))),
            None => return,
        };
        theme::scrolled(ui, |ui| {
            if session.limits().is_none() {
                theme::note(ui, "No GPU is in use. This plan is for the least that WebGPU promises.");
            }
            match self.plan_tab {
                tab if tab == actions::LOOPS => {
                    let is_tuned = session.tracking().is_some_and(|tracking| tracking.run.is_tuned());
                    ui.label(session.settings.execution.label(is_tuned));
                    theme::facts(ui, "loops", &explanation.loops);
                    ui.label(theme::heading("Knobs with no effect here"));
                    theme::facts(ui, "idle", &explanation.idle_knobs);
                }
                tab if tab == actions::MEMORY => theme::facts(ui, "memory", &explanation.memory),
                _ => work(ui, &explanation),
            }
        });
    }
}

/// A column for each kernel, since there are few of them and the pane is narrow.
fn work(ui: &mut Ui, explanation: &Explanation) {
    let columns: Vec<_> = explanation
        .kernels
        .iter()
        .map(|kernel| explanation.kernel_cells(kernel))
        .collect();
    egui::ScrollArea::horizontal().show(ui, |ui| {
        egui::Grid::new("kernels")
            .striped(true)
            .min_row_height(14.0)
            .show(ui, |ui| {
                for (row, heading) in Explanation::KERNEL_HEADINGS.into_iter().enumerate() {
                    ui.weak(heading);
                    columns.iter().for_each(|cells| _ = ui.label(&cells[row]));
                    ui.end_row();
                }
            });
    });
    let rates = explanation.rates_text().unwrap_or_default();
    theme::note(
        ui,
        format!("Only the time is measured, in one run that may be cold; the rest is modelled. {rates}"),
    );
}
