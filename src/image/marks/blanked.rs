//! Parts of rows that a frame has lost: thin strips of one value, cut into a scene that goes on below them.

use crate::image::lines::{Lines, Strip};
use rayon::prelude::*;
use std::ops::Range;

/// Along a row, to look for strips.
const PIXELS_SAMPLED: usize = 48;
/// In pixels. What is shorter or thicker could be a thing in the scene.
const SHORTEST: usize = 48;
const THICKEST: usize = 6;
/// This share of a strip's pixels differ from the scene by so many times its own steps between rows.
const CUT_SHARE: f32 = 0.6;
const ABRUPT: f32 = 2.0;
/// Of the rows above it and below it.
const LEAST_LIKENESS: f32 = 0.1;

pub fn strips_in(rows: &Lines) -> Vec<Strip> {
    let inner = (2..rows.size()[0].saturating_sub(THICKEST + 2)).into_par_iter();
    inner.flat_map_iter(|top| strips_from(rows, top)).collect()
}

fn strips_from(rows: &Lines, top: usize) -> Vec<Strip> {
    let (row, mut strips, mut searched) = (rows.frame.row(top), Vec::new(), 0);
    for seed in (0..row.len() - 1).step_by((row.len() / PIXELS_SAMPLED).max(SHORTEST / 2)) {
        let value = row[seed];
        if seed < searched || row[seed + 1] != value || rows.at(top - 1, seed) == value {
            continue;
        }
        let is_same = |other: &&f32| **other == value;
        searched = seed + row[seed..].iter().take_while(is_same).count();
        let stretch = seed - row[..seed].iter().rev().take_while(is_same).count()..searched;
        if stretch.len() >= SHORTEST {
            strips.extend(strip_at(rows, top, stretch));
        }
    }
    strips
}

fn strip_at(rows: &Lines, top: usize, stretch: Range<usize>) -> Option<Strip> {
    let value = rows.at(top, stretch.start);
    let is_blank = |line: usize| stretch.clone().all(|along| rows.at(line, along) == value);
    let below = (top + 1..=top + THICKEST).find(|&line| !is_blank(line))?;
    let is_cut = |[near, far]: [usize; 2]| {
        let is_abrupt = |&along: &usize| {
            let beside = rows.at(near, along);
            (beside - value).abs() > ABRUPT * (beside - rows.at(far, along)).abs()
        };
        stretch.clone().filter(is_abrupt).count() as f32 > CUT_SHARE * stretch.len() as f32
    };
    let is_lost = is_cut([top - 1, top - 2])
        && is_cut([below, below + 1])
        && rows.likeness([top - 1, below], stretch.clone()) > LEAST_LIKENESS;
    is_lost.then_some(Strip {
        lines: top..below,
        stretch,
    })
}
