//! Still land and sea under broken cloud, which stay in the match whether or not anything is drawn on them.

use crate::marks::marked_count;
use crate::support::{accepted, noise, scene, texture, track, waves};
use nephoscope::{Scene, Tracking};

const SIZE: [usize; 2] = [320, 320];

fn broken_cloud(seed: u64, motion: [f32; 2], dead_row: Option<isize>) -> Scene {
    scene(SIZE, |column, row, time| {
        let land = (0.5 + 6.0 * waves(column as f32 / 5.0, row as f32 / 5.0, seed)).clamp(0.0, 1.0);
        let ground = 30.0 + land * (55.0 + 9.0 * texture(column, row, seed));
        let (x, y) = (
            column as f32 - motion[0] * time as f32,
            row as f32 - motion[1] * time as f32,
        );
        let thickness = (0.4 + 0.8 * waves(x / 16.0, y / 16.0, seed + 50)).clamp(0.0, 1.0);
        let value = ground + thickness * (130.0 + 25.0 * waves(x, y, seed + 100) - ground);
        match dead_row == Some(row) {
            true => 0.0,
            false => (value + 3.0 * noise(column, row, (time + 3) as u64)).round(),
        }
    })
}

fn calm_count(tracking: &Tracking) -> usize {
    let kept = accepted(tracking).into_iter();
    kept.filter(|vector| vector.dx.unwrap().hypot(vector.dy.unwrap()) < 0.5)
        .count()
}

#[test]
fn coasts_that_show_through_moving_cloud_are_no_marks() {
    for seed in 1..=6 {
        for motion in [[2.2, -1.4], [-3.5, 5.6]] {
            let tracking = track(&broken_cloud(seed, motion, None), "default");
            assert!(
                marked_count(&tracking) == 0 && calm_count(&tracking) > 100,
                "{seed}, {motion:?}"
            );
        }
    }
}

#[test]
fn ground_that_shows_through_small_gaps_is_no_mark() {
    for seed in 1..=3 {
        let frames = scene(SIZE, |column, row, time| {
            let (x, y) = (column - 4 * time, row + 2 * time);
            let thickness = (0.6 + 1.5 * texture(x, y, seed + 40)).clamp(0.0, 1.0);
            let ground = 25.0 + 55.0 * (0.5 + 1.5 * texture(column, row, seed)).clamp(0.0, 1.0);
            let cloud = 190.0 + 20.0 * texture(x, y, seed + 80);
            (ground + thickness * (cloud - ground) + 2.0 * noise(column, row, (time + 3) as u64)).round()
        });
        assert_eq!(marked_count(&track(&frames, "default")), 0, "{seed}");
    }
}

#[test]
fn a_towns_lights_are_no_marks_but_a_map_or_space_beside_them_is() {
    let night = |ink: Option<f32>, has_space: bool| {
        scene(SIZE, |column, row, time| {
            let glow = |nth: isize| {
                let [across, down] = [nth % 5 - 2, nth / 5 - 2];
                let is_lit = noise(column + across, row + down, 7) > 0.49;
                let brightness = 140.0 + 160.0 * noise(column + across, row + down, 8);
                f32::from(is_lit) * brightness * 0.4f32.powi((across * across + down * down) as i32)
            };
            let ground = 15.0 + (0..25).map(glow).sum::<f32>();
            let (x, y) = ((column - 3 * time) as f32, (row + 2 * time) as f32);
            let thickness = (0.8 * waves(x / 10.0, y / 10.0, 5)).clamp(0.0, 1.0);
            let value = ground + thickness * (70.0 + 15.0 * waves(x, y, 6) - ground);
            let drawn = ink
                .filter(|_| (column + row / 5) % 70 == 30)
                .map_or(value, |ink| (value + ink) / 2.0);
            let is_in_space = has_space && column + row < 120;
            if is_in_space {
                -40.0
            } else {
                (drawn + 6.0 * noise(column, row, (time + 3) as u64)).round()
            }
        })
    };
    let plain = track(&night(None, false), "default");
    assert!(marked_count(&plain) == 0 && calm_count(&plain) > 100);
    for (ink, has_space) in [(Some(200.0), false), (Some(-100.0), false), (None, true)] {
        assert!(
            marked_count(&track(&night(ink, has_space), "default")) > 1000,
            "{ink:?}"
        );
    }
}

#[test]
fn a_dead_row_does_not_make_distant_coasts_marks() {
    for seed in 1..=3 {
        let [clean, marked] = [None, Some(170)].map(|row| track(&broken_cloud(seed, [3.6, -2.3], row), "default"));
        let (found, kept, usual) = (marked_count(&marked), accepted(&marked).len(), accepted(&clean).len());
        assert!((SIZE[0]..SIZE[0] * SIZE[1] / 50).contains(&found), "{seed}: {found}");
        assert!(3 * kept >= 2 * usual && usual > 300, "{seed}: {kept} of {usual}");
    }
}

#[test]
fn a_map_that_lies_mostly_on_still_land_is_found() {
    let motion = [3.2, -1.6];
    let frames = scene(SIZE, |column, row, time| {
        let (x, y) = (column as f32, row as f32);
        let cloud = 130.0
            + 12.0
                * waves(
                    (x - motion[0] * time as f32) / 2.0,
                    (y - motion[1] * time as f32) / 2.0,
                    3,
                );
        let land = 60.0 + 4.0 * waves(x / 2.0, y / 2.0, 9);
        let value = land + ((60.0 - y) / 15.0).clamp(0.0, 1.0) * (cloud - land);
        let from_line = ((x + 6.0 * (y / 19.0).sin()).rem_euclid(56.0) - 28.0).abs();
        let cover = 0.8 * (1.2 - from_line).clamp(0.0, 1.0);
        (value + cover * (255.0 - value) + 2.0 * noise(column, row, (time + 3) as u64)).round()
    });
    let tracking = track(&frames, "default");
    let on_cloud = Vec::from_iter(accepted(&tracking).into_iter().filter(|vector| vector.y < 35.0));
    let is_right = |dx: f32, dy: f32| (dx - motion[0]).hypot(dy - motion[1]) < 1.0;
    assert!(marked_count(&tracking) > 0 && on_cloud.len() > 15);
    assert!(
        on_cloud
            .iter()
            .all(|vector| is_right(vector.dx.unwrap(), vector.dy.unwrap()))
    );
}
