//! A town's lights, and particles at rest. On a dark and noisy ground they stay put and are sharp, as marks are.
//!
//! But they taper off, they make no lines, not even dotted ones, and round some of them nothing moves.

use super::{AXES, DIRECTIONS, Frames, Pixel, STEPS, moved, pixels_of};
use crate::base::statistics::ranked_at;
use crate::image::mask::Mask;
use crate::image::raster::Raster;
use rayon::prelude::*;

const PIXELS_SAMPLED: usize = 20_000;
/// A bright pixel is this share of the spread above the darkest of those so far from it.
const HEIGHT_SHARE: f32 = 0.3;
const FLANK: isize = 3;
/// And this share of this quantile of such heights, since the spread of a dark frame is only that of its noise.
const OF_BRIGHTEST: f32 = 0.12;
const BRIGHTEST_QUANTILE: f32 = 0.95;
/// Along each axis, the two pixels beside a peak keep this share of its height. Those of a particle 2 px wide keep 0.13.
const TAPER_SHARE: f32 = 0.08;
/// A line keeps half of its height for so many pixels both ways, and is darker than that to both sides.
const LINE_REACH: isize = 5;
/// The dots of a line are at most so many pixels apart.
const DOTS_REACH: isize = 12;
/// Something moves within so many pixels if the changes of neighbours have this correlation. Those of noise have none.
const MOTION_REACH: isize = 8;
const MOVING_LIKENESS: f32 = 0.3;

const LEAST_PEAKS: usize = 20;
/// Of the bright pixels, the most that are on lines, with those on dark ones. Lights give 0.001.
const LINES_SHARE: f32 = 0.004;
/// Of the peaks, the most that are hard, have tails, are in rows, and are amid motion. Of lights, 0.01 are hard,
/// 0.15 are in rows and, under broken cloud, 0.7 are amid motion.
const HARD_SHARE: f32 = 0.04;
const TAILS_SHARE: f32 = 0.5;
const ROWS_SHARE: f32 = 0.3;
const MOVING_SHARE: f32 = 0.85;
/// Among cloud, the most that are hard and have tails. Lights give up to 0.06 and 0.75, and over 0.9 of a watermark's have tails.
const HARD_SHARE_AMONG_CLOUD: f32 = 0.1;
const TAILS_SHARE_AMONG_CLOUD: f32 = 0.85;

/// Whether they are all that a mask holds.
pub fn fill(all: &[&Raster], mask: &Mask) -> bool {
    let Some(frames) = &Frames::of(all) else {
        return false;
    };
    let bright = bright_spots(frames, mask);
    let on_lines = || {
        let dark = spots(frames, mask, -1.0);
        bright
            .par_iter()
            .chain(&dark)
            .filter(|spot| spot.is_on_a_line())
            .count() as f32
            / bright.len() as f32
    };
    Peaks::among(&bright).is_some_and(|peaks| {
        peaks.share(|peak| !peak.tapers()) < HARD_SHARE
            && peaks.share(Spot::has_a_tail) < TAILS_SHARE
            && on_lines() < LINES_SHARE
            && peaks.share(Spot::is_one_of_a_row) < ROWS_SHARE
            && peaks.share(Spot::is_amid_motion) < MOVING_SHARE
    })
}

/// Whether they are the boldest things in a mask that holds the cloud round them too.
pub fn shine_in(all: &[&Raster], mask: &Mask) -> bool {
    let Some(frames) = &Frames::of(all) else {
        return false;
    };
    Peaks::among(&bright_spots(frames, mask)).is_some_and(|peaks| {
        peaks.share(|peak| !peak.tapers()) < HARD_SHARE_AMONG_CLOUD
            && peaks.share(Spot::has_a_tail) < TAILS_SHARE_AMONG_CLOUD
    })
}

fn spots<'a>(frames: &'a Frames, mask: &Mask, sign: f32) -> Vec<Spot<'a>> {
    let sample = Vec::from_iter(pixels_of(frames, mask).step_by((mask.count() / PIXELS_SAMPLED) | 1));
    sample
        .into_par_iter()
        .filter_map(|pixel| Spot::at(frames, pixel, sign))
        .collect()
}

fn bright_spots<'a>(frames: &'a Frames, mask: &Mask) -> Vec<Spot<'a>> {
    let mut bright = spots(frames, mask, 1.0);
    let brightest = ranked_at(bright.iter().map(|spot| spot.height).collect(), BRIGHTEST_QUANTILE);
    bright.retain(|spot| Some(spot.height / OF_BRIGHTEST) > brightest);
    bright
}

struct Peaks<'a>(Vec<&'a Spot<'a>>);

impl<'a> Peaks<'a> {
    /// `None` if they are too few to judge.
    fn among(spots: &'a [Spot]) -> Option<Self> {
        let peaks = Vec::from_iter(spots.iter().filter(|spot| spot.is_peak()));
        (peaks.len() >= LEAST_PEAKS).then_some(Self(peaks))
    }

    fn share(&self, is_so: impl Fn(&Spot<'a>) -> bool + Sync) -> f32 {
        self.0.par_iter().filter(|peak| is_so(peak)).count() as f32 / self.0.len() as f32
    }
}

/// A bright pixel of the middle frame, or a dark one, whose height is then negative.
struct Spot<'a> {
    frames: &'a Frames<'a>,
    pixel: Pixel,
    floor: f32,
    height: f32,
}

fn square(reach: isize) -> impl Iterator<Item = [isize; 2]> {
    (-reach..=reach).flat_map(move |down| (-reach..=reach).map(move |across| [across, down]))
}

impl<'a> Spot<'a> {
    fn at(frames: &'a Frames, pixel: Pixel, sign: f32) -> Option<Self> {
        let value = |[x, y]: Pixel| sign * frames.middle.at(x, y);
        let flanks = DIRECTIONS.map(|direction| [-FLANK, FLANK].map(|far| value(moved(pixel, direction, far))));
        let floor = flanks.as_flattened().iter().copied().fold(f32::INFINITY, f32::min);
        let height = value(pixel) - floor;
        (height > HEIGHT_SHARE * frames.spread).then_some(Self {
            frames,
            pixel,
            floor: sign * floor,
            height: sign * height,
        })
    }

    /// Of its height, at an offset from it.
    fn share_at(&self, offset: [isize; 2]) -> f32 {
        let [x, y] = moved(self.pixel, offset, 1);
        (self.frames.middle.at(x, y) - self.floor) / self.height
    }

    fn has_peak_at(&self, offset: [isize; 2]) -> bool {
        let own = self.share_at(offset);
        own > 0.5 && square(1).all(|step| self.share_at(moved(offset, step, 1)) <= own)
    }

    fn is_peak(&self) -> bool {
        self.has_peak_at([0; 2])
    }

    fn tapers(&self) -> bool {
        let beside = |axis: [isize; 2]| (self.share_at(axis) + self.share_at(axis.map(|step| -step))) / 2.0;
        // A square of four equal pixels has such neighbours too, but none that is partly lit.
        let is_partly_lit = |step| (TAPER_SHARE..1.0 - TAPER_SHARE).contains(&self.share_at(step));
        AXES.into_iter().all(|axis| beside(axis) > TAPER_SHARE) && STEPS.into_iter().any(is_partly_lit)
    }

    /// As one in a letter's stroke has.
    fn has_a_tail(&self) -> bool {
        let is_tail = |step: [isize; 2]| (1..=FLANK).all(|far| self.share_at(moved([0; 2], step, far)) > 0.5);
        square(1).filter(|&step| step != [0; 2]).any(is_tail)
    }

    /// It may stray a pixel from its direction.
    fn is_on_a_line(&self) -> bool {
        let runs = |along: [isize; 2]| {
            let across = if along[0] == 0 { [1, 0] } else { [0, 1] };
            let is_lit =
                |far: isize, aside: isize| self.share_at(moved(moved([0; 2], along, far), across, aside)) > 0.5;
            let is_line = |far| (-1..=1).any(|aside| is_lit(far, aside)) && !is_lit(far, -FLANK) && !is_lit(far, FLANK);
            (-LINE_REACH..=LINE_REACH).all(is_line)
        };
        DIRECTIONS.into_iter().any(runs)
    }

    /// Whether the nearest other peak has one opposite it.
    fn is_one_of_a_row(&self) -> bool {
        let apart = |[across, down]: [isize; 2]| across * across + down * down;
        let others = square(DOTS_REACH).filter(|&offset| apart(offset) > 2 && self.has_peak_at(offset));
        let is_mirrored = |nearest| square(1).any(|step| self.has_peak_at(moved(step, nearest, -1)));
        others.min_by_key(|&offset| apart(offset)).is_some_and(is_mirrored)
    }

    fn is_amid_motion(&self) -> bool {
        let [first, last] = self.frames.ends();
        let change = |[x, y]: Pixel| (first.at(x, y) - last.at(x, y)) / self.frames.spread;
        let (mut shared, mut own) = (0.0, 0.0);
        for pixel in square(MOTION_REACH).map(|offset| moved(self.pixel, offset, 1)) {
            let [here, right, below] = [[0, 0], [1, 0], [0, 1]].map(|step| change(moved(pixel, step, 1)));
            if !(here + right + below).is_nan() {
                (shared, own) = (shared + here * (right + below) / 2.0, own + here * here);
            }
        }
        shared > MOVING_LIKENESS * own
    }
}
