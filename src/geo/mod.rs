//! Where pixels are on the Earth.

pub mod coastlines;
mod earth;
mod navigation;

pub use earth::{EQUATORIAL_RADIUS_M, LatLon, travel};
pub use navigation::{Axis, Geostationary, Navigation, Orientation};
