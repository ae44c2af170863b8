//! The definition of refinement, in plain float64. The other engines are tested against it.

use super::fit::{
    Fit, MAX_ITERATIONS, MAX_WANDER, MIN_VARIANCE, PARAMETERS, POWERS, Problem, SETTLED, SETTLED_SHARE, SHAPE_WEIGHT,
    Task,
};
use crate::base::error::Result;
use crate::base::matrix::inverse;
use crate::base::progress::Progress;
use crate::image::raster::Raster;
use crate::image::spline::MARGIN;
use rayon::prelude::*;

type Parameters = [f64; PARAMETERS];

/// One pixel of the target, which has been scaled to zero mean and unit variance.
struct Pixel {
    /// In the spline.
    position: [f64; 2],
    /// 1, u, v, uu, uv and vv.
    basis: [f64; 6],
    value: f64,
    /// How the value changes with each parameter.
    slopes: Parameters,
}

pub fn fit(problem: &Problem, progress: &Progress) -> Result<Vec<Fit>> {
    problem
        .tasks
        .par_iter()
        .map(|task| progress.check().map(|()| fit_one(problem, task)))
        .collect()
}

/// The cubic B-spline and its slope, at a distance from its centre.
fn bell(distance: f64) -> [f64; 2] {
    let [outer, inner] = [2.0, 1.0].map(|reach: f64| (reach - distance.abs()).max(0.0));
    [
        (outer.powi(3) - 4.0 * inner.powi(3)) / 6.0,
        -distance.signum() * (outer.powi(2) - 4.0 * inner.powi(2)) / 2.0,
    ]
}

/// The value, and the slopes along x and y. NaN outside the spline.
fn sample(spline: &Raster, [x, y]: [f64; 2]) -> [f64; 3] {
    let mut sums = [0.0; 3];
    for row in (-1..=2).map(|tap| y.floor() + f64::from(tap)) {
        for column in (-1..=2).map(|tap| x.floor() + f64::from(tap)) {
            let coefficient = f64::from(spline.at(column as isize, row as isize));
            let ([across, along_x], [down, along_y]) = (bell(x - column), bell(y - row));
            sums[0] += coefficient * across * down;
            sums[1] += coefficient * along_x * down;
            sums[2] += coefficient * across * along_y;
        }
    }
    sums
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

fn target_pixels(problem: &Problem, task: &Task) -> Vec<Pixel> {
    let (side, half) = (problem.side, (problem.side - 1) as f64 / 2.0);
    let places: Vec<[usize; 2]> = (0..side * side)
        .filter(|&nth| problem.keeps(task, nth))
        .map(|nth| [nth % side, nth / side])
        .collect();
    let position = |place: [usize; 2]| [0, 1].map(|axis| (task.corner[axis] as usize + MARGIN + place[axis]) as f64);
    let samples: Vec<_> = places
        .iter()
        .map(|&place| sample(problem.frames[0].spline(), position(place)))
        .collect();
    let level = mean(samples.iter().map(|sample| sample[0]));
    let deviation = mean(samples.iter().map(|sample| (sample[0] - level).powi(2))).sqrt();
    let pixel = |(&place, [value, along_x, along_y]): (&[usize; 2], [f64; 3])| {
        let [u, v] = place.map(|at| at as f64 / half - 1.0);
        let basis = POWERS.map(|[of_u, of_v]| u.powi(of_u as i32) * v.powi(of_v as i32));
        let slopes = std::array::from_fn(|n| [along_x, along_y][n % 2] * basis[n / 2] / deviation);
        Pixel {
            position: position(place),
            basis,
            value: (value - level) / deviation,
            slopes,
        }
    };
    places.iter().zip(samples).map(pixel).collect()
}

/// Less what a change of brightness or contrast could explain.
fn hessian(pixels: &[Pixel]) -> [Parameters; PARAMETERS] {
    let count = pixels.len() as f64;
    let weighted = |weight: &dyn Fn(&Pixel) -> f64| -> Parameters {
        std::array::from_fn(|n| pixels.iter().map(|pixel| pixel.slopes[n] * weight(pixel)).sum())
    };
    let (plain, by_value) = (weighted(&|_| 1.0), weighted(&|pixel| pixel.value));
    std::array::from_fn(|a| {
        let moments = weighted(&|pixel| pixel.slopes[a]);
        std::array::from_fn(|b| moments[b] - (plain[a] * plain[b] + by_value[a] * by_value[b]) / count)
    })
}

/// What is left of each warped pixel once brightness and contrast are matched. `None` unless they correlate.
fn misfits(spline: &Raster, pixels: &[Pixel], warp: &[[f64; 2]; 6]) -> Option<Vec<f64>> {
    let warped = |pixel: &Pixel| {
        let moved = |axis: usize| {
            warp.iter()
                .zip(pixel.basis)
                .map(|(term, basis)| term[axis] * basis)
                .sum::<f64>()
        };
        sample(spline, [0, 1].map(|axis| pixel.position[axis] + moved(axis)))[0]
    };
    let values: Vec<f64> = pixels.iter().map(warped).collect();
    let level = mean(values.iter().copied());
    let contrast = mean(
        values
            .iter()
            .zip(pixels)
            .map(|(value, pixel)| (value - level) * pixel.value),
    );
    (contrast > 0.0).then(|| {
        values
            .iter()
            .zip(pixels)
            .map(|(value, pixel)| (value - level) / contrast - pixel.value)
            .collect()
    })
}

fn fit_one(problem: &Problem, task: &Task) -> Fit {
    let (pixels, half) = (target_pixels(problem, task), (problem.side - 1) as f64 / 2.0);
    let (hessian, start) = (hessian(&pixels), task.start.map(|term| term.map(f64::from)));
    let (mut warp, mut fit) = (
        start,
        Fit {
            warp: task.start,
            ..Fit::default()
        },
    );
    for _ in 0..MAX_ITERATIONS {
        let Some(misfits) = misfits(problem.frames[1].spline(), &pixels, &warp) else {
            break;
        };
        let unexplained = mean(misfits.iter().map(|misfit| misfit * misfit));
        let variance = unexplained.max(MIN_VARIANCE.into());

        // The prior pulls strain and curvature towards zero, and only damps the steps in position.
        let (mut system, mut pull) = (hessian, [0.0; PARAMETERS]);
        for n in 0..PARAMETERS {
            let degree: usize = POWERS[n / 2].iter().sum();
            let prior = variance * f64::from(problem.stiffness[degree]);
            system[n][n] += prior;
            pull[n] = pixels
                .iter()
                .zip(&misfits)
                .map(|(pixel, misfit)| pixel.slopes[n] * misfit)
                .sum();
            pull[n] += if degree == 0 { 0.0 } else { prior * warp[n / 2][n % 2] };
        }
        let inverse = inverse(system);
        let found: Parameters = inverse.map(|row| row.iter().zip(pull).map(|(entry, pull)| entry * pull).sum());

        // A step was found in the target's frame, so the warp's own strain carries it over.
        let ([by_u, by_v], mut change) = ([warp[1], warp[2]], 0.0);
        for n in 0..PARAMETERS {
            let (term, axis) = (n / 2, n % 2);
            let step = found[n] + (by_u[axis] * found[2 * term] + by_v[axis] * found[2 * term + 1]) / half;
            warp[term][axis] -= step;
            change += step * step * if term == 0 { 1.0 } else { SHAPE_WEIGHT.into() };
        }

        let spread = [inverse[0][0], inverse[1][1], inverse[0][1]].map(|part| variance * part);
        let wander = (warp[0][0] - start[0][0]).hypot(warp[0][1] - start[0][1]);
        let bend = |axis: usize| warp[1..].iter().map(|term| term[axis].abs()).sum::<f64>();
        let is_sound = wander < MAX_WANDER.into() && bend(0) < half && bend(1) < half;
        let is_settled = change
            < f64::from(SETTLED)
                .powi(2)
                .max(f64::from(SETTLED_SHARE) * (spread[0] + spread[1]));
        fit.warp = warp.map(|term| term.map(|part| part as f32));
        fit.spread = spread.map(|part| part as f32);
        fit.score = (1.0 + unexplained).sqrt().recip() as f32;
        fit.has_converged = (is_sound && is_settled).into();
        if is_settled || !is_sound {
            break;
        }
    }
    fit
}
