//! What every pane is made of.

pub mod chart;
pub mod icons;
pub mod inputs;
pub mod painter;
pub mod resident;
pub mod theme;
