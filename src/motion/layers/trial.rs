//! One motion that is tried on one box: how well it explains each pixel, and its fit to the pixels that it is given.

use super::Footprint;
use crate::base::eight::{Eight, LANES};
use crate::search::Direction;

/// A pixel is judged with those this near it. Fewer would agree by chance too often.
const RADIUS: usize = 3;
/// The correlation that those must reach, which is about twice what chance gives.
const LEAST_AGREEMENT: f32 = 0.3;
/// Counts against pixels that have no detail in any frame.
const LEAST_STRENGTH: f32 = 0.15;
/// A step is trusted no further than the detail is smooth.
const LONGEST_STEP_PX: f32 = 0.6;
/// A step is lengthened as the frames differ, but not past what this much likeness calls for.
const LEAST_LIKENESS: f32 = 0.3;
const TINY: f32 = 1e-3;

/// The box in the middle frame's detail, with its slopes.
#[derive(Default)]
pub struct Own {
    pub corner: [usize; 2],
    values: Vec<Eight>,
    slopes: Vec<[Eight; 2]>,
    squares: f32,
    /// Room for sums down the columns, with zeros round each row.
    padded: Vec<f32>,
}

impl Own {
    #[inline(always)]
    pub fn load(&mut self, footprint: &Footprint, detail: &[f32], corner: [usize; 2]) {
        let (start, width, half) = (footprint.start(corner), footprint.width(), Eight::all(0.5));
        self.corner = corner;
        footprint.fetch_ahead(detail, start);
        self.values.resize(footprint.runs(), Eight::ZERO);
        self.slopes.resize(footprint.runs(), [Eight::ZERO; 2]);
        self.padded.resize((footprint.runs() + footprint.side + 1) * LANES, 0.0);
        let mut squares = Eight::ZERO;
        let runs = footprint
            .offsets
            .iter()
            .zip(&footprint.inside)
            .zip(self.values.iter_mut().zip(&mut self.slopes));
        for ((offset, &inside), (value, slopes)) in runs {
            let at = start + offset;
            *value = Eight::load(detail, at) * inside;
            squares += *value * *value;
            slopes[0] = (Eight::load(detail, at + 1) - Eight::load(detail, at.saturating_sub(1))) * half;
            slopes[1] =
                (Eight::load(detail, at + width) - Eight::load(detail, at.checked_sub(width).unwrap_or(at))) * half;
        }
        self.squares = squares.sum();
    }

    /// Each value becomes the sum of those within [`RADIUS`] of it in the box.
    #[inline(always)]
    fn sum_around(&mut self, footprint: &Footprint, values: &mut [Eight]) {
        let (side, runs) = (footprint.side, footprint.runs_a_row);
        let place = |y: usize, run: usize| (y * (runs + 1) + run + 1) * LANES;
        for run in 0..runs {
            let mut sum = Eight::ZERO;
            for y in 0..RADIUS.min(side) {
                sum += values[y * runs + run];
            }
            for y in 0..side {
                if y + RADIUS < side {
                    sum += values[(y + RADIUS) * runs + run];
                }
                self.padded[place(y, run)..][..LANES].copy_from_slice(&sum.0);
                if y >= RADIUS {
                    sum = sum - values[(y - RADIUS) * runs + run];
                }
            }
        }
        for y in 0..side {
            for run in 0..runs {
                let (near, mut sum) = (
                    &self.padded[place(y, run) - RADIUS..][..LANES + 2 * RADIUS],
                    Eight::ZERO,
                );
                for shift in 0..2 * RADIUS + 1 {
                    sum += Eight::load(near, shift);
                }
                values[y * runs + run] = sum;
            }
        }
    }
}

#[derive(Default)]
pub struct Trial {
    /// By leg: pixels in its own interval, forward in time.
    pub motions: [[f32; 2]; 2],
    /// The correlation of the whole box, as a mean of the legs.
    pub whole_score: f32,
    /// Of the pixels that it was last fitted to: each leg's correlation, and how sharp their peak is.
    pub scores: [f32; 2],
    pub bends: [f32; 3],
    /// Above zero where it explains the pixels.
    pub fit: Vec<Eight>,
    /// 1 for the pixels that it has been given.
    pub drivers: Vec<Eight>,
    /// By leg, the other frame's detail where the motion leads.
    seen: [Vec<Eight>; 2],
}

impl Trial {
    /// Follows the motions into the other frames. Returns whether they stay in them.
    #[inline(always)]
    pub fn look(&mut self, footprint: &Footprint, own: &Own, others: &[&[f32]]) -> bool {
        self.whole_score = 0.0;
        for (leg, (other, seen)) in others.iter().zip(&mut self.seen).enumerate() {
            let Some(between) = footprint.moved(own.corner, Direction::of(leg, others.len()).turn(self.motions[leg]))
            else {
                return false;
            };
            footprint.fetch_ahead(other, between.start);
            seen.resize(footprint.runs(), Eight::ZERO);
            let [mut products, mut squares] = [Eight::ZERO; 2];
            for (((seen, &offset), &inside), &mine) in seen
                .iter_mut()
                .zip(&footprint.offsets)
                .zip(&footprint.inside)
                .zip(&own.values)
            {
                *seen = between.run(other, offset) * inside;
                products += mine * *seen;

                squares += *seen * *seen;
            }
            self.whole_score += products.sum() / (own.squares * squares.sum() + TINY).sqrt() / others.len() as f32;
        }
        true
    }

    /// Works out [`Self::fit`] from what was last seen.
    #[inline(always)]
    pub fn judge(&mut self, footprint: &Footprint, own: &mut Own, legs: usize) {
        let (share, least) = (Eight::all(LEAST_AGREEMENT / 2.0), Eight::all(2.0 * LEAST_STRENGTH));
        self.fit.clear();
        self.fit.resize(footprint.runs(), Eight::ZERO);
        for seen in &self.seen[..legs] {
            for (((fit, &mine), &seen), &inside) in
                self.fit.iter_mut().zip(&own.values).zip(seen).zip(&footprint.inside)
            {
                *fit += mine * seen - share * (mine * mine + seen * seen + least * inside);
            }
        }
        own.sum_around(footprint, &mut self.fit);
    }

    /// One Gauss-Newton step of each leg, on the drivers.
    #[inline(always)]
    pub fn step(&mut self, own: &Own, legs: usize) {
        let mut sums = [Eight::ZERO; 6];
        for ((&weight, &mine), &[across, down]) in self.drivers.iter().zip(&own.values).zip(&own.slopes) {
            let (x, y) = (weight * across, weight * down);
            sums[0] += x * across;
            sums[1] += y * down;
            sums[2] += x * down;
            sums[3] += x * mine;
            sums[4] += y * mine;
            sums[5] += weight * mine * mine;
        }
        let (xx, yy, xy) = (sums[0].sum() + TINY, sums[1].sum() + TINY, sums[2].sum());
        let (own_x, own_y, own_squares) = (sums[3].sum(), sums[4].sum(), sums[5].sum() + TINY);
        self.bends = [xx / own_squares, yy / own_squares, xy / own_squares];
        for leg in 0..legs {
            let mut sums = [Eight::ZERO; 4];
            for (((&weight, &mine), &[across, down]), &seen) in self
                .drivers
                .iter()
                .zip(&own.values)
                .zip(&own.slopes)
                .zip(&self.seen[leg])
            {
                let theirs = weight * seen;
                sums[0] += theirs * across;
                sums[1] += theirs * down;
                sums[2] += theirs * mine;
                sums[3] += theirs * seen;
            }
            let likeness = sums[2].sum() / own_squares;
            self.scores[leg] = sums[2].sum() / (own_squares * sums[3].sum() + TINY).sqrt();
            let (x, y) = (sums[0].sum() - likeness * own_x, sums[1].sum() - likeness * own_y);
            let scale =
                -Direction::of(leg, legs).sign() / ((xx * yy - xy * xy).max(TINY) * likeness.max(LEAST_LIKENESS));
            self.motions[leg][0] += (scale * (yy * x - xy * y)).clamp(-LONGEST_STEP_PX, LONGEST_STEP_PX);
            self.motions[leg][1] += (scale * (xx * y - xy * x)).clamp(-LONGEST_STEP_PX, LONGEST_STEP_PX);
        }
    }

    /// How many drivers there are, and their centre from the box's first pixel.
    #[inline(always)]
    pub fn centre(&self, footprint: &Footprint) -> (f32, [f32; 2]) {
        let [mut count, mut across, mut down] = [Eight::ZERO; 3];
        for (y, row) in self.drivers.chunks_exact(footprint.runs_a_row).enumerate() {
            for (run, &weight) in row.iter().enumerate() {
                count += weight;
                across += weight * (Eight([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + Eight::all((run * LANES) as f32));
                down += weight * Eight::all(y as f32);
            }
        }
        let count = count.sum();
        (count, [across.sum() / count, down.sum() / count])
    }
}

/// Gives each pixel that has detail to the trial that fits it best, if any does.
#[inline(always)]
pub fn share_out(trials: &mut [Trial], own: &Own) {
    for nth in 0..trials.len() {
        let mut drivers = std::mem::take(&mut trials[nth].drivers);
        for (best, &mine) in drivers.iter_mut().zip(&own.values) {
            *best = mine.with(mine, |mine, _| if mine == 0.0 { f32::MAX } else { 0.0 });
        }
        for (_, rival) in trials.iter().enumerate().filter(|(other, _)| *other != nth) {
            for (best, &fit) in drivers.iter_mut().zip(&rival.fit) {
                *best = best.with(fit, |best, fit| if fit > best { fit } else { best });
            }
        }
        for (best, &fit) in drivers.iter_mut().zip(&trials[nth].fit) {
            *best = best.with(fit, |best, fit| if fit > best { 1.0 } else { 0.0 });
        }
        trials[nth].drivers = drivers;
    }
}
