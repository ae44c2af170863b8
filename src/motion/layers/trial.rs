//! One motion that is tried on one box: how well it explains each pixel, and its fit to the pixels that it is given.

use super::Footprint;
use super::patch::{Patch, Shape, Summing};
use crate::search::Direction;
use crate::search::cpu::lanes::{MAX_LANES, load, store};
use pulp::Simd;

/// The correlation that the pixels round one must reach, which is about twice what chance gives.
const LEAST_AGREEMENT: f32 = 0.3;
/// Counts against pixels that have no detail in any frame.
const LEAST_STRENGTH: f32 = 0.15;
/// A step is trusted no further than the detail is smooth.
const LONGEST_STEP_PX: f32 = 0.6;
/// A step is lengthened as the frames differ, but not past what this much likeness calls for.
const LEAST_LIKENESS: f32 = 0.3;
const TINY: f32 = 1e-3;

/// A frame from the place `first` on, as far as the vectors of a box and its rim read, and the distance between its
/// rows. Zeros stand for what lies before or after the frame.
#[inline(always)]
fn rows_from<'a>(footprint: &Footprint, frame: &'a [f32], first: usize, spare: &'a mut Vec<f32>) -> (&'a [f32], usize) {
    let (rows, columns, width) = (footprint.side + 2, footprint.side + MAX_LANES + 2, footprint.width());
    if let Some(values) = frame.get(first..first.wrapping_add((rows - 1) * width + columns)) {
        return (values, width);
    }
    spare.clear();
    for row in (0..rows).map(|y| first.wrapping_add(y * width)) {
        spare.extend((0..columns).map(|x| frame.get(row.wrapping_add(x)).unwrap_or(&0.0)));
    }
    (spare, columns)
}

/// The box in the middle frame's detail, with its slopes.
pub struct Own<'a> {
    footprint: &'a Footprint,
    shape: &'a Shape,
    corner: [usize; 2],
    values: Patch,
    slopes: [Patch; 2],
    squares: f32,
    summing: Summing,
    spare: Vec<f32>,
}

impl<'a> Own<'a> {
    pub fn new(footprint: &'a Footprint, shape: &'a Shape) -> Self {
        Self {
            footprint,
            shape,
            corner: [0; 2],
            values: shape.blank(),
            slopes: [shape.blank(), shape.blank()],
            squares: 0.0,
            summing: Summing::new(shape),
            spare: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn load<S: Simd>(&mut self, simd: S, detail: &[f32], corner: [usize; 2]) {
        let (footprint, shape, half) = (self.footprint, self.shape, simd.splat_f32s(0.5));
        let start = footprint.start(corner);
        self.corner = corner;
        footprint.fetch_ahead(detail, start);
        let (rimmed, width) = rows_from(
            footprint,
            detail,
            start.wrapping_sub(footprint.width() + 1),
            &mut self.spare,
        );
        let [across, down] = &mut self.slopes;
        let (values, across, down) = (self.values.values_mut(), across.values_mut(), down.values_mut());
        let mut squares = simd.splat_f32s(0.0);
        for x in shape.columns::<S>() {
            let inside = shape.lanes_inside(simd, x);
            let (mut above, mut own) = (load::<S>(rimmed, x + 1), load::<S>(rimmed, width + x + 1));
            for y in 0..shape.side {
                let (from, to) = ((y + 1) * width + x, y * shape.pitch + x);
                let (row, below) = (&rimmed[from..][..S::F32_LANES + 2], load::<S>(rimmed, from + width + 1));
                let (value, sideways) = (
                    simd.mul_f32s(own, inside),
                    simd.sub_f32s(load::<S>(row, 2), load::<S>(row, 0)),
                );
                squares = simd.mul_add_e_f32s(value, value, squares);
                store::<S>(values, to, value);
                store::<S>(across, to, simd.mul_f32s(sideways, half));
                store::<S>(down, to, simd.mul_f32s(simd.sub_f32s(below, above), half));
                (above, own) = (own, below);
            }
        }
        self.squares = simd.reduce_sum_f32s(squares);
    }
}

pub struct Trial {
    /// By leg: pixels in its own interval, forward in time.
    pub motions: [[f32; 2]; 2],
    /// The correlation of the whole box, as a mean of the legs.
    pub whole_score: f32,
    /// Of the pixels that it was last fitted to: each leg's correlation, and how sharp their peak is.
    pub scores: [f32; 2],
    pub bends: [f32; 3],
    /// 1 for the pixels that it has been given.
    pub drivers: Patch,
    /// Above zero where it explains the pixels.
    fit: Patch,
    /// By leg, the other frame's detail where the motion leads.
    seen: [Patch; 2],
}

impl Trial {
    pub fn new(shape: &Shape) -> Self {
        Self {
            motions: [[0.0; 2]; 2],
            whole_score: 0.0,
            scores: [0.0; 2],
            bends: [0.0; 3],
            drivers: shape.blank(),
            fit: shape.blank(),
            seen: [shape.blank(), shape.blank()],
        }
    }

    /// Follows the motions into the other frames. Returns whether they stay in them.
    #[inline(always)]
    pub fn look<S: Simd>(&mut self, simd: S, own: &mut Own, others: &[&[f32]]) -> bool {
        let (footprint, shape) = (own.footprint, own.shape);
        self.whole_score = 0.0;
        for (leg, (other, seen)) in others.iter().zip(&mut self.seen).enumerate() {
            let offset = Direction::of(leg, others.len()).turn(self.motions[leg]);
            let Some(between) = footprint.moved(own.corner, offset) else {
                return false;
            };
            footprint.fetch_ahead(other, between.start);
            let (pixels, width) = rows_from(footprint, other, between.start, &mut own.spare);
            let (right, down) = (simd.splat_f32s(between.part[0]), simd.splat_f32s(between.part[1]));
            let values = seen.values_mut();
            for x in shape.columns::<S>() {
                let (inside, mut above) = (shape.lanes_inside(simd, x), along_row(simd, pixels, x, right));
                for y in 0..shape.side {
                    let below = along_row(simd, pixels, (y + 1) * width + x, right);
                    let value = simd.mul_f32s(blend(simd, above, below, down), inside);
                    store::<S>(values, y * shape.pitch + x, value);
                    above = below;
                }
            }
            let [mut shared, mut squares] = [simd.splat_f32s(0.0); 2];
            for (&mine, &seen) in own.values.vectors::<S>().iter().zip(seen.vectors::<S>()) {
                shared = simd.mul_add_e_f32s(mine, seen, shared);
                squares = simd.mul_add_e_f32s(seen, seen, squares);
            }
            let [shared, squares] = totals(simd, [shared, squares]);
            self.whole_score += shared / (own.squares * squares + TINY).sqrt() / others.len() as f32;
        }
        true
    }

    /// Works out how well what was last seen explains each pixel.
    #[inline(always)]
    pub fn judge<S: Simd>(&mut self, simd: S, own: &mut Own, legs: usize) {
        // A pair's one leg counts twice, which changes no sign and no order.
        let seen = self.seen[0].values().iter().zip(self.seen[legs - 1].values());
        let mine = own.values.values().iter().zip(own.shape.inside.values());
        for ((term, (first, last)), (mine, inside)) in own.summing.terms_mut().iter_mut().zip(seen).zip(mine) {
            let strength = mine * mine + 0.5 * (first * first + last * last) + 2.0 * LEAST_STRENGTH * inside;
            *term = mine * (first + last) - LEAST_AGREEMENT * strength;
        }
        own.summing.sum_into(simd, own.shape, &mut self.fit);
    }

    /// One Gauss-Newton step of each leg, on the drivers.
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, own: &Own, legs: usize) {
        let ([xx, xy, yy, own_x, own_y, own_squares], of_legs) = self.sums_of_drivers(simd, own, legs);
        let (xx, yy, own_squares) = (xx + TINY, yy + TINY, own_squares + TINY);
        self.bends = [xx / own_squares, yy / own_squares, xy / own_squares];
        for (leg, &[seen_x, seen_y, shared, squares]) in of_legs[..legs].iter().enumerate() {
            let likeness = shared / own_squares;
            self.scores[leg] = shared / (own_squares * squares + TINY).sqrt();
            let (x, y) = (seen_x - likeness * own_x, seen_y - likeness * own_y);
            let scale =
                -Direction::of(leg, legs).sign() / ((xx * yy - xy * xy).max(TINY) * likeness.max(LEAST_LIKENESS));
            self.motions[leg][0] += (scale * (yy * x - xy * y)).clamp(-LONGEST_STEP_PX, LONGEST_STEP_PX);
            self.motions[leg][1] += (scale * (xx * y - xy * x)).clamp(-LONGEST_STEP_PX, LONGEST_STEP_PX);
        }
    }

    /// Of the products among the box's slopes and values, and of what each leg has seen with those and with itself.
    #[inline(always)]
    fn sums_of_drivers<S: Simd>(&self, simd: S, own: &Own, legs: usize) -> ([f32; 6], [[f32; 4]; 2]) {
        let (drivers, zero) = (self.drivers.vectors::<S>(), simd.splat_f32s(0.0));
        let patches = [
            &own.slopes[0],
            &own.slopes[1],
            &own.values,
            &self.seen[0],
            &self.seen[legs - 1],
        ];
        let [across, down, mine, first, last] = patches.map(|patch| &patch.vectors::<S>()[..drivers.len()]);
        let (mut of_own, mut of_legs) = ([zero; 6], [[zero; 4]; 2]);
        for (nth, &weight) in drivers.iter().enumerate() {
            let (across, down, mine) = (across[nth], down[nth], mine[nth]);
            let (x, y, value) = (
                simd.mul_f32s(weight, across),
                simd.mul_f32s(weight, down),
                simd.mul_f32s(weight, mine),
            );
            let pairs = [(x, across), (x, down), (y, down), (x, mine), (y, mine), (value, mine)];
            for (sum, (one, other)) in of_own.iter_mut().zip(pairs) {
                *sum = simd.mul_add_e_f32s(one, other, *sum);
            }
            for (sums, seen) in of_legs.iter_mut().zip([first[nth], last[nth]]) {
                for (sum, other) in sums.iter_mut().zip([x, y, value, simd.mul_f32s(weight, seen)]) {
                    *sum = simd.mul_add_e_f32s(seen, other, *sum);
                }
            }
        }
        (
            totals(simd, of_own),
            [totals(simd, of_legs[0]), totals(simd, of_legs[1])],
        )
    }

    /// How many drivers there are, and their centre from the box's first pixel.
    #[inline(always)]
    pub fn centre<S: Simd>(&self, simd: S, shape: &Shape) -> (f32, [f32; 2]) {
        let [columns, rows] = &shape.places;
        let places = columns.vectors::<S>().iter().zip(rows.vectors::<S>());
        let [mut count, mut across, mut down] = [simd.splat_f32s(0.0); 3];
        for (&weight, (&x, &y)) in self.drivers.vectors::<S>().iter().zip(places) {
            count = simd.add_f32s(count, weight);
            across = simd.mul_add_e_f32s(weight, x, across);
            down = simd.mul_add_e_f32s(weight, y, down);
        }
        let [count, across, down] = totals(simd, [count, across, down]);
        (count, [across / count, down / count])
    }
}

#[inline(always)]
fn totals<S: Simd, const COUNT: usize>(simd: S, sums: [S::f32s; COUNT]) -> [f32; COUNT] {
    let mut totals = [0.0; COUNT];
    for (total, sum) in totals.iter_mut().zip(sums) {
        *total = simd.reduce_sum_f32s(sum);
    }
    totals
}

#[inline(always)]
fn blend<S: Simd>(simd: S, from: S::f32s, to: S::f32s, share: S::f32s) -> S::f32s {
    simd.mul_add_e_f32s(simd.sub_f32s(to, from), share, from)
}

/// A share of the way from each pixel to the next.
#[inline(always)]
fn along_row<S: Simd>(simd: S, pixels: &[f32], at: usize, share: S::f32s) -> S::f32s {
    let run = &pixels[at..][..S::F32_LANES + 1];
    blend(simd, load::<S>(run, 0), load::<S>(run, 1), share)
}

/// Gives each pixel that has detail to the trial that fits it best, if any does.
#[inline(always)]
pub fn share_out(trials: &mut [Trial], own: &Own) {
    for nth in 0..trials.len() {
        let (before, rest) = trials.split_at_mut(nth);
        let Some((trial, after)) = rest.split_first_mut() else {
            return;
        };
        let (drivers, fits) = (trial.drivers.values_mut(), trial.fit.values());
        for ((driver, &fit), &mine) in drivers.iter_mut().zip(fits).zip(own.values.values()) {
            *driver = if (fit > 0.0) & (mine != 0.0) { 1.0 } else { 0.0 };
        }
        for rival in before.iter().chain(&*after) {
            for ((driver, &fit), &rivals) in drivers.iter_mut().zip(fits).zip(rival.fit.values()) {
                *driver = if fit > rivals { *driver } else { 0.0 };
            }
        }
    }
}
