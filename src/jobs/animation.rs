//! A sequence's winds as a looping GIF.

use crate::base::atomic;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::export;
use crate::formats::images::Sequence;
use crate::pipeline::tracker::Tracker;
use crate::render::{Glyphs, MapStyle, figure};
use crate::settings::Settings;
use std::path::Path;

const SIZE: [usize; 2] = [960, 720];
const DELAY_CENTISECONDS: u16 = 40;

/// Triplets that span a gap or hold a bad frame are left out. The first one sets the scales for all.
pub fn save(
    tracker: &mut Tracker,
    sequence: &Sequence,
    (settings, style): (&Settings, &MapStyle),
    path: &Path,
    progress: &Progress,
) -> Result<usize> {
    let (mut bytes, mut scales, mut count) = (Vec::new(), None, 0);
    let failed = |cause: gif::EncodingError| Error::file(path, cause);
    let mut encoder = gif::Encoder::new(&mut bytes, SIZE[0] as u16, SIZE[1] as u16, &[]).map_err(failed)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
    for nth in (0..sequence.scene_count()).filter(|&nth| !sequence.spans_gap(nth)) {
        progress.advance(nth, sequence.scene_count())?;
        let Ok(scene) = sequence.scene(nth) else { continue };
        let tracking = tracker.track_with(&scene, settings, &progress.part())?;
        let (glyphs, image_scale) =
            scales.get_or_insert_with(|| (Glyphs::of(&tracking, style), style.image_scale(scene.middle())));
        let mut picture = figure::draw(&tracking, style, (glyphs, image_scale), SIZE);
        let frame =
            gif::Frame::from_rgba_speed(SIZE[0] as u16, SIZE[1] as u16, picture.pixels_mut().as_flattened_mut(), 10);
        let comment = export::command_line(&tracking);
        encoder
            .write_raw_extension(gif::Extension::Comment.into(), &[comment.as_bytes()])
            .map_err(|cause| Error::file(path, cause))?;
        encoder.write_frame(&gif::Frame { delay: DELAY_CENTISECONDS, ..frame }).map_err(failed)?;
        count += 1;
    }
    drop(encoder);
    if count == 0 {
        return Err(Error::file(path, "no triplet of the sequence could be tracked"));
    }
    atomic::write(path, |out| out.write_all(&bytes)).map(|()| count)
}
