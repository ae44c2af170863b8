//! The bottom of the window: warnings, what is under the pointer, and what is running.

use crate::base::statistics::three_figures;
use crate::gui::Session;
use crate::gui::commands::Command;
use crate::gui::map::Map;
use crate::gui::session::Notice;
use crate::gui::widgets::theme;
use crate::pipeline::{Derived, Same, Tracking};
use egui::{Label, RichText, Ui};
use std::time::Duration;

/// Work shorter than this would only flicker.
const NOTICEABLE: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Status {
    warnings: Derived<Same<Tracking>, Vec<String>>,
}

impl Status {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, map: &Map, commands: &mut Vec<Command>) {
        trouble(ui, session);
        let warnings = self.warnings(session);
        if let Some((first, rest)) = warnings.split_first() {
            let more = if rest.is_empty() {
                String::new()
            } else {
                format!(" (and {} more)", rest.len())
            };
            ui.colored_label(ui.visuals().warn_fg_color, format!("{first}{more}"))
                .on_hover_text(warnings.join("\n"));
        }
        ui.horizontal(|ui| {
            ui.set_height(20.0);
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                work(ui, session, map, commands);
                if let Some(tracking) = session.tracking() {
                    let (timings, count) = (&tracking.run.timings, tracking.targets().count());
                    ui.separator();
                    let searched = format!("{count} targets, searched in {} ms", three_figures(timings.search_ms));
                    ui.weak(searched)
                        .on_hover_text(format!("One run, by {}", timings.clock.label()));
                }
                let said = match &session.notice {
                    Some(Notice::Done(text)) => Some(text.clone()),
                    _ => None,
                };
                let text = map.reading.clone().or(said).unwrap_or_default();
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    ui.add(Label::new(text).truncate())
                });
            });
        });
    }

    fn warnings(&mut self, session: &mut Session) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Some(tracking) = session.tracking().cloned() {
            let of_result = self
                .warnings
                .follow(&mut session.live.workers, Same(tracking.clone()), |tracking| {
                    tracking.warnings()
                });
            warnings.extend(
                of_result
                    .into_iter()
                    .flatten()
                    .cloned()
                    .chain(session.style.unmet_by(&tracking)),
            );
        }
        let Some(loaded) = &session.loaded else { return warnings };
        warnings.extend(
            loaded
                .spans_gap()
                .then(|| "These frames span a gap in time, so they are not tracked".into()),
        );
        let notes = loaded.sequence.iter().flat_map(|(sequence, _)| &sequence.notes);
        let new: Vec<String> = notes.filter(|note| !warnings.contains(note)).cloned().collect();
        [warnings, new].concat()
    }
}

fn trouble(ui: &mut Ui, session: &mut Session) {
    let (text, colour) = match &session.notice {
        Some(Notice::Failed(error)) => (error.to_string(), theme::bad(ui)),
        Some(Notice::Warning(text)) => (text.clone(), ui.visuals().warn_fg_color),
        _ => return,
    };
    ui.horizontal_top(|ui| {
        session.notice.take_if(|_| ui.button("Dismiss").clicked());
        ui.add(Label::new(RichText::new(text).color(colour)).wrap());
    });
}

fn work(ui: &mut Ui, session: &Session, map: &Map, commands: &mut Vec<Command>) {
    let running = session.live.workers.running();
    let long = running.first().filter(|(_, started)| started.elapsed() > NOTICEABLE);
    let filling = map
        .share_filled()
        .map(|share| (share, "Matching at every pixel".into()));
    if let Some((share, note)) = filling.or(long.map(|(progress, _)| (progress.fraction(), progress.note()))) {
        commands.extend(Command::Cancel.toggle(ui, false));
        ui.add(egui::ProgressBar::new(share).desired_width(140.0).desired_height(8.0));
        ui.label(note);
    } else if session.is_up_to_date() && running.is_empty() {
        ui.colored_label(theme::good(ui), "Up to date");
    } else if !running.is_empty() {
        ui.weak("Working");
    } else if session.loaded.as_ref().is_some_and(|loaded| !loaded.spans_gap()) {
        commands.extend(Command::SearchAgain.toggle(ui, false));
        ui.colored_label(ui.visuals().warn_fg_color, "Not up to date");
    }
}
