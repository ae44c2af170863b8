//! A finished result, with everything needed to say how it was made.

use super::Run;
use crate::base::plane::distance;
use crate::base::units::Unit;
use crate::image::scene::Scene;
use crate::motion::{Screened, search_of};
use crate::search::{Search, Targets};
use crate::settings::Settings;
use crate::stage::{Exported, Inputs, Table};
use crate::winds::{Rows, Scales, Status, Vector, Verdicts, Winds};
use rayon::prelude::*;
use std::sync::OnceLock;

/// The vectors of one scene.
#[derive(Debug, Clone)]
pub struct Tracking {
    pub(crate) scene: Scene,
    pub(crate) settings: Settings,
    pub(crate) table: Table,
    pub(crate) run: Run,
    /// How it compares with other winds, as the exports give that.
    pub(crate) validation: Option<serde_json::Value>,
    /// What repeats it, if that is not `track`.
    pub(crate) command: Option<String>,
    /// How many scenes' correlations were summed for it, if it is not of its own frames alone.
    pub(crate) ensemble: Option<usize>,
    /// Once [`Tracker::field`](super::Tracker::field) has made it.
    pub(crate) dense: OnceLock<std::sync::Arc<super::Dense>>,
    /// Only callers of the library ask for these. The window and the exports read the table.
    vectors: OnceLock<Vec<Vector>>,
}

/// The fastest motion whose peak is inside the search.
pub struct Reach {
    pub pixels: usize,
    /// In m/s, at the image's centre.
    pub speed: Option<f64>,
}

impl Tracking {
    pub(crate) fn new(scene: Scene, settings: Settings, table: Table, run: Run) -> Self {
        Self {
            scene,
            settings,
            table,
            run,
            validation: None,
            command: None,
            ensemble: None,
            dense: OnceLock::new(),
            vectors: OnceLock::new(),
        }
    }

    /// One for every target, in row order, rejected ones included. They are made on the first call.
    pub fn vectors(&self) -> &[Vector] {
        // Two threads may both make them, but neither waits: a thread that waits inside rayon can deadlock.
        self.vectors.get().unwrap_or_else(|| {
            let rows = self.rows();
            let vectors = (0..rows.count())
                .into_par_iter()
                .map(|target| rows.vector(target))
                .collect();
            self.vectors.get_or_init(|| vectors)
        })
    }

    /// That of every target, in the frames as they were matched.
    pub(crate) fn search(&self) -> Search<'_> {
        search_of(&Inputs::new(&self.scene, &self.table))
    }

    pub(crate) fn screened(&self) -> &Screened {
        self.table.get()
    }

    pub(crate) fn rows(&self) -> Rows<'_> {
        Rows::of(&self.scene, &self.table)
    }

    pub(crate) fn targets(&self) -> &Targets {
        self.table.get()
    }

    pub(crate) fn scales(&self) -> &Scales {
        &self.table.get::<Winds>().scales
    }

    /// The mean of the legs'.
    pub(crate) fn interval_s(&self) -> Option<f64> {
        let seconds = self.scales().intervals_s.as_ref()?;
        Some(seconds.iter().sum::<f64>() / seconds.len() as f64)
    }

    /// The columns that stages add to the exports, beyond the fields of a vector.
    pub(crate) fn more_columns(&self) -> Vec<Exported<'_>> {
        self.table.all().flat_map(|columns| columns.exported()).collect()
    }

    /// How far an accepted vector of a simulated scene is from the true motion, in pixels.
    pub(crate) fn error(&self, rows: &Rows, target: usize) -> Option<f32> {
        let found = rows.displacement(target).filter(|_| rows.is_ok(target))?;
        let truth = self.scene.truth.as_ref()?.at(rows.position(target));
        Some(distance(found, truth.map(|pixels| pixels as f32)))
    }

    pub(crate) fn count_of(&self, status: Status) -> usize {
        self.table.get::<Verdicts>().counts[status as usize]
    }

    /// Of the second layers: those that are accepted, and all. `None` unless boxes are split.
    pub(crate) fn second_layers(&self) -> Option<[usize; 2]> {
        let counts = &self.table.get::<Verdicts>().second_counts;
        self.rows()
            .legs
            .layers
            .as_ref()
            .map(|_| [counts[Status::Ok as usize], counts.iter().sum()])
    }

    /// Of the targets that have data.
    pub(crate) fn share_of(&self, status: Status) -> f64 {
        self.count_of(status) as f64 / (self.targets().count() - self.count_of(Status::MissingData)).max(1) as f64
    }

    /// The one that suits its faster vectors.
    pub(crate) fn speed_unit(&self) -> Unit {
        match self.scales().has_winds() {
            true => Unit::for_speed(self.table.get::<Verdicts>().high_speed.unwrap_or(0.0).into()),
            false => Unit::plain("px/frame"),
        }
    }

    /// Whether a search at every pixel would give the same for both.
    pub(crate) fn has_heatmaps_of(&self, other: &Self) -> bool {
        let searched = |of: &Self| {
            let (stages, spec) = (&of.settings.stages, of.targets().spec);
            (
                spec.target_box,
                spec.reach(),
                stages.targets.min_valid,
                stages.targets.region,
                stages.choose.subpixel,
                of.run.engine,
            )
        };
        self.scene.is_same_as(&other.scene)
            && self.settings.stages.screen == other.settings.stages.screen
            && self.settings.stages.filter == other.settings.stages.filter
            && self.scales().intervals_s == other.scales().intervals_s
            && searched(self) == searched(other)
    }

    pub(crate) fn reach(&self) -> Reach {
        let pixels = self.settings.stages.matching.fastest(&self.targets().spec);
        let centre = self.scene.middle().size().map(|side| side as f64 / 2.0);
        Reach {
            pixels,
            speed: self.scales().speed_of(pixels as f64, centre),
        }
    }

    pub(crate) fn summary(&self) -> String {
        let rejections = Status::ALL
            .into_iter()
            .filter(|&status| status != Status::Ok && self.count_of(status) > 0);
        let reasons: Vec<_> = rejections
            .map(|status| format!("{} {}", self.count_of(status), status.name()))
            .collect();
        let reasons = if reasons.is_empty() {
            String::new()
        } else {
            format!(" ({})", reasons.join(", "))
        };
        let seconds = self
            .second_layers()
            .map(|[ok, all]| format!(", and {ok} of {all} second layers"))
            .unwrap_or_default();
        format!(
            "{} of {} targets ok{reasons}{seconds}",
            self.count_of(Status::Ok),
            self.targets().count()
        )
    }
}
