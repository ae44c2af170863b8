//! A radar's view of showers that drift east-north-east, and grow and decay as they go.

use super::noise::fractal;
use crate::image::raster::Raster;

/// In pixels an interval.
const DRIFT: [f32; 2] = [7.0, -3.0];
/// How far the fine texture turns towards another in one interval, in radians.
const RENEWAL: f32 = 0.25;
const LIGHTEST_MM_AN_HOUR: f32 = 0.2;

/// In mm/h, so many intervals after the first frame.
pub fn showers(side: usize, time: usize, seed: u32) -> Raster {
    let (sin, cos) = (RENEWAL * time as f32).sin_cos();
    Raster::from_fn(side, side, |x, y| {
        let pixel = [x as f32, y as f32];
        let source = [0, 1].map(|axis| pixel[axis] - time as f32 * DRIFT[axis]);
        let noise = |width: f32, part: u32| fractal(source.map(|at| at / width), 3, 0.6, 3 * seed + part);
        let decibels = 8.0 * noise(70.0, 0) + 3.5 * (cos * noise(14.0, 1) + sin * noise(14.0, 2)) - 7.0;
        let rate = 10f32.powf(decibels / 10.0);
        if rate < LIGHTEST_MM_AN_HOUR { 0.0 } else { rate }
    })
}
