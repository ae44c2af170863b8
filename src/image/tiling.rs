//! The upright blocks of frames that were enlarged and then stored without loss: each is one pixel of the scene.
//!
//! So the scene can be had at its own size, and a block that is not of one value has been drawn on.

use super::beat::Beat;
use super::lines::{self, Lines};
use super::mask::Mask;
use super::raster::Raster;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::ops::Range;

/// A block begins at a line if the frames' change steps there this share as often as at any line near it.
const EDGE_SHARE: f32 = 0.2;
const EDGE_REACH: usize = 16;
const PLACES_ALONG: usize = 1000;
/// Narrower blocks have too few pixels to be parted by a line and still be told.
const LEAST_EVENED: usize = 3;
/// The blocks are even if this share of the edges lie within so many pixels of one beat.
const EVEN_SHARE: f32 = 0.7;
const ON_BEAT_PX: f64 = 0.6;
/// Of the blocks that one line may spoil.
const MOST_SPOILED: usize = 3;

pub struct Tiling {
    /// The blocks' columns, and their rows.
    spans: [Vec<Range<usize>>; 2],
}

impl Tiling {
    /// With the blocks' usual size. `None` unless they are upright and exact along an axis.
    pub fn of(pair: [&Raster; 2]) -> Option<(Self, [usize; 2])> {
        let counts = [true, false].map(|are_columns| steps_into(pair.map(|frame| Lines { frame, are_columns })));
        let edges = counts.each_ref().map(|counts| edges_by(counts));
        let usual_size = [0, 1].map(|axis| usual_side(&spans_between(&edges[axis]), &counts[axis]));
        (usual_size != [1; 2]).then_some(())?;
        let spans = [0, 1].map(|axis| {
            let evened = evened(&edges[axis], &counts[axis], usual_size[axis]);
            spans_between(evened.as_ref().unwrap_or(&edges[axis]))
        });
        Some((Self { spans }, usual_size))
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
fn edges_by(counts: &[usize]) -> Vec<usize> {
    let is_edge = |&line: &usize| line == 0 || counts[line] as f32 >= EDGE_SHARE * most_near(counts, line) as f32;
    (0..counts.len()).filter(is_edge).chain([counts.len()]).collect()
}

fn spans_between(edges: &[usize]) -> Vec<Range<usize>> {
    edges.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// An upright line that was drawn afterwards adds edges of its own, and may hide a block's. Those of even blocks can be put back.
fn evened(edges: &[usize], counts: &[usize], side: usize) -> Option<Vec<usize>> {
    (side >= LEAST_EVENED).then_some(())?;
    let seen = Vec::from_iter(edges.iter().copied().filter(|&edge| counts.get(edge) > Some(&0)));
    let mut row = vec![0.0; counts.len()];
    seen.iter().for_each(|&edge| row[edge] = 1.0);
    let beat = Beat::of(&row, side as f64 - 0.9..=side as f64 + 0.9)?;
    let off_beat = |edge: usize| (edge as f64 - beat.place_of(beat.nearest(edge))).abs();
    let on_beat = Vec::from_iter(seen.iter().copied().filter(|&edge| off_beat(edge) < ON_BEAT_PX));
    let nearest = |rivals: &[usize]| {
        rivals
            .iter()
            .copied()
            .min_by(|&a, &b| off_beat(a).total_cmp(&off_beat(b)))
    };
    let sure = Vec::from_iter(
        on_beat
            .chunk_by(|&a, &b| beat.nearest(a) == beat.nearest(b))
            .filter_map(nearest),
    );
    (sure.len() as f32 > EVEN_SHARE * seen.len() as f32).then_some(())?;

    let mut evened = BTreeSet::from_iter(edges.iter().copied());
    for pair in sure.windows(2) {
        let (between, peaks) = (pair[0] + 1..pair[1], beat.nearest(pair[0]) + 1..beat.nearest(pair[1]));
        if peaks.len() < MOST_SPOILED && evened.range(between.clone()).count() != peaks.len() {
            between.for_each(|line| _ = evened.remove(&line));
            evened.extend(peaks.map(|peak| beat.place_of(peak).round() as usize));
        }
    }
    Some(evened.into_iter().collect())
}
