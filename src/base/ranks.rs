//! Quantiles of a few dozen values. Counting in vectors beats sorting them, which mispredicts every other branch.

use super::eight::{Eight, LANES};

/// Values with weights, in whole runs. The lanes to spare are infinite, and weigh nothing.
#[derive(Default)]
pub struct Few {
    values: Vec<Eight>,
    weights: Vec<Eight>,
    /// For each value, the weight of those that are no greater.
    ranks: Vec<Eight>,
    count: usize,
    total: f32,
}

impl Few {
    /// Takes these in place of what it held, leaving out those that are not finite.
    #[inline(always)]
    pub fn rank(&mut self, weighted: impl Iterator<Item = (f32, f32)>) {
        self.values.clear();
        self.weights.clear();
        (self.count, self.total) = (0, 0.0);
        for (value, weight) in weighted.filter(|(value, _)| value.is_finite()) {
            let (run, lane) = (self.count / LANES, self.count % LANES);
            if lane == 0 {
                self.values.push(Eight::all(f32::INFINITY));
                self.weights.push(Eight::ZERO);
            }
            (self.values[run].0[lane], self.weights[run].0[lane]) = (value, weight);
            (self.count, self.total) = (self.count + 1, self.total + weight);
        }
        self.ranks.clear();
        self.ranks.resize(self.values.len(), Eight::ZERO);
        for (values, weights) in self.values.iter().zip(&self.weights) {
            for (rank, own) in self.ranks.iter_mut().zip(&self.values) {
                let mut sum = *rank;
                for lane in 0..LANES {
                    let weight = weights.0[lane];
                    sum += own.with(
                        Eight::all(values.0[lane]),
                        |own, other| if other <= own { weight } else { 0.0 },
                    );
                }
                *rank = sum;
            }
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The least value that, with those under it, weighs more than a share of all. Infinite if there are none.
    #[inline(always)]
    pub fn quantile(&self, share: f32) -> f32 {
        let (needed, mut least) = (share * self.total, Eight::all(f32::INFINITY));
        for (values, &ranks) in self.values.iter().zip(&self.ranks) {
            let enough = values.with(ranks, |value, rank| if rank > needed { value } else { f32::INFINITY });
            least = least.with(enough, |least, value| if value < least { value } else { least });
        }
        least.least()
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
