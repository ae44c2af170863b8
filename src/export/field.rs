//! The dense field as a file.

use super::gridded::{Gridded, Variable, write_floats, write_npy};
use super::{Format, Kind, vtk};
use crate::base::atomic;
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::pipeline::{Dense, Tracking};
use crate::products::dense::{FieldWinds, at_every_pixel, write_motion};
use std::path::Path;

/// Middlebury's format has no NaN: anything over 1e9 is unknown.
const FLO_UNKNOWN: f32 = 1e10;
const FLO_MAGIC: &[u8] = b"PIEH";
/// Of the six variables that it has at most.
pub const BYTES_PER_PIXEL: usize = 6 * size_of::<f32>();
pub(super) const DX: &str = "pixels along a row in the mean frame interval";
pub(super) const DY: &str = "pixels down a column in the mean frame interval";

pub fn field_kind(path: &Path) -> Result<Kind> {
    Kind::named_by(
        path,
        "a field",
        &[Kind::Npy, Kind::NETCDF, Kind::Flo, Kind::Data(Format::Vtk)],
    )
}

pub fn write(tracking: &Tracking, dense @ Dense { field, .. }: &Dense, path: &Path) -> Result<()> {
    let [width, height] = tracking.scene.middle().size();
    let bytes = BYTES_PER_PIXEL * width * height;
    drop(memory::claim(bytes as u64, "writing it").map_err(|why| Error::file(path, why))?);
    let motion = || {
        let mut motion = vec![[0.0; 2]; width * height];
        write_motion(tracking, field, &mut motion);
        motion
    };
    match field_kind(path)? {
        Kind::Npy => write_npy(path, &[height, width, 2], motion().as_flattened()),
        Kind::Flo => atomic::write(path, |out| {
            out.write_all(&[FLO_MAGIC, &(width as i32).to_le_bytes(), &(height as i32).to_le_bytes()].concat())?;
            write_floats(out, motion().as_flattened(), |value| {
                if value.is_nan() { FLO_UNKNOWN } else { value }.to_le_bytes()
            })
        }),
        Kind::NETCDF => gridded(tracking, dense).write_netcdf(path),
        _ => vtk::write_gridded(&gridded(tracking, dense), path),
    }
}

pub fn gridded<'a>(tracking: &'a Tracking, dense @ Dense { field, .. }: &Dense) -> Gridded<'a> {
    let variable = |name, units, long_name, value: &(dyn Fn([f32; 2]) -> f32 + Sync)| {
        Variable::new(
            name,
            units,
            long_name,
            at_every_pixel(tracking, |at| [value(at)]).into_flattened(),
        )
    };
    let is_filled = |at| f32::from(dense.is_filled(at));
    let mut variables = vec![
        variable("dx", "1", DX, &|at| field.at(at)[0]),
        variable("dy", "1", DY, &|at| field.at(at)[1]),
        variable(
            "confidence",
            "1",
            "how firmly the pixels here hold the motion, from 0 to 1",
            &|at| field.confidence_at(at),
        ),
        variable(
            "filled",
            "1",
            "1 where the motion is only that of the surroundings",
            &is_filled,
        ),
    ];
    if let Some(winds) = FieldWinds::of(tracking, field) {
        variables.push(variable("u", "m s-1", "eastward wind", &|at| winds.at(at)[0]));
        variables.push(variable("v", "m s-1", "northward wind", &|at| winds.at(at)[1]));
    }
    Gridded::of_pixels(
        tracking,
        "Motion at every pixel of the middle frame. Select filled 0 for what was measured.",
        variables,
    )
}
