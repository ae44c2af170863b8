//! The dense field of a result. It is made when first asked for, so that it never delays the vectors.

use super::engines::Order;
use super::{Tracker, Tracking};
use crate::base::clock::milliseconds_since;
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::base::progress::Progress;
use crate::image::lattice::Lattice;
use crate::motion::field::{self, DenseField, Problem, Seed};
use crate::motion::{Intervals, matched_frames};
use crate::search::gpu::Workload;
use crate::search::{Compiling, Engine, Timings};
use crate::settings::{EngineKind, Execution};
use crate::stage::Inputs;
use rayon::prelude::*;
use std::sync::Arc;
use std::time::Instant;

/// At the peak of the work on the processor, in float32.
const BYTES_PER_PIXEL: usize = 36;

/// Of the cells that note where a verified match lies, in pixels.
const VERIFIED_CELL: usize = 4;
/// Unrelated frames seldom reach this confidence, so a pixel that does needs no match to vouch for it.
const SELF_EVIDENT: f32 = 0.3;

#[derive(Debug)]
pub struct Dense {
    pub field: DenseField,
    /// Above zero within the box of an accepted target.
    verified: Lattice<f32, 1>,
    pub is_from_gpu: bool,
    pub timings: Timings,
    /// On the wall clock, without compiling.
    pub ms: f64,
    pub warnings: Vec<String>,
}

impl Dense {
    /// Whether the motion at a position is only that of its surroundings, and was not measured there.
    pub fn is_filled(&self, position: [f32; 2]) -> bool {
        let is_verified = self.verified.at_pixel(position, VERIFIED_CELL)[0] > 0.5;
        self.field.confidence_at(position) <= if is_verified { 0.0 } else { SELF_EVIDENT }
    }
}

fn verified_cells(tracking: &Tracking) -> Lattice<f32, 1> {
    let (rows, cells) = (
        tracking.rows(),
        tracking.scene.middle().size().map(|side| side.div_ceil(VERIFIED_CELL)),
    );
    let (grid, side, mut verified) = (
        rows.targets.lattice,
        rows.targets.spec.target_box,
        Lattice::zeros(cells),
    );
    let spanned = |start: usize| start / VERIFIED_CELL..(start + side).div_ceil(VERIFIED_CELL);
    verified
        .cells
        .par_chunks_mut(cells[0])
        .enumerate()
        .for_each(|(y, line)| {
            for row in (0..grid.rows).filter(|row| spanned(grid.origin[1] + row * grid.step).contains(&y)) {
                let is_accepted = |column: &usize| {
                    rows.targets
                        .in_cell(row * grid.columns + column)
                        .is_some_and(|target| rows.is_ok(target))
                };
                (0..grid.columns)
                    .filter(is_accepted)
                    .for_each(|column| line[spanned(grid.origin[0] + column * grid.step)].fill([1.0]));
            }
        });
    verified
}

impl Tracker {
    pub(crate) fn field(&mut self, tracking: &Tracking, progress: &Progress) -> Result<Arc<Dense>> {
        if let Some(made) = tracking.dense.get() {
            return Ok(made.clone());
        }
        let ([width, height], rows) = (tracking.scene.middle().size(), tracking.rows());
        drop(memory::claim((BYTES_PER_PIXEL * width * height) as u64, "the dense field").map_err(Error::Frames)?);
        let execution = Execution {
            engine: tracking.run.engine.unwrap_or(EngineKind::Auto),
            ..Execution::default()
        };
        let order = Order {
            execution: &execution,
            workload: Workload::of(&tracking.search()),
            compiling: Compiling::Wait,
            progress,
        };
        let solve = |engine: &mut Engine| {
            let started = Instant::now();
            let seed = |target: usize| {
                let motion = rows.displacement(target).filter(|_| rows.is_ok(target))?;
                Some(Seed {
                    position: rows.position(target).map(|at| at as f32),
                    motion,
                })
            };
            let seeds: Vec<Seed> = (0..rows.count()).filter_map(seed).collect();
            let intervals: &Intervals = tracking.table.get();
            let relative: Vec<f32> = (0..rows.legs.count).map(|leg| intervals.relative(leg)).collect();
            let frames = matched_frames(&Inputs::new(&tracking.scene, &tracking.table));
            let solved = field::solve(engine, &Problem::new(&frames, &relative, &seeds))?;
            Ok((solved, seeds.len(), milliseconds_since(started)))
        };
        let (((field, is_from_gpu), seeds, ms), report) = self.engines.run(&order, field::SELF_CHECK, solve)?;
        let unfounded = "no match was verified, so the dense field starts from rest and may mean nothing";
        let made = Dense {
            field,
            verified: verified_cells(tracking),
            is_from_gpu,
            ms: ms - report.timings.compile_ms,
            timings: report.timings,
            warnings: report
                .warnings
                .into_iter()
                .chain((seeds == 0).then(|| unfounded.into()))
                .collect(),
        };
        Ok(tracking.dense.get_or_init(|| made.into()).clone())
    }
}

impl Tracking {
    /// Whether the dense field is given at a pixel: it is present, not masked, and in the region. A mark is bridged.
    pub(crate) fn field_covers(&self) -> impl Fn([usize; 2]) -> bool + Sync {
        let (middle, mask) = (&self.scene.middle().raster, self.screened().users_mask.as_ref());
        let region = self
            .settings
            .stages
            .targets
            .region
            .unwrap_or([0, 0, u32::MAX, u32::MAX]);
        let ([left, top, width, height], has_gaps) = (region.map(|pixels| pixels as usize), middle.gaps().is_some());
        move |[x, y]| {
            x.wrapping_sub(left) < width
                && y.wrapping_sub(top) < height
                && (if has_gaps {
                    !middle.at(x as isize, y as isize).is_nan()
                } else {
                    x < middle.width() && y < middle.height()
                })
                && !mask.is_some_and(|mask| mask.pixels[y * middle.width() + x])
        }
    }
}
