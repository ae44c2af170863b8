//! Scenes whose true motion is known: three made from a seed, and any frame moved by a chosen flow.

mod flow;
mod layers;
mod noise;
mod scenes;
mod warp;

pub use flow::{Flow, FlowKind};
pub use layers::LayeredSky;
pub use scenes::{BuiltIn, HEADLINE_SIDE};
pub use warp::moved_by;
