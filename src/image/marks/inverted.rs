//! Marks that were drawn by inverting the pixels. They change with the scene, so nothing else finds them.
//!
//! Such a pixel and the mean of its flanks add up to the same white everywhere. That is believed only if the pixels
//! that stand out, and change against their flanks, mostly agree on it.

use super::{AXES, Frames, Pixel, moved};
use crate::image::raster::Raster;
use rayon::prelude::*;

const PIXELS_SAMPLED: usize = 20_000;
const PIXELS_AT_ONCE: usize = 1000;
/// From a pixel to either flank, in pixels. The diagonals lead off a crossing.
const FLANKS: [isize; 2] = [1, 2];
const DIRECTIONS: [[isize; 2]; 4] = [AXES[0], AXES[1], [1, 1], [1, -1]];
/// As shares of the frame's spread: how far a witness stands out, how much it changes, and how near the others its white is.
const WITNESS_HEIGHT: f32 = 0.3;
const WITNESS_CHANGE: f32 = 0.03;
const SAME_WHITE: f32 = 0.15;
/// A witness's flanks differ by less than this share of its height, and its white by this share of its change.
const WITNESS_SLACK: f32 = 0.5;
const LEAST_WITNESSES: usize = 12;
/// Those that agree are this share of the witnesses, and this of all that stand out and change. In noise, and in the
/// real imagery tried, the second is under 5 %.
const OF_WITNESSES: f32 = 0.5;
const OF_CHANGING: f32 = 0.12;
/// A pixel is marked if it is this much nearer to its flanks inverted than to them as they are, and that matters.
const NEARER: f32 = 3.0;
const MARKED_HEIGHT: f32 = 0.05;

/// A pixel in one frame, between two others.
struct Flanked {
    height: f32,
    white: f32,
    slope: f32,
}

impl Flanked {
    fn of(frame: &Raster, pixel: Pixel, direction: [isize; 2], far: isize) -> Self {
        let [before, own, after] = [-far, 0, far].map(|far| {
            let [x, y] = moved(pixel, direction, far);
            frame.at(x, y)
        });
        Self {
            height: own - (before + after) / 2.0,
            white: own + (before + after) / 2.0,
            slope: (after - before).abs(),
        }
    }
}

pub fn find(frames: &Frames) -> Vec<Pixel> {
    let Some(white) = agreed_white(frames) else {
        return Vec::new();
    };
    let is_inverted = |pixel: Pixel, direction: [isize; 2], far: isize| {
        let seen = frames.all.iter().map(|frame| Flanked::of(frame, pixel, direction, far));
        let [plain, inverted] = seen.fold([0.0; 2], |[plain, inverted], seen| {
            [plain + seen.height.abs(), inverted + (seen.white - white).abs()]
        });
        plain > NEARER * inverted && plain > MARKED_HEIGHT * frames.spread * frames.all.len() as f32
    };
    let is_marked = |&pixel: &Pixel| {
        let along = |direction| FLANKS.into_iter().any(|far| is_inverted(pixel, direction, far));
        DIRECTIONS.into_iter().any(along)
    };
    every(frames, 1).filter(is_marked).collect()
}

fn every(frames: &Frames, stride: usize) -> impl ParallelIterator<Item = Pixel> {
    let [width, height] = frames.size();
    let numbers = (0..width * height).into_par_iter().step_by(stride);
    numbers
        .with_min_len(PIXELS_AT_ONCE)
        .map(move |nth| [nth % width, nth / width].map(|at| at as isize))
}

fn agreed_white(frames: &Frames) -> Option<f32> {
    let testimony = |pixel: Pixel, axis: [isize; 2], far: isize| {
        let stands_out = |seen: &Flanked| {
            seen.height.abs() > WITNESS_HEIGHT * frames.spread && seen.slope < WITNESS_SLACK * seen.height.abs()
        };
        let [first, last] = frames.ends();
        let first = Some(Flanked::of(first, pixel, axis, far)).filter(stands_out)?;
        let last = Some(Flanked::of(last, pixel, axis, far)).filter(stands_out)?;
        let change = (first.height - last.height).abs() / 2.0;
        let is_contrary = (first.white - last.white).abs() < WITNESS_SLACK * change;
        let counts = first.height * last.height > 0.0 && change > WITNESS_CHANGE * frames.spread;
        counts.then_some(is_contrary.then_some(first.white))
    };
    let witness = |pixel: Pixel| {
        let ways = AXES.into_iter().flat_map(|axis| FLANKS.map(|far| (axis, far)));
        ways.filter_map(|(axis, far)| testimony(pixel, axis, far))
            .reduce(Option::or)
    };
    let stride = (frames.middle.values().len() / PIXELS_SAMPLED) | 1;
    let changing: Vec<Option<f32>> = every(frames, stride).filter_map(witness).collect();
    let mut whites: Vec<f32> = changing.iter().flatten().copied().collect();
    whites.sort_unstable_by(f32::total_cmp);
    let white = *whites.get(whites.len() / 2)?;
    let is_same = |other: &&f32| (**other - white).abs() < SAME_WHITE * frames.spread;
    let agreeing = whites.iter().filter(is_same).count();
    let least = (OF_WITNESSES * whites.len() as f32).max(OF_CHANGING * changing.len() as f32);
    (agreeing >= LEAST_WITNESSES && agreeing as f32 >= least).then_some(white)
}
