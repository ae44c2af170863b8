//! The test of matches in enlarged or compressed frames, whose blocks leave a box little of the scene to go by.
//!
//! Boxes that overlap are then wrong alike, and so only those beyond them can bear one out.

use super::matches::{Difference, Matches, Witnesses, is_calm, motion_of};
use crate::image::compression::Compression;
use crate::motion::Screened;

/// Of a JPEG's blocks in a box. Under the first, 0.2 % of simulated matches are over a pixel wrong, and over the second 40 %.
const SHOWING_BOLDNESS: f32 = 1.8;
const RULING_BOLDNESS: f32 = 4.0;

pub enum Blocky<'a> {
    Enlarged,
    Compressed(&'a Compression),
}

impl<'a> Blocky<'a> {
    pub fn of(screened: &'a Screened) -> Option<Self> {
        let enlarged = screened.blocks.as_ref().map(|_| Self::Enlarged);
        enlarged.or(screened.compression.as_ref().map(Self::Compressed))
    }

    pub fn against_strangers(&self, matches: &Matches, row: usize) -> Option<Difference> {
        let matched = motion_of(matches.legs, row)?;
        let is_in_doubt = match self {
            // These blocks are smoothed away, and so give no calms. Those of an island are right.
            Self::Enlarged => !is_calm(matched),
            Self::Compressed(compression) => match compression.boldness(matches.corner(row), matches.side()) {
                boldness if boldness > RULING_BOLDNESS => return Some(Difference::unfounded(true)),
                boldness => boldness > SHOWING_BOLDNESS,
            },
        };
        let departure = matches.departure(Witnesses::Strangers, row)?;
        Some(departure.suspect_only_if(is_in_doubt))
    }
}
