//! Where and how the work runs. None of it changes the answer.

use super::presets::{self, Preset};
use crate::base::error::{Error, Result};
use crate::base::keys::{Field, Group, Key, Parameters, parameters};
use crate::base::named::named;
use crate::search::gpu::schedule::Mapping;
use crate::search::gpu::{Schedule, UserKernel, user};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

const AUTO: &str = "auto";

pub static KNOBS: LazyLock<Vec<Field<Schedule>>> = LazyLock::new(Schedule::fields);

static NAMED_SCHEDULES: LazyLock<Vec<Schedule>> = LazyLock::new(|| {
    let parse = |preset: &Preset| serde_json::from_value(preset.keys().into()).expect("the named schedules are valid");
    presets::SCHEDULES.iter().map(parse).collect()
});

named! {
    pub enum EngineKind {
        Auto = "auto",
        Gpu = "gpu",
        Cpu = "cpu",
        Reference = "reference",
    }
}

/// The schedule that the knobs start from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
pub enum ScheduleName {
    Auto,
    /// A place in [`presets::SCHEDULES`].
    Named(usize),
}

impl ScheduleName {
    /// What `auto` stands for until it has been tuned.
    pub const UNTUNED: Self = Self::Named(0);

    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Auto]
            .into_iter()
            .chain((0..presets::SCHEDULES.len()).map(Self::Named))
    }

    pub fn find(name: &str) -> Option<Self> {
        Self::all().find(|known| known.name() == name)
    }

    pub fn preset(self) -> Option<&'static Preset> {
        match self {
            Self::Auto => None,
            Self::Named(place) => Some(&presets::SCHEDULES[place]),
        }
    }

    pub fn name(self) -> &'static str {
        self.preset().map_or(AUTO, |preset| preset.name)
    }
}

impl From<ScheduleName> for &str {
    fn from(schedule: ScheduleName) -> Self {
        schedule.name()
    }
}

impl TryFrom<String> for ScheduleName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Self::find(&name).ok_or(format!("there is no schedule named {name}"))
    }
}

fn schedule_name(key: &Key, value: Value) -> Result<Value> {
    if value.as_str().and_then(ScheduleName::find).is_some() {
        return Ok(value);
    }
    let names: Vec<_> = ScheduleName::all().map(ScheduleName::name).collect();
    Err(key.refusal(&format!("one of {}", names.join(", ")), &value))
}

fn definitions(key: &Key, value: Value) -> Result<Value> {
    match value.as_str().and_then(user::definitions) {
        Some(_) => Ok(value),
        None => Err(key.refusal("of the form NAME=VALUE,NAME=VALUE", &value)),
    }
}

parameters! {
    pub struct Execution in Engine {
        /// auto takes a real GPU if the work repays opening it, else the CPU engine; gpu accepts a software adapter; reference is slow float64
        engine: EngineKind = EngineKind::Auto => Key::one_of::<EngineKind>("Engine");
        /// How the GPU does the work. It changes the time, never the answer. auto is the tuned winner, else
        /// shared-cells
        schedule: ScheduleName = ScheduleName::Auto => Key::other("Schedule", "NAME", schedule_name),
            then Self::forget_changes;
        /// Score with your own WGSL kernel, in place of the schedule. explain --kernel-template prints one
        kernel: Option<PathBuf> = None => Key::file("Kernel").listed_under(Group::Knob), then Self::read_kernel;
        /// Values for constants that your kernel declares
        define: Option<String> = None => Key::other("Constants", "NAME=VALUE,...", definitions).listed_under(Group::Knob);
    }
    unlisted {
        /// Changes to the named schedule, by their places in [`KNOBS`]. Each has passed its key's check.
        knobs: BTreeMap<usize, Value> = BTreeMap::new();
        /// The kernel's file as it was last read, or why it could not be.
        kernel_text: Option<Result<Arc<str>, String>> = None;
    }
}

impl Execution {
    /// Leaves the named schedule as it is, with no knob turned and no kernel.
    pub fn forget_changes(&mut self) {
        *self = Self {
            engine: self.engine,
            schedule: self.schedule,
            ..Self::default()
        };
    }

    pub fn read_kernel(&mut self) {
        let read = |path: &PathBuf| match user::read(path) {
            Ok(text) => Ok(text.into()),
            Err(Error::File { cause, .. }) => Err(cause),
            Err(other) => Err(other.to_string()),
        };
        self.kernel_text = self.kernel.as_ref().map(read);
    }

    pub fn user_kernel(&self) -> Result<Option<Arc<UserKernel>>> {
        let Some((path, text)) = self.kernel.as_ref().zip(self.kernel_text.as_ref()) else {
            let unused = |_| {
                Err(Error::Settings(
                    "define sets the constants of a kernel; name one with --kernel".into(),
                ))
            };
            return self.define.as_ref().map_or(Ok(None), unused);
        };
        let text = text.as_ref().map_err(|cause| Error::file(path, cause))?;
        Ok(Some(UserKernel::new(path, text, &self.definitions())?.into()))
    }

    pub fn definitions(&self) -> Vec<(&str, &str)> {
        self.define.as_deref().and_then(user::definitions).unwrap_or_default()
    }

    /// Gives one of the kernel's constants a value, and keeps the others'.
    pub fn define(&mut self, name: &str, value: &str) {
        let others = self.definitions().into_iter().filter(|(other, _)| *other != name);
        let all: Vec<_> = others
            .chain([(name, value)])
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        self.define = Some(all.join(","));
    }

    /// Of the kernel's file, or else of the schedule.
    pub fn name(&self) -> String {
        let stem = self.kernel.as_ref().and_then(|path| path.file_stem());
        stem.map_or(self.schedule.name().into(), |stem| stem.to_string_lossy().into())
    }

    /// A field for each knob, which is off until the user turns it.
    pub fn knob_fields() -> impl Iterator<Item = Field<Self>> {
        KNOBS.iter().enumerate().map(|(place, knob)| {
            let set = move |execution: &mut Self, value: Option<Value>| match value {
                Some(value) => drop(execution.knobs.insert(place, value)),
                None => drop(execution.knobs.remove(&place)),
            };
            Field::new(
                knob.key,
                move |execution: &Self| execution.knobs.get(&place).cloned(),
                set,
            )
        })
    }

    /// Whether the user has left the schedule to the program.
    pub fn is_automatic(&self) -> bool {
        self.schedule == ScheduleName::Auto && self.knobs.is_empty() && self.kernel.is_none()
    }

    /// The named schedule with its changes. `tuned` is what `auto` stands for, if there is a tuned one.
    pub fn resolve(&self, tuned: Option<Schedule>) -> Schedule {
        let mut schedule = match self.schedule {
            _ if self.kernel.is_some() => Schedule::default(),
            ScheduleName::Auto => tuned.unwrap_or_default(),
            ScheduleName::Named(place) => NAMED_SCHEDULES[place],
        };
        for (&place, value) in &self.knobs {
            KNOBS[place]
                .set(&mut schedule, value.clone())
                .expect("knobs are checked when they are set");
        }
        if self.kernel.is_some() {
            schedule.mapping = Mapping::User;
        }
        schedule
    }

    /// Turns the knobs in which `wanted` differs from the named schedule or the kernel, and no others.
    pub fn reach(&mut self, wanted: &Schedule) {
        self.knobs.clear();
        let named = self.resolve(None);
        let differs =
            |knob: &Field<Schedule>| knob.get(wanted) != knob.get(&named) && wanted.why_idle(knob.key.name).is_none();
        let differing = KNOBS.iter().enumerate().filter(|(_, knob)| differs(knob));
        // The schedule may come from an edited file.
        let allowed = differing.filter_map(|(place, knob)| Some((place, knob.key.checked(knob.get(wanted)).ok()?)));
        self.knobs = allowed.filter(|(_, value)| !value.is_null()).collect();
    }

    pub fn is_turned(&self, knob: &str) -> bool {
        self.knobs.keys().any(|&place| KNOBS[place].key.name == knob)
    }

    /// The knobs that have been turned, each as `name=value`.
    pub fn turned(&self) -> impl Iterator<Item = String> {
        let describe =
            |(&place, value): (&usize, &Value)| format!("{}={}", KNOBS[place].key.name, super::as_text(value));
        self.knobs.iter().map(describe)
    }

    pub fn short_label(&self) -> String {
        format!(
            "{}{}",
            self.name(),
            if self.knobs.is_empty() { "" } else { " (changed)" }
        )
    }

    /// Names the schedule, and says why `auto` chose as it did.
    pub fn label(&self, is_tuned: bool) -> String {
        let why = match self.schedule.preset() {
            _ if self.kernel.is_some() => format!("Your own kernel, {}", user::HOW_IT_RUNS),
            Some(named) => named.description(),
            None if is_tuned => "The winner of tuning on this adapter and geometry".into(),
            None => {
                "Shared cells or transforms, by a model of their times; not yet tuned for this adapter and geometry"
                    .into()
            }
        };
        format!("{}: {why}", self.short_label())
    }
}
