//! The declarations as data. Python's keywords and the manual's tables are generated from it.

use crate::base::keys::{Key, Values};
use crate::export::columns::{COLUMNS, LABELS};
use crate::settings::{Settings, keys, presets};
use serde_json::{Map, Value, json};

fn setting(key: &Key, defaults: &Map<String, Value>) -> Value {
    let values = match key.values {
        Values::Whole { least, most } => json!({ "kind": "whole", "least": least, "most": most }),
        Values::Real { least, most } => {
            json!({ "kind": "real", "least": least, "most": (most < f64::MAX).then_some(most) })
        }
        Values::OneOf(names) => json!({ "kind": "one_of", "names": names }),
        Values::Switch => json!({ "kind": "switch" }),
        Values::Other { placeholder, .. } => json!({ "kind": "other", "placeholder": placeholder }),
    };
    json!({
        "name": key.name,
        "group": format!("{:?}", key.group),
        "help": key.help,
        "default": defaults.get(key.name),
        "can_be_off": key.can_be_off,
        "units": key.units.trim(),
        "values": values,
    })
}

pub fn declarations() -> Value {
    let defaults = Settings::default().to_map();
    let settings: Vec<_> = keys().map(|key| setting(key, &defaults)).collect();
    let preset = |preset: &presets::Preset| json!({ "name": preset.name, "help": preset.description() });
    let numbers = COLUMNS.iter().map(
        |column| json!({ "name": column.name, "units": column.units, "help": column.long_name.replace('_', " ") }),
    );
    let labels = LABELS
        .iter()
        .map(|label| json!({ "name": label.name, "names": label.names, "help": label.long_name }));
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "commands": crate::cli::commands(),
        "reading": crate::cli::reading_flags(),
        "presets": presets::PRESETS.iter().map(preset).collect::<Vec<_>>(),
        "settings": settings,
        "columns": numbers.chain(labels).collect::<Vec<_>>(),
    })
}
