//! The `match` stage: the highest peaks of every target's correlation, in each leg.

use super::{pyramid, search_of};
use crate::base::error::Result;
use crate::base::keys::{Key, parameters};
use crate::gpu::{Outline, SelfCheck};
use crate::search::gpu::{Plan, Workload};
use crate::search::{self, Engine, MAX_OFFSET, Matches, Request, Search, SearchSpec, Targets, USUAL_CANDIDATES};
use crate::stage::{Columns, Inputs, Sketch, Stage};

parameters! {
    pub struct Matching in Search {
        /// Each level beyond the first searches frames of half the size, and doubles the fastest motion found
        levels: usize = 1 => Key::whole("Pyramid levels", 1..=5);
        /// Search round the model's wind as well as round zero, which finds motion beyond the search box
        centre_on_model: bool = false => Key::switch("Centre on the model").listed_under(crate::base::keys::Group::Winds);
    }
    unlisted {
        /// Peaks to keep for each target and leg, up to `MAX_CANDIDATES`.
        candidates: usize = USUAL_CANDIDATES;
        /// In place of a search.
        given: Option<Given> = None;
    }
}

/// Peaks that were found another way, as in the correlation of many pairs together.
#[derive(Debug, Clone)]
pub struct Given(pub std::sync::Arc<Matches>);

impl PartialEq for Given {
    fn eq(&self, other: &Self) -> bool {
        std::sync::Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Matching {
    /// The fastest motion, in pixels, whose peak stays inside the search.
    pub fn fastest(&self, spec: &SearchSpec) -> usize {
        (spec.reach().saturating_sub(1) << (self.levels - 1)).min(MAX_OFFSET - 1)
    }
}

impl Columns for Matches {
    fn bytes(&self) -> usize {
        self.bytes()
    }
}

impl Stage for Matching {
    const NAME: &'static str = "match";
    const SELF_CHECK: Option<SelfCheck> = Some(search::gpu::SELF_CHECK);
    type Output = Matches;

    fn run(&self, inputs: &Inputs, engine: &mut Engine) -> Result<Matches> {
        if let Some(Given(matches)) = &self.given {
            return Ok(Matches::clone(matches));
        }
        let targets: &Targets = inputs.get();
        let search = Search {
            candidates: self.candidates,
            ..search_of(inputs)
        };
        let levels = engine.prepare(|| pyramid::levels(&search, self.levels));
        let coarse = levels.iter().map(|level| Request::whole(level, Some(pyramid::PYRAMID)));
        // No search around zero waits for another's answer, so they are all asked for at once.
        let own = targets.grid().map(|_| Request::whole(&search, None));
        let mut found = engine.search_all(&own.into_iter().chain(coarse).collect::<Vec<_>>())?;
        let mut matches = match targets.grid() {
            Some(_) => found.remove(0),
            None => search_listed(engine, &search, targets)?,
        };
        // Only the pyramid weighs the legs by their intervals, so only then does a new interval call for a new search.
        if !levels.is_empty()
            && let Some(guide) = pyramid::guide(engine, &search, &levels, found, inputs.get())?
        {
            guide.follow(engine, &search, targets, &mut matches, pyramid::RECENTRED)?;
        }
        if let Some(model) = self.centre_on_model.then(|| crate::sky::model_of(inputs)).flatten() {
            let guess = super::first_guess::FirstGuess {
                scene: inputs.scene,
                model,
                intervals: inputs.get(),
            };
            // Every target heeds the guesses all round it, and so gets both kinds.
            let guide = pyramid::Guide::of_guesses(&search, |nth, position| guess.offsets(position, nth % 2 == 0));
            guide.map_or(Ok(()), |guide| {
                guide.follow(engine, &search, targets, &mut matches, pyramid::RECENTRED)
            })?;
        }
        Ok(matches)
    }

    fn outline(&self, sketch: &Sketch) -> Result<Vec<Outline>> {
        let workload = Workload {
            candidates: self.candidates,
            ..sketch.workload
        };
        let search = Plan::with_kernel(workload, sketch.schedule, sketch.user_kernel, sketch.limits)?.outline("search");
        let has_gaps = sketch.scene.rasters().iter().any(|frame| frame.gaps().is_some());
        let masked = has_gaps.then(|| search::masked::gpu::outline(&workload, &sketch.schedule, sketch.limits));
        Ok([search]
            .into_iter()
            .chain(masked)
            .chain(pyramid::outline(sketch, self.levels)?)
            .collect())
    }
}

/// Each target is a search of its own, since it has no cells in common with any other.
fn search_listed(engine: &mut Engine, whole: &Search, targets: &Targets) -> Result<Matches> {
    let part = |target: usize| Search {
        grid: targets.cover(&[target]),
        ..whole.clone()
    };
    let parts: Vec<Search> = (0..targets.count()).map(part).collect();
    let mut matches = Matches::blank_for(targets.count(), whole);
    for (target, found) in engine
        .search_all(&[Request {
            whole,
            parts: &parts,
            label: Some("listed"),
        }])?
        .into_iter()
        .enumerate()
    {
        matches.textures[target] = found.textures[0];
        matches
            .legs
            .iter_mut()
            .zip(&found.legs)
            .for_each(|(leg, found)| leg.set(target, found.get(0)));
    }
    Ok(matches)
}
