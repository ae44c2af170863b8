//! What the verified matches give the field: a motion to start from, and how the frames' brightness compares.

use crate::base::statistics::median;
use crate::image::lattice::Lattice;
use crate::image::raster::Raster;

/// Matches, and the pixels each way from their centres, by which brightness is compared.
const COMPARED_SEEDS: usize = 200;
const COMPARED_RADIUS: isize = 8;
const LEAST_COMPARED: usize = 20;
/// A gain or an offset that most matches agree on is the camera's. Growth and decay go both ways.
const AGREEING_SHARE: f64 = 0.9;

#[derive(Debug, Clone, Copy)]
pub struct Seed {
    pub position: [f32; 2],
    /// Pixels in the mean interval.
    pub motion: [f32; 2],
}

pub fn spread(seeds: &[Seed], image: [usize; 2], cell: usize) -> Lattice<f32, 2> {
    let mut sums = Lattice::<f32, 3>::zeros(image.map(|side| side.div_ceil(cell)));
    for Seed { position, motion } in seeds {
        let [x, y] = [0, 1].map(|axis| ((position[axis] + 0.5) as usize / cell).min(sums.size[axis] - 1));
        let sum = &mut sums.cells[y * sums.size[0] + x];
        *sum = [sum[0] + motion[0], sum[1] + motion[1], sum[2] + 1.0];
    }
    sums.filled()
}

/// What brings a frame's values to the middle one's, with a level of 0 and a spread of 1.
#[derive(Debug, Clone, Copy)]
pub struct Exposure {
    pub level: f32,
    pub gain: f32,
}

/// The mean and the standard deviation round a place, unless it is flat or has a gap.
fn brightness(frame: &Raster, [x, y]: [f32; 2]) -> Option<[f64; 2]> {
    let (x, y, near) = (x.round() as isize, y.round() as isize, || {
        -COMPARED_RADIUS..=COMPARED_RADIUS
    });
    let row = |down: isize| near().map(move |right| f64::from(frame.at(x + right, y + down)));
    let pixels: Vec<f64> = near().flat_map(row).collect();
    let mean = pixels.iter().sum::<f64>() / pixels.len() as f64;
    let variance = pixels.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / pixels.len() as f64;
    (variance > 0.0).then(|| [mean, variance.sqrt()])
}

/// Their median if nearly all lie on one side of zero, and otherwise zero.
fn common(changes: &[f64]) -> f64 {
    let middle = median(changes);
    let agreeing = changes.iter().filter(|&&change| change * middle > 0.0).count();
    if agreeing as f64 >= AGREEING_SHARE * changes.len() as f64 {
        middle
    } else {
        0.0
    }
}

impl Exposure {
    /// Of a frame so many mean intervals after the middle one.
    pub fn beside(middle: &Raster, frame: &Raster, time: f32, seeds: &[Seed]) -> Self {
        let own = Self {
            level: middle.level(),
            gain: Some(middle.spread().recip())
                .filter(|gain| gain.is_finite())
                .unwrap_or(1.0),
        };
        let compare = |Seed { position, motion }: &Seed| {
            let moved = [0, 1].map(|axis| position[axis] + time * motion[axis]);
            brightness(middle, *position).zip(brightness(frame, moved))
        };
        let pairs: Vec<_> = seeds
            .iter()
            .step_by((seeds.len() / COMPARED_SEEDS) | 1)
            .filter_map(compare)
            .collect();
        if pairs.len() < LEAST_COMPARED {
            return own;
        }
        let ratio = common(&Vec::from_iter(
            pairs.iter().map(|(ours, theirs)| (theirs[1] / ours[1]).ln()),
        ))
        .exp();
        // The level keeps its place under a gain, so that the offset is small if there is none.
        let expected = |ours: f64| f64::from(own.level) + ratio * (ours - f64::from(own.level));
        let offsets = Vec::from_iter(pairs.iter().map(|(ours, theirs)| theirs[0] - expected(ours[0])));
        let offset = if ratio == 1.0 {
            common(&offsets)
        } else {
            median(&offsets)
        };
        Self {
            level: own.level + offset as f32,
            gain: own.gain / ratio as f32,
        }
    }
}
