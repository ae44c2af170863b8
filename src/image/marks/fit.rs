//! One small motion, fitted to how some pixels change against their slopes.

use super::{AXES, Pixel, moved};
use crate::base::plane::least_squares;
use crate::image::raster::Raster;

/// Of the energy of the change.
const EXPLAINED_SHARE: f64 = 0.7;

/// Sums of the products of the slope across, the slope down, and the change.
#[derive(Default, Clone, Copy)]
pub struct Fit([[f64; 3]; 3]);

impl Fit {
    pub fn of([before, after]: [&Raster; 2], pixels: impl Iterator<Item = Pixel>) -> Self {
        let mean = |[x, y]: Pixel| (before.at(x, y) + after.at(x, y)) / 2.0;
        let mut fit = Self::default();
        for pixel @ [x, y] in pixels {
            let [across, down] = AXES.map(|axis| (mean(moved(pixel, axis, 1)) - mean(moved(pixel, axis, -1))) / 2.0);
            let terms = [across, down, after.at(x, y) - before.at(x, y)].map(f64::from);
            if terms.iter().all(|term| term.is_finite()) {
                fit = fit.and(&Self(terms.map(|one| terms.map(|other| one * other))));
            }
        }
        fit
    }

    pub fn and(self, other: &Self) -> Self {
        Self(std::array::from_fn(|row| {
            std::array::from_fn(|column| self.0[row][column] + other.0[row][column])
        }))
    }

    pub fn slope_energy(&self) -> f64 {
        self.0[0][0] + self.0[1][1]
    }

    pub fn change_energy(&self) -> f64 {
        self.0[2][2]
    }

    /// The share of the slopes' energy that lies in the direction which has least. It is a half at most.
    pub fn roundness(&self) -> f64 {
        let [[xx, xy, _], [_, yy, _], _] = self.0;
        0.5 - ((xx - yy) / 2.0).hypot(xy) / self.slope_energy()
    }

    /// How much of each slope the change is, if that is a motion of under `fastest_px` and explains most of it.
    pub fn creep(&self, fastest_px: f64) -> Option<[f64; 2]> {
        let [[xx, xy, x], [_, yy, y], _] = self.0;
        let creep @ [across, down] = least_squares([xx, xy, yy], [x, y]);
        let is_explained = self.left_by(creep) < (1.0 - EXPLAINED_SHARE) * self.change_energy();
        (across.hypot(down) < fastest_px && is_explained).then_some(creep)
    }

    /// The energy of the change that it does not foretell.
    pub fn left_by(&self, [across, down]: [f64; 2]) -> f64 {
        let [[xx, xy, x], [_, yy, y], [_, _, change]] = self.0;
        change - 2.0 * (across * x + down * y) + across * across * xx + 2.0 * across * down * xy + down * down * yy
    }
}
