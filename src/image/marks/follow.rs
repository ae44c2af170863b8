//! From the plain parts of strokes to the rest of them.

use super::tile::height;
use super::{AXES, Frames, Ground, Pixel, STEPS, Streaks, moved};
use crate::image::mask::Mask;
use crate::image::raster::Raster;

/// From a thin stroke's middle to either side of it, in pixels.
const FLANK: isize = 2;
/// The longest break in a stroke that is closed, in pixels.
const MAX_BREAK: isize = 3;
/// A stroke is followed through pixels whose second difference is this share of the spread, and whose value changes
/// by less than this share of that.
const FAINT_BEND_SHARE: f32 = 0.08;
const KEPT_SHARE: f32 = 0.2;
/// Or through those that stand out from something within so many pixels on both sides: by this share of the spread, and
/// so many times what a thin stroke needs among streaks.
const WIDEST_PX: isize = 5;
const WIDE_HEIGHT_SHARE: f32 = 0.25;
const WIDE_OVER_STREAKS: f32 = 3.0;

/// Marks the strokes, their faint parts, and the short breaks in them, since where two cross there is no ridge. Returns what is new.
pub fn add(frames: &Frames, ground: &Ground, mask: &mut Mask, mut strokes: Vec<Pixel>) -> Vec<u32> {
    if strokes.is_empty() {
        return Vec::new();
    }
    let (streaks, mut added) = (&Streaks::of(frames), Vec::new());
    let mut mark = |mask: &mut Mask, pixel: &Pixel| {
        let new = frames
            .index(*pixel)
            .filter(|&index| !std::mem::replace(&mut mask.pixels[index], true));
        added.extend(new.map(|index| index as u32));
        new.is_some()
    };
    strokes.retain(|pixel| mark(mask, pixel));
    let mut followed = 0;
    while let Some(&pixel) = strokes.get(followed) {
        let around = (0..9).map(|n| [pixel[0] + n % 3 - 1, pixel[1] + n / 3 - 1]);
        strokes.extend(around.filter(|&beside| {
            !ground.holds(beside)
                && (continues_stroke(frames, streaks, beside) || is_in_wide_stroke(frames, streaks, beside))
                && mark(mask, &beside)
        }));
        followed += 1;
    }
    let is_marked = |pixel: Pixel| frames.index(pixel).is_some_and(|index| mask.pixels[index]);
    let mut breaks = Vec::new();
    for (&pixel, step) in strokes.iter().flat_map(|pixel| STEPS.map(|step| (pixel, step))) {
        let next = (1..=MAX_BREAK + 1).find(|&far| is_marked(moved(pixel, step, far)));
        breaks.extend((1..next.unwrap_or(0)).map(|far| moved(pixel, step, far)));
    }
    breaks.iter().for_each(|pixel| _ = mark(mask, pixel));
    added
}

/// Where what lies under a stroke is nearly of its colour, it is only a faint ridge that keeps its value.
fn continues_stroke(frames: &Frames, streaks: &Streaks, pixel: Pixel) -> bool {
    let [first, last] = frames.ends().map(|frame| frame.at(pixel[0], pixel[1]));
    AXES.into_iter().zip(streaks.least_bends(pixel)).any(|(axis, needed)| {
        let [before, after] = frames.bends(pixel, axis);
        let least = before.abs().min(after.abs());
        before * after > 0.0
            && least > needed.max(FAINT_BEND_SHARE * frames.spread)
            && (first - last).abs() < KEPT_SHARE * least
            && frames.ends().into_iter().all(|frame| {
                let [before, after] = [-FLANK, FLANK]
                    .map(|far| moved(pixel, axis, far))
                    .map(|[x, y]| frame.at(x, y));
                height(frame.at(pixel[0], pixel[1]), before, after).abs() > KEPT_SHARE * least
            })
    })
}

/// The top of a wide stroke is flat, and a slanting one is wider still along either axis.
fn is_in_wide_stroke(frames: &Frames, streaks: &Streaks, pixel: Pixel) -> bool {
    let [first, last] = frames.ends().map(|frame| frame.at(pixel[0], pixel[1]));
    let stands_out = |(axis, needed): ([isize; 2], f32), sign: f32| {
        let over_side = |frame: &Raster, side: isize| {
            let beside = (1..=WIDEST_PX).map(|far| moved(pixel, axis, side * far));
            let own = frame.at(pixel[0], pixel[1]);
            beside.map(|[x, y]| sign * (own - frame.at(x, y))).fold(0.0, f32::max)
        };
        let sides = frames
            .ends()
            .into_iter()
            .flat_map(|frame| [-1, 1].map(|side| over_side(frame, side)));
        let least = sides.fold(f32::MAX, f32::min);
        least > (WIDE_OVER_STREAKS * needed).max(WIDE_HEIGHT_SHARE * frames.spread)
            && (first - last).abs() < KEPT_SHARE * least
    };
    let mut ways = AXES.into_iter().zip(streaks.least_bends(pixel));
    ways.any(|way| stands_out(way, 1.0) || stands_out(way, -1.0))
}
