//! An axis: its range, and where its labelled ticks go.

use crate::render::{round_up, short};

/// Past the values, as a share of their range.
const MARGIN: f64 = 0.06;

#[derive(Debug, Clone, Default)]
enum Kind {
    #[default]
    Linear,
    Logarithmic,
    /// At 0, 1, 2 and so on.
    Names(Vec<String>),
}

#[derive(Debug, Clone, Default)]
pub struct Axis {
    pub label: String,
    kind: Kind,
    /// At the left or the bottom, and at the other end. Logarithms, if the axis is.
    ends: [f64; 2],
}

fn extremes(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    let finite = values.filter(|value| value.is_finite());
    finite.fold(None, |ends, value| {
        Some(ends.map_or([value; 2], |[low, high]: [f64; 2]| [low.min(value), high.max(value)]))
    })
}

impl Axis {
    pub fn between(label: impl Into<String>, ends: [f64; 2]) -> Self {
        Self {
            label: label.into(),
            kind: Kind::Linear,
            ends,
        }
    }

    pub fn holding(label: impl Into<String>, values: impl Iterator<Item = f64>) -> Self {
        let [low, high] = extremes(values).unwrap_or([0.0, 1.0]);
        let margin = (MARGIN * (high - low)).max(0.002 * high.abs()).max(1e-12);
        Self::between(label, [low - margin, high + 2.0 * margin])
    }

    pub fn from_zero(label: impl Into<String>, values: impl Iterator<Item = f64>) -> Self {
        let high = extremes(values)
            .map(|[_, high]| high)
            .filter(|&high| high > 0.0)
            .unwrap_or(1.0);
        Self::between(label, [0.0, high * (1.0 + MARGIN)])
    }

    pub fn logarithmic(label: impl Into<String>, values: impl Iterator<Item = f64>) -> Self {
        let [low, high] = extremes(values.map(f64::log10)).unwrap_or([0.0, 1.0]);
        let margin = (MARGIN * (high - low)).max(0.1);
        Self {
            label: label.into(),
            kind: Kind::Logarithmic,
            ends: [low - margin, high + margin],
        }
    }

    pub fn of_names(label: impl Into<String>, names: Vec<String>) -> Self {
        Self {
            label: label.into(),
            ends: [-0.5, names.len().max(1) as f64 - 0.5],
            kind: Kind::Names(names),
        }
    }

    /// With the first name at the top.
    pub fn of_rows(names: Vec<String>) -> Self {
        Self::of_names("", names).reversed(true)
    }

    pub fn reversed(mut self, is_reversed: bool) -> Self {
        if is_reversed {
            self.ends.reverse();
        }
        self
    }

    pub fn names(&self) -> &[String] {
        if let Kind::Names(names) = &self.kind {
            names
        } else {
            &[]
        }
    }

    /// From 0 at the left or the bottom to 1 at the other end.
    pub fn share(&self, value: f64) -> f32 {
        let at = if matches!(self.kind, Kind::Logarithmic) {
            value.max(1e-30).log10()
        } else {
            value
        };
        let share = (at - self.ends[0]) / (self.ends[1] - self.ends[0]);
        // What lies far outside is clipped, and need only point the right way.
        if share.is_nan() {
            0.0
        } else {
            share.clamp(-10.0, 10.0) as f32
        }
    }

    /// At most about so many, unless they are names.
    pub fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let ([low, high], most) = (
            [f64::min, f64::max].map(|end| end(self.ends[0], self.ends[1])),
            most.max(2),
        );
        let even = |low: f64, high: f64| {
            let step: f64 = format!("{:.0e}", round_up(((high - low) / most as f64) as f32))
                .parse()
                .unwrap_or(1.0);
            let decimals = (-step.log10().floor()).max(0.0) as usize;
            let label = move |value: f64| {
                if (1e-5..1e6).contains(&step) {
                    format!("{value:.decimals$}")
                } else {
                    short(value as f32)
                }
            };
            let multiples = ((low / step).ceil() as i64..=(high / step).floor() as i64).take(4 * most);
            multiples
                .map(|n| (n as f64 * step, label(n as f64 * step)))
                .collect::<Vec<_>>()
        };
        match &self.kind {
            Kind::Names(names) => names
                .iter()
                .enumerate()
                .map(|(n, name)| (n as f64, name.clone()))
                .collect(),
            Kind::Linear => even(low, high),
            Kind::Logarithmic if high - low < 0.8 => even(10f64.powf(low), 10f64.powf(high)),
            Kind::Logarithmic => {
                let factors: &[f64] = if 3.0 * (high - low) <= most as f64 {
                    &[1.0, 2.0, 5.0]
                } else {
                    &[1.0]
                };
                let powers =
                    (low.floor() as i32..=high.ceil() as i32).step_by(((high - low) / most as f64).ceil() as usize);
                let values = powers.flat_map(|power| factors.iter().map(move |factor| factor * 10f64.powi(power)));
                values
                    .filter(|value| (low..=high).contains(&value.log10()))
                    .map(|value| (value, short(value as f32)))
                    .collect()
            }
        }
    }
}
