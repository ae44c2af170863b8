//! Frames that have been JPEGs, whose own blocks do not move.

use crate::captions::{MOTION, SIDE, cloud, moving_waves};
use crate::support::{accepted, pixels, scene, texture, track, wrong_count};
use image::codecs::jpeg::JpegEncoder;
use nephoscope::{Scene, Tracking};

/// After a JPEG of some quality, with so many pixels then cut from its left and its top.
fn compressed(picture: impl Fn([isize; 3]) -> f32, quality: u8, cut: isize) -> Scene {
    let side = SIDE + cut as usize;
    let frames = [-1, 0, 1].map(|time| {
        let values = pixels([side; 2], |x, y| picture([x, y, time]));
        let (bytes, mut file) = (
            Vec::from_iter(values.iter().map(|value| value.round() as u8)),
            Vec::new(),
        );
        JpegEncoder::new_with_quality(&mut file, quality)
            .encode(&bytes, side as u32, side as u32, image::ExtendedColorType::L8)
            .unwrap();
        image::load_from_memory(&file).unwrap().into_luma8()
    });
    scene([SIDE; 2], |x, y, time| {
        frames[(time + 1) as usize][((x + cut) as u32, (y + cut) as u32)][0].into()
    })
}

/// It fades from bold at the left to almost flat at the right.
fn fading_cloud(place @ [x, _, time]: [isize; 3]) -> f32 {
    let along = (x as f32 - MOTION[0] * time as f32) / SIDE as f32;
    120.0 + 25.0 * (-3.0 * along).exp() * moving_waves(place, 3.0)
}

fn names_jpegs(tracking: &Tracking) -> bool {
    tracking
        .warnings()
        .iter()
        .any(|warning| warning.contains("have been JPEGs"))
}

#[test]
fn a_jpegs_blocks_give_no_wrong_vectors_on_smooth_cloud() {
    for cut in [0, 3] {
        let frames = compressed(fading_cloud, 60, cut);
        for preset in ["default", "precise"] {
            let unguarded = track(&frames, &format!("{preset} max_pull=null"));
            let (wrong, kept) = (wrong_count(&unguarded, MOTION), accepted(&unguarded).len());
            assert!(30 * wrong > kept, "{cut}, {preset}: {wrong} of {kept}");

            let tracking = track(&frames, preset);
            let (wrong, kept) = (wrong_count(&tracking, MOTION), accepted(&tracking).len());
            assert!(50 * wrong <= kept && kept > 180, "{cut}, {preset}: {wrong} of {kept}");
            assert!(names_jpegs(&tracking), "{cut}, {preset}");
        }
    }
}

#[test]
fn a_small_thing_with_bold_texture_keeps_its_own_motion() {
    let is_inside = |x: isize, y: isize| (120..168).contains(&x) && (120..168).contains(&y);
    let with_patch = |[x, y, time]: [isize; 3]| match is_inside(x, y) {
        true => 120.0 + 25.0 * texture(x + 2 * time, y - 3 * time, 2),
        false => cloud([x, y, time]),
    };
    let [guarded, plain] = ["default", "default max_pull=null"].map(|words| {
        let tracking = track(&compressed(with_patch, 60, 0), words);
        let follows_it = |vector: &&nephoscope::Vector| (vector.dx.unwrap() + 2.0).abs() < 0.5;
        accepted(&tracking).into_iter().filter(follows_it).count()
    });
    assert!(4 * guarded >= 3 * plain && plain > 4, "{guarded} of {plain}");
}

#[test]
fn a_good_jpeg_is_not_taken_for_an_enlargement() {
    let smooth = |place: [isize; 3]| 120.0 + 30.0 * moving_waves(place, 1.2);
    for quality in [85, 90, 95] {
        let warnings = track(&compressed(smooth, quality, 0), "default").warnings();
        assert!(warnings.is_empty(), "{quality}: {warnings:?}");
    }
}

#[test]
fn a_jpegs_blocks_are_not_taken_for_a_layer() {
    let tracking = track(&compressed(fading_cloud, 60, 0), "winds");
    let (wrong, kept) = (wrong_count(&tracking, MOTION), accepted(&tracking).len());
    assert!(50 * wrong <= kept && kept > 150, "{wrong} of {kept}");
    assert!(tracking.warnings().concat().contains("each box gives one motion"));
}

#[test]
fn the_ringing_of_lines_is_no_ground_that_explains_them() {
    let cover = |x: isize, y: isize| {
        let [x, y] = [x as f32, y as f32];
        let across = (y + 6.0 * (x / 7.0).sin() + 4.0 * (x / 17.0 + y / 23.0).sin()).rem_euclid(14.0);
        (1.3 - (across - 7.0).abs()).clamp(0.0, 1.0)
    };
    let drawn = |place @ [x, y, _]: [isize; 3]| fading_cloud(place) * (1.0 - cover(x, y)) + 255.0 * cover(x, y);
    let inked = pixels([SIDE; 2], cover)
        .into_iter()
        .filter(|&cover| cover > 0.5)
        .count();
    let warnings = track(&compressed(drawn, 75, 0), "default engine=cpu").warnings();
    let reported = warnings.iter().find(|warning| warning.contains("hold marks")).unwrap();
    let marked: usize = reported.split(' ').next().unwrap().parse().unwrap();
    assert!(10 * marked > 8 * inked, "{marked} of {inked}");
}
