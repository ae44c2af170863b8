//! The radar preset and nowcasts.

use crate::fixtures::{NetCdf, npy};
use crate::support::{Folder, accepted_values, assert_near, median, number, pixels, waves};

const SIZE: [usize; 2] = [260, 230];
const MOTION: [f32; 2] = [21.0, -9.0];

type FromRate = fn(f32) -> f32;

/// In mm/h, and dry over half the frame.
fn rain(x: isize, y: isize, time: isize) -> f32 {
    let decibels = 6.0
        * waves(
            0.4 * (x as f32 - MOTION[0] * time as f32),
            0.4 * (y as f32 - MOTION[1] * time as f32),
            3,
        );
    if decibels > -1.0 {
        10f32.powf(decibels / 10.0)
    } else {
        0.0
    }
}

fn write_rain(folder: &Folder, name: &str, times: &[isize], units: &str, convert: FromRate) {
    for &time in times {
        let values = pixels(SIZE, |x, y| convert(rain(x, y, time)));
        let file = NetCdf::default()
            .axis("lat", SIZE[1], (1.0, -0.01), "units=degrees_north")
            .axis("lon", SIZE[0], (100.0, 0.01), "units=degrees_east")
            .variable(
                "time",
                &[],
                &[10.0 * time as f64],
                "units=minutes since 2024-1-1 0:0:0 UTC",
            )
            .variable(
                "rain",
                &[("lat", SIZE[1]), ("lon", SIZE[0])],
                &values,
                &format!("units={units}"),
            );
        folder.write(&format!("{name}/{time}.nc"), file.classic());
    }
}

#[test]
fn the_radar_preset_gives_the_same_vectors_in_any_units() {
    let folder = Folder::new();
    let kinds: [(&str, FromRate); 4] = [
        ("mm/h", |rate| rate),
        ("m s-1", |rate| rate / 3.6e6),
        ("kg m-2", |rate| rate / 6.0),
        ("dBZ", |rate| (10.0 * (200.0 * rate.powf(1.6)).log10()).max(-32.0)),
    ];
    let scores = kinds.map(|(units, convert)| {
        write_rain(&folder, "rain", &[0, 1, 2], units, convert);
        let result = folder.json("track rain --preset radar");
        assert_near(median(accepted_values(&result, "dx")), MOTION[0].into(), 0.1);
        assert_near(median(accepted_values(&result, "dy")), MOTION[1].into(), 0.1);
        assert_eq!(result["counts"]["missing_data"], 0);
        assert_eq!(result["left_out"]["marks"], 0);
        (
            accepted_values(&result, "dx").len(),
            median(accepted_values(&result, "peak_ratio")),
        )
    });
    for (count, ratio) in scores {
        assert!(count == scores[0].0 && count > 50, "{scores:?}");
        assert_near(ratio, scores[0].1, 1e-3);
    }
}

#[test]
fn a_nowcast_is_the_last_frame_moved_with_what_flows_in_missing() {
    let folder = Folder::new();
    write_rain(&folder, "rain", &[0, 1, 2], "mm/h", |rate| rate);
    let (_, said) = folder.run("nowcast rain --steps 3 --netcdf next.nc --gif next.gif");
    assert!(said.contains("radar preset"), "{said}");
    let about = folder.json("info next.nc");
    assert_eq!(
        (&about["units"], &about["start"]),
        (&"mm/h".into(), &"2024-01-01T00:30:00Z".into())
    );
    let wet = (100..200)
        .find(|&x| (-2..=2).all(|near| rain(x + near, 100 + near, 3) > 1.0))
        .unwrap();
    assert_near(
        folder.pixel("next.nc", "rain", &format!("{wet},100")).unwrap(),
        rain(wet, 100, 3).into(),
        0.1,
    );
    assert_eq!(
        [
            folder.pixel("next.nc", "rain", "15,100"),
            folder.pixel("next.nc", "rain", "100,225")
        ],
        [None; 2]
    );

    // Its steps are placed and timed as the frames are, so they give the same winds.
    let [observed, carried] = ["rain", "next.nc"].map(|input| folder.json(&format!("track {input} --preset radar")));
    for name in ["u", "v"] {
        assert_near(
            median(accepted_values(&carried, name)),
            median(accepted_values(&observed, name)),
            0.3,
        );
    }
    let mut gif = gif::DecodeOptions::new()
        .read_info(std::fs::File::open(folder.path("next.gif")).unwrap())
        .unwrap();
    assert_eq!(
        std::iter::from_fn(|| gif.read_next_frame().unwrap().map(drop)).count(),
        6
    );
    folder.fails(1, "nowcast rain --netcdf rain/2.nc", &["one of the inputs"]);
    folder.fails(2, "nowcast rain --steps 0", &["--steps"]);
}

#[test]
fn it_scores_itself_against_the_frames_of_the_right_times() {
    let folder = Folder::new();
    write_rain(&folder, "rain", &[0, 1, 2, 3, 5], "kg m-2", |rate| rate / 6.0);
    let report = folder.json("nowcast rain --triplet 1 --steps 4");
    let scores = report["scores"].as_array().unwrap();
    assert_eq!(
        scores.iter().map(|score| number(&score["step"])).collect::<Vec<_>>(),
        [1.0, 3.0]
    );
    assert_eq!(report["event"], "1 mm/h or more");
    for score in scores {
        let [ours, theirs] = ["nowcast", "persistence"].map(|whose| number(&score[whose]["critical_success_index"]));
        assert!(ours > 0.93 && theirs < 0.6, "{score}");
    }
    let overridden = folder.json("nowcast rain --triplet 1 --steps 4 --dt 300");
    assert_eq!(overridden["scores"][0]["step"], 1);
    folder.fails(1, "nowcast rain", &["a frame is missing"]);
    std::fs::remove_file(folder.path("rain/5.nc")).unwrap();
    let latest = folder.json("nowcast rain --steps 2");
    assert_eq!(
        (&latest["from"], &latest["scored_from"]),
        (&"3.nc".into(), &"2.nc".into())
    );
}

#[test]
fn a_vortex_is_followed_round_and_the_frame_is_blurred_only_once() {
    const SIDE: [usize; 2] = [160, 160];
    let folder = Folder::new();
    for time in 0..9 {
        let (sin, cos) = (0.04 * time as f32).sin_cos();
        let turned = |x: f32, y: f32| waves(cos * x + sin * y, cos * y - sin * x, 1);
        folder.write(
            &format!("{time}.npy"),
            npy(SIDE, &pixels(SIDE, |x, y| turned(x as f32 - 80.0, y as f32 - 80.0))),
        );
    }
    let report = folder.json("nowcast . --triplet 1 --steps 6");
    let [ours, theirs] = ["nowcast", "persistence"].map(|whose| number(&report["scores"][5][whose]["rms_error"]));
    assert!(ours < 0.25 * theirs, "{report}");
}
