//! The field on the processor. In float64 it is the definition, which `shaders/field/` follows kernel by kernel.

mod gather;
mod level;

use super::{BOUNDARY, DAMPING, DenseField, LEAST_MISFIT, LEAST_SQUARED_ERROR, LONGEST_STEP, Problem, ROUNDS, Work};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::real::Real;
use crate::image::lattice::Lattice;
use level::{Level, squared_distance};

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
                let windows = windows.insert(weigh(&gather::gather(&level, &motion)));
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
