//! Test on my image: the loaded frame, moved by a known flow and tracked with the present settings.

use crate::gui::loading::Loaded;
use crate::gui::{Session, theme};
use crate::lab::known_motion::{Errors, PHASE_BINS, usual_noise};
use crate::lab::simulated::{Flow, FlowKind, moved_by};
use crate::pipeline::Tracking;
use crate::render::Layer;
use egui::Ui;
use egui_plot::{Bar, BarChart, Line};
use std::sync::Arc;

#[derive(Default)]
pub struct Accuracy {
    kind: Option<FlowKind>,
    noise: Option<f32>,
    /// What to go back to.
    original: Option<Loaded>,
    intervals: Option<Vec<f64>>,
    openings: usize,
    errors: Option<(Arc<Tracking>, Option<Errors>)>,
}

impl Accuracy {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        if self.openings != session.openings {
            *self = Self {
                kind: self.kind,
                openings: session.openings,
                ..Self::default()
            };
        }
        let Some(own) = self.original.clone().or(session.loaded.clone()) else {
            return;
        };
        ui.horizontal(|ui| {
            let is_asked = ui
                .button("Test on my image")
                .on_hover_text("Move the middle frame by this flow, add noise, and track that")
                .clicked();
            let (kind, noise) = (
                self.kind.get_or_insert(FlowKind::Vortex),
                self.noise.get_or_insert_with(|| usual_noise(own.scene.middle())),
            );
            theme::choice(ui, "Flow", kind, theme::variants());
            let (label, speed) = (ui.label("Noise"), (*noise / 50.0).max(1e-4));
            ui.add(egui::DragValue::new(noise).range(0.0..=f32::MAX).speed(speed))
                .labelled_by(label.id)
                .on_hover_text("A standard deviation, in the image's units");
            if is_asked {
                let (own, kind, noise) = (self.original.insert(own).clone(), *kind, *noise);
                session.style.layer = Layer::Error;
                // The moved frames are evenly spaced, whatever the real ones are.
                self.intervals = self.intervals.take().or(session.settings.stages.prepare.dt.clone());
                session
                    .settings
                    .stages
                    .prepare
                    .dt
                    .iter_mut()
                    .for_each(|intervals| intervals.truncate(1));
                session.replace_scene("Moving the image", move || {
                    let middle = own.scene.middle();
                    Ok(Loaded::new(
                        own.source.clone(),
                        moved_by(middle, Flow::new(kind, middle.size(), 1), noise, 1),
                        None,
                    ))
                });
            }
            if let Some(own) = self.original.take_if(|_| ui.button("Back to my frames").clicked()) {
                session.style.layer = Layer::None;
                if let Some(intervals) = self.intervals.take() {
                    session.settings.stages.prepare.dt = Some(intervals);
                }
                session.replace_scene("Opening", || Ok(own));
            }
        });
        let Some(tracking) = session.tracking().cloned() else {
            return;
        };
        self.errors.take_if(|kept| !Arc::ptr_eq(&kept.0, &tracking));
        let Some(errors) = &self
            .errors
            .get_or_insert_with(|| (tracking.clone(), Errors::of(&tracking)))
            .1
        else {
            theme::note(
                ui,
                "Real frames have no known motion. Moving one of them gives a truth to measure against, on your own texture.",
            );
            return;
        };
        ui.columns(2, |columns| {
            theme::facts(&mut columns[0], "errors", &errors.rows());
            histogram(&mut columns[1], errors);
        });
    }
}

/// A tracker that is drawn to whole pixels has a hump at zero that the truth does not.
fn histogram(ui: &mut Ui, errors: &Errors) {
    let middle = |bin: usize| (bin as f64 + 0.5) / PHASE_BINS as f64 - 0.5;
    let [measured, truth] = errors.phases.map(|counts| {
        counts
            .into_iter()
            .enumerate()
            .map(move |(bin, count)| [middle(bin), count as f64])
    });
    let plot = theme::plot("phases")
        .legend(egui_plot::Legend::default())
        .x_axis_label("Sub-pixel part of each leg, px")
        .include_x(0.95)
        .include_y(0.0);
    plot.x_grid_spacer(theme::even_marks(0.25, 0.5))
        .x_axis_formatter(|mark, _| mark.value.to_string())
        .show_x(false)
        .show_y(false)
        .show(ui, |plot| {
            plot.bar_chart(
                BarChart::new(
                    "measured",
                    measured
                        .map(|[x, count]| Bar::new(x, count).width(0.9 / PHASE_BINS as f64))
                        .collect(),
                )
                .color(theme::series(0)),
            );
            plot.line(
                Line::new("true", truth.collect::<Vec<_>>())
                    .color(theme::series(1))
                    .width(1.5),
            );
        });
}
