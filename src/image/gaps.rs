//! Where a frame's missing pixels are, or will be once its marks are left out: coarsely, so that a box can be asked about without reading it.

use rayon::prelude::*;

/// `TILE` is the side of the squares that are counted, in pixels.
#[derive(Debug, Clone)]
pub struct Gaps<const TILE: usize = 8> {
    /// The missing pixels above and to the left of each corner of a tile.
    sums: Vec<u32>,
    /// Corners along a row.
    stride: usize,
    size: [usize; 2],
}

impl<const TILE: usize> Gaps<TILE> {
    /// `pixels` are in row order.
    pub fn of<T: Sync>(size: [usize; 2], pixels: &[T], is_missing: impl Fn(&T) -> bool + Sync) -> Self {
        let [stride, rows] = size.map(|side| side.div_ceil(TILE) + 1);
        let mut sums = vec![0; stride * rows];
        sums[stride..]
            .par_chunks_mut(stride)
            .enumerate()
            .for_each(|(row, sums)| {
                for y in row * TILE..size[1].min((row + 1) * TILE) {
                    for (sum, tile) in sums[1..].iter_mut().zip(pixels[y * size[0]..][..size[0]].chunks(TILE)) {
                        *sum += tile.iter().filter(|pixel| is_missing(pixel)).count() as u32;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pixel_counts_for_the_tiles_that_touch_it_and_no_others() {
        let indices = Vec::from_iter(0..41 * 30);
        let gaps = Gaps::<4>::of([41, 30], &indices, |&index| {
            index == 29 * 41 + 40 || index == 9 * 41 + 5
        });
        assert_eq!(
            [gaps.at_most([7, -5], [20, 8]), gaps.at_least([7, -5], [20, 8])],
            [1, 0]
        );
        assert_eq!([gaps.at_most([8, 0], [31, 23]), gaps.at_most([0, 0], [99, 99])], [0, 2]);
    }
}
