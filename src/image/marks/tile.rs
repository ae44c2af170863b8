//! A small square of the frames: the ridges that stay put in it, and how the rest of it behaves.

use super::{AXES, Energy, Frames, Pixel, TILE, moved};

/// Surroundings move if their change is this much smoother than noise.
const SMOOTHER: f64 = 1.5;
/// A ridge's sides are so many pixels from it, and change by this share of what its tile's clear pixels do.
const FLANK: isize = 3;
const FLANKING_SHARE: f64 = 0.3;
/// From one end of a line in a tile to the other, in pixels, and the most that it may have.
const LINE_SPAN: isize = 14;
const MOST_IN_LINE: usize = 3 * TILE;
/// Tiles with fewer sums clear of their ridges cannot be judged.
pub const LEAST_CLEAR: usize = 40;

#[derive(Default)]
pub struct Tile {
    pub ridge: Vec<Pixel>,
    /// Of second differences.
    pub on_ridge: Energy,
    pub off_ridge: Energy,
    /// Of differences across one pixel and across two, clear of the ridge.
    slopes: [Energy; 2],
    /// Of the values there.
    values: Energy,
}

impl Tile {
    pub fn with_ridge(frames: &Frames, ridge: Vec<Pixel>) -> Self {
        let mut on_ridge = Energy::default();
        for &pixel in &ridge {
            AXES.into_iter()
                .for_each(|axis| on_ridge.add(frames.bends(pixel, axis)));
        }
        Self {
            ridge,
            on_ridge,
            ..Self::default()
        }
    }

    /// It must have a ridge.
    pub fn corner(&self) -> Pixel {
        self.ridge[0].map(|at| at - at % TILE as isize)
    }

    /// Whether the root mean square of the ridge's second differences is over this share of the frames' spread.
    pub fn bends_by(&self, frames: &Frames, share: f64) -> bool {
        self.on_ridge.mean().sqrt() > share * f64::from(frames.spread)
    }

    /// Whether the ridge has so many times the energy of its surroundings, of which there are enough to tell.
    pub fn is_sharper_by(&self, times: f64) -> bool {
        self.off_ridge.count >= LEAST_CLEAR && self.on_ridge.mean() > times * self.off_ridge.mean()
    }

    pub fn measure_surroundings(&mut self, frames: &Frames, corner: Pixel) {
        // A bit for each pixel of a row that is within two of the ridge.
        let mut near_ridge = [0u32; TILE];
        for pixel in &self.ridge {
            let [x, y] = [0, 1].map(|axis| (pixel[axis] - corner[axis]) as usize);
            near_ridge[y.saturating_sub(2)..TILE.min(y + 3)]
                .iter_mut()
                .for_each(|row| *row |= 0b11111 << x >> 2);
        }
        // The tile's rim is left out, since a ridge in the next tile may lie beside it.
        let inner = (2..TILE - 2).flat_map(|y| (2..TILE - 2).map(move |x| [x, y]));
        for [x, y] in inner.filter(|&[x, y]| near_ridge[y] >> x & 1 == 0) {
            let pixel = [corner[0] + x as isize, corner[1] + y as isize];
            self.values.add(frames.ends().map(|frame| frame.at(pixel[0], pixel[1])));
            for axis in AXES {
                self.off_ridge.add(frames.bends(pixel, axis));
                let to = moved(pixel, axis, 1);
                for (slopes, from) in self.slopes.iter_mut().zip([pixel, moved(pixel, axis, -1)]) {
                    slopes.add(
                        frames
                            .ends()
                            .map(|frame| frame.at(to[0], to[1]) - frame.at(from[0], from[1])),
                    );
                }
            }
        }
    }

    /// Whether most of the ridge is one thin line from a side of the tile to another, as a chain of particles is not.
    pub fn holds_a_line(&self) -> bool {
        let mut left = self.ridge.clone();
        while let Some(seed) = left.pop() {
            let (mut joined, mut followed) = (vec![seed], 0);
            while let Some(&[x, y]) = joined.get(followed) {
                joined.extend(left.extract_if(.., |other| (other[0] - x).abs().max((other[1] - y).abs()) <= 1));
                followed += 1;
            }
            let span = |axis: usize| {
                let places = joined.iter().map(|pixel| pixel[axis]);
                places.clone().max().unwrap_or(0) - places.min().unwrap_or(0)
            };
            if span(0).max(span(1)) >= LINE_SPAN && joined.len() <= MOST_IN_LINE && 2 * joined.len() > self.ridge.len()
            {
                return true;
            }
        }
        false
    }

    /// Whether the scene changes on both sides of the ridge. In a tile that is part cloud and part ground it does not.
    pub fn is_flanked_by_change(&self, frames: &Frames) -> bool {
        let [first, last] = frames.ends();
        let change = |[x, y]: Pixel| (first.at(x, y) - last.at(x, y)).abs();
        let on_both_sides =
            |pixel: Pixel, axis| change(moved(pixel, axis, -FLANK)).min(change(moved(pixel, axis, FLANK)));
        let beside = |&pixel: &Pixel| {
            f64::from(
                AXES.into_iter()
                    .map(|axis| on_both_sides(pixel, axis))
                    .fold(0.0, f32::max),
            )
        };
        self.ridge.iter().map(beside).sum::<f64>() > FLANKING_SHARE * self.usual_change() * self.ridge.len() as f64
    }

    /// Whether at least this share of the energy of the surroundings' gradients changes.
    pub fn changes_by(&self, share: f64) -> bool {
        !self.slopes[1].changes_less_than(share)
    }

    /// The root mean square of the change in the values clear of the ridge.
    pub fn usual_change(&self) -> f64 {
        (self.values.change / self.values.count as f64).sqrt()
    }

    /// Whether the values change by more than the steps between them do. With noise alone, the steps change twice as much.
    pub fn changes_broadly(&self) -> bool {
        self.usual_change().powi(2) > self.slopes[0].change / self.slopes[0].count as f64
    }

    /// Whether it [`changes_by`](Self::changes_by) this share, and by more than noise.
    pub fn moves_by(&self, share: f64) -> bool {
        self.changes_by(share) && self.slopes[1].change > SMOOTHER * self.slopes[0].change
    }
}

/// Positive for a ridge, and negative for a trough.
#[inline(always)]
pub fn height(centre: f32, before: f32, after: f32) -> f32 {
    let (over_before, over_after) = (centre - before, centre - after);
    let lesser = if over_before.abs() < over_after.abs() {
        over_before
    } else {
        over_after
    };
    if over_before * over_after > 0.0 { lesser } else { 0.0 }
}
