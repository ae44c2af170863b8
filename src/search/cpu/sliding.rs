//! The search at a step of one pixel, by running sums, so that a score's cost does not follow the box's area.
//!
//! Each column of the block keeps its sum of products at every offset, and takes a row in and a row out for each row
//! of targets. A box's sum likewise takes a column in and a column out. Float64 holds what that leaves behind.

use super::block::Found;
use super::peaks::Surface;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::image::conditioning::Conditioning;
use crate::image::raster::Raster;
use crate::search::rounding::{MAX_DOUBT, UNSCORED};
use crate::search::{Block, FLAT_SHARE, Search, SearchSpec, Texture};
use pulp::Simd;

/// What one thread may keep of column sums.
const SUMS_BYTES: usize = 32 << 20;
/// A row of offsets is padded to whole vectors of any width.
const VECTOR: usize = 8;
/// A block is at least this many boxes along each side, so that what lies beyond its last target costs little.
const BOXES_ALONG: usize = 3;
const LEAST_SIDE: usize = 64;

/// The most targets across and down in a block.
pub fn block_size(spec: &SearchSpec) -> [usize; 2] {
    let columns_in_budget = SUMS_BYTES / (size_of::<f64>() * spec.span() * spec.span().next_multiple_of(VECTOR));
    let side = LEAST_SIDE.max(BOXES_ALONG * spec.target_box);
    [side.min(columns_in_budget.saturating_sub(spec.target_box)).max(1), side]
}

/// A rectangle of a frame, and the box that starts at each of its pixels.
struct Patch {
    width: usize,
    /// Less the frame's level, and zero where missing.
    pixels: Vec<f64>,
    means: Vec<f64>,
    /// One over the root of the sum of squares about the mean. It is zero if the box is flat or has a missing pixel.
    scales: Vec<f64>,
    largest_pixel: f64,
}

impl Patch {
    #[inline(always)]
    fn new(frame: &Raster, [left, top]: [isize; 2], boxes: [usize; 2], side: usize) -> Self {
        let ([width, height], conditioning) = (boxes.map(|count| count + side - 1), Conditioning::of(frame));
        let level = f64::from(conditioning.level);
        let pixel = |n: usize| match frame.at(left + (n % width) as isize, top + (n / width) as isize) {
            outlier if conditioning.is_outlier(outlier) => f64::NAN,
            value => f64::from(value) - level,
        };
        // The last rows' windows run on past the end.
        let mut pixels: Vec<f64> = (0..width * height).map(pixel).chain(vec![0.0; side]).collect();
        let (row_means, row_squares) = merge(&pixels, None, width * height, 1, side);
        let (means, squares) = merge(&row_means, Some(&row_squares), width * boxes[1], width, side);
        let scale = |(mean, squares): (&f64, &f64)| {
            let least = FLAT_SHARE * side as f64 * (mean + level).abs().max(level.abs());
            if *squares > least * least {
                squares.sqrt().recip()
            } else {
                0.0
            }
        };
        let scales = means.iter().zip(&squares).map(scale).collect();
        pixels
            .iter_mut()
            .filter(|value| value.is_nan())
            .for_each(|value| *value = 0.0);
        let largest_pixel = pixels.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
        Self {
            width,
            pixels,
            means,
            scales,
            largest_pixel,
        }
    }
}

/// The moments of `side` values, `apart` from each other, from each of `count` places. With `squares`, each value is
/// the mean of a row that has them. Differences from the first leave a flat box with exactly no spread.
#[inline(always)]
fn merge(values: &[f64], squares: Option<&[f64]>, count: usize, apart: usize, side: usize) -> (Vec<f64>, Vec<f64>) {
    const AT_ONCE: usize = 512;
    let (mut sums, mut spreads) = (vec![0.0; count], vec![0.0; count]);
    let weight = if squares.is_some() { side as f64 } else { 1.0 };
    for (chunk, (sums, spreads)) in sums.chunks_mut(AT_ONCE).zip(spreads.chunks_mut(AT_ONCE)).enumerate() {
        let (start, count) = (chunk * AT_ONCE, sums.len());
        let (firsts, spreads) = (&values[start..][..count], &mut spreads[..count]);
        for at in (start..).step_by(apart).take(side) {
            let others = &values[at..][..count];
            for n in 0..count {
                let difference = others[n] - firsts[n];
                sums[n] += difference;
                spreads[n] += weight * difference * difference;
            }
            for (spread, within) in spreads
                .iter_mut()
                .zip(squares.map_or(&[][..], |squares| &squares[at..]))
            {
                *spread += within;
            }
        }
        for n in 0..count {
            spreads[n] -= weight * sums[n] * sums[n] / side as f64;
            sums[n] = firsts[n] + sums[n] / side as f64;
        }
    }
    (sums, spreads)
}

/// Memory that a thread keeps from block to block.
#[derive(Default)]
pub struct Scratch {
    columns: Vec<f64>,
    surface: Surface,
}

pub struct SlidingSearch<'a> {
    pub search: &'a Search<'a>,
    pub block: Block,
    pub scratch: &'a mut Scratch,
    pub progress: &'a Progress,
}

impl pulp::WithSimd for SlidingSearch<'_> {
    type Output = Result<Found>;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> Result<Found> {
        let (search, spec, [columns, rows]) = (self.search, self.search.spec, [self.block.columns, self.block.rows]);
        let first = search.grid.target_in(&self.block, 0);
        let own = Patch::new(
            search.middle,
            search.corners(first, 0).0,
            [columns, rows],
            spec.target_box,
        );
        let texture = |nth: usize| {
            let at = nth / columns * own.width + nth % columns;
            match own.scales[at] {
                _ if own.means[at].is_nan() => Texture::Missing,
                0.0 => Texture::Flat,
                scale => Texture::Contrast((scale * spec.target_box as f64).recip() as f32),
            }
        };
        let mut found = Found {
            textures: (0..columns * rows).map(texture).collect(),
            legs: Vec::new(),
        };
        found.legs.reserve(search.others.len() * columns * rows);
        self.scratch.surface.reshape(spec.span());
        for (leg, frame) in search.others.iter().enumerate() {
            let candidates = [
                columns + spec.span().next_multiple_of(VECTOR) - 1,
                rows + spec.span() - 1,
            ];
            let searched = Patch::new(frame, search.corners(first, leg).1, candidates, spec.target_box);
            self.search_leg(simd, &own, &searched, &mut found)?;
        }
        Ok(found)
    }
}

impl SlidingSearch<'_> {
    #[inline(always)]
    fn search_leg<S: Simd>(&mut self, simd: S, own: &Patch, searched: &Patch, found: &mut Found) -> Result<()> {
        let (spec, Scratch { columns, surface }) = (self.search.spec, &mut *self.scratch);
        let (side, span, padded) = (spec.target_box, spec.span(), spec.span().next_multiple_of(VECTOR));
        let (offsets, area) = (span * padded, spec.area() as f64);
        columns.clear();
        columns.resize(own.width * offsets, 0.0);
        for y in 0..side - 1 {
            self.progress.check()?;
            for (x, column) in columns.chunks_exact_mut(offsets).enumerate() {
                exchange_rows(column, own, searched, [x, y], None, padded);
            }
        }
        // Each addition may round by half an epsilon of the largest sum.
        let additions = (self.block.rows + self.block.columns + 2 * side) as f64;
        let largest_scale = searched
            .scales
            .iter()
            .fold(0.0, |largest: f64, &scale| largest.max(scale));
        let doubt = f64::EPSILON * additions * area * own.largest_pixel * searched.largest_pixel * largest_scale;

        let mut sums = vec![0.0; offsets];
        for y in 0..self.block.rows {
            self.progress.check()?;
            sums.fill(0.0);
            for x in 0..own.width {
                let (before, rest) = columns.split_at_mut(x * offsets);
                let entering = &mut rest[..offsets];
                exchange_rows(entering, own, searched, [x, y + side - 1], y.checked_sub(1), padded);
                match x
                    .checked_sub(side)
                    .map(|leaving| &before[leaving * offsets..][..offsets])
                {
                    Some(leaving) => (0..offsets).for_each(|n| sums[n] += entering[n] - leaving[n]),
                    None => sums.iter_mut().zip(&*entering).for_each(|(sum, column)| *sum += column),
                }
                let Some(left) = (x + 1).checked_sub(side) else {
                    continue;
                };
                let (lift, scale) = (area * own.means[y * own.width + left], own.scales[y * own.width + left]);
                if scale == 0.0 {
                    found.legs.push((None, false));
                    continue;
                }
                for (dy, sums) in sums.chunks_exact(padded).enumerate() {
                    let at = (y + dy) * searched.width + left;
                    let (means, scales) = (&searched.means[at..][..padded], &searched.scales[at..][..padded]);
                    let scores = surface.row_mut(dy, padded);
                    for n in (0..padded).step_by(VECTOR) {
                        let [sums, means, scales] = [sums, means, scales].map(|values| vector(&values[n..]));
                        let score = |k: usize| ((sums[k] - lift * means[k]) * scale * scales[k]) as f32;
                        let row: [f32; VECTOR] =
                            std::array::from_fn(|k| if scales[k] > 0.0 { score(k) } else { UNSCORED });
                        scores[n..][..VECTOR].copy_from_slice(&row);
                    }
                    scores[span..].fill(UNSCORED);
                }
                let best = surface.best(simd, self.search.candidates);
                found
                    .legs
                    .push((best, doubt * scale > f64::from(MAX_DOUBT) && best.is_some()));
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn vector(values: &[f64]) -> &[f64; VECTOR] {
    values.first_chunk().expect("rows are padded to whole vectors")
}

/// Adds the products of one pixel to its column's sums, and takes away those of the pixel in the row that leaves.
#[inline(always)]
fn exchange_rows(
    column: &mut [f64],
    own: &Patch,
    searched: &Patch,
    [x, y]: [usize; 2],
    leaving: Option<usize>,
    padded: usize,
) {
    let weight = |y: usize| own.pixels[y * own.width + x];
    let (added, taken, old_y) = (weight(y), leaving.map_or(0.0, weight), leaving.unwrap_or(y));
    for (dy, sums) in column.chunks_exact_mut(padded).enumerate() {
        let [new, old] = [y, old_y].map(|y| &searched.pixels[(y + dy) * searched.width + x..][..padded]);
        for ((sums, new), old) in sums
            .as_chunks_mut::<VECTOR>()
            .0
            .iter_mut()
            .zip(new.as_chunks::<VECTOR>().0)
            .zip(old.as_chunks::<VECTOR>().0)
        {
            *sums = std::array::from_fn(|k| sums[k] + (added * new[k] - taken * old[k]));
        }
    }
}
