//! Tries a grid of target box, search box and overlap on the user's own frames, and recommends one.

use super::known_motion::{Errors, usual_noise};
use crate::base::error::{Error, Result};
use crate::base::json::FORMAT;
use crate::base::progress::Progress;
use crate::base::statistics::{median, three_figures};
use crate::image::frame::{Frame, Metadata};
use crate::image::raster::Raster;
use crate::image::scene::Scene;
use crate::lab::simulated::{Flow, FlowKind, moved_by};
use crate::pipeline::Tracker;
use crate::settings::Settings;
use crate::winds::Status;
use serde::Serialize;

pub const DEFAULT_TARGET_BOXES: &str = "16,24,32,48";
pub const DEFAULT_SEARCH_BOXES: &str = "46,54,62,78";
const MAX_TRIALS: usize = 1000;
/// The part of the image that is moved by a known vortex.
const CROP_SIDE: usize = 400;
/// Boxes that yield less than this have found nothing that chance would not.
const LEAST_YIELD: f64 = 0.05;
/// Yields this near the best are as good as it.
const YIELD_SLACK: f64 = 0.97;
/// And so are errors this near the least.
const ERROR_SLACK: f64 = 1.1;
/// Of otherwise equal trials, the one nearest to this percentage is recommended.
const USUAL_OVERLAP: f64 = 50.0;

#[derive(Debug, Clone, Serialize)]
pub struct Trial {
    pub sbox: usize,
    pub bbox: usize,
    pub overlap: f64,
    pub targets: usize,
    /// The share accepted, of the targets that have data.
    #[serde(rename = "yield")]
    pub yield_share: f64,
    /// The median over all targets with two legs.
    pub leg_difference_px: Option<f64>,
    pub edge_share: f64,
    /// The 90th percentile, of the vectors accepted on a known vortex.
    pub known_motion_error_px: Option<f64>,
    pub time_ms: f64,
    /// No other trial is at least as good in yield, error and time.
    pub is_best_trade_off: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct BoxSweep {
    pub format: u64,
    pub scene: String,
    pub trials: Vec<Trial>,
    /// A place in `trials`.
    pub recommended: Option<usize>,
    pub reason: String,
}

pub type Metric = (&'static str, fn(&Trial) -> Option<f64>);

pub const METRICS: [Metric; 5] = [
    ("Yield, %", |trial| Some(100.0 * trial.yield_share)),
    ("Leg difference, px", |trial| trial.leg_difference_px),
    ("Peaks at the edge, %", |trial| Some(100.0 * trial.edge_share)),
    ("Known-motion error, px", |trial| trial.known_motion_error_px),
    ("Time, ms", |trial| Some(trial.time_ms)),
];

impl Trial {
    pub fn label(&self) -> String {
        format!("{} / {} / {} %", self.sbox, self.bbox, self.overlap)
    }

    fn error(&self) -> f64 {
        self.known_motion_error_px.unwrap_or(f64::INFINITY)
    }

    pub fn apply_to(&self, settings: &mut Settings) {
        let boxes = &mut settings.stages.targets;
        (boxes.sbox, boxes.bbox, boxes.overlap, boxes.step) = (self.sbox, self.bbox, self.overlap, None);
    }
}

/// Every combination of the listed values of sbox, bbox and overlap that leaves room to search.
pub fn combinations(base: &Settings, lists: [&str; 3]) -> Result<Vec<Settings>> {
    let mut all = vec![base.clone()];
    for (key, list) in ["sbox", "bbox", "overlap"].into_iter().zip(lists) {
        let with = |mut settings: Settings, value: &str| settings.set_text(key, value.trim()).map(|()| settings);
        all = all
            .iter()
            .flat_map(|settings| list.split(',').map(|value| with(settings.clone(), value)))
            .take(MAX_TRIALS + 1)
            .collect::<Result<_>>()?;
        if all.len() > MAX_TRIALS {
            return Err(Error::Settings(format!(
                "a sweep takes at most {MAX_TRIALS} combinations"
            )));
        }
    }
    all.retain(|settings| settings.stages.targets.bbox >= settings.stages.targets.sbox + 2);
    if all.is_empty() {
        Err(Error::Settings(
            "no search box in the sweep is larger than a target box".into(),
        ))
    } else {
        Ok(all)
    }
}

pub fn sweep(tracker: &mut Tracker, scene: &Scene, combinations: &[Settings], progress: &Progress) -> Result<BoxSweep> {
    let crop = busiest_crop(scene.middle());
    let known = moved_by(
        &crop,
        Flow::new(FlowKind::Vortex, crop.size(), 1),
        usual_noise(&crop),
        1,
    );
    let fitting: Vec<_> = combinations
        .iter()
        .filter(|settings| {
            scene
                .middle()
                .size()
                .iter()
                .all(|&side| side >= settings.stages.targets.sbox)
        })
        .collect();
    let mut trials = Vec::new();
    for (n, settings) in fitting.iter().enumerate() {
        progress.say(format!(
            "Boxes of {} and {} px",
            settings.stages.targets.sbox, settings.stages.targets.bbox
        ));
        progress.advance(n, fitting.len())?;
        let mut tracking = tracker.track_with(scene, settings, &progress.part())?;
        // Some drivers finish compiling during a kernel's first run.
        if tracking.run.gpu.is_some() {
            tracker.forget();
            tracking = tracker.track_with(scene, settings, &progress.part())?;
        }
        let (rows, timings) = (tracking.rows(), &tracking.run.timings);
        let with_data = (rows.count() - tracking.count_of(Status::MissingData)).max(1);
        let share = |status: Status| tracking.count_of(status) as f64 / with_data as f64;
        let consistencies = rows.winds.consistencies.iter();
        let differences: Vec<f64> = consistencies
            .filter_map(|legs| Some(legs.leg_difference.get()?.into()))
            .collect();
        let in_pixels = settings.for_other_frames();
        let errors = Errors::of(&tracker.track_with(&known, &in_pixels, &progress.part())?);
        trials.push(Trial {
            sbox: settings.stages.targets.sbox,
            bbox: settings.stages.targets.bbox,
            overlap: settings.stages.targets.overlap,
            targets: tracking.targets().count(),
            yield_share: share(Status::Ok),
            leg_difference_px: Some(median(&differences)).filter(|value| value.is_finite()),
            edge_share: share(Status::SearchEdge),
            known_motion_error_px: errors
                .map(|errors| errors.accepted_p90_px)
                .filter(|value| value.is_finite()),
            time_ms: timings.search_ms + timings.refine_ms,
            is_best_trade_off: false,
        });
    }
    let beats =
        |a: &Trial, b: &Trial| a.yield_share >= b.yield_share && a.error() <= b.error() && a.time_ms < b.time_ms;
    let is_best: Vec<bool> = trials
        .iter()
        .map(|trial| trial.yield_share >= LEAST_YIELD && !trials.iter().any(|other| beats(other, trial)))
        .collect();
    trials
        .iter_mut()
        .zip(is_best)
        .for_each(|(trial, is_best)| trial.is_best_trade_off = is_best);
    let (recommended, reason) = recommend(&trials).unzip();
    let reason = reason.unwrap_or(
        "No boxes can be recommended: none gave vectors for even 5 % of the targets. `track` says why.".into(),
    );
    Ok(BoxSweep {
        format: FORMAT,
        scene: scene.title(),
        trials,
        recommended,
        reason,
    })
}

/// Time plays no part, so that the advice is the same on every machine.
fn recommend(trials: &[Trial]) -> Option<(usize, String)> {
    let best_yield = trials
        .iter()
        .map(|trial| trial.yield_share)
        .reduce(f64::max)
        .filter(|&best| best >= LEAST_YIELD)?;
    let productive = || {
        trials
            .iter()
            .enumerate()
            .filter(|(_, trial)| trial.yield_share >= YIELD_SLACK * best_yield)
    };
    let least_error = productive()
        .map(|(_, trial)| trial.error())
        .fold(f64::INFINITY, f64::min);
    let accurate = productive().filter(|(_, trial)| trial.error() <= ERROR_SLACK * least_error);
    let (place, trial) =
        accurate.min_by_key(|(_, trial)| (trial.sbox, trial.bbox, (trial.overlap - USUAL_OVERLAP).abs() as usize))?;
    let error = trial.known_motion_error_px.map(|error| {
        format!(
            " and about the least error on known motion ({} px)",
            three_figures(error)
        )
    });
    let (percent, best) = (100.0 * trial.yield_share, 100.0 * best_yield);
    let reason = format!(
        "Use a {} px target box, a {} px search box and {} % overlap: the smallest boxes with nearly the best yield ({percent:.0} % against {best:.0} %){}.",
        trial.sbox,
        trial.bbox,
        trial.overlap,
        error.unwrap_or_default()
    );
    Some((place, reason))
}

/// Of a few places, the one with the most pixels that differ from the next.
fn busiest_crop(frame: &Frame) -> Frame {
    let (raster, size) = (&frame.raster, frame.size().map(|side| side.min(CROP_SIDE)));
    let corner = |n: usize| {
        [
            (raster.width() - size[0]) * [2, 1, 3, 0, 4][n % 5] / 4,
            (raster.height() - size[1]) * [2, 1, 3, 0, 4][n / 5] / 4,
        ]
    };
    let busyness = |&[left, top]: &[usize; 2]| {
        let pairs = (top..top + size[1])
            .step_by(4)
            .flat_map(|y| raster.row(y)[left..left + size[0]].windows(2));
        pairs.filter(|pair| (pair[0] - pair[1]).abs() > 0.0).count()
    };
    let [left, top] = (0..25).rev().map(corner).max_by_key(busyness).unwrap_or_default();
    Frame::in_memory(
        frame.name.clone(),
        Raster::from_fn(size[0], size[1], |x, y| raster.row(top + y)[left + x]),
        Metadata::default(),
    )
}

impl BoxSweep {
    pub fn mark(&self, place: usize) -> &'static str {
        match place {
            _ if self.recommended == Some(place) => "recommended",
            _ if self.trials[place].is_best_trade_off => "best trade-off",
            _ => "",
        }
    }

    pub fn table(&self) -> String {
        let headings: String = METRICS.iter().map(|(name, _)| format!("  {name}")).collect();
        let mut lines = vec![format!("sbox / bbox / overlap{headings}")];
        for (place, trial) in self.trials.iter().enumerate() {
            let cells: String = METRICS
                .iter()
                .map(|(name, of)| format!("  {:>1$}", of(trial).map_or("-".into(), three_figures), name.len()))
                .collect();
            lines.push(
                format!("{:21}{cells}  {}", trial.label(), self.mark(place))
                    .trim_end()
                    .into(),
            );
        }
        lines.push(self.reason.clone());
        lines.join("\n")
    }
}
