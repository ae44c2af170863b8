//! The `surroundings` stage: the motions that are present in boxes three times as wide as the targets.

use super::detail::Details;
use crate::base::error::Result;
use crate::base::keys::Parameters;
use crate::base::plane::{distance, length};
use crate::gpu::SelfCheck;
use crate::motion::Intervals;
use crate::search::{
    self, Engine, Grid, MAX_CANDIDATES, MAX_SEARCH_BOX, Matches, Peak, Request, Search, SearchSpec, TARGET_BOXES,
    Targets,
};
use crate::stage::{Columns, Inputs, Stage, TARGETS_AT_ONCE, Table, bytes_of};

use rayon::prelude::*;

const WIDTH_IN_BOXES: usize = 3;
/// The ground, two layers, and one more to tell that there are too many.
const MOST_MOTIONS: usize = 4;
/// Whole offsets of one motion may differ by a pixel along both axes.
const SAME_MOTION_PX: f32 = 1.5;
/// Of a surface's offsets, about one in so many varies apart from the others.
const OFFSETS_A_GRAIN: f32 = 2.0;
/// Detail that is alike over about three pixels gives chance scores with this deviation, times a box's side.
const LEAST_CHANCE: f32 = 1.6;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Surroundings;

impl Parameters for Surroundings {}

#[derive(Debug, Clone, Copy)]
pub struct Motion {
    /// In pixels, over the mean interval.
    pub pixels: [f32; 2],
    /// Against chance, in powers of ten.
    pub evidence: f32,
}

pub struct Motions {
    spec: SearchSpec,
    grid: Grid,
    /// For each wide box, from the most certain down.
    found: Vec<[Option<Motion>; MOST_MOTIONS]>,
}

impl Motions {
    pub fn near(&self, position: [f64; 2]) -> impl Iterator<Item = Motion> {
        self.found[self.grid.nearest(&self.spec, position)]
            .into_iter()
            .flatten()
    }
}

impl Columns for Motions {
    fn bytes(&self) -> usize {
        bytes_of(&self.found)
    }
}

impl Stage for Surroundings {
    const NAME: &'static str = "surroundings";
    const SELF_CHECK: Option<SelfCheck> = Some(search::gpu::SELF_CHECK);
    type Output = Motions;

    fn is_needless(&self, table: &Table) -> bool {
        table.find::<Details>().is_none()
    }

    fn run(&self, inputs: &Inputs, engine: &mut Engine) -> Result<Motions> {
        let (details, intervals): (&Details, &Intervals) = (inputs.get(), inputs.get());
        let targets: &Targets = inputs.get();
        let (spec, grid) = wide_boxes(targets.spec, targets.lattice, inputs.scene.middle().size())?;
        let search = Search {
            candidates: MAX_CANDIDATES,
            ..Search::on_grid(&details.frames.iter().collect::<Vec<_>>(), spec, grid)
        };
        let matches = engine
            .search_all(&[Request::whole(&search, Some(Self::NAME))])?
            .remove(0);
        let boxes = (0..grid.count()).into_par_iter().with_min_len(TARGETS_AT_ONCE);
        let found = boxes.map(|nth| motions_of(&search, &matches, intervals, nth)).collect();
        Ok(Motions { spec, grid, found })
    }
}

/// What it asks of a GPU.
pub fn outline(sketch: &crate::stage::Sketch) -> Result<crate::gpu::Outline> {
    let own = sketch.workload;
    let (spec, grid) = wide_boxes(own.spec, own.grid, own.image)?;
    let workload = search::gpu::Workload {
        spec,
        grid,
        candidates: MAX_CANDIDATES,
        ..own
    };
    let mut outline = search::gpu::Plan::new(workload, sketch.schedule.for_side_searches(), sketch.limits)?
        .outline(Surroundings::NAME);
    outline.costs = Vec::from_iter(crate::gpu::Cost::together(Surroundings::NAME, outline.costs));
    Ok(outline)
}

/// Over the targets, and far enough from the frame's edge to be followed every way.
fn wide_boxes(own: SearchSpec, lattice: Grid, image: [usize; 2]) -> Result<(SearchSpec, Grid)> {
    let reach = own.reach();
    let room = image[0]
        .min(image[1])
        .saturating_sub(2 * reach)
        .min(MAX_SEARCH_BOX - 2 * reach)
        .min(*TARGET_BOXES.end());
    let side = own.target_box * (room / own.target_box).clamp(1, WIDTH_IN_BOXES);
    let spec = SearchSpec {
        target_box: side,
        search_box: side + 2 * reach,
        step: own.target_box.max(own.step),
    };
    let (first, last, spare) = (
        lattice.start(0),
        lattice.start(lattice.count() - 1),
        (side - own.target_box) / 2,
    );
    let corner = |target: [usize; 2]| {
        [0, 1].map(|axis| {
            let margin = reach.min((image[axis] - side) / 2);
            target[axis]
                .saturating_sub(spare)
                .clamp(margin, image[axis] - side - margin)
        })
    };
    let (origin, end) = (corner(first), corner(last));
    Ok((
        spec,
        Grid::within(&spec, origin, [0, 1].map(|axis| end[axis] - origin[axis] + side))?,
    ))
}

/// The deviation of a surface's chance scores, from the lowest of its few highest peaks. Stripes and straight edges
/// have many peaks alike, and so show none to be certain.
fn chance(peaks: &[Peak], spec: &SearchSpec) -> f32 {
    let tries_a_peak = (spec.offsets() as f32 / OFFSETS_A_GRAIN / MAX_CANDIDATES as f32).max(4.0);
    // Near the normal quantile of one in so many.
    let deviations = (2.0 * tries_a_peak.ln()).sqrt() - 0.75;
    let lowest = peaks.get(MAX_CANDIDATES - 1).map_or(0.0, |peak| peak.score);
    (lowest / deviations).max(LEAST_CHANCE / spec.target_box as f32)
}

/// Of a normal value so many deviations high, as the best of some tries.
fn evidence(deviations: f32, tries: f32) -> f32 {
    let deviations = deviations.max(1.0);
    let tail = deviations * std::f32::consts::TAU.sqrt() / tries;
    deviations * deviations / 2.0 * std::f32::consts::LOG10_E + tail.log10()
}

fn motions_of(search: &Search, matches: &Matches, intervals: &Intervals, nth: usize) -> [Option<Motion>; MOST_MOTIONS] {
    let spec = &search.spec;
    let of_leg = |leg: usize| -> Vec<([f32; 2], f32)> {
        let peaks: Vec<Peak> = matches.legs[leg]
            .best(nth)
            .into_iter()
            .chain(matches.legs[leg].rivals(nth))
            .collect();
        let (chance, to_mean) = (chance(&peaks, spec), intervals.to_mean[leg]);
        let is_inside = |peak: &&Peak| usize::from(peak.dx.unsigned_abs().max(peak.dy.unsigned_abs())) < spec.reach();
        let motion = |peak: &Peak| {
            (
                search.direction(leg).turn(peak.offset()).map(|pixels| pixels * to_mean),
                peak.score / chance,
            )
        };
        peaks.iter().filter(is_inside).map(motion).collect()
    };
    let tries = spec.offsets() as f32 / OFFSETS_A_GRAIN;
    let mut found: Vec<Motion> = Vec::new();
    if let [_, _] = matches.legs[..] {
        let (earlier, later) = (of_leg(0), of_leg(1));
        let slack = SAME_MOTION_PX * intervals.to_mean[0].max(intervals.to_mean[1]);
        for (first, own) in earlier {
            let partner = later.iter().find(|(second, _)| distance(first, *second) <= slack);
            found.extend(partner.map(|&(second, other)| Motion {
                pixels: crate::base::plane::midpoint(first, second),
                evidence: evidence(length([1.0, 1.0]).recip() * (own + other), tries * slack * slack * 2.0),
            }));
        }
    } else {
        found.extend(of_leg(0).into_iter().map(|(pixels, deviations)| Motion {
            pixels,
            evidence: evidence(deviations, tries),
        }));
    }
    found.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
    std::array::from_fn(|place| found.get(place).copied())
}
