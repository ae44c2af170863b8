//! Scenes from arrays, and a sequence's outline.

use crate::base::error::Result;
use crate::formats::images::Sequence;
use crate::formats::images::memory::Pixels;
use crate::image::frame::Frame;
use crate::image::reading::ReadOptions;
use crate::image::scene::{self, Scene};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::sync::Arc;

/// Arrays in place of the files that the settings of these names take.
pub struct Companions<'a> {
    /// One for each frame, or none.
    pub water_vapour: Vec<Pixels<'a>>,
    pub mask: Option<Pixels<'a>>,
    pub cloud_mask: Option<Pixels<'a>>,
}

fn frames_of(arrays: &[Pixels], options: &ReadOptions) -> Result<Vec<Arc<Frame>>> {
    let frame = |pixels: &Pixels| pixels.to_frame(options).map(Arc::new);
    arrays.par_iter().map(frame).collect()
}

/// They must be in time order.
pub fn scene_of_pixels(arrays: &[Pixels], options: &ReadOptions) -> Result<Scene> {
    Scene::new(frames_of(arrays, options)?, options.clone())
}

pub fn with_companions(scene: &Scene, given: &Companions) -> Result<Scene> {
    let mask = |pixels: &Option<Pixels>| frames_of(pixels.as_slice(), &ReadOptions::default()).map(|mut one| one.pop());
    let companions = scene::Companions {
        water_vapour: frames_of(&given.water_vapour, &scene.options)?,
        mask: mask(&given.mask)?,
        cloud_mask: mask(&given.cloud_mask)?,
    };
    Ok(Scene {
        companions,
        ..scene.clone()
    })
}

/// Its frames in time order, and which of them each scene takes.
pub fn outline(sequence: &Sequence) -> Value {
    let frames: Vec<_> = sequence
        .entries
        .iter()
        .map(|entry| json!({ "name": entry.name, "time": entry.time, "place": entry.nth }))
        .collect();
    let scenes: Vec<_> = (0..sequence.scene_count())
        .map(|nth| json!({ "frames": sequence.frames_of(nth).collect::<Vec<_>>(), "spans_gap": sequence.spans_gap(nth) }))
        .collect();
    json!({ "frames": frames, "scenes": scenes, "notes": sequence.notes })
}
