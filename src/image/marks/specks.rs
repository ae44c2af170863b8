//! Specks of one or two pixels with hard sides, in the same place in every frame: hot pixels, clutter, and a line's dots.
//!
//! What has come through a lens tapers off, as a town's lights and a particle do.

use super::{DIRECTIONS, Frames, Ground, Pixel, moved};
use crate::base::statistics::middle_of;
use crate::image::mask::Mask;
use crate::image::raster::Raster;
use rayon::prelude::*;

/// A speck stands out by this share of the spread, and by so many times the usual slope just outside it.
const HEIGHT_SHARE: f32 = 0.04;
const OVER_SLOPES: f32 = 8.0;
/// Once marks are believed in, so many times is enough.
const MARKED_OVER_SLOPES: f32 = 4.0;
const WIDEST_PX: isize = 2;

const PIXELS_SAMPLED: usize = 150_000;
/// They are taken in runs, which share their memory. It is prime, so that the runs do not keep to a few columns.
const RUN: usize = 11;
/// So many pixels of the sample must be in specks that stay.
const LEAST_STAYING: f32 = 8.0;
/// Drizzle has specks that pass: so many times more, up to this count. Beyond that and this share, they are particles.
const DRIZZLE_TIMES: f32 = 3.0;
const MOST_DRIZZLE: f32 = 40.0;
const PASSING_SHARE: f32 = 0.05;
/// As many may pass as stay, if this share of those have one value.
const INK_SHARE: f32 = 0.9;
/// Those that stay are this share of all the peaks that stay, which are only so sharp. Among particles at rest a few are hard by chance.
const HARD_SHARE: f32 = 0.4;
const PEAK_OVER_SLOPES: f32 = 3.0;
/// If they are more than this share of the sample, they are the scene's own texture.
const MOST_SHARE: f32 = 0.02;

/// Whether they show by themselves that the frames have marks.
pub fn are_in(frames: &Frames) -> bool {
    let count = frames.middle.values().len();
    let starts = (0..count).into_par_iter().step_by(RUN * ((count / PIXELS_SAMPLED) | 1));
    let most = MOST_SHARE * (RUN * starts.len()) as f32;
    let is_speck = |pixel: Pixel, over_slopes| side_of_speck(frames, frames.middle, pixel, over_slopes).is_some();
    let peaks: Vec<Pixel> = starts
        .flat_map_iter(|start| start..count.min(start + RUN))
        .map(|index| frames.pixel(index as u32))
        .filter(|&pixel| is_speck(pixel, PEAK_OVER_SLOPES))
        .collect();
    let count = |is_so: &dyn Fn(Pixel) -> bool| peaks.iter().filter(|&&pixel| is_so(pixel)).count() as f32;
    let staying = count(&|pixel| stays(frames, pixel, OVER_SLOPES));
    let passing = count(&|pixel| is_speck(pixel, OVER_SLOPES)) - staying;
    let passing_share = if are_of_one_ink(frames, &peaks) {
        1.0
    } else {
        PASSING_SHARE
    };
    (LEAST_STAYING..most).contains(&staying)
        && passing <= (DRIZZLE_TIMES * staying).min(MOST_DRIZZLE + passing_share * staying)
        && staying >= HARD_SHARE * count(&|pixel| stays(frames, pixel, PEAK_OVER_SLOPES))
}

/// As the dots of a line are, and particles are not.
fn are_of_one_ink(frames: &Frames, peaks: &[Pixel]) -> bool {
    let staying = peaks.iter().filter(|&&pixel| stays(frames, pixel, OVER_SLOPES));
    let values = Vec::from_iter(staying.map(|&pixel| frames.fixed_value(pixel)));
    let ink = middle_of(values.iter().flatten().copied().collect());
    ink.is_some() && values.iter().filter(|&&value| value == ink).count() as f32 > INK_SHARE * values.len() as f32
}

/// Far from other marks too, since nothing leads from one speck to the next.
pub fn add(frames: &Frames, ground: &Ground, mask: &mut Mask, marked: &mut Vec<u32>) {
    let is_speck = |&index: &u32| {
        let pixel = frames.pixel(index);
        !mask.pixels[index as usize] && stays(frames, pixel, MARKED_OVER_SLOPES) && !ground.holds(pixel)
    };
    let found: Vec<u32> = (0..mask.pixels.len() as u32).into_par_iter().filter(is_speck).collect();
    found.iter().for_each(|&index| mask.pixels[index as usize] = true);
    marked.extend(found);
}

fn stays(frames: &Frames, pixel: Pixel, over_slopes: f32) -> bool {
    let mut sides = (frames.all.iter()).map(|frame| side_of_speck(frames, frame, pixel, over_slopes));
    (sides.next().flatten()).is_some_and(|first| sides.all(|side| side == Some(first)))
}

/// 1 in a bright speck, and -1 in a dark one.
fn side_of_speck(frames: &Frames, frame: &Raster, pixel: Pixel, over_slopes: f32) -> Option<f32> {
    let own = frame.at(pixel[0], pixel[1]);
    let under_own = |direction: [isize; 2], far: isize| {
        let [x, y] = moved(pixel, direction, far);
        own - frame.at(x, y)
    };
    let height = super::tile::height(0.0, -under_own([1, 0], -WIDEST_PX), -under_own([1, 0], WIDEST_PX));
    if height.abs() <= HEIGHT_SHARE * frames.spread {
        return None;
    }
    let mut slopes = 0.0;
    for direction in DIRECTIONS {
        let is_outside = |far: isize| under_own(direction, far) / height > 0.5;
        let before = (1..WIDEST_PX + 1).find(|&far| is_outside(-far))?;
        let after = (1..WIDEST_PX + 2 - before).find(|&far| is_outside(far))?;
        for edge in [-before, after] {
            slopes += (under_own(direction, edge + edge.signum()) - under_own(direction, edge)).abs();
        }
    }
    (height.abs() > over_slopes * slopes / (2 * DIRECTIONS.len()) as f32).then_some(height.signum())
}
