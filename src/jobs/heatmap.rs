//! Works out the heatmap of a whole frame, and writes it.

use crate::base::clock::milliseconds_since;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::export::{self, Kind, heatmap};
use crate::pipeline::{Measure, Tracker, Tracking};
use crate::render::{Field, Layer, short};
use std::path::Path;
use std::time::Instant;

/// The path must have passed the gate. Returns what to tell the user.
pub fn save(
    tracker: &mut Tracker,
    tracking: &Tracking,
    measure: Measure,
    path: &Path,
    progress: &Progress,
) -> Result<String> {
    let (started, kind) = (Instant::now(), heatmap::heatmap_kind(path)?);
    let values = tracker.heatmap(tracking, measure, progress)?;
    let said = format!(
        "Matched at every pixel in {:.0} ms, compiling included",
        milliseconds_since(started)
    );
    match kind {
        Kind::Npy => export::gridded::write_npy(path, &[values.size[1], values.size[0]], &values.values).map(|()| said),
        Kind::Png => {
            let field = Field::of_pixels(values, Field::scale_of_peaks(tracking, Layer::of_measure(measure)));
            let ((size, colours), [low, high]) =
                (field.colours(&field.scale, usize::MAX), field.scale.range.map(short));
            let scale = format!("{}: dark is {low} and bright is {high}", field.scale.title);
            let comment = format!("{} # {scale}", export::command_line(tracking));
            export::write_png(path, size, colours.as_flattened(), None, &comment).map(|()| format!("{said}. {scale}"))
        }
        _ => heatmap::write_netcdf(tracking, measure, values, path).map(|()| said),
    }
}
