//! A batch's validation, gathered from that of each of its results.

use super::batch::Shard;
use crate::base::error::{Error, Result};
use crate::base::json::{self, FORMAT};
use crate::export::{Gate, Kind};
use crate::formats::ours;
use crate::products::validation::Summary;

use std::path::{Path, PathBuf};

pub struct Gathered(PathBuf);

impl Gathered {
    pub fn admitted(folder: &Path, Shard { index, count }: Shard, gate: &Gate) -> Result<Self> {
        let part = if count > 1 {
            format!(".{index}-of-{count}")
        } else {
            String::new()
        };
        let path = folder.join(format!("validation{part}.json"));
        if path.exists() && !ours::is_our_text(&ours::head_of(&path)) && !gate.is_forced {
            return Err(Error::NotOurs {
                path,
                cause: "it is not a result of this program's".into(),
            });
        }
        gate.admit([(Kind::JSON, &*path)]).map(|()| Self(path))
    }

    pub fn write(&self, of_results: Vec<Summary>) -> Result<Summary> {
        let (results, summary) = (
            of_results.len(),
            of_results.into_iter().fold(Summary::default(), Summary::joined),
        );
        let file = serde_json::json!({ "format": FORMAT, "version": env!("CARGO_PKG_VERSION"), "results": results, "validation": summary });
        json::write_pretty(&self.0, &file).map(|()| summary)
    }
}
