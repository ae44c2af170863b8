//! What is to be timed: schedules, engines and kernels, and variations of them.

use crate::base::error::{Error, Result};
use crate::base::keys::Group;
use crate::settings::{self, EngineKind, Settings, presets};
use std::path::Path;

/// Past it a benchmark would spend its time compiling.
const MAX_CANDIDATES: usize = 500;
const TIMED_KEYS: [&str; 5] = ["sbox", "bbox", "overlap", "step", "region"];

/// Whether a setting changes the search of whole boxes round zero, which is all that a benchmark times.
pub fn is_timed(key: &str) -> bool {
    let is_of_engine =
        |field: &&crate::base::keys::Field<Settings>| matches!(field.key.group, Group::Engine | Group::Knob);
    TIMED_KEYS.contains(&key) || settings::field(key).ok().filter(is_of_engine).is_some()
}

/// The other settings, as far as they differ from the default.
pub fn untimed_changes(settings: &Settings) -> serde_json::Map<String, serde_json::Value> {
    let (mut own, defaults) = (settings.to_map(), Settings::default().to_map());
    own.retain(|key, value| !is_timed(key) && defaults.get(key) != Some(value));
    own
}

#[derive(Debug, Clone)]
pub struct Candidate {
    pub name: String,
    pub settings: Settings,
    /// The name that it had before anything was varied.
    base: String,
    varied: Vec<(String, String)>,
}

/// A setting, or a constant of the user's kernel, and the values to give it.
#[derive(Debug, Clone, PartialEq)]
pub struct Variation {
    /// As the user spelt it.
    pub key: String,
    pub values: Vec<String>,
}

impl Variation {
    pub fn new(key: &str, values: &[impl AsRef<str>]) -> Self {
        Self {
            key: key.into(),
            values: values.iter().map(|value| value.as_ref().trim().into()).collect(),
        }
    }

    /// From `KEY=A,B`.
    pub fn parse(text: &str) -> Result<Self> {
        let malformed = || Error::Settings(format!("--vary {text} is not of the form KEY=A,B"));
        let (key, values) = text.split_once('=').ok_or_else(malformed)?;
        Ok(Self::new(key.trim(), &values.split(',').collect::<Vec<_>>()))
    }

    pub fn label(&self) -> String {
        settings::field(&self.key).map_or(self.key.clone(), |field| field.key.label.into())
    }

    pub fn is_of(&self, key: &str) -> bool {
        self.key.replace('-', "_") == key
    }

    /// Each candidate at each value. A kernel's constant leaves the candidates that do not declare it as they are.
    pub fn apply(&self, candidates: &[Candidate]) -> Result<Vec<Candidate>> {
        let is_constant = candidates.iter().any(|candidate| candidate.declares(&self.key));
        let mut varied = Vec::new();
        for candidate in candidates {
            if is_constant && !candidate.declares(&self.key) {
                varied.push(candidate.clone());
                continue;
            }
            // A step takes the place of an overlap, so the two are one setting.
            let sets_step = |key: &str| matches!(key, "step" | "overlap");
            let clashes =
                |earlier: &&str| self.is_of(&earlier.replace('-', "_")) || (sets_step(earlier) && sets_step(&self.key));
            if let Some(earlier) = candidate.varied_keys().find(clashes) {
                return Err(Error::Settings(format!(
                    "varying {} would undo varying {earlier}; give one list",
                    self.key
                )));
            }
            for value in &self.values {
                varied.push(candidate.with(&self.key, value)?);
                if varied.len() > MAX_CANDIDATES {
                    return Err(Error::Settings(format!(
                        "a benchmark takes at most {MAX_CANDIDATES} rows"
                    )));
                }
            }
        }
        Ok(varied)
    }
}

impl Candidate {
    /// The settings as they are.
    pub fn new(name: String, settings: Settings) -> Self {
        Self {
            base: name.clone(),
            name,
            settings,
            varied: Vec::new(),
        }
    }

    /// A schedule, `auto`, `cpu` or `reference`. The schedule knobs that `base` sets apply to it too.
    pub fn named(name: &str, base: &Settings) -> Result<Self> {
        let mut settings = base.clone();
        settings.execution.forget_changes();
        settings.execution.engine = match name {
            "cpu" => EngineKind::Cpu,
            "reference" => EngineKind::Reference,
            _ => settings.set("schedule", name).map(|_| EngineKind::Gpu)?,
        };
        settings.execution.knobs.clone_from(&base.execution.knobs);
        Ok(Self::new(name.into(), settings))
    }

    /// Named after its file. Of the constants that `base` defines, it takes those that it declares.
    pub fn of_kernel(path: &Path, base: &Settings) -> Result<Self> {
        let mut settings = Self::named("auto", base)?.settings;
        settings.set("kernel", path.to_string_lossy())?;
        let kernel = settings.execution.user_kernel()?;
        for (name, value) in base.execution.definitions() {
            if kernel.as_ref().is_some_and(|kernel| kernel.declares(name)) {
                settings.execution.define(name, value);
            }
        }
        settings.execution.user_kernel()?;
        Ok(Self::new(settings.execution.name(), settings))
    }

    /// Every named schedule, and the CPU engine.
    pub fn all(base: &Settings) -> Result<Vec<Self>> {
        let names = presets::SCHEDULES.iter().map(|schedule| schedule.name).chain(["cpu"]);
        names.map(|name| Self::named(name, base)).collect()
    }

    pub fn declares(&self, constant: &str) -> bool {
        let kernel = self.settings.execution.user_kernel().ok().flatten();
        kernel.is_some_and(|kernel| kernel.declares(constant))
    }

    /// This candidate with one setting, or one constant of its kernel, changed.
    pub fn with(&self, key: &str, value: &str) -> Result<Self> {
        let mut changed = self.clone();
        if self.declares(key) {
            changed.settings.execution.define(key, value);
            changed.settings.execution.user_kernel()?;
        } else {
            let name = settings::field(key)?.key.name;
            if !is_timed(name) || matches!(name, "region" | "schedule" | "kernel" | "define") {
                return Err(Error::Settings(format!(
                    "{name} cannot be varied: a benchmark times the search alone, which varies with sbox, bbox, \
                     overlap, step, engine, schedule, the knobs and a kernel's constants. To time the later \
                     stages, use sweep, or explain --measure"
                )));
            }
            changed.settings.set_text(key, value)?;
        }
        changed.varied.retain(|(earlier, _)| earlier != key);
        changed.varied.push((key.into(), value.into()));
        let changes = changed.varied.iter().map(|(key, value)| format!(" {key}={value}"));
        changed.name = format!("{}{}", self.base, changes.collect::<String>());
        Ok(changed)
    }

    pub fn varied_keys(&self) -> impl Iterator<Item = &str> {
        self.varied.iter().map(|(key, _)| key.as_str())
    }

    pub(super) fn differs_only_in(&self, key: &str, other: &Self) -> bool {
        let mut differing = self
            .varied
            .iter()
            .zip(&other.varied)
            .filter(|(own, others)| own != others);
        self.base == other.base && differing.next().is_some_and(|(own, _)| own.0 == key) && differing.next().is_none()
    }
}
