//! The top bar: menus, what is open, and the engine.

use super::commands::{Command, Purpose};
use super::memory::Memory;
use super::{Session, Source, controls};
use crate::export::Format;
use crate::lab::simulated::{BuiltIn, HEADLINE_SIDE};
use crate::render::figure;
use crate::settings::presets::PRESETS;
use egui::Ui;
use std::path::Path;

pub fn show(
    ui: &mut Ui,
    session: &mut Session,
    memory: &Memory,
    figure_size: &mut [usize; 2],
    commands: &mut Vec<Command>,
) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.menu_button("Open", |ui| open(ui, session, memory, commands));
        ui.menu_button("Frames", |ui| frames(ui, session));
        ui.menu_button("Preset", |ui| {
            for preset in PRESETS {
                if ui.button(preset.name).on_hover_text(preset.description()).clicked() {
                    let loaded = session.settings.load(Path::new(preset.name));
                    session.checked(loaded);
                }
            }
            ui.separator();
            items(
                ui,
                commands,
                true,
                &[
                    Command::Choose(Purpose::LoadPreset),
                    Command::Choose(Purpose::SavePreset),
                    Command::Undo,
                    Command::Redo,
                ],
            );
        });
        ui.menu_button("Export", |ui| export(ui, session, figure_size, commands));
        ui.menu_button("Help", |ui| {
            items(ui, commands, true, &[Command::Shortcuts, Command::Theme])
        });
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.weak(
                session
                    .tracking()
                    .map(|tracking| tracking.run.engine_label())
                    .unwrap_or_default(),
            );
            ui.allocate_ui_with_layout(
                egui::vec2(125.0, 18.0),
                egui::Layout::left_to_right(egui::Align::Center),
                |ui| controls::engine(ui, session),
            );
            let title = session
                .scene()
                .map(crate::image::scene::Scene::title)
                .unwrap_or_default();
            ui.centered_and_justified(|ui| ui.add(egui::Label::new(egui::RichText::new(title).strong()).truncate()));
        });
    });
}

fn items(ui: &mut Ui, commands: &mut Vec<Command>, are_enabled: bool, listed: &[Command]) {
    commands.extend(listed.iter().filter_map(|command| command.item(ui, are_enabled)));
}

fn open(ui: &mut Ui, session: &mut Session, memory: &Memory, commands: &mut Vec<Command>) {
    items(
        ui,
        commands,
        true,
        &[
            Command::Choose(Purpose::Frames),
            Command::Choose(Purpose::Folder),
            Command::OpenByPath,
            Command::Download,
        ],
    );
    ui.separator();
    for (scene, label) in [
        (BuiltIn::Cyclone, "Simulated cyclone"),
        (BuiltIn::Headline, "Simulated benchmark scene, 2748 px"),
    ] {
        if ui.button(label).clicked() {
            session.open(Source::BuiltIn(scene, HEADLINE_SIDE, 1), 0);
        }
    }
    if !memory.recent.is_empty() {
        ui.separator();
        ui.weak("Recent");
    }
    for recent in &memory.recent {
        let Some((first, rest)) = recent.paths.split_first() else {
            continue;
        };
        let more = if rest.is_empty() {
            String::new()
        } else {
            format!(" and {} more", rest.len())
        };
        if ui
            .button(format!("{}{more}", first.file_name().unwrap_or_default().display()))
            .on_hover_text(first.display().to_string())
            .clicked()
        {
            session.open(Source::Files(recent.paths.clone(), recent.reading.clone()), 0);
        }
    }
}

/// The order of the frames, which can be changed if they have no times, and the images that their files hold.
fn frames(ui: &mut Ui, session: &mut Session) {
    let Some(loaded) = session.loaded.clone() else { return };
    let (entries, first) = loaded
        .sequence
        .as_ref()
        .map(|(sequence, nth)| (&sequence.entries[..], *nth))
        .unwrap_or_default();
    let mut paths: Vec<_> = entries.iter().map(|entry| entry.paths[0].clone()).collect();
    let can_reorder =
        !entries.is_empty() && loaded.scene.intervals().is_none() && paths.windows(2).all(|pair| pair[0] != pair[1]);
    let mut is_reordered = false;
    for (n, frame) in loaded.scene.frames.iter().enumerate() {
        ui.horizontal(|ui| {
            if can_reorder
                && ui
                    .add_enabled(first + n > 0, egui::Button::new("Earlier").frame(true))
                    .clicked()
            {
                paths.swap(first + n, first + n - 1);
                is_reordered = true;
            }
            ui.add(egui::Label::new(format!("{}. {}", first + n + 1, frame.name)).extend());
        });
    }
    if can_reorder && ui.button("Reverse the order").clicked() {
        paths.reverse();
        is_reordered = true;
    }
    let Source::Files(opened, options) = &loaded.source else {
        return;
    };
    if is_reordered {
        session.open(Source::Files(paths, options.clone()), first);
    }
    let variables = &loaded.scene.middle().metadata.variables;
    if !variables.is_empty() {
        ui.separator();
        ui.weak("Images in these files");
    }
    egui::ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
        if let Some(name) = variables
            .iter()
            .filter(|name| {
                ui.selectable_label(options.variable.as_ref() == Some(name), *name)
                    .clicked()
            })
            .last()
        {
            session.open(
                Source::Files(
                    opened.clone(),
                    crate::image::reading::ReadOptions {
                        variable: Some(name.clone()),
                        ..options.clone()
                    },
                ),
                first,
            );
        }
    });
}

fn export(ui: &mut Ui, session: &Session, figure_size: &mut [usize; 2], commands: &mut Vec<Command>) {
    let (has_result, choose) = (session.tracking().is_some(), Command::Choose);
    items(
        ui,
        commands,
        has_result,
        &[Format::Json, Format::Csv, Format::Netcdf]
            .map(Purpose::Export)
            .map(choose),
    );
    items(
        ui,
        commands,
        has_result && session.scene().is_some_and(|scene| scene.navigation().is_some()),
        &[choose(Purpose::Export(Format::Geojson))],
    );
    ui.separator();
    items(ui, commands, has_result, &[choose(Purpose::Figure)]);
    ui.horizontal(|ui| {
        ui.weak("  of");
        figure_size
            .iter_mut()
            .for_each(|side| _ = ui.add(egui::DragValue::new(side).range(figure::SIDES).suffix(" px")));
    });
    items(ui, commands, has_result, &[choose(Purpose::Screenshot)]);
    let is_sequence = session
        .loaded
        .as_ref()
        .and_then(|loaded| loaded.sequence.as_ref())
        .is_some_and(|(sequence, _)| sequence.scene_count() > 1);
    items(ui, commands, is_sequence, &[choose(Purpose::Animation)]);
}
