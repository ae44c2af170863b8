//! A map's x and y for each pixel, as `meshgrid` gives them, and as rioxarray writes those of a turned grid.

use super::coordinate::{is_named_by, is_on_map, metres_in_unit_of};
use super::dataset::Dataset;
use super::layers::Layer;
use super::per_pixel::PerPixel;
use crate::geo::{Affine, Navigation};
use netcdf_reader::NcVariable;

/// Those of an even grid keep within this share of a pixel of it.
const MOST_OFF_PX: f64 = 0.05;

/// From rioxarray's `xc` and `yc`. They are read as distances from a point `near`, which keeps their digits.
pub fn of_turned_grid(dataset: &Dataset, layer: &Layer, image: &NcVariable, near: [f64; 2]) -> Option<Affine> {
    let [x, y] = ["xc", "yc"].map(|name| PerPixel::find(dataset, layer, image, |other| other.name == name));
    fitted(dataset, layer, image, [(x?, 1.0), (y?, 1.0)], near)
}

/// In metres. `None` unless they are in a unit of length, and the same for every image.
pub fn in_metres(dataset: &Dataset, layer: &Layer, image: &NcVariable) -> Option<Affine> {
    let source = |axis: usize| {
        // Such as ROMS's `x_rho`.
        let is_listed = |other: &NcVariable| is_named_by(image, other) && other.name.starts_with(['x', 'y'][axis]);
        let found = PerPixel::find(dataset, layer, image, |other| {
            is_on_map(other, axis) || is_listed(other)
        })?;
        let metres = metres_in_unit_of(dataset.variable(&found.path)?)?;
        (!layer.sequence.is_some_and(|time| found.lies_along(time))).then_some((found, metres))
    };
    fitted(dataset, layer, image, [source(0)?, source(1)?], [0.0; 2])
}

/// Each source has a factor for its unit. `None` unless the grid is even.
fn fitted(
    dataset: &Dataset,
    layer: &Layer,
    image: &NcVariable,
    sources: [(PerPixel, f64); 2],
    near: [f64; 2],
) -> Option<Affine> {
    let [x, y] = [0, 1].map(|axis| {
        let (source, factor) = &sources[axis];
        source
            .read(dataset, &layer.indices, |value| value * factor - near[axis])
            .ok()
    });
    let (values, [height, width]) = ([x?, y?], layer.sides.map(|side| image.shape()[side] as usize));
    let at = |pixel: [usize; 2]| [0, 1].map(|axis| near[axis] + values[axis].at(pixel));
    let (origin, [right, bottom]) = (at([0, 0]), [width.checked_sub(1)?, height.checked_sub(1)?]);
    let step = |end: [usize; 2], count: usize| [0, 1].map(|axis| (at(end)[axis] - origin[axis]) / count as f64);
    let steps = [step([right, 0], right), step([0, bottom], bottom)];
    let grid = Affine { origin, steps };
    let is_in_place = |probe: [f64; 2]| {
        let pixel = probe.map(|at| at as usize);
        let found = grid.undo(at(pixel));
        (0..2).all(|axis| (found[axis] - pixel[axis] as f64).abs() < MOST_OFF_PX)
    };
    Navigation::probes([width, height]).all(is_in_place).then_some(grid)
}
