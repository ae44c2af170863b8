//! Roughly where a set of pixels lies, kept so that any box can be asked about at once.

use rayon::prelude::*;

/// The side of a cell, in pixels.
const CELL: usize = 4;

pub struct Whereabouts {
    /// For each corner of a cell: the cells above and to the left of it that hold any of the pixels.
    counts: Vec<Vec<u32>>,
}

impl Whereabouts {
    /// Of the pixels of a frame for whose index `is_in` holds.
    pub fn of([width, height]: [usize; 2], is_in: impl Fn(usize) -> bool + Sync) -> Self {
        let columns = width.div_ceil(CELL);
        let along_row = |row: usize| {
            let mut counts = vec![0; columns + 1];
            for y in row.saturating_sub(1) * CELL..height.min(row * CELL) {
                (0..width)
                    .filter(|x| is_in(y * width + x))
                    .for_each(|x| counts[x / CELL + 1] = 1);
            }
            (0..columns).for_each(|column| counts[column + 1] += counts[column]);
            counts
        };
        let mut counts: Vec<_> = (0..=height.div_ceil(CELL)).into_par_iter().map(along_row).collect();
        for row in 1..counts.len() {
            (0..=columns).for_each(|column| counts[row][column] += counts[row - 1][column]);
        }
        Self { counts }
    }

    /// Whether any lies in a square or within `margin` of it, give or take a cell.
    pub fn reach(&self, corner: [usize; 2], side: usize, margin: usize) -> bool {
        let cells = [self.counts[0].len() - 1, self.counts.len() - 1];
        let [left, top] = corner.map(|at| at.saturating_sub(margin) / CELL);
        let [right, bottom] = [0, 1].map(|axis| (corner[axis] + side + margin).div_ceil(CELL).min(cells[axis]));
        let above = |row: usize| self.counts[row][right] - self.counts[row][left];
        above(bottom) > above(top)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pixel_is_reached_from_the_squares_round_it_and_no_others() {
        let found = Whereabouts::of([41, 30], |index| index == 29 * 41 + 40 || index == 9 * 41 + 5);
        assert!(found.reach([4, 8], 4, 0) && found.reach([33, 22], 8, 0) && found.reach([12, 0], 4, 5));
        assert!(!found.reach([8, 0], 24, 0) && !found.reach([0, 12], 16, 0) && !found.reach([12, 0], 4, 4));
    }
}
