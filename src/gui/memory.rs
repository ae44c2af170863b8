//! What the window remembers between runs.

use super::layout::Layout;
use super::workspace::Workspace;
use crate::base::json::FORMAT;
use crate::formats::fetch::Request;
use crate::image::reading::ReadOptions;
use crate::render::MapStyle;
use crate::render::sheet::Sheet;
use crate::settings::{Settings, keys};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::path::PathBuf;

const MAX_RECENT: usize = 8;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recent {
    pub paths: Vec<PathBuf>,
    pub reading: ReadOptions,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    format: u64,
    #[serde(deserialize_with = "valid_settings")]
    settings: Map<String, Value>,
    pub style: MapStyle,
    pub is_light: bool,
    pub recent: Vec<Recent>,
    pub download: Request,
    pub workspace: Workspace,
    pub layouts: BTreeMap<Workspace, Layout>,
    pub sheet: Sheet,
}

impl Default for Memory {
    fn default() -> Self {
        Self {
            format: FORMAT,
            settings: Map::new(),
            style: MapStyle::default(),
            is_light: false,
            recent: Vec::new(),
            download: Request::default(),
            workspace: Workspace::Track,
            layouts: BTreeMap::new(),
            sheet: Sheet::default(),
        }
    }
}

fn valid_settings<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Map<String, Value>, D::Error> {
    let keys = Map::deserialize(deserializer)?;
    Settings::default()
        .with_keys(&keys)
        .map(|_| keys)
        .map_err(serde::de::Error::custom)
}

impl Memory {
    pub fn settings(&self) -> Settings {
        Settings::default()
            .with_keys(&self.settings)
            .expect("they were checked when they were read")
    }

    pub fn keep_settings(&mut self, settings: &Settings) {
        self.settings = settings.to_map();
        // A kernel is run only when it has just been asked for.
        keys()
            .filter(|key| key.belongs_to_frames || matches!(key.name, "kernel" | "define"))
            .for_each(|key| _ = self.settings.shift_remove(key.name));
    }

    pub fn keep_recent(&mut self, paths: &[PathBuf], reading: &ReadOptions) {
        // JSON cannot hold a name that is not Unicode.
        let absolute = paths
            .iter()
            .map(|path| std::path::absolute(path).ok().filter(|path| path.to_str().is_some()));
        let Some(paths) = absolute.collect::<Option<Vec<_>>>() else {
            return;
        };
        self.recent.retain(|recent| recent.paths != paths);
        self.recent.insert(
            0,
            Recent {
                paths,
                reading: reading.clone(),
            },
        );
        self.recent.truncate(MAX_RECENT);
    }
}
