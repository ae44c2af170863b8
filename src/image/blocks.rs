//! Frames made of blocks, as when they were enlarged or reprojected by repeating their pixels, or by [`interpolation`].
//!
//! The blocks' edges do not move with the scene, and lock a match to whole blocks. Smoothing gives the scene back.

use super::lines::Lines;
use super::raster::Raster;
use super::tiling::Tiling;
use super::{filters, interpolation, jpeg_blocks};

/// Of a block's side. It matches as well as interpolating between the blocks does.
const SIGMA_SHARE: f64 = 0.5;
const WIDEST: usize = 16;

/// Places for a first look, and to measure the side.
const PLACES_SAMPLED: [usize; 2] = [2000, 50_000];
/// Steps that two frames have in one place, against those that they have a pixel apart. Other frames give about 1.
const ALIGNED: f32 = 1.8;
const LEAST_STEPS: usize = 100;
/// The side is the distance within which this share of the steps has met the next.
const MET_SHARE: f32 = 0.6;

pub struct Blocks {
    /// About how wide and high they are, in pixels. One of the two may be 1.
    pub size: [usize; 2],
    /// If they are upright and exact, so that each is known.
    pub tiling: Option<Tiling>,
}

impl Blocks {
    /// Those whose edges are steps.
    pub fn of(pair: [&Raster; 2], are_jpegs: bool) -> Option<Self> {
        let [columns, rows] = [true, false].map(|are_columns| pair.map(|frame| Lines { frame, are_columns }));
        let size = [columns, rows].map(side_by_equal_pixels);
        if size != [1; 2] {
            // Among a few levels, many blocks are equal to the next, and so seem wider.
            let (tiling, surer_size) = Tiling::of(pair).unzip();
            let size = surer_size.unwrap_or(size);
            return Some(Self { size, tiling });
        }
        // Any other file keeps its blocks exact.
        let size = are_jpegs.then(|| jpeg_blocks::size_of(columns, rows))??;
        Some(Self { size, tiling: None })
    }

    /// Those whose edges are only bends. They hide no marks, and marks would hide them.
    pub fn blended(unmarked: [&Raster; 2], are_jpegs: bool) -> Option<Self> {
        interpolation::enlargement(unmarked, are_jpegs).map(|size| Self { size, tiling: None })
    }

    pub fn taken_from(&self, frame: &Raster) -> Raster {
        let sigma = |side: usize| if side > 1 { SIGMA_SHARE * side as f64 } else { 0.0 };
        filters::smooth_by(frame, self.size.map(sigma))
    }
}

/// The blocks may slant, but their pixels must be exactly equal.
fn side_by_equal_pixels([first, second]: [Lines; 2]) -> usize {
    let [count, length] = first.size();
    let changes = |line: usize, along: usize| (first.at(line, along) - second.at(line, along)).abs() > 0.0;
    let steps =
        |lines: &Lines, line: usize, along: usize| (lines.at(line, along) - lines.at(line + 1, along)).abs() > 0.0;
    // Marks and still ground have none. To ask that the pixel between changes too would favour steps that are aligned.
    let has_a_say = |line: usize, along: usize| {
        let is_thin_mark = || !changes(line + 1, along) && steps(&first, line, along) && steps(&first, line + 1, along);
        changes(line, along) && changes(line + 2, along) && !is_thin_mark()
    };
    let places = |sampled: usize| {
        let all = count.saturating_sub(WIDEST + 2) * length;
        let indices = (0..all).step_by((all / sampled) | 1);
        let places = indices.map(|index| (index / length, index % length));
        places.filter(|&(line, along)| has_a_say(line, along))
    };
    let steps_apart = |sampled: usize, far: usize| {
        let count = |[own, other]: [&Lines; 2]| {
            let has_both = |&(line, along): &(usize, usize)| steps(own, line, along) && steps(other, line + far, along);
            places(sampled).filter(has_both).count()
        };
        count([&first, &second]).midpoint(count([&second, &first]))
    };
    let aligned_steps = |sampled: usize| {
        Some(steps_apart(sampled, 0)).filter(|&count| count as f32 > ALIGNED * steps_apart(sampled, 1) as f32)
    };
    let [glance, sampled] = PLACES_SAMPLED;
    let aligned = aligned_steps(glance).and_then(|_| aligned_steps(sampled));
    let Some(aligned) = aligned.filter(|&count| count >= LEAST_STEPS) else {
        return 1;
    };
    let mut met = 0;
    let has_met_most = |&far: &usize| {
        met += steps_apart(sampled, far);
        met as f32 > MET_SHARE * aligned as f32
    };
    (1..=WIDEST).find(has_met_most).unwrap_or(WIDEST)
}
