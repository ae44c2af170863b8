//! The rows above the map: which frame and triplet it shows, and its tools.

use super::Map;
use crate::gui::Session;
use crate::gui::commands::{Command, Tool};
use egui::Ui;

impl Map {
    pub fn toolbar(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        let Some(loaded) = session.loaded.clone() else { return };
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let (shown, middle) = (
                self.shown_frame(&loaded, ui.input(|input| input.time)),
                loaded.scene.middle_index(),
            );
            for (n, frame) in loaded.scene.frames.iter().enumerate() {
                let name = ["t-1", "t0", "t+1"][n + 1 - middle];
                if ui
                    .selectable_label(n == shown, name)
                    .on_hover_text(&frame.name)
                    .clicked()
                {
                    (self.frame, self.is_blinking) = (Some(n), false);
                }
            }
            let tools = [
                (Command::Blink, self.is_blinking),
                (Command::Draw(Tool::Lasso), self.sketch.tool == Some(Tool::Lasso)),
                (
                    if session.marks.pinned.is_some() {
                        Command::Unpin
                    } else {
                        Command::Pin
                    },
                    session.marks.pinned.is_some(),
                ),
                (Command::SideBySide, self.is_split),
                (Command::Draw(Tool::Follow), self.sketch.tool == Some(Tool::Follow)),
                (Command::Nowcast, self.timeline.has_nowcast),
                (Command::Fit, false),
                (Command::ActualSize, false),
            ];
            commands.extend(
                tools
                    .into_iter()
                    .filter_map(|(command, is_on)| command.toggle(ui, is_on)),
            );
        });
        self.timeline.show(ui, session, commands);
    }
}
