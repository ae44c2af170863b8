//! The `refine` stage: fits a warp to every match, and gives those that look wrong other starts.

mod cpu;
mod first_fits;
pub mod fit;
mod fitter;
pub mod gpu;
mod kept;
mod overfit;
pub mod reference;
mod retry;
mod self_check;

pub use fitter::fit_all;

use super::{Found, Legs, search_of};
use crate::base::error::Result;
use crate::base::keys::{Key, parameters};
use crate::gpu::{Cost, Outline, SelfCheck};
use crate::image::scene::Scene;
use crate::search::{Engine, Targets};
use crate::stage::{Inputs, Sketch, Stage};
use fit::{Order, Warp};
use fitter::Fitter;
use retry::Retries;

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
        let fitter = Fitter::new(search_of(inputs), targets, self.refine);
        let mut answers = match self.refine {
            Order::None => Answers {
                found: chosen.found.clone(),
                warps: vec![[None; 2]; targets.count()],
            },
            _ => first_fits::refine_all(engine, &fitter, chosen)?,
        };
        if self.retry {
            Retries {
                fitter: &fitter,
                matches: inputs.get(),
                intervals: inputs.get(),
                answers: &mut answers,
            }
            .run(engine)?;
        }
        overfit::undo(&fitter, &mut answers.found, &chosen.found);
        Ok(Legs {
            found: answers.found,
            contrasts: chosen.contrasts.clone(),
            layers: None,
            ..*chosen
        })
    }

    fn outline(&self, sketch: &Sketch) -> Result<Vec<Outline>> {
        let mut outline = gpu::outline(sketch)?;
        let cost = outline.costs.remove(0);
        outline.costs.extend((self.refine != Order::None).then(|| cost.clone()));
        outline.costs.extend(self.retry.then(|| Cost {
            name: retry::LABEL,
            ..cost.if_needed()
        }));
        Ok(vec![outline])
    }
}
