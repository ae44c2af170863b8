//! Rows whose brightness jumps about from frame to frame, as a failing detector's does.
//!
//! Their sides are in the same place, and match there, however bright each is. A bar that moves with the scene is in other rows.

use super::{Frames, Pixel};
use crate::base::statistics::middle_of;
use crate::image::lines::Lines;
use crate::image::raster::Raster;
use rayon::prelude::*;
use std::ops::Range;

/// Along a row: for a first look, and to be sure.
const PIXELS_SAMPLED: [usize; 2] = [24, 400];
const SHORTEST: usize = 96;
/// At a seam, the median step between rows is this share of the spread, and so many times those within `NEAR` rows.
const HEIGHT_SHARE: f32 = 0.08;
const OVER_NEAR: f32 = 8.0;
const NEAR: usize = 8;
/// Of the rows to its two sides, which show one scene.
const LEAST_LIKENESS: f32 = 0.25;
/// Within so many rows, the steps come back to within this share of the first.
const THICKEST: usize = 4;
const LEFT_SHARE: f32 = 0.3;
/// If more than one row in so many does, they are stripes, which are subtracted.
const ONE_IN_SO_MANY: usize = 10;

pub fn find(frames: &Frames) -> Vec<Pixel> {
    let [width, height] = frames.size();
    if width < SHORTEST {
        return Vec::new();
    }
    let least = HEIGHT_SHARE * frames.spread;
    let recurs_in = |frame: &Raster, rows: &Range<usize>| {
        let mut runs = (rows.start.saturating_sub(THICKEST)..rows.end).filter_map(|line| run_after(frame, line, least));
        runs.any(|other| other.start < rows.end && rows.start < other.end)
    };
    let others = || frames.all.iter().filter(|frame| !std::ptr::eq(**frame, frames.middle));
    let recurs = |rows: &Range<usize>| others().any(|frame| recurs_in(frame, rows));
    let runs = (0..height)
        .into_par_iter()
        .filter_map(|line| run_after(frames.middle, line, least));
    let rows: Vec<usize> = runs.filter(recurs).flatten_iter().collect();
    let are_few = rows.len() * ONE_IN_SO_MANY <= height;
    let pixels_of = |y: usize| (0..width).map(move |x| [x as isize, y as isize]);
    rows.into_iter().filter(|_| are_few).flat_map(pixels_of).collect()
}

/// The rows that are off, if a seam follows this one and the scene soon goes on as before.
fn run_after(frame: &Raster, line: usize, least: f32) -> Option<Range<usize>> {
    let rows = Lines {
        frame,
        are_columns: false,
    };
    let [count, length] = rows.size();
    let step = |line: usize, look: usize| {
        (line + 1 < count).then(|| middle_of(rows.steps([line, line + 1], 0..length, PIXELS_SAMPLED[look])))?
    };
    step(line, 0).filter(|step| step.abs() > least)?;
    let into = step(line, 1).filter(|step| step.abs() > least)?;
    if rows.likeness([line, line + 1], 0..length) < LEAST_LIKENESS {
        return None;
    }
    let near = (line.saturating_sub(NEAR)..=line + NEAR).filter_map(|line| step(line, 1));
    let usual = middle_of(near.map(f32::abs).collect())?;
    let mut level = into;
    for last in (line + 1..=line + THICKEST).take_while(|_| into.abs() > OVER_NEAR * usual) {
        level += step(last, 1)?;
        if level.abs() < LEFT_SHARE * into.abs() {
            return Some(line + 1..last + 1);
        }
    }
    None
}
