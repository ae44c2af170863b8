//! The blocks of 8 px that a JPEG is compressed in. Their edges do not move, and on smooth cloud are as bold as the scene.
//!
//! They are told from the pixels, since the picture may have been cropped, turned or saved again in another format.

use super::lines::{self, Lines};
use super::raster::Raster;
use rayon::prelude::*;

pub const SIDE: usize = 8;

/// Places along each line: for a first look, and to be sure.
const PLACES_ALONG: [usize; 2] = [32, 256];
/// The steps into every eighth line exceed those into any other eighth by this share. Qualities of 90 give about that.
const EXCESS_SHARE: [f32; 2] = [0.03, 0.1];
/// Or, in a small frame, by so many of their standard errors.
const STANDARD_ERRORS: f32 = 8.0;
/// Fewer blocks than so many each way say too little.
const LEAST_BLOCKS: usize = 3;

pub struct Compression {
    /// The first column and row at which a block begins.
    origin: [usize; 2],
    /// How many whole blocks there are each way.
    counts: [usize; 2],
    /// For each, in row order: the sums of the steps into it, and of those within it.
    steps: Vec<[f32; 2]>,
}

impl Compression {
    /// `None` if no such blocks show.
    pub fn of(pair: [&Raster; 2]) -> Option<Self> {
        if !pair[0].may_be_of_bytes() {
            return None;
        }
        let first_edge = |are_columns: bool| first_edge(pair.map(|frame| Lines { frame, are_columns }));
        let origin = [first_edge(true)?, first_edge(false)?];
        let counts = [
            (pair[0].width() - origin[0]) / SIDE,
            (pair[0].height() - origin[1]) / SIDE,
        ];
        let steps_of = |nth: usize| {
            let corner = [origin[0] + nth % counts[0] * SIDE, origin[1] + nth / counts[0] * SIDE];
            steps_in(pair, corner)
        };
        let steps = (0..counts[0] * counts[1]).into_par_iter().map(steps_of).collect();
        Some(Self { origin, counts, steps })
    }

    /// How many times the steps between the blocks in a box are those within them. NaN where all is flat or missing.
    pub fn boldness(&self, corner: [usize; 2], side: usize) -> f32 {
        let [columns, rows] = [0, 1].map(|axis| {
            let count = side.div_ceil(SIDE).max(LEAST_BLOCKS).min(self.counts[axis]);
            let middle = (corner[axis] + side / 2 + SIDE / 2).saturating_sub(self.origin[axis]);
            let first = (middle.saturating_sub(count * SIDE / 2) / SIDE).min(self.counts[axis] - count);
            first..first + count
        });
        let blocks = rows.flat_map(|row| &self.steps[row * self.counts[0]..][columns.clone()]);
        let [between, within] = blocks.fold([0.0; 2], |sums, own| [sums[0] + own[0], sums[1] + own[1]]);
        between * (SIDE - 1) as f32 / within
    }
}

fn first_edge(pair: [Lines; 2]) -> Option<usize> {
    let [count, length] = pair[0].size();
    if count <= LEAST_BLOCKS * SIDE {
        return None;
    }
    let boldest_eighth = |places: usize, excess: f32| {
        let sums = lines::steps_in_change(pair, places, f32::abs);
        let mean = |first: usize| {
            let own = sums[SIDE + first..].iter().step_by(SIDE);
            own.clone().sum::<f32>() / own.count() as f32
        };
        let mut means: [_; SIDE] = std::array::from_fn(|first| (mean(first), first));
        means.sort_by(|a, b| b.0.total_cmp(&a.0));
        (means[0].0 > (1.0 + excess) * means[1].0).then_some(means[0].1)
    };
    let by_chance = STANDARD_ERRORS / ((count / SIDE * length.min(PLACES_ALONG[1])) as f32).sqrt();
    boldest_eighth(PLACES_ALONG[0], EXCESS_SHARE[0])?;
    boldest_eighth(PLACES_ALONG[1], EXCESS_SHARE[1].max(by_chance))
}

fn steps_in(pair: [&Raster; 2], corner: [usize; 2]) -> [f32; 2] {
    let [left, top] = corner.map(|at| at as isize);
    let mut sums = [0.0; 2];
    for frame in pair {
        for y in top..top + SIDE as isize {
            for x in left..left + SIDE as isize {
                // `max` passes over NaN.
                let step_from = |other: f32| (frame.at(x, y) - other).abs().max(0.0);
                sums[usize::from(x > left)] += step_from(frame.at(x - 1, y));
                sums[usize::from(y > top)] += step_from(frame.at(x, y - 1));
            }
        }
    }
    sums
}
