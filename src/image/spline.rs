//! The cubic B-spline through an image's pixels, which refinement samples between them.

use crate::base::eight::widely;
use crate::image::conditioning::Conditioning;
use crate::image::raster::{self, Raster};
use rayon::prelude::*;

/// Mirrored coefficients around the image, for a box at its edge and for a vector's idle lanes.
pub const MARGIN: usize = 24;
/// The exact filter is endless, but falls to a thousandth by here. Every frame gets the same, so that cancels.
pub const RADIUS: usize = 5;
const TAPS: usize = 2 * RADIUS + 1;
/// A neighbour weighs the gain, times the pole to the power of its distance.
pub const GAIN: f32 = 1.732_050_8;
pub const POLE: f32 = -0.267_949_2;
/// A gap is bridged from pixels up to this far away.
const MAX_BRIDGE: isize = 4;

pub fn needs_bridges(image: &Raster) -> bool {
    Conditioning::of(image).has_outliers || image.gaps().is_some()
}

/// The coefficients, less the image's level, with [`MARGIN`] more on every side. None is missing: a narrow gap is
/// bridged, a wide one takes the value beside it, and whoever samples the spline keeps out of both.
/// An outlier is a gap too, or the filter would spread it over its neighbours.
pub fn coefficients(image: &Raster) -> Raster {
    if !needs_bridges(image) {
        return filtered(image);
    }
    let conditioning = Conditioning::of(image);
    let at =
        |x: isize, y: isize| Some(image.at(x, y)).filter(|&value| !value.is_nan() && !conditioning.is_outlier(value));
    let bridged = |x: usize, y: usize| {
        let (x, y) = (x as isize, y as isize);
        let nearest = |across: isize, down: isize| {
            (1..=MAX_BRIDGE).find_map(|n| Some((at(x + n * across, y + n * down)?, n as f32)))
        };
        let bridge = |[across, down]: [isize; 2]| {
            let ((before, to_before), (after, to_after)) = (nearest(-across, -down)?, nearest(across, down)?);
            Some((
                to_before + to_after,
                before + (after - before) * to_before / (to_before + to_after),
            ))
        };
        let shortest = || {
            [[1, 0], [0, 1]]
                .into_iter()
                .filter_map(bridge)
                .min_by(|a, b| a.0.total_cmp(&b.0))
        };
        at(x, y).or_else(|| Some(shortest()?.1)).unwrap_or(f32::NAN)
    };
    filtered(&Raster::from_fn(image.width(), image.height(), bridged))
}

fn filtered(image: &Raster) -> Raster {
    let (width, height, level) = (image.width() + 2 * MARGIN, image.height() + 2 * MARGIN, image.level());
    let mirrored = |at: usize, size: usize| raster::mirrored(at as isize - (MARGIN + RADIUS) as isize, size);
    let (mut values, has_gaps) = (raster::zeros(width * height), image.gaps().is_some());
    let inside = MARGIN + RADIUS..MARGIN + RADIUS + image.width();
    let filter_row = |padded: &mut Vec<f32>, (y, out): (usize, &mut [f32])| {
        let rows: [&[f32]; TAPS] = std::array::from_fn(|n| image.row(mirrored(y + n, image.height())));
        filter(rows, level, &mut padded[inside.clone()]);
        if has_gaps {
            fill_gaps(&mut padded[inside.clone()]);
        }
        for x in (0..inside.start).chain(inside.end..padded.len()) {
            padded[x] = padded[inside.start + mirrored(x, image.width())];
        }
        filter(std::array::from_fn(|n| &padded[n..n + width]), 0.0, out);
    };
    let rows = values.par_chunks_mut(width).enumerate();
    rows.for_each_init(|| vec![0.0; width + 2 * RADIUS], filter_row);
    Raster::new(width, height, values)
}

/// Filters across `lines`, by differences from the middle one, in which a missing neighbour counts for nothing.
fn filter(lines: [&[f32]; TAPS], level: f32, out: &mut [f32]) {
    let weights: [f32; RADIUS] = std::array::from_fn(|n| GAIN * POLE.powi(n as i32 + 1));
    let known = |difference: f32| if difference.is_nan() { 0.0 } else { difference };
    widely(
        #[inline(always)]
        || {
            let centre = lines[RADIUS];
            out.iter_mut().zip(centre).for_each(|(out, value)| *out = value - level);
            for (distance, weight) in (1..).zip(weights) {
                let neighbours = lines[RADIUS - distance].iter().zip(lines[RADIUS + distance]);
                for ((out, value), (before, after)) in out.iter_mut().zip(centre).zip(neighbours) {
                    *out += weight * (known(before - value) + known(after - value));
                }
            }
        },
    );
}

/// Each half of a gap takes the value on its side.
fn fill_gaps(line: &mut [f32]) {
    let mut start = 0;
    while let Some(found) = line[start..].iter().position(|value| value.is_nan()) {
        start += found;
        let end = start + line[start..].iter().take_while(|value| value.is_nan()).count();
        let (before, after) = (start.checked_sub(1).map(|x| line[x]), line.get(end).copied());
        line[start..(start + end) / 2].fill(before.or(after).unwrap_or(0.0));
        line[(start + end) / 2..end].fill(after.or(before).unwrap_or(0.0));
        start = end;
    }
}
