//! The work is a row of stages. Each reads the columns of those before it, and adds its own to one [`Table`].
//!
//! A stage is the struct of its parameters. What it reads is noted as it runs, so its output can be kept until
//! those parameters or one of those inputs change, and no stage has to declare what it depends on.

mod table;

pub use table::{Columns, Entry, Exported, Inputs, Reads, Table, bytes_of};

use crate::base::error::Result;
use crate::base::keys::Parameters;
use crate::gpu::{Limits, Outline, SelfCheck};
use crate::image::scene::Scene;
use crate::search::Engine;
use crate::search::gpu::{Schedule, UserKernel, Workload};
use std::any::Any;
use std::sync::Arc;

/// Targets for one thread at a time, in a stage that does little for each. Fewer would not pay for waking it.
pub const TARGETS_AT_ONCE: usize = 256;

/// What is known of the work before any of it has run.
pub struct Sketch<'a> {
    pub scene: &'a Scene,
    pub workload: Workload,
    pub schedule: Schedule,
    pub user_kernel: Option<&'a Arc<UserKernel>>,
    pub limits: &'a Limits,
}

pub trait Stage: Parameters + Clone + PartialEq + Send + Sync {
    /// Also that of its folder of shaders, if it has one.
    const NAME: &'static str;
    /// A stage runs on the engine that the user chose only if it has a known problem, against its float64 twin, for
    /// an adapter to solve first. Any other is given the CPU.
    const SELF_CHECK: Option<SelfCheck> = None;

    /// It takes the place of an earlier stage's output of the same type.
    type Output: Columns;

    fn run(&self, inputs: &Inputs, engine: &mut Engine) -> Result<Self::Output>;

    /// An idle stage is passed over, and adds nothing.
    fn is_idle(&self, _scene: &Scene) -> bool {
        false
    }

    /// So is one that the earlier stages leave nothing to do.
    fn is_needless(&self, _table: &Table) -> bool {
        false
    }

    /// What it would ask of a GPU.
    fn outline(&self, _sketch: &Sketch) -> Result<Vec<Outline>> {
        Ok(Vec::new())
    }
}

/// Any [`Stage`], for code that goes through them all.
pub trait AnyStage: Any + Send + Sync {
    fn name(&self) -> &'static str;
    fn self_check(&self) -> Option<SelfCheck>;
    fn is_idle_for(&self, scene: &Scene) -> bool;
    fn is_needless_after(&self, table: &Table) -> bool;
    fn outlines(&self, sketch: &Sketch) -> Result<Vec<Outline>>;
    fn run_to_entry(&self, inputs: &Inputs, engine: &mut Engine) -> Result<Entry>;
    fn has_parameters_of(&self, other: &dyn AnyStage) -> bool;
    fn boxed(&self) -> Box<dyn AnyStage>;
}

impl<S: Stage> AnyStage for S {
    fn name(&self) -> &'static str {
        S::NAME
    }

    fn self_check(&self) -> Option<SelfCheck> {
        S::SELF_CHECK
    }

    fn is_idle_for(&self, scene: &Scene) -> bool {
        self.is_idle(scene)
    }

    fn is_needless_after(&self, table: &Table) -> bool {
        self.is_needless(table)
    }

    fn outlines(&self, sketch: &Sketch) -> Result<Vec<Outline>> {
        self.outline(sketch)
    }

    fn run_to_entry(&self, inputs: &Inputs, engine: &mut Engine) -> Result<Entry> {
        self.run(inputs, engine).map(Entry::new)
    }

    fn has_parameters_of(&self, other: &dyn AnyStage) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }

    fn boxed(&self) -> Box<dyn AnyStage> {
        Box::new(self.clone())
    }
}
