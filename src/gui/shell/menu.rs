//! The top bar: menus, the workspaces, what is open, and the engine.

use crate::base::named::Named;
use crate::export::Format;
use crate::gui::commands::{Command, Purpose};
use crate::gui::memory::Memory;
use crate::gui::workspace::Workspace;
use crate::gui::{Session, Source, settings};
use crate::image::reading::ReadOptions;
use crate::lab::simulated::BuiltIn;
use crate::pipeline::Measure;
use crate::settings::presets::PRESETS;
use egui::{Label, RichText, Ui};

/// The most of the bar that the name of the device may take.
const DEVICE_SHARE: f32 = 0.3;

pub fn show(ui: &mut Ui, session: &mut Session, memory: &Memory, commands: &mut Vec<Command>) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.set_height(24.0);
        ui.menu_button("Open", |ui| open(ui, session, memory, commands));
        ui.menu_button("Frames", |ui| frames(ui, session, commands));
        ui.menu_button("Preset", |ui| presets(ui, commands));
        ui.menu_button("Export", |ui| export(ui, session, commands));
        ui.menu_button("View", |ui| view(ui, memory.workspace, commands));
        ui.menu_button("Help", |ui| {
            items(ui, commands, true, &[Command::Palette, Command::Shortcuts])
        });
        ui.separator();
        ui.scope(|ui| {
            ui.spacing_mut().button_padding = egui::vec2(13.0, 3.0);
            for &workspace in Workspace::OFFERED {
                commands.extend(Command::Go(workspace).toggle(ui, workspace == memory.workspace));
            }
        });
        ui.separator();
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            settings::engine(ui, session);
            let device = session
                .tracking()
                .map(|tracking| tracking.run.engine_label())
                .unwrap_or_default();
            let room = egui::vec2(DEVICE_SHARE * ui.available_width(), ui.available_height());
            ui.allocate_ui(room, |ui| ui.add(Label::new(RichText::new(device).weak()).truncate()));
            let title = session.scene().map(|scene| scene.title()).unwrap_or_default();
            ui.centered_and_justified(|ui| ui.add(Label::new(RichText::new(title).strong()).truncate()));
        });
    });
}

fn presets(ui: &mut Ui, commands: &mut Vec<Command>) {
    for preset in PRESETS {
        commands.extend(
            ui.button(preset.name)
                .on_hover_text(preset.description())
                .clicked()
                .then_some(Command::Preset(preset.name)),
        );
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
}

fn view(ui: &mut Ui, workspace: Workspace, commands: &mut Vec<Command>) {
    items(
        ui,
        commands,
        true,
        &workspace.panes().map(Command::Fill).collect::<Vec<_>>(),
    );
    items(ui, commands, true, &[Command::ResetLayout]);
    ui.separator();
    items(
        ui,
        commands,
        true,
        &[Command::Fit, Command::ZoomIn, Command::ZoomOut, Command::Theme],
    );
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
    items(
        ui,
        commands,
        true,
        &[BuiltIn::Cyclone, BuiltIn::Layers, BuiltIn::Headline].map(Command::Simulate),
    );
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
fn frames(ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
    let Some(loaded) = session.loaded.clone() else { return };
    let (first, can_reorder) = (
        loaded.sequence.as_ref().map_or(0, |(_, nth)| *nth),
        loaded.order().is_some(),
    );
    for (place, frame) in (loaded.first_frame()..).zip(&loaded.scene.frames) {
        ui.horizontal(|ui| {
            if can_reorder
                && ui
                    .add_enabled(place > 0, egui::Button::new("Earlier").frame(true))
                    .clicked()
            {
                session.reorder(|paths| paths.swap(place, place - 1));
            }
            ui.add(Label::new(format!("{}. {}", place + 1, frame.name)).extend());
        });
    }
    if can_reorder {
        items(ui, commands, true, &[Command::ReverseFrames]);
    }
    let Source::Files(opened, options) = &loaded.source else {
        return;
    };
    let mut pairs = options.pairs;
    let is_long = loaded.footage().count() > 3;
    if is_long
        && ui
            .checkbox(&mut pairs, "Take them in pairs")
            .on_hover_text("A-B and C-D, as a PIV camera gives them")
            .changed()
    {
        session.open(
            Source::Files(
                opened.clone(),
                ReadOptions {
                    pairs,
                    ..options.clone()
                },
            ),
            0,
        );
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
                    ReadOptions {
                        variable: Some(name.clone()),
                        ..options.clone()
                    },
                ),
                first,
            );
        }
    });
}

fn export(ui: &mut Ui, session: &Session, commands: &mut Vec<Command>) {
    let (has_result, choose) = (session.tracking().is_some(), Command::Choose);
    items(
        ui,
        commands,
        has_result,
        &[Format::Json, Format::Csv, Format::Netcdf, Format::Vtk]
            .map(Purpose::Export)
            .map(choose),
    );
    items(
        ui,
        commands,
        has_result && session.scene().is_some_and(|scene| scene.navigation().is_some()),
        &[Format::Geojson, Format::Bufr].map(Purpose::Export).map(choose),
    );
    ui.separator();
    items(
        ui,
        commands,
        has_result,
        &[Measure::Score, Measure::Ratio, Measure::Displacement]
            .map(Purpose::Heatmap)
            .map(choose),
    );
    items(
        ui,
        commands,
        has_result,
        &[Purpose::Field, Purpose::Nowcast, Purpose::Tracks].map(choose),
    );
    ui.separator();
    items(
        ui,
        commands,
        has_result,
        &[Command::MapFigure, choose(Purpose::Screenshot)],
    );
    let is_sequence = session
        .loaded
        .as_ref()
        .and_then(|loaded| loaded.sequence.as_ref())
        .is_some_and(|(sequence, _)| sequence.scene_count() > 1);
    items(ui, commands, is_sequence, &[choose(Purpose::Animation)]);
}
