//! Pixels, and the frames and scenes that hold them. Nothing here reads or writes a file.

mod bends;
pub mod blocks;
pub mod blur;
pub mod channel;
pub mod compression;
pub mod conditioning;
pub mod copies;
pub mod dither;
mod extremes;
pub mod filters;
pub mod frame;
pub mod gaps;
mod interpolation;
pub mod lattice;
mod lines;
pub mod marks;
pub mod mask;
pub mod overdrawn;
pub mod rain;
pub mod raster;
pub mod reading;
pub mod scene;
mod spectrum;
pub mod spline;
pub mod straight;
pub mod stripes;
pub mod tiling;
