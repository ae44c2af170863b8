//! Whole sequences.

use crate::fixtures::{NetCdf, lat_lon_frame, npy};
use crate::support::{Folder, drifting};

#[test]
fn batch_matches_track_and_redoes_only_what_changed() {
    let folder = Folder::with_frames(6);
    assert!(folder.run("batch . --out out --also csv").1.contains("4 written"));
    assert_eq!(
        folder.read_json("out/3.json")["vectors"],
        folder.json("track 2.npy 3.npy 4.npy")["vectors"]
    );
    assert!(
        folder
            .run("batch . --out out --also csv")
            .1
            .contains("0 written to out, 4 skipped")
    );
    folder.write("5.npy", npy([96, 84], &drifting([96, 84], [1, 1], 0)));
    folder.write("out/1.json", &folder.read("out/1.json")[..3000]);
    assert!(
        folder
            .run("batch . --out out")
            .1
            .contains("2 written to out, 2 skipped")
    );
    assert!(folder.run("batch . --out out --min-score 0.9").1.contains("4 written"));
}

#[test]
fn a_bad_frame_costs_only_its_triplets() {
    let folder = Folder::with_frames(8);
    folder.write("3.npy", "cut");
    folder.fails(
        1,
        "batch . --out out",
        &[
            "around 2.npy",
            "around 4.npy",
            "3.npy: it is not",
            "3 written",
            "3 failed",
        ],
    );
    assert_eq!(folder.list("out"), ["1.json", "5.json", "6.json"]);
}

#[test]
fn gaps_in_time_are_not_tracked_across() {
    let folder = Folder::new();
    for time in [0, 1, 2, 3, 6, 7, 8] {
        folder.write(
            &format!("{time}.nc"),
            lat_lon_frame([48, 48], &drifting([48, 48], [1, 0], time), 10.0 * time as f64, false),
        );
    }
    assert!(folder.run("batch . --out out").1.contains("around 3.nc spans a gap"));
    assert_eq!(folder.list("out"), ["1.json", "2.json", "7.json"]);
}

#[test]
#[ignore = "needs GNU parallel"]
fn shards_under_gnu_parallel_leave_no_gaps_or_repeats() {
    let folder = Folder::with_frames(13);
    folder.exits(
        0,
        "parallel nephoscope batch ?.npy 1?.npy --out shard{} --shard {}/4 ::: 1 2 3 4",
    );
    let made: Vec<usize> = (1..=4)
        .flat_map(|shard| folder.list(&format!("shard{shard}")))
        .map(|name| name.trim_end_matches(".json").parse().unwrap())
        .collect();
    assert!(made.len() == 11 && (1..=11).all(|n| made.contains(&n)), "{made:?}");
}

#[test]
fn a_killed_batch_leaves_whole_results_and_resumes() {
    let folder = Folder::with_frames(40);
    let mut running = folder
        .shell("exec nephoscope batch . --out out --step 2")
        .spawn()
        .unwrap();
    while !folder.path("out/2.json").exists() {
        assert!(running.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    running.kill().unwrap();
    running.wait().unwrap();
    let finished: Vec<_> = folder
        .list("out")
        .into_iter()
        .filter(|name| name.ends_with(".json"))
        .collect();
    finished
        .iter()
        .for_each(|name| assert!(folder.read_json(&format!("out/{name}"))["vectors"].is_array()));
    let expected = format!("{} written to out, {} skipped", 38 - finished.len(), finished.len());
    assert!(finished.len() < 38 && folder.run("batch . --out out --step 2").1.contains(&expected));
}

#[test]
#[ignore = "needs GNU time"]
fn memory_is_flat_over_500_frames() {
    let peak_kilobytes = |count: usize| {
        let (folder, frame) = (Folder::new(), npy([256, 256], &drifting([256, 256], [0, 0], 0)));
        (0..count).for_each(|n| _ = folder.write(&format!("{n}.npy"), &frame));
        // Otherwise the allocator keeps freed pages for a while, and the peak depends on timing.
        folder.exits(
            0,
            "env MIMALLOC_PURGE_DELAY=0 time -o peak.txt -f %M nephoscope batch . --out out --engine cpu --overlap 0",
        );
        folder.read("peak.txt").trim().parse::<usize>().unwrap()
    };
    // The extra frames hold 115 MB, and like runs differ by 10.
    assert!(peak_kilobytes(500) < peak_kilobytes(50) + 30_000);
}

#[test]
fn reading_and_writing_side_by_side_changes_no_result_and_keeps_the_order() {
    let folder = Folder::with_frames(14);
    folder.write("6.npy", "cut");
    let run = |threads: usize| {
        let line = format!(
            "RAYON_NUM_THREADS={threads} nephoscope batch . --out out{threads} --preset precise --mean {threads}.csv"
        );
        let said = folder.shell(&line).output().unwrap().stderr;
        let said = String::from_utf8(said).unwrap();
        said.lines()
            .filter(|line| line.starts_with("failed"))
            .collect::<String>()
    };
    let failures = run(1);
    assert!(failures.contains("around 5.npy") && failures == run(16), "{failures}");
    assert!(folder.list("out1").len() == 9 && folder.list("out1") == folder.list("out16"));
    for name in folder.list("out1") {
        let [one, many] = [1, 16].map(|threads| folder.read_json(&format!("out{threads}/{name}"))["vectors"].take());
        assert_eq!(one, many, "{name}");
    }
    let rows = |name: &str| Vec::from_iter(folder.read(name).lines().skip(2).map(String::from));
    assert_eq!(rows("1.csv"), rows("16.csv"));
}

#[test]
fn a_mean_of_results_that_have_been_replaced_is_told() {
    let (folder, told) = (Folder::with_frames(4), "mean.csv is left in the folder");
    let tells = |flags: &str| {
        folder
            .run(&format!("batch . --out out --engine cpu {flags}"))
            .1
            .contains(told)
    };
    assert!(!tells("--mean out/mean.csv") && !tells("--also csv"));
    assert!(!tells("--sbox 16 --mean out/mean.csv"));
    assert!(tells("--sbox 20"));
    folder.write("3.npy", npy([96, 84], &drifting([96, 84], [1, 1], 0)));
    assert!(tells("--sbox 20"));
}

#[test]
fn the_validation_and_mean_of_another_variable_are_not_replaced() {
    let folder = Folder::new();
    for (name, time) in ["ir", "wv"]
        .into_iter()
        .flat_map(|name| [0, 1, 2].map(|time| (name, time)))
    {
        let values = drifting([60, 60], [2, 1], time);
        let file = NetCdf::default().variable(name, &[("y", 60), ("x", 60)], &values, "");
        folder.write(&format!("{name}/{name}{time}.nc"), file.classic());
    }
    folder.write("truth.csv", "x,y,dx,dy\n23.5,23.5,2,1\n");
    for (flag, file) in [
        ("--reference truth.csv", "validation.json"),
        ("--mean mean.nc", "mean.nc"),
        ("--mean mean.json", "mean.json"),
    ] {
        let batch = |frames: &str| format!("batch {frames} {flag} --out out --engine cpu");
        for same in ["ir", "ir --variable ir", "ir"] {
            folder.run(&batch(same));
        }
        for other in ["wv", "wv --variable wv"] {
            folder.fails(1, &batch(other), &[file, "another variable", "--force"]);
        }
    }
}
