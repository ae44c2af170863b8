//! Some of a result's targets, chosen by place, status or value, and their statistics.

use crate::base::named::named;
use crate::base::plane::length;
use crate::base::statistics::{high_magnitude, three_figures};
use crate::base::units::Unit;
use crate::image::mask::Ring;
use crate::pipeline::Tracking;
use crate::winds::{Rows, Status, blows_from};

const BINS: usize = 40;

named! {
    pub enum Quantity {
        Speed = "Speed",
        Direction = "Direction",
        Score = "Score",
        PeakRatio = "Peak ratio",
        LegDifference = "Leg difference",
        Quality = "Quality index",
        Pressure = "Pressure",
    }
}

impl Quantity {
    fn of(self, rows: &Rows, target: usize) -> Option<f32> {
        match self {
            Self::Speed => rows.winds.speed_or_pixels(target),
            Self::Direction => rows.wind(target).map(blows_from),
            Self::Score => rows.legs.score(target),
            Self::PeakRatio => rows.legs.peak_ratio(target),
            Self::LegDifference => rows.winds.consistencies[target].leg_difference.get(),
            Self::Quality => rows.quality_index(target),
            Self::Pressure => rows.pressure(target),
        }
    }

    pub fn applies_to(self, tracking: &Tracking) -> bool {
        let (has_winds, is_triplet) = (tracking.scales().has_winds(), tracking.scene.frames.len() == 3);
        match self {
            Self::Speed | Self::Score | Self::PeakRatio => true,
            Self::Direction => has_winds,
            Self::LegDifference => is_triplet,
            Self::Quality => has_winds && is_triplet,
            Self::Pressure => tracking.scene.middle().metadata.is_kelvin(),
        }
    }

    fn unit(self, tracking: &Tracking) -> Unit {
        match self {
            Self::Speed => tracking.speed_unit(),
            Self::Direction => Unit::plain("degrees from"),
            Self::LegDifference => Unit::plain("px"),
            Self::Pressure => Unit::plain("hPa"),
            Self::Score | Self::PeakRatio | Self::Quality => Unit::plain(""),
        }
    }
}

pub struct Histogram {
    quantity: Quantity,
    unit: Unit,
    pub label: String,
    pub range: [f32; 2],
    /// Of the accepted and of the rejected, in each bin.
    pub counts: [[usize; 2]; BINS],
    pub has_more_beyond: bool,
}

impl Histogram {
    pub fn of(tracking: &Tracking, quantity: Quantity) -> Self {
        let (rows, unit) = (tracking.rows(), quantity.unit(tracking));
        let values = || {
            rows.all()
                .filter_map(|target| Some((target, quantity.of(&rows, target)? * unit.per_base as f32)))
        };
        let [low, highest] =
            [f32::min, f32::max].map(|end| values().map(|(_, value)| value).reduce(end).unwrap_or(0.0));
        // A few wild values would squeeze all the others into one bar.
        let most = high_magnitude(values().map(|(_, value)| value - low).collect()).unwrap_or(0.0);
        let high = highest.min(low + 1.5 * most).max(low + 1e-3 * low.abs().max(1e-3));
        let name = crate::base::named::Named::name(quantity);
        let label = if unit.name.is_empty() {
            name.into()
        } else {
            format!("{name}, {}", unit.name)
        };
        let mut histogram = Self {
            quantity,
            unit,
            label,
            range: [low, high],
            counts: [[0; 2]; BINS],
            has_more_beyond: highest > high,
        };
        for (target, value) in values() {
            histogram.counts[histogram.bin_of(value)][usize::from(!rows.is_ok(target))] += 1;
        }
        histogram
    }

    fn bin_of(&self, value: f32) -> usize {
        (((value - self.range[0]) / (self.range[1] - self.range[0]) * BINS as f32) as usize).min(BINS - 1)
    }

    pub fn edges(&self, bin: usize) -> [f32; 2] {
        [bin, bin + 1].map(|edge| self.range[0] + (self.range[1] - self.range[0]) * edge as f32 / BINS as f32)
    }

    pub fn selection(&self, bin: usize) -> Selection {
        let [low, high] = self.edges(bin).map(|edge| edge / self.unit.per_base as f32);
        let [low, high] = [
            if bin == 0 { f32::NEG_INFINITY } else { low },
            if bin + 1 == BINS { f32::INFINITY } else { high },
        ];
        let [from, to] = self.edges(bin).map(|edge| three_figures(edge.into()));
        let name = format!(
            "{} from {from} {}",
            self.label,
            if bin + 1 == BINS {
                "up".into()
            } else {
                format!("to {to}")
            }
        );
        Selection::Between {
            quantity: self.quantity,
            range: [low, high],
            name,
        }
    }
}

/// It is a rule, and so follows the result as the sliders move.
#[derive(Debug, Clone, PartialEq)]
pub enum Selection {
    Inside(Ring),
    Status(Status),
    Between {
        quantity: Quantity,
        range: [f32; 2],
        name: String,
    },
}

fn is_inside(ring: &Ring, [x, y]: [f64; 2]) -> bool {
    let crosses = |(from, to): &(&[f64; 2], &[f64; 2])| {
        (from[1] > y) != (to[1] > y) && x < from[0] + (y - from[1]) / (to[1] - from[1]) * (to[0] - from[0])
    };
    ring.iter().zip(ring.iter().cycle().skip(1)).filter(crosses).count() % 2 == 1
}

impl Selection {
    pub fn name(&self) -> String {
        match self {
            Self::Inside(_) => "In the lasso".into(),
            Self::Status(status) => status.label(),
            Self::Between { name, .. } => name.clone(),
        }
    }

    /// The rows of both layers, except that a status is a target's own.
    pub fn rows(&self, tracking: &Tracking) -> Vec<usize> {
        let rows = tracking.rows();
        let holds = |&target: &usize| match self {
            Self::Inside(ring) => is_inside(ring, rows.position(target)),
            Self::Status(status) => target < rows.count() && rows.verdicts.statuses[target] == *status,
            Self::Between {
                quantity,
                range: [low, high],
                ..
            } => quantity
                .of(&rows, target)
                .is_some_and(|value| (*low..*high).contains(&value)),
        };
        rows.all().filter(holds).collect()
    }
}

/// The mean and the standard deviation.
fn moments(values: impl Iterator<Item = f32>) -> Option<[f64; 2]> {
    let values: Vec<f64> = values.map(f64::from).collect();
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len().max(2) - 1) as f64;
    (!values.is_empty()).then(|| [mean, variance.sqrt()])
}

/// Of the accepted among the targets or, if there are none, of them all.
pub fn statistics(tracking: &Tracking, targets: &[usize]) -> Vec<(String, String)> {
    let (rows, speed) = (tracking.rows(), tracking.speed_unit());
    let accepted: Vec<usize> = targets.iter().copied().filter(|&target| rows.is_ok(target)).collect();
    let (whose, counted) = if accepted.is_empty() {
        ("all, none accepted", targets)
    } else {
        ("the accepted", &accepted[..])
    };
    let of = |value: &dyn Fn(usize) -> Option<f32>| moments(counted.iter().filter_map(|&target| value(target)));
    let [u, v] = [0, 1].map(|axis| of(&|target| Some(rows.wind(target)?[axis])));
    let [dx, dy] = [0, 1].map(|axis| of(&|target| Some(rows.displacement(target)?[axis])));
    let mut lines = vec![(
        "Targets".into(),
        format!("{}, of which {} accepted", targets.len(), accepted.len()),
    )];
    lines.extend(u.zip(v).map(|([u, _], [v, _])| {
        let mean = [u as f32, v as f32];
        (
            "Mean wind".into(),
            format!("{} from {:.0}°", speed.text(length(mean).into()), blows_from(mean)),
        )
    }));
    let spread = |(name, moments, unit): (&str, Option<[f64; 2]>, Unit)| {
        moments.map(|[mean, deviation]| (name.into(), format!("{} ± {}", unit.number(mean), unit.text(deviation))))
    };
    let quantity = |name, quantity: Quantity| (name, of(&|target| quantity.of(&rows, target)), quantity.unit(tracking));
    let measured = [
        quantity("Speed", Quantity::Speed),
        ("u", u, speed),
        ("v", v, speed),
        ("dx", dx, Unit::plain("px")),
        ("dy", dy, Unit::plain("px")),
        quantity("Score", Quantity::Score),
        quantity("Pressure", Quantity::Pressure),
    ];
    lines.extend(measured.into_iter().filter_map(spread));
    lines.push(("±".into(), format!("a standard deviation, of {whose}")));
    lines
}
