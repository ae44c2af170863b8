//! What is at one place on the map, in words.

use crate::base::statistics::three_figures;
use crate::image::frame::Frame;
use crate::image::scene::Scene;

pub fn place_text(lat: f64, lon: f64) -> String {
    let [north, east] = [if lat < 0.0 { "S" } else { "N" }, if lon < 0.0 { "W" } else { "E" }];
    format!("{:.2}°{north} {:.2}°{east}", lat.abs(), lon.abs())
}

/// `None` outside the frame. `layers` gives each field's title and its value there.
pub fn at(scene: &Scene, frame: &Frame, position: [f64; 2], layers: Vec<(String, f32)>) -> Option<String> {
    let [x, y] = position.map(|at| at.round() as isize);
    if x as usize >= frame.raster.width() || y as usize >= frame.raster.height() {
        return None;
    }
    let units = frame
        .metadata
        .units
        .as_deref()
        .filter(|&units| units != "1")
        .unwrap_or_default();
    let value = match frame.raster.at(x, y) {
        value if value.is_nan() => "missing".into(),
        value => format!("{} {units}", format!("{value:.5e}").parse().unwrap_or(value)),
    };
    let mut parts = vec![format!("x {x}  y {y}"), value];
    let place = scene.navigation().and_then(|navigation| navigation.locate(position));
    parts.extend(place.map(|place| place_text(place.lat, place.lon)));
    parts.extend(
        layers
            .into_iter()
            .map(|(title, value)| format!("{title}: {}", three_figures(value.into()))),
    );
    Some(parts.join("     "))
}
