//! No output costs a file.

use crate::fixtures::{lat_lon_frame, npy, png16};
use crate::support::{Folder, drifting};

fn with_pictures() -> Folder {
    let folder = Folder::new();
    for time in 0..4 {
        folder.write(
            &format!("f{time}.png"),
            png16([96, 84], &drifting([96, 84], [3, -2], time)),
        );
    }
    folder
}

fn contents(folder: &Folder) -> Vec<(String, Vec<u8>)> {
    let names = folder
        .list("")
        .into_iter()
        .filter(|name| ![".cache", ".config"].contains(&name.as_str()));
    names
        .map(|name| (name.clone(), std::fs::read(folder.path(&name)).unwrap_or_default()))
        .collect()
}

#[test]
fn a_refused_output_changes_nothing() {
    let folder = with_pictures();
    folder.write("winds.csv", "x,y,dx,dy\n30,30,3,-2\n");
    folder.write("air.csv", "pressure,temperature\n1000,290\n200,220\n");
    folder.write("mine.json", "{}");
    folder.exits(
        0,
        "ln f1.png hard.json; ln -s f1.png soft.json; mkdir shut; echo x > kept.csv; chmod a-w shut kept.csv",
    );
    let (before, three) = (contents(&folder), "f0.png f1.png f2.png");
    for (status, arguments, phrase) in [
        (1, "track --png f?.png".to_owned(), "--force"),
        (1, "info f0.png --json f0.png".into(), "inputs"),
        (1, format!("track {three} --png ./f1.png --force"), "inputs"),
        (1, format!("track {three} --json hard.json"), "inputs"),
        (1, format!("track {three} --json soft.json"), "inputs"),
        (1, "track f?.png --triplet 1 --png f3.png --force".into(), "inputs"),
        (1, format!("track {three} --mask f3.png --png f3.png --force"), "inputs"),
        (
            1,
            format!("track {three} --reference winds.csv --csv winds.csv"),
            "inputs",
        ),
        (1, format!("track {three} --profile air.csv --csv air.csv"), "inputs"),
        (
            1,
            format!("track {three} --preset mine.json --json mine.json"),
            "inputs",
        ),
        (1, format!("sweep {three} --png f2.png"), "inputs"),
        (1, format!("bench {three} --json hard.json"), "inputs"),
        (1, format!("tune {three} --json hard.json"), "inputs"),
        (1, format!("explain {three} --json hard.json"), "inputs"),
        (1, format!("track {three} --json new.json --csv kept.csv"), "read-only"),
        (
            1,
            format!("track {three} --json new.json --csv shut/a.csv"),
            "read-only",
        ),
        (2, format!("track {three} --json o --csv ./o"), "two outputs"),
        (2, format!("track {three} --png x.pdf"), "PDF"),
        (2, format!("track {three} --json x.csv"), "CSV"),
    ] {
        folder.fails(status, &arguments, &[phrase]);
        assert!(contents(&folder) == before, "{arguments}");
    }
}

#[test]
fn earlier_outputs_and_empty_files_are_replaced_and_other_pictures_only_by_force() {
    let (folder, track) = (with_pictures(), "track f0.png f1.png f2.png --size 300x300");
    folder.write("a.png", "");
    for _ in 0..2 {
        folder.run(&format!("{track} --png a.png --netcdf a.nc --json a.json --csv a.csv"));
    }
    let before = std::fs::read(folder.path("f3.png")).unwrap();
    folder.run(&format!("{track} --png f3.png --force"));
    assert_ne!(std::fs::read(folder.path("f3.png")).unwrap(), before);
    folder.exits(0, "set -o pipefail; nephoscope track f0.png f1.png --png - | head -c 1");
    assert!(
        folder.json("track f0.png f1.png f1.png")["command"]
            .as_str()
            .unwrap()
            .ends_with("f0.png f1.png f1.png")
    );
}

#[test]
fn a_batch_keeps_no_stale_export_and_replaces_no_file_of_the_users() {
    let folder = Folder::with_frames(3);
    folder.run("batch . --out out --also csv");
    let first = folder.read("out/1.csv");
    folder.run("batch . --out out --sbox 32");
    folder.run("batch . --out out --sbox 32 --also csv");
    assert!(folder.read("out/1.csv") != first && folder.read("out/1.csv").contains("--sbox=32"));

    folder.write("1.json", "{\"mine\": 1}");
    folder.fails(1, "batch . --out .", &["1.json", "--force"]);
    assert_eq!(folder.read("1.json"), "{\"mine\": 1}");
}

#[test]
fn a_batch_keeps_an_export_that_was_edited_but_not_one_that_was_cut_short() {
    let (folder, batch) = (Folder::with_frames(3), "batch . --engine cpu --out out --also csv");
    folder.run(batch);
    let written = folder.read("out/1.csv");
    folder.write("out/1.csv", &written[..written.len() / 2]);
    folder.run(batch);
    assert_eq!(folder.list("out"), ["1.csv", "1.json"]);
    for (remark, kept) in [("one", "out/1.csv.stale"), ("another", "out/1.csv.2.stale")] {
        folder.write("out/1.csv", format!("{written}# {remark}\n"));
        folder.fails(0, batch, &["had been changed", kept]);
        assert!(folder.read(kept).contains(remark) && folder.read("out/1.csv") == written);
    }
}

#[test]
fn a_mean_replaces_an_earlier_one_and_no_file_of_the_users() {
    let folder = Folder::with_frames(4);
    for (name, own) in [("mean.csv", "station,u,v\n"), ("mean.json", "{\"mine\": 1}")] {
        let batch = format!("batch . --engine cpu --out out --mean {name}");
        folder.write(name, own);
        folder.fails(1, &batch, &[name, "--force"]);
        assert_eq!(folder.read(name), own);
        folder.run(&format!("{batch} --force"));
        folder.run(&batch);
    }
}

#[test]
fn a_batch_does_not_read_its_own_outputs_or_replace_another_variables() {
    let folder = Folder::new();
    for time in 0..4 {
        folder.write(
            &format!("in/{time}.nc"),
            lat_lon_frame([96, 84], &drifting([96, 84], [3, -2], time), 10.0 * time as f64, false),
        );
    }
    folder.fails(0, "batch in --out in --also netcdf", &["2 written"]);
    folder.write("in/4.nc.part", "half a download");
    folder.fails(
        0,
        "batch in --out in --also netcdf",
        &["0 written", "2 skipped", "0 failed"],
    );

    let pages = [1, 2].map(|seed| drifting([96, 84], [seed, 0], 1));
    (0..3).for_each(|time| {
        _ = folder.write(
            &format!("paged/{time}.tif"),
            crate::fixtures::tiff([96, 84], &pages, &[]),
        )
    });
    folder.run("batch paged --out out --variable 1");
    folder.fails(1, "batch paged --out out --variable 2", &["another variable"]);
}

#[test]
fn a_mended_frame_gets_its_exports_back() {
    let folder = Folder::with_frames(3);
    folder.run("batch . --out out --also csv");
    folder.exits(0, "mv 2.npy out/kept; touch 2.npy");
    folder.fails(1, "batch 0.npy 1.npy 2.npy --out out", &["2.npy"]);
    folder.exits(0, "mv out/kept 2.npy");
    assert_eq!(folder.list("out"), ["1.csv.stale", "1.json.stale"]);
    folder.run("batch . --out out");
    assert_eq!(folder.list("out"), ["1.csv", "1.csv.stale", "1.json", "1.json.stale"]);
}

#[test]
fn a_missing_frame_is_a_gap() {
    let folder = Folder::with_frames(8);
    folder.exits(0, "rm 3.npy");
    folder.fails(0, "batch . --out out", &["spans a gap"]);
    assert_eq!(folder.list("out"), ["1.json", "5.json", "6.json"]);
    folder.exits(0, "rm -r out; ln -s nowhere 3.npy");
    folder.fails(1, "batch . --out out", &["3.npy"]);
    assert_eq!(folder.list("out"), ["1.json", "5.json", "6.json"]);
    folder.fails(
        0,
        "batch 4.npy 5.npy 6.npy 7.npy --out out --sbox 16",
        &["left in the folder: 1, such as 1.json"],
    );
    folder.fails(0, "track 1.npy 2.npy 4.npy", &["a frame may be missing"]);
}

#[test]
fn an_interrupt_leaves_no_litter() {
    let folder = Folder::new();
    (0..3).for_each(|time| {
        _ = folder.write(
            &format!("in/{time}.npy"),
            npy([600, 600], &drifting([600, 600], [1, 0], time)),
        )
    });
    let once_writing = "until [ -n \"$(find out -name '.nephoscope-*' -size +1)\" ]; do sleep 0.01; done";
    folder.exits(143, &format!("mkdir out; nephoscope batch in --out out --also csv --sbox 4 --bbox 8 --step 1 & {once_writing}; kill $!; wait $!"));
    assert!(
        folder.list("out").iter().all(|name| !name.starts_with('.')),
        "{:?}",
        folder.list("out")
    );
}
