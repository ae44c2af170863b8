//! Marks that were smoothed, blended or compressed: thin ridges that stay while what surrounds them moves.
//!
//! A river, or a streak of cloud that moves along itself, can look so in one place. So strokes are believed only if
//! several places show ones that are far sharper than anything near them.

use super::tile::{LEAST_CLEAR, Tile};
use super::{AXES, Frames, NOISE_CHANGE, Pixel, Streaks, TILE, VOUCHED_TIMES, tiles_near};
use crate::base::eight::widely;
use crate::image::raster::Raster;
use rayon::prelude::*;

/// To either side of a stroke, in pixels: from the middle of a thin one, and from anywhere in a wide one.
const FLANKS: [isize; 2] = [2, 5];
/// Pixels that are looked at together. Most runs have no ridge in the middle frame, and the others are then not read.
const RUN: usize = 256;

/// The least height of a ridge, as a share of the frame's spread.
const HEIGHT_SHARE: f32 = 0.15;
/// What a tile needs to vouch for strokes: so many pixels of ridge, which is sharper than its surroundings
/// by this factor in energy, of which no more than this share changes.
const LEAST_RIDGE: usize = 10;

const SHARPER: f64 = 10.0;
const FIRM_CHANGE: f64 = 0.1;
/// And the least of its second differences' root mean square, as a share of the frame's spread.
const BEND_SHARE: f64 = 0.2;
/// Streaks of cloud reach that here and there. So it takes this many such tiles to count as one with a bold ridge.
const BOLD_BEND_SHARE: f64 = 0.35;
const PALE_TILES: usize = 3;
/// And their surroundings must change by this share of the spread, which compressed still ground does not.
const PALE_CHANGE_SHARE: f64 = 0.05;

/// Once strokes are believed in, a pixel of a ridge is in one if its second difference is at least this share of the
/// spread, and changes by less than this share of itself.
const PIXEL_BEND_SHARE: f32 = 0.15;
const PIXEL_CHANGE: f32 = 0.4;
/// Unless its tile's ridges change by this share of their energy, as those that meet by chance do.
const LOOSE_CHANGE: f64 = 0.5;
/// Or it lies more than so many tiles from any plain mark.
const ANCHOR_REACH: usize = 2;

/// Surroundings move if this share of their gradients' energy changes.
const MOVING_CHANGE: f64 = 0.2;

/// The tiles that must vouch, and their least share of those with sharp ridges. The rest could be still ground.
const LEAST_TILES: usize = 4;
const VOUCHING_SHARE: f64 = 0.2;
/// A line on a blank or on still ground needs no motion beside it if it is sharper by this factor, in so many tiles, and in
/// one of so many that have a ridge.
const STARK: f64 = 50.0;
const LEAST_STARK: usize = 12;
const ONE_IN_SO_MANY: usize = 8;
/// So many tiles vouch among streaks too. Paring picks out the scene's own sharpest crests, so they must be bolder and sharper.
const PARED_BEND_SHARE: f64 = 0.6;
const PARED_SHARPER: f64 = 25.0;

fn is_isolated(tile: &Tile) -> bool {
    tile.off_ridge.count >= LEAST_CLEAR && tile.on_ridge.mean() > SHARPER * tile.off_ridge.mean()
}

fn has_firm_ridge(tile: &Tile, frames: &Frames) -> bool {
    tile.ridge.len() >= LEAST_RIDGE
        && tile.on_ridge.changes_less_than(FIRM_CHANGE)
        && tile.on_ridge.mean().sqrt() > BEND_SHARE * f64::from(frames.spread)
}

fn corner_of(tile: &Tile) -> Pixel {
    tile.ridge[0].map(|at| at - at % TILE as isize)
}

fn is_bold(tile: &Tile, frames: &Frames) -> bool {
    tile.on_ridge.mean().sqrt() > BOLD_BEND_SHARE * f64::from(frames.spread)
}

fn vouches(tile: &Tile, frames: &Frames) -> bool {
    is_isolated(tile)
        && tile.moves_by(MOVING_CHANGE)
        && (is_bold(tile, frames) || tile.usual_change() > PALE_CHANGE_SHARE * f64::from(frames.spread))
        && tile.is_flanked_by_change(frames)
}

/// Nothing on the ground is a line so much sharper than all round it.
fn is_stark(tile: &Tile, frames: &Frames) -> bool {
    is_bold(tile, frames) && tile.on_ridge.mean() > STARK * tile.off_ridge.mean() && tile.holds_a_line()
}

/// Those that vouch with only the bold pixels of their ridges, if enough do. The broad ridges of streaks that move along
/// themselves stay put too, and can leave nothing of a tile to compare a stroke with.
fn vouching_if_pared<'a>(frames: &Frames, tiles: impl ParallelIterator<Item = &'a Tile>) -> Vec<Tile> {
    let mut tiles: Vec<Tile> = tiles.filter_map(|tile| pared(tile, frames)).collect();
    let least = LEAST_STARK.max(tiles.len() / ONE_IN_SO_MANY);
    tiles.retain(|tile| {
        tile.on_ridge.mean().sqrt() > PARED_BEND_SHARE * f64::from(frames.spread)
            && tile.on_ridge.mean() > PARED_SHARPER * tile.off_ridge.mean()
            && tile.off_ridge.count >= LEAST_CLEAR
            && tile.changes_by(MOVING_CHANGE)
            && tile.changes_broadly()
            && tile.is_flanked_by_change(frames)
    });
    if tiles.len() >= least { tiles } else { Vec::new() }
}

fn pared(tile: &Tile, frames: &Frames) -> Option<Tile> {
    let least = BOLD_BEND_SHARE as f32 * frames.spread;
    let is_bold = |&pixel: &Pixel| {
        let bends = AXES.map(|axis| frames.bends(pixel, axis));
        bends.iter().any(|[first, last]| first.abs().min(last.abs()) > least)
    };
    let ridge = tile.ridge.iter().copied().filter(is_bold).collect();
    let mut pared = Some(Tile::with_ridge(frames, ridge)).filter(|pared| has_firm_ridge(pared, frames))?;
    pared.measure_surroundings(frames, corner_of(&pared));
    Some(pared)
}

fn is_quorum(frames: &Frames, firm: &[Tile]) -> bool {
    let (mut vouching, mut against, mut stark) = (0, 0, 0);
    for tile in firm.iter().filter(|tile| is_isolated(tile)) {
        let votes = if is_bold(tile, frames) { PALE_TILES } else { 1 };
        if vouches(tile, frames) {
            vouching += votes;
        } else if is_stark(tile, frames) {
            stark += 1;
        } else if tile.moves_by(MOVING_CHANGE) || !tile.changes_by(NOISE_CHANGE) {
            against += votes;
        }
    }
    let is_mostly_stark = stark >= LEAST_STARK && ONE_IN_SO_MANY * stark >= firm.len() && vouching > 0;
    is_mostly_stark
        || (vouching >= PALE_TILES * LEAST_TILES && vouching as f64 >= VOUCHING_SHARE * (vouching + against) as f64)
}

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
        .for_each(|tile| tile.measure_surroundings(frames, corner_of(tile)));

    let (mut has_quorum, mut among_streaks) = (is_quorum(frames, &firm), Vec::new());
    if !has_quorum {
        among_streaks = vouching_if_pared(frames, firm.par_iter().chain(&others));
        has_quorum = !among_streaks.is_empty();
    }
    if lines.is_empty() && !has_quorum {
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
    let plain = firm
        .iter()
        .chain(&among_streaks)
        .filter(|tile| is_bold(tile, frames) || vouches(tile, frames));
    let anchors: Vec<_> = plain.map(corner_of).chain(lines.iter().copied()).collect();
    let is_near = vicinity(frames, &anchors);
    let drawn = firm
        .into_par_iter()
        .chain(others)
        .filter(|tile| is_near(corner_of(tile)));
    let strokes: Vec<Pixel> = drawn.flat_map_iter(|tile| tile.ridge).filter(is_in_stroke).collect();
    match has_quorum || strokes.len() <= VOUCHED_TIMES * lines.len() {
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
    // A count that is known to be the slices' own spares the checks of their bounds.
    for (nth, is_ridge) in (0..is_ridge.len()).zip(is_ridge) {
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
