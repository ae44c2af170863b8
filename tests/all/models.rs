//! Models and soundings: as a source of heights, and as a reference. `tests/eccodes/` checks GRIB2 and BUFR.

use crate::fixtures::{NetCdf, lat_lon_frame};
use crate::layers::ok_winds;
use crate::support::{Folder, assert_near, median, number, pixels, texture};
use serde_json::Value;

const SIZE: [usize; 2] = [120, 108];
const LEVELS: [f64; 6] = [1000.0, 850.0, 700.0, 500.0, 300.0, 200.0];
/// Of a pixel of 0.05 degrees in ten minutes, in m/s.
const PIXEL_SPEED: f64 = 9.277;

/// Over 4 S to 4 N from some longitude, on the first day of 2024. Cloud at 260 K lies at 500 hPa and moves with the wind.
fn model(west: f64, hours: [f64; 2], pixels_east: f64) -> Vec<u8> {
    altered_model(west, hours, pixels_east, |kelvin, _| kelvin)
}

/// `alter` is given each temperature, and the number of its column from the west.
fn altered_model(west: f64, hours: [f64; 2], pixels_east: f64, alter: fn(f64, usize) -> f64) -> Vec<u8> {
    let shape = [
        ("valid_time", 2),
        ("pressure_level", LEVELS.len()),
        ("latitude", 5),
        ("longitude", 6),
    ];
    let field = |value: &dyn Fn(f64, f64) -> f64| -> Vec<f64> {
        (0..2 * LEVELS.len() * 30)
            .map(|n| {
                value(
                    (n / 30 / LEVELS.len()) as f64,
                    (LEVELS[n / 30 % LEVELS.len()] / 500.0).ln(),
                )
            })
            .collect()
    };
    let kelvins = field(&|later, depth| 259.0 + 6.0 * later + 50.0 * depth);
    let kelvins: Vec<f64> = kelvins
        .iter()
        .enumerate()
        .map(|(n, &kelvin)| alter(kelvin, n % 6))
        .collect();
    NetCdf::default()
        .variable("valid_time", &shape[..1], &hours, "units=hours since 2024-1-1")
        .variable("pressure_level", &shape[1..2], &LEVELS, "units=hPa")
        .axis("latitude", 5, (4.0, -2.0), "units=degrees_north")
        .axis("longitude", 6, (west, 2.0), "units=degrees_east")
        .variable("t", &shape, &kelvins, "units=K")
        .variable(
            "u",
            &shape,
            &field(&|_, depth| pixels_east * PIXEL_SPEED - 30.0 * depth),
            "units=m s**-1",
        )
        .variable("v", &shape, &field(&|_, _| 0.0), "units=m s**-1")
        .classic()
}

/// Frames ten minutes apart from midnight, of cloud at 260 K.
fn with_cloud(count: isize, pixels_east: isize) -> Folder {
    let folder = Folder::new();
    for time in 0..count {
        let kelvins = pixels(SIZE, |x, y| 260.5 + 0.8 * texture(x - pixels_east * time, y, 1));
        folder.write(
            &format!("frames/{time}.nc"),
            lat_lon_frame(SIZE, &kelvins, 10.0 * time as f64, false),
        );
    }
    folder.write("model.nc", model(98.0, [0.0, 1.0], pixels_east as f64));
    folder
}

const TRACK: &str = "track frames --preset winds --engine cpu";

fn median_of(result: &Value, field: &str) -> f64 {
    median(ok_winds(result).iter().map(|wind| number(&wind[field])))
}

#[test]
fn a_model_gives_the_pressure_and_the_forecast_test() {
    let folder = with_cloud(3, 2);
    let column = folder.json("profile model.nc --at -1,103.3 --time 2024-01-01T00:30");
    assert!(column["levels"][3]["temperature"] == 262.0 && column["levels"][3]["height"].is_null());
    let result = folder.json(&format!("{TRACK} --model model.nc"));
    assert_near(median_of(&result, "pressure"), 500.0, 5.0);
    assert!(median_of(&result, "qi_with_forecast") > 0.95 && median_of(&result, "pressure_error") < 20.0);

    folder.write("wrong.nc", model(98.0, [0.0, 1.0], -2.0));
    assert!(number(&folder.json(&format!("{TRACK} --model wrong.nc"))["counts"]["forecast_departure"]) > 20.0);
    let untested = folder.json(&format!("{TRACK} --model wrong.nc --max-forecast-difference off"));
    assert!(median_of(&untested, "qi") > 0.95 && median_of(&untested, "qi_with_forecast") < 0.85);
}

#[test]
fn levels_that_end_under_the_cloud_are_told_and_widen_the_error() {
    let folder = with_cloud(3, 2);
    let low_only = |kelvin: f64, _| if kelvin < 270.0 { f64::NAN } else { kelvin };
    folder.write("low.nc", altered_model(98.0, [0.0, 1.0], 2.0, low_only));
    folder.write("low.csv", "pressure,temperature\n1000,295\n700,277\n");
    for source in ["--model low.nc", "--profile low.csv"] {
        let result = folder.json(&format!(
            "{TRACK} {source} --max-pressure-error off --max-forecast-difference off"
        ));
        assert!(
            result["warnings"].to_string().contains("ends at 700 hPa"),
            "{}",
            result["warnings"]
        );
        assert_near(median_of(&result, "pressure_error"), 200.0, 50.0);
    }
    folder.write(
        "two.csv",
        "pressure,temperature\n1000,295\n700,277\n1000,285\n700,270\n",
    );
    folder.fails(1, &format!("{TRACK} --profile two.csv"), &["two.csv", "one sounding"]);
}

#[test]
fn a_model_that_does_not_cover_the_scene_is_refused_with_the_gap() {
    let folder = with_cloud(3, 2);
    for (name, bytes, phrases) in [
        (
            "late.nc",
            model(98.0, [5.0, 6.0], 2.0),
            ["first time is 2024-01-01 05:00 UTC", "4.8 hours"],
        ),
        (
            "apart.nc",
            model(98.0, [-12.0, 12.0], 2.0),
            ["no time between", "2023-12-31 12:00"],
        ),
        (
            "away.nc",
            model(10.0, [0.0, 1.0], 2.0),
            ["100.0 E to 105.9 E", "10.0 E to 20.0 E"],
        ),
        (
            "half.nc",
            model(103.0, [0.0, 1.0], 2.0),
            ["103.0 E to 113.0 E", "--region"],
        ),
        (
            "hole.nc",
            altered_model(
                98.0,
                [0.0, 1.0],
                2.0,
                |kelvin, column| if column == 3 { f64::NAN } else { kelvin },
            ),
            ["hole", "--region"],
        ),
        (
            "celsius.nc",
            altered_model(98.0, [0.0, 1.0], 2.0, |kelvin, _| kelvin - 273.15),
            ["impossible", "units"],
        ),
        (
            "old.grib",
            b"GRIB\0\0\x20\x01 and so on".to_vec(),
            ["GRIB1", "edition=2"],
        ),
        (
            "cut.grib2",
            b"GRIB\0\0\0\x02\0\0\0\0\0\0\x10\0\0\0\0\x15\x01".to_vec(),
            ["truncated", "damaged"],
        ),
        (
            "frame.nc",
            std::fs::read(folder.path("frames/0.nc")).unwrap(),
            ["no temperature", "pressure levels"],
        ),
    ] {
        folder.write(name, bytes);
        folder.fails(1, &format!("{TRACK} --model {name}"), &[name, phrases[0], phrases[1]]);
    }
    folder.run(&format!("{TRACK} --model half.nc --region 62,0,58,108"));
    folder.fails(
        1,
        &format!("{TRACK} --model model.nc --netcdf model.nc --force"),
        &["one of the inputs"],
    );
}

#[test]
fn the_models_wind_centres_a_search_that_would_not_reach() {
    let folder = with_cloud(3, 14);
    let track = "track frames --engine cpu --bbox 40 --model model.nc";
    let right = |flags: &str| {
        ok_winds(&folder.json(&format!("{track} {flags}")))
            .iter()
            .filter(|wind| (number(&wind["dx"]) - 14.0).abs() < 0.3)
            .count()
    };
    assert!(right("") == 0 && right("--centre-on-model") > 20);
}

/// An ascent at 0 N, 103 E whose wind at 500 hPa is 1 m/s slower than the cloud's.
fn sounding() -> [(f64, f64); 4] {
    [
        (850.0, 2.0),
        (700.0, 7.0),
        (500.0, 2.0 * PIXEL_SPEED - 1.0),
        (300.0, 34.0),
    ]
}

fn igra(hour: u32) -> String {
    let level = |(hpa, speed): (f64, f64)| {
        format!(
            "10 -9999 {:6} -9999 -9999 -9999 -9999   270 {:5.0} \n",
            100.0 * hpa,
            10.0 * speed
        )
    };
    format!(
        "#IDM00096000 2024 01 01 {hour:02} 9999    4 ncdc-gts ncdc-gts       0  1030000\n{}",
        sounding().map(level).concat()
    )
}

#[test]
fn soundings_and_models_are_paired_by_distance_pressure_and_time() {
    let folder = with_cloud(3, 2);
    let rows = sounding()
        .map(|(hpa, speed)| format!("2024-01-01 00:00:00,103.0,0.0,{hpa},270,{speed:.1}\r\n"))
        .concat();
    folder.write(
        "wyoming.csv",
        format!("\u{feff}time,longitude,latitude,pressure_hPa,wind direction_degree,wind speed_m/s\r\n{rows}"),
    );
    folder.write("igra.txt", igra(0) + &igra(12));
    folder.write("noon.txt", igra(12));
    let track = format!("{TRACK} --model model.nc --reference");
    let [of_igra, of_wyoming, of_model] =
        ["igra.txt", "wyoming.csv", "model.nc"].map(|name| folder.json(&format!("{track} {name}")));
    let is_near =
        |wind: &&&Value| (number(&wind["lat"]) * 110.574).hypot((number(&wind["lon"]) - 103.0) * 111.32) <= 150.0;
    let near = ok_winds(&of_igra).iter().filter(is_near).count();
    for validation in [&of_igra["validation"], &of_wyoming["validation"]] {
        assert!(
            near > 5 && validation["count"] == near && validation["layers"]["middle"]["count"] == near,
            "{validation}"
        );
        assert_near(number(&validation["speed_bias"]), 1.0, 0.15);
        assert_near(number(&validation["best_fit_pressure_bias"]), 15.0, 6.0);
    }
    assert!(
        of_model["validation"]["count"] == ok_winds(&of_model).len()
            && number(&of_model["validation"]["rms_vector_difference"]) < 0.5
    );
    assert!(folder.run(&format!("{track} noon.txt")).0.contains("11.8 hours away"));

    folder.write(
        "old.csv",
        "valid_time,lat,lon,pressure,u,v\n2023-12-31 00:10,0,103,500,18,0\n",
    );
    let mut export = of_model.clone();
    export["inputs"][1]["time"] = "2023-12-31T00:10:00Z".into();
    folder.write("old.json", export.to_string());
    for name in ["old.csv", "old.json"] {
        assert!(folder.run(&format!("{track} {name}")).0.contains("24.0 hours away"));
    }
}

#[test]
fn a_batch_gathers_its_validation_and_starts_again_when_the_model_changes() {
    let folder = with_cloud(5, 2);
    let batch = "batch frames --out out --preset winds --engine cpu --model model.nc --also bufr";
    folder.run(batch);
    for said in ["3 written", "0 written"] {
        assert!(folder.run(&format!("{batch} --reference model.nc")).1.contains(said));
        let each: f64 = (1..=3)
            .map(|n| number(&folder.read_json(&format!("out/{n}.json"))["validation"]["count"]))
            .sum();
        assert!(each > 60.0 && number(&folder.read_json("out/validation.json")["validation"]["count"]) == each);
    }
    assert!(std::fs::read(folder.path("out/2.bufr")).unwrap().ends_with(b"7777"));
    folder.write("model.nc", model(96.0, [0.0, 1.0], 2.1));
    assert!(folder.run(batch).1.contains("3 written"));
}

#[test]
fn a_models_variables_are_known_by_their_servers_names_and_not_taken_for_others() {
    let shape = [("time", 1), ("level", 2), ("lat", 2), ("lon", 2)];
    let field = |low: f64, high: f64| [[low; 4], [high; 4]].concat();
    for [temperature, height] in [
        ["Temperature_isobaric", "Geopotential_height_isobaric"],
        ["tmpprs", "hgtprs"],
        ["TMP", "HGT"],
    ] {
        let file = NetCdf::default()
            .axis("time", 1, (0.0, 1.0), "units=hours since 2024-1-1")
            .axis("level", 2, (850.0, -350.0), "units=hPa")
            .axis("lat", 2, (0.0, 1.0), "units=degrees_north")
            .axis("lon", 2, (0.0, 1.0), "units=degrees_east")
            .variable(
                "T",
                &shape,
                &field(300.0, 320.0),
                "units=K; standard_name=air_potential_temperature",
            )
            .variable(temperature, &shape, &field(285.0, 260.0), "units=K")
            .variable(height, &shape, &field(150.0, 580.0), "units=dam");
        let folder = Folder::new();
        folder.write("model.nc", file.classic());
        let column = folder.json("profile model.nc --at 0.5,0.5 --time 2024-01-01T00:00");
        assert_near(number(&column["levels"][1]["temperature"]), 260.0, 0.01);
        assert_near(number(&column["levels"][1]["height"]), 5800.0, 0.1);
    }
}
