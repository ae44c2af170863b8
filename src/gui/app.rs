//! Lays the panels out, and carries out commands.

use super::commands::{Command, Purpose};
use super::dialogs::{Chosen, Dialog, Dialogs};
use super::inspector::Inspector;
use super::map::Map;
use super::memory::Memory;
use super::session::Notice;
use super::sketch::Sketch;
use super::tabs::Tabs;
use super::toolbar::{self, Timeline};
use super::{Session, Source, controls, menu, outputs, status, theme};
use crate::base::error::{Error, Result};
use crate::base::{atomic, storage};
use crate::export::{self, Gate};
use crate::formats::images::sort_by_name;
use crate::formats::mask;
use crate::image::reading::ReadOptions;
use crate::jobs::animation;
use crate::lab::emit::{self, Language};
use crate::pipeline::Tracker;
use crate::render::{MapStyle, figure};
use crate::search::gpu::user;
use crate::settings::{Settings, presets};
use egui::util::undoer::Undoer;
use egui::{Panel, ScrollArea};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// Frames for a menu or a dialog to fade before a screenshot.
const FRAMES_TO_SETTLE: u32 = 6;

/// How the window starts.
pub struct Launch {
    pub source: Source,
    pub triplet: usize,
    /// These two take the place of the remembered ones.
    pub settings: Option<Settings>,
    pub style: Option<MapStyle>,
    pub select: Option<[usize; 2]>,
    /// Saves a picture of the first complete result, and closes.
    pub screenshot: Option<PathBuf>,
    /// The file in which the window remembers things.
    pub memory: Option<PathBuf>,
    pub tracker: Tracker,
}

pub struct App {
    pub(super) dialogs: Dialogs,
    /// What went wrong in a run that was only for a screenshot.
    pub(super) failure: Arc<OnceLock<Error>>,
    session: Session,
    map: Map,
    timeline: Timeline,
    inspector: Inspector,
    tabs: Tabs,
    memory: Memory,
    /// The file, and what it holds.
    stored: Option<(PathBuf, Memory)>,
    remembered_openings: usize,
    undoer: Undoer<Settings>,
    figure_size: [usize; 2],
    /// Files other than frames that have been read, and that no output may replace.
    tables: Vec<PathBuf>,
    /// The file, and the frames still to wait.
    screenshot: Option<(PathBuf, u32)>,
    closes_after_screenshot: bool,
}

impl App {
    pub fn new(context: &egui::Context, launch: Launch) -> Self {
        theme::apply(context);
        let loaded = launch
            .memory
            .as_deref()
            .map_or_else(|| Ok(Memory::default()), storage::load);
        let memory = loaded.clone().unwrap_or_default();
        let (settings, style) = (
            launch.settings.unwrap_or_else(|| memory.settings()),
            launch.style.unwrap_or(memory.style.clone()),
        );
        let mut session = Session::new(context, launch.tracker, settings, style);
        session.notice = loaded.err().map(Notice::Warning);
        session.marks.selected = launch.select.map(|pixel| pixel.map(|at| at as f64));
        session.open(launch.source, launch.triplet);
        Self {
            dialogs: Dialogs::default(),
            failure: Arc::default(),
            session,
            map: Map::default(),
            timeline: Timeline::default(),
            inspector: Inspector::default(),
            tabs: Tabs::default(),
            stored: launch.memory.map(|path| (path, memory.clone())),
            memory,
            remembered_openings: 0,
            undoer: Undoer::with_settings(egui::util::undoer::Settings {
                stable_time: 0.3,
                ..Default::default()
            }),
            figure_size: figure::DEFAULT_SIZE,
            tables: Vec::new(),
            closes_after_screenshot: launch.screenshot.is_some(),
            screenshot: launch.screenshot.map(|path| (path, FRAMES_TO_SETTLE)),
        }
    }

    /// Whether all that is shown is final.
    pub fn is_settled(&self) -> bool {
        self.session.is_settled() && self.map.shows(&self.session) && !self.inspector.is_busy()
    }

    pub fn tracking(&self) -> Option<&Arc<crate::pipeline::Tracking>> {
        self.session.tracking()
    }

    fn execute(&mut self, command: Command, context: &egui::Context) {
        let Self { session, map, .. } = self;
        match command {
            Command::Choose(purpose) => self.dialogs.choose(purpose, session),
            Command::OpenByPath => self.dialogs.open = Some(Dialog::Open(String::new(), ReadOptions::default())),
            Command::Download => self.dialogs.open = Some(Dialog::Download(self.memory.download.clone())),
            Command::Shortcuts => self.dialogs.open = Some(Dialog::Shortcuts),
            Command::Undo | Command::Redo => {
                let now = undoable(&session.settings);
                let other = if command == Command::Undo {
                    self.undoer.undo(&now)
                } else {
                    self.undoer.redo(&now)
                };
                session.settings = other.unwrap_or(&now).clone();
                session.settings.execution.read_kernel();
            }
            Command::EarlierFrame | Command::LaterFrame => {
                let (Some(loaded), is_later) = (&session.loaded, command == Command::LaterFrame) else {
                    return;
                };
                map.is_blinking = false;
                let count = loaded.scene.frames.len();
                map.frame = Some((map.shown_frame(loaded, 0.0) + if is_later { 1 } else { count - 1 }) % count);
            }
            Command::Blink => map.is_blinking ^= true,
            Command::EarlierTriplet => self.timeline.step(session, -1),
            Command::LaterTriplet => self.timeline.step(session, 1),
            Command::Play => self.timeline.playing = self.timeline.playing.xor(Some(Instant::now())),
            Command::Fit => map.view = None,
            Command::ActualSize => map.zoom_by(
                map.last_view
                    .map_or(1.0, |view| (view.zoom * f64::from(context.pixels_per_point())).recip()),
            ),
            Command::ZoomIn => map.zoom_by(1.5),
            Command::ZoomOut => map.zoom_by(1.0 / 1.5),
            Command::ScoreMap => {
                map.is_picking_region = map.region.take().is_none() && !map.is_picking_region;
                map.sketch = Sketch::default();
            }
            Command::Draw(tool) => {
                map.sketch.toggle(tool);
                map.is_picking_region = false;
            }
            Command::Theme => self.memory.is_light ^= true,
            Command::Cancel => {
                session.live.workers.cancel_all();
                (self.timeline.playing, map.is_picking_region) = (None, false);
                map.sketch = Sketch::default();
            }
        }
        context.request_repaint();
    }

    fn use_files(
        &mut self,
        Chosen {
            purpose,
            paths,
            is_forced,
        }: Chosen,
    ) {
        let (session, path) = (&mut self.session, paths[0].clone());
        let gate = outputs::gate(session, &self.tables, is_forced);
        let outcome = match purpose {
            Purpose::Program(language) => write_program(session, language, &path, gate),
            _ => outputs::admit(&gate, purpose, &path),
        };
        match outcome {
            Ok(()) => {}
            Err(Error::NotOurs { path: file, cause }) => {
                let cause = if file == path {
                    cause
                } else {
                    format!("{}: {cause}", file.file_name().unwrap_or_default().display())
                };
                return self.dialogs.open = Some(Dialog::Replace(purpose, path, cause));
            }
            Err(refusal) => return session.notice = Some(Notice::Failed(refusal)),
        }
        if matches!(purpose, Purpose::Profile | Purpose::ReferenceWinds) {
            self.tables.push(path.clone());
        }
        let (settings, style, size) = (session.settings.clone(), session.style.clone(), self.figure_size);
        match (purpose, session.tracking().cloned()) {
            (Purpose::Program(_), _) => {}
            (Purpose::Frames, _) if path.extension().is_some_and(|ending| ending == "wgsl") => {
                session.load_kernel(&path)
            }
            (Purpose::Kernel, _) => session.load_kernel(&path),
            (Purpose::NewKernel, _) => {
                if session
                    .checked(atomic::write(&path, |out| out.write_all(user::TEMPLATE.as_bytes())))
                    .is_some()
                {
                    session.load_kernel(&path);
                }
            }
            (Purpose::Frames | Purpose::Folder | Purpose::LoadPreset | Purpose::OpenBenchmark, _) => {
                session.open(Source::Files(paths, ReadOptions::default()), 0)
            }
            (Purpose::SavePreset, _) => session.save(path, move |path| presets::save(&settings, path)),
            (Purpose::Export(format), Some(tracking)) => {
                session.save(path, move |path| export::save(&tracking, format, path))
            }
            (Purpose::Figure, Some(tracking)) => {
                session.save(path, move |path| figure::save(&tracking, &style, size, path))
            }
            (Purpose::Export(_) | Purpose::Figure, None) => {
                session.notice = Some(Notice::Warning("There is no result to export yet".into()))
            }
            (Purpose::Screenshot, _) => self.screenshot = Some((path, FRAMES_TO_SETTLE)),
            (Purpose::Animation, _) => {
                let Some((sequence, _)) = session.loaded.as_ref().and_then(|loaded| loaded.sequence.clone()) else {
                    return;
                };
                let chore = session
                    .live
                    .workers
                    .on_engine("Drawing the loop", move |tracker, progress| {
                        let saved = animation::save(tracker, &sequence, &settings, &style, &path, progress)?;
                        let said = format!("Saved {} triplets to {}", saved.triplets, path.display());
                        Ok(match saved.left_out.first() {
                            Some(why) => {
                                Notice::Warning(format!("{said}, and left out {}. {why}", saved.left_out.len()))
                            }
                            None => Notice::Done(said),
                        })
                    });
                session.keep(chore);
            }
            (Purpose::Mask, _) => {
                let fits = session
                    .scene()
                    .map_or(Ok(()), |scene| mask::read(&path, scene.middle()).map(drop));
                let loaded = fits.and_then(|()| session.settings.set("mask", path.to_string_lossy()).map(drop));
                session.checked(loaded);
            }
            (Purpose::Profile, _) => {
                let profile = crate::winds::Profile::read(&path);
                session.settings.stages.height.profile = session.checked(profile).or(settings.stages.height.profile);
            }
            _ => self.tabs.use_file(purpose, path, session),
        }
    }

    fn take_screenshot(&mut self, context: &egui::Context) {
        let is_ready = !self.closes_after_screenshot || self.is_settled();
        let Some((path, frames_left)) = self.screenshot.as_mut().filter(|_| is_ready) else {
            return;
        };
        context.request_repaint();
        *frames_left -= 1;
        if *frames_left > 0 {
            return;
        }
        let (path, (sender, picture)) = (path.clone(), std::sync::mpsc::channel());
        self.screenshot = None;
        context.request_screenshot(move |image| _ = sender.send(image));
        let (tracking, failure, closer) = (
            self.session.tracking().cloned(),
            self.failure.clone(),
            self.closes_after_screenshot.then(|| context.clone()),
        );
        self.session.save(path, move |path: &Path| {
            let save = |image: Arc<egui::ColorImage>| {
                let rgba: Vec<u8> = image.pixels().iter().flat_map(|pixel| pixel.to_array()).collect();
                export::write_png(
                    path,
                    image.resolution(),
                    &rgba,
                    tracking.as_deref().map(export::command_line).unwrap_or_default(),
                )
            };
            let saved: Result<()> = picture
                .recv()
                .map_err(|_| Error::file(path, "the window gave no picture"))
                .and_then(save);
            if let Some(context) = closer {
                _ = saved.clone().map_err(|error| failure.set(error));
                context.send_viewport_cmd(egui::ViewportCommand::Close);
            }
            saved
        });
    }

    fn remember(&mut self, context: &egui::Context) {
        let session = &mut self.session;
        self.undoer
            .feed_state(context.input(|input| input.time), &undoable(&session.settings));
        if self.undoer.is_in_flux() {
            context.request_repaint_after_secs(0.35);
        }
        if std::mem::replace(&mut self.remembered_openings, session.openings) != session.openings
            && let Some(Source::Files(paths, options)) = session.loaded.as_ref().map(|loaded| &loaded.source)
        {
            self.memory.keep_recent(paths, options);
        }
        if let Some(Source::Download(request)) = &session.attempted {
            self.memory.download = request.clone();
        }
        self.memory.keep_settings(&session.settings);
        self.memory.style = session.style.clone();
        if !context.input(|input| input.pointer.any_down())
            && let Some((path, stored)) = self.stored.as_mut().filter(|stored| stored.1 != self.memory)
        {
            *stored = self.memory.clone();
            if let Err(cause) = storage::save(path, stored) {
                (session.notice, self.stored) = (
                    Some(Notice::Warning(format!("Settings will not be remembered: {cause}"))),
                    None,
                );
            }
        }
    }
}

/// A kernel's text is its file's, which no undoing here changes.
fn undoable(settings: &Settings) -> Settings {
    let mut settings = settings.clone();
    settings.execution.kernel_text = None;
    settings
}

fn write_program(session: &mut Session, language: Language, folder: &Path, gate: Gate) -> Result<()> {
    emit::save(&session.program(language)?.files()?, folder, gate)?;
    session.notice = Some(Notice::Done(format!(
        "Wrote {}; run make check there",
        folder.display()
    )));
    Ok(())
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let context = ui.ctx().clone();
        context.set_theme(if self.memory.is_light {
            egui::Theme::Light
        } else {
            egui::Theme::Dark
        });
        let mut commands = if self.dialogs.open.is_none() {
            Command::pressed(&context)
        } else {
            Vec::new()
        };
        let mut dropped: Vec<PathBuf> =
            context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
        if !dropped.is_empty() {
            sort_by_name(&mut dropped);
            self.use_files(Chosen::new(Purpose::Frames, dropped));
        }

        let Self { session, map, tabs, .. } = self;
        session.update(&context);
        if let Some(Notice::Failed(error)) = session.notice.as_ref().filter(|_| self.closes_after_screenshot) {
            _ = self.failure.set(error.clone());
            context.send_viewport_cmd(egui::ViewportCommand::Close);
        }
        let scrolled = || ScrollArea::vertical().auto_shrink(false);
        let tab_height = (ui.available_height() * 0.25).max(190.0);
        Panel::top("menu").show(ui, |ui| {
            menu::show(ui, session, &self.memory, &mut self.figure_size, &mut commands)
        });
        Panel::bottom("status").show(ui, |ui| status::show(ui, session, map, &mut commands));
        Panel::left("controls")
            .exact_size(264.0)
            .resizable(false)
            .show(ui, |ui| {
                scrolled().show(ui, |ui| controls::show(ui, session, map.sketch.tool, &mut commands))
            });
        Panel::right("inspector")
            .exact_size(280.0)
            .resizable(false)
            .show(ui, |ui| {
                scrolled().show(ui, |ui| self.inspector.show(ui, session, map.image_scale.as_ref()))
            });
        Panel::bottom("tabs")
            .resizable(true)
            .default_size(tab_height)
            .min_size(32.0)
            .show(ui, |ui| tabs.show(ui, session, &mut commands));
        egui::CentralPanel::default().show(ui, |ui| {
            toolbar::show(ui, session, map, &mut commands);
            self.timeline.show(ui, session, &mut commands);
            status::banners(ui, session);
            map.show(ui, session);
        });

        if let Some(chosen) = self.dialogs.show(&context, session) {
            self.use_files(chosen);
        }
        commands.into_iter().for_each(|command| self.execute(command, &context));
        self.session.update(&context);
        self.remember(&context);
        self.take_screenshot(&context);
    }
}
