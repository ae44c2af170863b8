//! The files that a batch keeps for one triplet: whose they are, and whether they are still true.

use super::stale;
use crate::base::error::{Error, Result};
use crate::base::hash;
use crate::base::named::Named;
use crate::export::{self, Format, Gate, Kind, Provenance};
use crate::formats::{ours, winds};
use crate::image::frame::Frame;
use crate::pipeline::Tracking;
use std::collections::BTreeMap;
use std::io::{BufRead, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// Past the header of any result, which may hold a mask's polygons.
const MAX_HEADER_BYTES: u64 = 16 << 20;
/// A NetCDF export's time is read to the second.
const SAME_TIME: jiff::SignedDuration = jiff::SignedDuration::from_secs(1);
pub const NOT_A_RESULT: &str = "it is not a result of this program's";

/// As a file that was cut short is, which holds nothing of its own.
fn is_start_of(part: &Path, whole: &Path) -> bool {
    matches!([part, whole].map(std::fs::read), [Ok(part), Ok(whole)] if whole.starts_with(&part))
}

fn is_whole_json(path: &Path) -> bool {
    let read = |file| serde_json::from_reader::<_, serde::de::IgnoredAny>(std::io::BufReader::new(file));
    std::fs::File::open(path).is_ok_and(|file| read(file).is_ok())
}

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

    /// Those that a file in a folder is one of, if it is an export of a triplet's vectors.
    pub fn of_export(folder: &Path, name: &str) -> Option<Self> {
        let with_ending = |&format: &Format| {
            let ending = Self::new(Path::new(""), "").path(format);
            Some(Self::new(folder, name.strip_suffix(ending.to_str()?)?)).filter(|results| results.is_ours(format))
        };
        let results = Format::OFFERED.iter().find_map(with_ending)?;
        let (words, _) = ours::command_in(&ours::head_of(&folder.join(name)))?;
        (words.first()? == "track").then_some(results)
    }

    pub fn path(&self, format: Format) -> PathBuf {
        let mut path = self.stem.clone().into_os_string();
        path.push(if format == Format::Netcdf { ".winds." } else { "." });
        path.push(format.extension());
        path.into()
    }

    pub fn is_ours(&self, format: Format) -> bool {
        let (path, head) = (self.path(format), ours::head_of(&self.path(format)));
        path.is_file() && (ours::is_our_text(&head) || ours::is_our_image(&head))
    }

    pub fn not_ours(&self, format: Format, cause: String) -> Error {
        Error::NotOurs {
            path: self.path(format),
            cause,
        }
    }

    /// Puts all their files through the gate, with the mean's if there is one.
    pub fn admit<'a>(
        all: impl IntoIterator<Item = &'a Self>,
        asked: &[Format],
        gate: &Gate,
        mean: Option<&Path>,
    ) -> Result<()> {
        let mut outputs = Vec::new();
        for results in all {
            for format in results.formats(asked) {
                if results.path(format).exists() && !results.is_ours(format) && !gate.is_forced {
                    return Err(results.not_ours(format, NOT_A_RESULT.into()));
                }
                outputs.push((Kind::Data(format), results.path(format)));
            }
        }
        if let Some(path) = mean {
            outputs.push((export::mean::mean_kind(path)?, path.into()));
        }
        gate.admit(outputs.iter().map(|(kind, path)| (*kind, path.as_path())))
    }

    /// Those asked for, and those of earlier runs, which must not be left to describe another result. The JSON is
    /// last, so that it can vouch for the others.
    pub fn formats(&self, asked: &[Format]) -> Vec<Format> {
        let others = Format::OFFERED.iter().copied().filter(|&format| format != Format::Json);
        others
            .chain([Format::Json])
            .filter(|&format| {
                asked.contains(&format) || self.is_ours(format) || stale::has_been_set_aside(&self.path(format))
            })
            .collect()
    }

    /// Of the files beside the JSON, by format.
    pub fn hashes(&self, asked: &[Format]) -> BTreeMap<String, String> {
        let hash = |format: Format| {
            (
                format.name().to_owned(),
                hash::of_file(&self.path(format)).unwrap_or_default(),
            )
        };
        self.formats(asked)
            .into_iter()
            .filter(|&format| format != Format::Json)
            .map(hash)
            .collect()
    }

    /// Returns a warning for each file that is kept, since it had been edited or is of another time.
    pub fn write(&self, tracking: &Tracking, asked: &[Format]) -> Result<Vec<String>> {
        let (earlier, mut warnings) = (self.provenance(), Vec::new());
        if let Some(time) = self.other_time(earlier.as_ref(), tracking.scene.middle()) {
            self.set_aside()?;
            let stem = self.stem.display();
            warnings.push(format!(
                "{stem} was the result of {time}, and is kept, renamed to end in .stale"
            ));
        }
        for format in self.formats(asked) {
            let path = self.path(format);
            let differs = |written: &String| hash::of_file(&path).as_ref() != Some(written);
            let has_changed = self.is_ours(format)
                && match &earlier {
                    Some(made) => made.exports.get(format.name()).is_some_and(differs),
                    // Another program has saved it in its own layout.
                    None => format == Format::Json && is_whole_json(&path),
                };
            let aside = has_changed.then(|| stale::set_aside(&path)).transpose()?;
            match format {
                Format::Json => export::save_vouching(tracking, self.hashes(asked), &path)?,
                _ => export::save(tracking, format, &path)?,
            }
            match aside {
                Some(aside) if is_start_of(&aside, &path) => _ = std::fs::remove_file(aside),
                Some(aside) => warnings.push(format!(
                    "{} had been changed since it was written, and is kept as {}",
                    path.display(),
                    aside.display()
                )),
                None => {}
            }
        }
        Ok(warnings)
    }

    /// That of the earlier result, if a file of the same name now holds another moment. `made` is what its JSON says.
    fn other_time(&self, made: Option<&Provenance>, middle: &Frame) -> Option<jiff::Timestamp> {
        let now = middle.metadata.time?;
        let then = match made {
            Some(made) => {
                (made.inputs.iter().nth_back(1))
                    .filter(|input| input.hash != middle.hash)?
                    .time?
            }
            None => {
                let timed = [Format::Csv, Format::Netcdf, Format::Geojson]
                    .into_iter()
                    .find(|&format| self.is_ours(format))?;
                winds::time_of_export(&self.path(timed))?
            }
        };
        (then.duration_since(now).abs() >= SAME_TIME).then_some(then)
    }

    /// Renames what an earlier run made, so that it is neither lost nor taken for this run's. Returns whether there was any.
    pub fn set_aside(&self) -> Result<bool> {
        let made: Vec<_> = Format::OFFERED.iter().filter(|&&format| self.is_ours(format)).collect();
        (made.iter()).try_for_each(|&&format| stale::set_aside(&self.path(format)).map(drop))?;
        Ok(!made.is_empty())
    }

    pub fn provenance(&self) -> Option<Provenance> {
        serde_json::from_value(self.header()?).ok()
    }

    pub fn title(&self) -> Option<String> {
        self.header()?["title"].as_str().map(String::from)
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
