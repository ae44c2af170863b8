//! The definition of the search, in plain float64. Every other engine is tested against it.

use super::rounding::TargetLeg;
use super::{FLAT_SHARE, Match, Matches, Peak, Search, Texture, Timings};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::image::raster::Raster;
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

/// Fills `pixels` with a box, and says whether it lies in the frame.
pub(super) fn gather(frame: &Raster, [x, y]: [isize; 2], side: usize, pixels: &mut Vec<f64>) -> bool {
    pixels.clear();
    if x < 0 || y < 0 || x as usize + side > frame.width() || y as usize + side > frame.height() {
        return false;
    }
    for row in 0..side {
        pixels.extend(
            frame.row(y as usize + row)[x as usize..][..side]
                .iter()
                .map(|&v| f64::from(v)),
        );
    }
    true
}

/// A box of this mean is flat unless its standard deviation is greater.
#[inline]
pub(super) fn flat_deviation(frame: &Raster, mean: f64) -> f64 {
    FLAT_SHARE * mean.abs().max(f64::from(frame.level()).abs())
}

/// Takes their mean from some pixels of a frame, and returns their sum of squares or why they cannot be scored.
fn centre(frame: &Raster, pixels: &mut [f64]) -> Result<f64, Texture> {
    let count = pixels.len() as f64;
    let mean = pixels.iter().sum::<f64>() / count;
    if mean.is_nan() {
        return Err(Texture::Missing);
    }
    pixels.iter_mut().for_each(|v| *v -= mean);
    let squares = dot(pixels, pixels);
    if (squares / count).sqrt() > flat_deviation(frame, mean) {
        Ok(squares)
    } else {
        Err(Texture::Flat)
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn least_valid(search: &Search, corner: [isize; 2]) -> usize {
    if search.is_near_limb(corner) {
        search.spec.area()
    } else {
        search.least_valid()
    }
}

/// Of the pixels that the target has.
pub fn texture(search: &Search, target: usize) -> Texture {
    let (corner, mut pixels) = (search.corners(target, 0).0, Vec::with_capacity(search.spec.area()));
    gather(search.middle, corner, search.spec.target_box, &mut pixels);
    pixels.retain(|value| !value.is_nan());
    match centre(search.middle, &mut pixels) {
        _ if pixels.len() < least_valid(search, corner) => Texture::Missing,
        Ok(squares) => Texture::Contrast((squares / pixels.len() as f64).sqrt() as f32),
        Err(why) => why,
    }
}

/// Scores one target against any candidate, over the pixels that both have.
pub struct Scorer<'a> {
    search: &'a Search<'a>,
    least_valid: usize,
    target: Vec<f64>,
    /// The whole target less its mean, and its sum of squares, for candidates that are whole too.
    centred: (Vec<f64>, Result<f64, Texture>),
    candidate: Vec<f64>,
    shared: [Vec<f64>; 2],
}

impl<'a> Scorer<'a> {
    pub fn new(search: &'a Search<'a>, corner: [isize; 2]) -> Self {
        let mut target = Vec::new();
        gather(search.middle, corner, search.spec.target_box, &mut target);
        let mut centred = target.clone();
        let squares = centre(search.middle, &mut centred);
        Self {
            search,
            least_valid: least_valid(search, corner),
            target,
            centred: (centred, squares),
            candidate: Vec::new(),
            shared: Default::default(),
        }
    }

    /// NaN if the candidate leaves the frame, if the two share too few pixels, or if either is flat on those.
    pub fn score(&mut self, leg: usize, corner: [isize; 2]) -> f64 {
        let (search, frame) = (self.search, self.search.others[leg]);
        if !gather(frame, corner, search.spec.target_box, &mut self.candidate) {
            return f64::NAN;
        }
        if let (target, Ok(target_squares)) = &self.centred {
            match centre(frame, &mut self.candidate) {
                Ok(squares) => return dot(target, &self.candidate) / (target_squares * squares).sqrt(),
                Err(Texture::Missing) => {}
                Err(_) => return f64::NAN,
            }
        }
        let [own, other] = &mut self.shared;
        own.clear();
        other.clear();
        for (&a, &b) in self
            .target
            .iter()
            .zip(&self.candidate)
            .filter(|(a, b)| !(*a + *b).is_nan())
        {
            own.push(a);
            other.push(b);
        }
        match (centre(search.middle, own), centre(frame, other)) {
            (Ok(a), Ok(b)) if own.len() >= self.least_valid => dot(own, other) / (a * b).sqrt(),
            _ => f64::NAN,
        }
    }
}

/// The score at every offset, in row order. NaN where there is none.
pub fn surface(search: &Search, target: usize, leg: usize) -> Vec<f64> {
    if !matches!(texture(search, target), Texture::Contrast(_)) {
        return vec![f64::NAN; search.spec.offsets()];
    }
    let ((own, [x, y]), span) = (search.corners(target, leg), search.spec.span() as isize);
    let mut scorer = Scorer::new(search, own);
    (0..span * span)
        .map(|n| scorer.score(leg, [x + n % span, y + n / span]))
        .collect()
}

/// The highest local maxima. Of equal scores, the first in row order wins.
pub fn peaks(surface: &[f64], span: usize) -> Option<Match> {
    let around = |index: usize| -> [f64; 9] {
        std::array::from_fn(|n| {
            let (x, y) = (
                (index % span + n % 3).wrapping_sub(1),
                (index / span + n / 3).wrapping_sub(1),
            );
            if x < span && y < span {
                surface[y * span + x]
            } else {
                f64::NAN
            }
        })
    };
    let is_maximum = |&index: &usize| {
        let (score, near) = (surface[index], around(index));
        !(score.is_nan() || near[..4].iter().any(|&v| v >= score) || near[5..].iter().any(|&v| v > score))
    };
    let mut maxima: Vec<usize> = (0..surface.len()).filter(is_maximum).collect();
    maxima.sort_by(|&a, &b| surface[b].total_cmp(&surface[a]));
    let peak = |&index: &usize| Peak::at([index % span, index / span], span, surface[index] as f32);
    let best = maxima.first()?;
    Some(Match::new(
        peak(best),
        around(*best).map(|v| v as f32),
        maxima[1..].iter().map(peak),
    ))
}

/// Replaces the listed results with the peaks of what `surface` gives for each target and leg.
pub fn rescore(
    search: &Search,
    listed: &[TargetLeg],
    surface: fn(&Search, usize, usize) -> Vec<f64>,
    matches: &mut Matches,
    progress: &Progress,
) -> Result<()> {
    let done = AtomicUsize::new(0);
    let score = |&TargetLeg { target, leg }: &TargetLeg| {
        progress.advance(done.fetch_add(1, Ordering::Relaxed), listed.len())?;
        Ok((
            texture(search, target),
            peaks(&surface(search, target, leg), search.spec.span()),
        ))
    };
    let results: Vec<_> = listed.par_iter().map(score).collect::<Result<_>>()?;
    for (&TargetLeg { target, leg }, (texture, found)) in listed.iter().zip(results) {
        matches.textures[target] = texture;
        matches.legs[leg].set(target, found);
    }
    Ok(())
}

pub fn run(search: &Search, progress: &Progress) -> Result<(Matches, Timings)> {
    let (started, legs) = (Instant::now(), search.others.len());
    let everything: Vec<_> = (0..search.grid.count() * legs)
        .map(|n| TargetLeg {
            target: n / legs,
            leg: n % legs,
        })
        .collect();
    let (mut matches, mut timings) = (Matches::blank(search), Timings::default());
    rescore(search, &everything, surface, &mut matches, progress)?;
    timings.add_host_search("reference", started);
    Ok((matches, timings))
}
