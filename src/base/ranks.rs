//! Quantiles of a few dozen values. Counting in vectors beats sorting them, which mispredicts every other branch.

use super::eight::{Eight, LANES};
use pulp::Simd;

const MOST: usize = 64;

/// Values with weights. The places to spare are infinite.
#[repr(C, align(64))]
pub struct Few {
    values: [f32; MOST],
    weights: [f32; MOST],
    /// For each value, the weight of those that are no greater.
    ranks: [f32; MOST],
    count: usize,
    total: f32,
}

impl Default for Few {
    fn default() -> Self {
        Self {
            values: [f32::INFINITY; MOST],
            weights: [0.0; MOST],
            ranks: [0.0; MOST],
            count: 0,
            total: 0.0,
        }
    }
}

impl Few {
    /// Takes up to [`MOST`] in place of what it held, leaving out those that are not finite.
    #[inline(always)]
    pub fn rank(&mut self, weighted: impl Iterator<Item = (f32, f32)>) {
        let (mut count, mut total) = (0, 0.0);
        self.values = [f32::INFINITY; MOST];
        for (value, weight) in weighted {
            if value.is_finite() {
                (self.values[count], self.weights[count]) = (value, weight);
                (count, total) = (count + 1, total + weight);
            }
        }
        (self.count, self.total) = (count, total);
        pulp::Arch::new().dispatch(Counting(self));
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The least value that, with those under it, weighs more than a share of all. Infinite if there are none.
    #[inline(always)]
    pub fn quantile(&self, share: f32) -> f32 {
        let (needed, mut least) = (share * self.total, Eight::all(f32::INFINITY));
        let runs = self.values.as_chunks().0.iter().zip(self.ranks.as_chunks().0);
        for (&values, &ranks) in runs.take(self.count.div_ceil(LANES)) {
            let enough = Eight(values).with(
                Eight(ranks),
                |value, rank| if rank > needed { value } else { f32::INFINITY },
            );
            least = least.with(enough, |least, value| if value < least { value } else { least });
        }
        least.least()
    }
}

struct Counting<'a>(&'a mut Few);

impl pulp::WithSimd for Counting<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Few {
            values,
            weights,
            ranks,
            count,
            ..
        } = self.0;
        let vectors = S::as_mut_simd_f32s(ranks).0.iter_mut().zip(S::as_simd_f32s(values).0);
        for (ranks, &own) in vectors.take(count.div_ceil(S::F32_LANES)) {
            // Several running sums, so that none waits for its last addition.
            let mut sums = [simd.splat_f32s(0.0); 4];
            let fours = values.as_chunks::<4>().0.iter().zip(weights.as_chunks::<4>().0);
            for (others, weights) in fours.take(count.div_ceil(4)) {
                for nth in 0..4 {
                    let counts = simd.less_than_or_equal_f32s(simd.splat_f32s(others[nth]), own);
                    sums[nth] = simd.select_f32s(
                        counts,
                        simd.add_f32s(sums[nth], simd.splat_f32s(weights[nth])),
                        sums[nth],
                    );
                }
            }
            *ranks = simd.add_f32s(simd.add_f32s(sums[0], sums[1]), simd.add_f32s(sums[2], sums[3]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counting_gives_what_sorting_does() {
        let (mut random, mut few) = (fastrand::Rng::with_seed(1), Few::default());
        for count in 1..60 {
            let mut values: Vec<f32> = (0..count).map(|_| f32::from(random.i8(-20..20))).collect();
            few.rank(values.iter().chain(&[f32::NAN]).map(|&value| (value, 1.0)));
            values.sort_by(f32::total_cmp);
            for share in [0.0, 0.1, 0.25, 0.5, 0.9] {
                assert_eq!(few.quantile(share), values[(share * count as f32) as usize]);
            }
        }
        few.rank([(1.0, 1.0), (2.0, 1.0), (3.0, 5.0)].into_iter());
        assert_eq!(few.quantile(0.5), 3.0);
    }
}
