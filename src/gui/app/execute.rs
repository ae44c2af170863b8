//! Carries out commands.

use super::{App, undoable};
use crate::base::named::Named;
use crate::gui::Source;
use crate::gui::actions::Asked;
use crate::gui::commands::Command;
use crate::gui::layout::Layout;
use crate::gui::map::Sketch;
use crate::gui::pinned::Pinned;
use crate::gui::session::Notice;
use crate::gui::shell::dialogs::Dialog;
use crate::gui::shell::palette::Palette;
use crate::gui::workspace::{Pane, Workspace};
use crate::image::reading::ReadOptions;
use crate::lab::simulated::HEADLINE_SIDE;
use std::path::Path;
use std::time::Instant;

const ZOOM_STEP: f64 = 1.5;

impl App {
    fn layout(&mut self) -> &mut Layout {
        self.memory.layouts.entry(self.memory.workspace).or_default()
    }

    /// Stays in this workspace if it has the pane.
    fn go_to(&mut self, pane: Pane) {
        let mut all = [self.memory.workspace]
            .into_iter()
            .chain(Workspace::OFFERED.iter().copied());
        self.memory.workspace = all
            .find(|workspace| workspace.panes().any(|own| own == pane))
            .expect("every pane has a workspace");
    }

    pub(super) fn reveal(&mut self, pane: Pane) {
        self.go_to(pane);
        self.layout().reveal(pane);
    }

    pub(super) fn execute(&mut self, command: Command, context: &egui::Context) {
        let Self { session, map, .. } = self;
        match command {
            Command::Choose(purpose) => self.dialogs.choose(purpose, session),
            Command::OpenByPath => self.open_dialog(Dialog::Open(String::new(), ReadOptions::default())),
            Command::Download => self.open_dialog(Dialog::Download(self.memory.download.clone())),
            Command::Shortcuts => self.open_dialog(Dialog::Shortcuts),
            Command::Palette => self.open_dialog(Dialog::Palette(Palette::opened(context))),
            Command::MapFigure => self.dialogs.ask_about_figure(None),
            Command::Simulate(scene) => {
                session.open(Source::BuiltIn(scene, HEADLINE_SIDE, 1), 0);
                if scene == crate::lab::simulated::BuiltIn::Layers {
                    self.execute(Command::Preset("winds"), context);
                }
            }
            Command::ReverseFrames if session.reorder(|paths| paths.reverse()) => {}
            Command::ReverseFrames => {
                session.notice = Some(Notice::Warning(
                    "Only files with no times can be put in another order".into(),
                ))
            }
            Command::Preset(name) => {
                let loaded = session.settings.load(Path::new(name));
                session.checked(loaded);
            }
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
            Command::UnloadKernel if session.settings.execution.kernel.is_none() => {}
            Command::UnloadKernel => session.settings.execution.forget_changes(),
            Command::SearchAgain => session.live.search_again(),
            Command::EarlierFrame => map.step_frame(session, -1),
            Command::LaterFrame => map.step_frame(session, 1),
            Command::Blink => map.is_blinking ^= true,
            Command::EarlierTriplet => map.timeline.step(session, -1),
            Command::LaterTriplet => map.timeline.step(session, 1),
            Command::Play => map.timeline.playing = map.timeline.playing.xor(Some(Instant::now())),
            Command::Nowcast => map.timeline.toggle_nowcast(session),
            Command::Fit => map.camera.fit(),
            Command::ActualSize => map.camera.zoom(|_| f64::from(context.pixels_per_point()).recip()),
            Command::ZoomIn => map.camera.zoom(|zoom| zoom * ZOOM_STEP),
            Command::ZoomOut => map.camera.zoom(|zoom| zoom / ZOOM_STEP),
            Command::Toggle(layer) => session.style.show(layer, !session.style.shows(layer)),
            Command::Draw(tool) => {
                map.sketch.toggle(tool);
                self.reveal(Pane::Map);
            }
            Command::Pin => session.marks.pinned = session.tracking().cloned().map(Pinned::new),
            Command::Unpin => (session.marks.pinned, map.is_split) = (None, false),
            Command::SideBySide => {
                map.is_split ^= true;
                if session.marks.pinned.is_none() {
                    session.marks.pinned = session.tracking().cloned().map(Pinned::new);
                }
            }
            Command::Go(workspace) => self.memory.workspace = workspace,
            Command::Collapse(pane) => {
                self.go_to(pane);
                self.layout().toggle_collapsed(pane);
            }
            Command::Fill(pane) => {
                self.go_to(pane);
                self.layout().toggle_filling(pane);
            }
            Command::ResetLayout => *self.layout() = Layout::default(),
            Command::Act(action) => {
                session.asked = Asked(Some(action));
                self.reveal(action.pane);
            }
            Command::Theme => self.memory.is_light ^= true,
            Command::Cancel => self.cancel(),
        }
    }

    /// One thing at a time, the most pressing first.
    fn cancel(&mut self) {
        let Self { session, map, .. } = self;
        if !session.live.workers.running().is_empty() || map.timeline.playing.is_some() {
            session.live.workers.cancel_all();
            map.pause_filling(true);
            map.timeline.playing = None;
        } else if map.sketch.tool.is_some() {
            map.sketch = Sketch::default();
        } else if !map.followed.clear()
            && session.marks.selection.take().is_none()
            && session.marks.selected.take().is_none()
            && session.marks.line.take().is_none()
        {
            self.layout().filling = None;
        }
    }
}
