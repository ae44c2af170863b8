//! The spectrum of a square of pixels, and what its phases alone say.

use rustfft::num_complex::Complex32;
use rustfft::{FftDirection, FftPlanner};
use std::f32::consts::PI;
use transpose::transpose;

/// Of length 1, unless the value is zero.
pub fn phase_of(value: Complex32) -> Complex32 {
    value / value.norm_sqr().sqrt().max(f32::MIN_POSITIVE)
}

/// Values on a square whose opposite edges meet: of pixels, or of frequencies in cycles a side.
pub struct Square {
    pub side: usize,
    values: Vec<Complex32>,
}

impl Square {
    fn from_fn(side: usize, value: impl Fn([usize; 2]) -> Complex32) -> Self {
        let mut values = Vec::with_capacity(side * side);
        (0..side).for_each(|y| values.extend((0..side).map(|x| value([x, y]))));
        Self { side, values }
    }

    /// The pixels fade towards the edges, and a missing one counts as zero.
    pub fn spectrum_of(side: usize, pixel: impl Fn([usize; 2]) -> f32) -> Self {
        let fade = |at: usize| (2.0 * (PI * (at as f32 + 0.5) / side as f32).sin().powi(2)).min(1.0);
        let fades = Vec::from_iter((0..side).map(fade));
        let faded = |[x, y]: [usize; 2]| Some(fades[x] * fades[y] * pixel([x, y])).filter(|value| !value.is_nan());
        Self::from_fn(side, |place| faded(place).unwrap_or(0.0).into()).transformed(FftDirection::Forward)
    }

    /// For places within a side of the origin.
    pub fn at(&self, place: [isize; 2]) -> Complex32 {
        let side = self.side as isize;
        let [x, y] = place.map(|at| if at < 0 { at + side } else { at });
        self.values[(y * side + x) as usize]
    }

    /// The same length everywhere that is `wanted`, and zero elsewhere.
    pub fn phases(side: usize, wanted: impl Fn([isize; 2]) -> bool, of: impl Fn([isize; 2]) -> Complex32) -> Self {
        let signed = |at: usize| at as isize - if 2 * at < side { 0 } else { side as isize };
        Self::from_fn(side, |place| match place.map(signed) {
            frequency if wanted(frequency) => phase_of(of(frequency)),
            _ => Complex32::ZERO,
        })
    }

    /// The sum of the waves at each pixel.
    pub fn picture(self) -> Self {
        self.transformed(FftDirection::Inverse)
    }

    /// At each frequency, the sum of the products of the pairs whose frequencies add up to it.
    pub fn sums_of_pairs(self) -> Self {
        let mut picture = self.picture();
        let area = picture.values.len() as f32;
        picture.values.iter_mut().for_each(|value| *value *= *value / area);
        picture.transformed(FftDirection::Forward)
    }

    fn transformed(mut self, direction: FftDirection) -> Self {
        let along_rows = FftPlanner::new().plan_fft(self.side, direction);
        let mut columns = vec![Complex32::ZERO; self.values.len()];
        along_rows.process(&mut self.values);
        transpose(&self.values, &mut columns, self.side, self.side);
        along_rows.process(&mut columns);
        transpose(&columns, &mut self.values, self.side, self.side);
        self
    }
}
