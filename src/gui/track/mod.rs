//! The panes beside the map in the Track workspace.

mod accuracy;
mod analysis;
mod inspector;
mod layers;
mod line;
mod reference;

pub use analysis::Analysis;
pub use inspector::Inspector;
pub use layers::show as layers;
