//! Vector loads and stores at any position, and the padded planes that they run over.

use super::BLOCK_PIXELS;
use crate::image::conditioning::Conditioning;
use crate::image::raster::Raster;
use crate::search::MAX_SEARCH_BOX;
use pulp::Simd;

/// The widest vector, in floats.
pub const MAX_LANES: usize = 16;
pub const LANE_NUMBERS: [f32; MAX_LANES] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

#[inline(always)]
pub fn load<S: Simd>(values: &[f32], at: usize) -> S::f32s {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[at..at + S::F32_LANES]))
}

#[inline(always)]
pub fn store<S: Simd>(values: &mut [f32], at: usize, vector: S::f32s) {
    values[at..at + S::F32_LANES].copy_from_slice(bytemuck::cast_slice(std::slice::from_ref(&vector)));
}

/// `Simd::abs_f32s` is not always inlined, and is then a call for each of its three instructions.
#[inline(always)]
pub fn magnitude<S: Simd>(simd: S, vector: S::f32s) -> S::f32s {
    simd.and_f32s(vector, simd.splat_f32s(f32::from_bits(!(-0f32).to_bits())))
}

/// Vectors side by side, which share a bounds check and hide each other's latency.
pub const GROUP: usize = 4;
pub type Group<S> = [<S as Simd>::f32s; GROUP];

#[inline(always)]
pub fn load_group<S: Simd>(values: &[f32], at: usize) -> Group<S> {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[at..at + GROUP * S::F32_LANES]))
}

#[inline(always)]
pub fn store_group<S: Simd>(values: &mut [f32], at: usize, group: Group<S>) {
    values[at..at + GROUP * S::F32_LANES].copy_from_slice(bytemuck::cast_slice(&group));
}

/// `count` vectors, `stride` apart, under one bounds check.
#[inline(always)]
pub fn column<S: Simd>(values: &[f32], at: usize, stride: usize, count: usize) -> &[f32] {
    &values[at..][..(count - 1) * stride + S::F32_LANES]
}

/// The same for every plane, so that a tile's loads need one bounds check and no address arithmetic. It holds the
/// widest block with its search boxes, and a last vector that runs over. An odd number of cache lines keeps the rows
/// out of each other's cache sets.
pub const STRIDE: usize = (((BLOCK_PIXELS + MAX_SEARCH_BOX) / MAX_LANES + 2) | 1) * MAX_LANES;

#[derive(Default)]
pub struct Plane {
    pub values: Vec<f32>,
}

impl Plane {
    /// Keeps its memory, and so whatever finite values were there.
    pub fn make_room(&mut self, rows: usize) {
        if self.values.len() < STRIDE * (rows + 1) {
            self.values.resize(STRIDE * (rows + 1), 0.0);
        }
    }

    #[inline(always)]
    pub fn copy_from(&mut self, frame: &Raster, [x, y]: [isize; 2], [width, height]: [usize; 2]) {
        self.make_room(height);
        let conditioning = Conditioning::of(frame);
        for (row, out) in self.values.chunks_exact_mut(STRIDE).take(height).enumerate() {
            conditioning.fill_row(frame, [x, y + row as isize], &mut out[..width]);
        }
    }

    /// Becomes how much another plane rises from each row to the next.
    #[inline(always)]
    pub fn step_down(&mut self, other: &Self, [width, height]: [usize; 2]) {
        for (y, out) in self.values.chunks_exact_mut(STRIDE).take(height - 1).enumerate() {
            for (step, (above, below)) in out[..width]
                .iter_mut()
                .zip(other.from([0, y]).iter().zip(other.from([0, y + 1])))
            {
                *step = below - above;
            }
        }
    }

    #[inline(always)]
    pub fn from(&self, [x, y]: [usize; 2]) -> &[f32] {
        &self.values[y * STRIDE + x..]
    }
}
