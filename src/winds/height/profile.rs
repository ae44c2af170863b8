//! Temperatures at levels of pressure, from a sounding or a model.

use crate::base::csv_table::Table;
use crate::base::error::{Error, Result};
use crate::base::text::read_text;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use std::path::Path;

/// Above this level the air may warm again, so a temperature no longer gives one height.
const HIGHEST_HPA: f64 = 70.0;
/// Wide enough for any real atmosphere, and narrow enough to catch pascals and degrees Celsius.
const PLAUSIBLE_HPA: RangeInclusive<f64> = 0.001..=1200.0;
const PLAUSIBLE_K: RangeInclusive<f64> = 120.0..=350.0;

/// Levels of pressure in hPa and temperature in kelvin, from the ground up.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<[f64; 2]>")]
pub struct Profile(Vec<[f64; 2]>);

impl TryFrom<Vec<[f64; 2]>> for Profile {
    type Error = String;

    fn try_from(mut levels: Vec<[f64; 2]>) -> Result<Self, String> {
        if let Some([hpa, kelvin]) = levels
            .iter()
            .find(|[hpa, kelvin]| !PLAUSIBLE_HPA.contains(hpa) || !PLAUSIBLE_K.contains(kelvin))
        {
            return Err(format!(
                "the level {hpa}, {kelvin} is not a pressure in hPa and a temperature in kelvin"
            ));
        }
        levels.retain(|level| level[0] >= HIGHEST_HPA);
        levels.sort_by(|a, b| b[0].total_cmp(&a[0]));
        if levels.len() < 2 {
            Err(format!(
                "a profile needs temperatures at two levels of {HIGHEST_HPA} hPa or more"
            ))
        } else {
            Ok(Self(levels))
        }
    }
}

impl Profile {
    pub fn read(path: &Path) -> Result<Self> {
        let (pressure, temperature) = (
            ["pressure", "pressure_hpa", "pres", "p"],
            ["temperature", "temperature_k", "temp", "t"],
        );
        let table = Table::parse(path, &read_text(path)?, &pressure)?;
        let levels = table.numbers(&pressure)?.into_iter().zip(table.numbers(&temperature)?);
        let complete: Vec<_> = levels
            .map(<[f64; 2]>::from)
            .filter(|level| !level[0].is_nan() && !level[1].is_nan())
            .collect();
        complete.try_into().map_err(|why| Error::file(path, why))
    }

    /// The lowest level that is this cold: the ground if it is colder still, and the coldest level if none is.
    pub(super) fn pressure(&self, kelvin: f64) -> f64 {
        match self.0.iter().position(|level| level[1] <= kelvin) {
            Some(0) => self.0[0][0],
            Some(n) => {
                let ([below_hpa, below], [above_hpa, above]) = (self.0[n - 1], self.0[n]);
                below_hpa * (above_hpa / below_hpa).powf((below - kelvin) / (below - above))
            }
            None => self
                .0
                .iter()
                .min_by(|a, b| a[1].total_cmp(&b[1]))
                .map_or(HIGHEST_HPA, |coldest| coldest[0]),
        }
    }
}
