//! The even spacing of something along a row, which need not be a whole number of pixels.

use crate::base::statistics::middle_of;
use rustfft::FftPlanner;
use rustfft::num_complex::Complex32;
use std::f32::consts::TAU;
use std::ops::RangeInclusive;

/// The row is padded to so many times its length, so that a beat keeps in step with it from end to end.
const PADDING: usize = 16;

pub struct Beat {
    pub period: f64,
    /// A place at which it peaks.
    first: f64,
    /// The sum of the row's values, each weighed from 1 at a peak to -1 between two.
    pub sum: f32,
    /// That, against the usual one of the other periods.
    pub clearness: f32,
}

impl Beat {
    /// The strongest among some periods, of 2 px or more.
    pub fn of(row: &[f32], periods: RangeInclusive<f64>) -> Option<Self> {
        let length = (PADDING * row.len()).next_power_of_two();
        let mut waves = Vec::from_iter(row.iter().map(Complex32::from));
        waves.resize(length, Complex32::ZERO);
        FftPlanner::new().plan_fft_forward(length).process(&mut waves);
        let [lowest, highest] = [periods.end(), periods.start()].map(|period| (length as f64 / period) as usize);
        let size = |cycles: usize| waves[cycles].norm();
        let cycles = (lowest.max(1)..=highest).max_by(|&a, &b| size(a).total_cmp(&size(b)))?;
        let period = length as f64 / cycles as f64;
        Some(Self {
            period,
            first: f64::from(-waves[cycles].arg() / TAU) * period,
            sum: size(cycles),
            clearness: size(cycles) / middle_of((lowest..=highest).map(size).collect())?,
        })
    }

    /// The number of the peak that is nearest to a place.
    pub fn nearest(&self, place: usize) -> isize {
        ((place as f64 - self.first) / self.period).round() as isize
    }

    pub fn place_of(&self, peak: isize) -> f64 {
        self.first + peak as f64 * self.period
    }

    /// From 1, if the row is level but for narrow peaks, to -1 if it is level but for narrow dips.
    pub fn sharpness(&self, row: &[f32]) -> f32 {
        let weight = |place: usize| (2.0 * TAU * ((place as f64 - self.first) / self.period).fract() as f32).cos();
        (row.iter().enumerate())
            .map(|(place, value)| value * weight(place))
            .sum::<f32>()
            / self.sum
    }
}
