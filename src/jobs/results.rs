//! The files that a batch keeps for one triplet: whose they are, and whether they are still true.

use crate::base::error::{Error, Result};
use crate::base::named::Named;
use crate::export::{self, Format, Provenance};
use crate::formats::ours;
use crate::pipeline::Tracking;
use std::collections::BTreeMap;
use std::io::{BufRead, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// Past the header of any result, which may hold a mask's polygons.
const MAX_HEADER_BYTES: u64 = 16 << 20;

pub struct Results {
    /// The folder and the name, without an extension.
    stem: PathBuf,
}

impl Results {
    pub fn new(folder: &Path, stem: &str) -> Self {
        Self {
            stem: folder.join(stem),
        }
    }

    pub fn path(&self, format: Format) -> PathBuf {
        let mut path = self.stem.clone().into_os_string();
        path.push(if format == Format::Netcdf { ".winds." } else { "." });
        path.push(format.extension());
        path.into()
    }

    fn is_ours(&self, format: Format) -> bool {
        let (path, head) = (self.path(format), ours::head_of(&self.path(format)));
        path.is_file() && (ours::is_our_text(&head) || ours::is_our_image(&head))
    }

    pub fn is_someone_elses(&self, format: Format) -> bool {
        self.path(format).exists() && !self.is_ours(format)
    }

    /// Those asked for, and those of earlier runs, which must not be left to describe another result. The JSON is
    /// last, so that it can vouch for the others.
    pub fn formats(&self, asked: &[Format]) -> Vec<Format> {
        let others = Format::OFFERED.iter().copied().filter(|&format| format != Format::Json);
        others
            .filter(|&format| asked.contains(&format) || self.is_ours(format))
            .chain([Format::Json])
            .collect()
    }

    /// Of the files beside the JSON, by format.
    pub fn hashes(&self, asked: &[Format]) -> BTreeMap<String, String> {
        let hash = |format: Format| {
            let mut hasher = blake3::Hasher::new();
            let read = std::fs::File::open(self.path(format)).and_then(|file| hasher.update_reader(file).map(drop));
            (
                format.name().to_owned(),
                read.map(|()| hasher.finalize().to_string()).unwrap_or_default(),
            )
        };
        self.formats(asked)
            .into_iter()
            .filter(|&format| format != Format::Json)
            .map(hash)
            .collect()
    }

    pub fn write(&self, tracking: &Tracking, asked: &[Format]) -> Result<()> {
        for format in self.formats(asked).into_iter().filter(|&format| format != Format::Json) {
            export::save(tracking, format, &self.path(format))?;
        }
        export::save_vouching(tracking, self.hashes(asked), &self.path(Format::Json))
    }

    /// Renames what an earlier run made, so that it is neither lost nor taken for this run's. Returns whether there was any.
    pub fn set_aside(&self) -> Result<bool> {
        let made: Vec<_> = Format::OFFERED.iter().filter(|&&format| self.is_ours(format)).collect();
        for path in made.iter().map(|&&format| self.path(format)) {
            std::fs::rename(&path, path.with_added_extension("stale")).map_err(|cause| Error::file(&path, cause))?;
        }
        Ok(!made.is_empty())
    }

    pub fn provenance(&self) -> Option<Provenance> {
        serde_json::from_value(self.header()?).ok()
    }

    pub fn validation(&self) -> Option<crate::products::validation::Summary> {
        serde_json::from_value(self.header()?["validation"].take()).ok()
    }

    /// Of a complete result, without parsing its vectors.
    fn header(&self) -> Option<serde_json::Value> {
        let path = Some(self.path(Format::Json)).filter(|path| path.is_file())?;
        let (mut file, mut ending) = (std::fs::File::open(path).ok()?, [0; 4]);
        file.seek(SeekFrom::End(-4))
            .and_then(|_| file.read_exact(&mut ending))
            .and_then(|()| file.rewind())
            .ok()?;
        let lines = std::io::BufReader::new(file.take(MAX_HEADER_BYTES))
            .lines()
            .map_while(Result::ok);
        let header: String = lines.take_while(|line| !line.starts_with("  \"vectors\": [")).collect();
        let made = serde_json::from_str(&format!("{}}}", header.trim_end_matches(',')));
        made.ok().filter(|_| ending == *b"\n]}\n")
    }
}
