//! The window and water-vapour channels as radiances, in which thin cloud mixes linearly with what lies under it.

use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::image::blur::{DETAIL_RADIUS, detail, smoothest, with_local_mean};
use crate::image::frame::Frame;
use crate::image::scene::Scene;

use rayon::prelude::*;
use std::sync::Arc;

/// The second radiation constant, in micrometre kelvins.
const C2: f64 = 14_387.77;
/// Radiances are multiples of that at this temperature, which keeps their products well inside float32.
const REFERENCE_K: f32 = 250.0;
/// Water vapour's detail is cloud where its mean square is so many times the noise's.
const VEIL_STRENGTH: f32 = 3.0;
const PIXELS_AT_ONCE: usize = 1 << 14;

/// Planck's law at one wavelength.
#[derive(Debug, Clone, Copy)]
pub struct Planck {
    /// The second radiation constant over the wavelength.
    pub kelvins: f32,
    scale: f32,
}

impl Planck {
    pub fn at(micrometres: f64) -> Self {
        let kelvins = (C2 / micrometres) as f32;
        Self {
            kelvins,
            scale: (kelvins / REFERENCE_K).exp_m1(),
        }
    }

    #[inline(always)]
    pub fn radiance(self, kelvin: f32) -> f32 {
        let fading = crate::base::elementary::decay(self.kelvins / kelvin);
        self.scale * fading / (1.0 - fading)
    }

    #[inline]
    pub fn temperature(self, radiance: f32) -> f32 {
        self.kelvins / (1.0 + self.scale / radiance).ln()
    }
}

pub struct Radiances {
    /// Each pair is of the window, and then of water vapour.
    pub channels: [Planck; 2],
    /// Of the middle frame. NaN where a pixel is missing.
    pub levels: [Vec<f32>; 2],
    pub details: [Vec<f32>; 2],
    /// The water-vapour detail of the frame that each leg searches.
    pub others: Vec<Vec<f32>>,
    /// The mean square of that detail where it is only noise.
    pub noise: f32,
    /// For each frame, the pixels over which water vapour shows cloud.
    pub veiled: Vec<Vec<bool>>,
}

impl Radiances {
    /// The water-vapour detail of one of the scene's frames.
    pub fn vapour_detail(&self, frame: usize) -> &[f32] {
        match frame.cmp(&(self.others.len() - 1)) {
            std::cmp::Ordering::Less => &self.others[frame],
            std::cmp::Ordering::Equal => &self.details[1],
            std::cmp::Ordering::Greater => &self.others[frame - 1],
        }
    }

    pub fn of(scene: &Scene, vapour: &[Arc<Frame>], channels: [Planck; 2]) -> Result<Self> {
        const PLANES: usize = 8;
        let (middle, width) = (scene.middle_index(), scene.middle().size()[0]);
        let bytes = PLANES * size_of_val(scene.middle().raster.values());
        let _room = memory::claim(bytes as u64, "the heights of thin cloud").map_err(Error::Frames)?;
        let radiances = |frame: &Frame, channel: Planck| -> Vec<f32> {
            let mut values = frame.raster.values().to_vec();
            values.par_chunks_mut(PIXELS_AT_ONCE).for_each(|some| {
                crate::base::eight::widely(
                    #[inline(always)]
                    || {
                        for value in some {
                            let radiance = channel.radiance(*value);
                            *value = if *value > 0.0 { radiance } else { f32::NAN };
                        }
                    },
                )
            });
            values
        };
        let levels = [
            radiances(scene.middle(), channels[0]),
            radiances(&vapour[middle], channels[1]),
        ];
        let others = (0..vapour.len()).filter(|&nth| nth != middle);
        let details = [0, 1].map(|channel| detail(&levels[channel], width));
        let others = others
            .map(|nth| detail(&radiances(&vapour[nth], channels[1]), width))
            .collect();
        let mut made = Self {
            channels,
            levels,
            details,
            others,
            noise: 0.0,
            veiled: Vec::new(),
        };
        for frame in 0..vapour.len() {
            let strengths = with_local_mean(
                made.vapour_detail(frame),
                width,
                DETAIL_RADIUS,
                |value| value * value,
                |_, mean| mean,
            );
            made.noise = smoothest(
                strengths
                    .iter()
                    .step_by((strengths.len() / PIXELS_AT_ONCE) | 1)
                    .copied(),
            );
            let strengths = strengths.par_iter().with_min_len(PIXELS_AT_ONCE);
            made.veiled.push(
                strengths
                    .map(|&strength| strength > VEIL_STRENGTH * made.noise)
                    .collect(),
            );
        }
        Ok(made)
    }
}
