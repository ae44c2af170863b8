//! Rows or columns that a frame has lost: blank, garbled, [`copied`] or [`noisy`], and whole or in part ([`blanked`]).
//!
//! They need not be the same in every frame. Those of two frames match each other better than the scene does.

use super::{blanked, copied, noisy};
use crate::base::statistics::middle_of;
use crate::image::lines::{Lines, Strip};
use crate::image::raster::{Raster, Rectangle};
use rayon::prelude::*;
use std::ops::Range;

/// Along a line: for a first look, to be sure, and the fewest that say anything.
const PIXELS_SAMPLED: usize = 32;
const PIXELS_MEASURED: usize = 500;
const LEAST_PIXELS: usize = 16;
/// The usual step into a lost line is so many times those between the lines before it.
const ABRUPT: f32 = 2.0;
/// The likeness of two lines of the scene, and the most that a lost line has with any.
const LEAST_LIKENESS: f32 = 0.4;
const LOST_LIKENESS: f32 = 0.25;
/// It falls by so much into a lost line. Among fine particles it passes both limits by chance.
const LEAST_FALL: f32 = 0.3;
const WIDEST: usize = 32;
/// If a frame has lost more than one line in so many, they are its own pattern.
const ONE_IN_SO_MANY: usize = 6;

/// They are looked for once, and kept with the frame.
pub fn parts_of(frame: &Raster) -> &[Rectangle] {
    frame.lost_parts(|| {
        [false, true]
            .map(|are_columns| parts_among(&Lines { frame, are_columns }))
            .concat()
    })
}

fn parts_among(lines: &Lines) -> Vec<Rectangle> {
    let whole = |lost: Vec<usize>| {
        let strip = |run: &[usize]| Strip {
            lines: run[0]..run[0] + run.len(),
            stretch: 0..lines.size()[1],
        };
        Vec::from_iter(lost.chunk_by(|line, next| line + 1 == *next).map(strip))
    };
    let mut strips = whole(lost_in(lines));
    if !lines.are_columns {
        strips.extend(blanked::strips_in(lines));
        strips.extend(whole(copied::among(lines)));
    }
    strips.into_iter().map(|strip| strip.among(lines)).collect()
}

fn lost_in(lines: &Lines) -> Vec<usize> {
    let [count, length] = lines.size();
    let step_after = |line: usize| {
        let mut sizes = lines.steps([line, line + 1], 0..length, PIXELS_SAMPLED);
        sizes.iter_mut().for_each(|step| *step = step.abs());
        (sizes.len() >= LEAST_PIXELS).then(|| middle_of(sizes))?
    };
    let steps: Vec<f32> = (0..count - 1)
        .into_par_iter()
        .map(|line| step_after(line).unwrap_or(f32::NAN))
        .collect();
    let runs = steps.par_windows(2).enumerate().filter_map(|(first, steps)| {
        let [down, up] = [steps[1] > ABRUPT * steps[0], steps[0] > ABRUPT * steps[1]];
        if down {
            lost_run(lines, first..count)
        } else {
            up.then(|| lost_run(lines, (0..first + 3).rev()))?
        }
    });
    let mut lost: Vec<usize> = runs.flatten_iter().chain(noisy::among(lines)).collect();
    lost.sort_unstable();
    lost.dedup();
    if lost.len() * ONE_IN_SO_MANY > count {
        lost.clear();
    }
    lost
}

/// The lines that are lost, if a `walk` begins with two of the scene's, breaks off, and soon finds the scene again.
fn lost_run(lines: &Lines, walk: impl Iterator<Item = usize>) -> Option<Range<usize>> {
    let walk = Vec::from_iter(walk.take(WIDEST + 4));
    let likeness = |nth: usize| lines.likeness([walk[nth], walk[nth + 1]], 0..lines.size()[1]);
    let step = |nth: usize| {
        let steps = lines.steps([walk[nth], walk[nth + 1]], 0..lines.size()[1], PIXELS_MEASURED);
        steps.into_iter().map(f32::abs).sum::<f32>()
    };
    let into = Some(likeness(1)).filter(|&into| into <= LOST_LIKENESS)?;
    if likeness(0) < LEAST_LIKENESS.max(into + LEAST_FALL) || step(1) <= ABRUPT * step(0) {
        return None;
    }
    let resumed = (2..walk.len() - 1).find(|&nth| likeness(nth) > LOST_LIKENESS)?;
    let [first, last] = [walk[2], walk[resumed - 1]];
    // Where another scene begins at once, nothing lies between the two.
    (resumed > 2).then(|| first.min(last)..first.max(last) + 1)
}
