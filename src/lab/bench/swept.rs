//! A benchmark laid out as a grid: one setting across, and schedules or a second setting down.

use super::{Candidate, Report, Variation, compare};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::image::scene::Scene;
use crate::pipeline::Tracker;
use std::time::Duration;

#[derive(Clone)]
pub struct Swept {
    pub across: Variation,
    pub down: Option<Variation>,
    /// The names of the schedules. With `down` there is one.
    pub series: Vec<String>,
    /// Its rows go across and then down.
    pub report: Report,
}

impl Swept {
    /// With `down`, only the first of the bases is timed.
    pub fn run(
        tracker: &mut Tracker,
        scene: &Scene,
        mut bases: Vec<Candidate>,
        (across, down): (Variation, Option<Variation>),
        budget: Duration,
        progress: &Progress,
    ) -> Result<Self> {
        // A kernel's constant means nothing to any other candidate.
        for key in [&across].into_iter().chain(&down).map(|variation| &variation.key) {
            if bases.iter().any(|base| base.declares(key)) {
                bases.retain(|base| base.declares(key));
            }
        }
        bases.truncate(if down.is_some() { 1 } else { usize::MAX });
        let series = bases.iter().map(|base| base.name.clone()).collect();
        let candidates = down
            .iter()
            .chain([&across])
            .try_fold(bases, |candidates, variation| variation.apply(&candidates))?;
        Ok(Self {
            across,
            down,
            series,
            report: compare(tracker, scene, &candidates, budget, progress)?,
        })
    }
}
