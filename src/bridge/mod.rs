//! What the Python package asks of the library, in plain values. `python/src/` only carries them across.

mod answer;
mod declarations;
mod frames;

pub use crate::formats::document::{Array, Attribute, Attributes, Document, Values};
pub use crate::formats::images::memory::{Label, Pixels};
pub use crate::formats::images::parse_time;
pub use crate::image::raster::check_size;
pub use crate::jobs::sample::write as write_sample;
pub use answer::{Answer, Request, Worker};
pub use declarations::declarations;
pub use frames::{Companions, outline, scene_of_pixels, with_companions};
