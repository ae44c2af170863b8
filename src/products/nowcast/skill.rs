//! How a nowcast compares with what then happened, beside the forecast that nothing changes.

use crate::image::raster::Raster;
use serde::Serialize;

/// Values that count as an event.
#[derive(Debug, Clone, Copy)]
pub struct Event {
    /// In the frames' units.
    pub threshold: f32,
    /// Cloud in kelvin is what lies under its threshold.
    pub is_below: bool,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Skill {
    /// In the frames' units.
    pub rms_error: f64,
    /// These three need an event that happened or was forecast.
    pub critical_success_index: Option<f64>,
    pub probability_of_detection: Option<f64>,
    pub false_alarm_ratio: Option<f64>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Score {
    pub step: usize,
    /// The frame that it is scored against.
    pub observed: String,
    /// Both are scored on the pixels that all three frames have.
    pub pixels: usize,
    pub nowcast: Skill,
    pub persistence: Skill,
}

impl Score {
    /// `None` if they have no pixel in common.
    pub fn of(step: usize, name: &str, [nowcast, last, observed]: [&Raster; 3], event: Option<Event>) -> Option<Self> {
        let is_shared = |&nth: &usize| {
            [nowcast, last, observed]
                .iter()
                .all(|frame| !frame.values()[nth].is_nan())
        };
        let shared = || (0..observed.values().len()).filter(is_shared);
        let skill = |forecast: &Raster| {
            Skill::of(
                shared().map(|nth| [forecast.values()[nth], observed.values()[nth]]),
                event,
            )
        };
        Some(Self {
            step,
            observed: name.into(),
            pixels: Some(shared().count()).filter(|&count| count > 0)?,
            nowcast: skill(nowcast),
            persistence: skill(last),
        })
    }
}

impl Skill {
    fn of(pairs: impl Iterator<Item = [f32; 2]>, event: Option<Event>) -> Self {
        let happens = |value: f32| {
            event.is_some_and(|it| {
                if it.is_below {
                    value <= it.threshold
                } else {
                    value >= it.threshold
                }
            })
        };
        // By whether it was forecast, and whether it happened.
        let (mut counts, mut squares) = ([[0.0; 2]; 2], 0.0);
        for [forecast, observed] in pairs {
            counts[usize::from(happens(forecast))][usize::from(happens(observed))] += 1.0;
            squares += f64::from(forecast - observed).powi(2);
        }
        let [[quiet, misses], [false_alarms, hits]] = counts;
        let share = |part: f64, whole: f64| (whole > 0.0).then(|| part / whole);
        Self {
            rms_error: (squares / (quiet + misses + false_alarms + hits)).sqrt(),
            critical_success_index: share(hits, hits + misses + false_alarms),
            probability_of_detection: share(hits, hits + misses),
            false_alarm_ratio: share(false_alarms, hits + false_alarms),
        }
    }
}
