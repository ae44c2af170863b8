//! How overlapping targets share work, for any box and step.
//!
//! A target is cut into square cells whose side is a multiple of the step, so each cell is also a cell of
//! other targets and is correlated once. What is left over along the right and the bottom makes three more
//! shapes of piece. The pieces of one shape form a lattice with the targets' own spacing.

use super::{Grid, SearchSpec};

/// Bounds the arrays that hold a value for each piece of a target.
pub const MAX_ACROSS: usize = 8;
/// A product goes through device memory, which takes about as long as this many multiply-adds.
const ACCESS_COST: f64 = 24.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cells {
    pub side: usize,
    /// Whole cells along a target's side.
    pub across: usize,
    /// Pixels left over along a target's side.
    pub rest: usize,
    /// Lattice positions from one cell of a target to the next.
    pub pitch: usize,
}

#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub size: [usize; 2],
    /// Where a target's first piece of this shape starts within it.
    pub origin: [usize; 2],
    /// Lattice positions that the last target needs beyond its own.
    pub halo: [usize; 2],
}

impl Cells {
    /// One cell that is the whole target: nothing is shared.
    pub fn whole(spec: &SearchSpec) -> Self {
        Self {
            side: spec.target_box,
            across: 1,
            rest: 0,
            pitch: 0,
        }
    }

    /// The cut with the least work on a GPU, when `room` pieces' products fit in memory.
    pub fn cheapest(spec: &SearchSpec, grid: &Grid, room: usize) -> Self {
        let cost = |cells: &Self| {
            let shapes = cells.shapes().len();
            let block = (room / shapes).isqrt().saturating_sub(cells.halo()) as f64;
            let waste = |count: usize| 1.0 + cells.halo() as f64 / block.min(count as f64).max(1e-9);
            let correlate = (cells.side + cells.rest).pow(2) as f64 + ACCESS_COST * shapes as f64;
            correlate * waste(grid.columns) * waste(grid.rows) + ACCESS_COST * cells.pieces_across().pow(2) as f64
        };
        let cut = |pitch: usize| {
            let side = pitch * spec.step;
            Self {
                side,
                across: spec.target_box / side,
                rest: spec.target_box % side,
                pitch,
            }
        };
        let shared = (1..=spec.target_box / spec.step / 2).map(cut);
        let possible = shared.filter(|cells| cells.pieces_across() <= MAX_ACROSS);
        possible.fold(
            Self::whole(spec),
            |best, cells| if cost(&cells) < cost(&best) { cells } else { best },
        )
    }

    pub fn pieces_across(&self) -> usize {
        self.across + usize::from(self.rest > 0)
    }

    pub fn halo(&self) -> usize {
        (self.across - 1) * self.pitch
    }

    /// Cell, then right strip, bottom strip and corner if pixels are left over.
    pub fn shapes(&self) -> Vec<Shape> {
        let axis = |is_rest: bool| {
            if is_rest {
                (self.rest, self.across * self.side, 0)
            } else {
                (self.side, 0, self.halo())
            }
        };
        let shape = |index: usize| {
            let (x, y) = (axis(index % 2 == 1), axis(index / 2 == 1));
            Shape {
                size: [x.0, y.0],
                origin: [x.1, y.1],
                halo: [x.2, y.2],
            }
        };
        (0..if self.rest > 0 { 4 } else { 1 }).map(shape).collect()
    }
}
