//! The `filter` stage: the frames as they are matched. Heights are still taken from the frames as they were read.

use super::Screened;
use crate::base::error::{Error, Result};
use crate::base::keys::{Key, parameters};
use crate::base::memory;
use crate::image::filters::{self, Filter, Operation};
use crate::image::rain::{Decibels, Rain};
use crate::image::raster::Raster;
use crate::image::scene::Scene;
use crate::search::{Engine, Search, Targets};
use crate::stage::{Columns, Inputs, Stage};
use serde_json::Value;
use std::borrow::Cow;

parameters! {
    pub struct Filtering in Pixels {
        /// Preprocessing, in order, as NAME[:SIZE],... The names are background, highpass, contrast, cap, smooth and decibels
        filter: Option<String> = None => Key::other("Filters", "LIST", list);
    }
}

fn list(key: &Key, value: Value) -> Result<Value> {
    let text = value
        .as_str()
        .ok_or_else(|| key.refusal("names such as \"highpass:15,cap\"", &value))?;
    if text == "none" {
        return Ok(Value::Null);
    }
    let filters = Filter::parse_list(text).map_err(|why| Error::Settings(format!("{}: {why}", key.name)))?;
    Ok(Filter::list_text(&filters).into())
}

impl Filtering {
    pub fn filters(&self) -> Vec<Filter> {
        self.filter
            .as_ref()
            .and_then(|text| Filter::parse_list(text).ok())
            .unwrap_or_default()
    }

    /// Whether the result depends on frames beyond the scene's own.
    pub fn takes_background(&self) -> bool {
        self.filters()
            .iter()
            .any(|filter| filter.operation == Operation::Background)
    }
}

#[derive(Default)]
pub struct Filtered {
    frames: Vec<Raster>,
    notes: Vec<String>,
}

impl Columns for Filtered {
    fn bytes(&self) -> usize {
        0
    }

    fn warnings(&self) -> Vec<String> {
        self.notes.clone()
    }
}

/// Without what is left out, and after any filters.
pub fn matched_frames<'a>(inputs: &Inputs<'a>) -> Vec<&'a Raster> {
    match inputs.find::<Filtered>() {
        Some(filtered) => filtered.frames.iter().collect(),
        None => inputs.get::<Screened>().frames_to_match(inputs.scene),
    }
}

/// The search of every target.
pub fn search_of<'a>(inputs: &Inputs<'a>) -> Search<'a> {
    inputs.get::<Targets>().search(&matched_frames(inputs))
}

impl Stage for Filtering {
    const NAME: &'static str = "filter";
    type Output = Filtered;

    fn is_idle(&self, _: &Scene) -> bool {
        self.filter.is_none()
    }

    fn run(&self, inputs: &Inputs, engine: &mut Engine) -> Result<Filtered> {
        let (screened, mut made) = (
            inputs.get::<Screened>().frames_to_match(inputs.scene),
            Filtered::default(),
        );
        let bytes = 3 * screened.len() * size_of_val(screened[0].values());
        drop(memory::claim(bytes as u64, "filtering these frames").map_err(Error::Frames)?);
        for filter in self.filters() {
            engine.progress.check()?;
            let frames = if made.frames.is_empty() {
                screened.clone()
            } else {
                made.frames.iter().collect()
            };
            made.frames = apply(filter, &frames, inputs, &mut made.notes)?;
        }
        Ok(made)
    }
}

fn apply(
    Filter { operation, size }: Filter,
    frames: &[&Raster],
    inputs: &Inputs,
    notes: &mut Vec<String>,
) -> Result<Vec<Raster>> {
    let scene = inputs.scene;
    let each = |filter: &dyn Fn(&Raster) -> Raster| frames.iter().map(|frame| filter(frame)).collect();
    Ok(match operation {
        Operation::Highpass => each(&|frame| filters::highpass(frame, size)),
        Operation::Contrast => each(&|frame| filters::contrast(frame, size)),
        Operation::Cap => each(&|frame| filters::cap(frame, size)),
        Operation::Smooth => each(&|frame| filters::smooth(frame, size)),
        Operation::Decibels => {
            let rain = scene.middle().metadata.units.as_deref().and_then(Rain::in_units);
            let decibels = Decibels::of(frames, rain, size);
            let taken = if decibels.is_linear {
                "rates"
            } else {
                "decibels already"
            };
            notes.extend(
                rain.is_none()
                    .then(|| format!("the frames have no units of rain, and by their spread are taken to be {taken}")),
            );
            each(&|frame| filters::mapped(frame, |_, value| decibels.above_dry(value)))
        }
        Operation::Background => {
            let background = match &scene.series {
                Some((series, _)) => {
                    let background = series.background()?;
                    if [background.width(), background.height()] != scene.middle().size() {
                        return Err(Error::Frames(
                            "the sequence's frames differ in size, so it has no one background".into(),
                        ));
                    }
                    let screened = inputs.get::<Screened>();
                    notes.extend(screened.is_dithered.then(|| {
                        "the least values of dithered frames make a poor background, which can give wrong vectors: leave that filter out".into()
                    }));
                    screened.evened(background)
                }
                None => {
                    notes.push(format!(
                        "the background is from these {} frames alone, so it also takes away particles that move less than their width",
                        frames.len()
                    ));
                    Cow::Owned(
                        frames
                            .iter()
                            .fold(frames[0].clone(), |least, frame| filters::least_of(&least, frame)),
                    )
                }
            };
            each(&|frame| filters::mapped(frame, |nth, value| value - background.values()[nth]))
        }
    })
}
