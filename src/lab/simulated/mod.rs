//! Scenes whose true motion is known: some made from a seed, and any frame moved by a chosen flow.

mod flow;
mod layers;
mod noise;
mod particles;
mod scenes;
mod showers;
mod warp;

pub use flow::{Flow, FlowKind};
pub use layers::{LayeredSky, kelvin_at};
pub use particles::particles;
pub use scenes::{BuiltIn, HEADLINE_SIDE};
pub use showers::showers;
pub use warp::moved_by;
