//! Frames whose finest detail is dither or noise. That hides marks, until the frames are smoothed.

use super::{AXES, Marks, moved};
use crate::image::raster::Raster;
use crate::image::{dither, filters};

/// Of the smoothing that shows them best, in pixels.
const SMOOTHING_SIGMA: f64 = 0.65;

const PIXELS_SAMPLED: usize = 4000;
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
    // Across streaks, the scene's own bends outweigh the dither's.
    AXES.into_iter().any(|axis| fineness(frame, axis) > least) || dither::is_in(frame)
}

/// Those that show after smoothing, or else after halving too.
pub fn hidden_marks(frames: &[&Raster]) -> Option<Marks> {
    let smoothed = Vec::from_iter(frames.iter().map(|frame| filters::smooth(frame, SMOOTHING_SIGMA)));
    super::find(&Vec::from_iter(&smoothed)).or_else(|| {
        let marks = super::find(&Vec::from_iter(smoothed.iter().map(Raster::halved)))?;
        let mask = marks.mask.doubled_to([frames[0].width(), frames[0].height()]);
        Some(Marks { mask, ..marks })
    })
}

fn fineness(frame: &Raster, axis: [isize; 2]) -> f32 {
    let sample = (0..frame.values().len()).step_by((frame.values().len() / PIXELS_SAMPLED) | 1);
    let bends_at = |index: usize| {
        let pixel = [index % frame.width(), index / frame.width()].map(|at| at as isize);
        let aside = |far: isize| {
            let [x, y] = moved(pixel, axis, far);
            frame.at(x, y)
        };
        [1, 2].map(|far| (2.0 * aside(0) - aside(-far) - aside(far)).abs())
    };
    let bends = sample.map(bends_at).filter(|[fine, coarse]| !(fine + coarse).is_nan());
    let [fine, coarse] = bends.fold([0.0; 2], |sums, bends| [sums[0] + bends[0], sums[1] + bends[1]]);
    fine / coarse
}
