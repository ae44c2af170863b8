//! Marks that do not move, and still ground that is no mark.

use crate::support::{accepted, noise, pixels, scene, texture, track, waves, wrong_count};
use nephoscope::{Scene, Status, Tracking};

const SIZE: [usize; 2] = [204, 180];

fn cloud(x: isize, y: isize, time: isize) -> f32 {
    128.0 + 25.0 * texture(x - 3 * time, y - 2 * time, 1) + noise(x, y, (time + 3) as u64)
}

/// `cover` is how much of a pixel the ink hides.
fn drawn_on(ink: f32, cover: impl Fn(f32, f32) -> f32) -> Scene {
    scene(SIZE, |x, y, time| {
        let cover = cover(x as f32, y as f32).clamp(0.0, 1.0);
        (cloud(x, y, time) * (1.0 - cover) + ink * cover).round()
    })
}

/// As the warning gives it.
pub fn marked_count(tracking: &Tracking) -> usize {
    let mut warnings = tracking.warnings().into_iter();
    let warning = warnings.find(|warning| warning.contains("marks that do not move"));
    warning.map_or(0, |warning| warning.split(' ').next().unwrap().parse().unwrap())
}

pub fn reports_marks(tracking: &Tracking) -> bool {
    marked_count(tracking) > 0
}

#[test]
fn a_dense_map_leaves_two_thirds_of_the_vectors_unless_whole_boxes_are_asked_for() {
    let is_on_line = |across: f32| across.rem_euclid(19.0) < 3.0;
    let map = drawn_on(255.0, |x, y| {
        f32::from(is_on_line(x + 0.2 * y) || is_on_line(y - 0.2 * x))
    });
    for preset in ["default", "precise"] {
        let (clean, tracking) = (track(&drawn_on(0.0, |_, _| 0.0), preset), track(&map, preset));
        let (usual, kept) = (accepted(&clean).len(), accepted(&tracking).len());
        assert!(3 * kept > 2 * usual, "{preset}: {kept} of {usual}");
        assert_eq!(wrong_count(&tracking, [3.0, 2.0]), 0);
    }
    assert!(accepted(&track(&map, "default min_valid=1")).is_empty());
}

#[test]
fn drawn_marks_are_left_out_and_reported() {
    let from_line = |at: f32, spacing: f32| (at.rem_euclid(spacing) - spacing / 2.0).abs();
    let is_in_letter =
        |x: f32, y: f32| from_line(y, 60.0) < 5.0 && x % 7.0 < 5.0 && noise(x as isize, y as isize / 2, 4) > 0.0;
    let scenes = [
        (
            "a graticule",
            drawn_on(255.0, |x, y| f32::from(x % 32.0 == 5.0 || y % 32.0 == 5.0)),
        ),
        (
            "a thick grey one",
            drawn_on(150.0, |x, y| f32::from(x % 48.0 < 3.0 || y % 48.0 < 3.0)),
        ),
        (
            "a dotted one",
            drawn_on(255.0, |x, y| {
                f32::from((x % 30.0 == 0.0 && y % 3.0 == 0.0) || (y % 30.0 == 0.0 && x % 3.0 == 0.0))
            }),
        ),
        (
            "a translucent one",
            drawn_on(255.0, |x, y| 0.6 * f32::from(x % 32.0 == 5.0 || y % 32.0 == 5.0)),
        ),
        (
            "smoothed rings",
            drawn_on(0.0, |x, y| 1.0 - from_line((x - 100.0).hypot(y - 90.0), 34.0)),
        ),
        (
            "a coastline",
            drawn_on(255.0, |x, y| {
                f32::from(from_line(y + 9.0 * (x / 11.0).sin(), 45.0) < 0.7)
            }),
        ),
        ("text", drawn_on(255.0, |x, y| f32::from(is_in_letter(x, y)))),
        (
            "dead rows",
            drawn_on(0.0, |_, y| f32::from(noise(0, y as isize, 9) > 0.43)),
        ),
        (
            "a logo",
            drawn_on(0.0, |x, y| f32::from((x - 60.0).hypot(y - 70.0) < 25.0)),
        ),
        (
            "an inverted graticule",
            scene(SIZE, |x, y, time| match cloud(x, y, time).round() - 50.0 {
                value if x % 32 == 5 || y % 32 == 5 => 255.0 - value,
                value => value,
            }),
        ),
    ];
    for preset in ["default", "precise"] {
        let clean = track(&drawn_on(0.0, |_, _| 0.0), preset);
        assert!(!reports_marks(&clean));
        for (name, scene) in &scenes {
            let tracking = track(scene, preset);
            let kept = accepted(&tracking);
            let wrong = wrong_count(&tracking, [3.0, 2.0]);
            assert!(reports_marks(&tracking), "{name}");
            assert!(
                50 * wrong <= kept.len(),
                "{name}, {preset}: {wrong} of {} are wrong",
                kept.len()
            );
            assert!(
                3 * kept.len() >= 2 * accepted(&clean).len(),
                "{name}, {preset}: only {} are left",
                kept.len()
            );
        }
    }
    let unheeded = track(&scenes[0].1, "precise find_marks=false");
    assert!(
        accepted(&unheeded)
            .iter()
            .filter(|vector| vector.dx.unwrap().abs() < 1.0)
            .count()
            > 50
    );
}

#[test]
fn still_ground_dry_radar_and_saturated_cloud_are_no_marks() {
    let ground = |x: isize, y: isize| 128.0 + 25.0 * texture(x, y, 5) + 30.0 * noise(x, y, 6);
    for sensor_noise in [0.0, 2.0] {
        let half_clear = scene(SIZE, |x, y, time| match x < 100 {
            true => (ground(x, y) + sensor_noise * noise(x, y, (time + 11) as u64)).round(),
            false => cloud(x, y, time).round(),
        });
        let tracking = track(&half_clear, "default");
        assert!(!reports_marks(&tracking));
        let is_inner_ground =
            |vector: &&nephoscope::Vector| (20.0..80.0).contains(&vector.x) && (20.0..160.0).contains(&vector.y);
        for vector in tracking.vectors().iter().filter(is_inner_ground) {
            assert!(
                vector.status == Status::Ok && vector.dx.unwrap().abs() < 0.2,
                "{vector:?}"
            );
        }
    }
    let ruled = scene(SIZE, |x, y, time| match x < 100 {
        _ if x % 32 == 5 || y % 32 == 5 => 255.0,
        true => (ground(x, y) + 2.0 * noise(x, y, (time + 11) as u64)).round(),
        false => cloud(x, y, time).round(),
    });
    let tracking = track(&ruled, "default");
    let on_ground = accepted(&tracking)
        .iter()
        .filter(|vector| vector.x < 80.0 && vector.dx.unwrap().abs() < 0.2)
        .count();
    assert!(reports_marks(&tracking) && on_ground >= 50, "{on_ground}");

    let dry = scene(SIZE, |x, y, time| {
        Some(cloud(x, y, time).round())
            .filter(|&rain| rain > 140.0)
            .unwrap_or(0.0)
    });
    let saturated = scene(SIZE, |x, y, time| cloud(x, y, time).round().min(145.0));
    assert!(!reports_marks(&track(&dry, "default")) && !reports_marks(&track(&saturated, "default")));
}

#[test]
fn faint_stripes_and_hot_pixels_are_marks_where_the_scene_is_smooth() {
    let haze = |x: isize, y: isize| {
        (x as f32 / 5.0 + 2.0 * (y as f32 / 13.0).sin()).sin() * (y as f32 / 6.0 + (x as f32 / 17.0).cos()).cos()
    };
    // A bank of cloud makes the frame's spread far greater than the marks.
    let sky = |x: isize, y: isize| 280.0 + 2.0 * haze(x, y) - 60.0 * ((y as f32 - 150.0) / 20.0).clamp(0.0, 1.0);
    let faults: [fn(isize, isize) -> f32; 2] = [
        |_, y| 4.0 * f32::from(y % 16 == 3),
        |x, y| 20.0 * f32::from(noise(x, y, 8) > 0.497),
    ];
    for fault in faults {
        let tracking = track(
            &scene(SIZE, |x, y, time| {
                sky(x - 3 * time, y - 2 * time) + fault(x, y) + 0.1 * noise(x, y, (time + 2) as u64)
            }),
            "precise",
        );
        let kept = accepted(&tracking);
        let wrong = wrong_count(&tracking, [3.0, 2.0]);
        assert!(
            reports_marks(&tracking) && kept.len() > 100 && 50 * wrong <= kept.len(),
            "{wrong} of {}",
            kept.len()
        );
    }
}

#[test]
fn lines_drawn_by_inverting_are_found_where_they_cross_mid_grey_and_noise_is_no_such_line() {
    let is_on_line = |x: isize, y: isize| x % 32 == 5 || y % 32 == 5;
    let ruled = scene(SIZE, |x, y, time| {
        let value = (128.0 + 40.0 * waves((x - 3 * time) as f32 / 2.0, (y - 2 * time) as f32 / 2.0, 1)).round();
        if is_on_line(x, y) { 255.0 - value } else { value }
    });
    for preset in ["default", "precise"] {
        let tracking = track(&ruled, preset);
        let kept = accepted(&tracking);
        let wrong = wrong_count(&tracking, [3.0, 2.0]);
        assert!(
            kept.len() > 100 && 50 * wrong <= kept.len(),
            "{preset}: {wrong} of {}",
            kept.len()
        );
    }
    for levels in [2.0, 4.0, 256.0] {
        let speckle = scene(SIZE, |x, y, time| {
            (levels * (noise(x - 3 * time, y - 2 * time, 5) + 0.5)).floor()
        });
        let tracking = track(&speckle, "default");
        let is_still = |vector: &&&nephoscope::Vector| vector.dx.unwrap().abs() < 1.0;
        assert!(accepted(&tracking).len() > 150 && accepted(&tracking).iter().filter(is_still).count() == 0);
        assert!(levels < 256.0 || !reports_marks(&tracking));
    }
}

#[test]
fn streaks_that_move_along_themselves_do_not_become_marks_beside_a_real_one() {
    let streak = |x: isize, y: isize| {
        let weight = |far: isize, width: f32| (-(far as f32 / width).powi(2) / 2.0).exp();
        let near = (-14..=14).flat_map(|across| (-3..=3).map(move |down| (across, down)));
        near.map(|(across, down)| weight(across, 7.0) * weight(down, 1.5) * noise(x + across, y + down, 3))
            .sum::<f32>()
    };
    let drawn = |is_drawn: fn(f32, f32) -> bool| {
        let frames = scene(SIZE, |x, y, time| match is_drawn(x as f32, y as f32) {
            true => 253.0 + 4.0 * noise(x, y, (time + 7) as u64),
            false => 128.0 + 14.0 * streak(x - 4 * time, y) + 2.0 * noise(x, y, (time + 3) as u64),
        });
        track(&frames, "default")
    };
    let clean = drawn(|_, _| false);
    assert!(!reports_marks(&clean) && accepted(&clean).len() > 100);
    let wide_rings = |x: f32, y: f32| (x - 100.0).hypot(y - 90.0) % 55.0 > 52.0;
    for tracking in [drawn(|x, y| x % 64.0 == 20.0 || y % 64.0 == 20.0), drawn(wide_rings)] {
        let kept = accepted(&tracking);
        let wrong = kept
            .iter()
            .filter(|vector| (vector.dx.unwrap() - 4.0).abs() > 1.0)
            .count();
        assert!(
            reports_marks(&tracking) && 3 * kept.len() >= 2 * accepted(&clean).len(),
            "{}",
            kept.len()
        );
        assert!(50 * wrong <= kept.len(), "{wrong} of {}", kept.len());
    }
}

#[test]
fn pale_and_inverted_rings_are_found_on_texture_as_sharp_as_they_are() {
    let rough = |x: isize, y: isize, time: isize| {
        let (x, y) = (x - 4 * time, y + 3 * time);
        90.0 + 45.0 * (noise(x, y, 1) + noise(x + 1, y, 1) + noise(x, y + 1, 1))
    };
    let is_on_ring = |x: isize, y: isize| (x as f32 - 90.0).hypot(y as f32 - 80.0) % 40.0 < 3.0;
    let inks: [fn(f32) -> f32; 2] = [|value| 0.6 * value + 0.4 * 255.0, |value| 255.0 - value];
    for preset in ["default", "precise"] {
        let clean = track(&scene(SIZE, rough), preset);
        assert!(!reports_marks(&clean));
        for ink in inks {
            let drawn = |x, y, time| {
                if is_on_ring(x, y) {
                    ink(rough(x, y, time))
                } else {
                    rough(x, y, time)
                }
            };
            let tracking = track(&scene(SIZE, drawn), preset);
            let kept = accepted(&tracking);
            assert_eq!(wrong_count(&tracking, [4.0, -3.0]), 0, "{preset}");
            assert!(
                reports_marks(&tracking) && 3 * kept.len() >= 2 * accepted(&clean).len(),
                "{preset}"
            );
        }
    }
}

#[test]
fn the_scene_between_lines_is_not_taken_with_them() {
    let is_drawn = |x: f32, y: f32| (x + y / 6.0) % 36.0 < 1.0 || (y - x / 6.0).rem_euclid(36.0) < 1.0;
    let ruled = drawn_on(255.0, |x, y| f32::from(is_drawn(x, y)));
    let drawn = pixels(SIZE, |x, y| f32::from(is_drawn(x as f32, y as f32)))
        .iter()
        .sum::<f32>();
    let found = marked_count(&track(&ruled, "default")) as f32;
    assert!((drawn..1.25 * drawn).contains(&found), "{found} for {drawn}");
}

#[test]
fn smoothed_text_with_an_outline_is_found_whole() {
    let frames = scene([288, 288], |x, y, time| {
        let [across, down] = [x % 96 - 20, y % 96 - 40];
        match (
            (0..44).contains(&across) && (0..12).contains(&down),
            across % 43 == 0 || down % 11 == 0,
        ) {
            (true, true) => 0.0,
            (true, false) => (255.0 * (2.0 * noise(x, y / 2, 4)).max(0.0) + 20.0 * noise(x, y, 5).abs()).round(),
            _ => cloud(x, y, time).round(),
        }
    });
    let tracking = track(&frames, "default");
    let kept = accepted(&tracking);
    assert!(marked_count(&tracking) >= 9 * 44 * 12 * 9 / 10 && kept.len() > 300);
    assert!(kept.iter().all(|vector| (vector.dx.unwrap() - 3.0).abs() < 1.0));
}
