//! The detail of two frames' mean that their change does not explain.
//!
//! What is drawn on both adds nothing to the change, while a scene that moves is a fixed blend of the changes round each
//! pixel. That blend is fitted square by square, which needs no motion to be known, and serves for one under a pixel.

use crate::base::matrix::inverse;
use crate::base::statistics::ranked_at;
use crate::image::filters::{self, highpass, mapped};
use crate::image::raster::Raster;
use rayon::prelude::*;
use std::array::from_fn;

/// In pixels: about the side of a square, the widest detail, and the side over which the change's strength is taken.
const SQUARE: usize = 48;
const DETAIL: f64 = 5.0;
const STRENGTH: f64 = 9.0;
/// The changes that are blended are those of a square so wide.
const BLEND: usize = 5;
const TERMS: usize = BLEND * BLEND;
/// With fewer, a square has no fit.
const LEAST_PIXELS: usize = 20 * TERMS;
/// Of the terms' energy, what is added so that those of smooth frames can be told apart.
const DAMPING: f64 = 1e-6;
/// A low quantile of the sizes, since a dense map fills much of a square, and its size in a normal distribution's deviations.
const USUAL_SHARE: f32 = 0.3;
const USUAL_DEVIATIONS: f32 = 0.385;

/// Against the strength of the change there, which is what the fit's errors go by. Missing where nothing changes.
pub fn of([first, last]: [&Raster; 2]) -> Raster {
    let change = mapped(first, |nth, value| last.values()[nth] - value);
    let detail = highpass(&mapped(first, |nth, value| value.midpoint(last.values()[nth])), DETAIL);
    let strength = filters::local_rms(&highpass(&change, DETAIL), STRENGTH);
    let equation = |[x, y]: [usize; 2]| {
        let (weight, [left, top]) = (
            strength.row(y)[x].recip(),
            [x, y].map(|at| at as isize - (BLEND / 2) as isize),
        );
        let term = |nth: usize| weight * change.at(left + (nth % BLEND) as isize, top + (nth / BLEND) as isize);
        (from_fn(term), weight * detail.row(y)[x])
    };
    let fit = |pixels: Vec<[usize; 2]>| blend_for(pixels.into_iter().map(equation));
    by_squares(first, fit, |blend, pixel| {
        let (terms, wanted) = equation(pixel);
        wanted - std::iter::zip(terms, blend).map(|(a, b)| a * b).sum::<f32>()
    })
}

/// In the standard deviations that each square would have without its boldest parts.
pub fn standardised(layer: &Raster) -> Raster {
    let deviation = |pixels: Vec<[usize; 2]>| {
        let sizes = pixels.into_iter().map(|[x, y]| layer.row(y)[x].abs());
        Some(ranked_at(sizes.filter(|size| !size.is_nan()).collect(), USUAL_SHARE)? / USUAL_DEVIATIONS)
    };
    by_squares(layer, deviation, |deviation, [x, y]| layer.row(y)[x] / deviation)
}

/// The weights by which the terms best give the wanted values, by least squares.
fn blend_for(equations: impl Iterator<Item = ([f32; TERMS], f32)>) -> Option<[f32; TERMS]> {
    let (mut products, mut with_wanted, mut count) = ([[0.0; TERMS]; TERMS], [0.0; TERMS], 0);
    for (terms, wanted) in equations.filter(|(terms, wanted)| terms.iter().fold(*wanted, |a, b| a + b).is_finite()) {
        let terms = terms.map(f64::from);
        for (nth, own) in terms.iter().enumerate() {
            std::iter::zip(&mut products[nth], terms).for_each(|(sum, other)| *sum += own * other);
            with_wanted[nth] += own * f64::from(wanted);
        }
        count += 1;
    }
    (0..TERMS).for_each(|nth| products[nth][nth] *= 1.0 + DAMPING);
    let weight = |row: [f64; TERMS]| std::iter::zip(row, with_wanted).map(|(a, b)| a * b).sum::<f64>() as f32;
    (count >= LEAST_PIXELS).then(|| inverse(products).map(weight))
}

/// Each pixel's `value`, given what `measure` makes of the pixels of its square. Missing where that is nothing.
fn by_squares<T: Send + Sync>(
    like: &Raster,
    measure: impl Fn(Vec<[usize; 2]>) -> Option<T> + Sync,
    value: impl Fn(&T, [usize; 2]) -> f32 + Sync,
) -> Raster {
    let size @ [width, height] = [like.width(), like.height()];
    let counts @ [columns, rows] = size.map(|side| ((side + SQUARE / 2) / SQUARE).max(1));
    let span = |axis: usize, nth: usize| {
        let [start, end] = [nth, nth + 1].map(|nth| (nth * size[axis]).div_ceil(counts[axis]));
        start..end
    };
    let pixels = |nth: usize| span(1, nth / columns).flat_map(move |y| span(0, nth % columns).map(move |x| [x, y]));
    let squares = (0..columns * rows).into_par_iter();
    let measures: Vec<_> = squares.map(|nth| measure(pixels(nth).collect())).collect();
    Raster::from_fn(width, height, |x, y| {
        let measured = measures[y * rows / height * columns + x * columns / width].as_ref();
        measured.map_or(f32::NAN, |measured| value(measured, [x, y]))
    })
}
