//! How the CPU engine cuts a target into pieces that its neighbours share, chosen by a model of the cost.
//!
//! Each axis is cut by itself. Besides whole steps and a rest, as on the GPU, it can be cut wherever any target begins
//! or ends. Two lengths then alternate, and no pixel is correlated twice, however the step divides the box.

use super::BLOCK_PIXELS;
use super::correlate::Weights;
use crate::search::cells::{MAX_ACROSS, Shape};
use crate::search::{Grid, SearchSpec};
use std::cmp::Reverse;

const MAX_BLOCK_TARGETS: usize = 96;
/// What one thread may keep of products.
const PRODUCT_BYTES: usize = 32 << 20;

/// Measured costs, in multiply-adds. At each offset: of storing a piece's product, and of adding one to a target's.
const STORE_COST: f64 = 21.0;
const TERM_COST: f64 = 5.0;
/// At each searched pixel: of each pixel along a shape's sides, and of each piece in a candidate's norm.
const SIDE_COST: f64 = 5.0;
const NORM_COST: f64 = 15.0;

/// Parts of a target's side that have one length, and lie `pitch` steps apart.
#[derive(Clone, Copy)]
struct Parts {
    origin: usize,
    length: usize,
    count: usize,
    pitch: usize,
}

impl Parts {
    fn new(origin: usize, length: usize, count: usize, pitch: usize) -> Self {
        Self {
            origin,
            length,
            count,
            pitch,
        }
    }

    fn halo(&self) -> usize {
        (self.count - 1) * self.pitch
    }
}

/// Every way to cut one side, starting with not at all.
fn side_cuts(spec: &SearchSpec) -> Vec<Vec<Parts>> {
    let (side, step) = (spec.target_box, spec.step);
    let (steps, rest) = (side / step, side % step);
    let mut cuts = vec![vec![Parts::new(0, side, 1, 0)]];
    for pitch in 1..=steps / 2 {
        let (length, count) = (pitch * step, steps / pitch);
        let cells = Parts::new(0, length, count, pitch);
        cuts.push(vec![cells, Parts::new(count * length, side % length, 1, 0)]);
    }
    if steps > 0 && rest > 0 {
        cuts.push(vec![
            Parts::new(0, rest, steps + 1, 1),
            Parts::new(rest, step - rest, steps, 1),
        ]);
    }
    for cut in &mut cuts {
        cut.retain(|parts| parts.length > 0);
        // Sums are taken about the first piece's mean, and a sliver's may be far from the box's.
        cut.sort_by_key(|parts| Reverse(parts.length));
    }
    cuts.retain(|cut| cut.iter().map(|parts| parts.count).sum::<usize>() <= MAX_ACROSS);
    cuts
}

/// One piece of a target.
#[derive(Debug, Clone, Copy)]
pub struct Piece {
    pub shape: usize,
    /// Lattice positions past the target's own.
    pub lattice: [usize; 2],
    pub area: usize,
}

pub struct Cut {
    /// At most four.
    pub shapes: Vec<Shape>,
    pub pieces: Vec<Piece>,
}

impl Cut {
    pub fn cheapest(spec: &SearchSpec, grid: &Grid) -> Self {
        let sides = side_cuts(spec);
        let cuts = sides
            .iter()
            .flat_map(|across| sides.iter().map(|down| Self::new(across, down)));
        let costed = cuts.map(|cut| (cut.cost(spec, grid), cut));
        costed
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .expect("a side can be left whole")
            .1
    }

    fn new(across: &[Parts], down: &[Parts]) -> Self {
        let (mut shapes, mut pieces) = (Vec::new(), Vec::new());
        for y in down {
            for x in across {
                pieces.extend((0..x.count * y.count).map(|n| Piece {
                    shape: shapes.len(),
                    lattice: [n % x.count * x.pitch, n / x.count * y.pitch],
                    area: x.length * y.length,
                }));
                shapes.push(Shape {
                    size: [x.length, y.length],
                    origin: [x.origin, y.origin],
                    halo: [x.halo(), y.halo()],
                });
            }
        }
        Self { shapes, pieces }
    }

    fn halo(&self, axis: usize) -> usize {
        self.shapes.iter().map(|shape| shape.halo[axis]).fold(0, usize::max)
    }

    /// The lattice rows that one row of targets needs.
    pub fn ring(&self) -> usize {
        self.halo(1) + 1
    }

    pub fn longest_side(&self) -> usize {
        self.shapes.iter().flat_map(|shape| shape.size).fold(0, usize::max)
    }

    /// The most targets across and down in a block.
    pub fn block_size(&self, spec: &SearchSpec) -> [usize; 2] {
        let side = (BLOCK_PIXELS / spec.step).clamp(1, MAX_BLOCK_TARGETS);
        [self.room_across(spec).clamp(1, side), side]
    }

    fn room_across(&self, spec: &SearchSpec) -> usize {
        let room = PRODUCT_BYTES / (size_of::<f32>() * spec.offsets());
        (room / self.shapes.len() / self.ring()).saturating_sub(self.halo(0))
    }

    /// Of one offset of one target.
    pub fn cost(&self, spec: &SearchSpec, grid: &Grid) -> f64 {
        if self.pieces.len() > 1 && self.room_across(spec) == 0 {
            return f64::INFINITY;
        }
        let [columns, rows] = self.block_size(spec);
        let block = [columns.min(grid.columns), rows.min(grid.rows)].map(|targets| targets.max(1) as f64);
        let correlate = |shape: &Shape| {
            let with_seams = |axis: usize| 1.0 + shape.halo[axis] as f64 / block[axis];
            (Weights::of(shape.size).cost() + STORE_COST) * with_seams(0) * with_seams(1)
        };
        let sides: usize = self.shapes.iter().flat_map(|shape| shape.size).sum();
        let pieces = self.pieces.len() as f64;
        let pixels_an_offset = spec.step.pow(2) as f64 / spec.offsets() as f64;
        self.shapes.iter().map(correlate).sum::<f64>()
            + TERM_COST * pieces
            + pixels_an_offset * (SIDE_COST * sides as f64 + NORM_COST * pieces)
    }
}
