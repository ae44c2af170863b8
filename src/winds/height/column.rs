//! Where in a model's column a cloud of some temperature lies.

use crate::formats::models::Level;

/// The WMO's tropopause is the lowest level above which the air cools by no more than 2 K a kilometre, for 2 km.
const STABLE_K_PER_M: f32 = 0.002;
const STABLE_DEPTH_M: f32 = 2000.0;
const TROPOPAUSE_HPA: std::ops::RangeInclusive<f32> = 70.0..=500.0;
/// The gas constant of dry air over gravity, in metres a kelvin.
const METRES_A_KELVIN: f32 = 29.27;
/// An inversion counts if its base is this low, and the air warms by this much above it.
const INVERSION_HPA: f32 = 700.0;
const INVERSION_K: f32 = 2.0;
/// Models smooth an inversion, so the cloud under one may be this much colder than their base.
const COLDER_THAN_BASE_K: f32 = 3.0;

/// A column that ends under this level, with no tropopause, leaves out air that may hold cloud.
const WHOLE_COLUMN_HPA: f32 = 100.0;

/// Where a temperature was found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Place {
    pub hpa: f32,
    /// The cloud is colder than the tropopause or the highest level, or warmer than the lowest.
    pub is_at_limit: bool,
    pub is_under_inversion: bool,
    /// How much colder the cloud is than the last level of a column that ends too low.
    pub kelvin_past_end: f32,
}

impl Place {
    pub fn at(hpa: f32, is_at_limit: bool) -> Self {
        Self {
            hpa,
            is_at_limit,
            is_under_inversion: false,
            kelvin_past_end: 0.0,
        }
    }

    /// On a column's highest level, for a cloud that is colder by so much.
    pub fn past_end(hpa: f32, colder: f32) -> Self {
        Self {
            kelvin_past_end: if hpa > WHOLE_COLUMN_HPA { colder } else { 0.0 },
            ..Self::at(hpa, true)
        }
    }
}

pub struct Column {
    /// Those with a temperature, from the ground to the tropopause.
    levels: Vec<Level>,
    /// The place of the base of the lowest inversion that stands clear of the ground.
    inversion: Option<usize>,
    has_tropopause: bool,
}

impl Column {
    pub fn of(levels: &[Level]) -> Option<Self> {
        let is_usable = |level: &Level| level.temperature.is_finite() && level.pressure >= *TROPOPAUSE_HPA.start();
        let mut levels: Vec<Level> = levels.iter().copied().filter(is_usable).collect();
        if levels.len() < 2 {
            return None;
        }
        let coldest = (0..levels.len()).min_by(|&a, &b| levels[a].temperature.total_cmp(&levels[b].temperature))?;
        let top = if TROPOPAUSE_HPA.contains(&levels[coldest].pressure) {
            coldest
        } else {
            levels.len() - 1
        };
        let given = levels.len();
        levels.truncate((0..top).find(|&nth| is_tropopause(&levels[nth..])).unwrap_or(top) + 1);
        let is_base = |&nth: &usize| {
            let warming = levels[nth..]
                .windows(2)
                .take_while(|pair| pair[1].temperature > pair[0].temperature);
            levels[nth].pressure >= INVERSION_HPA
                && levels[nth].temperature <= levels[nth - 1].temperature
                && warming
                    .last()
                    .is_some_and(|pair| pair[1].temperature - levels[nth].temperature >= INVERSION_K)
        };
        Some(Self {
            inversion: (1..levels.len()).find(is_base),
            has_tropopause: levels.len() < given,
            levels,
        })
    }

    /// From the tropopause down, or from the base of a low inversion for a cloud that is warm enough to lie under it.
    pub fn place(&self, kelvin: f32) -> Place {
        let base = self
            .inversion
            .filter(|&base| kelvin >= self.levels[base].temperature - COLDER_THAN_BASE_K);
        let levels = &self.levels[..base.map_or(self.levels.len(), |base| base + 1)];
        let top = levels[levels.len() - 1];
        let place = match levels.iter().rposition(|level| level.temperature >= kelvin) {
            Some(below) if below + 1 == levels.len() => match base.is_some() || self.has_tropopause {
                true => Place::at(top.pressure, base.is_none()),
                false => Place::past_end(top.pressure, top.temperature - kelvin),
            },
            Some(below) => {
                let (warmer, colder) = (levels[below], levels[below + 1]);
                let share = (warmer.temperature - kelvin) / (warmer.temperature - colder.temperature);
                Place::at(warmer.pressure * (colder.pressure / warmer.pressure).powf(share), false)
            }
            None => Place::at(levels[0].pressure, true),
        };
        Place {
            is_under_inversion: base.is_some(),
            ..place
        }
    }

    pub fn warmest(&self) -> f32 {
        self.levels
            .iter()
            .map(|level| level.temperature)
            .fold(f32::MIN, f32::max)
    }
}

/// Whether the first of some levels is one.
fn is_tropopause(levels: &[Level]) -> bool {
    if !TROPOPAUSE_HPA.contains(&levels[0].pressure) {
        return false;
    }
    let mut metres = 0.0;
    for (nth, pair) in levels.windows(2).enumerate() {
        metres += METRES_A_KELVIN * (pair[0].temperature + pair[1].temperature) / 2.0
            * (pair[0].pressure / pair[1].pressure).ln();
        if nth > 0 && metres > STABLE_DEPTH_M {
            break;
        }
        if levels[0].temperature - pair[1].temperature > STABLE_K_PER_M * metres {
            return false;
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column(levels: &[[f32; 2]]) -> Column {
        let level = |&[pressure, temperature]: &[f32; 2]| Level {
            pressure,
            temperature,
            height: f32::NAN,
            u: 0.0,
            v: 0.0,
        };
        Column::of(&levels.iter().map(level).collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn cloud_lies_under_a_low_inversion_and_no_higher_than_the_tropopause() {
        let marine = [
            [1000.0, 290.0],
            [925.0, 284.0],
            [850.0, 291.0],
            [700.0, 282.0],
            [500.0, 264.0],
            [250.0, 226.0],
        ];
        let column = column(&[&marine[..], &[[200.0, 225.0], [150.0, 223.0], [100.0, 210.0]]].concat());
        let found = [283.0, 287.0, 273.0, 215.0, 300.0].map(|kelvin| column.place(kelvin));
        assert_eq!(
            found.map(|place| place.hpa.round()),
            [925.0, 962.0, 592.0, 250.0, 1000.0]
        );
        assert_eq!(found.map(|place| place.is_at_limit), [false, false, false, true, true]);
        assert_eq!(
            found.map(|place| place.is_under_inversion),
            [true, true, false, false, true]
        );
    }

    #[test]
    fn an_inversion_on_the_ground_holds_no_cloud_under_it() {
        let night = column(&[[1000.0, 270.0], [925.0, 278.0], [850.0, 274.0], [700.0, 264.0]]);
        assert_eq!(night.place(274.0), Place::at(850.0, false));
    }
}
