//! Where pixels are on the Earth.

pub mod coastlines;
mod earth;
mod geostationary;
mod navigation;
mod survey;

pub use earth::{EQUATORIAL_RADIUS_M, LatLon, travel};
pub use geostationary::Geostationary;
pub use navigation::{Axis, Navigation, Orientation};

pub use survey::Survey;
