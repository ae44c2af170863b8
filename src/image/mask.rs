//! A set of a frame's pixels that are to be left out.

use super::raster::{Raster, Rectangle};
use rayon::prelude::*;

/// The corners of a closed outline, in pixels.
pub type Ring = Vec<[f64; 2]>;

#[derive(Debug, Clone)]
pub struct Mask {
    pub size: [usize; 2],
    /// In row order.
    pub pixels: Vec<bool>,
}

impl Mask {
    pub fn empty(size: [usize; 2]) -> Self {
        Self {
            size,
            pixels: vec![false; size[0] * size[1]],
        }
    }

    pub fn count(&self) -> usize {
        self.pixels
            .par_chunks(self.size[0])
            .map(|row| row.iter().filter(|&&is_set| is_set).count())
            .sum()
    }

    /// For the frame that this one's is the half of.
    pub fn doubled_to(&self, size @ [width, height]: [usize; 2]) -> Self {
        let pixel = |nth: usize| self.pixels[nth / width / 2 * self.size[0] + nth % width / 2];
        let pixels = (0..width * height).map(pixel).collect();
        Self { size, pixels }
    }

    /// With the middle pixel of each square of so many.
    pub fn reduced(&self, times: usize) -> Self {
        let rows = self.pixels.chunks(self.size[0]).skip(times / 2).step_by(times);
        let pixels = rows.flat_map(|row| row.iter().copied().skip(times / 2).step_by(times));
        Self {
            size: self.size.map(|side| (side - times / 2).div_ceil(times)),
            pixels: pixels.collect(),
        }
    }

    pub fn covers(&self, [columns, rows]: &Rectangle) -> bool {
        (rows.clone()).all(|y| !self.pixels[y * self.size[0]..][columns.clone()].contains(&false))
    }

    pub fn add(&mut self, other: &Self) {
        self.pixels
            .iter_mut()
            .zip(&other.pixels)
            .for_each(|(own, other)| *own |= other);
    }

    pub fn keep_within(&mut self, other: &Self) {
        std::iter::zip(&mut self.pixels, &other.pixels).for_each(|(own, other)| *own &= other);
    }

    pub fn remove(&mut self, other: &Self) {
        for (is_masked, &is_removed) in self.pixels.iter_mut().zip(&other.pixels) {
            *is_masked &= !is_removed;
        }
    }

    pub fn add_rectangle(&mut self, [columns, rows]: Rectangle) {
        rows.for_each(|y| self.pixels[y * self.size[0]..][columns.clone()].fill(true));
    }

    /// Adds the pixels whose centres lie inside an odd number of the rings, so that an inner ring is a hole.
    pub fn add_polygon(&mut self, rings: &[Ring]) {
        let [width, height] = self.size;
        let first_from = |at: f64, size: usize| (at.ceil().max(0.0) as usize).min(size);
        let mut crossings = Vec::new();
        for ring in rings {
            for (from, to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                for y in first_from(from[1].min(to[1]), height)..first_from(from[1].max(to[1]), height) {
                    let x = from[0] + (y as f64 - from[1]) / (to[1] - from[1]) * (to[0] - from[0]);
                    crossings.push((y, first_from(x, width)));
                }
            }
        }
        crossings.sort_unstable();
        for &[(y, left), (_, right)] in crossings.as_chunks().0 {
            self.pixels[y * width..][left..right].fill(true);
        }
    }

    /// The frame with these pixels missing.
    pub fn cut_from(&self, frame: &Raster) -> Raster {
        let kept = |x: usize, y: usize| {
            if self.pixels[y * self.size[0] + x] {
                f32::NAN
            } else {
                frame.row(y)[x]
            }
        };
        Raster::from_fn(self.size[0], self.size[1], kept)
    }
}
