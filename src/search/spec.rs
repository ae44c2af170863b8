//! What to search for: everything here changes the answer.

use crate::base::error::{Error, Result};
use crate::geo::Disk;
use crate::image::raster::Raster;
use crate::image::scene::Scene;
use std::ops::RangeInclusive;

pub const TARGET_BOXES: RangeInclusive<usize> = 4..=128;
pub const MAX_SEARCH_BOX: usize = 256;

/// The farthest that any candidate lies from its target.
pub const MAX_OFFSET: usize = MAX_SEARCH_BOX / 2;
const _: () = assert!(
    MAX_OFFSET <= crate::gpu::BORDER,
    "every candidate must lie within a frame's border"
);

/// Any two pixels correlate perfectly, and a handful nearly so.
const LEAST_VALID: usize = 8;

/// Enough for every pixel of a 4 km full disk.
const MAX_TARGETS: usize = 8_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SearchSpec {
    pub target_box: usize,
    pub search_box: usize,
    pub step: usize,
}

impl SearchSpec {
    /// Pixels searched each way.
    pub fn reach(&self) -> usize {
        (self.search_box - self.target_box) / 2
    }

    /// Offsets along one axis.
    pub fn span(&self) -> usize {
        2 * self.reach() + 1
    }

    pub fn offsets(&self) -> usize {
        self.span().pow(2)
    }

    pub fn area(&self) -> usize {
        self.target_box.pow(2)
    }

    /// Side of the square that a target's candidates cover.
    pub fn searched_side(&self) -> usize {
        self.target_box + 2 * self.reach()
    }

    /// From a box's first pixel to its centre.
    pub fn half_box(&self) -> f64 {
        (self.target_box - 1) as f64 / 2.0
    }
}

/// Where the targets start. They are numbered in row order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Grid {
    pub origin: [usize; 2],
    pub columns: usize,
    pub rows: usize,
    pub step: usize,
}

/// A rectangle of targets that an engine works on at one time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Block {
    pub column: usize,
    pub row: usize,
    pub columns: usize,
    pub rows: usize,
}

impl Block {
    pub fn count(&self) -> usize {
        self.columns * self.rows
    }
}

impl Grid {
    /// Every target that fits in a rectangle of pixels.
    pub fn within(spec: &SearchSpec, origin: [usize; 2], [width, height]: [usize; 2]) -> Result<Self> {
        if width.min(height) < spec.target_box {
            return Err(Error::Frames(format!(
                "a target box of {} px does not fit in {width} x {height} px; choose a smaller one",
                spec.target_box
            )));
        }
        let count = |size: usize| (size - spec.target_box) / spec.step + 1;
        let grid = Self {
            origin,
            columns: count(width),
            rows: count(height),
            step: spec.step,
        };
        if grid.count() > MAX_TARGETS {
            return Err(Error::Frames(format!(
                "a step of {} px gives {} targets, past the limit of {MAX_TARGETS}; choose a larger step",
                spec.step,
                grid.count()
            )));
        }
        Ok(grid)
    }

    /// A target centred on every pixel between two corners, as far as it fits in an image that holds at least one.
    pub fn centred_in(spec: &SearchSpec, [a, b]: [[f64; 2]; 2], image: [usize; 2]) -> Self {
        let start = |at: f64, axis: usize| {
            ((at - spec.half_box()).round().max(0.0) as usize).min(image[axis] - spec.target_box)
        };
        let [first, last] = [f64::min, f64::max].map(|end| [0, 1].map(|axis| start(end(a[axis], b[axis]), axis)));
        Self {
            origin: first,
            columns: last[0] - first[0] + 1,
            rows: last[1] - first[1] + 1,
            step: 1,
        }
    }

    pub fn count(&self) -> usize {
        self.columns * self.rows
    }

    #[inline]
    pub fn start(&self, target: usize) -> [usize; 2] {
        [
            self.origin[0] + target % self.columns * self.step,
            self.origin[1] + target / self.columns * self.step,
        ]
    }

    /// The grid's number for the `nth` target of a block.
    pub fn target_in(&self, block: &Block, nth: usize) -> usize {
        (block.row + nth / block.columns) * self.columns + block.column + nth % block.columns
    }

    /// The target whose centre is nearest to a position.
    pub fn nearest(&self, spec: &SearchSpec, position: [f64; 2]) -> usize {
        let place = |axis: usize, count: usize| {
            let first = self.origin[axis] as f64 + spec.half_box();
            (((position[axis] - first) / self.step as f64).round().max(0.0) as usize).min(count - 1)
        };
        place(1, self.rows) * self.columns + place(0, self.columns)
    }

    /// Whether its targets start where another grid's do, or would if that went on.
    pub fn is_on_lattice_of(&self, other: &Self) -> bool {
        (0..2).all(|axis| {
            self.origin[axis]
                .abs_diff(other.origin[axis])
                .is_multiple_of(other.step)
        })
    }

    /// The target that starts nearest to a pixel.
    pub fn nearest_to_corner(&self, corner: [usize; 2]) -> usize {
        let place = |axis: usize, count: usize| {
            ((corner[axis].saturating_sub(self.origin[axis]) + self.step / 2) / self.step).min(count - 1)
        };
        place(1, self.rows) * self.columns + place(0, self.columns)
    }

    /// Visits the other targets in a square `radius` deep, in row order, taking every `spacing`th one.
    #[inline]
    pub fn visit_around(&self, target: usize, radius: usize, spacing: usize, mut visit: impl FnMut(usize)) {
        let (column, row) = (target % self.columns, target / self.columns);
        // A place before the first wraps round to far past the last.
        let place = |own: usize, nth: usize| (own + nth * spacing).wrapping_sub(radius * spacing);
        for down in 0..2 * radius + 1 {
            for across in 0..2 * radius + 1 {
                let (x, y) = (place(column, across), place(row, down));
                if x < self.columns && y < self.rows && [across, down] != [radius; 2] {
                    visit(y * self.columns + x);
                }
            }
        }
    }
}

/// Which way in time a leg looks from the middle frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Backward,
    Forward,
}

impl Direction {
    /// Legs are numbered in time order, and the only one of a pair looks forward.
    pub fn of(leg: usize, legs: usize) -> Self {
        if leg + 1 < legs { Self::Backward } else { Self::Forward }
    }

    pub fn sign(self) -> f32 {
        match self {
            Self::Backward => -1.0,
            Self::Forward => 1.0,
        }
    }

    /// From an offset into the leg's frame to motion forward in time, or the other way. It never gives -0.
    pub fn turn(self, by: [f32; 2]) -> [f32; 2] {
        [self.sign() * by[0] + 0.0, self.sign() * by[1] + 0.0]
    }
}

#[derive(Debug, Clone)]
pub struct Search<'a> {
    /// The frame that the targets come from.
    pub middle: &'a Raster,
    /// The frame searched by each leg, in time order.
    pub others: Vec<&'a Raster>,
    pub spec: SearchSpec,
    pub grid: Grid,
    /// The offset on which each leg's search is centred: a multiple of 4, and with the reach at most
    /// `MAX_OFFSET`. Peaks are reported from there. Only shared cells and register tiles honour it on a GPU.
    pub centres: [[isize; 2]; 2],
    /// Peaks to keep for each target and leg, from 2 to `MAX_CANDIDATES`.
    pub candidates: usize,
    /// The share of a box that must be present in both frames. An [`Engine`](super::Engine) honours less than 1.
    pub min_valid: f64,
    /// Beyond it only whole boxes are scored. Space is an edge and no gap, and the view there is too oblique for winds.
    pub disk: Option<Disk>,
}

impl<'a> Search<'a> {
    pub fn in_scene(scene: &'a Scene, spec: SearchSpec) -> Result<Self> {
        Self::of(&scene.rasters(), spec)
    }

    /// The whole of a pair or a triplet of one size, in time order.
    pub fn of(frames: &[&'a Raster], spec: SearchSpec) -> Result<Self> {
        let grid = Grid::within(&spec, [0, 0], [frames[0].width(), frames[0].height()])?;
        Ok(Self::on_grid(frames, spec, grid))
    }

    pub fn on_grid(frames: &[&'a Raster], spec: SearchSpec, grid: Grid) -> Self {
        let mut others = frames.to_vec();
        let middle = others.remove(frames.len() - 2);
        Self {
            middle,
            others,
            spec,
            grid,
            centres: [[0; 2]; 2],
            candidates: super::USUAL_CANDIDATES,
            min_valid: 1.0,
            disk: None,
        }
    }

    /// The pixels that two boxes must share to be scored.
    pub fn least_valid(&self) -> usize {
        // Keeps a share that is whole on paper from being rounded up.
        let share = self.min_valid * (1.0 - f64::EPSILON);
        ((share * self.spec.area() as f64).ceil() as usize).max(LEAST_VALID)
    }

    /// Whether the target that starts at a pixel must be whole, whatever `min_valid` is.
    pub fn is_near_limb(&self, corner: [isize; 2]) -> bool {
        self.disk
            .is_some_and(|disk| !disk.holds(corner.map(|at| at as f64 + self.spec.half_box())))
    }

    /// Whether any box with a gap could be scored.
    pub fn is_masked(&self) -> bool {
        self.min_valid < 1.0
            && self
                .others
                .iter()
                .chain([&self.middle])
                .any(|frame| frame.gaps().is_some())
    }

    /// The first pixels of a target, and of the area that a leg searches for it.
    pub fn corners(&self, target: usize, leg: usize) -> ([isize; 2], [isize; 2]) {
        let own = self.grid.start(target).map(|at| at as isize);
        (
            own,
            [0, 1].map(|axis| own[axis] + self.centres[leg][axis] - self.spec.reach() as isize),
        )
    }

    /// Turns an offset into the frame that a leg searches into motion forward in time.
    pub fn direction(&self, leg: usize) -> Direction {
        Direction::of(leg, self.others.len())
    }
}
