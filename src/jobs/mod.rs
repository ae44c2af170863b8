//! Work on a whole sequence.

pub mod animation;
pub mod batch;
pub mod heatmap;
mod results;
mod validation;
