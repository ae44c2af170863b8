//! Scores again the legs that touch missing pixels, over the pixels that both boxes have. [`reference`] defines it.
//!
//! The plain search shares sums between boxes and offsets, which gaps forbid. So it runs first, at its own speed, and
//! only the legs near a gap come here. Each offset takes six sums (Padfield, 2012), about a level near the boxes' own.

mod cpu;
pub mod gpu;
mod self_check;

use super::rounding::{self, TargetLeg};
use super::{Account, Backend, Match, Matches, Search, Texture, Timings, reference};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::image::conditioning::Conditioning;
use crate::image::raster::Raster;
use rayon::prelude::*;
use std::time::Instant;

pub const LABEL: &str = "masked";

/// Over a box's side, how many times its centred sum of squares the uncentred one may be. Rounding grows with both,
/// and past this the offset is summed again about its own mean.
const MAX_CANCELLATION: f32 = 4000.0;
const TARGETS_AT_ONCE: usize = 256;
const TARGETS_SAMPLED: usize = 200;
/// For each pixel and offset, on one core with vectors of 16 floats.
const PIXEL_SECONDS: f64 = 0.1e-9;

/// One leg of one target, as `shaders/match/masked/prelude.wgsl` reads it.
#[repr(C)]
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Task {
    /// The first pixels of the target, and of the candidate at the surface's first offset.
    own: [i32; 2],
    searched: [i32; 2],
    /// The part of the surface whose candidates lie in the frame.
    first: [u32; 2],
    end: [u32; 2],
    /// Typical of the target and of its candidates, in conditioned units.
    levels: [f32; 2],
}

/// Tasks in one pair of frames, with boxes of one size.
struct Problem<'a> {
    /// Of which only the frames and the sizes count.
    search: &'a Search<'a>,
    leg: usize,
    tasks: &'a [Task],
}

impl Problem<'_> {
    fn frames(&self) -> [&Raster; 2] {
        [self.search.middle, self.search.others[self.leg]]
    }

    fn max_cancellation(&self) -> f32 {
        MAX_CANCELLATION / self.search.spec.target_box as f32
    }
}

/// A model of what the gaps add to the CPU engine's time, from a sample of the targets.
pub fn core_seconds(search: &Search) -> f64 {
    if !search.is_masked() {
        return 0.0;
    }
    let stride = (search.grid.count() / TARGETS_SAMPLED) | 1;
    let is_scored_again = |&target: &usize| {
        task(search, TargetLeg { target, leg: 0 }).is_some()
            && matches!(reference::texture(search, target), Texture::Contrast(_))
    };
    let targets = stride * (0..search.grid.count()).step_by(stride).filter(is_scored_again).count();
    PIXEL_SECONDS * (targets * search.others.len() * search.spec.area() * search.spec.offsets()) as f64
}

/// Mends the plain search's matches of some parts of one search.
pub fn rescore(
    backend: &mut Backend,
    parts: &[Search],
    matches: &mut [Matches],
    timings: &mut Timings,
    progress: &Progress,
) -> Result<()> {
    let Some(search) = parts
        .first()
        .filter(|search| search.is_masked() && !matches!(backend, Backend::Reference))
    else {
        return Ok(());
    };
    parts
        .par_iter()
        .zip(&mut *matches)
        .for_each(|(part, matches)| mend_textures(part, matches));
    for leg in 0..search.others.len() {
        let of_part = |(nth, (part, matches)): (usize, (&Search, &Matches))| {
            let targets = (0..part.grid.count()).into_par_iter().with_min_len(TARGETS_AT_ONCE);
            let textured = targets.filter(|&target| matches!(matches.textures[target], Texture::Contrast(_)));
            textured
                .filter_map(|target| Some(((nth, target), task(part, TargetLeg { target, leg })?)))
                .collect::<Vec<_>>()
        };
        let (places, tasks): (Vec<_>, Vec<_>) = parts
            .par_iter()
            .zip(&*matches)
            .enumerate()
            .flat_map_iter(of_part)
            .unzip();
        if tasks.is_empty() {
            continue;
        }
        let found = solve(
            backend,
            &Problem {
                search,
                leg,
                tasks: &tasks,
            },
            timings,
            progress,
        )?;
        for ((part, target), found) in places.into_iter().zip(found) {
            matches[part].legs[leg].set(target, found);
        }
    }
    Ok(())
}

fn solve(
    backend: &mut Backend,
    problem: &Problem,
    timings: &mut Timings,
    progress: &Progress,
) -> Result<Vec<Option<Match>>> {
    if let Backend::Gpu(device, schedule) = backend {
        device.require(self_check::SELF_CHECK)?;
        let (found, spent) = gpu::solve(device, problem, schedule, progress)?;
        timings.add_gpu(Account::Search, &spent);
        return Ok(found);
    }
    let (started, found) = (Instant::now(), cpu::solve(problem, progress));
    timings.add_host_search(LABEL, started);
    found
}

/// A target with a gap may have enough pixels left.
fn mend_textures(search: &Search, matches: &mut Matches) {
    let Some(gaps) = search.middle.gaps() else { return };
    let (spare, last) = (
        search.spec.area() - search.least_valid(),
        search.spec.target_box as isize - 1,
    );
    matches
        .textures
        .par_iter_mut()
        .with_min_len(TARGETS_AT_ONCE)
        .enumerate()
        .for_each(|(target, texture)| {
            let corner = search.grid.start(target).map(|at| at as isize);
            if *texture == Texture::Missing
                && !search.is_near_limb(corner)
                && gaps.at_least(corner, corner.map(|at| at + last)) <= spare
            {
                *texture = reference::texture(search, target);
            }
        });
}

/// `None` if the plain search's answer stands.
fn task(search: &Search, at: TargetLeg) -> Option<Task> {
    let (spec, other) = (search.spec, search.others[at.leg]);
    let (own, searched) = search.corners(at.target, at.leg);
    let may_have_gap = |frame: &Raster, corner: [isize; 2], side: usize| {
        frame
            .gaps()
            .is_some_and(|gaps| gaps.at_most(corner, corner.map(|at| at + side as isize - 1)) > 0)
    };
    let is_near_gap =
        may_have_gap(search.middle, own, spec.target_box) || may_have_gap(other, searched, spec.searched_side());
    // The reference has already scored those with an outlier.
    if !is_near_gap || search.is_near_limb(own) || rounding::touches_outlier(search, at) {
        return None;
    }
    let last_corner = [other.width(), other.height()].map(|size| (size - spec.target_box) as isize);
    let place = |corner: isize, axis: usize| (corner - searched[axis]).clamp(0, spec.span() as isize) as u32;
    Some(Task {
        own: own.map(|at| at as i32),
        searched: searched.map(|at| at as i32),
        first: [0, 1].map(|axis| place(0, axis)),
        end: [0, 1].map(|axis| place(last_corner[axis] + 1, axis)),
        levels: [
            level_of(search.middle, own, spec.target_box),
            level_of(other, searched, spec.searched_side()),
        ],
    })
}

/// The median of a few pixels. In a mostly flat square that is the flat value, whose sums are then exactly zero.
fn level_of(frame: &Raster, [left, top]: [isize; 2], side: usize) -> f32 {
    let along = |nth: usize| ((2 * nth + 1) * side / 6) as isize;
    let mut nine: [f32; 9] = std::array::from_fn(|n| frame.at(left + along(n % 3), top + along(n / 3)));
    nine.sort_unstable_by(|a, b| a.is_nan().cmp(&b.is_nan()).then(a.total_cmp(b)));
    let (valid, conditioning) = (
        nine.iter().filter(|value| !value.is_nan()).count(),
        Conditioning::of(frame),
    );
    if valid == 0 {
        0.0
    } else {
        (nine[valid / 2] - conditioning.level) * conditioning.scale
    }
}
