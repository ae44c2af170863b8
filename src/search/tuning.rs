//! The winners of `tune`, kept on disk for `auto`.

use super::SearchSpec;
use super::gpu::{Plan, Schedule, Workload};
use crate::base::error::Result;
use crate::base::json::FORMAT;
use crate::base::keys::Parameters;
use crate::base::storage;
use crate::gpu::{AdapterInfo, Limits};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Raise it when the search's kernels change enough that another schedule might win.
const KERNELS: &str = "generation 1";

#[derive(Default, Serialize, Deserialize)]
struct File {
    format: u64,
    winners: Vec<Winner>,
}

#[derive(Serialize, Deserialize)]
struct Winner {
    adapter: AdapterInfo,
    /// Target box, search box and step.
    geometry: [usize; 3],
    /// Which kernels raced.
    shaders: String,
    schedule: Schedule,
}

pub struct TuningCache {
    pub path: PathBuf,
    file: Option<File>,
    warnings: Vec<String>,
}

impl Default for TuningCache {
    fn default() -> Self {
        Self {
            path: storage::cache_folder().join("tuning.json"),
            file: None,
            warnings: Vec::new(),
        }
    }
}

fn geometry(spec: &SearchSpec) -> [usize; 3] {
    [spec.target_box, spec.search_box, spec.step]
}

impl Winner {
    /// The first generation was once recorded as a hash of its text.
    fn kernels(&self) -> &str {
        if blake3::Hash::from_hex(&self.shaders).is_ok() {
            "generation 1"
        } else {
            &self.shaders
        }
    }

    /// The file may have been edited, and the image may be larger than the one that was tuned on.
    fn can_run(&self, workload: &Workload, limits: &Limits) -> bool {
        let is_in_range = Schedule::fields()
            .iter()
            .all(|knob| knob.key.checked(knob.get(&self.schedule)).is_ok());
        is_in_range && Plan::new(*workload, self.schedule, limits).is_ok()
    }
}

impl TuningCache {
    fn file(&mut self) -> &mut File {
        self.file.get_or_insert_with(|| {
            storage::load(&self.path)
                .map_err(|why| self.warnings.push(why))
                .unwrap_or_default()
        })
    }

    pub fn winner(&mut self, adapter: &AdapterInfo, limits: &Limits, workload: &Workload) -> Option<Schedule> {
        let is_wanted = |winner: &&Winner| winner.adapter == *adapter && winner.geometry == geometry(&workload.spec);
        let winner = self.file().winners.iter().find(is_wanted)?;
        (winner.kernels() == KERNELS && winner.can_run(workload, limits)).then_some(winner.schedule)
    }

    pub fn remember(&mut self, adapter: &AdapterInfo, spec: &SearchSpec, schedule: Schedule) -> Result<()> {
        // Another run may have added winners since the file was read.
        self.file = None;
        let (path, geometry, shaders) = (self.path.clone(), geometry(spec), KERNELS.to_owned());
        let file = self.file();
        file.format = FORMAT;
        file.winners
            .retain(|winner| winner.adapter != *adapter || winner.geometry != geometry);
        file.winners.push(Winner {
            adapter: adapter.clone(),
            geometry,
            shaders,
            schedule,
        });
        storage::save(&path, file)
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }
}
