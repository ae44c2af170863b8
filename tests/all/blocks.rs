//! Frames that were enlarged or reprojected by repeating their pixels.

use crate::captions::{MOTION, SIDE, cloud, moving_waves, track_jpegs};
use crate::marks::reports_marks;
use crate::support::{accepted, accepted_values, median, noise, scene, track, waves, wrong_count};
use nephoscope::{Scene, Tracking};
use serde_json::json;

/// The cloud at the middle of the block that holds a pixel. The blocks are turned by an angle.
fn in_blocks([x, y, time]: [isize; 3], size: [f32; 2], angle: f32) -> f32 {
    let turned = |[x, y]: [f32; 2], angle: f32| [x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()];
    let place = turned([x as f32, y as f32], angle);
    let middle = [0, 1].map(|axis| ((place[axis] / size[axis]).floor() + 0.5) * size[axis]);
    let [x, y] = turned(middle, -angle).map(|at| at.floor() as isize);
    cloud([x, y, time]).round()
}

pub fn reports_blocks(tracking: &Tracking) -> bool {
    tracking
        .warnings()
        .iter()
        .any(|warning| warning.contains("made of blocks"))
}

#[test]
fn matches_do_not_lock_to_blocks() {
    for (size, angle) in [
        ([3.0, 3.0], 0.0),
        ([4.0, 4.0], 0.0),
        ([2.6, 3.4], 0.0),
        ([1.0, 4.0], 0.0),
        ([4.0, 4.0], 0.3),
    ] {
        let enlarged = scene([SIDE; 2], |x, y, time| in_blocks([x, y, time], size, angle));
        for preset in ["default", "precise"] {
            let tracking = track(&enlarged, preset);
            let (wrong, kept) = (wrong_count(&tracking, MOTION), accepted(&tracking).len());
            assert!(
                50 * wrong <= kept && kept > 380,
                "{size:?}, {angle}, {preset}: {wrong} of {kept}"
            );
            assert!(
                reports_blocks(&tracking) && !reports_marks(&tracking),
                "{size:?}, {angle}"
            );
        }
    }
    let enlarged = scene([SIDE; 2], |x, y, time| in_blocks([x, y, time], [4.0; 2], 0.0));
    let as_they_are = track(&enlarged, "default find_marks=false");
    assert!(5 * wrong_count(&as_they_are, MOTION) > accepted(&as_they_are).len() && !reports_blocks(&as_they_are));
}

#[test]
fn blocks_are_found_in_a_jpeg_and_its_own_are_not() {
    for side in [3, 4, 6] {
        let result = track_jpegs(&|place| in_blocks(place, [side as f32; 2], 0.0), "default");
        assert_eq!(result["taken_off"], json!({"blocks": [side, side]}));
        for (name, truth) in ["dx", "dy"].into_iter().zip(MOTION) {
            let errors = accepted_values(&result, name)
                .into_iter()
                .map(|found| (found - f64::from(truth)).abs());
            assert!(median(errors) < 0.25, "{side}, {name}");
        }
    }
    for (size, told) in [([3.72, 3.85], [4, 4]), ([2.7, 5.3], [3, 5])] {
        let result = track_jpegs(&|place| in_blocks(place, size, 0.0), "default");
        assert_eq!(result["taken_off"], json!({"blocks": told}));
    }
    assert!(track_jpegs(&cloud, "default")["taken_off"].is_null());
}

#[test]
fn marks_are_found_over_blocks_and_in_them() {
    let is_on_grid = |x: isize, y: isize, width: isize| x % 72 < width || y % 72 < width;
    for (offset, width, opacity) in [(1, 1, 0.5), (0, 3, 1.0)] {
        let marked = scene([SIDE; 2], |x, y, time| {
            let value = in_blocks([x, y, time], [3.0; 2], 0.0);
            let is_drawn = is_on_grid(x + 36 + offset, y + 36 + offset, width);
            value + f32::from(is_drawn) * opacity * (255.0 - value)
        });
        let tracking = track(&marked, "default");
        let (wrong, kept) = (wrong_count(&tracking, MOTION), accepted(&tracking).len());
        assert!(reports_blocks(&tracking) && reports_marks(&tracking), "{width}");
        assert!(50 * wrong <= kept && kept > 300, "{width}: {wrong} of {kept}");
    }
}

#[test]
fn blocks_that_a_line_was_drawn_across_keep_their_vectors() {
    // The share of a pixel that a slanting grid of 2.5 px hides.
    let cover = |x: isize, y: isize| {
        let of_line = |across: f32| (1.75 - (across.rem_euclid(34.0) - 17.0).abs()).clamp(0.0, 1.0);
        of_line(x as f32 + 0.21 * y as f32).max(of_line(y as f32 - 0.21 * x as f32))
    };
    type Ink = fn(f32, f32) -> f32;
    let inks: [(&str, Ink); 3] = [
        ("smoothed", |value, cover| value + cover * (255.0 - value)),
        ("translucent", |value, cover| value * (1.0 - 0.5 * cover.round())),
        ("inverted", |value, cover| value + cover.round() * (255.0 - 2.0 * value)),
    ];
    let drawn_with = |ink: Ink| {
        let pixel = |x, y, time| ink(in_blocks([x, y, time], [5.0; 2], 0.0), cover(x, y)).round();
        track(&scene([SIDE; 2], pixel), "default")
    };
    let clean = accepted(&drawn_with(|value, _| value)).len();
    for (name, ink) in inks {
        let tracking = drawn_with(ink);
        let (wrong, kept) = (wrong_count(&tracking, MOTION), accepted(&tracking).len());
        assert!(
            50 * wrong <= kept && 4 * kept >= 3 * clean && reports_marks(&tracking),
            "{name}: {wrong} of {kept}, and {clean} without it"
        );
    }
}

#[test]
fn a_plot_of_coarse_cells_loses_little_to_its_grid_and_has_no_calms_in_its_margin() {
    let plot = |has_marks: bool| {
        scene([SIDE; 2], move |x, y, time| {
            let value = in_blocks([x, y, time], [3.7, 3.85], 0.0);
            match x {
                220.. if has_marks && (230..262).contains(&x) && y % 40 < 9 => {
                    (255.0 - 400.0 * noise(x, y, 3).max(0.0).powi(2)).round()
                }
                220.. => 255.0,
                _ if has_marks && (x % 35 < 2 || y % 35 < 2) => (0.5 * value).round(),
                _ => value,
            }
        })
    };
    let [clean, marked] = [false, true].map(|has_marks| track(&plot(has_marks), "default"));
    let (usual, kept) = (accepted(&clean).len(), accepted(&marked).len());
    assert!(10 * kept > 9 * usual && reports_marks(&marked), "{kept} of {usual}");
    assert!(50 * wrong_count(&marked, MOTION) <= kept);
    assert!(accepted(&marked).iter().all(|vector| vector.x < 232.0));
}

#[test]
fn the_labels_of_a_coarse_plot_give_no_calms_in_a_jpeg() {
    let plot = |place @ [x, y, _]: [isize; 3]| match x {
        230..262 if y % 40 < 9 && noise(x / 2, y / 2, 3) > 0.1 => 0.0,
        220.. => 255.0,
        _ => in_blocks(place, [3.7, 3.85], 0.0),
    };
    let result = track_jpegs(&plot, "default");
    assert_eq!(result["taken_off"]["blocks"], json!([4, 4]));
    assert!(accepted_values(&result, "x").iter().all(|&x| x < 232.0));
}

#[test]
fn a_smooth_line_is_found_in_a_scene_that_moves_under_one_of_its_own_pixels() {
    let ringed = scene([SIDE; 2], |x, y, time| {
        let [x, y] = [x, y].map(|at| at / 4 * 4);
        let from_ring = (((x - 140) as f32).hypot((y - 150) as f32) % 60.0 - 40.0).abs();
        let value = 120.0 + 25.0 * waves((x as f32 - 2.2 * time as f32) / 2.0, y as f32 / 2.0, 6);
        (value * (0.25 + from_ring / 4.0).min(1.0)).round()
    });
    let tracking = track(&ringed, "default");
    let (wrong, kept) = (wrong_count(&tracking, [2.2, 0.0]), accepted(&tracking).len());
    assert!(
        reports_marks(&tracking) && 50 * wrong <= kept && kept > 300,
        "{wrong} of {kept}"
    );
}

/// Streaks that move nearly along themselves, under a slanting grid that is thinner than the blocks of 4 px.
fn streaks_in_blocks(opacity: f32, is_negative: bool) -> Scene {
    let fine = |x: f32, y: f32, time: f32| {
        let [along, across] = [x + y - 7.0 * time, x - y + 0.4 * time];
        let value = 120.0 + 30.0 * waves(0.2 * along, 0.9 * across, 3);
        let is_drawn = (x + 0.2 * y).rem_euclid(58.0) < 2.0 || (y - 0.2 * x).rem_euclid(58.0) < 2.0;
        let marked = value + f32::from(is_drawn) * opacity * (255.0 - value);
        if is_negative { 255.0 - marked } else { marked }
    };
    scene([SIDE; 2], |x, y, time| {
        let pixel = |nth: isize| fine((x / 4 * 4 + nth % 4) as f32, (y / 4 * 4 + nth / 4) as f32, time as f32);
        ((0..16).map(pixel).sum::<f32>() / 16.0).round()
    })
}

#[test]
fn lines_thinner_than_a_block_are_found_on_texture_as_bold_as_they_are() {
    assert!(!reports_marks(&track(&streaks_in_blocks(0.0, false), "default")));
    for is_negative in [false, true] {
        let tracking = track(&streaks_in_blocks(0.5, is_negative), "default");
        let (wrong, kept) = (wrong_count(&tracking, [3.3, 3.7]), accepted(&tracking).len());
        assert!(
            reports_marks(&tracking) && 50 * wrong <= kept && kept > 200,
            "{is_negative}: {wrong} of {kept}"
        );
    }
}

#[test]
fn a_vector_among_wide_blocks_must_agree_with_boxes_beyond_its_own() {
    let enlarged = scene([SIDE; 2], |x, y, time| {
        (120.0 + 8.0 * moving_waves([x / 5 * 5, y / 5 * 5, time], 4.0) + 4.0 * noise(x / 5, y / 5, (time + 1) as u64))
            .round()
    });
    let [guarded, plain] = ["default", "default max_pull=null"].map(|words| track(&enlarged, words));
    let [wrong, before] = [&guarded, &plain].map(|tracking| wrong_count(tracking, MOTION));
    assert!(
        before > 6 && 2 * wrong < before && accepted(&guarded).len() > 200,
        "{wrong} against {before}"
    );
}

#[test]
fn the_edges_of_blocks_are_neither_stripes_nor_lost_rows() {
    let sloping = scene([SIDE; 2], |x, y, time| {
        let slope = 4.0 * (y / 5) as f32 + 30.0 * ((x / 5) as f32 / 10.0).sin();
        0.2 * in_blocks([x, y, time], [5.0; 2], 0.0) + slope
    });
    let warnings = track(&sloping, "default").warnings();
    assert!(warnings[0].contains("5 x 5 px") && warnings.len() == 1, "{warnings:?}");

    let is_in_band = |x: isize, y: isize| x < 99 || (120..147).contains(&y);
    let banded = scene([SIDE; 2], |x, y, time| {
        f32::from(is_in_band(x, y)) * in_blocks([x, y, time], [3.0; 2], 0.0)
    });
    let warnings = track(&banded, "default").warnings().join("\n");
    assert!(
        warnings.contains("3 x 3 px") && !warnings.contains("lost"),
        "{warnings}"
    );
}

#[test]
fn blocks_of_a_few_levels_are_given_their_true_size() {
    for (side, levels) in [(2, 2.0), (3, 2.0), (20, 16.0)] {
        let level = |x: isize, y: isize, time: isize| {
            let place = [x / side * side, y / side * side, time];
            (levels * moving_waves(place, 4.0)).floor().max(0.0)
        };
        let warnings = track(&scene([SIDE; 2], level), "default").warnings();
        let size = format!("{side} x {side} px");
        assert!(
            warnings.iter().any(|warning| warning.contains(&size)),
            "{size}: {warnings:?}"
        );
    }
}

#[test]
fn rain_of_a_few_levels_is_not_made_of_blocks() {
    for (levels, grain) in [(1.0, 2.0), (2.0, 3.0), (4.0, 4.0)] {
        let rain = |x, y, time| (levels * moving_waves([x, y, time], grain)).floor().max(0.0);
        assert!(!reports_blocks(&track(&scene([SIDE; 2], rain), "default")), "{levels}");
    }
}
