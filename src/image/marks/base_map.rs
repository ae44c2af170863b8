//! Land and sea in flat colours, with rain drawn over them, as on a radar's web page.
//!
//! Left out as marks, they would leave too little round a shower. So they are given one value, and become a blank.

use super::{Frames, Pixel, STEPS, moved};
use crate::image::mask::Mask;
use crate::image::overdrawn::Restored;
use crate::image::raster::Raster;

/// For a first look, which settles most frames, and to be sure.
const PIXELS_SAMPLED: [usize; 2] = [500, 30_000];
/// A colour of the map is flat and fixed in this share of the frame.
const LEAST_AREA: f32 = 0.03;
/// Something passes over it in so many pixels of the sample, as nothing does where a radar has no coverage.
const LEAST_PASSED: usize = 10;
/// The colours are parted by a line of up to so many pixels, in so many of the sample.
const WIDEST_BORDER: isize = 4;
const LEAST_BORDER: usize = 50;
/// Those of two levels of rain change places, in over this share as many.
const MOST_SWAPPED: f32 = 0.02;

pub struct BaseMap {
    blank: f32,
    other_colours: Vec<f32>,
}

impl BaseMap {
    pub fn find(all: &[&Raster]) -> Option<Self> {
        let frames = &Frames::of(all)?;
        let count = frames.middle.values().len();
        let [glance, sample] = PIXELS_SAMPLED.map(|size| {
            (0..count as u32)
                .step_by((count / size) | 1)
                .map(|index| frames.pixel(index))
        });
        let flat_value = |pixel: Pixel| frames.flat_value(pixel);
        (glance.clone().filter_map(flat_value).count() as f32 > LEAST_AREA * glance.len() as f32).then_some(())?;
        let mut flat = Vec::from_iter(sample.clone().filter_map(flat_value));
        flat.sort_unstable_by(f32::total_cmp);
        let mut areas = Vec::from_iter(flat.chunk_by(|a, b| a == b));
        areas.retain(|area| area.len() as f32 > LEAST_AREA * sample.len() as f32);
        areas.sort_by_key(|area| std::cmp::Reverse(area.len()));
        (areas.len() > 1).then_some(())?;

        let count_of = |holds: &dyn Fn(Pixel) -> bool| sample.clone().filter(|&pixel| holds(pixel)).count();
        let has = |pixel: Pixel, colour: f32| frames.values(pixel).any(|value| value == colour);
        let is_passed_over = |&colour: &f32| {
            count_of(&|pixel| has(pixel, colour) && frames.values(pixel).any(|value| (value - colour).abs() > 0.0))
                >= LEAST_PASSED
        };
        let mut colours = areas.iter().map(|area| area[0]).filter(is_passed_over);
        let blank = colours.next()?;
        let keeps_its_border = |&colour: &f32| {
            let border = count_of(&|pixel| {
                frames.fixed_value(pixel) == Some(colour) && frames.leads_to(pixel, blank, WIDEST_BORDER)
            });
            let swapped = count_of(&|pixel| has(pixel, colour) && has(pixel, blank));
            border >= LEAST_BORDER && swapped as f32 <= MOST_SWAPPED * border as f32
        };
        let other_colours = Vec::from_iter(colours.filter(keeps_its_border));
        (!other_colours.is_empty()).then_some(Self { blank, other_colours })
    }

    /// Only the borders of its colours count as covered.
    pub fn taken_from(&self, all: &[&Raster]) -> Restored {
        let (middle, size @ [width, height]) = (all[all.len() - 2], [all[0].width(), all[0].height()]);
        let levelled = |frame: &&Raster| {
            Raster::from_fn(width, height, |x, y| match frame.row(y)[x] {
                value if self.other_colours.contains(&value) => self.blank,
                value => value,
            })
        };
        let is_on_border = |nth: usize| {
            let pixel = [nth % width, nth / width].map(|at| at as isize);
            let mut beside = STEPS.into_iter().map(|step| moved(pixel, step, 1));
            self.other_colours.contains(&middle.values()[nth]) && beside.any(|[x, y]| middle.at(x, y) == self.blank)
        };
        Restored {
            frames: all.iter().map(levelled).collect(),
            covered: Mask {
                size,
                pixels: (0..width * height).map(is_on_border).collect(),
            },
        }
    }
}
