//! A camera's two exposures of particles in a vortex.

use super::flow::{Flow, FlowKind};
use super::noise::white;
use crate::image::raster::Raster;
use crate::image::scene::KnownMotion;

const PARTICLES_PER_PIXEL: f64 = 0.04;
/// The standard deviation of a particle's spot, and how far from its centre it is drawn, in pixels.
const SPOT: f64 = 0.65;
const SPOT_REACH: isize = 3;
/// Particles move in from so far outside, in pixels.
const MARGIN: f64 = 12.0;

/// In grey levels. The flow is the same for every seed, and the particles differ.
pub fn particles(side: usize, seed: u32) -> [Raster; 2] {
    let (flow, mut random) = (
        Flow::new(FlowKind::Vortex, [side; 2], 1),
        fastrand::Rng::with_seed(seed.into()),
    );
    let (width, mut exposures) = (side as f64 + 2.0 * MARGIN, [(); 2].map(|()| vec![0.0; side * side]));
    let near = |at: f64| {
        let pixels = (-SPOT_REACH..=SPOT_REACH).map(move |offset| (at.round() as isize + offset) as usize);
        pixels.filter(move |&pixel| pixel < side)
    };
    for _ in 0..(PARTICLES_PER_PIXEL * width * width) as usize {
        let start = [(); 2].map(|()| width * random.f64() - MARGIN);
        let (brightness, moved) = (60.0 + 120.0 * random.f64(), flow.at(start));
        let end = [0, 1].map(|axis| start[axis] + moved[axis]);
        for (exposure, [x, y]) in exposures.iter_mut().zip([start, end]) {
            for (row, column) in near(y).flat_map(|row| near(x).map(move |column| (row, column))) {
                let squared = (column as f64 - x).powi(2) + (row as f64 - y).powi(2);
                exposure[row * side + column] += (brightness * (-squared / (2.0 * SPOT * SPOT)).exp()) as f32;
            }
        }
    }
    [0, 1].map(|nth| {
        let with_noise = |x, y| 15.0 + exposures[nth][y * side + x] + 2.5 * white(x, y, 2 * seed + nth as u32);
        Raster::from_fn(side, side, with_noise)
    })
}
