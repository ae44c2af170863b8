//! A box's shift by Gauss-Newton steps in which no pixel counts for much more than any other.
//!
//! A pixel's weight falls with its slope and with its misfit, each against the box's median: a GM-estimator.

use crate::base::plane::length;
use crate::base::statistics::middle_of;
use crate::image::raster::Raster;

/// A box is thinned to between one and two times so many pixels a side.
const VOTERS_A_SIDE: usize = 24;
/// Medians are taken over about so many pixels.
const SAMPLED: usize = 64;
const LEAST_VOTERS: usize = 24;
/// A pixel that is off by so many median misfits has half its weight.
const HALVING_MISFITS: f32 = 3.0;
const MAX_STEPS: usize = 8;
const LONGEST_STEP_PX: f32 = 1.0;
const SETTLED_PX: f32 = 0.04;

struct Voter {
    place: [isize; 2],
    value: f32,
    slope: [f32; 2],
    weight: f32,
}

/// The pixels of a box that have a slope. Values are in each frame's own spreads, since exposures may differ.
pub struct Voters(Vec<Voter>);

impl Voters {
    /// `None` if there are too few.
    pub fn of(frame: &Raster, corner: [usize; 2], side: usize) -> Option<Self> {
        let stride = (side / VOTERS_A_SIDE).max(1);
        let along = |axis: usize| (corner[axis] as isize..(corner[axis] + side) as isize).step_by(stride);
        let scale = frame.spread().recip();
        let mut all = Vec::with_capacity(side.div_ceil(stride).pow(2));
        for y in along(1) {
            for x in along(0) {
                let value = scale * frame.at(x, y);
                let rises = [
                    frame.at(x + 1, y) - frame.at(x - 1, y),
                    frame.at(x, y + 1) - frame.at(x, y - 1),
                ];
                let slope = rises.map(|rise| scale * rise / 2.0);
                if (value + slope[0] + slope[1]).is_finite() && slope != [0.0; 2] {
                    all.push(Voter {
                        place: [x, y],
                        value,
                        slope,
                        weight: 0.0,
                    });
                }
            }
        }
        let steepness = |voter: &Voter| voter.slope[0].powi(2) + voter.slope[1].powi(2);
        let usual = sampled_middle(all.iter().map(steepness))?;
        for voter in &mut all {
            voter.weight = usual / (usual + steepness(voter));
        }
        Some(Self(all))
    }

    /// The offset of the box in another frame, from a start near it. `None` if too little holds it.
    pub fn fit(&self, other: &Raster, mut offset: [f32; 2]) -> Option<[f32; 2]> {
        for _ in 0..MAX_STEPS {
            let step = self.step(&self.misfits(other, offset))?;
            let share = (LONGEST_STEP_PX / length(step)).min(1.0);
            offset = [0, 1].map(|axis| offset[axis] + share * step[axis]);
            if length(step) < SETTLED_PX {
                break;
            }
        }
        Some(offset)
    }

    /// NaN where the other frame has no value.
    fn misfits(&self, other: &Raster, offset: [f32; 2]) -> Vec<f32> {
        let [across, down] = offset.map(|pixels| pixels.floor() as isize);
        let [right, lower] = offset.map(|pixels| pixels - pixels.floor());
        let scale = other.spread().recip();
        let misfit = |voter: &Voter| {
            let (x, y) = (voter.place[0] + across, voter.place[1] + down);
            let [above, below] = [y, y + 1].map(|y| other.at(x, y) + right * (other.at(x + 1, y) - other.at(x, y)));
            voter.value - scale * (above + lower * (below - above))
        };
        self.0.iter().map(misfit).collect()
    }

    /// It allows for a change of brightness between the frames.
    fn step(&self, misfits: &[f32]) -> Option<[f32; 2]> {
        let level = sampled_middle(misfits.iter().copied())?;
        let usual = sampled_middle(misfits.iter().map(|misfit| (misfit - level).abs()))?;
        let halving = (HALVING_MISFITS * usual).max(f32::EPSILON);
        // Of the products of 1 and the two slopes with those and the misfit.
        let mut sums = [[0.0f32; 4]; 3];
        for (voter, misfit) in self.0.iter().zip(misfits).filter(|(_, misfit)| !misfit.is_nan()) {
            let terms = [1.0, voter.slope[0], voter.slope[1], misfit - level];
            let weight = voter.weight / (1.0 + (terms[3] / halving).powi(2));
            for (row, factor) in sums.iter_mut().zip(terms) {
                *row = std::array::from_fn(|nth| row[nth] + weight * factor * terms[nth]);
            }
        }
        let centred = |a: usize, b: usize| f64::from(sums[a][b] - sums[0][a] * sums[0][b] / sums[0][0]);
        let (xx, xy, yy, x, y) = (
            centred(1, 1),
            centred(1, 2),
            centred(2, 2),
            centred(1, 3),
            centred(2, 3),
        );
        let determinant = xx * yy - xy * xy;
        let step = [yy * x - xy * y, xx * y - xy * x].map(|part| (part / determinant) as f32);
        (determinant > 0.0 && length(step).is_finite()).then_some(step)
    }
}

/// `None` if they stand for too few pixels.
fn sampled_middle(values: impl ExactSizeIterator<Item = f32>) -> Option<f32> {
    let stride = (values.len() / SAMPLED) | 1;
    let sample: Vec<f32> = values.step_by(stride).filter(|value| !value.is_nan()).collect();
    (stride * sample.len() >= LEAST_VOTERS).then(|| middle_of(sample))?
}
