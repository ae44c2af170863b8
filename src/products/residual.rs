//! What is left between two frames once the measured motion is taken out.

use crate::image::raster::Raster;
use crate::pipeline::Tracking;
use rayon::prelude::*;

/// The share of a pixel's four surrounding targets, by weight, that must have been accepted.
const LEAST_WEIGHT: f32 = 0.5;

/// The four whole places round a position, each with its weight.
fn around([x, y]: [f32; 2]) -> [([isize; 2], f32); 4] {
    let (left, top) = (x.floor(), y.floor());
    [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[right, down]| {
        let share = |fraction: f32, is_far: isize| if is_far == 1 { fraction } else { 1.0 - fraction };
        (
            [left as isize + right, top as isize + down],
            share(x - left, right) * share(y - top, down),
        )
    })
}

fn between_pixels(frame: &Raster, position: [f32; 2]) -> f32 {
    let weighted = around(position).into_iter().filter(|(_, weight)| *weight > 0.0);
    weighted.map(|([x, y], weight)| weight * frame.at(x, y)).sum()
}

/// At every pixel, the middle frame less the later one where the forward legs lead. NaN away from accepted vectors.
pub fn residual(tracking: &Tracking) -> Vec<f32> {
    let (rows, search) = (tracking.rows(), tracking.search());
    let (grid, later, half_box) = (
        rows.targets.lattice,
        search.others[search.others.len() - 1],
        search.spec.half_box() as f32,
    );
    let forward = |cell: usize| {
        let target = rows.targets.in_cell(cell).filter(|&target| rows.is_ok(target))?;
        Some(rows.legs.forward(target)?.motion)
    };
    let motions: Vec<Option<[f32; 2]>> = (0..grid.count()).map(forward).collect();
    let at = |pixel: [usize; 2]| {
        let in_lattice =
            [0, 1].map(|axis| (pixel[axis] as f32 - grid.origin[axis] as f32 - half_box) / grid.step as f32);
        let (mut total, mut sum) = (0.0, [0.0; 2]);
        for ([column, row], weight) in around(in_lattice) {
            let cell = ((column as usize) < grid.columns && (row as usize) < grid.rows)
                .then(|| row as usize * grid.columns + column as usize);
            if let Some(motion) = cell.and_then(|cell| motions[cell]) {
                (total, sum) = (total + weight, [0, 1].map(|axis| sum[axis] + weight * motion[axis]));
            }
        }
        let moved = (total >= LEAST_WEIGHT).then(|| [0, 1].map(|axis| pixel[axis] as f32 + sum[axis] / total));
        moved.map_or(f32::NAN, |moved| {
            search.middle.row(pixel[1])[pixel[0]] - between_pixels(later, moved)
        })
    };
    let line = |y: usize| (0..search.middle.width()).map(move |x| at([x, y]));
    (0..search.middle.height())
        .into_par_iter()
        .flat_map_iter(line)
        .collect()
}
