//! The stages that turn motion into winds: winds, temperature or tops, height and quality. [`Vector`] is a view of them all.

mod height;
mod navigate;
mod neighbourhood;
mod quality;
mod rows;
mod scales;
mod status;
pub mod temperature;
mod tops;
mod tracer;
mod vector;

pub use height::{Height, Profile};
pub use navigate::{Navigate, Winds};
pub use quality::{Bound, Thresholds, Verdicts};
pub use rows::{Rows, blows_from};
pub use scales::Scales;
pub use status::Status;
pub use temperature::Temperature;
pub use tops::{CloudTops, HeightMethod};
pub use tracer::Tracer;
pub use vector::{Leg, Vector};
