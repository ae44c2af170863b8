//! Scenes that are mostly blank, or that hardly move.

use crate::support::{accepted, noise, pixels, track, waves, wrong_count};
use nephoscope::{Scene, Tracking};

const SIDE: usize = 320;

/// In 8 bits, with noise of so many levels from end to end.
fn pair(grain: f32, pixel: impl Fn(f32, f32, f32) -> f32) -> Scene {
    let frame = |time: u64| {
        pixels([SIDE; 2], |x, y| {
            (pixel(x as f32, y as f32, time as f32) + grain * noise(x, y, 7 + time))
                .round()
                .min(255.0)
        })
    };
    Scene::from_pixels(SIDE, SIDE, [0, 1].map(frame).into()).unwrap()
}

/// One lies in each so many squares of `cell` px.
fn particles(x: f32, y: f32, cell: f32, one_in: f32, seed: u64) -> f32 {
    let glow = |nth: isize| {
        let [column, row] = [
            (x / cell).floor() as isize + nth % 3 - 1,
            (y / cell).floor() as isize + nth / 3 - 1,
        ];
        let [across, down, luck] = [1, 2, 3].map(|part| noise(column, row, 10 * seed + part) + 0.5);
        let apart = (x - cell * (column as f32 + across)).hypot(y - cell * (row as f32 + down));
        f32::from(luck * one_in < 1.0) * (-apart * apart / 2.4).exp()
    };
    15.0 + 180.0 * (0..9).map(glow).sum::<f32>().min(1.2)
}

fn has_marks(tracking: &Tracking) -> bool {
    tracking.warnings().join("\n").contains("hold marks")
}

#[test]
fn a_lone_cloud_on_noise_is_tracked_in_a_pair() {
    for (radius, preset) in [(14.0, "default"), (17.0, "precise"), (20.0, "default")] {
        let cloud = |x: f32, y: f32, time: f32| {
            let [x, y] = [x - 4.3 * time, y + 2.2 * time];
            let cover = (1.6 * (1.0 - (x - 150.0).hypot(y - 140.0) / radius)).clamp(0.0, 1.0);
            40.0 + cover * (90.0 + 30.0 * waves(x, y, 1))
        };
        let tracking = track(&pair(3.5, cloud), &format!("{preset} engine=cpu"));
        let (count, wrong) = (accepted(&tracking).len(), wrong_count(&tracking, [4.3, -2.2]));
        assert!(count >= 8 && wrong <= 1, "{radius}: {wrong} of {count}");
    }
}

#[test]
fn a_few_particles_that_are_unrelated_are_not_taken_for_lone_things() {
    for (seed, one_in) in (0..4).flat_map(|seed| [3.0, 8.0, 20.0].map(|one_in| (seed, one_in))) {
        let unrelated = pair(5.0, |x, y, time| particles(x, y, 32.0, one_in, 2 * seed + time as u64));
        let tracking = track(&unrelated, "default engine=cpu");
        assert!(
            100 * accepted(&tracking).len() <= tracking.vectors().len(),
            "{seed}, {one_in}"
        );
    }
}

#[test]
fn a_warp_is_not_bent_to_a_lone_particle() {
    let sparse = pair(0.0, |x, y, time| {
        particles(x - 3.4 * time, y + 2.3 * time, 32.0, 2.5, 1)
    });
    let tracking = track(&sparse, "precise engine=cpu");
    let (count, wrong) = (accepted(&tracking).len(), wrong_count(&tracking, [3.4, -2.3]));
    assert!(count > 100 && 50 * wrong <= count, "{wrong} of {count}");
}

#[test]
fn a_line_over_a_slow_flow_takes_no_particle_with_it() {
    for [dx, dy] in [[0.2, 0.1], [0.4, -0.2], [0.5, 0.3]] {
        let flow = |x: f32, y: f32, time: f32| particles(x - dx * time, y - dy * time, 6.0, 1.0, 1);
        let drawn = |x: f32, y: f32, time| match (x + 20.0 * (y / 25.0).sin()).rem_euclid(90.0) < 1.3 {
            true => f32::INFINITY,
            false => flow(x, y, time),
        };
        let [clean, marked] = [pair(2.5, flow), pair(2.5, drawn)].map(|scene| track(&scene, "default engine=cpu"));
        let [before, after] = [&clean, &marked].map(|tracking| accepted(tracking).len());
        assert!(has_marks(&marked) && !has_marks(&clean));
        assert!(
            5 * after > 4 * before && wrong_count(&marked, [dx, dy]) == 0,
            "{dx}: {after} of {before}"
        );
    }
}

#[test]
fn small_clouds_at_rest_on_a_flat_sea_are_no_marks() {
    let cumulus = |x: f32, y: f32, _| {
        let height = 1.2 * waves(x / 7.0, y / 7.0, 2) + 0.5 * crate::support::texture(x as isize, y as isize, 3);
        30.0 + 70.0 * (height - 0.7).clamp(0.0, 3.0)
    };
    let tracking = track(&pair(2.5, cumulus), "default engine=cpu");
    assert!(!has_marks(&tracking), "{:?}", tracking.warnings());
}

#[test]
fn showers_over_land_and_sea_are_tracked_as_on_a_blank() {
    let over = |map: fn(f32, f32) -> f32| {
        pair(0.0, |x, y, time| {
            let [across, down] = [x - 5.0 * time, y + 3.0 * time];
            let rain = waves(across / 3.0, down / 3.0, 1) + 0.3 * waves(across, down, 2);
            if rain > 1.5 {
                20.0 * (4.0 * rain).floor().min(9.0) - 90.0
            } else {
                map(x, y)
            }
        })
    };
    let scenes = [
        over(|_, _| 235.0),
        over(|x, y| if waves(x / 6.0, y / 6.0, 3) > 0.0 { 235.0 } else { 195.0 }),
    ];
    let [blank, mapped] = scenes.map(|scene| track(&scene, "default engine=cpu"));
    let [before, after] = [&blank, &mapped].map(|tracking| accepted(tracking).len());
    assert!(before > 100 && 10 * after > 9 * before, "{after} of {before}");
    assert!(50 * wrong_count(&mapped, [5.0, -3.0]) <= after && has_marks(&mapped));
}

#[test]
fn what_changes_under_a_mask_or_in_a_caption_does_not_hide_a_repeated_frame() {
    let with_ticker = |rows: std::ops::Range<f32>| {
        pair(0.0, |x, y, time| match rows.contains(&y) {
            true => 250.0 * f32::from(noise((x - 6.0 * time) as isize / 3, y as isize / 3, 4) > 0.0),
            false => 120.0 + 30.0 * waves(x, y, 1),
        })
    };
    for (rows, words) in [
        (280.0..315.0, ""),
        (100.0..250.0, "exclude=[[[-1,99],[321,99],[321,251],[-1,251]]]"),
    ] {
        let tracking = track(&with_ticker(rows), &format!("default engine=cpu {words}"));
        assert!(
            accepted(&tracking).is_empty() && tracking.warnings()[0].contains("the same image"),
            "{words}"
        );
    }
}
