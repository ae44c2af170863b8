//! Which boxes suit this imagery, and where two results differ.

use crate::base::statistics::three_figures;
use crate::gui::{Session, theme};
use crate::lab::boxes::{self, BoxSweep, DEFAULT_SEARCH_BOXES, DEFAULT_TARGET_BOXES, METRICS};
use crate::pipeline::Task;
use egui::Ui;
use egui_plot::{Line, Points};

pub struct Boxes {
    /// Of target boxes, search boxes and overlaps.
    lists: [String; 3],
    metric: usize,
    task: Option<Task<BoxSweep>>,
    sweep: Option<BoxSweep>,
}

impl Default for Boxes {
    fn default() -> Self {
        Self {
            lists: [DEFAULT_TARGET_BOXES, DEFAULT_SEARCH_BOXES, "50"].map(String::from),
            metric: 0,
            task: None,
            sweep: None,
        }
    }
}

impl Boxes {
    pub fn collect(&mut self, session: &mut Session) {
        self.sweep = session.take(&mut self.task).or(self.sweep.take());
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.horizontal(|ui| self.buttons(ui, session));
        let Some(sweep) = &self.sweep else {
            theme::note(
                ui,
                "Tracks these frames with every combination, and a piece of them moved by a known vortex.",
            );
            return;
        };
        ui.horizontal(|ui| {
            if let Some(place) = sweep.recommended.filter(|_| ui.button("Apply").clicked()) {
                sweep.trials[place].apply_to(&mut session.settings);
            }
            ui.add(egui::Label::new(&sweep.reason).wrap());
        });
        ui.columns(2, |columns| {
            super::scrolled(&mut columns[0], |ui| table(ui, sweep, &mut self.metric, session));
            plot(&mut columns[1], sweep, self.metric);
        });
    }

    fn buttons(&mut self, ui: &mut Ui, session: &mut Session) {
        if let Some(scene) = session.scene().cloned().filter(|_| {
            ui.add_enabled(self.task.is_none(), egui::Button::new("Which boxes?"))
                .clicked()
        }) {
            let combinations = boxes::combinations(&session.settings, self.lists.each_ref().map(String::as_str));
            self.task = Some(
                session
                    .live
                    .workers
                    .on_engine("Trying boxes", move |tracker, progress| {
                        boxes::sweep(tracker, &scene, &combinations?, progress)
                    }),
            );
        }
        for ((list, label), width) in self
            .lists
            .iter_mut()
            .zip(["Targets", "Searches", "Overlaps"])
            .zip([88.0, 88.0, 50.0])
        {
            let label = ui.label(label);
            ui.add(egui::TextEdit::singleline(list).desired_width(width))
                .labelled_by(label.id)
                .on_hover_text("Values with commas between them");
        }
        let pin = ui.add(egui::Button::new("Pin these vectors").selected(session.marks.pinned.is_some()));
        if pin
            .on_hover_text("Then change the settings, and the map shows where the new vectors differ")
            .clicked()
        {
            session.marks.pinned = session.tracking().cloned().filter(|_| session.marks.pinned.is_none());
        }
    }
}

fn table(ui: &mut Ui, sweep: &BoxSweep, metric: &mut usize, session: &mut Session) {
    ui.spacing_mut().button_padding = egui::vec2(2.0, 0.0);
    egui::Grid::new("boxes")
        .striped(true)
        .min_row_height(14.0)
        .min_col_width(28.0)
        .show(ui, |ui| {
            ui.weak("Boxes");
            for (n, short) in ["yield", "legs", "edge", "error", "ms"].into_iter().enumerate() {
                ui.selectable_value(metric, n, short)
                    .on_hover_text(format!("{}. Click to plot it", METRICS[n].0));
            }
            ui.end_row();
            for (place, trial) in sweep.trials.iter().enumerate() {
                let fields = &session.settings.stages.targets;
                let is_in_use = (fields.sbox, fields.bbox, fields.overlap) == (trial.sbox, trial.bbox, trial.overlap);
                if ui
                    .selectable_label(is_in_use, trial.label())
                    .on_hover_text("Use these")
                    .clicked()
                {
                    trial.apply_to(&mut session.settings);
                }
                METRICS
                    .iter()
                    .for_each(|(_, of)| _ = ui.label(of(trial).map_or("-".into(), three_figures)));
                ui.colored_label(theme::good(ui), sweep.mark(place).trim_start_matches("best "))
                    .on_hover_text("No other is as good in yield, error and time");
                ui.end_row();
            }
        });
}

/// A line for each search box and overlap, with the best trade-offs as larger points.
fn plot(ui: &mut Ui, sweep: &BoxSweep, metric: usize) {
    let ((name, of), mut trials) = (METRICS[metric], sweep.trials.iter().collect::<Vec<_>>());
    trials.sort_by(|a, b| {
        a.bbox
            .cmp(&b.bbox)
            .then(a.overlap.total_cmp(&b.overlap))
            .then(a.sbox.cmp(&b.sbox))
    });
    let room = trials.iter().map(|trial| 1.55 * trial.sbox as f64).fold(0.0, f64::max);
    theme::plot("boxes")
        .legend(egui_plot::Legend::default())
        .x_axis_label(format!("{name} against target box"))
        .x_grid_spacer(theme::even_marks(8.0, 128.0))
        .y_grid_spacer(theme::few_marks)
        .y_axis_formatter(|mark, _| crate::render::short(mark.value as f32))
        .include_x(room)
        .show(ui, |plot| {
            for (n, line) in trials
                .chunk_by(|a, b| (a.bbox, a.overlap) == (b.bbox, b.overlap))
                .enumerate()
            {
                let points = |only_best: bool| -> Vec<[f64; 2]> {
                    line.iter()
                        .filter(|trial| trial.is_best_trade_off || !only_best)
                        .filter_map(|trial| Some([trial.sbox as f64, of(trial)?]))
                        .collect()
                };
                let name = format!("{} px, {} %", line[0].bbox, line[0].overlap);
                plot.line(Line::new(&name, points(false)).color(theme::series(n)).width(1.5));
                for (only_best, radius) in [(false, 2.0), (true, 4.5)] {
                    plot.points(
                        Points::new(&name, points(only_best))
                            .color(theme::series(n))
                            .radius(radius),
                    );
                }
            }
        });
}
