//! The line that has been drawn on the map: the motion along it, and the size of a pixel from its length.

use crate::gui::Session;
use crate::gui::commands::{Command, Purpose, Tool};
use crate::gui::widgets::inputs::Number;
use crate::gui::widgets::{chart, theme};
use crate::pipeline::{Derived, Same, Tracking};
use crate::products::line::Line;
use crate::render::chart::{Chart, line};
use egui::Ui;
use std::sync::Arc;

const LENGTHS_M: std::ops::RangeInclusive<f64> = 1e-9..=1e8;
/// Where the known length starts, so that a typed number is in millimetres.
const USUAL_LENGTH_M: f64 = 0.01;

#[derive(Default)]
pub struct Profile(Derived<(Same<Tracking>, Line), Chart>);

impl Profile {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        tracking: &Arc<Tracking>,
        tool: Option<Tool>,
        commands: &mut Vec<Command>,
    ) -> Option<Chart> {
        let drawn = session.marks.line;
        ui.horizontal_wrapped(|ui| {
            commands.extend(Command::Draw(Tool::Line).toggle(ui, tool == Some(Tool::Line)));
            commands.extend(Command::Choose(Purpose::LineProfile).item(ui, drawn.is_some()));
        });
        let Some(drawn) = drawn else {
            theme::note(
                ui,
                "Click its two ends on the map, for the motion along it, or to give its known length.",
            );
            return None;
        };
        if tracking.scene.navigation().is_none() {
            ui.horizontal(|ui| calibration(ui, session, drawn));
        }
        let subject = (Same(tracking.clone()), drawn);
        let shown = self.0.follow(&mut session.live.workers, subject, |(tracking, drawn)| {
            line::profile(&tracking, drawn)
        })?;
        chart::fill(ui, shown);
        Some(shown.clone())
    }
}

fn calibration(ui: &mut Ui, session: &mut Session, drawn: Line) {
    let pixel_size = session.settings.stages.winds.pixel_size;
    let length = pixel_size.map_or(USUAL_LENGTH_M, |metres| metres * drawn.pixels());
    ui.label(format!("{:.1} px are", drawn.pixels()));
    let typed = Number::new(LENGTHS_M, length / 200.0)
        .suffix(" m")
        .in_figures(5)
        .show(ui, "Known length", length);
    let is_taken = pixel_size.is_none()
        && ui
            .button("Calibrate")
            .on_hover_text("Set the pixel size from this length")
            .clicked();
    if let Some(metres) = typed.or(is_taken.then_some(length)) {
        let outcome = session.settings.set("pixel_size", drawn.pixel_size(metres)).map(drop);
        session.checked(outcome);
    }
}
