//! Presets: the JSON files under `presets/`, embedded in the binary, and those that users save.

use super::Settings;
use crate::base::error::{Error, Result};
use crate::base::json::{self, FORMAT};
use serde_json::{Map, Value};
use std::path::Path;

pub struct Preset {
    pub name: &'static str,
    json: &'static str,
}

macro_rules! embed {
    ($folder:literal: $($name:literal),+) => {
        &[$(Preset { name: $name, json: include_str!(concat!("../../presets/", $folder, $name, ".json")) }),+]
    };
}

pub const PRESETS: &[Preset] = embed!("": "default", "forum", "precise", "winds", "radar", "piv");

pub const SCHEDULES: &[Preset] = embed!("schedules/":
    "shared-cells", "register-tiles", "forum", "as-posted", "tiled", "outer-loops-only", "thread-per-target",
    "with-workers", "vector-64", "row-by-row", "two-pass-peak", "atomic-peak", "serial-peak", "host-peak", "strided",
    "transforms");

impl Preset {
    fn parsed(&self) -> Map<String, Value> {
        serde_json::from_str(self.json).expect("the built-in presets are valid")
    }

    pub fn description(&self) -> String {
        self.parsed()["description"].as_str().unwrap_or_default().to_owned()
    }

    pub fn keys(&self) -> Map<String, Value> {
        settings_in(self.parsed())
    }
}

fn settings_in(mut file: Map<String, Value>) -> Map<String, Value> {
    // A result holds its settings among other things.
    if let Some(Value::Object(settings)) = file.remove("settings") {
        return settings;
    }
    file.retain(|key, _| key != "format" && key != "description");
    file
}

pub(super) fn read(name_or_path: &Path) -> Result<Map<String, Value>> {
    let is_named = |preset: &&Preset| name_or_path == Path::new(preset.name);
    if let Some(preset) = PRESETS.iter().find(is_named) {
        return Ok(preset.keys());
    }
    if let Some(schedule) = SCHEDULES.iter().find(is_named) {
        return Ok(Map::from_iter([("schedule".into(), schedule.name.into())]));
    }
    if name_or_path.extension().is_none() && !name_or_path.exists() {
        let (name, known) = (
            name_or_path.display(),
            PRESETS.iter().map(|preset| preset.name).collect::<Vec<_>>(),
        );
        return Err(Error::Settings(format!(
            "there is no preset named \"{name}\"; use {} or a JSON file",
            known.join(", ")
        )));
    }
    json::read(name_or_path).map(settings_in)
}

/// Writes every key, so that the file means the same whatever the defaults become.
pub fn save(settings: &Settings, path: &Path) -> Result<()> {
    let mut file = Map::from_iter([("format".into(), FORMAT.into())]);
    file.extend(settings.to_map());
    json::write_pretty(path, &file)
}
