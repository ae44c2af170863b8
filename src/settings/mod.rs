//! Everything that a user can set, as one flat set of keys shared by presets, flags and the window.

pub mod keys;
pub mod presets;

use crate::base::error::{Error, Result};
use crate::base::json::to_map;
use crate::motion::{Profile, Subpixel, Thresholds};
use crate::search::SearchSpec;
use crate::search::gpu::Schedule;
use crate::search::refine::Refine;
use keys::{Group, KEYS, Key, Values};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::path::Path;

pub const AUTO: &str = "auto";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    #[default]
    Auto,
    Gpu,
    Cpu,
    Reference,
}

/// What to search for, how to judge it and where to run it.
///
/// The keys are those of a preset file, and of the command line's flags.
#[derive(Debug, Clone, PartialEq)]
pub struct Settings(pub(crate) Fields);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fields {
    pub sbox: usize,
    pub bbox: usize,
    pub overlap: f64,
    pub step: Option<usize>,
    pub subpixel: Subpixel,
    pub levels: usize,
    pub refine: Refine,
    pub retry: bool,
    #[serde(flatten)]
    pub thresholds: Thresholds,
    pub dt: Option<Vec<f64>>,
    pub pixel_size: Option<f64>,
    pub profile: Option<Profile>,
    #[serde(default)]
    pub engine: Engine,
    #[serde(default = "auto")]
    pub schedule: String,
    /// Changes to the named schedule.
    #[serde(flatten)]
    pub knobs: Map<String, Value>,
}

fn auto() -> String {
    AUTO.into()
}

impl Default for Settings {
    fn default() -> Self {
        Self(serde_json::from_value(presets::default_keys().into()).expect("the default preset is valid"))
    }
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
        let key = Key::named(key).ok_or_else(|| unknown_key(key))?;
        let value = checked(key, value.into())?;
        let mut all = self.to_map();
        match key.name {
            "overlap" => all["step"] = Value::Null,
            "schedule" => all.retain(|name, _| !self.0.knobs.contains_key(name)),
            _ => {}
        }
        if key.group == Group::Knob && value.is_null() {
            all.remove(key.name);
        } else {
            all.insert(key.name.into(), value.clone());
        }
        let refusal = |cause| {
            Error::Settings(if value.is_null() {
                format!("{} cannot be off", key.name)
            } else {
                format!("{}: {cause}", key.name)
            })
        };
        self.0 = serde_json::from_value(all.into()).map_err(refusal)?;
        Ok(self)
    }

    /// Takes the keys of a preset, and keeps the others.
    pub(crate) fn load(&mut self, name_or_path: &Path) -> Result<()> {
        let keys = presets::read(name_or_path)?;
        let mut loaded = self.clone();
        let applied = loaded.set_all(&keys).and_then(|()| loaded.spec());
        applied.map_err(|cause| Error::Settings(format!("{}: {cause}", name_or_path.display())))?;
        *self = loaded;
        Ok(())
    }

    /// In the order of [`KEYS`], so that a schedule's name comes before its knobs.
    pub(crate) fn set_all(&mut self, keys: &Map<String, Value>) -> Result<()> {
        let mut ordered: Vec<_> = keys.iter().collect();
        ordered.sort_by_key(|(name, _)| KEYS.iter().position(|key| key.name == name.replace('-', "_")));
        ordered.into_iter().try_for_each(|(name, value)| self.set(name, value.clone()).map(drop))
    }

    /// From the text of a flag.
    pub(crate) fn set_text(&mut self, key: &str, text: &str) -> Result<()> {
        let value = serde_json::from_str(text).or_else(|_| serde_json::from_str(&format!("[{text}]")));
        let number = || text.parse::<f64>().ok().filter(|number| number.is_finite()).map_or(text.into(), Value::from);
        self.set(key, value.unwrap_or_else(|_| number())).map(drop)
    }

    pub(crate) fn to_map(&self) -> Map<String, Value> {
        to_map(&self.0)
    }

    pub(crate) fn spec(&self) -> Result<SearchSpec> {
        let Fields { sbox, bbox, overlap, step, .. } = self.0;
        if bbox < sbox {
            return Err(Error::Settings(format!(
                "bbox ({bbox}) must be at least sbox ({sbox}): the search box holds the target box"
            )));
        }
        let by_overlap = (sbox as f64 * (100.0 - overlap) / 100.0 + 1e-9) as usize;
        Ok(SearchSpec { target_box: sbox, search_box: bbox, step: step.unwrap_or(by_overlap.max(1)) })
    }

    /// The named schedule with its changes. `tuned` is what `auto` stands for, if there is a tuned one.
    pub(crate) fn schedule(&self, tuned: Option<Schedule>) -> Schedule {
        let named = presets::schedule(&self.0.schedule).map(|preset| preset.keys());
        let mut knobs = to_map(&tuned.filter(|_| named.is_none()).unwrap_or_default());
        knobs.extend(named.into_iter().flatten().chain(self.0.knobs.clone()));
        serde_json::from_value(knobs.into()).expect("knobs are checked when they are set")
    }

    /// Names the schedule, and says why `auto` chose as it did.
    pub(crate) fn schedule_label(&self, is_tuned: bool) -> String {
        let why = match presets::schedule(&self.0.schedule) {
            Some(named) => named.description(),
            None if is_tuned => "The winner of tuning on this adapter and geometry".into(),
            None => "Shared cells, which does the least arithmetic; not yet tuned for this adapter and geometry".into(),
        };
        format!("{}{}: {why}", self.0.schedule, if self.0.knobs.is_empty() { "" } else { " (changed)" })
    }

    /// The flags that give these settings, starting from the defaults.
    pub(crate) fn flags(&self) -> Vec<String> {
        let defaults = Self::default().to_map();
        let is_needed = |name: &String, value: &Value| {
            defaults.get(name) != Some(value) && !(name == "overlap" && self.0.step.is_some())
        };
        let flag = |(name, value): (String, Value)| {
            let text = match value {
                Value::Null => "off".into(),
                Value::String(text) => text,
                other => other.to_string(),
            };
            format!("--{}={}", name.replace('_', "-"), if name == "dt" { text.trim_matches(['[', ']']) } else { &text })
        };
        self.to_map().into_iter().filter(|(name, value)| is_needed(name, value)).map(flag).collect()
    }
}

fn unknown_key(name: &str) -> Error {
    let nearest = KEYS.iter().map(|key| (strsim::jaro(name, key.name), key.name)).max_by(|a, b| a.0.total_cmp(&b.0));
    let hint = nearest.filter(|nearest| nearest.0 > 0.7).map(|nearest| format!("; did you mean {}?", nearest.1));
    Error::Settings(format!("there is no setting named \"{name}\"{}", hint.unwrap_or_default()))
}

/// The value in its stored form, if the key allows it.
fn checked(key: &Key, value: Value) -> Result<Value> {
    if value.is_null() || value == "off" {
        return Ok(if matches!(key.values, Values::Switch) && !value.is_null() { false.into() } else { Value::Null });
    }
    let number = value.as_f64();
    let (accepted, expected) = match key.values {
        Values::Whole(low, high) => {
            let whole = number.filter(|number| number.fract() == 0.0 && (low as f64..=high as f64).contains(number));
            (whole.map(|number| (number as usize).into()), format!("a whole number from {low} to {high}"))
        }
        Values::Real(low, high) => {
            let bounds =
                if high == f64::MAX { format!("of at least {low}") } else { format!("from {low:?} to {high:?}") };
            (number.filter(|number| (low..=high).contains(number)).map(Value::from), format!("a number {bounds}"))
        }
        Values::OneOf(names) => {
            (names.iter().find(|name| value == **name).map(|&name| name.into()), format!("one of {}", names.join(", ")))
        }
        Values::Switch => {
            (value.as_bool().or((value == "on").then_some(true)).map(Value::from), "true or false".into())
        }
        Values::Other(_) if key.name == "dt" => {
            let list = value.as_array().cloned().unwrap_or(vec![value.clone()]);
            let is_valid =
                (1..=2).contains(&list.len()) && list.iter().all(|seconds| seconds.as_f64().is_some_and(|s| s > 0.0));
            (is_valid.then(|| list.into()), "one or two positive numbers of seconds".into())
        }
        Values::Other(_) if key.name == "schedule" => {
            let names: Vec<_> = [AUTO].into_iter().chain(presets::SCHEDULES.iter().map(|preset| preset.name)).collect();
            (names.iter().find(|name| value == **name).map(|&name| name.into()), format!("one of {}", names.join(", ")))
        }
        // A profile is kept as its levels, so that a result stands without the file.
        Values::Other(_) => match value.as_str() {
            Some(path) => (serde_json::to_value(Profile::read(Path::new(path))?).ok(), String::new()),
            None => (Some(value.clone()), String::new()),
        },
    };
    accepted.ok_or_else(|| Error::Settings(format!("{} must be {expected}, not {value}", key.name)))
}
