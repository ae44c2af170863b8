//! The `winds` preset on simulated skies whose layers are known.

use crate::fixtures::{NetCdf, lat_lon_frame, npy};
use crate::support::{Folder, accepted, assert_near, drifting, median, number, pixels, scene, texture, track};
use nephoscope::unstable::LayeredSky;
use nephoscope::{Status, Tracking, Vector};
use serde_json::Value;

pub const SKY: &str = "track --scene layers --scene-size 200 --preset winds --engine cpu";

fn ok_layers(tracking: &Tracking) -> Vec<&Vector> {
    let both = tracking
        .vectors()
        .iter()
        .flat_map(|first| [Some(first), first.second_layer.as_deref()]);
    both.flatten().filter(|wind| wind.status == Status::Ok).collect()
}

/// The accepted winds of both layers of a JSON result.
pub fn ok_winds(result: &Value) -> Vec<&Value> {
    let both = result["vectors"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|first| [first, &first["second_layer"]]);
    both.filter(|wind| wind["status"] == "ok").collect()
}

#[test]
fn each_layer_is_found_at_its_own_pressure_whatever_the_sky() {
    const SIDE: usize = 300;
    for seed in 1..=6 {
        let sky = LayeredSky::new(seed);
        let tracking = track(&sky.scene(SIDE), "winds engine=cpu");
        let (winds, mut on_a_layer) = (ok_layers(&tracking), 0);
        for (nth, layer) in [sky.low, sky.high].iter().enumerate() {
            let is_right = |wind: &&&Vector| {
                let [dx, dy] = layer.motion([wind.x, wind.y]);
                (wind.dx.unwrap() - dx).hypot(wind.dy.unwrap() - dy) < 0.6
            };
            let right: Vec<_> = winds.iter().filter(is_right).collect();
            let error = median(right.iter().map(|wind| (wind.pressure.unwrap() - layer.hpa).abs()));
            let is_in_sight = |&[x, y]: &[f32; 2]| {
                let covers =
                    (0..25).map(|n| sky.covers([x + (n % 5 * 5 - 10) as f32, y + (n / 5 * 5 - 10) as f32], 0.0));
                let [low, high] = covers.fold([0.0; 2], |sum, cover| [0, 1].map(|n| sum[n] + cover[n] / 25.0));
                [low > 0.2 && high < 0.3, high > 0.05][nth]
            };
            let places: Vec<_> = (0..100)
                .map(|n| [n % 10, n / 10].map(|at| 42.0 + 24.0 * at as f32))
                .filter(is_in_sight)
                .collect();
            let is_found = |[x, y]: &&[f32; 2]| {
                right
                    .iter()
                    .any(|wind| (wind.x - x).abs().max((wind.y - y).abs()) <= 12.0)
            };
            let found = places.iter().filter(is_found).count() as f64 / places.len() as f64;
            println!(
                "seed {seed}, {} hPa: {:.0} % found, {error:.1} hPa",
                layer.hpa,
                100.0 * found
            );
            assert!(
                error < 25.0 && found >= [0.6, 0.85][nth],
                "seed {seed}, layer {nth}: {error} hPa, {found}"
            );
            on_a_layer += right.len();
        }
        assert!(
            on_a_layer as f64 >= 0.98 * winds.len() as f64,
            "seed {seed}: {on_a_layer} of {}",
            winds.len()
        );
    }
}

#[test]
fn every_engine_finds_the_same_layers_and_a_pair_finds_them_too() {
    let scene = LayeredSky::new(2).scene(130);
    let [on_cpu, on_gpu] = ["cpu", "gpu"].map(|engine| track(&scene, &format!("winds engine={engine}")));
    assert!(on_cpu.vectors().iter().any(|vector| vector.second_layer.is_some()));
    for (own, other) in ok_layers(&on_cpu).into_iter().zip(ok_layers(&on_gpu)) {
        assert_near(own.dx.unwrap(), other.dx.unwrap().into(), 0.02);
    }
    let frames = nephoscope::unstable::rasters(&scene)[1..]
        .iter()
        .map(|frame| frame.values().to_vec())
        .collect();
    let pair = track(
        &nephoscope::Scene::from_pixels(130, 130, frames).unwrap(),
        "winds engine=cpu",
    );
    assert!(2 * ok_layers(&pair).len() > ok_layers(&on_cpu).len());
}

#[test]
fn a_pairs_plain_match_that_the_detail_does_not_bear_out_gives_no_wild_wind() {
    const SIDE: usize = 300;
    let (mut wild, mut all) = (0, 0);
    for sky in (1..=4).map(LayeredSky::new) {
        let scene = sky.scene(SIDE);
        let frames = nephoscope::unstable::rasters(&scene)[1..]
            .iter()
            .map(|frame| frame.values().to_vec())
            .collect();
        let pair = track(
            &nephoscope::Scene::from_pixels(SIDE, SIDE, frames).unwrap(),
            "winds engine=cpu",
        );
        for wind in ok_layers(&pair) {
            let is_near = |[dx, dy]: [f32; 2]| (wind.dx.unwrap() - dx).hypot(wind.dy.unwrap() - dy) < 3.0;
            wild += usize::from(
                ![sky.low, sky.high]
                    .iter()
                    .any(|layer| is_near(layer.motion([wind.x, wind.y]))),
            );
            all += 1;
        }
    }
    assert!(all > 1000 && 1000 * wild <= 3 * all, "{wild} of {all}");
}

#[test]
fn still_ground_is_clear_sky_and_unrelated_frames_give_no_wind() {
    let ground =
        |x, y, time: isize| 290.0 + 3.0 * texture(x, y, 5) + 0.1 * crate::support::noise(x, y, (time + 9) as u64);
    let half_cloudy = scene([240, 120], |x, y, time| {
        if x < 120 {
            ground(x, y, time)
        } else {
            260.0 + 4.0 * texture(x, y - 3 * time, 1)
        }
    });
    let tracking = track(&half_cloudy, "winds engine=cpu dt=600 pixel_size=3000");
    assert!(ok_layers(&tracking).len() > 40 && ok_layers(&tracking).iter().all(|wind| wind.x > 115.0));
    assert!(
        tracking
            .vectors()
            .iter()
            .filter(|vector| vector.status == Status::ClearSky)
            .count()
            > 40
    );

    let unrelated = scene([300, 300], |x, y, time| texture(x, y, 100 * (time + 2) as u64));
    let stripes = scene([200, 200], |x, y, time| {
        ((x + 2 * y - 3 * time) as f32 / 3.0).sin() + 0.05 * crate::support::noise(x, y, (time + 2) as u64)
    });
    for frames in [unrelated, stripes] {
        let tracking = track(&frames, "winds engine=cpu");
        assert!(100 * ok_layers(&tracking).len() <= tracking.vectors().len());
    }
}

#[test]
fn each_test_of_the_centres_has_its_own_status() {
    let scene = LayeredSky::new(1).scene(160);
    for (setting, status) in [
        ("min_cloud=1", Status::ClearSky),
        ("min_gradient=50", Status::WeakGradient),
        ("max_layers=1", Status::SeveralLayers),
        ("max_acceleration=0.01", Status::Acceleration),
        ("min_speed=90", Status::TooSlow),
        ("min_from_terminator=89 wavelength=3.9", Status::Terminator),
        ("max_pressure_change=0.01", Status::HeightsDisagree),
        ("max_pressure_error=1", Status::UncertainHeight),
    ] {
        let count = |words: &str| {
            track(&scene, words)
                .vectors()
                .iter()
                .filter(|vector| vector.status == status)
                .count()
        };
        assert!(
            count(&format!("winds engine=cpu {setting}")) > count("winds engine=cpu") + 5,
            "{setting}"
        );
    }
}

#[test]
fn flat_exports_give_the_second_layer_a_row_and_only_ok_leaves_out_the_rest() {
    let folder = Folder::new();
    for flag in ["", "--only-ok"] {
        folder.run(&format!(
            "{SKY} {flag} --json w.json --csv w.csv --geojson w.geojson --netcdf w.nc"
        ));
        let result = folder.read_json("w.json");
        let seconds = result["vectors"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|vector| vector["second_layer"].is_object())
            .count();
        let (rows, ok) = (
            result["vectors"].as_array().unwrap().len() + seconds,
            ok_winds(&result).len(),
        );
        assert!(seconds > 10 && (rows == ok) == (flag == "--only-ok"));
        let table = folder.read("w.csv");
        assert!(
            table.lines().count() == rows + 1
                && table.contains(",height_method,tracer,layer,")
                && table.contains(",intercept,cloud,2,")
        );
        assert_eq!(
            folder.read_json("w.geojson")["features"].as_array().unwrap().len(),
            rows
        );
        assert_eq!(
            netcdf_reader::NcFile::open(folder.path("w.nc"))
                .unwrap()
                .read_variable_as_f64("layer")
                .unwrap()
                .len(),
            rows
        );
        for name in ["w.json", "w.csv", "w.geojson", "w.nc"] {
            let validation = &folder.json(&format!("{SKY} --reference {name}"))["validation"];
            assert!(
                validation["count"] == ok && number(&validation["mean_vector_difference"]) < 1e-3,
                "{name}: {validation}"
            );
        }
    }
    folder.run(&format!(
        "{SKY} --only-ok --min-speed 500 --netcdf none.nc --json none.json"
    ));
    assert_eq!(folder.read_json("none.json")["vectors"], serde_json::json!([]));
}

const SIZE: [usize; 2] = [120, 108];

/// Cirrus at 225 K that moves 4 px east, over sea at 290 K under moist air at 245 K.
fn thin_cirrus(micrometres: f32, under: f32, time: isize) -> Vec<f32> {
    let radiance = |kelvin: f32| (14_388.0 / micrometres / kelvin).exp_m1().recip();
    pixels(SIZE, |x, y| {
        let cover = (0.25 + 0.12 * texture(x - 4 * time, y, 1)).clamp(0.0, 0.6);
        14_388.0
            / micrometres
            / (cover * radiance(225.0) + (1.0 - cover) * radiance(under))
                .recip()
                .ln_1p()
    })
}

fn named_frame(channels: &[(&str, Vec<f32>)], minutes: f64) -> Vec<u8> {
    let grid = NetCdf::default()
        .axis("lat", SIZE[1], (2.0, -0.05), "units=degrees_north")
        .axis("lon", SIZE[0], (100.0, 0.05), "units=degrees_east")
        .variable("time", &[], &[minutes], "units=minutes since 2024-1-1");
    let add = |file: NetCdf, (name, values): &(&str, Vec<f32>)| {
        file.variable(name, &[("lat", SIZE[1]), ("lon", SIZE[0])], values, "units=K")
    };
    channels.iter().fold(grid, add).classic()
}

fn median_of(result: &Value, field: &str) -> f64 {
    median(ok_winds(result).iter().map(|wind| number(&wind[field])))
}

#[test]
fn thin_cloud_takes_the_intercept_from_a_variable_or_from_files_under_any_preset() {
    let folder = Folder::new();
    for time in 0..3 {
        let channels = [
            ("IR_108", thin_cirrus(10.8, 290.0, time)),
            ("WV_062", thin_cirrus(6.2, 245.0, time)),
        ];
        folder.write(&format!("both/{time}.nc"), named_frame(&channels, 10.0 * time as f64));
        folder.write(
            &format!("vapour/{time}.nc"),
            named_frame(&channels[1..], 10.0 * time as f64),
        );
    }
    let track = "track both --variable IR_108 --engine cpu";
    assert!(median_of(&folder.json(track), "temperature") > 260.0);
    for flags in [
        "--water-vapour WV_062",
        "--preset winds --water-vapour vapour",
        "--water-vapour both/*.nc WV_062",
    ] {
        let result = folder.json(&format!("{track} {flags}"));
        assert_near(median_of(&result, "temperature"), 225.0, 0.5);
        assert!(
            ok_winds(&result)
                .iter()
                .all(|wind| wind["height_method"] == "intercept" && wind["height_at_limit"] == false)
        );
        let again = folder.json(result["command"].as_str().unwrap().trim_start_matches("nephoscope"));
        assert_eq!(again["vectors"], result["vectors"]);
    }
    folder.fails(
        1,
        &format!("{track} --water-vapour vapour/0.nc vapour/1.nc"),
        &["same scan as 2.nc"],
    );
    folder.fails(
        1,
        &format!("{track} --water-vapour IR_108"),
        &["not a water-vapour channel"],
    );
    folder.fails(
        1,
        &format!("{track} --water-vapour WV"),
        &["no image named \"WV\"", "WV_062"],
    );
    folder.fails(
        1,
        &format!("{track} --water-vapour vapour --netcdf vapour/1.nc --force"),
        &["one of the inputs"],
    );

    let in_vapour = folder.json("track vapour --preset winds --engine cpu");
    assert!(ok_winds(&in_vapour).len() > 20);
    assert!(
        ok_winds(&in_vapour)
            .iter()
            .all(|wind| wind["height_method"] == "water_vapour" && wind["tracer"].is_string())
    );
}

#[test]
fn short_waves_give_a_height_only_by_night_and_a_limit_is_flagged() {
    let folder = Folder::new();
    // At 100 degrees east, midnight is near 17:00 UTC.
    for (name, hour, colder) in [("day", 5.0, 0.0), ("night", 17.0, 0.0), ("cold", 17.0, 60.0)] {
        for time in 0..3 {
            let values = drifting(SIZE, [3, 0], time)
                .iter()
                .map(|kelvin| kelvin - colder)
                .collect();
            folder.write(
                &format!("{name}/{time}.nc"),
                named_frame(&[("IR_039", values)], 60.0 * hour + 10.0 * time as f64),
            );
        }
    }
    for preset in ["default", "precise", "winds"] {
        let [day, night, cold] =
            ["day", "night", "cold"].map(|name| folder.json(&format!("track {name} --preset {preset} --engine cpu")));
        assert!(ok_winds(&day).len() > 20 && ok_winds(&day).iter().all(|wind| wind["pressure"].is_null()));
        assert!(day["warnings"].to_string().contains("3.9 µm") && median_of(&night, "pressure") > 300.0);
        assert!(ok_winds(&cold).len() > 20 && ok_winds(&cold).iter().all(|wind| wind["height_at_limit"] == true));
    }
    assert!(
        folder
            .run("track day --engine cpu --bufr day.bufr")
            .1
            .contains("BUFR file is empty")
    );
}

#[test]
fn a_cloud_mask_keeps_winds_to_its_cloud_and_must_be_of_these_frames() {
    let folder = Folder::new();
    (0..3).for_each(|time| {
        _ = folder.write(
            &format!("frames/{time}.nc"),
            lat_lon_frame(SIZE, &drifting(SIZE, [0, 3], time), 10.0 * time as f64, false),
        )
    });
    let cloud = pixels(SIZE, |x, _| f32::from(x >= 60));
    for (name, minutes) in [("mask.nc", 10.0), ("late.nc", 600.0)] {
        folder.write(name, lat_lon_frame(SIZE, &cloud, minutes, false));
    }
    folder.write("small.npy", npy([8, 8], &[1.0; 64]));
    let track = "track frames --preset winds --engine cpu --cloud-mask";
    let result = folder.json(&format!("{track} mask.nc late.nc"));
    assert!(ok_winds(&result).len() > 15 && ok_winds(&result).iter().all(|wind| number(&wind["x"]) > 55.0));
    assert!(number(&result["counts"]["clear_sky"]) > 15.0);
    folder.fails(1, &format!("{track} late.nc"), &["late.nc", "35400 s from"]);
    folder.fails(1, &format!("{track} small.npy"), &["small.npy", "8 x 8 px"]);
}

#[test]
fn one_layer_is_tracked_as_well_split_as_whole() {
    let tracking = track(&crate::support::drifting_scene([150, 130], [3, -2]), "winds engine=cpu");
    assert!(accepted(&tracking).len() >= 60 && tracking.vectors().iter().all(|vector| vector.second_layer.is_none()));
    assert!(
        accepted(&tracking)
            .iter()
            .all(|wind| (wind.dx.unwrap() - 3.0).hypot(wind.dy.unwrap() + 2.0) < 0.1)
    );
}
