//! The controls for a model, a second channel and a cloud mask.

use crate::gui::commands::{Command, Purpose};
use crate::gui::session::Session;
use crate::gui::widgets::theme;
use crate::image::scene::Scene;

use egui::Ui;
use std::path::Path;

/// A button that loads a setting's files, or their names with a button that clears them.
pub fn files(ui: &mut Ui, session: &mut Session, purpose: Purpose, commands: &mut Vec<Command>) {
    let Some(field) = purpose.setting().and_then(|name| crate::settings::field(name).ok()) else {
        return;
    };
    let (key, value) = (&field.key, field.get(&session.settings));
    let words: Vec<&str> = value
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|word| word.as_str())
        .collect();
    let Some((first, rest)) = words.split_first() else {
        return commands.extend(Command::Choose(purpose).item(ui, true));
    };
    ui.horizontal(|ui| {
        if ui
            .small_button("Unload")
            .accessible_name(format!("Unload: {}", key.label))
            .clicked()
        {
            super::set(session, key, "off");
        }
        let more = if rest.is_empty() {
            String::new()
        } else {
            format!(" and {} more", rest.len())
        };
        let name = Path::new(first).file_name().unwrap_or_default().display();
        ui.add(egui::Label::new(format!("{}: {name}{more}", key.label)).truncate())
            .on_hover_text(words.join("\n"));
    });
}

/// It is chosen among the other images in the frames' files, or loaded from files of its own.
pub fn water_vapour(ui: &mut Ui, session: &mut Session, scene: &Scene, commands: &mut Vec<Command>) {
    let metadata = &scene.middle().metadata;
    if !scene.companions.water_vapour.is_empty() {
        theme::note(ui, "This scene brings its own water-vapour channel");
        return;
    }
    if session.settings.stages.sky.water_vapour.is_none() && !metadata.variables.is_empty() {
        let (others, mut chosen) = (
            metadata
                .variables
                .iter()
                .filter(|&name| Some(name) != metadata.channel.as_ref()),
            None,
        );
        let choices = [(None, "none".to_owned())]
            .into_iter()
            .chain(others.map(|name| (Some(name), name.clone())));
        ui.horizontal(|ui| theme::choice(ui, "Water vapour", &mut chosen, choices));
        chosen
            .into_iter()
            .for_each(|name| super::set(session, super::key("water_vapour"), name.as_str()));
    }
    files(ui, session, Purpose::WaterVapour, commands);
}
