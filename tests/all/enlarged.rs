//! Frames that were enlarged or reprojected by interpolating between their pixels.

use crate::blocks::reports_blocks;
use crate::captions::{MOTION, SIDE, moving_waves};
use crate::support::{accepted, noise, scene, texture, track, waves, wrong_count};
use image::imageops::{FilterType, resize};
use image::{GrayImage, Luma};
use nephoscope::Scene;

/// Noisy kelvin, interpolated from a coarser grid that is turned by an angle and curves a little.
fn regridded(times: f32, angle: f32) -> Scene {
    let (sin, cos) = angle.sin_cos();
    let on_source = |x: f32, y: f32| [(x * cos + y * sin + 1e-5 * y * y) / times, (y * cos - x * sin) / times];
    let measured = |column: isize, row: isize, time: isize| {
        let [along, down] = [column, row].map(|at| at as f32 * times);
        let [x, y] = [along * cos - down * sin, down * cos + along * sin];
        let [x, y] = [x - MOTION[0] * time as f32, y - MOTION[1] * time as f32];
        260.0 + 4.0 * waves(x / 3.0, y / 3.0, 3) + 1.5 * noise(column, row, (time + 1) as u64)
    };
    scene([SIDE; 2], |x, y, time| {
        let place = on_source(x as f32, y as f32);
        let ([column, row], [u, v]) = (place.map(|at| at.floor() as isize), place.map(|at| at - at.floor()));
        let along = |row: isize| (1.0 - u) * measured(column, row, time) + u * measured(column + 1, row, time);
        (1.0 - v) * along(row) + v * along(row + 1)
    })
}

#[test]
fn a_texture_whose_bends_move_with_it_is_not_made_of_blocks() {
    for [across, down] in [[1, -2], [3, -2], [3, -6], [3, 0]] {
        let moving = scene([SIDE; 2], |x, y, time| texture(x - across * time, y - down * time, 1));
        let beside_ground = scene([SIDE; 2], |x, y, time| match x < 140 {
            true => 8.0 + texture(x, y, 5) + 0.03 * noise(x, y, (time + 1) as u64),
            false => texture(x - across * time, y - down * time, 1),
        });
        for frames in [moving, beside_ground] {
            assert!(!reports_blocks(&track(&frames, "default")), "{across}, {down}");
        }
    }
}

#[test]
fn matches_do_not_lock_to_the_pixels_of_a_picture_that_was_enlarged_smoothly() {
    for (times, filter) in [(3, FilterType::Triangle), (4, FilterType::CatmullRom)] {
        let frames = [-1, 0, 1].map(|time| {
            let small = GrayImage::from_fn(SIDE as u32 / times, SIDE as u32 / times, |x, y| {
                let [x, y] = [x, y].map(|at| (at * times) as isize);
                Luma([(100.0 + 16.0 * moving_waves([x, y, time], 3.0) + 6.0 * noise(x, y, (time + 1) as u64)) as u8])
            });
            resize(&small, SIDE as u32, SIDE as u32, filter)
        });
        let enlarged = scene([SIDE; 2], |x, y, time| {
            frames[(time + 1) as usize][(x as u32, y as u32)][0].into()
        });
        let unguarded = track(&enlarged, "winds find_marks=false");
        assert!(
            10 * wrong_count(&unguarded, MOTION) > accepted(&unguarded).len(),
            "{times}"
        );
        for preset in ["default", "winds"] {
            let tracking = track(&enlarged, preset);
            let (wrong, kept) = (wrong_count(&tracking, MOTION), accepted(&tracking).len());
            assert!(50 * wrong <= kept && kept > 250, "{times}, {preset}: {wrong} of {kept}");
            let warnings = tracking.warnings().join("\n");
            assert!(
                warnings.contains(&format!("{times} x {times} px")),
                "{times}: {warnings}"
            );
            assert_eq!(warnings.contains("--split-layers) has no effect"), preset == "winds");
        }
    }
}

#[test]
fn matches_do_not_lock_to_the_grid_that_kelvin_was_reprojected_from() {
    for (times, angle) in [(3.0, 0.0), (4.0, 0.35)] {
        let frames = regridded(times, angle);
        let unguarded = track(&frames, "winds find_marks=false");
        assert!(
            10 * wrong_count(&unguarded, MOTION) > accepted(&unguarded).len(),
            "{times}"
        );
        let tracking = track(&frames, "winds");
        let (wrong, kept) = (wrong_count(&tracking, MOTION), accepted(&tracking).len());
        assert!(reports_blocks(&tracking), "{times}");
        assert!(50 * wrong <= kept && kept > 150, "{times}: {wrong} of {kept}");
    }
}

#[test]
fn frames_that_were_resampled_at_about_their_own_size_are_left_alone() {
    for times in [1.0, 1.25, 1.5] {
        assert!(!reports_blocks(&track(&regridded(times, 0.1), "default")), "{times}");
    }
}
