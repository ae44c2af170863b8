//! Moves a frame by a known flow, to make the frames before and after it.

use super::flow::Flow;
use super::noise::white;
use crate::image::frame::{Frame, Metadata};
use crate::image::raster::{Raster, mirrored};
use crate::image::scene::{KnownMotion, Scene};
use std::sync::Arc;

/// Lagrange interpolation of this many points is far more exact than any tracker, and is not the spline that
/// refinement uses, which would flatter it.
const TAPS: usize = 8;

fn weights(fraction: f32) -> [f32; TAPS] {
    const DENOMINATORS: [f32; TAPS] = [-5040.0, 720.0, -240.0, 144.0, -144.0, 240.0, -720.0, 5040.0];
    let distances: [f32; TAPS] = std::array::from_fn(|tap| fraction + 3.0 - tap as f32);
    std::array::from_fn(|tap| distances[..tap].iter().chain(&distances[tap + 1..]).product::<f32>() / DENOMINATORS[tap])
}

/// The image is mirrored at its edges.
fn sample(image: &Raster, [x, y]: [f64; 2]) -> f32 {
    let places = |position: f64, size: usize| -> [usize; TAPS] {
        let first = position.floor() as isize - 3;
        std::array::from_fn(|tap| mirrored(first + tap as isize, size))
    };
    let (columns, rows) = (places(x, image.width()), places(y, image.height()));
    let (across, down) = (weights((x - x.floor()) as f32), weights((y - y.floor()) as f32));
    let nearest = image.row(rows[3])[columns[3]];
    let along = |row: usize| {
        columns
            .iter()
            .zip(across)
            .map(|(&x, weight)| weight * (image.row(row)[x] - nearest))
            .sum::<f32>()
    };
    nearest
        + rows
            .into_iter()
            .zip(down)
            .map(|(row, weight)| weight * along(row))
            .sum::<f32>()
}

/// The image `time` intervals later, with fresh sensor noise.
pub(super) fn at_time(image: &Raster, flow: &Flow, time: i32, noise: f32, seed: u32) -> Raster {
    let noise_seed = seed.wrapping_mul(3).wrapping_add_signed(time);
    Raster::from_fn(image.width(), image.height(), |x, y| {
        let here = [x as f64, y as f64];
        let mut source = here;
        for _ in 0..40 * time.abs() {
            let (moved, before) = (flow.at(source), source);
            source = [0, 1].map(|axis| here[axis] - f64::from(time) * moved[axis]);
            if (source[0] - before[0]).abs() + (source[1] - before[1]).abs() < 1e-4 {
                break;
            }
        }
        (if time == 0 {
            image.row(y)[x]
        } else {
            sample(image, source)
        }) + noise * white(x, y, noise_seed)
    })
}

/// Three frames of equal interval, the middle one at the metadata's time.
pub(super) fn triplet(name: &str, metadata: &Metadata, truth: Flow, raster_at: impl Fn(i32) -> Raster) -> Scene {
    let frame = |time: i32| {
        let moment = metadata
            .time
            .and_then(|middle| middle.checked_add(jiff::SignedDuration::from_mins(10) * time).ok());
        Arc::new(Frame::in_memory(
            format!("{name} {}", time + 2),
            raster_at(time),
            Metadata {
                time: moment,
                ..metadata.clone()
            },
        ))
    };
    Scene {
        companions: Default::default(),
        notes: Vec::new(),
        has_uneven_names: None,
        frames: [-1, 0, 1].map(frame).into(),
        truth: Some(Arc::new(truth)),
        series: None,
        options: Default::default(),
        arguments: Vec::new(),
    }
}

/// A triplet made from one frame. `noise` is a standard deviation in the frame's units.
pub fn moved_by(frame: &Frame, flow: Flow, noise: f32, seed: u32) -> Scene {
    // With no times the answer stays in pixels, since the motion is not weather.
    let platform = Some(format!(
        "Simulated {} on {}",
        format!("{:?}", flow.kind).to_lowercase(),
        frame.name
    ));
    let metadata = Metadata {
        time: None,
        platform,
        variables: Vec::new(),
        warnings: Vec::new(),
        ..frame.metadata.clone()
    };
    triplet("moved", &metadata, flow, |time| {
        at_time(&frame.raster, &flow, time, noise, seed)
    })
}
