//! The known problems that an adapter must solve before its temperatures are believed.

use super::{MatchedBoxes, Problem, gpu, reference};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::gpu::{Gpu, SelfCheck};
use crate::image::raster::Raster;
use crate::search::gpu::Schedule;

pub const SELF_CHECK: SelfCheck = SelfCheck {
    name: "temperatures",
    passes,
};

const TOLERANCE_K: f32 = 0.01;

fn passes(device: &mut Gpu) -> Result<bool> {
    let kelvin = |x: usize, y: usize| 210.0 + (x * x * 7 + y * y * 13 + x * y) as f32 % 83.0;
    let middle = Raster::from_fn(32, 20, kelvin);
    let later = Raster::from_fn(32, 20, |x, y| kelvin(x + 1, y + 2));
    let boxes = [
        MatchedBoxes {
            own: [2, 3],
            later: [1, 1],
        },
        MatchedBoxes {
            own: [20, 6],
            later: [19, 4],
        },
    ];
    let problem = Problem {
        frames: [&middle, &later],
        side: 11,
        boxes: &boxes,
    };
    let (found, _) = gpu::measure(device, &problem, &Schedule::default(), &Progress::default())?;
    let mut errors = found
        .iter()
        .zip(&boxes)
        .map(|(found, boxes)| found.or_nan() - reference::measure(&problem, boxes));
    Ok(errors.all(|error| error.abs() < TOLERANCE_K))
}
