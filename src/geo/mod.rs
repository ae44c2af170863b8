//! Where pixels are on the Earth.

pub mod coastlines;
mod crs;
mod disk;
mod earth;
mod geostationary;
mod grid;
mod mesh;
mod navigation;
mod projection;
pub mod rounded;
mod sun;
mod survey;

pub use crs::{Crs, Figure, Method, Parameters, metres_in};
pub use disk::Disk;
pub use earth::{EQUATORIAL_RADIUS_M, LatLon, carried, metres_between, travel};
pub use geostationary::Geostationary;
pub use grid::{Affine, Axis, Orientation, Plane};
pub use mesh::Mesh;
pub use navigation::Navigation;
pub use sun::Sun;
pub use survey::Survey;
