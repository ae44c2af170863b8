//! From files and folders to frames in time order, which are decoded only when asked for.

use super::container::{self, Segment};
use super::fault::guarded;
use super::files::Files;
use super::{Image, ReadOptions};
use crate::base::error::{Error, Result};
use crate::base::lock;
use crate::image::frame::Frame;
use crate::image::raster::Raster;
use crate::image::scene::Scene;
use jiff::Timestamp;
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// Files that sit beside images in a folder, and are not frames.
const COMPANIONS: [&str; 14] = [
    "json", "csv", "geojson", "txt", "md", "xml", "log", "flo", "py", "sh", "pdf", "tfw", "db", "ini",
];
/// An interval this many times the usual one means that a frame is absent.
const GAP_FACTOR: f64 = 1.75;
/// So few files are one scene, and are about to be decoded.
const ONE_SCENE: usize = 3;
/// A triplet and the frames on either side of it.
const MAX_KEPT_FRAMES: usize = 5;

#[derive(Debug, Clone)]
pub struct Entry {
    pub name: String,
    pub time: Option<Timestamp>,

    /// Several for a scan in segments, from the top down.
    pub paths: Vec<PathBuf>,
    /// Why the file could not be opened. It keeps its place, so that it costs only its own triplets.
    pub fault: Option<Error>,
    /// Which of the file's images this is.
    nth: usize,
    segment: Option<Segment>,
}

pub struct Sequence {
    pub entries: Vec<Entry>,
    pub options: ReadOptions,
    gaps: Vec<bool>,
    files: Files,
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
        let mut paths = Vec::new();
        for input in inputs.iter().map(AsRef::as_ref) {
            paths.extend(if input.is_dir() {
                files_in(input)?
            } else {
                vec![input.to_owned()]
            });
        }
        let mut sequence = Self {
            entries: vec![],
            options: options.clone(),
            gaps: vec![],
            files: Files::new(options.clone()),
            kept_frames: Mutex::default(),
        };
        let is_one_scene = paths.len() <= ONE_SCENE;
        let listed: Vec<_> = paths
            .par_iter()
            .flat_map_iter(|path| sequence.entries_of(path, is_one_scene))
            .collect();
        sequence.entries = join_segments(listed);
        order_by_time(&mut sequence.entries);
        sequence.gaps = sequence.find_gaps();
        Ok(sequence)
    }

    pub fn sort_by_name(paths: &mut [PathBuf]) {
        paths.sort_by(|a, b| natord::compare(&a.to_string_lossy(), &b.to_string_lossy()));
    }

    fn entries_of(&self, path: &Path, is_needed_now: bool) -> Vec<Entry> {
        let name = path
            .file_name()
            .unwrap_or(path.as_os_str())
            .to_string_lossy()
            .into_owned();
        let blank = Entry {
            name,
            time: None,
            paths: vec![path.into()],
            fault: None,
            nth: 0,
            segment: None,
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
                nth,
                segment: container.segment.clone(),
                ..blank.clone()
            }
        };
        container.times.iter().enumerate().map(entry).collect()
    }

    /// The BLAKE3 hash that a frame records. It reads the frame's files, but decodes nothing.
    pub fn hash(&self, index: usize) -> Result<String> {
        let hashes = self.entries[index].paths.iter().map(|path| self.files.hash(path));
        Ok(hash_of_segments(hashes.collect::<Result<_>>()?))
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

    /// The triplets, or the one pair.
    pub fn scene_count(&self) -> usize {
        self.entries
            .len()
            .saturating_sub(2)
            .max(usize::from(self.entries.len() == 2))
    }

    pub fn frames_of(&self, scene: usize) -> std::ops::Range<usize> {
        scene..self.entries.len().min(scene + 3)
    }

    /// For each interval, whether it is too long to track across. A lone triplet is taken as it is.
    fn find_gaps(&self) -> Vec<bool> {
        let seconds = |pair: &[Entry]| Some(pair[1].time?.duration_since(pair[0].time?).as_secs_f64());
        let intervals: Vec<_> = self.entries.windows(2).map(seconds).collect();
        let mut known: Vec<f64> = intervals
            .iter()
            .flatten()
            .copied()
            .filter(|&seconds| seconds > 0.0)
            .collect();
        known.sort_by(f64::total_cmp);
        let usual = known
            .get(known.len().saturating_sub(1) / 2)
            .filter(|_| intervals.len() > 2);
        intervals
            .iter()
            .map(|interval| {
                interval
                    .zip(usual)
                    .is_some_and(|(seconds, usual)| seconds > GAP_FACTOR * usual)
            })
            .collect()
    }

    pub fn has_bad_frame(&self, scene: usize) -> bool {
        self.entries[self.frames_of(scene)]
            .iter()
            .any(|entry| entry.fault.is_some())
    }

    pub fn spans_gap(&self, scene: usize) -> bool {
        self.gaps[scene..self.frames_of(scene).end - 1].contains(&true)
    }

    pub fn scene(&self, nth: usize) -> Result<Scene> {
        let together = if super::files::is_large(&self.entries[nth].paths[0]) {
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
        let mut scene = Scene::new(frames.into_iter().collect::<Result<_>>()?, self.options.clone())?;
        // The scene's files may hold other frames too.
        let entries = &self.entries[self.frames_of(nth)];
        let is_in_its_files = |other: &&Entry| entries.iter().any(|entry| entry.paths == other.paths);
        if self.entries.iter().filter(is_in_its_files).count() > entries.len() {
            scene.arguments.push(format!(
                "--triplet={}",
                self.entries[..nth].iter().filter(is_in_its_files).count() + 1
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
            let first_line = container.segment.as_ref().map_or(0, |segment| segment.first_line);
            let image = guarded(path, || container.decode(entry.nth))?;
            Ok(((first_line, image), hash))
        };
        let parts: Vec<_> = entry.paths.par_iter().map(part).collect::<Result<_>>()?;
        let (parts, hashes) = parts.into_iter().unzip();
        let Image {
            width,
            height,
            mut values,
            mut metadata,
        } = container::join(parts).map_err(|why| Error::file(&entry.paths[0], why))?;
        if values.len() != width * height {
            return Err(Error::file(
                &entry.paths[0],
                format!("it holds {} values for {width} x {height} px", values.len()),
            ));
        }
        self.options.mask(&mut values);
        metadata.time = entry.time;
        let raster = Raster::new(width, height, values);
        Ok(Frame {
            name: entry.name.clone(),
            paths: entry.paths.clone(),
            hash: hash_of_segments(hashes),
            raster,
            metadata,
        })
    }
}

/// A frame in one file has that file's hash.
fn hash_of_segments(hashes: Vec<blake3::Hash>) -> String {
    let chained = |whole: String, part: String| blake3::hash((whole + &part).as_bytes()).to_string();
    hashes
        .iter()
        .map(blake3::Hash::to_string)
        .reduce(chained)
        .unwrap_or_default()
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.map_err(|cause| Error::file(folder, cause))?;
    paths.retain(|path| {
        let is_hidden = path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_companion = path
            .extension()
            .is_some_and(|ending| COMPANIONS.iter().any(|known| ending.eq_ignore_ascii_case(known)));
        path.is_file() && !is_hidden && !is_companion
    });
    if paths.is_empty() {
        return Err(Error::file(folder, "the folder holds no image files"));
    }
    Sequence::sort_by_name(&mut paths);
    Ok(paths)
}

fn join_segments(listed: Vec<Entry>) -> Vec<Entry> {
    let mut scans: Vec<Vec<Entry>> = Vec::new();
    for entry in listed {
        let belongs = |scan: &&mut Vec<Entry>| {
            let (mine, theirs) = (entry.segment.as_ref(), scan[0].segment.as_ref());
            mine.zip(theirs).is_some_and(|(a, b)| a.scan == b.scan)
                && scan.iter().all(|other| other.segment != entry.segment)
        };
        match entry.segment.as_ref().and_then(|_| scans.iter_mut().find(belongs)) {
            Some(scan) => scan.push(entry),
            None => scans.push(vec![entry]),
        }
    }
    let join = |mut scan: Vec<Entry>| {
        scan.sort_by_key(|entry| entry.segment.as_ref().map(|segment| segment.first_line));
        let mut whole = scan.remove(0);
        whole.paths.extend(scan.into_iter().flat_map(|part| part.paths));
        whole
    };
    scans.into_iter().map(join).collect()
}

/// Files that could not be opened have no time, and stay where they were listed.
fn order_by_time(entries: &mut [Entry]) {
    let places: Vec<usize> = (0..entries.len()).filter(|&n| entries[n].fault.is_none()).collect();
    let mut readable: Vec<Entry> = places.iter().map(|&n| entries[n].clone()).collect();
    if readable.iter().all(|entry| entry.time.is_some()) {
        readable.sort_by_key(|entry| entry.time);
        places
            .into_iter()
            .zip(readable)
            .for_each(|(place, entry)| entries[place] = entry);
    }
}
