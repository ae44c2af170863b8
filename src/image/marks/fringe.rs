//! Smoothing and compression spread a mark over the pixels round it. Their fine detail then stays put too.

use super::{Energy, Frames, Ground, Pixel, STEPS, TILE, moved};
use crate::image::mask::Mask;
use std::collections::HashMap;

/// JPEG spreads a mark over its whole block of 8 px, but leaving all of that out loses more boxes than it mends.
const MAX_WIDTH_PX: usize = 4;
/// Detail stays put if less than this share of its energy changes. That of moving texture changes by about 2.
const FIXED_CHANGE: f64 = 1.0;
/// What moves slowly has such detail too. So a ring of pixels is a fringe only if this much more of it does than of
/// the tiles that have no mark, and so many times as much.
const EXCESS_SHARE: f64 = 0.05;
const EXCESS_TIMES: f64 = 1.5;
/// No fringe grows in a tile if this share of the pixels within so many of its middle is left out already. A box needs half
/// of its pixels in both frames, and what is not masked is still tested for its pull.
const CROWDED_SHARE: f32 = 0.15;
const CROWDED_REACH: usize = 20;
const TILES_SAMPLED: usize = 400;

/// Adds one ring of pixels after another to the marks, wherever it is a fringe.
pub fn add(frames: &Frames, ground: &Ground, mask: &mut Mask, mut marked: Vec<u32>) {
    let (usual, mut widest) = (usual_share(frames, ground, mask), 0);
    for _ in 0..MAX_WIDTH_PX {
        let mut ring = ring_around(frames, mask, &marked);
        ring.retain(|tile, _| !ground.holds(tile.map(|at| at * TILE as isize)));
        let (fixed, changing): (Vec<_>, Vec<_>) = ring.into_iter().partition(|(_, (detail, _))| is_fixed(detail));
        // Of all the tiles so far, since those that are left were chosen for staying put.
        widest = widest.max(fixed.len() + changing.len());
        if fixed.len() as f64 <= (EXCESS_TIMES * usual + EXCESS_SHARE) * widest as f64 {
            return;
        }
        let roomy = fixed.into_iter().filter(|&(tile, _)| !is_crowded(mask, tile));
        marked = roomy.flat_map(|(_, (_, pixels))| pixels).collect();
        marked.sort_unstable();
        marked.dedup();
        marked.iter().for_each(|&index| mask.pixels[index as usize] = true);
    }
}

fn is_crowded(mask: &Mask, tile: Pixel) -> bool {
    let [columns, rows] = [0, 1].map(|axis| {
        let middle = tile[axis] as usize * TILE + TILE / 2;
        middle.saturating_sub(CROWDED_REACH)..mask.size[axis].min(middle + CROWDED_REACH)
    });
    let area = columns.len() * rows.len();
    let pixels = rows.flat_map(|y| &mask.pixels[y * mask.size[0]..][columns.clone()]);
    pixels.filter(|&&is_masked| is_masked).count() as f32 > CROWDED_SHARE * area as f32
}

fn is_fixed(detail: &Energy) -> bool {
    detail.changes_less_than(FIXED_CHANGE)
}

/// By tile: the pixels beside these, and the bends that lead outwards from them.
fn ring_around(frames: &Frames, mask: &Mask, marked: &[u32]) -> HashMap<Pixel, (Energy, Vec<u32>)> {
    let mut ring = HashMap::<_, (Energy, Vec<u32>)>::new();
    let clear = |pixel: Pixel| frames.index(pixel).filter(|&index| !mask.pixels[index]);
    for &index in marked {
        let pixel = frames.pixel(index);
        for (step, beside) in STEPS
            .into_iter()
            .filter_map(|step| Some((step, clear(moved(pixel, step, 1))?)))
        {
            let (detail, pixels) = ring.entry(pixel.map(|at| at / TILE as isize)).or_default();
            pixels.push(beside as u32);
            if [2, 3].into_iter().all(|far| clear(moved(pixel, step, far)).is_some()) {
                detail.add(frames.bends(moved(pixel, step, 2), step));
            }
        }
    }
    ring
}

/// Of the tiles with no mark and no ground in them, those whose detail stays put.
fn usual_share(frames: &Frames, ground: &Ground, mask: &Mask) -> f64 {
    let [columns, rows] = mask.size.map(|side| side / TILE);
    let corners = (0..columns * rows)
        .step_by((columns * rows / TILES_SAMPLED) | 1)
        .map(|tile| [tile % columns * TILE, tile / columns * TILE]);
    let is_clear = |&[left, top]: &[usize; 2]| {
        (top..top + TILE).all(|y| !mask.pixels[y * mask.size[0] + left..][..TILE].contains(&true))
    };
    let (mut fixed, mut count) = (0, 0);
    for corner in corners
        .filter(is_clear)
        .filter(|corner| !ground.holds(corner.map(|at| at as isize)))
    {
        let (corner, mut detail) = (corner.map(|at| at as isize), Energy::default());
        for along in 1..TILE as isize - 1 {
            detail.add(frames.bends([corner[0] + along, corner[1] + TILE as isize / 2], [0, 1]));
            detail.add(frames.bends([corner[0] + TILE as isize / 2, corner[1] + along], [1, 0]));
        }
        (fixed, count) = (fixed + usize::from(is_fixed(&detail)), count + 1);
    }
    fixed as f64 / count.max(1) as f64
}
