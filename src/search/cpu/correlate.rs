//! The multiply-adds: one centred piece against the searched frame at every offset.

use super::lanes::{Plane, load, store};
use pulp::Simd;

/// Rows of a piece held in registers at a time.
pub const CHUNK: usize = 4;
/// Rows of offsets summed at a time on the widest machines. Buffers are padded to it.
pub const MAX_TILE: usize = 16;

/// Copies a piece, less its mean, into `out` in chunks of a column, and returns its mean and sum of squares.
#[inline(always)]
pub fn centre(pixels: &Plane, at: [usize; 2], [width, height]: [usize; 2], out: &mut [[f32; CHUNK]]) -> (f32, f32) {
    let first = pixels.from(at)[0];
    let mut sums = [0.0; CHUNK];
    for (chunk, out) in out.chunks_exact_mut(width).enumerate() {
        out.fill([0.0; CHUNK]);
        for k in 0..CHUNK.min(height - chunk * CHUNK) {
            for (out, value) in out.iter_mut().zip(pixels.from([at[0], at[1] + chunk * CHUNK + k])) {
                out[k] = value - first;
            }
        }
        for values in out.iter() {
            sums = std::array::from_fn(|k| sums[k] + values[k]);
        }
    }
    let shift = sums.iter().sum::<f32>() / (width * height) as f32;
    let mut squares = [0.0; CHUNK];
    for (chunk, out) in out.chunks_exact_mut(width).enumerate() {
        let shifts: [f32; CHUNK] = std::array::from_fn(|k| if chunk * CHUNK + k < height { shift } else { 0.0 });
        for values in out {
            *values = std::array::from_fn(|k| values[k] - shifts[k]);
            squares = std::array::from_fn(|k| squares[k] + values[k] * values[k]);
        }
    }
    (first + shift, squares.iter().sum())
}

/// Writes the products for each vector of `dx`, one under the other for every `dy`.
#[inline(always)]
pub fn correlate<S: Simd>(
    simd: S,
    piece: (&[[f32; CHUNK]], usize),
    searched: (&[f32], usize),
    span: usize,
    out: &mut [f32],
) {
    if S::REGISTER_COUNT >= 32 {
        in_tiles::<S, MAX_TILE>(simd, piece, searched, span, out);
    } else {
        in_tiles::<S, { MAX_TILE / 2 }>(simd, piece, searched, span, out);
    }
}

/// Floats in one column of vectors.
pub fn column_length(span: usize, lanes: usize) -> usize {
    span.next_multiple_of(MAX_TILE) * lanes
}

/// Each loaded vector feeds up to `CHUNK` of the `TILE` sums, which never leave their registers.
#[inline(always)]
fn in_tiles<S: Simd, const TILE: usize>(
    simd: S,
    (piece, width): (&[[f32; CHUNK]], usize),
    (searched, stride): (&[f32], usize),
    span: usize,
    out: &mut [f32],
) {
    let lanes = S::F32_LANES;
    for (column, out) in out.chunks_exact_mut(column_length(span, lanes)).enumerate() {
        for dy in (0..span).step_by(TILE) {
            let mut sums = [simd.splat_f32s(0.0); TILE];
            for (chunk, values) in piece.chunks_exact(width).enumerate() {
                let rows = &searched[(dy + chunk * CHUNK) * stride + column * lanes..];
                for (x, values) in values.iter().enumerate() {
                    let (t0, t1) = (simd.splat_f32s(values[0]), simd.splat_f32s(values[1]));
                    let (t2, t3) = (simd.splat_f32s(values[2]), simd.splat_f32s(values[3]));
                    let mut s0 = load::<S>(rows, x);
                    let mut s1 = load::<S>(rows, x + stride);
                    let mut s2 = load::<S>(rows, x + 2 * stride);
                    for (d, sum) in sums.iter_mut().enumerate() {
                        let s3 = load::<S>(rows, x + (d + 3) * stride);
                        *sum = simd.mul_add_e_f32s(t1, s1, simd.mul_add_e_f32s(t0, s0, *sum));
                        *sum = simd.mul_add_e_f32s(t3, s3, simd.mul_add_e_f32s(t2, s2, *sum));
                        (s0, s1, s2) = (s1, s2, s3);
                    }
                }
            }
            for (d, sum) in sums.into_iter().enumerate() {
                store::<S>(out, (dy + d) * lanes, sum);
            }
        }
    }
}
