//! The Tune workspace: the table of runs and its chart.

use super::Window;
use crate::fixtures::npy;
use crate::support::{Folder, drifting};

impl Window<'_> {
    /// The table's rows, each as its cells.
    fn runs(&self) -> Vec<Vec<String>> {
        let rows = self
            .texts_with("Run ")
            .into_iter()
            .filter(|text| text.matches(", ").count() >= 10);
        rows.map(|row| row["Run ".len()..].split(", ").map(String::from).collect())
            .collect()
    }

    fn column(&self, nth: usize) -> Vec<String> {
        self.runs().into_iter().map(|cells| cells[nth].clone()).collect()
    }
}

#[test]
fn every_run_is_kept_timed_sorted_restored_and_exported() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("default engine=cpu"));
    let first = window.vectors();
    window.slide("Target box", 32.0);
    window.click(&["Kernel times in ms"]);
    window.slide("Target box", 16.0);
    assert_eq!(window.column(2), ["16", "32", "24"]);
    let runs = window.runs();
    assert!(runs[0][7].contains(" - ") && runs[0][9].parse::<f64>().unwrap() < 1.0 && runs[0][10] == "verified");
    assert!(runs[2][7] == "-" && runs[2][11] == "not verified");

    window.click(&["Sort by sbox"]);
    assert_eq!(window.column(2), ["16", "24", "32"]);
    window.click(&["Sort by sbox", "Run 1, "]);
    assert_eq!(window.column(2), ["32", "24", "16"]);
    assert_eq!(window.vectors(), first);

    window.click(&["Select run 2", "Select run 3", "Time the selected"]);
    assert!(window.column(10)[2].ends_with("run 2"));
    window.click(&["Export the runs"]);
    window.answer(".runs.csv", "Save");
    let mut table = csv::Reader::from_path(folder.path(".runs.csv")).unwrap();
    let sbox = table.headers().unwrap().iter().position(|name| name == "sbox").unwrap();
    assert_eq!(
        table
            .records()
            .map(|row| row.unwrap()[sbox].to_owned())
            .collect::<Vec<_>>(),
        ["32", "24", "16"]
    );
    window.click(&["Remove"]);
    assert_eq!(window.column(0), ["1"]);
}

#[test]
fn runs_of_other_frames_say_so_and_bring_no_interval_with_them() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("default engine=cpu sbox=20 dt=60 pixel_size=1000"));
    window.click(&["Tune"]);
    (0..2).for_each(|time| {
        _ = folder.write(
            &format!("new/{time}.npy"),
            npy([96, 84], &drifting([96, 84], [1, 1], time + 9)),
        )
    });
    window.drop_files(&["new"]);
    window.slide("Target box", 32.0);
    assert_eq!(window.column(10), ["verified", "verified", "other frames; verified"]);
    window.click(&["Run 1, "]);
    assert!(window.vectors()[0].x == 9.5 && window.vectors().iter().all(|vector| vector.speed.is_none()));
}

#[test]
fn a_sweep_fills_the_table_and_every_chart_is_drawn() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("forum engine=gpu sbox=8 bbox=14 overlap=0"));
    window.click(&["Tune"]);
    window.type_into("Values of Vector length", "32,64");
    window.click(&["Run the sweep"]);
    assert_eq!(window.column(5)[..4], ["64", "32", "64", "32"]);
    window.shows("Time against vector length");
    for (tab, title) in [
        ("Kernels", "Kernels. 0.npy"),
        ("Times", "Times. 0.npy"),
        ("Time against quality", "Labels are"),
        ("Roofline", "GFLOP/s"),
    ] {
        window.click(&[tab]);
        window.shows(title);
    }
}
