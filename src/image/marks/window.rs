//! A square of a frame with room round it, and its motion into another, found so that marks do not hold it back.

use super::{Pixel, excerpt};
use crate::base::plane::least_squares;
use crate::image::mask::Mask;
use crate::image::raster::Raster;

pub const SIDE: usize = 32;
const REACH: usize = 15;
/// A whole number of vectors, which holds a row of offsets.
const SPAN: usize = 2 * REACH + 2;
/// What is read round a square: the reach, a step between pixels, and the pixel after that.
const RIM: usize = REACH + 2;
const WIDTH: usize = SIDE + 2 * RIM;
/// The search looks at every so many pixels along each axis.
const STRIDE: usize = 3;

pub type Misfits = [[f32; SIDE]; SIDE];

/// A square of one frame, with its rim. It is NaN outside the frame.
pub struct Window([[f32; WIDTH]; WIDTH]);

impl Window {
    #[inline(always)]
    pub fn at(frame: &Raster, corner: Pixel) -> Self {
        let mut window = Self([[0.0; WIDTH]; WIDTH]);
        excerpt::read::<WIDTH>(window.0.as_flattened_mut(), frame, corner.map(|at| at - RIM as isize));
        window
    }

    /// At a place from the square's corner.
    pub fn value(&self, [x, y]: [isize; 2]) -> f32 {
        self.0[RIM.wrapping_add_signed(y)][RIM.wrapping_add_signed(x)]
    }

    /// As many as the square is wide, from a place.
    #[inline(always)]
    pub fn run(&self, [x, y]: [isize; 2]) -> &[f32] {
        &self.0[RIM.wrapping_add_signed(y)][RIM.wrapping_add_signed(x)..][..SIDE]
    }

    pub fn leave_out(&mut self, [x, y]: [isize; 2]) {
        self.0[RIM.wrapping_add_signed(y)][RIM.wrapping_add_signed(x)] = f32::NAN;
    }

    /// `corner` is where the square lies in the mask.
    pub fn leave_out_all(&mut self, mask: &Mask, corner: Pixel) {
        excerpt::leave_out::<WIDTH>(self.0.as_flattened_mut(), mask, corner.map(|at| at - RIM as isize));
    }

    /// Over three pixels along each axis, where there are that many.
    pub fn smoothed(&self) -> Self {
        let mean = |before: f32, own: f32, after: f32| (before + 2.0 * own + after) / 4.0;
        let (mut across, mut both) = (self.0, self.0);
        for (out, row) in across.iter_mut().zip(&self.0) {
            (1..WIDTH - 1).for_each(|x| out[x] = mean(row[x - 1], row[x], row[x + 1]));
        }
        for (out, rows) in both[1..].iter_mut().zip(across.windows(3)) {
            *out = std::array::from_fn(|x| mean(rows[0][x], rows[1][x], rows[2][x]));
        }
        Self(both)
    }

    /// By how much each of the square's pixels exceeds what the other frame has, so far away.
    #[inline(always)]
    pub fn misfits(&self, other: &Self, offset: [f32; 2]) -> Misfits {
        let [left, top] = offset.map(|pixels| (RIM as f32 + pixels.floor()) as usize);
        let ([right, down], mut misfits) = (offset.map(|pixels| pixels - pixels.floor()), [[0.0; SIDE]; SIDE]);
        for (y, misfits) in misfits.iter_mut().enumerate() {
            let [above, below] = [0, 1].map(|next| &other.0[top + y + next][left..][..SIDE + 1]);
            for (x, misfit) in misfits.iter_mut().enumerate() {
                let [above, below] = [above, below].map(|row| row[x] + right * (row[x + 1] - row[x]));
                *misfit = self.0[RIM + y][RIM + x] - (above + down * (below - above));
            }
        }
        misfits
    }

    /// The whole offset at which the other frame differs least. No pixel counts for more than `most`, so marks cannot
    /// outweigh the texture. `None` at the edge of the reach, since the true one may lie beyond it.
    #[inline(always)]
    pub fn best_offset(&self, other: &Self, most: f32) -> Option<[f32; 2]> {
        let mut best = (f32::INFINITY, [0; 2]);
        // From the slowest outwards, so that a good one is soon found and the rest are given up early.
        'rows: for dy in (0..=2 * REACH).map(|nth| {
            if nth % 2 == 0 {
                REACH + nth / 2
            } else {
                REACH - nth.div_ceil(2)
            }
        }) {
            let mut costs = [0.0; SPAN];
            for y in (RIM..RIM + SIDE).step_by(STRIDE) {
                for x in (RIM..RIM + SIDE).step_by(STRIDE) {
                    for (cost, met) in costs.iter_mut().zip(&other.0[y + dy - REACH][x - REACH..][..SPAN]) {
                        let difference = (met - self.0[y][x]).abs();
                        *cost += if difference < most { difference } else { most };
                    }
                }
                if !costs.iter().fold(false, |any, &cost| any | (cost < best.0)) {
                    continue 'rows;
                }
            }
            for (dx, &cost) in costs[..=2 * REACH].iter().enumerate() {
                best = if cost < best.0 { (cost, [dx, dy]) } else { best };
            }
        }
        let is_inside = best.1.iter().all(|nth| (1..2 * REACH).contains(nth));
        is_inside.then_some(best.1.map(|nth| nth as f32 - REACH as f32))
    }

    /// One Gauss-Newton step towards the offset, on the pixels that are off by less than `most`.
    #[inline(always)]
    pub fn improved(&self, other: &Self, offset: [f32; 2], most: f32) -> [f32; 2] {
        let (misfits, mut sums) = (self.misfits(other, offset), [0.0; 5]);
        let is_clear = |x: usize, y: usize| misfits[y][x].abs() < most;
        let every_second = (1..SIDE - 1).flat_map(|y| (1 + y % 2..SIDE - 1).step_by(2).map(move |x| [x, y]));
        // A mark beside a pixel would pass for its slope.
        let has_slope = |&[x, y]: &[usize; 2]| {
            is_clear(x, y) && is_clear(x - 1, y) && is_clear(x + 1, y) && is_clear(x, y - 1) && is_clear(x, y + 1)
        };
        for [x, y] in every_second.filter(has_slope) {
            let across = (self.0[RIM + y][RIM + x + 1] - self.0[RIM + y][RIM + x - 1]) / 2.0;
            let down = (self.0[RIM + y + 1][RIM + x] - self.0[RIM + y - 1][RIM + x]) / 2.0;
            let terms = [
                across * across,
                across * down,
                down * down,
                across * misfits[y][x],
                down * misfits[y][x],
            ];
            sums.iter_mut()
                .zip(terms)
                .for_each(|(sum, term)| *sum += f64::from(term));
        }
        let [xx, xy, yy, x, y] = sums;
        let step = least_squares([xx, xy, yy], [x, y]).map(|part| part as f32);
        [0, 1].map(|axis| {
            offset[axis]
                + if step[axis].is_finite() {
                    step[axis].clamp(-0.5, 0.5)
                } else {
                    0.0
                }
        })
    }
}

/// A quantile of their sizes, unless most are missing.
pub fn size_at(misfits: &Misfits, share: f32) -> Option<f32> {
    let sample = misfits.as_flattened().iter().step_by(5);
    let mut sizes: Vec<f32> = sample
        .clone()
        .map(|misfit| misfit.abs())
        .filter(|size| size.is_finite())
        .collect();
    let place = Some((share * sizes.len() as f32) as usize).filter(|_| 4 * sizes.len() > sample.count())?;
    Some(*sizes.select_nth_unstable_by(place, f32::total_cmp).1)
}
