//! A frame as its rows, or as its columns, so that one search serves both.

use super::raster::{Raster, Rectangle};
use rayon::prelude::*;
use std::ops::Range;

/// Slopes along a line are taken over so many pixels, which outweighs noise.
const SLOPE_PX: usize = 6;
const SLOPES_SAMPLED: usize = 200;
const LINES_AT_ONCE: usize = 256;

#[derive(Clone, Copy)]
pub struct Lines<'a> {
    pub frame: &'a Raster,
    pub are_columns: bool,
}

impl Lines<'_> {
    /// How many there are, and how long they are.
    pub fn size(&self) -> [usize; 2] {
        let [width, height] = [self.frame.width(), self.frame.height()];
        if self.are_columns {
            [width, height]
        } else {
            [height, width]
        }
    }

    pub fn pixel(&self, line: usize, along: usize) -> [isize; 2] {
        (if self.are_columns { [line, along] } else { [along, line] }).map(|at| at as isize)
    }

    /// Of a pixel, among the frame's values.
    pub fn index(&self, line: usize, along: usize) -> usize {
        let [x, y] = self.pixel(line, along);
        y as usize * self.frame.width() + x as usize
    }

    pub fn at(&self, line: usize, along: usize) -> f32 {
        self.frame.values()[self.index(line, along)]
    }

    /// Those that cross them.
    pub fn turned(self) -> Self {
        let are_columns = !self.are_columns;
        Self { are_columns, ..self }
    }

    /// The same place in some lines, from the `first` on.
    #[inline(always)]
    pub fn across<const COUNT: usize>(&self, first: usize, along: usize) -> [f32; COUNT] {
        let (start, stride) = (self.index(first, along), self.index(1, 0));
        std::array::from_fn(|nth| self.frame.values()[start + nth * stride])
    }

    /// From one line to another, at about `count` places of a stretch.
    pub fn steps(&self, [from, to]: [usize; 2], stretch: Range<usize>, count: usize) -> Vec<f32> {
        let places = stretch.clone().step_by((stretch.len() / count).max(1));
        // All are fetched before any is looked at, so that their waits for memory overlap.
        let mut steps = Vec::from_iter(places.map(|along| self.at(to, along) - self.at(from, along)));
        steps.retain(|step| !step.is_nan());
        steps
    }

    pub fn slopes(&self, line: usize, stretch: Range<usize>) -> impl Iterator<Item = f32> {
        let starts = stretch.start..stretch.end.saturating_sub(SLOPE_PX);
        let sample = starts.step_by((stretch.len() / SLOPES_SAMPLED).max(1));
        sample.map(move |from| self.at(line, from + SLOPE_PX) - self.at(line, from))
    }

    /// Whether two lines show one texture, whatever their brightness. See [`likeness`].
    pub fn likeness(&self, [first, second]: [usize; 2], stretch: Range<usize>) -> f32 {
        likeness(self.slopes(first, stretch.clone()), self.slopes(second, stretch))
    }
}

/// The same stretch of some lines that lie side by side.
pub struct Strip {
    pub lines: Range<usize>,
    pub stretch: Range<usize>,
}

impl Strip {
    pub fn among(self, lines: &Lines) -> Rectangle {
        match lines.are_columns {
            true => [self.lines, self.stretch],
            false => [self.stretch, self.lines],
        }
    }
}

/// For each line, the sum of some `measure` of the steps into it in two frames' change, at about so many `places` along it.
/// What does not move has none.
pub fn steps_in_change([first, second]: [Lines; 2], places: usize, measure: impl Fn(f32) -> f32 + Sync) -> Vec<f32> {
    let [count, length] = first.size();
    let change = |line: usize, along: usize| first.at(line, along) - second.at(line, along);
    let sum = |line: usize| {
        let sample = (0..length).step_by(length.div_ceil(places));
        let steps = sample.map(|along| change(line, along) - change(line.saturating_sub(1), along));
        steps.filter(|step| !step.is_nan()).map(&measure).sum()
    };
    (0..count)
        .into_par_iter()
        .with_min_len(LINES_AT_ONCE)
        .map(sum)
        .collect()
}

/// From 1, if the slopes all have the same signs, to 0 if they are unrelated or flat. Signs keep a bold line from ruling it.
pub fn likeness(first: impl Iterator<Item = f32>, second: impl Iterator<Item = f32>) -> f32 {
    let (mut agreeing, mut count) = (0, 0);
    for (first, second) in first.zip(second) {
        agreeing += i32::from(first * second > 0.0) - i32::from(first * second < 0.0);
        count += i32::from(first.abs() + second.abs() > 0.0);
    }
    agreeing as f32 / count.max(1) as f32
}
