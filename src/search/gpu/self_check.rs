//! The known problems that an adapter must solve before its searches are believed.

use super::schedule::Transform;
use super::{Schedule, run};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::gpu::{Gpu, SelfCheck, Sizes};
use crate::image::raster::Raster;
use crate::search::{Search, SearchSpec, verify};

pub const SELF_CHECK: SelfCheck = SelfCheck {
    name: "the search",
    // It also compiles the kernels that serve any geometry.
    passes: |gpu| passes(gpu, Sizes::RunTime, Transform::Never),
};

pub const TRANSFORMS_CHECK: SelfCheck = SelfCheck {
    name: "the search by transforms",
    passes: |gpu| passes(gpu, Sizes::Baked, Transform::Always),
};

const SIZE: [usize; 2] = [40, 20];
const SPEC: SearchSpec = SearchSpec {
    target_box: 8,
    search_box: 14,
    step: 4,
};
/// Texture this faint, this far from the frame's level, is within the engine's rounding bound. But it is lost if a
/// compiler turns sums of differences into differences of sums, as fast-math allows.
const FAINT: f32 = 0.01;
const FAR: f32 = 250.0;

fn passes(gpu: &mut Gpu, sizes: Sizes, transform: Transform) -> Result<bool> {
    let schedule = Schedule {
        sizes,
        transform,
        ..Schedule::default()
    };
    if !gpu.limits.needs_fences && agrees_with_reference(gpu, schedule)? {
        return Ok(true);
    }
    gpu.limits.needs_fences = true;
    agrees_with_reference(gpu, schedule)
}

fn agrees_with_reference(gpu: &mut Gpu, schedule: Schedule) -> Result<bool> {
    let frame = |shift: usize| {
        Raster::from_fn(SIZE[0], SIZE[1], |x, y| {
            let pattern = ((x + shift).pow(3) * (y + 3).pow(2) % 101) as f32;
            if 3 * (x + shift) < 2 * SIZE[0] {
                pattern
            } else {
                FAR + FAINT * pattern
            }
        })
    };
    let (first, second) = (frame(1), frame(0));
    let search = Search::of(&[&first, &second], SPEC)?;
    let (matches, timings) = run(gpu, &search, schedule, &Progress::default())?;
    // A recheck would put the reference's answers in place of the adapter's.
    Ok(timings.rechecked == 0 && verify::Sample::all(&search).judge(&matches).passed())
}
