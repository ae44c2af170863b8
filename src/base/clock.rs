//! How times are taken.

use serde::{Deserialize, Serialize};
use std::time::Instant;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    GpuTimestamps,
    #[default]
    Wall,
}

impl Clock {
    pub fn label(self) -> &'static str {
        match self {
            Self::GpuTimestamps => "GPU timestamps",
            Self::Wall => "wall clock",
        }
    }
}

pub fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}
