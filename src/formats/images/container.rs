//! What every reader gives: a list of images, and the means to decode each.

use super::Fault;
use crate::image::frame::Metadata;
use crate::image::raster::check_size;
use jiff::Timestamp;

pub struct Image {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
    pub metadata: Metadata,
}

/// One strip of a scan that is spread over several files.
#[derive(Debug, Clone, PartialEq)]
pub struct Segment {
    /// The same in every segment of one frame.
    pub scan: String,
    pub first_line: usize,
}

type Decode = Box<dyn Fn(usize) -> Result<Image, Fault> + Send + Sync>;

/// An opened file: its images are listed, but not yet decoded.
pub struct Container {
    /// One for each image of the file's sequence.
    pub times: Vec<Option<Timestamp>>,
    pub segment: Option<Segment>,
    decode: Decode,
}

impl Container {
    pub fn new(
        times: Vec<Option<Timestamp>>,
        decode: impl Fn(usize) -> Result<Image, Fault> + Send + Sync + 'static,
    ) -> Self {
        Self {
            times,
            decode: Box::new(decode),
            segment: None,
        }
    }

    pub fn in_segment(self, segment: Segment) -> Self {
        Self {
            segment: Some(segment),
            ..self
        }
    }

    pub fn decode(&self, nth: usize) -> Result<Image, Fault> {
        if nth >= self.times.len() {
            return Err("it has changed since it was listed".into());
        }
        (self.decode)(nth)
    }
}

/// Stacks the segments of one scan, which come in order with their first lines. Absent ones are missing rows.
pub fn join(mut segments: Vec<(usize, Image)>) -> Result<Image, String> {
    let (top, mut whole) = segments.remove(0);
    for (first_line, segment) in segments {
        let gap = first_line
            .checked_sub(top + whole.height)
            .ok_or("its segments overlap")?;
        if gap > 0 {
            whole
                .metadata
                .warnings
                .push(format!("no segment holds the {gap} lines before line {first_line}"));
        }
        whole.height += gap + segment.height;
        check_size(whole.width, whole.height)?;
        whole.values.resize(whole.values.len() + gap * whole.width, f32::NAN);
        whole.values.extend(segment.values);
    }
    Ok(whole)
}
