//! The place in a sequence, and playing it.

use crate::gui::Session;
use crate::gui::commands::Command;
use crate::gui::widgets::theme;
use egui::Ui;
use std::time::{Duration, Instant};

const TRIPLET_TIME: Duration = Duration::from_millis(400);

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
    }

    pub fn tick(&mut self, context: &egui::Context, session: &mut Session) {
        self.playing = self.playing.filter(|_| self.place(session).is_some());
        if let Some(since) = self.playing {
            if since.elapsed() >= TRIPLET_TIME && session.live.workers.running().is_empty() {
                self.playing = Some(Instant::now());
                self.step(session, 1);
            }
            context.request_repaint_after(Duration::from_millis(50));
        }
    }
}
