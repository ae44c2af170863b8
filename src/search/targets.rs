//! Where the targets are: on a grid, or wherever a list puts them. Later stages ask here, and assume neither.

use super::{Grid, Search, SearchSpec};
use crate::base::batch::{BATCH, Batch, Items};
use crate::base::error::{Error, Result};
use crate::base::maybe::Maybe;
use crate::geo::Disk;
use crate::image::raster::Raster;
use std::sync::Arc;

/// The deepest square of neighbours that can be asked for.
pub const MAX_RADIUS: usize = 2;
const MAX_NEIGHBOURS: usize = (2 * MAX_RADIUS + 1).pow(2) - 1;

#[derive(Debug, Clone)]
pub struct Targets {
    pub spec: SearchSpec,
    /// The targets themselves or, if they are listed, the cells by which they find their neighbours.
    pub lattice: Grid,
    /// These two are as in [`Search`].
    pub min_valid: f64,
    pub disk: Option<Disk>,
    listed: Option<Listed>,
}

#[derive(Debug, Clone)]
struct Listed {
    corners: Arc<[[usize; 2]]>,
    /// For each cell of the lattice, the nearest of the targets that lie in it.
    by_cell: Vec<Option<u32>>,
}

/// A target's neighbours, in row order.
pub struct Neighbours {
    targets: [u32; MAX_NEIGHBOURS],
    count: usize,
}

impl Neighbours {
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.targets[..self.count].iter().map(|&target| target as usize)
    }
}

impl Targets {
    pub fn on_grid(spec: SearchSpec, grid: Grid) -> Self {
        Self {
            spec,
            lattice: grid,
            min_valid: 1.0,
            disk: None,
            listed: None,
        }
    }

    /// `corners` are the first pixels of the boxes, in any order.
    pub fn listed(spec: SearchSpec, corners: Arc<[[usize; 2]]>, image: [usize; 2]) -> Result<Self> {
        let is_outside = |corner: &&[usize; 2]| (0..2).any(|axis| corner[axis] + spec.target_box > image[axis]);
        if let Some([x, y]) = corners.iter().find(is_outside) {
            return Err(Error::Frames(format!(
                "the target box at {x}, {y} does not fit in the image"
            )));
        }
        let lattice = Grid::within(&spec, [0, 0], image)?;
        let mut by_cell = vec![None; lattice.count()];
        for (target, corner) in corners.iter().enumerate() {
            let cell = lattice.nearest_to_corner(*corner);
            let start = lattice.start(cell);
            let off_cell = |corner: [usize; 2]| corner[0].abs_diff(start[0]) + corner[1].abs_diff(start[1]);
            if by_cell[cell].is_none_or(|other: u32| off_cell(*corner) < off_cell(corners[other as usize])) {
                by_cell[cell] = Some(target as u32);
            }
        }
        Ok(Self {
            spec,
            lattice,
            min_valid: 1.0,
            disk: None,
            listed: Some(Listed { corners, by_cell }),
        })
    }

    /// `None` if the targets are listed.
    pub fn grid(&self) -> Option<&Grid> {
        self.listed.is_none().then_some(&self.lattice)
    }

    pub fn count(&self) -> usize {
        self.listed
            .as_ref()
            .map_or(self.lattice.count(), |listed| listed.corners.len())
    }

    pub fn bytes(&self) -> usize {
        self.listed.as_ref().map_or(0, |listed| {
            size_of_val(&*listed.corners) + size_of_val(&listed.by_cell[..])
        })
    }

    /// The first pixel of a target's box.
    #[inline]
    pub fn corner(&self, target: usize) -> [usize; 2] {
        match &self.listed {
            Some(listed) => listed.corners[target],
            None => self.lattice.start(target),
        }
    }

    #[inline]
    pub fn centre(&self, target: usize) -> [f64; 2] {
        self.corner(target).map(|start| start as f64 + self.spec.half_box())
    }

    /// The target that stands for a cell of the lattice, as when the map is thinned.
    #[inline]
    pub fn in_cell(&self, cell: usize) -> Option<usize> {
        match &self.listed {
            Some(listed) => listed.by_cell[cell].map(|target| target as usize),
            None => Some(cell),
        }
    }

    /// The target whose centre is nearest to a position.
    pub fn nearest(&self, position: [f64; 2]) -> usize {
        if let Some(grid) = self.grid() {
            return grid.nearest(&self.spec, position);
        }
        let away = |target: usize| {
            (0..2)
                .map(|axis| (self.centre(target)[axis] - position[axis]).powi(2))
                .sum::<f64>()
        };
        (0..self.count())
            .min_by(|&a, &b| away(a).total_cmp(&away(b)))
            .unwrap_or_default()
    }

    /// The other targets in a square `radius` deep. They are about half a box apart however fine the step is,
    /// because nearer ones would share a target's mistakes.
    #[inline]
    pub fn neighbours(&self, target: usize, radius: usize) -> Neighbours {
        self.spaced_around(target, radius, self.spacing())
    }

    /// The targets in a square `radius` deep that are `boxes` whole boxes apart, and so share no pixel.
    pub fn strangers(&self, target: usize, radius: usize, boxes: usize) -> Neighbours {
        self.spaced_around(target, radius, (boxes * self.spec.target_box).div_ceil(self.spec.step))
    }

    #[inline]
    fn spaced_around(&self, target: usize, radius: usize, spacing: usize) -> Neighbours {
        let cell = match &self.listed {
            Some(listed) => self.lattice.nearest_to_corner(listed.corners[target]),
            None => target,
        };

        let mut neighbours = Neighbours {
            targets: [0; MAX_NEIGHBOURS],
            count: 0,
        };
        self.lattice.visit_around(cell, radius, spacing, |cell| {
            if let Some(other) = self.in_cell(cell) {
                neighbours.targets[neighbours.count] = other as u32;
                neighbours.count += 1;
            }
        });
        neighbours
    }

    /// In cells.
    fn spacing(&self) -> usize {
        (self.spec.target_box / 2 / self.spec.step).max(1)
    }

    /// A column's values at each of a batch's `COUNT` [`neighbours`](Self::neighbours), and NaN where there is none.
    pub fn around<const COUNT: usize>(&self, batch: &Items, values: &[Maybe<[f32; 2]>]) -> [[Batch<f32>; 2]; COUNT] {
        let (radius, columns) = (const { (COUNT + 1).isqrt() / 2 }, self.lattice.columns);
        let margin = radius * self.spacing();
        let mut around = [[[f32::NAN; BATCH]; 2]; COUNT];

        // On a grid, a run of targets has runs of neighbours. Only those at the end of a row are then wrong.
        let reach = margin * (columns + 1);
        let corner = batch.0.start.checked_sub(reach);
        let corner = corner.filter(|_| self.listed.is_none() && batch.0.start + BATCH + reach <= values.len());
        if let Some(corner) = corner {
            let (side, spacing) = (2 * radius + 1, self.spacing());
            for (slot, [xs, ys]) in around.iter_mut().enumerate() {
                let place = slot + usize::from(slot >= COUNT / 2);
                let run = &values[corner + (place / side * columns + place % side) * spacing..][..BATCH];
                for lane in 0..BATCH {
                    [xs[lane], ys[lane]] = run[lane].or_nan();
                }
            }
        }
        let first_column = batch.0.start % columns;
        let is_inner = |column: usize| corner.is_some() && column >= margin && column + margin < columns;
        if is_inner(first_column) && is_inner(first_column + BATCH - 1) {
            return around;
        }
        for lane in (0..batch.0.len()).filter(|lane| !is_inner((first_column + lane) % columns)) {
            let neighbours = self.neighbours(batch.at(lane), radius);
            let mut found = neighbours.iter().map(|other| values[other]);
            for [xs, ys] in &mut around {
                [xs[lane], ys[lane]] = found.next().unwrap_or(Maybe::NONE).or_nan();
            }
        }
        around
    }

    /// The search of the whole lattice.
    pub fn search<'a>(&self, frames: &[&'a Raster]) -> Search<'a> {
        Search {
            min_valid: self.min_valid,
            disk: self.disk,
            ..Search::on_grid(frames, self.spec, self.lattice)
        }
    }

    /// Targets with the same answer here can be searched together: on a grid, those in one square of so many.
    pub fn patch_of(&self, target: usize, side: usize) -> [usize; 2] {
        match self.grid() {
            Some(grid) => [target / grid.columns / side, target % grid.columns / side],
            None => [target, 0],
        }
    }

    /// The least grid that holds some targets of one patch.
    pub fn cover(&self, targets: &[usize]) -> Grid {
        let corners = targets.iter().map(|&target| self.corner(target));
        let end = |pick: fn(usize, usize) -> usize| corners.clone().reduce(|a, b| [pick(a[0], b[0]), pick(a[1], b[1])]);
        let (first, last) = (end(usize::min).unwrap_or_default(), end(usize::max).unwrap_or_default());
        let [columns, rows] = [0, 1].map(|axis| (last[axis] - first[axis]) / self.spec.step + 1);
        Grid {
            origin: first,
            columns,
            rows,
            step: self.spec.step,
        }
    }
}
