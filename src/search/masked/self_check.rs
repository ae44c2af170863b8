//! The known problems that an adapter must solve before its masked searches are believed.

use super::{Problem, gpu, task};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::gpu::{Gpu, SelfCheck};
use crate::image::raster::Raster;
use crate::search::gpu::Schedule;
use crate::search::rounding::TargetLeg;
use crate::search::{Matches, Search, SearchSpec, reference, verify};

pub const SELF_CHECK: SelfCheck = SelfCheck {
    name: "the masked search",
    passes,
};

const SPEC: SearchSpec = SearchSpec {
    target_box: 9,
    search_box: 17,
    step: 4,
};

fn passes(device: &mut Gpu) -> Result<bool> {
    // The right half is faint and far from the left, so offsets near the step have to be summed twice.
    let frame = |shift: usize| {
        Raster::from_fn(40, 20, |x, y| {
            match ((x + shift).pow(3) * (y + 3).pow(2) % 101) as f32 {
                _ if (x + 2 * y) % 7 == 0 => f32::NAN,
                pattern if x + shift < 20 => pattern,
                pattern => 250.0 + 0.01 * pattern,
            }
        })
    };
    let (first, second) = (frame(1), frame(0));
    let search = Search {
        min_valid: 0.5,
        ..Search::of(&[&first, &second], SPEC)?
    };
    let tasks: Vec<_> = (0..search.grid.count())
        .filter_map(|target| task(&search, TargetLeg { target, leg: 0 }))
        .collect();
    let problem = Problem {
        search: &search,
        leg: 0,
        tasks: &tasks,
    };
    let (found, _) = gpu::solve(device, &problem, &Schedule::default(), &Progress::default())?;
    let mut matches = Matches::blank(&search);
    for (target, found) in found.into_iter().enumerate() {
        matches.textures[target] = reference::texture(&search, target);
        matches.legs[0].set(target, found);
    }
    Ok(verify::Sample::all(&search).judge(&matches).passed())
}
