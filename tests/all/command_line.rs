//! Commands, flags, presets and faults, as a script meets them.

use crate::support::{Folder, accepted_values, median, number, settings};
use nephoscope::unstable::{keys, presets};

const NO_ADAPTER: &str = "WGPU_ADAPTER_NAME=absent nephoscope";

#[test]
fn track_reports_every_target_and_how_it_was_made() {
    let result = Folder::with_frames(3).json("track . --preset forum --engine gpu");
    assert!(
        result["format"] == 1
            && result["engine"] == "gpu"
            && result["adapter"]["name"].is_string()
            && result["settings"]["sbox"] == 24
    );
    assert!(
        number(&result["timings"]["search_ms"]) > 0.0
            && result["inputs"][2]["name"] == "2.npy"
            && result["inputs"][2]["hash"].is_string()
    );
    let (vectors, vector) = (result["vectors"].as_array().unwrap(), &result["vectors"][8]);
    assert_eq!((vectors.len(), &vectors[0]["status"]), (7 * 6, &"search_edge".into()));
    assert_eq!(
        [
            &vector["x"],
            &vector["y"],
            &vector["backward"]["dx"],
            &vector["forward"]["dy"]
        ]
        .map(number),
        [23.5, 23.5, 3.0, -2.0]
    );
}

#[test]
fn listed_files_keep_their_order_and_a_folder_goes_by_natural_name() {
    let folder = Folder::with_frames(3);
    assert_eq!(
        median(accepted_values(
            &folder.json("track 2.npy 1.npy 0.npy --preset forum"),
            "dx"
        )),
        -3.0
    );
    assert!(folder.json("track 0.npy 1.npy")["vectors"][8]["backward"].is_null());
    folder.exits(
        0,
        "mv 0.npy f9.npy; mv 1.npy f10.npy; mv 2.npy f11.npy; echo notes > README.txt",
    );
    assert_eq!(
        median(accepted_values(&folder.json("track . --preset forum"), "dx")),
        3.0
    );
}

#[test]
fn wrong_usage_exits_2_and_says_what_to_do() {
    let folder = Folder::with_frames(4);
    let cases = [
        ("track .", "batch"),
        ("track 0.npy", "two or three"),
        (
            "track 0.npy 1.npy --sbox 3",
            "sbox must be a whole number from 4 to 128",
        ),
        ("track 0.npy 1.npy --sbox 60", "bbox (54) must be at least sbox (60)"),
        ("track 0.npy 1.npy --dt 0", "positive"),
        ("track 0.npy 1.npy --min-score nan", "min_score"),
        ("track 0.npy 1.npy --schedule fastest", "shared-cells"),
        ("track 0.npy 1.npy --preset best", "precise"),
        ("track 0.npy 1.npy --json - --csv -", "two outputs"),
        ("info 0.npy --at 96,0", "outside"),
        ("batch . --out o --shard 0/2", "I/N"),
    ];
    cases
        .into_iter()
        .for_each(|(arguments, phrase)| folder.fails(2, arguments, &[phrase]));
}

#[test]
fn presets_round_trip_and_bad_ones_are_refused_by_name() {
    let (folder, changed) = (
        Folder::with_frames(2),
        settings("precise sbox=31 step=7 min_qi=off schedule=tiled peak=atomic dt=[60,90]"),
    );
    presets::save(&changed, &folder.path("mine.json")).unwrap();
    assert_eq!(nephoscope::Settings::preset(folder.path("mine.json")).unwrap(), changed);
    folder.write(
        "windows.json",
        "\u{feff}{\r\n\"min-score\": 0.9, \"sbox\": 16.0\r\n}\r\n",
    );
    let used = folder.json("track ?.npy --preset windows.json --bbox 40")["settings"].clone();
    assert!(used["min_score"] == 0.9 && used["sbox"] == 16 && used["bbox"] == 40);
    for (text, phrase) in [
        (r#"{"min_scor": 1}"#, "did you mean min_score"),
        (r#"{"overlap": 140}"#, "overlap must be"),
        (r#"{"sbox": null}"#, "sbox cannot be off"),
    ] {
        folder.write("bad.json", text);
        folder.fails(2, "track ?.npy --preset bad.json", &["bad.json", phrase]);
    }
    folder.write("future.json", r#"{"format": 2}"#);
    folder.fails(1, "track ?.npy --preset future.json", &["future.json", "format is 2"]);
}

#[test]
fn every_setting_is_in_the_help_and_the_completions() {
    let folder = Folder::new();
    let texts = [folder.run("track --help").0, folder.run("completions bash").0];
    for (key, text) in keys().flat_map(|key| texts.iter().map(move |text| (key, text))) {
        assert!(text.contains(&format!("--{}", key.flag())), "{}", key.name);
    }
}

#[test]
fn with_no_adapter_the_cpu_engine_runs_and_says_so() {
    let folder = Folder::with_frames(3);
    assert!(folder.exits(0, &format!("{NO_ADAPTER} track .")).0.contains("on CPU"));
    assert!(
        folder
            .exits(0, &format!("{NO_ADAPTER} devices"))
            .0
            .contains("No GPU adapter")
    );
    assert!(
        folder
            .exits(1, &format!("{NO_ADAPTER} track . --engine gpu"))
            .1
            .contains("--engine cpu")
    );
    assert!(folder.run("devices").0.contains("right answer to a known problem"));
}

#[test]
#[cfg(all(feature = "gui", target_os = "linux"))]
fn with_no_display_the_message_points_to_track() {
    let (_, errors) = Folder::new().exits(1, "env -u DISPLAY -u WAYLAND_DISPLAY nephoscope");
    assert!(
        errors.contains("no display") && errors.contains("nephoscope track"),
        "{errors}"
    );
}
