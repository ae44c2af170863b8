//! Some of the pixels of a square, as a bit for each.

use super::square;
use super::window::SIDE;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Places([u32; SIDE]);

impl Places {
    #[inline(always)]
    pub fn of(are_held: &[[bool; SIDE]; SIDE]) -> Self {
        let bits = |row: &[bool; SIDE]| (0..SIDE).fold(0, |bits, x| bits | u32::from(row[x]) << x);
        Self(are_held.each_ref().map(bits))
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|row| row.count_ones() as usize).sum()
    }

    /// From the square's corner.
    pub fn each(self) -> impl Iterator<Item = [isize; 2]> {
        square::places().filter(move |&[x, y]| self.0[y as usize] >> x & 1 == 1)
    }

    pub fn and(self, others: Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] | others.0[y]))
    }

    pub fn within(self, others: Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] & others.0[y]))
    }

    pub fn without(self, others: Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] & !others.0[y]))
    }

    /// With those within `reach` along both axes.
    pub fn widened(self, reach: usize) -> Self {
        let across = self
            .0
            .map(|row| (1..=reach).fold(row, |bits, far| bits | row << far | row >> far));
        let near = |y: usize| &across[y.saturating_sub(reach)..SIDE.min(y + reach + 1)];
        Self(std::array::from_fn(|y| near(y).iter().fold(0, |bits, row| bits | row)))
    }

    /// Those of the joined groups that span at least so many rows or columns.
    pub fn spanning(self, least: usize) -> Self {
        let (mut left, mut long) = (self, Self::default());
        while let Some(y) = left.0.iter().position(|&row| row != 0) {
            let group = left.group_of([left.0[y].trailing_zeros() as usize, y]);
            if group.span() >= least {
                long = long.and(group);
            }
            left = left.without(group);
        }
        long
    }

    fn group_of(self, [x, y]: [usize; 2]) -> Self {
        let mut group = Self::default();
        group.0[y] = 1 << x;
        loop {
            let grown = group.widened(1).within(self);
            if grown == group {
                return group;
            }
            group = grown;
        }
    }

    /// Of a joined group.
    fn span(&self) -> usize {
        let columns = self.0.iter().fold(0, |bits, row| bits | row).count_ones() as usize;
        columns.max(self.0.iter().filter(|&&row| row != 0).count())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slanting_line_is_one_group_and_a_dashed_one_is_several() {
        let places = |is_held: fn(usize, usize) -> bool| {
            Places::of(&std::array::from_fn(|y| std::array::from_fn(|x| is_held(x, y))))
        };
        let (slanting, dashed) = (places(|x, y| x == y + 12), places(|x, y| y == 30 && x % 8 != 0));
        assert!(slanting.and(dashed).spanning(20) == slanting);
        assert_eq!([7, 8].map(|least| dashed.spanning(least).count()), [28, 0]);
        assert_eq!(places(|x, y| [x, y] == [0, 31]).widened(2).count(), 9);
    }
}
