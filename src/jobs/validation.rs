//! A batch's validation, gathered from that of each of its results.

use super::batch::Shard;
use super::ownership::channel_of;
use super::results::NOT_A_RESULT;
use super::stale;
use crate::base::error::{Error, Result};
use crate::base::json::{self, FORMAT};
use crate::base::text::read_text;
use crate::export::{Gate, Kind};
use crate::formats::images::Sequence;
use crate::formats::ours;
use crate::products::validation::Summary;

use std::path::{Path, PathBuf};

pub struct Gathered {
    path: PathBuf,
    variable: Option<String>,
}

impl Gathered {
    fn path(folder: &Path, Shard { index, count }: Shard) -> PathBuf {
        match count {
            1 => folder.join("validation.json"),
            _ => folder.join(format!("validation.{index}-of-{count}.json")),
        }
    }

    /// Renames those of earlier runs that hold some of a shard's results, which have changed. Returns whether there were any.
    pub fn set_aside(folder: &Path, shard: Shard, is_own_rewritten: bool) -> Result<bool> {
        let is_current = |path: &PathBuf| {
            let is_of = |index: usize| *path == Self::path(folder, Shard { index, ..shard });
            (1..=shard.count).any(|index| is_of(index) && (index != shard.index || is_own_rewritten))
        };
        let is_validation = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_named_so = name == "validation.json" || (name.starts_with("validation.") && name.contains("-of-"));
            is_named_so && name.ends_with(".json") && ours::is_our_text(&ours::head_of(path))
        };
        let paths = folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|file| file.path());
        let outdated = Vec::from_iter(paths.filter(|path| is_validation(path) && !is_current(path)));
        outdated.iter().try_for_each(|path| stale::set_aside(path).map(drop))?;
        Ok(!outdated.is_empty())
    }

    pub fn admitted(folder: &Path, shard: Shard, sequence: &Sequence, gate: &Gate) -> Result<Self> {
        let (path, variable) = (Self::path(folder, shard), channel_of(sequence, 0));
        if let Some(cause) = why_not_ours(&path, variable.as_deref()).filter(|_| !gate.is_forced) {
            return Err(Error::NotOurs { path, cause });
        }
        gate.admit([(Kind::JSON, &*path)])?;
        Ok(Self { path, variable })
    }

    pub fn write(&self, of_results: Vec<Summary>) -> Result<Summary> {
        let (results, summary) = (
            of_results.len(),
            of_results.into_iter().fold(Summary::default(), Summary::joined),
        );
        let file = serde_json::json!({ "format": FORMAT, "version": env!("CARGO_PKG_VERSION"), "variable": self.variable, "results": results, "validation": summary });
        json::write_pretty(&self.path, &file).map(|()| summary)
    }
}

/// One that does not record its variable may be of any.
fn why_not_ours(path: &Path, variable: Option<&str>) -> Option<String> {
    if path.exists() && !ours::is_our_text(&ours::head_of(path)) {
        return Some(NOT_A_RESULT.into());
    }
    let text = path.is_file().then(|| read_text(path).ok())??;
    let file: serde_json::Value = serde_json::from_str(&text).ok()?;
    let theirs = file["variable"].as_str()?;
    (theirs != variable?).then(|| format!("it is the validation of another variable, {theirs}"))
}
