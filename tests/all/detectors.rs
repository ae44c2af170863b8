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

/// Tracks cloud of which some lines are replaced, and holds the result to the aims.
fn assert_lost_lines_are_left_out(replaced: impl Fn([isize; 3]) -> Option<f32>) {
    assert_aims_met([2.7, -3.4], |x, y, is_drawn, place| {
        let cloud = 120.0 + 25.0 * waves(x / 2.0, y / 2.0, 4);
        replaced(place).filter(|_| is_drawn).unwrap_or(cloud)
    });
}

#[test]
fn lines_that_each_frame_loses_in_its_own_places_are_left_out() {
    for (axis, width, fill) in [(1, 1, 0.0), (1, 3, 255.0), (0, 1, 0.0)] {
        assert_lost_lines_are_left_out(|place| {
            let is_lost = (place[axis] + 6 * place[2] + 40) % 71 < width;
            is_lost.then_some(fill)
        });
    }
}

#[test]
fn garbled_rows_are_left_out() {
    assert_lost_lines_are_left_out(|[x, y, time]| {
        ((y + 20) % 53 < 2).then(|| 128.0 + 250.0 * noise(x, y, (time + 30) as u64))
    });
}

#[test]
fn parts_of_rows_that_a_frame_has_lost_are_left_out() {
    assert_lost_lines_are_left_out(|[x, y, time]| {
        let is_lost = (y + 4 * time + 30) % 47 < 2 && (x + 3 * (y + 4 * time + 30) / 47 * 47) % 288 < 110;
        is_lost.then_some(255.0)
    });
}

#[test]
fn flickering_rows_are_left_out() {
    assert_aims_met([2.7, -3.4], |x, y, is_drawn, [_, row, time]| {
        let is_flickering = is_drawn && row % 53 > 50;
        let sign = if (row / 53 + time) % 2 == 0 { 1.0 } else { -1.0 };
        let offset = sign * (30.0 + 30.0 * noise(0, row, (time + 30) as u64));
        120.0 + 8.0 * waves(x / 2.0, y / 2.0, 4) + f32::from(is_flickering) * offset
    });
}

#[test]
fn rows_that_repeat_the_last_good_one_are_left_out_and_named() {
    let cloud = |x: isize, y: isize, time: isize| 120.0 + 25.0 * waves((x - 2 * time) as f32, (y - time) as f32, 4);
    let filled = scene(SIZE, |x, y, time| {
        cloud(x, if time == 0 && (100..112).contains(&y) { 99 } else { y }, time)
    });
    let tracking = track(&filled, "default");
    assert_eq!(
        (marked_count(&tracking), wrong_count(&tracking, [2.0, 1.0])),
        (12 * SIZE[0], 0)
    );
    assert!(tracking.warnings()[0].ends_with("rows 100 to 111 of frame 2"));
    let enlarged = scene(SIZE, |x, y, time| cloud(x / 3, y / 3, time));
    assert!(!reports_marks(&track(&enlarged, "default")));
}

#[test]
fn noisy_rows_are_left_out() {
    assert_aims_met([2.7, -3.4], |x, y, is_drawn, [column, row, time]| {
        let is_noisy = is_drawn && row % 16 == 7;
        let hiss = f32::from(is_noisy) * 60.0 * noise(column, row, (time + 30) as u64);
        120.0 + 8.0 * waves(x / 3.0, y / 3.0, 4) + hiss
    });
}

#[test]
fn a_bar_that_moves_with_the_scene_and_an_empty_half_are_no_lost_rows() {
    let cloud = |x: isize, y: isize| 120.0 + 25.0 * waves(x as f32 / 2.0, y as f32 / 2.0, 4);
    let barred = scene(SIZE, |x, y, time| {
        let (x, y) = (x - 2 * time, y - 3 * time);
        cloud(x, y) + 60.0 * f32::from(y % 70 == 30)
    });
    let half_empty = scene(SIZE, |x, y, time| match y - 3 * time {
        y @ ..150 => cloud(x - 2 * time, y),
        _ => 10.0 + noise(x, y, (time + 3) as u64),
    });
    for frames in [barred, half_empty] {
        assert!(!reports_marks(&track(&frames, "default")));
    }
}

fn particles(x: f32, y: f32, sigma: f32) -> f32 {
    let cells = (0..9).map(|nth| {
        [
            (x / 8.0).floor() as isize + nth % 3 - 1,
            (y / 8.0) as isize + nth / 3 - 1,
        ]
    });
    let glow = |[column, row]: [isize; 2]| {
        let across = 8.0 * (column as f32 + 0.5 + noise(column, row, 5)) - x;
        let down = 8.0 * (row as f32 + 0.5 + noise(column, row, 6)) - y;
        200.0 * (-(across * across + down * down) / (2.0 * sigma.powi(2))).exp()
    };
    cells.map(glow).sum()
}

#[test]
fn particles_that_move_under_a_pixel_are_no_marks() {
    for (speed, sigma) in [(0.2, 0.75), (0.3, 1.0), (0.45, 0.75), (0.6, 1.0)] {
        let slow = scene(SIZE, |x, y, time| {
            let value = particles(x as f32 - speed * time as f32, y as f32, sigma);
            (10.0 + value + 7.0 * noise(x, y, (time + 3) as u64)).round().min(255.0)
        });
        let tracking = track(&slow, "default");
        assert!(!reports_marks(&tracking) && accepted(&tracking).len() > 400, "{speed}");
    }
}

#[test]
fn fine_particles_at_rest_beside_a_jet_are_no_hot_pixels() {
    let jet = scene(SIZE, |x, y, time| {
        let speed = 5.0 * (-((y - 144) as f32 / 30.0).powi(2)).exp();
        let value = particles(x as f32 - speed * time as f32, y as f32, 0.55);
        (10.0 + value + 4.0 * noise(x, y, (time + 3) as u64)).round()
    });
    let tracking = track(&jet, "default");
    assert!(!reports_marks(&tracking) && accepted(&tracking).len() > 300);
}
