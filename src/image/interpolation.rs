//! Pictures that were enlarged smoothly, by interpolating between their pixels.
//!
//! They bend most where those pixels lay, at even distances that do not move with the scene, and so lock a match as blocks do.

use super::raster::Raster;
use crate::base::plane::{distance, length};
use crate::base::statistics::middle_of;
use rayon::prelude::*;
use std::f32::consts::TAU;
use std::ops::{Range, RangeInclusive};

/// Of the square at the frames' middle that is looked at, in pixels. It stays in the cache.
const LONGEST_SIDE: usize = 384;
const SHORTEST_SIDE: usize = 96;
/// Smoothness is judged on one row in so many: for a first look, and to be sure.
const ROW_STRIDES: [usize; 2] = [31, 3];
/// The energy of the bends grows at least as this power of their width. Real pictures at their own size give under 1.8.
const LEAST_POWER: f32 = 2.0;
/// Of a second difference, in a change between whole numbers, what their rounding gives at least.
const ROUNDING_ENERGY: f32 = 0.8;
const GLANCED_WIDTH: usize = 3;

/// In pixels. An enlargement of two bends alike at both of its pixels, and a JPEG's blocks are 8 px wide.
const PERIODS: RangeInclusive<f32> = 2.15..=8.6;
const LONGEST_PERIOD: f32 = 7.5;
/// In what has been a good JPEG, the third harmonic is the highest. A frequency so near to it is taken for it.
const JPEG_HARMONIC: f32 = 3.0 / 8.0;
const SAME_FREQUENCY: f32 = 0.008;
const FREQUENCIES_A_CYCLE: f32 = 1024.0;
/// A line's energy is taken against the mean of those so near.
const LEVEL_REACH: usize = 8;
/// The peak is so many times the spectrum's median. Other frames give up to 3.
const PEAK_TIMES: f32 = 5.0;
/// And so many along each axis, as that of waves or of noisy rows is not.
const EACH_WAY_TIMES: f32 = 2.5;
/// It is the slowest with this share of the highest, since the others are its harmonics.
const FUNDAMENTAL_SHARE: f32 = 0.6;
/// The two frames' waves differ by under this share of their sum. Those of a texture that moves with its bends differ by more.
const MOST_APART: f32 = 0.4;
/// Bends move with the scene if some offset, of up to so many pixels, leaves under this share of their energy.
const MOVING_REACH: isize = 24;
const MOVING_LEFT: f32 = 0.1;
const PIXELS_SAMPLED: usize = 150;

/// How many times, to the nearest whole number. One and a half passes for three, since its bends repeat as often.
pub fn enlargement(pair: [&Raster; 2]) -> Option<usize> {
    if !pair[0].may_be_of_bytes() {
        return None;
    }
    let samples = [Sample::of(pair, [1, 0])?, Sample::of(pair, [0, 1])?];
    let are_smooth_over =
        |width: usize, stride: usize| samples.iter().all(|sample| sample.is_smooth_over(width, stride));
    if !are_smooth_over(GLANCED_WIDTH, ROW_STRIDES[0]) {
        return None;
    }
    let frequency = plainest_frequency(&samples).filter(|&frequency| !is_a_jpegs(frequency))?;
    let times = frequency.recip().round() as usize;
    (stay_put(&samples, frequency) && are_smooth_over(times, ROW_STRIDES[1]) && !move_with_the_scene(pair))
        .then_some(times)
}

/// Of the bends in the frames' change, in which still ground has none. Rounding can weaken those of one way.
fn plainest_frequency(samples: &[Sample; 2]) -> Option<f32> {
    let ripples = samples
        .each_ref()
        .map(|sample| sample.ripples(|[first, second]| first - second));
    let steps = (FREQUENCIES_A_CYCLE / PERIODS.end()) as usize..(FREQUENCIES_A_CYCLE / PERIODS.start()) as usize;
    let frequencies = Vec::from_iter(steps.map(|step| step as f32 / FREQUENCIES_A_CYCLE));
    let [across, down] =
        ripples.map(|ripples| Vec::from_iter(waves_in(&ripples, &frequencies).into_iter().map(length)));
    let heights = Vec::from_iter(across.iter().zip(&down).map(|(across, down)| across + down));
    let least = FUNDAMENTAL_SHARE * heights.iter().copied().fold(0.0, f32::max);
    let rise = heights.iter().position(|&height| height > least)?;
    let peak = (rise..heights.len() - 1).find(|&nth| heights[nth + 1] < heights[nth])?;
    let stands_out = |heights: Vec<f32>, times: f32| Some(heights[peak] / times) > middle_of(heights);
    let is_both_ways = stands_out(across, EACH_WAY_TIMES) && stands_out(down, EACH_WAY_TIMES);
    (is_both_ways && stands_out(heights, PEAK_TIMES)).then_some(frequencies[peak])
}

fn is_a_jpegs(frequency: f32) -> bool {
    frequency.recip() > LONGEST_PERIOD || (frequency - JPEG_HARMONIC).abs() < SAME_FREQUENCY
}

fn stay_put(samples: &[Sample; 2], frequency: f32) -> bool {
    let (mut apart, mut together) = (0.0, 0.0);
    for sample in samples {
        let [a, b] = [0, 1].map(|nth| waves_in(&sample.ripples(|bends| bends[nth]), &[frequency])[0]);
        apart += distance(a, b);
        together += length([a[0] + b[0], a[1] + b[1]]);
    }
    apart < MOST_APART * together
}

/// As they do if it moves by whole pixels of its own, or was enlarged before it was moved. A match that locks is then right.
fn move_with_the_scene([first, second]: [&Raster; 2]) -> bool {
    let bend = |frame: &Raster, [x, y]: [isize; 2]| {
        frame.at(x - 1, y) + frame.at(x + 1, y) + frame.at(x, y - 1) + frame.at(x, y + 1) - 4.0 * frame.at(x, y)
    };
    let (count, width) = (first.values().len(), first.width());
    let indices = (0..count).step_by((count / PIXELS_SAMPLED) | 1);
    let sample = Vec::from_iter(indices.map(|index| [index % width, index / width].map(|at| at as isize)));
    let explains = |[across, down]: [isize; 2]| {
        let bends = (sample.iter()).map(|&[x, y]| [bend(first, [x, y]), bend(second, [x + across, y + down])]);
        let present = bends.filter(|[own, met]| !(own - met).is_nan());
        let (left, all) = present.fold((0.0, 0.0), |(left, all), [own, met]| {
            (left + (own - met).powi(2), all + own * own)
        });
        left < MOVING_LEFT * all
    };
    let offsets = -MOVING_REACH..=MOVING_REACH;
    (offsets.clone().into_par_iter()).any(|down| offsets.clone().any(|across| explains([across, down])))
}

/// Their Fourier transform, but for a turn. All the frequencies take each step together, which becomes vector instructions.
fn waves_in(values: &[f32], frequencies: &[f32]) -> Vec<[f32; 2]> {
    let turns = Vec::from_iter(frequencies.iter().map(|frequency| (TAU * frequency).sin_cos()));
    let mut waves = vec![[0.0; 2]; frequencies.len()];
    for value in values {
        for (wave, (sin, cos)) in waves.iter_mut().zip(&turns) {
            *wave = [wave[0] * cos - wave[1] * sin + value, wave[0] * sin + wave[1] * cos];
        }
    }
    waves
}

/// The bends along one axis.
struct Sample<'a> {
    pair: [&'a Raster; 2],
    axis: [usize; 2],
    columns: Range<usize>,
    rows: Range<usize>,
}

impl<'a> Sample<'a> {
    fn of(pair: [&'a Raster; 2], axis: [usize; 2]) -> Option<Self> {
        let middle = |side: usize| {
            let first = (*PERIODS.end() as usize).max(side.saturating_sub(LONGEST_SIDE) / 2);
            (side >= SHORTEST_SIDE).then(|| first..side - first)
        };
        let (columns, rows) = (middle(pair[0].width())?, middle(pair[0].height())?);
        Some(Self {
            pair,
            axis,
            columns,
            rows,
        })
    }

    /// Of both frames, in a row.
    fn bends(&self, y: usize, width: usize) -> impl Iterator<Item = [f32; 2]> {
        let ([across, down], left) = (self.axis.map(|step| step * width), self.columns.start);
        let [first, second] = self.pair.map(|frame| {
            let sides = (frame.row(y - down)[left - across..].iter()).zip(&frame.row(y + down)[left + across..]);
            let own = &frame.row(y)[self.columns.clone()];
            sides.zip(own).map(|((before, after), own)| before + after - 2.0 * own)
        });
        first.zip(second).map(|(first, second)| [first, second])
    }

    /// Whether the frames' change has next to no detail finer than so many pixels.
    fn is_smooth_over(&self, width: usize, stride: usize) -> bool {
        let changes = |width: usize| {
            let bends = (self.rows.clone().step_by(stride)).flat_map(move |y| self.bends(y, width));
            bends
                .map(|[first, second]| first - second)
                .filter(|bend| !bend.is_nan())
        };
        let [fine, wide] = [1, width].map(|width| changes(width).map(|bend| bend * bend).sum::<f32>());
        let are_whole = changes(1).all(|bend| bend.fract() == 0.0);
        let rounded = changes(width).take_while(|_| are_whole).filter(|&bend| bend != 0.0);
        wide > (width as f32).powf(LEAST_POWER) * (fine - ROUNDING_ENERGY * rounded.count() as f32)
    }

    /// For each line across the axis, the share by which the energy of some `part` of its bends exceeds that of the lines round it.
    fn ripples(&self, part: impl Fn([f32; 2]) -> f32) -> Vec<f32> {
        // `max` passes over NaN.
        let row = |y: usize| self.bends(y, 1).map(|bends| part(bends).powi(2).max(0.0));
        let energies = match self.axis {
            [0, _] => Vec::from_iter(self.rows.clone().map(|y| row(y).sum::<f32>())),
            _ => self.rows.clone().fold(vec![0.0; self.columns.len()], |mut sums, y| {
                sums.iter_mut().zip(row(y)).for_each(|(sum, energy)| *sum += energy);
                sums
            }),
        };
        let ripple = |around: &[f32]| {
            let level = around.iter().sum::<f32>() / around.len() as f32;
            if level > 0.0 {
                around[LEVEL_REACH] / level - 1.0
            } else {
                0.0
            }
        };
        energies.windows(2 * LEVEL_REACH + 1).map(ripple).collect()
    }
}
