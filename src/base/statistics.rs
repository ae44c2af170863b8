//! Medians, and whether two sets of times really differ.

use std::fmt;

const RESAMPLES: usize = 1000;
const MIN_SAMPLES: usize = 3;
/// Enough to set the end of a colour scale.
const MAGNITUDES_SAMPLED: usize = 4096;
/// Leaves out the few wild values that would flatten a scale.
const HIGH_PERCENT: usize = 98;
const SETTLED_SHARE: f64 = 0.03;
/// Timestamps can be steady enough to resolve smaller differences, which do not survive a second run.
const LEAST_CLEAR_SHARE: f64 = 0.01;

/// The value below which `share` of them lie. NaN if there are none.
pub fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let Some(last) = sorted.len().checked_sub(1) else {
        return f64::NAN;
    };
    let place = share * last as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    if below == above {
        below
    } else {
        below + place.fract() * (above - below)
    }
}

pub fn median(values: &[f64]) -> f64 {
    quantile(values, 0.5)
}

/// The one of them that has `share` of them below it. `None` if there are none.
pub fn ranked_at(mut values: Vec<f32>, share: f32) -> Option<f32> {
    let place = (share * values.len() as f32) as usize;
    (place < values.len()).then(|| *values.select_nth_unstable_by(place, f32::total_cmp).1)
}

/// The median, or the greater of the two in the middle.
pub fn middle_of(values: Vec<f32>) -> Option<f32> {
    ranked_at(values, 0.5)
}

fn resampled_median(times: &[f64], random: &mut fastrand::Rng) -> f64 {
    let drawn: Vec<f64> = times.iter().map(|_| times[random.usize(..times.len())]).collect();
    median(&drawn)
}

/// The bootstrap's 95 % interval on the median, if there are enough times for one.
pub fn median_interval(times: &[f64]) -> Option<[f64; 2]> {
    let mut random = fastrand::Rng::with_seed(1);
    (times.len() >= MIN_SAMPLES).then(|| {
        let medians: Vec<f64> = (0..RESAMPLES).map(|_| resampled_median(times, &mut random)).collect();
        [0.025, 0.975].map(|share| quantile(&medians, share))
    })
}

/// The magnitude that nearly all of the finite values are under.
pub fn high_magnitude(mut values: Vec<f32>) -> Option<f32> {
    values.retain(|value| value.is_finite());
    if values.len() > 2 * MAGNITUDES_SAMPLED {
        // An odd stride does not keep to a few columns of a grid.
        values = values
            .iter()
            .step_by((values.len() / MAGNITUDES_SAMPLED) | 1)
            .copied()
            .collect();
    }
    let place = values.len().checked_sub(1)? * HIGH_PERCENT / 100;
    // Floats that are not negative are in the order of their bits.
    Some(
        values
            .select_nth_unstable_by_key(place, |value| value.abs().to_bits())
            .1
            .abs(),
    )
}

/// Whether the last two times agree.
pub fn has_settled(times: &[f64]) -> bool {
    times
        .last_chunk()
        .is_some_and(|[before, last]| (before - last).abs() <= SETTLED_SHARE * last)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Comparison {
    TooFewSamples,
    NoClearDifference,
    /// The baseline's median over the candidate's.
    SpeedUp(f64),
}

impl Comparison {
    /// A difference is clear if the bootstrap's 95 % interval on the ratio of medians leaves out 1.
    pub fn of(candidate: &[f64], baseline: &[f64]) -> Self {
        if candidate.len().min(baseline.len()) < MIN_SAMPLES {
            return Self::TooFewSamples;
        }
        let mut random = fastrand::Rng::with_seed(1);
        let mut resampled = |times: &[f64]| resampled_median(times, &mut random);
        let ratios: Vec<f64> = (0..RESAMPLES)
            .map(|_| resampled(baseline) / resampled(candidate))
            .collect();
        let (ratio, interval) = (
            median(baseline) / median(candidate),
            quantile(&ratios, 0.025)..=quantile(&ratios, 0.975),
        );
        if interval.contains(&1.0) || (ratio - 1.0).abs() < LEAST_CLEAR_SHARE {
            Self::NoClearDifference
        } else {
            Self::SpeedUp(ratio)
        }
    }

    pub fn is_faster(self) -> bool {
        matches!(self, Self::SpeedUp(ratio) if ratio > 1.0)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::TooFewSamples => out.pad("too few samples"),
            Self::NoClearDifference => out.pad("no clear difference"),
            Self::SpeedUp(ratio) if ratio > 1.0 => out.pad(&format!("{}x faster", three_figures(ratio))),
            Self::SpeedUp(ratio) => out.pad(&format!("{}x slower", three_figures(1.0 / ratio))),
        }
    }
}

/// To three significant figures, or to the unit if it is larger.
pub fn three_figures(value: f64) -> String {
    let decimals = if value == 0.0 {
        0.0
    } else {
        (2.0 - value.abs().log10().floor()).clamp(0.0, 9.0)
    };
    format!("{value:.*}", decimals as usize)
}
