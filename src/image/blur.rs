//! Means over small squares, and the detail that is left without them.

use rayon::prelude::*;

/// Detail is what differs from the mean of the pixels this near.
pub const DETAIL_RADIUS: usize = 2;

/// For every pixel, what `finish` makes of its place and of the mean of `value` over the square round it. The edge
/// pixels stand for those beyond them, and a missing pixel spoils each mean that holds it.
pub fn with_local_mean(
    pixels: &[f32],
    width: usize,
    radius: usize,
    value: impl Fn(f32) -> f32 + Sync,
    finish: impl Fn(f32, f32) -> f32 + Sync,
) -> Vec<f32> {
    let (last_row, side) = (pixels.len() / width - 1, 2 * radius + 1);
    let row = |y: usize| &pixels[y * width..][..width];
    let add_rows = |sums: &mut Vec<f32>, (y, out): (usize, &mut [f32])| {
        crate::base::eight::widely(
            #[inline(always)]
            || {
                sums.clear();
                sums.resize(width + 2 * radius, 0.0);
                for down in 0..side {
                    let above = row((y + down).saturating_sub(radius).min(last_row));
                    sums[radius..]
                        .iter_mut()
                        .zip(above)
                        .for_each(|(sum, &pixel)| *sum += value(pixel));
                }
                let (first, last) = (sums[radius], sums[radius + width - 1]);
                sums[..radius].fill(first);
                sums[radius + width..].fill(last);
                for across in 0..side {
                    out.iter_mut()
                        .zip(&sums[across..])
                        .for_each(|(total, sum)| *total += sum);
                }
                let share = ((side * side) as f32).recip();
                out.iter_mut()
                    .zip(row(y))
                    .for_each(|(total, &own)| *total = finish(own, *total * share));
            },
        )
    };
    let mut made = vec![0.0; pixels.len()];
    made.par_chunks_mut(width).enumerate().for_each_init(Vec::new, add_rows);
    made
}

/// Each pixel less the mean round it. It is zero beside a missing pixel.
pub fn detail(pixels: &[f32], width: usize) -> Vec<f32> {
    let rest = |own: f32, mean: f32| if (own - mean).is_finite() { own - mean } else { 0.0 };
    with_local_mean(pixels, width, DETAIL_RADIUS, |pixel| pixel, rest)
}

/// Of some mean squares of detail, that of the smoothest tenth. Flat areas do not count.
pub fn smoothest(strengths: impl Iterator<Item = f32>) -> f32 {
    let strengths: Vec<f64> = strengths.filter(|&strength| strength > 0.0).map(f64::from).collect();
    (crate::base::statistics::quantile(&strengths, 0.1) as f32).max(f32::MIN_POSITIVE)
}
