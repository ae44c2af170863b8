//! The known problems that an adapter must solve before its refinements are believed.

use super::fit::{Fit, Order, Problem, Single, Task, kept_words, shift};
use super::{gpu, reference};
use crate::base::error::Result;
use crate::base::plane::distance;
use crate::base::progress::Progress;
use crate::gpu::{Gpu, SelfCheck};
use crate::image::raster::Raster;

pub const SELF_CHECK: SelfCheck = SelfCheck {
    name: "refinement",
    passes,
};

const SIDE: usize = 16;
/// The frames hold three boxes side by side, with room round each.
const PITCH: usize = 2 * SIDE;
const TOLERANCE_PX: f32 = 0.005;

fn passes(device: &mut Gpu) -> Result<bool> {
    let waves = |x: f32, y: f32| (0.7 * x + 0.3 * y).sin() + (0.2 * x - 0.8 * y).cos();
    // The second frame is stretched and shifted; then reversed in contrast; then blank, which divides by zero.
    let first = Raster::from_fn(3 * PITCH, PITCH, |x, y| waves(x as f32, y as f32));
    let second = Raster::from_fn(3 * PITCH, PITCH, |x, y| match x / PITCH {
        0 => waves(0.98 * x as f32 - 0.1, y as f32 + 0.3),
        1 => -waves(x as f32, y as f32),
        _ => 0.0,
    });
    let task = |nth: usize| Task::new([nth * PITCH + SIDE / 2, SIDE / 2], shift([0.0; 2]));
    let problem = Problem {
        frames: [&first, &second],
        side: SIDE,
        stiffness: Order::Quadratic.stiffness(SIDE),
        tasks: (0..3).map(task).chain([Task { kept: 0, ..task(0) }]).collect(),
        kept: vec![0x0ff7_3f7f; kept_words(SIDE)],
    };
    let progress = Progress::default();
    let expected = reference::fit(&problem, &progress)?;
    let mut found = Single::new(problem);
    gpu::fit(device, &mut found, false, "refine", &progress)?;
    let is_good = |fit: &Fit| fit.has_converged != 0 && fit.score > 0.5;
    let agrees = |(found, expected): (&Fit, &Fit)| match is_good(expected) {
        true => is_good(found) && distance(found.warp[0], expected.warp[0]) < TOLERANCE_PX,
        false => !is_good(found),
    };
    Ok(is_good(&expected[0]) && found.fits.iter().zip(&expected).all(agrees))
}
