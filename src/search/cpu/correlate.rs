//! The multiply-adds: one centred piece against the searched frame at every offset.
//!
//! Where it saves work, rows are taken in pairs. Two rows a, b of a piece meet three searched rows p, q, r at two
//! neighbouring dy, and `a p + b q = (a + b) q - a (q - p)` while `a q + b r = (a + b) q + b (r - q)`. That is three
//! products for four, and neither sum takes in a pixel from outside its own window.

use super::lanes::{Plane, STRIDE, column, load, store};
use pulp::Simd;

/// Rows of weights are padded to a multiple of the first, and pairs of either, so that a sweep can hold an even share.
const CHUNK: usize = 4;
pub const LONG_CHUNK: usize = 6;
/// Rows of offsets summed at a time on the widest machines. Buffers are padded to it.
pub const MAX_TILE: usize = 16;
const HALF_TILE: usize = MAX_TILE / 2;

/// How a piece is stored: as the weights of one sweep, or of the three that pairs take, each padded with rows of zeros.
#[derive(Clone, Copy)]
pub struct Weights {
    size: [usize; 2],
    pub is_paired: bool,
    rows: usize,
}

impl Weights {
    pub fn of(size @ [_, height]: [usize; 2]) -> Self {
        let pairs = (height / 2)
            .next_multiple_of(CHUNK)
            .min((height / 2).next_multiple_of(LONG_CHUNK));
        let singles = height.next_multiple_of(CHUNK);
        // An odd row out would be paired with a pixel outside the window.
        let is_paired = height.is_multiple_of(2) && 3 * pairs < 2 * singles;
        Self {
            size,
            is_paired,
            rows: if is_paired { pairs } else { singles },
        }
    }

    fn sweep_length(&self) -> usize {
        self.rows * self.size[0]
    }

    pub fn length(&self) -> usize {
        self.sweep_length() * if self.is_paired { 3 } else { 1 }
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
        let shift = total(simd, piece, |value| value, |values| values) / piece.len() as f32;
        piece.iter_mut().for_each(|value| *value -= shift);
        out.fill(0.0);
        if self.is_paired {
            let (sums, others) = out.split_at_mut(self.sweep_length());
            let (uppers, lowers) = others.split_at_mut(self.sweep_length());
            for (pair, rows) in piece.chunks_exact(2 * width).enumerate() {
                let [sums, uppers, lowers] =
                    [&mut *sums, uppers, lowers].map(|sweep| &mut sweep[pair * width..][..width]);
                for (x, (&a, &b)) in rows[..width].iter().zip(&rows[width..]).enumerate() {
                    (sums[x], uppers[x], lowers[x]) = (a + b, -a, b);
                }
            }
        } else {
            out[..piece.len()].copy_from_slice(piece);
        }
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
                match (self.is_paired, has_registers) {
                    (false, true) => self.singly::<S, MAX_TILE>(simd, weights, searched.pixels, out),
                    (false, false) => self.singly::<S, HALF_TILE>(simd, weights, searched.pixels, out),
                    (true, true) if self.rows.is_multiple_of(8) => self.by_pairs::<S, 8>(simd, weights, searched, out),
                    (true, true) if self.rows.is_multiple_of(6) => self.by_pairs::<S, 6>(simd, weights, searched, out),
                    _ if self.rows.is_multiple_of(4) => self.by_pairs::<S, 4>(simd, weights, searched, out),
                    _ => self.by_pairs::<S, 3>(simd, weights, searched, out),
                }
            }
        }
    }

    #[inline(always)]
    fn singly<S: Simd, const TILE: usize>(&self, simd: S, weights: &[f32], pixels: &[f32], out: &mut [f32]) {
        for top in (0..MAX_TILE).step_by(TILE) {
            let rows = (&pixels[top * STRIDE..], STRIDE);
            let sums = sweep::<S, CHUNK, TILE>(simd, (weights, self.size[0]), rows, [simd.splat_f32s(0.0); TILE]);
            for (dy, sum) in sums.into_iter().enumerate() {
                store::<S>(out, (top + dy) * S::F32_LANES, sum);
            }
        }
    }

    #[inline(always)]
    fn by_pairs<S: Simd, const ROWS: usize>(&self, simd: S, weights: &[f32], searched: Searched, out: &mut [f32]) {
        let Searched { pixels, steps } = searched;
        let ((sums, others), width) = (weights.split_at(self.sweep_length()), self.size[0]);
        let zeros = [simd.splat_f32s(0.0); HALF_TILE];
        let common = sweep::<S, ROWS, HALF_TILE>(simd, (sums, width), (&pixels[STRIDE..], 2 * STRIDE), zeros);
        for (odd, weights) in others.chunks_exact(self.sweep_length()).enumerate() {
            let rows = (&steps[odd * STRIDE..], 2 * STRIDE);
            for (pair, sum) in sweep::<S, ROWS, HALF_TILE>(simd, (weights, width), rows, common)
                .into_iter()
                .enumerate()
            {
                store::<S>(out, (2 * pair + odd) * S::F32_LANES, sum);
            }
        }
    }
}

/// The searched frame from a piece's first offset on.
#[derive(Clone, Copy)]
pub struct Searched<'a> {
    pub pixels: &'a [f32],
    /// The row below, less each row. Only pairs read it.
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
