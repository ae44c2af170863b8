//! What is open and how it is to be tracked and shown. [`Live`] keeps the vectors up to date with it.

use super::actions::Asked;
use super::loading::{self, Loaded, Measured, Opened, Source};
use super::pinned::Pinned;
use super::watch::Watch;
use super::widgets::resident::Meshes;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::gpu::{Limits, Rates};
use crate::image::frame::Frame;
use crate::image::scene::Scene;
use crate::lab::emit::{Emitted, Language};
use crate::pipeline::{Derived, Forecast, Live, Same, Task, Tracker, Tracking, Wanted, Workers, finished};
use crate::products::selection::Selection;
use crate::render::MapStyle;
use crate::render::chart::Chart;
use crate::search::gpu::{Schedule, Workload};
use crate::settings::{EngineKind, Settings};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Between repaints while work is under way, for its progress bar and for what [`Live`] does after a pause.
const BUSY_REPAINT: Duration = Duration::from_millis(50);

/// A result that is replaced sooner than this is not dimmed, which would only flicker.
const NOTICEABLY_STALE: Duration = Duration::from_millis(150);

#[derive(Clone)]
pub enum Notice {
    Done(String),
    Warning(String),
    Failed(Error),
}

struct Loading {
    task: Option<Task<Opened>>,
    /// Whether it is something other than another scene for the same view.
    is_new: bool,
}

/// What the user has marked on the map.
#[derive(Default)]
pub struct Marks {
    /// The image position whose nearest target is inspected.
    pub selected: Option<[f64; 2]>,
    /// Image positions to ring: targets that a schedule got wrong.
    pub flagged: Vec<[f64; 2]>,
    /// The targets that are lit, while the others are dimmed.
    pub selection: Option<Selection>,
    pub pinned: Option<Pinned>,
    pub line: Option<crate::products::line::Line>,
}

/// The middle frame, the settings, the schedule that they stand for, and whether a GPU is in use.
type Planned = (Same<Frame>, Settings, Schedule, bool);

pub struct Session {
    pub live: Live,
    pub meshes: Meshes,
    pub settings: Settings,
    pub style: MapStyle,
    pub loaded: Option<Loaded>,
    pub notice: Option<Notice>,
    pub marks: Marks,
    /// What was last asked to be opened, which a dialog may try again with other options.
    pub attempted: Option<Source>,
    /// Counts the times that something other than the next triplet was opened.
    pub openings: usize,
    /// Saved times that have just been opened, until the panel that shows them takes them.
    pub measured: Option<Measured>,
    pub asked: Asked,
    /// Charts that a pane has just asked to export.
    pub figure: Option<Vec<Chart>>,
    forecast: Derived<Planned, Result<Arc<Forecast>>>,
    rates: Option<Rates>,
    /// It stays `Some` once they have been asked for, so that a failure is not repeated.
    measuring_rates: Option<Option<Task<Rates>>>,
    /// When the result was last new, or up to date.
    fresh_at: Instant,
    /// Why the last search failed, which a new result makes old news.
    search_failure: Option<String>,
    loading: Loading,
    chores: Vec<Option<Task<Notice>>>,
    watch: Watch,
}

/// Frames that span a gap are shown, but not tracked.
fn wanted<'a>(loaded: &'a Option<Loaded>, settings: &'a Settings) -> Option<Wanted<'a>> {
    loaded
        .as_ref()
        .filter(|loaded| !loaded.spans_gap())
        .map(|loaded| Wanted {
            scene: &loaded.scene,
            settings,
        })
}

fn saved(path: &Path) -> Notice {
    Notice::Done(format!(
        "Saved {}",
        std::path::absolute(path).unwrap_or(path.into()).display()
    ))
}

impl Session {
    pub fn new(context: &egui::Context, meshes: Meshes, tracker: Tracker, settings: Settings, style: MapStyle) -> Self {
        let context = context.clone();
        Self {
            live: Live::new(Workers::new(tracker, move || context.request_repaint()))
                .opening_gpu_aside(crate::pipeline::Engines::open_aside),
            meshes,
            settings,
            style,
            loaded: None,
            notice: None,
            marks: Marks::default(),
            attempted: None,
            openings: 0,
            loading: Loading {
                task: None,
                is_new: false,
            },
            search_failure: None,
            measured: None,
            asked: Asked::default(),
            figure: None,
            forecast: Derived::default(),
            rates: None,
            measuring_rates: None,
            fresh_at: Instant::now(),
            chores: Vec::new(),
            watch: Watch::default(),
        }
    }

    pub fn open(&mut self, source: Source, triplet: usize) {
        self.attempted = Some(source.clone());
        let task = self
            .live
            .workers
            .spawn("Opening", move |progress| loading::open(source, triplet, progress));
        self.loading = Loading {
            task: Some(task),
            is_new: true,
        };
    }

    /// Shows another scene in the same view.
    pub fn replace_scene(&mut self, note: &str, make: impl FnOnce() -> Result<Loaded> + Send + 'static) {
        let task = self.live.workers.spawn(note, |_| Ok(Opened::frames(make()?)));
        self.loading = Loading {
            task: Some(task),
            is_new: false,
        };
    }

    pub fn go_to_triplet(&mut self, nth: usize) {
        let Some(Loaded {
            source,
            sequence: Some((sequence, _)),
            ..
        }) = self.loaded.clone()
        else {
            return;
        };
        self.replace_scene("Reading", move || {
            let loaded = Loaded::of_triplet(source, sequence.clone(), nth)?;
            if nth + 1 < sequence.scene_count() {
                // Reads ahead. If that fails, so will the next triplet, which says why.
                rayon::spawn(move || _ = sequence.frame(sequence.frames_of(nth).end));
            }
            Ok(loaded)
        });
    }

    /// Keeps work whose only result is something to say.
    pub fn keep(&mut self, chore: Task<Notice>) {
        self.chores.push(Some(chore));
    }

    /// Writes a file off the window's thread, and then says where it went.
    pub fn save(&mut self, path: PathBuf, write: impl FnOnce(&Path) -> Result<()> + Send + 'static) {
        let chore = self
            .live
            .workers
            .spawn("", move |_| write(&path).map(|()| saved(&path)));
        self.keep(chore);
    }

    /// For a file that takes a search.
    pub fn save_on_engine(
        &mut self,
        path: PathBuf,
        write: impl FnOnce(&mut Tracker, &Path, &Progress) -> Result<()> + Send + 'static,
    ) {
        let chore = self.live.workers.on_engine("Exporting", move |tracker, progress| {
            write(tracker, &path, progress).map(|()| saved(&path))
        });
        self.keep(chore);
    }

    pub fn result_to_export(&self) -> Result<Arc<Tracking>> {
        self.tracking()
            .cloned()
            .ok_or(Error::Frames("there is no result to export yet".into()))
    }

    pub fn export_charts(&mut self, charts: Vec<Chart>) {
        match charts.is_empty() {
            true => self.notice = Some(Notice::Warning("There is no chart to export yet".into())),
            false => self.figure = Some(charts),
        }
    }

    pub fn failure(&self) -> Option<&Error> {
        if let Some(Notice::Failed(error)) = &self.notice {
            Some(error)
        } else {
            None
        }
    }

    /// Opens the files again in another order. Returns whether they are of a kind that can be.
    pub fn reorder(&mut self, change: impl FnOnce(&mut [PathBuf])) -> bool {
        let Some((mut paths, options, nth)) = self.loaded.as_ref().and_then(Loaded::order) else {
            return false;
        };
        change(&mut paths);
        self.open(Source::Files(paths, options), nth);
        true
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

    /// The last finished result, which may be of other settings or an earlier triplet.
    pub fn tracking(&self) -> Option<&Arc<Tracking>> {
        self.live.result()
    }

    pub fn is_loading(&self) -> bool {
        self.loading.task.is_some()
    }

    pub fn is_up_to_date(&self) -> bool {
        wanted(&self.loaded, &self.settings).is_some_and(|wanted| self.live.is_up_to_date(wanted))
    }

    pub fn has_long_been_stale(&self) -> bool {
        !self.is_up_to_date() && self.fresh_at.elapsed() > NOTICEABLY_STALE
    }

    /// Whether the result is final: nothing is running or waiting to.
    pub fn is_settled(&self) -> bool {
        self.live.is_settled(wanted(&self.loaded, &self.settings))
            && self.live.workers.running().is_empty()
            && self.chores.is_empty()
    }

    /// The result of the settings as they stand, by the kernels that they ask for.
    pub fn final_result(&self) -> Option<&Arc<Tracking>> {
        self.tracking()
            .filter(|tracking| self.is_up_to_date() && tracking.run.uncompiled.is_empty())
    }

    pub fn pinned(&self) -> Option<&Arc<Tracking>> {
        self.marks.pinned.as_ref()?.result()
    }

    /// Of the GPU that gave the last result, if one did.
    pub fn limits(&self) -> Option<Limits> {
        Some(self.tracking()?.run.gpu.as_ref()?.limits)
    }

    /// With no GPU in use, it is for the least that WebGPU promises.
    pub fn forecast(&mut self) -> Option<Result<Arc<Forecast>>> {
        let (scene, limits) = (self.scene()?.clone(), self.limits());
        let middle = Same(scene.frames[scene.middle_index()].clone());
        let planned = (
            middle,
            self.settings.clone(),
            self.live.schedule(&self.settings),
            limits.is_some(),
        );
        let foresee = move |(_, settings, schedule, _): Planned| {
            Forecast::of(&scene, &settings, schedule, &limits.unwrap_or_else(Limits::portable)).map(Arc::new)
        };
        self.forecast.follow(&mut self.live.workers, planned, foresee).cloned()
    }

    /// The GPU's peak rates, which are measured when they are first asked for.
    pub fn rates(&mut self) -> Option<Rates> {
        self.limits()?;
        let measure = || {
            Some(
                self.live
                    .workers
                    .on_engine("Measuring the device's peak rates", |tracker, _| {
                        tracker.engines.gpu()?.rates()
                    }),
            )
        };
        self.measuring_rates.get_or_insert_with(measure);
        self.rates
    }

    /// The schedule in use, for these frames and boxes, in another language.
    pub fn program(&self, language: Language) -> Result<Emitted> {
        let scene = self.scene().ok_or(Error::Frames("open some frames first".into()))?;
        let workload = Workload::of(&self.settings.stages.targets.search(scene)?);
        Emitted::new(
            language,
            workload,
            self.live.schedule(&self.settings),
            &self.settings.execution.short_label(),
        )
    }

    pub fn load_kernel(&mut self, path: &Path) {
        let mut settings = self.settings.clone();
        settings.execution = Default::default();
        settings.execution.engine = EngineKind::Gpu;
        let read = settings
            .set("kernel", path.to_string_lossy())
            .and_then(|settings| settings.execution.user_kernel());
        if self.checked(read).is_some() {
            self.settings = settings;
        }
    }

    pub fn update(&mut self, context: &egui::Context) {
        if self.watch.update(&mut self.settings.execution, context) {
            self.notice.take_if(|notice| matches!(notice, Notice::Failed(_)));
        }
        if let Some(opened) = finished(&mut self.loading.task).and_then(|outcome| self.checked(outcome)) {
            self.adopt(opened);
        }
        let updated = self.live.update(wanted(&self.loaded, &self.settings), Instant::now());
        if let Err(failure) = &updated {
            self.search_failure = Some(failure.to_string());
        }
        let is_new = self.checked(updated) == Some(true);
        if is_new || self.is_up_to_date() {
            self.fresh_at = Instant::now();
        }
        if is_new {
            // A refusal of earlier settings no longer holds.
            let mended = self.search_failure.take();
            self.notice.take_if(|notice| match notice {
                Notice::Failed(Error::Refused(_) | Error::Settings(_) | Error::Kernel { .. }) => true,
                Notice::Failed(failure) => Some(failure.to_string()) == mended,
                _ => false,
            });
        }
        if let Some((pinned, current)) = self.marks.pinned.as_mut().zip(self.live.result().cloned()) {
            let followed = pinned.follow(&current, &mut self.live.workers);
            self.checked(followed);
        }
        if let Some(rates) = self.measuring_rates.as_mut().and_then(finished) {
            self.rates = self.checked(rates);
        }
        for outcome in self.chores.iter_mut().filter_map(finished) {
            self.notice = Some(outcome.unwrap_or_else(Notice::Failed));
        }
        self.chores.retain(Option::is_some);
        if !self.is_settled() {
            context.request_repaint_after(BUSY_REPAINT);
        }
    }

    /// An interval or a mask that outlived its frames would give false winds.
    fn forget_settings_of_other_frames(&mut self, new: &Loaded) {
        let is_among_new = |old: &Arc<Frame>| new.scene.frames.iter().any(|frame| frame.hash == old.hash);
        let cleared = self.settings.for_other_frames();
        if cleared != self.settings && self.scene().is_some_and(|old| !old.frames.iter().any(is_among_new)) {
            self.settings = cleared;
            let said = "The interval, pixel size, model, masks and region were the last frames', and are cleared. Undo restores them";
            self.notice = Some(Notice::Warning(said.into()));
        }
    }

    fn adopt(
        &mut self,
        Opened {
            loaded,
            settings,
            measured,
        }: Opened,
    ) {
        self.measured = measured;
        let brings_settings = settings.is_some();
        if let Some(settings) = settings {
            self.settings = settings;
            let said = if loaded.is_some() {
                "Reopened with its settings"
            } else {
                "Settings loaded"
            };
            self.notice = Some(Notice::Done(said.into()));
        }
        let Some(loaded) = loaded else { return };
        self.notice.take_if(|notice| matches!(notice, Notice::Failed(_)));
        if self.loading.is_new && !brings_settings {
            self.forget_settings_of_other_frames(&loaded);
        }
        let is_other_size = self
            .scene()
            .is_some_and(|old| old.middle().size() != loaded.scene.middle().size());
        let is_new = self.loading.is_new || is_other_size;
        if is_new || loaded.spans_gap() {
            self.live.clear();
        }
        if is_new {
            // A target that the command line selected is meant for the first scene.
            self.marks = Marks {
                selected: self.marks.selected.filter(|_| self.openings == 0),
                ..Marks::default()
            };
            self.style.ranges.clear();
            self.style.band.0.take_if(|_| self.openings > 0);
            self.openings += 1;
        }
        self.loaded = Some(loaded);
    }
}
