//! Marks that rough texture hides: thin lines that stay behind while all that surrounds them moves on.
//!
//! Following a square's motion cancels its texture, and leaves a mark twice in each frame: where it is, and where the
//! motion would have taken it. Only the first place is the same in both frames.

use super::square::{self, Following, Square, Squares};
use super::window::{SIDE, size_at};
use super::{AXES, Frames, Pixel, moved, tiles_near};
use crate::base::plane::length;
use crate::image::mask::Mask;
use rayon::prelude::*;

const SQUARES_SAMPLED: usize = 100;

/// A pixel does not follow if it is off by so many times what most are, and by this share of the usual change.
const USUAL_MISFITS: f32 = 4.0;
const LEAST_CHANGE: f32 = 0.6;

/// A square vouches for marks if so many of its pixels stay behind, spread over so many rows or columns.
const STRANDED_PIXELS: std::ops::RangeInclusive<usize> = 24..=SIDE * SIDE / 3;
const LEAST_LENGTH_PX: usize = 16;
/// Most have pixels that follow this far to both sides, which the rim of still ground does not.
const FLANK: isize = 4;
/// They are about half of all that do not follow. Of changing cloud fewer are, and of a patch of ground more.
const STRANDED_SHARES: std::ops::RangeInclusive<f32> = 0.3..=0.65;
/// And most of them are off by so many times what the square's other pixels are.
const BOLD_MISFITS: f32 = 7.0;
/// It does so firmly if those change by less than this share of that, as showers do not; or if they are inverted.
const KEPT_SHARE: f32 = 0.7;
/// Where the motion is less, what a sharp edge of the scene leaves lies in the same place in both frames too.
const LEAST_LOOSE_MOTION_PX: f32 = 2.5;
/// Texture is rough if following it leaves this share of its change. It is then judged smoothed as well.
const ROUGH_LEFT: f32 = 0.15;
/// For each kind of vote, the squares that must give it, and their least share of those that are followed.
const QUORUMS: [(Vote, usize, f32); 2] = [(Vote::Firm, 5, 0.05), (Vote::Loose, 24, 0.25)];

/// Once marks are believed in, a square that cannot be followed borrows a motion from within so many squares, or takes
/// one of no meaning. Either must leave no more than so many times its usual change, as on still ground it would not.
const BORROWING_REACH: usize = 2;
const ANY_MOTION: [f32; 2] = [7.0, 4.0];
const MOST_LEFT_IF_BORROWED: f32 = 2.0;
/// Marks may then be nearly half of a square. They hardly change, and are far off, so these quantiles pass over them.
const CHANGE_SHARE: f32 = 0.7;
const MISFIT_SHARE: f32 = 0.3;
/// What makes each of those a median, for normal values.
const CHANGE_TO_MEDIAN: f32 = 0.65;
const MISFIT_TO_MEDIAN: f32 = 1.75;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Vote {
    None,
    Loose,
    Firm,
}

/// Marks that are `known` have no vote, or any of them would have changing cloud taken for more.
pub fn find(frames: &Frames, known: Option<&Mask>) -> Vec<Pixel> {
    let squares = Squares {
        pair: [frames.middle, frames.ends()[1]],
        known,
    };
    let sample = squares
        .numbers()
        .step_by((squares.numbers().len() / SQUARES_SAMPLED) | 1);
    let votes: Vec<Vote> = sample.filter_map(|nth| vote_of(&squares.get(nth))).collect();
    let is_met = |(kind, least, share): (Vote, usize, f32)| {
        let count = votes.iter().filter(|&&vote| vote >= kind).count();
        count >= least && count as f32 >= share * votes.len() as f32
    };
    if !QUORUMS.into_iter().any(is_met) {
        return Vec::new();
    }
    let motions: Vec<_> = squares
        .numbers()
        .map(|nth| Some(squares.get(nth).followed()?.motion))
        .collect();
    let marked = |nth: usize| {
        let near = tiles_near(&motions, squares.columns(), nth, BORROWING_REACH);
        match motions[nth] {
            Some(own) => marked_in(&squares.get(nth), [own].into_iter()),
            None => marked_in(&squares.get(nth), near.flatten().copied().chain([ANY_MOTION])),
        }
    };
    squares.numbers().filter_map(marked).flatten_iter().collect()
}

/// `None` if it cannot be followed.
fn vote_of(square: &Square) -> Option<Vote> {
    let following = square.followed()?;
    let vote = Stranded::by(square, &following).vote();
    if vote < Vote::Firm && length(following.motion) < LEAST_LOOSE_MOTION_PX {
        return Some(Vote::None);
    }
    if vote == Vote::Firm || following.usual < ROUGH_LEFT * following.change {
        return Some(vote);
    }
    let smoothed = square.smoothed();
    let second = smoothed
        .followed()
        .map(|following| Stranded::by(&smoothed, &following).vote());
    second.max(Some(vote))
}

/// By whichever of some motions leaves least.
fn marked_in(square: &Square, motions: impl Iterator<Item = [f32; 2]>) -> Option<Vec<Pixel>> {
    let change = CHANGE_TO_MEDIAN * size_at(&square.changes, CHANGE_SHARE).filter(|&change| change > 0.0)?;
    let following = |motion: [f32; 2]| {
        let usual = MISFIT_TO_MEDIAN * size_at(&square.own.misfits(&square.other, motion), MISFIT_SHARE)?;
        Some(Following { motion, usual, change })
    };
    let best = motions
        .filter_map(following)
        .min_by(|a, b| a.usual.total_cmp(&b.usual))?;
    (best.usual <= MOST_LEFT_IF_BORROWED * change).then(|| Stranded::by(square, &best).without_specks(square.corner))
}

/// The pixels of a square that do not follow its motion in either frame.
#[derive(Default)]
struct Stranded {
    flags: [[bool; SIDE]; SIDE],
    /// How many of them are far off, and how many of those keep their value.
    bold: usize,
    kept: usize,
    /// How many do not follow it in one frame, as the mean of the two.
    misfitting: f32,
    /// Whether they, and what should have been in their places, add up to one white.
    is_inverted: bool,
}

impl Stranded {
    fn by(square: &Square, &Following { motion, usual, change }: &Following) -> Self {
        let ([forward, backward], mut whites) = (square.misfits(motion), Vec::new());
        let (least, mut stranded) = ((USUAL_MISFITS * usual).max(LEAST_CHANGE * change), Self::default());
        for place in square::places() {
            let [x, y] = place.map(|at| at as usize);
            let sizes = [forward[y][x].abs(), backward[y][x].abs()];
            stranded.misfitting += sizes.iter().filter(|&&size| size > least).count() as f32 / 2.0;
            if sizes.iter().all(|&size| size > least) {
                let size = sizes[0].min(sizes[1]);
                let is_bold = size > BOLD_MISFITS * usual;
                stranded.flags[y][x] = true;
                stranded.bold += usize::from(is_bold);
                stranded.kept += usize::from(is_bold && square.changes[y][x].abs() < KEPT_SHARE * size);
                whites.push(2.0 * square.own.value(place) - forward[y][x]);
                whites.push(2.0 * square.other.value(place) - backward[y][x]);
            }
        }
        whites.sort_unstable_by(f32::total_cmp);
        let quartile = |nth: usize| whites.get(whites.len() * nth / 4);
        stranded.is_inverted = quartile(1)
            .zip(quartile(3))
            .is_some_and(|(low, high)| high - low < change);
        stranded
    }

    /// From a place in the square. `None` outside it.
    fn holds(&self, [x, y]: [isize; 2]) -> Option<bool> {
        self.flags.get(y as usize)?.get(x as usize).copied()
    }

    fn places(&self) -> impl Iterator<Item = [isize; 2]> {
        square::places().filter(|&place| self.holds(place) == Some(true))
    }

    /// A pixel with fewer than two such neighbours may have been stranded by chance.
    fn without_specks(&self, corner: Pixel) -> Vec<Pixel> {
        let is_in_line = |&[x, y]: &[isize; 2]| {
            let around = (0..9).map(|nth| [x + nth % 3 - 1, y + nth / 3 - 1]);
            around.filter(|&place| self.holds(place) == Some(true)).count() > 2
        };
        self.places()
            .filter(is_in_line)
            .map(|place| moved(corner, place, 1))
            .collect()
    }

    fn vote(&self) -> Vote {
        let count = self.places().count();
        if !STRANDED_PIXELS.contains(&count) {
            return Vote::None;
        }
        let lines_held = |axis: usize| {
            self.places()
                .fold(0u32, |held, place| held | 1 << place[axis])
                .count_ones() as usize
        };
        let is_thin = |&place: &[isize; 2]| {
            let is_flanked = |axis| [-FLANK, FLANK].map(|far| self.holds(moved(place, axis, far))) == [Some(false); 2];
            AXES.into_iter().any(is_flanked)
        };
        let is_a_line = STRANDED_SHARES.contains(&(count as f32 / self.misfitting))
            && lines_held(0).max(lines_held(1)) >= LEAST_LENGTH_PX
            && 2 * self.places().filter(is_thin).count() > count;
        match (is_a_line && 2 * self.bold > count, 2 * self.kept > count) {
            _ if is_a_line && self.is_inverted => Vote::Firm,
            (false, _) => Vote::None,
            (true, false) => Vote::Loose,
            (true, true) => Vote::Firm,
        }
    }
}
