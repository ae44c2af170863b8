//! The small input of an emitted program, and its peaks by float64.

use crate::base::error::Result;
use crate::image::raster::Raster;
use crate::search::gpu::Workload;
use crate::search::rounding::UNSCORED;
use crate::search::{Search, TOLERANCE, reference};
use rayon::prelude::*;

/// Multiply-adds that keep `make check` to a second or two on the host.
const MOST_WORK: usize = 300_000_000;
const MOST_TARGETS: [usize; 2] = [8, 7];
/// Past it, even two targets would make a large file.
const MOST_SIDE: usize = 1024;
/// Like a warm sea in kelvin, so that careless float32 sums fail.
const LEVEL: f32 = 280.0;

pub struct Sample {
    pub frames: Vec<u8>,
    pub peaks: String,
}

/// Not square, and not a whole number of steps, so that a swapped axis or a misplaced edge shows.
pub fn size(workload: &Workload) -> [usize; 2] {
    let spec = workload.spec;
    let affordable = MOST_WORK / (workload.legs * spec.area() * spec.offsets());
    let down = affordable.isqrt().clamp(2, MOST_TARGETS[1]);
    let targets = [(affordable / down).clamp(2, MOST_TARGETS[0]), down];
    [0, 1].map(|axis| {
        (spec.target_box + (targets[axis] - 1) * spec.step + (spec.step - 1).min(3 - 2 * axis)).min(MOST_SIDE - axis)
    })
}

/// From 0 to 1, and alike in neighbouring pixels.
fn speckle([x, y]: [isize; 2], seed: u64) -> f32 {
    let white =
        |[x, y]: [isize; 2]| fastrand::Rng::with_seed((seed << 48) ^ (((x + 512) << 24) + y + 512) as u64).f32();
    (2.0 * white([x, y]) + white([x + 1, y]) + white([x, y + 1])) / 4.0
}

/// The four quarters move in different ways. One corner is flat, and the opposite one has a missing pixel.
fn frame(workload: &Workload, time: isize) -> Raster {
    let ([width, height], spec) = (size(workload), workload.spec);
    let far = spec.reach().min(spec.target_box / 3).min(spec.step + 2) as isize;
    let has_room_for_flat = width.min(height) > 3 * spec.target_box;
    Raster::from_fn(width, height, |x, y| {
        let motions = [[far, far / 2], [-far / 2, far], [far / 3, -far], [-far, -far / 3]];
        let [dx, dy] = motions[2 * x / width + 2 * (2 * y / height)];
        let [column, row] = [x, y].map(|at| at as isize);
        let moved = [column - time * dx, row - time * dy];
        let cloud = 8.0 * speckle(moved, 0) + 3.0 * (0.11 * moved[0] as f32 + 0.07 * moved[1] as f32).sin();
        match () {
            () if [x, y] == [width - spec.step.min(4), 0] && time <= 0 => f32::NAN,
            () if has_room_for_flat && x < spec.target_box && y + spec.target_box + 2 > height => LEVEL,
            () => LEVEL + cloud + speckle([column, row], (time + 2) as u64),
        }
    })
}

impl Sample {
    pub fn new(workload: &Workload) -> Result<Self> {
        let frames: Vec<Raster> = (1 - workload.legs as isize..=1)
            .map(|time| frame(workload, time))
            .collect();
        let search = Search::of(&frames.iter().collect::<Vec<_>>(), workload.spec)?;
        let (count, span) = (search.grid.count(), workload.spec.span());
        let line = |n: usize| {
            let surface = reference::surface(&search, n % count, n / count);
            let Some(best) = reference::peaks(&surface, span).map(|found| found.best) else {
                return format!("0 0 {UNSCORED:.6} 0\n");
            };
            let as_good = surface
                .iter()
                .filter(|&&score| score >= f64::from(best.score) - 2.0 * TOLERANCE);
            format!(
                "{} {} {:.6} {}\n",
                best.dx,
                best.dy,
                best.score,
                u8::from(as_good.count() > 1)
            )
        };
        let lines: String = (0..count * workload.legs).into_par_iter().map(line).collect();
        let pixels = [&search.middle]
            .into_iter()
            .chain(&search.others)
            .flat_map(|frame| frame.values());
        Ok(Self {
            frames: pixels.flat_map(|value| value.to_le_bytes()).collect(),
            peaks: format!("# dx dy score is_tied\n{lines}"),
        })
    }
}
