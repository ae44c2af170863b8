//! Whether the ridges that stay put are strokes.
//!
//! A river, or a streak of cloud that moves along itself, can look like one in one place. So strokes are believed only if
//! several places show ones that are far sharper than anything near them.

use super::tile::Tile;
use super::{AXES, Frames, NOISE_CHANGE, Pixel};
use rayon::prelude::*;

/// What a tile needs to vouch for strokes: so many pixels of ridge, which is sharper than its surroundings
/// by this factor in energy, of which no more than this share changes.
pub const LEAST_RIDGE: usize = 10;
const SHARPER: f64 = 10.0;
const FIRM_CHANGE: f64 = 0.1;
/// And the least of its second differences' root mean square, as a share of the frame's spread.
const BEND_SHARE: f64 = 0.2;
/// Streaks of cloud reach that here and there. So it takes this many such tiles to count as one with a bold ridge.
const BOLD_BEND_SHARE: f64 = 0.35;
const PALE_TILES: usize = 3;
/// And their surroundings must change by this share of the spread, which compressed still ground does not.
const PALE_CHANGE_SHARE: f64 = 0.05;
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

pub struct Verdict {
    pub has_quorum: bool,
    /// The corners of the tiles whose ridges are plainest.
    pub anchors: Vec<Pixel>,
}

#[derive(Clone, Copy, PartialEq)]
enum Vote {
    For,
    /// Nothing on the ground is a line so much sharper than all round it.
    Stark,
    Against,
    None,
}

pub fn has_firm_ridge(tile: &Tile, frames: &Frames) -> bool {
    tile.ridge.len() >= LEAST_RIDGE && tile.on_ridge.changes_less_than(FIRM_CHANGE) && tile.bends_by(frames, BEND_SHARE)
}

/// The `firm` tiles have had their surroundings measured.
pub fn verdict_on(frames: &Frames, firm: &[Tile], others: &[Tile]) -> Verdict {
    let votes: Vec<Vote> = firm.par_iter().map(|tile| vote_of(tile, frames)).collect();
    let is_plain = |&(tile, &vote): &(&Tile, &Vote)| vote == Vote::For || is_bold(tile, frames);
    let mut anchors = Vec::from_iter(firm.iter().zip(&votes).filter(is_plain).map(|(tile, _)| tile.corner()));
    let mut has_quorum = is_quorum(frames, firm, &votes);
    if !has_quorum {
        let among_streaks = vouching_if_pared(frames, firm.par_iter().chain(others));
        has_quorum = !among_streaks.is_empty();
        anchors.extend(among_streaks.iter().map(Tile::corner));
    }
    Verdict { has_quorum, anchors }
}

fn is_bold(tile: &Tile, frames: &Frames) -> bool {
    tile.bends_by(frames, BOLD_BEND_SHARE)
}

fn vote_of(tile: &Tile, frames: &Frames) -> Vote {
    let (is_bold, moves) = (is_bold(tile, frames), tile.moves_by(MOVING_CHANGE));
    let is_plain = is_bold || tile.usual_change() > PALE_CHANGE_SHARE * f64::from(frames.spread);
    if !tile.is_sharper_by(SHARPER) {
        Vote::None
    } else if moves && is_plain && tile.is_flanked_by_change(frames) {
        Vote::For
    } else if is_bold && tile.is_sharper_by(STARK) && tile.holds_a_line() {
        Vote::Stark
    } else if moves || !tile.changes_by(NOISE_CHANGE) {
        Vote::Against
    } else {
        Vote::None
    }
}

fn is_quorum(frames: &Frames, firm: &[Tile], votes: &[Vote]) -> bool {
    let voting = |kind: Vote| firm.iter().zip(votes).filter(move |(_, vote)| **vote == kind);
    let weight = |(tile, _)| if is_bold(tile, frames) { PALE_TILES } else { 1 };
    let [vouching, against]: [usize; 2] = [Vote::For, Vote::Against].map(|kind| voting(kind).map(weight).sum());
    let stark = voting(Vote::Stark).count();
    let is_mostly_stark = stark >= LEAST_STARK && ONE_IN_SO_MANY * stark >= firm.len() && vouching > 0;
    is_mostly_stark
        || (vouching >= PALE_TILES * LEAST_TILES && vouching as f64 >= VOUCHING_SHARE * (vouching + against) as f64)
}

/// Those that vouch with only the bold pixels of their ridges, if enough do. The broad ridges of streaks that move along
/// themselves stay put too, and can leave nothing of a tile to compare a stroke with.
fn vouching_if_pared<'a>(frames: &Frames, tiles: impl ParallelIterator<Item = &'a Tile>) -> Vec<Tile> {
    let mut tiles: Vec<Tile> = tiles.filter_map(|tile| pared(tile, frames)).collect();
    let least = LEAST_STARK.max(tiles.len() / ONE_IN_SO_MANY);
    tiles.retain(|tile| {
        tile.bends_by(frames, PARED_BEND_SHARE)
            && tile.is_sharper_by(PARED_SHARPER)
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
    pared.measure_surroundings(frames, pared.corner());
    Some(pared)
}
