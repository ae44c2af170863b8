//! Lines that the scene or the picture's format partly hides.

use crate::marks::reports_marks;
use crate::support::{accepted, noise, scene, track, waves, wrong_count};

/// The aims for a scene with marks, against the same one without. `pixel` is given a place in the moving texture,
/// whether to draw them, and the column, row and time.
pub fn assert_aims_met(motion: [f32; 2], pixel: impl Fn(f32, f32, bool, [isize; 3]) -> f32) {
    let [clean, marked] = [false, true].map(|is_drawn| {
        scene([288, 288], |x, y, time| {
            let [across, down] = motion.map(|pixels| pixels * time as f32);
            (pixel(x as f32 - across, y as f32 - down, is_drawn, [x, y, time]) + noise(x, y, (time + 3) as u64)).round()
        })
    });
    for preset in ["default", "precise"] {
        let (clean, tracking) = (track(&clean, preset), track(&marked, preset));
        let wrong = wrong_count(&tracking, motion);
        let (count, most) = (accepted(&tracking).len(), accepted(&clean).len());
        assert!(!reports_marks(&clean) && reports_marks(&tracking), "{preset}");
        assert!(
            50 * wrong <= count && 3 * count >= 2 * most && most > 300,
            "{preset}: {wrong} of {count} are wrong, against {most} without marks"
        );
    }
}

#[test]
fn wide_inverted_lines_are_followed_through_mid_grey_streaks() {
    assert_aims_met([1.9, 3.7], |x, y, is_drawn, [column, row, _]| {
        let value = 122.0 + 28.0 * waves(x, y / 4.0, 2);
        match is_drawn && (column % 60 < 3 || row % 60 < 3) {
            true => 255.0 - value,
            false => value,
        }
    });
}

#[test]
fn noisy_rings_are_found_among_streaks_that_move_along_themselves() {
    assert_aims_met([1.9, -1.9], |x, y, is_drawn, [column, row, time]| {
        let streaks = 120.0 + 30.0 * waves(x + y, (x - y) / 6.0, 2);
        let is_on_ring = (column as f32 - 140.0).hypot(row as f32 - 150.0) % 70.0 > 67.0;
        let value = if is_drawn && is_on_ring { 200.0 } else { streaks };
        value + 12.0 * noise(column, row, (time + 9) as u64)
    });
}

#[test]
fn a_dense_inverted_grid_is_found_on_rough_texture_that_moves_between_pixels() {
    assert_aims_met([4.5, -6.5], |x, y, is_drawn, [column, row, _]| {
        let value = 110.0 + 23.0 * (waves(3.0 * x, 3.0 * y, 3) + waves(3.0 * y, 3.0 * x, 4));
        match is_drawn && (column % 40 < 2 || row % 40 < 2) {
            true => 255.0 - value,
            false => value,
        }
    });
}

#[test]
fn a_translucent_line_is_followed_onto_bright_smooth_cloud_that_moves_slowly() {
    assert_aims_met([1.2, 0.6], |x, y, is_drawn, [column, row, _]| {
        let bright = ((y - 90.0) / 60.0).clamp(0.0, 1.0);
        let value = 40.0 + 170.0 * bright + (12.0 - 7.0 * bright) * waves(x / 1.5, y / 1.5, 5);
        match is_drawn && (column + row / 5) % 45 < 3 {
            true => 0.6 * value + 0.4 * 255.0,
            false => value,
        }
    });
}

/// Two levels with narrow borders between them, as cells of cloud have.
fn cells(x: f32, y: f32) -> f32 {
    125.0 + 65.0 * (1.5 * waves(1.3 * x, 1.3 * y, 6) + 1.5 * waves(1.3 * y, 1.3 * x, 7)).tanh()
}

#[test]
fn lines_wider_than_the_motion_are_found_whatever_their_ink() {
    let inks: [fn(f32) -> f32; 2] = [|value| 0.4 * value, |value| 255.0 - value];
    for ink in inks {
        assert_aims_met([-2.4, -2.5], |x, y, is_drawn, [column, row, _]| {
            match is_drawn && (column % 75 < 5 || row % 75 < 5) {
                true => ink(cells(x, y)),
                false => cells(x, y),
            }
        });
    }
}

#[test]
fn cells_that_move_slowly_are_no_marks() {
    for [across, down] in [[0.5, 0.2], [1.1, 0.4], [0.4, 1.7], [-0.8, -1.1], [4.8, 1.4]] {
        let frames = scene([288, 288], |x, y, time| {
            cells(x as f32 - across * time as f32, y as f32 - down * time as f32).round()
        });
        assert!(!reports_marks(&track(&frames, "default")), "{across}, {down}");
    }
}

#[test]
fn showers_that_move_beyond_the_reach_are_no_marks() {
    for (scale, [across, down]) in [(0.4, [21.0, -9.0]), (1.0, [-28.0, 19.0])] {
        let frames = scene([288, 288], |x, y, time| {
            let (x, y) = (x as f32 - across * time as f32, y as f32 - down * time as f32);
            let echo = waves(scale * x, scale * y, 3);
            if echo > -0.2 { 23.0 + 10.0 * echo } else { -32.0 }
        });
        assert!(!reports_marks(&track(&frames, "default")), "{across}, {down}");
    }
}

#[test]
fn a_grid_is_found_under_dithering() {
    assert_aims_met([2.6, -1.7], |x, y, is_drawn, [column, row, time]| {
        // Dithering hands each pixel's error to its neighbours.
        let error = |across: isize, down: isize| noise(column + across, row + down, (time + 20) as u64);
        let dither = 4.0 * error(0, 0) - error(1, 0) - error(-1, 0) - error(0, 1) - error(0, -1);
        match is_drawn && (column % 48 < 2 || row % 48 < 2) {
            true => 200.0 + 14.0 * dither,
            false => 110.0 + 30.0 * waves(x, y, 3) + 14.0 * dither,
        }
    });
}

#[test]
fn a_thin_pale_line_is_followed_across_noisy_bright_cloud() {
    assert_aims_met([1.9, 0.9], |x, y, is_drawn, [column, row, time]| {
        let bright = ((y - 60.0) / 40.0).clamp(0.0, 1.0);
        let detail = (12.0 - 10.0 * bright) * waves(x / 1.5, y / 1.5, 5);
        let value = 30.0 + 190.0 * bright + detail + 3.0 * noise(column, row, (time + 9) as u64);
        match is_drawn && (column + row / 9) % 37 == 0 {
            true => 0.75 * value + 0.25 * 255.0,
            false => value,
        }
    });
}

/// So much noise leaves more than 2 % wrong even where the lines are found.
#[test]
fn wide_translucent_lines_under_heavy_dither_are_reported_and_do_far_less_harm() {
    let motion = [2.6, 4.4];
    let dithered = scene([288, 288], |x, y, time| {
        let [across, down] = motion.map(|pixels| pixels * time as f32);
        let value = 120.0 + 30.0 * waves((x as f32 - across) / 2.0, (y as f32 - down) / 2.0, 3);
        let wound = y + (14.0 * (x as f32 / 17.0).sin()) as isize;
        let shade = if wound % 70 < 5 { 0.6 } else { 1.0 };
        shade * value + 44.0 * noise(x, y, (time + 9) as u64)
    });
    let [tracking, unscreened] = ["default", "default find_marks=false"].map(|words| track(&dithered, words));
    let [wrong, before] = [&tracking, &unscreened].map(|tracking| wrong_count(tracking, motion));
    assert!(reports_marks(&tracking) && 4 * wrong < before, "{wrong}, {before}");
}

#[test]
fn the_edges_of_translucent_panels_are_left_out() {
    for (ink, opacity) in [(0.0, 0.5), (255.0, 0.35)] {
        assert_aims_met([2.6, -1.7], |x, y, is_drawn, [column, row, _]| {
            let value = 120.0 + 22.0 * waves(x / 2.0, y / 2.0, 3);
            let is_covered = (40..230).contains(&column) && (40..85).contains(&(row % 140));
            value + f32::from(is_drawn && is_covered) * opacity * (ink - value)
        });
    }
}

#[test]
fn a_straight_border_between_two_scenes_is_no_panel() {
    for [left_speed, right_speed, right_seed] in [[0, 3, 4], [-2, 3, 4], [0, 0, 3]] {
        let frames = scene([288, 288], |x, y, time| {
            let cloud = |speed: isize, seed| 22.0 * waves(x as f32 / 2.0, (y - speed * time) as f32 / 2.0, seed);
            let value = match x {
                ..140 => 70.0 + cloud(left_speed, 3),
                _ => 170.0 + cloud(right_speed, right_seed as u64),
            };
            value + 2.0 * noise(x, y, (time + 3) as u64)
        });
        assert!(
            !reports_marks(&track(&frames, "default")),
            "{left_speed}, {right_speed}"
        );
    }
}
