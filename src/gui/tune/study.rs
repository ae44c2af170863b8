//! Which boxes suit this imagery: every combination, for time, yield and error on known motion.

use super::log::{Batch, Log};
use crate::base::error::{Error, Result};
use crate::base::{json, lock, storage};
use crate::export;
use crate::gui::commands::{Command, Purpose};
use crate::gui::widgets::inputs::Number;
use crate::gui::widgets::theme;
use crate::gui::{Session, actions};
use crate::lab::runs::Run;
use crate::lab::study::{self, Conduct, Lists, Spacing, Study};
use crate::pipeline::Task;
use crate::settings::Settings;
use egui::Ui;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

const USUAL_LIMIT_MS: f64 = 10.0;

#[derive(Default)]
pub struct Studying {
    lists: Lists,
    within_ms: Option<f64>,
    task: Option<Task<Study>>,
    /// The running study after its latest trial.
    so_far: Arc<Mutex<Option<Study>>>,
    study: Option<Study>,
    /// Its place in the log, and the settings that its trials vary.
    kept_as: Option<(Batch, Settings)>,
}

impl Studying {
    /// Returns whether one has just given its first trial.
    pub fn collect(&mut self, session: &mut Session, log: &mut Log) -> bool {
        let so_far = lock(&self.so_far).take();
        let Some(study) = session.take(&mut self.task).or(so_far) else {
            return false;
        };
        let is_first = self.study.replace(study).is_none();
        self.write_to(log);
        is_first
    }

    pub fn adopt(&mut self, study: Study, log: &mut Log, session: &Session) {
        (self.task, self.so_far, self.within_ms) = (None, Arc::default(), study.within_ms);
        (self.study, self.kept_as) = (Some(study), Some((log.begin_batch(), session.settings.clone())));
        self.write_to(log);
    }

    fn write_to(&mut self, log: &mut Log) {
        if let Some((study, (batch, settings))) = self.study.as_mut().zip(self.kept_as.as_ref()) {
            study.advise(self.within_ms);
            log.put_batch(*batch, Run::of_study(study, settings));
        }
    }

    pub fn save(&self, purpose: Purpose, path: PathBuf, session: &mut Session) -> Result<()> {
        let study = self.study.clone().ok_or(Error::Settings(
            "there is no study to save yet; press Which boxes?".into(),
        ))?;
        session.save(path, move |path| match purpose {
            Purpose::StudyTable => export::write_table(path, &study.cells()),
            _ => json::write_pretty(path, &study),
        });
        Ok(())
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, log: &mut Log, commands: &mut Vec<Command>) {
        ui.horizontal_wrapped(|ui| {
            ui.strong("Study");
            if session.asked.button(ui, actions::STUDY, self.task.is_none()) {
                self.start(session, log);
            }
            let recommended = self
                .study
                .as_ref()
                .and_then(|study| study.trials.get(study.recommended?));
            if let Some(trial) = recommended.filter(|_| session.asked.button(ui, actions::APPLY_STUDY, true)) {
                let applied = trial.apply_to(&mut session.settings);
                session.checked(applied);
            }
        });
        if let Some(study) = &self.study {
            let others = if session.scene().is_some_and(|scene| study.origin.is_of(scene)) {
                ""
            } else {
                "Of other frames. "
            };
            ui.add(
                egui::Label::new(format!(
                    "{others}{} {}",
                    study.reason,
                    study.unfinished().unwrap_or_default()
                ))
                .wrap(),
            );
        }
        let limit = self.within_ms;
        egui::Grid::new("study").num_columns(2).show(ui, |ui| self.fields(ui));
        if self.within_ms != limit {
            self.write_to(log);
        }
        if self.study.is_some() {
            ui.horizontal_wrapped(|ui| {
                commands.extend(
                    [Purpose::SaveStudy, Purpose::StudyTable]
                        .into_iter()
                        .filter_map(|purpose| Command::Choose(purpose).item(ui, true)),
                )
            });
        }
    }

    fn fields(&mut self, ui: &mut Ui) {
        let Lists {
            target_boxes,
            search_boxes,
            spacing,
            spacings,
            vector_lengths,
        } = &mut self.lists;
        let list = |ui: &mut Ui, name: &str, list: &mut String| {
            let field = egui::TextEdit::singleline(list)
                .desired_width(f32::INFINITY)
                .hint_text("as set");
            ui.add(field)
                .accessible_name(name)
                .on_hover_text("Values with commas between them");
            ui.end_row();
        };
        for (name, values) in [
            ("Target boxes", target_boxes),
            ("Search boxes", search_boxes),
            ("Vector lengths", vector_lengths),
        ] {
            ui.label(name);
            list(ui, &format!("{name} to try"), values);
        }
        let names = [(Spacing::Overlap, "Overlaps"), (Spacing::Step, "Steps")];
        let name = names[usize::from(*spacing == Spacing::Step)].1;
        egui::ComboBox::from_id_salt("spacing")
            .width(84.0)
            .selected_text(name)
            .show_ui(ui, |ui| theme::tabs(ui, spacing, names))
            .response
            .accessible_name("Spaced by");
        list(ui, &format!("{name} to try"), spacings);

        let (mut is_limited, limit) = (self.within_ms.is_some(), self.within_ms.unwrap_or(USUAL_LIMIT_MS));
        ui.checkbox(&mut is_limited, "Within")
            .on_hover_text("Recommend the best result that takes no longer");
        let field = Number::new(0.001..=1e6, 0.05).suffix(" ms");
        let edited = ui
            .add_enabled_ui(is_limited, |ui| field.show(ui, "Most time", limit))
            .inner;
        self.within_ms = is_limited.then_some(edited.unwrap_or(limit));
        ui.end_row();
    }

    fn start(&mut self, session: &mut Session, log: &mut Log) {
        let Some(scene) = session.scene().cloned() else { return };
        let Some(combinations) = session.checked(self.lists.combinations(&session.settings)) else {
            return;
        };
        (self.study, self.so_far, self.kept_as) = (
            None,
            Arc::default(),
            Some((log.begin_batch(), session.settings.clone())),
        );
        let (so_far, command) = (self.so_far.clone(), self.lists.command(&scene, &session.settings));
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
                    study::run(tracker, &scene, &combinations, &conduct, progress, |study| {
                        *lock(&so_far) = Some(study.clone())
                    })
                }),
        );
    }
}
