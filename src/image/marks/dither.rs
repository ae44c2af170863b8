//! Frames whose finest detail is dither or noise. That hides marks, until the frames are smoothed.

use crate::image::raster::Raster;

/// Of the smoothing that shows them best, in pixels.
pub const SMOOTHING_SIGMA: f64 = 0.65;

const PIXELS_SAMPLED: usize = 4000;
/// Noise bends as much over one pixel as over two, and dither more. The roughest scenes reach about 0.8 of that.
const FINE_SHARE: f32 = 0.9;

pub fn is_in(frame: &Raster) -> bool {
    let sample = (0..frame.values().len()).step_by((frame.values().len() / PIXELS_SAMPLED) | 1);
    let bends_at = |index: usize| {
        let [x, y] = [index % frame.width(), index / frame.width()].map(|at| at as isize);
        [1, 2].map(|far| (2.0 * frame.at(x, y) - frame.at(x - far, y) - frame.at(x + far, y)).abs())
    };
    let bends = sample.map(bends_at).filter(|[fine, coarse]| !(fine + coarse).is_nan());
    let [fine, coarse] = bends.fold([0.0; 2], |sums, bends| [sums[0] + bends[0], sums[1] + bends[1]]);
    fine > FINE_SHARE * coarse
}
