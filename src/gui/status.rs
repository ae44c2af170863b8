//! The bottom line, and the banners above the map.

use super::Session;
use super::commands::Command;
use super::inspector::place_text;
use super::map::Map;
use super::session::Notice;
use super::theme;
use egui::Ui;
use std::time::Duration;

/// Work shorter than this would only flicker.
const NOTICEABLE: Duration = Duration::from_millis(200);

pub fn show(ui: &mut Ui, session: &mut Session, map: &Map, commands: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        ui.set_height(20.0);
        ui.label(under_pointer(session, map, ui.input(|input| input.time)).unwrap_or_default());
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            match session.live.workers.running().first() {
                Some((progress, started)) if started.elapsed() > NOTICEABLE => {
                    commands.extend(Command::Cancel.toggle(ui, false));
                    ui.add(
                        egui::ProgressBar::new(progress.fraction())
                            .desired_width(140.0)
                            .desired_height(8.0),
                    );
                    ui.label(progress.note());
                }
                Some(_) => _ = ui.weak("Working"),
                None if session.is_up_to_date() => _ = ui.colored_label(theme::good(ui), "Up to date"),
                None if session.loaded.as_ref().is_some_and(|loaded| !loaded.spans_gap()) => {
                    if ui.button("Search again").clicked() {
                        session.live.search_again();
                    }
                    ui.colored_label(ui.visuals().warn_fg_color, "Not up to date");
                }
                None => {}
            }
            if let Some(tracking) = session.tracking() {
                let (timings, count) = (&tracking.run.timings, tracking.targets().count());
                ui.separator();
                ui.weak(format!(
                    "{count} targets, searched in {:.2} ms (one run, {})",
                    timings.search_ms,
                    timings.clock.label()
                ));
            }
            if let Some(Notice::Done(text)) = &session.notice {
                ui.separator();
                ui.add(egui::Label::new(text).truncate());
            }
        });
    });
}

fn under_pointer(session: &Session, map: &Map, time: f64) -> Option<String> {
    let (loaded, position) = (session.loaded.as_ref()?, map.pointer?);
    let (frame, [x, y]) = (
        &loaded.scene.frames[map.shown_frame(loaded, time)],
        position.map(|at| at.round() as isize),
    );
    (x as usize)
        .checked_sub(frame.raster.width())
        .or((y as usize).checked_sub(frame.raster.height()))
        .is_none()
        .then_some(())?;
    let (value, units) = (
        frame.raster.at(x, y),
        frame
            .metadata
            .units
            .as_deref()
            .filter(|&units| units != "1")
            .unwrap_or_default(),
    );
    let mut parts = vec![
        format!("x {x}  y {y}"),
        if value.is_nan() {
            "missing".into()
        } else {
            format!("{} {units}", format!("{value:.5e}").parse().unwrap_or(value))
        },
    ];
    parts.extend(
        loaded
            .scene
            .navigation()
            .and_then(|navigation| navigation.locate(position))
            .map(|place| place_text(place.lat, place.lon)),
    );
    parts.extend(map.fields().find_map(|field| {
        Some(format!(
            "{}: {}",
            field.scale.title,
            crate::render::short(field.at(position)?)
        ))
    }));
    Some(parts.join("     "))
}

pub fn banners(ui: &mut Ui, session: &mut Session) {
    let trouble = match &session.notice {
        Some(Notice::Failed(error)) => Some((error.to_string(), theme::bad(ui))),
        Some(Notice::Warning(text)) => Some((text.clone(), ui.visuals().warn_fg_color)),
        _ => None,
    };
    if let Some((text, colour)) = trouble {
        ui.horizontal_top(|ui| {
            session.notice.take_if(|_| ui.button("Dismiss").clicked());
            ui.add(egui::Label::new(egui::RichText::new(text).color(colour)).wrap());
        });
    }
    let mut warnings = session
        .tracking()
        .map(|tracking| tracking.warnings())
        .unwrap_or_default();
    warnings.extend(
        session
            .loaded
            .iter()
            .filter(|loaded| loaded.spans_gap())
            .map(|_| "These frames span a gap in time, so they are not tracked".into()),
    );
    let sequence = session.loaded.as_ref().and_then(|loaded| loaded.sequence.as_ref());
    let notes = sequence.iter().flat_map(|(sequence, _)| &sequence.notes);
    warnings.extend(
        notes
            .filter(|note| !warnings.contains(note))
            .cloned()
            .collect::<Vec<_>>(),
    );
    warnings.extend(
        session
            .tracking()
            .iter()
            .flat_map(|tracking| session.style.unmet_by(tracking)),
    );
    if let Some((first, rest)) = warnings.split_first() {
        let more = if rest.is_empty() {
            String::new()
        } else {
            format!(" (and {} more)", rest.len())
        };
        ui.colored_label(ui.visuals().warn_fg_color, format!("{first}{more}"))
            .on_hover_text(warnings.join("\n"));
    }
}
