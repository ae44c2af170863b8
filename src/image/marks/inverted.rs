//! Marks that were drawn by inverting the pixels. They change with the scene, so nothing else finds them.
//!
//! Such a pixel and the mean of its flanks add up to the same white everywhere. That is believed only if the pixels
//! that stand out, and change against their flanks, mostly agree on it.

use super::{AXES, DIRECTIONS, Frames, Pixel, moved};
use crate::base::statistics::middle_of;
use crate::image::raster::Raster;
use rayon::prelude::*;

const PIXELS_SAMPLED: usize = 20_000;
const HEIGHTS_SAMPLED: usize = 1000;
const PIXELS_AT_ONCE: usize = 1000;
/// From a pixel to either flank, in pixels: of a witness, and of a pixel to be marked.
const WITNESS_FLANKS: [isize; 3] = [1, 2, 3];
const FLANKS: [isize; 4] = [1, 2, 3, 5];
/// Near mid-grey the scene's own ridges look inverted too, so a pixel must stand out by so many times what most do.
const USUAL_HEIGHTS: f32 = 4.0;
/// As shares of the frame's spread: how far a witness stands out, how much it changes, and how near the others its white is.
const WITNESS_HEIGHT: f32 = 0.3;
const WITNESS_CHANGE: f32 = 0.03;
const SAME_WHITE: f32 = 0.15;
/// A witness's flanks differ by less than this share of its height, and its white by this share of its change.
const WITNESS_SLACK: f32 = 0.5;
const LEAST_WITNESSES: usize = 24;
/// Those that agree are this share of the witnesses, and this of all that stand out and change.
const OF_WITNESSES: f32 = 0.5;
const OF_CHANGING: f32 = 0.12;
/// A pixel is marked if it is this much nearer to its flanks inverted than to them as they are, and stands out by this
/// share of the spread.
const NEARER: f32 = 2.0;
const MARKED_HEIGHT: f32 = 0.05;
/// Its flanks differ by less than so many times its height. At the edge of a cloud they differ by twice that.
const MARKED_SLACK: f32 = 1.3;

/// Where a pixel's flanks are, and how far it must stand out from them.
#[derive(Clone, Copy)]
struct Way {
    direction: [isize; 2],
    far: isize,
    least_height: f32,
}

/// A pixel in one frame, between two others.
struct Flanked {
    height: f32,
    white: f32,
    slope: f32,
}

impl Way {
    /// With at least this share of the spread for a height.
    fn all(frames: &Frames, directions: &[[isize; 2]], flanks: &[isize], least_share: f32) -> Vec<Self> {
        let measured = |direction: [isize; 2], far: isize| {
            let mut way = Self {
                direction,
                far,
                least_height: least_share * frames.spread,
            };
            let heights = some(frames, HEIGHTS_SAMPLED).map(|pixel| way.at(frames.middle, pixel).height.abs());
            let usual = middle_of(heights.filter(|height| !height.is_nan()).collect());
            way.least_height = way.least_height.max(USUAL_HEIGHTS * usual.unwrap_or(0.0));
            way
        };
        let ways = directions
            .par_iter()
            .flat_map(|&direction| flanks.par_iter().map(move |&far| (direction, far)));
        ways.map(|(direction, far)| measured(direction, far)).collect()
    }

    fn at(&self, frame: &Raster, pixel: Pixel) -> Flanked {
        let [before, own, after] = [-self.far, 0, self.far].map(|far| {
            let [x, y] = moved(pixel, self.direction, far);
            frame.at(x, y)
        });
        Flanked {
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
    let is_inverted = |pixel: Pixel, way: &Way| {
        let seen = frames.all.iter().map(|frame| way.at(frame, pixel));
        let total = |size: &dyn Fn(Flanked) -> f32| seen.clone().map(size).sum::<f32>();
        let plain = total(&|seen| seen.height.abs());
        plain > NEARER * total(&|seen| (seen.white - white).abs())
            && total(&|seen| seen.slope) < MARKED_SLACK * plain
            && plain > way.least_height * frames.all.len() as f32
    };
    let ways = Way::all(frames, &DIRECTIONS, &FLANKS, MARKED_HEIGHT);
    let is_marked = |&pixel: &Pixel| ways.iter().any(|way| is_inverted(pixel, way));
    some(frames, usize::MAX).filter(is_marked).collect()
}

/// About so many of the pixels, or all of them.
fn some(frames: &Frames, count: usize) -> impl ParallelIterator<Item = Pixel> {
    let [width, height] = frames.size();
    let numbers = (0..width * height)
        .into_par_iter()
        .step_by((width * height / count) | 1);
    numbers
        .with_min_len(PIXELS_AT_ONCE)
        .map(move |nth| [nth % width, nth / width].map(|at| at as isize))
}

fn agreed_white(frames: &Frames) -> Option<f32> {
    // For a pixel that stands out and changes: its white, if it changes against its flanks.
    let testimony = |pixel: Pixel, way: &Way| {
        let stands_out = |seen: &Flanked| seen.height.abs() > way.least_height.max(seen.slope / WITNESS_SLACK);
        let [first, last] = frames.ends();
        let first = Some(way.at(first, pixel)).filter(stands_out)?;
        let last = Some(way.at(last, pixel)).filter(stands_out)?;
        let change = (first.height - last.height).abs() / 2.0;
        let is_contrary = (first.white - last.white).abs() < WITNESS_SLACK * change;
        let counts = first.height * last.height > 0.0 && change > WITNESS_CHANGE * frames.spread;
        counts.then_some(is_contrary.then_some(first.white))
    };
    let ways = Way::all(frames, &AXES, &WITNESS_FLANKS, WITNESS_HEIGHT);
    let witness = |pixel: Pixel| ways.iter().filter_map(|way| testimony(pixel, way)).reduce(Option::or);
    let changing: Vec<Option<f32>> = some(frames, PIXELS_SAMPLED).filter_map(witness).collect();
    let whites: Vec<f32> = changing.iter().flatten().copied().collect();
    let white = middle_of(whites.clone())?;
    let is_same = |other: &&f32| (**other - white).abs() < SAME_WHITE * frames.spread;
    let agreeing = whites.iter().filter(is_same).count();
    let least = (OF_WITNESSES * whites.len() as f32).max(OF_CHANGING * changing.len() as f32);
    (agreeing >= LEAST_WITNESSES && agreeing as f32 >= least).then_some(white)
}
