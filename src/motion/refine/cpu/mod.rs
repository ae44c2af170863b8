//! Refinement on the CPU, a row of the box to a vector. [`fit`](super::fit) has the method.

mod gentle;
mod sample;
mod sums;

use super::fit::{
    Fit, MAX_ITERATIONS, MAX_WANDER, MIN_VARIANCE, PARAMETERS, POWERS, Problem, SETTLED, SETTLED_SHARE, SHAPE_WEIGHT,
    Task, WHOLE_BOX, Warp,
};
use crate::base::error::Result;
use crate::base::plane::distance;
use crate::base::progress::Progress;
use crate::image::conditioning::Conditioning;
use crate::image::raster::Raster;
use crate::image::spline::MARGIN;
use crate::search::cpu::lanes::{LANE_NUMBERS, load, store};
use gentle::{Gentle, along_u};
use pulp::Simd;
use rayon::prelude::*;
use sample::{Taps, along_row, sample, smoothed};
use sums::{ColumnSums, Row, by_parameter, solve};

const TASKS_AT_ONCE: usize = 128;

pub fn fit(problem: &Problem, progress: &Progress) -> Result<Vec<Fit>> {
    let tasks = &problem.tasks;
    let (instructions, mut fits) = (pulp::Arch::new(), vec![Fit::default(); tasks.len()]);
    tasks
        .par_chunks(TASKS_AT_ONCE)
        .zip(fits.par_chunks_mut(TASKS_AT_ONCE))
        .try_for_each(|(tasks, fits)| {
            instructions.dispatch(Batch { problem, tasks, fits });
            progress.check()
        })?;
    Ok(fits)
}

struct Batch<'a> {
    problem: &'a Problem<'a>,
    tasks: &'a [Task],
    fits: &'a mut [Fit],
}

impl pulp::WithSimd for Batch<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let problem = self.problem;
        let mut target = Target::new(problem.side, S::F32_LANES);
        for (task, fit) in self.tasks.iter().zip(self.fits) {
            target.keep(problem, task);
            target.load(
                simd,
                problem.frames[0].spline(),
                task.corner.map(|at| at as usize + MARGIN),
            );
            *fit = target.fit(simd, problem.frames[1].spline(), task, problem.stiffness);
        }
    }
}

/// What is taken from the searched frame, and what it is then multiplied by, to be like the scaled box.
struct Exposure {
    base: f32,
    gain: f32,
}

/// A box scaled to unit variance, in rows padded with zeros to whole vectors.
struct Target {
    side: usize,
    width: usize,
    corner: [usize; 2],
    scale: f32,
    /// Along x, along y, and the values.
    planes: [Vec<f32>; 3],
    /// 1 at each pixel that the fit uses, and how many those are.
    weights: Vec<f32>,
    count: f32,
    /// For each parameter, the sum of its slope, and of its slope times the value.
    slopes: [Row; 2],
    hessian: [Row; PARAMETERS],
}

impl Target {
    fn new(side: usize, lanes: usize) -> Self {
        let width = side.next_multiple_of(lanes);
        let planes = std::array::from_fn(|_| vec![0.0; width * side]);
        Self {
            side,
            width,
            corner: [0; 2],
            scale: 0.0,
            planes,
            weights: vec![0.0; width * side],
            count: 0.0,
            slopes: [[0.0; 16]; 2],
            hessian: [[0.0; 16]; PARAMETERS],
        }
    }

    fn half(&self) -> f32 {
        (self.side - 1) as f32 / 2.0
    }

    fn keep(&mut self, problem: &Problem, task: &Task) {
        if task.kept == WHOLE_BOX && self.count == (self.side * self.side) as f32 {
            return;
        }
        for (y, row) in self.weights.chunks_mut(self.width).enumerate() {
            row[..self.side]
                .iter_mut()
                .zip(y * self.side..)
                .for_each(|(weight, nth)| *weight = problem.keeps(task, nth).into());
        }
        self.count = self.weights.iter().sum();
    }

    /// Each lane's u, in the vector that starts at column `x`.
    #[inline(always)]
    fn lanes_at<S: Simd>(&self, simd: S, x: usize) -> S::f32s {
        let columns = simd.add_f32s(load::<S>(&LANE_NUMBERS, 0), simd.splat_f32s(x as f32));
        let inside = simd.min_f32s(columns, simd.splat_f32s((self.side - 1) as f32));
        simd.mul_add_e_f32s(inside, simd.splat_f32s(1.0 / self.half()), simd.splat_f32s(-1.0))
    }

    #[inline(always)]
    fn load<S: Simd>(&mut self, simd: S, spline: &Raster, corner: [usize; 2]) {
        self.corner = corner;
        let (stride, unit) = (spline.width(), Conditioning::of(spline).scale);
        let values = &spline.values()[(corner[1] - 1) * stride + corner[0] - 1..];
        let level = simd.splat_f32s(values[stride + 1]);
        let (mut sum, mut squares) = (simd.splat_f32s(0.0), simd.splat_f32s(0.0));
        for x in (0..self.side).step_by(S::F32_LANES) {
            let (mut above, mut here) = (
                along_row(simd, values, x, level),
                along_row(simd, values, stride + x, level),
            );
            for y in 0..self.side {
                let weight = simd.mul_f32s(load::<S>(&self.weights, y * self.width + x), simd.splat_f32s(unit));
                let below = along_row(simd, values, (y + 2) * stride + x, level);
                let slope_y = simd.mul_f32s(simd.sub_f32s(below[1], above[1]), simd.splat_f32s(0.5));
                let value = simd.mul_f32s(smoothed(simd, above[1], here[1], below[1]), weight);
                store::<S>(
                    &mut self.planes[0],
                    y * self.width + x,
                    simd.mul_f32s(smoothed(simd, above[0], here[0], below[0]), weight),
                );
                store::<S>(&mut self.planes[1], y * self.width + x, simd.mul_f32s(slope_y, weight));
                store::<S>(&mut self.planes[2], y * self.width + x, value);
                (sum, squares) = (simd.add_f32s(sum, value), simd.mul_add_e_f32s(value, value, squares));
                (above, here) = (here, below);
            }
        }
        let count = self.count;
        let mean = simd.reduce_sum_f32s(sum) / count;
        let scale = (simd.reduce_sum_f32s(squares) / count - mean * mean).sqrt().recip();
        self.scale = scale * unit;
        self.normalise(simd, mean, scale);
    }

    /// Also forms the Hessian, less what a change of brightness or contrast could explain.
    #[inline(always)]
    fn normalise<S: Simd>(&mut self, simd: S, mean: f32, scale: f32) {
        let (mut slopes, mut moments) = ([[[0.0; 3]; 3]; 4], [[[0.0; 5]; 5]; 3]);
        for x in (0..self.side).step_by(S::F32_LANES) {
            let u = self.lanes_at(simd, x);
            let (mut of_slopes, mut of_products) = (ColumnSums::<S, 4, 3>::new(simd), ColumnSums::<S, 3, 5>::new(simd));
            for y in 0..self.side {
                let (at, v) = (y * self.width + x, y as f32 / self.half() - 1.0);
                let inside = load::<S>(&self.weights, at);
                let mut three = [inside; 3];
                for (n, (plane, out)) in self.planes.iter_mut().zip(&mut three).enumerate() {
                    let centred = simd.negate_mul_add_e_f32s(
                        inside,
                        simd.splat_f32s(if n == 2 { mean } else { 0.0 }),
                        load::<S>(plane, at),
                    );
                    *out = simd.mul_f32s(centred, simd.splat_f32s(scale));
                    store::<S>(plane, at, *out);
                }
                let [along_x, along_y, value] = three;
                of_slopes.add(
                    simd,
                    [
                        along_x,
                        along_y,
                        simd.mul_f32s(along_x, value),
                        simd.mul_f32s(along_y, value),
                    ],
                    v,
                );
                of_products.add(
                    simd,
                    [
                        simd.mul_f32s(along_x, along_x),
                        simd.mul_f32s(along_x, along_y),
                        simd.mul_f32s(along_y, along_y),
                    ],
                    v,
                );
            }
            of_slopes.total(simd, u, &mut slopes);
            of_products.total(simd, u, &mut moments);
        }
        self.slopes = [by_parameter(&slopes[..2]), by_parameter(&slopes[2..])];
        let ([plain, by_value], share) = (self.slopes, self.count.recip());
        for (a, row) in self.hessian.iter_mut().enumerate() {
            for b in 0..PARAMETERS {
                let moment =
                    moments[a % 2 + b % 2][POWERS[a / 2][0] + POWERS[b / 2][0]][POWERS[a / 2][1] + POWERS[b / 2][1]];
                row[b] = moment - (plain[a] * plain[b] + by_value[a] * by_value[b]) * share;
            }
        }
    }

    /// The sums of the misfit times each parameter's slope, and then of it, its square, and it times the value.
    #[inline(always)]
    fn misfit<S: Simd>(&self, simd: S, spline: &Raster, warp: &Warp, Exposure { base, gain }: Exposure) -> Option<Row> {
        let (mut totals, mut more) = ([[[0.0; 3]; 3]; 2], [simd.splat_f32s(0.0); 3]);
        let gentle = Gentle::of(spline, self.corner, [self.width, self.side], *warp);
        for x in (0..self.side).step_by(S::F32_LANES) {
            let (u, mut sums) = (self.lanes_at(simd, x), ColumnSums::<S, 2, 3>::new(simd));
            let ends = [x, (x + S::F32_LANES).min(self.side) - 1].map(|x| x as f32 / self.half() - 1.0);
            for y in 0..self.side {
                let (at, v) = (y * self.width + x, y as f32 / self.half() - 1.0);
                let sampled = match &gentle {
                    Some(gentle) => gentle.sample(simd, [x, y], u, v),
                    None => {
                        let across = Taps::of(simd, along_u(warp, 0, v), u, ends)?;
                        let down = Taps::of(simd, along_u(warp, 1, v), u, ends)?;
                        sample(simd, spline, [self.corner[0] + x, self.corner[1] + y], &across, &down)?
                    }
                };
                let (scaled, value) = (
                    simd.mul_f32s(simd.sub_f32s(sampled, simd.splat_f32s(base)), simd.splat_f32s(gain)),
                    load::<S>(&self.planes[2], at),
                );
                let misfit = simd.mul_f32s(simd.sub_f32s(scaled, value), load::<S>(&self.weights, at));
                sums.add(
                    simd,
                    [
                        simd.mul_f32s(misfit, load::<S>(&self.planes[0], at)),
                        simd.mul_f32s(misfit, load::<S>(&self.planes[1], at)),
                    ],
                    v,
                );
                more = [
                    simd.add_f32s(more[0], misfit),
                    simd.mul_add_e_f32s(misfit, misfit, more[1]),
                    simd.mul_add_e_f32s(misfit, value, more[2]),
                ];
            }
            sums.total(simd, u, &mut totals);
        }
        let mut row = by_parameter(&totals);
        for (out, sum) in row[PARAMETERS..].iter_mut().zip(more) {
            *out = simd.reduce_sum_f32s(sum);
        }
        Some(row)
    }

    #[inline(always)]
    fn fit<S: Simd>(&self, simd: S, spline: &Raster, task: &Task, stiffness: [f32; 3]) -> Fit {
        let (count, half, mut fit) = (
            self.count,
            self.half(),
            Fit {
                warp: task.start,
                ..Fit::default()
            },
        );
        let middle = [0, 1].map(|axis| (self.corner[axis] + self.side / 2) as isize + task.start[0][axis] as isize);
        let (base, mut gain) = (spline.at(middle[0], middle[1]), self.scale);
        for _ in 0..MAX_ITERATIONS {
            let Some(sums) = self.misfit(simd, spline, &fit.warp, Exposure { base, gain }) else {
                break;
            };
            let [offset, squares, excess] = [0, 1, 2].map(|n| sums[PARAMETERS + n] / count);
            let contrast = 1.0 + excess;
            let unexplained = (squares - offset * offset - excess * excess).max(0.0) / (contrast * contrast);
            let variance = unexplained.max(MIN_VARIANCE);

            let mut rows = self.hessian;
            for (n, row) in rows.iter_mut().enumerate() {
                let [i, j] = POWERS[n / 2];
                let (prior, held) = (
                    variance * stiffness[i + j],
                    if n < 2 { 0.0 } else { fit.warp[n / 2][n % 2] },
                );
                let pull = (sums[n] - offset * self.slopes[0][n] - excess * self.slopes[1][n]) / contrast;
                row[n] += prior;
                row[PARAMETERS..].copy_from_slice(&[pull + prior * held, f32::from(n == 0), f32::from(n == 1), 0.0]);
            }
            solve(simd, &mut rows);

            // A step was found in the target's frame, so the warp's own strain carries it over.
            let ([by_u, by_v], mut change, mut bend) = ([fit.warp[1], fit.warp[2]], 0.0, [0.0; 2]);
            for (b, term) in fit.warp.iter_mut().enumerate() {
                let found = [rows[2 * b][PARAMETERS], rows[2 * b + 1][PARAMETERS]];
                for axis in 0..2 {
                    let step = found[axis] + (by_u[axis] * found[0] + by_v[axis] * found[1]) / half;
                    term[axis] -= step;
                    change += step * step * if b == 0 { 1.0 } else { SHAPE_WEIGHT };
                    bend[axis] += if b == 0 { 0.0 } else { term[axis].abs() };
                }
            }
            fit.spread = [
                rows[0][PARAMETERS + 1],
                rows[1][PARAMETERS + 2],
                rows[0][PARAMETERS + 2],
            ]
            .map(|part| variance * part);
            fit.score = (1.0 + unexplained).sqrt().recip();
            let wander = distance(fit.warp[0], task.start[0]);
            let is_sound = contrast > 0.0 && wander < MAX_WANDER && bend[0] < half && bend[1] < half;
            fit.has_converged =
                (is_sound && change < (SETTLED * SETTLED).max(SETTLED_SHARE * (fit.spread[0] + fit.spread[1]))).into();
            if fit.has_converged != 0 || !is_sound {
                break;
            }
            gain /= contrast;
        }
        fit
    }
}
