//! From a scene and settings to a finished result.

pub mod tracker;
pub mod tracking;
