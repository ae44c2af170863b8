//! Lines that no single pixel shows, and dither.

use crate::fixtures::npy;
use crate::hidden_lines::assert_aims_met;
use crate::marks::reports_marks;
use crate::support::{Folder, accepted, noise, pixels, scene, track, waves, wrong_count};
use nephoscope::{Scene, Tracking};
use serde_json::json;

const SIDE: usize = 288;

fn on_winding_line(column: isize, row: isize, width: isize) -> bool {
    (row + (14.0 * (column as f32 / 17.0).sin()) as isize).rem_euclid(70) < width
}

#[test]
fn a_dark_translucent_coast_gives_no_calm_on_dry_and_noisy_radar() {
    assert_aims_met([-5.6, -1.2], |x, y, is_drawn, [column, row, time]| {
        let rain = ((190.0 - y) / 30.0).clamp(0.0, 1.0) * (110.0 + 40.0 * waves(x / 2.0, y / 2.0, 6));
        let is_shaded = is_drawn && row > 200 && on_winding_line(row, column, 2);
        let value = 10.0 + rain + 2.0 * noise(column, row, (time + 9) as u64);
        if is_shaded { 0.6 * value } else { value }
    });
}

#[test]
fn wide_translucent_lines_are_found_on_texture_as_bold_as_they_are() {
    assert_aims_met([-2.0, 2.0], |x, y, is_drawn, [column, row, _]| {
        let value = 110.0 + 130.0 * noise(x as isize, y as isize, 1) + 12.0 * waves(x, y, 2);
        let is_lit = is_drawn && (on_winding_line(column, row, 5) || (column + row / 6) % 80 < 5);
        if is_lit { 0.55 * value + 0.45 * 255.0 } else { value }
    });
}

#[test]
fn the_edges_of_panels_are_found_on_streaks_that_move_along_themselves() {
    assert_aims_met([1.6, -1.6], |x, y, is_drawn, [column, row, _]| {
        let value = 130.0 + 30.0 * waves((x + y) / 2.0, (x - y) / 7.0, 3);
        let is_shaded = is_drawn && (40..250).contains(&column) && (30..80).contains(&(row % 130));
        if is_shaded { 0.5 * value } else { value }
    });
}

/// To six levels, handing each pixel's error on to the next ones.
fn diffused(mut values: Vec<f32>) -> Vec<f32> {
    for nth in 0..values.len() {
        let level = 51.0 * (values[nth] / 51.0).round();
        let error = std::mem::replace(&mut values[nth], level) - level;
        for (far, share) in [(1, 7.0), (SIDE - 1, 3.0), (SIDE, 5.0), (SIDE + 1, 1.0)] {
            values
                .iter_mut()
                .skip(nth + far)
                .take(1)
                .for_each(|value| *value += error * share / 16.0);
        }
    }
    values
}

/// To six levels, by a pattern that is the same in every frame.
fn ordered(values: Vec<f32>) -> Vec<f32> {
    let quarter = |x: usize, y: usize| [0.0, 2.0, 3.0, 1.0][y % 2 * 2 + x % 2];
    let threshold = |x: usize, y: usize| (4.0 * quarter(x, y) + quarter(x / 2, y / 2)) / 16.0;
    let level = |(nth, value): (usize, f32)| 51.0 * (value / 51.0 + threshold(nth % SIDE, nth / SIDE)).floor();
    values.into_iter().enumerate().map(level).collect()
}

fn says_dithered(tracking: &Tracking) -> bool {
    tracking.warnings().iter().any(|warning| warning.contains("dithered"))
}

#[test]
fn dithered_frames_are_smoothed_with_or_without_a_grid() {
    let motion = [2.4, -1.3];
    let cloud = |x: isize, y: isize, time: f32| {
        120.0
            + 14.0
                * waves(
                    (x as f32 - time * motion[0]) / 2.0,
                    (y as f32 - time * motion[1]) / 2.0,
                    5,
                )
    };
    for dither in [diffused, ordered] {
        let [clean, ruled] = [false, true].map(|has_grid| {
            let is_drawn = |x: isize, y: isize| has_grid && (x % 96 < 2 || y % 96 < 2);
            let frame = |time: f32| {
                dither(pixels([SIDE; 2], |x, y| {
                    if is_drawn(x, y) { 255.0 } else { cloud(x, y, time) }
                }))
            };
            Scene::from_pixels(SIDE, SIDE, [-1.0, 0.0, 1.0].map(frame).into()).unwrap()
        });
        for preset in ["default", "precise"] {
            let trackings = [&clean, &ruled].map(|frames| track(frames, preset));
            assert!(trackings.iter().all(says_dithered), "{preset}");
            assert!(
                trackings[0]
                    .warnings()
                    .iter()
                    .all(|warning| !warning.contains("stripes"))
            );
            assert_eq!(trackings.each_ref().map(reports_marks), [false, true], "{preset}");
            let [usual, kept] = trackings.each_ref().map(|tracking| accepted(tracking).len());
            assert!(usual > 300 && 3 * kept >= 2 * usual, "{preset}: {kept} of {usual}");
            let wrong = trackings.each_ref().map(|tracking| wrong_count(tracking, motion));
            assert!(50 * wrong[0] <= usual && 50 * wrong[1] <= kept, "{preset}: {wrong:?}");
        }
        assert!(!says_dithered(&track(&clean, "default find_marks=false")));
    }
}

#[test]
fn thin_translucent_rings_are_found_on_dithered_streaks() {
    let frame = |time: f32| {
        diffused(pixels([SIDE; 2], |column, row| {
            let (x, y) = (column as f32 - 4.9 * time, row as f32 - 1.6 * time);
            let from_ring = (column as f32 - 140.0).hypot(row as f32 - 150.0) % 70.0 - 35.0;
            let shade = 0.45 * (1.0 - from_ring.abs()).max(0.0);
            (1.0 - shade) * (120.0 + 30.0 * waves(x + y, (x - y) / 6.0, 2))
        }))
    };
    let tracking = track(
        &Scene::from_pixels(SIDE, SIDE, [0.0, 1.0].map(frame).into()).unwrap(),
        "precise",
    );
    let (wrong, kept) = (wrong_count(&tracking, [4.9, 1.6]), accepted(&tracking).len());
    assert!(
        reports_marks(&tracking) && 50 * wrong <= kept && kept > 300,
        "{wrong} of {kept}"
    );
}

#[test]
fn a_result_says_that_dither_was_taken_off_and_that_it_spoils_a_background() {
    let folder = Folder::new();
    for time in 0..4 {
        let cloud = pixels([SIDE; 2], |x, y| {
            120.0 + 14.0 * waves((x - 2 * time) as f32 / 2.0, y as f32 / 2.0, 5)
        });
        folder.write(&format!("in/{time}.npy"), npy([SIDE; 2], &diffused(cloud)));
    }
    assert_eq!(
        folder.json("track in --triplet 1")["taken_off"],
        json!({ "dither": true })
    );
    assert!(
        folder
            .json("track in --triplet 1 --find-marks=false")
            .get("taken_off")
            .is_none()
    );
    assert!(
        folder
            .run("track in --triplet 1 --filter background")
            .1
            .contains("poor background")
    );
}

#[test]
fn speckle_of_few_levels_is_no_dither() {
    for (side, levels) in [(48, 2.0), (80, 2.0), (200, 2.0), (200, 200.0)] {
        let speckle = scene([side; 2], |x, y, time| {
            (levels * noise(x - 2 * time, y + time, 4)).floor()
        });
        assert!(!says_dithered(&track(&speckle, "default")), "{side}, {levels}");
    }
}
