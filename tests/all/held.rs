//! Marks that only the matches show, and frames that were cut short.

use crate::captions::{MOTION, SIDE, cloud, is_in_text, moving_waves, rain};
use crate::support::{accepted, noise, scene, track, waves, wrong_count};
use nephoscope::{Scene, Status, Tracking};

fn warns(tracking: &Tracking, words: &str) -> bool {
    tracking.warnings().iter().any(|warning| warning.contains(words))
}

fn pale_cloud(x: isize, y: isize, time: isize) -> f32 {
    90.0 + 0.4 * cloud([x, y, time])
}

fn with_dust() -> Scene {
    scene([SIDE; 2], |x, y, time| {
        let spots = [(60, 70), (200, 50), (130, 150), (70, 230), (225, 200)];
        let shade = |(column, row): (isize, isize)| (-((x - column).pow(2) + (y - row).pow(2)) as f32 / 18.0).exp();
        pale_cloud(x, y, time) * (1.0 - 0.6 * spots.into_iter().map(shade).sum::<f32>())
    })
}

fn with_watermark() -> Scene {
    let cover = |x: isize, y: isize| {
        let near = (0..25).filter(|nth| x < 170 && is_in_text((x + nth % 5) / 5, (y + nth / 5) / 5 - 22, 0));
        near.count() as f32 / 25.0
    };
    scene([SIDE; 2], |x, y, time| {
        let value = pale_cloud(x, y, time);
        value + 0.4 * cover(x, y) * (255.0 - value)
    })
}

#[test]
fn dust_and_a_watermark_give_no_calm_in_silence() {
    for (name, marked) in [("dust", with_dust()), ("a watermark", with_watermark())] {
        let unguarded = track(&marked, "default find_marks=false");
        assert!(
            30 * wrong_count(&unguarded, MOTION) > accepted(&unguarded).len(),
            "{name}"
        );
        for preset in ["default", "precise"] {
            let tracking = track(&marked, preset);
            let (wrong, kept) = (wrong_count(&tracking, MOTION), accepted(&tracking).len());
            assert!(50 * wrong <= kept && kept > 330, "{name}, {preset}: {wrong} of {kept}");
            assert!(warns(&tracking, "match as calm although"), "{name}, {preset}");
        }
    }
}

#[test]
fn an_island_keeps_its_calms_even_under_thin_cloud() {
    for clearness in [1.0, 0.7] {
        let with_island = scene([SIDE; 2], |x, y, time| {
            let land = 150.0 + 25.0 * waves(x as f32, y as f32, 9) + noise(x, y, (time + 8) as u64);
            let share = clearness * (35.0 - (x as f32 - 140.0).hypot(y as f32 - 130.0)).clamp(0.0, 1.0);
            share * land + (1.0 - share) * pale_cloud(x, y, time)
        });
        let tracking = track(&with_island, "default");
        let calms = accepted(&tracking)
            .into_iter()
            .filter(|vector| vector.dx.unwrap().abs() < 0.5);
        assert!(calms.count() > 15 && !warns(&tracking, "match as calm"), "{clearness}");
        assert!(warns(&tracking, "stationary while others move"), "{clearness}");
        assert!(tracking.vectors().iter().all(|vector| vector.status != Status::Pulled));
    }
}

#[test]
fn a_flow_that_comes_to_rest_is_not_taken_for_ground() {
    let sheared = scene([SIDE; 2], |x, y, time| {
        waves(x as f32 - (time * (y - 140)) as f32 / 50.0, y as f32, 4)
    });
    let tracking = track(&sheared, "default");
    let calms = accepted(&tracking)
        .into_iter()
        .filter(|vector| vector.dx.unwrap().abs() < 0.3);
    assert!(calms.count() > 20 && !warns(&tracking, "stationary"));
}

#[test]
#[ignore = "needs NEPHOSCOPE_DATA"]
fn the_edges_of_slow_objects_are_not_held() {
    let data = std::path::PathBuf::from(std::env::var("NEPHOSCOPE_DATA").unwrap()).join("middlebury/RubberWhale");
    let scene = Scene::open(&[data], &Default::default()).unwrap();
    let [guarded, plain] = ["default", "default find_marks=false"].map(|words| track(&scene, words));
    assert_eq!(accepted(&guarded).len(), accepted(&plain).len());
    assert_eq!(guarded.warnings(), plain.warnings());
}

#[test]
fn a_town_under_broken_cloud_keeps_its_calms() {
    let with_town = scene([SIDE; 2], |x, y, time| {
        let (column, row) = (x / 20, y / 20);
        let across = (x % 20) as f32 - 10.0 - 8.0 * noise(column, row, 5);
        let down = (y % 20) as f32 - 10.0 - 8.0 * noise(column, row, 6);
        let is_lit = (4..10).contains(&column) && (4..10).contains(&row);
        let brightness = f32::from(is_lit) * 200.0 * (0.6 + noise(column, row, 7));
        let ground = 8.0 + brightness * (-(across * across + down * down) / 1.5).exp();
        let cover = (0.4 + moving_waves([x + 300, y, time], 9.0)).clamp(0.0, 0.95);
        ground + cover * (0.4 * cloud([x, y, time]) - ground) + 3.0 * noise(x, y, (time + 9) as u64)
    });
    let tracking = track(&with_town, "default");
    let warnings = tracking.warnings();
    assert!(
        warnings.len() == 1 && warnings[0].contains("taken for still ground"),
        "{warnings:?}"
    );
}

#[test]
fn the_rows_that_a_scan_never_reached_are_left_out_and_named() {
    let cut_short = scene([SIDE; 2], |x, y, time| match time >= 0 && y >= 250 - 8 * time {
        true => 0.0,
        false => cloud([x, y, time]),
    });
    let tracking = track(&cut_short, "default");
    assert!(warns(
        &tracking,
        "rows 250 to 287 of frame 2, rows 242 to 287 of frame 3"
    ));
    assert!(wrong_count(&tracking, MOTION) == 0 && accepted(&tracking).len() > 350);

    let dry_at_the_top = scene([SIDE; 2], |x, y, time| rain([x, y, time]));
    assert!(!warns(&track(&dry_at_the_top, "default"), "lost"));
}
