//! Questions about results: how accurate are they, which boxes suit this imagery, and do other winds agree?

pub mod boxes;
pub mod collocation;
pub mod known_motion;
