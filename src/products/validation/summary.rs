//! The statistics of some pairs, overall and by layer. Those of several scenes add up.

use super::Pair;
use crate::base::plane::{distance, length};
use crate::base::units::Unit;

use serde::{Deserialize, Serialize};

/// High cloud lies above the first of these pressures, and low cloud from the second down, in hPa.
const LAYER_BOUNDS: [f32; 2] = [400.0, 700.0];

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Statistics {
    pub count: usize,
    /// Ours less the reference's.
    speed_bias: Option<f64>,
    mean_vector_difference: Option<f64>,
    rms_vector_difference: Option<f64>,
    mean_reference_speed: Option<f64>,
    /// Of the pairs with a clear best fit: our pressure less that one, in hPa.
    best_fit_count: usize,
    best_fit_pressure_bias: Option<f64>,
    best_fit_pressure_rms: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Layers {
    high: Statistics,
    middle: Statistics,
    low: Statistics,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    #[serde(flatten)]
    pub overall: Statistics,
    layers: Layers,
    units: String,
    /// Changes when the reference's files do.
    pub reference: String,
    /// About the reference, such as the rows that were left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

fn mean(values: impl Iterator<Item = f32>) -> Option<f64> {
    let (count, sum) = values.fold((0u32, 0.0), |(count, sum), value| (count + 1, sum + f64::from(value)));
    (count > 0).then(|| sum / f64::from(count))
}

impl Statistics {
    fn of<'a>(pairs: impl Iterator<Item = &'a Pair> + Clone) -> Self {
        let differences = pairs.clone().map(|pair| distance(pair.ours, pair.theirs));
        let misplaced = pairs.clone().filter_map(|pair| Some(pair.pressure? - pair.best_fit?));
        Self {
            count: pairs.clone().count(),
            speed_bias: mean(pairs.clone().map(|pair| length(pair.ours) - length(pair.theirs))),
            mean_vector_difference: mean(differences.clone()),
            rms_vector_difference: mean(differences.map(|difference| difference * difference)).map(f64::sqrt),
            mean_reference_speed: mean(pairs.map(|pair| length(pair.theirs))),
            best_fit_count: misplaced.clone().count(),
            best_fit_pressure_bias: mean(misplaced.clone()),
            best_fit_pressure_rms: mean(misplaced.map(|hpa| hpa * hpa)).map(f64::sqrt),
        }
    }

    fn joined(self, other: Self) -> Self {
        let pooled = |counts: [usize; 2], value: fn(&Self) -> Option<f64>| {
            let sum: f64 = [self, other]
                .iter()
                .zip(counts)
                .map(|(part, count)| value(part).unwrap_or(0.0) * count as f64)
                .sum();
            (counts != [0; 2]).then(|| sum / (counts[0] + counts[1]) as f64)
        };
        let (all, fitted) = ([self.count, other.count], [self.best_fit_count, other.best_fit_count]);
        Self {
            count: all[0] + all[1],
            speed_bias: pooled(all, |part| part.speed_bias),
            mean_vector_difference: pooled(all, |part| part.mean_vector_difference),
            rms_vector_difference: pooled(all, |part| Some(part.rms_vector_difference?.powi(2))).map(f64::sqrt),
            mean_reference_speed: pooled(all, |part| part.mean_reference_speed),
            best_fit_count: fitted[0] + fitted[1],
            best_fit_pressure_bias: pooled(fitted, |part| part.best_fit_pressure_bias),
            best_fit_pressure_rms: pooled(fitted, |part| Some(part.best_fit_pressure_rms?.powi(2))).map(f64::sqrt),
        }
    }

    fn best_fit_text(&self) -> Option<String> {
        let (bias, rms) = self.best_fit_pressure_bias.zip(self.best_fit_pressure_rms)?;
        Some(format!(
            "{bias:+.0} hPa from the best fit, RMS {rms:.0}, of {}",
            self.best_fit_count
        ))
    }
}

impl Summary {
    pub fn of(pairs: &[Pair], units: &str) -> Self {
        let within = |range: std::ops::Range<f32>| {
            Statistics::of(
                pairs
                    .iter()
                    .filter(|pair| pair.pressure.is_some_and(|hpa| range.contains(&hpa))),
            )
        };
        let [high, low] = LAYER_BOUNDS;
        Self {
            overall: Statistics::of(pairs.iter()),
            layers: Layers {
                high: within(0.0..high),
                middle: within(high..low),
                low: within(low..f32::MAX),
            },
            units: units.into(),
            reference: String::new(),
            warnings: Vec::new(),
        }
    }

    pub fn joined(self, other: Self) -> Self {
        Self {
            overall: self.overall.joined(other.overall),
            layers: Layers {
                high: self.layers.high.joined(other.layers.high),
                middle: self.layers.middle.joined(other.layers.middle),
                low: self.layers.low.joined(other.layers.low),
            },
            ..other
        }
    }

    /// In its own units.
    pub fn plain_rows(&self) -> Vec<(String, String)> {
        self.rows(Unit::plain(if self.units == "px" { "px" } else { "m/s" }))
    }

    pub fn rows(&self, unit: Unit) -> Vec<(String, String)> {
        let (text, all) = (
            |value: Option<f64>| value.map_or("-".into(), |value| unit.text(value)),
            &self.overall,
        );
        let mut rows = vec![
            ("Speed bias".into(), text(all.speed_bias)),
            ("Mean vector difference".into(), text(all.mean_vector_difference)),
            ("RMS vector difference".into(), text(all.rms_vector_difference)),
        ];
        rows.extend(all.best_fit_text().map(|text| ("Pressure".into(), text)));
        let Layers { high, middle, low } = &self.layers;
        for (name, layer) in [("High", high), ("Middle", middle), ("Low", low)]
            .into_iter()
            .filter(|(_, layer)| layer.count > 0)
        {
            let [bias, mean, rms] = [
                layer.speed_bias,
                layer.mean_vector_difference,
                layer.rms_vector_difference,
            ]
            .map(text);
            let fit = layer
                .best_fit_text()
                .map(|text| format!("; {text}"))
                .unwrap_or_default();
            rows.push((
                name.into(),
                format!("{} pairs; bias {bias}, mean {mean}, RMS {rms}{fit}", layer.count),
            ));
        }
        rows
    }
}
