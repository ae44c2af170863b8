//! The limits of the tests, as the user has set them.

use super::test::{Limit, Test};
use crate::base::keys::{Field, Key, Parameters, parameters};
use crate::winds::Status;

parameters! {
    pub struct Stillness in Quality {
        /// Motion under this many pixels is flagged as stationary: often land or a fixed pattern
        stationary_below: f64 = 0.3 => Key::at_least("Stationary below", 0.0).in_units(" px").in_notches_of(0.01);
        /// Reject stationary vectors instead of only flagging them
        reject_stationary: bool = false => Key::switch("Reject stationary");
    }
}

parameters! {
    pub struct Exporting in Quality {
        /// Leave rejected targets and layers out of the exports
        only_ok: bool = false => Key::switch("Export only what is ok");
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Thresholds {
    pub exporting: Exporting,
    /// By status, for the tests that have a setting. `None` turns one off.
    settings: [Option<f64>; Status::ALL.len()],
    pub stillness: Stillness,
}

impl Default for Thresholds {
    fn default() -> Self {
        let mut settings = [None; Status::ALL.len()];
        for (status, test) in Status::TESTS {
            if let Limit::Setting { default, .. } = test.limit {
                settings[*status as usize] = default;
            }
        }
        Self {
            settings,
            stillness: Stillness::default(),
            exporting: Exporting::default(),
        }
    }
}

impl Parameters for Thresholds {
    fn fields() -> Vec<Field<Self>> {
        let of_test = |&(status, test): &(Status, Test)| {
            let Limit::Setting { key, .. } = test.limit else {
                return None;
            };
            let get = move |thresholds: &Self| thresholds.settings[status as usize];
            Some(Field::new(key, get, move |thresholds: &mut Self, limit| {
                thresholds.settings[status as usize] = limit
            }))
        };
        let of_stillness =
            |field: Field<Stillness>| field.within(|all: &Self| &all.stillness, |all| &mut all.stillness);
        let of_exporting =
            |field: Field<Exporting>| field.within(|all: &Self| &all.exporting, |all| &mut all.exporting);
        Status::TESTS
            .iter()
            .filter_map(of_test)
            .chain(Stillness::fields().into_iter().map(of_stillness))
            .chain(Exporting::fields().into_iter().map(of_exporting))
            .collect()
    }
}

impl Thresholds {
    /// `None` if the test is off.
    pub fn limit(&self, status: Status, test: &Test) -> Option<f64> {
        match test.limit {
            Limit::Fixed(limit) => Some(limit),
            Limit::Beside(other, limit) => self.settings[other as usize].map(|_| limit),
            Limit::Setting { .. } => self.settings[status as usize],
            Limit::Stillness => self
                .stillness
                .reject_stationary
                .then_some(self.stillness.stationary_below),
        }
    }
}
