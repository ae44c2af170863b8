//! What can be done to the frames before they are matched. A missing pixel stays missing, and spoils no other.

use super::raster::Raster;
use crate::base::named::{Named, named};
use crate::base::statistics::median;
use rayon::prelude::*;
use std::ops::RangeInclusive;

const MAX_FILTERS: usize = 16;
/// What is left of a flat area after its mean is taken away is under this share of its value, and is only rounding.
const ROUNDING_SHARE: f32 = 1e-6;
/// Texture under this share of the usual is noise, and is not raised to full contrast.
const FAINT_SHARE: f32 = 0.1;

named! {
    pub enum Operation {
        /// Takes away the mean of a square of SIZE px, and with it uneven light
        Highpass = "highpass",
        /// Also divides by the contrast in that square, so that faint and bright parts count alike
        Contrast = "contrast",
        /// Lowers what lies over SIZE standard deviations above the median, so that no bright speck rules a box
        Cap = "cap",
        /// Blurs by a Gaussian of SIZE px, for noise and for particles under 2 px wide
        Smooth = "smooth",
        /// Rain in any units as decibels, with dry at most SIZE dB under the heaviest
        Decibels = "decibels",
        /// Takes away each pixel's least value in the sequence, and with it whatever stays still
        Background = "background",
    }
}

impl Operation {
    /// The usual size and those allowed, if it has one.
    pub fn sizes(self) -> Option<(f64, RangeInclusive<f64>)> {
        match self {
            Self::Highpass | Self::Contrast => Some((15.0, 3.0..=255.0)),
            Self::Cap => Some((2.0, 0.1..=100.0)),
            Self::Smooth => Some((0.5, 0.2..=20.0)),
            Self::Decibels => Some((20.0, 3.0..=100.0)),
            Self::Background => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Filter {
    pub operation: Operation,
    pub size: f64,
}

impl std::fmt::Display for Filter {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.operation.sizes() {
            Some(_) => write!(out, "{}:{}", self.operation.name(), self.size),
            None => write!(out, "{}", self.operation.name()),
        }
    }
}

impl Filter {
    pub fn usual(operation: Operation) -> Self {
        Self {
            operation,
            size: operation.sizes().map_or(0.0, |(usual, _)| usual),
        }
    }

    fn parse(text: &str) -> Result<Self, String> {
        let (name, size) = text
            .split_once(':')
            .map_or((text, None), |(name, size)| (name, Some(size.trim())));
        let spelt = name.trim().to_lowercase().replace(['-', '_'], "");
        let operation = *Operation::OFFERED
            .iter()
            .find(|operation| operation.name() == spelt)
            .ok_or_else(|| {
                format!(
                    "there is no filter named \"{name}\"; use {}",
                    Operation::NAMES.join(", ")
                )
            })?;
        match (size, operation.sizes()) {
            (None, _) => Ok(Self::usual(operation)),
            (Some(_), None) => Err(format!("{spelt} takes no size")),
            (Some(typed), Some((_, allowed))) => match typed.parse() {
                Ok(size) if allowed.contains(&size) => Ok(Self { operation, size }),
                _ => Err(format!(
                    "the size of {spelt} must be from {} to {}, not \"{typed}\"",
                    allowed.start(),
                    allowed.end()
                )),
            },
        }
    }

    /// From `NAME[:SIZE],...`.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, String> {
        let filters: Vec<Self> = text.split(',').map(Self::parse).collect::<Result<_, _>>()?;
        match filters
            .iter()
            .rposition(|filter| filter.operation == Operation::Background)
        {
            _ if filters.len() > MAX_FILTERS => Err(format!("there may be at most {MAX_FILTERS}")),
            Some(1..) => Err("background must come first, since it is found in the frames as they are stored".into()),
            _ => Ok(filters),
        }
    }

    pub fn list_text(filters: &[Self]) -> String {
        filters.iter().map(Self::to_string).collect::<Vec<_>>().join(",")
    }
}

pub fn mapped(frame: &Raster, pixel: impl Fn(usize, f32) -> f32 + Sync) -> Raster {
    let values = frame
        .values()
        .par_iter()
        .enumerate()
        .map(|(nth, &value)| pixel(nth, value));
    Raster::new(frame.width(), frame.height(), values.collect())
}

/// The mean of `value` over the pixels round each that are present, by some weights across and some down.
fn local_means(frame: &Raster, weights: [&[f32]; 2], value: impl Fn(f32) -> f32 + Sync) -> Vec<f32> {
    let (width, [radius, radius_down]) = (frame.width(), weights.map(|weights| weights.len() / 2));
    let mut means = vec![0.0; frame.values().len()];
    means.par_chunks_mut(width).enumerate().for_each(|(y, out)| {
        let mut columns = vec![[0f32; 2]; width + 2 * radius];
        for (down, weight) in weights[1].iter().enumerate() {
            let row = (y + down).checked_sub(radius_down).filter(|&row| row < frame.height());
            for (sum, &pixel) in columns[radius..]
                .iter_mut()
                .zip(row.map_or(&[][..], |row| frame.row(row)))
            {
                let [term, count] = if pixel.is_nan() { [0.0; 2] } else { [value(pixel), 1.0] };
                *sum = [sum[0] + weight * term, sum[1] + weight * count];
            }
        }
        let mut sums = vec![[0f32; 2]; width];
        for (across, weight) in weights[0].iter().enumerate() {
            let terms = columns[across..].as_flattened();
            sums.as_flattened_mut()
                .iter_mut()
                .zip(terms)
                .for_each(|(sum, term)| *sum += weight * term);
        }
        out.iter_mut()
            .zip(sums)
            .for_each(|(mean, [sum, count])| *mean = sum / count);
    });
    means
}

fn square(size: f64) -> Vec<f32> {
    vec![1.0; size as usize | 1]
}

pub fn highpass(frame: &Raster, size: f64) -> Raster {
    let level = frame.level();
    let means = local_means(frame, [&square(size); 2].map(Vec::as_slice), |pixel| pixel - level);
    mapped(frame, |nth, pixel| {
        let rest = pixel - level - means[nth];
        if rest.abs() <= ROUNDING_SHARE * size as f32 * means[nth].abs() {
            0.0
        } else {
            rest
        }
    })
}

/// Over a square round each pixel, in a unit that keeps them in range, which is also returned.
fn mean_squares(detail: &Raster, size: f64) -> (Vec<f32>, f32) {
    let spread = Some(detail.spread()).filter(|&spread| spread > 0.0).unwrap_or(1.0);
    let weights = square(size);
    let means = local_means(detail, [&weights, &weights], |pixel| (pixel / spread).powi(2));
    (means, spread)
}

pub fn local_rms(detail: &Raster, size: f64) -> Raster {
    let (variances, spread) = mean_squares(detail, size);
    mapped(detail, |nth, _| spread * variances[nth].sqrt())
}

pub fn contrast(frame: &Raster, size: f64) -> Raster {
    let detail = highpass(frame, size);
    let (variances, spread) = mean_squares(&detail, size);
    mapped(&detail, |nth, pixel| {
        pixel / spread / (variances[nth] + FAINT_SHARE.powi(2)).sqrt()
    })
}

pub fn cap(frame: &Raster, deviations: f64) -> Raster {
    let sample: Vec<f64> = frame.sample().into_iter().map(f64::from).collect();
    let middle = median(&sample);
    let variance = sample.iter().map(|value| (value - middle).powi(2)).sum::<f64>() / sample.len() as f64;
    let most = if variance > 0.0 {
        (middle + deviations * variance.sqrt()) as f32
    } else {
        f32::INFINITY
    };
    mapped(frame, |_, pixel| if pixel > most { most } else { pixel })
}

fn gaussian(sigma: f64) -> Vec<f32> {
    let radius = (3.0 * sigma).ceil() as i32;
    let weight = |far: i32| match far {
        0 => 1.0,
        _ => (-0.5 * (f64::from(far) / sigma).powi(2)).exp() as f32,
    };
    (-radius..=radius).map(weight).collect()
}

pub fn smooth(frame: &Raster, sigma: f64) -> Raster {
    smooth_by(frame, [sigma; 2])
}

/// By one sigma across and another down. Either may be zero.
pub fn smooth_by(frame: &Raster, sigmas: [f64; 2]) -> Raster {
    let (level, [across, down]) = (frame.level(), sigmas.map(gaussian));
    let means = local_means(frame, [&across, &down], |pixel| pixel - level);
    mapped(
        frame,
        |nth, pixel| if pixel.is_nan() { pixel } else { level + means[nth] },
    )
}

/// Each pixel's lesser value, of those that are present.
pub fn least_of(first: &Raster, second: &Raster) -> Raster {
    mapped(first, |nth, pixel| pixel.min(second.values()[nth]))
}
