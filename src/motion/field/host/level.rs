//! The frames at one size, read where a motion leads, and the choice among motions that they make.

use super::{MIDDLE, Motion, OTHERS};
use crate::base::real::Real;
use crate::image::lattice::Lattice;
use crate::image::raster::Raster;
use crate::motion::field::{CLEARLY_BETTER, DIFFERENT, Exposure, LEAST_MISFIT, Problem, Round, WILD};

pub struct Level<'a, T> {
    pub frames: [&'a Raster; 3],
    exposures: [Exposure; 3],
    pub times: [f32; 3],
    /// The whole frame's pixels to one of these.
    pub scale: T,
    /// A cell's side, in these.
    pub side: usize,
    /// Straight lines would blur the finest texture by an amount that depends on the motion.
    pub is_curved: bool,
}

impl<'a, T: Real> Level<'a, T> {
    pub fn of(problem: &Problem<'a>, round: Round) -> Self {
        Self {
            frames: problem.frames.map(|frame| frame.reduced(round.level)),
            exposures: problem.exposures,
            times: problem.times,
            scale: T::of((1 << round.level) as f32),
            side: round.cell >> round.level,
            is_curved: round.level == 0,
        }
    }

    /// NaN for a missing pixel.
    #[inline(always)]
    pub fn exposed(&self, frame: usize, value: T) -> T {
        let Exposure { level, gain } = self.exposures[frame];
        let value = (value - T::of(level)) * T::of(gain);
        if value.abs() < T::of(WILD) { value } else { T::nan() }
    }

    #[inline(always)]
    fn middle(&self, x: isize, y: isize) -> T {
        self.exposed(MIDDLE, T::of(self.frames[MIDDLE].at(x, y)))
    }

    /// Another frame where a motion, in the whole frame's pixels, takes a pixel of the middle one.
    #[inline(always)]
    pub fn moved<const TAPS: usize>(
        &self,
        frame: usize,
        [x, y]: [isize; 2],
        motion: [T; 2],
        weights: impl Fn(T) -> [T; TAPS],
    ) -> T {
        let (raster, time) = (self.frames[frame], T::of(self.times[frame]) / self.scale);
        let ((right, across), (down, along)) = ((time * motion[0]).split(), (time * motion[1]).split());
        let (left, top) = (x + right + 1 - TAPS as isize / 2, y + down + 1 - TAPS as isize / 2);
        if !raster.holds([left, top], [left + TAPS as isize - 1, top + TAPS as isize - 1]) {
            return T::nan();
        }
        let (of_columns, of_rows, mut columns) = (weights(across), weights(along), [T::zero(); TAPS]);
        let pixels = &raster.values()[top as usize * raster.width() + left as usize..];
        for (row, weight) in of_rows.into_iter().enumerate() {
            let pixels = &pixels[row * raster.width()..][..TAPS];
            for column in 0..TAPS {
                columns[column] = columns[column] + weight * T::of(pixels[column]);
            }
        }
        self.exposed(
            frame,
            (0..TAPS).fold(T::zero(), |sum, column| sum + of_columns[column] * columns[column]),
        )
    }

    #[inline(always)]
    fn visit_pixels(&self, [column, row]: [usize; 2], mut visit: impl FnMut([isize; 2])) {
        for y in row * self.side..(row + 1) * self.side {
            for x in column * self.side..(column + 1) * self.side {
                visit([x as isize, y as isize]);
            }
        }
    }

    /// The mean squared difference if a cell moved as one. NaN if too few of its pixels can be compared.
    fn misfit(&self, cell: [usize; 2], motion: [T; 2]) -> T {
        let (mut squares, mut count) = (T::zero(), 0);
        self.visit_pixels(
            cell,
            #[inline(always)]
            |[x, y]| {
                for frame in OTHERS.into_iter().filter(|&frame| self.times[frame] != 0.0) {
                    let difference = self.moved(frame, [x, y], motion, straight) - self.middle(x, y);
                    if !difference.is_nan() {
                        (squares, count) = (squares + difference * difference, count + 1);
                    }
                }
            },
        );
        if 2 * count >= self.side * self.side {
            squares / T::of(count as f32)
        } else {
            T::nan()
        }
    }

    pub fn choose(&self, motion: &Motion<T>, others: &Motion<T>, distance: usize) -> Motion<T> {
        let far = distance as isize;
        Lattice::from_fn(motion.size, |cell| {
            let own = motion.get(cell);
            let (mut best, mut to_beat) = (own, None);
            for offset in [[0, 0], [-far, 0], [far, 0], [0, -far], [0, far]] {
                let other = others.beside(cell, offset);
                if squared_distance(other, own) > (T::of(DIFFERENT) * self.scale).powi(2) {
                    // The margin keeps rounding from choosing among the motions of a flat cell.
                    let of_own = || T::of(CLEARLY_BETTER) * self.misfit(cell, own) - T::of(LEAST_MISFIT);
                    let (least, misfit) = (to_beat.get_or_insert_with(of_own), self.misfit(cell, other));
                    if misfit < *least {
                        (best, *least) = (other, misfit);
                    }
                }
            }
            best
        })
    }
}

#[inline(always)]
pub fn straight<T: Real>(share: T) -> [T; 2] {
    [T::one() - share, share]
}

#[inline(always)]
pub fn squared_distance<T: Real>(a: [T; 2], b: [T; 2]) -> T {
    (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1])
}
