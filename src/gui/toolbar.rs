//! The rows above the map: which frame and triplet, and how it is drawn.

use super::Session;
use super::commands::Command;
use super::map::Map;
use super::theme::{self, choice, variants};
use crate::render::{ColourMap, Layer};
use egui::Ui;
use std::time::{Duration, Instant};

const TRIPLET_TIME: Duration = Duration::from_millis(400);

pub fn show(ui: &mut Ui, session: &mut Session, map: &mut Map, commands: &mut Vec<Command>) {
    let Some(loaded) = session.loaded.clone() else { return };
    ui.horizontal_wrapped(|ui| {
        let (shown, middle) = (
            map.shown_frame(&loaded, ui.input(|input| input.time)),
            loaded.scene.middle_index(),
        );
        for (n, frame) in loaded.scene.frames.iter().enumerate() {
            if ui
                .selectable_label(n == shown, ["t-1", "t0", "t+1"][n + 1 - middle])
                .on_hover_text(&frame.name)
                .clicked()
            {
                (map.frame, map.is_blinking) = (Some(n), false);
            }
        }
        commands.extend(Command::Blink.toggle(ui, map.is_blinking));
        ui.separator();
        let mut layers: Vec<_> = variants::<Layer>().collect();
        layers.retain(|layer| layer.0 != Layer::Error || loaded.scene.truth.is_some());
        choice(ui, "Layer", &mut session.style.layer, layers).on_hover_text("A heatmap over the whole scene");
        egui::containers::menu::MenuButton::new("Display")
            .config(
                egui::containers::menu::MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside),
            )
            .ui(ui, |ui| display(ui, session, map));
        commands.extend(Command::ScoreMap.toggle(ui, map.is_picking_region || map.region.is_some()));
        ui.separator();
        commands.extend(
            [Command::Fit, Command::ActualSize]
                .into_iter()
                .filter_map(|command| command.toggle(ui, false)),
        );
    });
}

fn display(ui: &mut Ui, session: &mut Session, map: &mut Map) {
    let (style, Some(scale)) = (&mut session.style, map.image_scale.clone()) else {
        return;
    };
    fn row<T: PartialEq + Clone>(
        ui: &mut Ui,
        label: &str,
        current: &mut T,
        choices: impl Iterator<Item = (T, String)>,
    ) {
        ui.label(label);
        ui.horizontal(|ui| choices.for_each(|(value, name)| _ = ui.selectable_value(current, value, name)));
        ui.end_row();
    }
    egui::Grid::new("display").show(ui, |ui| {
        row(ui, "Vectors", &mut style.glyph, variants());
        row(ui, "Coloured by", &mut style.colour_by, variants());
        let maps = variants::<ColourMap>().map(|(map, name)| (Some(map), name));
        row(
            ui,
            "Colour map",
            &mut style.colour_map,
            [(None, "auto".into())].into_iter().chain(maps),
        );
        ui.label("Contrast");
        ui.horizontal(|ui| {
            let (mut range, speed) = (scale.range, ((scale.range[1] - scale.range[0]).abs() / 200.0).max(1e-9));
            range
                .iter_mut()
                .for_each(|end| _ = ui.add(egui::DragValue::new(end).speed(speed)));
            map.contrast = if ui.button("Auto").clicked() {
                None
            } else {
                Some(range).filter(|&range| range != scale.range).or(map.contrast)
            };
        });
    });
    ui.checkbox(&mut style.show_rejected, "Rejected targets");
    for (is_hidden, label) in [
        (&mut style.no_coastlines, "Coastlines (Natural Earth)"),
        (&mut style.no_graticule, "Latitude and longitude"),
    ] {
        let mut is_shown = !*is_hidden;
        ui.checkbox(&mut is_shown, label);
        *is_hidden = !is_shown;
    }
    theme::note(
        ui,
        "Barbs and quality need winds in m/s, and height an image in kelvin.",
    );
}

/// The place in a sequence.
#[derive(Default)]
pub struct Timeline {
    /// When the triplet last changed, while playing.
    pub playing: Option<Instant>,
    /// The triplet asked for, which is ahead of the one shown while it loads, or if it would not.
    wanted: Option<(usize, usize)>,
}

impl Timeline {
    fn place(&self, session: &Session) -> Option<(usize, usize)> {
        let (sequence, shown) = session.loaded.as_ref()?.sequence.as_ref()?;
        let wanted = self
            .wanted
            .filter(|wanted| wanted.0 == session.openings)
            .map_or(*shown, |wanted| wanted.1);
        Some((wanted, sequence.scene_count())).filter(|place| place.1 > 1)
    }

    fn go_to(&mut self, session: &mut Session, nth: usize) {
        self.wanted = Some((session.openings, nth));
        session.go_to_triplet(nth);
    }

    pub fn step(&mut self, session: &mut Session, by: isize) {
        if let Some((nth, count)) = self.place(session) {
            self.go_to(session, (nth as isize + by).rem_euclid(count as isize) as usize);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        let (Some((nth, count)), Some((sequence, _))) = (
            self.place(session),
            session.loaded.as_ref().and_then(|loaded| loaded.sequence.clone()),
        ) else {
            self.playing = None;
            return;
        };
        ui.horizontal(|ui| {
            commands.extend(Command::Play.toggle(ui, self.playing.is_some()));
            ui.spacing_mut().slider_width = (ui.available_width() - 170.0).max(60.0);
            let (mut number, left) = (nth + 1, ui.cursor().left());
            let slider = ui.add(egui::Slider::new(&mut number, 1..=count).text(format!("of {count} triplets")));
            let width = ui.spacing().slider_width - 14.0;
            for spoilt in (0..count).filter(|&n| sequence.spans_gap(n) || sequence.has_bad_frame(n)) {
                let x = left + 7.0 + width * spoilt as f32 / (count - 1) as f32;
                ui.painter()
                    .vline(x, slider.rect.y_range(), egui::Stroke::new(2.0, theme::bad(ui)));
            }
            if slider
                .on_hover_text("Red marks are triplets with a gap in time or a bad frame")
                .changed()
            {
                self.go_to(session, number - 1);
            }
        });
        if let Some(since) = self.playing {
            if since.elapsed() >= TRIPLET_TIME && session.live.workers.running().is_empty() {
                self.playing = Some(Instant::now());
                self.step(session, 1);
            }
            ui.ctx().request_repaint_after(Duration::from_millis(50));
        }
    }
}
