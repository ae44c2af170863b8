//! What is open, the settings, and the work that keeps the vectors up to date with both.

use super::loading::{self, Loaded, Opened, Source};
use super::tasks::{Task, Workers, finished};
use crate::base::error::{Error, Result};
use crate::image::scene::Scene;
use crate::pipeline::tracker::Tracker;
use crate::pipeline::tracking::Tracking;
use crate::render::MapStyle;
use crate::search::gpu::{Limits, Plan, Schedule, Workload};
use crate::settings::Settings;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A search younger than this may finish though its settings are stale, so that a drag shows vectors as it goes.
const GRACE: Duration = Duration::from_millis(150);
/// Shaders are specialised once the settings have rested this long.
const REST: Duration = Duration::from_millis(300);

#[derive(Clone)]
pub enum Notice {
    Done(String),
    Warning(String),
    Failed(Error),
}

pub struct Session {
    pub workers: Workers,
    pub settings: Settings,
    pub style: MapStyle,
    pub loaded: Option<Loaded>,
    /// The last finished result, which may be of other settings or an earlier triplet.
    pub tracking: Option<Arc<Tracking>>,
    /// Of the GPU that ran it.
    pub limits: Option<Limits>,
    pub notice: Option<Notice>,
    /// The image position whose nearest target is inspected.
    pub selected: Option<[f64; 2]>,
    /// Image positions to ring: targets that a schedule got wrong.
    pub flagged: Vec<[f64; 2]>,
    /// A result to show differences from.
    pub pinned: Option<Arc<Tracking>>,
    /// What was last asked to be opened, which a dialog may try again with other options.
    pub attempted: Option<Source>,
    /// Counts the times that something other than the next triplet was opened.
    pub openings: usize,
    loading: Option<(Task<Opened>, bool)>,
    /// The last search asked for, and when. It is not asked again if it fails or is cancelled.
    requested: Option<(Scene, Settings, Instant)>,
    searching: Option<Task<(Tracking, Option<Limits>)>>,
    compiling: Option<Task<()>>,
    has_compiled: bool,
    chores: Vec<Option<Task<String>>>,
}

impl Session {
    pub fn new(context: &egui::Context, tracker: Tracker, settings: Settings, style: MapStyle) -> Self {
        Self {
            workers: Workers::new(context, tracker),
            settings,
            style,
            loaded: None,
            tracking: None,
            limits: None,
            notice: None,
            selected: None,
            flagged: Vec::new(),
            pinned: None,
            attempted: None,
            openings: 0,
            loading: None,
            requested: None,
            searching: None,
            compiling: None,
            has_compiled: false,
            chores: Vec::new(),
        }
    }

    pub fn open(&mut self, source: Source, triplet: usize) {
        self.attempted = Some(source.clone());
        self.loading =
            Some((self.workers.spawn("Opening", move |progress| loading::open(source, triplet, progress)), true));
    }

    /// Shows another scene in the same view.
    pub fn replace_scene(&mut self, note: &str, make: impl FnOnce() -> Result<Loaded> + Send + 'static) {
        self.loading = Some((self.workers.spawn(note, |_| Ok((Some(make()?), None))), false));
    }

    pub fn go_to_triplet(&mut self, nth: usize) {
        let Some(Loaded { source, sequence: Some((sequence, _)), .. }) = self.loaded.clone() else { return };
        self.replace_scene("Reading", move || {
            let loaded = Loaded::of_triplet(source, sequence.clone(), nth)?;
            if nth + 1 < sequence.scene_count() {
                rayon::spawn(move || _ = sequence.frame(nth + 3));
            }
            Ok(loaded)
        });
    }

    /// Keeps work whose only result is a line for the status bar.
    pub fn keep(&mut self, chore: Task<String>) {
        self.chores.push(Some(chore));
    }

    /// Writes a file off the window's thread, and then says where it went.
    pub fn save(&mut self, path: PathBuf, write: impl FnOnce(&Path) -> Result<()> + Send + 'static) {
        let said = format!("Saved {}", std::path::absolute(&path).unwrap_or(path.clone()).display());
        let chore = self.workers.spawn("", move |_| write(&path).map(|()| said));
        self.keep(chore);
    }

    /// The value, or else a notice of the failure.
    pub fn checked<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.notice = Some(Notice::Failed(error))).ok()
    }

    /// The result of the task in the slot, if it has just succeeded.
    pub fn take<T>(&mut self, slot: &mut Option<Task<T>>) -> Option<T> {
        self.checked(finished(slot)?)
    }

    pub fn scene(&self) -> Option<&Scene> {
        self.loaded.as_ref().map(|loaded| &loaded.scene)
    }

    fn is_saving(&self) -> bool {
        !self.chores.is_empty()
    }

    pub fn is_loading(&self) -> bool {
        self.loading.is_some()
    }

    pub fn is_up_to_date(&self) -> bool {
        let pair = self.tracking.as_ref().zip(self.scene());
        pair.is_some_and(|(tracking, scene)| tracking.scene.is_same_as(scene) && tracking.settings == self.settings)
    }

    /// Whether the result is final: nothing is running or waiting to.
    pub fn is_settled(&self) -> bool {
        let is_waiting_to_compile = self.is_up_to_date()
            && !self.has_compiled
            && self.tracking.as_ref().is_some_and(|done| !done.run.uncompiled.is_empty());
        !is_waiting_to_compile
            && !self.is_saving()
            && self.compiling.is_none()
            && self.workers.running().is_empty()
            && !self.needs_search()
    }

    pub fn search_again(&mut self) {
        self.requested = None;
    }

    /// The plan that the present settings give on the GPU last used.
    pub fn plan(&self) -> Option<Result<Plan>> {
        let search = crate::search::Search::in_scene(self.scene()?, self.settings.spec().ok()?).ok()?;
        Some(Plan::new(Workload::of(&search), self.schedule(), &self.limits?))
    }

    /// With `auto` as it was last resolved.
    pub fn schedule(&self) -> Schedule {
        let run = self
            .tracking
            .as_ref()
            .filter(|done| done.run.is_tuned && done.settings.0.knobs.is_empty())
            .map(|done| &done.run);
        self.settings.schedule(run.and_then(|run| run.schedule))
    }

    fn needs_search(&self) -> bool {
        let is_requested = |loaded: &Loaded| {
            self.requested.as_ref().is_some_and(|asked| asked.0.is_same_as(&loaded.scene) && asked.1 == self.settings)
        };
        self.loaded.as_ref().is_some_and(|loaded| !loaded.spans_gap() && !is_requested(loaded))
    }

    pub fn update(&mut self, context: &egui::Context) {
        if let Some((task, is_new)) = self.loading.take() {
            let mut slot = Some(task);
            self.take(&mut slot).into_iter().for_each(|opened| self.adopt(opened, is_new));
            self.loading = slot.map(|task| (task, is_new));
        }
        if let Some((tracking, limits)) = finished(&mut self.searching).and_then(|outcome| self.checked(outcome)) {
            // A refusal of earlier settings no longer holds.
            self.notice.take_if(|notice| matches!(notice, Notice::Failed(Error::Refused(_))));
            (self.tracking, self.limits) = (Some(tracking.into()), limits);
        }
        for outcome in self.chores.iter_mut().filter_map(finished).collect::<Vec<_>>() {
            self.notice = Some(outcome.map_or_else(Notice::Failed, Notice::Done));
        }
        self.chores.retain(Option::is_some);
        if finished(&mut self.compiling).is_some() && self.is_up_to_date() {
            self.search_again();
        }
        if self.needs_search() && self.searching.as_ref().is_none_or(|task| task.started.elapsed() > GRACE) {
            self.search();
        }
        self.specialise();
        if !self.is_settled() {
            context.request_repaint_after(Duration::from_millis(50));
        }
    }

    fn adopt(&mut self, (loaded, settings): Opened, is_new: bool) {
        if let Some(settings) = settings {
            self.settings = settings;
            self.notice = Some(Notice::Done(
                if loaded.is_some() { "Reopened with its settings" } else { "Settings loaded" }.into(),
            ));
        }
        let Some(loaded) = loaded else { return };
        self.notice.take_if(|notice| matches!(notice, Notice::Failed(_)));
        let is_other_size = self.scene().is_some_and(|old| old.middle().size() != loaded.scene.middle().size());
        if is_new || is_other_size || loaded.spans_gap() {
            (self.tracking, self.searching, self.requested) = (None, None, None);
        }
        if is_new || is_other_size {
            self.selected.take_if(|_| self.openings > 0);
            (self.pinned, self.flagged, self.openings) = (None, Vec::new(), self.openings + 1);
        }
        self.loaded = Some(loaded);
    }

    fn search(&mut self) {
        let (Some(scene), settings) = (self.scene().cloned(), self.settings.clone()) else { return };
        let previous = self.tracking.clone().filter(|_| self.requested.is_some());
        (self.requested, self.has_compiled) = (Some((scene.clone(), settings.clone(), Instant::now())), false);
        self.searching = Some(self.workers.on_engine("Searching", move |tracker, progress| {
            let rejudged = previous.and_then(|previous| previous.rejudged(&scene, &settings));
            let tracking = rejudged.unwrap_or_else(|| tracker.track_without_compiling(&scene, &settings, progress))?;
            let limits = tracking.run.adapter.as_ref().and_then(|_| Some(tracker.gpu().ok()?.limits));
            Ok((tracking, limits))
        }));
    }

    /// Compiles the kernels that run-time sizes stood in for, off the engine's thread.
    fn specialise(&mut self) {
        let has_rested = self.requested.as_ref().is_some_and(|asked| asked.2.elapsed() > REST);
        let is_due = has_rested
            && !self.has_compiled
            && self.compiling.is_none()
            && self.searching.is_none()
            && self.is_up_to_date();
        if let Some(tracking) = self.tracking.clone().filter(|done| is_due && !done.run.uncompiled.is_empty()) {
            self.has_compiled = true;
            self.compiling = Some(self.workers.spawn("", move |_| {
                tracking.run.uncompiled.iter().try_for_each(|(compiler, plan)| compiler.compile(plan).map(drop))
            }));
        }
    }
}
