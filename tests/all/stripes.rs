//! A detector's stripes, which are subtracted, and bands of the scene, which are not.

use crate::fixtures::npy;
use crate::marks::reports_marks;
use crate::support::{Folder, accepted, accepted_values, median, noise, pixels, scene, track, waves, wrong_count};
use nephoscope::Tracking;

const SIZE: [usize; 2] = [288, 240];
const MOTION: [f32; 2] = [-2.6, 1.7];

/// The value that a detector gives for the true one, at a column and row.
type Detector = fn(f32, isize, isize) -> f32;

fn haze(x: isize, y: isize, time: isize) -> f32 {
    let [across, down] = MOTION.map(|pixels| pixels * time as f32);
    let cloud = waves((x as f32 - across) / 2.5, (y as f32 - down) / 2.5, 5);
    150.0 + 6.0 * cloud + noise(x, y, (time + 3) as u64)
}

fn sixteen_rows(value: f32, _: isize, y: isize) -> f32 {
    value + 12.0 * noise(0, y % 16, 1)
}

fn reports(tracking: &Tracking, lines: &str) -> bool {
    let words = format!("the {lines} have offsets");
    tracking.warnings().iter().any(|warning| warning.contains(&words))
}

#[test]
fn stripes_are_taken_off_and_reported() {
    let detectors: [(Detector, [bool; 2]); 5] = [
        (sixteen_rows, [true, false]),
        (|value, _, y| value + 24.0 * noise(0, y / 8, 1), [true, false]),
        (|value, _, y| value + 5.0 * (y % 2) as f32, [true, false]),
        (|value, x, _| value * (1.0 + 0.08 * noise(x, 0, 2)), [false, true]),
        (
            |value, x, y| {
                if y == 100 {
                    0.0
                } else {
                    sixteen_rows(value, x, y) + 9.0 * noise(x, 0, 2)
                }
            },
            [true, true],
        ),
    ];
    for preset in ["default", "precise"] {
        let usual = accepted(&track(&scene(SIZE, haze), preset)).len();
        for (nth, (detector, are_striped)) in detectors.into_iter().enumerate() {
            let frames = scene(SIZE, |x, y, time| detector(haze(x, y, time), x, y).round());
            let tracking = track(&frames, preset);
            let (wrong, kept) = (wrong_count(&tracking, MOTION), accepted(&tracking).len());
            assert_eq!(
                ["rows", "columns"].map(|lines| reports(&tracking, lines)),
                are_striped,
                "{nth}"
            );
            assert!(
                50 * wrong <= kept && 3 * kept >= 2 * usual && usual > 200,
                "{preset}, {nth}: {wrong} of {kept}, against {usual}"
            );
        }
    }
    let frames = scene(SIZE, |x, y, time| sixteen_rows(haze(x, y, time), x, y));
    let unheeded = track(&frames, "default find_marks=false");
    assert!(!reports(&unheeded, "rows") && accepted(&unheeded).len() - wrong_count(&unheeded, MOTION) < 150);
}

#[test]
fn wide_bands_are_taken_off_though_their_seams_could_pass_for_panels() {
    let frames = scene([400, 400], |x, y, time| {
        let roughness = 1.0 + 3.0 * (x + y - 400).max(0) as f32 / 400.0;
        150.0 + roughness * (haze(x, y, time) - 150.0) + 28.0 * noise(0, y / 20, 1)
    });
    let tracking = track(&frames, "default");
    assert!(reports(&tracking, "rows") && !reports_marks(&tracking));
    assert!(50 * wrong_count(&tracking, MOTION) <= accepted(&tracking).len());
}

#[test]
fn bands_that_move_are_no_stripes() {
    let slow_and_wide = |y: isize, time: isize| 30.0 * ((y as f32 - 0.3 * time as f32) / 3.0).sin();
    let fast_and_fine = |y: isize, time: isize| 12.0 * noise(0, y - 2 * time, 1);
    for bands in [slow_and_wide, fast_and_fine] {
        let frames = scene(SIZE, |x, y, time| haze(x, y, time) + bands(y, time));
        assert!(!reports(&track(&frames, "default"), "rows"));
    }
}

#[test]
fn a_sequences_background_does_not_bring_stripes_back() {
    let folder = Folder::new();
    for time in 0..8 {
        let values = pixels(SIZE, |x, y| sixteen_rows(haze(x, y, 3 * time), x, y));
        folder.write(&format!("in/{time}.npy"), npy(SIZE, &values));
    }
    let result = folder.json("track in --triplet 3 --filter background");
    let found = accepted_values(&result, "dy");
    assert!(result["warnings"].to_string().contains("the rows have offsets"));
    assert!((2.5..4.5).contains(&result["taken_off"]["stripes_of_rows"].as_f64().unwrap()));
    assert!(found.len() > 100 && (median(found) - 5.1).abs() < 0.5);
}
