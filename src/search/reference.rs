//! The definition of the search, in plain float64. Every other engine is tested against it.

use super::rounding::TargetLeg;
use super::{FLAT_SHARE, Match, Matches, Peak, Search, Texture, Timings};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::image::raster::Raster;
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

/// Fills `pixels` with a box less its mean, and returns its sum of squares or why it cannot be scored.
fn centre(frame: &Raster, [x, y]: [isize; 2], side: usize, pixels: &mut Vec<f64>) -> Result<f64, Texture> {
    if x < 0 || y < 0 || x as usize + side > frame.width() || y as usize + side > frame.height() {
        return Err(Texture::Missing);
    }
    pixels.clear();
    for row in 0..side {
        pixels.extend(
            frame.row(y as usize + row)[x as usize..][..side]
                .iter()
                .map(|&v| f64::from(v)),
        );
    }
    let count = pixels.len() as f64;
    let mean = pixels.iter().sum::<f64>() / count;
    if mean.is_nan() {
        return Err(Texture::Missing);
    }
    pixels.iter_mut().for_each(|v| *v -= mean);
    let squares = dot(pixels, pixels);
    let floor = FLAT_SHARE * mean.abs().max(f64::from(frame.level()).abs());
    if (squares / count).sqrt() > floor {
        Ok(squares)
    } else {
        Err(Texture::Flat)
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn texture(search: &Search, target: usize) -> Texture {
    let start = search.grid.start(target).map(|v| v as isize);
    match centre(search.middle, start, search.spec.target_box, &mut Vec::new()) {
        Ok(squares) => Texture::Contrast((squares / search.spec.area() as f64).sqrt() as f32),
        Err(why) => why,
    }
}

/// The score at every offset, in row order. NaN where there is none.
pub fn surface(search: &Search, target: usize, leg: usize) -> Vec<f64> {
    let (side, reach) = (search.spec.target_box, search.spec.reach() as isize);
    let [x, y] = search.grid.start(target).map(|v| v as isize);
    let (mut wanted, mut candidate) = (Vec::new(), Vec::new());
    let Ok(wanted_squares) = centre(search.middle, [x, y], side, &mut wanted) else {
        return vec![f64::NAN; search.spec.offsets()];
    };
    let [x, y] = [x + search.centres[leg][0], y + search.centres[leg][1]];
    let offsets = (-reach..=reach).flat_map(|dy| (-reach..=reach).map(move |dx| (dx, dy)));
    offsets
        .map(
            |(dx, dy)| match centre(search.others[leg], [x + dx, y + dy], side, &mut candidate) {
                Ok(squares) => dot(&wanted, &candidate) / (wanted_squares * squares).sqrt(),
                Err(_) => f64::NAN,
            },
        )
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

/// Replaces the listed results with the reference's.
pub fn rescore(search: &Search, listed: &[TargetLeg], matches: &mut Matches, progress: &Progress) -> Result<()> {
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
    rescore(search, &everything, &mut matches, progress)?;
    timings.add_host_search("reference", started);
    Ok((matches, timings))
}
