//! What is left between two frames once the measured motion is taken out.

use super::line::between_targets;
use crate::pipeline::Tracking;
use rayon::prelude::*;

/// At every pixel, the middle frame less the later one where the forward legs lead. NaN away from accepted vectors.
pub fn residual(tracking: &Tracking) -> Vec<f32> {
    let (rows, search) = (tracking.rows(), tracking.search());
    let later = search.others[search.others.len() - 1];
    let at = |pixel: [usize; 2]| {
        let motion = between_targets(&rows, pixel.map(|at| at as f64), |target| {
            Some(rows.legs.forward(target)?.motion)
        });
        motion.map_or(f32::NAN, |motion| {
            search.middle.row(pixel[1])[pixel[0]]
                - later.between([0, 1].map(|axis| pixel[axis] as f32 + motion[axis] as f32))
        })
    };
    let line = |y: usize| (0..search.middle.width()).map(move |x| at([x, y]));
    (0..search.middle.height())
        .into_par_iter()
        .flat_map_iter(line)
        .collect()
}
