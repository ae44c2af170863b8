//! A model at one time, from which columns are interpolated.

use super::grid::{Grid, Window};
use crate::base::error::Error;
use crate::geo::LatLon;

use serde::Serialize;
use std::path::PathBuf;
use std::sync::Arc;

/// The four quantities, by point of the window and then by level. NaN where there is none.
pub(super) type Slab = Vec<[f32; 4]>;

/// NaN stands for what the model lacks, and is written as null.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Level {
    /// In hPa.
    pub pressure: f32,
    /// In kelvin.
    pub temperature: f32,
    /// Geopotential, in metres.
    pub height: f32,
    /// Eastward and northward, in m/s.
    pub u: f32,
    pub v: f32,
}

pub struct Atmosphere {
    pub(super) path: PathBuf,
    pub(super) grid: Arc<Grid>,
    pub(super) window: Window,
    pub(super) pressures: Vec<f32>,
    /// Each with its weight in time.
    pub(super) slabs: Vec<(f32, Arc<Slab>)>,
    pub notes: Vec<String>,
}

impl Atmosphere {
    /// From the ground up: bilinear on the grid, and linear in time. `None` off the grid.
    pub fn column(&self, place: LatLon) -> Option<Vec<Level>> {
        let levels = self.pressures.len();
        let mut sums = vec![[0.0; 4]; levels];
        // A point with no weight may well have no value.
        for (point, share) in self
            .grid
            .corners(place, self.window)?
            .into_iter()
            .filter(|corner| corner.1 > 0.0)
        {
            for (weight, slab) in &self.slabs {
                for (sum, values) in sums.iter_mut().zip(&slab[point * levels..]) {
                    sum.iter_mut()
                        .zip(values)
                        .for_each(|(sum, value)| *sum += weight * share * value);
                }
            }
        }
        let [east, north] = self.grid.north_for_winds(place)?;
        let level = |(&pressure, [temperature, height, x, y]): (&f32, [f32; 4])| Level {
            pressure,
            temperature,
            height,
            u: x * north - y * east,
            v: x * east + y * north,
        };
        Some(self.pressures.iter().zip(sums).map(level).collect())
    }

    fn levels_with(&self, quantity: super::Quantity) -> usize {
        let levels = self.pressures.len();
        let is_in = |slab: &Slab, level: usize| {
            slab[level..]
                .iter()
                .step_by(levels)
                .any(|values| !values[quantity as usize].is_nan())
        };
        (0..levels)
            .filter(|&level| self.slabs.iter().all(|(_, slab)| is_in(slab, level)))
            .count()
    }

    pub fn has_temperatures(&self) -> bool {
        self.levels_with(super::Quantity::Temperature) >= 2
    }

    pub fn has_winds(&self) -> bool {
        [super::Quantity::U, super::Quantity::V]
            .into_iter()
            .all(|part| self.levels_with(part) >= 1)
    }

    pub fn covers(&self, place: LatLon) -> bool {
        self.grid.position(place).is_some()
    }

    /// For places that it does not cover.
    pub fn refusal(&self, outside: &[LatLon], remedy: &str) -> Error {
        Error::file(&self.path, format!("{}; {remedy}", self.grid.gap(outside)))
    }

    /// For places on its grid where its values are missing, of which this is one.
    pub fn refusal_of_hole(&self, LatLon { lat, lon }: LatLon, remedy: &str) -> Error {
        let cause = format!("the model has a hole with no temperatures, as at {lat:.1},{lon:.1}; {remedy}");
        Error::file(&self.path, cause)
    }
}

impl Level {
    pub fn wind(&self) -> Option<[f32; 2]> {
        (self.u + self.v).is_finite().then_some([self.u, self.v])
    }

    /// Linear in the logarithm of pressure. `None` above and below the levels that have one.
    pub fn wind_at(column: &[Self], hpa: f32) -> Option<[f32; 2]> {
        let known = || column.iter().filter(|level| level.wind().is_some());
        let below = known().take_while(|level| level.pressure >= hpa).last()?;
        let above = known().find(|level| level.pressure <= hpa)?;
        let span = (below.pressure / above.pressure).ln();
        let share = if span > 0.0 {
            (below.pressure / hpa).ln() / span
        } else {
            0.0
        };
        Some([
            below.u + share * (above.u - below.u),
            below.v + share * (above.v - below.v),
        ])
    }
}
