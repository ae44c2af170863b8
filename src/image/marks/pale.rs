//! Lines that are too pale for any one pixel to show them: on noise, under dither, or on texture as bold as they are.
//!
//! They are [`Crests`] that stay, either in the frames or in what is left of them when their motion is followed.
//! Ground has such lines too, but far more of it is still in other ways.

use super::crests::{Crests, Width};
use super::misfit::Stranded;
use super::patch::Patch;
use super::places::Places;
use super::square::Squares;
use super::{Frames, Pixel, moved};
use crate::image::mask::Mask;
use rayon::prelude::*;

/// For a first look, in which one must hold a line, and to be sure.
const SQUARES_SAMPLED: [usize; 2] = [48, 150];
/// The squares that must hold a line, and their least shares of the sample and of those that show ground. Lines on ground
/// reach a fifth of those.
const LEAST_SQUARES: usize = 7;
const SHARE_OF_SAMPLE: f32 = 0.04;
const SHARE_OF_GROUND: f32 = 0.35;
/// So many tell whether a line lies amid ground.
const NEAREST_SQUARES: usize = 5;

/// What a line needs to vouch for marks, and to be one once they are believed in.
const VOUCHING: Needs = Needs {
    spans: [16, 20],
    unsigned_over_usual: 9.0,
    may_be_on_ground: false,
};
const MARKED: Needs = Needs {
    spans: [5, 8],
    unsigned_over_usual: 5.0,
    may_be_on_ground: true,
};
/// How far a crest stands out, in median bends.
const OVER_USUAL: f32 = 4.0;
/// The share of a square's crests that last. Following the motion leaves a passing copy of each.
const LASTING_SHARE: f32 = 0.5;
const LASTING_SHARE_IF_FOLLOWED: f32 = 0.15;
const UNEXPLAINED_SHARE: f32 = 0.25;
const MOST_TILT: f32 = 0.35;
/// A wide crest this near a thin one is only the thin one, blurred.
const BLUR_PX: usize = 3;
/// Known marks blur into crests this near them, and make troughs between them. So a pixel there must itself be off, by so
/// many times what most are and by this share of the usual change.
const NEAR_PX: usize = 5;
const USUAL_MISFITS: f32 = 2.0;
const LEAST_CHANGE: f32 = 0.3;

/// On ground, this share of the gentle bends are fixed, or so many sharp ones lie beyond the flanks of any line.
const GROUND_SHARE: f32 = 0.45;
const GROUND_PIXELS: usize = 20;
const FLANKS_PX: [usize; 2] = [4, 7];
/// Or so many are on crests this peaky. Lines and text give 1 to 1.8, and specks such as a town's lights about 3.
const SPECKS_PEAKINESS: f32 = 2.2;

#[derive(Clone, Copy)]
struct Needs {
    /// From end to end, in pixels: of a thin line, and of a wide one.
    spans: [usize; 2],
    /// As [`OVER_USUAL`], for the sizes of misfits. The edges of clouds that cover others have such crests too.
    unsigned_over_usual: f32,
    may_be_on_ground: bool,
}

/// Beside the `known` marks, and also far from them if such lines `are_believed`.
pub fn find(frames: &Frames, known: Option<&Mask>, are_believed: bool) -> Vec<Pixel> {
    let squares = Squares::of(frames, None);
    let marked = |nth: usize| {
        let corner = squares.corner(nth);
        let near = known.map_or(Places::default(), |mask| Patch::near_marks(mask, corner, NEAR_PX));
        let view = (are_believed || near.count() > 0).then(|| View::of(&squares, nth))?;
        let [thin, wide] = view.lines(MARKED).map(Option::unwrap_or_default);
        let lines = thin.and(wide.without(thin.widened(BLUR_PX)));
        let far = if are_believed {
            lines.without(near)
        } else {
            Places::default()
        };
        let off = view.left.map_or(Places::default(), |left| left.off);
        let places = far.and(thin.and(wide).within(near).within(off));
        Some(places.each().map(move |place| moved(corner, place, 1)))
    };
    squares.numbers().filter_map(marked).flatten_iter().collect()
}

/// Only lines beyond the `known` marks can vouch.
pub fn are_believed(frames: &Frames, known: Option<&Mask>) -> bool {
    let squares = &Squares::of(frames, known);
    let sampled = |count: usize| squares.sample(count).map(|nth| Seen::in_square(squares, nth));
    if !sampled(SQUARES_SAMPLED[0]).any(|seen| seen.has_line) {
        return false;
    }
    let sample: Vec<_> = sampled(SQUARES_SAMPLED[1]).collect();
    let vouching = (sample.iter())
        .filter(|seen| seen.has_line && !seen.is_amid_ground(&sample))
        .count();
    let on_ground = sample.iter().filter(|seen| seen.is_ground).count();
    let least = (SHARE_OF_SAMPLE * sample.len() as f32).max(SHARE_OF_GROUND * on_ground as f32);
    vouching >= LEAST_SQUARES && vouching as f32 >= least
}

/// What a square of the sample shows.
struct Seen {
    corner: Pixel,
    has_line: bool,
    is_ground: bool,
    moves: bool,
}

impl Seen {
    fn in_square(squares: &Squares, nth: usize) -> Self {
        let view = View::of(squares, nth);
        let lines = view.lines(VOUCHING);
        Self {
            corner: squares.corner(nth),
            has_line: lines.iter().flatten().any(|lines| lines.count() > 0),
            is_ground: lines[0].is_none(),
            moves: view.left.is_some(),
        }
    }

    /// Whether all the nearest that show either show ground, and none motion. Small clouds at rest on a flat sea have crests too.
    fn is_amid_ground(&self, sample: &[Self]) -> bool {
        let mut telling = Vec::from_iter(sample.iter().filter(|other| other.moves || other.is_ground));
        telling
            .sort_by_key(|other| (other.corner[0] - self.corner[0]).pow(2) + (other.corner[1] - self.corner[1]).pow(2));
        (telling.get(..NEAREST_SQUARES)).is_some_and(|nearest| nearest.iter().all(|other| !other.moves))
    }
}

/// A square of two frames.
struct View {
    patches: [Patch; 2],
    /// If its motion can be followed.
    left: Option<Left>,
}

/// What following a square's motion leaves.
struct Left {
    /// Of each frame.
    misfits: [Patch; 2],
    lesser_sizes: Patch,
    /// Where that is a good part of the change. A sharp thing that moves is never followed exactly.
    unexplained: Places,
    /// Where it is far more than is usual.
    off: Places,
    /// What shows through gaps in cloud is left too.
    may_be_ground: bool,
}

impl View {
    fn of(squares: &Squares, nth: usize) -> Self {
        let patch_at = |frame: usize, offset: [isize; 2]| {
            let corner = moved(squares.corner(nth), offset, 1);
            let mut patch = Patch::at(squares.pair[frame], corner);
            squares.known.inspect(|mask| patch.leave_out(mask, corner));
            patch
        };
        let (square, patches) = (squares.get(nth), [0, 1].map(|frame| patch_at(frame, [0; 2])));
        let left = square.followed().map(|following| {
            let forward = patches[0].less(|offset| patch_at(1, offset), following.motion);
            let backward = patches[1].less(|offset| patch_at(0, offset), following.motion.map(|pixels| -pixels));
            let lesser_sizes = forward.lesser_sizes(&backward);
            let changes = patches[0].changes_to(&patches[1]);
            Left {
                unexplained: lesser_sizes.blurred().over(UNEXPLAINED_SHARE, &changes.blurred()),
                off: lesser_sizes.over(
                    1.0,
                    &Patch::all((USUAL_MISFITS * following.usual).max(LEAST_CHANGE * following.change)),
                ),
                may_be_ground: Stranded::by(&square, &following).lies_on_ground(),
                misfits: [forward, backward],
                lesser_sizes,
            }
        });
        Self { patches, left }
    }

    /// The thin ones and the wide ones. `None` where it shows ground.
    fn lines(&self, needs: Needs) -> [Option<Places>; 2] {
        let [thin, wide] =
            [Width::Thin, Width::Wide].map(|width| Crests::of(self.patches.each_ref(), width, OVER_USUAL));
        if !needs.may_be_on_ground && thin.lasting.count() > GROUND_PIXELS && thin.peakiness > SPECKS_PEAKINESS {
            return [None; 2];
        }
        [
            self.lines_among(&thin, Width::Thin, needs),
            self.lines_among(&wide, Width::Wide, needs),
        ]
    }

    /// `plain` are the crests of the frames themselves.
    fn lines_among(&self, plain: &Crests, width: Width, needs: Needs) -> Option<Places> {
        let apart = plain.bent.without(plain.lasting.widened(FLANKS_PX[width as usize]));
        if plain.fixed_share > GROUND_SHARE || apart.count() > GROUND_PIXELS.max(plain.lasting.count() / 2) {
            return None;
        }
        let mut crests = Vec::from_iter(plain.lasting_if(LASTING_SHARE).filter(|_| plain.tilt < MOST_TILT));
        if let Some(left) = self
            .left
            .as_ref()
            .filter(|left| needs.may_be_on_ground || !left.may_be_ground)
        {
            let signed = Crests::of(left.misfits.each_ref(), width, OVER_USUAL).lasting_if(LASTING_SHARE_IF_FOLLOWED);
            // Inverted or grey ink is brighter than the scene here and darker there, which cancels in the mean along it.
            let unsigned = Crests::of([&left.lesser_sizes; 2], width, needs.unsigned_over_usual).lasting;
            crests.extend(
                signed
                    .into_iter()
                    .chain([unsigned])
                    .map(|crests| crests.within(left.unexplained)),
            );
        }
        let lines = crests
            .into_iter()
            .map(|crests| crests.spanning(needs.spans[width as usize]));
        Some(lines.fold(Places::default(), Places::and))
    }
}
