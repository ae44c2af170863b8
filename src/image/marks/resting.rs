//! Still ground whose fine detail is lost in noise or broken by cloud: slopes of every direction that keep their values.
//!
//! Slopes that lie along a motion keep their values too, but they all have one direction.

use super::tile::height;
use super::{Frames, Pixel, tiles_near};
use crate::base::plane::length;
use crate::base::statistics::middle_of;
use rayon::prelude::*;

/// In pixels: the side of the bins that are averaged against noise, and of the cells that are judged.
const BIN: usize = 2;
const CELL: usize = 8;
const BINS: usize = CELL / BIN;
/// A bin keeps its value if it changes by less than a move of so many pixels up its slope would give.
const STILL_PX: f32 = 0.6;
/// In the direction that has fewest, such slopes are this share of the bins of a cell and its neighbours, or of so many.
/// Ground gives up to a half.
const RESTING_SHARE: f32 = 0.18;
const LEAST_BINS: f32 = 40.0;
/// A cell is ground if so many of the nine round it rest, so that a coast belongs to its land.
const LEAST_CELLS: usize = 3;
/// Between marks, the cells within this reach are judged together, and need this share.
const WIDE_REACH: usize = 4;
const WIDE_SHARE: f32 = 0.13;
/// A ridge stands above the bins so far to both sides, by so many times the usual bend of the smoothest cell near it.
const RIDGE_FLANK: usize = 2;
const RIDGE_BENDS: f32 = 8.0;

pub struct Resting {
    cells: Vec<bool>,
    size: [usize; 2],
}

/// The means of the first frame and the last. NaN near what may be a mark, which would pass for ground.
struct Bins {
    means: Vec<[f32; 2]>,
    size: [usize; 2],
}

/// Sums over the directions of the slopes that keep their values, and how many bins could have had one.
#[derive(Default)]
struct Directions {
    across: f32,
    down: f32,
    both: f32,
    bins: f32,
}

impl Bins {
    fn of(frames: &Frames, suspects: impl Iterator<Item = Pixel>) -> Self {
        let size @ [columns, rows] = frames.size().map(|side| side / BIN);
        let means_of = |nth: usize| {
            let [left, top] = [nth % columns, nth / columns].map(|at| at * BIN);
            frames.ends().map(|frame| {
                let pixels = (top..top + BIN).flat_map(|y| &frame.row(y)[left..][..BIN]);
                pixels.sum::<f32>() / (BIN * BIN) as f32 / frames.spread
            })
        };
        let mut means: Vec<_> = (0..columns * rows).into_par_iter().map(means_of).collect();
        for [x, y] in suspects {
            for corner in [[x - 1, y - 1], [x + 1, y - 1], [x - 1, y + 1], [x + 1, y + 1]] {
                let [column, row] = corner.map(|at| at.max(0) as usize / BIN);
                if column < columns && row < rows {
                    means[row * columns + column] = [f32::NAN; 2];
                }
            }
        }
        Self { means, size }
    }

    /// Those that have a neighbour on every side.
    fn in_cell(&self, [column, row]: [usize; 2]) -> impl Iterator<Item = usize> {
        let [columns, rows] = self.size;
        let inner = |cell: usize, count: usize| (cell * BINS).max(1)..count.saturating_sub(1).min((cell + 1) * BINS);
        inner(row, rows).flat_map(move |y| inner(column, columns).map(move |x| y * columns + x))
    }

    /// Pale marks on smooth cloud have still slopes of every direction too, but nothing between them.
    fn leave_out_ridges(&mut self, [columns, rows]: [usize; 2]) {
        let cells = || (0..columns * rows).into_par_iter();
        let in_cell = |cell: usize| self.in_cell([cell % columns, cell / columns]);
        let bend = |[own, before, after]: [f32; 3]| (own - (before + after) / 2.0).abs();
        let usual_bend = |cell: usize| median(in_cell(cell).flat_map(|bin| self.flanked(bin, 1).map(bend)));
        let bends: Vec<f32> = cells().map(usual_bend).collect();
        let ridges_in = |cell: usize| {
            let least = RIDGE_BENDS
                * tiles_near(&bends, columns, cell, 1)
                    .copied()
                    .fold(f32::INFINITY, f32::min);
            let is_ridge = |[own, before, after]: [f32; 3]| height(own, before, after).abs() > least;
            Vec::from_iter(in_cell(cell).filter(|&bin| self.flanked(bin, RIDGE_FLANK).into_iter().any(is_ridge)))
        };
        let ridges: Vec<usize> = cells().flat_map_iter(ridges_in).collect();
        ridges.into_iter().for_each(|bin| self.means[bin] = [f32::NAN; 2]);
    }

    /// Along each axis, a bin and those so far to either side, each as its mean in the two frames.
    fn flanked(&self, bin: usize, far: usize) -> [[f32; 3]; 2] {
        let mean = |bin: usize| {
            self.means
                .get(bin)
                .map_or(f32::NAN, |[first, last]| (first + last) / 2.0)
        };
        [far, far * self.size[0]].map(|step| [bin, bin.wrapping_sub(step), bin + step].map(mean))
    }

    fn change(&self, bin: usize) -> f32 {
        self.means[bin][1] - self.means[bin][0]
    }

    fn slope(&self, bin: usize) -> [f32; 2] {
        (self.flanked(bin, 1)).map(|[_, before, after]| (after - before) / (2 * BIN) as f32)
    }

    /// `brightening` is the change that all of them share, as the sun rises or the ground warms.
    fn directions(&self, cell: [usize; 2], brightening: f32) -> Directions {
        let mut directions = Directions::default();
        for bin in self.in_cell(cell) {
            let (change, slope) = ((self.change(bin) - brightening).abs(), self.slope(bin));
            let steepness = length(slope);
            directions.bins += f32::from(change + steepness > 0.0);
            if change < STILL_PX * steepness {
                let [across, down] = slope.map(|part| part / steepness);
                directions.across += across * across;
                directions.down += down * down;
                directions.both += across * down;
            }
        }
        directions
    }
}

impl Directions {
    fn and(self, other: &Self) -> Self {
        Self {
            across: self.across + other.across,
            down: self.down + other.down,
            both: self.both + other.both,
            bins: self.bins + other.bins,
        }
    }

    /// The share of the bins, in the direction that has fewest.
    fn share_all_round(&self) -> f32 {
        let lesser_eigenvalue = (self.across + self.down) / 2.0 - length([(self.across - self.down) / 2.0, self.both]);
        lesser_eigenvalue / self.bins.max(LEAST_BINS)
    }
}

fn median(values: impl Iterator<Item = f32>) -> f32 {
    middle_of(values.filter(|value| !value.is_nan()).collect()).unwrap_or(f32::NAN)
}

/// By cell, in rows.
fn directions_of(frames: &Frames, suspects: impl Iterator<Item = Pixel>) -> Vec<Directions> {
    let size @ [columns, rows] = cells_of(frames);
    let mut bins = Bins::of(frames, suspects);
    bins.leave_out_ridges(size);
    let cells = || (0..columns * rows).into_par_iter();
    let place = |cell: usize| [cell % columns, cell / columns];
    let usual_change = |cell: usize| median(bins.in_cell(place(cell)).map(|bin| bins.change(bin)));
    let changes: Vec<f32> = cells().map(usual_change).collect();
    let directions_in =
        |cell: usize| bins.directions(place(cell), median(tiles_near(&changes, columns, cell, 1).copied()));
    cells().map(directions_in).collect()
}

fn cells_of(frames: &Frames) -> [usize; 2] {
    frames.size().map(|side| side.div_ceil(CELL))
}

/// For each cell, whether those within `reach` of it have this share of still slopes in every direction.
fn pooled(directions: &[Directions], columns: usize, reach: usize, share: f32) -> Vec<bool> {
    let around =
        |cell: usize| tiles_near(directions, columns, cell, reach).fold(Directions::default(), Directions::and);
    let cells = (0..directions.len()).into_par_iter();
    cells.map(|cell| around(cell).share_all_round() > share).collect()
}

impl Resting {
    pub(super) fn of(frames: &Frames, suspects: impl Iterator<Item = Pixel>) -> Self {
        let size @ [columns, rows] = cells_of(frames);
        let resting = pooled(&directions_of(frames, suspects), columns, 1, RESTING_SHARE);
        let resting_near = |cell: usize| tiles_near(&resting, columns, cell, 1).filter(|&&rests| rests).count();
        let cells = (0..columns * rows).into_par_iter();
        Self {
            cells: cells.map(|cell| resting_near(cell) >= LEAST_CELLS).collect(),
            size,
        }
    }

    /// Over so wide a square that the traces of the marks in it are outvoted.
    pub(super) fn between(frames: &Frames, marks: impl Iterator<Item = Pixel>) -> Self {
        let size = cells_of(frames);
        let cells = pooled(&directions_of(frames, marks), size[0], WIDE_REACH, WIDE_SHARE);
        Self { cells, size }
    }

    pub fn holds(&self, pixel: Pixel) -> bool {
        let [column, row] = [0, 1].map(|axis| (pixel[axis].max(0) as usize / CELL).min(self.size[axis] - 1));
        self.cells[row * self.size[0] + column]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::image::raster::Raster;

    /// How many of 100 places are ground, where something still is added to smooth cloud that moves.
    fn ground_count(still: impl Fn(f32, f32) -> f32 + Sync) -> usize {
        let [first, last] = [0.0, 3.0].map(|shift| {
            Raster::from_fn(120, 120, |x, y| {
                let (x, y) = (x as f32, y as f32);
                still(x, y) + ((x - shift) / 7.0).sin() * ((y + shift) / 9.0).cos()
            })
        });
        let frames = Frames {
            all: &[&first, &last],
            middle: &first,
            spread: 50.0,
            is_dithered: false,
        };
        let resting = Resting::of(&frames, std::iter::empty());
        (0..100)
            .filter(|nth| resting.holds([15 + nth % 10 * 10, 15 + nth / 10 * 10]))
            .count()
    }

    #[test]
    fn relief_is_ground_and_a_winding_line_is_not() {
        let relief = ground_count(|x, y| 10.0 * ((x / 3.0).sin() + (y / 4.0 + (x / 9.0).sin()).sin()));
        let from_line = |x: f32, y: f32| ((y + 7.0 * (x / 3.5).sin()).rem_euclid(30.0) - 15.0).abs();
        let line = ground_count(|x, y| 15.0 * (1.5 - from_line(x, y) / 1.5).clamp(0.0, 1.0));
        assert!(relief > 90 && line < 10, "{relief}, {line}");
    }
}
