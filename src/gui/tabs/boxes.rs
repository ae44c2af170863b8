//! Which boxes suit this imagery, and where two results differ.

use crate::base::statistics::three_figures;
use crate::base::{json, lock, storage};
use crate::export;
use crate::gui::commands::{Command, Purpose};
use crate::gui::{Session, theme};
use crate::lab::study::{self, Conduct, Lists, METRICS, Spacing, Study};
use crate::pipeline::Task;
use egui::Ui;
use egui_plot::{Line, Points};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

#[derive(Default)]
pub struct Boxes {
    lists: Lists,
    within_ms: Option<f64>,
    metric: usize,
    task: Option<Task<Study>>,
    /// The running study after its latest trial.
    so_far: Arc<Mutex<Option<Study>>>,
    pub study: Option<Study>,
}

impl Boxes {
    pub fn collect(&mut self, session: &mut Session) {
        let so_far = lock(&self.so_far).take();
        self.study = session.take(&mut self.task).or(so_far).or(self.study.take());
    }

    pub fn save(&self, purpose: Purpose, path: PathBuf, session: &mut Session) {
        let Some(study) = self.study.clone() else { return };
        session.save(path, move |path| match purpose {
            Purpose::StudyTable => export::write_table(path, &study.cells()),
            _ => json::write_pretty(path, &study),
        });
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        ui.horizontal_wrapped(|ui| self.buttons(ui, session, commands));
        let Some(sweep) = &mut self.study else {
            theme::note(
                ui,
                "Times these frames with every combination, and tracks a piece of them moved by a known vortex.",
            );
            return;
        };
        if sweep.within_ms != self.within_ms {
            sweep.advise(self.within_ms);
        }
        ui.horizontal(|ui| {
            if let Some(place) = sweep.recommended.filter(|_| ui.button("Apply").clicked()) {
                let applied = sweep.trials[place].apply_to(&mut session.settings);
                session.checked(applied);
            }
            let is_of_others = !session.scene().is_some_and(|scene| sweep.origin.is_of(scene));
            let others = if is_of_others { "Of other frames. " } else { "" };
            ui.add(
                egui::Label::new(format!(
                    "{others}{} {}",
                    sweep.reason,
                    sweep.unfinished().unwrap_or_default()
                ))
                .wrap(),
            );
        });
        ui.columns(2, |columns| {
            super::scrolled(&mut columns[0], |ui| table(ui, sweep, &mut self.metric, session));
            plot(&mut columns[1], sweep, self.metric);
        });
    }

    fn start(&mut self, session: &mut Session) {
        let Some(scene) = session.scene().cloned() else { return };
        let (combinations, so_far) = (self.lists.combinations(&session.settings), self.so_far.clone());
        let command = self.lists.command(&scene, &session.settings);
        self.task = Some(
            session
                .live
                .workers
                .on_engine("Trying boxes", move |tracker, progress| {
                    let journals = tracker.engines.tuning.path.with_file_name(storage::SWEEPS);
                    let conduct = Conduct {
                        journals: Some(&journals),
                        command,
                        ..Conduct::default()
                    };
                    study::run(tracker, &scene, &combinations?, &conduct, progress, |study| {
                        *lock(&so_far) = Some(study.clone())
                    })
                }),
        );
    }

    fn buttons(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        if ui
            .add_enabled(self.task.is_none(), egui::Button::new("Which boxes?"))
            .clicked()
        {
            self.start(session);
        }
        let Lists {
            target_boxes,
            search_boxes,
            spacing,
            spacings,
            vector_lengths,
        } = &mut self.lists;
        let spaced_by = if *spacing == Spacing::Step { "Steps" } else { "Overlaps" };
        let lists = [
            ("Targets", target_boxes),
            ("Searches", search_boxes),
            ("Lanes", vector_lengths),
            (spaced_by, spacings),
        ];
        for (label, list) in lists {
            let label = ui.label(label);
            ui.add(egui::TextEdit::singleline(list).desired_width(80.0).hint_text("as set"))
                .labelled_by(label.id)
                .on_hover_text("Values with commas between them");
        }
        theme::choice(
            ui,
            "in",
            spacing,
            [(Spacing::Overlap, "%".into()), (Spacing::Step, "px".into())],
        );
        let mut is_limited = self.within_ms.is_some();
        let (label, mut limit) = (ui.checkbox(&mut is_limited, "Within"), self.within_ms.unwrap_or(10.0));
        let field = egui::DragValue::new(&mut limit)
            .range(0.001..=1e6)
            .speed(0.05)
            .suffix(" ms");
        ui.add_enabled(is_limited, field).labelled_by(label.id);
        self.within_ms = is_limited.then_some(limit);
        for purpose in [Purpose::SaveStudy, Purpose::StudyTable] {
            commands.extend(Command::Choose(purpose).item(ui, self.study.is_some()));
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

fn table(ui: &mut Ui, sweep: &Study, metric: &mut usize, session: &mut Session) {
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
                let is_in_use = trial.is_used_by(&session.settings);
                if ui
                    .selectable_label(is_in_use, trial.label())
                    .on_hover_text("Use these")
                    .clicked()
                {
                    let applied = trial.apply_to(&mut session.settings);
                    session.checked(applied);
                }
                METRICS
                    .iter()
                    .for_each(|(_, of)| _ = ui.label(of(trial).map_or("-".into(), three_figures)));
                ui.weak(trial.interval_text());
                ui.colored_label(theme::good(ui), sweep.mark(place).trim_start_matches("best "))
                    .on_hover_text("No other is as good in yield, error, time and step");
                ui.end_row();
            }
        });
    for refusal in &sweep.refused {
        ui.colored_label(theme::bad(ui), format!("{}: {}", refusal.trial, refusal.why));
    }
}

/// A line for each search box and overlap, with the best trade-offs as larger points.
fn plot(ui: &mut Ui, sweep: &Study, metric: usize) {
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
