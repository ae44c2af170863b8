//! Real files, from the folder that `NEPHOSCOPE_DATA` names.

use crate::layers::{SKY, ok_winds};
use crate::support::{Folder, accepted_values, assert_near, median, number, scene, track};
use serde_json::Value;

/// A folder in which `data` is that one.
fn with_data() -> Folder {
    let (folder, data) = (
        Folder::new(),
        std::env::var("NEPHOSCOPE_DATA").expect("NEPHOSCOPE_DATA names the folder of real files"),
    );
    assert!(
        folder
            .shell("ln -s \"$DATA\" data")
            .env("DATA", std::path::absolute(data).unwrap())
            .status()
            .unwrap()
            .success()
    );
    folder
}

fn first_three(folder: &Folder, sequence: &str, flags: &str) -> Value {
    folder.json(&format!("track $(ls data/{sequence}/* | head -3) {flags}"))
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn info_agrees_with_other_readers() {
    let folder = with_data();
    for (name, expected) in folder.read_json("data/expected.json").as_object().unwrap() {
        let pixels = expected["pixels"].as_array().unwrap();
        let flags: String = pixels
            .iter()
            .map(|pixel| format!(" --at {},{}", pixel["x"], pixel["y"]))
            .collect();
        let variable = expected["variable"]
            .as_str()
            .map(|name| format!("--variable {name}"))
            .unwrap_or_default();
        let found = folder.json(&format!("info data/{name} {variable}{flags}"));
        ["width", "height", "valid"]
            .into_iter()
            .for_each(|field| assert_eq!(found[field], expected[field], "{name}"));
        assert!(
            expected["start"]
                .as_str()
                .is_none_or(|start| found["start"].as_str().unwrap().starts_with(&start[..19])),
            "{name}"
        );
        for (n, (field, tolerance)) in
            (0..pixels.len()).flat_map(|n| [("value", 0.01), ("lat", 0.001), ("lon", 0.001)].map(|check| (n, check)))
        {
            pixels[n][field]
                .as_f64()
                .into_iter()
                .for_each(|expected| assert_near(number(&found["pixels"][n][field]), expected, tolerance));
        }
    }
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn conformance_files_read_with_their_values_or_are_refused_by_feature() {
    let folder = with_data();
    let expected = folder.read_json("data/conformance/expected.json");
    let names = ["pngsuite", "tiff", "netcdf-classic"].into_iter().flat_map(|suite| {
        folder
            .list(&format!("data/conformance/{suite}"))
            .into_iter()
            .map(move |name| format!("{suite}/{name}"))
    });
    for name in names.filter(|name| {
        [".png", ".tif", ".tiff", ".pgm", ".nc"]
            .iter()
            .any(|ending| name.ends_with(ending))
    }) {
        let Some(expected) = expected.get(&name) else {
            let outcome = folder
                .shell(&format!("nephoscope info data/conformance/{name}"))
                .output()
                .unwrap();
            let errors = String::from_utf8_lossy(&outcome.stderr);
            assert!(
                outcome.status.success()
                    || ["not supported", "--variable", "no two-dimensional"]
                        .iter()
                        .any(|why| errors.contains(why)),
                "{errors}"
            );
            continue;
        };
        let found = folder.json(&format!(
            "info data/conformance/{name} --at 0,0 --at {},{}",
            number(&expected["width"]) - 1.0,
            number(&expected["height"]) - 1.0
        ));
        for (found, field) in [
            (&found["mean"], "mean"),
            (&found["pixels"][0]["value"], "first"),
            (&found["pixels"][1]["value"], "last"),
        ] {
            assert_near(
                number(found),
                number(&expected[field]),
                1e-6 * number(&expected[field]).abs(),
            );
        }
    }
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn every_sequence_tracks() {
    let folder = with_data();
    let sequences = [
        ("nwcsaf-crr-geos", "--variable crr_intensity"),
        ("piv-standard-01", ""),
        ("radar-bom-netcdf", "--preset precise"),
        ("radar-fmi-geotiff", "--fill 255 --sbox 64 --bbox 112 --overlap 0"),
        ("radar-fmi-pgm", "--fill 255"),
        ("radar-mch-gif", "--fill 255"),
        ("radar-opera-odim", ""),
        ("typhoon-mtsat-200717", ""),
    ];
    for (sequence, flags) in sequences {
        assert!(
            accepted_values(&first_three(&folder, sequence, flags), "dx").len() >= 5,
            "{sequence}"
        );
    }
    let tiles = first_three(&folder, "goes19-tiles", "");
    assert_near(
        median(accepted_values(&tiles, "dx")).hypot(median(accepted_values(&tiles, "dy"))),
        6.0,
        1.0,
    );
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn seviri_stored_upside_down_gives_the_known_wind() {
    let result = first_three(&with_data(), "seviri-rss", "--variable IR_108");
    assert_near(
        (median(accepted_values(&result, "u")) - 20.9).hypot(median(accepted_values(&result, "v")) + 21.4),
        0.0,
        1.5,
    );
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn seviri_gives_the_released_winds_on_both_engines_with_every_preset() {
    let folder = with_data();
    // The number accepted, and their mean u, v and pressure.
    for (preset, count, means) in [
        ("default", 650, [22.3512, -20.9823, 457.3183]),
        ("precise", 706, [22.1210, -20.6531, 465.8843]),
        ("forum", 744, [23.7944, -19.5933, 449.9197]),
    ] {
        for engine in ["cpu", "gpu"] {
            let result = first_three(
                &folder,
                "seviri-rss",
                &format!("--variable IR_108 --preset {preset} --engine {engine}"),
            );
            assert_eq!(result["counts"]["ok"], count, "{preset} on the {engine}");
            for (field, mean) in ["u", "v", "pressure"].into_iter().zip(means) {
                assert_near(
                    accepted_values(&result, field).iter().sum::<f64>() / f64::from(count),
                    mean,
                    0.01,
                );
            }
        }
    }
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn the_wave_cloud_of_mountains_is_no_mark() {
    let result = with_data().json("track data/seviri-rss/*1215.nc data/seviri-rss/*1220.nc --variable IR_108");
    assert_eq!(result["counts"]["ok"], 706);
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn goes_17_shows_still_land_and_moving_cirrus() {
    let result = with_data().json("track data/goes17-meso-c07-pair");
    let [u, speed, lat, lon] = ["u", "speed", "lat", "lon"].map(|field| accepted_values(&result, field));
    assert!(
        median(
            (0..u.len())
                .filter(|&n| lat[n] > 36.0 && lon[n] > -120.0)
                .map(|n| speed[n])
        ) < 1.0
    );
    assert!((0..u.len()).filter(|&n| lat[n] < 34.0 && u[n] > 8.0).count() > 20);
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn precise_is_no_worse_on_real_clouds() {
    let folder = with_data();
    let both = |sequence: &str, flags: &str| {
        ["--preset precise", "--subpixel parabola"]
            .map(|method| first_three(&folder, sequence, &format!("{flags} {method}")))
    };
    let [precise, parabola] = both("seviri-rss", "--variable IR_108").map(|result| {
        let is_interior =
            |v: &&Value| (35.5..=537.5).contains(&number(&v["x"])) && (35.5..=192.5).contains(&number(&v["y"]));
        (
            median(
                result["vectors"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter(is_interior)
                    .map(|v| number(&v["leg_difference"])),
            ),
            number(&result["counts"]["ok"]),
        )
    });
    assert!(
        precise.0 < parabola.0 && precise.1 >= parabola.1,
        "{precise:?} against {parabola:?}"
    );
    for sequence in ["radar-bom-netcdf", "typhoon-mtsat-200717"] {
        let [precise, parabola] = both(sequence, "").map(|result| number(&result["counts"]["ok"]));
        assert!(precise > parabola, "{sequence}: {precise} against {parabola}");
    }
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn precise_halves_the_parabolas_error_on_middlebury() {
    let folder = with_data();
    for pair in ["Grove2", "RubberWhale"] {
        let flow: Vec<f32> = bytemuck::pod_collect_to_vec(
            &std::fs::read(folder.path(&format!("data/middlebury/{pair}/flow10.flo"))).unwrap()[12..],
        );
        let [precise, parabola] = ["--preset precise", "--subpixel parabola"].map(|method| {
            let result = folder.json(&format!("track data/middlebury/{pair} {method}"));
            let error = |v: &Value| {
                let truth = &flow
                    [2 * (number(&v["y"]) as usize * number(&result["width"]) as usize + number(&v["x"]) as usize)..];
                let error = || (number(&v["dx"]) - f64::from(truth[0])).hypot(number(&v["dy"]) - f64::from(truth[1]));
                (truth[0].abs() < 1e9).then(|| if v["status"] == "ok" { error() } else { f64::INFINITY })
            };
            median(result["vectors"].as_array().unwrap().iter().filter_map(error))
        });
        println!("{pair}: {precise:.3} px, against {parabola:.3}");
        assert!(precise < parabola / 2.0);
    }
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn real_radars_lose_few_targets_to_gaps_and_give_no_calm_along_their_rims() {
    let folder = with_data();
    let missing =
        |flags: &str| number(&folder.json(&format!("track data/radar-ukv/*radar* {flags}"))["counts"]["missing_data"]);
    assert!(missing("--min-valid 1") == 45.0 && missing("") <= 7.0);
    for sequence in ["radar-knmi", "radar-fmi-pgm"] {
        let result = first_three(&folder, sequence, "");
        let [across, down] = ["dx", "dy"].map(|field| accepted_values(&result, field));
        let calm = across.iter().zip(&down).filter(|(dx, dy)| dx.hypot(**dy) < 0.5).count();
        assert!(
            across.len() > 400 && 100 * calm < across.len(),
            "{sequence}: {calm} of {}",
            across.len()
        );
    }
    let place = &folder.json("info data/radar-rmi/* --at 350,350")["pixels"][0];
    assert!((50.0..51.0).contains(&number(&place["lat"])) && (4.0..5.0).contains(&number(&place["lon"])));
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn real_imagery_has_no_marks() {
    let folder = with_data();
    for (sequence, flags) in [
        ("goes16-c10-pair", ""),
        ("goes17-meso-c07-pair", ""),
        ("goes19-tiles", ""),
        ("piv-openpiv-1", ""),
        ("radar-opera-odim", ""),
        ("seviri-rss", "--variable VIS006"),
        ("typhoon-mtsat-200717", ""),
    ] {
        assert_eq!(
            first_three(&folder, sequence, flags)["left_out"]["marks"],
            0,
            "{sequence}"
        );
    }
    // Slow things with hard, straight edges.
    for scene in ["Grove2", "RubberWhale"] {
        let result = folder.json(&format!("track data/middlebury/{scene}/*.png"));
        assert_eq!(result["left_out"]["marks"], 0, "{scene}");
    }
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn a_graticule_on_real_cloud_takes_little_of_the_cloud_with_it() {
    let data = std::env::var("NEPHOSCOPE_DATA").unwrap();
    let paths = [0, 1, 2].map(|nth| format!("{data}/goes19-tiles/frame{nth}.png"));
    let clean = nephoscope::Scene::open(&paths, &Default::default()).unwrap();
    let frames = nephoscope::unstable::rasters(&clean);
    let is_drawn = |x: isize, y: isize| (x + y / 6) % 64 == 9 || (y + x / 7) % 64 == 9;
    let ruled = scene([256, 256], |x, y, time| match is_drawn(x, y) {
        true => 255.0,
        false => frames[(time + 1) as usize].at(x, y),
    });
    let drawn = (0..256 * 256).filter(|nth| is_drawn(nth % 256, nth / 256)).count();
    let found = crate::marks::marked_count(&track(&ruled, "default"));
    assert!((drawn..drawn * 3 / 2).contains(&found), "{found} for {drawn}");
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn thin_cirrus_lies_where_water_vapour_puts_it() {
    let folder = with_data();
    let infrared = first_three(
        &folder,
        "seviri-rss",
        "--variable IR_108 --preset winds --water-vapour WV_062",
    );
    let vapour = first_three(&folder, "seviri-rss", "--variable WV_062 --preset precise");
    let apart =
        |a: &Value, b: &Value, [x, y]: [&str; 2]| (number(&a[x]) - number(&b[x])).hypot(number(&a[y]) - number(&b[y]));
    let difference = |own: &Value| {
        let nearest = ok_winds(&vapour)
            .into_iter()
            .find(|other| apart(own, other, ["x", "y"]) <= 6.0)?;
        let agrees = number(&own["speed"]) > 35.0 && apart(own, nearest, ["u", "v"]) <= 5.0;
        agrees.then(|| (number(&own["pressure"]) - number(&nearest["pressure"])).abs())
    };
    let differences: Vec<f64> = ok_winds(&infrared).into_iter().filter_map(difference).collect();
    assert!(differences.len() >= 80 && median(differences) <= 40.0);
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn bare_ground_gives_no_wind_and_sunlit_cirrus_no_height() {
    let result = first_three(&with_data(), "goes17-meso-c07-pair", "--preset winds");
    let winds = ok_winds(&result);
    let count = |speeds: std::ops::Range<f64>| {
        winds
            .iter()
            .filter(|wind| speeds.contains(&number(&wind["speed"])))
            .count()
    };
    assert!(count(0.0..1.5) <= 10 && count(15.0..200.0) >= 150);
    assert!(winds.iter().all(|wind| wind["pressure"].is_null()));
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn real_soundings_and_a_real_cloud_mask_are_read() {
    let folder = with_data();
    for name in ["igra2.txt", "wyoming.csv"] {
        let (summary, warnings) = folder.run(&format!("{SKY} --reference data/reference-winds/{name}"));
        assert!(summary.contains("hours away") && warnings.contains("cut short") == (name == "igra2.txt"));
    }
    let twice = "data/abi-cloud-mask/*L1b* data/abi-cloud-mask/*L1b* --dt 60";
    let result = folder.json(&format!(
        "track {twice} --preset winds --cloud-mask data/abi-cloud-mask/*ACM*"
    ));
    let amounts: Vec<f64> = result["vectors"]
        .as_array()
        .unwrap()
        .iter()
        .map(|vector| number(&vector["cloud_amount"]))
        .collect();
    assert!(amounts.contains(&0.0) && amounts.contains(&1.0));
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn fast_rain_is_tracked_and_carried_forward() {
    let folder = with_data();
    let result = first_three(&folder, "radar-bom-netcdf", "--preset radar");
    assert!(accepted_values(&result, "dx").len() >= 200);
    assert_near(median(accepted_values(&result, "dx")), 17.0, 2.0);
    assert_near(median(accepted_values(&result, "dy")), 10.0, 2.0);
    let score = &folder.json("nowcast data/radar-bom-netcdf --triplet 1 --steps 1")["scores"][0];
    assert!(number(&score["nowcast"]["critical_success_index"]) >= 0.66, "{score}");
    assert_near(number(&score["persistence"]["critical_success_index"]), 0.54, 0.01);
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn real_particles_are_accepted_nearly_everywhere() {
    let result = with_data().json("track data/piv-openpiv-1 --preset piv");
    assert!(accepted_values(&result, "dy").len() as f64 >= 0.95 * result["vectors"].as_array().unwrap().len() as f64);
    assert_near(median(accepted_values(&result, "dy")), 5.2, 0.2);
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn the_field_is_nearer_to_middleburys_truth_than_dis() {
    let folder = with_data();
    for (name, of_dis) in [("Grove2", 0.319), ("RubberWhale", 0.226)] {
        folder.run(&format!("track data/middlebury/{name}/frame1?.png --field found.flo"));
        let [found, truth] = ["found.flo".to_owned(), format!("data/middlebury/{name}/flow10.flo")].map(|path| {
            let bytes = std::fs::read(folder.path(&path)).unwrap();
            bytes[12..]
                .as_chunks()
                .0
                .iter()
                .map(|&word| f64::from(f32::from_le_bytes(word)))
                .collect::<Vec<_>>()
        });
        let known = found
            .chunks(2)
            .zip(truth.chunks(2))
            .filter(|(_, truth)| truth[0].abs() < 1e9);
        let errors: Vec<f64> = known
            .map(|(found, truth)| (found[0] - truth[0]).hypot(found[1] - truth[1]))
            .collect();
        assert!(errors.iter().sum::<f64>() / (errors.len() as f64) < of_dis, "{name}");
    }
}
