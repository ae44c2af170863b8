//! Work on a whole sequence.

pub mod animation;
pub mod batch;
pub mod ensemble;
mod feed;
pub mod footage;
pub mod heatmap;
pub mod nowcast;
pub mod ownership;
pub mod results;
pub mod sample;
mod stale;
mod stems;
pub mod trace;
mod validation;
