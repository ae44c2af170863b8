//! Trims and completes marks, by how far a pixel stands out from the unmarked scene round it.

use super::{Frames, Ground, Pixel, STEPS, moved};
use crate::image::mask::Mask;
use crate::image::raster::Raster;
use rayon::prelude::*;

/// A pixel is of the scene if it stands out by less than this share of the boldest mark within so many pixels, and
/// by less than so many times what the scene there does.
const BYSTANDING_SHARE: f32 = 0.4;
const BYSTANDING_REACH: isize = 3;
const BYSTANDING_DEVIATIONS: f32 = 4.0;

/// A remnant is judged against every second pixel within this reach, which is wide enough for it to be a minority.
const REMNANT_REACH: isize = 6;
const REMNANT_SAMPLES: usize = (REMNANT_REACH as usize + 1).pow(2);
/// It stands out by so many median deviations and by this share of the spread, and changes by less than this share of that.
const REMNANT_DEVIATIONS: f32 = 3.0;
const REMNANT_SHARE: f32 = 0.03;
const REMNANT_CHANGE: f32 = 0.6;
/// How far from a mark remnants are looked for, in pixels.
const REMNANT_STEPS: usize = 8;

/// The indices of the square round a pixel.
fn around<'a>(
    frames: &'a Frames,
    [x, y]: Pixel,
    reach: isize,
    step: usize,
) -> impl Iterator<Item = usize> + Clone + 'a {
    let offsets = move || (-reach..=reach).step_by(step);
    let pixels = offsets().flat_map(move |down| offsets().map(move |across| [x + across, y + down]));
    pixels.filter_map(|pixel| frames.index(pixel))
}

/// Unmarks what only lies beside or between marks, and returns the other suspects. The scene between two bright lines
/// is a trough that stays put, and so passes for a dark one.
pub fn without_bystanders(frames: &Frames, mask: &mut Mask, suspects: Vec<u32>) -> Vec<u32> {
    let is_bystander = |&index: &u32| {
        let near = around(frames, frames.pixel(index), BYSTANDING_REACH, 1);
        let (marked, clear): (Vec<_>, Vec<_>) = near.partition(|&near| mask.pixels[near]);
        let (mut own, mut deviation, mut boldest) = (0.0, 0.0, 0.0);
        for values in frames.all.iter().map(|frame| frame.values()) {
            let level = clear.iter().map(|&near| values[near]).sum::<f32>() / clear.len() as f32;
            let contrast = |&near: &usize| (values[near] - level).abs();
            own += contrast(&(index as usize));
            deviation += clear.iter().map(contrast).sum::<f32>() / clear.len() as f32;
            boldest += marked.iter().map(contrast).fold(0.0, f32::max);
        }
        own < BYSTANDING_SHARE * boldest && own < BYSTANDING_DEVIATIONS * deviation
    };
    let (bystanders, marks): (Vec<_>, _) = suspects.into_par_iter().partition(is_bystander);
    bystanders.iter().for_each(|&index| mask.pixels[index as usize] = false);
    marks
}

/// Adds what is left of a mark where it is pale. On smooth cloud that moves slowly, that would still rule a box.
pub fn add_remnants(frames: &Frames, ground: &Ground, mask: &mut Mask, marked: &mut Vec<u32>) {
    let mut followed = 0;
    for _ in 0..REMNANT_STEPS {
        let beside = |&index: &u32| STEPS.map(|step| frames.index(moved(frames.pixel(index), step, 1)));
        let clear = marked[followed..]
            .par_iter()
            .flat_map_iter(beside)
            .flatten()
            .filter(|&index| !mask.pixels[index]);
        let mut remnants: Vec<u32> = clear.map(|index| index as u32).collect();
        remnants.par_sort_unstable();
        remnants.dedup();
        let is_wanted = |&index: &u32| !ground.holds(frames.pixel(index)) && is_remnant(frames, mask, index);
        let remnants: Vec<u32> = remnants.into_par_iter().filter(is_wanted).collect();
        remnants.iter().for_each(|&index| mask.pixels[index as usize] = true);
        followed = marked.len();
        marked.extend(remnants);
    }
}

fn is_remnant(frames: &Frames, mask: &Mask, index: u32) -> bool {
    let clear = around(frames, frames.pixel(index), REMNANT_REACH, 2).filter(|&near| !mask.pixels[near]);
    let bold_contrast = |frame: &Raster| {
        let mut values = Vec::with_capacity(REMNANT_SAMPLES);
        values.extend(
            clear
                .clone()
                .map(|near| frame.values()[near])
                .filter(|value| !value.is_nan()),
        );
        let middle = Some(values.len() / 2).filter(|&middle| middle > 0)?;
        let level = *values.select_nth_unstable_by(middle, f32::total_cmp).1;
        let contrast = frame.values()[index as usize] - level;
        let far_nearer = values
            .iter()
            .filter(|&value| REMNANT_DEVIATIONS * (value - level).abs() < contrast.abs());
        (contrast.abs() > REMNANT_SHARE * frames.spread && far_nearer.count() > middle).then_some(contrast)
    };
    let [first, last] = frames.ends();
    let contrasts = bold_contrast(first).and_then(|first| Some([first, bold_contrast(last)?]));
    // Opaque ink keeps its value, and not its contrast, when the scene brightens.
    let own_change = (first.values()[index as usize] - last.values()[index as usize]).abs();
    let change = |[first, last]: [f32; 2]| (first - last).abs().min(own_change) / first.abs().min(last.abs());
    contrasts.is_some_and(|contrasts| change(contrasts) < REMNANT_CHANGE)
}
