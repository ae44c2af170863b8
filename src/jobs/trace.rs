//! Follows features through a sequence, a pair of frames at a time.

use super::footage::Footage;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::image::frame::Frame;
use crate::pipeline::Tracker;
use crate::products::dense::FieldWinds;
use crate::products::tracks::{End, Point, Track, follow, new_features};
use crate::settings::Settings;
use std::collections::HashSet;

pub struct Trace<'a> {
    pub footage: &'a Footage,
    pub settings: &'a Settings,
    /// The frame to begin at.
    pub first: usize,
    /// Positions in it. With none, a track starts from every accepted target that no other is near, in every frame.
    pub starts: &'a [[f32; 2]],
}

fn point(index: usize, frame: &Frame, position: [f32; 2]) -> Point {
    let place = frame
        .metadata
        .navigation
        .as_ref()
        .and_then(|navigation| navigation.locate(position.map(f64::from)));
    Point {
        frame: index,
        time: frame.metadata.time,
        position,
        place,
        wind: None,
    }
}

fn last_position(track: &Track) -> [f32; 2] {
    track.points[track.points.len() - 1].position
}

impl Trace<'_> {
    /// Warnings are announced, each once.
    pub fn run(&self, tracker: &mut Tracker, progress: &Progress) -> Result<Vec<Track>> {
        let start = |index: usize, frame: &Frame, position| Track {
            points: vec![point(index, frame, position)],
            end: End::OfSequence,
        };
        let mut tracks = Vec::new();
        for &position in self.starts {
            tracks.push(start(self.first, &*self.footage.frame(self.first)?, position));
        }
        let (mut live, mut warned): (Vec<usize>, _) = ((0..tracks.len()).collect(), HashSet::new());
        let mut warn = |warning: String| {
            warned
                .insert(warning.clone())
                .then(|| progress.announce(format!("warning: {warning}")))
        };

        for index in self.first..self.footage.count() - 1 {
            progress.advance(index - self.first, self.footage.count() - 1 - self.first)?;
            if live.is_empty() && !self.starts.is_empty() {
                break;
            }
            let scene = match self.footage.pair(index) {
                Ok(scene) if !self.footage.has_gap_after(index) => scene,
                broken => {
                    broken.err().and_then(|why| warn(why.to_string()));
                    live.drain(..).for_each(|nth| tracks[nth].end = End::Gap);
                    continue;
                }
            };
            let pair = tracker.track_with(&scene, self.settings, &progress.part())?;
            pair.warnings().into_iter().for_each(|warning| _ = warn(warning));
            let dense = tracker.field(&pair, &progress.part())?;
            if self.starts.is_empty() {
                for position in new_features(&pair, live.iter().map(|&nth| last_position(&tracks[nth]))) {
                    live.push(tracks.len());
                    tracks.push(start(index, &scene.frames[0], position));
                }
            }
            let winds = FieldWinds::of(&pair, &dense.field);
            live.retain(|&nth| {
                let (from, Track { points, end }) = (last_position(&tracks[nth]), &mut tracks[nth]);
                let Ok(to) = follow(&pair, &dense.field, from).map_err(|why| *end = why) else {
                    return false;
                };
                let last = points.len() - 1;
                points[last].wind = winds
                    .as_ref()
                    .map(|winds| winds.of_motion(from, [to[0] - from[0], to[1] - from[1]]));
                points.push(point(index + 1, &scene.frames[1], to));
                true
            });
        }
        // One that was asked for stays, to say why it went nowhere.
        tracks.retain(|track| track.points.len() > 1 || !self.starts.is_empty());
        Ok(tracks)
    }
}
