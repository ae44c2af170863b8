//! Features followed through a sequence.

use crate::fixtures::{lat_lon_frame, npy};
use crate::support::{Folder, assert_near, number, pixels, waves};
use serde_json::Value;

const SIZE: [usize; 2] = [140, 110];

fn frame(time: usize, seed: u64) -> Vec<f32> {
    pixels(SIZE, |x, y| {
        250.0 + waves(x as f32 - 6.5 * time as f32, y as f32 + 1.25 * time as f32, seed)
    })
}

fn trace(folder: &Folder, arguments: &str) -> Vec<Value> {
    folder.run(&format!("trace frames {arguments} --geojson tracks.geojson"));
    folder.read_json("tracks.geojson")["features"]
        .as_array()
        .unwrap()
        .clone()
}

fn reasons(tracks: &[Value]) -> Vec<&str> {
    tracks
        .iter()
        .map(|track| track["properties"]["reason"].as_str().unwrap())
        .collect()
}

#[test]
fn every_track_keeps_to_its_feature_and_says_why_it_ended() {
    let folder = Folder::new();
    for time in 0..6 {
        folder.write(
            &format!("frames/{time}.nc"),
            lat_lon_frame(SIZE, &frame(time, 1), 10.0 * time as f64, false),
        );
    }
    let tracks = trace(&folder, "--csv tracks.csv");
    assert!(
        tracks.len() > 60
            && reasons(&tracks)
                .iter()
                .all(|reason| ["end_of_sequence", "left_frame"].contains(reason))
    );
    assert!(tracks.iter().any(|track| track["properties"]["first_frame"] != 1));
    for track in &tracks {
        let line = track["geometry"]["coordinates"].as_array().unwrap();
        let moved = |axis: usize| (number(&line[line.len() - 1][axis]) - number(&line[0][axis])) / 0.05;
        assert_near(moved(0), 6.5 * (line.len() - 1) as f64, 0.2);
        assert_near(moved(1), 1.25 * (line.len() - 1) as f64, 0.2);
    }
    let rows = folder.read("tracks.csv");
    let first: Vec<&str> = rows.lines().nth(1).unwrap().split(',').collect();
    assert_near(first[9].parse::<f64>().unwrap(), 6.5 * 5566.0 / 600.0, 0.5);

    assert_eq!(
        reasons(&trace(&folder, "--at 30,60 --at 115,60")),
        ["end_of_sequence", "left_frame"]
    );
    assert_eq!(
        trace(&folder, "--from 4 --at 30,60")[0]["properties"]["x"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
    folder.fails(2, "trace frames --at 300,60", &["outside the frame"]);
    std::fs::remove_file(folder.path("frames/3.nc")).unwrap();
    assert_eq!(reasons(&trace(&folder, "--at 30,60")), ["gap"]);
}

#[test]
fn no_track_goes_on_into_an_unrelated_frame_or_a_mask() {
    let folder = Folder::new();
    for time in 0..4 {
        folder.write(
            &format!("frames/{time}.npy"),
            npy(SIZE, &frame(time, 1 + u64::from(time == 3))),
        );
    }
    let tracks = trace(&folder, "");
    assert!(tracks.len() > 50 && !reasons(&tracks).contains(&"end_of_sequence"));
    assert_eq!(folder.read_json("tracks.geojson")["coordinates_are"], "pixels");
    let masked = trace(&folder, "--at 50,60 --exclude '[[[55,40],[70,40],[70,80],[55,80]]]'");
    assert_eq!(reasons(&masked), ["missing_data"]);
}
