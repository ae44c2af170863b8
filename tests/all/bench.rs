//! `bench`, `explain` and `tune`. These check what is reported, never how fast it is.

use crate::support::{Folder, number};
use nephoscope::unstable::statistics::{Comparison, has_settled, quantile};
use nephoscope::unstable::tune;

const SMALL: &str = "--scene headline --scene-size 72";

#[test]
fn every_named_schedule_is_verified_at_the_real_box_sizes() {
    let report = Folder::new().json(&format!("bench {SMALL} --seconds 8"));
    let rows = report["schedules"].as_array().unwrap();
    assert!(report["format"] == 1 && rows.len() == 17 && rows[16]["name"] == "cpu");
    for row in rows {
        assert!(
            row["verified"] == true && row["refused"].is_null() && row["samples_ms"].as_array().unwrap().len() >= 3,
            "{row}"
        );
        assert!(
            number(&row["median_ms"]) > 0.0
                && row["kernels"][0]["name"].is_string()
                && number(&row["worst_score_error"]) < 1e-3,
            "{row}"
        );
    }
}

#[test]
fn too_little_time_is_announced_and_spent_on_a_part_of_the_scene() {
    let (json, said) = Folder::new().run("bench --scene-size 600 --schedule cpu --step 1 --seconds 0.05 --json -");
    assert!(said.contains("% of the scene") && said.contains("about 1 s"), "{said}");
    assert!(number(&serde_json::from_str::<serde_json::Value>(&json).unwrap()["share_of_scene"]) < 1.0);
}

#[test]
fn a_refusal_is_a_row_and_saved_results_are_a_baseline() {
    let folder = Folder::new();
    let (table, _) = folder.run(&format!(
        "bench {SMALL} --schedule tiled,cpu --bbox 200 --json saved.json"
    ));
    assert!(
        table.contains("refused: staging needs") && folder.read_json("saved.json")["schedules"][0]["verified"] == false
    );
    let mut slower = folder.read_json("saved.json");
    slower["schedules"][1]["samples_ms"] = vec![1e6; 5].into();
    folder.write("slower.json", slower.to_string());
    let (table, _) = folder.run(&format!(
        "bench {SMALL} --schedule cpu --bbox 200 --baseline slower.json"
    ));
    assert!(table.contains("x faster"), "{table}");
}

#[test]
fn ratios_need_a_clear_difference() {
    let (steady, noisy) = ([2.0, 2.01, 1.99, 2.0, 2.02], [1.0, 3.0, 1.8, 2.6, 1.4]);
    assert_eq!(
        Comparison::of(&steady, &steady.map(|ms| 4.0 * ms)).to_string(),
        "4.00x faster"
    );
    assert_eq!(Comparison::of(&noisy, &steady), Comparison::NoClearDifference);
    assert_eq!(Comparison::of(&steady[..2], &noisy), Comparison::TooFewSamples);
    assert!(quantile(&noisy, 0.25) == 1.4 && has_settled(&steady) && !has_settled(&noisy));
}

#[test]
fn explain_gives_the_mapping_the_idle_knobs_and_the_code() {
    let folder = Folder::new();
    let (text, _) = folder.run(&format!("explain {SMALL} --schedule row-by-row --wgsl"));
    for phrase in [
        "a row at a time over 128 lanes",
        "24 %",
        "only the workers mapping",
        "!$acc parallel loop",
        "fn score_offset",
    ] {
        assert!(text.contains(phrase), "no {phrase} in {text}");
    }
    let measured = folder.json(&format!("explain {SMALL} --schedule forum --measure"));
    assert!(number(&measured["rates"]["gflops"]) > 0.0 && number(&measured["kernels"][1]["measured_ms"]) > 0.0);
    assert_eq!((100.0 * number(&measured["kernels"][1]["lanes_busy"])).round(), 94.0);
}

#[test]
fn the_tuner_takes_the_fastest_verified_schedule_but_only_if_it_is_clearly_faster() {
    let around = |ms: f64, spread: f64| Some([-1.0, -0.5, 0.0, 0.5, 1.0].map(|step| ms + step * spread).to_vec());
    assert_eq!(
        tune::winner(&[around(2.0, 0.01), around(1.5, 0.01), None, around(1.0, 0.01)]),
        Some(3)
    );
    assert_eq!(tune::winner(&[around(2.0, 0.5), around(1.9, 0.5)]), Some(0));
    assert_eq!(tune::winner(&[around(2.0, 0.01), around(3.0, 0.01)]), Some(0));
    assert_eq!(tune::winner(&[None, around(4.0, 0.01), around(3.0, 0.01)]), Some(2));
    assert_eq!(tune::winner(&[None, None]), None);
}

#[test]
fn explain_sees_and_times_the_pyramid_refinement_and_temperatures() {
    let explained = Folder::new().json("explain --scene headline --scene-size 200 --preset precise --measure");
    let kernels = explained["kernels"].as_array().unwrap();
    for name in ["pyramid", "refine", "temperature"] {
        let kernel = kernels
            .iter()
            .find(|kernel| kernel["name"] == name)
            .unwrap_or_else(|| panic!("no {name}"));
        assert!(
            number(&kernel["measured_ms"]) > 0.0 && number(&kernel["operations"]) > 0.0,
            "{name}"
        );
        assert!(kernel["wgsl"].as_str().unwrap().contains("fn main"), "{name}");
    }
}

#[test]
fn auto_uses_the_tuned_winner_and_a_damaged_cache_is_set_aside() {
    let (folder, boxes) = (Folder::new(), format!("{SMALL} --sbox 8 --bbox 16"));
    let tuned = folder.json(&format!("tune {boxes} --seconds 4"));
    let rows = tuned["schedules"].as_array().unwrap();
    let row = |name: &str| rows.iter().find(|row| row["name"] == name).unwrap();
    let winner = row(tuned["winner"].as_str().unwrap());
    assert!(
        rows.len() > 1 && winner["verified"] == true && winner["schedule"] == tuned["schedule"],
        "{tuned}"
    );
    assert_eq!(
        [&tuned["median_ms"], &tuned["default_ms"]],
        [&winner["median_ms"], &row("shared-cells")["median_ms"]]
    );
    let mut cache = folder.read_json(".cache/tuning.json");
    assert_eq!(cache["winners"][0]["schedule"], tuned["schedule"]);
    // A knob that leaves the shaders as they are, so that the winner is told from the default whichever won.
    cache["winners"][0]["schedule"]["residency"] = "upload".into();
    folder.write(".cache/tuning.json", cache.to_string());
    assert_eq!(
        folder.json(&format!("track {boxes} --engine gpu"))["schedule"],
        cache["winners"][0]["schedule"]
    );
    assert_eq!(
        folder.json(&format!("track {boxes} --overlap 0 --engine gpu"))["schedule"]["residency"],
        "keep"
    );

    // Before there was a `regroup` knob, caches did not name it.
    cache["winners"][0]["schedule"]
        .as_object_mut()
        .unwrap()
        .remove("regroup");
    folder.write(".cache/tuning.json", cache.to_string());
    assert!(
        !folder
            .run(&format!("track {boxes} --engine gpu"))
            .1
            .contains("set aside")
    );

    folder.write(".cache/tuning.json", "{\"format\": 1, \"winn");
    assert!(
        folder
            .run(&format!("track {boxes} --engine gpu"))
            .1
            .contains("set aside")
    );
    assert_eq!(folder.list(".cache"), ["tuning.damaged"]);
}
