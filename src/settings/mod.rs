//! Everything that a user can set. Within the program it is each stage's typed parameters; at the edge it is one
//! flat set of keys, shared by presets, flags and the window.

mod execution;
pub mod presets;
mod stages;

pub use execution::{EngineKind, Execution, KNOBS, ScheduleName};
pub use stages::Stages;

use crate::base::error::{Error, Result};
use crate::base::keys::{Field, Group, Key, Parameters};
use crate::search::SearchSpec;
use serde_json::{Map, Value};
use std::path::Path;
use std::sync::LazyLock;

/// How like a known key an unknown one must be, from 0 to 1, to be taken for a slip of it.
const LIKENESS: f64 = 0.7;

/// What to search for, how to judge it and where to run it.
///
/// The keys are those of a preset file, and of the command line's flags.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    pub(crate) stages: Stages,
    pub(crate) execution: Execution,
}

/// Every setting, by group. Setting them in this order lets none undo a later one.
pub static FIELDS: LazyLock<Vec<Field<Settings>>> = LazyLock::new(|| {
    let of_stages = Stages::fields().into_iter();
    let of_execution = Execution::fields().into_iter().chain(Execution::knob_fields());
    let mut fields: Vec<_> = of_stages
        .map(|field| field.within(|all: &Settings| &all.stages, |all| &mut all.stages))
        .collect();
    fields.extend(of_execution.map(|field| field.within(|all: &Settings| &all.execution, |all| &mut all.execution)));
    fields.sort_by_key(|field| field.key.group);
    fields
});

pub fn keys() -> impl Iterator<Item = &'static Key> {
    FIELDS.iter().map(|field| &field.key)
}

/// By either spelling: `min_score` or `min-score`.
pub fn field(name: &str) -> Result<&'static Field<Settings>> {
    place_of(name)
        .map(|place| &FIELDS[place])
        .ok_or_else(|| unknown_key(name))
}

fn place_of(name: &str) -> Option<usize> {
    let name = name.replace('-', "_");
    keys().position(|key| key.name == name)
}

impl Settings {
    /// A built-in preset by name, or a preset or saved result by path.
    pub fn preset(name_or_path: impl AsRef<Path>) -> Result<Self> {
        let mut settings = Self::default();
        settings.load(name_or_path.as_ref())?;
        Ok(settings)
    }

    /// Sets one key, as in `settings.set("sbox", 32)`. `"off"` turns a quality test off.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<&mut Self> {
        field(key)?.set(self, value.into())?;
        Ok(self)
    }

    /// Takes the keys of a preset, and keeps the others.
    pub(crate) fn load(&mut self, name_or_path: &Path) -> Result<()> {
        let loaded = self.with_keys(&presets::read(name_or_path)?);
        *self = loaded.map_err(|cause| Error::Settings(format!("{}: {cause}", name_or_path.display())))?;
        Ok(())
    }

    /// These settings with some keys changed, if the whole is usable.
    pub(crate) fn with_keys(&self, keys: &Map<String, Value>) -> Result<Self> {
        let (mut changed, mut ordered) = (self.clone(), keys.iter().collect::<Vec<_>>());
        ordered.sort_by_key(|(name, _)| place_of(name));
        for (name, value) in ordered {
            changed.set(name, value.clone())?;
        }
        changed.spec()?;
        Ok(changed)
    }

    /// Without the keys that hold only for the frames that they were set for.
    pub(crate) fn for_other_frames(&self) -> Self {
        self.for_frames_of(&Self::default())
    }

    /// With another's values of those keys.
    pub(crate) fn for_frames_of(&self, other: &Self) -> Self {
        let mut settings = self.clone();
        for field in FIELDS.iter().filter(|field| field.key.belongs_to_frames) {
            field
                .set(&mut settings, field.get(other))
                .expect("they were checked when they were set");
        }
        settings
    }

    /// From the text of a flag.
    pub(crate) fn set_text(&mut self, key: &str, text: &str) -> Result<()> {
        let value = serde_json::from_str(text).or_else(|_| serde_json::from_str(&format!("[{text}]")));
        let number = || {
            text.parse::<f64>()
                .ok()
                .filter(|number| number.is_finite())
                .map_or(text.into(), Value::from)
        };
        self.set(key, value.unwrap_or_else(|_| number())).map(drop)
    }

    /// Defines more of a kernel's constants, from `A=1,B=2`, and keeps the others.
    pub(crate) fn add_definitions(&mut self, list: &str) -> Result<()> {
        let all: Vec<&str> = self.execution.define.as_deref().into_iter().chain([list]).collect();
        self.set("define", all.join(",")).map(drop)
    }

    /// Every key, except the knobs that have not been turned.
    pub(crate) fn to_map(&self) -> Map<String, Value> {
        let values = FIELDS.iter().map(|field| (field.key, field.get(self)));
        let set = values.filter(|(key, value)| key.group != Group::Knob || !value.is_null());
        set.map(|(key, value)| (key.name.to_owned(), value)).collect()
    }

    /// The mask, the model and the other channels, which no output may replace.
    pub(crate) fn files(&self) -> Vec<std::path::PathBuf> {
        let mut named = self.stages.sky.files();
        named.extend(self.stages.screen.mask.clone());
        crate::formats::images::files_among(&named)
    }

    pub(crate) fn spec(&self) -> Result<SearchSpec> {
        self.stages.targets.spec()
    }

    /// The flags that give these settings, starting from the defaults.
    pub(crate) fn flags(&self) -> Vec<String> {
        let (mut wanted, defaults) = (self.clone(), Self::default());
        // A step takes the place of the overlap, and the command line refuses the two together.
        if wanted.stages.targets.step.is_some() {
            wanted.stages.targets.overlap = defaults.stages.targets.overlap;
        }
        let changed = FIELDS.iter().filter(|field| field.get(&wanted) != field.get(&defaults));
        changed
            .map(|field| format!("--{}={}", field.key.flag(), as_text(&field.get(&wanted))))
            .collect()
    }
}

/// As [`Settings::set_text`] reads it.
pub fn as_text(value: &Value) -> String {
    match value {
        Value::Null => "off".into(),
        Value::String(text) => text.clone(),
        Value::Array(list) if matches!(list[..], [Value::String(_)]) => as_text(&list[0]),
        Value::Array(list) if list.iter().all(Value::is_number) => {
            list.iter().map(Value::to_string).collect::<Vec<_>>().join(",")
        }
        other => other.to_string(),
    }
}

fn unknown_key(name: &str) -> Error {
    let nearest = keys()
        .map(|key| (strsim::jaro(name, key.name), key.name))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let hint = nearest
        .filter(|(likeness, _)| *likeness > LIKENESS)
        .map(|(_, known)| format!("; did you mean {known}?"));
    Error::Settings(format!(
        "there is no setting named \"{name}\"{}",
        hint.unwrap_or_default()
    ))
}
