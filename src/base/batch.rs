//! Arithmetic on many targets at once, in the widest vectors that the processor has.
//!
//! The work is written for one target. It must have no branch and no call, so it leaves absence to NaN, and takes
//! its functions from [`elementary`](super::elementary).

use rayon::prelude::*;
use std::ops::Range;

pub const BATCH: usize = 32;
/// For one thread at a time. Fewer would not pay for waking it.
const BATCHES_AT_ONCE: usize = 8;

pub type Batch<T> = [T; BATCH];

/// What `work` gives for each place in a batch, as columns. Mark it `#[inline(always)]`, or it is not widened.
#[inline]
pub fn each_lane<T: Copy + Default, const COLUMNS: usize>(work: impl Fn(usize) -> [T; COLUMNS]) -> [Batch<T>; COLUMNS] {
    pulp::Arch::new().dispatch(EachLane(work))
}

/// A closure given straight to `dispatch` is called through a shim, which is compiled for the narrowest vectors.
struct EachLane<Work>(Work);

impl<T: Copy + Default, const COLUMNS: usize, Work: Fn(usize) -> [T; COLUMNS]> pulp::WithSimd for EachLane<Work> {
    type Output = [Batch<T>; COLUMNS];

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Self::Output {
        let mut columns = [[T::default(); BATCH]; COLUMNS];
        for lane in 0..BATCH {
            for (column, value) in columns.iter_mut().zip(self.0(lane)) {
                column[lane] = value;
            }
        }
        columns
    }
}

/// One place of some columns.
#[inline(always)]
pub fn row<T: Copy, const COLUMNS: usize>(columns: &[Batch<T>; COLUMNS], lane: usize) -> [T; COLUMNS] {
    std::array::from_fn(|column| columns[column][lane])
}

/// Some consecutive items. Only the last batch has fewer than it has lanes.
#[derive(Debug, Clone)]
pub struct Items(pub Range<usize>);

impl Items {
    /// The spare lanes repeat the last item.
    #[inline]
    pub fn at(&self, lane: usize) -> usize {
        (self.0.start + lane).min(self.0.end - 1)
    }

    /// From a lane and its item.
    #[inline]
    pub fn map<T>(&self, work: impl Fn(usize, usize) -> T) -> Batch<T> {
        std::array::from_fn(|lane| work(lane, self.at(lane)))
    }

    /// From an item's row.
    #[inline]
    pub fn columns<T: Copy + Default, const COLUMNS: usize>(
        &self,
        row: impl Fn(usize) -> [T; COLUMNS],
    ) -> [Batch<T>; COLUMNS] {
        let mut columns = [[T::default(); BATCH]; COLUMNS];
        for lane in 0..BATCH {
            columns
                .iter_mut()
                .zip(row(self.at(lane)))
                .for_each(|(column, value)| column[lane] = value);
        }
        columns
    }
}

pub fn batches(count: usize) -> impl IndexedParallelIterator<Item = Items> {
    let items = move |nth: usize| Items(nth * BATCH..count.min((nth + 1) * BATCH));
    (0..count.div_ceil(BATCH))
        .into_par_iter()
        .with_min_len(BATCHES_AT_ONCE)
        .map(items)
}

/// Without the spare lanes.
pub fn flattened<T>(batches: Vec<Batch<T>>, count: usize) -> Vec<T> {
    let mut items = batches.into_flattened();
    items.truncate(count);
    items
}
