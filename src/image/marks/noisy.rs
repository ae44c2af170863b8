//! Rows or columns that are far noisier than those beside them, as a failing detector's are.

use crate::image::lines::Lines;
use rayon::prelude::*;

/// Along a line: for a first look, and to be sure.
const PIXELS_SAMPLED: [usize; 2] = [24, 192];
/// A pixel is rough if it bends so many times as much as both those `FLANK` lines away. Of even noise, a fifth are.
const OVER_FLANKS: f32 = 1.5;
const FLANK: usize = 3;
/// The share of a line's pixels that are, at each of those looks.
const ROUGH_SHARE: [f32; 2] = [0.3, 0.5];
const SHORTEST: usize = 96;

pub fn among(lines: &Lines) -> Vec<usize> {
    let [count, length] = lines.size();
    if length < SHORTEST {
        return Vec::new();
    }
    let is_noisy =
        |&line: &usize| (0..2).all(|look| rough_share(lines, line, PIXELS_SAMPLED[look]) > ROUGH_SHARE[look]);
    let inner = (FLANK..count.saturating_sub(FLANK)).into_par_iter();
    inner.filter(is_noisy).collect()
}

fn rough_share(lines: &Lines, line: usize, count: usize) -> f32 {
    let length = lines.size()[1];
    let is_rough = |&along: &usize| {
        let bend = |line| {
            let [before, own, after] = lines.turned().across(along - 1, line);
            (2.0 * own - before - after).abs()
        };
        let own = bend(line);
        // Without a branch, the pixels of several places are fetched at once.
        (own > OVER_FLANKS * bend(line - FLANK)) & (own > OVER_FLANKS * bend(line + FLANK))
    };
    let sample = (1..length - 1).step_by((length / count).max(1));
    sample.clone().filter(is_rough).count() as f32 / sample.len() as f32
}
