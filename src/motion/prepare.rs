//! The `prepare` stage: the time between the frames.
//!
//! What is made from a frame's pixels alone, such as its halves and its spline, stays with the frame instead, since
//! one frame serves three triplets.

use crate::base::error::{Error, Result};
use crate::base::keys::{Key, parameters};
use crate::search::Engine;
use crate::stage::{Columns, Inputs, Stage};
use serde_json::Value;

parameters! {
    pub struct Prepare in Winds {
        /// Time between frames, where the files do not say
        dt: Option<Vec<f64>> = None
            => Key::other("Interval", "SECONDS[,SECONDS]", seconds).in_units(" s").usually(600.0).of_these_frames();
    }
}

fn seconds(key: &Key, value: Value) -> Result<Value> {
    let list = value.as_array().cloned().unwrap_or(vec![value.clone()]);
    let is_positive = |seconds: &Value| seconds.as_f64().is_some_and(|seconds| seconds > 0.0);
    if (1..=2).contains(&list.len()) && list.iter().all(is_positive) {
        Ok(list.into())
    } else {
        Err(key.refusal("one or two positive numbers of seconds", &value))
    }
}

#[derive(Debug, Clone)]
pub struct Intervals {
    /// One for each leg.
    pub seconds: Option<Vec<f64>>,
    /// What turns each leg's pixels into pixels in the mean interval.
    pub to_mean: Vec<f32>,
    is_dt_unused: bool,
}

impl Intervals {
    /// A leg's time, as a multiple of the mean.
    pub fn relative(&self, leg: usize) -> f32 {
        self.to_mean[leg].recip()
    }
}

impl Columns for Intervals {
    fn bytes(&self) -> usize {
        0
    }

    fn warnings(&self) -> Vec<String> {
        Vec::from_iter(
            self.is_dt_unused
                .then(|| "the files give their own times, so dt is not used".into()),
        )
    }
}

impl Stage for Prepare {
    const NAME: &'static str = "prepare";
    type Output = Intervals;

    /// What the files say comes first.
    fn run(&self, inputs: &Inputs, _: &mut Engine) -> Result<Intervals> {
        let (legs, from_files) = (inputs.scene.frames.len() - 1, inputs.scene.intervals());
        if self.dt.as_ref().is_some_and(|dt| dt.len() > legs) {
            return Err(Error::Settings(
                "dt gives two intervals, but a pair of frames has one".into(),
            ));
        }
        let is_dt_unused = self.dt.is_some() && from_files.is_some();
        let seconds = from_files.or(self
            .dt
            .as_ref()
            .map(|dt| dt.iter().copied().cycle().take(legs).collect()));
        let to_mean = |leg: usize| match &seconds {
            Some(seconds) => (seconds.iter().sum::<f64>() / legs as f64 / seconds[leg]) as f32,
            None => 1.0,
        };
        Ok(Intervals {
            to_mean: (0..legs).map(to_mean).collect(),
            seconds,
            is_dt_unused,
        })
    }
}
