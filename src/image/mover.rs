//! Whether the little that differs between two frames is a thing that moves, and not a stamp that was redrawn.

use super::raster::Raster;

const SQUARE: usize = 16;
/// Ink changes fewer of a square's pixels than this share, as a rule.
const LEAST_CHANGED: f32 = 0.5;
/// Those in which most changes are tried, each at every offset within so many pixels.
const SQUARES_TRIED: usize = 8;
const REACH: isize = 20;
/// A motion leaves under this share of the difference that rest leaves.
const MOST_LEFT: f32 = 0.4;
/// Where a letter changes, one frame or the other has its ink. So one value is in over this share of the changes.
const MOST_OF_ONE_VALUE: f32 = 0.5;

type Corner = [isize; 2];

pub fn is_between(frames: [&Raster; 2]) -> bool {
    let [first, second] = frames;
    let changed = |corner: Corner| differences(frames, corner, [0, 0]).filter(|&by| by > 0.0).count();
    let starts = |length: usize| (0..length.saturating_sub(SQUARE) as isize).step_by(SQUARE / 2);
    let corners = starts(first.height()).flat_map(|top| starts(first.width()).map(move |left| [left, top]));
    // A few pixels of their diagonals rule out most squares.
    let may_differ = |[left, top]: &Corner| {
        ((0..SQUARE as isize).step_by(3)).any(|at| first.at(left + at, top + at) != second.at(left + at, top + at))
    };
    let mut squares = Vec::from_iter(corners.filter(may_differ).map(|corner| (changed(corner), corner)));
    squares.retain(|&(count, _)| count as f32 >= LEAST_CHANGED * SQUARE.pow(2) as f32);
    squares.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
    let textured = squares
        .into_iter()
        .map(|(_, corner)| corner)
        .filter(|&corner| !is_inked(frames, corner));
    textured.take(SQUARES_TRIED).any(|corner| is_carried(frames, corner))
}

fn is_inked(frames: [&Raster; 2], corner: Corner) -> bool {
    let both = pixels_of(corner).map(|[x, y]| frames.map(|frame| frame.at(x, y)));
    let mut values = Vec::from_iter(both.filter(|[first, second]| first != second).flatten());
    values.sort_by(f32::total_cmp);
    let changes = (values.len() / 2) as f32;
    (values.chunk_by(|a, b| a == b)).any(|alike| alike.len() as f32 > MOST_OF_ONE_VALUE * changes)
}

/// What lay there has gone one way, and what lies there now came from the other. A digit may look like the next, but not both.
fn is_carried([first, second]: [&Raster; 2], corner: Corner) -> bool {
    let left_by = |frames, offset| differences(frames, corner, offset).sum::<f32>();
    let most = MOST_LEFT * left_by([first, second], [0, 0]);
    let mut offsets = (-REACH..=REACH).flat_map(|dy| (-REACH..=REACH).map(move |dx| [dx, dy]));
    offsets.any(|[dx, dy]| left_by([first, second], [dx, dy]) < most && left_by([second, first], [-dx, -dy]) < most)
}

/// Between a square of one frame and the same, moved, of the other. NaN where either has no pixel.
fn differences([own, other]: [&Raster; 2], corner: Corner, [dx, dy]: [isize; 2]) -> impl Iterator<Item = f32> {
    pixels_of(corner).map(move |[x, y]| (own.at(x, y) - other.at(x + dx, y + dy)).abs())
}

fn pixels_of([left, top]: Corner) -> impl Iterator<Item = [isize; 2]> {
    let span = |start: isize| start..start + SQUARE as isize;
    span(top).flat_map(move |y| span(left).map(move |x| [x, y]))
}
