//! Finds any command or setting by a few of its letters.

use crate::base::keys::{Key as Setting, Values};
use crate::base::named::Named;
use crate::export::Format;
use crate::gui::commands::{Command, Purpose, SHORTCUTS};
use crate::gui::workspace::{Pane, Workspace};
use crate::gui::{Session, actions};
use crate::lab::emit::Language;
use crate::lab::simulated::BuiltIn;
use crate::pipeline::Measure;
use crate::render::Layer;
use crate::settings::presets::PRESETS;
use crate::settings::{self, ScheduleName};
use egui::{Event, Key, Modifiers, Ui};

const ROWS: usize = 11;

pub struct Palette {
    typed: String,
    place: usize,
}

#[derive(Clone)]
enum Choice {
    Run(Command),
    /// Starts the text that sets it.
    Begin(&'static Setting),
    Set(&'static Setting, String),
}

fn commands() -> Vec<Command> {
    use Command::*;
    use Purpose::*;
    let purposes = [
        LoadPreset,
        SavePreset,
        Animation,
        Purpose::Field,
        Purpose::Nowcast,
        Tracks,
        LineProfile,
        RunTable,
        SaveBenchmark,
        LoadBenchmark,
        OpenBenchmark,
        BenchmarkTable,
        SaveStudy,
        StudyTable,
        Kernel,
        NewKernel,
        Profile,
        Model,
        WaterVapour,
        CloudMask,
        Mask,
        ReferenceWinds,
    ];
    let purposes = purposes.into_iter().chain(Format::OFFERED.iter().copied().map(Export));
    let purposes = purposes
        .chain(Measure::OFFERED.iter().copied().map(Heatmap))
        .chain(Language::OFFERED.iter().copied().map(Program));
    let mut all: Vec<Command> = SHORTCUTS
        .iter()
        .map(|shortcut| shortcut.0)
        .filter(|command| *command != Palette)
        .collect();
    let rest = [Download, ReverseFrames, SearchAgain, UnloadKernel, Unpin, ResetLayout]
        .into_iter()
        .chain(purposes.map(Choose));
    let rest = rest
        .chain(BuiltIn::OFFERED.iter().copied().map(Simulate))
        .chain(PRESETS.iter().map(|preset| Preset(preset.name)));
    let rest = rest
        .chain(Layer::FROM_THE_TOP.map(Toggle))
        .chain(actions::ALL.iter().copied().map(Act));
    for command in rest
        .chain(Workspace::OFFERED.iter().copied().map(Go))
        .chain(Pane::OFFERED.iter().flat_map(|&pane| [Fill(pane), Collapse(pane)]))
    {
        if !all.contains(&command) {
            all.push(command);
        }
    }
    all
}

fn named_values(key: &Setting) -> Vec<&'static str> {
    match key.values {
        Values::OneOf(names) => names.into(),
        Values::Switch => vec!["true", "false"],
        _ if key.name == "schedule" => ScheduleName::all().map(ScheduleName::name).collect(),
        _ => Vec::new(),
    }
}

impl Choice {
    fn describe(&self) -> (String, String) {
        match self {
            Self::Run(Command::Act(action)) => (format!("{:?}: {}", action.pane, action.label), action.about.into()),
            Self::Run(command) => (command.describe().0, command.describe().1.into()),
            Self::Begin(key) => (format!("Set {}…", key.label), format!("{}: {}", key.flag(), key.help)),
            Self::Set(key, value) => (format!("Set {} to {value}", key.label), key.help.into()),
        }
    }
}

/// Those whose labels match come before those that match only in what they do.
fn choices(typed: &str) -> Vec<Choice> {
    let assignment = typed
        .trim_start()
        .split_once([' ', '='])
        .and_then(|(name, value)| Some((&settings::field(name).ok()?.key, value.trim())));
    let mut found = Vec::new();
    if let Some((key, value)) = assignment {
        let named = named_values(key).into_iter().filter(|name| name.starts_with(value));
        found.extend(named.map(|name| Choice::Set(key, name.into())));
        found.extend((found.is_empty() && !value.is_empty()).then(|| Choice::Set(key, value.into())));
    }
    let typed = typed.to_lowercase();
    let matches = |text: &str| typed.split_whitespace().all(|word| text.to_lowercase().contains(word));
    let rank = |choice: Choice| {
        let (label, about) = choice.describe();
        let tests = [
            label.to_lowercase().starts_with(typed.trim()),
            matches(&label),
            matches(&format!("{label} {about}")),
        ];
        Some((tests.iter().position(|&passes| passes)?, choice))
    };
    let mut ranked: Vec<_> = commands()
        .into_iter()
        .map(Choice::Run)
        .chain(settings::keys().map(Choice::Begin))
        .filter_map(rank)
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    found
        .into_iter()
        .chain(ranked.into_iter().map(|(_, choice)| choice))
        .collect()
}

/// A field with no state of its own does so.
fn put_caret_at_end(ui: &Ui, field: egui::Id) {
    ui.data_mut(|data| data.remove::<egui::text_edit::TextEditState>(field));
}

/// Takes what was typed before the field has the focus, which on a busy machine may be whole words.
fn typed_ahead(context: &egui::Context) -> String {
    let text = |event| {
        if let Event::Text(text) = event {
            text
        } else {
            String::new()
        }
    };
    context.input_mut(|input| {
        input
            .events
            .extract_if(.., |event| matches!(event, Event::Text(_)))
            .map(text)
            .collect()
    })
}

impl Palette {
    pub fn opened(context: &egui::Context) -> Self {
        Self {
            typed: typed_ahead(context),
            place: 0,
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        let count = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) as isize;
        let (moved, is_entered) = (count(Key::ArrowDown) - count(Key::ArrowUp), count(Key::Enter) > 0);
        let edit = egui::TextEdit::singleline(&mut self.typed)
            .hint_text("A command, or a setting and its value, as in sbox 32");
        let edit = ui
            .add(edit.desired_width(f32::INFINITY).margin(6.0))
            .accessible_name("Command");
        if !edit.has_focus() {
            edit.request_focus();
            self.typed += &typed_ahead(ui.ctx());
            put_caret_at_end(ui, edit.id);
        }
        let found = choices(&self.typed);
        self.place = if edit.changed() {
            0
        } else {
            (self.place as isize + moved).rem_euclid(found.len().max(1) as isize) as usize
        };
        let mut picked = found.get(self.place).filter(|_| is_entered);
        ui.set_min_height(ROWS as f32 * 25.0);
        for (place, choice) in found
            .iter()
            .enumerate()
            .skip((self.place + 1).saturating_sub(ROWS))
            .take(ROWS)
        {
            let shortcut = if let Choice::Run(command) = choice {
                command.shortcut_text(ui.ctx())
            } else {
                String::new()
            };
            let row = egui::Button::selectable(place == self.place, choice.describe().0)
                .shortcut_text(shortcut)
                .truncate();
            picked = picked.or(ui
                .add(row.min_size(egui::vec2(ui.available_width(), 21.0)))
                .clicked()
                .then_some(choice));
        }
        let about = found
            .get(self.place)
            .map_or("Nothing matches".into(), |choice| choice.describe().1);
        ui.separator();
        ui.add(egui::Label::new(egui::RichText::new(about).weak()).truncate());
        match picked.cloned() {
            None => return,
            Some(Choice::Begin(key)) => {
                (self.typed, self.place) = (format!("{} ", key.flag()), 0);
                return put_caret_at_end(ui, edit.id);
            }
            Some(Choice::Run(command)) => commands.push(command),
            Some(Choice::Set(key, value)) => {
                let mut settings = session.settings.clone();
                let outcome = settings.set_text(key.name, &value);
                settings.stages.targets.keep_nested(&session.settings.stages.targets);
                if session.checked(outcome).is_some() {
                    session.settings = settings;
                }
            }
        }
        ui.close();
    }
}
