//! Files that say where their pixels lie by more, or less, than a grid mapping.

use crate::fixtures::NetCdf;
use crate::support::{Folder, accepted_values, assert_near, drifting, median, number, pixels};
use serde_json::Value;

pub const SIDE: usize = 72;
pub const SHAPE: [(&str, usize); 2] = [("y", SIDE), ("x", SIDE)];
pub const NORTH: &str = "units=degrees_north";
pub const EAST: &str = "units=degrees_east";
pub const FINNISH_MAP: &str = "+proj=stere +lon_0=25 +lat_0=90 +lat_ts=60 +a=6371288";
const FINNISH_MAPPING: &str = "grid_mapping_name=polar_stereographic; straight_vertical_longitude_from_pole=25; \
                               latitude_of_projection_origin=90; standard_parallel=60";

/// Three frames, ten minutes apart, that move 3 columns on and 2 rows back. `placed` adds the rest to the nth.
pub fn with_frames(attributes: &str, placed: impl Fn(NetCdf, f64) -> NetCdf) -> Folder {
    let folder = Folder::new();
    for time in 0..3 {
        let file = NetCdf::default()
            .variable("time", &[], &[10.0 * time as f64], "units=minutes since 2024-7-1")
            .variable("image", &SHAPE, &drifting([SIDE; 2], [3, -2], time), attributes);
        folder.write(&format!("in/{time}.nc"), placed(file, time as f64).classic());
    }
    folder
}

pub fn tracked(folder: &Folder, flags: &str) -> Value {
    folder.json(&format!("track in --variable image --engine cpu {flags}"))
}

#[track_caller]
pub fn assert_warns(result: &Value, phrase: &str) {
    assert!(
        result["warnings"].to_string().contains(phrase),
        "{}",
        result["warnings"]
    );
}

/// Of 1 km, with y rising.
pub fn with_axes(file: NetCdf, [x, y]: [f64; 2]) -> NetCdf {
    file.axis("x", SIDE, (x, 1000.0), "units=m; standard_name=projection_x_coordinate")
        .axis("y", SIDE, (y, 1000.0), "units=m; standard_name=projection_y_coordinate")
}

#[test]
fn latitudes_place_the_frames_however_they_are_stored() {
    let lats = pixels([SIDE; 2], |_, y| 0.027 * y as f32);
    let lons = pixels([SIDE; 2], |x, _| 10.0 + 0.027 * x as f32);
    let (timed, turned) = ([("Time", 1), SHAPE[0], SHAPE[1]], [SHAPE[1], SHAPE[0]]);
    let turned_lats = pixels([SIDE; 2], |x, _| 0.027 * x as f32);
    let turned_lons = pixels([SIDE; 2], |_, y| 10.0 + 0.027 * y as f32);
    for (listed, [lat, lon], shape, [lats, lons]) in [
        ("", ["lat", "lon"], &SHAPE[..], [&lats, &lons]),
        ("coordinates=XLONG XLAT", ["XLAT", "XLONG"], &timed, [&lats, &lons]),
        (
            "coordinates=lat lon",
            ["lat", "lon"],
            &turned,
            [&turned_lats, &turned_lons],
        ),
    ] {
        let folder = with_frames(listed, |file, _| {
            file.variable(lat, shape, lats, NORTH).variable(lon, shape, lons, EAST)
        });
        let result = tracked(&folder, "");
        assert_near(median(accepted_values(&result, "u")), 15.0, 0.2);
        assert_near(median(accepted_values(&result, "v")), -10.0, 0.2);
    }
}

#[test]
fn a_latitude_for_each_row_places_the_frames_though_it_is_not_their_axis() {
    let degrees = Vec::from_iter((0..SIDE).map(|nth| 0.027 * nth as f64));
    for has_counting_axes in [false, true] {
        let folder = with_frames("", |mut file, _| {
            if has_counting_axes {
                file = file.axis("x", SIDE, (0.0, 1.0), "").axis("y", SIDE, (0.0, 1.0), "");
            }
            (file.variable("lat", &SHAPE[..1], &degrees, NORTH)).variable("lon", &SHAPE[1..], &degrees, EAST)
        });
        assert_near(median(accepted_values(&tracked(&folder, ""), "v")), -9.95, 0.2);
    }
}

#[test]
fn axes_that_are_turned_from_north_are_told_by_rough_latitudes_beside_them() {
    let (sin, cos) = 30f32.to_radians().sin_cos();
    let lats = pixels([SIDE; 2], |x, y| 0.009 * (sin * x as f32 + cos * y as f32).round());
    let lons = pixels([SIDE; 2], |x, y| 0.009 * (cos * x as f32 - sin * y as f32).round());
    let folder = with_frames("", |file, _| {
        let file = with_axes(file, [0.0; 2]);
        file.variable("lat", &SHAPE, &lats, NORTH)
            .variable("lon", &SHAPE, &lons, EAST)
    });
    assert_warns(&tracked(&folder, ""), "turned 30°");
}

/// On the sphere of [`FINNISH_MAP`], at a pixel of [`with_axes`] that start 3000 km south of the pole.
pub fn finnish_place(column: isize, row: isize) -> [f64; 2] {
    let (x, y) = (1000.0 * column as f64, 1000.0 * row as f64 - 3e6);
    let scale = 6_371_288.0 * (1.0 + 60f64.to_radians().sin());
    [
        90.0 - 2.0 * (x.hypot(y) / scale).atan().to_degrees(),
        25.0 + x.atan2(-y).to_degrees(),
    ]
}

#[test]
fn a_projection_is_found_where_pysteps_and_py_art_keep_it() {
    let (text, whole) = (
        format!("projection={FINNISH_MAP}"),
        format!("{FINNISH_MAPPING}; earth_radius=6371288"),
    );
    for (of_image, of_file, mapping) in [
        ("", &*text, ""),
        ("grid_mapping=map", &text, FINNISH_MAPPING),
        ("", "projection=Polar stereographic", &whole),
    ] {
        let folder = with_frames(of_image, |file, _| {
            with_axes(file, [0.0, -3e6])
                .group("", of_file)
                .variable("map", &[], &[0i32], mapping)
        });
        let pixel = &folder.json("info in/0.nc --at 10,20")["pixels"][0];
        assert_near(number(&pixel["lat"]), finnish_place(10, 20)[0], 1e-4);
    }
}

#[test]
fn a_guess_at_the_earths_size_is_checked_against_the_files_own_places() {
    let [lats, lons] = [0, 1].map(|part| pixels([SIDE; 2], |x, y| finnish_place(x, y)[part] as f32));
    let result_with = |radius: &str| {
        let folder = with_frames("grid_mapping=map", |file, _| {
            with_axes(file, [0.0, -3e6])
                .variable("map", &[], &[0i32], &format!("{FINNISH_MAPPING}; {radius}"))
                .variable("lat", &SHAPE, &lats, NORTH)
                .variable("lon", &SHAPE, &lons, EAST)
        });
        tracked(&folder, "")
    };
    assert_warns(&result_with(""), "no earth_radius");
    assert_eq!(result_with("earth_radius=6371288")["warnings"].to_string(), "[]");
}

#[test]
fn a_projection_that_the_files_own_places_contradict_gives_way_to_them() {
    let [lats, lons] = [0, 1].map(|part| pixels([SIDE; 2], |x, y| finnish_place(x, y)[part] as f32));
    let result_with = |radius: &str, [x, y]: [(f64, f64); 2]| {
        let folder = with_frames("grid_mapping=map", |file, _| {
            (file.axis("x", SIDE, x, "units=m").axis("y", SIDE, y, "units=m"))
                .variable("map", &[], &[0i32], &format!("{FINNISH_MAPPING}; {radius}"))
                .variable("lat", &SHAPE, &lats, NORTH)
                .variable("lon", &SHAPE, &lons, EAST)
        });
        tracked(&folder, "")
    };
    let (radius, right_x) = ("earth_radius=6371288", (0.0, 1e3));
    let right = result_with(radius, [right_x, (-3e6, 1e3)]);
    for (radius, axes) in [
        (radius, [right_x, (0.0, 1e3)]),
        ("", [right_x, (0.0, 1e3)]),
        (radius, [right_x, (-3e6 + 71e3, -1e3)]),
        (radius, [(0.0, 1.0), (-3e3, 1.0)]),
    ] {
        let result = result_with(radius, axes);
        assert_warns(&result, "from its own lat and lon; those are used");
        for field in ["lat", "lon", "u", "v"] {
            let [found, wanted] = [&result, &right].map(|result| median(accepted_values(result, field)));
            assert_near(found, wanted, 0.02);
        }
    }
    let zeros_on_the_left = with_frames("grid_mapping=map", |file, _| {
        let blanked = |part: usize| pixels([SIDE; 2], |x, y| f32::from(x > 20) * finnish_place(x, y)[part] as f32);
        with_axes(file, [0.0, -3e6])
            .variable("map", &[], &[0i32], &format!("{FINNISH_MAPPING}; {radius}"))
            .variable("lat", &SHAPE, &blanked(0), NORTH)
            .variable("lon", &SHAPE, &blanked(1), EAST)
    });
    assert_eq!(tracked(&zeros_on_the_left, "")["vectors"], right["vectors"]);
    let two_pixels_off = result_with(radius, [(2e3, 1e3), (-3e6, 1e3)]);
    assert_warns(&two_pixels_off, "the projection is used");
}

#[test]
fn axes_that_were_rounded_give_even_winds() {
    for (step, bend) in [(1.0 / 24.0, 0.0), (0.0125, 0.0), (0.0417, 2e-5)] {
        let result_to = |place: f64| {
            let exact = |nth: usize| 40.003 + (step + bend * nth as f64) * nth as f64;
            let values = Vec::from_iter((0..SIDE).map(|nth| (exact(nth) / place).round() * place));
            let folder = with_frames("", |file, _| {
                (file.variable("y", &SHAPE[..1], &values, NORTH)).variable("x", &SHAPE[1..], &values, EAST)
            });
            tracked(&folder, "")
        };
        let (rounded, exact) = (result_to(0.01), result_to(1e-9));
        for field in ["u", "v"] {
            let winds = std::iter::zip(accepted_values(&rounded, field), accepted_values(&exact, field));
            winds.for_each(|(found, wanted)| assert_near(found / wanted, 1.0, 0.012));
        }
    }
}

#[test]
fn a_satellites_track_is_not_taken_for_the_pixels_places() {
    let [lats, lons] = [0, 1].map(|part| pixels([SIDE; 2], |x, y| finnish_place(x, y)[part] as f32));
    let folder = with_frames("", |file, _| {
        let below = [10f32; SIDE * SIDE];
        (file.variable("sat_lat", &SHAPE, &below, NORTH))
            .variable("sat_lon", &SHAPE, &below, EAST)
            .variable("lat", &SHAPE, &lats, NORTH)
            .variable("lon", &SHAPE, &lons, EAST)
    });
    assert!(median(accepted_values(&tracked(&folder, ""), "lat")) > 55.0);
}

#[test]
fn a_fill_value_under_another_name_is_told_if_a_pixel_has_it() {
    let value = drifting([SIDE; 2], [3, -2], 0)[0];
    let warnings = |stated: f32, flags: &str| {
        let folder = with_frames(&format!("fill_value={}", f64::from(stated)), |file, _| file);
        tracked(&folder, flags)["warnings"].to_string()
    };
    assert!(warnings(value, "").contains("fill_value is not CF's"));
    assert!(!warnings(value, &format!("--fill {}", f64::from(value))).contains("fill_value"));
    assert!(!warnings(-999.0, "").contains("fill_value"));
}

#[test]
fn frames_and_masks_with_no_projection_must_share_their_axes() {
    let following_a_storm = with_frames("", |file, nth| with_axes(file, [2000.0 * nth, 0.0]));
    following_a_storm.fails(1, "track in", &["different grids", "2.0 px apart"]);

    let mask = |(first, step): (f64, f64)| {
        let file = NetCdf::default().axis("x", SIDE, (0.0, 1.0), "units=km");
        let values = pixels([SIDE; 2], |_, y| f32::from(y < 9));
        (file.axis("y", SIDE, (first, step), "units=km"))
            .variable("mask", &SHAPE, &values, "")
            .classic()
    };
    for of_file in [String::new(), format!("projection={FINNISH_MAP}")] {
        let folder = with_frames("", |file, _| with_axes(file, [0.0, -3e6]).group("", &of_file));
        folder.write("same.nc", mask((-3000.0, 1.0)));
        assert_eq!(tracked(&folder, "--mask same.nc")["left_out"]["masked"], 9 * SIDE);
        folder.write("flipped.nc", mask((-2929.0, -1.0)));
        folder.fails(1, "track in --mask flipped.nc", &["flipped.nc", "another grid"]);
    }
}

#[test]
fn megametres_are_not_millimetres() {
    let folder = with_frames("", |file, _| {
        file.axis("x", SIDE, (0.0, 0.6), "units=Mm")
            .axis("y", SIDE, (0.0, 0.6), "units=Mm")
    });
    assert_near(median(accepted_values(&tracked(&folder, ""), "u")), 3000.0, 30.0);
}

#[test]
fn axes_are_told_apart_by_any_usual_pair_of_names() {
    for [x, y] in [
        ["xc", "yc"],
        ["nx", "ny"],
        ["west_east", "south_north"],
        ["E", "N"],
        ["utm_e", "utm_n"],
        ["col", "row"],
    ] {
        let values = [0, 1, 2].map(|time| drifting([SIDE; 2], [3, -2], time)).concat();
        let file = NetCdf::default()
            .axis("time", 3, (0.0, 10.0), "units=minutes since 2024-7-1")
            .axis(x, SIDE, (0.0, 600.0), "units=m")
            .axis(y, SIDE, (0.0, 600.0), "units=m")
            .variable("image", &[("time", 3), (x, SIDE), (y, SIDE)], &values, "");
        let folder = Folder::new();
        folder.write("in/stack.nc", file.classic());
        let result = tracked(&folder, "");
        assert_near(median(accepted_values(&result, "u")), -2.0, 0.1);
        assert_near(median(accepted_values(&result, "v")), 3.0, 0.1);
    }
}

#[test]
fn one_declared_axis_tells_the_two_apart_and_with_none_that_is_said() {
    let stored_by_columns = |attributes: &str| {
        let values = [0, 1, 2].map(|time| drifting([SIDE; 2], [3, -2], time)).concat();
        let file = NetCdf::default()
            .axis("time", 3, (0.0, 10.0), "units=minutes since 2024-7-1")
            .axis("i", SIDE, (0.0, 600.0), attributes)
            .axis("j", SIDE, (0.0, 600.0), "units=m")
            .variable("image", &[("time", 3), ("i", SIDE), ("j", SIDE)], &values, "");
        let folder = Folder::new();
        folder.write("in/stack.nc", file.classic());
        tracked(&folder, "")
    };
    let declared = stored_by_columns("units=m; axis=X");
    assert_near(median(accepted_values(&declared, "u")), -2.0, 0.1);
    assert_eq!(declared["warnings"], serde_json::json!([]));
    assert_warns(&stored_by_columns("units=m"), "j is taken for x and i for y");
}

#[test]
fn positions_that_no_attribute_names_are_used_or_else_told() {
    let rising = |step: f64| Vec::from_iter((0..SIDE).map(|nth| step * nth as f64));
    for ([x, y], step, units) in [
        (["easting", "northing"], 3000.0, "units=m"),
        (["lons", "lats"], 0.027, ""),
    ] {
        let folder = with_frames("", |file, _| {
            (file.variable(y, &SHAPE[..1], &rising(step), units)).variable(x, &SHAPE[1..], &rising(step), units)
        });
        assert_near(median(accepted_values(&tracked(&folder, ""), "v")), -10.0, 0.3);
    }
    let on_other_dimensions = with_frames("", |file, _| {
        (file.axis("lat", SIDE, (0.0, 0.1), NORTH)).axis("lon", SIDE, (0.0, 0.1), EAST)
    });
    assert_warns(&tracked(&on_other_dimensions, ""), "lat is not one of two axes");
}

#[test]
fn degrees_of_temperature_or_of_bearing_are_no_positions() {
    let bearings = pixels([SIDE; 2], |x, _| x as f32);
    let folder = with_frames("units=degrees_Kelvin", |file, _| {
        file.variable("bearing", &SHAPE, &bearings, "units=degrees_true")
    });
    assert_eq!(tracked(&folder, "--pixel-size 1000")["warnings"].to_string(), "[]");
}

#[test]
fn a_mask_whose_latitudes_run_the_other_way_is_refused() {
    let placed = |file: NetCdf, step: f32| {
        file.variable("lat", &SHAPE, &pixels([SIDE; 2], |_, y| step * y as f32), NORTH)
            .variable("lon", &SHAPE, &pixels([SIDE; 2], |x, _| 0.03 * x as f32), EAST)
    };
    let folder = with_frames("", |file, _| placed(file, 0.03));
    let mask = || NetCdf::default().variable("mask", &SHAPE, &pixels([SIDE; 2], |_, y| f32::from(y < 9)), "");
    folder.write("same.nc", placed(mask(), 0.03).classic());
    assert_eq!(tracked(&folder, "--mask same.nc")["left_out"]["masked"], 9 * SIDE);
    folder.write("flipped.nc", placed(mask(), -0.03).classic());
    folder.fails(1, "track in --mask flipped.nc", &["flipped.nc", "another grid"]);
}

#[test]
fn impossible_winds_are_questioned_on_a_map_with_no_projection() {
    let folder = with_frames("", |file, _| with_axes(file, [0.0; 2]));
    assert_warns(&tracked(&folder, "--dt 6"), "not plausible");
}

#[test]
fn a_nest_that_follows_a_storm_is_not_one_grid() {
    let folder = with_frames("", |file, nth| {
        let lons = pixels([SIDE; 2], |x, _| 0.03 * (x as f32 + 2.0 * nth as f32));
        file.variable("lat", &SHAPE, &pixels([SIDE; 2], |_, y| 0.03 * y as f32), NORTH)
            .variable("lon", &SHAPE, &lons, EAST)
    });
    folder.fails(1, "track in", &["different grids", "2.0 px apart"]);
}

#[test]
fn rain_that_is_named_as_an_axis_is_an_image() {
    let (folder, shape) = (Folder::new(), [("frame", 3), ("row", SIDE), ("column", SIDE)]);
    let values = [0, 1, 2].map(|time| drifting([SIDE; 2], [3, -2], time)).concat();
    let rain = || NetCdf::default().variable("x", &shape, &values, "units=mm");
    folder.write("alone.nc", rain().classic());
    assert_eq!(folder.json("track alone.nc --engine cpu")["warnings"].to_string(), "[]");
    folder.write("two.nc", rain().variable("other", &shape, &values, "").classic());
    folder.fails(1, "track two.nc", &["--variable"]);
}

#[test]
fn a_nowcast_keeps_axes_that_have_no_projection() {
    let folder = with_frames("", |file, _| with_axes(file, [5000.0, 0.0]));
    folder.run("nowcast in --engine cpu --steps 3 --netcdf forecast.nc");
    let result = folder.json("track forecast.nc --variable image --engine cpu");
    assert_near(median(accepted_values(&result, "u")), 5.0, 0.1);
    assert_near(median(accepted_values(&result, "v")), -3.33, 0.1);
}

#[test]
fn every_variable_on_an_exports_grid_names_its_mapping() {
    let map = format!("projection={FINNISH_MAP}");
    let folder = with_frames("", |file, _| with_axes(file, [0.0, -3e6]).group("", &map));
    folder.run("track in --engine cpu --netcdf winds.nc");
    let file = netcdf_reader::NcFile::open(folder.path("winds.nc")).unwrap();
    for name in ["lat", "lon", "u", "status"] {
        let mapping = file.variable(name).unwrap().attribute("grid_mapping");
        assert_eq!(
            mapping.and_then(|it| it.value.as_string()).as_deref(),
            Some("crs"),
            "{name}"
        );
    }
}

#[test]
fn the_names_of_wrfs_dimensions_say_which_way_is_north() {
    let shape = [("Time", 3), ("south_north", SIDE), ("west_east_stag", SIDE)];
    let values = [0, 1, 2].map(|time| drifting([SIDE; 2], [3, -2], time)).concat();
    let folder = Folder::new();
    folder.write(
        "in/wrfout",
        NetCdf::default().variable("image", &shape, &values, "").classic(),
    );
    let result = tracked(&folder, "--dt 600 --pixel-size 3000");
    assert_near(median(accepted_values(&result, "v")), -10.0, 0.2);

    let corner = pixels([SIDE; 2], |x, y| f32::from(x.max(y) < 10));
    let mask = with_axes(NetCdf::default().variable("land", &SHAPE, &corner, ""), [5e4, 8e4]);
    folder.write("mask.nc", mask.classic());
    assert_eq!(tracked(&folder, "--mask mask.nc")["left_out"]["masked"], 100);
}

#[test]
fn axes_with_no_units_must_not_shift_and_places_under_odd_names_are_told() {
    let shifting = with_frames("", |file, nth| {
        (file.axis("y", SIDE, (50.0, -0.02), "")).axis("x", SIDE, (10.0 + 0.1 * nth, 0.02), "")
    });
    shifting.fails(1, "track in", &["different grids"]);
    for [lat, lon] in [["TLAT", "TLONG"], ["pixel_latitude", "pixel_longitude"]] {
        let places = vec![1f32; SIDE * SIDE];
        let folder = with_frames("", |file, _| {
            file.variable(lat, &SHAPE, &places, "")
                .variable(lon, &SHAPE, &places, "")
        });
        assert_warns(&tracked(&folder, ""), "taken for the north");
    }
}
