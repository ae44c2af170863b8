//! Everything that a menu, a button or a key can ask for.

use super::sketch::Tool;
use crate::export::Format;
use crate::lab::emit::Language;
use egui::{Key, KeyboardShortcut, Modifiers, Ui};

/// What a file is being chosen for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Frames,
    Folder,
    LoadPreset,
    SavePreset,
    Export(Format),
    Figure,
    Screenshot,
    Animation,
    SaveBenchmark,
    LoadBenchmark,
    OpenBenchmark,
    BenchmarkTable,
    BenchmarkChart,
    SaveStudy,
    StudyTable,
    Kernel,
    NewKernel,
    Program(Language),
    Profile,
    Mask,
    ReferenceWinds,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Choose(Purpose),
    OpenByPath,
    Download,
    Undo,
    Redo,
    EarlierFrame,
    LaterFrame,
    Blink,
    EarlierTriplet,
    LaterTriplet,
    Play,
    Fit,
    ActualSize,
    ZoomIn,
    ZoomOut,
    ScoreMap,
    Draw(Tool),
    Theme,
    Shortcuts,
    Cancel,
}

/// The ones with a modifier come before any that they would also match.
pub const SHORTCUTS: [(Command, Modifiers, Key); 23] = {
    use Command::*;
    const SHIFTED: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
    [
        (Choose(Purpose::Folder), SHIFTED, Key::O),
        (Choose(Purpose::Frames), Modifiers::COMMAND, Key::O),
        (OpenByPath, Modifiers::COMMAND, Key::L),
        (Choose(Purpose::Screenshot), SHIFTED, Key::S),
        (Choose(Purpose::Export(Format::Json)), Modifiers::COMMAND, Key::S),
        (Redo, SHIFTED, Key::Z),
        (Undo, Modifiers::COMMAND, Key::Z),
        (EarlierFrame, Modifiers::NONE, Key::Comma),
        (LaterFrame, Modifiers::NONE, Key::Period),
        (Blink, Modifiers::NONE, Key::B),
        (EarlierTriplet, Modifiers::NONE, Key::PageUp),
        (LaterTriplet, Modifiers::NONE, Key::PageDown),
        (Play, Modifiers::NONE, Key::P),
        (Fit, Modifiers::NONE, Key::F),
        (ActualSize, Modifiers::NONE, Key::Num1),
        (ZoomIn, Modifiers::NONE, Key::Z),
        (ZoomOut, Modifiers::NONE, Key::X),
        (ScoreMap, Modifiers::NONE, Key::R),
        (Draw(Tool::Mask), Modifiers::NONE, Key::M),
        (Draw(Tool::Region), Modifiers::NONE, Key::G),
        (Theme, Modifiers::NONE, Key::T),
        (Shortcuts, Modifiers::NONE, Key::F1),
        (Cancel, Modifiers::NONE, Key::Escape),
    ]
};

impl Purpose {
    /// Its label, and the name to offer for a file that is to be written.
    pub fn describe(self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::Frames => ("Open files…", None),
            Self::Folder => ("Open a folder…", None),
            Self::LoadPreset => ("Load a preset…", None),
            Self::SavePreset => ("Save as a preset…", Some("preset.json")),
            Self::Export(Format::Json) => ("Export JSON…", Some("winds.json")),
            Self::Export(Format::Csv) => ("Export CSV…", Some("winds.csv")),
            Self::Export(Format::Geojson) => ("Export GeoJSON…", Some("winds.geojson")),
            Self::Export(Format::Netcdf) => ("Export NetCDF…", Some("winds.nc")),
            Self::Figure => ("Export a figure…", Some("winds.png")),
            Self::Screenshot => ("Export a screenshot…", Some("screenshot.png")),
            Self::Animation => ("Export the loop as a GIF…", Some("winds.gif")),
            Self::SaveBenchmark => ("Save results…", Some("bench.json")),
            Self::LoadBenchmark => ("Load a baseline…", None),
            Self::OpenBenchmark => ("Open results…", None),
            Self::BenchmarkTable => ("Export the table…", Some("bench.csv")),
            Self::BenchmarkChart => ("Export the chart…", Some("bench.png")),
            Self::SaveStudy => ("Save the study…", Some("study.json")),
            Self::StudyTable => ("Export the study as CSV…", Some("study.csv")),
            Self::Kernel => ("Load a kernel…", None),
            Self::NewKernel => ("New kernel…", Some("kernel.wgsl")),
            Self::Program(_) => ("Write the program to a folder…", Some("program")),
            Self::Mask => ("Load a mask…", None),
            Self::Profile => ("Load a profile…", None),
            Self::ReferenceWinds => ("Load reference winds…", None),
        }
    }
}

impl Command {
    /// Its label, and what it does if that needs saying.
    pub fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::Choose(purpose) => (purpose.describe().0, ""),
            Self::OpenByPath => ("Open by path, or raw arrays…", ""),
            Self::Download => ("Open latest GOES…", ""),
            Self::Undo => ("Undo", "Take back the last change of settings"),
            Self::Redo => ("Redo", ""),
            Self::EarlierFrame => ("Earlier frame", ""),
            Self::LaterFrame => ("Later frame", ""),
            Self::Blink => ("Blink", "Step through the frames, over and over"),
            Self::EarlierTriplet => ("Earlier triplet", ""),
            Self::LaterTriplet => ("Later triplet", ""),
            Self::Play => ("Play", "Track each triplet of the sequence in turn"),
            Self::Fit => ("Fit", "Show the whole image"),
            Self::ActualSize => ("1:1", "One image pixel to a screen pixel"),
            Self::ZoomIn => ("Zoom in", ""),
            Self::ZoomOut => ("Zoom out", ""),
            Self::ScoreMap => (
                "Score map",
                "Drag out a rectangle to map the score of every pixel in it. Again to clear it",
            ),
            Self::Draw(Tool::Mask) => ("Draw a mask", "Drag round what is to be left out of the match"),
            Self::Draw(Tool::Region) => ("Draw a region", "Drag out the only rectangle to be tracked"),
            Self::Theme => ("Light or dark theme", ""),
            Self::Shortcuts => ("Keyboard shortcuts", ""),
            Self::Cancel => ("Cancel", "Stop the work in progress"),
        }
    }

    pub fn shortcut_text(self, context: &egui::Context) -> String {
        let shortcut = SHORTCUTS.iter().find(|shortcut| shortcut.0 == self);
        shortcut
            .map(|&(_, modifiers, key)| context.format_shortcut(&KeyboardShortcut::new(modifiers, key)))
            .unwrap_or_default()
    }

    pub fn pressed(context: &egui::Context) -> Vec<Self> {
        let is_pressed = |&&(_, modifiers, key): &&(Self, Modifiers, Key)| {
            context.input_mut(|input| input.consume_key(modifiers, key))
        };
        let is_free = !context.text_edit_focused() && !egui::Popup::is_any_open(context);
        SHORTCUTS
            .iter()
            .filter(|_| is_free)
            .filter(is_pressed)
            .map(|shortcut| shortcut.0)
            .collect()
    }

    /// Shows it in a menu, and returns it if it was picked.
    pub fn item(self, ui: &mut Ui, is_enabled: bool) -> Option<Self> {
        let button = egui::Button::new(self.describe().0).shortcut_text(self.shortcut_text(ui.ctx()));
        ui.add_enabled(is_enabled, button).clicked().then_some(self)
    }

    pub fn toggle(self, ui: &mut Ui, is_on: bool) -> Option<Self> {
        let (label, about) = self.describe();
        ui.add(egui::Button::new(label).selected(is_on))
            .on_hover_text(format!("{about} ({})", self.shortcut_text(ui.ctx())))
            .clicked()
            .then_some(self)
    }
}
