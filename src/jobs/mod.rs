//! Work on a whole sequence.

pub mod animation;
pub mod batch;
mod results;
