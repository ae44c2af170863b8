//! Files whose conventions say something other than the obvious. `tests/differential` tries many more.

use crate::fixtures::NetCdf;
use crate::support::{Folder, accepted_values, assert_near, drifting, median, pixels};
use serde_json::Value;

const SIDE: usize = 96;
const UNIX: &str = "units=seconds since 1970-01-01 00:00:00";
const NOON: f64 = 1_719_835_200.0;
const SCAN: f64 = 5.588_715_26e-5;
const METEOSAT: &str = "grid_mapping_name=geostationary; perspective_point_height=35786400; semi_major_axis=6378137; \
                        inverse_flattening=298.257223563; longitude_of_projection_origin=0; sweep_angle_axis=y";

/// The first value, the step and the attributes.
type Axis<'a> = (f64, f64, &'a str);

/// Three frames that move 3 columns and 2 rows, whose time axis is still to be added.
fn frames(x: Axis, y: Axis, (name, mapping): (&str, &str)) -> NetCdf {
    let values: Vec<f32> = (0..3).flat_map(|time| drifting([SIDE; 2], [3, 2], time)).collect();
    let file = NetCdf::default()
        .axis("y", SIDE, (y.0, y.1), y.2)
        .axis("x", SIDE, (x.0, x.1), x.2);
    let shape = [("time", 3), ("y", SIDE), ("x", SIDE)];
    match name {
        "" => file.variable("image", &shape, &values, "units=K"),
        _ => file.variable(name, &[], &[0i32], mapping).variable(
            "image",
            &shape,
            &values,
            &format!("units=K; grid_mapping={name}"),
        ),
    }
}

fn tracked(file: NetCdf, flags: &str) -> Value {
    let folder = Folder::new();
    folder.write("a.nc", file.hdf5());
    folder.json(&format!("track a.nc --subpixel none {flags}"))
}

fn timed(file: NetCdf) -> NetCdf {
    file.axis("time", 3, (NOON, 600.0), UNIX)
}

#[track_caller]
fn assert_gives(result: &Value, expected: &[(&str, f64)]) {
    for &(field, value) in expected {
        assert_near(median(accepted_values(result, field)), value, 0.02 * value.abs());
    }
}

#[track_caller]
fn assert_warns(result: &Value, phrases: &[&str]) {
    let warnings = result["warnings"].to_string();
    assert!(phrases.iter().all(|phrase| warnings.contains(phrase)), "{warnings}");
}

#[test]
fn axes_run_the_way_that_their_convention_says() {
    let (east, north) = (0.02 + 16.0 * SCAN, 0.11 + 16.0 * SCAN);
    let over_italy = [("u", 12.37), ("v", 11.16), ("lat", 42.5), ("lon", 10.88)];
    let westward = frames(
        (-east, -SCAN, "units=radian; axis=X"),
        (north, SCAN, "units=radian; axis=Y"),
        ("mtg_geos_projection", METEOSAT),
    );
    assert_gives(&tracked(timed(westward), ""), &over_italy);
    let without_units = frames((east, SCAN, ""), (north, SCAN, ""), ("crs", METEOSAT));
    assert_gives(&tracked(timed(without_units), ""), &over_italy);

    let rising = || {
        timed(frames(
            (0.0, 1.0, "units=km; axis=X"),
            (0.0, 1.0, "units=km; axis=Y"),
            ("", ""),
        ))
    };
    assert_gives(&tracked(rising(), ""), &[("u", 5.0), ("v", 3.33)]);
    assert_gives(&tracked(rising(), "--pixel-size 2000"), &[("u", 10.0), ("v", 6.67)]);
}

#[test]
fn an_axis_with_no_units_takes_the_others_unless_it_counts_pixels() {
    let on_map = |x: Axis, y: Axis, more: &str| {
        let mapping = format!("proj4=+proj=utm +zone=32 +ellps=WGS84; {more}");
        tracked(timed(frames(x, y, ("crs", &mapping))), "")
    };
    let near_the_meridian = [("u", 10.0), ("v", -6.67), ("lat", 48.8), ("lon", 9.0)];
    let in_hectometres = on_map((4050.0, 20.0, "units=hm"), (55_000.0, -20.0, "units=hm"), "");
    assert_gives(&in_hectometres, &near_the_meridian);
    let one_bare = on_map((405.0, 2.0, ""), (5500.0, -2.0, "units=km"), "");
    assert_gives(&one_bare, &near_the_meridian);

    let counting = |more: &str| on_map((0.0, 1.0, ""), (0.0, 1.0, ""), more);
    let transformed = counting("GeoTransform=404000 2000 0 5501000 0 -2000");
    assert_gives(&transformed, &near_the_meridian);
    for more in ["", "GeoTransform=0 1 0 0 0 1"] {
        let result = counting(more);
        assert_warns(&result, &["only count pixels"]);
        assert!(result["vectors"][0]["lat"].is_null(), "{more}");
    }
}

#[test]
fn an_earth_in_kilometres_is_the_same_earth() {
    let mapping = "proj4_params=+proj=stere +lat_0=90 +lon_0=0 +lat_ts=60 +a=6378.137 +b=6356.752";
    let file = frames((316.0, 1.0, "units=km"), (-4016.0, -1.0, "units=km"), ("crs", mapping));
    assert_gives(
        &tracked(timed(file), ""),
        &[("u", 4.49), ("v", -3.61), ("lat", 52.2), ("lon", 5.14)],
    );
}

fn in_degrees(step: f64) -> NetCdf {
    frames(
        (10.0, step, "units=degrees_east"),
        (50.0, -step, "units=degrees_north"),
        ("", ""),
    )
}

#[test]
fn times_keep_their_precision_and_give_way_to_the_users() {
    let rapid = frames((0.0, 1.0, ""), (0.0, 1.0, ""), ("", "")).axis(
        "time",
        3,
        (0.0, 200.0),
        "units=microseconds since 2024-07-01",
    );
    assert_gives(&tracked(rapid, "--pixel-size 0.0001"), &[("u", 1.5)]);

    let coarse = || {
        in_degrees(0.02).variable(
            "time",
            &[("time", 3)],
            &[0.0, 600.0, 1200.0].map(|time| (NOON + time) as f32),
            UNIX,
        )
    };
    assert_warns(&tracked(coarse(), ""), &["128 s", "--dt"]);
    let overridden = tracked(coarse(), "--dt 600");
    assert_eq!(overridden["intervals_s"], serde_json::json!([600.0, 600.0]));
    assert_warns(&overridden, &["in place of"]);

    let backwards = || in_degrees(0.02).axis("time", 3, (NOON, -600.0), UNIX);
    assert_gives(&tracked(backwards(), ""), &[("dx", -3.0)]);
    let as_typed = tracked(backwards(), "--ignore-times");
    assert_gives(&as_typed, &[("dx", 3.0)]);
    assert_warns(&as_typed, &["in pixels", "--dt"]);

    let monthly = in_degrees(0.02).axis("time", 3, (0.0, 1.0), "units=months since 2024-01-01");
    assert_warns(&tracked(monthly, ""), &["months since", "not understood"]);
}

#[test]
fn what_cannot_be_true_is_questioned() {
    assert_warns(
        &tracked(in_degrees(0.02).axis("time", 3, (NOON, 1.0), UNIX), ""),
        &["not plausible", "interval"],
    );
    let mercator =
        "grid_mapping_name=mercator; longitude_of_projection_origin=0; standard_parallel=0; earth_radius=6371000";
    let tiny = frames((0.0, 0.002, "units=m"), (0.0, -0.002, "units=m"), ("crs", mercator));
    assert_warns(&tracked(timed(tiny), ""), &["pixel", "units"]);
}

#[test]
fn north_is_told_from_each_pixels_latitude_or_else_doubted() {
    let (values, shape) = (0..3, [("time", 3), ("y", SIDE), ("x", SIDE)]);
    let values = Vec::from_iter(values.flat_map(|time| drifting([SIDE; 2], [3, 2], time)));
    let with_positions = |lat: fn(isize, isize) -> isize, lon: fn(isize, isize) -> isize| {
        // Rounded to four pixels, they cannot place the frames.
        let degrees =
            |steps: fn(isize, isize) -> isize| pixels([SIDE; 2], |x, y| 40.0 + 0.08 * steps(x, y).div_euclid(4) as f32);
        let file = NetCdf::default()
            .variable("lat", &shape[1..], &degrees(lat), "units=degrees_north")
            .variable("lon", &shape[1..], &degrees(lon), "units=degrees_east")
            .variable("image", &shape, &values, "units=K; coordinates=lat lon");
        tracked(timed(file), "--variable image --pixel-size 600")
    };
    assert_gives(&with_positions(|_, y| -y, |x, _| x), &[("u", 3.0), ("v", -2.0)]);
    assert_gives(&with_positions(|_, y| y, |x, _| -x), &[("u", -3.0), ("v", 2.0)]);
    assert_gives(&with_positions(|x, _| x, |_, y| y), &[("u", 2.0), ("v", 3.0)]);

    // A column goes two degrees north for one west, which is 0.77 as long there.
    assert_warns(&with_positions(|x, y| x - 2 * y, |x, y| 2 * x + y), &["turned 21°"]);

    let without_units = |step: f64| tracked(timed(frames((0.0, step, ""), (0.0, step, ""), ("", ""))), "");
    assert_warns(&without_units(2000.0), &["axis y rises", "no units"]);
    assert_warns(&without_units(-1.0), &["axis x falls", "no units"]);
    let turned = NetCdf::default()
        .axis("x", SIDE, (0.0, 1.0), "")
        .axis("y", SIDE, (0.0, 1.0), "");
    let turned = turned.variable("image", &[shape[0], shape[2], shape[1]], &values, "units=K");
    assert_warns(&tracked(timed(turned), ""), &["axis y runs along its rows"]);
    assert!(!without_units(1.0)["warnings"].to_string().contains("rises"));
}

#[test]
fn kelvin_is_known_in_any_spelling_and_celsius_is_named() {
    let values = Vec::from_iter((0..3).flat_map(|time| drifting([SIDE; 2], [3, 2], time)));
    let in_units = |units: &str| {
        let shape = [("time", 3), ("y", SIDE), ("x", SIDE)];
        let file = NetCdf::default().variable("image", &shape, &values, &format!("units={units}"));
        tracked(timed(file), "")
    };
    for units in ["Kelvin", "degrees_K", "degK"] {
        assert!(median(accepted_values(&in_units(units), "pressure")) > 300.0, "{units}");
    }
    assert_warns(&in_units("K; add_offset=-273.15"), &["no temperature", "add_offset"]);
    assert_warns(&in_units("degC"), &["Celsius", "heights need kelvin"]);
}

#[test]
fn a_field_on_uneven_latitudes_keeps_its_places() {
    let values = Vec::from_iter((0..3).flat_map(|time| drifting([SIDE; 2], [3, 2], time)));
    let latitudes = Vec::from_iter((0..SIDE).map(|row| 50.0 - 0.02 * row as f64 - 1e-4 * (row * row) as f64));
    let file = NetCdf::default()
        .variable("y", &[("y", SIDE)], &latitudes, "units=degrees_north")
        .axis("x", SIDE, (10.0, 0.02), "units=degrees_east")
        .variable("image", &[("time", 3), ("y", SIDE), ("x", SIDE)], &values, "units=K");
    let folder = Folder::new();
    folder.write("a.nc", timed(file).hdf5());
    folder.run("nowcast a.nc --engine cpu --netcdf now.nc");
    assert_near(folder.pixel("now.nc", "lat", "10,80").unwrap(), latitudes[80], 1e-4);
    assert_near(folder.pixel("now.nc", "lon", "10,80").unwrap(), 10.2, 1e-4);
}
