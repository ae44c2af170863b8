//! A sequence's winds as a looping GIF.

use crate::base::atomic;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::export;
use crate::formats::images::Sequence;
use crate::pipeline::{Tracker, Tracking};
use crate::render::sheet::Sheet;
use crate::render::{MapFigure, MapStyle};
use crate::settings::Settings;
use std::path::Path;

const SIZE: [usize; 2] = [960, 720];
const DELAY_CENTISECONDS: u16 = 40;

/// From 1, which is the best, to 30.
const QUANTISING_SPEED: i32 = 10;

pub struct Saved {
    pub triplets: usize,
    /// Why each triplet that could not be read was left out.
    pub left_out: Vec<Error>,
}

/// A loop that is written whole once it is finished.
pub struct Gif<'a> {
    path: &'a Path,
    encoder: gif::Encoder<Vec<u8>>,
}

impl<'a> Gif<'a> {
    pub fn new(path: &'a Path) -> Result<Self> {
        let failed = |cause| Error::file(path, cause);
        let mut encoder = gif::Encoder::new(Vec::new(), SIZE[0] as u16, SIZE[1] as u16, &[]).map_err(failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
        Ok(Self { path, encoder })
    }

    pub fn add(&mut self, figure: &MapFigure, tracking: &Tracking) -> Result<()> {
        let mut picture = Sheet::of_pixels(SIZE).picture(figure)?;
        let frame = gif::Frame::from_rgba_speed(SIZE[0] as u16, SIZE[1] as u16, picture.rgba_mut(), QUANTISING_SPEED);
        let comment = export::command_line(tracking);
        let commented = self
            .encoder
            .write_raw_extension(gif::Extension::Comment.into(), &[comment.as_bytes()]);
        commented.map_err(|cause| Error::file(self.path, cause))?;
        let frame = gif::Frame {
            delay: DELAY_CENTISECONDS,
            ..frame
        };
        self.encoder
            .write_frame(&frame)
            .map_err(|cause| Error::file(self.path, cause))
    }

    pub fn finish(self) -> Result<()> {
        let bytes = self
            .encoder
            .into_inner()
            .map_err(|cause| Error::file(self.path, cause))?;
        atomic::write(self.path, |out| out.write_all(&bytes))
    }
}

/// Triplets that span a gap or hold a bad frame are left out. The first one sets the scales for all.
pub fn save(
    tracker: &mut Tracker,
    sequence: &Sequence,
    settings: &Settings,
    style: &MapStyle,
    path: &Path,
    progress: &Progress,
) -> Result<Saved> {
    let (mut gif, mut scales, mut field_scales) = (Gif::new(path)?, None, Vec::new());
    let mut saved = Saved {
        triplets: 0,
        left_out: Vec::new(),
    };
    for nth in (0..sequence.scene_count()).filter(|&nth| !sequence.spans_gap(nth)) {
        progress.advance(nth, sequence.scene_count())?;
        let Ok(scene) = sequence.scene(nth).map_err(|why| saved.left_out.push(why)) else {
            continue;
        };
        let tracking = tracker.track_with(&scene, settings, &progress.part())?;
        let mut figure = MapFigure::new(tracker, &tracking, None, style, &progress.part())?;
        (figure.glyphs, figure.image_scale) = scales.get_or_insert((figure.glyphs, figure.image_scale)).clone();
        figure.share_ranges(&mut field_scales);
        gif.add(&figure, &tracking)?;
        saved.triplets += 1;
    }

    if saved.triplets == 0 {
        return Err(Error::file(path, "no triplet of the sequence could be tracked"));
    }
    gif.finish().map(|()| saved)
}
