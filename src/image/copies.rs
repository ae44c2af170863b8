//! Whether a frame is a copy of another, whose brightness or contrast may have been changed.

use super::mover;
use super::raster::Raster;

/// A copy may have another time stamped on it, which changes under this share of its pixels.
const MOST_CHANGED: f32 = 0.01;
/// For a first look, which settles most pairs, and to be sure.
const PIXELS_COMPARED: [usize; 2] = [1000, 50_000];
/// A first look with fewer says nothing, and one with this share changed says enough.
const LEAST_LOOKED_AT: usize = 100;
const CLEARLY_CHANGED: f32 = 0.1;
/// A blank, or a frame that is mostly saturated, is in step with any other without being its copy.
const LEAST_CORRELATION: f64 = 0.8;
/// A frame that is moved by so many columns and rows must not pass for its own copy.
const ASIDE: [usize; 2] = [2, 3];
/// Under a larger stamp, this share of the squares of so many pixels are still equal. Rain that creeps changes a little of each.
const EQUAL_SHARE: f32 = 0.67;
const SQUARE: usize = 16;
/// A caption lies within this share of a frame's height from its edge, and changes so many times as many columns as rows.
const RIM_SHARE: f32 = 0.15;
const CAPTION_ASPECT: usize = 5;

/// The places of two frames that are copies.
pub fn among(frames: &[&Raster]) -> Option<[usize; 2]> {
    first_pair(frames, are_copies)
}

/// Likewise, but for a caption or a stamp of any size. Something that creeps over a fixed backdrop passes for one.
pub fn under_stamps(frames: &[&Raster]) -> Option<[usize; 2]> {
    first_pair(frames, |pair| are_mostly_equal(pair) && !mover::is_between(pair))
}

/// Likewise, but for a line of text along the top or the bottom, which may shift or scroll as a thing that moves does.
pub fn under_captions(frames: &[&Raster]) -> Option<[usize; 2]> {
    first_pair(frames, differ_by_a_caption)
}

/// Whether most of two of them is exactly the same.
pub fn share_a_backdrop(frames: &[&Raster]) -> bool {
    first_pair(frames, are_mostly_equal).is_some()
}

fn first_pair(frames: &[&Raster], holds: fn([&Raster; 2]) -> bool) -> Option<[usize; 2]> {
    let mut pairs = [[0, 1], [1, 2], [0, 2]]
        .into_iter()
        .filter(|pair| pair[1] < frames.len());
    pairs.find(|pair| holds(pair.map(|nth| frames[nth])))
}

fn differ_by_a_caption([first, second]: [&Raster; 2]) -> bool {
    let (height, rim) = (first.height(), (RIM_SHARE * first.height() as f32) as usize);
    let differs = |x: usize, y: usize| (first.row(y)[x] - second.row(y)[x]).abs() > 0.0;
    let row_differs = |&y: &usize| (0..first.width()).any(|x| differs(x, y));
    let has_texture = |y: usize| first.row(y).windows(2).any(|pair| (pair[0] - pair[1]).abs() > 0.0);
    // Rain that comes into the frame touches its edge.
    let mut uncaptioned = (rim..height - rim).chain([0, height - 1]);
    if uncaptioned.any(|y| row_differs(&y)) || !(rim..height - rim).any(has_texture) {
        return false;
    }
    let rows = Vec::from_iter((0..height).filter(row_differs));
    let columns = (0..first.width()).filter(|&x| rows.iter().any(|&y| differs(x, y)));
    columns.count() > CAPTION_ASPECT * rows.len()
}

fn are_mostly_equal([first, second]: [&Raster; 2]) -> bool {
    let (mut equal, mut textured) = (0, 0);
    for top in (0..first.height() / SQUARE).map(|nth| nth * SQUARE) {
        for left in (0..first.width() / SQUARE).map(|nth| nth * SQUARE) {
            let row = |y: usize| std::iter::zip(&first.row(y)[left..], &second.row(y)[left..]).take(SQUARE);
            let shared = || (top..top + SQUARE).flat_map(row).filter(|(a, b)| !(*a + *b).is_nan());
            if shared()
                .next()
                .is_some_and(|corner| shared().any(|pixel| pixel != corner))
            {
                textured += 1;
                equal += usize::from(shared().all(|(a, b)| a == b));
            }
        }
    }
    equal as f32 > EQUAL_SHARE * textured as f32
}

/// Only pixels with texture that both frames have count, since blank frames are alike without being copies.
fn are_copies(frames: [&Raster; 2]) -> bool {
    let [glance, all] = PIXELS_COMPARED;
    let (pair, aside) = (frames.map(Raster::values), ASIDE[0] + ASIDE[1] * frames[0].width());
    let few = textured_values(pair, glance);
    if few.len() >= LEAST_LOOKED_AT && changed_share(few) > CLEARLY_CHANGED {
        return false;
    }
    let values = textured_values(pair, all);
    let unequal = values.iter().filter(|[first, second]| first != second).count();
    // One soft edge that moves gives what a change of brightness gives, and so does a slope.
    let has_texture = || {
        let moved = pair[0].get(aside..).unwrap_or_default();
        changed_share(textured_values([pair[0], moved], all)) > CLEARLY_CHANGED
    };
    let are_alike = (unequal as f32) < MOST_CHANGED * values.len() as f32
        || (correlation(&values) > LEAST_CORRELATION && changed_share(values) < MOST_CHANGED && has_texture());
    are_alike && !(are_mostly_equal(frames) && mover::is_between(frames))
}

/// The two frames' values at about so many places, less those without texture.
fn textured_values([first, second]: [&[f32]; 2], places: usize) -> Vec<[f32; 2]> {
    // An odd stride does not keep to a few columns.
    let steps = (first.windows(2).zip(second.windows(2))).step_by((first.len() / places) | 1);
    let textured = steps.filter(|(a, b)| (a[0] - a[1]).abs() + (b[0] - b[1]).abs() > 0.0);
    textured.map(|(a, b)| [a[0], b[0]]).collect()
}

/// In the order of the original's values, those of a copy never fall. Either frame may be the original.
fn changed_share(values: Vec<[f32; 2]>) -> f32 {
    let falls = |original: usize| {
        let mut sorted = values.clone();
        // It is stable, and so does not put the copy's values in order among equal ones.
        sorted.sort_by(|a, b| a[original].total_cmp(&b[original]));
        let copied = |pair: &[[f32; 2]]| [pair[0][original ^ 1], pair[1][original ^ 1]];
        sorted.windows(2).map(copied).filter(|[own, next]| next < own).count()
    };
    falls(0).min(falls(1)) as f32 / values.len() as f32
}

fn correlation(values: &[[f32; 2]]) -> f64 {
    let mean = |frame: usize| values.iter().map(|pair| f64::from(pair[frame])).sum::<f64>() / values.len() as f64;
    let means = [mean(0), mean(1)];
    let products = |[a, b]: [usize; 2]| {
        let product = |pair: &[f32; 2]| (f64::from(pair[a]) - means[a]) * (f64::from(pair[b]) - means[b]);
        values.iter().map(product).sum::<f64>()
    };
    products([0, 1]) / (products([0, 0]) * products([1, 1])).sqrt()
}
