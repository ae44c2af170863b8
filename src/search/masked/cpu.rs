//! Masked correlation on the CPU, a run of offsets to a vector.

use super::{Problem, Task};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::image::conditioning::{Conditioning, MISSING};
use crate::search::cpu::lanes::{MAX_LANES, load, store};
use crate::search::reference::{self, Scorer};
use crate::search::{FLAT_SHARE, Match};
use pulp::Simd;
use rayon::prelude::*;

/// The count of the pixels that both boxes have, each box's sum and sum of squares over those, and their products.
const SUMS: usize = 6;

pub(super) fn solve(problem: &Problem, progress: &Progress) -> Result<Vec<Option<Match>>> {
    let instructions = pulp::Arch::new();
    let solve_one = |boxes: &mut Boxes, task: &Task| {
        progress.check()?;
        boxes.load(problem, task);
        let surface = instructions.dispatch(Surface { problem, task, boxes });
        Ok(reference::peaks(&surface, problem.search.spec.span()))
    };
    problem.tasks.par_iter().map_init(Boxes::default, solve_one).collect()
}

/// One task's pixels, less their levels.
#[derive(Default)]
struct Boxes {
    /// The columns and values of the target's valid pixels, row by row.
    target: Vec<Vec<(usize, f32)>>,
    /// The area searched, with zero in its gaps; and 1 wherever it has none.
    values: Vec<f32>,
    weights: Vec<f32>,
    stride: usize,
}

impl Boxes {
    fn load(&mut self, problem: &Problem, task: &Task) {
        let (spec, [middle, other]) = (problem.search.spec, problem.frames());
        let at = |corner: [i32; 2], row: usize| [corner[0] as isize, corner[1] as isize + row as isize];
        let (conditioning, mut row) = (Conditioning::of(middle), vec![0.0; spec.target_box]);
        self.target.resize(spec.target_box, Vec::new());
        for (y, pixels) in self.target.iter_mut().enumerate() {
            conditioning.fill_row(middle, at(task.own, y), &mut row);
            pixels.clear();
            pixels.extend(
                row.iter()
                    .enumerate()
                    .filter(|pixel| *pixel.1 < MISSING)
                    .map(|(x, value)| (x, value - task.levels[0])),
            );
        }
        self.stride = spec.searched_side() + MAX_LANES;
        self.values.resize(self.stride * spec.searched_side(), 0.0);
        let conditioning = Conditioning::of(other);
        for (y, row) in self.values.chunks_mut(self.stride).enumerate() {
            conditioning.fill_row(other, at(task.searched, y), row);
        }
        self.weights.clear();
        self.weights
            .extend(self.values.iter().map(|&value| f32::from(value < MISSING)));
        self.values
            .iter_mut()
            .for_each(|value| *value = if *value < MISSING { *value - task.levels[1] } else { 0.0 });
    }

    /// For a vector of offsets. Each row is summed apart, which keeps the rounding small.
    #[inline(always)]
    fn sums<S: Simd>(&self, simd: S, [dx, dy]: [usize; 2]) -> [[f32; MAX_LANES]; SUMS] {
        let zeros = [simd.splat_f32s(0.0); SUMS];
        let mut totals = zeros;
        for (y, pixels) in self.target.iter().enumerate() {
            let start = (dy + y) * self.stride + dx;
            let (values, weights, mut sums) = (&self.values[start..], &self.weights[start..], zeros);
            for &(x, own) in pixels {
                let (other, weight) = (load::<S>(values, x), load::<S>(weights, x));
                let (own, shared) = (simd.splat_f32s(own), simd.mul_f32s(simd.splat_f32s(own), weight));
                sums = [
                    simd.add_f32s(sums[0], weight),
                    simd.add_f32s(sums[1], shared),
                    simd.mul_add_e_f32s(shared, own, sums[2]),
                    simd.add_f32s(sums[3], other),
                    simd.mul_add_e_f32s(other, other, sums[4]),
                    simd.mul_add_e_f32s(own, other, sums[5]),
                ];
            }
            for (total, sum) in totals.iter_mut().zip(sums) {
                *total = simd.add_f32s(*total, sum);
            }
        }
        let mut lanes = [[0.0; MAX_LANES]; SUMS];
        for (lanes, total) in lanes.iter_mut().zip(totals) {
            store::<S>(lanes, 0, total);
        }
        lanes
    }
}

struct Surface<'a> {
    problem: &'a Problem<'a>,
    task: &'a Task,
    boxes: &'a Boxes,
}

impl pulp::WithSimd for Surface<'_> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f64> {
        let Self { problem, task, boxes } = self;
        let (span, judge) = (problem.search.spec.span(), Judge::of(problem, task));
        let ([left, top], [right, bottom]) = (task.first.map(|at| at as usize), task.end.map(|at| at as usize));
        let (mut surface, mut scorer) = (vec![f64::NAN; span * span], None);
        for dy in top..bottom {
            for first in (left..right).step_by(S::F32_LANES) {
                let sums = boxes.sums(simd, [first, dy]);
                for (lane, dx) in (first..right).take(S::F32_LANES).enumerate() {
                    surface[dy * span + dx] = judge
                        .score(std::array::from_fn(|n| sums[n][lane].into()))
                        .unwrap_or_else(|| {
                            let own = task.own.map(|at| at as isize);
                            let candidate = [
                                task.searched[0] as isize + dx as isize,
                                task.searched[1] as isize + dy as isize,
                            ];
                            scorer
                                .get_or_insert_with(|| Scorer::new(problem.search, own))
                                .score(problem.leg, candidate)
                        });
                }
            }
        }
        surface
    }
}

/// Turns sums into scores.
struct Judge {
    least_valid: f64,
    max_cancellation: f64,
    /// Of each box: all that was taken from its pixels, and the frame's part of that.
    levels: [[f64; 2]; 2],
}

impl Judge {
    fn of(problem: &Problem, task: &Task) -> Self {
        let of_frames = problem
            .frames()
            .map(|frame| f64::from(Conditioning::of(frame).scaled_level()));
        Self {
            least_valid: problem.search.least_valid() as f64,
            max_cancellation: problem.max_cancellation().into(),
            levels: [0, 1].map(|n| [of_frames[n] + f64::from(task.levels[n]), of_frames[n]]),
        }
    }

    /// NaN if the offset has no score, and `None` if rounding may have lost it.
    #[inline(always)]
    fn score(&self, [count, own, own_squares, other, other_squares, products]: [f64; SUMS]) -> Option<f64> {
        if count < self.least_valid || own_squares == 0.0 || other_squares == 0.0 {
            return Some(f64::NAN);
        }
        let centred = |sum: f64, squares: f64, [level, frame_level]: [f64; 2]| {
            let (centred, floor) = (
                squares - sum * sum / count,
                FLAT_SHARE * (sum / count + level).abs().max(frame_level.abs()),
            );
            (centred * self.max_cancellation >= squares).then_some(if centred > count * floor * floor {
                centred
            } else {
                f64::NAN
            })
        };
        let norms = centred(own, own_squares, self.levels[0])? * centred(other, other_squares, self.levels[1])?;
        Some((products - own * other / count) / norms.sqrt())
    }
}
