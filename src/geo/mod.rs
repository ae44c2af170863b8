//! Where pixels are on the Earth.

pub mod coastlines;
mod earth;
mod geostationary;
mod navigation;

pub use earth::{EQUATORIAL_RADIUS_M, LatLon, Site, travel};
pub use geostationary::Geostationary;
pub use navigation::{Axis, Navigation, Orientation};
