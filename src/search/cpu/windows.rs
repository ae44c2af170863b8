//! The mean and centred sum of squares of a window at every pixel, and from them each candidate's norm.
//!
//! Sums are of differences from the window's first value, never running sums, which lose a faint texture.

use super::cut::Piece;
use super::lanes::{self, GROUP, Group, Plane, STRIDE, load, load_group, store, store_group};
use super::peaks::TILE;
use crate::image::conditioning::MISSING_SQUARES;
use crate::search::FLAT_SHARE;
use crate::search::cells::Shape;
use pulp::Simd;

#[derive(Default)]
pub struct Moments {
    pub means: Plane,
    pub squares: Plane,
}

impl Moments {
    pub fn make_room(&mut self, rows: usize) {
        self.means.make_room(rows);
        self.squares.make_room(rows);
    }

    /// Measures `positions` windows of one shape. `rows` is working space.
    #[inline(always)]
    pub fn measure<S: Simd>(&mut self, simd: S, pixels: &Plane, shape: &Shape, positions: [usize; 2], rows: &mut Self) {
        let [width, height] = shape.size;
        self.make_room(positions[1] + TILE);
        // A ring of the last `height` rows, each stored twice so that every window is contiguous.
        rows.make_room(2 * height);
        for y in 0..positions[1] + height - 1 {
            let line = pixels.from([shape.origin[0], shape.origin[1] + y]);
            let (newest, oldest) = (y % height * STRIDE, (y + 1) % height * STRIDE);
            for x in (0..positions[0]).step_by(GROUP * S::F32_LANES) {
                let (means, squares) = spread(simd, &line[x..], 1, width);
                for at in [newest + x, newest + height * STRIDE + x] {
                    store_group::<S>(&mut rows.means.values, at, means);
                    store_group::<S>(&mut rows.squares.values, at, squares);
                }
            }
            let Some(top) = (y + 1).checked_sub(height) else {
                continue;
            };
            for x in (0..positions[0]).step_by(GROUP * S::F32_LANES) {
                let (means, mut squares) = spread(simd, &rows.means.values[oldest + x..], STRIDE, height);
                for square in &mut squares {
                    *square = simd.mul_f32s(*square, simd.splat_f32s(width as f32));
                }
                for row in 0..height {
                    let within = load_group::<S>(&rows.squares.values, oldest + row * STRIDE + x);
                    for n in 0..GROUP {
                        squares[n] = simd.add_f32s(squares[n], within[n]);
                    }
                }
                store_group::<S>(&mut self.means.values, top * STRIDE + x, means);
                store_group::<S>(&mut self.squares.values, top * STRIDE + x, squares);
            }
        }
    }
}

/// Means and centred sums of squares of `count` groups that lie `stride` apart.
#[inline(always)]
fn spread<S: Simd>(simd: S, values: &[f32], stride: usize, count: usize) -> (Group<S>, Group<S>) {
    let mut firsts = load_group::<S>(values, 0);
    let (mut sums, mut squares) = ([simd.splat_f32s(0.0); GROUP], [simd.splat_f32s(0.0); GROUP]);
    for nth in 1..count {
        let group = load_group::<S>(values, nth * stride);
        for n in 0..GROUP {
            let difference = simd.sub_f32s(group[n], firsts[n]);
            sums[n] = simd.add_f32s(sums[n], difference);
            squares[n] = simd.mul_add_e_f32s(difference, difference, squares[n]);
        }
    }
    for n in 0..GROUP {
        let shift = simd.mul_f32s(sums[n], simd.splat_f32s(1.0 / count as f32));
        (firsts[n], squares[n]) = (
            simd.add_f32s(firsts[n], shift),
            simd.negate_mul_add_e_f32s(shift, sums[n], squares[n]),
        );
    }
    (firsts, squares)
}

/// One over the root of each candidate's sum of squares, or zero where it is flat or touches a missing pixel.
#[inline(always)]
pub fn inverse_norms<S: Simd>(
    simd: S,
    (moments, pieces, step): (&[Moments], &[Piece], usize),
    level: f32,
    positions: [usize; 2],
    out: &mut Plane,
) {
    let area = pieces.iter().map(|piece| piece.area).sum::<usize>() as f32;
    let (zero, level) = (simd.splat_f32s(0.0), simd.splat_f32s(level));
    let mut lines = Vec::with_capacity(pieces.len());
    out.make_room(positions[1] + TILE);
    for y in 0..positions[1] {
        lines.clear();
        for piece in pieces {
            let (of_shape, at) = (
                &moments[piece.shape],
                [piece.lattice[0] * step, piece.lattice[1] * step + y],
            );
            lines.push((of_shape.means.from(at), of_shape.squares.from(at), piece.area as f32));
        }
        for x in (0..positions[0]).step_by(S::F32_LANES) {
            let first = load::<S>(lines[0].0, x);
            let (mut sum, mut squares) = (zero, zero);
            for &(means, within, area) in &lines {
                let difference = simd.sub_f32s(load::<S>(means, x), first);
                let weighted = simd.mul_f32s(difference, simd.splat_f32s(area));
                sum = simd.add_f32s(sum, weighted);
                squares = simd.add_f32s(squares, simd.mul_add_e_f32s(weighted, difference, load::<S>(within, x)));
            }
            let shift = simd.mul_f32s(sum, simd.splat_f32s(1.0 / area));
            let squares = simd.negate_mul_add_e_f32s(shift, sum, squares);
            let mean = simd.add_f32s(simd.add_f32s(first, shift), level);
            let magnitude = simd.max_f32s(lanes::magnitude(simd, mean), lanes::magnitude(simd, level));
            let floor = simd.mul_f32s(magnitude, simd.splat_f32s(FLAT_SHARE as f32 * area.sqrt()));
            let usable = simd.and_m32s(
                simd.greater_than_f32s(squares, simd.mul_f32s(floor, floor)),
                simd.greater_than_f32s(simd.splat_f32s(MISSING_SQUARES), squares),
            );
            let inverse = simd.div_f32s(simd.splat_f32s(1.0), simd.sqrt_f32s(squares));
            store::<S>(&mut out.values, y * STRIDE + x, simd.select_f32s(usable, inverse, zero));
        }
    }
}
