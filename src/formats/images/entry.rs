//! What is known of one frame of a sequence before it is decoded.

use super::container::{Segment, TimeDoubt};
use super::palette::{ByColour, Palette};
use crate::base::error::Error;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    pub time: Option<Timestamp>,
    #[serde(skip)]
    pub(super) doubt: TimeDoubt,
    /// Its place along a coordinate that gives no dates.
    #[serde(skip)]
    pub(super) elapsed: Option<f64>,
    /// Several for a scan in segments, from the top down. None for a frame that its owner holds in memory.
    pub paths: Vec<PathBuf>,
    /// Why the file could not be opened. It keeps its place, so that it costs only its own triplets.
    #[serde(skip)]
    pub fault: Option<Error>,
    /// Which of the file's images this is, or of those in memory.
    pub nth: usize,
    pub(super) segment: Option<Segment>,
    #[serde(skip)]
    pub(super) palette: Palette,
    /// Why its colours are read in place of its indices, if they are.
    pub(super) by_colour: Option<ByColour>,
}

pub(super) fn join_segments(listed: Vec<Entry>) -> Vec<Entry> {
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
        scan.sort_by_key(|entry| entry.segment.as_ref().map(|segment| segment.lines.start));
        let mut whole = scan.remove(0);
        if let Some((all, last)) = whole
            .segment
            .as_mut()
            .zip(scan.last().and_then(|last| last.segment.as_ref()))
        {
            all.lines.end = last.lines.end;
        }
        whole.paths.extend(scan.into_iter().flat_map(|part| part.paths));
        whole
    };
    scans.into_iter().map(join).collect()
}
