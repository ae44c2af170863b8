//! The search at every pixel.

use crate::fixtures::npy;
use crate::support::{Folder, drifting, noise, number};

const SIZE: [usize; 2] = [70, 58];

/// Noisy frames that move 2 px right and 1 px up, with a hole and a flat patch.
fn frames() -> (Folder, Vec<Vec<f32>>) {
    let (folder, mut frames) = (Folder::new(), Vec::new());
    for time in 0..3 {
        let mut pixels = drifting(SIZE, [2, -1], time);
        for (n, pixel) in pixels.iter_mut().enumerate() {
            let (x, y) = ((n % SIZE[0]) as isize, (n / SIZE[0]) as isize);
            *pixel += 4.0 * noise(x, y, 50 + time as u64);
            if time == 1 && x > 50 && y > 40 {
                *pixel = 7.0;
            }
        }
        frames.push(pixels);
    }
    frames[1][20 * SIZE[0] + 30] = f32::NAN;
    (0..3).for_each(|time| _ = folder.write(&format!("{time}.npy"), npy(SIZE, &frames[time])));
    (folder, frames)
}

fn read(folder: &Folder, name: &str) -> Vec<f32> {
    let bytes = std::fs::read(folder.path(name)).unwrap();
    let file = npyz::NpyFile::new(&bytes[..]).unwrap();
    assert_eq!(file.shape(), [SIZE[1] as u64, SIZE[0] as u64]);
    file.into_vec().unwrap()
}

/// From the definition, over the pixels that both boxes have.
fn best_score(middle: &[f32], other: &[f32], [left, top]: [usize; 2], side: usize, reach: usize) -> f64 {
    let starts = |start: usize, length: usize| start.saturating_sub(reach)..=(start + reach).min(length - side);
    let score = |[x, y]: [usize; 2]| {
        let at =
            |frame: &[f32], [x, y]: [usize; 2], n: usize| f64::from(frame[(y + n / side) * SIZE[0] + x + n % side]);
        let pairs = (0..side * side).map(|n| [at(middle, [left, top], n), at(other, [x, y], n)]);
        let pairs: Vec<[f64; 2]> = pairs.filter(|[a, b]| (a + b).is_finite()).collect();
        let mean = [0, 1].map(|which| pairs.iter().map(|pair| pair[which]).sum::<f64>() / pairs.len() as f64);
        let sum = |a: usize, b: usize| {
            pairs
                .iter()
                .map(|pair| (pair[a] - mean[a]) * (pair[b] - mean[b]))
                .sum::<f64>()
        };
        sum(0, 1) / (sum(0, 0) * sum(1, 1)).sqrt()
    };
    let corners = starts(top, SIZE[1]).flat_map(|y| starts(left, SIZE[0]).map(move |x| [x, y]));
    corners.map(score).fold(f64::NAN, f64::max)
}

#[test]
fn every_engine_gives_the_lower_legs_peak_at_the_middle_of_each_box() {
    let (folder, frames) = frames();
    for (side, reach) in [(12, 3), (9, 4)] {
        let expected = |n: usize| {
            let corner = [n % SIZE[0], n / SIZE[0]].map(|at| at.wrapping_sub(side / 2));
            if (0..2).any(|axis| corner[axis] > SIZE[axis] - side) {
                return f64::NAN;
            }
            let [backward, forward] = [0, 2].map(|other| best_score(&frames[1], &frames[other], corner, side, reach));
            backward.min(forward)
        };
        let expected: Vec<f64> = (0..SIZE[0] * SIZE[1]).map(expected).collect();
        assert!(expected.iter().filter(|score| score.is_finite()).count() > 2500);
        for engine in ["cpu", "gpu", "reference"] {
            folder.run(&format!("track 0.npy 1.npy 2.npy --sbox {side} --bbox {} --engine {engine} --find-marks false --heatmap map.npy", side + 2 * reach));
            for (n, (&found, expected)) in read(&folder, "map.npy").iter().zip(&expected).enumerate() {
                let agrees = (f64::from(found) - expected).abs() < 1e-3 || (found.is_nan() && expected.is_nan());
                assert!(agrees, "{engine}, box {side}, pixel {n}: {found} for {expected}");
            }
        }
    }
}

#[test]
fn the_other_measures_are_those_of_the_vectors() {
    let (folder, _) = frames();
    let boxes = "track 0.npy 1.npy 2.npy --sbox 13 --bbox 23 --engine cpu";
    let result = folder.json(&format!("{boxes} --heatmap ratio.npy --heatmap-of ratio"));
    folder.run(&format!("{boxes} --heatmap motion.npy --heatmap-of displacement"));
    let (ratios, motions) = (read(&folder, "ratio.npy"), read(&folder, "motion.npy"));
    let vectors = result["vectors"].as_array().unwrap().iter();
    let compared: Vec<_> = vectors
        .filter(|vector| vector["status"] == "ok" && vector["peak_ratio"].is_number())
        .collect();
    assert!(compared.len() > 10);
    for vector in compared {
        let pixel = number(&vector["y"]) as usize * SIZE[0] + number(&vector["x"]) as usize;
        assert!((f64::from(ratios[pixel]) / number(&vector["peak_ratio"]) - 1.0).abs() < 1e-2);
        assert!((f64::from(motions[pixel]) - number(&vector["dx"]).hypot(number(&vector["dy"]))).abs() < 1e-2);
    }
}

#[test]
fn it_is_written_in_each_format_over_itself_and_never_over_a_frame() {
    let (folder, frames) = frames();
    let track = "track 0.npy 1.npy 2.npy --sbox 12 --bbox 18 --engine cpu --heatmap";
    for name in ["map.npy", "map.nc", "map.png"] {
        (0..2).for_each(|_| _ = folder.run(&format!("{track} {name}")));
        let described = folder.json(&format!("info {name}"));
        assert!(
            described["width"] == SIZE[0] && described["height"] == SIZE[1],
            "{name}"
        );
    }
    let valid = read(&folder, "map.npy")
        .iter()
        .filter(|score| score.is_finite())
        .count();
    assert_eq!(folder.json("info map.nc")["valid"], valid);
    folder.fails(1, &format!("{track} 1.npy"), &["one of the inputs"]);
    folder.fails(2, &format!("{track} map.csv"), &[".npy, .nc or .png"]);
    folder.write("later.npy", npy(SIZE, &frames[2]));
    folder.fails(1, &format!("{track} later.npy"), &["--force"]);
}

#[test]
fn a_region_keeps_the_frames_shape_and_coordinates() {
    let (folder, _) = frames();
    let track = "track 0.npy 1.npy 2.npy --sbox 12 --bbox 18 --engine cpu";
    folder.run(&format!("{track} --heatmap whole.npy"));
    folder.run(&format!("{track} --region 10,8,30,20 --heatmap part.npy"));
    for (n, (whole, part)) in read(&folder, "whole.npy")
        .into_iter()
        .zip(read(&folder, "part.npy"))
        .enumerate()
    {
        let is_inside = (16..=34).contains(&(n % SIZE[0])) && (14..=22).contains(&(n / SIZE[0]));
        assert!(
            if is_inside {
                (whole - part).abs() < 1e-3
            } else {
                part.is_nan()
            },
            "pixel {n}"
        );
    }
}
