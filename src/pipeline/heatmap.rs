//! The search at every pixel, a tile at a time, so that its memory does not grow with the frame.

use super::engines::Order;
use super::{Tracker, Tracking};
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::base::named::named;
use crate::base::plane::length;
use crate::base::progress::Progress;
use crate::motion::{Intervals, peak_ratio};
use crate::search::gpu::{SELF_CHECK, Workload};
use crate::search::{Compiling, Grid, Matches, Request, Search, SearchSpec};
use crate::settings::{EngineKind, Execution};
use rayon::prelude::*;

const LABEL: &str = "heatmap";
/// Of a tile, when nobody is watching it fill in.
const LARGE_SIDE: usize = 1024;

named! {
    pub enum Measure {
        /// The lower of the legs' best scores
        Score = "score",
        /// The lower of the legs' best scores over their runners-up
        Ratio = "ratio",
        /// Pixels a frame, as the mean of the legs
        Displacement = "displacement",
    }
}

/// A rectangle of the frame. The value of the box that starts at (x, y) lies half a box on, rounded down.
#[derive(Debug, Clone)]
pub struct Heatmap {
    pub corner: [usize; 2],
    pub size: [usize; 2],
    /// NaN where there is none.
    pub values: Vec<f32>,
}

impl Measure {
    pub fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::Score => (
                "peak_score",
                "peak score of the box centred here, the lower of the legs'",
            ),
            Self::Ratio => ("peak_ratio", "peak score over the runner-up's, the lower of the legs'"),
            Self::Displacement => (
                "displacement",
                "pixels moved in the mean interval, the mean of the legs",
            ),
        }
    }

    /// `None` unless every leg has a peak.
    fn of(self, like: &Tracking, search: &Search, matches: &Matches, target: usize) -> Option<f32> {
        let (mut lowest, mut motion) = (f32::INFINITY, [0.0; 2]);
        for (leg, found) in matches.legs.iter().enumerate() {
            let best = found.best(target)?;
            match self {
                Self::Score => lowest = lowest.min(best.score),
                Self::Ratio => lowest = lowest.min(peak_ratio(found, target).unwrap_or(f32::INFINITY)),
                Self::Displacement => {
                    let within = like.settings.stages.choose.subpixel.offset(found.around(target));
                    let moved = search
                        .direction(leg)
                        .turn([0, 1].map(|axis| best.offset()[axis] + within[axis]));
                    let share = like.table.get::<Intervals>().to_mean[leg] / matches.legs.len() as f32;
                    motion = [0, 1].map(|axis| motion[axis] + share * moved[axis]);
                }
            }
        }
        Some(if self == Self::Displacement {
            length(motion)
        } else {
            lowest
        })
        .filter(|value| value.is_finite())
    }
}

impl Tracker {
    /// One tile, with a result's frames, boxes, mask and engine. Tiles of one `side` share their kernels.
    pub(crate) fn heatmap_tile(
        &mut self,
        like: &Tracking,
        measure: Measure,
        corner: [usize; 2],
        side: usize,
        compiling: Compiling,
        progress: &Progress,
    ) -> Result<Heatmap> {
        let (image, spec) = (
            like.scene.middle().size(),
            SearchSpec {
                step: 1,
                ..like.targets().spec
            },
        );
        let size = [0, 1].map(|axis| side.min(image[axis] - corner[axis]));
        let mut tile = Heatmap {
            corner,
            size,
            values: vec![f32::NAN; size[0] * size[1]],
        };
        let region = like
            .settings
            .stages
            .targets
            .region
            .map(|region| region.map(|pixels| pixels as usize));
        let [left, top, width, height] = region.unwrap_or([0, 0, image[0], image[1]]);
        let (half, start, extent) = (spec.target_box / 2, [left, top], [width, height]);
        let origin = [0, 1].map(|axis| corner[axis].saturating_sub(half).max(start[axis]));
        let [columns, rows] = [0, 1].map(|axis| {
            let past_last = (image[axis].min(start[axis] + extent[axis]) + 1).saturating_sub(spec.target_box);
            (corner[axis] + size[axis])
                .saturating_sub(half)
                .min(past_last)
                .saturating_sub(origin[axis])
        });
        if columns * rows == 0 {
            return Ok(tile);
        }
        let on = |grid: Grid| Search {
            spec,
            grid,
            ..like.search()
        };
        let [most_columns, most_rows] = image.map(|pixels| side.min(pixels + 1 - spec.target_box));
        let largest = on(Grid {
            origin: [0, 0],
            columns: most_columns,
            rows: most_rows,
            step: 1,
        });
        let search = on(Grid {
            origin,
            columns,
            rows,
            step: 1,
        });
        // Only the default schedule has running sums.
        let execution = Execution {
            engine: like.run.engine.unwrap_or(EngineKind::Auto),
            ..Execution::default()
        };
        let order = Order {
            execution: &execution,
            workload: Workload::of(&largest),
            compiling,
            progress,
        };
        let request = [Request {
            whole: &largest,
            parts: std::slice::from_ref(&search),
            label: Some(LABEL),
        }];
        let (matches, _) = self
            .engines
            .run(&order, SELF_CHECK, |engine| engine.search_all(&request))?;

        let [first_column, first_row] = [0, 1].map(|axis| origin[axis] + half - corner[axis]);
        let lines = tile.values.par_chunks_mut(size[0]).skip(first_row).take(rows);
        lines.enumerate().for_each(|(row, line)| {
            for (column, value) in line[first_column..][..columns].iter_mut().enumerate() {
                *value = measure
                    .of(like, &search, &matches[0], row * columns + column)
                    .unwrap_or(f32::NAN);
            }
        });
        Ok(tile)
    }

    /// Of the whole frame.
    pub(crate) fn heatmap(&mut self, like: &Tracking, measure: Measure, progress: &Progress) -> Result<Heatmap> {
        let size = like.scene.middle().size();
        drop(memory::claim((size_of::<f32>() * size[0] * size[1]) as u64, "the heatmap").map_err(Error::Frames)?);
        let mut values = vec![0.0; size[0] * size[1]];
        // Even tiles, none of them a sliver.
        let longest = size[0].max(size[1]);
        let side = longest.div_ceil(longest.div_ceil(LARGE_SIDE));
        let corners = tile_corners(size, side);
        progress.say("Matching at every pixel");
        for (n, &[left, top]) in corners.iter().enumerate() {
            let part = progress.share(n, corners.len());
            let tile = self.heatmap_tile(like, measure, [left, top], side, Compiling::Wait, &part)?;
            let lines = values[top * size[0]..]
                .par_chunks_mut(size[0])
                .zip(tile.values.par_chunks(tile.size[0]));
            lines.for_each(|(line, part)| line[left..][..part.len()].copy_from_slice(part));
        }
        Ok(Heatmap {
            corner: [0, 0],
            size,
            values,
        })
    }
}

pub fn tile_corners([width, height]: [usize; 2], side: usize) -> Vec<[usize; 2]> {
    let across = |top: usize| (0..width).step_by(side).map(move |left| [left, top]);
    (0..height).step_by(side).flat_map(across).collect()
}
