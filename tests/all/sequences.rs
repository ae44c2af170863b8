//! A batch's folder over several runs, and sequences whose names must say what their files do not.

use crate::fixtures::{lat_lon_frame, npy, tiff};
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
    (0..2).for_each(|_| _ = folder.run("batch \"it's\" --engine cpu --out quoted --variable 1 --formats csv"));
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

fn with_untimed(times: &[isize], name: impl Fn(isize) -> String) -> Folder {
    let folder = Folder::new();
    for &time in times {
        folder.write(
            &format!("in/{}.npy", name(time)),
            npy(SIZE, &drifting(SIZE, [3, -2], time)),
        );
    }
    folder
}

#[test]
fn a_scan_that_is_absent_is_a_gap_whatever_else_the_names_hold() {
    fn clock(time: isize) -> String {
        let minutes = 11 * 60 + 30 + 10 * time;
        format!("{:02}{:02}", minutes / 60, minutes % 60)
    }
    let namings: [fn(isize) -> String; 3] = [
        |time| {
            format!(
                "G16_s2024197{0}20{1}_e2024197{0}513_c2024197{0}587",
                clock(time),
                4 + time % 3
            )
        },
        |time| format!("MSG3-20240305{}43.{}000000Z", clock(time), 254 + 37 * time % 100),
        |time| format!("frame{:03}_20240305_{}", time - isize::from(time > 5), clock(time)),
    ];
    for name in namings {
        let (_, said) = with_untimed(&[0, 1, 2, 3, 4, 6, 7, 8], name).run("batch in --engine cpu --out out");
        assert!(
            said.matches("spans a gap").count() == 2 && said.contains("4 written"),
            "{said}"
        );
    }
    with_untimed(&[0, 1, 3, 5], |time| format!("f{time}")).fails(
        0,
        "batch in --out out",
        &["every triplet spans a gap"],
    );
}

#[test]
fn a_pair_that_is_numbered_apart_is_refused() {
    let numbered = |time: isize| format!("im_{time:04}");
    let (broken, batch) = (
        with_untimed(&[0, 1, 2, 4, 5, 6], numbered),
        "batch in --pairs --engine cpu --out out",
    );
    broken.fails(1, batch, &["im_0002.npy and im_0004.npy", "missing"]);
    broken.run(&format!("{batch} --ignore-times"));
    with_untimed(&[0, 1, 4, 5, 10, 11], numbered).fails(0, batch, &["3 written"]);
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
