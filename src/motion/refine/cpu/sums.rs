//! Sums over a box by powers of the position, and the linear system that they form.

use crate::motion::refine::fit::{PARAMETERS, POWERS};
use crate::search::cpu::lanes::{load, store};
use pulp::Simd;

/// A value for each parameter, then the right-hand side and two unit vectors for the covariance.
pub type Row = [f32; 16];

/// Sums of `N` quantities down each lane's column, times each power of v below `P`.
pub struct ColumnSums<S: Simd, const N: usize, const P: usize>([[S::f32s; P]; N]);

impl<S: Simd, const N: usize, const P: usize> ColumnSums<S, N, P> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self([[simd.splat_f32s(0.0); P]; N])
    }

    #[inline(always)]
    pub fn add(&mut self, simd: S, values: [S::f32s; N], v: f32) {
        let mut power = 1.0;
        for j in 0..P {
            for (sums, value) in self.0.iter_mut().zip(values) {
                sums[j] = simd.mul_add_e_f32s(value, simd.splat_f32s(power), sums[j]);
            }
            power *= v;
        }
    }

    /// Adds the sums over lanes, times u^i v^j, to `totals[n][i][j]`, for degrees below `P`.
    #[inline(always)]
    pub fn total(&self, simd: S, u: S::f32s, totals: &mut [[[f32; P]; P]; N]) {
        for (sums, totals) in self.0.iter().zip(totals) {
            for (j, mut sum) in sums.iter().copied().enumerate() {
                for totals in &mut totals[..P - j] {
                    totals[j] += simd.reduce_sum_f32s(sum);
                    sum = simd.mul_f32s(sum, u);
                }
            }
        }
    }
}

/// From sums of the slopes along x and y by powers of u and v, to one for each parameter.
#[inline(always)]
pub fn by_parameter(sums: &[[[f32; 3]; 3]]) -> Row {
    let mut row = [0.0; 16];
    for (n, value) in row[..PARAMETERS].iter_mut().enumerate() {
        *value = sums[n % 2][POWERS[n / 2][0]][POWERS[n / 2][1]];
    }
    row
}

/// Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
#[inline(always)]
pub fn solve<S: Simd>(simd: S, rows: &mut [Row; PARAMETERS]) {
    for k in 0..PARAMETERS {
        let (pivot, inverse) = (rows[k], rows[k][k].recip());
        for (n, row) in rows.iter_mut().enumerate() {
            let (kept, taken) = if n == k {
                (inverse, 0.0)
            } else {
                (1.0, row[k] * inverse)
            };
            for at in (0..pivot.len()).step_by(S::F32_LANES) {
                let own = simd.mul_f32s(load::<S>(row, at), simd.splat_f32s(kept));
                store::<S>(
                    row,
                    at,
                    simd.negate_mul_add_e_f32s(load::<S>(&pivot, at), simd.splat_f32s(taken), own),
                );
            }
        }
    }
}
