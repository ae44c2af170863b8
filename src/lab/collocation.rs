//! Sets a result against reference winds.

use crate::base::plane::{distance, length};
use crate::base::units::Unit;
use crate::formats::winds::ReferenceWind;
use crate::pipeline::Tracking;

#[derive(Debug, Clone)]
pub struct Collocation {
    pub offered: usize,
    /// Ours, then the reference's.
    pub pairs: Vec<[[f32; 2]; 2]>,
    pub unit: Unit,
}

impl Collocation {
    /// Each reference wind is paired with the target nearest to it, if that was accepted and is within a step.
    pub fn of(tracking: &Tracking, references: &[ReferenceWind]) -> Self {
        let rows = tracking.rows();
        let in_winds = tracking.scales().has_winds() && references.iter().any(|reference| reference.wind.is_some());
        let pair = |reference: &ReferenceWind| {
            let position = match tracking.scene.navigation().zip(reference.place) {
                Some((navigation, place)) => navigation.pixel(place)?,
                None => reference.pixel?,
            };
            let target = rows.targets.nearest(position);
            let [centre, position] = [rows.targets.centre(target), position].map(|at| at.map(|at| at as f32));
            let is_near = distance(centre, position) <= rows.targets.spec.step as f32;
            let (ours, theirs) = match in_winds {
                true => (rows.wind(target)?, reference.wind?),
                false => (rows.displacement(target)?, reference.displacement?),
            };
            (rows.is_ok(target) && is_near).then(|| [ours, theirs.map(|part| part as f32)])
        };
        Self {
            offered: references.len(),
            pairs: references.iter().filter_map(pair).collect(),
            unit: if in_winds {
                tracking.speed_unit()
            } else {
                Unit::plain("px")
            },
        }
    }

    pub fn rows(&self) -> Vec<(&'static str, String)> {
        let mean = |of: fn([f32; 2], [f32; 2]) -> f32| {
            self.pairs
                .iter()
                .map(|&[ours, theirs]| f64::from(of(ours, theirs)))
                .sum::<f64>()
                / self.pairs.len() as f64
        };
        let with_units = |value: f64| {
            if value.is_finite() {
                self.unit.text(value)
            } else {
                "-".into()
            }
        };
        vec![
            ("Collocated", format!("{} of {}", self.pairs.len(), self.offered)),
            (
                "Speed bias",
                with_units(mean(|ours, theirs| length(ours) - length(theirs))),
            ),
            ("Mean vector difference", with_units(mean(distance))),
            (
                "RMS vector difference",
                with_units(mean(|ours, theirs| distance(ours, theirs).powi(2)).sqrt()),
            ),
        ]
    }
}
