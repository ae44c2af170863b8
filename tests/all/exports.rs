//! Every export holds the same vectors, the right way up, and is written whole or not at all.

use crate::fixtures::lat_lon_frame;
use crate::support::{Folder, assert_near, drifting, number};

const SIZE: [usize; 2] = [120, 108];

/// Cloud that moves due north, stored either way up.
pub fn northward(is_south_up: bool) -> Folder {
    let folder = Folder::new();
    for time in 0..3 {
        folder.write(
            &format!("{time}.nc"),
            lat_lon_frame(
                SIZE,
                &drifting(SIZE, [0, if is_south_up { 3 } else { -3 }], time),
                10.0 * time as f64,
                is_south_up,
            ),
        );
    }
    folder
}

/// Whether the coloured marks in a picture are arrows that point up: each is widest in its upper half.
pub fn arrows_point_up(picture: &image::RgbaImage) -> bool {
    let is_coloured =
        |pixel: &image::Rgba<u8>| pixel.0[..3].iter().max().unwrap() - pixel.0[..3].iter().min().unwrap() > 90;
    let widths: Vec<usize> = picture
        .rows()
        .map(|row| row.filter(|pixel| is_coloured(pixel)).count())
        .collect();
    let runs: Vec<&[usize]> = widths.split(|&width| width == 0).collect();
    let whole = &runs[1..runs.len() - 1];
    let is_top_heavy =
        |run: &&[usize]| run[..run.len() / 2].iter().sum::<usize>() > run[run.len().div_ceil(2)..].iter().sum();
    whole.iter().any(|run| run.len() > 8) && whole.iter().filter(|run| run.len() > 8).all(is_top_heavy)
}

#[test]
fn cloud_moving_north_is_northward_in_every_export() {
    for is_south_up in [false, true] {
        let folder = northward(is_south_up);
        let flags = "--preset forum --step 36 --no-coastlines --no-graticule --size 1868x1869";
        folder.run(&format!(
            "track ?.nc {flags} --json w.json --csv w.csv --geojson w.geojson --netcdf winds.nc --png w.png"
        ));
        let (vector, feature) = (
            folder.read_json("w.json")["vectors"][4].clone(),
            folder.read_json("w.geojson")["features"][4].clone(),
        );
        assert_eq!(
            (number(&vector["dy"]) < 0.0, number(&vector["direction"])),
            (!is_south_up, 180.0)
        );
        assert_near(number(&vector["v"]), 0.15 * 110_574.0 / 600.0, 0.01);
        assert_eq!(
            [&feature["properties"]["v"], &feature["geometry"]["coordinates"][0]],
            [&vector["v"], &vector["lon"]]
        );

        let mut table = csv::Reader::from_path(folder.path("w.csv")).unwrap();
        let row: std::collections::HashMap<String, String> = table.deserialize().nth(4).unwrap().unwrap();
        assert_eq!((row["v"].clone(), &row["status"][..]), (vector["v"].to_string(), "ok"));
        let file = netcdf_reader::NcFile::open(folder.path("winds.nc")).unwrap();
        assert_eq!(
            file.read_variable::<f32>("v").unwrap()[[1, 1]],
            number(&vector["v"]) as f32
        );
        assert_eq!(
            file.variable("v")
                .unwrap()
                .attribute("units")
                .unwrap()
                .value
                .as_string()
                .unwrap(),
            "m s-1"
        );

        let figure = image::open(folder.path("w.png")).unwrap();
        assert_eq!((figure.width(), figure.height()), (1868, 1869));
        assert!(arrows_point_up(&figure.crop_imm(500, 400, 600, 1100).into_rgba8()));
        assert!(!arrows_point_up(
            &figure.crop_imm(500, 400, 600, 1100).flipv().into_rgba8()
        ));
    }
}

#[test]
fn the_recorded_command_and_the_saved_result_each_repeat_it() {
    let folder = Folder::with_frames(3);
    std::fs::rename(folder.path("1.npy"), folder.path("云 图'$(x).npy")).unwrap();
    let first = folder.json("track 0.npy 云* 2.npy --sbox 17 --step 5 --dt 300,600 --pixel-size 2000 --min-score off --fill -1 --refine affine");
    assert_eq!(
        folder.json(first["command"].as_str().unwrap().trim_start_matches("nephoscope"))["vectors"],
        first["vectors"]
    );
    folder.write("first.json", first.to_string());
    assert_eq!(
        folder.json("track 0.npy 云* 2.npy --preset first.json")["vectors"],
        first["vectors"]
    );
}

#[test]
fn reference_winds_come_from_csv_or_any_export() {
    let folder = northward(false);
    folder.run("track ?.nc --json w.json --csv w.csv --geojson w.geojson --netcdf winds.cdf");
    for reference in ["w.json", "w.csv", "w.geojson", "winds.cdf"] {
        let (summary, _) = folder.run(&format!("track ?.nc --reference {reference}"));
        assert!(
            summary.contains("Collocated: 42 of 42") && summary.contains("RMS vector difference: 0 m/s"),
            "{reference}: {summary}"
        );
    }
    folder.write(
        "sonde.csv",
        "Latitude,Longitude,Speed (m/s),Direction\n0.1,103,25.64,180\n40,103,5,90\n",
    );
    let (summary, _) = folder.run("track ?.nc --preset forum --reference sonde.csv");
    assert!(
        summary.contains("Collocated: 1 of 2") && summary.contains("Speed bias: 2.00 m/s"),
        "{summary}"
    );
}

#[test]
fn a_failed_export_leaves_the_old_file_and_no_litter() {
    let folder = Folder::with_frames(3);
    folder.write("out/old.json", "precious");
    // A limit on file size fails a write part-way, as a full disk does.
    let (_, errors) = folder.exits(
        1,
        "trap '' XFSZ; ulimit -f 4; nephoscope track ?.npy --engine cpu --json out/old.json",
    );
    assert!(errors.contains("out/old.json: it could not be written"), "{errors}");
    assert_eq!(
        (folder.read("out/old.json"), folder.list("out")),
        ("precious".into(), vec!["old.json".into()])
    );
    folder.fails(1, "track ?.npy --json absent/new.json", &["absent/new.json"]);
    folder.fails(1, "track ?.npy --csv 1.npy", &["will not be overwritten"]);
    folder.fails(1, "track ?.npy --geojson w.geojson", &["no projection"]);
    if cfg!(target_os = "linux") {
        folder.fails(1, "track ?.npy --json /dev/full", &["No space left"]);
        // A folder that not even root can write in.
        folder.fails(
            1,
            "track ?.npy --json /proc/out.json",
            &["/proc/out.json: it could not be written"],
        );
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    for flag in ["--json", "--csv"] {
        Folder::with_frames(3).exits(
            0,
            &format!("set -o pipefail; nephoscope track ?.npy --step 1 {flag} - | head -c 10"),
        );
    }
}
