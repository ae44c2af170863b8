//! The known problem that an adapter must solve before its fields are believed.

use super::{Problem, gpu, host};
use crate::base::error::Result;
use crate::base::plane::distance;
use crate::base::progress::Progress;
use crate::gpu::{Gpu, SelfCheck};
use crate::image::raster::Raster;
use crate::search::gpu::Schedule;

pub const SELF_CHECK: SelfCheck = SelfCheck {
    name: "dense fields",
    passes,
};

const TOLERANCE_PX: f32 = 0.01;
/// Rounding may tip a cell's choice between two motions.
const AGREEING_SHARE: f32 = 0.95;

fn passes(device: &mut Gpu) -> Result<bool> {
    let frames = [-1.0f32, 0.0, 1.0].map(|time| {
        Raster::from_fn(50, 42, |x, y| {
            let is_missing = (x, y) == (20, 17);
            let (x, y) = (x as f32 - time * (0.7 + 0.02 * y as f32), y as f32 + time * 0.4);
            let wave = (0.31 * x + 0.11 * y).sin() + (0.13 * x - 0.37 * y).cos() + 0.5 * (0.7 * x + 0.6 * y).sin();
            if is_missing { f32::NAN } else { 250.0 + 10.0 * wave }
        })
    });
    let problem = Problem::new(&frames.each_ref(), &[1.0; 2], &[]);
    let (found, _) = gpu::solve(device, &problem, &Schedule::default())?;
    let expected = host::solve::<f64>(&problem, &Progress::default())?.motion.cells;
    let pairs = found.motion.cells.iter().zip(&expected);
    let agreeing = pairs
        .filter(|&(&found, &expected)| distance(found, expected) < TOLERANCE_PX)
        .count();
    Ok(agreeing as f32 >= AGREEING_SHARE * expected.len() as f32)
}
