//! What a test of quality is made of.

use crate::base::keys::{Group, Key};
use crate::stage::Inputs;
use crate::winds::Status;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    AtLeast,
    AtMost,
}

#[derive(Clone, Copy)]
pub enum Limit {
    Fixed(f64),
    /// One that the user can change or turn off.
    Setting {
        key: Key,
        default: Option<f64>,
    },
    /// A fixed one, which holds for as long as the test of this status is on.
    Beside(Status, f64),
    /// That of [`Stillness`](super::Stillness), when stationary vectors are rejected.
    Stillness,
}

impl Limit {
    pub const fn setting(name: &'static str, default: f64, key: Key, help: &'static str) -> Self {
        Self::Setting {
            key: key.named(name, Group::Quality, help),
            default: Some(default),
        }
    }

    /// A setting that starts off.
    pub const fn optional(name: &'static str, key: Key, help: &'static str) -> Self {
        Self::Setting {
            key: key.named(name, Group::Quality, help),
            default: None,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Reading {
    pub value: f32,
    /// What the limit is multiplied by for this target.
    pub slack: f64,
}

impl From<f32> for Reading {
    fn from(value: f32) -> Self {
        Self { value, slack: 1.0 }
    }
}

/// Reads a target's value, unless the test cannot be made there.
pub type Gauge<'a> = Box<dyn Fn(usize) -> Option<Reading> + Sync + 'a>;

#[derive(Clone, Copy)]
pub enum Measure {
    /// From the target's own row of the table.
    Own(for<'a> fn(&Inputs<'a>) -> Gauge<'a>),
    /// These two look at neighbours, and trust those that passed the tests before them.
    MedianResidual,
    QualityIndex,
}

#[derive(Clone, Copy)]
pub struct Test {
    /// Of the value, in the inspector.
    pub label: &'static str,
    pub bound: Bound,
    pub limit: Limit,
    pub measure: Measure,
}

impl Bound {
    #[inline]
    pub fn is_broken_by(self, reading: Reading, limit: f64) -> bool {
        let limit = (limit * reading.slack) as f32;
        match self {
            Self::AtLeast => reading.value < limit,
            Self::AtMost => reading.value > limit,
        }
    }
}

pub fn gauge<'a>(value: impl Fn(usize) -> Option<f32> + Sync + 'a) -> Gauge<'a> {
    Box::new(move |target| value(target).map(Reading::from))
}
