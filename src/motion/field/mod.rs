//! Motion at every pixel: a Lucas-Kanade fit of all the frames at once, from wide windows down to narrow ones.
//!
//! Each cell counts by the inverse of the misfit round it, against a fixed damping. So where cloud keeps its shape the
//! narrow windows take hold, and where rain grows and decays they leave the wide ones' answer nearly as it is.

mod gpu;
mod host;
mod self_check;
mod start;

pub use gpu::Programs;
pub use self_check::SELF_CHECK;
pub use start::{Exposure, Seed};

use crate::base::clock::milliseconds_since;
use crate::base::error::Result;
use crate::image::lattice::Lattice;
use crate::image::raster::Raster;
use crate::search::{Account, Backend, Engine};
use std::time::Instant;

const LABEL: &str = "field";

/// The side of the finest cells, and of those that the matches are spread on, in pixels.
pub const CELL: usize = 2;
const SEED_CELL: usize = 8;

/// The texture, over the misfit, at which a fit goes half the way.
const DAMPING: f32 = 0.04;
/// Gradients hold only this far, in a level's pixels.
const LONGEST_STEP: f32 = 0.5;
/// No misfit is believed to be less than an error of 0.2 px would give, or a perfect cell would hold its neighbours fast.
const LEAST_SQUARED_ERROR: f32 = 0.04;
const LEAST_MISFIT: f32 = 1e-8;
/// Neighbours whose motions differ by this share of a cell count half as much in smoothing, which keeps boundaries.
const BOUNDARY: f32 = 0.15;
/// Another motion is tried if it differs by so many of a level's pixels, and taken if it leaves this share of the misfit.
const DIFFERENT: f32 = 0.25;
const CLEARLY_BETTER: f32 = 0.6;
/// A pixel so many spreads from the level is taken for missing.
const WILD: f32 = 1e4;

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Fit,
    /// Each cell tries the matches' motions round it, which brings back what is too narrow for the wide windows.
    TrySeeds,
    /// And those of the cells on either side, which sharpens boundaries.
    TryNeighbours,
}

impl Work {
    /// To the motions that are tried, in cells.
    fn distance(self) -> usize {
        if self == Self::TrySeeds { 1 } else { 3 }
    }
}

#[derive(Clone, Copy)]
struct Round {
    work: Work,
    /// How many times the frames are halved.
    level: usize,
    /// In the pixels of the whole frame. It halves or stays from one round to the next.
    cell: usize,
}

const fn round(work: Work, level: usize, cell: usize) -> Round {
    Round { work, level, cell }
}

const ROUNDS: [Round; 16] = [
    round(Work::Fit, 3, 64),
    round(Work::Fit, 3, 64),
    round(Work::Fit, 3, 32),
    round(Work::Fit, 3, 32),
    round(Work::Fit, 2, 32),
    round(Work::Fit, 2, 16),
    round(Work::Fit, 2, 16),
    round(Work::Fit, 1, 16),
    round(Work::TrySeeds, 1, SEED_CELL),
    round(Work::Fit, 1, 8),
    round(Work::Fit, 1, 8),
    round(Work::TryNeighbours, 1, 4),
    round(Work::Fit, 0, 4),
    round(Work::Fit, 0, CELL),
    round(Work::TryNeighbours, 0, CELL),
    round(Work::Fit, 0, CELL),
];

pub struct Problem<'a> {
    /// The earlier, the middle and the later. In a pair, the middle one stands for the earlier too.
    frames: [&'a Raster; 3],
    exposures: [Exposure; 3],
    /// Of each frame from the middle one, in mean intervals. A frame at zero is not compared.
    times: [f32; 3],
    /// The matches' motion, on cells of [`SEED_CELL`].
    seeds: Lattice<f32, 2>,
}

impl<'a> Problem<'a> {
    /// `intervals` are the legs', as multiples of their mean.
    pub fn new(frames: &[&'a Raster], intervals: &[f32], seeds: &[Seed]) -> Self {
        let (frames, times) = match *frames {
            [earlier, middle, later] => ([earlier, middle, later], [-intervals[0], 0.0, intervals[1]]),
            _ => ([frames[0], frames[0], frames[1]], [0.0, 0.0, 1.0]),
        };
        let image = [frames[1].width(), frames[1].height()];
        Self {
            frames,
            exposures: [0, 1, 2].map(|nth| Exposure::beside(frames[1], frames[nth], times[nth], seeds)),
            times,
            seeds: start::spread(seeds, image, SEED_CELL),
        }
    }

    fn cells(&self, cell: usize) -> [usize; 2] {
        [self.frames[1].width(), self.frames[1].height()].map(|side| side.div_ceil(cell))
    }

    /// On the first round's cells.
    fn start(&self) -> Lattice<f32, 2> {
        (1..(ROUNDS[0].cell / SEED_CELL).ilog2()).fold(self.seeds.halved(), |motion, _| motion.halved())
    }
}

/// Pixels in the mean interval, at the places of the middle frame. It has a value everywhere, even in gaps.
#[derive(Debug)]
pub struct DenseField {
    /// Both are on cells of [`CELL`].
    pub motion: Lattice<f32, 2>,
    /// From 0 to 1. It is a half where the misfit is as great as an error of 1 px would make it, along the worst line.
    pub confidence: Lattice<f32, 1>,
}

impl DenseField {
    #[inline]
    pub fn at(&self, position: [f32; 2]) -> [f32; 2] {
        self.motion.at_pixel(position, CELL)
    }

    #[inline]
    pub fn confidence_at(&self, position: [f32; 2]) -> f32 {
        self.confidence.at_pixel(position, CELL)[0]
    }
}

/// Also returns whether a GPU did the work, which it leaves to the processor if the frames pass its limits.
pub fn solve(engine: &mut Engine, problem: &Problem) -> Result<(DenseField, bool)> {
    engine.prepare(|| {
        problem
            .frames
            .iter()
            .for_each(|frame| _ = frame.reduced(ROUNDS[0].level))
    });
    let on_host = match &mut engine.backend {
        Backend::Gpu(device, schedule) if gpu::fits(problem, &device.limits) => {
            let (field, spent) = gpu::solve(device, problem, schedule)?;
            engine.timings.add_gpu(Account::Other, &spent);
            return Ok((field, true));
        }
        Backend::Reference => host::solve::<f64>,
        _ => host::solve::<f32>,
    };
    let (started, field) = (Instant::now(), on_host(problem, engine.progress)?);
    engine
        .timings
        .add_host(Account::Other, LABEL, milliseconds_since(started));
    Ok((field, false))
}
