//! The background of a sequence: each pixel's least value, in frames spread evenly through it.

use super::entry::Entry;
use super::{ReadOptions, Sequence};
use crate::base::error::{Error, Result};
use crate::image::filters::least_of;
use crate::image::raster::Raster;
use crate::image::scene::Series;
use std::path::PathBuf;
use std::sync::OnceLock;

/// Among so many, every pixel is free of particles at least once. It is odd, so that it takes both frames of pairs.
const MAX_FRAMES: usize = 49;

#[derive(Debug)]
pub struct Background {
    inputs: Vec<PathBuf>,
    options: ReadOptions,
    sampled: Vec<Entry>,
    least: OnceLock<Result<Raster>>,
}

impl Background {
    pub fn new(inputs: Vec<PathBuf>, options: &ReadOptions, entries: &[Entry]) -> Self {
        let sound: Vec<&Entry> = entries.iter().filter(|entry| entry.fault.is_none()).collect();
        let sampled = sound
            .iter()
            .step_by(sound.len().div_ceil(MAX_FRAMES) | 1)
            .map(|&entry| entry.clone());
        Self {
            inputs,
            options: options.clone(),
            sampled: sampled.collect(),
            least: OnceLock::new(),
        }
    }

    /// A frame that cannot be decoded is passed over here, and costs only its own triplets.
    fn find(&self) -> Result<Raster> {
        let (sequence, mut least) = (
            Sequence::of_entries(self.sampled.clone(), &self.options),
            None::<Raster>,
        );
        for frame in (0..self.sampled.len()).filter_map(|index| sequence.frame(index).ok()) {
            let earlier = least.as_ref().unwrap_or(&frame.raster);
            if [earlier.width(), earlier.height()] != frame.size() {
                return Err(Error::Frames(format!(
                    "{} differs in size from the frames before it, so the sequence has no one background",
                    frame.name
                )));
            }
            least = Some(least_of(earlier, &frame.raster));
        }
        least.ok_or(Error::Frames(
            "no frame of the sequence could be read for its background".into(),
        ))
    }
}

impl Series for Background {
    fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    fn background(&self) -> Result<&Raster> {
        // Two threads may both find it, but neither waits: a thread that waits inside rayon can deadlock.
        let found = self.least.get().unwrap_or_else(|| {
            let found = self.find();
            self.least.get_or_init(|| found)
        });
        found.as_ref().map_err(Error::clone)
    }

    fn stamp(&self) -> Option<String> {
        Some(blake3::hash(bytemuck::cast_slice(self.background().ok()?.values())).to_string())
    }
}
