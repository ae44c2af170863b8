//! Consecutive frames, whether a sequence holds them or one scene does.

use crate::base::error::Result;
use crate::formats::images::Sequence;
use crate::image::frame::Frame;
use crate::image::scene::Scene;
use std::sync::Arc;

#[derive(Clone)]
pub enum Footage {
    Files(Arc<Sequence>),
    Scene(Arc<Scene>),
}

impl Footage {
    pub fn count(&self) -> usize {
        match self {
            Self::Files(sequence) => sequence.entries.len(),
            Self::Scene(scene) => scene.frames.len(),
        }
    }

    pub fn frame(&self, index: usize) -> Result<Arc<Frame>> {
        match self {
            Self::Files(sequence) => sequence.frame(index),
            Self::Scene(scene) => Ok(scene.frames[index].clone()),
        }
    }

    /// Nothing is known of the time from one of a camera's pairs to the next.
    pub fn has_gap_after(&self, index: usize) -> bool {
        match self {
            Self::Files(sequence) if sequence.options.pairs => index % 2 == 1,
            Self::Files(sequence) => sequence.has_gap_after(index),
            Self::Scene(_) => false,
        }
    }

    /// A frame and the next.
    pub fn pair(&self, index: usize) -> Result<Scene> {
        let (options, series) = match self {
            Self::Files(sequence) => (&sequence.options, sequence.series.clone()),
            Self::Scene(scene) => (&scene.options, None),
        };
        let mut scene = Scene::new(vec![self.frame(index)?, self.frame(index + 1)?], options.clone())?;
        scene.series = series.map(|series| (series, index));
        Ok(scene)
    }
}
