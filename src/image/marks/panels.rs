//! The edges of translucent panels, and the seams of a mosaic: hard, straight steps that the scene moves through.
//!
//! The same texture lies on both sides, as it does not at a wall or at the edge of a field. Or one side is [`paint`].

use super::{Frames, Marks, paint};
use crate::base::statistics::middle_of;
use crate::image::lines::{Lines, Strip, likeness};
use crate::image::mask::Mask;
use crate::image::raster::{Raster, Rectangle};
use rayon::prelude::*;
use std::ops::Range;

/// Along a line, to look for edges.
const PIXELS_SAMPLED: usize = 48;
/// An edge has so many pixels, and one in the frames has so many more. It is followed over a break of a few.
const SHORTEST: usize = 14;
const VOUCHING: usize = 40;
const LONGEST_BREAK: usize = 8;
/// A step is this share of the spread, and so many times the mean of the steps within `FLANK` lines to either side.
const HEIGHT_SHARE: f32 = 0.1;
const OVER_SLOPES: f32 = 2.5;
const FLANK: usize = 3;
/// Along its length, it steps by so many times what the lines within `NEAR` usually do. One of a detector's stripes does not.
const OVER_NEAR: f32 = 6.0;
const NEAR: usize = 12;
/// The likeness of the lines on its two sides. Each keeps under this share of that from the first frame to the last.
const LEAST_LIKENESS: f32 = 0.5;
const STAYING_SHARE: f32 = 0.85;
/// Or their changes have that likeness, for so many pixels. A shorter edge of something slow can pass.
const VOUCHING_BY_CHANGE: usize = 96;
/// If they run along more than one pixel in so many, they part a detector's bands, which are subtracted.
const ONE_IN_SO_MANY: usize = 25;
/// So many lines are left out on each side.
const MARGIN: usize = 2;

/// Between a line and the next.
struct Edge {
    are_columns: bool,
    line: usize,
    stretch: Range<usize>,
}

/// Those that are not the sides of `known` marks.
pub fn find(all: &[&Raster], known: Option<&Mask>) -> Option<Marks> {
    let (frames, mut edges) = (&Frames::of(all)?, Vec::new());
    for are_columns in [false, true] {
        let all = Vec::from_iter(frames.all.iter().map(|&frame| Lines { frame, are_columns }));
        let inner = (FLANK..all[0].size()[0].saturating_sub(FLANK + 1)).into_par_iter();
        let found: Vec<Edge> = inner
            .flat_map_iter(|line| edges_after(&all, line, HEIGHT_SHARE * frames.spread))
            .filter(|edge| known.is_none_or(|mask| !edge.lies_beside(mask, &all[0])))
            .collect();
        let length: usize = found.iter().map(|edge| edge.stretch.len()).sum();
        if length * ONE_IN_SO_MANY < frames.middle.values().len() {
            edges.extend(found);
        }
    }
    let long = || edges.iter().filter(|edge| edge.stretch.len() >= VOUCHING);
    let painted = Vec::from_iter(long().filter_map(|edge| edge.paint_beside(frames)));
    if painted.is_empty() && !long().any(|edge| edge.stands_alone(frames) && edge.is_passed_through(frames)) {
        return None;
    }
    let mut mask = Mask::empty(frames.size());
    painted.into_iter().for_each(|paint| mask.add_rectangle(paint));
    for edge in edges {
        let lines = edge.lines_of(frames.middle);
        let strip = Strip {
            lines: edge.line + 1 - MARGIN..edge.line + 1 + MARGIN,
            stretch: edge.stretch,
        };
        mask.add_rectangle(strip.among(&lines));
    }
    Some(Marks { mask, are_drawn: true })
}

impl Edge {
    fn lines_of<'a>(&self, frame: &'a Raster) -> Lines<'a> {
        let are_columns = self.are_columns;
        Lines { frame, are_columns }
    }

    fn lies_beside(&self, mask: &Mask, lines: &Lines) -> bool {
        let is_beside = |&along: &usize| (0..2).any(|side| mask.pixels[lines.index(self.line + side, along)]);
        2 * self.stretch.clone().filter(is_beside).count() > self.stretch.len()
    }

    fn paint_beside(&self, frames: &Frames) -> Option<Rectangle> {
        let lines = self.lines_of(frames.middle);
        Some(paint::beside(frames, &lines, self.line, &self.stretch)?.among(&lines))
    }

    fn stands_alone(&self, frames: &Frames) -> bool {
        let lines = self.lines_of(frames.middle);
        let step = |line: usize| {
            let steps = lines.steps([line, line + 1], self.stretch.clone(), PIXELS_SAMPLED);
            steps.iter().sum::<f32>().abs()
        };
        let near = self.line.saturating_sub(NEAR)..(lines.size()[0] - 1).min(self.line + NEAR + 1);
        middle_of(near.map(step).collect()).is_some_and(|usual| step(self.line) > OVER_NEAR * usual)
    }

    fn is_passed_through(&self, frames: &Frames) -> bool {
        let [first, last] = frames.ends().map(|frame| self.lines_of(frame));
        let sides = [self.line, self.line + 1];
        let across = first.likeness(sides, self.stretch.clone());
        let staying = |line: usize| {
            likeness(
                first.slopes(line, self.stretch.clone()),
                last.slopes(line, self.stretch.clone()),
            )
        };
        // Streaks that move along themselves stay much as they were, but change alike on both sides.
        let changes = |line: usize| {
            let [before, after] = [&first, &last].map(|lines| lines.slopes(line, self.stretch.clone()));
            before.zip(after).map(|(before, after)| after - before)
        };
        let moves = sides.into_iter().all(|line| staying(line) < STAYING_SHARE * across);
        let changes_alike = || {
            self.stretch.len() >= VOUCHING_BY_CHANGE && likeness(changes(sides[0]), changes(sides[1])) > LEAST_LIKENESS
        };
        across > LEAST_LIKENESS && (moves || changes_alike())
    }
}

fn edges_after(all: &[Lines], line: usize, least_height: f32) -> Vec<Edge> {
    let length = all[0].size()[1];
    let is_step = |&along: &usize| all.iter().all(|lines| is_hard_step(lines, line, along, least_height));
    let mut edges: Vec<Edge> = Vec::new();
    for seed in (0..length).step_by((length / PIXELS_SAMPLED).max(SHORTEST)) {
        if edges.last().is_some_and(|edge| seed < edge.stretch.end) || !is_step(&seed) {
            continue;
        }
        let before = |&at: &usize| (at.saturating_sub(LONGEST_BREAK)..at).rev().find(is_step);
        let after = |&at: &usize| (at + 1..length.min(at + 1 + LONGEST_BREAK)).find(is_step);
        let [before, after] = [
            Vec::from_iter(std::iter::successors(Some(seed), before)),
            Vec::from_iter(std::iter::successors(Some(seed), after)),
        ];
        let (count, stretch) = (
            before.len() + after.len() - 1,
            before[before.len() - 1]..after[after.len() - 1] + 1,
        );
        if count >= SHORTEST.max(stretch.len() / 2) {
            edges.push(Edge {
                are_columns: all[0].are_columns,
                line,
                stretch,
            });
        }
    }
    edges
}

fn is_hard_step(lines: &Lines, line: usize, along: usize, least_height: f32) -> bool {
    let height = (lines.at(line + 1, along) - lines.at(line, along)).abs();
    let flanks = || {
        let across: [f32; 2 * FLANK + 2] = lines.across(line - FLANK, along);
        let step = |nth: usize| (across[nth + 1] - across[nth]).abs();
        (1..FLANK + 1)
            .map(|far| step(FLANK - far) + step(FLANK + far))
            .sum::<f32>()
            / (2 * FLANK) as f32
    };
    height > least_height && height > OVER_SLOPES * flanks()
}
