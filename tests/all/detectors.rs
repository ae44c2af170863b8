//! Faults of a few pixels or of one row, and scenes that only look so.

use crate::hidden_lines::assert_aims_met;
use crate::marks::{marked_count, reports_marks};
use crate::support::{accepted, noise, scene, track, waves, wrong_count};

const SIZE: [usize; 2] = [288, 288];

/// One square of this side in so many is a speck, and has a height of its own.
fn speck([x, y]: [isize; 2], side: isize, one_in: f32) -> f32 {
    let (x, y) = (x.div_euclid(side), y.div_euclid(side));
    f32::from((noise(x, y, 21) + 0.5) * one_in < 1.0) * (100.0 + 90.0 * noise(x, y, 22))
}

#[test]
fn a_few_hot_pixels_on_smooth_cloud_are_left_out() {
    for side in [1, 2] {
        assert_aims_met([3.3, -1.8], |x, y, is_drawn, [column, row, _]| {
            let cloud = 90.0 + 0.3 * y + 3.0 * waves(x / 2.0, y / 2.0, 4);
            cloud + f32::from(is_drawn) * speck([column, row], side, 2500.0 / side as f32)
        });
    }
}

#[test]
fn clutter_on_dry_radar_gives_no_calm() {
    for side in [1, 2] {
        let radar = scene(SIZE, |x, y, time| {
            let rain = 40.0 * (waves((x - 5 * time) as f32 / 4.0, (y + 3 * time) as f32 / 4.0, 6) - 0.7);
            (rain.max(0.0) + speck([x, y], side, 1500.0 / side as f32)).round()
        });
        for preset in ["default", "precise"] {
            let tracking = track(&radar, preset);
            let (wrong, kept) = (wrong_count(&tracking, [5.0, -3.0]), accepted(&tracking).len());
            assert!(reports_marks(&tracking), "{side}");
            assert!(50 * wrong <= kept && kept > 200, "{side}, {preset}: {wrong} of {kept}");
        }
    }
}

#[test]
fn specks_that_move_and_still_ones_that_taper_are_no_marks() {
    let grain = |x: isize, y: isize, time: isize| 20.0 + noise(x, y, (time + 3) as u64);
    let moving = scene(SIZE, |x, y, time| {
        grain(x, y, time) + speck([x - 2 * time, y], 1, 150.0)
    });
    let tapering = scene(SIZE, |x, y, time| {
        let around = (0..9).map(|nth| [nth % 3 - 1, nth / 3 - 1]);
        let glow = |[across, down]: [isize; 2]| {
            speck([x + across, y + down], 1, 150.0) * 0.3f32.powi((across * across + down * down) as i32)
        };
        grain(x, y, time) + around.map(glow).sum::<f32>()
    });
    for (scene, motion) in [(moving, [2.0, 0.0]), (tapering, [0.0; 2])] {
        let tracking = track(&scene, "default");
        assert!(!reports_marks(&tracking), "{motion:?}");
        assert!(accepted(&tracking).len() > 200 && wrong_count(&tracking, motion) < 5);
    }
}

#[test]
fn one_weak_row_or_column_is_found_where_nothing_beside_it_is_seen_to_move() {
    for axis in [0, 1] {
        let weak = scene(SIZE, |x, y, time| {
            let thickness = ((190 - [x, y][axis]) as f32 / 150.0).clamp(0.0, 1.0);
            let cloud = 8.0 * thickness * waves((x - 2 * time) as f32, (y - time) as f32, 2);
            let gain = if [x, y][axis] == 220 { 0.9 } else { 1.0 };
            gain * (100.0 + cloud) + 2.0 * noise(x, y, (time + 3) as u64)
        });
        let tracking = track(&weak, "default");
        assert!((288..600).contains(&marked_count(&tracking)), "{axis}");
        assert!(accepted(&tracking).len() > 150 && wrong_count(&tracking, [2.0, 1.0]) < 4);
    }
}
