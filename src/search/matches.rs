//! What a search finds, the same from every engine.

use super::{Grid, Search};
use rayon::iter::repeat_n;
use rayon::prelude::*;

/// Fresh memory is slow to touch, so a large result is blanked on all cores.
const FILLED_AT_ONCE: usize = 1 << 14;

/// A score and its offset into the frame searched, so a backward leg's points back in time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Peak {
    pub dx: i16,
    pub dy: i16,
    pub score: f32,
}

impl Peak {
    /// From a column and a row of the surface.
    pub fn at([x, y]: [usize; 2], span: usize, score: f32) -> Self {
        let signed = |position: usize| position as i16 - (span / 2) as i16;
        Self { dx: signed(x), dy: signed(y), score: score.clamp(-1.0, 1.0) }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Match {
    pub best: Peak,
    /// The 3 x 3 scores centred on the best, in row order. NaN where there is none.
    pub around: [f32; 9],
    /// The highest other local maximum.
    pub runner_up: Option<Peak>,
}

impl Match {
    /// The true peak may lie at an offset that could not be scored.
    pub fn is_at_edge(&self) -> bool {
        self.around.iter().any(|score| score.is_nan())
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Texture {
    Missing,
    Flat,
    /// The box's standard deviation, in the frame's units.
    Contrast(f32),
}

#[derive(Debug, Clone)]
pub struct Matches {
    pub grid: Grid,
    pub textures: Vec<Texture>,
    /// By leg, then by target. `None` where no offset could be scored.
    pub legs: Vec<Vec<Option<Match>>>,
}

impl Matches {
    pub fn blank(search: &Search) -> Self {
        let count = search.grid.count();
        let legs = search.others.iter().map(|_| repeat_n(None, count).with_min_len(FILLED_AT_ONCE).collect()).collect();
        Self { grid: search.grid, textures: vec![Texture::Missing; count], legs }
    }
}
