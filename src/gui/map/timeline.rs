//! The place in a sequence, or in the nowcast that follows it, and playing those.

use crate::gui::Session;
use crate::gui::commands::Command;
use crate::gui::on_engine::OnEngine;
use crate::gui::widgets::painter::colour;
use crate::gui::widgets::theme;
use crate::image::frame::Frame;
use crate::jobs::nowcast::{Nowcast, USUAL_STEPS};
use crate::pipeline::{Same, Tracking};
use crate::render::{Mipmap, Rgba};
use egui::Ui;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub const NOWCAST_COLOUR: Rgba = [255, 165, 40, 255];
const TRIPLET_TIME: Duration = Duration::from_millis(400);
/// From each end of a slider to the middle of its handle.
const HANDLE: f32 = 7.0;

pub type Forecast = (Arc<Frame>, Arc<Mipmap>);

#[derive(Default)]
pub struct Timeline {
    /// When the place last changed, while playing.
    pub playing: Option<Instant>,
    /// Whether it goes on past the last triplet.
    pub has_nowcast: bool,
    /// The place asked for, which is ahead of the one shown while it loads, or if it would not.
    wanted: Option<usize>,
    nowcast: OnEngine<Same<Tracking>, Vec<Forecast>>,
}

/// The triplet that is loaded, and how many there are.
fn triplets(session: &Session) -> (usize, usize) {
    let sequence = session.loaded.as_ref().and_then(|loaded| loaded.sequence.as_ref());
    sequence.map_or((0, 1), |(sequence, shown)| (*shown, sequence.scene_count()))
}

impl Timeline {
    fn place(&self, session: &Session) -> Option<(usize, usize)> {
        let (shown, observed) = triplets(session);
        let count = observed + if self.has_nowcast { USUAL_STEPS } else { 0 };
        (count > 1).then(|| (self.wanted.unwrap_or(shown).min(count - 1), count))
    }

    /// The nowcast's step, from 0, once its triplet is the one that is loaded.
    pub fn lead(&self, session: &Session) -> Option<usize> {
        let (shown, observed) = triplets(session);
        self.place(session)?
            .0
            .checked_sub(observed)
            .filter(|_| shown + 1 == observed)
    }

    /// What to show in place of the frames.
    pub fn forecast(&self, session: &Session) -> Option<&Forecast> {
        let (tracking, frames) = self.nowcast.value()?;
        frames
            .get(self.lead(session)?)
            .filter(|_| session.scene().is_some_and(|scene| scene.is_same_as(&tracking.scene)))
    }

    fn go_to(&mut self, session: &mut Session, nth: usize) {
        let last = triplets(session).1 - 1;
        let before = self.wanted.replace(nth).unwrap_or(triplets(session).0);
        if nth.min(last) != before.min(last) {
            session.go_to_triplet(nth.min(last));
        }
    }

    pub fn toggle_nowcast(&mut self, session: &mut Session) {
        self.has_nowcast ^= true;
        match self.has_nowcast {
            true => self.go_to(session, triplets(session).1),
            false => self.nowcast = OnEngine::default(),
        }
    }

    pub fn step(&mut self, session: &mut Session, by: isize) {
        if let Some((nth, count)) = self.place(session) {
            self.go_to(session, (nth as isize + by).rem_euclid(count as isize) as usize);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        let Some((nth, count)) = self.place(session) else {
            return;
        };
        let sequence = session
            .loaded
            .as_ref()
            .and_then(|loaded| Some(loaded.sequence.as_ref()?.0.clone()));
        let (observed, noun) = (
            triplets(session).1,
            sequence.as_ref().map_or("triplet", |it| it.scene_noun()),
        );
        ui.horizontal(|ui| {
            commands.extend(Command::Play.toggle(ui, self.playing.is_some()));
            ui.spacing_mut().slider_width = (ui.available_width() - 170.0).max(60.0);
            let (mut number, left) = (nth + 1, ui.cursor().left());
            let text = match (nth + 1).saturating_sub(observed) {
                0 => format!("of {observed} {noun}s"),
                step => format!("nowcast step {step}"),
            };
            let slider = ui.add(egui::Slider::new(&mut number, 1..=count).text(text));
            let width = ui.spacing().slider_width - 2.0 * HANDLE;
            let x_of = |place: f32| left + HANDLE + width * place / (count - 1) as f32;
            let is_spoilt = |&n: &usize| {
                sequence
                    .as_ref()
                    .is_some_and(|it| it.spans_gap(n) || it.has_bad_frame(n))
            };
            for spoilt in (0..observed).filter(is_spoilt) {
                ui.painter().vline(
                    x_of(spoilt as f32),
                    slider.rect.y_range(),
                    egui::Stroke::new(2.0, theme::bad(ui)),
                );
            }
            if self.has_nowcast {
                let ahead = x_of(observed as f32 - 0.5)..=x_of((count - 1) as f32) + HANDLE;
                ui.painter().hline(
                    ahead,
                    slider.rect.bottom(),
                    egui::Stroke::new(3.0, colour(NOWCAST_COLOUR)),
                );
            }
            let about = "Red marks are triplets with a gap in time or a bad frame. Orange is the nowcast";
            if slider.on_hover_text(about).changed() {
                self.go_to(session, number - 1);
            }
        });
    }

    pub fn tick(&mut self, context: &egui::Context, session: &mut Session) {
        let is_last = triplets(session).0 + 1 == triplets(session).1;
        let source = session
            .tracking()
            .filter(|_| self.has_nowcast && is_last && session.is_up_to_date())
            .cloned()
            .map(Same);
        // Work under way is collected even after the place has moved on.
        if let Some(tracking) = source.or(self.nowcast.asked().cloned()) {
            self.nowcast.follow(
                session,
                "Making the nowcast",
                tracking,
                |tracking, tracker, progress| {
                    let frames = Nowcast::new(tracker, &tracking, USUAL_STEPS, progress)?.frames;
                    Ok(frames
                        .into_iter()
                        .map(|frame| (frame.clone(), Mipmap::of(frame).into()))
                        .collect())
                },
            );
        }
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
