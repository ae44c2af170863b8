//! Lost rows that were filled in with copies of the last good one.

use crate::image::lines::Lines;
use rayon::prelude::*;

/// Of a row's steps, one in so many is not zero, or it could be a blank or a bar.
const TEXTURED_ONE_IN: usize = 4;
const SHORTEST: usize = 96;
/// In a picture that was enlarged, over one row in so many starts a run of copies. Or the picture is of stripes, and over this share are copies.
const RUNS_ONE_IN: usize = 25;
const MOST_SHARE: f32 = 0.25;
/// A single copy does little harm, and resampling makes them.
const THINNEST: usize = 2;

pub fn among(rows: &Lines) -> Vec<usize> {
    let [count, length] = rows.size();
    let is_copy = |&y: &usize| {
        let row = rows.frame.row(y);
        let steps = || row.windows(2).filter(|pair| pair[0] != pair[1]).count();
        length >= SHORTEST && row == rows.frame.row(y - 1) && TEXTURED_ONE_IN * steps() > length
    };
    let copies: Vec<usize> = (1..count).into_par_iter().filter(is_copy).collect();
    let runs = Vec::from_iter(copies.chunk_by(|above, below| above + 1 == *below));
    if runs.len() * RUNS_ONE_IN > count || copies.len() as f32 > MOST_SHARE * count as f32 {
        return Vec::new();
    }
    runs.into_iter()
        .filter(|run| run.len() >= THINNEST)
        .flatten()
        .copied()
        .collect()
}
