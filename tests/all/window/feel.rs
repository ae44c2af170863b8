//! Fields, units, the keyboard, the layout, and rest.

use super::Window;
use crate::support::Folder;
use egui::accesskit::Role;
use egui::{Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};
use std::time::Duration;

#[test]
fn clicking_into_any_field_and_away_changes_nothing() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(
        &folder,
        Some("default engine=cpu dt=0.0333333333333 pixel_size=0.00005 min_score=0.61234567891"),
    );
    let (before, count) = (window.tracking(), window.0.get_all_by_role(Role::SpinButton).count());
    assert!(count > 12);
    for nth in 0..count {
        window.0.get_all_by_role(Role::SpinButton).nth(nth).unwrap().focus();
        window.0.run_steps(2);
        window.0.get_by_label("Map of the frames").focus();
        window.0.run_steps(2);
    }
    window.settle();
    assert!(std::sync::Arc::ptr_eq(&before, &window.tracking()));
    assert!(window.texts_with("Automatic range").is_empty());
    let shown: Vec<_> = window
        .0
        .get_all_by_role(Role::SpinButton)
        .filter_map(|field| field.accesskit_node().value())
        .collect();
    assert!(shown.iter().any(|text| text == "50 µm"), "{shown:?}");
    window.click_at(window.map().center());
    window.shows("mm/s from");
}

#[test]
fn the_keyboard_alone_sets_inspects_and_selects() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("default engine=cpu"));
    window.command("overlap 75");
    assert_eq!(window.vectors().len(), 13 * 11);
    window.press(Modifiers::NONE, Key::V);
    window.press(Modifiers::NONE, Key::Enter);
    window.shows("Target 47.5, 41.5");
    window.press(Modifiers::SHIFT, Key::ArrowRight);
    window.shows("Target 53.5, 41.5");
    window.command("select in sight");
    window.shows("143, of which");
    window.command("source cuda");
    window.shows("Write the CUDA program");
    window.press(Modifiers::COMMAND, Key::Num2);
    window.shows("Time the selected");
}

#[test]
fn panes_collapse_and_fill_the_window_and_the_layout_is_remembered() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("default engine=cpu"));
    let usual = window.map().width();
    window.click(&["Fill the window with Map"]);
    assert!(window.map().width() > 1400.0 && window.texts_with("Target box").is_empty());
    window.click(&["Put back Map", "Collapse Settings", "Tune"]);
    let mut window = Window::open(&folder, None);
    window.shows("Time the selected");
    window.click(&["Track"]);
    assert!(window.map().width() > usual + 200.0);
    window.command("reset the layout");
    assert_eq!(window.map().width(), usual);
}

#[test]
fn an_idle_window_asks_for_no_frame_in_any_workspace() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("default engine=cpu"));
    window.press(Modifiers::NONE, Key::R);
    window.click_at(window.map().center());
    let wait = |window: &mut Window| {
        window.0.remove_cursor();
        window.0.run_steps(40);
        window.0.output().viewport_output[&egui::ViewportId::ROOT].repaint_delay
    };
    for key in [Key::Num3, Key::Num2, Key::Num1] {
        window.press(Modifiers::COMMAND, key);
        assert_eq!(wait(&mut window), Duration::MAX, "{key:?}");
    }
    window.press(Modifiers::NONE, Key::B);
    assert!(wait(&mut window) < Duration::from_secs(1));
}
