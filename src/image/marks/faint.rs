//! Marks that are faint, or only specks: a detector's stripes, hot pixels, a pale graticule.
//!
//! They rule a box only where the scene is smooth, so they are judged against their own surroundings. Real scenes
//! have such things too, but in a few places. These are believed only if they are all over the frame.

use super::tile::{LEAST_CLEAR, Tile, height};
use super::{AXES, Frames, Pixel, TILE, moved};
use crate::base::statistics::middle_of;
use rayon::prelude::*;

/// For a first look, in which one must vouch, and to be sure.
const TILES_SAMPLED: [usize; 2] = [80, 400];
const BENDS_SAMPLED: usize = 4000;
/// A ridge's second difference is this many times the frame's usual one, and changes by less than this share.
const USUAL_BENDS: f32 = 2.0;
const BEND_CHANGE: f32 = 0.4;
/// In root mean squares of the surroundings' second differences: what a tile needs to vouch, and a pixel to be marked.
const VOUCHING_SHARPNESS: f64 = 5.0;
const MARKED_SHARPNESS: f64 = 2.0;
/// Or this much, where the surroundings may be still ground.
const SHARPNESS_ON_GROUND: f64 = 10.0;
/// The share of the energy of the surroundings' gradients that changes in a tile that vouches, and in any but ground.
const MOVING_CHANGE: f64 = 0.8;
const STIRRING_CHANGE: f64 = 0.2;
/// The tiles that must vouch. In the real imagery tried, up to 7 % do.
const VOUCHING_SHARE: f64 = 0.12;
const LEAST_TILES: usize = 12;

pub fn find(frames: &Frames) -> Vec<Pixel> {
    let Some(usual) = usual_bend(frames) else {
        return Vec::new();
    };
    let [columns, rows] = frames.size().map(|side| side.div_ceil(TILE));
    let examine = |nth: usize| {
        let corner = [nth % columns, nth / columns].map(|at| (at * TILE) as isize);
        let pixels =
            (0..(TILE * TILE) as isize).map(|n| [corner[0] + n % TILE as isize, corner[1] + n / TILE as isize]);
        let ridge: Vec<_> = pixels
            .filter(|&pixel| fixed_bend(frames, pixel, usual).is_some())
            .collect();
        let mut tile = Some(Tile::with_ridge(frames, ridge)).filter(|tile| !tile.ridge.is_empty())?;
        tile.measure_surroundings(frames, corner);
        Some(tile).filter(|tile| tile.off_ridge.count >= LEAST_CLEAR)
    };
    let is_sharper = |tile: &Tile, pixel: Pixel, times: f64| {
        fixed_bend(frames, pixel, usual).is_some_and(|bend| f64::from(bend) > times * tile.off_ridge.mean().sqrt())
    };
    let vouches = |tile: &Tile| {
        tile.moves_by(MOVING_CHANGE)
            && tile.is_flanked_by_change(frames)
            && tile
                .ridge
                .iter()
                .any(|&pixel| is_sharper(tile, pixel, VOUCHING_SHARPNESS) && keeps_its_crest(frames, pixel))
    };

    let [glance, sample] = TILES_SAMPLED.map(|count| {
        (0..columns * rows)
            .into_par_iter()
            .step_by((columns * rows / count) | 1)
    });
    if !glance.filter_map(examine).any(|tile| vouches(&tile)) {
        return Vec::new();
    }
    let (sampled, vouching) = (sample.len(), sample.filter_map(examine).filter(vouches).count());
    if vouching < LEAST_TILES || (vouching as f64) < VOUCHING_SHARE * sampled as f64 {
        return Vec::new();
    }
    let marked = |tile: Tile| {
        let times = if tile.changes_by(STIRRING_CHANGE) {
            MARKED_SHARPNESS
        } else {
            SHARPNESS_ON_GROUND
        };
        Vec::from_iter(
            tile.ridge
                .iter()
                .copied()
                .filter(|&pixel| is_sharper(&tile, pixel, times)),
        )
    };
    (0..columns * rows)
        .into_par_iter()
        .filter_map(examine)
        .flat_map_iter(marked)
        .collect()
}

/// The median size of a second difference, where there is any texture.
fn usual_bend(frames: &Frames) -> Option<f32> {
    let [width, rows] = frames.size();
    let pixels = (0..width * rows)
        .step_by((width * rows / BENDS_SAMPLED) | 1)
        .map(|n| [n % width, n / width].map(|at| at as isize));
    let size = |pixel: Pixel| AXES.map(|axis| frames.bends(pixel, axis)[0].abs()).iter().sum::<f32>() / 2.0;
    middle_of(pixels.map(size).filter(|&size| size > 0.0).collect())
}

/// The size of a pixel's second difference, if it is on a ridge or in a trough that stays the same.
fn fixed_bend(frames: &Frames, pixel: Pixel, usual: f32) -> Option<f32> {
    let along = |axis: [isize; 2]| {
        let [first, last] = frames.bends(pixel, axis);
        let least = first.abs().min(last.abs());
        let stands_out = || {
            let flanks = frames
                .values(moved(pixel, axis, -2))
                .zip(frames.values(moved(pixel, axis, 2)));
            frames
                .values(pixel)
                .zip(flanks)
                .all(|(centre, (before, after))| height(centre, before, after) * first.signum() > usual)
        };
        (least > USUAL_BENDS * usual && (first - last).abs() < BEND_CHANGE * least && stands_out()).then_some(least)
    };
    AXES.into_iter().filter_map(along).reduce(f32::max)
}

/// A speck that creeps overlaps itself with the same bend, but slopes one way in the first frame and the other in the last.
fn keeps_its_crest(frames: &Frames, pixel: Pixel) -> bool {
    let bends = AXES.into_iter().flat_map(|axis| frames.bends(pixel, axis));
    let sharpest = bends.map(f32::abs).fold(0.0, f32::max);
    AXES.into_iter().all(|axis| {
        let [before, after] = [-1, 1].map(|far| moved(pixel, axis, far));
        let [first, last] = (frames.ends()).map(|frame| frame.at(after[0], after[1]) - frame.at(before[0], before[1]));
        (first - last).abs() < BEND_CHANGE * sharpest
    })
}
