//! The pixels that are on the same ridge, or in the same trough, in every frame.
//!
//! This reads all of every frame, so it works on runs of one length, which become vector instructions.

use super::{AXES, Frames, Pixel, TILE, excerpt, moved};
use crate::base::eight::widely;
use crate::image::raster::Raster;
use rayon::prelude::*;

/// To either side of a stroke, in pixels: from the middle of a thin one, and from anywhere in a wide one.
const FLANKS: [[isize; 2]; 4] = [[2, 0], [0, 2], [5, 0], [0, 5]];
/// The least height of a ridge, as a share of the frame's spread.
const HEIGHT_SHARE: f32 = 0.15;
/// Ridges that meet by chance change by this share of their second differences' energy.
const CHANCE_CHANGE: f32 = 0.5;
const RUN: usize = 8 * TILE;

/// Of a tile's pixels, by row.
type AreOn = [[bool; TILE]; TILE];
/// Room for a run and its flanks, where they reach outside a frame.
type Spare<const WIDTH: usize> = [[f32; WIDTH]; 3];

/// Those of each tile that has at least so many, and not by chance.
pub fn by_tile(frames: &Frames, least_count: usize) -> impl ParallelIterator<Item = Vec<Pixel>> {
    let tops = (0..frames.size()[1] as isize).into_par_iter().step_by(TILE);
    tops.flat_map_iter(move |top| {
        widely(
            #[inline(always)]
            || in_row_of_tiles(frames, top, least_count),
        )
    })
}

#[inline(always)]
fn in_row_of_tiles(frames: &Frames, top: isize, least_count: usize) -> Vec<Vec<Pixel>> {
    let mut tiles: Vec<AreOn> = vec![[[false; TILE]; TILE]; frames.size()[0].div_ceil(TILE)];
    let mut spares = [[[0.0; RUN]; 3]; 3];
    for row in 0..TILE {
        for (left, tiles) in (0..).step_by(RUN).zip(tiles.chunks_mut(RUN / TILE)) {
            let are_on = in_run(frames, [left, top + row as isize], &mut spares);
            for (tile, are_on) in tiles.iter_mut().zip(are_on.as_chunks().0) {
                tile[row] = *are_on;
            }
        }
    }
    let mut ridges = Vec::new();
    for (left, tile) in (0..).step_by(TILE).zip(&tiles) {
        let count: u16 = tile.as_flattened().iter().map(|&is_on| u16::from(is_on)).sum();
        if usize::from(count) >= least_count && is_steady(frames, [left, top], tile) {
            let places = (0..).zip(tile.as_flattened()).filter(|(_, is_on)| **is_on);
            let pixel_at = |(nth, _): (isize, _)| [left + nth % TILE as isize, top + nth / TILE as isize];
            ridges.push(places.map(pixel_at).collect());
        }
    }
    ridges
}

#[inline(always)]
fn in_run(frames: &Frames, start: Pixel, spares: &mut [Spare<RUN>; 3]) -> [bool; RUN] {
    let (least, mut heights) = (HEIGHT_SHARE * frames.spread, [0.0; RUN]);
    for flank in FLANKS {
        let [for_first, for_middle, for_last] = spares;
        let middle = Flanked::of(frames.middle, start, flank, for_middle);
        // Most runs have no ridge in it, and the other frames are then not read.
        if !middle.has_ridge(least) {
            continue;
        }
        let first = Flanked::of(frames.ends()[0], start, flank, for_first);
        let last = Flanked::of(frames.ends()[1], start, flank, for_last);
        for (x, height) in heights.iter_mut().enumerate() {
            let ([a, b], [c, d], [e, f]) = (first.rises(x), middle.rises(x), last.rises(x));
            *height = greater(shared_height([a, b, c, d, e, f]), *height);
        }
    }
    let mut are_on = [false; RUN];
    for (is_on, height) in are_on.iter_mut().zip(heights) {
        *is_on = height > least;
    }
    are_on
}

/// By how much all are above zero, or all below. It is negative if they differ, and NaN if any is.
#[inline(always)]
fn shared_height<const COUNT: usize>(rises: [f32; COUNT]) -> f32 {
    let (mut lowest, mut highest, mut total) = (rises[0], rises[0], rises[0]);
    for &rise in &rises[1..] {
        lowest = if rise < lowest { rise } else { lowest };
        highest = greater(rise, highest);
        total += rise;
    }
    greater(lowest, -highest) + 0.0 * total
}

/// One instruction, as `f32::max` is not. It gives the second if either is NaN.
#[inline(always)]
fn greater(first: f32, second: f32) -> f32 {
    if first > second { first } else { second }
}

#[inline(always)]
fn is_steady(frames: &Frames, corner: Pixel, tile: &AreOn) -> bool {
    let [for_first, for_last] = &mut [[[0.0; TILE]; 3]; 2];
    let mut excesses = [0.0; TILE];
    for (y, are_on) in (corner[1]..).zip(tile) {
        for axis in AXES {
            let first = Flanked::of(frames.ends()[0], [corner[0], y], axis, for_first);
            let last = Flanked::of(frames.ends()[1], [corner[0], y], axis, for_last);
            for x in 0..TILE {
                // As shares of the spread, their squares stay in range.
                let (before, after) = (first.bend(x) / frames.spread, last.bend(x) / frames.spread);
                let excess = (before - after).powi(2) - CHANCE_CHANGE * (before * before + after * after) / 2.0;
                excesses[x] += if are_on[x] & !excess.is_nan() { excess } else { 0.0 };
            }
        }
    }
    excesses.iter().sum::<f32>() < 0.0
}

/// A run of pixels between its two flanks.
struct Flanked<'a, const WIDTH: usize>([&'a [f32; WIDTH]; 3]);

impl<'a, const WIDTH: usize> Flanked<'a, WIDTH> {
    #[inline(always)]
    fn of(frame: &'a Raster, start: Pixel, flank: [isize; 2], [before, own, after]: &'a mut Spare<WIDTH>) -> Self {
        Self([
            excerpt::run(frame, moved(start, flank, -1), before),
            excerpt::run(frame, start, own),
            excerpt::run(frame, moved(start, flank, 1), after),
        ])
    }

    #[inline(always)]
    fn bend(&self, x: usize) -> f32 {
        let [before, centres, after] = self.0;
        2.0 * centres[x] - before[x] - after[x]
    }

    #[inline(always)]
    fn has_ridge(&self, least: f32) -> bool {
        let mut has_any = false;
        for x in 0..WIDTH {
            has_any |= shared_height(self.rises(x)) > least;
        }
        has_any
    }

    /// From each flank to a pixel.
    #[inline(always)]
    fn rises(&self, x: usize) -> [f32; 2] {
        let [before, centres, after] = self.0;
        [centres[x] - before[x], centres[x] - after[x]]
    }
}
