//! The features that have been clicked, followed on through the sequence.

use crate::gui::Session;
use crate::gui::on_engine::OnEngine;
use crate::gui::widgets::painter::Screen;
use crate::jobs::trace::Trace;
use crate::products::tracks::Track;
use crate::render::{Rgba, Strokes, View};
use crate::settings::Settings;

const INK: Rgba = [255, 235, 60, 255];
const HALO: Rgba = [0, 0, 0, 170];

/// A frame's place in the sequence, and positions in it.
type Starts = (usize, Vec<[f32; 2]>);

#[derive(Default)]
pub struct Followed {
    starts: Option<Starts>,
    tracks: OnEngine<(Starts, Settings), Vec<Track>>,
}

impl Followed {
    /// Features of another frame are let go.
    pub fn add(&mut self, frame: usize, position: [f64; 2]) {
        self.starts.take_if(|starts| starts.0 != frame);
        self.starts
            .get_or_insert((frame, Vec::new()))
            .1
            .push(position.map(|at| at as f32));
    }

    /// Returns whether there were any.
    pub fn clear(&mut self) -> bool {
        std::mem::take(self).starts.is_some()
    }

    pub fn tracks(&self) -> &[Track] {
        self.tracks.value().map_or(&[], |(_, tracks)| tracks)
    }

    pub fn update(&mut self, session: &mut Session) {
        let Some((starts, loaded)) = self.starts.clone().zip(session.loaded.as_ref()) else {
            return;
        };
        let (footage, wanted) = (loaded.footage(), (starts, session.settings.clone()));
        self.tracks.follow(
            session,
            "Following",
            wanted,
            move |((first, starts), settings), tracker, progress| {
                Trace {
                    footage: &footage,
                    settings: &settings,
                    first,
                    starts: &starts,
                }
                .run(tracker, progress)
            },
        );
    }

    /// Each is ringed where it is in the frame that is shown.
    pub fn draw(&self, screen: &mut Screen, view: &View, shown: usize) {
        for track in self.tracks() {
            let points: Vec<_> = track
                .points
                .iter()
                .map(|point| view.screen_from_image(point.position.map(f64::from)))
                .collect();
            screen.line(&points, 4.0, HALO);
            screen.line(&points, 2.0, INK);
            for (point, at) in track.points.iter().zip(points) {
                screen.ring(at, if point.frame == shown { 7.0 } else { 2.0 }, INK);
            }
        }
    }

    /// Of the latest.
    pub fn caption(&self) -> Option<String> {
        let Track { points, end } = self.tracks().last()?;
        let (first, last) = (points[0].frame + 1, points[points.len() - 1].frame + 1);
        let how_far = if first == last {
            format!("Not followed from frame {first}")
        } else {
            format!("Followed from frame {first} to {last}")
        };
        Some(format!("{how_far}: {}. Esc clears", end.name().replace('_', " ")))
    }
}
