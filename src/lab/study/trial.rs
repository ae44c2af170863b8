//! One combination: its time, its yield, and its error on known motion.

use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::statistics::{median, median_interval};
use crate::image::frame::{Frame, Metadata};
use crate::image::raster::Raster;
use crate::image::scene::Scene;
use crate::lab::bench::whole;
use crate::lab::known_motion::{Errors, usual_noise};
use crate::lab::simulated::{Flow, FlowKind, moved_by};
use crate::pipeline::Tracker;
use crate::settings::{EngineKind, Settings};
use crate::winds::Status;
use serde::{Deserialize, Serialize};

/// The part of the image that is moved by a known vortex.
const CROP_SIDE: usize = 400;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trial {
    pub sbox: usize,
    pub bbox: usize,
    pub overlap: f64,
    /// Older files have none.
    pub step: Option<usize>,
    /// As it ran on a GPU.
    pub vector_length: Option<usize>,
    pub targets: usize,
    /// The share accepted, of the targets that have data.
    #[serde(rename = "yield")]
    pub yield_share: f64,
    /// The median over all targets with two legs.
    pub leg_difference_px: Option<f64>,
    pub edge_share: f64,
    /// The 90th percentile, of the vectors accepted on a known vortex.
    pub known_motion_error_px: Option<f64>,
    /// Of the search and refinement: the median of warm runs, after verifying.
    pub time_ms: f64,
    /// Holds that median with 95 % confidence.
    pub time_interval_ms: Option<[f64; 2]>,
    #[serde(default)]
    pub samples_ms: Vec<f64>,
    /// Of the run nearest that median.
    #[serde(default)]
    pub kernels_ms: Vec<(String, f64)>,
    /// No other trial is at least as good in yield, error, time and density.
    pub is_best_trade_off: bool,
}

pub fn label([sbox, bbox, step]: [usize; 3], vector_length: Option<usize>) -> String {
    let lanes = vector_length.map(|lanes| format!(" x{lanes}"));
    format!("{sbox} / {bbox} / {step}{}", lanes.unwrap_or_default())
}

impl Trial {
    pub(super) fn run(
        tracker: &mut Tracker,
        scene: &Scene,
        known: &Scene,
        settings: &Settings,
        progress: &Progress,
    ) -> Result<Self> {
        let timed = whole::time(tracker, &[(scene, settings)], progress)?.remove(0);
        Self::of(&timed, known, progress)
    }

    /// `known` is from [`known_motion`].
    pub fn of(timed: &whole::Timed, known: &Scene, progress: &Progress) -> Result<Self> {
        let (tracking, settings, samples_ms) = (&timed.tracking, &timed.tracking.settings, timed.times_ms());
        let (rows, spec) = (tracking.rows(), tracking.targets().spec);

        let consistencies = rows.winds.consistencies.iter();
        let differences: Vec<f64> = consistencies
            .filter_map(|legs| Some(legs.leg_difference.get()?.into()))
            .collect();
        // Every engine gives the same vectors, and on so few targets the CPU is done before a shader would compile.
        let mut on_crop = settings.for_other_frames();
        on_crop.execution = Default::default();
        on_crop.execution.engine = EngineKind::Cpu;
        let errors = Errors::of(&Tracker::new().track_with(known, &on_crop, &progress.part())?);
        Ok(Self {
            sbox: spec.target_box,
            bbox: spec.search_box,
            overlap: settings.stages.targets.as_overlap().overlap,
            step: Some(spec.step),
            vector_length: tracking.run.gpu.as_ref().and_then(|gpu| gpu.ran.vector_length),
            targets: rows.count(),
            yield_share: tracking.share_of(Status::Ok),
            leg_difference_px: Some(median(&differences)).filter(|value| value.is_finite()),
            edge_share: tracking.share_of(Status::SearchEdge),
            known_motion_error_px: errors
                .map(|errors| errors.accepted_p90_px)
                .filter(|value| value.is_finite()),
            time_ms: median(&samples_ms),
            time_interval_ms: median_interval(&samples_ms),
            samples_ms,
            kernels_ms: timed.median_run().search_kernels(),
            is_best_trade_off: false,
        })
    }

    pub fn step(&self) -> usize {
        self.step
            .unwrap_or(((self.sbox as f64 * (100.0 - self.overlap) / 100.0) as usize).max(1))
    }

    pub fn label(&self) -> String {
        label([self.sbox, self.bbox, self.step()], self.vector_length)
    }

    pub(super) fn error(&self) -> f64 {
        self.known_motion_error_px.unwrap_or(f64::INFINITY)
    }

    /// The slowest that its median may be.
    pub(super) fn most_ms(&self) -> f64 {
        self.time_interval_ms.map_or(self.time_ms, |[_, most]| most)
    }

    pub fn flags(&self) -> String {
        let lanes = self.vector_length.map(|lanes| format!(" --vector-length {lanes}"));
        format!(
            "--sbox {} --bbox {} --step {}{}",
            self.sbox,
            self.bbox,
            self.step(),
            lanes.unwrap_or_default()
        )
    }

    /// The overlap is set, so that it follows the target box, unless only the step itself gives this step.
    pub fn apply_to(&self, settings: &mut Settings) -> Result<()> {
        settings
            .set("sbox", self.sbox)?
            .set("bbox", self.bbox)?
            .set("overlap", self.overlap)?;
        if settings.spec()?.step != self.step() {
            settings.set("step", self.step())?;
        }
        if let Some(lanes) = self.vector_length {
            settings.set("vector_length", lanes)?;
        }
        Ok(())
    }
}

/// A piece of the middle frame, moved by a vortex.
pub fn known_motion(scene: &Scene) -> Scene {
    let crop = busiest_crop(scene.middle());
    moved_by(
        &crop,
        Flow::new(FlowKind::Vortex, crop.size(), 1),
        usual_noise(&crop),
        1,
    )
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
