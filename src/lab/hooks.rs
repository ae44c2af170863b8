//! Ways into the library's insides, for this package's own tests and benchmarks.

use super::simulated::{Flow, FlowKind, moved_by};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::gpu::Gpu;
use crate::image::raster::Raster;
use crate::image::scene::Scene;
use crate::pipeline::{Run, Tracker, Tracking};
use crate::search::gpu::Schedule;
use crate::search::{Backend, Compiling, Engine};
use crate::settings::{Settings, Stages};
use crate::stage::{AnyStage, Inputs, Table};
use std::path::PathBuf;

pub fn rasters(scene: &Scene) -> Vec<&Raster> {
    scene.rasters()
}

/// The scene's middle frame, moved by a known flow.
pub fn moved(scene: &Scene, kind: FlowKind, noise: f32, seed: u32) -> Scene {
    moved_by(
        scene.middle(),
        Flow::new(kind, scene.middle().size(), seed),
        noise,
        seed,
    )
}

pub fn run_of(tracking: &Tracking) -> &Run {
    &tracking.run
}

pub fn table_of(tracking: &Tracking) -> &Table {
    &tracking.table
}

/// With the parameters that have no key.
pub fn stages_of(settings: &mut Settings) -> &mut Stages {
    &mut settings.stages
}

/// With `auto` untuned.
pub fn schedule_of(settings: &Settings) -> Schedule {
    settings.execution.resolve(None)
}

pub fn gpu_of(tracker: &mut Tracker) -> Result<&mut Gpu> {
    tracker.engines.gpu()
}

/// The peak score at every pixel, in row order.
pub fn heatmap(tracker: &mut Tracker, like: &Tracking) -> Result<Vec<f32>> {
    Ok(tracker
        .heatmap(like, crate::pipeline::Measure::Score, &Progress::default())?
        .values)
}

/// Makes the dense field anew, and writes the motion at every pixel in row order.
pub fn field(
    tracker: &mut Tracker,
    tracking: &mut Tracking,
    out: &mut [[f32; 2]],
) -> Result<std::sync::Arc<crate::pipeline::Dense>> {
    tracking.dense.take();
    let dense = tracker.field(tracking, &Progress::default())?;
    crate::products::dense::write_motion(tracking, &dense.field, out);
    Ok(dense)
}

pub fn field_programs(schedule: &Schedule) -> [crate::gpu::Program; 6] {
    crate::motion::field::Programs::of(schedule).all()
}

/// The next result runs every stage.
pub fn forget(tracker: &mut Tracker) {
    tracker.forget();
}

/// A tracker whose tuning cache is this file, not the user's.
pub fn tracker_with_cache(path: PathBuf) -> Tracker {
    let mut tracker = Tracker::new();
    tracker.engines.tuning.path = path;
    tracker
}

/// From the search on, with the frames prepared.
pub fn track_again(tracker: &mut Tracker, scene: &Scene, settings: &Settings) -> Result<Tracking> {
    tracker.repeat(scene, settings, &Progress::default())
}

/// As the window tracks when a slider moves.
pub fn track_live(tracker: &mut Tracker, scene: &Scene, settings: &Settings, progress: &Progress) -> Result<Tracking> {
    tracker.run(scene, settings, Compiling::Later, progress)
}

/// The result as it would be if this stage had the last row.
pub fn with_stage(tracking: &Tracking, stage: &dyn AnyStage) -> Result<Tracking> {
    let (mut extended, progress) = (tracking.clone(), Progress::default());
    let mut engine = Engine::new(Backend::Cpu, &progress, Compiling::Wait);
    extended
        .table
        .put(stage.run_to_entry(&Inputs::new(&tracking.scene, &tracking.table), &mut engine)?);
    Ok(extended)
}
