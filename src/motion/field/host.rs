//! The field on the processor. In float64 it is the definition, which `shaders/field/` follows kernel by kernel.

use super::{
    BOUNDARY, CLEARLY_BETTER, DAMPING, DIFFERENT, DenseField, Exposure, LEAST_MISFIT, LEAST_SQUARED_ERROR,
    LONGEST_STEP, Problem, ROUNDS, Round, WILD, Work,
};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::real::Real;
use crate::image::lattice::{Lattice, catmull_rom};
use crate::image::raster::Raster;

type Motion<T> = Lattice<T, 2>;

const MIDDLE: usize = 1;
const OTHERS: [usize; 2] = [0, 2];

pub fn solve<T: Real>(problem: &Problem, progress: &Progress) -> Result<DenseField> {
    let (mut motion, mut windows): (Motion<T>, _) = (problem.start().converted(), None);
    for (nth, &round) in ROUNDS.iter().enumerate() {
        progress.advance(nth, ROUNDS.len())?;
        if nth > 0 && round.cell != ROUNDS[nth - 1].cell {
            motion = motion.doubled(problem.cells(round.cell));
        }
        let level = Level::of(problem, round);
        motion = match round.work {
            Work::TrySeeds => level.choose(&motion, &problem.seeds.converted(), round.work.distance()),
            Work::TryNeighbours => level.choose(&motion, &motion, round.work.distance()),
            Work::Fit => {
                let windows = windows.insert(weigh(&level.gather(&motion)));
                smooth(&step(&motion, windows, level.scale), round.cell)
            }
        };
    }
    let windows = windows.expect("the last round is a fit");
    Ok(DenseField {
        motion: motion.converted(),
        confidence: Lattice::from_fn(windows.size, |cell| [confidence(windows.get(cell)).narrowed()]),
    })
}

/// The frames at one size.
struct Level<'a, T> {
    frames: [&'a Raster; 3],
    exposures: [Exposure; 3],
    times: [f32; 3],
    /// The whole frame's pixels to one of these.
    scale: T,
    /// A cell's side, in these.
    side: usize,
    /// Straight lines would blur the finest texture by an amount that depends on the motion.
    is_curved: bool,
}

impl<'a, T: Real> Level<'a, T> {
    fn of(problem: &Problem<'a>, round: Round) -> Self {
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
    fn exposed(&self, frame: usize, value: T) -> T {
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
    fn moved<const TAPS: usize>(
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

    /// Each cell's means of the gradient's products xx, xy and yy, of the gradient times the difference, of the squared
    /// difference, and of one. A leg counts a half.
    fn gather(&self, motion: &Motion<T>) -> Lattice<T, 7> {
        let (half, share) = (T::of(0.5), T::of(0.5 / (self.side * self.side) as f32));
        Lattice::from_fn(motion.size, |cell| {
            let mut sums = [T::zero(); 7];
            self.visit_pixels(
                cell,
                #[inline(always)]
                |[x, y]| {
                    let own = self.middle(x, y);
                    let across = half * (self.middle(x + 1, y) - self.middle(x - 1, y));
                    let down = half * (self.middle(x, y + 1) - self.middle(x, y - 1));
                    let here = motion.at_pixel([T::of(x as f32), T::of(y as f32)], self.side);
                    for frame in OTHERS {
                        let there = match self.is_curved {
                            _ if self.times[frame] == 0.0 => continue,
                            true => self.moved(frame, [x, y], here, catmull_rom),
                            false => self.moved(frame, [x, y], here, straight),
                        };
                        let (difference, time) = (there - own, T::of(self.times[frame]));
                        if !(difference + across + down).is_nan() {
                            let (gx, gy) = (time * across, time * down);
                            let terms = [
                                gx * gx,
                                gx * gy,
                                gy * gy,
                                gx * difference,
                                gy * difference,
                                difference * difference,
                                T::one(),
                            ];
                            (0..terms.len()).for_each(|n| sums[n] = sums[n] + share * terms[n]);
                        }
                    }
                },
            );
            sums
        })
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

    fn choose(&self, motion: &Motion<T>, others: &Motion<T>, distance: usize) -> Motion<T> {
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
fn straight<T: Real>(share: T) -> [T; 2] {
    [T::one() - share, share]
}

#[inline(always)]
fn squared_distance<T: Real>(a: [T; 2], b: [T; 2]) -> T {
    (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1])
}

/// The first five sums over the window round each cell, with every cell divided by the misfit round itself.
fn weigh<T: Real>(sums: &Lattice<T, 7>) -> Lattice<T, 5> {
    let around = sums.blurred();
    let weighed = |cell: [usize; 2]| {
        let ([xx, xy, yy, pull_x, pull_y, ..], around) = (sums.get(cell), around.get(cell));
        let misfit = around[5] / (around[6] + T::of(LEAST_MISFIT));
        let weight = (misfit + T::of(LEAST_SQUARED_ERROR) * (around[0] + around[2]) + T::of(LEAST_MISFIT)).recip();
        [xx * weight, xy * weight, yy * weight, pull_x * weight, pull_y * weight]
    };
    Lattice::from_fn(sums.size, weighed).blurred()
}

fn step<T: Real>(motion: &Motion<T>, windows: &Lattice<T, 5>, scale: T) -> Motion<T> {
    Lattice::from_fn(motion.size, |cell| {
        let ([xx, xy, yy, pull_x, pull_y], [x, y]) = (windows.get(cell), motion.get(cell));
        let (xx, yy) = (xx + T::of(DAMPING), yy + T::of(DAMPING));
        let by = |sum: T| {
            scale
                * (sum / (xx * yy - xy * xy))
                    .max(T::of(-LONGEST_STEP))
                    .min(T::of(LONGEST_STEP))
        };
        [x + by(xy * pull_y - yy * pull_x), y + by(xy * pull_x - xx * pull_y)]
    })
}

fn confidence<T: Real>([xx, xy, yy, ..]: [T; 5]) -> T {
    let half = T::of(0.5);
    let weakest = (half * (xx + yy) - ((half * (xx - yy)).powi(2) + xy * xy).sqrt()).max(T::zero());
    weakest / (weakest + T::one())
}

fn smooth<T: Real>(motion: &Motion<T>, cell_px: usize) -> Motion<T> {
    let boundary = T::of(BOUNDARY * cell_px as f32).powi(2);
    Lattice::from_fn(motion.size, |cell| {
        let (own, mut sum, mut total) = (motion.get(cell), [T::zero(); 2], T::zero());
        for down in -1..2 {
            for right in -1..2 {
                let other = motion.beside(cell, [right, down]);
                let weight = (boundary + squared_distance(other, own)).recip();
                (sum, total) = ([sum[0] + weight * other[0], sum[1] + weight * other[1]], total + weight);
            }
        }
        [sum[0] / total, sum[1] / total]
    })
}
