//! A batch's folder over several runs.

use crate::fixtures::{NetCdf, lat_lon_frame, tiff};
use crate::support::{Folder, drifting};

const SIZE: [usize; 2] = [96, 84];

fn placed_frame(time: isize, motion: [isize; 2]) -> Vec<u8> {
    lat_lon_frame(SIZE, &drifting(SIZE, motion, time), 10.0 * time as f64, false)
}

/// Two days' frames under the same names, and a copy of the first day's.
fn with_two_days() -> Folder {
    let folder = Folder::new();
    for (day, motion) in [("first", [3, -2]), ("copy", [3, -2]), ("second", [1, 2])] {
        (0..3).for_each(|time| _ = folder.write(&format!("{day}/{time}.nc"), placed_frame(time, motion)));
    }
    folder
}

#[test]
fn no_export_of_other_frames_is_replaced_unasked() {
    let folder = with_two_days();
    let ways = ["csv", "netcdf", "geojson", "vtk", "bufr", "json --ensemble"];
    for (nth, way) in ways.into_iter().enumerate() {
        let batch = |day: &str| format!("batch {day} --engine cpu --out out{nth} --formats {way}");
        folder.run(&batch("first"));
        folder.fails(1, &batch("second"), &["another frame", "first", "--force"]);
        folder.run(&batch("copy"));
        folder.run(&(batch("second") + " --force"));
    }
}

#[test]
fn nor_is_one_of_a_batch_that_was_run_in_another_folder() {
    let folder = with_two_days();
    for format in ["csv", "netcdf", "geojson", "vtk", "bufr"] {
        let batch =
            |day: &str| format!("cd {day}; nephoscope batch . --engine cpu --out ../{format} --formats {format}");
        folder.exits(0, &batch("first"));
        folder.exits(0, &batch("first"));
        assert!(folder.exits(1, &batch("second")).1.contains("another frame"));
    }
}

#[test]
fn a_clock_that_ends_a_frames_name_stays_in_its_results() {
    let folder = Folder::new();
    for (hour, ending) in [(12, ""), (13, "Z"), (14, ".nc4")] {
        for time in 0..3 {
            folder.write(
                &format!("{hour}/radar.20240701.{hour}{time}0{ending}"),
                placed_frame(time, [3, -2]),
            );
        }
        folder.run(&format!("batch {hour} --engine cpu --out out"));
    }
    let expected = ["1210", "1310Z", "1410"].map(|clock| format!("radar.20240701.{clock}.json"));
    assert_eq!(folder.list("out"), expected);
}

#[test]
fn a_result_of_another_time_or_one_that_was_saved_again_is_kept() {
    let (folder, batch) = (Folder::new(), "batch in --engine cpu --out out --also csv");
    for first in [0, 5] {
        (0..3).for_each(|nth| _ = folder.write(&format!("in/{nth}.nc"), placed_frame(first + nth, [3, -2])));
        assert_eq!(
            folder.run(batch).1.contains("result of 2024-01-01T00:10:00Z"),
            first > 0
        );
    }
    assert_eq!(folder.list("out"), ["1.csv", "1.csv.stale", "1.json", "1.json.stale"]);

    let mut edited = folder.read_json("out/1.json");
    edited["remark"] = "checked".into();
    folder.write("out/1.json", edited.to_string());
    folder.fails(0, batch, &["had been changed"]);
    assert_eq!(folder.read_json("out/1.json.2.stale")["remark"], "checked");
}

#[test]
fn our_own_csv_is_a_reference_only_for_its_own_time() {
    let folder = Folder::new();
    for (day, first) in [("first", 0), ("second", 144)] {
        (0..3).for_each(|nth| _ = folder.write(&format!("{day}/{nth}.nc"), placed_frame(first + nth, [1, 0])));
    }
    folder.run("track first --engine cpu --csv first.csv");
    let pairs = |day: &str| {
        folder.json(&format!("track {day} --engine cpu --reference first.csv"))["validation"]["count"].take()
    };
    assert!(pairs("first").as_u64() > Some(9) && pairs("second") == 0);
}

#[test]
fn no_export_of_another_variable_is_replaced_unasked() {
    let folder = Folder::new();
    for time in 0..3 {
        let pages = [1, 2].map(|speed| drifting(SIZE, [speed, 0], time));
        folder.write(&format!("it's/{time}.tif"), tiff(SIZE, &pages, &[]));
        folder.write(&format!("in/{time}.tif"), tiff(SIZE, &pages, &[]));
    }
    for (nth, way) in ["csv", "netcdf", "json --ensemble"].into_iter().enumerate() {
        let batch = |page: usize| format!("batch in --engine cpu --out out{nth} --variable {page} --formats {way}");
        folder.run(&batch(1));
        folder.run(&batch(1));
        folder.fails(1, &batch(2), &["another variable, 1"]);
    }
    for mean in ["mean.csv", "mean.json", "mean.nc", "mean.vtk"] {
        let batch = |page: usize| format!("batch in --engine cpu --out of{page} --variable {page} --mean {mean}");
        folder.run(&batch(1));
        folder.run(&batch(1));
        folder.fails(1, &batch(2), &[mean, "another variable, 1"]);
    }
    (0..2).for_each(|_| _ = folder.run("batch \"it's\" --engine cpu --out quoted --variable 1 --formats csv"));
}

#[test]
fn another_channels_results_are_not_replaced_once_its_frames_have_gone() {
    let (folder, batch) = (Folder::new(), "batch in --engine cpu --out out");
    let write = |channel: &str, motion: [isize; 2]| {
        for time in 0..3 {
            let (shape, values) = ([("y", SIZE[1]), ("x", SIZE[0])], drifting(SIZE, motion, time));
            let file = NetCdf::default().variable(channel, &shape, &values, "units=K");
            folder.write(&format!("in/{time}.nc"), file.classic());
        }
    };
    write("infrared", [3, -2]);
    folder.run(batch);
    write("infrared", [2, 2]);
    folder.fails(0, batch, &["1 written"]);
    write("vapour", [1, 2]);
    folder.fails(1, batch, &["another variable", "infrared", "--force"]);
}

#[test]
fn the_results_of_a_stack_that_was_written_over_are_set_aside() {
    let (folder, batch) = (Folder::new(), "batch stack.tif --engine cpu --out out");
    for (count, motion) in [(5, [3, -2]), (4, [1, 2])] {
        let pages = Vec::from_iter((0..count).map(|time| drifting(SIZE, motion, time)));
        folder.write("stack.tif", tiff(SIZE, &pages, &[]));
        folder.run(batch);
    }
    assert_eq!(
        folder.list("out"),
        ["stack-0002.json", "stack-0003.json", "stack-0004.json.stale"]
    );
}

#[test]
fn no_export_is_taken_for_a_frame() {
    let folder = with_two_days();
    folder.run("batch first --engine cpu --out first --also bufr,csv,vtk,geojson,netcdf");
    for inputs in ["first", "first/*"] {
        let batch = format!("batch {inputs} --engine cpu --out first");
        folder.fails(0, &batch, &["1 skipped", "0 failed"]);
    }
}

#[test]
fn a_validation_does_not_outlive_its_results() {
    let folder = with_two_days();
    folder.run("batch copy --engine cpu --out earlier --also csv,netcdf");
    let accepted = &folder.read_json("earlier/1.json")["counts"]["ok"];
    let collocated = format!("Collocated: {accepted}\n");
    folder.fails(
        0,
        "batch first --engine cpu --out out --reference earlier",
        &[&collocated],
    );
    folder.run("batch first --engine cpu --out out");
    assert_eq!(folder.list("out"), ["1.json", "validation.json"]);
    folder.fails(
        0,
        "batch first --engine cpu --out out --dt 300",
        &["validation", ".stale"],
    );
    assert_eq!(folder.list("out"), ["1.json", "validation.json.stale"]);

    folder.run("batch first --engine cpu --out parts --reference earlier --shard 2/2");
    folder.run("batch first --engine cpu --out parts --reference earlier --dt 300");
    assert_eq!(
        folder.list("parts"),
        ["1.json", "validation.2-of-2.json.stale", "validation.json"]
    );
}

#[test]
fn a_reference_that_cannot_judge_a_result_does_not_cost_it() {
    let folder = Folder::new();
    folder.run("sample sample");
    let batch = "batch sample/infrared/[1-3].nc --engine cpu --out out --step 64";
    folder.run(batch);
    folder.fails(
        1,
        &format!("{batch} --reference sample/model.nc"),
        &["could not be compared"],
    );
    assert_eq!(folder.list("out"), ["2.json", "validation.json"]);
}

#[test]
fn a_damaged_frame_costs_its_own_triplets_however_the_names_sort() {
    let names = [
        "3006_2330",
        "3006_2340",
        "3006_2350",
        "0107_0000",
        "0107_0010",
        "0107_0020",
    ];
    for (damaged, survivors) in [(0, 2..5), (5, 1..4)] {
        let folder = Folder::new();
        for (time, name) in (0..).zip(names) {
            folder.write(&format!("in/{name}.nc"), placed_frame(time, [3, -2]));
        }
        folder.write(&format!("in/{}.nc", names[damaged]), "cut short");
        folder.fails(1, "batch in --engine cpu --out out", &["3 written", "1 failed"]);
        let is_written = |name: &&str| folder.path(&format!("out/{name}.json")).exists();
        assert!(names[survivors].iter().all(is_written), "{:?}", folder.list("out"));
    }
}

#[test]
fn a_hangup_leaves_no_litter_and_spares_a_batch_that_ignores_it() {
    let folder = Folder::with_frames(30);
    let hung_up = |start: &str, out: &str| {
        format!(
            "{start} nephoscope batch . --engine cpu --out {out} --step 2 & \
             until [ -e {out}/2.json ] || ! kill -0 $!; do sleep 0.01; done; kill -HUP $!; wait $!"
        )
    };
    folder.exits(129, &hung_up("env --default-signal=HUP", "stopped"));
    assert!(folder.list("stopped").iter().all(|name| name.ends_with(".json")));
    folder.exits(0, &hung_up("nohup", "spared"));
    assert_eq!(folder.list("spared").len(), 28);
}

#[test]
fn exports_with_no_json_are_kept_or_told_when_their_frames_have_gone() {
    for format in ["csv", "netcdf", "geojson"] {
        let (folder, batch) = (
            Folder::new(),
            format!("batch in --engine cpu --out out --formats {format}"),
        );
        let write = |first: isize| {
            (0..4).for_each(|nth| _ = folder.write(&format!("in/{nth}.nc"), placed_frame(first + nth, [1, 0])))
        };
        write(0);
        (0..2).for_each(|_| assert!(!folder.run(&batch).1.contains("warning")));
        write(144);
        std::fs::remove_file(folder.path("in/3.nc")).unwrap();
        folder.fails(
            0,
            &batch,
            &["result of 2024-01-01T00:10:00Z", "may be out of date: 1, such as 2."],
        );
        assert_eq!(folder.list("out").len(), 3);
    }
}

#[test]
fn of_our_own_results_the_nearest_in_time_is_the_reference() {
    let folder = Folder::new();
    (0..5).for_each(|nth| _ = folder.write(&format!("in/{nth}.nc"), placed_frame(nth, [1, 0])));
    folder.run("batch in --engine cpu --out out");
    let result = folder.json("track in --triplet 2 --engine cpu --reference out");
    assert_eq!(result["validation"]["count"], result["counts"]["ok"]);
}
