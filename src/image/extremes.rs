//! The one pass that every new raster makes over its pixels.

use crate::base::eight::widely;

/// Only fill values are this large (NetCDF's default is 9.97e36).
const FILL_MAGNITUDE: f32 = 1e30;
/// Pixels with their own running extremes, so that the loop becomes vector instructions.
const LANES: usize = 64;

#[derive(Clone, Copy)]
pub struct Extremes {
    pub low: f32,
    pub high: f32,
    pub has_missing: bool,
}

impl Default for Extremes {
    fn default() -> Self {
        Self {
            low: f32::INFINITY,
            high: f32::NEG_INFINITY,
            has_missing: false,
        }
    }
}

impl Extremes {
    /// Turns fill values, infinities and NaNs of any sign into one NaN. An image with none is only read.
    pub fn without_fills(values: &mut [f32]) -> Self {
        widely(
            #[inline(always)]
            || {
                let extremes = Self::of(values);
                if !extremes.has_missing && extremes.low > -FILL_MAGNITUDE && extremes.high < FILL_MAGNITUDE {
                    return extremes;
                }
                for value in values.iter_mut() {
                    *value = if value.abs() < FILL_MAGNITUDE { *value } else { f32::NAN };
                }
                Self::of(values)
            },
        )
    }

    #[inline(always)]
    fn of(values: &[f32]) -> Self {
        let (mut lows, mut highs) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
        let mut has_missing = false;
        for run in values.chunks(LANES) {
            for ((low, high), &value) in lows.iter_mut().zip(&mut highs).zip(run) {
                *low = if value < *low { value } else { *low };
                *high = if value > *high { value } else { *high };
                has_missing |= value.is_nan();
            }
        }
        Self {
            low: lows.into_iter().fold(f32::INFINITY, f32::min),
            high: highs.into_iter().fold(f32::NEG_INFINITY, f32::max),
            has_missing,
        }
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            has_missing: self.has_missing | other.has_missing,
        }
    }
}
