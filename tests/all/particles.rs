//! The piv preset, filters, and what `batch` makes of many pairs.

use crate::fixtures::{lat_lon_frame, npy};
use crate::support::{Folder, accepted, accepted_values, assert_near, drifting, median, number, track};
use nephoscope::Scene;

const SIZE: [usize; 2] = [256, 224];

/// Particles 2.5 px wide, so many to a pixel, moved by a flow of their first places.
fn pair(seed: u64, density: f32, flow: impl Fn(f32, f32) -> [f32; 2]) -> [Vec<f32>; 2] {
    let (mut random, mut frames) = (
        fastrand::Rng::with_seed(seed),
        [(); 2].map(|()| vec![0.0; SIZE[0] * SIZE[1]]),
    );
    for _ in 0..(density * ((SIZE[0] + 40) * (SIZE[1] + 40)) as f32) as usize {
        let [x, y] = SIZE.map(|side| random.f32() * (side + 40) as f32 - 20.0);
        let (brightness, [dx, dy]) = (60.0 + 140.0 * random.f32(), flow(x, y));
        for (frame, [x, y]) in frames.iter_mut().zip([[x, y], [x + dx, y + dy]]) {
            let near =
                |at: f32, side: usize| (at as isize - 3..at as isize + 5).filter(move |&pixel| (pixel as usize) < side);
            for (row, column) in near(y, SIZE[1]).flat_map(|row| near(x, SIZE[0]).map(move |column| (row, column))) {
                let squared = (column as f32 - x).powi(2) + (row as f32 - y).powi(2);
                frame[row as usize * SIZE[0] + column as usize] += brightness * (-1.28 * squared).exp();
            }
        }
    }
    frames
        .iter_mut()
        .flatten()
        .for_each(|pixel| *pixel += 10.0 + 8.0 * random.f32());
    frames
}

fn scene(frames: [Vec<f32>; 2]) -> Scene {
    Scene::from_pixels(SIZE[0], SIZE[1], frames.into()).unwrap()
}

/// As `0a.npy`, `0b.npy` and so on.
fn write_pairs(folder: &Folder, pairs: impl Iterator<Item = [Vec<f32>; 2]>) {
    for (nth, frames) in pairs.enumerate() {
        for (letter, frame) in ["a", "b"].iter().zip(frames) {
            folder.write(&format!("pairs/{nth}{letter}.npy"), npy(SIZE, &frame));
        }
    }
}

#[test]
fn deforming_passes_follow_a_shear_that_spoils_one_pass() {
    let flow = |_: f32, y: f32| [1.0 + 4.0 * (y / 32.0).sin(), 0.3];
    let sheared = scene(pair(1, 0.04, flow));
    let error = |words: &str| {
        let tracking = track(&sheared, words);
        let errors = accepted(&tracking)
            .into_iter()
            .map(|it| (it.dx.unwrap() - flow(it.x, it.y)[0]).hypot(it.dy.unwrap() - 0.3));
        (
            median(errors),
            accepted(&tracking).len() as f64 / tracking.vectors().len() as f64,
        )
    };
    for engine in ["cpu", "gpu"] {
        let (error, share) = error(&format!("piv engine={engine}"));
        assert!(error < 0.06 && share > 0.85, "{engine}: {error}, {share}");
    }
    assert!(error("piv passes=1").0 > 2.0 * error("piv").0);
}

#[test]
fn no_fraction_of_a_pixel_is_pulled_towards_the_whole() {
    for dx in [3.15, 3.3, 3.7, 3.85] {
        let tracking = track(&scene(pair(2, 0.04, |_, _| [dx, -1.5])), "piv");
        assert_near(
            median(accepted(&tracking).iter().map(|vector| vector.dx.unwrap())),
            dx.into(),
            0.006,
        );
    }
}

#[test]
fn unrelated_particles_give_no_vectors() {
    for seed in 0..6 {
        let tracking = track(
            &scene([seed, seed + 10].map(|seed| pair(seed, 0.04, |_, _| [0.0; 2])[0].clone())),
            "piv",
        );
        assert!(
            100 * accepted(&tracking).len() <= tracking.vectors().len(),
            "seed {seed}"
        );
        assert!(
            tracking.warnings().iter().any(|warning| warning.contains("unrelated")),
            "{:?}",
            tracking.warnings()
        );
    }
}

#[test]
fn each_filter_frees_the_particles_of_what_it_is_for() {
    let (folder, place) = (Folder::new(), |nth: usize| {
        ((nth % SIZE[0]) as f32, (nth / SIZE[0]) as f32)
    });
    let check = |filter: &str, spoil: &dyn Fn(usize, f32) -> f32| {
        let spoilt = |frame: Vec<f32>| {
            frame
                .into_iter()
                .enumerate()
                .map(|(nth, value)| spoil(nth, value))
                .collect()
        };
        write_pairs(
            &folder,
            (0..5).map(|seed| pair(seed, 0.02, |_, _| [4.0, 2.0]).map(spoilt)),
        );
        let right = |filter: &str| {
            let result = folder.json(&format!(
                "track pairs --pairs --triplet 2 --sbox 32 --find-marks false --filter {filter}"
            ));
            accepted_values(&result, "dx")
                .iter()
                .filter(|dx| (*dx - 4.0).abs() < 0.3)
                .count()
        };
        assert!(
            right(filter) > 130 && right("none") < 70,
            "{filter}: {} and {}",
            right(filter),
            right("none")
        );
    };
    check("highpass:9", &|nth, value| {
        value + 300.0 * (place(nth).0 / 14.0).sin() * (place(nth).1 / 17.0).cos()
    });
    check("background", &|nth, value| {
        value + 400.0 * crate::support::noise(nth as isize, 0, 1)
    });
    check("cap:0.1", &|nth, value| if nth % 601 == 0 { 20_000.0 } else { value });
    check("contrast:7", &|nth, value| {
        value + 300.0 * (place(nth).0 / 14.0).sin() * (place(nth).1 / 17.0).cos()
    });
    for (filter, phrase) in [
        ("sharpen", "no filter named"),
        ("highpass:0", "from 3 to 255"),
        ("cap,background", "must come first"),
    ] {
        folder.fails(
            2,
            &format!("track pairs/0a.npy pairs/0b.npy --filter {filter}"),
            &[phrase],
        );
    }
}

#[test]
fn a_filter_leaves_temperatures_in_kelvin() {
    let folder = Folder::new();
    for time in 0..3 {
        folder.write(
            &format!("{time}.nc"),
            lat_lon_frame([96, 84], &drifting([96, 84], [3, -2], time), 10.0 * time as f64, false),
        );
    }
    let [plain, filtered] = ["none", "contrast"].map(|filter| folder.json(&format!("track . --filter {filter}")));
    assert_near(
        median(accepted_values(&filtered, "temperature")),
        median(accepted_values(&plain, "temperature")),
        0.5,
    );
}

#[test]
fn a_result_with_a_background_is_repeated_by_its_command_and_outdated_by_other_frames() {
    let folder = Folder::new();
    write_pairs(&folder, (0..3).map(|seed| pair(seed, 0.02, |_, _| [4.0, 2.0])));
    let batch = "batch pairs --pairs --out out --filter background";
    folder.run(batch);
    let result = folder.read_json("out/1a.json");
    let again = folder.json(result["command"].as_str().unwrap().trim_start_matches("nephoscope "));
    assert_eq!(again["vectors"], result["vectors"]);
    assert!(folder.run(batch).1.contains("3 skipped"));
    write_pairs(&folder, [pair(9, 0.02, |_, _| [4.0, 2.0])].into_iter());
    assert!(folder.run(batch).1.contains("3 written"));
}

#[test]
fn pairs_are_tracked_apart_and_averaged() {
    let folder = Folder::new();
    write_pairs(
        &folder,
        (0..3).map(|nth| pair(nth, 0.04, |_, _| [2.0 + nth as f32, 2.0 - 0.5 * nth as f32])),
    );
    let batch = "batch pairs --pairs --preset piv --out out --formats csv,vtk --dt 0.001 --calibrate 10,10,110,10,5mm";
    for _ in 0..2 {
        folder.run(&format!("{batch} --mean mean.json"));
    }
    assert_eq!(
        folder.list("out"),
        ["0a.csv", "0a.vtk", "1a.csv", "1a.vtk", "2a.csv", "2a.vtk"]
    );
    let middle = &folder.read_json("mean.json")["vectors"][97];
    let rms = (2f64 / 3.0).sqrt();
    for (name, expected) in [
        ("count", 3.0),
        ("dx", 3.0),
        ("dy", 1.5),
        ("dx_rms", rms),
        ("dx_dy_covariance", -1.0 / 3.0),
    ] {
        assert_near(number(&middle[name]), expected, 0.03);
    }
    assert_near(number(&middle["u"]), 3.0 * 50e-6 / 0.001, 0.002);
    folder.fails(
        1,
        &format!("{batch} --mean pairs/../pairs/missing/mean.nc"),
        &["could not be written"],
    );

    std::fs::remove_file(folder.path("pairs/0b.npy")).unwrap();
    folder.fails(1, batch, &["even number"]);
    std::fs::remove_file(folder.path("pairs/2a.npy")).unwrap();
    folder.fails(1, batch, &["0a.npy and 1a.npy", "a frame is missing"]);
}

#[test]
fn an_ensemble_finds_what_no_one_sparse_pair_shows() {
    let folder = Folder::new();
    write_pairs(&folder, (0..24).map(|seed| pair(seed, 0.002, |_, _| [3.4, -2.0])));
    let boxes = "--pairs --preset piv --sbox 16 --bbox 32 --min-score 0.05";
    let right = |result: &serde_json::Value| {
        accepted_values(result, "dx")
            .iter()
            .filter(|dx| (*dx - 3.4).abs() < 0.3)
            .count()
    };
    folder.run(&format!("batch pairs {boxes} --ensemble --out out"));
    let (summed, alone) = (
        folder.read_json("out/ensemble.json"),
        folder.json(&format!("track pairs {boxes} --triplet 1")),
    );
    assert_eq!(
        (folder.list("out"), &summed["ensemble"]),
        (vec!["ensemble.json".to_owned()], &24.into())
    );
    assert!(
        right(&summed) > 700 && right(&alone) < 400,
        "{} and {}",
        right(&summed),
        right(&alone)
    );
}

#[test]
fn a_profile_runs_along_its_line() {
    let folder = Folder::new();
    write_pairs(&folder, [pair(1, 0.04, |_, y| [y / 40.0, 0.0])].into_iter());
    folder.run("track pairs --preset piv --pixel-size 0.001 --line 100,40,100,200 --line-csv line.csv");
    let mut reader = csv::Reader::from_path(folder.path("line.csv")).unwrap();
    let rows: Vec<std::collections::HashMap<String, String>> = reader.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 21);
    for row in rows {
        let [y, metres, along, across] =
            ["y", "distance_m", "along", "across"].map(|name| row[name].parse::<f64>().unwrap());
        assert_near(metres, (y - 40.0) / 1000.0, 1e-9);
        assert_near(along, 0.0, 0.06);
        assert_near(across, -y / 40.0, 0.06);
    }
}
