//! What makes float32 safe for the fast engines. `shaders/common/prelude.wgsl` is the GPU's half.
//!
//! Pixels are shifted to the frame's level and scaled by a power of two, so that no sum can overflow or
//! underflow. A missing pixel becomes one huge finite value, which gives any box that touches it an
//! impossible sum of squares. What rounding error is left is bounded for each score, and a leg whose
//! bound is too wide goes to the reference.

use super::{FLAT_SHARE, Matches, Search, SearchTimings, Texture, reference};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::image::raster::Raster;
use std::time::Instant;

/// Valid pixels lie within 2^30 of zero, so their sums of squares stay under 2^76.
const RANGE_EXPONENT: i32 = 30;
pub const MISSING: f32 = (1u64 << 48) as f32;
pub const MISSING_SQUARES: f32 = (1u128 << 85) as f32;
/// Below every real score.
pub const UNSCORED: f32 = -2.0;
/// The widest bound on a score's error that is accepted without the reference.
pub const MAX_DOUBT: f32 = 8e-4;

#[derive(Debug, Clone, Copy)]
pub struct Conditioning {
    level: f32,
    pub scale: f32,
}

impl Conditioning {
    pub fn of(frame: &Raster) -> Self {
        let level = frame.level();
        let widest = frame.range().map_or(0.0, |(low, high)| (high - level).max(level - low));
        let exponent = if widest > 0.0 { RANGE_EXPONENT - widest.log2().ceil() as i32 } else { 0 };
        Self { level, scale: 2f32.powi(exponent.min(126)) }
    }

    /// The level that was taken away, in conditioned units.
    pub fn scaled_level(&self) -> f32 {
        self.level * self.scale
    }

    /// Fills `out` from the frame's row `y`, starting at column `x`. Either may lie outside the frame.
    #[inline(always)]
    pub fn fill_row(&self, frame: &Raster, [x, y]: [isize; 2], out: &mut [f32]) {
        let row = if (y as usize) < frame.height() { frame.row(y as usize) } else { &[] };
        let (before, rest) = out.split_at_mut(((-x).max(0) as usize).min(out.len()));
        let pixels = &row[(x.max(0) as usize).min(row.len())..];
        let (inside, after) = rest.split_at_mut(pixels.len().min(rest.len()));
        before.fill(MISSING);
        after.fill(MISSING);
        for (out, &value) in inside.iter_mut().zip(pixels) {
            *out = if value.is_nan() { MISSING } else { (value - self.level) * self.scale };
        }
    }

    /// Judges a target from its conditioned mean and centred sum of squares.
    pub fn texture(&self, mean: f32, squares: f32, area: usize) -> Texture {
        let level = self.scaled_level();
        let deviation = (squares / area as f32).sqrt();
        if squares > MISSING_SQUARES || mean > MISSING / 2.0 {
            Texture::Missing
        } else if deviation > FLAT_SHARE as f32 * (mean + level).abs().max(level.abs()) {
            Texture::Contrast(deviation / self.scale)
        } else {
            Texture::Flat
        }
    }
}

/// A score's error for each standard deviation that a box lies from the frame's level.
/// Longer sums round more, so it grows with the cell.
pub fn error_per_deviation(cell: usize) -> f32 {
    f32::EPSILON * (cell as f32 / 12.0).max(1.0)
}

/// Settles the doubtful (target, leg) results in float64.
pub fn recheck(
    search: &Search,
    doubtful: &[(usize, usize)],
    (matches, timings): (&mut Matches, &mut SearchTimings),
    progress: &Progress,
) -> Result<()> {
    if !doubtful.is_empty() {
        let started = Instant::now();
        reference::rescore(search, doubtful, matches, progress)?;
        timings.add_host_work("recheck", started);
        timings.rechecked = doubtful.len();
    }
    Ok(())
}
