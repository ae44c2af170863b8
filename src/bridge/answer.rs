//! One call: settings and a scene in, a document and warnings out.

use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::base::progress::Progress;
use crate::export::netcdf::{self, Empty};
use crate::export::{self, Format, Gate, Kind};
use crate::formats::document::{Array, Attribute, Document, Values};
use crate::formats::images::files_among;
use crate::formats::winds::References;
use crate::image::scene::Scene;
use crate::jobs::nowcast::{self, Nowcast};
use crate::pipeline::{Tracker, Tracking};
use crate::products::dense::planes_of_motion;
use crate::settings::Settings;
use crate::sky::Ancillary;
use serde::Deserialize;
use serde_json::{Map, Value};
use std::path::PathBuf;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Product {
    Vectors,
    /// With every variable, and each row's box.
    VectorsOfSequence,
    Field,
    /// The field alone, with no pixel missing.
    Motion,
    Nowcast(usize),
}

#[derive(Deserialize)]
pub struct Request {
    product: Product,
    preset: Option<PathBuf>,
    settings: Map<String, Value>,
    outputs: Vec<(Format, PathBuf)>,
    force: bool,
    reference: Vec<PathBuf>,
    /// What repeats it, if no command line can.
    command: Option<String>,
}

pub struct Answer {
    pub document: Document,
    pub warnings: Vec<String>,
}

#[derive(Default)]
pub struct Worker {
    tracker: Tracker,
    /// It holds the model that was last opened.
    last_sky: Ancillary,
}

impl Request {
    fn settings(&self, scene: Option<&Scene>) -> Result<Settings> {
        let has_boxes = ["sbox", "bbox"].iter().any(|key| self.settings.contains_key(*key));
        let is_nowcast = matches!(self.product, Product::Nowcast(_));
        let start = match &self.preset {
            Some(preset) => Settings::preset(preset)?,
            None if is_nowcast && !has_boxes && scene.is_some_and(nowcast::suits_radar) => Settings::preset("radar")?,
            None => Settings::default(),
        };
        start.with_keys(&self.settings)
    }

    /// Finds what is wrong with it before any frame is read.
    pub fn check(&self) -> Result<()> {
        match self.product {
            Product::Nowcast(steps) if !(1..=nowcast::MAX_STEPS).contains(&steps) => Err(Error::Settings(format!(
                "steps must be a whole number from 1 to {}, not {steps}",
                nowcast::MAX_STEPS
            ))),
            _ => self.settings(None).map(drop),
        }
    }

    fn admit(&self, scene: &Scene, settings: &Settings) -> Result<()> {
        let listed = scene.series.iter().flat_map(|(series, _)| files_among(series.inputs()));
        let mut gate = Gate::of_scene(scene)
            .guarding(listed)
            .guarding(settings.files())
            .guarding(&self.preset)
            .guarding(self.settings.values().filter_map(Value::as_str))
            .guarding(References::files(&self.reference));
        gate.is_forced = self.force;
        gate.admit(self.outputs.iter().map(|(format, path)| (Kind::Data(*format), &**path)))?;
        let suits = |(format, path): &(Format, PathBuf)| format.check_suits(scene, path);
        self.outputs.iter().try_for_each(suits)
    }
}

impl Worker {
    pub fn answer(&mut self, scene: &Scene, request: &Request, progress: &Progress) -> Result<Answer> {
        let mut settings = request.settings(Some(scene))?;
        settings.stages.sky.kept_model = self.last_sky.kept_model.clone();
        self.last_sky.clone_from(&settings.stages.sky);
        request.admit(scene, &settings)?;
        let has_references = !request.reference.is_empty();
        let references = has_references
            .then(|| References::read(&request.reference))
            .transpose()?;

        let mut tracking = self.tracker.track_with(scene, &settings, progress)?;
        tracking.command.clone_from(&request.command);
        let is_named = |key: &str| request.settings.get(key).is_some_and(|value| !value.is_null());
        let mut warnings = tracking.warnings_naming(is_named);
        if let Some(references) = references {
            tracking.validate(&references)?;
            warnings.extend(references.notes.clone());
        }
        // One output that fails does not cost the others.
        let save = |(format, path): &(Format, PathBuf)| export::save(&tracking, *format, path);
        let written: Vec<_> = request.outputs.iter().map(save).collect();
        written.into_iter().collect::<Result<()>>()?;
        let formats = request.outputs.iter().map(|(format, _)| *format);
        warnings.extend(formats.filter_map(|format| export::warning_about(&tracking, format)));

        let mut document = self.document(&tracking, request.product, progress)?;
        warnings.extend(
            tracking
                .dense
                .get()
                .into_iter()
                .flat_map(|dense| dense.warnings.clone()),
        );
        let texts = [
            ("summary", Some(tracking.summary())),
            ("engine", Some(tracking.run.engine_label().to_string())),
            ("validation", tracking.validation.as_ref().map(Value::to_string)),
        ];
        let attribute = |(name, text): (&str, Option<String>)| Some((name.into(), Attribute::Text(text?)));
        document.attributes.extend(texts.into_iter().filter_map(attribute));
        Ok(Answer { document, warnings })
    }

    fn document(&mut self, tracking: &Tracking, product: Product, progress: &Progress) -> Result<Document> {
        let [width, height] = tracking.scene.middle().size();
        let bytes = match product {
            Product::Field => export::field::BYTES_PER_PIXEL * width * height,
            _ => netcdf::BYTES_PER_TARGET * tracking.rows().all().len(),
        };
        drop(memory::claim(bytes as u64, "the result").map_err(Error::Frames)?);
        Ok(match product {
            Product::Vectors => netcdf::vectors(tracking, Empty::LeftOut),
            Product::VectorsOfSequence => with_boxes(netcdf::vectors(tracking, Empty::Kept), tracking),
            Product::Field => {
                let dense = self.tracker.field(tracking, progress)?;
                export::field::gridded(tracking, &dense).into_document()
            }
            Product::Motion => {
                let planes = planes_of_motion(&self.tracker.field(tracking, progress)?.field, [width, height]);
                let dimensions = [("component", 2), ("y", height), ("x", width)];
                Document {
                    arrays: vec![Array::with_gaps("motion", &dimensions.map(|(name, _)| name), planes)],
                    dimensions: dimensions.map(|(name, size)| (name.into(), size)).into(),
                    ..Document::default()
                }
            }
            Product::Nowcast(steps) => Nowcast::new(&mut self.tracker, tracking, steps, progress)?
                .gridded()
                .into_document(),
        })
    }
}

/// Where boxes are split the rows are a list, so this adds the grid of boxes and each row's place in it.
fn with_boxes(mut document: Document, tracking: &Tracking) -> Document {
    let rows = tracking.rows();
    let (Some(layers), Some(grid)) = (&rows.legs.layers, rows.targets.grid()) else {
        return document;
    };
    let mut boxes: Vec<i32> = rows.all().map(|row| row as i32).collect();
    for (target, second) in (0..rows.count()).filter_map(|target| Some((target, layers.second(target)?))) {
        boxes[second] = target as i32;
    }
    document
        .arrays
        .push(Array::new("box", &["target"], Values::Ints(boxes)));
    for (name, axis, count) in [("box_y", 1, grid.rows), ("box_x", 0, grid.columns)] {
        let centre = |nth: usize| rows.targets.centre(0)[axis] + (nth * grid.step) as f64;
        document.add_axis(name, &[], (0..count).map(centre).collect());
    }
    document
}
