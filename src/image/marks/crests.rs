//! The ridges and troughs that two patches share, in the mean along them, against the bends that are usual there.
//!
//! Each direction has its own usual bend, so streaks do not hide a line that crosses them, and are no lines themselves.

use super::patch::Patch;
use super::places::Places;
use super::tile::height;
use super::window::SIDE;
use super::{AXES, DIRECTIONS, moved};
use crate::base::eight::widely;
use crate::base::statistics::middle_of;

/// Every so many pixels give the median bend. It shares no factor with the square's side.
const STRIDE: usize = 9;
/// The middle of a crest has this share of its height. A speck raises the mean along every line through it.
const CORE_SHARE: f32 = 0.3;
/// A bend is fixed if it changes by less than this share of the sum of its two values.
const FIXED_CHANGE: f32 = 1.0 / 3.0;

/// Of the lines that are looked for: up to 3 px, and up to 7.
#[derive(Clone, Copy, PartialEq)]
pub enum Width {
    Thin,
    Wide,
}

type Plane<T> = [[T; SIDE]; SIDE];

/// Across one direction, in one patch.
struct Relief {
    heights: Plane<f32>,
    bends: Plane<f32>,
    slopes: Plane<f32>,
    /// Of the middle few of the pixels in each mean.
    core_bends: Plane<f32>,
}

impl Relief {
    #[inline(always)]
    fn of(patch: &Patch, along: [isize; 2], width: Width) -> Self {
        let (means, core) = match width {
            Width::Thin => (patch.mean(along, 3), patch.mean(along, 1)),
            Width::Wide => (patch.mean(along.map(|step| 2 * step), 2), patch.mean(along, 0)),
        };
        let flank = match width {
            Width::Thin => 2,
            Width::Wide if AXES.contains(&along) => 5,
            Width::Wide => 3,
        };
        let [mut heights, mut bends, mut slopes, mut core_bends] = [[[0.0; SIDE]; SIDE]; 4];
        for y in 0..SIDE {
            let aside = |far: isize| moved([0, y as isize], [-along[1], along[0]], far);
            let (before, own, after) = (means.run(aside(-flank)), means.run(aside(0)), means.run(aside(flank)));
            for x in 0..SIDE {
                heights[y][x] = height(own[x], before[x], after[x]);
                bends[y][x] = own[x] - (before[x] + after[x]) / 2.0;
                slopes[y][x] = (after[x] - before[x]) / 2.0;
            }
            let (before, own, after) = (core.run(aside(-flank)), core.run(aside(0)), core.run(aside(flank)));
            for x in 0..SIDE {
                core_bends[y][x] = own[x] - (before[x] + after[x]) / 2.0;
            }
        }
        Self {
            heights,
            bends,
            slopes,
            core_bends,
        }
    }
}

pub struct Crests {
    /// Those that are alike in both patches.
    pub lasting: Places,
    /// How many pixels are on a crest in one patch, as the mean of the two.
    passing: f32,
    /// Where both bend as sharply and the same way, as they also do at an edge that stays.
    pub bent: Places,
    /// How much the slopes across the lasting crests change, against their heights. Those that creep tilt.
    pub tilt: f32,
    /// The energy of their middles against that of their means. A speck is all middle.
    pub peakiness: f32,
    /// Of the gentler bends, those that are fixed, in the direction that has fewest.
    pub fixed_share: f32,
}

impl Crests {
    /// A crest stands out by `over_usual` median bends.
    pub fn of(patches: [&Patch; 2], width: Width, over_usual: f32) -> Self {
        widely(
            #[inline(always)]
            || Self::measured(patches, width, over_usual),
        )
    }

    /// Those that last, if they are over this share of all.
    pub fn lasting_if(&self, share: f32) -> Option<Places> {
        Some(self.lasting).filter(|lasting| lasting.count() as f32 > share * self.passing)
    }

    #[inline(always)]
    fn measured([first, last]: [&Patch; 2], width: Width, over_usual: f32) -> Self {
        let blurred;
        let [first, last] = match width {
            Width::Thin => [first, last],
            Width::Wide => {
                blurred = [first.blurred(), last.blurred()];
                blurred.each_ref()
            }
        };
        let mut tally = Tally::default();
        for along in DIRECTIONS {
            tally.add(
                &Relief::of(first, along, width),
                &Relief::of(last, along, width),
                over_usual,
            );
        }
        let passing = tally.passing.as_flattened().as_flattened();
        Self {
            lasting: Places::of(&tally.lasting),
            passing: passing.iter().filter(|&&is_crest| is_crest).count() as f32 / 2.0,
            bent: Places::of(&tally.bent),
            tilt: tally.tilts.iter().sum::<f32>() / tally.heights.iter().sum::<f32>(),
            peakiness: tally.core_energies.iter().sum::<f32>() / tally.energies.iter().sum::<f32>(),
            fixed_share: tally.fixed_share.unwrap_or(0.0),
        }
    }
}

/// Over the directions so far. The sums are by column, so that adding to them becomes vector instructions.
#[derive(Default)]
struct Tally {
    lasting: Plane<bool>,
    passing: [Plane<bool>; 2],
    bent: Plane<bool>,
    tilts: [f32; SIDE],
    heights: [f32; SIDE],
    core_energies: [f32; SIDE],
    energies: [f32; SIDE],
    fixed_share: Option<f32>,
}

impl Tally {
    /// A blank has no usual bend, and adds nothing.
    #[inline(always)]
    fn add(&mut self, first: &Relief, last: &Relief, over_usual: f32) {
        let Some(least) = usual_bend([first, last]).map(|usual| over_usual * usual) else {
            return;
        };
        let (mut gentle, mut fixed) = (0u32, 0u32);
        for y in 0..SIDE {
            for x in 0..SIDE {
                let (before, after) = (first.heights[y][x], last.heights[y][x]);
                self.passing[0][y][x] |= before.abs() > least;
                self.passing[1][y][x] |= after.abs() > least;
                let lesser = height(0.0, before, after).abs();
                let core = first.core_bends[y][x] + last.core_bends[y][x];
                let lasts =
                    (lesser > least) & ((before - after).abs() < lesser) & (core / (before + after) > CORE_SHARE);
                self.lasting[y][x] |= lasts;
                self.heights[x] += if lasts { lesser } else { 0.0 };
                let tilt = (first.slopes[y][x] - last.slopes[y][x]).abs();
                self.tilts[x] += if lasts { tilt } else { 0.0 };

                let (before, after) = (first.bends[y][x], last.bends[y][x]);
                self.core_energies[x] += if lasts { core * core } else { 0.0 };
                self.energies[x] += if lasts { (before + after).powi(2) } else { 0.0 };
                self.bent[y][x] |= height(0.0, before, after).abs() > least;
                let is_gentle = (before.abs() < least) & (after.abs() < least);
                gentle += u32::from(is_gentle);
                fixed += u32::from(is_gentle & ((before - after).abs() < FIXED_CHANGE * (before + after).abs()));
            }
        }
        let share = fixed as f32 / gentle.max(1) as f32;
        self.fixed_share = Some(self.fixed_share.map_or(share, |least| least.min(share)));
    }
}

/// `None` if most are missing or flat.
fn usual_bend(reliefs: [&Relief; 2]) -> Option<f32> {
    let sampled = 2 * SIDE * SIDE / STRIDE;
    let mut sizes = Vec::with_capacity(sampled + 2);
    for relief in reliefs {
        sizes.extend(
            relief
                .bends
                .as_flattened()
                .iter()
                .step_by(STRIDE)
                .map(|bend| bend.abs()),
        );
    }
    sizes.retain(|size| !size.is_nan());
    (2 * sizes.len() > sampled)
        .then(|| middle_of(sizes))?
        .filter(|&usual| usual > 0.0)
}
