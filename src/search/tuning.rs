//! The winners of `tune`, kept on disk for `auto`.

use crate::base::error::Result;
use crate::base::json::FORMAT;
use crate::base::storage;
use crate::search::gpu::{AdapterInfo, Limits, Plan, Schedule, Workload};
use crate::search::{Grid, Search};
use crate::settings::Settings;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const HASHED_SIDE: usize = 256;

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
    /// A hash of the kernels that won, since other kernels would need another race.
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
        Self { path: storage::cache_folder().join("tuning.json"), file: None, warnings: Vec::new() }
    }
}

fn geometry(search: &Search) -> [usize; 3] {
    [search.spec.target_box, search.spec.search_box, search.spec.step]
}

/// `None` if the schedule is out of range or does not fit.
fn shader_hash(search: &Search, schedule: Schedule, limits: &Limits) -> Option<String> {
    Settings::default().set_all(&crate::base::json::to_map(&schedule)).ok()?;
    Plan::new(Workload::of(search), schedule, limits).ok()?;
    // The text holds the image's size, which has no bearing on the winner.
    let (image, spec) = ([HASHED_SIDE; 2], search.spec);
    let workload = Workload { image, legs: 2, spec, grid: Grid::within(&spec, [0, 0], image).ok()? };
    let plan = Plan::new(workload, schedule, limits).ok()?;
    let mut sources: Vec<&str> = plan.kernels.iter().map(|kernel| &*kernel.source).collect();
    sources.dedup();
    Some(blake3::hash(sources.concat().as_bytes()).to_string())
}

impl TuningCache {
    fn file(&mut self) -> &mut File {
        self.file
            .get_or_insert_with(|| storage::load(&self.path).map_err(|why| self.warnings.push(why)).unwrap_or_default())
    }

    pub fn winner(&mut self, adapter: &AdapterInfo, limits: &Limits, search: &Search) -> Option<Schedule> {
        let winner = self
            .file()
            .winners
            .iter()
            .find(|winner| winner.adapter == *adapter && winner.geometry == geometry(search))?;
        // The hash is not compared: it changes with a shader's path or comments, which leave the winner as it was.
        shader_hash(search, winner.schedule, limits).map(|_| winner.schedule)
    }

    pub fn remember(
        &mut self,
        adapter: &AdapterInfo,
        limits: &Limits,
        search: &Search,
        schedule: Schedule,
    ) -> Result<()> {
        // Another run may have added winners since the file was read.
        self.file = None;
        let (path, geometry, shaders) =
            (self.path.clone(), geometry(search), shader_hash(search, schedule, limits).unwrap_or_default());
        let file = self.file();
        file.format = FORMAT;
        file.winners.retain(|winner| winner.adapter != *adapter || winner.geometry != geometry);
        file.winners.push(Winner { adapter: adapter.clone(), geometry, shaders, schedule });
        storage::save(&path, file)
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }
}
