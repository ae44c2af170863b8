//! The stages that find each target's motion in pixels, from `prepare` to `pull`.

mod boxes;
mod choose;
pub mod evidence;
pub mod field;
mod filter;
mod first_guess;
mod layers;
mod legs;
mod matching;
mod passes;
mod prepare;
pub mod pull;
mod pyramid;
pub mod refine;
mod screen;
mod subpixel;
mod uncertainty;

pub use boxes::Boxes;
pub use choose::{Choose, peak_ratio};
pub use evidence::Survey;
pub use filter::{Filtering, matched_frames, search_of};
pub use layers::{Detail, Footprint, Split, Surroundings};
pub use legs::{Found, Legs, Placed};
pub use matching::{Given, Matching};
pub use passes::Passes;
pub use prepare::{Intervals, Prepare};
pub use pull::{Holding, Pull};
pub use refine::Refinement;
pub use screen::{Screen, Screened};
pub use uncertainty::{Covariance, Uncertainty};
