//! Boxes that hold nothing but straight edges or stripes.
//!
//! Unless a hard edge follows the pixels, it is drawn as stairs. Those match as corners do, but run along it as it moves.
//! They are told from real corners by the box's values depending only on the distance across the edge.

use super::raster::Raster;
use crate::base::statistics::middle_of;
use rayon::prelude::*;

/// An edge may only graze a box, and show its direction beyond it.
const MARGIN_PX: usize = 5;
/// The squared Laplacian against the squared slopes, which favours no direction. A hard step gives 2, and one blurred by 0.7 px gives 0.8 and keeps its stairs.
const LEAST_HARDNESS: f32 = 0.6;
/// The slopes of the stairs themselves would turn the direction.
const SMOOTHING: [f32; 5] = [1.0, 4.0, 6.0, 4.0, 1.0];
/// The smoothed slopes along an edge have under this share of the energy of those across it.
const MOST_ALONG: f32 = 0.15;
/// The direction is tried in steps of so many radians, so many to each side of that of the slopes.
const TURN: f32 = 0.004;
const MOST_TURNS: usize = 4;
/// Of the variance, what may be out of order without noise, since the direction is not exact.
const DISORDER_SHARE: f32 = 0.015;
/// Noise puts 0.8 of its variance out of order.
const NOISE_TIMES: f32 = 1.2;
/// Under more noise than this share of the variance, any texture could be that of edges.
const MOST_NOISE_SHARE: f32 = 0.15;
/// The median size of white noise's second difference along both axes, in its standard deviations.
const NOISE_GAIN: f32 = 6.0 * 0.6745;
/// Pixels farther than this from a mark may have this share of the variance of them all, if its fringe rules the box.
const FRINGE_PX: usize = 2;
const MOST_CLEAR_SHARE: f32 = 0.4;

/// A square of a frame, row by row, about its own mean.
struct Square {
    side: usize,
    values: Vec<f32>,
}

/// `misfit` is the share of the box's variance that its match does not explain. Fine texture that moves is no noise.
/// If marks were left out of the frame, those may be parts of the edges, which the `whole` frame still shows.
pub fn holds_only_edges(frame: &Raster, whole: Option<&Raster>, corner: [usize; 2], side: usize, misfit: f32) -> bool {
    let square = Square::round(frame, corner, side, MARGIN_PX);
    let with_marks = whole.filter(|_| square.values.iter().any(|value| value.is_nan()));
    let with_marks = with_marks.map(|whole| Square::round(whole, corner, side, MARGIN_PX));
    match with_marks.and_then(|whole| Some((whole.across_hard_edges()?, whole))) {
        Some((across, whole)) => {
            square.is_in_order(across, misfit) || (square.is_mostly_fringe() && whole.is_in_order(across, misfit))
        }
        None => (square.across_hard_edges()).is_some_and(|across| square.is_in_order(across, misfit)),
    }
}

/// Of a box's slopes: 0 if they all share a direction, and 1 if they favour none.
pub fn roundness(frame: &Raster, corner: [usize; 2], side: usize) -> f32 {
    let (_, roundness) = Square::round(frame, corner, side, 1).grain();
    roundness
}

/// Of those that are not missing.
fn mean_of(values: impl Iterator<Item = f32>) -> f32 {
    let present = values.filter(|value| !value.is_nan());
    let (sum, count) = present.fold((0.0, 0.0), |(sum, count), value| (sum + f64::from(value), count + 1.0));
    (sum / count) as f32
}

impl Square {
    fn round(frame: &Raster, corner: [usize; 2], box_side: usize, margin: usize) -> Self {
        let ([left, top], side) = (corner.map(|at| at as isize - margin as isize), box_side + 2 * margin);
        let row = |y: isize| (left..left + side as isize).map(move |x| frame.at(x, y));
        let mut values = Vec::from_iter((top..top + side as isize).flat_map(row));
        let mean = mean_of(values.iter().copied());
        values.iter_mut().for_each(|value| *value -= mean);
        Self { side, values }
    }

    /// Without a pixel at each end of its rows and columns.
    fn inner(&self) -> impl Iterator<Item = usize> {
        (1..self.side - 1).flat_map(|row| row * self.side + 1..(row + 1) * self.side - 1)
    }

    fn bend(&self, at: usize, stride: usize) -> f32 {
        self.values[at - stride] + self.values[at + stride] - 2.0 * self.values[at]
    }

    fn is_hard(&self) -> bool {
        let step = |at: usize, stride: usize| self.values[at + stride] - self.values[at];
        let steps = self.inner().map(|at| step(at, 1).powi(2) + step(at, self.side).powi(2));
        let bends = (self.inner()).map(|at| (self.bend(at, 1) + self.bend(at, self.side)).powi(2));
        mean_of(bends) > LEAST_HARDNESS * mean_of(steps)
    }

    fn noise_variance(&self) -> f32 {
        let twice_bent =
            |at: usize| self.bend(at - self.side, 1) + self.bend(at + self.side, 1) - 2.0 * self.bend(at, 1);
        let sizes = self
            .inner()
            .map(|at| twice_bent(at).abs())
            .filter(|size| !size.is_nan());
        middle_of(sizes.collect()).map_or(0.0, |size| (size / NOISE_GAIN).powi(2))
    }

    /// Smoothed along its rows, cut down to where that is whole, and turned so that they are its columns.
    fn smoothed(&self) -> Self {
        let side = self.side + 1 - SMOOTHING.len();
        let value = |nth: usize| {
            let run = &self.values[(nth % side + SMOOTHING.len() / 2) * self.side + nth / side..];
            SMOOTHING.iter().zip(run).map(|(weight, value)| weight * value).sum()
        };
        let values = (0..side * side).map(value).collect();
        Self { side, values }
    }

    /// Along its rows and its columns. With Simpson's weights across them, no direction is favoured.
    fn slopes(&self, at: usize) -> [f32; 2] {
        let slope = |along: usize, across: usize| {
            let step = |at: usize| self.values[at + along] - self.values[at - along];
            step(at - across) + 4.0 * step(at) + step(at + across)
        };
        [slope(1, self.side), slope(self.side, 1)]
    }

    /// A direction, in radians. `None` unless its slopes are hard, and share one.
    fn across_hard_edges(&self) -> Option<f32> {
        self.is_hard().then_some(())?;
        let (direction, roundness) = self.smoothed().smoothed().grain();
        (roundness < MOST_ALONG).then_some(direction)
    }

    /// The direction of its slopes, in radians, and the energy of those at right angles to it as a share of theirs.
    fn grain(&self) -> (f32, f32) {
        let slopes = Vec::from_iter(self.inner().map(|at| self.slopes(at)));
        let mean = |of: fn(&[f32; 2]) -> f32| mean_of(slopes.iter().map(of));
        let (upright, diagonal) = (mean(|[x, y]| x * x - y * y), mean(|[x, y]| 2.0 * x * y));
        let (energy, excess) = (mean(|[x, y]| x * x + y * y), upright.hypot(diagonal));
        (diagonal.atan2(upright) / 2.0, (energy - excess) / (energy + excess))
    }

    /// Whether its values depend only on the distance along about that direction, apart from noise.
    fn is_in_order(&self, direction: f32, misfit: f32) -> bool {
        let variance = self.variance();
        let disorder = |nth: usize| {
            let turn = nth.div_ceil(2) as f32 * if nth.is_multiple_of(2) { TURN } else { -TURN };
            self.disorder_along(direction + turn) / variance
        };
        let noise_share = (self.noise_variance() / variance).min(misfit).min(MOST_NOISE_SHARE);
        let fits = |nth: usize| disorder(nth) <= DISORDER_SHARE + NOISE_TIMES * noise_share;
        // A box of cloud fails at every turn, and a moved slider waits for it.
        (0..=2 * MOST_TURNS).into_par_iter().any(fits)
    }

    fn variance(&self) -> f32 {
        mean_of(self.values.iter().map(|value| value * value))
    }

    /// Whether its contrast comes from pixels beside those that were left out, which are what is left of a mark.
    fn is_mostly_fringe(&self) -> bool {
        let near = |at: usize| at.saturating_sub(FRINGE_PX)..self.side.min(at + FRINGE_PX + 1);
        let is_clear = |&nth: &usize| {
            let has_gap = |row: usize| {
                self.values[row * self.side..][near(nth % self.side)]
                    .iter()
                    .any(|value| value.is_nan())
            };
            !near(nth / self.side).any(has_gap)
        };
        let clear = Vec::from_iter((0..self.values.len()).filter(is_clear).map(|nth| self.values[nth]));
        let mean = mean_of(clear.iter().copied());
        mean_of(clear.iter().map(|value| (value - mean).powi(2))) < MOST_CLEAR_SHARE * self.variance()
    }

    /// With the pixels ranked along a direction, the mean square by which each lies outside those before and after it.
    fn disorder_along(&self, direction: f32) -> f32 {
        let (sine, cosine) = direction.sin_cos();
        let distance = |at: usize| (at % self.side) as f32 * cosine + (at / self.side) as f32 * sine;
        let present = self.values.iter().enumerate().filter(|(_, value)| !value.is_nan());
        let mut ranked = Vec::from_iter(present.map(|(at, &value)| (distance(at), value)));
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let outside = |run: &[(f32, f32)]| {
            let [before, own, after] = [0, run.len() / 2, run.len() - 1].map(|nth| run[nth].1);
            (own - before.max(after)).max(before.min(after) - own).max(0.0).powi(2)
        };
        // Near an axis the next in rank is the next in its row, which any smooth texture has in order.
        let ranks_apart = [1, self.side / 8, self.side / 3];
        let disorders = ranks_apart.map(|apart| mean_of(ranked.windows(2 * apart + 1).map(outside)));
        disorders.into_iter().fold(f32::NAN, f32::max)
    }
}
