//! The spectra of the bends in one square of two frames. In bends, slow waves do not drown the rest.

use super::raster::Raster;
use super::spectrum::Square;
use std::ops::RangeInclusive;

/// In pixels. A projection's grid is nearly straight across such a square.
const SIDES: RangeInclusive<usize> = 64..=256;
/// Sides that are multiples of this are quick to transform.
const SIDE_STEP: usize = 32;
/// A square is chosen by one row and column in so many, and by eighths of its pixels that change.
const CHOOSING_STRIDE: usize = 13;
const CHOOSING_GRADES: usize = 8;
/// A patch of this side is at rest if it changes by under this share of the mean.
const PATCH: usize = 16;
const LEAST_CHANGE: f32 = 0.15;
/// Fewer that move do not show how.
const LEAST_PATCHES: usize = 16;

/// It has a pixel to spare all round.
pub struct Bends<'a> {
    pair: [&'a Raster; 2],
    corner: [usize; 2],
    side: usize,
    /// Of each frame, by rows.
    values: [Vec<f32>; 2],
}

impl<'a> Bends<'a> {
    /// In the middle, unless night, dry land or a gap leave another square with more.
    pub fn where_most_changes(pair @ [first, second]: [&'a Raster; 2]) -> Option<Self> {
        let room = [first.width(), first.height()].map(|side| side.saturating_sub(2));
        let side = room[0].min(room[1]).min(*SIDES.end()) / SIDE_STEP * SIDE_STEP;
        let [lefts, tops] = room.map(|room| [1, 5, 3].map(|sixths| 1 + (room - side) * sixths / 6));
        let corners = tops.into_iter().flat_map(|top| lefts.map(|left| [left, top]));
        let grade = |&[left, top]: &[usize; 2]| {
            let steps = (0..side).step_by(CHOOSING_STRIDE);
            let places = (steps.clone()).flat_map(|y| steps.clone().map(move |x| [left + x, top + y]));
            let changed = places.filter(|&[x, y]| (first.row(y)[x] - second.row(y)[x]).abs() > 0.0);
            (CHOOSING_GRADES * changed.count()).div_ceil(steps.len().pow(2))
        };
        SIDES.contains(&side).then_some(())?;
        let corner = corners.max_by_key(grade)?;
        let values = pair.map(|frame| bends_in(frame, corner, side));
        Some(Self {
            pair,
            corner,
            side,
            values,
        })
    }

    /// Marks and still ground have no part in it.
    pub fn spectrum_of_change(&self) -> Square {
        let ([first, second], side) = (&self.values, self.side);
        Square::spectrum_of(side, |[x, y]| first[y * side + x] - second[y * side + x])
    }

    /// Of each frame, without still ground or its edge, which would hide how the rest moves.
    pub fn spectra_of_what_moves(&self) -> Option<[Square; 2]> {
        let across = self.side / PATCH;
        let patches = (0..across).flat_map(|row| (0..across).map(move |column| [column, row]));
        let changes = Vec::from_iter(patches.clone().map(|patch| self.change_in(patch)));
        let least = LEAST_CHANGE * changes.iter().sum::<f32>() / changes.len() as f32;
        let near = |at: usize| at.saturating_sub(1)..(at + 2).min(across);
        let moves =
            |[column, row]: [usize; 2]| near(row).all(|y| near(column).all(|x| changes[y * across + x] > least));
        let moving = Vec::from_iter(patches.map(moves));
        let spectrum = |bends: &[f32]| {
            Square::spectrum_of(self.side, |[x, y]| match moving[y / PATCH * across + x / PATCH] {
                true => bends[y * self.side + x],
                false => 0.0,
            })
        };
        let is_enough = moving.iter().filter(|&&moves| moves).count() >= LEAST_PATCHES;
        is_enough.then(|| self.values.each_ref().map(|bends| spectrum(bends)))
    }

    fn change_in(&self, patch: [usize; 2]) -> f32 {
        let ([first, second], [left, top]) = (self.pair, [0, 1].map(|axis| self.corner[axis] + patch[axis] * PATCH));
        let in_row = |y: usize| (left..left + PATCH).map(move |x| (first.row(y)[x] - second.row(y)[x]).abs());
        (top..top + PATCH)
            .flat_map(in_row)
            .filter(|change| !change.is_nan())
            .sum()
    }
}

fn bends_in(frame: &Raster, [left, top]: [usize; 2], side: usize) -> Vec<f32> {
    let mut bends = Vec::with_capacity(side * side);
    for y in top..top + side {
        let [above, own, below] = [y - 1, y, y + 1].map(|y| &frame.row(y)[left - 1..=left + side]);
        let bend = |x: usize| own[x - 1] + own[x + 1] + above[x] + below[x] - 4.0 * own[x];
        bends.extend((1..=side).map(bend));
    }
    bends
}
