//! Scenes whose true motion is known: two made from a seed, and any frame moved by a chosen flow.

mod flow;
mod noise;
mod scenes;
mod warp;

pub use flow::{Flow, FlowKind};
pub use scenes::{BuiltIn, HEADLINE_SIDE};
pub use warp::moved_by;
