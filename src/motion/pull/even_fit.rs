//! A box's shift by Gauss-Newton steps in which no pixel counts for much more than any other.
//!
//! A pixel's weight falls with its slope and with its misfit, each against the box's median: a GM-estimator.

use crate::base::eight::{Eight, LANES};
use crate::base::plane::{least_squares, length};
use crate::base::statistics::{middle_of, ranked_at};
use crate::image::raster::Raster;

/// A large box is thinned to between one and two times so many rows.
const ROWS: usize = 24;
/// Medians are taken over about so many pixels, and not over fewer than the least.
const SAMPLED: usize = 48;
const LEAST_SAMPLED: usize = 12;
/// A pixel that is off by so many median misfits has half its weight.
const HALVING_MISFITS: f32 = 3.0;
const MAX_STEPS: usize = 8;
const LONGEST_STEP_PX: f32 = 1.0;
const SETTLED_PX: f32 = 0.05;

/// Eight pixels of a row. One that has no slope has a NaN for its value.
struct Run {
    first: [isize; 2],
    values: Eight,
    slopes: [Eight; 2],
    weights: Eight,
}

/// The pixels of a box. Values are in each frame's own spreads, since exposures may differ.
pub struct Voters {
    runs: Vec<Run>,
    /// The places among them of a sample of those that have a slope.
    sample: Vec<usize>,
    spread: f32,
}

/// NaN outside the frame.
#[inline(always)]
fn eight_from(frame: &Raster, [x, y]: [isize; 2]) -> Eight {
    match frame.holds([x, y], [x + LANES as isize - 1, y]) {
        true => Eight::load(frame.row(y as usize), x as usize),
        false => Eight(std::array::from_fn(|lane| frame.at(x + lane as isize, y))),
    }
}

impl Run {
    /// Only so many of its pixels, at most, are in the box.
    #[inline(always)]
    fn at(frame: &Raster, first @ [x, y]: [isize; 2], count: usize) -> Self {
        let scale = frame.spread().recip();
        let across = (eight_from(frame, [x + 1, y]) - eight_from(frame, [x - 1, y])) * Eight::all(scale / 2.0);
        let down = (eight_from(frame, [x, y + 1]) - eight_from(frame, [x, y - 1])) * Eight::all(scale / 2.0);
        let in_box = Eight::of_bits(u8::MAX >> LANES.saturating_sub(count));
        let steepness = (across * across + down * down).only(in_box);
        let if_sloping = |value: f32, steepness: f32| if steepness > 0.0 { scale * value } else { f32::NAN };
        Self {
            first,
            values: eight_from(frame, first).with(steepness, if_sloping),
            slopes: [across.only(steepness), down.only(steepness)],
            weights: Eight::ZERO,
        }
    }

    #[inline(always)]
    fn steepness(&self) -> Eight {
        self.slopes[0] * self.slopes[0] + self.slopes[1] * self.slopes[1]
    }
}

impl Voters {
    /// `None` if too few have a slope.
    #[inline(always)]
    pub fn of(frame: &Raster, [left, top]: [usize; 2], side: usize) -> Option<Self> {
        let mut runs = Vec::with_capacity(2 * ROWS * side.div_ceil(LANES));
        for y in (top..top + side).step_by((side / ROWS).max(1)) {
            for x in (left..left + side).step_by(LANES) {
                runs.push(Run::at(frame, [x as isize, y as isize], left + side - x));
            }
        }
        let has_slope = |place: &usize| !runs[place / LANES].values.0[place % LANES].is_nan();
        let sampled = |stride: usize| Vec::from_iter((0..runs.len() * LANES).step_by(stride).filter(has_slope));
        // Most of a box of showers is dry.
        let sample = Some(sampled((runs.len() * LANES / SAMPLED) | 1)).filter(|sample| 2 * sample.len() >= SAMPLED);
        let sample = sample.unwrap_or_else(|| sampled(1));
        let steepness = sample
            .iter()
            .map(|place| runs[place / LANES].steepness().0[place % LANES]);
        let usual = median(steepness)?;
        for run in &mut runs {
            run.weights = Eight::all(usual).with(run.steepness(), |usual, own| usual / (usual + own));
        }
        Some(Self {
            runs,
            sample,
            spread: frame.spread(),
        })
    }

    /// The offset of the box in another frame, from a start near it. `None` if too little holds it.
    #[inline(always)]
    pub fn fit(&self, other: &Raster, mut offset: [f32; 2]) -> Option<[f32; 2]> {
        for _ in 0..MAX_STEPS {
            let step = self.step(&self.misfits(other, other.spread(), offset))?;
            let share = (LONGEST_STEP_PX / length(step)).min(1.0);
            offset = [0, 1].map(|axis| offset[axis] + share * step[axis]);
            if length(step) < SETTLED_PX {
                break;
            }
        }
        Some(offset)
    }

    /// The correlation of their slopes with another frame's at the nearest whole offset: of all of them, or of the gentler half.
    #[inline(always)]
    pub fn agreement(&self, other: &Raster, offset: [f32; 2], only_gentle: bool) -> f32 {
        let [across, down] = offset.map(|pixels| pixels.round() as isize);
        let least_weight = Eight::all(if only_gentle { 0.5f32.next_down() } else { 0.0 });
        let mut sums = [Eight::ZERO; 3];
        for run in &self.runs {
            let met = Run::at(other, [run.first[0] + across, run.first[1] + down], LANES);
            let counted = (run.weights - least_weight).only(run.steepness()).only(met.steepness());
            let products = run.slopes[0] * met.slopes[0] + run.slopes[1] * met.slopes[1];
            for (sum, terms) in sums.iter_mut().zip([products, run.steepness(), met.steepness()]) {
                *sum += terms.only(counted);
            }
        }
        let [both, own, met] = sums.map(Eight::sum);
        if own * met > 0.0 {
            both / (own * met).sqrt()
        } else {
            0.0
        }
    }

    /// The size that a share of their misfits are under, at one exposure: a large clock changes a frame's spread.
    pub fn misfit_at(&self, other: &Raster, offset: [f32; 2], share: f32) -> Option<f32> {
        let misfits = self
            .misfits(other, self.spread, offset)
            .into_iter()
            .flat_map(|misfits| misfits.0);
        ranked_at(misfits.filter(|misfit| !misfit.is_nan()).map(f32::abs).collect(), share)
    }

    /// NaN where either frame has no value.
    #[inline(always)]
    fn misfits(&self, other: &Raster, spread: f32, offset: [f32; 2]) -> Vec<Eight> {
        let [across, down] = offset.map(|pixels| pixels.floor() as isize);
        let [right, lower] = offset.map(|pixels| Eight::all(pixels - pixels.floor()));
        let (scale, mut misfits) = (Eight::all(spread.recip()), Vec::with_capacity(self.runs.len()));
        for run in &self.runs {
            let (x, y) = (run.first[0] + across, run.first[1] + down);
            let (above, below) = (eight_from(other, [x, y]), eight_from(other, [x, y + 1]));
            let above = above + right * (eight_from(other, [x + 1, y]) - above);
            let below = below + right * (eight_from(other, [x + 1, y + 1]) - below);
            misfits.push(run.values - scale * (above + lower * (below - above)));
        }
        misfits
    }

    /// It allows for a change of brightness between the frames.
    #[inline(always)]
    fn step(&self, misfits: &[Eight]) -> Option<[f32; 2]> {
        let sampled = self.sample.iter().map(|place| misfits[place / LANES].0[place % LANES]);
        let level = median(sampled.clone())?;
        let halving = (HALVING_MISFITS * median(sampled.map(|misfit| (misfit - level).abs()))?).max(f32::EPSILON);
        // Of the products of 1 and the two slopes with those and the misfit.
        let mut sums = [[Eight::ZERO; 4]; 3];
        for (run, &misfit) in self.runs.iter().zip(misfits) {
            let off = misfit - Eight::all(level);
            let weights = (run.weights).with(off, |weight, off| weight / (1.0 + (off / halving).powi(2)));
            let terms = [Eight::all(1.0), run.slopes[0], run.slopes[1], off.only(weights)];
            for first in 0..3 {
                for second in first..4 {
                    sums[first][second] += weights.only(weights) * terms[first] * terms[second];
                }
            }
        }
        let sums = sums.map(|row| row.map(|sum| f64::from(sum.sum())));
        let centred = |a: usize, b: usize| sums[a][b] - sums[0][a] * sums[0][b] / sums[0][0];
        let [xx, xy, yy, x, y] = [(1, 1), (1, 2), (2, 2), (1, 3), (2, 3)].map(|(a, b)| centred(a, b));
        let step = least_squares([xx, xy, yy], [x, y]).map(|pixels| pixels as f32);
        (xx * yy > xy * xy && length(step).is_finite()).then_some(step)
    }
}

/// Of those that are not NaN, if they are enough.
fn median(values: impl ExactSizeIterator<Item = f32>) -> Option<f32> {
    let mut present = Vec::with_capacity(values.len());
    present.extend(values.filter(|value| !value.is_nan()));
    (present.len() >= LEAST_SAMPLED).then(|| middle_of(present))?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bold_line_that_stays_does_not_hold_the_fit_back() {
        let frame = |[across, down]: [f32; 2], exposure: f32| {
            Raster::from_fn(96, 96, |column, row| {
                let (x, y) = (column as f32 - across, row as f32 - down);
                let cloud = (x / 3.0 + (y / 7.0).sin()).sin() + (y / 2.5 - (x / 9.0).cos()).cos();
                exposure * (cloud + 30.0 * f32::from(column == 41 && (30..60).contains(&row)))
            })
        };
        for (side, exposure) in [(24, 1.0), (21, 2.0), (50, 0.5)] {
            let voters = Voters::of(&frame([0.0; 2], 1.0), [30, 30], side).unwrap();
            let [across, down] = voters.fit(&frame([1.7, -0.9], exposure), [0.0, -0.5]).unwrap();
            assert!(length([across - 1.7, down + 0.9]) < 0.15, "{side}: {across}, {down}");
        }
        assert!(Voters::of(&Raster::from_fn(96, 96, |x, _| f32::from(x > 90)), [30, 30], 24).is_none());
    }
}
