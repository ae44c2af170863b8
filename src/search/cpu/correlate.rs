//! The multiply-adds: one centred piece against the searched frame at every offset.
//!
//! Rows are taken in pairs, and an odd row out singly. Two rows a, b of a piece meet three searched rows p, q, r at two
//! neighbouring dy, and `a p + b q = (a + b) q - a (q - p)` while `a q + b r = (a + b) q + b (r - q)`. That is three
//! products for four, and neither sum takes in a pixel from outside its own window.

use super::lanes::{Plane, STRIDE, column, load, store};
use pulp::Simd;

/// The pairs that a sweep may hold in registers. A piece is padded with zeros to a multiple of one of them.
const CHUNKS: [usize; 5] = [8, 6, 5, 4, 3];
/// In rows.
pub const MAX_PADDING: usize = 4;
/// A sweep that holds one row loads a vector for every multiply-add, which takes this many times as long.
const SINGLE_COST: f64 = 2.0;
/// Rows of offsets summed at a time on the widest machines. Buffers are padded to it.
pub const MAX_TILE: usize = 16;
const HALF_TILE: usize = MAX_TILE / 2;

/// How a piece is stored: as the weights of the three sweeps that pairs take, and then any odd row.
#[derive(Clone, Copy)]
pub struct Weights {
    size: [usize; 2],
    chunk: usize,
    /// With the padding.
    pairs: usize,
}

impl Weights {
    pub fn of(size @ [_, height]: [usize; 2]) -> Self {
        let pairs = height / 2;
        let least_padded = CHUNKS.into_iter().min_by_key(|&chunk| pairs.next_multiple_of(chunk));
        let chunk = least_padded.filter(|_| pairs > 1).unwrap_or(1);
        Self {
            size,
            chunk,
            pairs: pairs.next_multiple_of(chunk),
        }
    }

    /// In multiply-adds an offset.
    pub fn cost(&self) -> f64 {
        let of_pair = 1.5 * if self.chunk == 1 { SINGLE_COST } else { 1.0 };
        self.sweep_length() as f64 * of_pair + self.odd_length() as f64 * SINGLE_COST
    }

    fn sweep_length(&self) -> usize {
        self.pairs * self.size[0]
    }

    fn odd_length(&self) -> usize {
        self.size[1] % 2 * self.size[0]
    }

    pub fn length(&self) -> usize {
        3 * self.sweep_length() + self.odd_length()
    }

    /// Stores a piece, less its mean, and returns its mean and sum of squares. `piece` is working space.
    #[inline(always)]
    pub fn centre<S: Simd>(
        &self,
        simd: S,
        pixels: &Plane,
        at: [usize; 2],
        piece: &mut Vec<f32>,
        out: &mut [f32],
    ) -> (f32, f32) {
        let ([width, height], first) = (self.size, pixels.from(at)[0]);
        piece.clear();
        for y in 0..height {
            piece.extend(
                pixels.from([at[0], at[1] + y])[..width]
                    .iter()
                    .map(|value| value - first),
            );
        }
        // Twice, since a first pixel far from the rest leaves a mean that would outweigh a faint candidate.
        let mut shift = 0.0;
        for _ in 0..2 {
            let mean = total(simd, piece, |value| value, |values| values) / piece.len() as f32;
            piece.iter_mut().for_each(|value| *value -= mean);
            shift += mean;
        }
        out.fill(0.0);
        let (sums, others) = out.split_at_mut(self.sweep_length());
        let (uppers, others) = others.split_at_mut(self.sweep_length());
        let (lowers, odd_row) = others.split_at_mut(self.sweep_length());
        for (pair, rows) in piece.chunks_exact(2 * width).enumerate() {
            let [sums, uppers, lowers] = [&mut *sums, uppers, lowers].map(|sweep| &mut sweep[pair * width..][..width]);
            for (x, (&a, &b)) in rows[..width].iter().zip(&rows[width..]).enumerate() {
                (sums[x], uppers[x], lowers[x]) = (a + b, -a, b);
            }
        }
        odd_row.copy_from_slice(&piece[piece.len() - self.odd_length()..]);
        (
            first + shift,
            total(
                simd,
                piece,
                |value| value * value,
                |values| simd.mul_f32s(values, values),
            ),
        )
    }

    /// Writes the products for each vector of `dx`, one under the other for every `dy`.
    #[inline(always)]
    pub fn correlate<S: Simd>(&self, simd: S, weights: &[f32], searched: Searched, span: usize, out: &mut [f32]) {
        let has_registers = S::REGISTER_COUNT >= 32;
        for (nth, out) in out.chunks_exact_mut(column_length(span, S::F32_LANES)).enumerate() {
            for (tile, out) in out.chunks_exact_mut(MAX_TILE * S::F32_LANES).enumerate() {
                let start = tile * MAX_TILE * STRIDE + nth * S::F32_LANES;
                let searched = Searched {
                    pixels: &searched.pixels[start..],
                    steps: &searched.steps[start..],
                };
                match self.chunk {
                    8 if has_registers => self.by_pairs::<S, 8>(simd, weights, searched, out),
                    6 if has_registers => self.by_pairs::<S, 6>(simd, weights, searched, out),
                    5 if has_registers || !self.pairs.is_multiple_of(4) => {
                        self.by_pairs::<S, 5>(simd, weights, searched, out)
                    }
                    4 | 5 | 8 => self.by_pairs::<S, 4>(simd, weights, searched, out),
                    3 | 6 => self.by_pairs::<S, 3>(simd, weights, searched, out),
                    _ => self.by_pairs::<S, 1>(simd, weights, searched, out),
                }
            }
        }
    }

    #[inline(always)]
    fn by_pairs<S: Simd, const ROWS: usize>(&self, simd: S, weights: &[f32], searched: Searched, out: &mut [f32]) {
        let Searched { pixels, steps } = searched;
        let ([width, height], length) = (self.size, self.sweep_length());
        let (zeros, odd_row) = ([simd.splat_f32s(0.0); HALF_TILE], &weights[3 * length..]);
        let common = sweep::<S, ROWS, HALF_TILE>(
            simd,
            (&weights[..length], width),
            (&pixels[STRIDE..], 2 * STRIDE),
            zeros,
        );
        for odd in 0..2 {
            let (own, rows) = (
                &weights[(1 + odd) * length..][..length],
                (&steps[odd * STRIDE..], 2 * STRIDE),
            );
            let sums = sweep::<S, ROWS, HALF_TILE>(simd, (own, width), rows, common);
            let last_rows = (&pixels[(height - 1 + odd) * STRIDE..], 2 * STRIDE);
            let sums = sweep::<S, 1, HALF_TILE>(simd, (odd_row, width), last_rows, sums);
            for (pair, sum) in sums.into_iter().enumerate() {
                store::<S>(out, (2 * pair + odd) * S::F32_LANES, sum);
            }
        }
    }
}

/// The searched frame from a piece's first offset on.
#[derive(Clone, Copy)]
pub struct Searched<'a> {
    pub pixels: &'a [f32],
    /// The row below, less each row.
    pub steps: &'a [f32],
}

/// Floats in one column of vectors.
pub fn column_length(span: usize, lanes: usize) -> usize {
    span.next_multiple_of(MAX_TILE) * lanes
}

#[inline(always)]
fn total<S: Simd>(simd: S, values: &[f32], of_one: impl Fn(f32) -> f32, of_vector: impl Fn(S::f32s) -> S::f32s) -> f32 {
    let (vectors, rest) = S::as_simd_f32s(values);
    let mut sums = simd.splat_f32s(0.0);
    for &vector in vectors {
        sums = simd.add_f32s(sums, of_vector(vector));
    }
    simd.reduce_sum_f32s(sums) + rest.iter().map(|&value| of_one(value)).sum::<f32>()
}

/// Each loaded vector feeds up to `ROWS` of the `TILE` sums, which never leave their registers.
#[inline(always)]
fn sweep<S: Simd, const ROWS: usize, const TILE: usize>(
    simd: S,
    (weights, width): (&[f32], usize),
    (searched, stride): (&[f32], usize),
    mut sums: [S::f32s; TILE],
) -> [S::f32s; TILE] {
    for (chunk, weights) in weights.chunks_exact(ROWS * width).enumerate() {
        let mut lines = [&weights[..width]; ROWS];
        for (row, line) in lines.iter_mut().enumerate() {
            *line = &weights[row * width..][..width];
        }
        for x in 0..width {
            let rows = column::<S>(searched, chunk * ROWS * stride + x, stride, TILE + ROWS - 1);
            let (mut held, mut window) = ([simd.splat_f32s(0.0); ROWS], [simd.splat_f32s(0.0); ROWS]);
            for (row, line) in lines.iter().enumerate() {
                held[row] = simd.splat_f32s(line[x]);
                if row > 0 {
                    window[row] = load::<S>(rows, (row - 1) * stride);
                }
            }
            for (dy, sum) in sums.iter_mut().enumerate() {
                for row in 0..ROWS {
                    window[row] = if row + 1 < ROWS {
                        window[row + 1]
                    } else {
                        load::<S>(rows, (dy + row) * stride)
                    };
                    *sum = simd.mul_add_e_f32s(held[row], window[row], *sum);
                }
            }
        }
    }
    sums
}
