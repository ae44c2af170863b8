//! Smoothing and compression spread a mark over the pixels round it. Their fine detail then stays put too.

use super::{Energy, Frames, Pixel, STEPS, TILE, moved};
use crate::image::mask::Mask;
use std::collections::HashMap;

/// JPEG spreads a mark over its whole block of 8 px.
const MAX_WIDTH_PX: isize = 7;
/// Detail stays put if less than this share of its energy changes. That of moving texture changes by about 2.
const FIXED_CHANGE: f64 = 1.0;
/// Still ground has such detail as well, but also beyond any fringe, with at least this share of the energy.
const GROUND_SHARE: f64 = 0.3;
/// A ring is a fringe in fewer of its tiles than this only by chance.
const LEAST_SHARE: f64 = 0.08;

/// The part of a ring of pixels that lies in one tile, with the bends that lead outwards from it and those far beyond.
#[derive(Default)]
struct Arc {
    pixels: Vec<u32>,
    near: Energy,
    beyond: Energy,
}

impl Arc {
    fn is_fringe(&self) -> bool {
        let is_ground =
            self.beyond.changes_less_than(FIXED_CHANGE) && self.beyond.mean() > GROUND_SHARE * self.near.mean();
        self.near.changes_less_than(FIXED_CHANGE) && !is_ground
    }
}

/// Adds one ring of pixels after another to the marks, wherever it is a fringe.
pub fn add(frames: &Frames, mask: &mut Mask, mut marked: Vec<u32>) {
    for width in 0..MAX_WIDTH_PX {
        let ring = ring_around(frames, mask, &marked, MAX_WIDTH_PX + 2 - width);
        let (fringes, others): (Vec<_>, Vec<_>) = ring.into_values().partition(Arc::is_fringe);
        if fringes.len() as f64 <= LEAST_SHARE * (fringes.len() + others.len()) as f64 {
            return;
        }
        marked = fringes.into_iter().flat_map(|arc| arc.pixels).collect();
        marked.sort_unstable();
        marked.dedup();
        marked.iter().for_each(|&index| mask.pixels[index as usize] = true);
    }
}

/// `beyond` is how far from these pixels no fringe can reach.
fn ring_around(frames: &Frames, mask: &Mask, marked: &[u32], beyond: isize) -> HashMap<Pixel, Arc> {
    let (width, mut ring) = (mask.size[0], HashMap::<_, Arc>::new());
    let clear = |pixel: Pixel| frames.index(pixel).filter(|&index| !mask.pixels[index]);
    for &index in marked {
        let pixel = [index as usize % width, index as usize / width].map(|at| at as isize);
        for (step, beside) in STEPS
            .into_iter()
            .filter_map(|step| Some((step, clear(moved(pixel, step, 1))?)))
        {
            let arc = ring.entry(pixel.map(|at| at / TILE as isize)).or_default();
            arc.pixels.push(beside as u32);
            for (detail, far) in [(&mut arc.near, 2), (&mut arc.beyond, beyond)] {
                if (far - 1..=far + 1).all(|far| clear(moved(pixel, step, far)).is_some()) {
                    detail.add(frames.bends(moved(pixel, step, far), step));
                }
            }
        }
    }
    ring
}
