//! Each cell's sums for the fit. It is most of the field's time, so it works on whole rows, which become vectors.

use super::level::{Level, straight};
use super::{MIDDLE, Motion, OTHERS};
use crate::base::eight::widely;
use crate::base::real::Real;
use crate::image::lattice::{Lattice, catmull_rom};
use rayon::prelude::*;

const SUMS: usize = 7;
/// Pixels that are read together if their motions have the same whole part, as they nearly always do.
const RUN: usize = 16;

/// Each is as long as the cells are wide, rounded up to whole runs.
struct Rows<T> {
    /// Of the middle frame: above, at and below the row in hand, each with one more pixel on both sides.
    middle: [Vec<T>; 3],
    motion: [Vec<T>; 2],
    moved: Vec<T>,
    sums: [Vec<T>; SUMS],
}

/// The means of the gradient's products xx, xy and yy, of the gradient times the difference, of the squared
/// difference, and of one. A leg counts a half.
pub fn gather<T: Real>(level: &Level<T>, motion: &Motion<T>) -> Lattice<T, SUMS> {
    let (side, mut sums) = (level.side, Lattice::zeros(motion.size));
    let row = |more: usize| vec![T::nan(); (motion.size[0] * side).next_multiple_of(RUN) + more];
    let blank = || Rows {
        middle: std::array::from_fn(|_| row(2)),
        motion: [row(0), row(0)],
        moved: row(0),
        sums: std::array::from_fn(|_| row(0)),
    };
    sums.cells
        .par_chunks_mut(motion.size[0])
        .enumerate()
        .for_each_init(blank, |rows, (row, cells)| {
            widely(
                #[inline(always)]
                || {
                    for sums in &mut rows.sums {
                        sums.fill(T::zero());
                    }
                    for y in row * side..(row + 1) * side {
                        rows.add(level, motion, y as isize);
                    }
                    let share = T::of(0.5 / (side * side) as f32);
                    for (nth, columns) in rows.sums.iter().enumerate() {
                        for (cell, columns) in cells.iter_mut().zip(columns.chunks_exact(side)) {
                            cell[nth] = share * columns.iter().fold(T::zero(), |sum, &column| sum + column);
                        }
                    }
                },
            )
        });
    sums
}

impl<T: Real> Rows<T> {
    #[inline(always)]
    fn add(&mut self, level: &Level<T>, motion: &Motion<T>, y: isize) {
        let frame = level.frames[MIDDLE];
        for (row, out) in (y - 1..).zip(&mut self.middle) {
            if (row as usize) < frame.height() {
                for (out, &pixel) in out[1..].iter_mut().zip(frame.row(row as usize)) {
                    *out = level.exposed(MIDDLE, T::of(pixel));
                }
            } else {
                out.fill(T::nan());
            }
        }
        self.spread_motion(motion, level.side, y);
        for frame in OTHERS {
            match level.is_curved {
                _ if level.times[frame] == 0.0 => continue,
                true => self.move_back(level, frame, y, catmull_rom),
                false => self.move_back(level, frame, y, straight),
            }
            self.add_leg(T::of(level.times[frame]));
        }
    }

    /// As [`Lattice::at_pixel`] gives it. A span of pixels lies between the centres of two cells.
    #[inline(always)]
    fn spread_motion(&mut self, motion: &Motion<T>, side: usize, y: isize) {
        let (half, share) = (T::of(0.5), T::of(1.0 / side as f32));
        let (top, down) = ((T::of(y as f32) + half) * share - half).split();
        let [upper, lower] = [top, top + 1].map(|row| motion.row(row.clamp(0, motion.size[1] as isize - 1) as usize));
        for (axis, out) in self.motion.iter_mut().enumerate() {
            let at = |cell: usize| upper[cell][axis] + (lower[cell][axis] - upper[cell][axis]) * down;
            let (before, rest) = out.split_at_mut(side / 2);
            let mut left = at(0);
            before.fill(left);
            for (cell, span) in rest.chunks_mut(side).enumerate() {
                let right = at((cell + 1).min(upper.len() - 1));
                let (step, mut along) = ((right - left) * share, half);
                for out in span {
                    (*out, along) = (left + step * along, along + T::one());
                }
                left = right;
            }
        }
    }

    #[inline(always)]
    fn move_back<const TAPS: usize>(
        &mut self,
        level: &Level<T>,
        frame: usize,
        y: isize,
        weights: impl Fn(T) -> [T; TAPS] + Copy,
    ) {
        let [across, down] = &self.motion;
        let motions = across.as_chunks::<RUN>().0.iter().zip(down.as_chunks::<RUN>().0);
        for (nth, (out, (across, down))) in self.moved.as_chunks_mut::<RUN>().0.iter_mut().zip(motions).enumerate() {
            let x = (nth * RUN) as isize;
            if !move_run(level, frame, [x, y], [across, down], weights, out) {
                for lane in 0..RUN {
                    out[lane] = level.moved(frame, [x + lane as isize, y], [across[lane], down[lane]], weights);
                }
            }
        }
    }

    #[inline(always)]
    fn add_leg(&mut self, time: T) {
        let (count, scale) = (self.moved.len(), T::of(0.5) * time);
        let [above, middle, below] = &self.middle;
        let (above, below, moved) = (&above[1..][..count], &below[1..][..count], &self.moved[..count]);
        let (left, own, right) = (&middle[..count], &middle[1..][..count], &middle[2..][..count]);
        for first in (0..count).step_by(RUN) {
            let run = |row: &[T]| -> [T; RUN] { row[first..first + RUN].try_into().expect("rows are whole runs") };
            let (above, below, moved, left, own, right) =
                (run(above), run(below), run(moved), run(left), run(own), run(right));
            let mut terms = [[T::zero(); RUN]; SUMS];
            for x in 0..RUN {
                let (across, down, difference) = (
                    scale * (right[x] - left[x]),
                    scale * (below[x] - above[x]),
                    moved[x] - own[x],
                );
                let is_missing = (across + down + difference).is_nan();
                let present = |value: T| if is_missing { T::zero() } else { value };
                let (across, down, difference) = (present(across), present(down), present(difference));
                (terms[0][x], terms[1][x], terms[2][x]) = (across * across, across * down, down * down);
                (terms[3][x], terms[4][x]) = (across * difference, down * difference);
                (terms[5][x], terms[6][x]) = (difference * difference, present(T::one()));
            }
            for (sums, terms) in self.sums.iter_mut().zip(terms) {
                let sums = &mut sums[first..first + RUN];
                for x in 0..RUN {
                    sums[x] = sums[x] + terms[x];
                }
            }
        }
    }
}

/// [`Level::moved`] for a run of pixels. Returns whether they could be read together.
#[inline(always)]
fn move_run<T: Real, const TAPS: usize>(
    level: &Level<T>,
    frame: usize,
    [x, y]: [isize; 2],
    [across, down]: [&[T; RUN]; 2],
    weights: impl Fn(T) -> [T; TAPS],
    out: &mut [T; RUN],
) -> bool {
    let (raster, time) = (level.frames[frame], T::of(level.times[frame]) / level.scale);
    let (right, lower) = ((time * across[0]).split().0, (time * down[0]).split().0);
    let (mut of_columns, mut of_rows, mut is_together) = ([[T::zero(); RUN]; TAPS], [[T::zero(); RUN]; TAPS], true);
    for lane in 0..RUN {
        let (along_x, along_y) = (
            time * across[lane] - T::of(right as f32),
            time * down[lane] - T::of(lower as f32),
        );
        is_together &= (along_x >= T::zero()) & (along_x < T::one()) & (along_y >= T::zero()) & (along_y < T::one());
        let (for_x, for_y) = (weights(along_x), weights(along_y));
        for tap in 0..TAPS {
            (of_columns[tap][lane], of_rows[tap][lane]) = (for_x[tap], for_y[tap]);
        }
    }
    let (left, top) = (x + right + 1 - TAPS as isize / 2, y + lower + 1 - TAPS as isize / 2);
    if !is_together || !raster.holds([left, top], [left + (RUN + TAPS) as isize - 2, top + TAPS as isize - 1]) {
        return false;
    }
    let mut sums = [T::zero(); RUN];
    for (row, of_row) in of_rows.iter().enumerate() {
        let (pixels, mut in_row) = (
            &raster.row(top as usize + row)[left as usize..][..RUN + TAPS - 1],
            [T::zero(); RUN],
        );
        for (tap, of_column) in of_columns.iter().enumerate() {
            for lane in 0..RUN {
                in_row[lane] = in_row[lane] + of_column[lane] * T::of(pixels[tap + lane]);
            }
        }
        for lane in 0..RUN {
            sums[lane] = sums[lane] + of_row[lane] * in_row[lane];
        }
    }
    for lane in 0..RUN {
        out[lane] = level.exposed(frame, sums[lane]);
    }
    true
}
