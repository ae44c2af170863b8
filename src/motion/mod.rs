//! The stages that find each target's motion in pixels: prepare, targets, match, choose and refine.

mod boxes;
mod choose;
mod legs;
mod matching;
mod prepare;
mod pyramid;
pub mod refine;
mod subpixel;
mod uncertainty;

pub use boxes::Boxes;
pub use choose::Choose;
pub use legs::{Found, Legs, Placed};
pub use matching::Matching;
pub use prepare::{Intervals, Prepare};
pub use refine::Refinement;
pub use uncertainty::{Covariance, Uncertainty};
