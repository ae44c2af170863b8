//! Kernels and saved times in the window.

use super::Window;
use crate::support::Folder;
use egui_kittest::kittest::Queryable;
use std::time::Duration;

impl Window<'_> {
    /// Saves a file as an editor would, and waits for the window to notice.
    fn save_in_an_editor(&mut self, name: &str, text: &str) {
        self.1.write(name, text);
        std::thread::sleep(Duration::from_millis(600));
        self.settle();
    }
}

#[test]
fn a_kernel_is_reloaded_when_it_is_saved_and_a_wrong_one_gives_no_vectors() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("forum sbox=8 bbox=16 overlap=0"));
    let motions = |window: &Window| -> Vec<_> {
        let whole = |pixels: Option<f32>| pixels.map(f32::round);
        let vectors = window.vectors();
        vectors.iter().map(|found| [found.dx, found.dy].map(whole)).collect()
    };
    let built_in = motions(&window);
    window.click(&["Code", "New kernel"]);
    window.answer(".mine.wgsl", "Save");
    window.shows("Up to date");
    let kernels = nephoscope::unstable::run_of(&window.tracking()).timings.kernels.clone();
    assert!(kernels.iter().any(|kernel| kernel.name == "clear") && motions(&window) == built_in);

    let template = folder.read(".mine.wgsl");
    window.save_in_an_editor(".mine.wgsl", &format!("\n  oops {template}"));
    window.shows("mine.wgsl:2:3");
    let highest = |text| {
        window
            .0
            .query_all_by_label_contains(text)
            .map(|node| node.rect().top())
            .fold(f32::MAX, f32::min)
    };
    let [faulty, caret] = ["oops", "  ^"].map(highest);
    assert!(
        caret > faulty && caret - faulty < 20.0,
        "the fault is not under its line"
    );
    window.save_in_an_editor(
        ".mine.wgsl",
        &template.replace("covariance * scale", "0.5 * covariance * scale"),
    );
    ["They first differ", "Not up to date"]
        .into_iter()
        .for_each(|text| window.shows(text));
    window.save_in_an_editor(".mine.wgsl", &template);
    window.shows("Up to date");
}

#[test]
fn a_saved_benchmark_reopens_and_says_that_it_is_of_other_frames() {
    let folder = Folder::with_frames(3);
    folder.run("bench --scene headline --scene-size 72 --schedule cpu --seconds 1 --json .bench.json");
    let mut window = Window::open(&folder, None);
    window.drop_files(&[".bench.json"]);
    ["other frames", "0.npy > 1.npy > 2.npy"]
        .into_iter()
        .for_each(|text| window.shows(text));
}
