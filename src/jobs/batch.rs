//! Tracks every triplet of a sequence, with reading, searching and writing overlapped.

use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::export::{self, Format, Provenance};
use crate::formats::images::Sequence;
use crate::pipeline::Tracker;
use crate::pipeline::Tracking;
use crate::settings::Settings;
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

/// One of several runs that split a sequence between them.
#[derive(Debug, Clone, Copy)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
}

impl Shard {
    /// Consecutive triplets stay together, since they share frames.
    fn of(self, total: usize) -> std::ops::Range<usize> {
        total * (self.index - 1) / self.count..total * self.index / self.count
    }
}

pub struct Batch<'a> {
    pub sequence: &'a Sequence,
    pub settings: &'a Settings,
    pub folder: &'a Path,
    /// Written beside the JSON result.
    pub extra_formats: &'a [Format],
    pub shard: Shard,
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub written: usize,
    pub already_done: usize,
    /// By the name of the middle frame.
    pub across_gaps: Vec<String>,
    pub failed: Vec<(String, Error)>,
}

impl Batch<'_> {
    pub fn run(&self, tracker: &mut Tracker, progress: &Progress) -> Result<Outcome> {
        std::fs::create_dir_all(self.folder).map_err(|cause| Error::file(self.folder, cause))?;
        let (stems, mut outcome) = (self.stems(), Outcome::default());
        let mut wanted = Vec::new();
        let scenes = self.shard.of(self.sequence.scene_count());
        let are_done: Vec<bool> = scenes
            .clone()
            .into_par_iter()
            .map(|nth| self.is_done(nth, &stems[nth]))
            .collect();
        for (scene, is_done) in scenes.zip(are_done) {
            if self.sequence.spans_gap(scene) {
                outcome.across_gaps.push(self.name(scene).into());
            } else if is_done {
                outcome.already_done += 1;
            } else {
                wanted.push(scene);
            }
        }

        // Each stage waits for the next to take its work, so memory does not grow with the sequence.
        let ((to_search, scenes), (to_write, results)) = (
            mpsc::sync_channel(0),
            mpsc::sync_channel::<(usize, Result<Tracking>)>(0),
        );
        std::thread::scope(|scope| {
            let wanted = &wanted;
            scope.spawn(move || {
                wanted
                    .iter()
                    .try_for_each(|&nth| to_search.send((nth, self.sequence.scene(nth))).ok())
            });
            scope.spawn(move || {
                let mut track = |scene: Result<_>| tracker.track_with(&scene?, self.settings, &progress.part());
                scenes
                    .into_iter()
                    .try_for_each(|(nth, scene)| to_write.send((nth, track(scene))).ok())
            });
            let mut warned = HashSet::new();
            for (done, (nth, tracking)) in results.into_iter().enumerate() {
                let warnings = tracking
                    .iter()
                    .flat_map(Tracking::warnings)
                    .filter(|warning| warned.insert(warning.clone()));
                warnings
                    .for_each(|warning| progress.announce(format!("warning, first at {}: {warning}", self.name(nth))));
                match tracking.and_then(|tracking| self.write(&tracking, &stems[nth])) {
                    Ok(()) => outcome.written += 1,
                    Err(error @ (Error::Settings(_) | Error::Cancelled)) => return Err(error),
                    Err(error) => outcome.failed.push((self.name(nth).into(), error)),
                }
                progress.say(format!("{} of {} triplets", done + 1, wanted.len()));
                progress.advance(done + 1, wanted.len())?;
            }
            Ok(outcome)
        })
    }

    fn name(&self, scene: usize) -> &str {
        &self.sequence.entries[self.sequence.frames_of(scene).end - 2].name
    }

    /// A result is named after its middle frame, and numbered too where that would not tell two apart.
    fn stems(&self) -> Vec<String> {
        let stem = |scene: usize| {
            let (file, page) = self.name(scene).rsplit_once(" #").unwrap_or((self.name(scene), ""));
            let stem = Path::new(file.trim_end_matches(".gz").trim_end_matches(".bz2"))
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy();
            if page.is_empty() {
                stem.into()
            } else {
                format!("{stem}-{page:0>4}")
            }
        };
        let stems: Vec<String> = (0..self.sequence.scene_count()).map(stem).collect();
        let mut uses = HashMap::<String, usize>::new();
        stems
            .iter()
            .for_each(|stem| *uses.entry(stem.to_lowercase()).or_default() += 1);
        let unique = |(n, stem): (usize, &String)| {
            if uses[&stem.to_lowercase()] > 1 {
                format!("{stem}.{:04}", n + 1)
            } else {
                stem.clone()
            }
        };
        stems.iter().enumerate().map(unique).collect()
    }

    fn path(&self, stem: &str, format: Format) -> PathBuf {
        let infix = if format == Format::Netcdf { ".winds" } else { "" };
        self.folder.join(format!("{stem}{infix}.{}", format.extension()))
    }

    /// The JSON goes last, so that its presence vouches for the others.
    fn write(&self, tracking: &Tracking, stem: &str) -> Result<()> {
        let formats = self
            .extra_formats
            .iter()
            .filter(|&&format| format != Format::Json)
            .chain([&Format::Json]);
        formats
            .into_iter()
            .try_for_each(|&format| export::save(tracking, format, &self.path(stem, format)))
    }

    fn is_done(&self, scene: usize, stem: &str) -> bool {
        let Some(made) = read_provenance(&self.path(stem, Format::Json)) else {
            return false;
        };
        let frames = self.sequence.frames_of(scene);
        // A frame that cannot be read is not done, and tracking it will say why.
        let is_unchanged = |(index, input): (usize, &export::Input)| {
            input.time == self.sequence.entries[index].time
                && self.sequence.hash(index).is_ok_and(|hash| hash == input.hash)
        };
        // A result from before a setting existed was made as that setting's default would make it.
        Settings::default()
            .with_keys(&made.settings)
            .is_ok_and(|settings| settings == *self.settings)
            && made.reading == self.sequence.options
            && made.version == env!("CARGO_PKG_VERSION")
            && self
                .extra_formats
                .iter()
                .all(|&format| self.path(stem, format).exists())
            && made.inputs.len() == frames.len()
            && frames.zip(&made.inputs).all(is_unchanged)
    }
}

/// From a complete result, without parsing its vectors.
fn read_provenance(path: &Path) -> Option<Provenance> {
    use std::io::{Read, Seek, SeekFrom};
    let (mut file, mut ending) = (std::fs::File::open(path).ok()?, [0; 4]);
    file.seek(SeekFrom::End(-4))
        .and_then(|_| file.read_exact(&mut ending))
        .and_then(|()| file.rewind())
        .ok()?;
    let lines = std::io::BufReader::new(file).lines().map_while(Result::ok);
    let header: String = lines.take_while(|line| !line.starts_with("  \"vectors\": [")).collect();
    serde_json::from_str(&format!("{}}}", header.trim_end_matches(',')))
        .ok()
        .filter(|_| ending == *b"\n]}\n")
}
