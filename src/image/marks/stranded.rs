//! Marks that rough texture hides: thin lines that stay behind while all that surrounds them moves on.
//!
//! Following a square's motion cancels its texture, and leaves a mark twice in each frame: where it is, and where the
//! motion would have taken it. Only the first place is the same in both frames.

use super::window::{SIDE, Window, usual_size};
use super::{Frames, Pixel};
use crate::base::eight::widely;
use crate::base::plane::length;
use rayon::prelude::*;

const SQUARES_SAMPLED: usize = 100;

/// A square is followed if it moves this far, and that leaves no more than this share of its usual change.
const LEAST_MOTION_PX: f32 = 1.5;
const MOST_LEFT: f32 = 0.5;
/// A pixel does not follow if it is off by so many times what most are, and by this share of the usual change.
const USUAL_MISFITS: f32 = 4.0;
const LEAST_CHANGE: f32 = 0.6;

/// A square vouches for marks if so many of its pixels stay behind, spread over so many rows or columns.
const STRANDED_PIXELS: std::ops::RangeInclusive<usize> = 24..=SIDE * SIDE / 3;
const LEAST_LENGTH_PX: usize = 16;
/// They are about half of all that do not follow. Of changing cloud fewer are, and of a patch of ground more.
const STRANDED_SHARES: std::ops::RangeInclusive<f32> = 0.3..=0.65;
/// And most of them are off by so many times what the square's other pixels are, and change by less than this share of that.
const BOLD_MISFITS: f32 = 7.0;
const KEPT_SHARE: f32 = 0.7;
/// The squares that must vouch, and their least share of those that are followed.
const LEAST_SQUARES: usize = 5;
const VOUCHING_SHARE: f32 = 0.05;

/// Once marks are believed in, a square that cannot be followed is compared with a place this far off, if that differs
/// by no more than so many times its usual change. Its texture is then as good as noise.
const ANY_OFFSET: [f32; 2] = [7.0, 4.0];
const AS_NOISE: f32 = 2.0;

pub fn find(frames: &Frames) -> Vec<Pixel> {
    let [columns, rows] = frames.size().map(|side| side.div_ceil(SIDE));
    let examine = |nth: usize, are_believed: bool| {
        let corner = [nth % columns, nth / columns].map(|at| (at * SIDE) as isize);
        widely(
            #[inline(always)]
            || Followed::at(frames, corner, are_believed),
        )
    };
    let all = || (0..columns * rows).into_par_iter();
    let sample = all().step_by((columns * rows / SQUARES_SAMPLED) | 1);
    let followed: Vec<Followed> = sample.filter_map(|nth| examine(nth, false)).collect();
    let vouching = followed.iter().filter(|square| square.vouches()).count();
    if vouching < LEAST_SQUARES || (vouching as f32) < VOUCHING_SHARE * followed.len() as f32 {
        return Vec::new();
    }
    let squares = all().filter_map(|nth| examine(nth, true));
    squares.flat_map_iter(|square| square.without_specks()).collect()
}

/// A square whose motion explains most of it.
struct Followed {
    /// The pixels that do not follow that motion in either frame.
    stranded: Vec<Pixel>,
    /// How many of them are far off.
    bold: usize,
    /// How many do not follow it in one frame, as the mean of the two.
    misfitting: f32,
}

impl Followed {
    #[inline(always)]
    fn at(frames: &Frames, corner: Pixel, are_believed: bool) -> Option<Self> {
        let (own, other) = (Window::at(frames.middle, corner), Window::at(frames.ends()[1], corner));
        let changes = own.misfits(&other, [0.0; 2]);
        let change = usual_size(&changes).filter(|&change| change > 0.0)?;
        let mut motion = own.best_offset(&other, change);
        for _ in 0..2 {
            motion = own.improved(&other, motion, change);
        }
        let is_followed = usual_size(&own.misfits(&other, motion)).is_some_and(|usual| usual <= MOST_LEFT * change);
        let motion = match is_followed && length(motion) >= LEAST_MOTION_PX {
            true => motion,
            false => are_believed.then_some(ANY_OFFSET)?,
        };
        let forward = own.misfits(&other, motion);
        let backward = other.misfits(&own, motion.map(|pixels| -pixels));
        let usual = usual_size(&forward).filter(|&usual| usual <= AS_NOISE * change)?;
        let least = (USUAL_MISFITS * usual).max(LEAST_CHANGE * change);
        let mut square = Self {
            stranded: Vec::new(),
            bold: 0,
            misfitting: 0.0,
        };
        for (nth, (forward, backward)) in forward.as_flattened().iter().zip(backward.as_flattened()).enumerate() {
            let sizes = [forward.abs(), backward.abs()];
            square.misfitting += sizes.iter().filter(|&&size| size > least).count() as f32 / 2.0;
            if sizes.iter().all(|&size| size > least) {
                square
                    .stranded
                    .push([corner[0] + (nth % SIDE) as isize, corner[1] + (nth / SIDE) as isize]);
                let plain = (BOLD_MISFITS * usual).max(changes.as_flattened()[nth].abs() / KEPT_SHARE);
                square.bold += usize::from(sizes[0].min(sizes[1]) > plain);
            }
        }
        Some(square)
    }

    /// A pixel with fewer than two such neighbours may have been stranded by chance.
    fn without_specks(&self) -> Vec<Pixel> {
        let mut rows = [0u64; SIDE + 2];
        let place = |pixel: &Pixel| pixel.map(|at| at as usize % SIDE);
        self.stranded.iter().map(place).for_each(|[x, y]| rows[y + 1] |= 2 << x);
        let is_in_line = |pixel: &Pixel| {
            let [x, y] = place(pixel);
            rows[y..y + 3]
                .iter()
                .map(|row| (row >> x & 0b111).count_ones())
                .sum::<u32>()
                > 2
        };
        self.stranded.iter().copied().filter(is_in_line).collect()
    }

    fn vouches(&self) -> bool {
        let count = self.stranded.len();
        let lines_held = |axis: usize| {
            let held = self
                .stranded
                .iter()
                .fold(0u32, |held, pixel| held | 1 << (pixel[axis] as usize % SIDE));
            held.count_ones() as usize
        };
        STRANDED_PIXELS.contains(&count)
            && STRANDED_SHARES.contains(&(count as f32 / self.misfitting))
            && 2 * self.bold > count
            && lines_held(0).max(lines_held(1)) >= LEAST_LENGTH_PX
    }
}
