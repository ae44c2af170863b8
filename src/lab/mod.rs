//! Questions about the tracker itself: how fast and how accurate is it, which boxes suit, and do other winds agree?

pub mod bench;

pub mod emit;
pub mod explain;
pub mod hooks;
pub mod known_motion;
pub mod origin;
pub mod runs;
pub mod simulated;
pub mod study;
