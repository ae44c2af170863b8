//! Where, when and on what some times were measured. Benchmarks and studies save it with them.

use crate::base::json::FORMAT;
use crate::export::Input;
use crate::gpu::AdapterInfo;
use crate::image::scene::Scene;
use crate::search::cpu;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    pub format: u64,
    pub version: String,
    /// Filled in by whoever asked for the work.
    pub command: String,
    pub date: Option<Timestamp>,
    pub scene: String,
    pub width: usize,
    pub height: usize,
    pub inputs: Vec<Input>,
    pub adapter: Option<AdapterInfo>,
    pub cpu: String,
}

impl Origin {
    pub fn new(scene: &Scene, adapter: Option<AdapterInfo>) -> Self {
        let [width, height] = scene.middle().size();
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            command: String::new(),
            date: Timestamp::from_second(Timestamp::now().as_second()).ok(),
            scene: scene.title(),
            width,
            height,
            inputs: Input::all_of(scene),
            adapter,
            cpu: cpu::description(),
        }
    }

    pub fn machine(&self) -> String {
        self.adapter.as_ref().map_or(self.cpu.clone(), |adapter| {
            format!("{} ({}, {})", adapter.name, adapter.backend, adapter.driver)
        })
    }

    pub fn frames(&self) -> String {
        format!("{}, {} x {} px", self.scene, self.width, self.height)
    }

    pub fn title(&self) -> String {
        format!("{}, on {}", self.frames(), self.machine())
    }

    /// Older files name their frames only by title and size.
    pub fn is_of(&self, scene: &Scene) -> bool {
        match self.inputs.is_empty() {
            true => self.scene == scene.title() && [self.width, self.height] == scene.middle().size(),
            false => Input::are_of(&self.inputs, scene),
        }
    }
}
