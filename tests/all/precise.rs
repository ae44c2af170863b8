//! Coarse to fine, refinement, retries and uncertainty, on known motion.

use crate::support::{Folder, accepted, assert_near, drifting_scene, number, scene, texture, track};
use nephoscope::unstable::{self, Errors, FlowKind};
use nephoscope::{Scene, Status};

pub fn moved(kind: FlowKind, side: usize) -> Scene {
    let smooth = |x: isize, y: isize| (0..9).map(|n| texture(x + n % 3, y + n / 3, 1)).sum::<f32>();
    unstable::moved(&scene([side; 2], |x, y, _| 250.0 + smooth(x, y)), kind, 0.1, 1)
}

#[test]
fn precise_meets_its_accuracy_and_its_ellipses_hold_the_errors() {
    for (kind, median, tail) in [
        (FlowKind::Drift, 0.008, 0.018),
        (FlowKind::Vortex, 0.009, 0.030),
        (FlowKind::Jet, 0.018, 0.055),
    ] {
        let scene = moved(kind, 420);
        let [precise, plain] =
            ["precise", "default subpixel=parabola"].map(|words| Errors::of(&track(&scene, words)).unwrap());
        assert!(
            precise.median_px <= median && precise.p90_px <= tail && precise.lost_share <= 0.01,
            "{kind:?}: {precise:?}"
        );
        assert!(precise.covered_share.unwrap() >= 0.9, "{kind:?}: {precise:?}");
        assert!(plain.median_px > 3.0 * precise.median_px, "{kind:?}: {plain:?}");
    }
}

#[test]
fn each_higher_order_of_warp_follows_a_vortex_better() {
    let scene = moved(FlowKind::Vortex, 260);
    let errors = ["shift", "affine", "quadratic"].map(|order| {
        Errors::of(&track(&scene, &format!("default refine={order}")))
            .unwrap()
            .accepted_p90_px
    });
    assert!(errors[0] > errors[1] && errors[1] > errors[2], "{errors:?}");
}

#[test]
fn the_gpu_and_the_cpu_engine_refine_alike() {
    let scene = moved(FlowKind::Jet, 200);
    for boxes in ["sbox=24 bbox=54 overlap=0", "sbox=37 bbox=61 overlap=0"] {
        let [cpu, gpu] =
            ["cpu", "gpu sizes=run-time"].map(|engine| track(&scene, &format!("precise {boxes} engine={engine}")));
        let both: Vec<_> = cpu
            .vectors()
            .iter()
            .zip(gpu.vectors())
            .filter(|(a, b)| a.status == Status::Ok && b.status == Status::Ok)
            .collect();
        assert!(both.len() + 1 >= accepted(&cpu).len() && both.iter().any(|(vector, _)| vector.dx.unwrap() > 18.0));
        both.iter().for_each(|(a, b)| {
            assert_near(
                (a.dx.unwrap() - b.dx.unwrap()).hypot(a.dy.unwrap() - b.dy.unwrap()),
                0.0,
                0.01,
            )
        });
    }
}

#[test]
fn the_pyramid_follows_fast_motion_and_keeps_a_narrow_feature() {
    let is_in_band = |y: isize| (96..132).contains(&y);
    for (band, around) in [(30, 2), (-3, 30)] {
        let scene = scene([300, 228], |x, y, t| {
            texture(x - t * if is_in_band(y) { band } else { around }, y, 1)
        });
        let tracking = track(&scene, "forum levels=3");
        for (y, expected) in [(107.5, band), (119.5, band), (47.5, around), (179.5, around)] {
            let row = tracking
                .vectors()
                .iter()
                .filter(|v| v.y == y && (60.0..240.0).contains(&v.x));
            assert!(
                row.clone().all(|v| v.dx == Some(expected as f32)),
                "{y}: {:?}",
                row.map(|v| v.dx).collect::<Vec<_>>()
            );
        }
    }
}

/// In the later frame a copy of one target lies at another offset, and is a little cleaner than its true match.
/// The second leg is 3 px.
fn decoyed(first_leg: isize) -> Scene {
    scene([120, 120], |x, y, t| match (x, y, t) {
        (37..49, 56..68, 1) => texture(x + 11, y - 8, 1) + 0.19 * texture(x, y, 9),
        (51..63, 48..60, 1) => texture(x - 3, y, 1) + 0.22 * texture(x - 14, y + 8, 9),
        (_, _, -1) => texture(x + first_leg, y, 1),
        _ => texture(x - 3 * t, y, 1),
    })
}

#[test]
fn a_lone_target_is_recovered_by_its_other_leg_across_uneven_intervals() {
    let mut settings = crate::support::settings("default sbox=12 bbox=36 refine=shift retry=true dt=[600,300]");
    unstable::stages_of(&mut settings).targets.corners = Some([[48, 48]].into());
    let tracking = nephoscope::track(&decoyed(6), &settings).unwrap();
    assert_near(tracking.vectors()[0].forward.unwrap().dx, 3.0, 0.3);
}

#[test]
fn refinement_keeps_each_fit_with_its_target_across_stretches_and_gaps() {
    let motion = |y: isize| y / 40 - 2;
    let scene = scene([160, 160], |x, y, t| match (x, y) {
        (20..70, 70..90) => f32::NAN,
        _ => texture(x - t * motion(y), y, 1),
    });
    for engine in ["cpu", "gpu sizes=run-time"] {
        let tracking = track(
            &scene,
            &format!("forum sbox=8 bbox=14 step=1 refine=shift engine={engine}"),
        );
        let is_clear = |v: &&nephoscope::Vector| (90.0..150.0).contains(&v.x) && (10.0..30.0).contains(&(v.y % 40.0));
        let clear: Vec<_> = tracking.vectors().iter().filter(is_clear).collect();
        assert!(tracking.vectors().len() > 20_000 && clear.len() == 60 * 80);
        clear
            .iter()
            .for_each(|v| assert_near(v.dx.unwrap(), motion(v.y as isize) as f64, 0.02));
    }
}

#[test]
fn a_retry_recovers_a_target_that_a_decoy_led_astray() {
    let decoyed = decoyed(3);
    let [plain, retried] = [false, true].map(|retry| {
        track(
            &decoyed,
            &format!("default sbox=12 bbox=36 overlap=0 refine=shift retry={retry}"),
        )
        .vectors()[44]
            .clone()
    });
    assert_eq!(
        (plain.status, retried.status),
        (Status::LegsDisagree, Status::Ok),
        "{plain:?}\n{retried:?}"
    );
    assert_near(retried.dx.unwrap(), 3.0, 0.3);
}

#[test]
fn a_refinement_that_cannot_stand_falls_back_to_the_peak_and_says_so() {
    let folder = Folder::new();
    track(&drifting_scene([96, 96], [3, 0]), "default refine=quadratic")
        .save_json(folder.path("out.json"))
        .unwrap();
    let vectors = &folder.read_json("out.json")["vectors"];
    // The first target of a row came from outside the image.
    assert!(vectors[21]["backward"]["placed"] == "peak" && vectors[21]["forward"]["placed"] == "refined");
    assert!(vectors[24]["status"] == "ok" && number(&vectors[24]["uncertainty"]["sigma_x"]) < 0.01);
}

#[test]
fn the_sweep_recommends_a_search_box_that_reaches_the_motion() {
    let folder = Folder::new();
    (0..3).for_each(|t| {
        _ = folder.write(
            &format!("{t}.npy"),
            crate::fixtures::npy([200, 160], &crate::support::drifting([200, 160], [12, 0], t)),
        )
    });
    let sweep = folder.json("sweep . --sbox 16,24 --bbox 20,34,54 --png boxes.png");
    let (trials, best) = (
        sweep["trials"].as_array().unwrap(),
        &sweep["trials"][sweep["recommended"].as_u64().unwrap() as usize],
    );
    assert!(trials.len() == 5 && best["bbox"] == 54 && sweep["reason"].as_str().unwrap().contains("54 px search box"));
    assert!(
        number(&trials[1]["edge_share"]) > number(&best["edge_share"]) && number(&best["known_motion_error_px"]) < 1.0
    );
    assert!(image::open(folder.path("boxes.png")).unwrap().width() > 1000);
}
