//! The CPU engine: shared cells, transforms or, at a step of one pixel, running sums, in blocks of targets spread over the cores.
//!
//! Everything under `with_simd` is inlined into it, so that it is compiled once for each instruction set.

mod block;
mod correlate;
mod cut;
mod doubling;
mod fourier;
pub(crate) mod lanes;
mod peaks;
mod sliding;
mod spectra;
mod windows;

use super::rounding::{self, TargetLeg};
use super::{Block, Grid, Matches, Search, SearchSpec, Timings};
use crate::base::error::Result;
use crate::base::progress::Progress;
use block::{BlockSearch, Found, Scratch};
use cut::Cut;
use fourier::{Fourier, Length};
use rayon::prelude::*;
use sliding::SlidingSearch;
use spectra::SpectraSearch;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

/// Wide enough that little is computed twice at the seams, narrow enough for a core's cache.
const BLOCK_PIXELS: usize = 384;

/// On one core with vectors of 16 floats: a multiply-add of a cut's cost, and a score by running sums.
const MULTIPLY_ADD_SECONDS: f64 = 0.03e-9;
pub const SLIDING_SECONDS: f64 = 0.5e-9;
/// Of finding the peaks, in multiply-adds at each offset.
const PEAK_COST: f64 = 20.0;
/// Cells round less, so transforms must be modelled at under this share of their cost.
const TRANSFORM_SHARE: f64 = 0.9;

/// Of its time.
pub const LABEL: &str = "cpu search";

/// This processor's widest instructions, and the floats in one of their vectors.
fn instructions() -> (&'static str, usize) {
    match pulp::Arch::new() {
        #[cfg(target_arch = "x86_64")]
        pulp::Arch::V4(_) => ("AVX-512", 16),
        #[cfg(target_arch = "x86_64")]
        pulp::Arch::V3(_) => ("AVX2", 8),
        #[cfg(target_arch = "aarch64")]
        pulp::Arch::Neon(_) => ("NEON", 4),
        _ => ("scalar", 1),
    }
}

pub fn description() -> String {
    format!("CPU, {} threads, {}", rayon::current_num_threads(), instructions().0)
}

pub fn lanes() -> usize {
    instructions().1
}

/// How sums of products are formed.
pub enum Method {
    Sliding,
    Cells(Cut),
    Spectra(Fourier),
}

impl Method {
    pub fn fastest(search: &Search) -> Self {
        let (spec, grid) = (&search.spec, &search.grid);
        if spec.step == 1 {
            return Self::Sliding;
        }
        let cut = Cut::cheapest(spec, grid);
        match spectra::cost(spec, search.others.len()) < TRANSFORM_SHARE * cut.cost(spec, grid) {
            true => Self::spectra(search),
            false => Self::Cells(cut),
        }
    }

    pub fn cells(search: &Search) -> Self {
        Self::Cells(Cut::cheapest(&search.spec, &search.grid))
    }

    pub fn spectra(search: &Search) -> Self {
        Self::Spectra(Fourier::new(&Length::holding(search.spec.searched_side())))
    }

    /// The most targets across and down in a block.
    fn block_size(&self, spec: &SearchSpec) -> [usize; 2] {
        match self {
            Self::Sliding => sliding::block_size(spec),
            Self::Cells(cut) => cut.block_size(spec),
            Self::Spectra(_) => [(BLOCK_PIXELS / spec.step).max(1); 2],
        }
    }
}

/// A model of the search's time on such a core.
pub fn core_seconds(search: &Search) -> f64 {
    let (spec, grid) = (&search.spec, &search.grid);
    let of_score = match Method::fastest(search) {
        Method::Sliding => SLIDING_SECONDS,
        Method::Cells(cut) => MULTIPLY_ADD_SECONDS * (cut.cost(spec, grid) + PEAK_COST),
        Method::Spectra(_) => MULTIPLY_ADD_SECONDS * (spectra::cost(spec, search.others.len()) + PEAK_COST),
    };
    of_score
        * (search.others.len() * grid.count() * spec.span() * spec.span().next_multiple_of(lanes::MAX_LANES)) as f64
}

pub fn run(search: &Search, progress: &Progress) -> Result<(Matches, Timings)> {
    run_with(pulp::Arch::new(), &Method::fastest(search), search, progress)
}

pub fn run_with(
    instructions: pulp::Arch,
    method: &Method,
    search: &Search,
    progress: &Progress,
) -> Result<(Matches, Timings)> {
    let started = Instant::now();
    let blocks = blocks(&search.grid, method.block_size(&search.spec));
    let gathered = Mutex::new((Matches::blank(search), Vec::new()));
    let next = AtomicUsize::new(0);
    // One task a thread, so that each allocates its scratch once.
    (0..rayon::current_num_threads()).into_par_iter().try_for_each(|_| {
        let (mut scratch, mut sliding_scratch) = (Scratch::default(), sliding::Scratch::default());
        let mut spectra_scratch = spectra::Scratch::default();
        loop {
            let taken = next.fetch_add(1, Ordering::Relaxed);
            let Some(&block) = blocks.get(taken) else { return Ok(()) };
            progress.advance(taken, blocks.len())?;
            let found = match method {
                Method::Spectra(fourier) => instructions.dispatch(SpectraSearch {
                    search,
                    fourier,
                    block,
                    scratch: &mut spectra_scratch,
                    progress,
                }),
                Method::Sliding => instructions.dispatch(SlidingSearch {
                    search,
                    block,
                    scratch: &mut sliding_scratch,
                    progress,
                }),
                Method::Cells(cut) => instructions.dispatch(BlockSearch {
                    search,
                    cut,
                    block,
                    scratch: &mut scratch,
                    progress,
                }),
            }?;
            let (matches, doubtful) = &mut *gathered.lock().expect("no thread panics while gathering");
            gather(search, &block, found, matches, doubtful);
        }
    })?;
    let (mut matches, doubtful) = gathered.into_inner().expect("no thread panics while gathering");
    let mut timings = Timings::default();
    timings.add_host_search(LABEL, started);
    rounding::recheck(search, doubtful, &mut matches, &mut timings, progress)?;
    Ok((matches, timings))
}

fn gather(search: &Search, block: &Block, found: Found, matches: &mut Matches, doubtful: &mut Vec<TargetLeg>) {
    let (grid, count) = (search.grid, found.textures.len());
    for (nth, texture) in found.textures.into_iter().enumerate() {
        matches.textures[grid.target_in(block, nth)] = texture;
    }
    for (n, (result, is_doubtful)) in found.legs.into_iter().enumerate() {
        let (target, leg) = (grid.target_in(block, n % count), n / count);
        matches.legs[leg].set(target, result);
        if is_doubtful {
            doubtful.push(TargetLeg { target, leg });
        }
    }
}

fn blocks(grid: &Grid, [widest, side]: [usize; 2]) -> Vec<Block> {
    let across = grid.columns.div_ceil(widest);
    // A small image is cut finer, to give every thread work.
    let down = grid
        .rows
        .div_ceil(side)
        .max(rayon::current_num_threads().div_ceil(across))
        .min(grid.rows);
    let cut = |count: usize, parts: usize, part: usize| {
        let first = count * part / parts;
        (first, count * (part + 1) / parts - first)
    };
    let block = |n: usize| {
        let ((column, columns), (row, rows)) =
            (cut(grid.columns, across, n % across), cut(grid.rows, down, n / across));
        Block {
            column,
            row,
            columns,
            rows,
        }
    };
    (0..across * down).map(block).collect()
}
