//! Marks that were smoothed, blended or compressed: thin ridges that stay while what surrounds them moves.

use super::quorum::{self, has_firm_ridge};
use super::tile::Tile;
use super::{AXES, Frames, Pixel, Streaks, TILE, VOUCHED_TIMES, tiles_near};
use crate::base::eight::widely;
use crate::image::raster::Raster;
use rayon::prelude::*;

/// To either side of a stroke, in pixels: from the middle of a thin one, and from anywhere in a wide one.
const FLANKS: [isize; 2] = [2, 5];
/// Pixels that are looked at together. Most runs have no ridge in the middle frame, and the others are then not read.
const RUN: usize = 256;

/// The least height of a ridge, as a share of the frame's spread.
const HEIGHT_SHARE: f32 = 0.15;

/// Once strokes are believed in, a pixel of a ridge is in one if its second difference is at least this share of the
/// spread, and changes by less than this share of itself.
const PIXEL_BEND_SHARE: f32 = 0.15;
const PIXEL_CHANGE: f32 = 0.4;
/// Unless its tile's ridges change by this share of their energy, as those that meet by chance do.
const LOOSE_CHANGE: f64 = 0.5;
/// Or it lies more than so many tiles from any plain mark.
const ANCHOR_REACH: usize = 2;

/// Whether a pixel is near any of these. One label or dead row is no reason to take a distant coast for a stroke.
fn vicinity(frames: &Frames, anchors: &[Pixel]) -> impl Fn(Pixel) -> bool + use<> {
    let [columns, rows] = frames.size().map(|side| side.div_ceil(TILE));
    let tile_of =
        move |[x, y]: Pixel| (y as usize / TILE).min(rows - 1) * columns + (x as usize / TILE).min(columns - 1);
    let mut is_anchored = vec![false; columns * rows];
    anchors.iter().for_each(|&pixel| is_anchored[tile_of(pixel)] = true);
    move |pixel| tiles_near(&is_anchored, columns, tile_of(pixel), ANCHOR_REACH).any(|&is_anchored| is_anchored)
}

/// `lines` are those that were found in other ways, which show that the frames have been drawn on.
pub fn find(frames: &Frames, lines: &[Pixel]) -> Vec<Pixel> {
    let in_row = |row: usize| {
        widely(
            #[inline(always)]
            || ridges_in_rows(frames, row * TILE),
        )
    };
    let ridges = (0..frames.size()[1].div_ceil(TILE))
        .into_par_iter()
        .flat_map_iter(in_row)
        .filter(|ridge| !ridge.is_empty());
    let tiles = ridges
        .map(|ridge| Tile::with_ridge(frames, ridge))
        .filter(|tile| tile.on_ridge.changes_less_than(LOOSE_CHANGE));
    let (mut firm, others): (Vec<_>, Vec<_>) = tiles.partition(|tile| has_firm_ridge(tile, frames));
    firm.par_iter_mut()
        .for_each(|tile| tile.measure_surroundings(frames, tile.corner()));

    let verdict = quorum::verdict_on(frames, &firm, &others);
    if !verdict.has_quorum && lines.is_empty() {
        return Vec::new();
    }

    let streaks = Streaks::of(frames);
    let is_in_stroke = |&pixel: &Pixel| {
        AXES.into_iter().zip(streaks.least_bends(pixel)).any(|(axis, needed)| {
            let [first, last] = frames.bends(pixel, axis);
            let least = first.abs().min(last.abs());
            least > needed.max(PIXEL_BEND_SHARE * frames.spread) && (first - last).abs() < PIXEL_CHANGE * least
        })
    };
    let is_near = vicinity(frames, &[&verdict.anchors, lines].concat());
    let drawn = firm.into_par_iter().chain(others).filter(|tile| is_near(tile.corner()));
    let strokes: Vec<Pixel> = drawn.flat_map_iter(|tile| tile.ridge).filter(is_in_stroke).collect();
    match verdict.has_quorum || strokes.len() <= VOUCHED_TIMES * lines.len() {
        true => strokes,
        false => Vec::new(),
    }
}

/// For each tile of a row of them, the pixels that are on the same ridge or trough in every frame.
#[inline(always)]
fn ridges_in_rows(frames: &Frames, top: usize) -> Vec<Vec<Pixel>> {
    let ([width, rows], least) = (frames.size(), HEIGHT_SHARE * frames.spread);
    let mut tiles = vec![Vec::new(); width.div_ceil(TILE)];
    let mut is_ridge = vec![false; width];
    for y in top..rows.min(top + TILE) {
        is_ridge.fill(false);
        for flank in FLANKS.map(|flank| flank as usize) {
            for [across, down] in [[flank, 0], [0, flank]] {
                if y < down || y + down >= rows || width <= 2 * across {
                    continue;
                }
                for (nth, is_ridge) in is_ridge[across..width - across].chunks_mut(RUN).enumerate() {
                    note_ridges(frames, [nth * RUN, y], [across, down], least, is_ridge);
                }
            }
        }
        for (nth, (tile, own)) in tiles.iter_mut().zip(is_ridge.chunks(TILE)).enumerate() {
            if own != [false; TILE] {
                let ridge = (nth * TILE..).zip(own).filter(|(_, is_ridge)| **is_ridge);
                tile.extend(ridge.map(|(x, _)| [x as isize, y as isize]));
            }
        }
    }
    tiles
}

/// In a run of pixels whose earlier flank starts at column `x`.
#[inline(always)]
fn note_ridges(frames: &Frames, [x, y]: [usize; 2], flank: [usize; 2], least: f32, is_ridge: &mut [bool]) {
    let (middle, mut has_any) = (Flanked::of(frames.middle, [x, y], flank, is_ridge.len()), false);
    for nth in 0..is_ridge.len() {
        let [above, below] = middle.stands_out(nth, least);
        has_any |= above | below;
    }
    if !has_any {
        return;
    }
    let first = Flanked::of(frames.ends()[0], [x, y], flank, is_ridge.len());
    let last = Flanked::of(frames.ends()[1], [x, y], flank, is_ridge.len());
    for (nth, is_ridge) in is_ridge.iter_mut().enumerate() {
        let (a, b, c) = (
            first.stands_out(nth, least),
            middle.stands_out(nth, least),
            last.stands_out(nth, least),
        );
        *is_ridge |= (a[0] & b[0] & c[0]) | (a[1] & b[1] & c[1]);
    }
}

/// A row's pixels and their flanks, in slices of one length so that the loop over them becomes vector instructions.
struct Flanked<'a>([&'a [f32]; 3]);

impl<'a> Flanked<'a> {
    #[inline(always)]
    fn of(frame: &'a Raster, [x, y]: [usize; 2], [across, down]: [usize; 2], count: usize) -> Self {
        Self([
            &frame.row(y - down)[x..][..count],
            &frame.row(y)[x + across..][..count],
            &frame.row(y + down)[x + 2 * across..][..count],
        ])
    }

    /// Whether a pixel is so much above both its flanks, and whether below both.
    #[inline(always)]
    fn stands_out(&self, x: usize, least: f32) -> [bool; 2] {
        let [before, centres, after] = self.0;
        let (over_before, over_after) = (centres[x] - before[x], centres[x] - after[x]);
        [
            (over_before > least) & (over_after > least),
            (over_before < -least) & (over_after < -least),
        ]
    }
}
