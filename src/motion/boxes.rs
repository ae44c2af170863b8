//! The `targets` stage: how large the boxes are, and where.

use crate::base::error::{Error, Result};
use crate::base::keys::{Control, Key, parameters};
use crate::search::{Engine, Grid, MAX_SEARCH_BOX, SearchSpec, TARGET_BOXES, Targets};
use crate::stage::{Columns, Inputs, Stage};
use std::sync::Arc;

const MAX_STEP: usize = 4096;
/// Keeps a step that is whole on paper from being rounded down.
const ROUNDING_SLACK: f64 = 1e-9;
/// What a growing target box leaves to search in, as it pushes the search box before it.
const LEAST_ROOM: usize = 4;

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
    }
    unlisted {
        /// The first pixel of each target, for targets that do not lie on the grid.
        corners: Option<Arc<[[usize; 2]]>> = None;
    }
}

impl Boxes {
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
        match &self.corners {
            Some(corners) => Targets::listed(spec, corners.clone(), image),
            None => Ok(Targets::on_grid(spec, Grid::within(&spec, [0, 0], image)?)),
        }
    }
}
