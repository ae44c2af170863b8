//! How much work one submission may hold, so that the desktop stays alive and the work can be cancelled.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// What is assumed of an adapter until it has been measured.
#[derive(Clone, Copy)]
struct Habits {
    /// Modelled operations a second, of a modest device of its kind.
    rate: f64,
    submission_seconds: f64,
    /// A dispatch of fewer lanes takes no less time.
    filling_lanes: usize,
}

const HARDWARE: Habits = Habits {
    rate: 5e11,
    submission_seconds: 0.1,
    filling_lanes: 32_768,
};
const SOFTWARE: Habits = Habits {
    rate: 1e9,
    submission_seconds: 0.25,
    filling_lanes: 512,
};
/// Keeps a time that rounds to zero from giving an endless rate.
const LEAST_SECONDS: f64 = 1e-6;

/// Work of one kind goes at about one rate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct WorkKind(u64);

impl WorkKind {
    pub fn of(what: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        what.hash(&mut hasher);
        Self(hasher.finish())
    }
}

pub struct Pace {
    habits: Habits,
    rates: HashMap<WorkKind, f64>,
}

impl Pace {
    pub(super) fn new(is_software: bool) -> Self {
        Self {
            habits: if is_software { SOFTWARE } else { HARDWARE },
            rates: HashMap::new(),
        }
    }

    fn rate(&self, kind: WorkKind) -> f64 {
        self.rates.get(&kind).copied().unwrap_or(self.habits.rate)
    }

    pub(super) fn record(&mut self, kind: WorkKind, operations: f64, ms: f64) {
        let seconds = (ms / 1e3).max(LEAST_SECONDS);
        // A sliver cannot fill the device, so being slow over one says nothing.
        if operations / seconds > self.rate(kind) || seconds > self.habits.submission_seconds {
            self.rates.insert(kind, operations / seconds);
        }
    }

    /// Modelled operations for one submission.
    pub fn affordable(&self, kind: WorkKind) -> f64 {
        self.rate(kind) * self.habits.submission_seconds
    }

    pub fn filling_lanes(&self) -> usize {
        self.habits.filling_lanes
    }
}
