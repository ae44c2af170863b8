//! The real window, driven by the labels of its controls.

mod care;
mod code;
mod feel;
mod fields;
mod laboratory;
mod snapshots;
mod track;
mod tune;
mod winds;

use crate::exports::{arrows_point_up, northward};
use crate::support::{Folder, settings};
use egui::accesskit::Role;
use egui::{Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};
use nephoscope::unstable::gpu::{Plan, Schedule, Workload};
use nephoscope::unstable::{self, App, BuiltIn, Grid, Launch, Source};
use nephoscope::{Tracking, Vector};
use std::sync::Arc;
use std::time::{Duration, Instant};

struct Window<'a>(Harness<'a, App>, &'a Folder);

impl<'a> Window<'a> {
    fn on(folder: &'a Folder, source: Source, words: Option<&str>) -> Self {
        Self::sized(folder, source, words, [1440.0, 1100.0], 1.0)
    }

    fn sized(folder: &'a Folder, source: Source, words: Option<&str>, size: [f32; 2], scale: f32) -> Self {
        let launch = Launch {
            settings: words.map(settings),
            memory: Some(folder.path(".config/window.json")),
            ..Launch::new(source, unstable::tracker_with_cache(folder.path(".cache/tuning.json")))
        };
        let builder = Harness::builder()
            .with_size(size)
            .with_pixels_per_point(scale)
            .with_step_dt(0.05)
            .with_max_steps(100_000)
            .wgpu();
        let mut window = Self(
            builder.build_eframe(|creation| {
                App::new(&creation.egui_ctx, creation.wgpu_render_state.as_ref().unwrap(), launch)
            }),
            folder,
        );
        window.settle();
        window
    }

    fn open(folder: &'a Folder, words: Option<&str>) -> Self {
        Self::on(folder, Source::Files(vec![folder.path("")], Default::default()), words)
    }

    fn settle(&mut self) {
        let (started, mut quiet) = (Instant::now(), 0);
        while quiet < 10 {
            assert!(started.elapsed() < Duration::from_secs(200), "the window never settled");
            self.0.step();
            quiet = if self.0.state().is_settled() { quiet + 1 } else { 0 };
            std::thread::sleep(Duration::from_millis(if quiet == 0 { 5 } else { 0 }));
        }
    }

    fn click(&mut self, labels: &[&str]) {
        for label in labels {
            let is_control = |node: &Node| {
                node.accesskit_node().role() != Role::Label
                    && node
                        .accesskit_node()
                        .label()
                        .is_some_and(|name| name.starts_with(label))
            };
            let controls = self.0.get_all_by_label_contains(label).filter(is_control);
            controls
                .min_by_key(|node| node.accesskit_node().label().map(|name| name.len()))
                .unwrap_or_else(|| panic!("no control is named {label}"))
                .click();
            self.settle();
        }
    }

    fn slide(&mut self, label: &str, value: f64) {
        self.0
            .get_by_role_and_label(Role::Slider, label)
            .set_value_accesskit(value);
        self.settle();
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// By the palette.
    fn command(&mut self, words: &str) {
        self.press(Modifiers::COMMAND, Key::K);
        self.0.event(egui::Event::Text(words.into()));
        self.settle();
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn click_at(&mut self, point: egui::Pos2) {
        self.0.hover_at(point);
        self.0.drag_at(point);
        self.0.drop_at(point);
        self.settle();
    }

    fn point_at(&mut self, point: egui::Pos2) {
        self.0.hover_at(point);
        self.settle();
    }

    /// The names of the controls and the texts that hold these words, from the top down.
    fn texts_with(&self, words: &str) -> Vec<String> {
        let mut nodes: Vec<_> = self.0.query_all_by_label_contains(words).collect();
        nodes.sort_by(|a, b| a.rect().top().total_cmp(&b.rect().top()));
        nodes
            .iter()
            .filter_map(|node| node.accesskit_node().label().or(node.accesskit_node().value()))
            .collect()
    }

    fn picture_of(&mut self, rect: egui::Rect) -> image::RgbaImage {
        let [left, top, width, height] = [rect.left(), rect.top(), rect.width(), rect.height()].map(|at| at as u32);
        image::imageops::crop_imm(&self.0.render().unwrap(), left, top, width, height).to_image()
    }

    fn type_into(&mut self, field: &str, text: &str) {
        self.0
            .get_by_role_and_label(Role::TextInput, field)
            .set_text_value_accesskit(text);
        self.settle();
    }

    /// Answers the dialog that asks for a path.
    fn answer(&mut self, name: &str, button: &str) {
        self.type_into("Path", self.1.path(name).to_str().unwrap());
        self.click(&[button]);
    }

    fn drop_files(&mut self, names: &[&str]) {
        #[derive(Debug)]
        struct File(std::path::PathBuf);
        impl egui::DroppedFile for File {
            fn path(&self) -> &std::path::Path {
                &self.0
            }

            fn bytes(&self) -> Result<Vec<u8>, String> {
                std::fs::read(&self.0).map_err(|cause| cause.to_string())
            }
        }
        self.0.input_mut().dropped_files = names
            .iter()
            .map(|name| Arc::new(File(self.1.path(name))) as _)
            .collect();
        self.settle();
    }

    #[track_caller]
    fn shows(&self, text: &str) {
        assert!(
            self.0.query_all_by_label_contains(text).next().is_some(),
            "the window does not show \"{text}\""
        );
    }

    fn tracking(&self) -> Arc<Tracking> {
        self.0.state().tracking().unwrap().clone()
    }

    fn vectors(&self) -> Vec<Vector> {
        self.tracking().vectors().to_vec()
    }

    /// Whether the device has been given a search kernel whose workgroups are this many lanes.
    fn has_compiled_kernels_of(&self, vector_length: usize) -> bool {
        let tracking = self.tracking();
        let gpu = unstable::run_of(&tracking).gpu.as_ref().unwrap();
        let workload = Workload {
            image: [96, 84],
            ..crate::plans::workload(96, [24, 54, 12])
        };
        let workload = Workload {
            grid: Grid::within(&workload.spec, [0, 0], workload.image).unwrap(),
            ..workload
        };
        let plan = Plan::new(
            workload,
            Schedule {
                vector_length: Some(vector_length),
                ..gpu.schedule
            },
            &gpu.limits,
        )
        .unwrap();
        let program = &plan
            .kernels
            .iter()
            .find(|kernel| kernel.name == "correlate")
            .unwrap()
            .program;
        assert!(
            program
                .source
                .text()
                .contains(&format!("const LANES = {vector_length}u;"))
        );
        gpu.compiler.has(program)
    }

    fn map(&self) -> egui::Rect {
        self.0.get_by_label("Map of the frames").rect()
    }
}

#[test]
fn it_opens_on_the_cyclone_and_inspects_a_clicked_target() {
    let folder = Folder::new();
    let mut window = Window::on(&folder, Source::BuiltIn(BuiltIn::Cyclone, 0, 1), None);
    ["Simulated cyclone", "Up to date"]
        .into_iter()
        .for_each(|text| window.shows(text));
    window.click_at(window.map().center());
    for text in [
        "m/s from",
        "Backward, 0.9",
        "Forward, 0.9",
        "Median residual",
        "95 % ellipse",
        "°N",
    ] {
        window.shows(text);
    }
    window.click(&["Close the inspector"]);
    assert!(window.texts_with("Backward, 0.9").is_empty());
}

#[test]
fn boxes_change_the_vectors_and_vector_length_only_the_time() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("forum engine=cpu"));
    assert!(
        window
            .0
            .get_by_role_and_label(Role::Slider, "Vector length")
            .accesskit_node()
            .is_disabled()
    );
    window.shows("schedules are the GPU's");
    window.slide("Overlap", 75.0);
    assert_eq!(window.vectors().len(), 13 * 11);
    window.slide("Target box", 32.0);
    assert_eq!(window.vectors().len(), 9 * 7);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.vectors().len(), 13 * 11);

    let mut window = Window::open(&folder, Some("forum engine=gpu"));
    let motions = |window: &Window| {
        window
            .vectors()
            .iter()
            .map(|vector| (vector.status, vector.dx, vector.dy))
            .collect::<Vec<_>>()
    };
    let before = motions(&window);
    window.click(&["Pin"]);
    assert!(!window.has_compiled_kernels_of(64));
    window.slide("Vector length", 64.0);
    assert!(window.has_compiled_kernels_of(64));
    assert_eq!(motions(&window), before);
    window.shows("the pinned run's time");
    window.click(&["Code"]);
    window.shows("2 x 2 cells of 12 px");
}

#[test]
fn exports_match_the_command_line_and_a_saved_result_reopens() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("default dt=1200 pixel_size=4000 sbox=20"));
    window.click(&["Export", "Export JSON"]);
    window.answer("window.json", "Save");
    assert_eq!(
        folder.read_json("window.json")["vectors"],
        folder.json("track . --dt 1200 --pixel-size 4000 --sbox 20")["vectors"]
    );
    let saved = window.vectors();
    window.click(&["Preset", "forum"]);
    assert_ne!(window.vectors(), saved);
    window.drop_files(&["window.json"]);
    assert_eq!(window.vectors(), saved);
}

#[test]
fn northward_arrows_point_up_however_the_file_is_stored() {
    for is_south_up in [false, true] {
        let folder = northward(is_south_up);
        let mut window = Window::open(&folder, Some("forum step=36"));
        window.click(&["Show Coastlines", "Show Latitude and"]);
        assert!(arrows_point_up(&window.picture_of(window.map())));
    }
}

#[test]
fn a_threshold_reruns_no_search_and_a_bad_drop_keeps_the_scene() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("default"));
    let before = window.tracking();
    window
        .0
        .get_by_role_and_label(Role::SpinButton, "Min contrast")
        .set_value_accesskit(1000.0);
    window.settle();
    window.shows("Kept 0 of 42");
    assert_eq!(
        unstable::run_of(&window.tracking()).timings.search_ms,
        unstable::run_of(&before).timings.search_ms
    );

    folder.write("cut.npy", &std::fs::read(folder.path("1.npy")).unwrap()[..900]);
    window.drop_files(&["0.npy", "cut.npy"]);
    ["cut.npy: it is truncated", "0.npy > 1.npy > 2.npy"]
        .into_iter()
        .for_each(|text| window.shows(text));
}

#[test]
fn sliders_dragged_wildly_during_a_long_run_end_on_the_last_value_and_it_can_be_cancelled() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(4));
    let mut window = Window::on(
        &folder,
        Source::BuiltIn(BuiltIn::Headline, 300, 1),
        Some("forum engine=reference sbox=8 bbox=12 overlap=0"),
    );
    let mut drag = |window: &mut Window, label: &str, range: std::ops::Range<usize>| {
        window
            .0
            .get_by_role_and_label(Role::Slider, label)
            .set_value_accesskit(random.usize(range) as f64);
        window.0.step();
    };
    for _ in 0..30 {
        [("Target box", 30..90), ("Search box", 150..256), ("Overlap", 80..95)]
            .into_iter()
            .for_each(|(label, range)| drag(&mut window, label, range));
    }
    std::thread::sleep(Duration::from_millis(300));
    window.0.run_steps(2);
    window.press(Modifiers::NONE, Key::Escape);
    window.shows("Not up to date");
    [("Overlap", 0..1), ("Target box", 10..11), ("Search box", 16..17)]
        .into_iter()
        .for_each(|(label, range)| drag(&mut window, label, range));
    window.settle();
    assert_eq!(window.vectors().len(), 30 * 30);
}

#[test]
fn a_folder_is_a_timeline_whose_loop_exports() {
    let folder = Folder::with_frames(5);
    let mut window = Window::open(&folder, None);
    window.press(Modifiers::NONE, Key::PageDown);
    window.shows("1.npy > 2.npy > 3.npy");
    window.click(&["Export", "Export the loop"]);
    window.answer(".loop.gif", "Save");
    assert_eq!(folder.json("info .loop.gif")["frames"], 3);
    window.click(&["Frames", "Reverse"]);
    assert!(window.vectors()[8].dx.unwrap() < -2.9);
}

#[test]
fn settings_are_remembered_and_a_damaged_file_is_set_aside() {
    let folder = Folder::with_frames(3);
    Window::open(&folder, Some("default dt=60 pixel_size=9")).slide("Overlap", 0.0);
    let vectors = Window::open(&folder, None).vectors();
    assert!(vectors.len() == 4 * 3 && vectors.iter().all(|vector| vector.speed.is_none()));
    assert_eq!(
        folder.read_json(".config/window.json")["recent"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    folder.write(".config/window.json", r#"{"format": 1, "settings": {"sbox": -4}}"#);
    Window::open(&folder, None).shows("set aside");
    assert!(folder.read(".config/window.damaged").contains("-4"));
}

#[test]
fn the_studies_measure_recommend_and_compare() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, None);
    window.tracking().save_json(folder.path("own.json")).unwrap();
    window.click(&["Reference", "Load reference winds"]);
    window.answer("own.json", "Load");
    window.shows("20 of 20");
    window.click(&["Accuracy", "Test on my image"]);
    ["Simulated vortex on 1.npy", "Median error"]
        .into_iter()
        .for_each(|text| window.shows(text));
    window.click(&["Back to my frames", "Tune", "Which boxes?", "Apply"]);
    window.shows("Use a 16 px target box");
    assert_eq!(window.vectors().len(), 11 * 9);
}

#[test]
fn the_settings_that_the_release_remembered_open_whole() {
    let (folder, released) = (Folder::with_frames(3), crate::release::pinned_json("window.json"));
    folder.write(".config/window.json", released.to_string());
    let mut window = Window::open(&folder, None);
    assert_eq!(window.vectors().len(), 8 * 7);
    window.press(Modifiers::NONE, Key::T);
    let stored = folder.read_json(".config/window.json");
    for (name, value) in released["settings"].as_object().unwrap() {
        assert_eq!(&stored["settings"][name], value, "{name}");
    }
    assert!(stored["is_light"] == true && stored["recent"][1] == released["recent"][0]);
    assert!(stored["style"] == released["style"] && stored["download"] == released["download"]);
}
