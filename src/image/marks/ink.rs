//! Marks of one exact value: patches that have it in every frame, and whose edges stay where they are.
//!
//! Dry radar and saturated cloud are such patches too, but their edges move.

use super::{Frames, Pixel, STEPS, moved};
use crate::image::raster::Rectangle;
use rayon::prelude::*;
use std::collections::HashMap;

/// The least step that makes an edge, as a share of the frame's spread.
const EDGE_SHARE: f32 = 0.1;
/// A patch with more pixels than this for each step of its outline is an area, and not a line.
const THICK_RATIO: usize = 3;
/// Text with an outline touches little that changes. It is told from an area with a ragged rim by this share of thin patches.
const THIN_SHARE: f32 = 0.25;
/// Fewer steps of fixed outline than this, in all the patches of one value, could be chance.
const LEAST_OUTLINE: usize = 32;
/// Unless the value lies this many spreads from the frame's level, as a stuck pixel's may.
const STUCK_SPREADS: f32 = 8.0;
/// A value that the scene itself takes makes a mark only in a line of this many pixels, nearly all of it fixed.
const LEAST_LINE: usize = 24;
/// Specks are ink only if their value has this many times the outline of any value near it.
const SINGLED_OUT: usize = 4;
const PIXELS_SAMPLED: usize = 200_000;
/// Pixels that are compared at once, since few keep their value.
const RUN: usize = 64;

#[derive(Default)]
pub struct Inked {
    pub pixels: Vec<u32>,
    /// Whether some of them are thin and lie across something that changes, or much of the ink is thin.
    pub has_lines: bool,
}

impl Inked {
    pub fn add_lettering(&mut self, frames: &Frames, [columns, rows]: Rectangle) {
        for start in rows.map(|y| y * frames.size()[0]) {
            self.pixels.extend(columns.clone().map(|x| (start + x) as u32));
        }
        self.has_lines = true;
    }
}

/// The steps of a patch's outline, by what lies outside.
#[derive(Default)]
struct Outline {
    /// A pixel that changes, and never comes near the patch's value.
    changing: usize,
    /// Another flat area that stays.
    flat: usize,
    /// A pixel that has the patch's value in some frames.
    moving: usize,
    /// With faint edges, and those against a texture that stays.
    all: usize,
}

struct Patch {
    value: f32,
    pixels: Vec<u32>,
    outline: Outline,
}

impl Outline {
    fn fixed(&self) -> usize {
        self.changing + self.flat
    }

    fn add(&mut self, frames: &Frames, ink: f32, outside: Pixel, beyond: Pixel) {
        let values = frames.values(outside);
        if values.clone().any(f32::is_nan) {
            return;
        }
        self.all += 1;
        if values.clone().any(|value| value == ink) {
            self.moving += 1;
        } else if values
            .clone()
            .all(|value| (value - ink).abs() > EDGE_SHARE * frames.spread)
        {
            match frames.fixed_value(outside) {
                // A thin line or a dot on a blank is the mark, and the blank is none.
                None => self.changing += usize::from(frames.fixed_value(beyond) != Some(ink)),
                same => self.flat += usize::from(same == frames.fixed_value(beyond)),
            }
        }
    }
}

impl Patch {
    fn flooded_from(frames: &Frames, seed: Pixel, value: f32, seen: &mut [bool]) -> Self {
        let mut patch = Self {
            value,
            pixels: Vec::new(),
            outline: Outline::default(),
        };
        let mut waiting = vec![seed];
        while let Some(pixel) = waiting.pop() {
            let Some(index) = frames.index(pixel).filter(|&index| !seen[index]) else {
                continue;
            };
            seen[index] = true;
            patch.pixels.push(index as u32);
            for step in STEPS {
                let beside = moved(pixel, step, 1);
                if frames.index(beside).is_some_and(|index| seen[index])
                    && frames.middle.at(beside[0], beside[1]) == value
                {
                    continue;
                }
                if frames.fixed_value(beside) == Some(value) {
                    waiting.push(beside);
                    continue;
                }
                patch.outline.add(frames, value, beside, moved(pixel, step, 2));
                // A slanting line is joined only at its corners.
                let corner = moved(beside, [-step[1], step[0]], 1);
                waiting.extend((frames.fixed_value(corner) == Some(value)).then_some(corner));
            }
        }
        patch
    }

    fn is_thin(&self) -> bool {
        self.pixels.len() <= THICK_RATIO * self.outline.all
    }

    fn is_mostly_fixed(&self) -> bool {
        let Outline { moving, all, .. } = self.outline;
        // A long line may well run over still ground for most of its way.
        let quarters = if self.pixels.len() >= LEAST_LINE { 1 } else { 2 };
        self.outline.fixed() > 2 * moving && 4 * self.outline.fixed() >= quarters * all
    }

    fn is_clearly_a_line(&self) -> bool {
        let Outline {
            changing, moving, all, ..
        } = self.outline;
        self.is_thin() && self.pixels.len() >= LEAST_LINE && 2 * changing >= all && 20 * moving <= all
    }
}

pub fn find(frames: &Frames) -> Inked {
    let seeds = seeds(frames);
    if seeds.is_empty() {
        return Inked::default();
    }
    let (mut seen, mut by_value) = (
        vec![false; frames.middle.values().len()],
        HashMap::<u32, Vec<Patch>>::new(),
    );
    for (seed, value) in seeds {
        if frames.index(seed).is_some_and(|index| !seen[index]) {
            let patch = Patch::flooded_from(frames, seed, value, &mut seen);
            if patch.is_mostly_fixed() {
                by_value.entry(value.to_bits()).or_default().push(patch);
            }
        }
    }
    let fixed_outline = |patches: &[Patch]| patches.iter().map(|patch| patch.outline.fixed()).sum::<usize>();
    let is_stuck = |patch: &Patch| {
        (patch.value - frames.middle.level()).abs() > STUCK_SPREADS * frames.spread && patch.outline.changing > 0
    };
    let mut outlines: Vec<_> = by_value
        .values()
        .map(|patches| (patches[0].value, fixed_outline(patches)))
        .collect();
    outlines.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    by_value.retain(|_, patches| {
        let is_drawn = patches.iter().any(|patch| patch.pixels.len() >= LEAST_LINE)
            || is_singled_out(&outlines, patches[0].value, frames);
        (is_drawn && fixed_outline(patches) >= LEAST_OUTLINE) || is_stuck(&patches[0])
    });

    let (passing, mut inked) = (passing_counts(frames, by_value.keys().copied()), Inked::default());
    let mut thin = 0;
    for (value, patches) in by_value {
        let is_of_the_scene = 2 * passing[&value] > fixed_outline(&patches);
        for patch in patches
            .into_iter()
            .filter(|patch| !is_of_the_scene || patch.is_clearly_a_line())
        {
            inked.has_lines |= patch.is_clearly_a_line();
            thin += if patch.is_thin() { patch.pixels.len() } else { 0 };
            inked.pixels.extend(patch.pixels);
        }
    }
    inked.has_lines |= thin as f32 > THIN_SHARE * inked.pixels.len() as f32;
    inked
}

/// Specks of still ground have every value alike, and dots of ink only one. `outlines` are by value, in order.
fn is_singled_out(outlines: &[(f32, usize)], value: f32, frames: &Frames) -> bool {
    let place_of = |value: f32| outlines.partition_point(|other| other.0 < value);
    let (own, reach) = (outlines[place_of(value)].1, EDGE_SHARE * frames.spread);
    let near = &outlines[place_of(value - reach)..place_of(value + reach).max(place_of(value) + 1)];
    near.iter()
        .all(|other| other.0 == value || SINGLED_OUT * other.1 <= own)
}

/// The pixels that keep their value, beside an edge in the middle frame.
fn seeds(frames: &Frames) -> Vec<(Pixel, f32)> {
    let ([width, height], least) = (frames.size(), EDGE_SHARE * frames.spread);
    let later = frames.all[frames.all.len() - 1];
    let in_row = |y: usize| {
        let (row, next) = (frames.middle.row(y), later.row(y));
        let runs = row.chunks(RUN).zip(next.chunks(RUN)).enumerate();
        let alike = runs.filter(|(_, (own, later))| own.iter().zip(*later).fold(false, |any, (a, b)| any | (a == b)));
        let kept = alike
            .flat_map(move |(nth, _)| nth * RUN..width.min((nth + 1) * RUN))
            .filter(move |&x| row[x] == next[x]);
        kept.filter_map(move |x| {
            let pixel = [x as isize, y as isize];
            let is_edge = |step: &[isize; 2]| {
                let [across, down] = moved(pixel, *step, 1);
                (frames.middle.at(across, down) - row[x]).abs() > least
            };
            Some((pixel, frames.fixed_value(pixel).filter(|_| STEPS.iter().any(is_edge))?))
        })
    };
    (0..height).into_par_iter().flat_map_iter(in_row).collect()
}

/// About how many pixels have each value, given by its bits, in the middle frame but not in all.
fn passing_counts(frames: &Frames, values: impl Iterator<Item = u32>) -> HashMap<u32, usize> {
    let mut counts: HashMap<u32, usize> = values.map(|value| (value, 0)).collect();
    if counts.is_empty() {
        return counts;
    }
    let stride = (frames.middle.values().len() / PIXELS_SAMPLED) | 1;
    for (index, &value) in frames.middle.values().iter().enumerate().step_by(stride) {
        if frames
            .all
            .iter()
            .any(|frame| (frame.values()[index] - value).abs() > 0.0)
        {
            counts.entry(value.to_bits()).and_modify(|count| *count += stride);
        }
    }
    counts
}
