//! Each target's correlation summed over many scenes, for particles too sparse to give a peak in any one.

use super::{FLAT_SHARE, Matches, Search, Texture, reference};
use crate::base::eight::{Eight, LANES, widely};
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::base::progress::Progress;
use rayon::prelude::*;

/// Of the scores that an offset has had, and how many.
type Sum = (f32, u32);

pub struct Ensemble {
    /// By target, then by leg, then by offset.
    sums: Vec<Sum>,
    /// Each target's, in the last scene where it had any.
    textures: Vec<Texture>,
}

impl Ensemble {
    pub fn new(like: &Search) -> Result<Self> {
        let count = like.grid.count() * like.others.len() * like.spec.offsets();
        let _claim =
            memory::claim((count * size_of::<Sum>()) as u64, "the summed correlation").map_err(Error::Frames)?;
        Ok(Self {
            sums: vec![(0.0, 0); count],
            textures: vec![Texture::Missing; like.grid.count()],
        })
    }

    /// The search must have the geometry of the first.
    pub fn add(&mut self, search: &Search, progress: &Progress) -> Result<()> {
        let offsets = search.spec.offsets();
        let targets = self
            .sums
            .par_chunks_mut(search.others.len() * offsets)
            .zip(&mut self.textures);
        targets.enumerate().try_for_each(|(target, (sums, kept))| {
            let texture = reference::texture(search, target);
            let has_texture = matches!(texture, Texture::Contrast(_));
            if has_texture || *kept == Texture::Missing {
                *kept = texture;
            }
            for (leg, sums) in sums.chunks_mut(offsets).enumerate().filter(|_| has_texture) {
                let scored = sums
                    .iter_mut()
                    .zip(surface(search, target, leg))
                    .filter(|(_, score)| !score.is_nan());
                scored.for_each(|(sum, score)| *sum = (sum.0 + score as f32, sum.1 + 1));
            }
            progress.check()
        })
    }

    /// The peaks of the mean surfaces.
    pub fn matches(&self, like: &Search) -> Matches {
        let peaks = |sums: &[Sum]| {
            let means: Vec<f64> = sums
                .iter()
                .map(|&(sum, count)| f64::from(sum) / f64::from(count))
                .collect();
            reference::peaks(&means, like.spec.span())
        };
        let found: Vec<_> = self.sums.par_chunks(like.spec.offsets()).map(peaks).collect();
        let (mut matches, legs) = (Matches::blank(like), like.others.len());
        matches.textures.clone_from(&self.textures);
        found
            .into_iter()
            .enumerate()
            .for_each(|(nth, found)| matches.legs[nth % legs].set(nth / legs, found));
        matches
    }
}

/// As [`reference::surface`], which it leaves a box near a gap to, with the products in float32.
fn surface(search: &Search, target: usize, leg: usize) -> Vec<f64> {
    let ((own, first), frame) = (search.corners(target, leg), search.others[leg]);
    let (side, span, searched) = (search.spec.target_box, search.spec.span(), search.spec.searched_side());
    let last = |corner: [isize; 2], side: usize| corner.map(|at| at + side as isize - 1);
    if search.middle.has_gap_in(own, last(own, side)) || frame.has_gap_in(first, last(first, searched)) {
        return reference::surface(search, target, leg);
    }
    let square = |frame: &crate::image::raster::Raster, [left, top]: [isize; 2], side: usize| {
        let values: Vec<f32> = (0..side * side)
            .map(|n| frame.at(left + (n % side) as isize, top + (n / side) as isize))
            .collect();
        let present = || {
            values
                .iter()
                .filter(|value| !value.is_nan())
                .map(|&value| f64::from(value))
        };
        let mean = present().sum::<f64>() / present().count() as f64;
        let centred = values.iter().map(|&value| {
            if value.is_nan() {
                0.0
            } else {
                (f64::from(value) - mean) as f32
            }
        });
        (centred.collect::<Vec<f32>>(), mean)
    };
    let ((pixels, _), (window, window_mean)) = (square(search.middle, own, side), square(frame, first, searched));
    let (products, area) = (products(&pixels, side, &window, searched), search.spec.area() as f64);
    let squares: f64 = pixels.iter().map(|&value| f64::from(value).powi(2)).sum();

    // Each entry holds the sum and the sum of squares of all that lies above it and to its left.
    let (stride, mut table) = (searched + 1, vec![[0f64; 2]; (searched + 1).pow(2)]);
    for (nth, &value) in window.iter().enumerate() {
        let (at, terms) = (
            (nth / searched + 1) * stride + nth % searched + 1,
            [f64::from(value), f64::from(value).powi(2)],
        );
        table[at] = [0, 1].map(|n| terms[n] + table[at - 1][n] + table[at - stride][n] - table[at - stride - 1][n]);
    }
    let score = |offset: usize| {
        let (x, y) = (offset % span, offset / span);
        let (corner, at) = ([first[0] + x as isize, first[1] + y as isize], y * stride + x);
        let [sum, own_squares] = [0, 1].map(|n| {
            table[at + side * stride + side][n] - table[at + side * stride][n] - table[at + side][n] + table[at][n]
        });
        let (variance, level) = (
            (own_squares - sum * sum / area) / area,
            (window_mean + sum / area).abs().max(frame.level().abs().into()),
        );
        let is_scored = frame.holds(corner, last(corner, side))
            && variance.sqrt() > FLAT_SHARE * level.max(f64::from(frame.spread()));
        if is_scored {
            f64::from(products[offset]) / (squares * variance * area).sqrt()
        } else {
            f64::NAN
        }
    };
    (0..span * span).map(score).collect()
}

/// Of a square of pixels with each of the squares in a window, in row order.
fn products(pixels: &[f32], side: usize, window: &[f32], searched: usize) -> Vec<f32> {
    let span = searched - side + 1;
    let mut products = Vec::with_capacity(span * span);
    widely(
        #[inline(always)]
        || {
            for (y, x) in (0..span).flat_map(|y| (0..span).step_by(LANES).map(move |x| (y, x))) {
                let mut sums = Eight::ZERO;
                for (down, row) in pixels.chunks(side).enumerate() {
                    let mut of_row = Eight::ZERO;
                    for (right, &pixel) in row.iter().enumerate() {
                        of_row += Eight::all(pixel) * Eight::load(window, (y + down) * searched + x + right);
                    }
                    sums += of_row;
                }
                products.extend(&sums.0[..LANES.min(span - x)]);
            }
        },
    );
    products
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::image::raster::Raster;
    use crate::search::{SearchSpec, TOLERANCE};

    #[test]
    fn every_score_is_the_references() {
        let frames = [1, 2].map(|seed| {
            Raster::from_fn(45, 38, |x, y| {
                280.0 + fastrand::Rng::with_seed((seed * 9999 + y * 45 + x) as u64).f32()
            })
        });
        let search = Search::of(
            &frames.each_ref(),
            SearchSpec {
                target_box: 11,
                search_box: 22,
                step: 9,
            },
        )
        .unwrap();
        for target in 0..search.grid.count() {
            for (found, expected) in surface(&search, target, 0)
                .into_iter()
                .zip(reference::surface(&search, target, 0))
            {
                assert!(
                    (found - expected).abs() < TOLERANCE || (found.is_nan() && expected.is_nan()),
                    "{found}, {expected}"
                );
            }
        }
    }
}
