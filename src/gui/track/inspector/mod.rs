//! The selected target: its wind, its correlation surfaces, its patches, and each test that it met.

mod drivers;
mod pictures;
mod readings;

use crate::gui::map::reading::place_text;
use crate::gui::widgets::{chart, theme};
use crate::gui::{Session, actions};
use crate::pipeline::{Derived, Same, Tracking};
use egui::Ui;
use pictures::Pictures;
use std::sync::Arc;

/// From this width the legs are side by side.
const WIDE: f32 = 560.0;
/// What a surface's axes take of its width.
const AXIS_WIDTH: f32 = 26.0;

#[derive(Default)]
pub struct Inspector {
    pictures: Derived<(Same<Tracking>, usize), Arc<Pictures>>,
    /// Which of a box's layers the readings are of.
    layer: usize,
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some((tracking, position)) = session.tracking().cloned().zip(session.marks.selected) else {
            return;
        };
        let (context, subject) = (
            ui.ctx().clone(),
            (Same(tracking.clone()), tracking.targets().nearest(position)),
        );
        let make =
            move |(tracking, target): (Same<Tracking>, usize)| Arc::new(Pictures::of(&context, tracking.0, target));
        let Some(pictures) = self.pictures.follow(&mut session.live.workers, subject, make).cloned() else {
            return;
        };

        // The numbers are of the same result as the pictures, which may be a moment behind.
        let (tracking, target) = (&pictures.tracking, pictures.target);
        let layers: Vec<usize> = tracking.rows().legs.rows_of(target).collect();
        self.layer = self.layer.min(layers.len() - 1);
        let (row, room) = (layers[self.layer], ui.available_height());
        let (vector, [x, y]) = (&tracking.rows().row(row), tracking.targets().centre(target));
        theme::scrolled(ui, |ui| {
            ui.horizontal(|ui| {
                ui.strong(format!("Target {x}, {y}"));
                ui.weak(
                    vector
                        .lat
                        .zip(vector.lon)
                        .map(|(lat, lon)| place_text(lat.into(), lon.into()))
                        .unwrap_or_default(),
                );
            });
            readings::facts(ui, vector, tracking.speed_unit());
            ui.separator();
            if let Some(drivers) = &pictures.drivers {
                drivers.show(ui, tracking, &mut self.layer);
                theme::note(
                    ui,
                    "The surfaces below are of the whole box, with the first layer's answer.",
                );
                ui.separator();
            }
            surfaces(ui, &pictures, room);
            if session.asked.button(ui, actions::EXPORT_SURFACES, true) {
                session.export_charts(pictures.figure());
            }
            ui.separator();
            pictures.show_cuts(ui);
            pictures.show_patches(ui);
            ui.separator();
            readings::checks(ui, tracking, row, vector);
        });
    }
}

/// Each is as large as the pane allows.
fn surfaces(ui: &mut Ui, pictures: &Pictures, room: f32) {
    let across = if ui.available_width() < WIDE {
        1
    } else {
        pictures.charts.len()
    };
    for (row, charts) in pictures.charts.chunks(across).enumerate() {
        ui.columns(across, |columns| {
            for (column, (ui, surface)) in columns.iter_mut().zip(charts).enumerate() {
                let mut surface = surface.clone();
                // One above another, they share the first one's key and the last one's scale.
                surface.key.retain(|_| row == 0);
                surface
                    .scale
                    .take_if(|_| across == 1 && row + column + 1 < pictures.charts.len());
                ui.strong(&surface.title);
                let width = ui.available_width();
                let margins: f32 = surface.margins(width, 1.0).iter().sum();
                chart::show(
                    ui,
                    &surface,
                    egui::vec2(width, (width - AXIS_WIDTH).min(0.7 * room) + margins),
                );
            }
        });
    }
}
