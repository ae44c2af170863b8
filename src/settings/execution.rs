//! Where and how the work runs. None of it changes the answer.

use super::presets::{self, Preset};
use crate::base::error::Result;
use crate::base::keys::{Field, Key, Parameters, parameters};
use crate::base::named::named;
use crate::search::gpu::Schedule;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::LazyLock;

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

parameters! {
    pub struct Execution in Engine {
        /// auto takes a real GPU, else the CPU engine; gpu accepts a software adapter; reference is slow float64
        engine: EngineKind = EngineKind::Auto => Key::one_of::<EngineKind>("Engine");
        /// How the GPU does the work. It changes the time, never the answer. auto is the tuned winner, else
        /// shared-cells
        schedule: ScheduleName = ScheduleName::Auto => Key::other("Schedule", "NAME", schedule_name),
            then Self::forget_knobs;
    }
    unlisted {
        /// Changes to the named schedule, by their places in [`KNOBS`]. Each has passed its key's check.
        knobs: BTreeMap<usize, Value> = BTreeMap::new();
    }
}

impl Execution {
    pub fn forget_knobs(&mut self) {
        self.knobs.clear();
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
        self.schedule == ScheduleName::Auto && self.knobs.is_empty()
    }

    /// The named schedule with its changes. `tuned` is what `auto` stands for, if there is a tuned one.
    pub fn resolve(&self, tuned: Option<Schedule>) -> Schedule {
        let mut schedule = match self.schedule {
            ScheduleName::Auto => tuned.unwrap_or_default(),
            ScheduleName::Named(place) => NAMED_SCHEDULES[place],
        };
        for (&place, value) in &self.knobs {
            KNOBS[place]
                .set(&mut schedule, value.clone())
                .expect("knobs are checked when they are set");
        }
        schedule
    }

    /// Names a schedule, and turns the knobs in which `wanted` differs from it.
    pub fn reach(&mut self, name: ScheduleName, wanted: &Schedule) {
        *self = Self {
            engine: self.engine,
            schedule: name,
            ..Self::default()
        };
        let named = self.resolve(None);
        let differing = KNOBS
            .iter()
            .enumerate()
            .filter(|(_, knob)| knob.get(wanted) != knob.get(&named));
        self.knobs = differing.map(|(place, knob)| (place, knob.get(wanted))).collect();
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
            self.schedule.name(),
            if self.knobs.is_empty() { "" } else { " (changed)" }
        )
    }

    /// Names the schedule, and says why `auto` chose as it did.
    pub fn label(&self, is_tuned: bool) -> String {
        let why = match self.schedule.preset() {
            Some(named) => named.description(),
            None if is_tuned => "The winner of tuning on this adapter and geometry".into(),
            None => "Shared cells, which does the least arithmetic; not yet tuned for this adapter and geometry".into(),
        };
        format!("{}: {why}", self.short_label())
    }
}
