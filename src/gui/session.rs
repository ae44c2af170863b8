//! What is open and how it is to be tracked and shown. [`Live`] keeps the vectors up to date with it.

use super::kernel::Watch;
use super::loading::{self, Loaded, Measured, Opened, Source};
use crate::base::error::{Error, Result};
use crate::image::frame::Frame;
use crate::image::scene::Scene;
use crate::lab::emit::{Emitted, Language};
use crate::pipeline::{Forecast, Live, Task, Tracker, Tracking, Wanted, Workers, finished};
use crate::render::MapStyle;
use crate::search::gpu::Workload;
use crate::settings::{EngineKind, Settings};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Between repaints while work is under way, for its progress bar and for what [`Live`] does after a pause.
const BUSY_REPAINT: Duration = Duration::from_millis(50);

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
    /// A result to show differences from.
    pub pinned: Option<Arc<Tracking>>,
}

pub struct Session {
    pub live: Live,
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

impl Session {
    pub fn new(context: &egui::Context, tracker: Tracker, settings: Settings, style: MapStyle) -> Self {
        let context = context.clone();
        Self {
            live: Live::new(Workers::new(tracker, move || context.request_repaint())),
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
            measured: None,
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
        let said = format!("Saved {}", std::path::absolute(&path).unwrap_or(path.clone()).display());
        let chore = self
            .live
            .workers
            .spawn("", move |_| write(&path).map(|()| Notice::Done(said)));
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

    /// Whether the result is final: nothing is running or waiting to.
    pub fn is_settled(&self) -> bool {
        self.live.is_settled(wanted(&self.loaded, &self.settings))
            && self.live.workers.running().is_empty()
            && self.chores.is_empty()
    }

    /// `None` unless the last result came from a GPU.
    pub fn forecast(&mut self) -> Option<Result<Arc<Forecast>>> {
        self.live.forecast(wanted(&self.loaded, &self.settings)?)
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
        if self.checked(updated) == Some(true) {
            // A refusal of earlier settings no longer holds.
            self.notice
                .take_if(|notice| matches!(notice, Notice::Failed(Error::Refused(_) | Error::Settings(_))));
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
            let said = "The interval, pixel size, profile, mask and region were the last frames', and are cleared. Undo restores them";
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
            self.openings += 1;
        }
        self.loaded = Some(loaded);
    }
}
