//! From a scene and settings to a finished result: which engine runs, which stages need to, and when.

mod cache;
mod derived;
mod effort;
mod engines;
mod field;
mod forecast;
mod heatmap;
mod idle;
mod live;
mod run;
mod tasks;
mod threads;
mod tracker;
mod tracking;
mod unusable;
mod warnings;

pub use derived::{Derived, Same};
pub use effort::Prospect;
pub use engines::Engines;
pub use field::Dense;
pub use forecast::Forecast;
pub use heatmap::{Heatmap, Measure, tile_corners};
pub use idle::idle_warnings;
pub use live::{Live, Wanted};
pub use run::Run;
pub use tasks::{Job, Task, Workers, finished};
pub use tracker::{Begun, Tracker};
pub use tracking::Tracking;
