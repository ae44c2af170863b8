//! The paint of a colour bar, or of a border: flat pixels that never change, beside a straight edge.
//!
//! A wall has a sensor's noise, and simulated ground has texture.

use super::Frames;
use crate::image::lines::{Lines, Strip};
use std::ops::Range;

/// This share of the pixels so far to one side of the edge are paint. Those nearer share a JPEG's block with the scene.
const PAINTED_SHARE: f32 = 0.9;
const DEPTH: usize = 8;
/// Paint is flat to within this share of the spread, since a JPEG rounds its colours.
const FLAT_SHARE: f32 = 0.04;
const WIDEST: usize = 64;

/// The lines that are painted, to one side of an edge that lies `after` a line.
pub fn beside(frames: &Frames, lines: &Lines, after: usize, stretch: &Range<usize>) -> Option<Strip> {
    let is_painted = |&line: &usize| is_painted(frames, lines, line, stretch);
    let inner = 1..lines.size()[0] - 1;
    let before = (inner.start.max(after.saturating_sub(WIDEST))..(after + 1).saturating_sub(DEPTH)).rev();
    let beyond = after + 1 + DEPTH..inner.end.min(after + WIDEST);
    let painted = match before.take_while(is_painted).last() {
        Some(first) => first..after + 1,
        None => after + 1..beyond.take_while(is_painted).last()? + 1,
    };
    Some(Strip {
        lines: painted,
        stretch: stretch.clone(),
    })
}

fn is_painted(frames: &Frames, lines: &Lines, line: usize, stretch: &Range<usize>) -> bool {
    let is_flat = |places: [[usize; 2]; 3]| {
        let values = places.map(|[line, along]| frames.fixed_value(lines.pixel(line, along)));
        let differ = |[a, b]: [usize; 2]| Some((values[a]? - values[b]?).abs() > FLAT_SHARE * frames.spread);
        [[0, 1], [1, 2], [0, 2]]
            .into_iter()
            .all(|pair| differ(pair) == Some(false))
    };
    // A colour bar is flat only one way.
    let is_paint = |&along: &usize| {
        is_flat([0, 1, 2].map(|far| [line - 1 + far, along])) || is_flat([0, 1, 2].map(|far| [line, along + far]))
    };
    stretch.clone().filter(is_paint).count() as f32 > PAINTED_SHARE * stretch.len() as f32
}
