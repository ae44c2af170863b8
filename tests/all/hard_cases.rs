//! Inputs that have broken other trackers, on every engine.

use crate::fixtures::png16;
use crate::support::{
    Folder, accepted, assert_near, drifting, drifting_scene, noise, pixels, scene, settings, texture,
};
use nephoscope::{Scene, Status, Tracker, Tracking};

const SIZE: [usize; 2] = [108, 96];

fn on_every_engine(scenes: &[Scene], words: &str, check: impl Fn(&Tracking)) {
    let mut tracker = Tracker::new();
    for engine in [
        "engine=cpu",
        "engine=gpu sizes=run-time",
        "engine=gpu schedule=as-posted",
        "engine=reference",
    ] {
        println!("{words} {engine}");
        scenes
            .iter()
            .for_each(|scene| check(&tracker.track(scene, &settings(&format!("{words} {engine}"))).unwrap()));
    }
}

#[test]
fn a_constant_target_has_no_texture_and_no_score() {
    on_every_engine(
        &[250.0, 287.3, 0.0].map(|kelvin| scene(SIZE, |_, _, _| kelvin)),
        "forum",
        |tracking| {
            assert!(
                tracking
                    .vectors()
                    .iter()
                    .all(|v| v.status == Status::NoTexture && v.forward.is_none() && v.dx.is_none())
            );
        },
    );
}

#[test]
fn faint_sea_beside_cold_cloud_scores_as_in_float64() {
    let sea = scene(SIZE, |x, y, t| {
        if x - 2 * t > 60 {
            200.0 + texture(x - 2 * t, y, 5)
        } else {
            290.0 + 0.1 * texture(x - 2 * t, y, 1) + 0.03 * noise(x, y, (t + 1) as u64)
        }
    });
    let exact = nephoscope::track(&sea, &settings("forum engine=reference")).unwrap();
    on_every_engine(&[sea], "forum", |tracking| {
        for (found, exact) in tracking
            .vectors()
            .iter()
            .zip(exact.vectors())
            .map(|(a, b)| (a.forward.unwrap().score, b.forward.unwrap().score))
        {
            assert_near(found, exact.into(), 1e-3);
            assert!((-1.0..=1.0).contains(&found));
        }
    });
}

#[test]
fn a_mask_that_leaves_no_one_or_only_equal_pixels_gives_a_status_and_valid_json() {
    let masks: [fn(isize, isize) -> bool; 3] = [|_, _| false, |x, y| (x, y) == (40, 40), |x, y| x < 50 && y < 50];
    on_every_engine(
        &masks.map(|is_kept| scene(SIZE, |x, y, _| if is_kept(x, y) { 280.0 } else { f32::NAN })),
        "precise",
        |tracking| {
            assert!(
                tracking
                    .vectors()
                    .iter()
                    .all(|v| matches!(v.status, Status::MissingData | Status::NoTexture) && v.dx.is_none())
            );
            assert!(
                tracking
                    .warnings()
                    .iter()
                    .any(|warning| warning.contains("no vector passed"))
            );
            let folder = Folder::new();
            tracking.save_json(folder.path("out.json")).unwrap();
            assert_eq!(folder.read_json("out.json")["vectors"].as_array().unwrap().len(), 8 * 7);
        },
    );
}

#[test]
fn one_black_block_flags_its_targets_and_keeps_the_full_grid() {
    let is_black = |x: isize, y: isize| (36..72).contains(&x) && (24..60).contains(&y);
    on_every_engine(
        &[scene(SIZE, |x, y, t| {
            if is_black(x, y) {
                0.0
            } else {
                50.0 + 9.0 * texture(x - t, y, 1)
            }
        })],
        "default",
        |tracking| {
            let flagged = tracking
                .vectors()
                .iter()
                .filter(|v| v.status == Status::NoTexture)
                .map(|v| (v.x, v.y));
            assert_eq!(
                flagged.collect::<Vec<_>>(),
                [(47.5, 35.5), (59.5, 35.5), (47.5, 47.5), (59.5, 47.5)]
            );
            assert_eq!(tracking.vectors().len(), 8 * 7);
        },
    );
}

#[test]
fn a_sixteen_bit_image_of_ten_levels_is_tracked_and_visible() {
    let folder = Folder::new();
    let frame = |t: isize| {
        png16(
            SIZE,
            &pixels(SIZE, |x, y| {
                (1005.0 + 2.0 * texture(x - 3 * t, y, 1)).clamp(1000.0, 1010.0)
            }),
        )
    };
    let paths = [0, 1, 2].map(|t| folder.write(&format!("{t}.png"), frame(t)));
    on_every_engine(
        &[Scene::open(&paths, &Default::default()).unwrap()],
        "forum",
        |tracking| {
            assert!(
                accepted(tracking)
                    .iter()
                    .filter(|v| (v.dx, v.dy) == (Some(3.0), Some(0.0)))
                    .count()
                    >= 30
            );
        },
    );
    folder.run("track 0.png 1.png 2.png --glyph none --png figure.png --size 400x400");
    let figure = image::open(folder.path("figure.png"))
        .unwrap()
        .crop_imm(120, 120, 160, 160)
        .into_luma8();
    assert!(figure.iter().any(|&grey| grey < 60) && figure.iter().any(|&grey| grey > 195));
}

#[test]
fn motion_at_the_border_or_past_the_reach_is_right_or_flagged() {
    for (dx, preset) in [(2, "default"), (2, "precise"), (16, "default"), (16, "precise")] {
        on_every_engine(&[drifting_scene([132, 72], [dx, 0])], preset, |tracking| {
            assert_eq!(accepted(tracking).is_empty(), (dx, preset) == (16, "default"));
            accepted(tracking)
                .iter()
                .for_each(|v| assert_near((v.dx.unwrap() - dx as f32).hypot(v.dy.unwrap()), 0.0, 0.2));
        });
    }
}

#[test]
fn refinement_beside_an_absurd_pixel_is_as_good_as_elsewhere_and_alike_on_every_engine() {
    for times in [-1..=-1, 0..=0, -1..=1] {
        let is_absurd = |x: isize, y: isize, t: isize| (x, y) == (58, 46) && times.contains(&t);
        let scenes = [scene(SIZE, |x, y, t| {
            if is_absurd(x, y, t) {
                1e29
            } else {
                280.0 + texture(x - 2 * t, y - t, 1)
            }
        })];
        let exact = nephoscope::track(&scenes[0], &settings("precise engine=reference")).unwrap();
        on_every_engine(&scenes, "precise", |tracking| {
            let pairs = tracking.vectors().iter().zip(exact.vectors());
            for (found, exact) in pairs.filter(|(v, _)| (20.0..90.0).contains(&v.x) && (20.0..80.0).contains(&v.y)) {
                assert_eq!(found.status, exact.status, "{times:?} {found:?}");
                if (found.x - 58.0).abs().max((found.y - 46.0).abs()) > 20.0 {
                    assert_near((found.dx.unwrap() - 2.0).hypot(found.dy.unwrap() - 1.0), 0.0, 0.02);
                }
            }
        });
    }
}

#[test]
fn unrelated_frames_give_almost_nothing_and_say_why() {
    let frames: Vec<_> = (0..3)
        .map(|n| pixels([300, 300], |x, y| texture(x, y, 100 * n)))
        .collect();
    for (count, preset) in [(3, "default"), (3, "precise"), (2, "default"), (2, "precise")] {
        let (folder, scene) = (
            Folder::new(),
            Scene::from_pixels(300, 300, frames[..count].to_vec()).unwrap(),
        );
        nephoscope::track(&scene, &settings(preset))
            .unwrap()
            .save_json(folder.path("out.json"))
            .unwrap();
        let counts = folder.read_json("out.json")["counts"].as_object().unwrap().clone();
        assert_eq!(
            counts.values().map(|count| count.as_u64().unwrap()).sum::<u64>(),
            24 * 24
        );
        assert!(
            counts["ok"].as_u64().unwrap() <= 5,
            "{count} frames, {preset}: {counts:?}"
        );
    }
}

#[test]
fn frames_that_are_all_fill_give_a_message_and_no_calm() {
    let folder = Folder::new();
    (0..3).for_each(|n| {
        _ = folder.write(
            &format!("{n}.npy"),
            crate::fixtures::npy(SIZE, &pixels(SIZE, |_, _| -999.0)),
        )
    });
    let (json, errors) = folder.run("track . --fill -999 --dt 600 --pixel-size 1000 --json -");
    assert!(errors.contains("1.npy: every pixel is missing"), "{errors}");
    assert!(!json.contains("\"speed\"") && !json.contains("\"status\":\"ok\""));
}

#[test]
fn a_searched_frame_that_is_missing_blames_the_missing_data() {
    let frames = vec![
        drifting(SIZE, [1, 0], 0),
        drifting(SIZE, [1, 0], 1),
        pixels(SIZE, |_, _| f32::NAN),
    ];
    on_every_engine(
        &[Scene::from_pixels(SIZE[0], SIZE[1], frames).unwrap()],
        "forum",
        |tracking| {
            assert!(
                tracking
                    .vectors()
                    .iter()
                    .all(|v| v.status == Status::MissingData && v.backward.is_some() && v.forward.is_none())
            );
        },
    );
}
