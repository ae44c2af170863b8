//! Lines of one exact value that were drawn without smoothing, and so have no fringe.

use super::{Frames, Marks, Pixel, STEPS, find_ink, moved, pixels_of};
use crate::base::statistics::ranked_at;
use crate::image::raster::Raster;

const PIXELS_SAMPLED: usize = 5000;
/// Of the pixels that touch them, this share are no more than this share of the way from the scene to the ink.
const CLEAN_SHARE: f32 = 0.6;
const TINT_SHARE: f32 = 0.1;

/// The scene is read `far` pixels beyond those that touch them.
pub fn lines(all: &[&Raster], far: usize) -> Option<Marks> {
    let (frames, inked) = (&Frames::of(all)?, find_ink(all).filter(|marks| marks.are_drawn)?);
    let is_clear = |pixel: Pixel| frames.index(pixel).is_some_and(|index| !inked.mask.pixels[index]);
    let tint = |pixel: Pixel, step: [isize; 2]| {
        let places = [0, 1, 1 + far as isize].map(|times| moved(pixel, step, times));
        let [ink, beside, scene] = places.map(|[x, y]| frames.middle.at(x, y));
        let tint = (beside - scene) / (ink - scene);
        (is_clear(places[1]) && is_clear(places[2]) && tint.is_finite()).then_some(tint)
    };
    let sample = pixels_of(frames, &inked.mask).step_by((inked.mask.count() / PIXELS_SAMPLED) | 1);
    let tints = sample.flat_map(|pixel| STEPS.map(|step| tint(pixel, step))).flatten();
    (ranked_at(tints.collect(), CLEAN_SHARE)? < TINT_SHARE).then_some(inked)
}
