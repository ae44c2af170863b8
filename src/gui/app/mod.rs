//! One frame of the window: its bars, the workspace between them, and what is remembered afterwards.

mod execute;
mod files;

use super::actions::Asked;
use super::code::Code;
use super::commands::{Command, Purpose};
use super::layout::Panes;
use super::map::Map;
use super::memory::Memory;
use super::session::Notice;
use super::shell::dialogs::{Chosen, Dialog, Dialogs};
use super::shell::menu;
use super::shell::screenshot::Screenshot;
use super::shell::status::Status;
use super::track::{self, Analysis, Inspector};
use super::tune::Tune;
use super::widgets::theme;
use super::workspace::{Pane, Workspace};
use super::{Session, Source, settings};
use crate::base::storage;
use crate::formats::images::sort_by_name;
use crate::pipeline::{Tracker, Tracking};
use crate::render::MapStyle;
use crate::settings::Settings;
use egui::util::undoer::{self, Undoer};
use egui::{Panel, Ui};
use std::path::PathBuf;
use std::sync::Arc;

/// Settings that have rested so many seconds are a step to undo.
const UNDO_REST: f32 = 0.3;

/// How the window starts.
pub struct Launch {
    pub source: Source,
    pub triplet: usize,
    /// These four take the place of the remembered ones.
    pub settings: Option<Settings>,
    pub style: Option<MapStyle>,
    pub workspace: Option<Workspace>,
    pub is_light: Option<bool>,
    pub select: Option<[usize; 2]>,
    /// Saves a picture of the first complete result, and closes.
    pub screenshot: Option<PathBuf>,
    /// The file in which the window remembers things.
    pub memory: Option<PathBuf>,
    pub tracker: Tracker,
}

impl Launch {
    /// With nothing remembered.
    pub fn new(source: Source, tracker: Tracker) -> Self {
        Self {
            source,
            triplet: 0,
            settings: None,
            style: None,
            workspace: None,
            is_light: None,
            select: None,
            screenshot: None,
            memory: None,
            tracker,
        }
    }
}

pub struct App {
    pub(super) dialogs: Dialogs,
    pub(super) screenshot: Screenshot,
    session: Session,
    map: Map,
    analysis: Analysis,
    inspector: Inspector,
    tune: Tune,
    code: Code,
    status: Status,
    /// Those asked for in this frame.
    commands: Vec<Command>,
    memory: Memory,
    /// The file, and what it holds.
    stored: Option<(PathBuf, Memory)>,
    remembered_openings: usize,
    undoer: Undoer<Settings>,
    /// Files other than frames that have been read, and that no output may replace.
    tables: Vec<PathBuf>,
}

impl App {
    pub fn new(context: &egui::Context, graphics: &eframe::egui_wgpu::RenderState, launch: Launch) -> Self {
        theme::apply(context);
        let loaded = launch
            .memory
            .as_deref()
            .map_or_else(|| Ok(Memory::default()), storage::load);
        let mut memory = loaded.clone().unwrap_or_default();
        let stored = launch.memory.map(|path| (path, memory.clone()));
        memory.workspace = launch.workspace.unwrap_or(memory.workspace);
        memory.is_light = launch.is_light.unwrap_or(memory.is_light);
        let settings = launch.settings.unwrap_or_else(|| memory.settings());
        let mut session = Session::new(
            context,
            super::widgets::resident::Meshes::new(graphics),
            launch.tracker,
            settings,
            launch.style.unwrap_or(memory.style.clone()),
        );
        session.notice = loaded.err().map(Notice::Warning);
        session.marks.selected = launch.select.map(|pixel| pixel.map(|at| at as f64));
        session.open(launch.source, launch.triplet);
        let mut screenshot = Screenshot::default();
        screenshot.closes = launch.screenshot.map(|path| screenshot.ask(path)).is_some();
        Self {
            dialogs: Dialogs::default(),
            screenshot,
            session,
            map: Map::default(),
            analysis: Analysis::default(),
            inspector: Inspector::default(),
            tune: Tune::default(),
            code: Code::default(),
            status: Status::default(),
            commands: Vec::new(),
            memory,
            stored,
            remembered_openings: 0,
            undoer: Undoer::with_settings(undoer::Settings {
                stable_time: UNDO_REST,
                ..Default::default()
            }),
            tables: Vec::new(),
        }
    }

    /// Whether nothing is running or waiting to. What has just finished shows in the next frame.
    pub fn is_settled(&self) -> bool {
        self.session.is_settled() && !self.session.live.workers.is_busy()
    }

    pub fn tracking(&self) -> Option<&Arc<Tracking>> {
        self.session.tracking()
    }

    pub fn frame(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        context.set_theme(if self.memory.is_light {
            egui::Theme::Light
        } else {
            egui::Theme::Dark
        });
        if self.dialogs.open.is_none() {
            self.commands.extend(Command::pressed(&context));
        }
        let mut dropped: Vec<PathBuf> =
            context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
        if !dropped.is_empty() {
            sort_by_name(&mut dropped);
            self.use_files(Chosen::new(Purpose::Frames, dropped));
        }
        self.collect(&context);

        let Self {
            session,
            commands,
            memory,
            ..
        } = self;
        Panel::top("menu").show(ui, |ui| menu::show(ui, session, memory, commands));
        Panel::bottom("status").show(ui, |ui| self.status.show(ui, session, &self.map, commands));
        self.map.begin_frame(&context, session);
        let workspace = self.memory.workspace;
        let mut layout = self.memory.layouts.remove(&workspace).unwrap_or_default();
        egui::CentralPanel::default()
            .frame(egui::Frame::NONE)
            .show(ui, |ui| layout.show(ui, workspace, self));
        self.memory.layouts.insert(workspace, layout);
        self.session.asked = Asked::default();

        if let Some(charts) = self.session.figure.take() {
            self.dialogs.ask_about_figure(Some(charts));
        }
        if let Some(chosen) = self
            .dialogs
            .show(&context, &mut self.session, &mut self.memory.sheet, &mut self.commands)
        {
            self.use_files(chosen);
        }
        for command in std::mem::take(&mut self.commands) {
            self.execute(command, &context);
            context.request_repaint();
        }
        self.session.update(&context);
        self.remember(&context);
        let is_settled = self.is_settled();
        self.screenshot.update(&context, &mut self.session, is_settled);
    }

    /// Work goes on, and ends, while its pane is hidden.
    fn collect(&mut self, context: &egui::Context) {
        self.session.update(context);
        if let Some(measured) = self.session.measured.take() {
            self.tune.open(measured, &mut self.session);
            self.reveal(Pane::Runs);
        }
        let is_passing = self.map.timeline.playing.is_some() || context.input(|input| input.pointer.any_down());
        self.tune
            .collect(&mut self.session, self.memory.workspace == Workspace::Tune, is_passing);
        self.analysis.collect(&mut self.session);
    }

    fn open_dialog(&mut self, dialog: Dialog) {
        self.dialogs.open = Some(dialog);
    }

    fn remember(&mut self, context: &egui::Context) {
        let session = &mut self.session;
        self.undoer
            .feed_state(context.input(|input| input.time), &undoable(&session.settings));
        if self.undoer.is_in_flux() {
            context.request_repaint_after_secs(UNDO_REST + 0.05);
        }
        if std::mem::replace(&mut self.remembered_openings, session.openings) != session.openings
            && let Some(Source::Files(paths, options)) = session.loaded.as_ref().map(|loaded| &loaded.source)
        {
            self.memory.keep_recent(paths, options);
        }
        if let Some(Source::Download(request)) = &session.attempted {
            self.memory.download = request.clone();
        }
        if context.input(|input| input.pointer.any_down()) {
            return;
        }
        self.memory.keep_settings(&session.settings);
        self.memory.style = session.style.clone();
        if let Some((path, stored)) = self.stored.as_mut().filter(|stored| stored.1 != self.memory) {
            *stored = self.memory.clone();
            if let Err(cause) = storage::save(path, stored) {
                session.notice = Some(Notice::Warning(format!("Settings will not be remembered: {cause}")));
                self.stored = None;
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

impl Panes for App {
    fn show(&mut self, ui: &mut Ui, pane: Pane) {
        let Self {
            session,
            map,
            commands,
            tune,
            code,
            ..
        } = self;
        match (pane, self.memory.workspace) {
            (Pane::Settings, workspace) => theme::scrolled(ui, |ui| {
                settings::show(ui, session, workspace, map.sketch.tool, commands)
            }),
            (Pane::Map, Workspace::Track) => {
                Panel::bottom("times")
                    .frame(egui::Frame::NONE)
                    .show_separator_line(false)
                    .show(ui, |ui| tune.bar(ui, session, commands));
                map.toolbar(ui, session, commands);
                map.show(ui, session);
            }
            (Pane::Map, _) => map.show(ui, session),
            (Pane::Layers, _) => theme::scrolled(ui, |ui| track::layers(ui, session, map)),
            (Pane::Analysis, _) => self.analysis.show(ui, session, map, commands),
            (Pane::Inspector, _) => self.inspector.show(ui, session),
            (Pane::Runs, _) => tune.table(ui, session, commands),
            (Pane::Chart, _) => tune.chart(ui, session),
            (Pane::Experiments, _) => theme::scrolled(ui, |ui| tune.experiments(ui, session, commands)),
            (Pane::Source, _) => code.source(ui, session, commands),
            (Pane::Lanes, _) => code.lanes(ui, session),
            (Pane::Plan, _) => code.plan(ui, session),
        }
    }

    fn is_present(&self, pane: Pane) -> bool {
        pane != Pane::Inspector || self.session.marks.selected.is_some()
    }

    fn close_inspector(&mut self) {
        self.session.marks.selected = None;
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.frame(ui);
    }
}
