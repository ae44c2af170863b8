//! Samples the spline for a vector of pixels at once.
//!
//! Along a row the warp moves by a pixel or two at most, so the spline is sampled with plain loads at a few
//! whole offsets, each weighted lane by lane. Nothing is gathered.

use crate::image::raster::Raster;
use crate::search::cpu::lanes::{LANE_NUMBERS, load, magnitude};
use pulp::Simd;

/// Whole offsets that one vector may span along an axis. A warp that needs more has diverged.
const MAX_TAPS: usize = 14;
/// The spline is so small this near the end of its reach that a tap more would add nothing.
pub const SLACK: f32 = 0.03;

#[inline(always)]
pub fn smoothed<S: Simd>(simd: S, before: S::f32s, here: S::f32s, after: S::f32s) -> S::f32s {
    simd.mul_f32s(
        simd.mul_add_e_f32s(here, simd.splat_f32s(4.0), simd.add_f32s(before, after)),
        simd.splat_f32s(1.0 / 6.0),
    )
}

/// The slope and the value, less `level`, of one row's spline.
#[inline(always)]
pub fn along_row<S: Simd>(simd: S, values: &[f32], at: usize, level: S::f32s) -> [S::f32s; 2] {
    let (before, after) = (
        simd.sub_f32s(load::<S>(values, at), level),
        simd.sub_f32s(load::<S>(values, at + 2), level),
    );
    let here = simd.sub_f32s(load::<S>(values, at + 1), level);
    [
        simd.mul_f32s(simd.sub_f32s(after, before), simd.splat_f32s(0.5)),
        smoothed(simd, before, here, after),
    ]
}

/// The whole offsets that a vector needs along one axis.
pub struct Taps<S: Simd> {
    first: isize,
    count: usize,
    /// Each lane's position, from the first tap.
    position: S::f32s,
}

impl<S: Simd> Taps<S> {
    /// For the offset c0 + c1 u + c2 u u, with u between `ends`.
    #[inline(always)]
    pub fn of(simd: S, [c0, c1, c2]: [f32; 3], u: S::f32s, ends: [f32; 2]) -> Option<Self> {
        let ([a, b], bulge) = (
            ends.map(|u| c0 + u * (c1 + u * c2)),
            c2.abs() * (ends[1] - ends[0]).powi(2) / 4.0,
        );
        let (low, high) = if a < b { (a, b) } else { (b, a) };
        let (first, last) = (
            (low - bulge + SLACK).floor() - 1.0,
            (high + bulge - SLACK).floor() + 2.0,
        );
        let slope = simd.mul_add_e_f32s(u, simd.splat_f32s(c2), simd.splat_f32s(c1));
        let position = simd.mul_add_e_f32s(u, slope, simd.splat_f32s(c0 - first));
        (last - first < MAX_TAPS as f32).then_some(Self {
            first: first as isize,
            count: (last - first) as usize + 1,
            position,
        })
    }

    /// Six times the cubic B-spline at each lane's distance from a tap.
    #[inline(always)]
    fn weight(&self, simd: S, tap: usize) -> S::f32s {
        let (zero, distance) = (
            simd.splat_f32s(0.0),
            magnitude(simd, simd.sub_f32s(self.position, simd.splat_f32s(LANE_NUMBERS[tap]))),
        );
        let outer = simd.max_f32s(simd.sub_f32s(simd.splat_f32s(2.0), distance), zero);
        let inner = simd.max_f32s(simd.sub_f32s(simd.splat_f32s(1.0), distance), zero);
        let outer_cubed = simd.mul_f32s(simd.mul_f32s(outer, outer), outer);
        simd.mul_add_e_f32s(
            simd.mul_f32s(inner, inner),
            simd.mul_f32s(inner, simd.splat_f32s(-4.0)),
            outer_cubed,
        )
    }
}

/// `None` if the taps leave the spline's margin.
#[inline(always)]
pub fn sample<S: Simd>(
    simd: S,
    spline: &Raster,
    [x, y]: [usize; 2],
    across: &Taps<S>,
    down: &Taps<S>,
) -> Option<S::f32s> {
    let (left, top) = (x.checked_add_signed(across.first)?, y.checked_add_signed(down.first)?);
    if left + across.count + S::F32_LANES > spline.width() || top + down.count > spline.height() {
        return None;
    }
    let (values, stride) = (&spline.values()[top * spline.width() + left..], spline.width());
    // The usual counts are spelt out, so that their loops unroll and the weights stay in registers.
    Some(match across.count {
        ..=4 => weighted::<S, 4>(simd, (values, stride), across, 4, down),
        5 => weighted::<S, 5>(simd, (values, stride), across, 5, down),
        count => weighted::<S, MAX_TAPS>(simd, (values, stride), across, count, down),
    })
}

#[inline(always)]
fn weighted<S: Simd, const ROOM: usize>(
    simd: S,
    (values, stride): (&[f32], usize),
    across: &Taps<S>,
    count: usize,
    down: &Taps<S>,
) -> S::f32s {
    let (mut weights, mut sum) = ([simd.splat_f32s(0.0); ROOM], simd.splat_f32s(0.0));
    let (mut weight_x, mut weight_y) = (sum, sum);
    for (tap, weight) in weights[..count].iter_mut().enumerate() {
        *weight = across.weight(simd, tap);
        weight_x = simd.add_f32s(weight_x, *weight);
    }
    for row in 0..down.count {
        let (line, weight) = (
            &values[row * stride..][..count - 1 + S::F32_LANES],
            down.weight(simd, row),
        );
        let mut along = simd.mul_f32s(weights[0], load::<S>(line, 0));
        for (tap, &weight) in weights[..count].iter().enumerate().skip(1) {
            along = simd.mul_add_e_f32s(weight, load::<S>(line, tap), along);
        }
        (sum, weight_y) = (simd.mul_add_e_f32s(weight, along, sum), simd.add_f32s(weight_y, weight));
    }
    // Dividing by the weights as summed keeps a far-off level from leaking in through a dropped tap.
    simd.div_f32s(sum, simd.mul_f32s(weight_x, weight_y))
}
