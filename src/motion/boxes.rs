//! The `targets` stage: how large the boxes are, and where.

use super::Screened;
use crate::base::error::{Error, Result};
use crate::base::keys::{Control, Group, Key, parameters};
use crate::geo::Disk;
use crate::image::scene::Scene;
use crate::search::{Engine, Grid, MAX_SEARCH_BOX, Search, SearchSpec, TARGET_BOXES, Targets};
use crate::stage::{Columns, Inputs, Stage};
use serde::Deserialize;
use serde_json::Value;
use std::sync::Arc;

const MAX_STEP: usize = 4096;
/// Keeps a step that is whole on paper from being rounded down.
const ROUNDING_SLACK: f64 = 1e-9;
/// What a growing target box leaves to search in, as it pushes the search box before it.
const LEAST_ROOM: usize = 4;
/// Drawn lines take pixels from a box, and others from its match, but leave texture all over it. So under a dense map
/// the share that must be present is raised to this power, which keeps 1 as it is.
const POWER_UNDER_A_MAP: f64 = 1.5;

parameters! {
    pub struct Boxes in Search {
        /// Side of the box that is tracked, in pixels. Larger is steadier, and smaller shows more detail
        sbox: usize = 24 => Key::whole("Target box", TARGET_BOXES).in_units(" px").shown_as(Control::LogarithmicSlider);
        /// Side of the area searched, centred on the target, in pixels. It bounds the fastest motion found
        bbox: usize = 54 => Key::whole("Search box", *TARGET_BOXES.start()..=MAX_SEARCH_BOX)
            .in_units(" px")
            .shown_as(Control::LogarithmicSlider);
        /// Percent of a target that it shares with the next
        overlap: f64 = 50.0
            => Key::real("Overlap", 0.0..=100.0).in_units(" %").shown_as(Control::Slider { least: 0.0, most: 95.0 }),
            then Self::forget_step;
        /// Pixels between targets, in place of the overlap
        step: Option<usize> = None => Key::whole("Step", 1..=MAX_STEP).shown_as(Control::None);
        /// The share of a box that must be present in both frames. 1 leaves out every box that touches a missing pixel
        min_valid: f64 = 0.5 => Key::real("Min valid share", 0.0..=1.0).in_notches_of(0.005).listed_under(Group::Pixels);
        /// Track only the boxes that lie in this rectangle of pixels. Coordinates stay the frame's
        region: Option<[u32; 4]> = None
            => Key::other("Region", "X,Y,WIDTH,HEIGHT", rectangle).of_these_frames().listed_under(Group::Pixels);
    }
    unlisted {
        /// The first pixel of each target, for targets that do not lie on the grid.
        corners: Option<Arc<[[usize; 2]]>> = None;
    }
}

fn rectangle(key: &Key, value: Value) -> Result<Value> {
    let whole = |pixels: f64| (f64::from(pixels as u32) == pixels).then_some(pixels as u32);
    match <[f64; 4]>::deserialize(&value).map(|region| region.map(whole)) {
        Ok([Some(x), Some(y), Some(width @ 1..), Some(height @ 1..)]) => Ok([x, y, width, height].into()),
        _ => Err(key.refusal(
            "four whole numbers, X,Y,WIDTH,HEIGHT, with none negative and a size above 0",
            &value,
        )),
    }
}

impl Boxes {
    /// In a region, those of the whole frame's targets that fit in it, so that each gives the vector that it would have.
    fn grid(&self, spec: &SearchSpec, image: [usize; 2]) -> Result<Grid> {
        let Some([x, y, width, height]) = self.region.map(|region| region.map(|pixels| pixels as usize)) else {
            return Grid::within(spec, [0, 0], image);
        };
        let (start, end) = ([x, y], [image[0].min(x + width), image[1].min(y + height)]);
        if (0..2).any(|axis| start[axis] + spec.target_box > end[axis]) {
            return Err(Error::Settings(format!(
                "the region {x},{y},{width},{height} holds no target box of {} px within the frame's {} x {} px",
                spec.target_box, image[0], image[1]
            )));
        }
        let first = |axis: usize| {
            Some(start[axis].next_multiple_of(spec.step)).filter(|first| first + spec.target_box <= end[axis])
        };
        let origin = [0, 1].map(|axis| first(axis).unwrap_or(start[axis]));
        Grid::within(spec, origin, [0, 1].map(|axis| end[axis] - origin[axis]))
    }

    /// Of the frames as they were read, for planning.
    pub fn search<'a>(&self, scene: &'a Scene) -> Result<Search<'a>> {
        let spec = self.spec()?;
        Ok(Search::on_grid(
            &scene.rasters(),
            spec,
            self.grid(&spec, scene.middle().size())?,
        ))
    }

    fn forget_step(&mut self) {
        self.step = None;
    }

    pub fn spec(&self) -> Result<SearchSpec> {
        let Self {
            sbox,
            bbox,
            overlap,
            step,
            ..
        } = *self;
        if bbox < sbox {
            return Err(Error::Settings(format!(
                "bbox ({bbox}) must be at least sbox ({sbox}): the search box holds the target box"
            )));
        }
        let by_overlap = (sbox as f64 * (100.0 - overlap) / 100.0 + ROUNDING_SLACK) as usize;
        Ok(SearchSpec {
            target_box: sbox,
            search_box: bbox,
            step: step.unwrap_or(by_overlap.max(1)),
        })
    }

    /// The same boxes with any step given as an overlap, which is the only way that a slider can show it.
    pub fn as_overlap(&self) -> Self {
        let of_step = |step: usize| (100.0 - 100.0 * step as f64 / self.sbox as f64).max(0.0).round();
        Self {
            overlap: self.step.map_or(self.overlap, of_step),
            step: None,
            ..self.clone()
        }
    }

    /// Keeps the target box inside the search box after a slider has moved either.
    pub fn keep_nested(&mut self, before: &Self) {
        let room = if self.sbox == before.sbox { 0 } else { LEAST_ROOM };
        self.bbox = self.bbox.max(self.sbox + room);
    }
}

impl Columns for Targets {
    fn bytes(&self) -> usize {
        self.bytes()
    }
}

impl Stage for Boxes {
    const NAME: &'static str = "targets";
    type Output = Targets;

    fn run(&self, inputs: &Inputs, _: &mut Engine) -> Result<Targets> {
        let (spec, image) = (self.spec()?, inputs.scene.middle().size());
        let mut targets = match &self.corners {
            Some(corners) => Targets::listed(spec, corners.clone(), image)?,
            None => Targets::on_grid(spec, self.grid(&spec, image)?),
        };
        targets.min_valid = match inputs.find().is_some_and(Screened::has_dense_map) {
            true => self.min_valid.powf(POWER_UNDER_A_MAP),
            false => self.min_valid,
        };
        targets.disk = inputs.scene.navigation().and_then(Disk::of);
        Ok(targets)
    }
}
