//! What the user is told of the pixels that are left out, and of what is taken off the rest.

use super::Screened;
use crate::base::statistics::three_figures;
use crate::image::blocks::Blocks;
use crate::image::dither;
use crate::image::raster::Rectangle;
use crate::image::stripes::Stripes;
use std::ops::Range;

const LOSSES_NAMED: usize = 3;

/// Lines, or parts of lines, that one frame has lost.
pub struct Loss {
    /// From 0.
    pub frame: usize,
    pub part: Rectangle,
}

impl Loss {
    fn name(&self) -> String {
        let named = |noun: &str, lines: &Range<usize>| match lines.len() {
            1 => format!("{noun} {}", lines.start),
            _ => format!("{noun}s {} to {}", lines.start, lines.end - 1),
        };
        let lines = match &self.part {
            [columns, rows] if columns.len() < rows.len() => named("column", columns),
            [_, rows] => named("row", rows),
        };
        format!("{lines} of frame {}", self.frame + 1)
    }
}

pub fn warnings(screened: &Screened) -> Vec<String> {
    let counted = |count: usize| {
        let mask = screened.left_out.as_ref().filter(|_| count > 0)?;
        Some(format!(
            "{count} pixels ({:.2} %)",
            100.0 * count as f64 / mask.pixels.len() as f64
        ))
    };
    let marks = counted(screened.marked - screened.lost).map(|pixels| {
        format!("{pixels} hold marks that do not move, such as drawn lines, text or dead rows, and are left out of the match")
    });
    let lost = counted(screened.lost).map(|pixels| {
        let places = listed(&screened.losses);
        format!("{pixels} are in lost or garbled lines, and are left out of their own frames, like marks that do not move: {places}")
    });
    let stripes = screened.stripes.iter().flat_map(Stripes::sizes).map(|(lines, size)| {
        format!(
            "the {lines} have offsets of about {} that do not move, as a detector's stripes do, and are matched without them",
            three_figures(size.into())
        )
    });
    let dither = screened.is_dithered.then(|| {
        let sigma = dither::SMOOTHING_SIGMA;
        format!("the frames are dithered, and are matched after smoothing by {sigma} px, since that grain does not move with the scene")
    });
    let blocks = screened.blocks.as_ref().map(|Blocks { size: [width, height], .. }| {
        format!("the frames are made of blocks of about {width} x {height} px, as when a picture is enlarged, and are matched after smoothing, since the blocks' edges do not move with the scene. Motion is no surer than at the scene's own size")
    });
    let is_empty =
        (screened.masked == Some(0)).then(|| "the mask covers no pixel of the frames, so it has no effect".into());
    marks
        .into_iter()
        .chain(lost)
        .chain(stripes)
        .chain(dither)
        .chain(blocks)
        .chain(is_empty)
        .collect()
}

fn listed(losses: &[Loss]) -> String {
    let names = Vec::from_iter(losses.iter().take(LOSSES_NAMED).map(Loss::name)).join(", ");
    match losses.len().saturating_sub(LOSSES_NAMED) {
        0 => names,
        others => format!("{names}, and {others} more"),
    }
}
