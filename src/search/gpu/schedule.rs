//! How the GPU does the work: nothing here changes the answer.

use serde::{Deserialize, Serialize};

macro_rules! knob_values {
    ($(#[$doc:meta])* $name:ident { $($value:ident),+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum $name { $($value),+ }
    };
}

knob_values!(Mapping { SharedCells, RegisterTiles, Threads, Lanes, Workers });
knob_values!(Staging { None, Target, Both, Private });
knob_values!(PeakSearch { OnePass, TwoPass, Atomic, Serial, Host });
knob_values!(LaneOrder { Rows, Columns });
knob_values!(Sizes { Baked, RunTime });
knob_values!(Legs { Apart, Fused });
knob_values!(Residency { Keep, Upload });

/// The field names are the preset keys and flags, which `settings::keys` explains.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Schedule {
    pub mapping: Mapping,
    pub vector_length: usize,
    pub tile_rows: usize,
    /// Tuning caches of format 1 may lack it.
    #[serde(default = "regroups_by_default")]
    pub regroup: bool,
    pub workers: usize,
    pub collapse: bool,
    pub staging: Staging,
    pub peak: PeakSearch,
    pub lane_order: LaneOrder,
    pub legs: Legs,
    pub sizes: Sizes,
    pub residency: Residency,
    pub checks: bool,
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            mapping: Mapping::SharedCells,
            vector_length: 256,
            tile_rows: 32,
            regroup: true,
            workers: 4,
            collapse: true,
            staging: Staging::None,
            peak: PeakSearch::OnePass,
            lane_order: LaneOrder::Rows,
            legs: Legs::Apart,
            sizes: Sizes::Baked,
            residency: Residency::Keep,
            checks: false,
        }
    }
}

fn regroups_by_default() -> bool {
    Schedule::default().regroup
}

impl Mapping {
    /// Whether every offset of every target is summed over the whole box, as in the forum's loop nest.
    pub fn is_direct(self) -> bool {
        !matches!(self, Self::SharedCells | Self::RegisterTiles)
    }
}

impl Schedule {
    /// Why a knob has no effect on this schedule, if it has none.
    pub fn why_idle(&self, knob: &str) -> Option<&'static str> {
        let is_direct = self.mapping.is_direct();
        match knob {
            "tile_rows" if is_direct => Some("only shared cells and register tiles keep sums in register tiles"),
            "tile_rows" if self.sizes == Sizes::RunTime => Some("run-time sizes use one small tile for every geometry"),
            "regroup" if is_direct => Some("only shared cells and register tiles regroup their products"),
            "regroup" if self.sizes == Sizes::RunTime => Some("its staging is sized when compiling"),
            "workers" if self.mapping != Mapping::Workers => Some("only the workers mapping has workers"),
            "collapse" if self.mapping == Mapping::Threads => Some("one thread visits all of a target's offsets"),
            "collapse" | "lane_order" if !is_direct => Some("lanes always lie along dx, each with a tile of dy"),
            "staging" if !is_direct => Some("pixels are reused from registers instead"),
            "peak" if !is_direct => Some("peaks are found where the scores are formed"),
            "legs" if !is_direct => Some("each leg has its own dispatches, which may overlap"),
            _ => None,
        }
    }

    /// Invocations in one workgroup of the main kernel.
    pub fn lanes(&self) -> usize {
        self.vector_length * if self.mapping == Mapping::Workers { self.workers } else { 1 }
    }
}
