//! The variable that tells GDAL, and other readers of NetCDF, where the grid of targets lies.

use crate::formats::document::{Array, Attribute, Document, Values};
use crate::geo::{Affine, Crs, Navigation};
use crate::pipeline::Tracking;

const NAME: &str = "crs";

/// From cells `step` pixels apart, the first at the image position `first`, to the map.
fn cells_on_map(navigation: &Navigation, first: [f64; 2], step: f64) -> Option<Affine> {
    let mut cells = Affine {
        origin: first,
        steps: [[step, 0.0], [0.0, step]],
    }
    .then(&navigation.grid()?);
    // The WKT counts longitudes from Greenwich, and the frames may not.
    let is_of_longitudes = navigation.crs.is_angular() && !navigation.crs.is_turned();
    if let Some(place) = navigation.locate(first).filter(|_| is_of_longitudes) {
        cells.origin[0] += (place.lon - cells.origin[0] + 180.0).rem_euclid(360.0) - 180.0;
    }
    Some(cells)
}

/// For cells `step` pixels apart, from the image position `first`. Returns its name, which is empty if they are not
/// evenly spaced on a map.
pub fn add(document: &mut Document, tracking: &Tracking, first: [f64; 2], step: usize) -> &'static str {
    let navigation = tracking.scene.navigation();
    let cells = navigation.and_then(|navigation| cells_on_map(navigation, first, step as f64));
    let (Some(navigation), Some(cells)) = (navigation, cells) else {
        return "";
    };
    let crs = &navigation.crs;
    let mut mapping = Array::new(NAME, &[], Values::Ints(vec![0]));
    // `x` and `y` may be columns and rows, so the transform says where they are on the map.
    let texts = [
        ("crs_wkt", Some(crs.to_wkt(navigation.radii_m))),
        (
            "GeoTransform",
            Some(cells.to_gdal().map(|number| number.to_string()).join(" ")),
        ),
        ("grid_mapping_name", crs.cf_name().map(String::from)),
        ("sweep_angle_axis", crs.sweep_axis().map(String::from)),
    ];
    for (name, text) in texts.into_iter().filter_map(|(name, text)| Some((name, text?))) {
        mapping.attributes.push((name.into(), Attribute::Text(text)));
    }
    let [a, b] = navigation.radii_m;
    let parameters = crs.cf_numbers().into_iter().filter(|_| crs.cf_name().is_some());
    for (name, values) in parameters.chain([("semi_major_axis", vec![a]), ("semi_minor_axis", vec![b])]) {
        mapping.attributes.push((name.into(), Attribute::Doubles(values)));
    }
    document.arrays.push(mapping);
    NAME
}

/// One axis of the image as a coordinate of the map.
pub struct MapAxis {
    pub standard_name: &'static str,
    pub units: &'static str,
    pub first: f64,
    pub step: f64,
}

/// `None` unless rows and columns run along the map's own axes. A map with no projection has them if they are lengths.
pub fn map_axis(tracking: &Tracking, axis: usize) -> Option<MapAxis> {
    let (navigation, plane) = (tracking.scene.navigation(), tracking.scene.middle().metadata.plane);
    let grid = match navigation {
        Some(navigation) => cells_on_map(navigation, [0.0; 2], 1.0),
        None => plane
            .grid
            .filter(|grid| plane.sides_m.is_some() && grid.upright_sides() == plane.sides_m),
    };
    let grid = grid.filter(|grid| grid.steps[0][1] == 0.0 && grid.steps[1][0] == 0.0)?;
    let angular = navigation
        .map(|navigation| &navigation.crs)
        .filter(|crs| crs.is_angular());
    let (standard_name, units) = match angular.map(Crs::is_turned) {
        None => [("projection_x_coordinate", "m"), ("projection_y_coordinate", "m")],
        Some(false) => [("longitude", "degrees_east"), ("latitude", "degrees_north")],
        Some(true) => [("grid_longitude", "degrees"), ("grid_latitude", "degrees")],
    }[axis];
    Some(MapAxis {
        standard_name,
        units,
        first: grid.origin[axis],
        step: grid.steps[axis][axis],
    })
}
