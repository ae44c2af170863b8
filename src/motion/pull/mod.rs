//! The `pull` stage: how far each match is from estimates that what does not move in its box cannot sway.
//!
//! That is the [`traces`] of marks, or the edges of a [`blocky`] picture.

mod blocky;
mod even_fit;
mod held;
mod matches;
mod traces;

use super::Screened;
use crate::base::error::Result;
use crate::base::keys::Parameters;
use crate::base::statistics::ranked_at;
use crate::image::scene::Scene;
use crate::search::Engine;
use crate::stage::{Columns, Inputs, Stage, Table, bytes_of};
use blocky::Blocky;
use held::Held;
pub use held::Holding;
use matches::{Difference, Matches};
use rayon::prelude::*;
use traces::Traces;

/// The limit that is set by default, in pixels. It leaves a little of a whole one for the estimates' own errors.
pub const USUAL_LIMIT_PX: f64 = 0.8;
/// Where the scene changes so fast that most boxes differ from an estimate, the limit is so many times their usual
/// difference. That is a low quantile, since marks may pull most boxes too.
const USUAL_FITS: f32 = 5.5;
const USUAL_DEPARTURES: f32 = 4.2;
/// Lower, since blocks add their errors to nearly every box.
const USUAL_AMONG_BLOCKS: f32 = 3.0;
const USUAL_SHARE: f32 = 0.25;

/// A warning names a JPEG's blocks if they spoil one sound match in so many.
const ONE_IN_SO_MANY: usize = 100;
const ROWS_AT_ONCE: usize = 16;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Pull {
    /// For matches that are not one scene's own, of which a fit to its pixels says nothing.
    pub is_off: bool,
}

impl Parameters for Pull {}

#[derive(Debug, Clone, Copy)]
pub struct Pulled {
    /// Infinite if too little of the box bears the match out.
    pub pixels: f32,
    /// What the limit is multiplied by.
    pub slack: f32,
}

impl Pulled {
    fn without_slack(&self) -> f32 {
        self.pixels / self.slack
    }
}

pub struct Pulls {
    /// The worst of the estimates. `None` where nothing that stays put can be the cause.
    pub by_row: Vec<Option<Pulled>>,
    /// How many sound matches a JPEG's blocks have spoiled, if that is worth a warning.
    compressed: Option<usize>,
}

impl Columns for Pulls {
    fn bytes(&self) -> usize {
        bytes_of(&self.by_row)
    }

    fn warnings(&self) -> Vec<String> {
        Vec::from_iter(self.compressed.map(|count| {
            format!(
                "the frames have been JPEGs, and in {count} boxes the compression's own 8 px blocks hold the match back. \
                Those count as pulled, but some wrong vectors may remain; frames of a higher quality, or larger boxes, are surer"
            )
        }))
    }
}

impl Stage for Pull {
    const NAME: &'static str = "pull";
    type Output = Pulls;

    fn is_idle(&self, _scene: &Scene) -> bool {
        self.is_off
    }

    fn is_needless(&self, table: &Table) -> bool {
        let screened: &Screened = table.get();
        let has_held_boxes = table.find::<Held>().is_some_and(|held| held.boxes.is_some());
        screened.drawing.is_none() && !has_held_boxes && Blocky::of(screened).is_none()
    }

    fn run(&self, inputs: &Inputs, engine: &mut Engine) -> Result<Pulls> {
        let (matches, screened) = (&Matches::of(inputs), inputs.get::<Screened>());
        let rows = || (0..matches.legs.rows()).into_par_iter().with_min_len(ROWS_AT_ONCE);
        let (mut estimates, mut compressed) = (Vec::new(), None);

        let drawing = screened.drawing.as_ref();
        let held = inputs.find::<Held>().and_then(|held| held.boxes.as_ref());
        if drawing.is_some() || held.is_some() {
            let (traces, progress) = (Traces { matches, drawing, held }, &engine.progress);
            let fits = rows().map(|row| progress.check().map(|()| traces.against_fit(row)));
            estimates.push(Estimate::of(matches, fits.collect::<Result<_>>()?, USUAL_FITS));
            let departures = rows().map(|row| traces.against_neighbours(row));
            estimates.push(Estimate::of(matches, departures.collect(), USUAL_DEPARTURES));
        }
        if let Some(blocky) = Blocky::of(screened) {
            let departures = rows().map(|row| blocky.against_strangers(matches, row));
            let estimate = Estimate::of(matches, departures.collect(), USUAL_AMONG_BLOCKS);
            if let Blocky::Compressed(_) = blocky {
                compressed = Some(estimate.spoiled_count(matches));
            }
            estimates.push(estimate);
        }

        let worst = |row: usize| {
            let suspect = estimates.iter().filter_map(|estimate| estimate.pulled(row));
            suspect.max_by(|a, b| a.without_slack().total_cmp(&b.without_slack()))
        };
        Ok(Pulls {
            by_row: rows().map(worst).collect(),
            compressed: compressed.filter(|count| count * ONE_IN_SO_MANY > matches.sound_count()),
        })
    }
}

/// How far each row is from one kind of estimate.
struct Estimate {
    differences: Vec<Option<Difference>>,
    slack: f32,
}

impl Estimate {
    /// The limit is at least so many `times` the usual difference.
    fn of(matches: &Matches, differences: Vec<Option<Difference>>, times: f32) -> Self {
        let sound = (differences.iter().zip(&matches.sound)).filter(|(_, motion)| motion.get().is_some());
        let pixels = sound.filter_map(|(difference, _)| Some(difference.as_ref()?.pixels));
        let usual = ranked_at(pixels.filter(|pixels| pixels.is_finite()).collect(), USUAL_SHARE);
        let slack = (times * usual.unwrap_or(0.0) / USUAL_LIMIT_PX as f32).max(1.0);
        Self { differences, slack }
    }

    fn pulled(&self, row: usize) -> Option<Pulled> {
        let (Difference { pixels, is_suspect }, slack) = (self.differences[row]?, self.slack);
        is_suspect.then_some(Pulled { pixels, slack })
    }

    /// Of the sound matches, at the usual limit.
    fn spoiled_count(&self, matches: &Matches) -> usize {
        let sound = (0..self.differences.len()).filter(|&row| matches.sound[row].get().is_some());
        let pulls = sound.filter_map(|row| self.pulled(row));
        pulls
            .filter(|pulled| pulled.without_slack() > USUAL_LIMIT_PX as f32)
            .count()
    }
}
