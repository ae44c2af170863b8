//! Frames whose finest detail is dither or noise. That hides marks, until the frames are smoothed.

use super::{AXES, Marks, Pixel, moved};
use crate::image::raster::Raster;
use crate::image::{dither, filters};

/// Of the smoothing that shows them best, in pixels.
const SMOOTHING_SIGMA: f64 = 0.65;

const PIXELS_SAMPLED: usize = 1500;
/// Of the bends over one pixel against those over two. Noise gives 1, and dither more. Real cloud and rain reach about
/// 0.7, and 0.95 under a dense map.
const MAY_HIDE_MARKS: f32 = 0.75;
const HIDES_SOME_OF_ANY: f32 = 1.05;

/// Whether smoothing could show more than the `plain` marks. It also widens them, so it is not done in vain.
pub fn may_hide_marks(frame: &Raster, plain: Option<&Marks>) -> bool {
    let least = match plain {
        Some(marks) if marks.are_drawn => HIDES_SOME_OF_ANY,
        _ => MAY_HIDE_MARKS,
    };
    AXES.into_iter().any(|axis| fineness(frame, axis) > least)
}

pub fn smoothed(frames: &[&Raster]) -> Vec<Raster> {
    Vec::from_iter(frames.iter().map(|frame| filters::smooth(frame, SMOOTHING_SIGMA)))
}

/// Those that show after smoothing, or else after halving too.
pub fn hidden_marks(frames: &[&Raster]) -> Option<Marks> {
    let smoothed = smoothed(frames);
    super::find(&Vec::from_iter(&smoothed), false).or_else(|| {
        let marks = super::find(&Vec::from_iter(smoothed.iter().map(Raster::halved)), false)?;
        let mask = marks.mask.doubled_to([frames[0].width(), frames[0].height()]);
        Some(Marks { mask, ..marks })
    })
}

fn fineness(frame: &Raster, axis: [isize; 2]) -> f32 {
    let bend_over = |far: isize| {
        move |pixel: Pixel| {
            let ([x, y], before, after) = (pixel, moved(pixel, axis, -far), moved(pixel, axis, far));
            2.0 * frame.at(x, y) - frame.at(before[0], before[1]) - frame.at(after[0], after[1])
        }
    };
    dither::ratio_all_over(frame, PIXELS_SAMPLED, bend_over(1), bend_over(2)).0
}
