//! What pictures for the web carry: captions, colour bars, dotted lines, and JPEG's ringing round them.

use crate::marks::{marked_count, reports_marks};
use crate::support::{Folder, accepted, noise, pixels, scene, track, waves, wrong_count};
use serde_json::Value;

pub const SIDE: usize = 288;
pub const MOTION: [f32; 2] = [3.4, -1.7];

type Picture<'a> = &'a dyn Fn([isize; 3]) -> f32;

pub fn moving_waves([x, y, time]: [isize; 3], grain: f32) -> f32 {
    let [across, down] = MOTION.map(|pixels| pixels * time as f32);
    waves((x as f32 - across) / grain, (y as f32 - down) / grain, 6)
}

pub fn cloud(place @ [x, y, time]: [isize; 3]) -> f32 {
    120.0 + 20.0 * moving_waves(place, 1.5) + 2.0 * noise(x, y, (time + 3) as u64)
}

/// The upper part is dry.
pub fn rain(place @ [_, y, _]: [isize; 3]) -> f32 {
    (((y - 110) as f32).min(120.0) + 50.0 * moving_waves(place, 2.0)).max(0.0)
}

/// Figures of seven segments, 10 px apart. The last few are a clock's.
pub fn is_in_text(x: isize, y: isize, time: isize) -> bool {
    const FIGURES: [u8; 10] = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f];
    let (nth, across) = (x.div_euclid(10), x.rem_euclid(10));
    let lit = FIGURES[(7 * nth + isize::from(nth > 18) * (time + 1)).rem_euclid(10) as usize];
    let (is_upper, is_lower) = ((0..6).contains(&y), (5..11).contains(&y));
    let segments = [
        y == 0,
        across == 6 && is_upper,
        across == 6 && is_lower,
        y == 10,
        across == 0 && is_lower,
        across == 0 && is_upper,
        y == 5,
    ];
    (1..22).contains(&nth) && across < 7 && (0..7).any(|bit| segments[bit] && lit >> bit & 1 == 1)
}

pub fn track_jpegs(picture: Picture, preset: &str) -> Value {
    let folder = Folder::new();
    for time in -1..=1 {
        let values = pixels([SIDE; 2], |x, y| picture([x, y, time]));
        let (bytes, mut file) = (
            Vec::from_iter(values.iter().map(|value| value.round() as u8)),
            Vec::new(),
        );
        let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut file, 85);
        encoder
            .encode(&bytes, SIDE as u32, SIDE as u32, image::ExtendedColorType::L8)
            .unwrap();
        folder.write(&format!("in/{}.jpg", time + 1), file);
    }
    folder.json(&format!("track in --engine cpu --preset {preset}"))
}

fn assert_aims_met_in_jpeg(clean: Picture, marked: Picture) {
    for preset in ["default", "precise"] {
        let [clean, marked] = [clean, marked].map(|picture| track_jpegs(picture, preset));
        let [usual, kept] = [&clean, &marked].map(|result| result["counts"]["ok"].as_u64().unwrap() as usize);
        let is_wrong = |vector: &&Value| {
            let off = |name: &str, truth: f32| vector[name].as_f64().unwrap() as f32 - truth;
            vector["status"] == "ok" && off("dx", MOTION[0]).hypot(off("dy", MOTION[1])) > 1.0
        };
        let wrong = marked["vectors"].as_array().unwrap().iter().filter(is_wrong).count();
        assert!(
            clean["left_out"]["marks"] == 0 && marked["left_out"]["marks"] != 0,
            "{preset}"
        );
        assert!(
            50 * wrong <= kept && 3 * kept >= 2 * usual && usual > 200,
            "{preset}: {wrong} of {kept} are wrong, against {usual} without marks"
        );
    }
}

#[test]
fn a_caption_with_a_clock_is_left_out_with_its_bar() {
    for (paper, ink) in [(0.0, 255.0), (255.0, 20.0)] {
        assert_aims_met_in_jpeg(&cloud, &|place @ [x, y, time]| match y {
            ..253 => cloud(place),
            _ if is_in_text(x, y - 261, time) => ink,
            _ => paper,
        });
    }
}

#[test]
fn the_sides_of_a_colour_bar_are_left_out() {
    assert_aims_met_in_jpeg(
        &cloud,
        &|place @ [x, y, _]| match (219..243).contains(&x) && (30..260).contains(&y) {
            true => (y - 20) as f32,
            false => cloud(place),
        },
    );
}

#[test]
fn a_colour_bar_is_left_out_whole_though_its_colours_were_rounded() {
    let with_bar = scene([SIDE; 2], |x, y, time| {
        match (219..243).contains(&x) && (30..260).contains(&y) {
            true => (y / 8) as f32 + 0.6 * noise(x, y, 2),
            false => cloud([x, y, time]),
        }
    });
    let tracking = track(&with_bar, "default");
    assert!((24 * 220..36 * 240).contains(&marked_count(&tracking)));
    assert_eq!(wrong_count(&tracking, MOTION), 0);
}

#[test]
fn rings_on_dry_radar_give_no_calm_in_a_jpeg() {
    assert_aims_met_in_jpeg(&|place| 30.0 + rain(place), &|place @ [x, y, _]| {
        let from_ring = ((x as f32 - 140.0).hypot(y as f32 - 120.0) % 44.0 - 22.0).abs();
        let (cover, value) = ((1.2 - from_ring).clamp(0.0, 1.0), 30.0 + rain(place));
        value + cover * (255.0 - value)
    });
}

#[test]
fn text_on_dry_radar_takes_none_of_the_rain_beside_it() {
    let [clean, titled] = [0.0, 200.0].map(|ink| {
        let title = |x, y, time| ink * f32::from(is_in_text(x, y - 14, time)) * (1.0 + 0.4 * noise(x, y, 8));
        track(
            &scene([SIDE; 2], |x, y, time| (rain([x, y, time]) + title(x, y, time)).round()),
            "default",
        )
    });
    assert!((500..6000).contains(&marked_count(&titled)));
    assert_eq!(wrong_count(&titled, MOTION), wrong_count(&clean, MOTION));
    assert!(20 * accepted(&titled).len() > 19 * accepted(&clean).len());
}

#[test]
fn dotted_lines_are_marks_and_no_dither() {
    for (scenery, ink, period) in [(rain as fn(_) -> _, 255.0, 2), (cloud, 255.0, 2), (rain, 0.0, 8)] {
        let [clean, dotted] = [false, true].map(|is_drawn| {
            let is_dot = |x: isize, y: isize| is_drawn && x % 48 == 16 && y % period == 0;
            let value = |x, y, time| {
                if is_dot(x, y) || is_dot(y, x) {
                    ink
                } else {
                    scenery([x, y, time]).round()
                }
            };
            track(&scene([SIDE; 2], value), "default")
        });
        let (kept, usual) = (accepted(&dotted).len(), accepted(&clean).len());
        assert!(reports_marks(&dotted) && dotted.warnings().iter().all(|warning| !warning.contains("dither")));
        assert!(
            50 * wrong_count(&dotted, MOTION) <= kept && 10 * kept > 9 * usual,
            "{period}: {kept} of {usual}"
        );
    }
}

#[test]
fn still_particles_and_reeds_on_black_are_no_text() {
    let glow = |x: isize, y: isize, [wide, tall]: [f32; 2]| {
        let x = x + 5 * (y / 16);
        let (column, row) = (x / 12, y / 16);
        let across = (x % 12) as f32 - 6.0 - 6.0 * noise(column, row, 5);
        let down = (y % 16) as f32 - 8.0 - 10.0 * noise(column, row, 6);
        220.0 * (-(across / wide).powi(2) - (down / tall).powi(2)).exp()
    };
    for shape in [[1.3, 1.3], [1.3, 4.0]] {
        let half_still = scene([SIDE; 2], |x, y, time| {
            glow(x + 24 - 3 * time * isize::from(y >= 144), y, shape).round()
        });
        assert!(!reports_marks(&track(&half_still, "default")), "{shape:?}");
    }
}
