//! From files and folders to frames in time order, which are decoded only when asked for.

use super::{Container, Image, ReadOptions, guarded, hsd};
use crate::error::{Error, Result};
use crate::frame::Frame;
use crate::raster::Raster;
use crate::scene::Scene;
use jiff::Timestamp;
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// Files that sit beside images in a folder, and are not frames.
const COMPANIONS: [&str; 14] =
    ["json", "csv", "geojson", "txt", "md", "xml", "log", "flo", "py", "sh", "pdf", "tfw", "db", "ini"];
/// An interval this many times the usual one means that a frame is absent.
const GAP_FACTOR: f64 = 1.75;
/// Opening a file is costly when it is compressed, so a short list keeps them all open.
const MAX_OPEN_FILES: usize = 32;
/// Larger files are neither kept open nor decoded side by side, which would double the memory needed.
const LARGE_FILE_BYTES: u64 = 64 << 20;
/// A triplet and the frames on either side of it.
const MAX_KEPT_FRAMES: usize = 5;

#[derive(Debug, Clone)]
pub struct Entry {
    pub name: String,
    pub time: Option<Timestamp>,
    pub hash: String,
    /// Several for a scan in segments, from the top down.
    pub paths: Vec<PathBuf>,
    /// Why the file could not be opened. It keeps its place, so that it costs only its own triplets.
    pub fault: Option<Error>,
    /// Which of the file's images this is.
    nth: usize,
    segment: Option<hsd::Segment>,
}

pub struct Sequence {
    pub entries: Vec<Entry>,
    pub options: ReadOptions,
    gaps: Vec<bool>,
    open_files: Mutex<Vec<(PathBuf, Arc<Container>)>>,
    /// The most recently used come last.
    kept_frames: Mutex<Vec<(usize, Arc<Frame>)>>,
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sequence {
    /// Frames with times are ordered by them. Others keep the order given, and a folder's go by name.
    pub fn list(inputs: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Self> {
        let mut paths = Vec::new();
        for input in inputs.iter().map(AsRef::as_ref) {
            paths.extend(if input.is_dir() { files_in(input)? } else { vec![input.to_owned()] });
        }
        let mut sequence = Self {
            entries: vec![],
            options: options.clone(),
            gaps: vec![],
            open_files: Mutex::default(),
            kept_frames: Mutex::default(),
        };
        let keeps_open = paths.len() <= MAX_OPEN_FILES;
        let listed: Vec<_> = paths.par_iter().flat_map_iter(|path| sequence.entries_of(path, keeps_open)).collect();
        sequence.entries = join_segments(listed);
        order_by_time(&mut sequence.entries);
        sequence.gaps = sequence.find_gaps();
        Ok(sequence)
    }

    pub fn sort_by_name(paths: &mut [PathBuf]) {
        paths.sort_by(|a, b| natord::compare(&a.to_string_lossy(), &b.to_string_lossy()));
    }

    fn entries_of(&self, path: &Path, keeps_open: bool) -> Vec<Entry> {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        let blank = Entry {
            name,
            time: None,
            hash: String::new(),
            paths: vec![path.into()],
            fault: None,
            nth: 0,
            segment: None,
        };
        let (container, hash) = match super::open(path, &self.options) {
            Ok((container, _)) if container.times.is_empty() => {
                return vec![Entry { fault: Some(Error::file(path, "it holds no image")), ..blank }];
            }
            Ok(opened) => opened,
            Err(fault) => return vec![Entry { fault: Some(fault), ..blank }],
        };
        let entry = |(nth, &time): (usize, &Option<Timestamp>)| {
            let name =
                if container.times.len() > 1 { format!("{} #{}", blank.name, nth + 1) } else { blank.name.clone() };
            Entry { name, time, hash: hash.to_string(), nth, segment: container.segment.clone(), ..blank.clone() }
        };
        let entries = container.times.iter().enumerate().map(entry).collect();
        if keeps_open && !is_large(path) {
            lock(&self.open_files).push((path.into(), Arc::new(container)));
        }
        entries
    }

    pub fn first_fault(&self) -> Result<()> {
        self.entries.iter().find_map(|entry| entry.fault.clone()).map_or(Ok(()), Err)
    }

    pub fn check_is_one_scene(&self) -> Result<()> {
        self.first_fault()?;
        match self.entries.len() {
            2 | 3 => Ok(()),
            count @ 0..2 => {
                Err(Error::Settings(format!("tracking needs two or three frames, and the input holds {count}")))
            }
            count => Err(Error::Settings(format!(
                "the input holds {count} frames, and one result takes two or three; `nephoscope batch` tracks a whole sequence"
            ))),
        }
    }

    /// The triplets, or the one pair.
    pub fn scene_count(&self) -> usize {
        self.entries.len().saturating_sub(2).max(usize::from(self.entries.len() == 2))
    }

    pub fn frames_of(&self, scene: usize) -> std::ops::Range<usize> {
        scene..self.entries.len().min(scene + 3)
    }

    /// For each interval, whether it is too long to track across. A lone triplet is taken as it is.
    fn find_gaps(&self) -> Vec<bool> {
        let seconds = |pair: &[Entry]| Some(pair[1].time?.duration_since(pair[0].time?).as_secs_f64());
        let intervals: Vec<_> = self.entries.windows(2).map(seconds).collect();
        let mut known: Vec<f64> = intervals.iter().flatten().copied().filter(|&seconds| seconds > 0.0).collect();
        known.sort_by(f64::total_cmp);
        let usual = known.get(known.len().saturating_sub(1) / 2).filter(|_| intervals.len() > 2);
        intervals
            .iter()
            .map(|interval| interval.zip(usual).is_some_and(|(seconds, usual)| seconds > GAP_FACTOR * usual))
            .collect()
    }

    pub fn has_bad_frame(&self, scene: usize) -> bool {
        self.entries[self.frames_of(scene)].iter().any(|entry| entry.fault.is_some())
    }

    pub fn spans_gap(&self, scene: usize) -> bool {
        self.gaps[scene..self.frames_of(scene).end - 1].contains(&true)
    }

    pub fn scene(&self, nth: usize) -> Result<Scene> {
        let together = if is_large(&self.entries[nth].paths[0]) { 3 } else { 1 };
        let frames: Vec<_> =
            self.frames_of(nth).into_par_iter().with_min_len(together).map(|index| self.frame(index)).collect();
        let mut scene = Scene::new(frames.into_iter().collect::<Result<_>>()?, self.options.clone())?;
        // The scene's files may hold other frames too.
        let entries = &self.entries[self.frames_of(nth)];
        let is_in_its_files = |other: &&Entry| entries.iter().any(|entry| entry.paths == other.paths);
        if self.entries.iter().filter(is_in_its_files).count() > entries.len() {
            scene
                .arguments
                .push(format!("--triplet={}", self.entries[..nth].iter().filter(is_in_its_files).count() + 1));
        }
        Ok(scene)
    }

    pub fn frame(&self, index: usize) -> Result<Arc<Frame>> {
        let kept = lock(&self.kept_frames).iter().find(|kept| kept.0 == index).map(|kept| kept.1.clone());
        let frame = kept.map_or_else(|| self.decode(&self.entries[index]).map(Arc::new), Ok)?;
        let mut kept = lock(&self.kept_frames);
        kept.retain(|kept| kept.0 != index);
        kept.push((index, frame.clone()));
        if kept.len() > MAX_KEPT_FRAMES {
            kept.remove(0);
        }
        Ok(frame)
    }

    fn container(&self, path: &Path) -> Result<Arc<Container>> {
        let mut open_files = lock(&self.open_files);
        let Some(place) = open_files.iter().position(|open| open.0 == path) else {
            drop(open_files);
            let container = Arc::new(super::open(path, &self.options)?.0);
            if container.times.len() > 1 {
                *lock(&self.open_files) = vec![(path.into(), container.clone())];
            }
            return Ok(container);
        };
        // A file of one image is finished with once that is decoded.
        Ok(if open_files[place].1.times.len() > 1 {
            open_files[place].1.clone()
        } else {
            open_files.swap_remove(place).1
        })
    }

    fn decode(&self, entry: &Entry) -> Result<Frame> {
        entry.fault.clone().map_or(Ok(()), Err)?;
        let part = |path: &PathBuf| {
            let container = self.container(path)?;
            let first_line = container.segment.as_ref().map_or(0, |segment| segment.first_line);
            Ok((first_line, guarded(path, || (container.decode)(entry.nth))?))
        };
        let parts = entry.paths.par_iter().map(part).collect::<Result<_>>()?;
        let Image { width, height, mut values, mut metadata } =
            hsd::join(parts).map_err(|why| Error::file(&entry.paths[0], why))?;
        if values.len() != width * height {
            return Err(Error::file(
                &entry.paths[0],
                format!("it holds {} values for {width} x {height} px", values.len()),
            ));
        }
        self.options.mask(&mut values);
        metadata.time = entry.time;
        let raster = Raster::new(width, height, values);
        Ok(Frame { name: entry.name.clone(), paths: entry.paths.clone(), hash: entry.hash.clone(), raster, metadata })
    }
}

fn is_large(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() > LARGE_FILE_BYTES)
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.map_err(|cause| Error::file(folder, cause))?;
    paths.retain(|path| {
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_companion =
            path.extension().is_some_and(|ending| COMPANIONS.iter().any(|known| ending.eq_ignore_ascii_case(known)));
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
        for part in scan {
            whole.hash = blake3::hash((whole.hash + &part.hash).as_bytes()).to_string();
            whole.paths.extend(part.paths);
        }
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
        places.into_iter().zip(readable).for_each(|(place, entry)| entries[place] = entry);
    }
}
