//! Everything that a menu, a button, a key or the palette can ask for.

use super::actions::{self, Action};
use super::workspace::{Pane, Workspace};
use crate::base::named::Named;
use crate::export::{Format, Kind};
use crate::lab::emit::Language;
use crate::lab::simulated::BuiltIn;
use crate::pipeline::Measure;
use crate::render::Layer;
use egui::{Key, KeyboardShortcut, Modifiers, Ui};

/// What a file is being chosen for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Frames,
    Folder,
    LoadPreset,
    SavePreset,
    Export(Format),
    /// With the format that its offered name has.
    Figure(Kind),
    Heatmap(Measure),
    Field,
    Nowcast,
    Tracks,
    LineProfile,
    Screenshot,
    Animation,
    RunTable,
    SaveBenchmark,
    LoadBenchmark,
    OpenBenchmark,
    BenchmarkTable,
    SaveStudy,
    StudyTable,
    Kernel,
    NewKernel,
    Program(Language),
    Profile,
    Model,
    WaterVapour,
    CloudMask,
    Mask,
    ReferenceWinds,
}

/// What a drag or a click on the map does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Mask,
    Region,
    Lasso,
    Line,
    Follow,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Choose(Purpose),
    OpenByPath,
    Download,
    Simulate(BuiltIn),
    ReverseFrames,
    MapFigure,
    Preset(&'static str),
    Undo,
    Redo,
    SearchAgain,
    UnloadKernel,
    EarlierFrame,
    LaterFrame,
    Blink,
    EarlierTriplet,
    LaterTriplet,
    Play,
    Nowcast,
    Fit,
    ActualSize,
    ZoomIn,
    ZoomOut,
    Toggle(Layer),
    Draw(Tool),
    Pin,
    Unpin,
    SideBySide,
    Go(Workspace),
    Collapse(Pane),
    Fill(Pane),
    ResetLayout,
    Act(&'static Action),
    Theme,
    Palette,
    Shortcuts,
    Cancel,
}

/// The ones with a modifier come before any that they would also match.
pub const SHORTCUTS: [(Command, Modifiers, Key); 37] = {
    use Command::*;
    const SHIFTED: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
    [
        (Palette, Modifiers::COMMAND, Key::K),
        (Go(Workspace::Track), Modifiers::COMMAND, Key::Num1),
        (Go(Workspace::Tune), Modifiers::COMMAND, Key::Num2),
        (Go(Workspace::Code), Modifiers::COMMAND, Key::Num3),
        (Choose(Purpose::Folder), SHIFTED, Key::O),
        (Choose(Purpose::Frames), Modifiers::COMMAND, Key::O),
        (OpenByPath, Modifiers::COMMAND, Key::L),
        (Choose(Purpose::Screenshot), SHIFTED, Key::S),
        (Choose(Purpose::Export(Format::Json)), Modifiers::COMMAND, Key::S),
        (MapFigure, Modifiers::COMMAND, Key::E),
        (Redo, SHIFTED, Key::Z),
        (Undo, Modifiers::COMMAND, Key::Z),
        (EarlierFrame, Modifiers::NONE, Key::Comma),
        (LaterFrame, Modifiers::NONE, Key::Period),
        (Blink, Modifiers::NONE, Key::B),
        (EarlierTriplet, Modifiers::NONE, Key::PageUp),
        (LaterTriplet, Modifiers::NONE, Key::PageDown),
        (Play, Modifiers::NONE, Key::P),
        (Act(actions::FOCUS_MAP), Modifiers::NONE, Key::V),
        (Fit, Modifiers::NONE, Key::F),
        (ActualSize, Modifiers::NONE, Key::Num1),
        (ZoomIn, Modifiers::NONE, Key::Z),
        (ZoomOut, Modifiers::NONE, Key::X),
        (Toggle(Layer::PixelScore), Modifiers::NONE, Key::R),
        (Toggle(Layer::Residual), Modifiers::NONE, Key::D),
        (Draw(Tool::Lasso), Modifiers::NONE, Key::L),
        (Draw(Tool::Mask), Modifiers::NONE, Key::M),
        (Draw(Tool::Region), Modifiers::NONE, Key::G),
        (Draw(Tool::Line), Modifiers::NONE, Key::I),
        (Draw(Tool::Follow), Modifiers::NONE, Key::J),
        (Nowcast, Modifiers::NONE, Key::C),
        (Pin, Modifiers::NONE, Key::N),
        (SideBySide, Modifiers::NONE, Key::S),
        (Fill(Pane::Map), Modifiers::NONE, Key::F11),
        (Theme, Modifiers::NONE, Key::T),
        (Shortcuts, Modifiers::NONE, Key::F1),
        (Cancel, Modifiers::NONE, Key::Escape),
    ]
};

impl Purpose {
    /// The key of the setting that holds its files, if there may be several.
    pub fn setting(self) -> Option<&'static str> {
        match self {
            Self::Model => Some("model"),
            Self::WaterVapour => Some("water_vapour"),
            Self::CloudMask => Some("cloud_mask"),
            _ => None,
        }
    }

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
            Self::Export(Format::Bufr) => ("Export BUFR…", Some("winds.bufr")),
            Self::Export(Format::Vtk) => ("Export VTK…", Some("winds.vtk")),
            Self::Field => ("Export the dense field…", Some("field.nc")),
            Self::Nowcast => ("Export a nowcast…", Some("nowcast.nc")),
            Self::Tracks => ("Export tracks…", Some("tracks.geojson")),
            Self::LineProfile => ("Export the profile…", Some("profile.csv")),
            Self::Figure(Kind::Svg) => ("Save the figure…", Some("figure.svg")),
            Self::Figure(Kind::Pdf) => ("Save the figure…", Some("figure.pdf")),
            Self::Figure(_) => ("Save the figure…", Some("figure.png")),
            Self::Heatmap(Measure::Score) => ("Export the score at each pixel…", Some("score.nc")),
            Self::Heatmap(Measure::Ratio) => ("Export the peak ratio at each pixel…", Some("ratio.nc")),
            Self::Heatmap(Measure::Displacement) => ("Export the motion at each pixel…", Some("displacement.nc")),
            Self::Screenshot => ("Export a screenshot…", Some("screenshot.png")),
            Self::Animation => ("Export the loop as a GIF…", Some("winds.gif")),
            Self::RunTable => ("Export the runs…", Some("runs.csv")),
            Self::SaveBenchmark => ("Save results…", Some("bench.json")),
            Self::LoadBenchmark => ("Load a baseline…", None),
            Self::OpenBenchmark => ("Open results…", None),
            Self::BenchmarkTable => ("Export the table…", Some("bench.csv")),
            Self::SaveStudy => ("Save the study…", Some("study.json")),
            Self::StudyTable => ("Export the study as CSV…", Some("study.csv")),
            Self::Kernel => ("Load a kernel…", None),
            Self::NewKernel => ("New kernel…", Some("kernel.wgsl")),
            Self::Program(Language::Fortran) => ("Write the Fortran program…", Some("program")),
            Self::Program(Language::C) => ("Write the C program…", Some("program")),
            Self::Program(Language::Cuda) => ("Write the CUDA program…", Some("program")),
            Self::Mask => ("Load a mask…", None),
            Self::Model => ("Load a model…", None),
            Self::WaterVapour => ("Load water vapour…", None),
            Self::CloudMask => ("Load a cloud mask…", None),
            Self::Profile => ("Load a profile…", None),
            Self::ReferenceWinds => ("Load reference winds…", None),
        }
    }
}

impl Command {
    /// Its label, and what it does if that needs saying.
    pub fn describe(self) -> (String, &'static str) {
        let (label, about) = match self {
            Self::Preset(name) => return (format!("Use the {name} preset"), ""),
            Self::Toggle(layer) => return (format!("Show or hide: {}", layer.title()), "A layer of the map"),
            Self::Go(workspace) => return (format!("{workspace:?}"), Workspace::HELP[workspace as usize]),
            Self::Collapse(pane) => return (format!("Collapse or expand {pane:?}"), ""),
            Self::Fill(pane) => return (format!("Fill the window with {pane:?}"), "Again to put it back"),
            Self::Act(action) => (action.label, action.about),
            Self::Choose(purpose) => (purpose.describe().0, ""),
            Self::OpenByPath => ("Open by path, or raw arrays…", ""),
            Self::Download => ("Open latest GOES…", ""),
            Self::Simulate(BuiltIn::Cyclone) => ("Simulated cyclone", ""),
            Self::Simulate(BuiltIn::Headline) => ("Simulated benchmark scene, 2748 px", ""),
            Self::Simulate(BuiltIn::Layers) => ("Simulated layers of cloud", "With the winds preset"),
            Self::ReverseFrames => ("Reverse the order", "Of frames that have no times"),
            Self::MapFigure => ("Export a figure…", "The map as PNG, SVG or PDF"),
            Self::Undo => ("Undo", "Take back the last change of settings"),
            Self::Redo => ("Redo", ""),
            Self::UnloadKernel => ("Unload the kernel", "Go back from your own kernel to the schedule"),
            Self::SearchAgain => ("Search again", "Run every stage anew"),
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
            Self::Draw(Tool::Mask) => ("Draw a mask", "Drag round what is to be left out of the match"),
            Self::Draw(Tool::Region) => ("Draw a region", "Drag out the only rectangle to be tracked"),
            Self::Draw(Tool::Lasso) => ("Lasso", "Drag round vectors for their statistics, or Shift+drag"),
            Self::Draw(Tool::Line) => (
                "Draw a line",
                "Click its two ends, for a profile of the motion, or to calibrate by its length",
            ),
            Self::Draw(Tool::Follow) => ("Follow", "Click features to follow them through the sequence"),
            Self::Nowcast => (
                "Nowcast",
                "Let the timeline go on past the last frame, carried along its motion",
            ),
            Self::Pin => (
                "Pin",
                "Keep these settings, to compare the vectors and the time of later ones with",
            ),
            Self::Unpin => ("Unpin", ""),
            Self::SideBySide => (
                "Side by side",
                "The pinned settings beside the present ones, with linked views",
            ),
            Self::ResetLayout => ("Reset the layout", "Of this workspace"),
            Self::Theme => ("Light or dark theme", ""),
            Self::Palette => ("Find a command…", ""),
            Self::Shortcuts => ("Keyboard shortcuts", ""),
            Self::Cancel => (
                "Cancel",
                "Stop the work in progress, or else drop the tool and the selection",
            ),
        };
        (label.into(), about)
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
        let may_act = |shortcut: &&(Self, _, _)| is_free || matches!(shortcut.0, Self::Palette | Self::Go(_));
        let pressed: Vec<Self> = SHORTCUTS
            .iter()
            .filter(may_act)
            .filter(is_pressed)
            .map(|shortcut| shortcut.0)
            .collect();
        // In a slow frame the palette's first letters come with it.
        if pressed.contains(&Self::Palette) {
            vec![Self::Palette]
        } else {
            pressed
        }
    }

    /// Shows it in a menu, and returns it if it was picked.
    pub fn item(self, ui: &mut Ui, is_enabled: bool) -> Option<Self> {
        let (button, shortcut) = (egui::Button::new(self.describe().0), self.shortcut_text(ui.ctx()));
        let button = if shortcut.is_empty() {
            button
        } else {
            button.shortcut_text(shortcut)
        };
        ui.add_enabled(is_enabled, button).clicked().then_some(self)
    }

    pub fn toggle(self, ui: &mut Ui, is_on: bool) -> Option<Self> {
        let (label, about) = self.describe();
        let explain = |ui: &mut Ui| {
            let shortcut = Some(self.shortcut_text(ui.ctx())).filter(|keys| !keys.is_empty());
            ui.label(format!(
                "{}{}",
                if about.is_empty() { &label } else { about },
                shortcut.map(|keys| format!(" ({keys})")).unwrap_or_default()
            ));
        };
        ui.add(egui::Button::new(&label).selected(is_on))
            .on_hover_ui(explain)
            .clicked()
            .then_some(self)
    }
}
