//! Which way is north, by places that are too rough for winds.

use super::Places;
use crate::geo::{Affine, LatLon, Orientation, travel};
use crate::image::frame::Metadata;

/// Rows that are farther than this from east or from north, in degrees, would make the directions wrong.
const MOST_SLANT: f64 = 5.0;
/// North is judged between pixels this far to each side of the middle, since places may be rounded to more than one.
const REACH_PX: usize = 8;

/// An image's own axes come first.
pub(super) fn orient(places: &Places, size: [usize; 2], metadata: &mut Metadata) {
    let Some(around @ [left, right, above, below]) = about_middle(places, size) else {
        return;
    };
    let on_ground = Affine {
        origin: [0.0; 2],
        steps: [travel(left, right), travel(above, below)],
    };
    if metadata.plane.grid.is_none() {
        metadata.plane.orientation = on_ground.orientation();
    }
    metadata.plane.places = Some((around, 2 * REACH_PX));
    let slant = slant_of(&on_ground, metadata.plane.orientation);
    metadata.warnings.extend((slant > MOST_SLANT).then(|| {
        format!("its rows are turned {slant:.0}° from east or north, so any u, v and direction are those of the image, and not of the compass")
    }));
}

/// `None` unless all four are known, and differ.
fn about_middle(places: &Places, size: [usize; 2]) -> Option<[LatLon; 4]> {
    let [x, y] = size
        .iter()
        .all(|&side| side > 2 * REACH_PX)
        .then(|| size.map(|side| side / 2))?;
    let pixels = [
        [x - REACH_PX, y],
        [x + REACH_PX, y],
        [x, y - REACH_PX],
        [x, y + REACH_PX],
    ];
    let [left, right, above, below] = pixels.map(|pixel| places.at(pixel));
    (left != right && above != below).then_some([left?, right?, above?, below?])
}

/// How far from north the top of the image lies when it has been turned so, in degrees.
fn slant_of(on_ground: &Affine, orientation: Orientation) -> f64 {
    let [east, north] = on_ground.apply(orientation.undo([0.0, -1.0]));
    east.atan2(north).abs().to_degrees()
}
