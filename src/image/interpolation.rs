//! Frames that were enlarged or reprojected smoothly, by interpolating between the pixels of a coarser grid.
//!
//! That grid does not move with the scene, and locks a match as blocks do. Whatever the interpolation, it echoes every
//! wave of the scene at the grid's own frequency less the wave's. So the phases of all the pairs of waves that add up to
//! that frequency agree, as those of no others do.

use super::bends::Bends;
use super::compression::SIDE as JPEG_SIDE;
use super::raster::Raster;
use super::spectrum::{Square, phase_of};
use crate::base::plane::length;
use rustfft::num_complex::Complex32;
use std::ops::RangeInclusive;

/// How many times frames can be found to be enlarged. Under twice, a match that locks is still within a pixel.
const TIMES: RangeInclusive<f32> = 1.85..=10.5;
/// The waves that are paired run along an axis, to within this slope and these cycles a pixel. Others hold more noise.
const WAVES_SLOPE: f32 = 1.3;
const WAVES_ASIDE: RangeInclusive<f32> = 0.04..=0.25;
const SLOWEST_WAVE: f32 = 0.02;

/// The share of the pairs that must agree, at least and for each time. Rounding to bytes leaves little more, and
/// very smooth frames that were resampled at about their own size give nearly as much.
const LEAST_AGREEMENT: f32 = 0.12;
const AGREEMENT_A_TIME: f32 = 0.035;
/// Of a grid that shows along only one axis.
const LONE_AGREEMENT: f32 = 0.4;
/// A peak is so many times any other between these distances from it. A line, a graticule or a few bold features give many.
const ISOLATION: f32 = 1.6;
const ROUND_A_PEAK: RangeInclusive<isize> = 5..=13;
/// The grid's is the slowest with this share of the best agreement, since the others are its harmonics.
const FUNDAMENTAL_SHARE: f32 = 0.5;
/// Frequencies are the same to within so many cycles a side.
const SAME_CYCLES: f32 = 2.5;
/// The two frames' sums differ by under this share of their total, if the grid stays put.
const MOST_APART: f32 = 0.25;

/// The motion is found from waves under this share of the grid's frequency, which do not lock.
const FREE_WAVES: f32 = 0.35;
/// A motion is of whole cells of the grid to within this share of one, but no fewer or more pixels than these.
const WHOLE_CELLS: f32 = 0.1;
const WHOLE_CELLS_PX: [f32; 2] = [0.3, 0.5];
/// A scene that is at rest by less than this correlation also holds something that moves.
const ALL_AT_REST: f32 = 0.75;

/// How many times along the rows and down the columns, to the nearest whole number. One of the two may be 1.
pub fn enlargement(pair: [&Raster; 2], are_jpegs: bool) -> Option<[usize; 2]> {
    let bends = Bends::where_most_changes(pair)?;
    let change = bends.spectrum_of_change();
    let found = |is_down: bool| Grid::in_spectrum(&change, is_down).filter(|grid| !(are_jpegs && grid.is_a_jpegs()));
    let grids = Vec::from_iter([false, true].into_iter().filter_map(found));
    if grids.is_empty() {
        return None;
    }
    let spectra = bends.spectra_of_what_moves()?;
    let grids = Vec::from_iter(grids.into_iter().filter(|grid| grid.stays_put(&spectra)));
    let is_plain = grids.len() == 2 || grids.first()?.agreement > LONE_AGREEMENT;
    let times = |is_down: bool| {
        let grid = grids.iter().find(|grid| grid.is_down == is_down);
        grid.map_or(1, |grid| grid.times().round() as usize)
    };
    (is_plain && !moves_by_whole_cells(&spectra, &grids)).then(|| [false, true].map(times))
}

/// One set of a grid's lines: those that follow each other more nearly along the rows, or down the columns.
#[derive(Clone, Copy)]
struct Grid {
    is_down: bool,
    side: usize,
    /// A side of the square, along that axis and aside from it.
    cycles: [isize; 2],
    agreement: f32,
}

impl Grid {
    fn in_spectrum(spectrum: &Square, is_down: bool) -> Option<Self> {
        let (side, waves) = (spectrum.side, Waves::of(spectrum.side));
        let sums = waves.sums_of_pairs(spectrum, is_down);
        let pairs = Vec::from_iter((0..side as isize).map(|along| waves.pairs([along, 0])));
        // Against what chance gives.
        let height = |cycles: [isize; 2]| sums.at(cycles).norm_sqr() / pairs[cycles[0].unsigned_abs()].max(1.0);
        let is_isolated = |&[along, aside]: &[isize; 2]| {
            let (own, reach) = (height([along, aside]), -ROUND_A_PEAK.end()..=*ROUND_A_PEAK.end());
            let is_over = |[x, y]: [isize; 2]| {
                let is_round = ROUND_A_PEAK.contains(&x.abs().max(y.abs()));
                own >= height([along + x, aside + y]) * if is_round { ISOLATION.powi(2) } else { 1.0 }
            };
            own > 0.0 && reach.clone().all(|y| reach.clone().all(|x| is_over([x, y])))
        };
        let alongs = 1..=(side as f32 / TIMES.start()) as isize;
        let frequencies = alongs.flat_map(|along| {
            let aside = along.min(side as isize / 2 - 1);
            (-aside..=aside).map(move |aside| [along, aside])
        });
        let grid = |cycles: [isize; 2]| Self {
            is_down,
            side,
            cycles,
            agreement: sums.at(cycles).norm() / waves.pairs(cycles).max(1.0),
        };
        let is_clear = |grid: &Self| {
            TIMES.contains(&grid.times()) && grid.agreement > LEAST_AGREEMENT.max(AGREEMENT_A_TIME * grid.times())
        };
        Self::fundamental_of(frequencies.filter(is_isolated).map(grid).filter(is_clear).collect())
    }

    /// `None` if the others in its direction are not its harmonics, as those of a JPEG or a close graticule are not.
    fn fundamental_of(mut peaks: Vec<Self>) -> Option<Self> {
        let best = peaks.iter().map(|peak| peak.agreement).reduce(f32::max)?;
        peaks.retain(|peak| peak.agreement > FUNDAMENTAL_SHARE * best);
        let slowest = *peaks.iter().max_by(|a, b| a.times().total_cmp(&b.times()))?;
        let is_foreign = |peak: &Self| {
            let multiple = peak.cycles[0] as f32 / slowest.cycles[0] as f32;
            let is_near = |axis: usize, multiple: f32| {
                (peak.cycles[axis] as f32 - multiple * slowest.cycles[axis] as f32).abs() < SAME_CYCLES + multiple / 2.0
            };
            is_near(1, multiple) && !is_near(0, multiple.round())
        };
        (!peaks.iter().any(is_foreign)).then_some(slowest)
    }

    /// In cycles a pixel, along the rows and down the columns.
    fn frequency(&self) -> [f32; 2] {
        turned(self.cycles, self.is_down).map(|cycles| cycles as f32 / self.side as f32)
    }

    fn times(&self) -> f32 {
        length(self.frequency()).recip()
    }

    fn is_a_jpegs(&self) -> bool {
        self.cycles[1] == 0 && self.cycles[0].unsigned_abs().is_multiple_of(self.side / JPEG_SIDE)
    }

    fn stays_put(&self, spectra: &[Square; 2]) -> bool {
        let (waves, [along, aside]) = (Waves::of(self.side), self.cycles);
        let sum = |spectrum: &Square| {
            let wave = |cycles| spectrum.at(turned(cycles, self.is_down));
            let pairs = waves.all().map(|[x, y]| [[x, y], [along - x, aside - y]]);
            let held = pairs.filter(|&[_, other]| waves.holds(other));
            held.map(|[own, other]| phase_of(wave(own)) * phase_of(wave(other)))
                .sum::<Complex32>()
        };
        let [first, second] = spectra.each_ref().map(sum);
        (first - second).norm() < MOST_APART * (first + second).norm()
    }
}

fn turned([along, aside]: [isize; 2], is_down: bool) -> [isize; 2] {
    if is_down { [aside, along] } else { [along, aside] }
}

/// The waves that are paired: for each number of cycles along an axis, how many they may have aside from it.
///
/// They all run forwards, so that a grid finer than two pixels does not pass for a coarse one.
struct Waves(Vec<Option<isize>>);

impl Waves {
    fn of(side: usize) -> Self {
        let aside = |along: usize| {
            let frequency = along as f32 / side as f32;
            let most = (WAVES_ASIDE.start() + WAVES_SLOPE * frequency).min(*WAVES_ASIDE.end());
            (frequency > SLOWEST_WAVE).then_some((most * side as f32) as isize)
        };
        Self((0..side / 2).map(aside).collect())
    }

    fn most_aside(&self, along: isize) -> Option<isize> {
        *self.0.get(usize::try_from(along).ok()?)?
    }

    fn holds(&self, [along, aside]: [isize; 2]) -> bool {
        self.most_aside(along).is_some_and(|most| aside.abs() <= most)
    }

    fn all(&self) -> impl Iterator<Item = [isize; 2]> {
        let reaches = (0..).zip(&self.0).filter_map(|(along, &most)| Some((along, most?)));
        reaches.flat_map(|(along, most)| (-most..=most).map(move |aside| [along, aside]))
    }

    fn sums_of_pairs(&self, spectrum: &Square, is_down: bool) -> Square {
        let is_held = |cycles| self.holds(cycles);
        Square::phases(spectrum.side, is_held, |cycles| spectrum.at(turned(cycles, is_down))).sums_of_pairs()
    }

    /// How many add up to a frequency.
    fn pairs(&self, [along, aside]: [isize; 2]) -> f32 {
        let with = |first: isize| {
            let (own, other) = (self.most_aside(first)?, self.most_aside(along - first)?);
            Some((own.min(aside + other) - (-own).max(aside - other) + 1).max(0))
        };
        (0..along).filter_map(with).sum::<isize>() as f32
    }
}

/// Then a grid that moves with the scene seems to stay put, and a match that locks to one that does stay is right.
fn moves_by_whole_cells(spectra: &[Square; 2], grids: &[Grid]) -> bool {
    let cell = grids.iter().map(Grid::times).fold(1.0, f32::max);
    let [across, down] = main_motion(spectra, cell);
    grids.iter().all(|grid| {
        let cells = grid.frequency()[0] * across + grid.frequency()[1] * down;
        let [least, most] = WHOLE_CELLS_PX.map(|pixels| pixels / grid.times());
        (cells - cells.round()).abs() < WHOLE_CELLS.clamp(least, most)
    })
}

/// By the correlation of the phases of the waves that a grid with such a `cell` does not lock.
fn main_motion([first, second]: &[Square; 2], cell: f32) -> [f32; 2] {
    let fastest = FREE_WAVES * first.side as f32 / cell;
    let is_free = |cycles: [isize; 2]| length(cycles.map(|cycles| cycles as f32)) < fastest;
    let sums = Square::phases(first.side, is_free, |at| second.at(at) * first.at(at).conj()).picture();
    let correlation = |offset: [isize; 2]| sums.at(offset).re / (std::f32::consts::PI * fastest * fastest);
    let reach = first.side as isize / 2 - 1;
    let motion = peak_of(correlation, reach);
    if length(motion) < WHOLE_CELLS * cell && correlation([0, 0]) < ALL_AT_REST {
        // Ground correlates alike at opposite offsets.
        return peak_of(|[x, y]| correlation([x, y]) - correlation([-x, -y]), reach);
    }
    motion
}

/// Between pixels, by a parabola along each axis.
fn peak_of(height: impl Fn([isize; 2]) -> f32, reach: isize) -> [f32; 2] {
    let offsets = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| [x, y]));
    let heights = offsets.map(|offset| (offset, height(offset)));
    let ([x, y], _) = heights.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    let shift = |[across, down]: [isize; 2]| {
        let [before, own, after] = [-1, 0, 1].map(|step| height([x + step * across, y + step * down]));
        0.5 * (before - after) / (before + after - 2.0 * own)
    };
    [x as f32 + shift([1, 0]), y as f32 + shift([0, 1])]
}
