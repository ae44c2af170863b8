//! Marks that rough texture hides: thin lines that stay behind while all that surrounds them moves on.
//!
//! Following a square's motion cancels its texture, and leaves a mark twice in each frame: where it is, and where the
//! motion would have taken it. Only the first place is the same in both frames.

use super::misfit::Stranded;
use super::square::{Following, Square, Squares};
use super::window::{SIDE, size_at};
use super::{Frames, Pixel, STEPS, moved, tiles_near};
use crate::base::plane::distance;
use crate::image::mask::Mask;
use rayon::prelude::*;

const SQUARES_SAMPLED: usize = 100;
/// Texture is rough if following it leaves this share of its change. It is then judged smoothed as well.
const ROUGH_LEFT: f32 = 0.15;
/// Neighbouring squares move alike to within this.
const ALIKE_PX: f32 = 2.0;
/// The squares that must hold a line, and their least share of those that are followed.
const LEAST_SQUARES: usize = 6;
const LEAST_SHARE: f32 = 0.04;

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

/// What stays behind in a square.
#[derive(Clone, Copy, PartialEq)]
enum Vote {
    Nothing,
    Line,
    Ground,
}

/// Marks that are `known` have no vote, or any of them would have changing cloud taken for more.
pub fn find(frames: &Frames, known: Option<&Mask>) -> Vec<Pixel> {
    let squares = Squares::of(frames, known);
    let sample = squares.sample(SQUARES_SAMPLED);
    let votes: Vec<Vote> = sample.filter_map(|nth| vote_of(&squares, nth)).collect();
    let [vouching, against] = [Vote::Line, Vote::Ground].map(|kind| votes.iter().filter(|&&vote| vote == kind).count());
    if vouching < LEAST_SQUARES.max(against) || (vouching as f32) < LEAST_SHARE * votes.len() as f32 {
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
fn vote_of(squares: &Squares, nth: usize) -> Option<Vote> {
    let square = &squares.get(nth);
    let following = square.followed()?;
    let line_in = |square: &Square, following: &Following| {
        let stranded = Some(Stranded::by(square, following)).filter(Stranded::is_a_line)?;
        // Once something is known to be drawn, a line over ground is as likely as any.
        let is_in_doubt = squares.known.is_none() && stranded.lies_on_ground();
        Some(if is_in_doubt { Vote::Ground } else { Vote::Line })
    };
    let if_smoothed = || {
        let smoothed = (following.usual >= ROUGH_LEFT * following.change).then(|| square.smoothed())?;
        line_in(&smoothed, &smoothed.followed()?)
    };
    let vote = line_in(square, &following).or_else(if_smoothed);
    let vote = vote.filter(|_| is_borne_out(squares, square.corner, following.motion));
    Some(vote.unwrap_or(Vote::Nothing))
}

/// By a square beside it. Where the true motion is out of reach, half-dry rain can be followed by chance.
fn is_borne_out(squares: &Squares, corner: Pixel, motion: [f32; 2]) -> bool {
    let beside = STEPS.into_iter().map(|step| moved(corner, step, SIDE as isize));
    let mut others = beside.filter_map(|corner| squares.at(corner).followed());
    others.any(|other| distance(other.motion, motion) < ALIKE_PX)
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
    (best.usual <= MOST_LEFT_IF_BORROWED * change).then(|| Stranded::by(square, &best).without_specks())
}
