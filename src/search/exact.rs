//! Float64 surfaces for the legs that float32 could not vouch for.
//!
//! [`reference`] gives the same scores, but one leg of a large box would take it longer than a GPU's whole search.

use super::reference::{self, Scorer};
use super::{Search, Texture};
use pulp::Simd;
use rayon::prelude::*;

/// Rows of offsets that share each load of the searched frame, and vectors along them.
const BAND_ROWS: usize = 4;
const VECTORS: usize = 2;
/// Whole tiles of the widest vectors.
const COLUMN_GRAIN: usize = 8 * VECTORS;
/// Fewer would not pay for waking a thread.
const PRODUCTS_AT_ONCE: usize = 1 << 20;

/// As [`reference::surface`].
pub fn surface(search: &Search, target: usize, leg: usize) -> Vec<f64> {
    let spec = search.spec;
    let (span, (own, first_candidate)) = (spec.span(), search.corners(target, leg));
    if !matches!(reference::texture(search, target), Texture::Contrast(_)) {
        return vec![f64::NAN; spec.offsets()];
    }
    let (wanted, mut scores) = (Wanted::at(search, own), vec![f64::NAN; spec.offsets()]);
    let bands = scores.par_chunks_mut(BAND_ROWS * span).enumerate();
    bands
        .with_min_len(PRODUCTS_AT_ONCE.div_ceil(BAND_ROWS * span * spec.area()))
        .for_each(|(nth, scores)| {
            pulp::Arch::new().dispatch(Band {
                search,
                leg,
                wanted: &wanted,
                corner: [first_candidate[0], first_candidate[1] + (nth * BAND_ROWS) as isize],
                scores,
            })
        });
    scores
}

/// The target less its mean. Its sums are NaN if it touches a gap.
struct Wanted {
    corner: [isize; 2],
    /// For each searched row and each column, the pixel that it meets at each of a band's rows of offsets.
    met: Vec<[f64; BAND_ROWS]>,
    /// What rounding has left of the mean.
    sum: f64,
    squares: f64,
}

impl Wanted {
    fn at(search: &Search, corner: [isize; 2]) -> Self {
        let (side, mut pixels) = (search.spec.target_box, Vec::new());
        reference::gather(search.middle, corner, side, &mut pixels);
        let mean = pixels.iter().sum::<f64>() / pixels.len() as f64;
        pixels.iter_mut().for_each(|value| *value -= mean);
        let met = |nth: usize| std::array::from_fn(|dy| *pixels.get(nth.wrapping_sub(dy * side)).unwrap_or(&0.0));
        Self {
            corner,
            met: (0..side * (side + BAND_ROWS - 1)).map(met).collect(),
            sum: pixels.iter().sum(),
            squares: pixels.iter().map(|value| value * value).sum(),
        }
    }
}

struct Band<'a> {
    search: &'a Search<'a>,
    leg: usize,
    wanted: &'a Wanted,
    /// Of its first candidate.
    corner: [isize; 2],
    scores: &'a mut [f64],
}

impl pulp::WithSimd for Band<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (search, wanted, [left, top]) = (self.search, self.wanted, self.corner);
        let (spec, frame) = (search.spec, search.others[self.leg]);
        let (side, span) = (spec.target_box, spec.span());
        let width = span.next_multiple_of(COLUMN_GRAIN) + side - 1;
        let mut searched = Vec::with_capacity(width * (side + BAND_ROWS - 1));
        for y in top..top + (side + BAND_ROWS - 1) as isize {
            searched.extend((left..left + width as isize).map(|x| f64::from(frame.at(x, y))));
        }
        // A gap would spoil the products of the whole band. The candidates that hold it have no mean.
        let filled: Vec<f64> = searched.iter().map(|&v| if v.is_nan() { 0.0 } else { v }).collect();
        let products = products(simd, &wanted.met, &filled, side, width);

        let mut scorer = None;
        for (dy, scores) in self.scores.chunks_mut(span).enumerate() {
            let candidates = Moments::of_boxes(&searched[dy * width..], side, width);
            for (dx, score) in scores.iter_mut().enumerate() {
                let (mean, squares) = (candidates.means[dx], candidates.squares[dx]);
                if (mean + wanted.sum).is_nan() {
                    let scorer = scorer.get_or_insert_with(|| Scorer::new(search, wanted.corner));
                    *score = scorer.score(self.leg, [left + dx as isize, top + dy as isize]);
                } else if squares > spec.area() as f64 * reference::flat_deviation(frame, mean).powi(2) {
                    *score = (products[dy][dx] - mean * wanted.sum) / (wanted.squares * squares).sqrt();
                }
            }
        }
    }
}

#[inline(always)]
fn products<S: Simd>(
    simd: S,
    met: &[[f64; BAND_ROWS]],
    searched: &[f64],
    side: usize,
    width: usize,
) -> [Vec<f64>; BAND_ROWS] {
    let (mut products, tile) = (<[Vec<f64>; BAND_ROWS]>::default(), VECTORS * S::F64_LANES);
    for first in (0..width + 1 - side).step_by(tile) {
        let mut sums = [[simd.splat_f64s(0.0); VECTORS]; BAND_ROWS];
        for (met, row) in met.chunks_exact(side).zip(searched.chunks_exact(width)) {
            for (own, pixels) in met.iter().zip(row[first..].windows(tile)) {
                let pixels: [S::f64s; VECTORS] = bytemuck::pod_read_unaligned(bytemuck::cast_slice(pixels));
                for dy in 0..BAND_ROWS {
                    for (sum, &pixels) in sums[dy].iter_mut().zip(&pixels) {
                        *sum = simd.mul_add_e_f64s(simd.splat_f64s(own[dy]), pixels, *sum);
                    }
                }
            }
        }
        for (row, sums) in products.iter_mut().zip(sums) {
            row.extend_from_slice(bytemuck::cast_slice(&sums));
        }
    }
    products
}

/// Means, and centred sums of squares.
struct Moments {
    means: Vec<f64>,
    squares: Vec<f64>,
}

impl Moments {
    /// Of the `side` values, `stride` apart, that start at each of the first `count`. Sums are of differences from
    /// the first, which keeps a faint texture.
    #[inline(always)]
    fn of_runs(values: &[f64], side: usize, stride: usize, count: usize) -> Self {
        let (mut means, mut squares) = (vec![0.0; count], vec![0.0; count]);
        for nth in 1..side {
            let pairs = values[nth * stride..].iter().zip(values);
            for ((sum, squares), (value, first)) in means.iter_mut().zip(&mut squares).zip(pairs) {
                *sum += value - first;
                *squares += (value - first) * (value - first);
            }
        }
        for ((mean, squares), first) in means.iter_mut().zip(&mut squares).zip(values) {
            let shift = *mean / side as f64;
            (*mean, *squares) = (first + shift, *squares - shift * *mean);
        }
        Self { means, squares }
    }

    /// Of every box along the top of `pixels`.
    #[inline(always)]
    fn of_boxes(pixels: &[f64], side: usize, width: usize) -> Self {
        let columns = Self::of_runs(pixels, side, width, width);
        let mut boxes = Self::of_runs(&columns.means, side, 1, width + 1 - side);
        boxes.squares.iter_mut().for_each(|between| *between *= side as f64);
        for x in 0..side {
            for (squares, within) in boxes.squares.iter_mut().zip(&columns.squares[x..]) {
                *squares += within;
            }
        }
        boxes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::image::raster::Raster;
    use crate::search::SearchSpec;

    #[test]
    fn it_gives_the_references_scores_beside_gaps_flats_outliers_and_edges() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut frame = || {
            let pixel = |nth: usize| match (nth % 90, nth / 90) {
                (20..24, 60..) => f32::NAN,
                (70, 70) => 1e30,
                (..30, ..30) => 250.0,
                (50.., _) => 300.0 + 0.01 * random.f32(),
                _ => 200.0 + 40.0 * random.f32(),
            };
            Raster::new(90, 90, (0..90 * 90).map(pixel).collect())
        };
        let frames = [frame(), frame()];
        for (target_box, search_box, step) in [(8, 8, 5), (9, 43, 11), (17, 30, 12)] {
            let spec = SearchSpec {
                target_box,
                search_box,
                step,
            };
            let (search, mut scored) = (Search::of(&frames.each_ref(), spec).unwrap(), 0);
            for target in 0..search.grid.count() {
                let expected = reference::surface(&search, target, 0);
                for (found, expected) in surface(&search, target, 0).into_iter().zip(expected) {
                    assert_eq!(found.is_nan(), expected.is_nan());
                    assert!(expected.is_nan() || (found - expected).abs() < 1e-9);
                    scored += usize::from(!expected.is_nan());
                }
            }
            assert!(scored > search.grid.count() * spec.offsets() / 4);
        }
    }
}
