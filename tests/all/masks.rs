//! Gaps, masks and regions, from the user's side.

use crate::fixtures::{lat_lon_frame, npy};
use crate::support::{Folder, accepted, accepted_values, drifting, noise, number, pixels, scene, texture, track};
use serde_json::json;

#[test]
fn specks_and_lines_of_missing_pixels_cost_no_vector_on_any_engine() {
    let clean = |x, y, time: isize| 250.0 + 10.0 * texture(x - 3 * time, y + 2 * time, 1);
    let is_missing = |x, y, time: isize| y % 19 == 3 || noise(x, y, (time + 5) as u64) > 0.48;
    let holed = scene([120, 108], |x, y, time| {
        if is_missing(x, y, time) {
            f32::NAN
        } else {
            clean(x, y, time)
        }
    });
    assert!(accepted(&track(&holed, "default min_valid=1")).is_empty());
    for (preset, tolerance) in [("default", 0.35), ("precise", 0.06)] {
        let expected = accepted(&track(&scene([120, 108], clean), preset)).len();
        for engine in ["cpu", "gpu", "reference"] {
            let tracking = track(&holed, &format!("{preset} engine={engine}"));
            assert_eq!(accepted(&tracking).len(), expected, "{preset} {engine}");
            for vector in accepted(&tracking) {
                let error = (vector.dx.unwrap() - 3.0).hypot(vector.dy.unwrap() + 2.0);
                assert!(error < tolerance, "{preset} {engine}: {vector:?}");
            }
        }
    }
}

#[test]
fn gaps_that_end_the_search_are_named_as_the_cause() {
    let holed = scene([160; 2], |x, y, time| match noise(x, y, (time + 5) as u64) > 0.23 {
        true => f32::NAN,
        false => texture(x - 3 * time, y + 2 * time, 1),
    });
    let warnings = track(&holed, "default min_valid=0.55").warnings().join("\n");
    assert!(warnings.contains("too few pixels are present"), "{warnings}");
}

/// Every fourth row is a strong pattern that moves the other way.
fn two_motions() -> Folder {
    let folder = Folder::new();
    for time in 0..3 {
        let pixel = |x, y| {
            if y % 4 == 0 {
                250.0 + 200.0 * texture(x + 5 * time, y, 7)
            } else {
                250.0 + 10.0 * texture(x - 3 * time, y, 1)
            }
        };
        folder.write(&format!("in/{time}.npy"), npy([96, 84], &pixels([96, 84], pixel)));
    }
    folder.write(
        "mask.npy",
        npy([96, 84], &pixels([96, 84], |_, y| f32::from(y % 4 == 0))),
    );
    folder
}

#[test]
fn masked_pixels_have_no_say_however_the_mask_is_given() {
    let folder = two_motions();
    let motions = |flags: &str| accepted_values(&folder.json(&format!("track in --subpixel none {flags}")), "dx");
    assert!(motions("").iter().all(|&dx| dx == -5.0) && !motions("").is_empty());

    let strip = |y: f64| json!([[-1, y - 0.5], [99, y - 0.5], [99, y + 0.5], [-1, y + 0.5]]);
    let strips: Vec<_> = (0..21).map(|row| strip(4.0 * f64::from(row))).collect();
    let polygons: Vec<_> = strips.iter().map(|strip| json!([strip])).collect();
    folder.write(
        "mask.geojson",
        json!({ "type": "MultiPolygon", "coordinates": polygons }).to_string(),
    );
    folder.write(
        "mask.png",
        crate::fixtures::png16([96, 84], &pixels([96, 84], |_, y| 9.0 * f32::from(y % 4 == 0))),
    );
    for flags in [
        "--mask mask.npy",
        "--mask mask.png",
        "--mask mask.geojson",
        &format!("--exclude '{}'", json!(strips)),
    ] {
        let found = motions(flags);
        assert!(
            found.len() >= 20 && found.iter().all(|&dx| dx == 3.0),
            "{flags}: {found:?}"
        );
    }
    let result = folder.json("track in --mask mask.npy");
    assert_eq!(result["left_out"], json!({ "masked": 96 * 21, "marks": 0 }));
    let repeated = folder.json(result["command"].as_str().unwrap().trim_start_matches("nephoscope "));
    assert_eq!(repeated["vectors"], result["vectors"]);
}

#[test]
fn polygons_on_a_map_are_in_degrees_and_may_have_holes() {
    let folder = Folder::new();
    for time in 0..2 {
        let frame = lat_lon_frame([96, 84], &drifting([96, 84], [3, -2], time), 10.0 * time as f64, false);
        folder.write(&format!("in/{time}.nc"), frame);
    }
    let corners = folder.json("info in/0.nc --at 10,10 --at 20,20 --at 30,30 --at 50,50");
    // A little up and to the left of each pixel's centre.
    let corner = |nth: usize| {
        [
            number(&corners["pixels"][nth]["lon"]) - 0.01,
            number(&corners["pixels"][nth]["lat"]) + 0.01,
        ]
    };
    let ring = |[west, north]: [f64; 2], [east, south]: [f64; 2]| {
        json!([
            [west, north],
            [east, north],
            [east, south],
            [west, south],
            [west, north]
        ])
    };
    let polygon = json!({ "type": "Polygon", "coordinates": [ring(corner(0), corner(3)), ring(corner(1), corner(2))] });
    folder.write(
        "mask.geojson",
        json!({ "type": "Feature", "geometry": polygon }).to_string(),
    );
    assert_eq!(
        folder.json("track in --mask mask.geojson")["left_out"]["masked"],
        40 * 40 - 10 * 10
    );
}

#[test]
fn a_mask_that_cannot_be_used_says_why() {
    let folder = two_motions();
    folder.write("small.npy", npy([8, 8], &[1.0; 64]));
    folder.write(
        "line.geojson",
        r#"{"type": "LineString", "coordinates": [[0, 0], [9, 9]]}"#,
    );
    folder.write(
        "far.geojson",
        r#"{"type": "Polygon", "coordinates": [[[500, 0], [600, 0], [600, 9]]]}"#,
    );
    folder.fails(1, "track in --mask small.npy", &["small.npy", "8 x 8", "96 x 84"]);
    folder.fails(1, "track in --mask line.geojson", &["line.geojson", "LineString"]);
    folder.fails(1, "track in --mask absent.png", &["absent.png"]);
    folder.fails(0, "track in --mask far.geojson", &["covers no pixel"]);
}

#[test]
fn a_changed_mask_makes_a_batch_result_stale() {
    let folder = two_motions();
    folder.fails(0, "batch in --out out --mask mask.npy", &["1 written"]);
    folder.fails(0, "batch in --out out --mask mask.npy", &["0 written"]);
    folder.write("mask.npy", npy([96, 84], &pixels([96, 84], |x, _| f32::from(x < 5))));
    folder.fails(0, "batch in --out out --mask mask.npy", &["1 written"]);
}

#[test]
fn a_region_gives_the_whole_frames_vectors_there() {
    let scene = crate::support::drifting_scene([200, 160], [3, -2]);
    for words in [
        "default engine=cpu",
        "default engine=gpu",
        "precise engine=gpu",
        "default engine=gpu step=7",
    ] {
        let (whole, part) = (
            track(&scene, words),
            track(&scene, &format!("{words} region=[50,30,90,900]")),
        );
        let is_inside = |vector: &&nephoscope::Vector| {
            vector.x - 11.5 >= 50.0 && vector.x + 12.5 <= 140.0 && vector.y - 11.5 >= 30.0
        };
        let expected: Vec<_> = whole.vectors().iter().filter(is_inside).collect();
        assert_eq!(part.vectors().len(), expected.len());
        for (found, expected) in part.vectors().iter().zip(expected) {
            assert_eq!((found.x, found.y), (expected.x, expected.y));
            assert!(
                (found.dx.unwrap() - expected.dx.unwrap()).abs() < 1e-2 || expected.status != nephoscope::Status::Ok
            );
        }
    }
    let folder = Folder::with_frames(3);
    folder.fails(2, "track . --region 90,0,50,50", &["region", "96 x 84"]);
    folder.fails(2, "track . --region 1,2,3", &["X,Y,WIDTH,HEIGHT"]);
}

#[test]
fn space_is_an_edge_and_no_gap() {
    let folder = Folder::new();
    // Two strips of the equator with the same hole: one under the satellite, and one that ends at the limb.
    for (name, column) in [("centre", 1300), ("limb", 2660)] {
        for time in 0..2 {
            let pixel = |x, y| {
                if x % 20 == 0 {
                    65_535.0
                } else {
                    50_000.0 + 3000.0 * texture(x - time, y, 1)
                }
            };
            let counts: Vec<u16> = pixels([72, 48], pixel).iter().map(|&count| count as u16).collect();
            folder.write(
                &format!("{name}/{time}.hdf"),
                crate::fixtures::fy4('A', [72, 48], [column, 1350], &counts),
            );
        }
    }
    for engine in ["cpu", "gpu", "reference"] {
        let missing = |name: &str| {
            number(&folder.json(&format!("track {name} --ignore-times --engine {engine}"))["counts"]["missing_data"])
        };
        assert_eq!([missing("centre"), missing("limb")], [0.0, 9.0], "{engine}");
    }
}
