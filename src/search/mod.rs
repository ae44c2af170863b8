//! Zero-mean normalised cross-correlation of every target box at every offset in its search box.
//!
//! A [`Search`] says what to compute. Three engines answer it alike: [`reference`], [`cpu`] and [`gpu`].

pub mod cells;
pub mod cpu;
mod engine;
pub mod ensemble;
pub mod exact;
pub mod gpu;
pub mod masked;
mod matches;
pub mod reference;
pub mod rounding;
mod spec;
mod targets;
mod timings;
pub mod tuning;
pub mod verify;

pub use engine::{Backend, Engine};
pub use gpu::requests::{Compiling, Request};
pub use matches::{Candidates, MAX_CANDIDATES, Match, Matches, Peak, Slots, Texture, USUAL_CANDIDATES, is_at_edge};
pub use spec::{Block, Direction, Grid, MAX_OFFSET, MAX_SEARCH_BOX, Search, SearchSpec, TARGET_BOXES};
pub use targets::Targets;
pub use timings::{Account, Timings};

/// Every engine's scores are this near the reference's.
pub const TOLERANCE: f64 = 1e-3;

/// A box whose standard deviation is no more than this share of its level holds only rounding error.
pub const FLAT_SHARE: f64 = 1e-6;
