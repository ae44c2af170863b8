//! The upright blocks of frames that were enlarged and then stored without loss: each is one pixel of the scene.
//!
//! So the scene can be had at its own size, and a block that is not of one value has been drawn on.

use super::lines::{self, Lines};
use super::mask::Mask;
use super::raster::Raster;
use rayon::prelude::*;
use std::ops::Range;

/// A block begins at a line if the frames' change steps there this share as often as at any line near it.
const EDGE_SHARE: f32 = 0.2;
const EDGE_REACH: usize = 16;
const PLACES_ALONG: usize = 1000;

pub struct Tiling {
    /// The blocks' columns, and their rows.
    spans: [Vec<Range<usize>>; 2],
}

impl Tiling {
    /// With the blocks' usual size. `None` unless they are upright and exact along an axis.
    pub fn of(pair: [&Raster; 2]) -> Option<(Self, [usize; 2])> {
        let counts = [true, false].map(|are_columns| steps_into(pair.map(|frame| Lines { frame, are_columns })));
        let spans = counts.each_ref().map(|counts| spans_by(counts));
        let usual_size = [0, 1].map(|axis| usual_side(&spans[axis], &counts[axis]));
        (usual_size != [1; 2]).then_some((Self { spans }, usual_size))
    }

    fn size(&self) -> [usize; 2] {
        self.spans.each_ref().map(Vec::len)
    }

    fn pixels<'a>(&'a self, frame: &'a Raster, [column, row]: [usize; 2]) -> impl Iterator<Item = f32> + Clone {
        let rows = self.spans[1][row].clone();
        rows.flat_map(move |y| &frame.row(y)[self.spans[0][column].clone()])
            .copied()
    }

    /// The columns and rows of the pixels of a block, which is counted by rows.
    pub fn places(&self, block: usize) -> impl Iterator<Item = [usize; 2]> {
        let [columns, rows] = &self.spans;
        let across = &columns[block % columns.len()];
        (rows[block / columns.len()].clone()).flat_map(move |y| across.clone().map(move |x| [x, y]))
    }

    /// With a pixel for each block.
    pub fn shrunk(&self, frame: &Raster) -> Raster {
        let [columns, rows] = self.size();
        Raster::from_fn(columns, rows, |column, row| {
            let pixels = self.pixels(frame, [column, row]).filter(|value| !value.is_nan());
            (pixels.clone().map(f64::from).sum::<f64>() / pixels.count() as f64) as f32
        })
    }

    /// The blocks that are of more than one value in every frame, with a pixel for each.
    pub fn drawn_on(&self, frames: &[&Raster]) -> Mask {
        let size @ [columns, rows] = self.size();
        let is_mixed = |frame: &Raster, nth: usize| {
            let pixels = self.pixels(frame, [nth % columns, nth / columns]);
            pixels.clone().fold(f32::NAN, f32::min) < pixels.fold(f32::NAN, f32::max)
        };
        let blocks = (0..columns * rows).into_par_iter();
        let pixels = blocks.map(|nth| frames.iter().all(|frame| is_mixed(frame, nth)));
        Mask {
            size,
            pixels: pixels.collect(),
        }
    }

    /// From a pixel for each block to the frames' own size.
    pub fn enlarged(&self, small: &Mask) -> Mask {
        let [columns, rows] = &self.spans;
        let mut mask = Mask::empty([columns, rows].map(|spans| spans[spans.len() - 1].end));
        for nth in (0..small.pixels.len()).filter(|&nth| small.pixels[nth]) {
            mask.add_rectangle([columns[nth % columns.len()].clone(), rows[nth / columns.len()].clone()]);
        }
        mask
    }
}

/// For each line, at how many places the frames' change differs from that of the line before.
fn steps_into(pair: [Lines; 2]) -> Vec<usize> {
    let counts = lines::steps_in_change(pair, PLACES_ALONG, |step| f32::from(step != 0.0));
    counts.into_iter().map(|count| count as usize).collect()
}

/// Of the block that the middle one of all the steps leads into. It is 1 for blocks that slant or were compressed.
fn usual_side(spans: &[Range<usize>], counts: &[usize]) -> usize {
    let mut sides = Vec::from_iter(spans.iter().map(|span| (span.len(), counts[span.start])));
    sides.sort_unstable();
    let (all, mut passed) = (sides.iter().map(|&(_, count)| count).sum::<usize>(), 0);
    let is_past_the_middle = |&&(_, count): &&(usize, usize)| {
        passed += count;
        2 * passed > all
    };
    sides.iter().find(is_past_the_middle).map_or(1, |&(side, _)| side)
}

fn most_near(counts: &[usize], line: usize) -> usize {
    let near = &counts[line.saturating_sub(EDGE_REACH)..counts.len().min(line + EDGE_REACH + 1)];
    near.iter().copied().fold(0, usize::max)
}

/// Where nothing changes, each line is a block.
fn spans_by(counts: &[usize]) -> Vec<Range<usize>> {
    let is_edge = |&line: &usize| line == 0 || counts[line] as f32 >= EDGE_SHARE * most_near(counts, line) as f32;
    let edges = Vec::from_iter((0..counts.len()).filter(is_edge).chain([counts.len()]));
    edges.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
