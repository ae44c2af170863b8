//! The search of one block of targets by transforms down the columns.
//!
//! Columns are correlated as products of their spectra, which are summed along the box directly with a lane for each dx.
//! So a score costs a few times the box's side, and not its area, whatever the step.

use super::block::Found;
use super::cut::Piece;
use super::doubling::{self, Doubling};
use super::fourier::{Fourier, Length, Point, turned};
use super::lanes::{LANE_NUMBERS, MAX_LANES, Plane, STRIDE, load, magnitude, store};
use super::peaks::Surface;
use super::windows::{Moments, inverse_norms};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::image::conditioning::{Conditioning, MISSING};
use crate::search::rounding::{self, MAX_DOUBT, TRANSFORM_PIXEL_ERROR, TRANSFORM_SUM_ERROR, UNSCORED};
use crate::search::{Block, Match, Search, SearchSpec, Texture};
use pulp::Simd;

/// Vectors of dx that are summed together, which gives enough separate sums to hide a multiply-add's latency.
const TOGETHER: usize = 2;
/// Columns of the target between two looks at how large the sums have grown.
const COLUMNS_A_LOOK: usize = 12;
/// In multiply-adds: of a complex product, and for each searched pixel of one merge and of the rest of its norm.
const PRODUCT_COST: f64 = 5.0;
const MERGE_COST: f64 = 8.0;
const NORM_COST: f64 = 60.0;

/// Of one offset of one target, as a cut's is.
pub fn cost(spec: &SearchSpec, legs: usize) -> f64 {
    let (length, padded) = (Length::holding(spec.searched_side()), |count: usize| {
        count.next_multiple_of(MAX_LANES) as f64
    });
    let products = PRODUCT_COST * (length.points * spec.target_box) as f64 * padded(spec.span());
    let columns = padded(spec.span()) + spec.step as f64 + padded(spec.target_box) / legs as f64;
    let norms = spec.step.pow(2) as f64 * (2.0 * MERGE_COST * doubling::merges(spec.target_box) as f64 + NORM_COST);
    (products + columns * length.cost() + norms) / padded(spec.span()).powi(2)
}

/// Memory that a thread keeps from block to block.
#[derive(Default)]
pub struct Scratch {
    middle: Plane,
    legs: [Searched; 2],
    moments: [Moments; 1],
    doubling: Doubling,
    /// The target less its mean, and then its spectra: a row of real parts and one of imaginary for each frequency.
    wanted: Plane,
    surface: Surface,
}

#[derive(Default)]
struct Searched {
    pixels: Plane,
    inverse_norms: Plane,
    /// The spectra of the columns that the current row of targets searches, and each one's largest pixel.
    strip: Plane,
    largest: Plane,
}

pub struct SpectraSearch<'a> {
    pub search: &'a Search<'a>,
    pub fourier: &'a Fourier,
    pub block: Block,
    pub scratch: &'a mut Scratch,
    pub progress: &'a Progress,
}

/// Room for transforms: the points of each vector of dx, and a spare.
struct Lines<S: Simd> {
    sums: Vec<Vec<Point<S>>>,
    spare: Vec<Point<S>>,
}

/// A target's mean and centred sum of squares, and where it starts in the block.
#[derive(Clone, Copy)]
struct Target {
    corner: [usize; 2],
    mean: f32,
    squares: f32,
}

impl pulp::WithSimd for SpectraSearch<'_> {
    type Output = Result<Found>;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> Result<Found> {
        let (spec, legs, count) = (self.search.spec, self.search.others.len(), self.block.count());
        let line = vec![[simd.splat_f32s(0.0); 2]; self.fourier.twists.len()];
        let mut lines = Lines {
            sums: vec![line.clone(); spec.span().div_ceil(S::F32_LANES)],
            spare: line,
        };
        let mut found = Found {
            textures: Vec::with_capacity(count),
            legs: vec![(None, false); legs * count],
        };
        self.measure_frames(simd);
        let conditioning = Conditioning::of(self.search.middle);
        for row in 0..self.block.rows {
            self.progress.check()?;
            for leg in 0..legs {
                self.transform_strip(simd, leg, row * spec.step, &mut lines);
            }
            for column in 0..self.block.columns {
                let target = self.centre(simd, [column * spec.step, row * spec.step]);
                let texture = rounding::texture(&conditioning, [target.mean, target.squares], spec.area());
                if matches!(texture, Texture::Contrast(_)) {
                    self.transform_target(simd, &mut lines);
                    for leg in 0..legs {
                        let largest_sum = self.correlate(simd, leg, target.corner[0], &mut lines);
                        found.legs[leg * count + found.textures.len()] =
                            self.score(simd, leg, target, largest_sum, &lines);
                    }
                }
                found.textures.push(texture);
            }
        }
        Ok(found)
    }
}

/// Transforms a vector of columns, of which so many rows count, into the first of the lines. Returns their largest pixels.
/// A missing pixel would spoil its whole column. The candidates that hold it have no norm, and so no score.
#[inline(always)]
fn transform_columns<S: Simd>(
    simd: S,
    fourier: &Fourier,
    (pixels, rows): (&[f32], usize),
    lines: &mut Lines<S>,
) -> S::f32s {
    let (zero, points) = (simd.splat_f32s(0.0), fourier.twists.len());
    let mut largest = zero;
    for (n, (point, &twist)) in lines.sums[0].iter_mut().zip(&fourier.twists).enumerate() {
        let mut parts = [zero; 2];
        for (part, row) in parts.iter_mut().zip([n, n + points]) {
            if row < rows {
                let stored = load::<S>(pixels, row * STRIDE);
                *part = simd.select_f32s(simd.greater_than_f32s(simd.splat_f32s(MISSING), stored), stored, zero);
                largest = simd.max_f32s(largest, magnitude(simd, *part));
            }
        }
        *point = turned(simd, parts, twist);
    }
    fourier.transform(simd, &mut lines.sums[0], &mut lines.spare);
    largest
}

#[inline(always)]
fn store_spectra<S: Simd>(lines: &Lines<S>, spectra: &mut Plane, x: usize) {
    for (row, &part) in lines.sums[0].as_flattened().iter().enumerate() {
        store::<S>(&mut spectra.values, row * STRIDE + x, part);
    }
}

impl SpectraSearch<'_> {
    /// Pixels from the block's first target to `beyond` past its last.
    fn extent(&self, beyond: usize) -> [usize; 2] {
        [self.block.columns, self.block.rows].map(|targets| (targets - 1) * self.search.spec.step + beyond)
    }

    #[inline(always)]
    fn measure_frames<S: Simd>(&mut self, simd: S) {
        let (search, spec, rows) = (self.search, self.search.spec, 2 * self.fourier.twists.len());
        let start = search
            .grid
            .start(search.grid.target_in(&self.block, 0))
            .map(|at| at as isize);
        let [own, searched, positions] =
            [spec.target_box, spec.searched_side(), spec.span()].map(|side| self.extent(side));
        let Scratch {
            middle,
            legs,
            moments,
            doubling,
            wanted,
            surface,
        } = self.scratch;
        middle.copy_from(search.middle, start, own);
        wanted.make_room(rows);
        surface.reshape(spec.span());
        let whole = Piece {
            shape: 0,
            lattice: [0, 0],
            area: spec.area(),
        };
        for ((leg, frame), centre) in legs.iter_mut().zip(&search.others).zip(search.centres) {
            let corner = [0, 1].map(|axis| start[axis] + centre[axis] - spec.reach() as isize);
            leg.pixels
                .copy_from(frame, corner, [searched[0] + 2 * MAX_LANES, searched[1]]);
            leg.strip.make_room(rows);
            leg.largest.make_room(0);
            doubling.measure(simd, &leg.pixels, spec.target_box, positions, &mut moments[0]);
            let level = Conditioning::of(frame).scaled_level();
            inverse_norms(simd, (moments, &[whole], 0), level, positions, &mut leg.inverse_norms);
        }
    }

    #[inline(always)]
    fn transform_strip<S: Simd>(&mut self, simd: S, leg: usize, top: usize, lines: &mut Lines<S>) {
        let side = self.search.spec.searched_side();
        // Idle lanes read on past the last offset, and must not meet what another block left.
        for x in (0..self.extent(side + MAX_LANES)[0]).step_by(S::F32_LANES) {
            let leg = &mut self.scratch.legs[leg];
            let largest = transform_columns(simd, self.fourier, (leg.pixels.from([x, top]), side), lines);
            store::<S>(&mut leg.largest.values, x, largest);
            store_spectra(lines, &mut leg.strip, x);
        }
    }

    /// Whatever the mean is off by is multiplied by the searched frame's level, so a rough one is taken away first.
    #[inline(always)]
    fn centre<S: Simd>(&mut self, simd: S, corner: [usize; 2]) -> Target {
        let (side, zero) = (self.search.spec.target_box, simd.splat_f32s(0.0));
        let (pixels, wanted) = (self.scratch.middle.from(corner), &mut self.scratch.wanted.values);
        let (mut rough, mut rest, mut squares) = (pixels[0], 0.0, 0.0);
        for pass in 0..3 {
            let (mut sums, mut all_squares) = (zero, zero);
            for x in (0..side).step_by(S::F32_LANES) {
                let inside = simd.greater_than_f32s(simd.splat_f32s((side - x) as f32), load::<S>(&LANE_NUMBERS, 0));
                let (mut column, mut column_squares) = (zero, zero);
                for at in (x..side * STRIDE).step_by(STRIDE) {
                    let nearly = simd.sub_f32s(load::<S>(pixels, at), simd.splat_f32s(rough));
                    let value = simd.select_f32s(inside, simd.sub_f32s(nearly, simd.splat_f32s(rest)), zero);
                    store::<S>(wanted, at, value);
                    (column, column_squares) = (
                        simd.add_f32s(column, value),
                        simd.mul_add_e_f32s(value, value, column_squares),
                    );
                }
                (sums, all_squares) = (simd.add_f32s(sums, column), simd.add_f32s(all_squares, column_squares));
            }
            match pass {
                0 => rough += simd.reduce_sum_f32s(sums) / (side * side) as f32,
                1 => rest = simd.reduce_sum_f32s(sums) / (side * side) as f32,
                _ => squares = simd.reduce_sum_f32s(all_squares),
            }
        }
        Target {
            corner,
            mean: rough + rest,
            squares,
        }
    }

    #[inline(always)]
    fn transform_target<S: Simd>(&mut self, simd: S, lines: &mut Lines<S>) {
        let (side, wanted) = (self.search.spec.target_box, &mut self.scratch.wanted);
        for x in (0..side).step_by(S::F32_LANES) {
            transform_columns(simd, self.fourier, (wanted.from([x, 0]), side), lines);
            store_spectra(lines, wanted, x);
        }
    }

    /// Leaves the products in the lines, still to be twisted. Returns the largest that a sum was seen to be.
    #[inline(always)]
    fn correlate<S: Simd>(&self, simd: S, leg: usize, left: usize, lines: &mut Lines<S>) -> f32 {
        let mut largest = simd.splat_f32s(0.0);
        let strip = self.scratch.legs[leg].strip.from([left, 0]);
        let (pairs, single) = lines.sums.as_chunks_mut::<TOGETHER>();
        for (nth, lines) in pairs.iter_mut().enumerate() {
            self.sum_along(simd, &strip[nth * TOGETHER * S::F32_LANES..], lines, &mut largest);
        }
        if let Some(line) = single.first_chunk_mut::<1>() {
            self.sum_along(
                simd,
                &strip[pairs.len() * TOGETHER * S::F32_LANES..],
                line,
                &mut largest,
            );
        }
        // The sums are of conjugates, so a forward transform brings them back.
        for line in &mut lines.sums {
            self.fourier.transform(simd, line, &mut lines.spare);
        }
        simd.reduce_max_f32s(largest)
    }

    #[inline(always)]
    fn sum_along<S: Simd, const VECTORS: usize>(
        &self,
        simd: S,
        strip: &[f32],
        lines: &mut [Vec<Point<S>>; VECTORS],
        largest: &mut S::f32s,
    ) {
        let (side, reached) = (self.search.spec.target_box, VECTORS * S::F32_LANES);
        for k in 0..self.fourier.twists.len() {
            let (own, met) = (self.scratch.wanted.from([0, 2 * k]), &strip[2 * k * STRIDE..]);
            let mut sums = [[simd.splat_f32s(0.0); 4]; VECTORS];
            for first in (0..side).step_by(COLUMNS_A_LOOK) {
                let own = own[first..side.min(first + COLUMNS_A_LOOK)]
                    .iter()
                    .zip(&own[STRIDE + first..]);
                for ((&real, &imaginary), met) in own.zip(met[first..].windows(STRIDE + reached)) {
                    let (real, imaginary) = (simd.splat_f32s(real), simd.splat_f32s(imaginary));
                    for (n, sums) in sums.iter_mut().enumerate() {
                        let (a, b) = (
                            load::<S>(met, n * S::F32_LANES),
                            load::<S>(met, STRIDE + n * S::F32_LANES),
                        );
                        sums[0] = simd.mul_add_e_f32s(real, a, sums[0]);
                        sums[1] = simd.mul_add_e_f32s(imaginary, b, sums[1]);
                        sums[2] = simd.mul_add_e_f32s(imaginary, a, sums[2]);
                        sums[3] = simd.mul_add_e_f32s(real, b, sums[3]);
                    }
                }
                for sum in sums[0] {
                    *largest = simd.max_f32s(*largest, magnitude(simd, sum));
                }
            }
            for (line, [a, b, c, d]) in lines.iter_mut().zip(sums) {
                line[k] = [simd.add_f32s(a, b), simd.sub_f32s(c, d)];
            }
        }
    }

    /// The match, and whether rounding may have changed it.
    #[inline(always)]
    fn score<S: Simd>(
        &mut self,
        simd: S,
        leg: usize,
        target: Target,
        largest_sum: f32,
        lines: &Lines<S>,
    ) -> (Option<Match>, bool) {
        let (spec, span, points) = (self.search.spec, self.search.spec.span(), self.fourier.twists.len());
        let (leg, surface) = (&self.scratch.legs[leg], &mut self.scratch.surface);
        let (norms, own_inverse) = (leg.inverse_norms.from(target.corner), target.squares.sqrt().recip());
        let gain = own_inverse / points as f32;
        // Magnitudes order as their bits do, and whole numbers are compared in vectors.
        let columns = &leg.largest.values[target.corner[0]..][..spec.searched_side()];
        let largest_pixel = f32::from_bits(columns.iter().fold(0, |most, pixel| most.max(pixel.to_bits())));
        let error_scale =
            TRANSFORM_PIXEL_ERROR * spec.target_box as f32 * largest_pixel + TRANSFORM_SUM_ERROR * largest_sum * gain;
        let own_error = f32::EPSILON / 2.0 * spec.target_box as f32 * target.mean.abs() * own_inverse;

        let (zero, unscored) = (simd.splat_f32s(0.0), simd.splat_f32s(UNSCORED));
        let mut highest = unscored;
        for (dx, line) in (0..span).step_by(S::F32_LANES).zip(&lines.sums) {
            let inside = simd.greater_than_f32s(simd.splat_f32s((span - dx) as f32), load::<S>(&LANE_NUMBERS, 0));
            for (n, (&point, &twist)) in line.iter().zip(&self.fourier.twists).take(span).enumerate() {
                let [upper, lower] = turned(simd, point, twist);
                for (dy, products, gain) in [(n, upper, gain), (n + points, lower, -gain)] {
                    if dy < span {
                        let norm = simd.select_f32s(inside, load::<S>(norms, dy * STRIDE + dx), zero);
                        let score = simd.mul_f32s(simd.mul_f32s(products, norm), simd.splat_f32s(gain));
                        let score = simd.select_f32s(simd.greater_than_f32s(norm, zero), score, unscored);
                        store::<S>(surface.row_mut(dy, dx + S::F32_LANES), dx, score);
                        highest =
                            simd.max_f32s(highest, simd.mul_add_e_f32s(norm, simd.splat_f32s(error_scale), score));
                    }
                }
            }
        }
        let Some(found) = surface.best(simd, self.search.candidates) else {
            return (None, false);
        };
        let norm_at =
            |[x, y]: [i16; 2]| norms[(y + span as i16 / 2) as usize * STRIDE + (x + span as i16 / 2) as usize];
        let has_doubtful_rival = found
            .rivals()
            .any(|rival| error_scale * norm_at([rival.dx, rival.dy]) + own_error > MAX_DOUBT);
        let doubt = simd.reduce_max_f32s(highest) + own_error - found.around[4];
        (Some(found), doubt > MAX_DOUBT || has_doubtful_rival)
    }
}
