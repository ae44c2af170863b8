//! Files that give a place for each pixel, and no projection.

use crate::fixtures::NetCdf;
use crate::positions::{
    EAST, FINNISH_MAP, NORTH, SHAPE, SIDE, assert_warns, finnish_place, tracked, with_axes, with_frames,
};
use crate::support::{Folder, accepted_values, assert_near, drifting, median, number, pixels, track};
use nephoscope::unstable::divergence_and_vorticity;
use nephoscope::{ReadOptions, Scene};
use serde_json::{Value, json};

/// A pixel's latitude and longitude.
type Place = dyn Fn(isize, isize) -> [f64; 2];

fn placed(file: NetCdf, place: &Place) -> NetCdf {
    let [lats, lons] = [0, 1].map(|part| pixels([SIDE; 2], |x, y| place(x, y)[part] as f32));
    file.variable("lat", &SHAPE, &lats, NORTH)
        .variable("lon", &SHAPE, &lons, EAST)
}

fn frames_on(place: &Place) -> Folder {
    with_frames("", |file, _| placed(file, place))
}

/// Pixels of 3 km near the equator, on which the frames move by 15 m/s east and 10 m/s south.
fn upright(x: isize, y: isize) -> [f64; 2] {
    [3.0 / 110.574 * y as f64, 3.0 / 111.319 * x as f64]
}

#[track_caller]
fn assert_all_near(result: &Value, [u, v]: [f64; 2], tolerance: f64) {
    for (field, expected) in [("u", u), ("v", v)] {
        let values = accepted_values(result, field);
        assert!(values.len() >= 9, "{}", result["warnings"]);
        values
            .into_iter()
            .for_each(|value| assert_near(value, expected, tolerance));
    }
}

#[test]
fn winds_and_places_are_those_of_the_projection_that_the_positions_came_from() {
    // Beside the pole, across the date line, and round the pole itself.
    for [left, top] in [[0, 0], [1200, 5620], [-30, 2970]] {
        let map = &format!("projection={FINNISH_MAP}");
        let first = [1000.0 * left as f64, 1000.0 * top as f64 - 3e6];
        let expected = tracked(&with_frames("", |file, _| with_axes(file, first).group("", map)), "");
        let found = tracked(&frames_on(&move |x, y| finnish_place(x + left, y + top)), "");
        assert_eq!(found["warnings"].to_string(), "[]");
        assert!(found["projection"].is_null() && expected["projection"].is_string());
        for (field, tolerance) in [("u", 0.02), ("v", 0.02), ("lat", 1e-4), ("lon", 0.02)] {
            let (found, expected) = (accepted_values(&found, field), accepted_values(&expected, field));
            assert!(found.len() == expected.len() && found.len() >= 9);
            std::iter::zip(found, expected).for_each(|(found, expected)| assert_near(found, expected, tolerance));
        }
    }
}

#[test]
fn a_turned_grid_gives_winds_by_the_compass_though_it_has_axes() {
    let (sin, cos) = 30f64.to_radians().sin_cos();
    let place = move |x: isize, y: isize| {
        let [x, y] = [x as f64, y as f64];
        [(sin * x + cos * y) / 110.574, (cos * x - sin * y) / 111.319]
    };
    let folder = with_frames("", |file, _| placed(with_axes(file, [0.0; 2]), &place));
    let expected = [3.0 * cos + 2.0 * sin, 3.0 * sin - 2.0 * cos].map(|kilometres| kilometres / 0.6);
    assert_all_near(&tracked(&folder, ""), expected, 0.1);
}

#[test]
fn places_in_radians_or_westward_mean_the_same() {
    for (units, factors) in [
        (["units=radians"; 2], [1f64.to_radians(); 2]),
        ([NORTH, "units=degrees_west"], [1.0, -1.0]),
    ] {
        let [lats, lons] = [0, 1].map(|part| pixels([SIDE; 2], |x, y| (upright(x, y)[part] * factors[part]) as f32));
        let folder = with_frames("", |file, _| {
            (file.variable("lat", &SHAPE, &lats, units[0])).variable("lon", &SHAPE, &lons, units[1])
        });
        assert_all_near(&tracked(&folder, ""), [15.0, -10.0], 0.3);
    }
}

#[test]
fn places_with_no_units_that_could_be_radians_are_doubted_and_overrule_nothing() {
    let in_radians = |file: NetCdf| {
        let [lats, lons] = [0, 1].map(|part| pixels([SIDE; 2], |x, y| finnish_place(x, y)[part].to_radians() as f32));
        file.variable("lat", &SHAPE, &lats, "")
            .variable("lon", &SHAPE, &lons, "")
    };
    assert_warns(
        &tracked(&with_frames("", |file, _| in_radians(file)), ""),
        "could be radians",
    );

    let on_map = |file: NetCdf| with_axes(file, [0.0, -3e6]).group("", &format!("projection={FINNISH_MAP}"));
    let projected = tracked(&with_frames("", |file, _| in_radians(on_map(file))), "");
    assert!(projected["projection"].is_string() && projected["warnings"] == json!([]));

    for (first, is_doubted) in [(0.7, true), (40.0, false)] {
        let axis = Vec::from_iter((0..SIDE).map(|nth| first + 0.001 * nth as f64));
        let folder = with_frames("", |file, _| {
            (file.variable("lat", &SHAPE[..1], &axis, "")).variable("lon", &SHAPE[1..], &axis, "")
        });
        let warnings = tracked(&folder, "")["warnings"].to_string();
        assert_eq!(warnings.contains("could be radians"), is_doubted, "{warnings}");
    }
}

#[test]
fn places_with_no_attributes_are_known_by_any_usual_name() {
    let [lats, lons] = [0, 1].map(|part| pixels([SIDE; 2], |x, y| upright(x, y)[part] as f32));
    for [lat, lon] in [
        ["XLAT", "XLONG"],
        ["lat2d", "lon2d"],
        ["gridlat_0", "gridlon_0"],
        ["ylat", "xlon"],
    ] {
        let folder = with_frames("", |file, _| {
            file.variable(lat, &SHAPE, &lats, "").variable(lon, &SHAPE, &lons, "")
        });
        assert_all_near(&tracked(&folder, ""), [15.0, -10.0], 0.3);
    }
}

#[test]
fn rounded_places_give_even_winds_or_else_none() {
    let rounded = |grain: f64| frames_on(&move |x, y| upright(x, y).map(|degrees| (degrees / grain).round() * grain));
    assert_all_near(&tracked(&rounded(0.005), ""), [15.0, -10.0], 0.3);

    let folder = rounded(0.1);
    let result = tracked(&folder, "");
    assert_warns(&result, "lat and lon are too coarsely rounded");
    assert!(
        result["vectors"]
            .as_array()
            .unwrap()
            .iter()
            .all(|vector| vector["u"].is_null())
    );
    assert_all_near(&tracked(&folder, "--pixel-size 3000"), [15.0, -10.0], 0.3);
}

#[test]
fn pixels_with_no_place_give_no_winds() {
    for fill in [f64::NAN, -999.0, 0.0] {
        let folder = frames_on(&move |x, y| if x < 30 && y < 30 { [fill; 2] } else { upright(x, y) });
        let result = tracked(&folder, "--sbox 8 --bbox 20");
        assert_all_near(&result, [15.0, -10.0], 1.0);
        let mut places = std::iter::zip(accepted_values(&result, "x"), accepted_values(&result, "y"));
        assert!(places.all(|(x, y)| x.max(y) > 30.0));
    }
    assert_warns(&tracked(&frames_on(&|_, _| [0.0; 2]), ""), "the same for every pixel");
}

#[test]
fn a_reference_is_found_by_its_latitude_and_longitude() {
    let folder = frames_on(&upright);
    let [lat, lon] = upright(36, 36);
    folder.write(
        "near.csv",
        format!("lat,lon,u,v\n{lat},{lon},15,-10\n{},{lon},0,0\n", lat + 20.0),
    );
    let overall = &tracked(&folder, "--reference near.csv")["validation"];
    assert!(number(&overall["count"]) > 0.0, "{overall}");
    assert_near(number(&overall["rms_vector_difference"]), 0.0, 0.3);
}

#[test]
fn exports_carry_the_places() {
    let folder = frames_on(&|x, y| finnish_place(x + 1500, y));
    folder.run("track in --engine cpu --field field.nc");
    let pixel = &folder.json("info field.nc --variable u --at 10,20")["pixels"][0];
    assert_near(number(&pixel["lat"]), finnish_place(1510, 20)[0], 1e-4);
    assert_near(number(&pixel["lon"]), finnish_place(1510, 20)[1], 1e-4);

    folder.run("batch in --engine cpu --out out --mean mean.nc");
    let lat = folder.pixel("mean.nc", "lat", "1,1").unwrap();
    assert_near(lat, finnish_place(1536, 36)[0], 0.3);
}

#[test]
fn a_nest_that_moves_within_one_file_is_not_one_grid() {
    let stack = |columns_a_frame: isize| {
        let shape = [("time", 3), SHAPE[0], SHAPE[1]];
        let of_frame =
            |part: usize, time| pixels([SIDE; 2], |x, y| upright(x + columns_a_frame * time, y)[part] as f32);
        let [lats, lons] = [0, 1].map(|part| [0, 1, 2].map(|time| of_frame(part, time)).concat());
        let values = [0, 1, 2].map(|time| drifting([SIDE; 2], [3, -2], time)).concat();
        let file = NetCdf::default()
            .axis("time", 3, (0.0, 10.0), "units=minutes since 2024-7-1")
            .variable("image", &shape, &values, "coordinates=XLONG XLAT")
            .variable("XLAT", &shape, &lats, "units=degree_north")
            .variable("XLONG", &shape, &lons, "units=degree_east");
        let folder = Folder::new();
        folder.write("in/stack.nc", file.classic());
        folder
    };
    assert_all_near(&tracked(&stack(0), ""), [15.0, -10.0], 0.3);
    stack(2).fails(1, "track in", &["different grids", "2.0 px apart"]);
}

#[test]
fn an_x_and_a_y_for_each_pixel_serve_as_axes() {
    let folder_with = |of_file: &str, y_of: fn(isize, isize) -> f32| {
        with_frames("coordinates=x2 y2", |file, _| {
            let (xs, ys) = (pixels([SIDE; 2], |x, _| x as f32), pixels([SIDE; 2], y_of));
            (file.group("", of_file))
                .variable("x2", &SHAPE, &xs, "units=km")
                .variable("y2", &SHAPE, &ys, "units=km; standard_name=projection_y_coordinate")
        })
    };
    let even = |_, y: isize| y as f32 - 3000.0;
    assert_near(
        median(accepted_values(&tracked(&folder_with("", even), ""), "v")),
        -3.33,
        0.05,
    );
    let map = &format!("projection={FINNISH_MAP}");
    let pixel = &folder_with(map, even).json("info in/0.nc --at 10,20")["pixels"][0];
    assert_near(number(&pixel["lat"]), finnish_place(10, 20)[0], 1e-4);
    assert_warns(
        &tracked(&folder_with("", |_, y| (y * y) as f32), ""),
        "is not one of two axes",
    );
    assert_warns(&tracked(&folder_with("", |x, y| (y + x) as f32), ""), "at a slant");
}

#[test]
fn places_come_before_axes_in_degrees_that_disagree_with_them() {
    for [x, y] in [["rlon", "rlat"], ["x", "y"]] {
        let axes = |file: NetCdf| {
            let degrees = Vec::from_iter((0..SIDE).map(|nth| 40.0 - 0.02 * nth as f64));
            (file.variable(x, &SHAPE[1..], &degrees, EAST)).variable(y, &SHAPE[..1], &degrees, NORTH)
        };
        let folder = with_frames("", |file, _| placed(axes(file), &upright));
        assert_all_near(&tracked(&folder, ""), [15.0, -10.0], 0.3);
        if x == "rlon" {
            assert_warns(&tracked(&with_frames("", |file, _| axes(file)), ""), "rotated pole");
        }
    }
}

#[test]
fn places_are_found_in_any_group_and_the_plainest_come_first() {
    let [lats, lons] = [0, 1].map(|part| pixels([SIDE; 2], |x, y| upright(x, y)[part] as f32));
    let shifted = Vec::from_iter(lats.iter().map(|lat| lat + 1.0));
    for (group, listed) in [
        ("places", ""),
        ("data", ""),
        ("places", "coordinates=../places/lon ../places/lat"),
        ("data", "coordinates=lat_corrected lat lon"),
    ] {
        let mut file = NetCdf::default().variable("data/image", &SHAPE, &drifting([SIDE; 2], [0; 2], 0), listed);
        if !listed.is_empty() {
            file = file.variable("data/lat_corrected", &SHAPE, &shifted, NORTH);
        }
        let file = file.variable(&format!("{group}/lat"), &SHAPE, &lats, NORTH).variable(
            &format!("{group}/lon"),
            &SHAPE,
            &lons,
            EAST,
        );
        let folder = Folder::new();
        folder.write("a.nc", file.hdf5());
        assert_near(
            number(&folder.json("info a.nc --at 10,20")["pixels"][0]["lat"]),
            upright(10, 20)[0],
            1e-4,
        );
    }
}

#[test]
fn a_uniform_flow_over_the_pole_keeps_its_speed_and_does_not_turn() {
    let folder = frames_on(&|x, y| finnish_place(x - 36, y + 2964));
    folder.run("track in --engine cpu --field field.nc");
    for place in ["35,34", "37,36", "30,40", "40,33"] {
        let [u, v] = ["u", "v"].map(|name| folder.pixel("field.nc", name, place).unwrap());
        assert_near(u.hypot(v), 6.47, 0.1);
    }
    let scene = Scene::open(&[folder.path("in")], &ReadOptions::default()).unwrap();
    let tracking = track(&scene, "default sbox=12 bbox=24 step=5");
    let turns = (0..tracking.vectors().len()).filter_map(|target| divergence_and_vorticity(&tracking, target));
    let turns = Vec::from_iter(turns.flatten());
    assert!(
        turns.len() > 100 && turns.iter().all(|turn| turn.abs() < 1e-4),
        "{turns:?}"
    );
}

/// Seven frames, of which the last four lie 20 px farther east.
fn moved_part_way() -> Folder {
    let folder = Folder::new();
    for time in 0..7 {
        let file = NetCdf::default()
            .variable("time", &[], &[10.0 * time as f64], "units=minutes since 2024-7-1")
            .variable("image", &SHAPE, &drifting([SIDE; 2], [3, -2], time), "");
        let place = move |x, y| upright(x + if time > 2 { 20 } else { 0 }, y);
        folder.write(&format!("in/{time}.nc"), placed(file, &place).classic());
    }
    folder
}

#[test]
fn a_nowcast_is_not_scored_against_another_grid() {
    let report = moved_part_way().json("nowcast in --triplet 1 --steps 2 --engine cpu");
    assert_eq!(report["scores"].to_string(), "[]");
    assert!(report["unscored"][0].as_str().unwrap().contains("different grids"));
}

#[test]
fn results_on_another_grid_than_the_mean_are_kept() {
    let folder = moved_part_way();
    let phrases = ["2 of the results could not be added to the mean"];
    folder.fails(1, "batch in --out out --mean mean.csv --engine cpu", &phrases);
    assert_eq!(folder.list("out"), ["1.json", "4.json", "5.json"]);
}

#[test]
fn polygons_are_in_degrees_unless_they_cannot_be() {
    let folder = frames_on(&upright);
    let masked = |[right, bottom]: [f64; 2]| {
        let ring = [
            [-1.0, -1.0],
            [right, -1.0],
            [right, bottom],
            [-1.0, bottom],
            [-1.0, -1.0],
        ];
        folder.write(
            "mask.geojson",
            json!({ "type": "Polygon", "coordinates": [ring] }).to_string(),
        );
        tracked(&folder, "--mask mask.geojson")["left_out"]["masked"].clone()
    };
    assert_eq!(masked([9.5 * upright(1, 0)[1], 80.0]), 10 * SIDE);
    assert_eq!(masked([9.5, 100.0]), 10 * SIDE);
}
