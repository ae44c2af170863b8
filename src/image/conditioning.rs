//! What makes float32 safe for the fast engines. `shaders/match/prelude.wgsl` is the GPU's half.
//!
//! Pixels are shifted to the frame's level and scaled by a power of two, so that no sum can overflow or
//! underflow. A missing pixel becomes one huge finite value, which gives any box that touches it an
//! impossible sum of squares.

use super::raster::Raster;

/// Valid pixels lie within 2^30 of zero, so their sums of squares stay under 2^76.
const RANGE_EXPONENT: i32 = 30;
/// How many times the frame's usual spread a pixel may lie from its level. Scaling for one farther off would bring
/// the squares of real texture near the denormals, which a GPU may flush to zero.
const MAX_SPREADS: f32 = (1u64 << 40) as f32;
pub const MISSING: f32 = (1u64 << 48) as f32;
pub const MISSING_SQUARES: f32 = (1u128 << 85) as f32;

#[derive(Debug, Clone, Copy)]
pub struct Conditioning {
    pub level: f32,
    pub scale: f32,
    /// From the level to the farthest pixel that is kept. One beyond it is an outlier, and passes for missing.
    kept: f32,
    pub has_outliers: bool,
}

impl Conditioning {
    pub fn of(frame: &Raster) -> Self {
        let level = frame.level();
        let widest = frame.range().map_or(0.0, |(low, high)| (high - level).max(level - low));
        let kept = if frame.spread() > 0.0 {
            widest.min(frame.spread() * MAX_SPREADS)
        } else {
            widest
        };
        let exponent = if kept > 0.0 {
            RANGE_EXPONENT - kept.log2().ceil() as i32
        } else {
            0
        };
        Self {
            level,
            scale: 2f32.powi(exponent.min(f32::MAX_EXP - 2)),
            kept,
            has_outliers: kept < widest,
        }
    }

    /// The level that was taken away, in conditioned units.
    pub fn scaled_level(&self) -> f32 {
        self.level * self.scale
    }

    /// For values that have had the level taken from them, and the outliers.
    pub fn scaling_only(self) -> Self {
        Self {
            level: 0.0,
            kept: f32::INFINITY,
            ..self
        }
    }

    pub fn is_outlier(&self, value: f32) -> bool {
        (value - self.level).abs() > self.kept
    }

    /// Whether a rectangle of the frame, given by its first and last pixel, holds one.
    pub fn has_outlier_in(&self, frame: &Raster, [left, top]: [isize; 2], [right, bottom]: [isize; 2]) -> bool {
        let in_row = |y: isize| (left..=right).any(|x| self.is_outlier(frame.at(x, y)));
        self.has_outliers && (top..=bottom).any(in_row)
    }

    /// Fills `out` from the frame's row `y`, starting at column `x`. Either may lie outside the frame.
    #[inline(always)]
    pub fn fill_row(&self, frame: &Raster, [x, y]: [isize; 2], out: &mut [f32]) {
        let row = if (y as usize) < frame.height() {
            frame.row(y as usize)
        } else {
            &[]
        };
        let (before, rest) = out.split_at_mut(((-x).max(0) as usize).min(out.len()));
        let pixels = &row[(x.max(0) as usize).min(row.len())..];
        let (inside, after) = rest.split_at_mut(pixels.len().min(rest.len()));
        before.fill(MISSING);
        after.fill(MISSING);
        for (out, &value) in inside.iter_mut().zip(pixels) {
            // NaN fails the comparison too.
            let shifted = value - self.level;
            *out = if shifted.abs() <= self.kept {
                shifted * self.scale
            } else {
                MISSING
            };
        }
    }
}
