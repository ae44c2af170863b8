//! A box's values in one line of whole vectors, so that most work on them is a single loop.
//!
//! Its rows are a few zeros apart, and so a sum along a row takes nothing from the next.

use crate::search::cpu::lanes::{LANE_NUMBERS, MAX_LANES, load, store};
use pulp::Simd;

/// How far the sums round a pixel reach. Fewer pixels would agree by chance too often.
pub const RADIUS: usize = 3;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct CacheLine([f32; MAX_LANES]);

#[derive(Clone)]
pub struct Patch(Vec<CacheLine>);

impl Patch {
    fn zeros(count: usize) -> Self {
        Self(vec![CacheLine([0.0; MAX_LANES]); count.div_ceil(MAX_LANES)])
    }

    #[inline(always)]
    pub fn values(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }

    #[inline(always)]
    pub fn values_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }

    #[inline(always)]
    pub fn vectors<S: Simd>(&self) -> &[S::f32s] {
        bytemuck::cast_slice(&self.0)
    }
}

/// That of every patch of one size of box.
pub struct Shape {
    pub side: usize,
    pub pitch: usize,
    /// 1 for the box's pixels.
    pub inside: Patch,
    /// Each pixel's column, and its row.
    pub places: [Patch; 2],
}

impl Shape {
    pub fn new(side: usize) -> Self {
        let pitch = side + RADIUS;
        let table = |value: fn([usize; 2]) -> usize| {
            // With room for the last row's last vector.
            let mut patch = Patch::zeros((side - 1) * pitch + side.next_multiple_of(MAX_LANES));
            for [x, y] in (0..side * side).map(|nth| [nth % side, nth / side]) {
                patch.values_mut()[y * pitch + x] = value([x, y]) as f32;
            }
            patch
        };
        Self {
            side,
            pitch,
            inside: table(|_| 1),
            places: [table(|[x, _]| x), table(|[_, y]| y)],
        }
    }

    pub fn blank(&self) -> Patch {
        Patch::zeros(self.inside.values().len())
    }

    /// The first column of each vector across the box. They come from the right, so that what one writes past the end
    /// of a row is put right by the next.
    #[inline(always)]
    pub fn columns<S: Simd>(&self) -> impl Iterator<Item = usize> + use<S> {
        (0..self.side.div_ceil(S::F32_LANES))
            .rev()
            .map(|nth| nth * S::F32_LANES)
    }

    /// 1 in each lane that lies in the box, for the vector that starts at column `x`.
    #[inline(always)]
    pub fn lanes_inside<S: Simd>(&self, simd: S, x: usize) -> S::f32s {
        let is_inside = simd.less_than_f32s(load::<S>(&LANE_NUMBERS, 0), simd.splat_f32s((self.side - x) as f32));
        simd.select_f32s(is_inside, simd.splat_f32s(1.0), simd.splat_f32s(0.0))
    }

    /// Adds a bit for each pixel of a patch of ones and zeros, as [`Footprint`](super::Footprint) lays them out.
    #[inline(always)]
    pub fn add_bits(&self, patch: &Patch, flags: &mut Vec<u8>, bits: &mut Vec<u8>) {
        /// Brings the lowest bit of each of eight bytes into the top one.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        flags.clear();
        flags.extend(patch.values().iter().map(|&value| u8::from(value > 0.0)));
        let runs = self.side.div_ceil(8);
        for y in 0..self.side {
            let row = flags[y * self.pitch..][..8 * runs].as_chunks().0;
            bits.extend(
                row.iter()
                    .map(|&run| (u64::from_le_bytes(run).wrapping_mul(GATHER) >> 56) as u8),
            );
            // The last run may reach into the next row.
            let last = bits.len() - 1;
            bits[last] &= u8::MAX >> (8 * runs - self.side);
        }
    }
}

/// Room to sum a patch over the square round each pixel. Both its parts have zeros before and after.
pub struct Summing {
    margin: usize,
    terms: Patch,
    columns: Patch,
}

impl Summing {
    pub fn new(shape: &Shape) -> Self {
        let margin = (RADIUS * shape.pitch).next_multiple_of(MAX_LANES);
        let room = Patch::zeros(shape.inside.values().len() + 2 * margin);
        Self {
            margin,
            terms: room.clone(),
            columns: room,
        }
    }

    /// What is to be summed, which must be zero outside the box.
    #[inline(always)]
    pub fn terms_mut(&mut self) -> &mut [f32] {
        let end = self.terms.values().len() - self.margin;
        &mut self.terms.values_mut()[self.margin..end]
    }

    #[inline(always)]
    pub fn sum_into<S: Simd>(&mut self, simd: S, shape: &Shape, sums: &mut Patch) {
        let (margin, sums) = (self.margin, sums.values_mut());
        let columns = &mut self.columns.values_mut()[margin..][..sums.len()];
        sum_along(
            simd,
            &self.terms.values()[margin - RADIUS * shape.pitch..],
            shape.pitch,
            columns,
        );
        sum_along(simd, &self.columns.values()[margin - RADIUS..], 1, sums);
    }
}

#[inline(always)]
fn sum_along<S: Simd>(simd: S, values: &[f32], step: usize, sums: &mut [f32]) {
    for at in (0..sums.len()).step_by(S::F32_LANES) {
        let near = &values[at..][..2 * RADIUS * step + S::F32_LANES];
        let mut sum = load::<S>(near, 0);
        for nth in 1..2 * RADIUS + 1 {
            sum = simd.add_f32s(sum, load::<S>(near, nth * step));
        }
        store::<S>(sums, at, sum);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_and_bits_keep_to_the_box_at_every_size() {
        let mut random = fastrand::Rng::with_seed(1);
        for side in 2..40 {
            let (shape, set) = (
                Shape::new(side),
                Vec::from_iter((0..side * side).map(|_| random.bool())),
            );
            let (mut patch, mut sums, mut summing, mut bits) =
                (shape.blank(), shape.blank(), Summing::new(&shape), vec![]);
            let pixels = || (0..side * side).map(|nth| [nth % side, nth / side]);
            pixels().for_each(|[x, y]| patch.values_mut()[y * shape.pitch + x] = set[y * side + x].into());
            summing.terms_mut().copy_from_slice(patch.values());
            summing.sum_into(pulp::Scalar::new(), &shape, &mut sums);
            shape.add_bits(&patch, &mut Vec::new(), &mut bits);
            for [x, y] in pixels() {
                let counts = |&[u, v]: &[usize; 2]| u.abs_diff(x).max(v.abs_diff(y)) <= RADIUS && set[v * side + u];
                assert_eq!(
                    sums.values()[y * shape.pitch + x],
                    pixels().filter(counts).count() as f32
                );
                assert_eq!(
                    bits[y * side.div_ceil(8) + x / 8] >> (x % 8) & 1 == 1,
                    set[y * side + x]
                );
            }
            let ones: u32 = bits.iter().map(|run| run.count_ones()).sum();
            assert_eq!(ones as usize, set.iter().filter(|&&is_set| is_set).count());
        }
    }
}
