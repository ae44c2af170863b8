//! Frames that cannot give a motion give few vectors, and a reason.

use crate::support::{Folder, accepted, accepted_values, noise, pixels, scene, texture, track, waves, wrong_count};
use nephoscope::{Scene, Status};

const SIZE: [usize; 2] = [252, 240];

/// As a pair and as a triplet, with `default`, with `precise` and in layers.
#[track_caller]
fn assert_refused(name: &str, cause: &str, pixel: impl Fn(isize, isize, isize) -> f32) {
    let presets = ["default", "precise", "default split_layers=true"];
    for (count, preset) in presets.into_iter().flat_map(|preset| [(2, preset), (3, preset)]) {
        let frames = (0..count).map(|time| pixels(SIZE, |x, y| pixel(x, y, time))).collect();
        let tracking = track(&Scene::from_pixels(SIZE[0], SIZE[1], frames).unwrap(), preset);
        let (ok, warnings) = (accepted(&tracking).len(), tracking.warnings().join("\n"));
        assert!(
            100 * ok <= tracking.vectors().len(),
            "{name}, {count} frames, {preset}: {ok} are ok"
        );
        assert!(warnings.contains(cause), "{name}, {count} frames, {preset}: {warnings}");
    }
}

fn smooth(x: isize, y: isize, seed: u64) -> f32 {
    let wave = |n: isize| {
        let [across, down, phase] = [0, 1, 2].map(|part| noise(n, part, seed));
        (0.5 * (across * x as f32 + down * y as f32) + 6.3 * phase).sin()
    };
    (0..24).map(wave).sum()
}

fn sparse_particles(x: isize, y: isize, time: isize) -> f32 {
    let light = |nth: isize| {
        let is_lit = noise(x + nth % 3, y + nth / 3, time as u64) > 0.49;
        f32::from(is_lit) * [0.15, 0.4, 0.15, 0.4, 1.0, 0.4, 0.15, 0.4, 0.15][nth as usize]
    };
    (0..9).map(light).sum::<f32>() + 0.02 * noise(x, y, 20 + time as u64)
}

#[test]
fn an_ensemble_of_unrelated_pairs_gives_next_to_nothing() {
    let folder = Folder::new();
    for time in 0..4 {
        let frame = pixels([384; 2], |x, y| sparse_particles(x, y, time));
        folder.write(&format!("{time}.npy"), crate::fixtures::npy([384; 2], &frame));
    }
    folder.fails(
        0,
        "batch . --pairs --ensemble --preset piv --engine cpu --out out",
        &["unrelated"],
    );
    assert!(
        folder.read_json("out/ensemble.json")["counts"]["ok"]
            .as_u64()
            .unwrap_or(0)
            <= 5
    );
}

#[test]
fn unrelated_frames_give_next_to_nothing() {
    assert_refused("cloud", "unrelated", |x, y, time| texture(x, y, 100 * time as u64 + 1));
    assert_refused("smooth", "unrelated", |x, y, time| smooth(x, y, time as u64));
    assert_refused("haze", "unrelated", |x, y, time| {
        waves(x as f32 / 5.0, y as f32 / 5.0, time as u64)
    });
    assert_refused("particles", "unrelated", sparse_particles);
    assert_refused("showers", "unrelated", |x, y, time| {
        (smooth(x, y, time as u64) - 5.0).max(0.0)
    });
}

#[test]
fn stripes_and_straight_edges_give_next_to_nothing() {
    for (degrees, sensor_noise) in [(0f32, 0.0), (30.0, 0.02), (45.0, 0.0), (77.0, 0.3)] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let profiles: [fn(f32) -> f32; 3] = [
            |at| (at / 6.0).sin(),
            |at| f32::from(at.rem_euclid(70.0) > 35.0),
            |at| ((at - 130.0) / 2.0).tanh(),
        ];
        for (nth, profile) in profiles.into_iter().enumerate() {
            assert_refused(&format!("profile {nth} at {degrees}"), "stripes", |x, y, time| {
                profile(cos * (x - 3 * time) as f32 + sin * (y - 2 * time) as f32)
                    + sensor_noise * noise(x, y, time as u64)
            });
        }
    }
}

/// Unsmoothed, so that they are drawn as stairs: bars, steps of uneven heights, thin lines, and one edge.
const HARD_PROFILES: [fn(f32) -> f32; 4] = [
    |at| f32::from(at.rem_euclid(44.0) > 22.0),
    |at| noise((at / 9.0).floor() as isize, 0, 5),
    |at| f32::from(at.rem_euclid(37.0) < 2.5),
    |at| f32::from(at > 130.0),
];

#[test]
fn the_stairs_of_hard_edges_are_not_taken_for_corners() {
    for (radians, sensor_noise) in [(0.041f32, 0.0), (1.532, 0.05), (0.8, 0.01), (0.02, 0.0)] {
        let (sin, cos) = radians.sin_cos();
        for (nth, profile) in HARD_PROFILES.into_iter().enumerate() {
            assert_refused(
                &format!("profile {nth} at {radians}"),
                "straight edges",
                |x, y, time| {
                    profile(cos * x as f32 + sin * y as f32 - 3.9 * time as f32)
                        + sensor_noise * noise(x, y, time as u64)
                },
            );
        }
    }
}

#[test]
fn hard_edges_in_a_part_of_the_frames_are_refused_and_the_rest_kept() {
    for (radians, preset) in [(0.045f32, "default"), (0.799, "default"), (1.613, "precise")] {
        let (sin, cos) = radians.sin_cos();
        for profile in &HARD_PROFILES[..3] {
            let pixel =
                |x: isize, y: isize, time: isize| match [x as f32 - 3.3 * time as f32, y as f32 + 2.4 * time as f32] {
                    [x, y] if x < 200.0 => waves(x, y, 1),
                    [x, y] => 4.0 * profile(cos * x + sin * y),
                };
            let tracking = track(&scene([400, 240], pixel), preset);
            let count_in = |columns: std::ops::Range<f32>| {
                accepted(&tracking)
                    .iter()
                    .filter(|vector| columns.contains(&vector.x))
                    .count()
            };
            let (on_cloud, on_edges) = (count_in(0.0..180.0), count_in(220.0..400.0));
            assert!(on_cloud > 220 && on_edges <= 2, "{radians}: {on_cloud} and {on_edges}");
            assert!(tracking.warnings().join("").contains("only stripes or straight edges"));
        }
    }
}

#[test]
fn stairs_that_were_blurred_afterwards_are_refused_too() {
    [0.07, 0.93].into_iter().for_each(assert_blurred_bars_are_refused);
}

fn assert_blurred_bars_are_refused(slope: f32) {
    let bars = |x: f32, y: f32| 4.0 * HARD_PROFILES[0](y + slope * x);
    let blurred = |x: f32, y: f32| {
        let weights = [(-1.0, 0.25), (0.0, 0.5), (1.0, 0.25)];
        let row = |y: f32| {
            weights
                .map(|(far, weight)| weight * bars(x + far, y))
                .iter()
                .sum::<f32>()
        };
        weights.map(|(far, weight)| weight * row(y + far)).iter().sum()
    };
    let pixel = |x: isize, y: isize, time: isize| match [x as f32 + 0.7 * time as f32, y as f32 + 5.8 * time as f32] {
        [x, y] if x < 200.0 => waves(x, y, 1),
        [x, y] => blurred(x, y),
    };
    let tracking = track(&scene([400, 240], pixel), "default");
    let on_edges = accepted(&tracking).iter().filter(|vector| vector.x > 220.0).count();
    assert!(on_edges <= 2 && accepted(&tracking).len() > 220, "{slope}: {on_edges}");
    assert!(tracking.warnings().join("").contains("only stripes or straight edges"));
}

#[test]
fn streets_that_lose_most_of_their_vectors_are_named() {
    let pixel = |x: isize, y: isize, time: isize| {
        let (x, y) = (x as f32 - 3.3 * time as f32, y as f32 + 1.6 * time as f32);
        let texture = if x < 40.0 { 1.0 } else { 0.1 };
        (0.39 * (0.98 * x + 0.2 * y)).sin() + texture * waves(x, y, 2)
    };
    let tracking = track(&scene([400, 240], pixel), "default");
    let (kept, warnings) = (accepted(&tracking).len(), tracking.warnings().join(""));
    assert!(
        kept > 30 && warnings.contains("most of the frames hold stripes"),
        "{kept}: {warnings}"
    );
}

#[test]
fn texture_that_moves_with_hard_edges_is_tracked() {
    let pixel = |x: isize, y: isize, time: isize| {
        let (x, y) = (x - 3 * time, y + 2 * time);
        HARD_PROFILES[0](x as f32 + 0.04 * y as f32) + 0.4 * noise(x, y, 1)
    };
    let tracking = track(&scene(SIZE, pixel), "default");
    assert!(accepted(&tracking).len() > 300 && wrong_count(&tracking, [3.0, -2.0]) == 0);
}

#[test]
fn uneven_bands_give_next_to_nothing() {
    for (sin, cos) in [0.12, 1.45].map(f32::sin_cos) {
        assert_refused("bands", "stripes", |x, y, time| {
            let across = cos * (x - 3 * time) as f32 + sin * (y + 2 * time) as f32;
            waves(across, 0.0, 3) + 0.05 * noise(x, y, time as u64)
        });
    }
}

#[test]
fn a_repeated_frame_gives_nothing_even_if_it_was_saved_again() {
    assert_refused("a copy", "frame 1 and frame 2 are the same", |x, y, time| {
        texture(x - time / 2, y - time / 2, 1)
    });
    assert_refused("a copy with a time on it", "are the same", |x, y, time| match (x, y) {
        (..30, ..7) => noise(x, y, time as u64),
        _ => texture(x, y, 1),
    });
    let requantised = |x, y, time: isize| match time {
        1 => (50.0 * texture(x - 1, y - 1, 1)).round(),
        _ => texture(x - time - 1, y - time - 1, 1),
    };
    let tracking = track(&crate::support::scene(SIZE, requantised), "default");
    assert!(accepted(&tracking).is_empty() && tracking.warnings()[0].contains("frame 2 and frame 3"));
}

#[test]
fn a_copy_is_told_under_another_brightness_or_a_large_stamp() {
    let grey = |x, y| (120.0 + 30.0 * texture(x, y, 1)).round();
    type Tone = fn(f32) -> f32;
    let tones: [(&str, Tone); 4] = [
        ("brighter", |grey| (grey + 70.0).min(255.0)),
        ("fainter", |grey| (0.4 * grey + 20.0).round()),
        ("another gamma", |grey| (255.0 * (grey / 255.0).powf(0.6)).round()),
        ("in kelvin", |grey| 180.0 + 0.47 * grey),
    ];
    for ((name, tone), copy) in tones.into_iter().flat_map(|tone| [(tone, 0), (tone, 1)]) {
        assert_refused(name, "frame 1 and frame 2 are the same", |x, y, time| match time {
            2 => grey(x - 2, y),
            _ if time == copy => tone(grey(x, y)),
            _ => grey(x, y),
        });
    }
    // The matches shun such a caption all alike, and so pass for something that moves.
    let on_smooth_cloud = |time: isize| {
        pixels(SIZE, |x, y| match (x, y) {
            (8..230, 10..30) if time == 1 && noise(x / 3, y / 3, 5) > 0.2 => 255.0,
            _ => (120.0 + 10.0 * waves(x as f32 / 3.0, y as f32 / 3.0, 1)).round(),
        })
    };
    let pair = Scene::from_pixels(SIZE[0], SIZE[1], [0, 1].map(on_smooth_cloud).into()).unwrap();
    assert!(track(&pair, "default").warnings().join("\n").contains("repeated"));
    assert_refused("a wide caption", "are the same", |x, y, time| match (x, y) {
        (..200, ..24) => (128.0 + 200.0 * noise(x / 2, y / 2, time as u64)).round(),
        _ => grey(x, y),
    });
}

#[test]
fn a_still_scene_keeps_its_calms_with_a_warning_and_a_small_cloud_over_one_its_motion() {
    let still = track(
        &scene(SIZE, |x, y, time| {
            texture(x, y, 1) + 0.05 * noise(x, y, (time + 9) as u64)
        }),
        "default",
    );
    assert!(2 * accepted(&still).len() > still.vectors().len());
    assert!(still.warnings().join("\n").contains("hardly anything moves"));

    let cloud = scene(SIZE, |x, y, time| match (x - 3 * time, y) {
        (x @ 90..160, 90..160) => texture(x, y, 2),
        _ => texture(x, y, 1),
    });
    let tracking = track(&cloud, "default");
    let warnings = tracking.warnings().join("\n");
    assert!(accepted(&tracking).iter().any(|vector| vector.dx.unwrap() > 2.9));
    assert!(warnings.contains("fixed backdrop"), "{warnings}");
}

#[test]
fn a_cloud_of_any_size_over_a_fixed_backdrop_is_no_stamp() {
    for (side, width) in [(400, 36), (700, 36), (700, 110)] {
        let cloud = |x, y, time| match (x - 3 * time - 200, y + 2 * time - 200) {
            (x, y) if (0..width).contains(&x) && (0..width).contains(&y) => texture(x, y, 2),
            _ => texture(x, y, 1),
        };
        let tracking = track(&scene([side; 2], cloud), "default engine=cpu");
        let warnings = tracking.warnings().join("\n");
        assert!(warnings.contains("fixed backdrop"), "{side}, {width}: {warnings}");
        assert!(accepted(&tracking).iter().any(|vector| vector.dx.unwrap() > 2.9));

        let repeated = track(
            &scene([side; 2], |x, y, time| cloud(x, y, time.min(0))),
            "default engine=cpu",
        );
        assert!(repeated.warnings()[0].contains("frame 2 and frame 3 are the same"));
    }
}

#[test]
fn neither_a_blank_frame_nor_a_soft_edge_that_moves_is_a_copy() {
    for slant in [0.0, 0.4] {
        let edge = scene(SIZE, |x, y, time| {
            ((x as f32 + slant * y as f32 - 150.0 - 2.0 * time as f32) / 9.0).tanh()
        });
        let warnings = track(&edge, "default").warnings().join("\n");
        assert!(
            warnings.contains("edge") && !warnings.contains("repeated"),
            "{warnings}"
        );
    }
    let blanked = scene(SIZE, |x, y, time| if time == 1 { 0.0 } else { texture(x - time, y, 1) });
    let warnings = track(&blanked, "default").warnings().join("\n");
    assert!(!warnings.contains("repeated"), "{warnings}");
}

#[test]
fn the_unrelated_half_of_a_pair_is_refused_and_the_other_kept() {
    let pixel = |x, y, time: isize| {
        if x < 120 {
            smooth(x - 3 * time, y, 1)
        } else {
            smooth(x, y, 2 + time as u64)
        }
    };
    let frames = (0..2)
        .map(|time| pixels([400, 240], |x, y| pixel(x, y, time)))
        .collect();
    let tracking = track(&Scene::from_pixels(400, 240, frames).unwrap(), "default");
    let share_ok = |columns: std::ops::Range<f32>| {
        let part: Vec<_> = tracking
            .vectors()
            .iter()
            .filter(|vector| columns.contains(&vector.x))
            .collect();
        part.iter().filter(|vector| vector.status == Status::Ok).count() as f32 / part.len() as f32
    };
    assert!(
        share_ok(0.0..100.0) > 0.8 && share_ok(180.0..400.0) <= 0.02,
        "{}",
        share_ok(180.0..400.0)
    );
}

#[test]
fn a_flag_that_cannot_act_says_so() {
    let folder = Folder::with_frames(3);
    assert!(!folder.run("track 0.npy 1.npy").1.contains("warning"));
    for (arguments, phrase) in [
        ("0.npy 1.npy --min-qi 0.6 --dt 60 --pixel-size 1", "needs three frames"),
        ("0.npy 1.npy --max-leg-difference 1", "only one leg"),
        (". --min-qi 0.9", "needs winds in m/s"),
        (". --max-zenith 50", "satellite"),
        (". --png a.png --colour-by height", "kelvin"),
        (". --png a.png --glyph barbs", "m/s"),
        (". --layer score", "without --png"),
    ] {
        folder.fails(0, &format!("track {arguments}"), &["no effect", phrase]);
    }
    let sweep = folder.json("sweep 0.npy 0.npy --sbox 16,24 --bbox 40");
    assert!(sweep["recommended"].is_null() && sweep["reason"].as_str().unwrap().contains("No boxes"));
}

#[test]
fn a_leg_that_is_only_much_shorter_is_not_a_repeated_frame() {
    let uneven = scene([160; 2], |x, y, time| {
        texture(x - [-2, 0, 12][(time + 1) as usize], y, 1)
    });
    let warnings = track(&uneven, "default").warnings().join("\n");
    assert!(
        warnings.contains("different motions") && !warnings.contains("repeated"),
        "{warnings}"
    );
}

#[test]
fn the_sides_of_a_straight_edge_are_not_lost_lines() {
    let edge = scene([200; 2], |x, _, time| if x < 100 + 5 * time { 48.0 } else { 208.0 });
    let warnings = track(&edge, "default").warnings().join("\n");
    assert!(
        warnings.contains("no vector passed") && !warnings.contains("lost"),
        "{warnings}"
    );
}

/// A pair of 8 bits, with cloud to the left of a border and a profile to its right. Returns the wrong vectors that are ok there.
fn wrong_beside_cloud(radians: f32, motion: [f32; 2], profile: fn(f32) -> f32, preset: &str) -> usize {
    let (folder, (sin, cos)) = (Folder::new(), radians.sin_cos());
    for time in 0..2 {
        let pixel = |x: isize, y: isize| match [x as f32 - motion[0] * time as f32, y as f32 - motion[1] * time as f32]
        {
            [x, y] if x < 200.0 => 125.0 + 15.0 * waves(x, y, 1),
            [along, down] => 50.0 + 150.0 * profile(cos * along + sin * down),
        };
        let frame = pixels([384; 2], |x, y| pixel(x, y).round());
        folder.write(&format!("{time}.npy"), crate::fixtures::npy([384; 2], &frame));
    }
    let result = folder.json(&format!("track . --engine cpu --preset {preset}"));
    let [xs, dxs, dys] = ["x", "dx", "dy"].map(|field| accepted_values(&result, field));
    assert!(xs.len() > 300);
    let error = |nth: usize| (dxs[nth] as f32 - motion[0]).hypot(dys[nth] as f32 - motion[1]);
    (0..xs.len()).filter(|&nth| xs[nth] > 225.0 && error(nth) > 1.0).count()
}

#[test]
fn thin_lines_between_an_axis_and_a_diagonal_are_refused() {
    let lines = |at: f32| f32::from(at.rem_euclid(45.8) < 2.5);
    let wrong = wrong_beside_cloud(2.0106, [-3.26, -2.69], lines, "precise");
    assert!(wrong <= 2, "{wrong}");
}

#[test]
fn smooth_stripes_whose_ridges_have_no_rival_are_refused() {
    let stripes = |at: f32| (at / 5.328).sin() / 2.0 + 0.5;
    for (radians, preset) in [(1.59, "default"), (1.59, "precise"), (1.62, "precise")] {
        let wrong = wrong_beside_cloud(radians, [-6.08, 4.08], stripes, preset);
        assert!(wrong <= 2, "{radians}, {preset}: {wrong}");
    }
}

#[test]
fn what_is_left_of_lines_that_pass_for_marks_is_refused() {
    let lines = |at: f32| f32::from(at.rem_euclid(60.7) < 2.5);
    let wrong = wrong_beside_cloud(0.1574, [1.718, -1.553], lines, "default");
    assert!(wrong <= 2, "{wrong}");
}

#[test]
fn ridges_that_rise_to_the_edge_of_the_search_are_not_saved_by_refinement() {
    for (radians, motion) in [(0.003f32, [-2.77, 1.3]), (1.574, [2.4, -4.9])] {
        let (sin, cos) = radians.sin_cos();
        assert_refused(&format!("soft bars at {radians}"), "stripes", |x, y, time| {
            let across = cos * (x as f32 - motion[0] * time as f32) + sin * (y as f32 - motion[1] * time as f32);
            ((12.0 - (across.rem_euclid(48.0) - 24.0).abs()) / 1.5).tanh()
        });
    }
}
