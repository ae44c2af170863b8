//! Runs the stages in order, and keeps each one's output until its parameters or its inputs change.

use super::engines::{Engines, Order, Report, run_on};
use super::run::{Run, StageRun};
use crate::base::clock::milliseconds_since;
use crate::base::error::Result;
use crate::image::frame::Frame;
use crate::image::scene::Scene;
use crate::motion::{Boxes, Matching, search_of};
use crate::search::{Backend, Compiling, Engine};
use crate::settings::{Execution, Stages};
use crate::stage::{AnyStage, Entry, Inputs, Reads, Stage, Table};
use std::cell::Cell;
use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Instant;

/// One run of one stage, with all that it depended on.
struct Kept {
    parameters: Box<dyn AnyStage>,
    reads: Reads,
    /// `None` if the stage does not use the engine.
    execution: Option<Execution>,
    output: Entry,
    report: Report,
    wall_ms: f64,
}

#[derive(Default)]
pub struct StageCache {
    /// Held weakly, so that frames are freed when their owner is done with them.
    images: Vec<Option<Weak<Frame>>>,
    /// By the stage's name.
    kept: HashMap<&'static str, Kept>,
}

impl StageCache {
    /// That stage runs again, and so does every one that reads its output.
    pub fn forget(&mut self, stage: &str) {
        self.kept.remove(stage);
    }

    /// With the outputs of the stages that come before any target is placed, none of which needs an engine.
    pub fn begun(scene: &Scene, stages: &Stages, order: &Order) -> Result<Self> {
        let mut cache = Self::default();
        cache.run_until(Some(Boxes::NAME), &mut Engines::default(), scene, stages, order)?;
        Ok(cache)
    }

    pub fn run(
        &mut self,
        engines: &mut Engines,
        scene: &Scene,
        stages: &Stages,
        order: &Order,
    ) -> Result<(Table, Run)> {
        self.run_until(None, engines, scene, stages, order)
    }

    fn run_until(
        &mut self,
        end: Option<&str>,
        engines: &mut Engines,
        scene: &Scene,
        stages: &Stages,
        order: &Order,
    ) -> Result<(Table, Run)> {
        let kept = self.images.iter().map(|image| image.as_ref().map(Weak::as_ptr));
        if !kept.eq(scene.images().map(|image| image.map(Arc::as_ptr))) {
            *self = Self {
                images: scene.images().map(|image| image.map(Arc::downgrade)).collect(),
                ..Self::default()
            };
        }
        let (mut table, mut run) = (Table::default(), Run::default());
        for stage in stages.in_order().take_while(|stage| Some(stage.name()) != end) {
            // What is stale goes first, so that its memory can serve the new output.
            let kept = self
                .kept
                .remove(stage.name())
                .filter(|kept| kept.stands_for(stage, &table, order));
            if stage.is_idle_for(scene) || stage.is_needless_after(&table) {
                continue;
            }
            let was_kept = kept.is_some();
            if stage.name() == Matching::NAME {
                engines.weigh(|prospect| prospect.repays_opening(&search_of(&Inputs::new(scene, &table)), stages));
            }
            let kept = kept.map_or_else(|| run_stage(engines, stage, scene, &table, order), Ok)?;
            table.put(kept.output.clone());
            let stage_run = StageRun {
                name: stage.name(),
                ms: kept.wall_ms,
                was_kept,
            };
            run.add(stage_run, kept.execution.is_some().then_some(&kept.report));
            self.kept.insert(stage.name(), kept);
        }
        Ok((table, run))
    }
}

impl Kept {
    fn stands_for(&self, stage: &dyn AnyStage, table: &Table, order: &Order) -> bool {
        let is_a_stand_in = !self.report.uncompiled.is_empty() && order.compiling == Compiling::Wait;
        self.parameters.has_parameters_of(stage)
            && self.reads.would_be_the_same_in(table)
            && self
                .execution
                .as_ref()
                .is_none_or(|execution| execution == order.execution)
            && !is_a_stand_in
    }
}

fn run_stage(engines: &mut Engines, stage: &dyn AnyStage, scene: &Scene, table: &Table, order: &Order) -> Result<Kept> {
    order.progress.check()?;
    let (inputs, wall_ms) = (Inputs::new(scene, table), Cell::new(0.0));
    let work = |engine: &mut Engine| {
        let started = Instant::now();
        stage
            .run_to_entry(&inputs, engine)
            .inspect(|_| wall_ms.set(milliseconds_since(started)))
    };
    let (output, report) = match stage.self_check() {
        Some(check) => engines.run(order, check, work)?,
        None => run_on(Backend::Cpu, order, work)?,
    };
    Ok(Kept {
        parameters: stage.boxed(),
        reads: inputs.into_reads(),
        execution: stage.self_check().map(|_| order.execution.clone()),
        output,
        report,
        wall_ms: wall_ms.get(),
    })
}
