//! A frame moved back by a predictor, through a Lanczos kernel: a cubic would pull small particles towards whole pixels.

use super::predictor::Predictor;
use crate::base::real::Real;
use crate::image::raster::Raster;
use std::f32::consts::PI;
use std::sync::LazyLock;

const TAPS: usize = 8;
const LOBES: f32 = (TAPS / 2) as f32;
/// Fractions of a pixel that have weights of their own.
const PHASES: usize = 1024;

static WEIGHTS: LazyLock<Vec<[f32; TAPS]>> = LazyLock::new(|| {
    let sinc = |at: f32| if at == 0.0 { 1.0 } else { (PI * at).sin() / (PI * at) };
    let of_phase = |phase: usize| {
        let weights: [f32; TAPS] = std::array::from_fn(|tap| {
            let far = tap as f32 + 1.0 - LOBES - phase as f32 / PHASES as f32;
            sinc(far) * sinc(far / LOBES)
        });
        weights.map(|weight| weight / weights.iter().sum::<f32>())
    };
    (0..=PHASES).map(of_phase).collect()
});

/// NaN if any of its pixels is missing or outside the frame.
fn lanczos(frame: &Raster, [x, y]: [isize; 2], fractions: [f32; 2]) -> f32 {
    let (left, top) = (x + 1 - LOBES as isize, y + 1 - LOBES as isize);
    if !frame.holds([left, top], [left + TAPS as isize - 1, top + TAPS as isize - 1]) {
        return f32::NAN;
    }
    let [of_columns, of_rows] = fractions.map(|fraction| &WEIGHTS[(fraction * PHASES as f32 + 0.5) as usize]);
    // Differences from one pixel keep a flat area exactly flat.
    let (level, mut columns) = (frame.at(x, y), [0.0; TAPS]);
    for (row, weight) in (top as usize..).zip(of_rows) {
        let pixels = &frame.row(row)[left as usize..][..TAPS];
        (0..TAPS).for_each(|tap| columns[tap] += weight * (pixels[tap] - level));
    }
    level
        + columns
            .iter()
            .zip(of_columns)
            .map(|(sum, weight)| sum * weight)
            .sum::<f32>()
}

/// With a margin on every side. What lies beyond the frame is missing.
pub fn deformed(frame: &Raster, predictor: Option<&Predictor>, margin: usize) -> Raster {
    Raster::from_fn(frame.width() + 2 * margin, frame.height() + 2 * margin, |x, y| {
        let (x, y) = (x as isize - margin as isize, y as isize - margin as isize);
        let Some(predictor) = predictor else {
            return frame.at(x, y);
        };
        let [(right, across), (down, along)] = predictor.at([x as f32, y as f32]).map(Real::split);
        let (x, y) = (x + right, y + down);
        let value = lanczos(frame, [x, y], [across, along]);
        if !value.is_nan() {
            return value;
        }
        // Beside a gap or the edge, straight lines lose fewer pixels.
        let in_row = |y: isize| frame.at(x, y) + (frame.at(x + 1, y) - frame.at(x, y)) * across;
        in_row(y) + (in_row(y + 1) - in_row(y)) * along
    })
}
