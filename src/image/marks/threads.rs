//! Lines that are thinner than a pixel of a small scene, and so no bolder than its texture.
//!
//! They are long ridges of its [`still_layer`], and of one ink. Ground and showers leave ridges there too, but as many
//! troughs, and all in a tangle.

use super::{Marks, indices_near, still_layer};
use crate::base::statistics::ranked_at;
use crate::image::mask::Mask;
use crate::image::raster::Raster;
use std::f32::consts::PI;

/// Of a frame, that the search holds at once.
pub const COPIES: usize = 8;

const DIRECTIONS: usize = 8;
/// Of the weights that measure a ridge, in pixels: how far they reach, their widths along and across it, and where its flanks lie.
const REACH: isize = 4;
const SIGMAS: [f32; 2] = [2.2, 0.6];
const FLANK: f32 = 1.6;
/// Smaller weights are left out.
const LEAST_WEIGHT: f32 = 0.002;

/// What a line needs to vouch for marks, and to be one once they are believed in.
const VOUCHING: Needs = Needs {
    ridge: 3.0,
    own: 0.0,
    span: 20,
};
const MARKED: Needs = Needs {
    ridge: 2.5,
    own: 0.5,
    span: 9,
};
/// A pixel beside a line is part of it if it stands out by so many deviations.
const BESIDE: f32 = 2.0;
/// A pixel is bold by so many, and by this share of the boldest, since a strong line has flanks of the other sign.
const BOLD: f32 = 3.5;
const SHARE_OF_BOLDEST: f32 = 0.6;
const BOLDEST_QUANTILE: f32 = 0.99;
/// The lines that vouch cover at least this share of the layer, and at most this share of them are troughs too, in another direction.
const LEAST_COVER: f32 = 0.02;
const MOST_TANGLED: f32 = 0.3;
/// The bold pixels of the other sign, against those of the ink's.
const MOST_CONTRARY: f32 = 0.45;

#[derive(Clone, Copy)]
struct Needs {
    /// In deviations: of the mean along it, and of each pixel.
    ridge: f32,
    own: f32,
    /// From end to end, in pixels.
    span: usize,
}

/// In the last two frames. If `some_are_drawn`, they may be of both signs, and those of the commoner are found.
pub fn find(all: &[&Raster], some_are_drawn: bool) -> Option<Marks> {
    let layer = still_layer::of([all[all.len() - 2], all[all.len() - 1]]);
    let own = still_layer::standardised(&layer);
    let ink = sign_of_ink(&own, if some_are_drawn { 1.0 } else { MOST_CONTRARY })?;
    let [ridges, troughs] = ridges_and_troughs(&layer, ink);
    let size = [layer.width(), layer.height()];
    let own = |nth: usize| ink * own.values()[nth];
    let lines = |needs: Needs| {
        let is_on_ridge = |nth: usize| ridges[nth] > needs.ridge && own(nth) > needs.own;
        spanning(size, (0..ridges.len()).map(is_on_ridge).collect(), needs.span)
    };
    let vouching = lines(VOUCHING);
    let tangled = vouching.iter().filter(|&&nth| troughs[nth] > VOUCHING.ridge).count();
    if (vouching.len() as f32) < LEAST_COVER * layer.valid_count() as f32
        || tangled as f32 >= MOST_TANGLED * vouching.len() as f32
    {
        return None;
    }

    let mut mask = Mask::empty(size);
    for nth in lines(MARKED) {
        mask.pixels[nth] = true;
        indices_near(size, nth, 1).for_each(|other| mask.pixels[other] |= own(other) > BESIDE);
    }
    Some(Marks { mask, are_drawn: true })
}

/// `None` unless the bold pixels of a standardised layer are mostly of one sign.
fn sign_of_ink(layer: &Raster, most_contrary: f32) -> Option<f32> {
    let values = || layer.values().iter().filter(|value| !value.is_nan());
    let boldest = ranked_at(values().map(|value| value.abs()).collect(), BOLDEST_QUANTILE)?;
    let bold = BOLD.max(SHARE_OF_BOLDEST * boldest);
    let count = |sign: f32| values().filter(|&value| sign * value > bold).count() as f32;
    [1.0, -1.0]
        .into_iter()
        .find(|&sign| count(-sign) < most_contrary * count(sign))
}

/// For each pixel, in deviations, the most by which a line through it stands out with the ink's sign, and with the other.
fn ridges_and_troughs(layer: &Raster, ink: f32) -> [Vec<f32>; 2] {
    let mut most = [(); 2].map(|()| vec![0f32; layer.values().len()]);
    for nth in 0..DIRECTIONS {
        let weights = weights_along(PI * nth as f32 / DIRECTIONS as f32);
        let heights = Raster::from_fn(layer.width(), layer.height(), |x, y| {
            let term = |&([across, down], weight): &([isize; 2], f32)| {
                weight * layer.at(x as isize + across, y as isize + down)
            };
            let height: f32 = weights.iter().map(term).filter(|term| !term.is_nan()).sum();
            if layer.row(y)[x].is_nan() { f32::NAN } else { height }
        });
        let heights = still_layer::standardised(&heights);
        for (most, sign) in most.iter_mut().zip([ink, -ink]) {
            (most.iter_mut().zip(heights.values())).for_each(|(most, height)| *most = most.max(sign * height));
        }
    }
    most
}

/// By offset. They give the mean along a line, less that of its flanks.
fn weights_along(radians: f32) -> Vec<([isize; 2], f32)> {
    let (sine, cosine) = radians.sin_cos();
    let offsets = || (-REACH..=REACH).flat_map(|y| (-REACH..=REACH).map(move |x| [x, y]));
    let band = |aside: f32| {
        let weight = move |offset: [isize; 2]| {
            let [x, y] = offset.map(|pixels| pixels as f32);
            let (along, across) = (x * cosine + y * sine, (y * cosine - x * sine).abs() - aside);
            (-((along / SIGMAS[0]).powi(2) + (across / SIGMAS[1]).powi(2)) / 2.0).exp()
        };
        let total: f32 = offsets().map(weight).sum();
        move |offset: [isize; 2]| weight(offset) / total
    };
    let (middle, flanks) = (band(0.0), band(FLANK));
    let weights = offsets().map(|offset| (offset, middle(offset) - flanks(offset)));
    weights.filter(|(_, weight)| weight.abs() > LEAST_WEIGHT).collect()
}

/// The pixels of the joined groups that span at least so many rows or columns.
fn spanning(size: [usize; 2], mut are_left: Vec<bool>, least: usize) -> Vec<usize> {
    let mut long = Vec::new();
    for first in 0..are_left.len() {
        let mut take = |nth: &usize| std::mem::take(&mut are_left[*nth]);
        let (mut group, mut followed) = (Vec::from_iter(Some(first).filter(&mut take)), 0);
        while let Some(&nth) = group.get(followed) {
            group.extend(indices_near(size, nth, 1).filter(&mut take));
            followed += 1;
        }
        let span =
            |place: &dyn Fn(&usize) -> usize| Some(group.iter().map(place).max()? - group.iter().map(place).min()? + 1);
        if span(&|nth| nth % size[0]).max(span(&|nth| nth / size[0])) >= Some(least) {
            long.extend(group);
        }
    }
    long
}
