//! The moments of a large window at every pixel, by doubling a smaller one's, which takes a few steps for any side.

use super::lanes::{Plane, STRIDE, load, store};
use super::peaks::TILE;
use super::windows::Moments;
use pulp::Simd;

/// Along one axis: the moments of single places, and of the windows that they grow into.
#[derive(Default)]
pub struct Doubling {
    singles: [Vec<f32>; 2],
    grown: [Vec<f32>; 2],
}

/// How many times windows are merged on the way to this side.
pub fn merges(side: usize) -> usize {
    (side.ilog2() + side.count_ones() - 1) as usize
}

impl Doubling {
    /// Measures `positions` square windows.
    #[inline(always)]
    pub fn measure<S: Simd>(&mut self, simd: S, pixels: &Plane, side: usize, positions: [usize; 2], out: &mut Moments) {
        let (lanes, [width, height]) = (S::F32_LANES, positions.map(|count| count + side - 1));
        let room = width.max(height * lanes) + 2 * lanes;
        for values in self.singles.iter_mut().chain(&mut self.grown) {
            values.clear();
            values.resize(room, 0.0);
        }
        out.make_room(height + TILE);
        for y in 0..height {
            self.singles[0][..width].copy_from_slice(&pixels.from([0, y])[..width]);
            self.grow(simd, side, width, 1, 1.0);
            for (plane, grown) in [&mut out.means, &mut out.squares].into_iter().zip(&self.grown) {
                plane.values[y * STRIDE..][..positions[0]].copy_from_slice(&grown[..positions[0]]);
            }
        }
        for x in (0..positions[0]).step_by(lanes) {
            for (plane, singles) in [&out.means, &out.squares].into_iter().zip(&mut self.singles) {
                for y in 0..height {
                    store::<S>(singles, y * lanes, load::<S>(&plane.values, y * STRIDE + x));
                }
            }
            self.grow(simd, side, height, lanes, side as f32);
            for (plane, grown) in [&mut out.means, &mut out.squares].into_iter().zip(&self.grown) {
                for y in 0..positions[1] {
                    store::<S>(&mut plane.values, y * STRIDE + x, load::<S>(grown, y * lanes));
                }
            }
        }
    }

    /// There are so many `places`, `stride` apart, and a single one stands for `pixels`.
    #[inline(always)]
    fn grow<S: Simd>(&mut self, simd: S, side: usize, places: usize, stride: usize, pixels: f32) {
        let ([means, squares], [single_means, single_squares]) = (&mut self.grown, &self.singles);
        means[..places * stride].copy_from_slice(&single_means[..places * stride]);
        squares[..places * stride].copy_from_slice(&single_squares[..places * stride]);
        let (means, squares, mut width) = (&mut means[..], &mut squares[..], 1);
        for bit in (0..side.ilog2()).rev() {
            for is_doubled in [true, false].into_iter().take(1 + (side >> bit & 1)) {
                let added = if is_doubled { width } else { 1 };
                let share = added as f32 / (width + added) as f32;
                let (share, weight) = (simd.splat_f32s(share), simd.splat_f32s(share * width as f32 * pixels));
                for at in (0..(places + 1 - width - added) * stride).step_by(S::F32_LANES) {
                    let beyond = at + width * stride;
                    let (mean, within) = match is_doubled {
                        true => (load::<S>(means, beyond), load::<S>(squares, beyond)),
                        false => (load::<S>(single_means, beyond), load::<S>(single_squares, beyond)),
                    };
                    let (own, within) = (load::<S>(means, at), simd.add_f32s(within, load::<S>(squares, at)));
                    let difference = simd.sub_f32s(mean, own);
                    store::<S>(means, at, simd.mul_add_e_f32s(difference, share, own));
                    store::<S>(
                        squares,
                        at,
                        simd.mul_add_e_f32s(simd.mul_f32s(difference, weight), difference, within),
                    );
                }
                width += added;
            }
        }
    }
}
