//! Sets a result against other winds: those of soundings, of a model, or of another result.

mod best_fit;
mod pairing;
mod summary;

pub use summary::Summary;

use crate::base::error::Result;
use crate::base::units::Unit;
use crate::formats::winds::References;
use crate::pipeline::Tracking;

/// One of our winds, and the reference's for it.
#[derive(Debug, Clone, Copy)]
pub struct Pair {
    pub ours: [f32; 2],
    pub theirs: [f32; 2],
    pub pressure: Option<f32>,
    /// Where the reference's column is most like our wind, if that is clear.
    pub best_fit: Option<f32>,
}

#[derive(Debug, Clone)]
pub struct Validation {
    /// How many could have been paired: our accepted winds or, if they are paired by target, the reference's.
    pub offered: usize,
    pub pairs: Vec<Pair>,
    pub unit: Unit,
    /// Why there is no pair.
    pub why_none: Option<String>,
    is_in_pixels: bool,
}

impl Validation {
    pub fn of(tracking: &Tracking, references: &References) -> Result<Self> {
        let has_winds = tracking.scales().has_winds();
        let is_aloft = has_winds && tracking.scene.navigation().is_some() && references.is_aloft();
        let is_in_pixels =
            !has_winds || (references.model.is_none() && references.winds.iter().all(|other| other.wind.is_none()));
        let rows = tracking.rows();
        let has_pressures = rows.accepted().any(|row| rows.pressure(row).is_some());
        let (offered, paired) = match &references.model {
            Some(model) => (rows.accepted().count(), pairing::with_model(tracking, model)?),
            None if is_aloft && (has_pressures || references.has_ascents()) => (
                rows.accepted().count(),
                pairing::with_ascents(tracking, &references.winds),
            ),
            None => (
                references.winds.len(),
                pairing::by_target(tracking, &references.winds, is_in_pixels),
            ),
        };
        Ok(Self {
            offered,
            why_none: paired.as_ref().err().cloned(),
            pairs: paired.unwrap_or_default(),
            unit: if is_in_pixels {
                Unit::plain("px")
            } else {
                tracking.speed_unit()
            },
            is_in_pixels,
        })
    }

    pub fn summary(&self) -> Summary {
        Summary::of(&self.pairs, if self.is_in_pixels { "px" } else { "m/s" })
    }

    /// As it is shown to people.
    pub fn rows(&self) -> Vec<(String, String)> {
        let collocated = (
            "Collocated".to_owned(),
            format!("{} of {}", self.pairs.len(), self.offered),
        );
        let why = self.why_none.clone().map(|why| ("No pairs".to_owned(), why));
        [collocated]
            .into_iter()
            .chain(why)
            .chain(self.summary().rows(self.unit))
            .collect()
    }
}

impl Tracking {
    /// The result's exports will hold the summary.
    pub(crate) fn validate(&mut self, references: &References) -> Result<Validation> {
        let validation = Validation::of(self, references)?;
        let mut summary = validation.summary();
        summary.reference.clone_from(&references.stamp);
        summary.warnings.clone_from(&references.notes);
        self.validation = serde_json::to_value(summary).ok();
        Ok(validation)
    }
}
