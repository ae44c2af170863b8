//! Marks that were smoothed, blended or compressed: thin ridges that stay while what surrounds them moves.

use super::quorum::{self, has_firm_ridge};
use super::tile::Tile;
use super::{AXES, Frames, Pixel, Streaks, TILE, VOUCHED_TIMES, ridges, tiles_near};
use rayon::prelude::*;

/// Once strokes are believed in, a pixel of a ridge is in one if its second difference is at least this share of the
/// spread, and changes by less than this share of itself.
const PIXEL_BEND_SHARE: f32 = 0.15;
const PIXEL_CHANGE: f32 = 0.4;
/// Unless it lies more than so many tiles from any plain mark.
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

/// The tiles with enough of them to have a say.
pub struct Ridges {
    firm: Vec<Tile>,
    others: Vec<Tile>,
}

impl Ridges {
    pub fn of(frames: &Frames) -> Self {
        let tiles = ridges::by_tile(frames, quorum::LEAST_RIDGE).map(|ridge| Tile::with_ridge(frames, ridge));
        let (firm, others) = tiles.partition(|tile| has_firm_ridge(tile, frames));
        Self { firm, others }
    }

    pub fn firm_pixels(&self) -> impl Iterator<Item = Pixel> {
        self.firm.iter().flat_map(|tile| &tile.ridge).copied()
    }
}

/// `lines` are those that were found in other ways, which show that the frames have been drawn on.
pub fn find(frames: &Frames, Ridges { mut firm, others }: Ridges, lines: &[Pixel]) -> Vec<Pixel> {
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
    let drawn = ridges::by_tile(frames, 1).filter(|ridge| is_near(ridge[0]));
    let strokes: Vec<Pixel> = drawn.flatten_iter().filter(is_in_stroke).collect();
    match verdict.has_quorum || strokes.len() <= VOUCHED_TIMES * lines.len() {
        true => strokes,
        false => Vec::new(),
    }
}
