//! What every reader gives: a list of images, and the means to decode each.

use super::Fault;
use super::palette::Palette;
use crate::base::memory::{self, Claim};
use crate::image::frame::Metadata;
use crate::image::raster::check_size;
use jiff::{SignedDuration, Timestamp};
use std::ops::Range;

const MAX_IMAGES: u64 = 1 << 20;

pub struct Image {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
    pub metadata: Metadata,
}

/// Refuses an image that is too large, or that would not fit in memory beside `stored_bytes` for each pixel.
pub fn make_room(width: usize, height: usize, stored_bytes: usize) -> Result<Claim, String> {
    check_size(width, height)?;
    let bytes = (width * height) as u64 * (size_of::<f32>() + stored_bytes) as u64;
    memory::claim(bytes, format_args!("an image of {width} x {height} px"))
}

/// The times of so many images that have none.
pub fn untimed(count: u64) -> Result<Vec<Option<Timestamp>>, Fault> {
    if count > MAX_IMAGES {
        return Err(
            format!("it would hold {count} images, which is past the limit of {MAX_IMAGES} in one file").into(),
        );
    }
    Ok(vec![None; count as usize])
}

/// One strip of a scan that is spread over several files.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Segment {
    /// The same in every scan of one sequence.
    pub area: String,
    /// The same in every segment of one frame.
    pub scan: String,
    pub lines: Range<usize>,
}

/// What may be wrong with a file's times. Only the other files of its sequence can tell.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum TimeDoubt {
    #[default]
    None,
    /// It may be the start of a series that the image was cut from. This is the image's own coordinate.
    MayBeInherited(Timestamp),
    /// It may be when the file was written. This names where such times stand, in the plural.
    MayBeOfWriting(&'static str),
    /// They were made so much later to keep their dates in a model's calendar, and another file's may differ in that.
    KeepDates(SignedDuration),
}

type Decode = Box<dyn Fn(usize) -> Result<Image, Fault> + Send + Sync>;

/// An opened file: its images are listed, but not yet decoded.
pub struct Container {
    /// One for each image of the file's sequence.
    pub times: Vec<Option<Timestamp>>,
    pub doubt: TimeDoubt,
    /// The coordinate of a sequence that has no dates, in any unit. Empty if there is none.
    pub elapsed: Vec<f64>,
    pub segment: Option<Segment>,
    pub palette: Palette,
    decode: Decode,
}

impl Container {
    pub fn new(
        times: Vec<Option<Timestamp>>,
        decode: impl Fn(usize) -> Result<Image, Fault> + Send + Sync + 'static,
    ) -> Self {
        Self {
            times,
            doubt: TimeDoubt::None,
            elapsed: Vec::new(),
            decode: Box::new(decode),
            segment: None,
            palette: Palette::None,
        }
    }

    pub fn in_segment(self, segment: Segment) -> Self {
        Self {
            segment: Some(segment),
            ..self
        }
    }

    pub fn doubting(self, doubt: TimeDoubt) -> Self {
        Self { doubt, ..self }
    }

    pub fn with_elapsed(self, elapsed: Vec<f64>) -> Self {
        Self { elapsed, ..self }
    }

    pub fn with_palette(self, palette: Palette) -> Self {
        Self { palette, ..self }
    }

    pub fn decode(&self, nth: usize) -> Result<Image, Fault> {
        if nth >= self.times.len() {
            return Err("it has changed since it was listed".into());
        }
        (self.decode)(nth)
    }
}

/// Stacks the segments of one scan, which come in order, to fill `lines`. Absent ones are missing rows.
pub fn join(mut parts: Vec<(Option<Segment>, Image)>, lines: Option<Range<usize>>) -> Result<Image, String> {
    let (Some(lines), Some(first)) = (lines, parts[0].0.as_ref().map(|segment| segment.lines.start)) else {
        return Ok(parts.remove(0).1);
    };
    let (width, mut metadata) = (parts[0].1.width, parts[0].1.metadata.clone());
    let _room = make_room(width, lines.len(), 0)?;
    let above = first.saturating_sub(lines.start);
    if above > 0 {
        metadata.navigation = metadata
            .navigation
            .and_then(|navigation| navigation.below_rows(above))
            .map(Into::into);
    }
    let mut values = Vec::with_capacity(width * lines.len());
    let strips = parts
        .into_iter()
        .filter_map(|(segment, image)| Some((segment?.lines.start, image.values)));
    for (line, strip) in strips.chain([(lines.end, Vec::new())]) {
        let gap = line
            .checked_sub(lines.start + values.len() / width)
            .ok_or("its segments overlap")?;
        metadata
            .warnings
            .extend((gap > 0).then(|| format!("no segment holds the {gap} lines before line {line}")));
        values.resize(values.len() + gap * width, f32::NAN);
        values.extend(strip);
    }
    Ok(Image {
        width,
        height: lines.len(),
        values,
        metadata,
    })
}
