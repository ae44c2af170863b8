//! The finished trials of a study that is not complete, kept on disk so that it can go on after being stopped.

use super::{Conduct, Trial};
use crate::base::json::FORMAT;
use crate::base::progress::Progress;
use crate::base::storage;
use crate::image::scene::Scene;
use crate::lab::origin::Origin;
use crate::settings::Settings;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Default, Serialize, Deserialize)]
struct File {
    format: u64,
    /// By the hash of their settings.
    trials: BTreeMap<String, Trial>,
}

/// There is one for each set of frames, machine and version.
pub struct Journal {
    path: Option<PathBuf>,
    file: File,
}

fn hash(of: Value) -> String {
    blake3::hash(of.to_string().as_bytes()).to_string()
}

fn key(settings: &Settings) -> String {
    let kernel = settings
        .execution
        .kernel_text
        .as_ref()
        .and_then(|text| text.as_deref().ok());
    hash(json!([settings.to_map(), settings.stages.screen.mask_hash, kernel]))
}

impl Journal {
    pub fn open(conduct: &Conduct, scene: &Scene, origin: &Origin, progress: &Progress) -> Self {
        let name = hash(json!([
            origin.version,
            origin.inputs,
            scene.options,
            origin.adapter,
            origin.cpu
        ]));
        let path = conduct.journals.map(|folder| folder.join(name).with_extension("json"));
        let stored = path
            .as_deref()
            .filter(|_| !conduct.starts_afresh)
            .map(storage::load::<File>);
        let file = stored
            .and_then(|file| file.map_err(|why| progress.announce(why)).ok())
            .unwrap_or_default();
        if !file.trials.is_empty() {
            let count = file.trials.len();
            progress.announce(format!(
                "Resuming: a stopped sweep of these frames left {count} finished trials"
            ));
        }
        Self { path, file }
    }

    pub fn find(&self, settings: &Settings) -> Option<Trial> {
        self.file.trials.get(&key(settings)).cloned()
    }

    /// A study goes on without a journal that cannot be written.
    pub fn keep(&mut self, settings: &Settings, trial: &Trial, progress: &Progress) {
        self.file.format = FORMAT;
        self.file.trials.insert(key(settings), trial.clone());
        if let Some(Err(why)) = self.path.as_ref().map(|path| storage::save(path, &self.file)) {
            progress.announce(format!("This sweep cannot be resumed if it is stopped: {why}"));
            self.path = None;
        }
    }

    /// Forgets a complete study's trials, so that running it again measures again. Another study's stay.
    pub fn close(mut self, complete: &[Settings]) {
        complete
            .iter()
            .for_each(|settings| drop(self.file.trials.remove(&key(settings))));
        // If this fails, the next study only says that it resumes.
        match self.path {
            Some(path) if self.file.trials.is_empty() => _ = std::fs::remove_file(path),
            Some(path) => _ = storage::save(&path, &self.file),
            None => {}
        }
    }
}
