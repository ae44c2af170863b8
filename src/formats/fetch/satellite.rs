//! Which GOES satellite was where.

use jiff::civil::{Date, date};
use jiff::{Timestamp, tz};
use serde::{Deserialize, Serialize};

/// The days on which GOES-19 took over from GOES-16, and GOES-18 from GOES-17.
const EAST_CHANGED: Date = date(2025, 4, 7);
const WEST_CHANGED: Date = date(2023, 1, 4);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Satellite {
    East,
    West,
    #[serde(untagged)]
    Number(u8),
}

impl Satellite {
    pub fn number_at(self, time: Timestamp) -> u8 {
        let day = tz::Offset::UTC.to_datetime(time).date();
        match self {
            Self::East if day < EAST_CHANGED => 16,
            Self::East => 19,
            Self::West if day < WEST_CHANGED => 17,
            Self::West => 18,
            Self::Number(number) => number,
        }
    }
}
