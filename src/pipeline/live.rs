//! Keeps a result up to date with a scene and settings that change faster than it can be worked out.
//!
//! It has no window and no clock of its own: whoever holds it says what is wanted, and what time it is.

use super::tasks::{Task, Workers, finished};
use super::{Prospect, Tracking};
use crate::base::error::Result;
use crate::gpu::Gpu;
use crate::image::scene::Scene;
use crate::search::Compiling;
use crate::search::gpu::Schedule;
use crate::settings::Settings;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A search younger than this may finish though its settings are stale, so that a drag shows vectors as it goes.
const GRACE: Duration = Duration::from_millis(150);
/// Shaders are specialised once the settings have rested this long.
const REST: Duration = Duration::from_millis(300);

#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub scene: &'a Scene,
    pub settings: &'a Settings,
}

impl Wanted<'_> {
    fn is(&self, scene: &Scene, settings: &Settings) -> bool {
        self.scene.is_same_as(scene) && self.settings == settings
    }
}

/// The last search asked for. It is not asked again if it fails or is cancelled.
struct Asked {
    scene: Scene,
    settings: Settings,
    at: Instant,
    has_begun_compiling: bool,
}

pub struct Live {
    pub workers: Workers,
    result: Option<Arc<Tracking>>,
    asked: Option<Asked>,
    searching: Option<Task<Tracking>>,
    compiling: Option<Task<()>>,
    opening: Option<Task<Option<Gpu>>>,
    /// Whether the next search is to keep nothing of the last.
    starts_afresh: bool,
}

impl Live {
    pub fn new(workers: Workers) -> Self {
        Self {
            workers,
            result: None,
            asked: None,
            searching: None,
            compiling: None,
            opening: None,
            starts_afresh: false,
        }
    }

    /// Opens the GPU on another thread. Until it is ready, `auto` gives the CPU engine whatever that can answer sooner.
    pub fn opening_gpu_aside(mut self, open: impl FnOnce() -> Option<Gpu> + Send + 'static) -> Self {
        self.workers
            .tell_engine(|tracker| tracker.engines.prospect = Some(Prospect::of(1)));
        self.opening = Some(self.workers.spawn("", |_| Ok(open())));
        self
    }

    /// The last finished one, which may be of other settings or an earlier scene.
    pub fn result(&self) -> Option<&Arc<Tracking>> {
        self.result.as_ref()
    }

    pub fn is_up_to_date(&self, wanted: Wanted) -> bool {
        self.result
            .as_ref()
            .is_some_and(|result| wanted.is(&result.scene, &result.settings))
    }

    /// Whether the result is final: nothing of this is running or waiting to.
    pub fn is_settled(&self, wanted: Option<Wanted>) -> bool {
        let has_more_to_do = |wanted| self.needs_search(wanted) || self.awaits_compiling(wanted);
        let is_running = self.searching.is_some() || self.compiling.is_some() || self.opening.is_some();
        !is_running && !wanted.is_some_and(has_more_to_do)
    }

    /// Every stage runs again, as after tuning or a cancelled search.
    pub fn search_again(&mut self) {
        (self.asked, self.starts_afresh) = (None, true);
    }

    /// For a scene on which the old vectors would mean nothing.
    pub fn clear(&mut self) {
        (self.result, self.searching, self.asked) = (None, None, None);
    }

    /// Collects what has finished, and starts what is due. Returns whether there is a new result.
    pub fn update(&mut self, wanted: Option<Wanted>, now: Instant) -> Result<bool> {
        let searched = finished(&mut self.searching).transpose();
        let is_new = searched.map(|tracking| tracking.map(|tracking| self.result = Some(tracking.into())).is_some());
        let compiled = finished(&mut self.compiling).transpose();
        self.adopt_gpu();
        if let Some(wanted) = wanted {
            if matches!(compiled, Ok(Some(()))) && self.is_up_to_date(wanted) {
                self.search_again();
            }
            let waited = self
                .asked
                .as_ref()
                .map_or(Duration::MAX, |asked| now.saturating_duration_since(asked.at));
            if self.needs_search(wanted) && (self.searching.is_none() || waited > GRACE) {
                self.search(wanted, now);
            } else if self.awaits_compiling(wanted)
                && self.searching.is_none()
                && self.compiling.is_none()
                && waited > REST
            {
                self.specialise();
            }
        }
        compiled.and(is_new)
    }

    /// A search that is running is left to finish, so that its arrows are shown.
    fn adopt_gpu(&mut self) {
        if self.searching.is_some() {
            return;
        }
        let Some(opened) = finished(&mut self.opening) else {
            return;
        };
        let gpu = opened.ok().flatten();
        if gpu.is_some() && self.result.as_ref().is_some_and(|result| result.run.gpu.is_none()) {
            self.search_again();
        }
        self.workers.tell_engine(|tracker| tracker.engines.adopt(gpu));
    }

    fn needs_search(&self, wanted: Wanted) -> bool {
        !self
            .asked
            .as_ref()
            .is_some_and(|asked| wanted.is(&asked.scene, &asked.settings))
    }

    fn awaits_compiling(&self, wanted: Wanted) -> bool {
        self.is_up_to_date(wanted)
            && self.asked.as_ref().is_some_and(|asked| !asked.has_begun_compiling)
            && self
                .result
                .as_ref()
                .is_some_and(|result| !result.run.uncompiled.is_empty())
    }

    fn search(&mut self, wanted: Wanted, now: Instant) {
        let (scene, settings) = (wanted.scene.clone(), wanted.settings.clone());
        self.asked = Some(Asked {
            scene: scene.clone(),
            settings: settings.clone(),
            at: now,
            has_begun_compiling: false,
        });
        if std::mem::take(&mut self.starts_afresh) {
            self.workers.tell_engine(|tracker| tracker.forget());
        }
        // Replacing the task cancels the search that it stood for.
        self.searching = Some(self.workers.on_engine("Searching", move |tracker, progress| {
            tracker.run(&scene, &settings, Compiling::Later, progress)
        }));
    }

    /// Compiles the kernels that run-time sizes stood in for, off the engine's thread.
    fn specialise(&mut self) {
        let (Some(asked), Some(result)) = (&mut self.asked, self.result.clone()) else {
            return;
        };
        asked.has_begun_compiling = true;
        self.compiling = Some(self.workers.spawn("", move |_| {
            result
                .run
                .gpu
                .as_ref()
                .map_or(Ok(()), |gpu| gpu.compiler.compile_ahead(&result.run.uncompiled))
        }));
    }

    /// With `auto` as it was last resolved.
    pub fn schedule(&self, settings: &Settings) -> Schedule {
        let unchanged = self
            .result
            .as_ref()
            .filter(|result| result.settings.execution.knobs.is_empty());
        let gpu = unchanged
            .and_then(|result| result.run.gpu.as_ref())
            .filter(|gpu| gpu.is_tuned);
        settings.execution.resolve(gpu.map(|gpu| gpu.schedule))
    }
}
