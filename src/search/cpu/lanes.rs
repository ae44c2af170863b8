//! Vector loads and stores at any position, and the padded planes that they run over.

use crate::raster::Raster;
use crate::search::conditioning::Conditioning;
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

/// Rows with room after them, so that the last vector of a row may run over.
#[derive(Default)]
pub struct Plane {
    pub values: Vec<f32>,
    pub stride: usize,
}

impl Plane {
    /// Keeps its memory, and so whatever finite values were there.
    pub fn reshape(&mut self, [width, height]: [usize; 2]) {
        // An odd number of cache lines keeps the rows out of each other's cache sets.
        self.stride = ((width.div_ceil(MAX_LANES) + 1) | 1) * MAX_LANES;
        if self.values.len() < self.stride * (height + 1) {
            self.values.resize(self.stride * (height + 1), 0.0);
        }
    }

    #[inline(always)]
    pub fn copy_from(&mut self, frame: &Raster, [x, y]: [isize; 2], size: [usize; 2]) {
        self.reshape(size);
        let conditioning = Conditioning::of(frame);
        for (row, out) in self.values.chunks_exact_mut(self.stride).take(size[1]).enumerate() {
            conditioning.fill_row(frame, [x, y + row as isize], out);
        }
    }

    #[inline(always)]
    pub fn from(&self, [x, y]: [usize; 2]) -> &[f32] {
        &self.values[y * self.stride + x..]
    }
}
