//! An image at halving sizes, so that a large one is drawn without aliasing or reading all of it.

use crate::image::frame::Frame;
use crate::image::raster::Raster;
use std::sync::Arc;

const SMALLEST_SIDE: usize = 256;

pub struct Mipmap {
    frame: Arc<Frame>,
    levels: usize,
}

impl Mipmap {
    /// Makes every level now, so that drawing never has to.
    pub fn of(frame: Arc<Frame>) -> Self {
        let is_small = |raster: &Raster| raster.width().max(raster.height()) <= SMALLEST_SIDE;
        let levels = (0..)
            .take_while(|&level| !is_small(frame.raster.reduced(level)))
            .count();
        Self { frame, levels }
    }

    pub fn level(&self, level: usize) -> &Raster {
        self.frame.raster.reduced(level)
    }

    /// The smallest level that still has a pixel for each of the screen's.
    pub fn level_for(&self, zoom: f64) -> usize {
        ((-zoom.log2()).floor().max(0.0) as usize).min(self.levels)
    }

    /// Pixels are sharp when magnified and blended otherwise. `None` outside the image, and NaN where missing.
    pub fn sample(&self, position: [f64; 2], zoom: f64) -> Option<f32> {
        let size = self.frame.size();
        if (0..2).any(|axis| position[axis] < -0.5 || position[axis] >= size[axis] as f64 - 0.5) {
            return None;
        }
        let level = self.level_for(zoom);
        let (raster, [x, y]) = (
            self.level(level),
            position.map(|at| (at + 0.5) / f64::from(1 << level) - 0.5),
        );
        let nearest = raster.at((x + 0.5) as isize, (y + 0.5) as isize);
        let (left, top, across, down) = (
            x.floor() as isize,
            y.floor() as isize,
            (x - x.floor()) as f32,
            (y - y.floor()) as f32,
        );
        let along = |row: isize| raster.at(left, row) * (1.0 - across) + raster.at(left + 1, row) * across;
        let blended = along(top) * (1.0 - down) + along(top + 1) * down;
        Some(if zoom >= 3.0 || blended.is_nan() {
            nearest
        } else {
            blended
        })
    }
}
