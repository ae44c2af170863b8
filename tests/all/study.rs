//! `sweep`: one study of time and quality.

use crate::support::{Folder, number};
use serde_json::Value;

fn trials(study: &Value) -> &Vec<Value> {
    study["trials"].as_array().unwrap()
}

#[test]
fn it_crosses_four_lists_and_answers_for_a_time_limit() {
    let folder = Folder::with_frames(3);
    folder.run("sweep . --sbox 8,16 --bbox 26 --step 4,8 --vector-length 32,64,64 --json .all.json --csv .all.csv");
    let mut study = folder.read_json(".all.json");
    assert!(trials(&study).len() == 8 && folder.read(".all.csv").lines().count() == 9 && study["remaining"] == 0);
    assert!(
        study["command"]
            .as_str()
            .unwrap()
            .starts_with("nephoscope sweep . --sbox")
            && study["adapter"]["name"].is_string()
    );
    for (n, trial) in trials(&study).iter().enumerate() {
        assert!(
            trial["vector_length"] == [32, 64][n % 2] && trial["step"] == [4, 8][n / 2 % 2],
            "{trial}"
        );
        let [low, high] = [0, 1].map(|end| number(&trial["time_interval_ms"][end]));
        assert!(
            (low..=high).contains(&number(&trial["time_ms"])) && trial["samples_ms"].as_array().unwrap().len() >= 5
        );
        assert!(
            number(&trial["yield"]) > 0.3 && number(&trial["known_motion_error_px"]) < 1.0,
            "{trial}"
        );
    }

    // With times that are known, the answers are too.
    for (n, trial) in study["trials"].as_array_mut().unwrap().iter_mut().enumerate() {
        let ms = [5.0, 4.0, 2.0, 1.0, 9.0, 8.0, 7.0, 6.0][n];
        (trial["time_ms"], trial["time_interval_ms"]) = (ms.into(), vec![ms - 0.1, ms + 0.1].into());
        (trial["yield"], trial["known_motion_error_px"]) = (0.9.into(), [0.3, 0.1][n / 4].into());
    }
    folder.write(".known.json", study.to_string());
    let within = |ms: f64| folder.json(&format!("sweep --open .known.json --within {ms}"));
    assert_eq!(
        [1.05, 3.0, 5.5, 7.5, 20.0].map(|ms| within(ms)["recommended"].as_u64()),
        [None, Some(3), Some(1), Some(7), Some(5)]
    );
    let marks: Vec<bool> = trials(&within(20.0))
        .iter()
        .map(|trial| trial["is_best_trade_off"] == true)
        .collect();
    assert_eq!(marks, [false, true, false, true, false, true, false, true]);
    folder.fails(2, "sweep . --engine cpu --vector-length 32,64", &["only the GPU"]);
}

#[test]
fn a_stopped_study_goes_on_where_it_left_off_and_only_on_the_same_frames() {
    let (folder, lists) = (Folder::with_frames(4), "--sbox 8,12,16 --bbox 26,300 --engine cpu");
    folder.fails(2, &format!("sweep . {lists}"), &["bbox must be"]);
    let sweep = |words: &str| folder.json(&format!("sweep {words} --sbox 8,12,90 --bbox 26,100 --engine cpu"));
    let first = sweep("0.npy 1.npy 2.npy --seconds 0.01");
    assert!(trials(&first).len() == 1 && first["remaining"] == 4, "{first}");
    let samples = |study: &Value| study["trials"][0]["samples_ms"].clone();
    assert_ne!(samples(&sweep("1.npy 2.npy 3.npy --seconds 0.01")), samples(&first));
    let whole = sweep("0.npy 1.npy 2.npy");
    assert!(samples(&whole) == samples(&first) && trials(&whole).len() == 4 && whole["remaining"] == 0);
    assert!(whole["refused"][0]["why"].as_str().unwrap().contains("does not fit"));
    assert_ne!(samples(&sweep("0.npy 1.npy 2.npy --seconds 0.01")), samples(&first));
}
