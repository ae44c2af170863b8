//! Refines every chosen peak, a stretch of targets at a time.

use super::fit::{Fit, Problem, Task, Workflow, shift};
use super::fitter::{Fitter, fit_all};
use super::{Answers, Refinement};
use crate::base::error::Result;
use crate::motion::{Legs, Placed};
use crate::search::Engine;
use crate::stage::{Stage, TARGETS_AT_ONCE};
use rayon::prelude::*;
use std::collections::VecDeque;
use std::ops::Range;

/// A fit that correlates worse than the peak it began at, by more than smoothing explains, has found nothing.
const MAX_SCORE_LOSS: f32 = 0.02;
/// Enough targets to fill a GPU, and few enough that the host has little left to do after the last.
const MAX_STRETCH: usize = 20_000;

pub fn refine_all(engine: &mut Engine, fitter: &Fitter, chosen: &Legs) -> Result<Answers> {
    let count = chosen.found.len();
    let mut first_fits = FirstFits {
        fitter,
        chosen,
        stretch: count.div_ceil(count.div_ceil(MAX_STRETCH).max(1)),
        problems_set: 0,
        places: VecDeque::new(),
        solved: Vec::new(),
        answers: Answers {
            found: Vec::with_capacity(count),
            warps: Vec::with_capacity(count),
        },
    };
    fitter.prepare(engine);
    fit_all(engine, &mut first_fits, Refinement::NAME)?;
    Ok(first_fits.answers)
}

/// A problem is one leg of one stretch.
struct FirstFits<'a> {
    fitter: &'a Fitter<'a>,
    chosen: &'a Legs,
    stretch: usize,
    problems_set: usize,
    /// For each problem that is not yet solved, each target's place among its tasks, if it has one.
    places: VecDeque<Vec<u32>>,
    /// The legs so far of the next stretch to be answered.
    solved: Vec<Solved>,
    answers: Answers,
}

struct Solved {
    places: Vec<u32>,
    tasks: Vec<Task>,
    fits: Vec<Fit>,
}

impl FirstFits<'_> {
    fn stretch_from(&self, first: usize) -> Range<usize> {
        first..self.chosen.found.len().min(first + self.stretch)
    }

    fn answer_stretch(&mut self) {
        let (targets, solved) = (
            self.stretch_from(self.answers.found.len()),
            std::mem::take(&mut self.solved),
        );
        let Self { fitter, chosen, .. } = *self;
        let improve = |target: usize| {
            let (mut legs, mut warps) = (chosen.found[target], [None; 2]);
            for (leg, Solved { places, tasks, fits }) in solved.iter().enumerate() {
                let Some(found) = &mut legs[leg] else { continue };
                let place = places[target - targets.start] as usize;
                let fit = &fits[place];
                if fit.score > found.score - MAX_SCORE_LOSS && fitter.is_usable(leg, &tasks[place], fit) {
                    fitter.adopt(found, leg, fit, Placed::Refined);
                    warps[leg] = Some(fit.warp);
                } else {
                    found.placed = Some(Placed::Peak);
                }
            }
            (legs, warps)
        };
        let mut columns = (
            std::mem::take(&mut self.answers.found),
            std::mem::take(&mut self.answers.warps),
        );
        columns.par_extend(
            targets
                .clone()
                .into_par_iter()
                .with_min_len(TARGETS_AT_ONCE)
                .map(improve),
        );
        (self.answers.found, self.answers.warps) = columns;
    }
}

impl<'a> Workflow<'a> for FirstFits<'a> {
    fn next_problem(&mut self) -> Option<Problem<'a>> {
        let Self { fitter, chosen, .. } = *self;
        let (leg, targets) = (
            self.problems_set % chosen.count,
            self.stretch_from(self.problems_set / chosen.count * self.stretch),
        );
        if targets.is_empty() {
            return None;
        }
        let (mut places, mut tasks) = (Vec::with_capacity(targets.len()), Vec::with_capacity(targets.len()));
        for target in targets {
            places.push(tasks.len() as u32);
            if let Some(found) = &chosen.found[target][leg] {
                tasks.push(fitter.task(target, shift(fitter.search.direction(leg).turn(found.motion))));
            }
        }
        self.problems_set += 1;
        self.places.push_back(places);
        Some(fitter.problem(leg, tasks))
    }

    fn take(&mut self, problem: Problem<'a>, fits: Vec<Fit>) {
        let places = self
            .places
            .pop_front()
            .expect("only a problem that was set is answered");
        self.solved.push(Solved {
            places,
            tasks: problem.tasks,
            fits,
        });
        if self.solved.len() == self.chosen.count {
            self.answer_stretch();
        }
    }

    fn size(&self) -> usize {
        self.chosen.found.len() * self.chosen.count
    }
}
