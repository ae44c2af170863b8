//! Marks of any ink and up to 9 px wide, by their straight stretches: sharp sides that stay while the scene beside them moves.
//!
//! A scene has a sharp, still edge here and there by chance, but not in a row of them.

use super::crossing::{self, Crossing};
use super::square::Squares;
use super::{Energy, Frames, NOISE_CHANGE, Pixel, moved};
use crate::image::raster::Raster;
use rayon::prelude::*;

const SQUARES_SAMPLED: usize = 150;
/// The squares that must vouch, and their least shares of the sample and of those with a stretch on something that has
/// texture. The rest could be still ground, or cloud that hardly moves.
const LEAST_SQUARES: usize = 5;
const SHARE_OF_SAMPLE: f32 = 0.025;
const SHARE_OF_RULED: f32 = 0.3;
/// What a stretch needs to vouch for marks, and to be one once they are believed in.
const VOUCHING: Needs = Needs {
    over_slopes: 2.5,
    crossings: [8, 6],
};
const MARKED: Needs = Needs {
    over_slopes: 2.0,
    crossings: [7, 5],
};

/// Lines are tried through about so many of a square's crossings, at so many slants to either side, up to the diagonal.
const SEEDS: usize = 16;
const SLANTS: isize = 8;
const MOST_STRETCHES: usize = 6;
/// Sides stay put if their steps overlap so many times as much as they would a pixel apart.
const OVER_SHIFTED: f32 = 1.5;
/// The scene moves if this share of its slopes' energy changes, and that change is this much smoother than noise.
const MOVING_CHANGE: f64 = 0.3;
const SMOOTHER: f64 = 1.3;

#[derive(Clone, Copy)]
struct Needs {
    over_slopes: f32,
    /// In a pair, and in a triplet, where chance gives far fewer.
    crossings: [usize; 2],
}

pub fn find(frames: &Frames) -> Vec<Pixel> {
    let squares = Squares {
        pair: frames.ends(),
        known: None,
    };
    let sample = squares.sample(SQUARES_SAMPLED);
    let vote = |nth: usize| {
        let stretch = stretches(frames, squares.corner(nth), VOUCHING).next()?;
        let sides = Some(Side::both(frames, &stretch)).filter(|sides| !sides.iter().any(Side::is_featureless))?;
        Some(stays_put(frames, &stretch) && sides.iter().all(Side::moves))
    };
    let (sampled, votes): (_, Vec<bool>) = (sample.len(), sample.filter_map(vote).collect());
    let vouching = votes.iter().filter(|&&vouches| vouches).count();
    let least = (SHARE_OF_SAMPLE * sampled as f32).max(SHARE_OF_RULED * votes.len() as f32);
    if vouching < LEAST_SQUARES || (vouching as f32) < least {
        return Vec::new();
    }
    let marked = |nth: usize| {
        let drawn = stretches(frames, squares.corner(nth), MARKED).filter(|stretch| is_drawn(frames, stretch));
        drawn
            .flatten()
            .flat_map(|Crossing { first, axis, span }| (0..=span).map(move |far| moved(first, axis, far)))
    };
    squares.numbers().flat_map_iter(marked).collect()
}

/// Those of a square, from the longest down.
fn stretches(frames: &Frames, corner: Pixel, needs: Needs) -> impl Iterator<Item = Vec<Crossing>> + use<> {
    let mut left = crossing::in_square(frames, corner, needs.over_slopes);
    let least = needs.crossings[frames.all.len() - 2];
    let longest = move || {
        let seeds = left.iter().step_by(left.len().div_ceil(SEEDS).max(1));
        let lines = seeds.flat_map(|&seed| (-SLANTS..=SLANTS).map(move |slant| (seed, slant)));
        let counted = lines.map(|line| (left.iter().filter(|other| lies_on(line, other)).count(), line));
        let (_, line) = counted
            .filter(|&(count, _)| count >= least)
            .max_by_key(|&(count, _)| count)?;
        Some(left.extract_if(.., |other| lies_on(line, other)).collect())
    };
    std::iter::from_fn(longest).take(MOST_STRETCHES)
}

/// Whether both its ends are within a pixel of those of the line through `seed`.
fn lies_on((seed, slant): (Crossing, isize), other: &Crossing) -> bool {
    let [across, along] = [seed.axis[1], seed.axis[0]].map(|nth| other.first[nth as usize] - seed.first[nth as usize]);
    let is_near = |across: isize| (SLANTS * across - slant * along).abs() <= SLANTS;
    other.axis == seed.axis && is_near(across) && is_near(across + other.span - seed.span)
}

fn is_drawn(frames: &Frames, stretch: &[Crossing]) -> bool {
    stays_put(frames, stretch) && Side::both(frames, stretch).iter().all(Side::moves)
}

/// Whether its sides meet those of the other frame better than they would a pixel away. Slow cloud has edges that overlap too.
fn stays_put(frames: &Frames, stretch: &[Crossing]) -> bool {
    let ([first, last], mut overlaps) = (frames.ends(), [0.0; 3]);
    for crossing in stretch {
        let step = |frame: &Raster, far: isize| {
            let [from, to] = [far, far + 1].map(|far| moved(crossing.first, crossing.axis, far));
            let size = (frame.at(to[0], to[1]) - frame.at(from[0], from[1])).abs() / frames.spread;
            if size.is_nan() { 0.0 } else { size }
        };
        for (overlap, shift) in overlaps.iter_mut().zip(-1..) {
            let products = (-2..crossing.span + 2).map(|far| step(first, far) * step(last, far + shift));
            *overlap += products.sum::<f32>();
        }
    }
    overlaps[1] > OVER_SHIFTED * overlaps[0].max(overlaps[2])
}

/// The slopes beside a stretch, over one pixel and over two. The scene moves on both sides of a mark, but not of a coast or a river.
struct Side {
    short: Energy,
    long: Energy,
}

impl Side {
    fn both(frames: &Frames, stretch: &[Crossing]) -> [Self; 2] {
        [-1, 1].map(|side| {
            let [short, long] = [1, 2].map(|length| slopes_beside(frames, stretch, side, length));
            Self { short, long }
        })
    }

    fn moves(&self) -> bool {
        !self.long.changes_less_than(MOVING_CHANGE) && self.long.change > SMOOTHER * self.short.change
    }

    /// Blank, or only noise.
    fn is_featureless(&self) -> bool {
        !self.long.changes_less_than(NOISE_CHANGE) && self.long.change <= SMOOTHER * self.short.change
    }
}

/// Of the differences over `length` pixels, just clear of one side.
fn slopes_beside(frames: &Frames, stretch: &[Crossing], side: isize, length: isize) -> Energy {
    let mut slopes = Energy::default();
    for (crossing, clear) in stretch.iter().flat_map(|crossing| [(crossing, 2), (crossing, 3)]) {
        // A ridge is up to three pixels wide, and this may be the far one of them.
        let to_end = if crossing.span == 0 {
            side
        } else {
            crossing.span * side.max(0)
        };
        let end = moved(crossing.first, crossing.axis, to_end);
        let [from, to] = [clear, clear + length].map(|far| moved(end, crossing.axis, side * far));
        slopes.add(
            frames
                .ends()
                .map(|frame| frame.at(to[0], to[1]) - frame.at(from[0], from[1])),
        );
    }
    slopes
}
