//! The library's front door.

use super::cache::StageCache;
use super::effort::Prospect;
use super::engines::{Engines, Order};
use super::idle::idle_warnings;
use super::threads::Threads;
use super::tracking::Tracking;
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::base::progress::Progress;
use crate::image::scene::Scene;
use crate::motion::{Matching, Refinement};
use crate::search::Compiling;
use crate::search::gpu::{Plan, SELF_CHECK, Workload};
use crate::search::verify::{Sample, Verdict};
use crate::settings::Settings;
use crate::stage::Stage;

/// What a target takes at the peak of the work, without refinement and with it.
const TARGET_BYTES: u64 = 340;
const REFINED_TARGET_BYTES: u64 = 560;
const LAYER_BYTES: u64 = 600;
const VERIFIED_TARGETS: usize = 48;

/// Tracks scenes. Keep one for many calls: it holds the GPU, its compiled shaders and the frames already on it, and
/// on the same scene it repeats only the work that a changed setting calls for.
#[derive(Default)]
pub struct Tracker {
    pub(crate) engines: Engines,
    cache: StageCache,
    threads: Threads,
    most_bytes: u64,
}

/// A scene whose first stages have run, as they can while a tracker is busy with another.
pub struct Begun {
    scene: Scene,
    cache: StageCache,
}

impl Begun {
    pub fn new(scene: Scene, settings: &Settings, progress: &Progress) -> Result<Self> {
        let order = Order {
            execution: &settings.execution,
            workload: Workload::of(&settings.stages.targets.search(&scene)?),
            compiling: Compiling::Wait,
            progress,
        };
        let cache = StageCache::begun(&scene, &settings.stages, &order)?;
        Ok(Self { scene, cache })
    }
}

impl Tracker {
    /// Opens nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// For so much work and no more, which `auto` gives to the CPU engine if opening a GPU would take longer.
    pub(crate) fn for_only(prospect: Prospect) -> Self {
        let mut tracker = Self::new();
        tracker.engines.prospect = Some(prospect);
        tracker
    }

    /// Finds the motion of every target in the scene.
    pub fn track(&mut self, scene: &Scene, settings: &Settings) -> Result<Tracking> {
        self.track_with(scene, settings, &Progress::default())
    }

    pub(crate) fn track_with(&mut self, scene: &Scene, settings: &Settings, progress: &Progress) -> Result<Tracking> {
        self.run(scene, settings, Compiling::Wait, progress)
    }

    pub(crate) fn finish(&mut self, begun: Begun, settings: &Settings, progress: &Progress) -> Result<Tracking> {
        self.cache = begun.cache;
        self.track_with(&begun.scene, settings, progress)
    }

    pub(crate) fn run(
        &mut self,
        scene: &Scene,
        settings: &Settings,
        compiling: Compiling,
        progress: &Progress,
    ) -> Result<Tracking> {
        let workload = Workload::of(&settings.stages.targets.search(scene)?);
        self.make_room(workload.grid.count(), settings)?;
        let order = Order {
            execution: &settings.execution,
            workload,
            compiling,
            progress,
        };
        let (execution, user_kernel) = (&settings.execution, settings.execution.user_kernel()?);
        let (table, mut run) = self
            .threads
            .run(|| self.cache.run(&mut self.engines, scene, &settings.stages, &order))?;
        if let Some(gpu) = run.gpu.as_ref().filter(|_| !execution.is_automatic()) {
            let plan = Plan::with_kernel(workload, gpu.schedule, user_kernel.as_ref(), &gpu.limits)?;
            run.warnings
                .extend(idle_warnings(execution, gpu.schedule, &plan, &gpu.limits));
        }
        Ok(Tracking::new(scene.clone(), settings.clone(), table, run))
    }

    /// Runs the search and every later stage again, with the frames prepared and the shaders compiled.
    pub(crate) fn repeat(&mut self, scene: &Scene, settings: &Settings, progress: &Progress) -> Result<Tracking> {
        self.cache.forget(Matching::NAME);
        self.track_with(scene, settings, progress)
    }

    /// Searches on the engine of these settings, and checks a sample of the targets against float64.
    pub(crate) fn verify(&mut self, scene: &Scene, settings: &Settings, progress: &Progress) -> Result<Verdict> {
        let search = settings.stages.targets.search(scene)?;
        self.make_room(search.grid.count(), settings)?;
        let order = Order {
            execution: &settings.execution,
            workload: Workload::of(&search),
            compiling: Compiling::Wait,
            progress,
        };
        let (matches, _) = self.engines.run(&order, SELF_CHECK, |engine| engine.search(&search))?;
        Ok(Sample::affordable(&search, VERIFIED_TARGETS).judge(&matches))
    }

    /// Refuses targets that would not fit in memory. The room is taken to be there for as many as there was before.
    fn make_room(&mut self, targets: usize, settings: &Settings) -> Result<()> {
        let is_refined = settings.stages.refine != Refinement::default()
            || settings.stages.matching.levels > 1
            || settings.stages.passes.passes > 1;
        let side = settings.stages.targets.sbox;
        // Each layer keeps a bit for every pixel, and is held twice while the rows are gathered.
        let of_layers =
            u64::from(settings.stages.detail.split_layers) * (LAYER_BYTES + (4 * side * side.div_ceil(8)) as u64);
        let bytes = targets as u64 * (of_layers + if is_refined { REFINED_TARGET_BYTES } else { TARGET_BYTES });
        if bytes > self.most_bytes {
            let refusal = |why: String| Error::Frames(format!("{why}; choose a larger step, or a region"));
            drop(memory::claim(bytes, format_args!("tracking {targets} targets")).map_err(refusal)?);
            self.most_bytes = bytes;
        }
        Ok(())
    }

    /// The next result runs every stage.
    pub(crate) fn forget(&mut self) {
        self.cache = StageCache::default();
    }
}
