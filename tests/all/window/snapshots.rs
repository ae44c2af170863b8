//! A picture of each workspace. `UPDATE_SNAPSHOTS=1` writes them anew, to be looked at.

use super::Window;
use crate::support::Folder;
use egui::{Key, Modifiers, Rect};
use egui_kittest::SnapshotOptions;
use egui_kittest::kittest::Queryable;
use nephoscope::unstable::{BuiltIn, Source};

const SIZE: [f32; 2] = [1280.0, 720.0];
/// Adapters differ at the edges of shapes. A moved control or a lost line of text is far more.
const MOST_DIFFERING: usize = 300;

impl Window<'_> {
    /// What holds a time that was just measured, or names this machine, is covered.
    fn snapshot(&mut self, name: &str) {
        self.0.remove_cursor();
        self.0.run_steps(20);
        let times = self
            .0
            .query_all_by_label_contains("Kernel times in ms")
            .map(|bar| bar.rect());
        let bars = [
            Rect::from_x_y_ranges(480.0..=1210.0, 0.0..=28.0),
            Rect::from_x_y_ranges(0.0..=SIZE[0], SIZE[1] - 24.0..=SIZE[1]),
        ];
        times
            .chain(bars)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|rect| self.0.mask(rect));
        self.0
            .snapshot_options(name, &SnapshotOptions::new().max_failed_pixels(MOST_DIFFERING));
    }
}

#[test]
fn each_workspace_looks_as_it_did() {
    let folder = Folder::new();
    let mut window = Window::sized(
        &folder,
        Source::BuiltIn(BuiltIn::Headline, 240, 1),
        Some("default engine=cpu"),
        SIZE,
        1.0,
    );
    window.click_at(window.map().center());
    window.snapshot("track");

    window.press(Modifiers::NONE, Key::T);
    window.press(Modifiers::COMMAND, Key::Num3);
    window.snapshot("code");

    window.press(Modifiers::NONE, Key::T);
    window.press(Modifiers::COMMAND, Key::Num2);
    window.click(&["Select all", "Remove"]);
    folder.write("bench.json", crate::release::pinned_json("bench.json").to_string());
    window.drop_files(&["bench.json"]);
    window.click(&["Kernels"]);
    window.snapshot("tune");
}
