//! The driving temperature on the CPU, a row of the box to a vector.

use super::{MatchedBoxes, Problem};
use crate::search::cpu::lanes::{LANE_NUMBERS, load};
use pulp::Simd;

pub fn measure(problem: &Problem, matched: &MatchedBoxes) -> f32 {
    let stride = problem.frames[0].width();
    let from =
        |frame: usize, [x, y]: [u16; 2]| &problem.frames[frame].values()[usize::from(y) * stride + usize::from(x)..];
    let boxes = [from(0, matched.own), from(1, matched.later)];
    pulp::Arch::new().dispatch(Pixels {
        boxes,
        side: problem.side,
        stride,
    })
}

struct Pixels<'a> {
    boxes: [&'a [f32]; 2],
    side: usize,
    stride: usize,
}

impl Pixels<'_> {
    /// A vector of each box's pixels less its level, with zeros past the end of the row.
    #[inline(always)]
    fn centred<S: Simd>(&self, simd: S, [x, y]: [usize; 2], levels: [f32; 2]) -> [S::f32s; 2] {
        let (zero, numbers) = (simd.splat_f32s(0.0), load::<S>(&LANE_NUMBERS, 0));
        let (inside, mut pair) = (
            simd.greater_than_f32s(simd.splat_f32s((self.side - x) as f32), numbers),
            [zero; 2],
        );
        for ((out, pixels), level) in pair.iter_mut().zip(self.boxes).zip(levels) {
            // A partial load is a call, so it is kept for the frame's last few pixels.
            let pixels = &pixels[y * self.stride + x..];
            let loaded = if pixels.len() < S::F32_LANES {
                simd.partial_load_f32s(pixels)
            } else {
                load::<S>(pixels, 0)
            };
            *out = simd.select_f32s(inside, simd.sub_f32s(loaded, simd.splat_f32s(level)), zero);
        }
        pair
    }
}

impl pulp::WithSimd for Pixels<'_> {
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f32 {
        let (zero, firsts, area) = (
            simd.splat_f32s(0.0),
            self.boxes.map(|pixels| pixels[0]),
            self.side.pow(2) as f32,
        );
        let (mut sums, mut weights, mut moments) = ([zero; 2], zero, zero);
        for x in (0..self.side).step_by(S::F32_LANES) {
            for y in 0..self.side {
                let [own, later] = self.centred(simd, [x, y], firsts);
                sums = [simd.add_f32s(sums[0], own), simd.add_f32s(sums[1], later)];
            }
        }
        let means = [
            firsts[0] + simd.reduce_sum_f32s(sums[0]) / area,
            firsts[1] + simd.reduce_sum_f32s(sums[1]) / area,
        ];
        for x in (0..self.side).step_by(S::F32_LANES) {
            for y in 0..self.side {
                let [own, later] = self.centred(simd, [x, y], means);
                let weight = simd.mul_f32s(simd.min_f32s(own, zero), simd.min_f32s(later, zero));
                (weights, moments) = (
                    simd.add_f32s(weights, weight),
                    simd.mul_add_e_f32s(weight, own, moments),
                );
            }
        }
        let weight = simd.reduce_sum_f32s(weights);
        if weight > 0.0 {
            means[0] + simd.reduce_sum_f32s(moments) / weight
        } else {
            means[0]
        }
    }
}
