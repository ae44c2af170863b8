//! Marks on a blank background, such as dry radar. However pale, they are all that a box there has to follow.

use super::{Frames, Pixel, STEPS, moved};
use crate::image::mask::Mask;
use rayon::prelude::*;

const PIXELS_SAMPLED: usize = 2000;
/// A value is a blank if one in so many of the unmarked pixels has it in every frame.
const ONE_IN_SO_MANY: usize = 10;
/// From the middle of a line to the blank beside it, in pixels.
const REACH: isize = 4;

/// Adds the pixels of other values that never change, and that nothing which changes parts from the blank.
pub fn add_marks(frames: &Frames, mask: &mut Mask, marked: &mut Vec<u32>) {
    let Some(blank) = blank_value(frames, mask) else {
        return;
    };
    let leads_to_blank = |pixel: Pixel, step: [isize; 2]| {
        let mut fixed = (1..=REACH).map_while(|far| frames.fixed_value(moved(pixel, step, far)));
        fixed.any(|value| value == blank)
    };
    let is_mark = |&index: &u32| {
        let pixel = frames.pixel(index);
        !mask.pixels[index as usize]
            && frames.fixed_value(pixel).is_some_and(|value| value != blank)
            && STEPS.into_iter().any(|step| leads_to_blank(pixel, step))
    };
    let found: Vec<u32> = (0..mask.pixels.len() as u32).into_par_iter().filter(is_mark).collect();
    found.iter().for_each(|&index| mask.pixels[index as usize] = true);
    marked.extend(found);
}

fn blank_value(frames: &Frames, mask: &Mask) -> Option<f32> {
    let sample = (0..mask.pixels.len()).step_by((mask.pixels.len() / PIXELS_SAMPLED) | 1);
    let clear = sample.filter(|&index| !mask.pixels[index] && !frames.middle.values()[index].is_nan());
    let mut fixed: Vec<f32> = clear
        .clone()
        .filter_map(|index| frames.fixed_value(frames.pixel(index as u32)))
        .collect();
    fixed.sort_unstable_by(f32::total_cmp);
    let commonest = fixed.chunk_by(|a, b| a == b).max_by_key(|run| run.len())?;
    (ONE_IN_SO_MANY * commonest.len() >= clear.count()).then_some(commonest[0])
}
