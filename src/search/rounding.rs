//! What the fast engines do about float32. Each score's rounding error is bounded, and a leg whose bound is too
//! wide is scored again in float64, as is one that meets a pixel too large to be conditioned.

use super::{FLAT_SHARE, Matches, Search, Texture, Timings, exact, reference};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::image::conditioning::{Conditioning, MISSING, MISSING_SQUARES};
use crate::image::raster::Raster;
use rayon::prelude::*;
use std::time::Instant;

/// Below every real score.
pub const UNSCORED: f32 = -2.0;
/// The widest bound on a score's error that is accepted without a recheck.
pub const MAX_DOUBT: f32 = 8e-4;
/// The error of a score by transforms. The first is for each standard deviation between the frame's level and the
/// farthest pixel searched, and the second for the largest sum at one frequency, as a score. Both are measured, on
/// edges and ramps against faint texture far from the level.
pub const TRANSFORM_PIXEL_ERROR: f32 = 1.75 * f32::EPSILON;
pub const TRANSFORM_SUM_ERROR: f32 = 6.0 * f32::EPSILON;
/// Sums over cells up to this side round no worse than a single addition.
const SHORT_CELL: f32 = 12.0;

/// One leg of one target.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TargetLeg {
    pub target: usize,
    pub leg: usize,
}

/// Judges a target from its conditioned mean and centred sum of squares.
pub fn texture(conditioning: &Conditioning, [mean, squares]: [f32; 2], area: usize) -> Texture {
    let level = conditioning.scaled_level();
    let deviation = (squares / area as f32).sqrt();
    if squares > MISSING_SQUARES || mean > MISSING / 2.0 {
        Texture::Missing
    } else if deviation > FLAT_SHARE as f32 * (mean + level).abs().max(level.abs()) {
        Texture::Contrast(deviation / conditioning.scale)
    } else {
        Texture::Flat
    }
}

/// A score's error for each standard deviation that a box lies from the frame's level.
/// Longer sums round more, so it grows with the cell.
pub fn error_per_deviation(cell: usize) -> f32 {
    f32::EPSILON * (cell as f32 / SHORT_CELL).max(1.0)
}

/// Settles the doubtful results in float64.
pub fn recheck(
    search: &Search,
    mut doubtful: Vec<TargetLeg>,
    matches: &mut Matches,
    timings: &mut Timings,
    progress: &Progress,
) -> Result<()> {
    let started = Instant::now();
    doubtful.extend(touching_outliers(search));
    doubtful.sort_unstable();
    doubtful.dedup();
    if !doubtful.is_empty() {
        reference::rescore(search, &doubtful, exact::surface, matches, progress)?;
        timings.add_host_search("recheck", started);
        timings.rechecked += doubtful.len();
    }
    Ok(())
}

fn touching_outliers(search: &Search) -> Vec<TargetLeg> {
    let mut frames = search.others.iter().chain([&search.middle]);
    if !frames.any(|frame| Conditioning::of(frame).has_outliers) {
        return Vec::new();
    }
    let legs = search.others.len();
    let all = (0..search.grid.count() * legs).into_par_iter();
    all.map(|nth| TargetLeg {
        target: nth / legs,
        leg: nth % legs,
    })
    .filter(|&at| touches_outlier(search, at))
    .collect()
}

pub fn touches_outlier(search: &Search, TargetLeg { target, leg }: TargetLeg) -> bool {
    let (own, searched) = search.corners(target, leg);
    holds_outlier(search.middle, own, search.spec.target_box)
        || holds_outlier(search.others[leg], searched, search.spec.searched_side())
}

fn holds_outlier(frame: &Raster, corner: [isize; 2], side: usize) -> bool {
    Conditioning::of(frame).has_outlier_in(frame, corner, corner.map(|at| at + side as isize - 1))
}
