//! Test on my image: the loaded frame, moved by a known flow and tracked with the present settings.

use crate::gui::loading::Loaded;
use crate::gui::widgets::inputs::Number;
use crate::gui::widgets::{chart, theme};
use crate::gui::{Session, actions};
use crate::lab::known_motion::{Errors, usual_noise};
use crate::lab::simulated::{Flow, FlowKind, moved_by};
use crate::pipeline::{Derived, Same, Tracking};
use crate::render::Layer;
use crate::render::chart::{Chart, targets};
use egui::Ui;
use std::sync::Arc;

const CHART_HEIGHT: f32 = 170.0;

#[derive(Default)]
pub struct Accuracy {
    kind: Option<FlowKind>,
    noise: Option<f32>,
    /// What to go back to.
    original: Option<Loaded>,
    intervals: Option<Vec<f64>>,
    /// A model and other channels are of the real frames, and wait for them.
    ancillary: Option<crate::sky::Ancillary>,
    openings: usize,
    errors: Derived<Same<Tracking>, Option<Errors>>,
}

impl Accuracy {
    /// Returns the chart that it shows.
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, tracking: &Arc<Tracking>) -> Option<Chart> {
        if self.openings != session.openings {
            *self = Self {
                kind: self.kind,
                openings: session.openings,
                ..Self::default()
            };
        }
        let own = self.original.clone().or(session.loaded.clone())?;
        let (kind, noise) = (
            self.kind.get_or_insert(FlowKind::Vortex),
            self.noise.get_or_insert_with(|| usual_noise(own.scene.middle())),
        );
        ui.horizontal(|ui| {
            theme::choice(ui, "Flow", kind, theme::variants());
            ui.label("Noise")
                .on_hover_text("A standard deviation, in the image's units");
            let field = Number::new(0.0..=f32::MAX.into(), (f64::from(*noise) / 50.0).max(1e-4)).in_figures(3);
            *noise = field
                .show(ui, "Noise", (*noise).into())
                .map_or(*noise, |noise| noise as f32);
        });
        let (kind, noise) = (*kind, *noise);
        ui.horizontal_wrapped(|ui| {
            if session.asked.button(ui, actions::TEST_ON_MY_IMAGE, true) {
                self.start(session, own, kind, noise);
            }
            if let Some(own) = self
                .original
                .take_if(|_| session.asked.button(ui, actions::BACK_TO_MY_FRAMES, true))
            {
                session.style.show(Layer::Error, false);
                if let Some(intervals) = self.intervals.take() {
                    session.settings.stages.prepare.dt = Some(intervals);
                }
                session.settings.stages.sky = self.ancillary.take().unwrap_or_default();
                session.replace_scene("Opening", || Ok(own));
            }
        });

        let errors = self
            .errors
            .follow(&mut session.live.workers, Same(tracking.clone()), |tracking| {
                Errors::of(&tracking)
            })?;
        let Some(errors) = errors else {
            theme::note(
                ui,
                "Real frames have no known motion. Moving one of them gives a truth to measure against, on your own texture.",
            );
            return None;
        };
        theme::facts(ui, "errors", &errors.rows());
        let phases = targets::phases(errors);
        chart::show(ui, &phases, egui::vec2(ui.available_width(), CHART_HEIGHT));
        Some(phases)
    }

    fn start(&mut self, session: &mut Session, own: Loaded, kind: FlowKind, noise: f32) {
        self.original = Some(own.clone());
        session.style.show(Layer::Error, true);
        // The moved frames are evenly spaced, whatever the real ones are.
        self.ancillary
            .get_or_insert(std::mem::take(&mut session.settings.stages.sky));
        let dt = &mut session.settings.stages.prepare.dt;
        self.intervals = self.intervals.take().or(dt.clone());
        dt.iter_mut().for_each(|intervals| intervals.truncate(1));
        session.replace_scene("Moving the image", move || {
            let middle = own.scene.middle();
            Ok(Loaded::new(
                own.source.clone(),
                moved_by(middle, Flow::new(kind, middle.size(), 1), noise, 1),
                None,
            ))
        });
    }
}
