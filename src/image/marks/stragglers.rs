//! Pixels beside a mark that do not follow the motion either.
//!
//! With the known marks left out, little else is off, so far less is enough than it takes to find a mark.

use super::square::{Squares, places};
use super::window::{SIDE, size_at};
use super::{Frames, Ground, Pixel, moved};
use crate::image::mask::Mask;
use rayon::prelude::*;

/// A straggler is off by so many times this quantile of its square's misfits, and by this share of the usual change.
const USUAL_MISFITS: f32 = 2.5;
const USUAL_SHARE: f32 = 0.75;
const LEAST_CHANGE: f32 = 0.2;
/// How far from a mark they are looked for, in pixels.
const MAX_STEPS: usize = 6;

/// For the pixels of a square and of the ring round it, a bit each.
struct Marked([u64; SIDE + 2]);

impl Marked {
    fn of(frames: &Frames, mask: &Mask, corner: Pixel) -> Self {
        let is_marked = |x: usize, y: usize| {
            let index = frames.index(moved(corner, [x as isize - 1, y as isize - 1], 1));
            index.is_some_and(|index| mask.pixels[index])
        };
        Self(std::array::from_fn(|y| {
            (0..SIDE + 2).fold(0, |bits, x| bits | u64::from(is_marked(x, y)) << x)
        }))
    }

    fn touches(&self, [x, y]: [isize; 2]) -> bool {
        self.0[y as usize..][..3].iter().any(|bits| bits >> x & 0b111 != 0)
    }

    fn add(&mut self, [x, y]: [isize; 2]) {
        self.0[y as usize + 1] |= 2 << x;
    }
}

/// An inverted pixel may be unlike the scene in one frame alone, so every leg is followed.
pub fn add(frames: &Frames, ground: &Ground, mask: &mut Mask, marked: &mut Vec<u32>) {
    for pair in frames.all.windows(2) {
        let squares = Squares {
            pair: [pair[0], pair[1]],
            known: Some(mask),
        };
        let in_square = |nth: usize| in_square(&squares, nth, Marked::of(frames, mask, squares.corner(nth)));
        let found: Vec<Pixel> = squares.numbers().filter_map(in_square).flatten_iter().collect();
        let off_ground = found.into_iter().filter(|&pixel| !ground.holds(pixel));
        for index in off_ground.filter_map(|pixel| frames.index(pixel)) {
            mask.pixels[index] = true;
            marked.push(index as u32);
        }
    }
}

fn in_square(squares: &Squares, nth: usize, mut marked: Marked) -> Option<Vec<Pixel>> {
    let mut square = marked.0.iter().any(|&bits| bits != 0).then(|| squares.get(nth))?;
    let (following, mut found) = (square.followed()?, Vec::new());
    let usual = size_at(&square.own.misfits(&square.other, following.motion), USUAL_SHARE)?;
    let least = (USUAL_MISFITS * usual).max(LEAST_CHANGE * following.change);
    for _ in 0..MAX_STEPS {
        let misfits = square.misfits(following.motion);
        // A way that leads to a mark has no misfit, and the other way then decides alone.
        let is_straggler = |&place @ [x, y]: &[isize; 2]| {
            let [forward, backward] = misfits.each_ref().map(|misfits| misfits[y as usize][x as usize].abs());
            forward.min(backward) > least && marked.touches(place)
        };
        let new: Vec<_> = places().filter(is_straggler).collect();
        if new.is_empty() {
            break;
        }
        for place in new {
            marked.add(place);
            square.own.leave_out(place);
            square.other.leave_out(place);
            found.push(moved(square.corner, place, 1));
        }
    }
    Some(found)
}
