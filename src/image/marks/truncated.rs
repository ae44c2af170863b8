//! Rows or columns at a frame's edge that only some frames have lost, as when a scan or its download was cut short.

use crate::image::lines::{Lines, Strip};
use crate::image::raster::{Raster, Rectangle};

/// The scene breaks off if, in this share of a line, it differs from the blank by this share of the spread. Dry radar fades out.
const SCENE_SHARE: f32 = 0.75;
const DIFFERENT_SHARE: f32 = 0.15;
/// That line is within so many of the blank, since a scan can end in the middle of a line, and a JPEG rings.
const BREAK_LINES: usize = 9;

/// With the places of their frames.
pub fn among(frames: &[&Raster]) -> Vec<(usize, Rectangle)> {
    let mut parts = Vec::new();
    for (are_columns, from_end) in [(false, false), (false, true), (true, false), (true, true)] {
        let all = Vec::from_iter(frames.iter().map(|&frame| Lines { frame, are_columns }));
        let depths: Option<Vec<usize>> = all.iter().map(|lines| blank_depth(lines, from_end)).collect();
        // What they all lack alike is a border.
        let depths = depths.filter(|depths| depths.iter().any(|&depth| depth != depths[0]));
        for (nth, depth) in depths.into_iter().flatten().enumerate().filter(|&(_, depth)| depth > 0) {
            let [count, length] = all[nth].size();
            let strip = Strip {
                lines: if from_end { count - depth..count } else { 0..depth },
                stretch: 0..length,
            };
            parts.push((nth, strip.among(&all[nth])));
        }
    }
    parts
}

/// How many lines at one edge are of one value, or lie between those and the scene. `None` unless it begins abruptly.
fn blank_depth(lines: &Lines, from_end: bool) -> Option<usize> {
    let [count, length] = lines.size();
    let values = |depth: usize| {
        let line = if from_end { count - 1 - depth } else { depth };
        (0..length).map(move |along| lines.at(line, along))
    };
    let blank = values(0).next()?;
    let depth = (0..count).find(|&depth| values(depth).any(|value| value != blank))?;
    let varies = |depth: usize| values(depth).zip(values(depth).skip(1)).any(|(own, next)| own != next);
    let is_scene = |&depth: &usize| {
        let differs = |value: &f32| (value - blank).abs() > DIFFERENT_SHARE * lines.frame.spread();
        varies(depth) && values(depth).filter(differs).count() as f32 > SCENE_SHARE * length as f32
    };
    // A straight edge has a few lines that vary, if it slants, and then its other side, which is as blank.
    let goes_on = |depth: &usize| varies(count.min(depth + BREAK_LINES + 1) - 1);
    match depth {
        0 => Some(0),
        _ => (depth..count.min(depth + BREAK_LINES)).find(is_scene).filter(goes_on),
    }
}
