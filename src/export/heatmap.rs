//! A value at every pixel, as an array of the frame's shape.

use super::Kind;
use super::gridded::{Gridded, Variable};
use crate::base::error::Result;
use crate::pipeline::{Heatmap, Measure, Tracking};
use std::path::Path;

/// Which format a heatmap's file asks for.
pub fn heatmap_kind(path: &Path) -> Result<Kind> {
    Kind::named_by(path, "a heatmap", &[Kind::Npy, Kind::NETCDF, Kind::Png])
}

pub fn write_netcdf(tracking: &Tracking, measure: Measure, heatmap: Heatmap, path: &Path) -> Result<()> {
    let comment = "The box that starts at (x, y) is stored at (x + sbox / 2, y + sbox / 2), rounded down.";
    let (name, long_name) = measure.describe();
    Gridded::of_pixels(
        tracking,
        comment,
        vec![Variable::new(name, "1", long_name, heatmap.values)],
    )
    .write_netcdf(path)
}
