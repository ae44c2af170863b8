//! Choosing files, by the system's dialog or by a typed path, and the window's other questions.

use super::figure;
use super::palette::Palette;
use crate::base::error::Error;
use crate::export::Kind;
use crate::formats::fetch::{Request, Satellite};
use crate::formats::images::{SampleType, sort_by_name};
use crate::gui::commands::{Command, Purpose, SHORTCUTS};
use crate::gui::session::Notice;
use crate::gui::widgets::inputs::Number;
use crate::gui::widgets::theme::{self, choice, note, variants};
use crate::gui::{Session, Source};
use crate::image::reading::ReadOptions;
use crate::pipeline::Task;
use crate::render::chart::Chart;
use crate::render::sheet::Sheet;
use egui::{TextEdit, Ui};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Nobody cancels this fast: there is no system dialog, which Linux does not report.
const NO_DIALOG: Duration = Duration::from_millis(400);

pub enum Dialog {
    Path(Purpose, String),
    /// Paths, one to a line, and how to read them.
    Open(String, ReadOptions),
    /// A file that may matter is in the way of an output, and why it may.
    Replace(Purpose, PathBuf, String),
    Variable(Vec<String>),
    Download(Request),
    Figure,
    Palette(Palette),
    Shortcuts,
}

pub struct Chosen {
    pub purpose: Purpose,
    pub paths: Vec<PathBuf>,
    /// Whether the user has agreed to replace an image that this program did not write.
    pub is_forced: bool,
}

impl Chosen {
    pub fn new(purpose: Purpose, paths: Vec<PathBuf>) -> Self {
        Self {
            purpose,
            paths,
            is_forced: false,
        }
    }
}

#[derive(Default)]
pub struct Dialogs {
    pub uses_system: bool,
    pub open: Option<Dialog>,
    /// `None` from the task means that no dialog appeared.
    system: Option<Task<Option<Vec<PathBuf>>>>,
    purpose: Option<Purpose>,
    /// What the figure being exported is of, if not of the map.
    pub charts: Option<Vec<Chart>>,
    figure_kind: Option<Kind>,
}

impl Dialog {
    fn typed(purpose: Purpose) -> Self {
        let folder = std::env::current_dir().unwrap_or_default();
        match (purpose, purpose.describe().1) {
            (Purpose::Frames | Purpose::Folder, _) => Self::Open(String::new(), ReadOptions::default()),
            (_, name) => Self::Path(
                purpose,
                name.map(|name| folder.join(name).display().to_string())
                    .unwrap_or_default(),
            ),
        }
    }
}

fn ask_system(purpose: Purpose) -> Option<Vec<PathBuf>> {
    let ((title, name), started) = (purpose.describe(), Instant::now());
    let dialog = rfd::AsyncFileDialog::new().set_title(title.trim_end_matches('…'));
    let chosen = pollster::block_on(async {
        match (purpose, name) {
            (
                Purpose::Frames | Purpose::Model | Purpose::WaterVapour | Purpose::CloudMask | Purpose::ReferenceWinds,
                _,
            ) => dialog.pick_files().await,
            (Purpose::Folder | Purpose::Program(_), _) => dialog.pick_folder().await.map(|folder| vec![folder]),
            (_, Some(name)) => dialog.set_file_name(name).save_file().await.map(|file| vec![file]),
            (_, None) => dialog.pick_file().await.map(|file| vec![file]),
        }
    });
    let mut paths: Vec<PathBuf> = chosen.iter().flatten().map(|file| file.path().into()).collect();
    sort_by_name(&mut paths);
    (chosen.is_some() || started.elapsed() > NO_DIALOG).then_some(paths)
}

impl Dialogs {
    pub fn choose(&mut self, purpose: Purpose, session: &mut Session) {
        if !self.uses_system {
            self.open = Some(Dialog::typed(purpose));
        } else if self.system.is_none() {
            (self.purpose, self.system) = (
                Some(purpose),
                Some(session.live.workers.spawn("", move |_| Ok(ask_system(purpose)))),
            );
        }
    }

    pub fn ask_about_figure(&mut self, charts: Option<Vec<Chart>>) {
        (self.charts, self.open) = (charts, Some(Dialog::Figure));
    }

    /// Turns a failure that only needs an answer into the question.
    fn ask_about_failure(&mut self, session: &mut Session) {
        match (&session.notice, &session.attempted) {
            (Some(Notice::Failed(Error::Choice { choices, .. })), _) => {
                (self.open, session.notice) = (Some(Dialog::Variable(choices.clone())), None)
            }
            (Some(Notice::Failed(Error::Unrecognised { .. })), Some(Source::Files(paths, options))) => {
                let lines: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
                self.open = Some(Dialog::Open(
                    lines.join("\n"),
                    ReadOptions {
                        raw_shape: Some("2748x2748".into()),
                        ..options.clone()
                    },
                ));
                session.attempted = None;
            }
            _ => {}
        }
    }

    /// Returns files once they have been chosen.
    pub fn show(
        &mut self,
        context: &egui::Context,
        session: &mut Session,
        sheet: &mut Sheet,
        commands: &mut Vec<Command>,
    ) -> Option<Chosen> {
        self.ask_about_failure(session);
        match session.take(&mut self.system).zip(self.purpose) {
            Some((Some(paths), purpose)) if !paths.is_empty() => return Some(Chosen::new(purpose, paths)),
            Some((None, purpose)) => self.open = Some(Dialog::typed(purpose)),
            _ => {}
        }
        let (dialog, mut chosen) = (self.open.as_mut()?, None);
        let (id, near_top) = (
            egui::Id::unique("dialog"),
            [0.0, 0.08 * context.content_rect().height()],
        );
        let area = egui::Modal::default_area(id).anchor(egui::Align2::CENTER_TOP, near_top);
        let modal = egui::Modal::new(id).area(area).show(context, |ui| {
            ui.set_width(460.0);
            match dialog {
                Dialog::Path(purpose, text) => {
                    chosen = path(ui, *purpose, text).map(|path| Chosen::new(*purpose, vec![path]))
                }
                Dialog::Replace(purpose, path, cause) => {
                    ui.heading("Replace this file?");
                    ui.label(format!("{}: {cause}.", path.display()));
                    let forced = || Chosen {
                        is_forced: true,
                        ..Chosen::new(*purpose, vec![path.clone()])
                    };
                    chosen = buttons(ui, "Replace it anyway", true, false).then(forced);
                }
                Dialog::Open(text, options) => open(ui, session, text, options),
                Dialog::Variable(names) => variable(ui, session, names),
                Dialog::Download(request) => download(ui, session, request),
                Dialog::Figure => {
                    let kind = self.figure_kind.get_or_insert(Kind::Png);
                    let can_be_drawn = figure::options(ui, kind, sheet);
                    commands.extend(
                        buttons(ui, "Save as…", can_be_drawn, false).then_some(Command::Choose(Purpose::Figure(*kind))),
                    );
                }
                Dialog::Palette(palette) => palette.show(ui, session, commands),
                Dialog::Shortcuts => shortcuts(ui),
            }
        });
        self.open.take_if(|_| modal.should_close());
        chosen
    }
}

/// The last row of a dialog. Returns whether it was accepted; either button closes it.
fn buttons(ui: &mut Ui, accept: &str, is_ready: bool, is_entered: bool) -> bool {
    ui.add_space(6.0);
    let row = ui.horizontal(|ui| {
        [
            ui.add_enabled(is_ready, egui::Button::new(accept)).clicked() || (is_ready && is_entered),
            ui.button("Close").clicked(),
        ]
    });
    if row.inner.contains(&true) {
        ui.close();
    }
    row.inner[0]
}

fn field(ui: &mut Ui, label: &str, edit: TextEdit) -> egui::Response {
    let label = ui.label(label);
    ui.add(edit).labelled_by(label.id)
}

fn path(ui: &mut Ui, purpose: Purpose, text: &mut String) -> Option<PathBuf> {
    let (title, name) = purpose.describe();
    ui.heading(title.trim_end_matches('…'));
    let edit = field(ui, "Path", TextEdit::singleline(text).desired_width(f32::INFINITY));
    let (is_entered, path) = (
        edit.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)),
        PathBuf::from(text.trim()),
    );
    if ui.memory(|memory| memory.focused().is_none()) {
        edit.request_focus();
    }
    let accept = if name.is_none() {
        "Load"
    } else if path.is_file() {
        "Replace"
    } else {
        "Save"
    };
    buttons(ui, accept, !text.trim().is_empty(), is_entered).then_some(path)
}

/// A number that may be left out.
fn optional(ui: &mut Ui, label: &str, value: &mut Option<f64>, usual: f64) {
    let (mut is_on, mut number) = (value.is_some(), value.unwrap_or(usual));
    ui.checkbox(&mut is_on, label);
    number = ui
        .add_enabled_ui(is_on, |ui| Number::new(Number::ANY, 1.0).show(ui, label, number))
        .inner
        .unwrap_or(number);
    *value = is_on.then_some(number);
}

fn open(ui: &mut Ui, session: &mut Session, text: &mut String, options: &mut ReadOptions) {
    ui.heading("Open by path");
    let edit = field(
        ui,
        "Files or a folder, one to a line",
        TextEdit::multiline(text).desired_rows(3).desired_width(f32::INFINITY),
    );
    if ui.memory(|memory| memory.focused().is_none()) {
        edit.request_focus();
    }
    ui.horizontal(|ui| {
        optional(ui, "Missing value", &mut options.fill, 255.0);
        optional(ui, "Missing below", &mut options.fill_below, -500.0);
    });
    ui.checkbox(
        &mut options.ignore_times,
        "Keep this order, and ignore the files' times",
    );
    ui.checkbox(&mut options.pairs, "Take the frames in pairs");
    let mut is_raw = options.raw_shape.is_some();
    ui.checkbox(&mut is_raw, "Raw or Fortran unformatted arrays");
    if is_raw {
        ui.horizontal(|ui| {
            field(
                ui,
                "Width x height",
                TextEdit::singleline(options.raw_shape.get_or_insert("2748x2748".into())).desired_width(90.0),
            );
            choice(
                ui,
                "Type",
                options.raw_type.get_or_insert("f32".into()),
                SampleType::NAMES.map(|name| (name.into(), name.into())),
            );
            ui.checkbox(&mut options.big_endian, "Big-endian");
        });
        let turns = [
            (&mut options.transpose, "Transpose"),
            (&mut options.flip_x, "Mirror left to right"),
            (&mut options.flip_y, "Mirror top to bottom"),
        ];
        ui.horizontal(|ui| {
            turns
                .into_iter()
                .for_each(|(is_on, label)| _ = ui.checkbox(is_on, label))
        });
    } else {
        *options = ReadOptions {
            fill: options.fill,
            fill_below: options.fill_below,
            ignore_times: options.ignore_times,
            pairs: options.pairs,
            ..ReadOptions::default()
        };
    }
    let paths: Vec<PathBuf> = text
        .lines()
        .map(|line| line.trim().trim_matches('"'))
        .filter(|line| !line.is_empty())
        .map(PathBuf::from)
        .collect();
    if buttons(ui, "Open these", !paths.is_empty(), false) {
        session.open(Source::Files(paths, options.clone()), 0);
    }
}

fn variable(ui: &mut Ui, session: &mut Session, names: &[String]) {
    ui.heading("Which image?");
    note(ui, "These files hold several. The Frames menu can change it later.");
    let list = egui::ScrollArea::vertical()
        .max_height(320.0)
        .show(ui, |ui| names.iter().filter(|name| ui.button(*name).clicked()).last());
    if let (Some(name), Some(Source::Files(paths, options))) = (list.inner, session.attempted.clone()) {
        session.open(
            Source::Files(
                paths,
                ReadOptions {
                    variable: Some(name.clone()),
                    ..options
                },
            ),
            0,
        );
        ui.close();
    }
}

fn download(ui: &mut Ui, session: &mut Session, request: &mut Request) {
    ui.heading("Open latest GOES");
    note(
        ui,
        "Downloads ABI frames from NOAA's public buckets into the cache. Nothing else uses the network.",
    );
    ui.horizontal(|ui| {
        choice(
            ui,
            "Satellite",
            &mut request.satellite,
            [(Satellite::East, "East".into()), (Satellite::West, "West".into())]
                .into_iter()
                .chain((16..=19).map(|number| (Satellite::Number(number), number.to_string()))),
        );
        choice(ui, "Sector", &mut request.sector, variants());
        let (band, count) = (
            egui::DragValue::new(&mut request.band).range(1..=16),
            egui::DragValue::new(&mut request.count).range(2..=500),
        );
        for (label, number) in [("Band", band), ("Count", count)] {
            let label = ui.label(label);
            ui.add(number).labelled_by(label.id);
        }
    });
    field(
        ui,
        "Up to (latest, or UTC as in 2024-10-09T18:00)",
        TextEdit::singleline(&mut request.time),
    );
    field(
        ui,
        "Server",
        TextEdit::singleline(&mut request.endpoint).desired_width(f32::INFINITY),
    );
    if buttons(ui, "Download", true, false) {
        session.open(Source::Download(request.clone()), 0);
    }
}

fn shortcuts(ui: &mut Ui) {
    ui.heading("Keyboard shortcuts");
    let keys = SHORTCUTS.iter().map(|(command, ..)| {
        (
            command.shortcut_text(ui.ctx()),
            command.describe().0.trim_end_matches('…').to_owned(),
        )
    });
    let pointer = [
        ("Drag, scroll", "Pan, zoom"),
        ("Click", "Inspect a target"),
        ("Shift+drag", "Lasso vectors"),
    ];
    let rows: Vec<_> = keys
        .chain(pointer.map(|(how, what)| (how.into(), what.into())))
        .collect();
    let (left, right) = rows.split_at(rows.len() / 2);
    ui.columns(2, |columns| {
        columns
            .iter_mut()
            .zip([("left", left), ("right", right)])
            .for_each(|(ui, (id, rows))| theme::facts(ui, id, rows))
    });
    if ui.button("Close").clicked() {
        ui.close();
    }
}
