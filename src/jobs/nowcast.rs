//! Makes a nowcast from a result, scores it against the frames that follow, and writes it.

use super::animation::Gif;
use super::footage::Footage;
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::base::progress::Progress;
use crate::base::statistics::three_figures;
use crate::export::gridded::{Gridded, Variable};
use crate::export::netcdf::UNIX_SECONDS;
use crate::image::frame::{Frame, Metadata};
use crate::image::rain::Rain;
use crate::image::scene::{Scene, check_pair};
use crate::pipeline::{Tracker, Tracking};
use crate::products::nowcast::Advection;
use crate::products::nowcast::skill::{Event, Score};
use crate::render::{Layer, MapFigure, MapStyle};
use std::path::Path;
use std::sync::Arc;

pub const MAX_STEPS: usize = 288;
pub const USUAL_STEPS: usize = 6;
pub const USUAL_MM_AN_HOUR: f64 = 1.0;
/// A frame stands for a step if their times are within this share of an interval.
const SAME_TIME_SHARE: f64 = 0.1;
pub const CAVEAT: &str = "The last frame is only carried along the motion: nothing grows or decays.";

/// Smaller frames hold too few of the radar preset's boxes.
const LEAST_RADAR_SIDE: usize = 192;

/// Whether the radar preset is the one to start from.
pub fn suits_radar(scene: &Scene) -> bool {
    let units = scene.middle().metadata.units.as_deref();
    units.and_then(Rain::in_units).is_some() && scene.middle().size().iter().all(|&side| side >= LEAST_RADAR_SIDE)
}

pub struct Nowcast {
    pub tracking: Tracking,
    /// One for each step, named by how far ahead it is.
    pub frames: Vec<Arc<Frame>>,
}

fn lead_text(step: usize, interval_s: Option<f64>) -> String {
    match interval_s.map(|seconds| seconds * step as f64) {
        Some(seconds @ 60.0..) => format!("{} min", (seconds / 6.0).round() / 10.0),
        Some(seconds) => format!("{} s", three_figures(seconds)),
        None => format!("{step} x the interval"),
    }
}

impl Nowcast {
    pub fn new(tracker: &mut Tracker, tracking: &Tracking, steps: usize, progress: &Progress) -> Result<Self> {
        let (scene, interval_s) = (&tracking.scene, tracking.interval_s());
        let (last, screened) = (&scene.frames[scene.frames.len() - 1], tracking.screened().frames(scene));
        let bytes = (steps + 2) * size_of_val(last.raster.values());
        drop(memory::claim(bytes as u64, format_args!("a nowcast of {steps} steps")).map_err(Error::Frames)?);
        let mut advection = Advection::new(
            screened[screened.len() - 1],
            &tracker.field(tracking, &progress.part())?.field,
        );
        let frame = |step: usize| {
            progress.advance(step - 1, steps)?;
            let lead =
                interval_s.and_then(|seconds| jiff::SignedDuration::try_from_secs_f64(seconds * step as f64).ok());
            let time = last
                .metadata
                .time
                .zip(lead)
                .and_then(|(time, lead)| time.checked_add(lead).ok());
            let valid = time
                .map(|time| format!(", for {} UTC", time.strftime("%Y-%m-%d %H:%M")))
                .unwrap_or_default();
            let name = format!("NOWCAST +{}{valid}", lead_text(step, interval_s));
            Ok(Arc::new(Frame::in_memory(
                name,
                advection.step(),
                Metadata {
                    time,
                    ..last.metadata.clone()
                },
            )))
        };
        Ok(Self {
            frames: (1..=steps).map(frame).collect::<Result<_>>()?,
            tracking: tracking.clone(),
        })
    }

    fn last_observed(&self) -> &Frame {
        &self.tracking.scene.frames[self.tracking.scene.frames.len() - 1]
    }

    /// `threshold` is in mm/h for rain, which needs none, and otherwise in the frames' units. With it comes its text.
    pub fn event(&self, threshold: Option<f64>) -> Option<(Event, String)> {
        let metadata = &self.last_observed().metadata;
        let (units, is_below) = (metadata.units.as_deref().unwrap_or_default(), metadata.is_kelvin());
        let mm_an_hour = threshold.unwrap_or(USUAL_MM_AN_HOUR);
        let (value, text) =
            match Rain::in_units(units).and_then(|rain| rain.value_of(mm_an_hour, self.tracking.interval_s())) {
                Some(value) => (value, format!("{mm_an_hour} mm/h")),
                None => (threshold?, format!("{} {units}", threshold?).trim_end().to_owned()),
            };
        Some((
            Event {
                threshold: value as f32,
                is_below,
            },
            format!("{text} or {}", if is_below { "less" } else { "more" }),
        ))
    }

    /// Against the footage's frames from `next` on: by their times unless `dt` overrides those, and otherwise up to a gap.
    /// With them come the reasons why any frames could not serve.
    pub fn scores(&self, footage: &Footage, next: usize, event: Option<Event>) -> (Vec<Score>, Vec<String>) {
        let (last, mut scores, mut faults) = (self.last_observed(), Vec::new(), Vec::new());
        let mut has_skipped = false;
        for index in next..footage.count().min(next + self.frames.len()) {
            has_skipped |= footage.has_gap_after(index - 1);
            let read = footage.frame(index).map_err(|why| why.to_string());
            let observed = match read.and_then(|frame| check_pair(last, &frame).map(|()| frame)) {
                Ok(observed) => observed,
                Err(why) => {
                    faults.push(format!("a step of the nowcast is not scored: {why}"));
                    continue;
                }
            };
            let place = match (observed.metadata.time, self.tracking.interval_s()) {
                (Some(time), Some(interval_s)) if self.tracking.settings.stages.prepare.dt.is_none() => {
                    self.frames.iter().position(|frame| {
                        frame.metadata.time.is_some_and(|own| {
                            own.duration_since(time).as_secs_f64().abs() <= SAME_TIME_SHARE * interval_s
                        })
                    })
                }
                _ => (!has_skipped).then_some(index - next),
            };
            let score = |place: usize| {
                Score::of(
                    place + 1,
                    &observed.name,
                    [&self.frames[place].raster, &last.raster, &observed.raster],
                    event,
                )
            };
            scores.extend(place.and_then(score));
        }
        (scores, faults)
    }

    pub fn gridded(&self) -> Gridded<'_> {
        let metadata = &self.last_observed().metadata;
        let steps = (1..=self.frames.len()).map(|step| step as f64);
        let dated: Option<Vec<f64>> = self
            .frames
            .iter()
            .map(|frame| Some(frame.metadata.time?.as_duration().as_secs_f64()))
            .collect();
        let times = match (dated, self.tracking.interval_s()) {
            (Some(dated), _) => (UNIX_SECONDS, dated),
            (None, Some(seconds)) => ("s", steps.map(|step| step * seconds).collect()),
            (None, None) => ("1", steps.collect()),
        };
        let values = self
            .frames
            .iter()
            .flat_map(|frame| frame.raster.values())
            .copied()
            .collect();
        let (name, units) = (variable_name(metadata), metadata.units.as_deref().unwrap_or_default());
        let long_name = format!("nowcast of {}", metadata.channel.as_deref().unwrap_or("the image"));
        let comment = format!(
            "A nowcast from {}. {CAVEAT} What flows in from outside is missing.",
            self.last_observed().name
        );
        let gridded = Gridded::of_pixels(
            &self.tracking,
            &comment,
            vec![Variable::new(&name, units, &long_name, values)],
        );
        Gridded {
            times: Some((times.0.into(), times.1)),
            ..gridded
        }
    }

    /// The observed frames, and then the nowcast's.
    pub fn write_gif(&self, tracker: &mut Tracker, style: &MapStyle, path: &Path, progress: &Progress) -> Result<()> {
        let (mut gif, mut style) = (Gif::new(path)?, style.clone());
        style.show(Layer::Vectors, false);
        let mut figure = MapFigure::new(tracker, &self.tracking, None, &style, &progress.part())?;
        let observed = self.tracking.scene.frames.iter().map(|frame| {
            let when = frame.metadata.time.map_or(frame.name.clone(), |time| {
                time.strftime("%Y-%m-%d %H:%M UTC").to_string()
            });
            (frame, format!("Observed, {when}"))
        });
        let all: Vec<_> = observed
            .chain(self.frames.iter().map(|frame| (frame, frame.name.clone())))
            .collect();
        for (nth, (frame, title)) in all.iter().enumerate() {
            progress.advance(nth, all.len())?;
            figure.show_instead(Arc::clone(frame), title, CAVEAT);
            gif.add(&figure, &self.tracking)?;
        }
        gif.finish()
    }
}

/// The frames' own, as far as NetCDF allows it.
fn variable_name(metadata: &Metadata) -> String {
    let own = metadata
        .channel
        .as_deref()
        .and_then(|name| name.rsplit('/').next())
        .unwrap_or_default();
    let words: Vec<&str> = own
        .split(|letter: char| !letter.is_ascii_alphanumeric() && !"_-.".contains(letter))
        .filter(|word| !word.is_empty())
        .collect();
    let name = words.join("_");
    let is_allowed =
        name.starts_with(|letter: char| letter.is_ascii_alphabetic()) && !["time", "x", "y", "crs"].contains(&&*name);
    if is_allowed { name } else { "image".into() }
}
