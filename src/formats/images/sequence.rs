//! From files and folders to frames in time order, which are decoded only when asked for.

use super::background::Background;
use super::container;
use super::entry::{Entry, join_segments};
use super::fault::guarded;
use super::files::Files;
use super::palette::{self, ByColour, Palette};
use super::{Image, ReadOptions, listing, names, order, plausible, sidecars};
use crate::base::error::{Error, Result};
use crate::base::lock;
use crate::image::frame::Frame;
use crate::image::raster::Raster;
use crate::image::scene::{Scene, Series};
use jiff::Timestamp;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// So few files are one scene, and are about to be decoded.
const ONE_SCENE: usize = 3;
/// A triplet and the frames on either side of it.
const MAX_KEPT_FRAMES: usize = 5;

/// All that another process needs to read a sequence's frames as this one would.
#[derive(Serialize, Deserialize)]
pub struct Listing {
    inputs: Vec<PathBuf>,
    options: ReadOptions,
    entries: Vec<Entry>,
    gaps: Vec<bool>,
    /// The places of the files that could not be opened.
    faulty: Vec<usize>,
}

pub struct Sequence {
    pub entries: Vec<Entry>,
    pub options: ReadOptions,
    /// About files that were passed over, and about the order.
    pub notes: Vec<String>,
    gaps: Vec<bool>,
    files: Files,
    /// Only if there is more than one scene.
    pub series: Option<Arc<dyn Series>>,
    /// The most recently used come last.
    kept_frames: Mutex<Vec<(usize, Arc<Frame>)>>,
}

impl Scene {
    /// Reads two or three frames from files or a folder, in any supported format.
    pub fn open(inputs: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Self> {
        Sequence::list(inputs, options)?
            .only_scene()
            .map_err(|error| match &error {
                // Callers of the library know every unreadable file as `File`.
                Error::Unrecognised { path, formats } => Error::file(path, Error::not_one_of(formats)),
                _ => error,
            })
    }
}

impl Sequence {
    /// Frames with times are ordered by them. Others keep the order given, and a folder's go by name.
    pub fn list(inputs: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Self> {
        let mut notes = Vec::new();
        let paths = listing::frames_among(inputs, &mut notes)?;
        let mut sequence = Self {
            notes,
            ..Self::of_entries(Vec::new(), options)
        };
        let is_one_scene = paths.len() <= ONE_SCENE;
        let listed: Vec<_> = paths
            .par_iter()
            .flat_map_iter(|path| sequence.entries_of(path, is_one_scene))
            .collect();
        sequence.entries = join_segments(listed);
        sequence.arrange()?;
        sequence.reconcile_palettes();
        Ok(sequence.with_series(inputs.iter().map(|input| input.as_ref().to_owned()).collect()))
    }

    /// Orders frames that their owner holds in memory, from their names and times. It cannot decode them.
    pub fn of_times(frames: Vec<(String, Option<Timestamp>)>, options: &ReadOptions) -> Result<Self> {
        let entry = |(nth, (name, time))| Entry {
            name,
            time,
            nth,
            ..Entry::default()
        };
        let mut sequence = Self::of_entries(frames.into_iter().enumerate().map(entry).collect(), options);
        sequence.arrange().map(|()| sequence)
    }

    pub fn listing(&self) -> Listing {
        let is_faulty = |&place: &usize| self.entries[place].fault.is_some();
        Listing {
            inputs: self.series.iter().flat_map(|series| series.inputs()).cloned().collect(),
            options: self.options.clone(),
            entries: self.entries.clone(),
            gaps: self.gaps.clone(),
            faulty: (0..self.entries.len()).filter(is_faulty).collect(),
        }
    }

    pub fn from_listing(listing: Listing) -> Self {
        let mut sequence = Self {
            gaps: listing.gaps,
            ..Self::of_entries(listing.entries, &listing.options)
        };
        for place in listing.faulty {
            let path = sequence.entries[place].paths[0].clone();
            let again = sequence.entries_of(&path, false).swap_remove(0).fault;
            sequence.entries[place].fault = again.or(Some(Error::file(&path, "it has changed since it was listed")));
        }
        sequence.with_series(listing.inputs)
    }

    fn arrange(&mut self) -> Result<()> {
        if self.options.ignore_times {
            self.entries.iter_mut().for_each(|entry| entry.time = None);
            self.gaps = vec![false; self.entries.len()];
        } else {
            order::by_time(&mut self.entries, &mut self.notes)?;
            self.gaps = order::gaps(&self.entries);
            if self.entries.len() > ONE_SCENE && !self.options.pairs {
                self.notes.extend(order::doubt_about_gaps(&self.entries));
            }
        }
        if self.options.pairs {
            order::check_pairs(&self.entries, !self.options.ignore_times)?;
            self.notes.extend(names::doubt_about_pairs(&self.entries));
        }
        Ok(())
    }

    fn reconcile_palettes(&mut self) {
        let is_jumbled = |entry: &Entry| {
            let frame = self.decode(entry);
            frame.is_ok_and(|frame| entry.palette.is_jumbled_in(&frame.raster))
        };
        let by_colour = if palette::differ(self.entries.iter().map(|entry| &entry.palette)) {
            Some(ByColour::Differing)
        } else {
            let first = (self.entries.iter()).find(|entry| matches!(entry.palette, Palette::One(_)));
            first.is_some_and(is_jumbled).then_some(ByColour::Jumbled)
        };
        self.entries.iter_mut().for_each(|entry| entry.by_colour = by_colour);
        self.notes.extend(by_colour.map(ByColour::note));
    }

    fn with_series(mut self, inputs: Vec<PathBuf>) -> Self {
        if self.scene_count() > 1 {
            self.series = Some(Arc::new(Background::new(inputs, &self.options, &self.entries)));
        }
        self
    }

    pub(super) fn of_entries(entries: Vec<Entry>, options: &ReadOptions) -> Self {
        Self {
            notes: Vec::new(),
            gaps: vec![false; entries.len()],
            entries,
            options: options.clone(),
            files: Files::new(options.clone()),
            series: None,
            kept_frames: Mutex::default(),
        }
    }

    fn entries_of(&self, path: &Path, is_needed_now: bool) -> Vec<Entry> {
        let name = path
            .file_name()
            .unwrap_or(path.as_os_str())
            .to_string_lossy()
            .into_owned();
        let blank = Entry {
            name,
            paths: vec![path.into()],
            ..Entry::default()
        };
        let container = match self.files.list(path, is_needed_now) {
            Ok(container) if container.times.is_empty() => {
                return vec![Entry {
                    fault: Some(Error::file(path, "it holds no image")),
                    ..blank
                }];
            }
            Ok(opened) => opened,
            Err(fault) => {
                return vec![Entry {
                    fault: Some(fault),
                    ..blank
                }];
            }
        };
        let entry = |(nth, &time): (usize, &Option<Timestamp>)| {
            let name = if container.times.len() > 1 {
                format!("{} #{}", blank.name, nth + 1)
            } else {
                blank.name.clone()
            };
            Entry {
                name,
                time,
                doubt: container.doubt,
                elapsed: container.elapsed.get(nth).copied(),
                nth,
                segment: container.segment.clone(),
                palette: container.palette.clone(),
                ..blank.clone()
            }
        };
        container.times.iter().enumerate().map(entry).collect()
    }

    /// The BLAKE3 hash that a frame records. It reads the frame's files, but decodes nothing.
    pub fn hash(&self, index: usize) -> Result<String> {
        let paths = &self.entries[index].paths;
        let sidecars = sidecars::of(&paths[0]);
        let hashes = paths.iter().chain(&sidecars).map(|path| self.files.hash(path));
        Ok(hash_of_parts(hashes.collect::<Result<_>>()?))
    }

    pub fn only_scene(&self) -> Result<Scene> {
        self.check_is_one_scene()?;
        self.scene(0)
    }

    pub fn first_fault(&self) -> Result<()> {
        self.entries
            .iter()
            .find_map(|entry| entry.fault.clone())
            .map_or(Ok(()), Err)
    }

    pub fn check_is_one_scene(&self) -> Result<()> {
        self.first_fault()?;
        match self.entries.len() {
            2 | 3 => Ok(()),
            count @ 0..2 => Err(Error::Settings(format!(
                "tracking needs two or three frames, and the input holds {count}"
            ))),
            count => Err(Error::Settings(format!(
                "the input holds {count} frames, and one result takes two or three; `nephoscope batch` tracks a whole sequence"
            ))),
        }
    }

    /// What one of its scenes is called.
    pub fn scene_noun(&self) -> &'static str {
        if self.options.pairs { "pair" } else { "triplet" }
    }

    /// The triplets, or the pairs.
    pub fn scene_count(&self) -> usize {
        if self.options.pairs {
            return self.entries.len() / 2;
        }
        self.entries
            .len()
            .saturating_sub(2)
            .max(usize::from(self.entries.len() == 2))
    }

    pub fn frames_of(&self, scene: usize) -> std::ops::Range<usize> {
        if self.options.pairs {
            2 * scene..2 * scene + 2
        } else {
            scene..self.entries.len().min(scene + 3)
        }
    }

    pub fn has_bad_frame(&self, scene: usize) -> bool {
        self.entries[self.frames_of(scene)]
            .iter()
            .any(|entry| entry.fault.is_some())
    }

    /// A lone triplet is taken as it is.
    pub fn spans_gap(&self, scene: usize) -> bool {
        self.entries.len() > ONE_SCENE && self.has_gap(scene)
    }

    fn has_gap(&self, scene: usize) -> bool {
        !self.options.pairs && self.gaps[scene..self.frames_of(scene).end - 1].contains(&true)
    }

    /// Whether a frame is missing between this one and the next. A lone triplet with times needs no even intervals.
    pub fn has_gap_after(&self, index: usize) -> bool {
        (self.entries.len() > ONE_SCENE || self.entries[index].time.is_none()) && self.gaps[index]
    }

    pub fn scene(&self, nth: usize) -> Result<Scene> {
        let together = if super::files::is_large(&self.entries[self.frames_of(nth).start].paths[0]) {
            3
        } else {
            1
        };
        let frames: Vec<_> = self
            .frames_of(nth)
            .into_par_iter()
            .with_min_len(together)
            .map(|index| self.frame(index))
            .collect();
        self.scene_of(nth, frames)
    }

    /// The same, from its frames as [`Self::frame`] gave them.
    pub fn scene_of(&self, nth: usize, frames: impl IntoIterator<Item = Result<Arc<Frame>>>) -> Result<Scene> {
        let mut scene = Scene::new(frames.into_iter().collect::<Result<_>>()?, self.options.clone())?;
        scene.series = self.series.clone().map(|series| (series, nth));
        // The scene's files may hold other frames too.
        let entries = &self.entries[self.frames_of(nth)];
        if self.entries.len() <= ONE_SCENE {
            scene.notes.clone_from(&self.notes);
        } else {
            scene.notes.extend(entries[0].by_colour.map(ByColour::note));
        }
        if self.has_gap(nth) && entries[0].time == entries[1].time {
            let names: Vec<_> = entries.iter().map(|entry| &*entry.name).collect();
            scene.has_uneven_names = Some(names.join(", "));
        }
        let is_in_its_files = |other: &&Entry| entries.iter().any(|entry| entry.paths == other.paths);
        if self.entries.iter().filter(is_in_its_files).count() > entries.len() {
            let before = self.entries[..self.frames_of(nth).start]
                .iter()
                .filter(is_in_its_files)
                .count();
            scene.arguments.push(format!(
                "--triplet={}",
                before / (1 + usize::from(self.options.pairs)) + 1
            ));
        }
        Ok(scene)
    }

    pub fn frame(&self, index: usize) -> Result<Arc<Frame>> {
        let kept = lock(&self.kept_frames)
            .iter()
            .find(|kept| kept.0 == index)
            .map(|kept| kept.1.clone());
        let frame = kept.map_or_else(|| self.decode(&self.entries[index]).map(Arc::new), Ok)?;
        let mut kept = lock(&self.kept_frames);
        kept.retain(|kept| kept.0 != index);
        kept.push((index, frame.clone()));
        if kept.len() > MAX_KEPT_FRAMES {
            kept.remove(0);
        }
        Ok(frame)
    }

    fn decode(&self, entry: &Entry) -> Result<Frame> {
        entry.fault.clone().map_or(Ok(()), Err)?;
        let part = |path: &PathBuf| {
            let (container, hash) = self.files.for_decoding(path)?;
            let mut image = guarded(path, || container.decode(entry.nth))?;
            if entry.by_colour.is_some() {
                container.palette.apply(&mut image.values);
            }
            Ok(((container.segment.clone(), image), hash))
        };
        let parts: Vec<_> = entry.paths.par_iter().map(part).collect::<Result<_>>()?;
        let (parts, mut hashes): (_, Vec<_>) = parts.into_iter().unzip();
        let lines = self.lines_like(entry);
        let mut image = container::join(parts, lines).map_err(|why| Error::file(&entry.paths[0], why))?;
        let sidecars = sidecars::of(&entry.paths[0]);
        sidecars::apply(&sidecars, &mut image)?;
        hashes.extend(
            sidecars
                .iter()
                .map(|path| self.files.hash(path))
                .collect::<Result<Vec<_>>>()?,
        );
        let Image {
            width,
            height,
            mut values,
            mut metadata,
        } = image;
        if values.len() != width * height {
            return Err(Error::file(
                &entry.paths[0],
                format!("it holds {} values for {width} x {height} px", values.len()),
            ));
        }
        let has_no_choice = metadata.channel.is_none() && metadata.variables.is_empty();
        if self.options.variable.is_some() && has_no_choice {
            metadata
                .warnings
                .push("it offers no choice of images, so --variable has no effect".into());
        }
        self.options.mask(&mut values);
        metadata.time = entry.time;
        let raster = Raster::new(width, height, values);
        plausible::check(&raster, &mut metadata);
        Ok(Frame {
            name: entry.name.clone(),
            paths: entry.paths.clone(),
            hash: hash_of_parts(hashes),
            raster,
            metadata,
        })
    }

    /// The lines that any scan of this kind has, so that one without its first or last segment is as high as the rest.
    fn lines_like(&self, entry: &Entry) -> Option<std::ops::Range<usize>> {
        let own = entry.segment.as_ref()?;
        let segments = self.entries.iter().filter_map(|other| other.segment.as_ref());
        let alike = segments
            .filter(|other| other.area == own.area)
            .map(|other| other.lines.clone());
        alike.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    }
}

/// A frame in one file has that file's hash.
fn hash_of_parts(hashes: Vec<blake3::Hash>) -> String {
    let chained = |whole: String, part: String| blake3::hash((whole + &part).as_bytes()).to_string();
    hashes
        .iter()
        .map(blake3::Hash::to_string)
        .reduce(chained)
        .unwrap_or_default()
}
