//! What can be told from a position for each pixel: which way is north, or how a turned grid lies on its map.

use super::dataset::{Attributes, Dataset};
use super::layers::Layer;
use crate::geo::{Affine, Orientation};
use crate::image::frame::Metadata;
use netcdf_reader::NcVariable;

/// Rows that are farther than this from east or from north, in degrees, would make the directions wrong.
const MOST_SLANT: f32 = 5.0;

pub fn orient(dataset: &Dataset, layer: &Layer, image: &NcVariable, metadata: &mut Metadata) {
    let Some((orientation, slant)) = orientation(dataset, layer, image) else {
        return;
    };
    metadata.plane.orientation = orientation;
    metadata.warnings.extend((slant > MOST_SLANT).then(|| {
        format!("its rows are turned {slant:.0}° from east or north, so any u, v and direction are those of the image, and not of the compass")
    }));
}

/// From the `xc` and `yc` that rioxarray writes. They are read as distances from a point `near`, which keeps their digits.
pub fn on_map(dataset: &Dataset, layer: &Layer, image: &NcVariable, near: [f64; 2]) -> Option<Affine> {
    let columns = &image.dimensions[layer.sides[1]].name;
    let first_and_steps = |name: &str, near: f64| {
        let path = dataset.resolve(&layer.path, name)?;
        let is_turned = dataset.variable(&path)?.dimensions.first()?.name == *columns;
        let (width, height, values) = dataset.image(&path, &[None, None], |stored| stored - near).ok()?;
        let step =
            |count: usize, stride: usize| f64::from(values[(count - 1) * stride] - values[0]) / (count - 1) as f64;
        let first = near + f64::from(*values.first()?);
        let (along, down) = (step(width, 1), step(height, width));
        Some(if is_turned {
            [first, down, along]
        } else {
            [first, along, down]
        })
    };
    let (x, y) = (first_and_steps("xc", near[0])?, first_and_steps("yc", near[1])?);
    let [origin, across, down] = [0, 1, 2].map(|part| [x[part], y[part]]);
    let steps = [across, down];
    Some(Affine { origin, steps })
}

/// With the slant that is left, by how they change across the middle of the image. `None` if it has no such variables.
fn orientation(dataset: &Dataset, layer: &Layer, image: &NcVariable) -> Option<(Orientation, f32)> {
    let named = image.text("coordinates")?;
    let sides = layer.sides.map(|side| &image.dimensions[side].name);
    let changes_of = |start: &str| {
        let name = (named.split_whitespace()).find(|name| name.to_lowercase().contains(start))?;
        let path = dataset.resolve(&layer.path, name)?;
        let dimensions = &dataset.variable(&path)?.dimensions;
        (dimensions.iter().map(|dimension| &dimension.name).eq(sides)).then_some(())?;
        let (width, height, values) = dataset.image(&path, &[None, None], |stored| stored).ok()?;
        let middle = height / 2 * width + width / 2;
        let change = |stride: usize| Some(values.get(middle + stride)? - values.get(middle.checked_sub(stride)?)?);
        Some([change(1)?, change(width)?]).filter(|changes| changes.iter().all(|change| change.is_finite()))
    };
    let (north, east) = (changes_of("lat")?, changes_of("lon")?);
    let transpose = north[0].abs() > north[1].abs();
    let [across, down] = if transpose { [1, 0] } else { [0, 1] };
    // The middle may lie on the date line.
    let eastward = (east[across] + 180.0).rem_euclid(360.0) - 180.0;
    let flip = [eastward < 0.0, north[down] > 0.0];
    let slant = (north[across] / north[down]).abs().atan().to_degrees();
    Some((Orientation { transpose, flip }, slant))
}
