//! The `refine` stage: fits a warp to every match, and gives those that look wrong other starts.

mod cpu;
pub mod fit;
mod fitter;
pub mod gpu;
pub mod reference;
mod retry;
mod self_check;

pub use fitter::fit_all;

use super::{Found, Legs, Placed};
use crate::base::error::Result;
use crate::base::keys::{Key, parameters};
use crate::gpu::{Cost, Outline, SelfCheck};
use crate::image::scene::Scene;
use crate::search::{Engine, Targets};
use crate::stage::{Inputs, Sketch, Stage, TARGETS_AT_ONCE};
use fit::{Order, Task, Warp, shift};
use fitter::Fitter;
use rayon::prelude::*;
use retry::Retries;

/// A fit that correlates worse than the peak it began at, by more than smoothing explains, has found nothing.
const MAX_SCORE_LOSS: f32 = 0.02;

parameters! {
    pub struct Refinement in Search {
        /// The warp that Gauss-Newton fits to each match. It stiffens where the texture cannot support it
        refine: Order = Order::None => Key::one_of::<Order>("Refinement");
        /// Where legs or neighbours disagree, refine from the runner-up peak, the other leg and a neighbour too
        retry: bool = false => Key::switch("Retry doubtful matches");
    }
}

/// The answers so far, by target and leg.
struct Answers {
    found: Vec<[Option<Found>; 2]>,
    /// The warps that converged.
    warps: Vec<[Option<Warp>; 2]>,
}

impl Stage for Refinement {
    const NAME: &'static str = "refine";
    const SELF_CHECK: Option<SelfCheck> = Some(self_check::SELF_CHECK);
    type Output = Legs;

    fn is_idle(&self, _: &Scene) -> bool {
        self.refine == Order::None && !self.retry
    }

    fn run(&self, inputs: &Inputs, engine: &mut Engine) -> Result<Legs> {
        let (targets, chosen): (&Targets, &Legs) = (inputs.get(), inputs.get());
        let fitter = Fitter { search: targets.search(inputs.scene)?, targets, order: self.refine };
        let mut answers = match self.refine {
            Order::None => Answers { found: chosen.found.clone(), warps: vec![[None; 2]; targets.count()] },
            _ => refine_all(engine, &fitter, chosen)?,
        };
        if self.retry {
            Retries { fitter: &fitter, matches: inputs.get(), intervals: inputs.get(), answers: &mut answers }.run(engine)?;
        }
        Ok(Legs { count: chosen.count, found: answers.found, contrasts: chosen.contrasts.clone() })
    }

    fn outline(&self, sketch: &Sketch) -> Result<Vec<Outline>> {
        let mut outline = gpu::outline(sketch)?;
        let cost = outline.costs.remove(0);
        outline.costs.extend((self.refine != Order::None).then(|| cost.clone()));
        outline.costs.extend(self.retry.then(|| Cost { name: retry::LABEL, ..cost.if_needed() }));
        Ok(vec![outline])
    }
}

fn refine_all(engine: &mut Engine, fitter: &Fitter, chosen: &Legs) -> Result<Answers> {
    let every_target = 0..chosen.found.len();
        // Each target's place among the leg's tasks, if it has one, and those tasks.
    let matched_in = |leg: usize| -> (Vec<u32>, Vec<Task>) {
        let (mut places, mut matched) = (Vec::with_capacity(chosen.found.len()), Vec::with_capacity(chosen.found.len()));
        for (target, legs) in chosen.found.iter().enumerate() {
            places.push(matched.len() as u32);
            matched.extend(legs[leg].as_ref().map(|found| (target, found.motion)));
        }
        let task = |&(target, motion): &(usize, _)| fitter.task(target, shift(fitter.search.direction(leg).turn(motion)));
        (places, matched.par_iter().with_min_len(TARGETS_AT_ONCE).map(task).collect())
    };
    let (places, tasks): (Vec<_>, Vec<_>) = (0..chosen.count).into_par_iter().map(matched_in).unzip();
    let by_leg: Vec<_> = tasks.iter().map(Vec::as_slice).enumerate().collect();
    let fits = fitter.fit(engine, &by_leg, Refinement::NAME)?;

    let improve = |target: usize| {
        let (mut legs, mut warps) = (chosen.found[target], [None; 2]);
        for (leg, found) in legs.iter_mut().enumerate() {
            let Some(found) = found else { continue };
                        let nth = places[leg][target] as usize;
            let fit = &fits[leg][nth];
            if fit.score > found.score - MAX_SCORE_LOSS && fitter.is_usable(leg, &tasks[leg][nth], fit) {
                fitter.adopt(found, leg, fit, Placed::Refined);
                warps[leg] = Some(fit.warp);
            } else {
                found.placed = Some(Placed::Peak);
            }
        }
        (legs, warps)
    };
    let (found, warps) = every_target.clone().into_par_iter().with_min_len(TARGETS_AT_ONCE).map(improve).unzip();
    Ok(Answers { found, warps })
}
