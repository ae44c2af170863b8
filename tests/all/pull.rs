//! Matches that what is left of a mark has pulled.

use crate::marks::marked_count;
use crate::support::{accepted, noise, scene, track, waves, wrong_count};
use nephoscope::{Scene, Status, Tracking};

const SIZE: [usize; 2] = [288, 288];
const MOTION: [f32; 2] = [1.6, -0.9];

fn cloud(x: isize, y: isize, time: isize) -> f32 {
    let [across, down] = MOTION.map(|pixels| pixels * time as f32);
    waves((x as f32 - across) / 2.0, (y as f32 - down) / 2.0, 5)
}

fn pulled_count(tracking: &Tracking) -> usize {
    let vectors = tracking.vectors().iter();
    vectors.filter(|vector| vector.status == Status::Pulled).count()
}

/// A graticule, and between its lines panels whose soft edges are found only in part.
fn panelled(is_drawn: bool) -> Scene {
    scene(SIZE, |x, y, time| {
        let from_edge = ((x % 96 - 48).abs() - 20) as f32;
        let value = 100.0 + 10.0 * cloud(x, y, time) + 0.5 * noise(x, y, (time + 3) as u64);
        match is_drawn {
            true if x % 96 == 5 || y % 96 == 5 => 255.0,
            true => value + 13.0 * (from_edge / 1.4).tanh(),
            false => value,
        }
    })
}

#[test]
fn a_match_that_an_unfound_mark_holds_back_is_rejected() {
    for preset in ["default", "precise"] {
        let (clean, tracking) = (track(&panelled(false), preset), track(&panelled(true), preset));
        let unchecked = track(&panelled(true), &format!("{preset} max_pull=off"));
        let (wrong, kept) = (wrong_count(&tracking, MOTION), accepted(&tracking).len());
        assert!(
            wrong_count(&unchecked, MOTION) > 12 && pulled_count(&unchecked) == 0,
            "{preset}"
        );
        assert!(
            50 * wrong <= kept && 3 * kept >= 2 * accepted(&clean).len(),
            "{preset}: {wrong} of {kept}"
        );
        assert!(pulled_count(&tracking) > 15 && pulled_count(&clean) == 0);
    }
}

#[test]
fn pale_lines_on_an_empty_background_give_no_calm() {
    for grain in [0.0, 2.0] {
        let showers = scene(SIZE, |x, y, time| {
            let value = if y < 150 { 160.0 + 25.0 * cloud(x, y, time) } else { 8.0 };
            let shade = if (x + y / 7) % 50 < 3 || (y + x / 7) % 50 < 3 {
                0.45
            } else {
                1.0
            };
            (shade * value + grain * noise(x, y, (time + 3) as u64)).round()
        });
        let tracking = track(&showers, "default");
        let below = accepted(&tracking).iter().filter(|vector| vector.y > 170.0).count();
        assert!(
            marked_count(&tracking) > 0 && accepted(&tracking).len() > 120,
            "{grain}"
        );
        assert_eq!(below, 0, "{grain}");
    }
}

#[test]
fn an_area_of_one_value_leaves_no_traces_and_the_limit_says_that_it_is_idle() {
    let rimmed = scene(SIZE, |x, y, time| match x > 170 {
        true => 255.0,
        false => 100.0 + 10.0 * cloud(x, y, time),
    });
    let tracking = track(&rimmed, "default max_pull=0.001");
    assert!(marked_count(&tracking) > 30_000 && pulled_count(&tracking) == 0);
    let is_idle = |warning: &String| warning.contains("--max-pull") && warning.contains("no effect");
    assert!(tracking.warnings().iter().any(is_idle));
}

/// A map on nearly flat cloud, with ringing beside its lines that is the same in every frame. Ground lies under the rows from `shore`.
fn ringing_map(shore: isize) -> Scene {
    scene(SIZE, |x, y, time| {
        let from_line = [x + y / 5, y + x / 9].map(|at| (at % 44 - 22).abs());
        let from_line = from_line[0].min(from_line[1]);
        let ringing = if from_line < 7 { 9.0 * noise(x, y, 8) } else { 0.0 };
        let under = match y {
            _ if y >= shore => 4.0 * waves(x as f32, y as f32, 7),
            ..130 => 1.2 * cloud(x, y, time),
            _ => 14.0 * cloud(x, y, time),
        };
        match from_line {
            0 => 255.0,
            _ => 100.0 + under + ringing + 0.5 * noise(x, y, (time + 3) as u64),
        }
    })
}

#[test]
fn a_calm_among_marks_is_believed_only_on_ground() {
    for preset in ["default", "precise"] {
        let tracking = track(&ringing_map(isize::MAX), preset);
        let (wrong, kept) = (wrong_count(&tracking, MOTION), accepted(&tracking).len());
        assert!(50 * wrong <= kept && kept > 150, "{preset}: {wrong} of {kept}");

        let tracking = track(&ringing_map(200), preset);
        let ashore = Vec::from_iter(
            tracking
                .vectors()
                .iter()
                .filter(|vector| vector.y > 225.0 && vector.y < 265.0),
        );
        let calms = ashore
            .iter()
            .filter(|vector| vector.status == Status::Ok && vector.dx.unwrap().abs() < 0.3);
        assert!(marked_count(&tracking) > 0 && ashore.len() > 50);
        assert!(3 * calms.count() > 2 * ashore.len(), "{preset}");
    }
}

#[test]
fn a_slow_scene_under_a_map_keeps_its_vectors() {
    let motion = [0.5, 0.3];
    let slow = |is_drawn: bool| {
        scene(SIZE, |x, y, time| {
            let [across, down] = motion.map(|pixels| pixels * time as f32);
            match is_drawn && (x % 40 == 5 || y % 40 == 5) {
                true => 255.0,
                false => (100.0 + 25.0 * waves(x as f32 - across, y as f32 - down, 5)).round(),
            }
        })
    };
    let [clean, tracking] = [false, true].map(|is_drawn| track(&slow(is_drawn), "default"));
    let (kept, usual) = (accepted(&tracking).len(), accepted(&clean).len());
    assert!(marked_count(&tracking) > 0 && wrong_count(&tracking, motion) == 0);
    assert!(3 * kept >= 2 * usual && usual > 300, "{kept} of {usual}");
}
