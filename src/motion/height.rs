//! A rough height for each vector: the temperature of what was tracked, looked up in a profile.

use crate::error::{Error, Result};
use crate::read::table::{Table, read_text};
use crate::search::Search;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// Above this level the air may warm again, so a temperature no longer gives one height.
const HIGHEST_HPA: f64 = 70.0;

/// Levels of pressure in hPa and temperature in kelvin, from the ground up.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<[f64; 2]>")]
pub struct Profile(Vec<[f64; 2]>);

impl TryFrom<Vec<[f64; 2]>> for Profile {
    type Error = String;

    fn try_from(mut levels: Vec<[f64; 2]>) -> Result<Self, String> {
        if let Some([hpa, kelvin]) =
            levels.iter().find(|[hpa, kelvin]| !(0.001..=1200.0).contains(hpa) || !(120.0..=350.0).contains(kelvin))
        {
            return Err(format!("the level {hpa}, {kelvin} is not a pressure in hPa and a temperature in kelvin"));
        }
        levels.retain(|level| level[0] >= HIGHEST_HPA);
        levels.sort_by(|a, b| b[0].total_cmp(&a[0]));
        if levels.len() < 2 {
            Err(format!("a profile needs two levels at {HIGHEST_HPA} hPa or more"))
        } else {
            Ok(Self(levels))
        }
    }
}

impl Profile {
    pub fn read(path: &Path) -> Result<Self> {
        let (pressure, temperature) =
            (["pressure", "pressure_hpa", "pres", "p"], ["temperature", "temperature_k", "temp", "t"]);
        let table = Table::parse(path, &read_text(path)?, &pressure)?;
        let levels = table.numbers(&pressure)?.into_iter().zip(table.numbers(&temperature)?);
        let complete: Vec<_> =
            levels.map(<[f64; 2]>::from).filter(|level| !level[0].is_nan() && !level[1].is_nan()).collect();
        complete.try_into().map_err(|why| Error::file(path, why))
    }

    /// The lowest level that is this cold: the ground if it is colder still, and the coldest level if none is.
    fn pressure(&self, kelvin: f64) -> f64 {
        match self.0.iter().position(|level| level[1] <= kelvin) {
            Some(0) => self.0[0][0],
            Some(n) => {
                let ([below_hpa, below], [above_hpa, above]) = (self.0[n - 1], self.0[n]);
                below_hpa * (above_hpa / below_hpa).powf((below - kelvin) / (below - above))
            }
            None => self.0.iter().min_by(|a, b| a[1].total_cmp(&b[1])).map_or(HIGHEST_HPA, |coldest| coldest[0]),
        }
    }
}

/// In hPa. Without a profile it is the ICAO standard atmosphere's, between sea level and the tropopause.
pub fn pressure(profile: Option<&Profile>, kelvin: f32) -> f32 {
    let standard = || 1013.25 * (kelvin.clamp(216.65, 288.15) / 288.15).powf(5.255_88);
    profile.map_or_else(standard, |profile| profile.pressure(kelvin.into()) as f32)
}

/// The mean of the target's colder pixels, each weighted by its share of the forward leg's correlation.
/// The warm ones also correlate, but they are the ground or the gaps, not the cloud that moved.
pub fn driving_temperature(search: &Search, target: usize, motion: [f32; 2]) -> Option<f32> {
    /// Separate sums, which the compiler can keep in one vector.
    const LANES: usize = 4;
    let (side, later, [x, y]) = (search.spec.target_box, *search.others.last()?, search.grid.start(target));
    let moved = |start: usize, by: f32, size: usize| ((start as f32 + by + 0.5) as usize).min(size - side);
    let (to_x, to_y) = (moved(x, motion[0], later.width()), moved(y, motion[1], later.height()));
    let sum_over_box = |term: &dyn Fn(&mut [[f32; LANES]; 2], &[f32], &[f32])| {
        let mut sums = [[0.0; LANES]; 2];
        (0..side).for_each(|row| {
            term(&mut sums, &search.middle.row(y + row)[x..x + side], &later.row(to_y + row)[to_x..to_x + side])
        });
        sums.map(|lanes| lanes.iter().sum::<f32>())
    };
    fn add(sums: &mut [[f32; LANES]; 2], a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> [f32; 2]) {
        let ((a_groups, a_rest), (b_groups, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
        let mut local = *sums;
        for (a, b) in a_groups.iter().zip(b_groups) {
            local = [0, 1].map(|which| std::array::from_fn(|lane| local[which][lane] + term(a[lane], b[lane])[which]));
        }
        for (&a, &b) in a_rest.iter().zip(b_rest) {
            (0..2).for_each(|which| local[which][0] += term(a, b)[which]);
        }
        *sums = local;
    }
    let firsts = [search.middle.row(y)[x], later.row(to_y)[to_x]];
    let sums = sum_over_box(&|sums, a, b| add(sums, a, b, |a, b| [a - firsts[0], b - firsts[1]]));
    let means = [0, 1].map(|which| firsts[which] + sums[which] / search.spec.area() as f32);
    let cold = |difference: f32| if difference < 0.0 { difference } else { 0.0 };
    let weighted = |a: f32, b: f32| [1.0, a - means[0]].map(|factor| factor * cold(a - means[0]) * cold(b - means[1]));
    let [weight, moment] = sum_over_box(&|sums, a, b| add(sums, a, b, weighted));
    Some(if weight > 0.0 { means[0] + moment / weight } else { means[0] }).filter(|kelvin| kelvin.is_finite())
}
