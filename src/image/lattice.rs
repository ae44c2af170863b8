//! A few numbers for each cell of a regular grid. The cells at its edge stand for all those beyond it.

use crate::base::real::Real;
use rayon::prelude::*;

/// A Gaussian whose standard deviation is one cell.
const BINOMIAL: [f32; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];
const CELLS_PER_TASK: usize = 1 << 14;

#[derive(Debug, Clone)]
pub struct Lattice<T, const N: usize> {
    pub size: [usize; 2],
    /// In row order.
    pub cells: Vec<[T; N]>,
}

impl<T: Real, const N: usize> Lattice<T, N> {
    pub fn zeros(size: [usize; 2]) -> Self {
        // Fresh memory is slow to touch, so every core does some.
        let zeros = rayon::iter::repeat_n([T::zero(); N], size[0] * size[1]);
        Self {
            size,
            cells: zeros.with_min_len(CELLS_PER_TASK).collect(),
        }
    }

    fn rows_mut(&mut self) -> impl IndexedParallelIterator<Item = (usize, &mut [[T; N]])> {
        let width = self.size[0];
        self.cells
            .par_chunks_mut(width)
            .with_min_len(CELLS_PER_TASK.div_ceil(width))
            .enumerate()
    }

    pub fn from_fn(size: [usize; 2], cell: impl Fn([usize; 2]) -> [T; N] + Sync) -> Self {
        let mut made = Self::zeros(size);
        made.rows_mut().for_each(|(y, row)| {
            row.iter_mut().enumerate().for_each(|(x, value)| *value = cell([x, y]));
        });
        made
    }

    #[inline(always)]
    pub fn get(&self, [x, y]: [usize; 2]) -> [T; N] {
        self.cells[y * self.size[0] + x]
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[[T; N]] {
        &self.cells[y * self.size[0]..][..self.size[0]]
    }

    #[inline(always)]
    fn nearest(&self, x: isize, y: isize) -> [T; N] {
        let within = |at: isize, side: usize| (at.max(0) as usize).min(side - 1);
        self.get([within(x, self.size[0]), within(y, self.size[1])])
    }

    /// The cell so far from another.
    #[inline(always)]
    pub fn beside(&self, [x, y]: [usize; 2], [right, down]: [isize; 2]) -> [T; N] {
        self.nearest(x as isize + right, y as isize + down)
    }

    /// At a position counted in cells, by straight lines.
    #[inline(always)]
    pub fn between(&self, [x, y]: [T; 2]) -> [T; N] {
        let ((left, across), (top, down)) = (x.split(), y.split());
        let along = |row: isize| mixed(self.nearest(left, row), self.nearest(left + 1, row), across);
        mixed(along(top), along(top + 1), down)
    }

    /// At a position in an image that it covers with cells of so many pixels.
    #[inline(always)]
    pub fn at_pixel(&self, [x, y]: [T; 2], cell: usize) -> [T; N] {
        let (half, share) = (T::of(0.5), T::of(1.0 / cell as f32));
        self.between([(x + half) * share - half, (y + half) * share - half])
    }

    /// [`Self::at_pixel`] along a row of an image whose cells are two pixels wide.
    pub fn doubled_row(&self, y: usize, out: &mut [[T; N]]) {
        let (far_share, last) = (T::of(0.25), self.size[0] - 1);
        let beyond = if y.is_multiple_of(2) {
            (y / 2).saturating_sub(1)
        } else {
            (y / 2 + 1).min(self.size[1] - 1)
        };
        let (near, far) = (self.row(y / 2), self.row(beyond));
        let at = |x: usize| mixed(near[x], far[x], far_share);
        let (mut before, mut own) = (at(0), at(0));
        for (x, pair) in out.chunks_mut(2).enumerate() {
            let after = at((x + 1).min(last));
            for (out, other) in pair.iter_mut().zip([before, after]) {
                *out = mixed(own, other, far_share);
            }
            (before, own) = (own, after);
        }
    }

    /// At a position counted in cells, by Catmull-Rom curves.
    pub fn curved(&self, [x, y]: [T; 2]) -> [T; N] {
        let ((left, across), (top, down)) = (x.split(), y.split());
        let mut sum = [T::zero(); N];
        for (row, of_row) in (top - 1..).zip(catmull_rom(down)) {
            for (column, of_column) in (left - 1..).zip(catmull_rom(across)) {
                let cell = self.nearest(column, row);
                (0..N).for_each(|n| sum[n] = sum[n] + of_row * of_column * cell[n]);
            }
        }
        sum
    }

    /// With cells twice as wide, each the mean of four.
    pub fn halved(&self) -> Self {
        let centre = |at: usize| T::of(2.0 * at as f32 + 0.5);
        Self::from_fn(self.size.map(|side| side.div_ceil(2)), |[x, y]| {
            self.between([centre(x), centre(y)])
        })
    }

    /// With cells half as wide.
    pub fn doubled(&self, size: [usize; 2]) -> Self {
        let mut made = Self::zeros(size);
        made.rows_mut().for_each(|(y, row)| self.doubled_row(y, row));
        made
    }

    pub fn blurred(&self) -> Self {
        let ([width, height], radius) = (self.size, BINOMIAL.len() / 2);
        let add = |sums: &mut [[T; N]], cells: &[[T; N]], weight: f32| {
            for (sum, &value) in sums.as_flattened_mut().iter_mut().zip(cells.as_flattened()) {
                *sum = *sum + T::of(weight) * value;
            }
        };
        let mut made = Self::zeros(self.size);
        made.rows_mut().for_each_init(Vec::new, |columns, (y, out)| {
            columns.clear();
            columns.resize(width + 2 * radius, [T::zero(); N]);
            for (down, weight) in BINOMIAL.into_iter().enumerate() {
                let row = (y + down).saturating_sub(radius).min(height - 1);
                add(&mut columns[radius..], self.row(row), weight);
            }
            let (first, last) = (columns[radius], columns[radius + width - 1]);
            columns[..radius].fill(first);
            columns[radius + width..].fill(last);
            for (across, weight) in BINOMIAL.into_iter().enumerate() {
                add(out, &columns[across..], weight);
            }
        });
        made
    }

    pub fn converted<U: Real>(&self) -> Lattice<U, N> {
        Lattice::from_fn(self.size, |cell| self.get(cell).map(|value| U::of(value.narrowed())))
    }
}

impl Lattice<f32, 3> {
    /// From weighted sums of a vector and then the weights, the vector in every cell. One with no weight takes it from
    /// the nearest that have some, and with no weight anywhere it is zero.
    pub fn filled(&self) -> Lattice<f32, 2> {
        /// So slight that any weight of a cell's own outweighs it.
        const FROM_AFAR: f32 = 1e-3;
        let afar = match self.size {
            [1, 1] => Lattice::zeros(self.size),
            _ => {
                let mut coarser = self.halved().blurred();
                coarser.cells.as_flattened_mut().iter_mut().for_each(|sum| *sum *= 4.0);
                coarser.filled().doubled(self.size)
            }
        };
        Lattice::from_fn(self.size, |cell| {
            let ([x, y, weight], [far_x, far_y]) = (self.get(cell), afar.get(cell));
            [x + FROM_AFAR * far_x, y + FROM_AFAR * far_y].map(|sum| sum / (weight + FROM_AFAR))
        })
    }
}

#[inline(always)]
fn mixed<T: Real, const N: usize>(mut first: [T; N], second: [T; N], share: T) -> [T; N] {
    for n in 0..N {
        first[n] = first[n] + (second[n] - first[n]) * share;
    }
    first
}

/// The weights of four values, for a place so far from the second towards the third.
#[inline(always)]
pub fn catmull_rom<T: Real>(share: T) -> [T; 4] {
    let (squared, of) = (share * share, T::of);
    [
        share * (share * (of(1.0) - of(0.5) * share) - of(0.5)),
        of(1.0) + squared * (of(1.5) * share - of(2.5)),
        share * (of(0.5) + share * (of(2.0) - of(1.5) * share)),
        squared * of(0.5) * (share - of(1.0)),
    ]
}
