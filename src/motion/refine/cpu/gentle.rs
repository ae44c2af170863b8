//! Samples the spline for a warp so gentle that every pixel of the box takes the same four or five taps along each
//! axis, as most do. Their weights are then plain cubics.

use super::sample::SLACK;
use crate::image::raster::Raster;
use crate::motion::refine::fit::Warp;
use crate::search::cpu::lanes::load;
use pulp::Simd;

pub struct Gentle<'a> {
    /// From the first tap of the box's first pixel.
    values: &'a [f32],
    stride: usize,
    /// Less whole pixels, so that it moves by 0 to 1, or by -1 to 1 where there is a fifth tap.
    warp: Warp,
    has_fifth: [bool; 2],
}

impl<'a> Gentle<'a> {
    /// `size` is the box's, with its idle lanes.
    #[inline(always)]
    pub fn of(spline: &'a Raster, corner: [usize; 2], size: [usize; 2], mut warp: Warp) -> Option<Self> {
        let (mut first, mut has_fifth) = ([0; 2], [false; 2]);
        for axis in 0..2 {
            let bend: f32 = warp[1..].iter().map(|term| term[axis].abs()).sum();
            let whole = (warp[0][axis] + bend - SLACK).floor();
            warp[0][axis] -= whole;
            let least = warp[0][axis] - bend;
            has_fifth[axis] = least < -SLACK;
            let before = 1 + isize::from(has_fifth[axis]);
            first[axis] = corner[axis].checked_add_signed((whole as isize).saturating_sub(before))?;
            let fits = first[axis].saturating_add(size[axis] + 4) <= [spline.width(), spline.height()][axis];
            (fits && least >= -1.0).then_some(())?;
        }
        Some(Self {
            values: &spline.values()[first[1] * spline.width() + first[0]..],
            stride: spline.width(),
            warp,
            has_fifth,
        })
    }

    /// Six times the weights, along one axis. Those past `TAPS` mean nothing.
    #[inline(always)]
    fn weights<S: Simd, const TAPS: usize>(&self, simd: S, axis: usize, u: S::f32s, v: f32) -> [S::f32s; 5] {
        let [c0, c1, c2] = along_u(&self.warp, axis, v);
        let slope = simd.mul_add_e_f32s(u, simd.splat_f32s(c2), simd.splat_f32s(c1));
        let t = simd.mul_add_e_f32s(u, slope, simd.splat_f32s(c0));
        let s = simd.sub_f32s(simd.splat_f32s(1.0), t);
        let ([far_t, near_t], [far_s, near_s]) = (cubics(simd, t), cubics(simd, s));
        if TAPS == 4 {
            return [far_s, near_t, near_s, far_t, far_t];
        }
        // Below zero the spline's pieces differ from those above by a fourth difference of this.
        let below = simd.max_f32s(simd.mul_f32s(far_t, simd.splat_f32s(-1.0)), simd.splat_f32s(0.0));
        [
            below,
            simd.mul_add_e_f32s(below, simd.splat_f32s(-4.0), far_s),
            simd.mul_add_e_f32s(below, simd.splat_f32s(6.0), near_t),
            simd.mul_add_e_f32s(below, simd.splat_f32s(-4.0), near_s),
            simd.add_f32s(below, far_t),
        ]
    }

    /// At a place in the box.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, simd: S, place: [usize; 2], u: S::f32s, v: f32) -> S::f32s {
        match self.has_fifth {
            [false, false] => self.weighted::<S, 4, 4>(simd, place, u, v),
            [false, true] => self.weighted::<S, 4, 5>(simd, place, u, v),
            [true, false] => self.weighted::<S, 5, 4>(simd, place, u, v),
            [true, true] => self.weighted::<S, 5, 5>(simd, place, u, v),
        }
    }

    #[inline(always)]
    fn weighted<S: Simd, const ACROSS: usize, const DOWN: usize>(
        &self,
        simd: S,
        [x, y]: [usize; 2],
        u: S::f32s,
        v: f32,
    ) -> S::f32s {
        let across = self.weights::<S, ACROSS>(simd, 0, u, v);
        let down = self.weights::<S, DOWN>(simd, 1, u, v);
        let mut sum = simd.splat_f32s(0.0);
        for (row, &weight) in down[..DOWN].iter().enumerate() {
            let line = &self.values[(y + row) * self.stride + x..][..ACROSS - 1 + S::F32_LANES];
            let mut along = simd.mul_f32s(across[0], load::<S>(line, 0));
            for (tap, &weight) in across[..ACROSS].iter().enumerate().skip(1) {
                along = simd.mul_add_e_f32s(weight, load::<S>(line, tap), along);
            }
            sum = simd.mul_add_e_f32s(weight, along, sum);
        }
        simd.mul_f32s(sum, simd.splat_f32s(1.0 / 36.0))
    }
}

/// Six times the spline at 2 - t, and at t.
#[inline(always)]
fn cubics<S: Simd>(simd: S, t: S::f32s) -> [S::f32s; 2] {
    let squared = simd.mul_f32s(t, t);
    let falling = simd.mul_add_e_f32s(t, simd.splat_f32s(3.0), simd.splat_f32s(-6.0));
    [
        simd.mul_f32s(squared, t),
        simd.mul_add_e_f32s(squared, falling, simd.splat_f32s(4.0)),
    ]
}

/// One axis of a warp along the row at v, by powers of u.
#[inline(always)]
pub fn along_u(warp: &Warp, axis: usize, v: f32) -> [f32; 3] {
    [
        warp[0][axis] + v * (warp[2][axis] + v * warp[5][axis]),
        warp[1][axis] + v * warp[4][axis],
        warp[3][axis],
    ]
}
