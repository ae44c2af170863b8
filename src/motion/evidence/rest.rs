//! Frames that are mostly at rest: a still scene, or a frame and a copy that has been changed.

use super::Case;
use super::agreement::Witnesses;
use super::survey::{LEAST_JUDGED, holds_of};
use crate::base::plane::{distance, length};
use crate::image::copies;
use crate::image::raster::Raster;
use crate::motion::Found;

/// Of the close matches, this share are within so many pixels of rest.
const CLOSE_SCORE: f32 = 0.8;
const RESTING_SHARE: f32 = 0.6;
const RESTING_PX: f32 = 0.25;
/// Something moves if this share go so far, each with a box beyond its own that is alike to a share of that. A stamp
/// or a JPEG sends them astray singly.
const MOVING_SHARE: f32 = 0.02;
const MOVING_PX: f32 = 0.4;
const ALIKE_SHARE: f32 = 0.2;

#[derive(Clone, Copy)]
pub enum Rest {
    /// Nothing moves, and the frames at these places are equal but for a stamp.
    Copies([usize; 2]),
    /// Nothing moves, but the frames differ throughout.
    Still,
    /// They are mostly equal, but something seems to move.
    Backdrop,
}

impl Rest {
    pub fn warning(self) -> Option<&'static str> {
        match self {
            Self::Copies(_) => None,
            Self::Still => Some(
                "hardly anything moves. The scene is taken to be still, but a repeated frame that was saved again looks \
                the same; check that the frames are of different times",
            ),
            Self::Backdrop => Some(
                "most of two frames is exactly the same. Its calms are those of a fixed backdrop, unless a frame is \
                repeated with another caption; --reject-stationary rejects them",
            ),
        }
    }
}

impl Case<'_> {
    pub(super) fn rest(&self, sample: &[usize], frames: &[&Raster]) -> Option<Rest> {
        let rests = |target: usize| {
            let rests = self.legs.of(target).all(|found| length(found.motion) < RESTING_PX);
            self.is_close(target).then_some(rests)
        };
        holds_of(sample, RESTING_SHARE, LEAST_JUDGED.max(sample.len() / 2), rests)?.then_some(())?;
        let moves = holds_of(sample, MOVING_SHARE, LEAST_JUDGED, |target| {
            self.moves_in_company(target)
        })?;
        match (copies::share_a_backdrop(frames), moves) {
            (true, false) => Some(copies::under_stamps(frames).map_or(Rest::Backdrop, Rest::Copies)),
            (true, true) => Some(Rest::Backdrop),
            (false, false) => Some(Rest::Still),
            (false, true) => None,
        }
    }

    pub(super) fn is_close(&self, target: usize) -> bool {
        self.legs.score(target) >= Some(CLOSE_SCORE)
    }

    fn moves_in_company(&self, target: usize) -> Option<bool> {
        let close = |target: usize| self.legs.forward(target).filter(|_| self.is_close(target));
        let own = close(target)?.motion;
        let is_alike = |other: &Found| distance(own, other.motion) < ALIKE_SHARE * length(own);
        let strangers = self.targets.strangers(target, 1, Witnesses::Near as usize);
        Some(length(own) > MOVING_PX && strangers.iter().filter_map(close).any(is_alike))
    }
}
