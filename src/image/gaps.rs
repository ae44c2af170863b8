//! Where a frame's missing pixels are, coarsely, so that a box can be asked about without reading it.

use super::raster::Raster;
use rayon::prelude::*;

const TILE: usize = 8;

#[derive(Debug, Clone)]
pub struct Gaps {
    /// The missing pixels above and to the left of each corner of a tile.
    sums: Vec<u32>,
    /// Corners along a row.
    stride: usize,
    size: [usize; 2],
}

impl Gaps {
    pub fn of(frame: &Raster) -> Self {
        let size = [frame.width(), frame.height()];
        let [stride, rows] = size.map(|side| side.div_ceil(TILE) + 1);
        let mut sums = vec![0; stride * rows];
        sums[stride..]
            .par_chunks_mut(stride)
            .enumerate()
            .for_each(|(row, sums)| {
                for y in row * TILE..size[1].min((row + 1) * TILE) {
                    for (sum, tile) in sums[1..].iter_mut().zip(frame.row(y).chunks(TILE)) {
                        *sum += tile.iter().filter(|value| value.is_nan()).count() as u32;
                    }
                }
                (1..stride).for_each(|column| sums[column] += sums[column - 1]);
            });
        (stride..sums.len()).for_each(|corner| sums[corner] += sums[corner - stride]);
        Self { sums, stride, size }
    }

    /// At least as many as are missing in the part of a rectangle, given by its first and last pixel, that is in the frame.
    pub fn at_most(&self, first: [isize; 2], last: [isize; 2]) -> usize {
        let (start, end) = (self.clipped(first), self.clipped(last.map(|at| at + 1)));
        self.between(start.map(|at| at / TILE), end.map(|at| at.div_ceil(TILE)))
    }

    /// No more than are missing there.
    pub fn at_least(&self, first: [isize; 2], last: [isize; 2]) -> usize {
        let (start, end) = (self.clipped(first), self.clipped(last.map(|at| at + 1)));
        self.between(start.map(|at| at.div_ceil(TILE)), end.map(|at| at / TILE))
    }

    fn clipped(&self, pixel: [isize; 2]) -> [usize; 2] {
        [0, 1].map(|axis| (pixel[axis].max(0) as usize).min(self.size[axis]))
    }

    fn between(&self, [left, top]: [usize; 2], [right, bottom]: [usize; 2]) -> usize {
        if right <= left || bottom <= top {
            return 0;
        }
        let sum = |x: usize, y: usize| self.sums[y * self.stride + x] as usize;
        sum(right, bottom) + sum(left, top) - sum(left, bottom) - sum(right, top)
    }
}
