//! Whether a GPU would win back the time that it takes to open, by a model of the CPU engine's time.

use crate::motion::Refinement;
use crate::search::{Search, cpu, masked};
use crate::settings::Stages;

/// Finding the adapters, opening one, checking it and loading its pipelines.
const OPENING_SECONDS: f64 = 0.3;
/// What a scene still takes on a GPU: the round trips, and the upload of each pixel.
const TRIPS_SECONDS: f64 = 0.002;
const UPLOAD_SECONDS: f64 = 0.4e-9;

/// On one core with vectors of 16 floats, for each pixel: of a refined box, and of a dense field.
const REFINING_SECONDS: f64 = 20e-9;
const FIELD_SECONDS: f64 = 250e-9;
/// The pyramid's searches, and the wide boxes of the surroundings, against the search itself.
const PYRAMID_SHARE: f64 = 0.45;
const SURROUNDINGS_SHARE: f64 = 1.0;
/// Narrower vectors lose less than their width says, since memory and scalar work stay the same.
const WIDTH_POWER: f64 = 0.6;

/// All the work that a tracker will be given.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Prospect {
    pub scenes: usize,
    pub has_field: bool,
    pub has_heatmap: bool,
}

impl Prospect {
    pub fn of(scenes: usize) -> Self {
        Self {
            scenes,
            ..Self::default()
        }
    }

    /// If each scene is like that of this search.
    pub fn repays_opening(&self, search: &Search, stages: &Stages) -> bool {
        let slowness = (cpu::lanes::MAX_LANES as f64 / cpu::lanes() as f64).powf(WIDTH_POWER);
        let on_cpu = self.core_seconds(search, stages) * slowness / rayon::current_num_threads() as f64;
        let pixels = (search.others.len() + 1) * search.middle.values().len();
        let on_gpu = TRIPS_SECONDS + UPLOAD_SECONDS * pixels as f64;
        self.scenes as f64 * (on_cpu - on_gpu) > OPENING_SECONDS
    }

    fn core_seconds(&self, search: &Search, stages: &Stages) -> f64 {
        let (legs, pixels) = (search.others.len() as f64, search.middle.values().len() as f64);
        let counted = |is_there: bool, cost: f64| if is_there { cost } else { 0.0 };
        let searches = stages.passes.passes as f64
            + counted(stages.matching.levels > 1, PYRAMID_SHARE)
            + counted(stages.detail.split_layers, SURROUNDINGS_SHARE);
        let refining = REFINING_SECONDS * legs * (search.grid.count() * search.spec.area()) as f64;
        let heatmap = cpu::SLIDING_SECONDS * legs * pixels * search.spec.offsets() as f64;
        searches * (cpu::core_seconds(search) + masked::core_seconds(search))
            + counted(stages.refine != Refinement::default(), refining)
            + counted(self.has_field, FIELD_SECONDS * pixels)
            + counted(self.has_heatmap, heatmap)
    }
}
