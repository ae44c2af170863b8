//! How long the transforms are, and how `shaders/match/spectra/` deals their lines to a workgroup.

use super::{Planner, WARP, evenly};

/// A small transform's points are four rows of complex numbers each, and all in one lane's registers.
const MAX_FACTOR: usize = 12;
/// Rows of the target that a lane holds at a time.
const MAX_CHUNK: usize = 24;
/// Quads of sums in a lane. These are all about as fast for each row: fewer load too much, and more leave room for
/// too few lanes.
const TILES: std::ops::RangeInclusive<usize> = 3..=5;
/// A larger workgroup waits longer at its barriers than it gains in busy lanes.
const USUAL_LANES: usize = 128;
/// Four complex numbers.
const SLOT_BYTES: usize = 32;
/// Two tables of complex numbers.
const TURN_BYTES: usize = 16;
/// A share's largest pixel and largest sum. A line's largest pixel is half of it.
pub const MAGNITUDE_BYTES: usize = 8;
/// Complex numbers in a sector of memory. Rows that start on one load faster.
const SECTOR_POINTS: usize = 4;
/// What each point of a small transform adds to the time, as a share.
const FACTOR_COST: f64 = 0.01;
const UNALIGNED_COST: f64 = 0.03;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lines {
    /// Of the number of complex points, which is at least half the searched side.
    pub factors: [usize; 2],
    /// Quads of dy whose sums a lane keeps, and how many such tiles a surface has.
    pub tile: usize,
    pub tiles: usize,
    /// Rows of the target that are taken at a time, and in all.
    pub chunk: usize,
    pub target_rows: usize,
}

fn best_factors(searched_side: usize) -> [usize; 2] {
    let cost = |&[first, second]: &[usize; 2]| {
        let unaligned = f64::from(!first.is_multiple_of(SECTOR_POINTS)) * UNALIGNED_COST;
        let points = (first * second).next_multiple_of(SECTOR_POINTS) as f64;
        points * (1.0 + FACTOR_COST * (first + second) as f64 + unaligned)
    };
    let all = (2..=MAX_FACTOR).flat_map(|first| (2..=MAX_FACTOR).map(move |second| [first, second]));
    let long_enough = all.filter(|[first, second]| 2 * first * second >= searched_side);
    long_enough
        .min_by(|a, b| cost(a).total_cmp(&cost(b)))
        .expect("the largest factors hold the largest search box")
}

impl Lines {
    /// With the tile that wastes the fewest rows, of those that the schedule and the adapter's workgroup memory allow.
    pub(super) fn of(planner: &Planner) -> Self {
        let spec = planner.workload.spec;
        let (quads, chunk) = (spec.span().div_ceil(4), evenly(spec.target_box, MAX_CHUNK));
        let mut lines = Self {
            factors: best_factors(spec.searched_side()),
            tile: 1,
            tiles: quads,
            chunk,
            target_rows: spec.target_box.next_multiple_of(chunk),
        };
        let tallest = lines.room(planner).clamp(1, planner.schedule.tile_rows.div_ceil(4));
        let allowed = TILES.map(|most| evenly(quads, most.min(tallest)));
        lines.tile = allowed.min_by_key(|&tile| quads.next_multiple_of(tile)).unwrap_or(1);
        lines.tiles = quads.div_ceil(lines.tile);
        lines
    }

    pub fn points(&self) -> usize {
        self.factors[0] * self.factors[1]
    }

    fn line_bytes(&self) -> usize {
        SLOT_BYTES * self.factors[0] * (self.factors[1] | 1)
    }

    /// Without the magnitudes.
    pub fn workgroup_bytes(&self, lines: usize) -> usize {
        lines * self.line_bytes() + TURN_BYTES * self.points()
    }

    /// The lines that fit in a workgroup's memory.
    fn room(&self, planner: &Planner) -> usize {
        (planner.limits.workgroup_bytes - self.workgroup_bytes(0)) / (self.line_bytes() + MAGNITUDE_BYTES)
    }

    /// Lines for a workgroup that only transforms: one for each lane's small transform.
    pub(super) fn filling(&self, planner: &Planner, lanes: usize) -> usize {
        (lanes / self.factors[0].max(self.factors[1])).min(self.room(planner))
    }

    /// Tiles that a workgroup of so many lanes takes. Each needs a lane for every point.
    pub(super) fn shares(&self, planner: &Planner, lanes: usize) -> usize {
        (lanes / self.points()).min(self.room(planner) / self.tile)
    }

    /// The fewest lanes of those that leave the least share idle.
    pub(super) fn best_vector_length(&self, planner: &Planner) -> usize {
        let lanes = |shares: usize| (shares * self.points()).next_multiple_of(WARP);
        let each = |&shares: &usize| lanes(shares) as f64 / shares as f64;
        let allowed = 1..=self.shares(planner, USUAL_LANES);
        lanes(allowed.min_by(|a, b| each(a).total_cmp(&each(b))).unwrap_or(1))
    }

    /// The searched rows that one target's lanes read.
    pub fn searched_rows(&self) -> usize {
        4 * self.tile * self.tiles + self.target_rows - 1
    }

    /// Of transforming one row.
    pub fn row_operations(&self) -> f64 {
        (self.points() * (2 * (self.factors[0] + self.factors[1]) + 20)) as f64
    }

    /// A lane's loop turns to transform so many lines.
    pub fn iterations(&self, lines: usize, lanes: usize) -> usize {
        let round = |count: usize, tasks: usize| (lines * tasks).div_ceil(lanes) * (count * (count + 16) + 16);
        let [first, second] = self.factors;
        round(first, second) + round(second, first) + self.points().div_ceil(lanes) + 4
    }
}
