//! What the values of a radar image mean, and the same rain in decibels whatever its units.

use super::raster::Raster;
use crate::base::statistics::quantile;

/// Of Marshall and Palmer's Z = 200 R^1.6.
const REFLECTIVITY_FACTOR: f64 = 200.0;
const REFLECTIVITY_POWER: f64 = 1.6;
const SECONDS_AN_HOUR: f64 = 3600.0;
const PIXELS_SAMPLED: usize = 300_000;
/// The shares of the wet pixels that lie under the lightest rain that counts, and under the heaviest.
const LIGHT_AND_HEAVY: [f64; 2] = [0.01, 0.99];
/// Dry lies no more than this under the lightest rain, or the cliff at its edge would outweigh the texture within.
const DRY_STEP_DB: f64 = 2.0;
/// Rain rates are skewed: the heaviest is at least so many times the median. Their logarithms are not.
const SKEW_OF_RATES: f64 = 5.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rain {
    /// With the millimetres an hour in one unit.
    Rate(f64),
    /// Millimetres since the frame before.
    Accumulation,
    Reflectivity,
    /// Decibels of millimetres an hour.
    DecibelRate,
}

impl Rain {
    pub fn in_units(units: &str) -> Option<Self> {
        let letters: String = units
            .to_lowercase()
            .chars()
            .filter(|letter| !" ._*^".contains(*letter))
            .collect();
        Some(match letters.as_str() {
            "mm/h" | "mm/hr" | "mm/hour" | "mmh-1" | "mmhr-1" | "kgm-2h-1" => Self::Rate(1.0),
            "mm/day" | "mmday-1" | "mmd-1" => Self::Rate(1.0 / 24.0),
            "mm/s" | "mms-1" | "kgm-2s-1" | "kg/m2/s" => Self::Rate(SECONDS_AN_HOUR),
            "m/s" | "ms-1" => Self::Rate(1000.0 * SECONDS_AN_HOUR),
            "mm" | "kgm-2" | "kg/m2" => Self::Accumulation,
            "dbz" => Self::Reflectivity,
            "dbr" | "db" => Self::DecibelRate,
            _ => return None,
        })
    }

    /// The value that stands for so many millimetres an hour. An accumulation needs the seconds between frames.
    pub fn value_of(self, mm_an_hour: f64, interval_s: Option<f64>) -> Option<f64> {
        match self {
            Self::Rate(unit) => Some(mm_an_hour / unit),
            Self::Accumulation => Some(mm_an_hour * interval_s? / SECONDS_AN_HOUR),
            Self::Reflectivity => Some(10.0 * (REFLECTIVITY_FACTOR * mm_an_hour.powf(REFLECTIVITY_POWER)).log10()),
            Self::DecibelRate => Some(10.0 * mm_an_hour.log10()),
        }
    }
}

/// How some frames become decibels, with one value for all that is dry.
#[derive(Debug, Clone, Copy)]
pub struct Decibels {
    pub is_linear: bool,
    dry: f32,
}

impl Decibels {
    /// Dry is at most `range_db` under the heaviest rain. No rate is fixed, so every unit gives the same picture.
    pub fn of(frames: &[&Raster], rain: Option<Rain>, range_db: f64) -> Self {
        let least = frames
            .iter()
            .filter_map(|frame| Some(frame.range()?.0))
            .fold(f32::INFINITY, f32::min);
        let above = |dry: f32| -> Vec<f64> {
            let sampled = frames.iter().flat_map(|frame| {
                frame
                    .values()
                    .iter()
                    .step_by((frame.values().len() / PIXELS_SAMPLED) | 1)
            });
            sampled
                .filter(|&&value| value > dry)
                .map(|&value| value.into())
                .collect()
        };
        let is_linear = match rain {
            Some(rain) => matches!(rain, Rain::Rate(_) | Rain::Accumulation),
            None => {
                least >= 0.0 && {
                    let wet = above(0.0);
                    quantile(&wet, LIGHT_AND_HEAVY[1]) > SKEW_OF_RATES * quantile(&wet, 0.5)
                }
            }
        };
        let wet = above(if is_linear { 0.0 } else { least });
        let [light, heavy] = LIGHT_AND_HEAVY.map(|share| quantile(&wet, share));
        let dry = match rain {
            _ if wet.is_empty() => {
                if is_linear {
                    0.0
                } else {
                    least.into()
                }
            }
            _ if is_linear => (10.0 * heavy.log10() - range_db).max(10.0 * light.log10() - DRY_STEP_DB),
            Some(Rain::Reflectivity) => {
                (heavy - REFLECTIVITY_POWER * range_db).max(light - REFLECTIVITY_POWER * DRY_STEP_DB)
            }
            Some(_) => (heavy - range_db).max(light - DRY_STEP_DB),
            // A picture's counts are decibels on a scale that is not known.
            None => light - DRY_STEP_DB,
        };
        Self {
            is_linear,
            dry: dry as f32,
        }
    }

    /// Above dry, which is zero. A missing pixel stays missing.
    pub fn above_dry(self, value: f32) -> f32 {
        let decibels = if self.is_linear { 10.0 * value.log10() } else { value };
        if value.is_nan() {
            value
        } else {
            (decibels - self.dry).max(0.0)
        }
    }
}
