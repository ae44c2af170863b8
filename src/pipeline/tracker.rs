//! The library's front door.

use super::cache::StageCache;
use super::engines::{Engines, Order};
use super::threads::Threads;
use super::tracking::Tracking;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::image::scene::Scene;
use crate::search::gpu::{SELF_CHECK, Workload};
use crate::search::{Compiling, Grid, Matches, Search, SearchSpec, Targets};
use crate::settings::Settings;

/// Tracks scenes. Keep one for many calls: it holds the GPU, its compiled shaders and the frames already on it, and
/// on the same scene it repeats only the work that a changed setting calls for.
#[derive(Default)]
pub struct Tracker {
    pub(crate) engines: Engines,
    cache: StageCache,
    threads: Threads,
}

impl Tracker {
    /// Opens nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Finds the motion of every target in the scene.
    pub fn track(&mut self, scene: &Scene, settings: &Settings) -> Result<Tracking> {
        self.track_with(scene, settings, &Progress::default())
    }

    pub(crate) fn track_with(&mut self, scene: &Scene, settings: &Settings, progress: &Progress) -> Result<Tracking> {
        self.run(scene, settings, Compiling::Wait, progress)
    }

    pub(crate) fn run(
        &mut self,
        scene: &Scene,
        settings: &Settings,
        compiling: Compiling,
        progress: &Progress,
    ) -> Result<Tracking> {
        let workload = Workload::of(&Search::in_scene(scene, settings.spec()?)?);
        let order = Order {
            execution: &settings.execution,
            workload,
            compiling,
            progress,
        };
        let (table, run) = self
            .threads
            .run(|| self.cache.run(&mut self.engines, scene, &settings.stages, &order))?;
        Ok(Tracking::new(scene.clone(), settings.clone(), table, run))
    }

    /// The next result runs every stage.
    pub(crate) fn forget(&mut self) {
        self.cache = StageCache::default();
    }

    /// Matches a result's box at every pixel between two corners. It waits for no compiler.
    pub(crate) fn match_region(
        &mut self,
        like: &Tracking,
        corners: [[f64; 2]; 2],
        progress: &Progress,
    ) -> Result<(Targets, Matches)> {
        let spec = SearchSpec {
            step: 1,
            ..like.targets().spec
        };
        let grid = Grid::centred_in(&spec, corners, like.scene.middle().size());
        let search = Search {
            spec,
            grid,
            ..like.targets().search(&like.scene)?
        };
        let workload = Workload::of(&search);
        let order = Order {
            execution: &like.settings.execution,
            workload,
            compiling: Compiling::Later,
            progress,
        };
        let (matches, _) = self.engines.run(&order, SELF_CHECK, |engine| engine.search(&search))?;
        Ok((Targets::on_grid(spec, grid), matches))
    }
}
