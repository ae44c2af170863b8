//! The `prepare` stage: the time between the frames.
//!
//! What is made from a frame's pixels alone, such as its halves and its spline, stays with the frame instead, since
//! one frame serves three triplets.

use crate::base::error::{Error, Result};
use crate::base::keys::{Key, parameters};
use crate::image::scene::Scene;
use crate::search::Engine;
use crate::stage::{Columns, Inputs, Stage};
use serde_json::Value;

/// Times that are off by this share of an interval put the winds off by as much.
const NOTICEABLE_SHARE: f64 = 0.005;

parameters! {
    pub struct Prepare in Winds {
        /// Time between frames, in place of any that the files give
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
    doubts: Vec<String>,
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
        self.doubts.clone()
    }
}

impl Stage for Prepare {
    const NAME: &'static str = "prepare";
    type Output = Intervals;

    fn run(&self, inputs: &Inputs, _: &mut Engine) -> Result<Intervals> {
        let (legs, from_files) = (inputs.scene.frames.len() - 1, inputs.scene.intervals());
        if self.dt.as_ref().is_some_and(|dt| dt.len() > legs) {
            return Err(Error::Settings(
                "dt gives two intervals, but a pair of frames has one".into(),
            ));
        }
        let given: Option<Vec<f64>> = self
            .dt
            .as_ref()
            .map(|dt| dt.iter().copied().cycle().take(legs).collect());
        let mut doubts = Vec::from_iter(match (&given, &from_files) {
            (Some(given), Some(from_files)) => overridden(given, from_files),
            (None, Some(from_files)) => doubt_about_times(inputs.scene, from_files)?,
            _ => None,
        });
        if let Some(names) = inputs
            .scene
            .has_uneven_names
            .as_ref()
            .filter(|_| self.dt.as_ref().is_none_or(|dt| dt.len() < 2))
        {
            doubts.push(format!(
        "the numbers of {names} are not evenly spaced, so a frame may be missing; if so, give both intervals with --dt"
    ));
        }
        let seconds = given.or(from_files);
        let to_mean = |leg: usize| match &seconds {
            Some(seconds) => (seconds.iter().sum::<f64>() / legs as f64 / seconds[leg]) as f32,
            None => 1.0,
        };
        Ok(Intervals {
            to_mean: (0..legs).map(to_mean).collect(),
            seconds,
            doubts,
        })
    }
}

fn overridden(given: &[f64], from_files: &[f64]) -> Option<String> {
    let differs = given
        .iter()
        .zip(from_files)
        .any(|(given, own)| (given - own).abs() > NOTICEABLE_SHARE * given);
    let own: Vec<_> = from_files.iter().map(f64::to_string).collect();
    differs.then(|| {
        format!(
            "dt is used in place of the files' own times, which are {} s apart",
            own.join(" and ")
        )
    })
}

fn doubt_about_times(scene: &Scene, intervals: &[f64]) -> Result<Option<String>> {
    if let Some(leg) = intervals.iter().position(|&seconds| seconds <= 0.0) {
        let (first, second) = (&scene.frames[leg].name, &scene.frames[leg + 1].name);
        return Err(Error::Frames(format!(
            "{first} and {second} have the same time; if they are different frames, give the interval with --dt"
        )));
    }
    let resolution = scene
        .frames
        .iter()
        .map(|frame| frame.metadata.time_resolution_s)
        .fold(0.0, f64::max);
    let share = resolution / intervals.iter().copied().fold(f64::MAX, f64::min);
    Ok((share > NOTICEABLE_SHARE).then(|| {
        format!(
            "the times are stored too coarsely (as in float32) and are good only to {resolution} s, so the winds may be \
             off by {:.0} %; give the true interval with --dt",
            (100.0 * share).ceil()
        )
    }))
}
