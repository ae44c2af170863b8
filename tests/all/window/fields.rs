//! The dense field, nowcasts, tracks, filters and lines in the window.

use super::Window;
use crate::support::{Folder, assert_near, number};
use egui::{Key, Modifiers};

impl Window<'_> {
    /// Of frames of 96 x 84 px that fit the map.
    fn click_pixel(&mut self, x: f32, y: f32) {
        let map = self.map();
        let zoom = (map.width() / 96.0).min(map.height() / 84.0);
        self.click_at(map.center() + zoom * egui::vec2(x - 47.5, y - 41.5));
    }

    fn picture(&mut self) -> image::RgbaImage {
        self.picture_of(self.map().shrink(60.0))
    }
}

#[test]
fn the_fields_layers_and_a_filter_each_change_the_map() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("default engine=cpu"));
    let mut seen = vec![window.picture()];
    for labels in [
        &["Show Streamlines"][..],
        &["Show Dense field"],
        &["Show Confidence"],
        &["Show Confidence", "Show Dense field", "Add a filter", "highpass"],
    ] {
        window.click(labels);
        let now = window.picture();
        assert!(!seen.contains(&now), "{labels:?}");
        seen.push(now);
    }
    window.click(&["Export", "Export the dense field"]);
    window.answer("field.nc", "Save");
    assert_near(folder.pixel("field.nc", "dx", "48,40").unwrap(), 3.0, 0.05);
    assert!(String::from_utf8_lossy(&std::fs::read(folder.path("field.nc")).unwrap()).contains("--filter=highpass:15"));
}

#[test]
fn the_timeline_goes_on_into_the_nowcast_and_a_click_follows_a_feature() {
    let folder = Folder::with_frames(5);
    let mut window = Window::open(&folder, Some("default engine=cpu"));
    window.click(&["Follow"]);
    window.click_pixel(30.0, 50.0);
    window.click(&["Export", "Export tracks"]);
    window.answer("tracks.geojson", "Save");
    let tracks = folder.read_json("tracks.geojson");
    let (track, command) = (
        &tracks["features"][0]["properties"],
        tracks["command"].as_str().unwrap(),
    );
    assert_eq!(
        (&track["first_frame"], &track["reason"]),
        (&2.into(), &"end_of_sequence".into())
    );
    assert_near(number(&track["x"][3]) - number(&track["x"][0]), 9.0, 0.1);
    let (again, _) = folder.exits(0, &format!("{command} --geojson -"));
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&again).unwrap()["features"],
        tracks["features"]
    );

    window.click(&["Nowcast"]);
    window.shows("nowcast step 1");
    let first = window.picture();
    window.press(Modifiers::NONE, Key::PageDown);
    window.shows("nowcast step 2");
    assert!(window.picture() != first);
    window.click(&["Export", "Export a nowcast"]);
    window.answer("next.nc", "Save");
    let expected = crate::support::drifting([96, 84], [3, -2], 5)[40 * 96 + 48];
    assert_near(folder.pixel("next.nc", "image", "48,40").unwrap(), expected.into(), 0.3);
}

#[test]
fn two_clicks_give_a_profile_and_a_pixel_size() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("default engine=cpu dt=0.001"));
    window.click(&["Line", "Draw a line"]);
    window.click_pixel(25.0, 40.0);
    window.click_pixel(65.0, 40.0);
    window.click(&["Calibrate"]);
    let accepted = window
        .vectors()
        .into_iter()
        .find(|vector| vector.status == nephoscope::Status::Ok)
        .unwrap();
    assert_near(accepted.u.unwrap(), 3.0 * 0.01 / 40.0 / 0.001, 0.02);
    window.click(&["Export the profile"]);
    window.answer("profile.csv", "Save");
    assert!(folder.read("profile.csv").lines().count() > 5);
}
