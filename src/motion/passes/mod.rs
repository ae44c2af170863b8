//! The `passes` stage: boxes that halve from pass to pass, each matched in a frame that the last pass has deformed.
//!
//! A large box finds a peak where a small one drowns in noise, and deforming takes out the shear that spreads a peak.
//! The plain search stays as it is, as evidence that owes nothing to a target's neighbours.

mod predictor;
mod warp;

use super::{Choose, Found, Legs, Placed, search_of};
use crate::base::error::Result;
use crate::base::keys::{Key, parameters};
use crate::base::plane::distance;
use crate::gpu::SelfCheck;
use crate::image::scene::Scene;
use crate::motion::subpixel::Subpixel;
use crate::search::{
    self, Engine, Grid, MAX_OFFSET, MAX_SEARCH_BOX, Request, Search, SearchSpec, TARGET_BOXES, Targets,
};
use crate::stage::{Inputs, Stage};
use predictor::Predictor;
use rayon::prelude::*;

const LABEL: &str = "passes";
/// How far a pass looks from the last one's answer, as a share of its box; and the last pass, which only polishes.
const REACH_SHARE: usize = 4;
const LAST_REACH_SHARE: usize = 8;
const LEAST_REACH: usize = 3;
/// Two answers this near, in pixels, are the same peak.
const SAME_PX: f32 = 1.5;
/// A plain peak elsewhere that scores this much higher is of something too small for the large boxes.
const CLEARLY_HIGHER: f32 = 0.1;

parameters! {
    pub struct Passes in Search {
        /// Each pass beyond the first begins with boxes twice as large, and deforms the frames by what they find. For particles
        passes: usize = 1 => Key::whole("Passes", 1..=4);
    }
}

/// One leg's answers on a grid, as offsets into the frame searched.
type Answers = Vec<Option<Found>>;

impl Stage for Passes {
    const NAME: &'static str = LABEL;
    const SELF_CHECK: Option<SelfCheck> = Some(search::gpu::SELF_CHECK);
    type Output = Legs;

    fn is_idle(&self, _: &Scene) -> bool {
        self.passes == 1
    }

    fn run(&self, inputs: &Inputs, engine: &mut Engine) -> Result<Legs> {
        let (targets, plain, search): (&Targets, &Legs, _) = (inputs.get(), inputs.get(), search_of(inputs));
        let (passes, mut predictors, mut answers) = (self.geometries(&search)?, Vec::new(), Vec::new());
        for (nth, &(spec, grid)) in passes.iter().enumerate() {
            answers = pass(
                engine,
                &Search {
                    spec,
                    grid,
                    ..search.clone()
                },
                &predictors,
                plain.subpixel,
            )?;
            if nth + 1 < passes.len() {
                predictors = answers
                    .iter()
                    .map(|answers| Predictor::of(answers, spec, grid))
                    .collect();
            }
        }
        let improve = |target: usize| {
            let cell = targets.lattice.nearest_to_corner(targets.corner(target));
            [0, 1].map(|leg| {
                let plain = plain.found[target][leg]?;
                let turned = |found: Found| Found {
                    motion: search.direction(leg).turn(found.motion),
                    ..found
                };
                Some(better_of(plain, answers[leg][cell].map(turned)))
            })
        };
        Ok(Legs {
            found: (0..targets.count()).into_par_iter().map(improve).collect(),
            contrasts: plain.contrasts.clone(),
            layers: None,
            is_weak: true,
            ..*plain
        })
    }
}

impl Passes {
    /// The larger boxes that fit, and then the targets themselves twice.
    fn geometries(&self, search: &Search) -> Result<Vec<(SearchSpec, Grid)>> {
        let (own, image) = (search.spec, [search.middle.width(), search.middle.height()]);
        let largest = *TARGET_BOXES.end().min(&image[0].min(image[1]));
        let reaching = |side: usize, reach: usize, step: usize| SearchSpec {
            target_box: side,
            search_box: (side + 2 * reach.max(LEAST_REACH)).min(MAX_SEARCH_BOX),
            step,
        };
        let mut passes = Vec::new();
        for side in (1..self.passes)
            .rev()
            .map(|doublings| own.target_box << doublings)
            .filter(|&side| side <= largest)
        {
            let reach = if passes.is_empty() {
                own.reach()
            } else {
                side / REACH_SHARE
            };
            let spec = reaching(side, reach, side / 2);
            passes.push((spec, Grid::within(&spec, [0, 0], image)?));
        }
        let reach = if passes.is_empty() {
            own.reach()
        } else {
            own.target_box / REACH_SHARE
        };
        for reach in [reach, own.target_box / LAST_REACH_SHARE] {
            passes.push((reaching(own.target_box, reach, own.step), search.grid));
        }
        Ok(passes)
    }
}

/// With no predictors, nothing is deformed. A margin of missing pixels lets a box at the edge match in part.
fn pass(engine: &mut Engine, search: &Search, predictors: &[Predictor], subpixel: Subpixel) -> Result<Vec<Answers>> {
    let margin = search.spec.reach().next_multiple_of(4);
    let (middle, others) = engine.prepare(|| {
        let deformed = |(leg, frame)| warp::deformed(frame, predictors.get(leg), margin);
        let others: Vec<_> = search.others.iter().copied().enumerate().map(deformed).collect();
        (warp::deformed(search.middle, None, margin), others)
    });
    let widened = Search {
        middle: &middle,
        others: others.iter().collect(),
        grid: Grid {
            origin: search.grid.origin.map(|at| at + margin),
            ..search.grid
        },
        disk: None,
        ..search.clone()
    };
    let matches = engine.search_all(&[Request::whole(&widened, Some(LABEL))])?.remove(0);
    let of_leg = |leg: usize| {
        let answer = |cell: usize| {
            let rest = Choose { subpixel }.best_of(
                &matches.legs[leg],
                cell,
                search::Direction::Forward,
                search.spec.area(),
            )?;
            let centre = search
                .grid
                .start(cell)
                .map(|start| start as f32 + search.spec.half_box() as f32);
            let predicted = predictors.get(leg).map_or([0.0; 2], |predictor| predictor.at(centre));
            Some(Found {
                motion: [0, 1].map(|axis| predicted[axis] + rest.motion[axis]),
                ..rest
            })
        };
        (0..search.grid.count()).into_par_iter().map(answer).collect()
    };
    Ok((0..others.len()).map(of_leg).collect())
}

fn better_of(plain: Found, deformed: Option<Found>) -> Found {
    let is_usable =
        |found: &Found| !found.is_at_edge && found.motion.iter().all(|pixels| pixels.abs() < MAX_OFFSET as f32);
    match deformed.filter(is_usable) {
        Some(found) if distance(found.motion, plain.motion) < SAME_PX => Found {
            placed: Some(Placed::Refined),
            peak_ratio: plain.peak_ratio,
            ..found
        },
        Some(found) if found.score + CLEARLY_HIGHER > plain.score => Found {
            placed: Some(Placed::Retried),
            ..found
        },
        _ => Found {
            placed: Some(Placed::Peak),
            ..plain
        },
    }
}
