//! What this package's own binary, tests and benchmarks need. It is not part of the API, and may change freely.

pub use crate::base::progress::Progress;
pub use crate::base::statistics;
pub use crate::cli::main;
pub use crate::formats::images::Sequence;
pub use crate::geo::{Geostationary, LatLon, travel};
#[cfg(feature = "gui")]
pub use crate::gui::{App, Launch, Source};
pub use crate::image::raster::Raster;
pub use crate::lab::bench::Report;
pub use crate::lab::known_motion::Errors;
pub use crate::lab::simulated::{BuiltIn, FlowKind};
pub use crate::products::kinematics::divergence_and_vorticity;
pub use crate::search::{Grid, Matches, Search, SearchSpec, Texture, cpu, gpu, reference, verify};
pub use crate::settings::{keys, presets};

use crate::base::error::Result;
use crate::lab::simulated::{Flow, moved_by};
use crate::pipeline::tracking::Run;
use crate::{Scene, Settings, Tracker, Tracking};

pub fn rasters(scene: &Scene) -> Vec<&Raster> {
    scene.rasters()
}

/// The scene's middle frame, moved by a known flow.
pub fn moved(scene: &Scene, kind: FlowKind, noise: f32, seed: u32) -> Scene {
    moved_by(scene.middle(), Flow::new(kind, scene.middle().size(), seed), noise, seed)
}

pub fn run_of(tracking: &Tracking) -> &Run {
    &tracking.run
}

pub fn gpu_of(tracker: &mut Tracker) -> Result<&mut gpu::Gpu> {
    tracker.gpu()
}

/// A tracker whose tuning cache is this file, not the user's.
pub fn tracker_with_cache(path: std::path::PathBuf) -> Tracker {
    let mut tracker = Tracker::new();
    tracker.tuning.path = path;
    tracker
}

/// As the window tracks when a slider moves.
pub fn track_live(tracker: &mut Tracker, scene: &Scene, settings: &Settings, progress: &Progress) -> Result<Tracking> {
    tracker.track_without_compiling(scene, settings, progress)
}

/// Whether the window would keep this result's search under other settings.
pub fn keeps_search(tracking: &Tracking, settings: &Settings) -> bool {
    tracking.rejudged(&tracking.scene, settings).is_some()
}
