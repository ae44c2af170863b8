//! Functions with no branch and no call, so that a [`batch`](super::batch) can take them many at a time.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

const TAN_EIGHTH_PI: f64 = SQRT_2 - 1.0;
/// Of the arctangent's series. Up to an eighth of pi, those left out come to under 1e-13.
const ARCTANGENT_TERMS: usize = 15;
/// Of the exponential's series, which is then as exact as float32 within half a doubling of 1.
const EXPONENTIAL_TERMS: usize = 8;
/// Its exponential is still a normal float32.
const LEAST_EXPONENT: f32 = -87.0;
/// Adding this rounds a float32 to a whole number, and leaves that in its lowest bits.
const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
/// The logarithm of 2 in two parts, the first short enough to be multiplied exactly.
const LN_2_HEAD: f32 = 355.0 / 512.0;
const LN_2_TAIL: f32 = (std::f64::consts::LN_2 - LN_2_HEAD as f64) as f32;

/// As `y.atan2(x)`, but zero for a point at the origin.
#[inline(always)]
pub fn angle_of(y: f64, x: f64) -> f64 {
    let is_steep = y.abs() > x.abs();
    let (small, large) = if is_steep {
        (x.abs(), y.abs())
    } else {
        (y.abs(), x.abs())
    };
    // Past an eighth of pi, the angle is measured from the diagonal.
    let is_near_diagonal = small > TAN_EIGHTH_PI * large;
    let (rise, run) = if is_near_diagonal {
        (small - large, small + large)
    } else {
        (small, large)
    };
    let tangent = rise / if run == 0.0 { 1.0 } else { run };
    let mut series = 0.0;
    for term in (0..ARCTANGENT_TERMS).rev() {
        series = 1.0 / (2 * term + 1) as f64 - series * (tangent * tangent);
    }
    let in_octant = tangent * series + if is_near_diagonal { FRAC_PI_4 } else { 0.0 };
    let in_quadrant = if is_steep { FRAC_PI_2 - in_octant } else { in_octant };
    (if x < 0.0 { PI - in_quadrant } else { in_quadrant }).copysign(y)
}

/// As `(-x).exp()`, for an `x` that is not negative.
#[inline(always)]
pub fn decay(x: f32) -> f32 {
    let exponent = if -x < LEAST_EXPONENT { LEAST_EXPONENT } else { -x };
    let rounded = exponent * std::f32::consts::LOG2_E + ROUNDER;
    let doublings = rounded - ROUNDER;
    let rest = exponent - doublings * LN_2_HEAD - doublings * LN_2_TAIL;
    let mut series = 1.0;
    for term in (1..EXPONENTIAL_TERMS).rev() {
        series = 1.0 + series * (rest * (1.0 / term as f32));
    }
    let power_of_two = (rounded.to_bits() << (f32::MANTISSA_DIGITS - 1)).wrapping_add(1f32.to_bits());
    series * f32::from_bits(power_of_two)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_agree_with_the_librarys_and_keep_nan() {
        for step in -4000..4000 {
            let (y, x) = (f64::from(step) * 7.85e-4).sin_cos();
            assert!((angle_of(9.0 * y, 9.0 * x) - y.atan2(x)).abs() < 2e-13, "{y} {x}");
            let x = (step + 4000) as f32 * 0.0107;
            assert!((f64::from(decay(x)) * f64::from(x).exp() - 1.0).abs() < 2e-7, "{x}");
        }
        assert!(angle_of(0.0, 0.0) == 0.0 && angle_of(1.0, 0.0) == FRAC_PI_2 && decay(f32::INFINITY) < 1e-37);
        assert!(angle_of(f64::NAN, 1.0).is_nan() && angle_of(1.0, f64::NAN).is_nan() && decay(f32::NAN).is_nan());
    }
}
