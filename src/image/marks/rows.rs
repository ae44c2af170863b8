//! A row or a column that is too bright or too dark from one side of the frames to the other, as a weak detector's is.
//!
//! Its length is the evidence, so it is found even where nothing beside it is seen to move.

use super::tile::height;
use super::{Frames, Pixel};
use crate::image::lines::Lines;
use rayon::prelude::*;

/// So many pixels of a line are looked at, of which this share must stand out the same way.
const SAMPLED: usize = 48;
const STANDING_SHARE: f32 = 0.75;
/// A pixel stands out by this share of the spread, and by more than the slopes within `FLANK` lines on its two sides.
const HEIGHT_SHARE: f32 = 0.1;
const FLANK: usize = 2;
/// If more than one line in so many does, they are stripes, which are subtracted, or the scene's own.
const ONE_IN_SO_MANY: usize = 50;

pub fn find(frames: &Frames) -> Vec<Pixel> {
    let mut found = Vec::new();
    for are_columns in [false, true] {
        let ends = frames.ends().map(|frame| Lines { frame, are_columns });
        let [count, length] = ends[0].size();
        let inner = (FLANK..count.saturating_sub(FLANK)).into_par_iter();
        let weak: Vec<usize> = inner
            .filter(|&line| is_weak(&ends, line, HEIGHT_SHARE * frames.spread))
            .collect();
        if weak.len() * ONE_IN_SO_MANY <= count {
            let pixels_of = |line| (0..length).map(move |along| frames.pixel(ends[0].index(line, along) as u32));
            found.extend(weak.into_iter().flat_map(pixels_of));
        }
    }
    found
}

fn is_weak([first, last]: &[Lines; 2], line: usize, least_height: f32) -> bool {
    let length = first.size()[1];
    let sample = (0..length).step_by((length / SAMPLED).max(1));
    let needed = (STANDING_SHARE * sample.len().max(SAMPLED) as f32) as usize;
    let (mut votes, mut left) = (0isize, sample.len());
    for along in sample {
        let side = side_of(first, line, along, least_height);
        if side != 0 && side == side_of(last, line, along, least_height) {
            votes += side;
        }
        left -= 1;
        if votes.unsigned_abs() + left <= needed {
            return false;
        }
    }
    true
}

/// 1 on a sharp ridge, -1 in a sharp trough, and otherwise 0.
fn side_of(lines: &Lines, line: usize, along: usize, least_height: f32) -> isize {
    let [a, b, own, c, d] = lines.across(line - FLANK, along);
    let height = height(own, b, c);
    let is_sharp = height.abs() > least_height.max((b - a).abs() + (d - c).abs());
    if is_sharp { height.signum() as isize } else { 0 }
}
