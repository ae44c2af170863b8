//! Temperatures at levels of pressure, from a sounding or a model.

use crate::base::csv_table::Table;
use crate::base::error::{Error, Result};
use crate::base::quantity::{PRESSURES, Quantity, TEMPERATURES};
use crate::base::text::read_text;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use std::path::Path;

/// Above this level the air may warm again, so a temperature no longer gives one height.
const HIGHEST_HPA: f64 = 70.0;
const SAME_LEVEL_K: f64 = 1.5;
/// Wide enough for any real atmosphere, and narrow enough to catch pascals and degrees Celsius.
const PLAUSIBLE_HPA: RangeInclusive<f64> = 0.001..=1200.0;
const PLAUSIBLE_K: RangeInclusive<f64> = 120.0..=350.0;
/// From such a pressure up to the highest, no air is warmer than this. Kilopascals would put the ground there.
const COLD_HPA: f64 = 120.0;
const COLD_K: f64 = 245.0;

/// Of the columns that tell one sounding from another.
const LABELS: [&str; 7] = [
    "time",
    "date",
    "datetime",
    "valid",
    "valid_time",
    "station",
    "station_id",
];

const PRESSURE: Quantity = Quantity::new(
    &["pressure", "pres", "p", "air_pressure", "plev", "isobaricinhpa"],
    PRESSURES,
    PLAUSIBLE_HPA,
);
const TEMPERATURE: Quantity = Quantity {
    fills: &[-99.0, -99.9, -99.99],
    ..Quantity::new(
        &["temperature", "temp", "t", "air_temperature", "tmpc"],
        TEMPERATURES,
        PLAUSIBLE_K,
    )
};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Given", into = "Vec<[f64; 2]>")]
pub struct Profile {
    /// Of pressure in hPa and temperature in kelvin, from the ground up.
    levels: Vec<[f64; 2]>,
    /// About rows that its file had to do without. They are told, but not stored.
    pub notes: Vec<String>,
}

/// Stored levels, or those just read from a file.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a list of pressures and temperatures")]
enum Given {
    Stored(Vec<[f64; 2]>),
    Read { levels: Vec<[f64; 2]>, notes: Vec<String> },
}

impl PartialEq for Profile {
    fn eq(&self, other: &Self) -> bool {
        self.levels == other.levels
    }
}

impl From<Profile> for Vec<[f64; 2]> {
    fn from(profile: Profile) -> Self {
        profile.levels
    }
}

impl TryFrom<Given> for Profile {
    type Error = String;

    fn try_from(given: Given) -> Result<Self, String> {
        let (mut levels, notes) = match given {
            Given::Stored(levels) => (levels, Vec::new()),
            Given::Read { levels, notes } => (levels, notes),
        };
        if let Some([hpa, kelvin]) = levels
            .iter()
            .find(|[hpa, kelvin]| !PLAUSIBLE_HPA.contains(hpa) || !PLAUSIBLE_K.contains(kelvin))
        {
            return Err(format!(
                "the level {hpa}, {kelvin} is not a pressure in hPa and a temperature in kelvin; \
                 name other units in the header, as in temperature (C)"
            ));
        }
        levels.retain(|level| level[0] >= HIGHEST_HPA);
        levels.sort_by(|a, b| b[0].total_cmp(&a[0]));
        if levels.len() < 2 {
            Err(format!(
                "a profile needs temperatures at two levels of {HIGHEST_HPA} hPa or more"
            ))
        } else {
            Ok(Self { levels, notes })
        }
    }
}

/// One sounding may give a level twice, but alike.
fn level_of_two_soundings(levels: &[[f64; 2]]) -> Option<f64> {
    let mut sorted = levels.to_vec();
    sorted.sort_by(|a, b| b[0].total_cmp(&a[0]));
    let differ = |pair: &&[[f64; 2]]| {
        pair[0][0] == pair[1][0] && pair[0][0] >= HIGHEST_HPA && (pair[0][1] - pair[1][1]).abs() > SAME_LEVEL_K
    };
    sorted.windows(2).find(differ).map(|pair| pair[0][0])
}

/// The column that changes where the pressures turn back, as they do from one sounding's end to the next one's start.
fn label_of_two_soundings(table: &Table, levels: &[[f64; 2]]) -> Option<&'static str> {
    let turns_back = |(levels, labels): (&[[f64; 2]], &[&str])| {
        let [before, after] = [0, 1].map(|nth| levels[nth + 1][0] - levels[nth][0]);
        before * after < 0.0 && labels[0] == labels[1] && labels[1] != labels[2]
    };
    let parts_them = |labels: Vec<&str>| levels.windows(3).zip(labels.windows(3)).any(turns_back);
    LABELS
        .into_iter()
        .find(|name| table.texts(name).is_some_and(parts_them))
}

impl Profile {
    pub fn read(path: &Path) -> Result<Self> {
        let mut table = Table::parse(path, &read_text(path)?, &[&PRESSURE], &[&PRESSURE, &TEMPERATURE])?;
        let rows = table.numbers(&PRESSURE)?.into_iter().zip(table.numbers(&TEMPERATURE)?);
        let mut levels: Vec<[f64; 2]> = rows.map(Into::into).collect();
        if let Some(label) = label_of_two_soundings(&table, &levels) {
            let cause =
                format!("its pressures begin again with another {label}; give one sounding, of one time and place");
            return Err(Error::file(path, cause));
        }
        let is_whole = |level: &[f64; 2]| !level[0].is_nan() && !level[1].is_nan();
        let incomplete: Vec<_> = (0..levels.len()).filter(|&row| !is_whole(&levels[row])).collect();
        table.note_left_out(&incomplete, "a value is missing, or is a fill value");
        levels.retain(is_whole);
        if let Some(hpa) = level_of_two_soundings(&levels) {
            let cause = format!("it has different temperatures at {hpa} hPa; give one sounding, of one time and place");
            return Err(Error::file(path, cause));
        }
        let is_warm_aloft = |&[hpa, kelvin]: &[f64; 2]| (HIGHEST_HPA..COLD_HPA).contains(&hpa) && kelvin > COLD_K;
        if levels.iter().all(|level| level[0] < COLD_HPA) && levels.iter().any(is_warm_aloft) {
            let cause = "it is too warm for pressures in hPa; name their unit in the header, as in pressure (kPa)";
            return Err(Error::file(path, cause));
        }
        Given::Read {
            levels,
            notes: table.notes,
        }
        .try_into()
        .map_err(|why| Error::file(path, why))
    }

    /// As a setting takes it, with its notes.
    pub fn to_setting(&self) -> serde_json::Value {
        serde_json::json!({ "levels": self.levels, "notes": self.notes })
    }

    /// The lowest level that is this cold: the ground if it is colder still, and the coldest level if none is.
    pub(super) fn place(&self, kelvin: f64) -> super::column::Place {
        let (hpa, is_at_limit) = match self.levels.iter().position(|level| level[1] <= kelvin) {
            Some(0) => (self.levels[0][0], true),
            Some(n) => {
                let ([below_hpa, below], [above_hpa, above]) = (self.levels[n - 1], self.levels[n]);
                (
                    below_hpa * (above_hpa / below_hpa).powf((below - kelvin) / (below - above)),
                    false,
                )
            }
            None => {
                let coldest = self.levels.iter().min_by(|a, b| a[1].total_cmp(&b[1]));
                let &[hpa, own] = coldest.expect("a profile has levels");
                if hpa == self.levels[self.levels.len() - 1][0] {
                    return super::column::Place::past_end(hpa as f32, (own - kelvin) as f32);
                }
                (hpa, true)
            }
        };
        super::column::Place::at(hpa as f32, is_at_limit)
    }
}
