//! How the GPU does the work: nothing here changes the answer.

use crate::base::keys::{Control, Key, parameters};
use crate::base::named::named;
use crate::gpu::Packing;
pub use crate::gpu::Sizes;
use serde::{Deserialize, Serialize};

named! {
    pub enum Mapping {
        SharedCells = "shared-cells",
        RegisterTiles = "register-tiles",
        Threads = "threads",
        Lanes = "lanes",
        Workers = "workers",
    }
    unlisted {
        /// Whatever the user's own kernel does.
        User = "user",
    }
}

named! {
    pub enum Transform {
        Auto = "auto",
        Always = "always",
        Never = "never",
    }
}

named! {
    pub enum Staging {
        None = "none",
        Target = "target",
        Both = "both",
        Private = "private",
    }
}

named! {
    pub enum PeakSearch {
        OnePass = "one-pass",
        TwoPass = "two-pass",
        Atomic = "atomic",
        Serial = "serial",
        Host = "host",
    }
}

named! {
    pub enum LaneOrder {
        Rows = "rows",
        Columns = "columns",
    }
}

named! {
    pub enum Legs {
        Apart = "apart",
        Fused = "fused",
    }
}

named! {
    pub enum Residency {
        Keep = "keep",
        Upload = "upload",
    }
}

parameters! {
    /// A stored schedule takes the default for any knob that it does not name.
    #[derive(Copy, Eq, Hash, Serialize, Deserialize)]
    #[serde(default)]
    pub struct Schedule in Knob {
        /// How loops are dealt to the GPU: shared cells, register tiles, a thread per target, lanes over offsets,
        /// or workers over offsets with lanes over pixels
        mapping: Mapping = Mapping::SharedCells => Key::one_of::<Mapping>("Mapping");
        /// Lanes in a workgroup of the kernel that scores, or in each worker. auto leaves it to the schedule
        vector_length: Option<usize> = None
            => Key::whole("Vector length", 32..=1024).shown_as(Control::LogarithmicSlider).in_notches_of(32.0);
        /// Most rows of offsets whose sums one lane keeps in registers
        tile_rows: usize = 32 => Key::whole("Tile rows", 1..=64);
        /// Let four neighbouring offsets share multiplications, 9 in place of 16, in the geometries where that pays
        regroup: bool = true => Key::switch("Regroup products");
        /// Correlate rows through their Fourier transforms, in place of cells. auto does where a cost model says that pays
        transform: Transform = Transform::Auto => Key::one_of::<Transform>("Transforms");
        /// Rows of lanes in a workgroup, each taking its own offsets
        workers: usize = 4 => Key::whole("Workers", 1..=32);
        /// Deal all offsets to the lanes as one loop, instead of a row at a time
        collapse: bool = true => Key::switch("Collapse offsets");
        /// What is copied before use: nothing, the target or both boxes to workgroup memory, or a private copy per
        /// target
        staging: Staging = Staging::None => Key::one_of::<Staging>("Staging");
        /// How the best offset is found: (score, index) pairs, a maximum and then its place, atomics, one thread, or
        /// the host
        peak: PeakSearch = PeakSearch::OnePass => Key::one_of::<PeakSearch>("Peak search");
        /// Whether neighbouring lanes read along rows or down columns
        lane_order: LaneOrder = LaneOrder::Rows => Key::one_of::<LaneOrder>("Lane order");
        /// A dispatch for each leg, or both in one loop
        legs: Legs = Legs::Apart => Key::one_of::<Legs>("Legs");
        /// Whether box sizes are compiled into the shaders or given at run time
        sizes: Sizes = Sizes::Baked => Key::one_of::<Sizes>("Sizes");
        /// Keep the frames on the device, or upload them for each run
        residency: Residency = Residency::Keep => Key::one_of::<Residency>("Frames");
        /// Compile with wgpu's bounds checks and loop bounding
        checks: bool = false => Key::switch("Shader checks");
    }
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
            "vector_length" | "residency" => None,
            "checks" if self.mapping == Mapping::User => Some("your own kernel is always checked"),
            _ if self.mapping == Mapping::User => Some("your own kernel decides this"),
            "tile_rows" if is_direct => Some("only shared cells and register tiles keep sums in register tiles"),
            "tile_rows" if self.sizes == Sizes::RunTime => Some("run-time sizes use one small tile for every geometry"),
            "regroup" if is_direct => Some("only shared cells and register tiles regroup their products"),
            "regroup" if self.sizes == Sizes::RunTime => Some("its staging is sized when compiling"),
            "transform" if self.mapping != Mapping::SharedCells => Some("only shared cells give way to transforms"),
            "transform" if self.sizes == Sizes::RunTime => Some("a transform's length is fixed when compiling"),
            "workers" if self.mapping != Mapping::Workers => Some("only the workers mapping has workers"),
            "collapse" if self.mapping == Mapping::Threads => Some("one thread visits all of a target's offsets"),
            "collapse" | "lane_order" if !is_direct => Some("lanes always lie along dx, each with a tile of dy"),
            "staging" if !is_direct => Some("pixels are reused from registers instead"),
            "peak" if !is_direct => Some("peaks are found where the scores are formed"),
            "legs" if !is_direct => Some("each leg has its own dispatches, which may overlap"),
            _ => None,
        }
    }

    /// For the pyramid and for re-centred searches. The forum's loop nest is there to be studied, and has no centres.
    pub fn for_side_searches(self) -> Self {
        if self.mapping.is_direct() {
            Self {
                checks: self.checks,
                ..Self::default()
            }
        } else {
            self
        }
    }

    /// Whether whole surfaces come back, in place of records.
    pub fn has_host_peaks(&self) -> bool {
        self.peak == PeakSearch::Host && self.mapping.is_direct()
    }

    /// How its kernels want the frames laid out.
    pub fn packing(&self) -> Packing {
        if self.mapping.is_direct() {
            Packing::Rows
        } else {
            Packing::Quads
        }
    }

    /// Vectors in one workgroup of the main kernel.
    pub fn vectors(&self) -> usize {
        if self.mapping == Mapping::Workers {
            self.workers
        } else {
            1
        }
    }
}
