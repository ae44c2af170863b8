//! The Track workspace: layers, selections, and two results side by side.

use super::Window;
use crate::support::Folder;
use egui::accesskit::Role;
use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use nephoscope::Status;

impl Window<'_> {
    /// The value of a layer at the middle of the map, as the bottom line gives it.
    fn reading(&mut self, title: &str) -> f64 {
        self.point_at(self.map().center());
        let line = self
            .texts_with(&format!("{title}: "))
            .pop()
            .unwrap_or_else(|| panic!("{title} has no value"));
        line.split(&format!("{title}: "))
            .nth(1)
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .parse()
            .unwrap()
    }
}

#[test]
fn every_layer_its_opacity_and_its_range_change_the_map() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("default engine=cpu"));
    let middle = |window: &mut Window| {
        window.picture_of(egui::Rect::from_center_size(
            window.map().center(),
            egui::vec2(700.0, 600.0),
        ))
    };
    let mut last = middle(&mut window);
    let mut changed = |window: &mut Window, what: &str| {
        let now = middle(window);
        assert!(
            now != std::mem::replace(&mut last, now.clone()),
            "{what} changed nothing"
        );
    };
    for layer in [
        "Residual",
        "Peak score",
        "Divergence",
        "Vorticity",
        "Peak ratio at",
        "Motion at",
        "Rejected",
        "Vectors",
        "Image",
    ] {
        window.click(&[&format!("Show {layer}")]);
        changed(&mut window, layer);
    }
    window.slide("Opacity of Motion at each pixel", 0.3);
    changed(&mut window, "the opacity");
    window
        .0
        .get_by_role_and_label(Role::SpinButton, "High end of Motion at each pixel")
        .set_value_accesskit(40.0);
    window.settle();
    changed(&mut window, "the range");
    window.click(&["Automatic range of Motion"]);
    changed(&mut window, "the automatic range");
}

#[test]
fn the_heatmap_follows_the_sliders_and_the_residual_is_what_motion_leaves() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("default engine=cpu"));
    window.click(&["Show Motion at", "Show Residual"]);
    assert!((window.reading("Motion at each pixel, px") - 13f64.sqrt()).abs() < 0.1);
    assert!(window.reading("Residual").abs() < 2.0);
    window.press(Modifiers::NONE, Key::R);
    assert_eq!(window.reading("Score at each pixel"), 1.0);
    // The motion is now out of reach.
    window.slide("Search box", 26.0);
    assert!(window.reading("Score at each pixel") < 0.99);
}

#[test]
fn a_lasso_a_reason_and_a_bar_each_show_their_targets() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("default engine=cpu"));
    window.click(&["Lasso"]);
    window.drag_through(&[[-0.2, -0.15], [0.2, -0.15], [0.2, 0.15], [-0.2, 0.15]]);
    ["6, of which 6 accepted", "In the lasso"]
        .into_iter()
        .for_each(|text| window.shows(text));
    assert!(
        window
            .texts_with(" ± ")
            .iter()
            .any(|text| text.starts_with("3.00 ±") || text.starts_with("2.99 ±"))
    );

    window.click(&["Reasons"]);
    window.0.get_by_label_contains("Targets by the first test").focus();
    window.press(Modifiers::NONE, Key::Enter);
    window.click(&["Selection"]);
    window.shows(&format!("{0}, of which {0} accepted", window.count_of(Status::Ok)));

    window.click(&["Histogram"]);
    let chart = window.0.get_by_label_contains("Speed, px/frame. ").rect();
    window.click_at(chart.center());
    window.click(&["Selection"]);
    window.shows("Speed, px/frame from");
    window.press(Modifiers::NONE, Key::Escape);
    window.shows("Shift+drag round");
}

#[test]
fn two_settings_side_by_side_differ_and_pan_together() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("default engine=cpu"));
    window.click(&["Side by side"]);
    let sides = |window: &mut Window| {
        let below_labels = |rect: egui::Rect| rect.with_min_y(rect.top() + 40.0);
        let rects = [window.0.get_by_label("Map of the pinned settings").rect(), window.map()];
        rects.map(|rect| window.picture_of(below_labels(rect)))
    };
    let differing = |[a, b]: &[image::RgbaImage; 2]| {
        a.pixels()
            .zip(b.pixels())
            .filter(|(a, b)| a.0[1].abs_diff(b.0[1]) > 40)
            .count()
    };
    let before = sides(&mut window);
    window.drag_through(&[[0.0, 0.0], [0.1, 0.1], [0.2, 0.2]]);
    let after = sides(&mut window);
    assert!(differing(&after) < 20 && differing(&[before[0].clone(), after[0].clone()]) > 2000);
    window.slide("Overlap", 75.0);
    assert!(differing(&sides(&mut window)) > 200);
    window.click(&["Show From the pinned"]);
    window.press(Modifiers::NONE, Key::F);
    assert!(window.reading("From the pinned, px") < 0.2);
}

#[test]
fn the_map_and_a_chart_are_exported_as_vector_figures() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("default engine=cpu"));
    window.click(&["Show Peak score", "Export", "Export a figure", "SVG", "mm", "Save as"]);
    window.answer(".map.svg", "Save");
    assert!(
        ["Peak score", "width=\"180mm\""]
            .iter()
            .all(|text| folder.read(".map.svg").contains(text))
    );
    window.click(&["Export…", "Save as"]);
    window.answer(".reasons.svg", "Save");
    assert!(folder.read(".reasons.svg").contains("Targets by the first test"));
}
