//! Blocks of an enlarged picture that a line was drawn across afterwards.
//!
//! The pixels that it missed still hold the block's value. So the block can be had whole, where leaving it out would
//! take several times the line's width from a box that holds few blocks.

use super::mask::Mask;
use super::raster::Raster;
use super::tiling::Tiling;
use rayon::prelude::*;

/// In a narrower block, the fringe of a smoothed line cannot be told from the scene.
pub const LEAST_SIDE: usize = 3;
/// Ink hides some of the scene's change. A patch surely has ink if it changes less than this share of another's change,
/// by this share of the frame's range, which allows for rounding.
const HIDDEN_SHARE: f32 = 0.87;
const ROUNDING_SHARE: f32 = 0.007;
/// The lines were not smoothed if this share of their blocks hold only two patches.
const UNSMOOTHED_SHARE: f32 = 0.97;
/// Fewer pixels of a fringe may be equal by chance.
const LEAST_SOLID: usize = 3;

pub struct Restored {
    pub frames: Vec<Raster>,
    /// The pixels that were drawn on, and now have their block's value.
    pub covered: Mask,
}

/// The pixels of a block that are equal in every frame.
struct Patch {
    /// By frame.
    values: Vec<f32>,
    pixels: Vec<[usize; 2]>,
}

impl Patch {
    /// In the mean leg.
    fn change(&self) -> f32 {
        let legs = self.values.windows(2);
        legs.clone().map(|pair| (pair[1] - pair[0]).abs()).sum::<f32>() / legs.len() as f32
    }

    /// The fringe of an upright line is equal along one row or column.
    fn is_solid(&self) -> bool {
        let spreads = |axis: usize| self.pixels.iter().any(|pixel| pixel[axis] != self.pixels[0][axis]);
        self.pixels.len() >= LEAST_SOLID && spreads(0) && spreads(1)
    }
}

struct Drawing<'a> {
    frames: &'a [&'a Raster],
    /// The pixels of the blocks that were drawn on.
    mixed: Mask,
    is_unsmoothed: bool,
    rounding: f32,
}

/// `None` unless some block can be restored.
pub fn restored(frames: &[&Raster], tiling: &Tiling) -> Option<Restored> {
    let (mixed, (low, high)) = (tiling.drawn_on(frames), frames[0].range()?);
    let numbers = || (0..mixed.pixels.len()).into_par_iter().filter(|&nth| mixed.pixels[nth]);
    let patches = |nth: usize| patches_of(frames, tiling.places(nth));
    let of_two_patches = numbers().filter(|&nth| patches(nth).len() == 2).count();
    let drawing = Drawing {
        frames,
        mixed: tiling.enlarged(&mixed),
        is_unsmoothed: of_two_patches as f32 > UNSMOOTHED_SHARE * mixed.count() as f32,
        rounding: ROUNDING_SHARE * (high - low),
    };
    let scenes: Vec<(usize, Vec<f32>)> = numbers()
        .filter_map(|nth| Some((nth, drawing.scene_among(&patches(nth))?.values.clone())))
        .collect();
    (!scenes.is_empty()).then(|| drawing.filled_in(tiling, &scenes))
}

/// Empty if a pixel is missing.
fn patches_of(frames: &[&Raster], pixels: impl Iterator<Item = [usize; 2]>) -> Vec<Patch> {
    let mut patches: Vec<Patch> = Vec::new();
    for pixel @ [x, y] in pixels {
        let values = || frames.iter().map(|frame| frame.row(y)[x]);
        if values().any(f32::is_nan) {
            return Vec::new();
        }
        match (patches.iter_mut()).find(|patch| values().eq(patch.values.iter().copied())) {
            Some(patch) => patch.pixels.push(pixel),
            None => patches.push(Patch {
                values: values().collect(),
                pixels: vec![pixel],
            }),
        }
    }
    patches
}

impl Drawing<'_> {
    /// The patch that has no ink, if that is plain.
    fn scene_among<'p>(&self, patches: &'p [Patch]) -> Option<&'p Patch> {
        let most = patches.iter().map(Patch::change).reduce(f32::max)?;
        let may_be_bare = |patch: &&Patch| patch.change() >= HIDDEN_SHARE * most - self.rounding;
        let mut bare = Vec::from_iter(patches.iter().filter(may_be_bare));
        // Inverted ink hides no change, and a flat scene has none to hide.
        if bare.len() > 1 {
            bare.retain(|patch| self.borders_whole_block(patch));
        }
        bare.retain(|patch| self.is_unsmoothed || patch.is_solid());
        let [scene] = bare[..] else { return None };
        // A clock's digits change most of all, but are level with what lies round them in some frame.
        let shares_a_value = |other: &&Patch| std::iter::zip(&other.values, &scene.values).any(|(a, b)| a == b);
        (patches.iter().filter(shares_a_value).count() == 1).then_some(scene)
    }

    fn borders_whole_block(&self, patch: &Patch) -> bool {
        let [width, height] = self.mixed.size;
        let is_whole = |[x, y]: [usize; 2]| x < width && y < height && !self.mixed.pixels[y * width + x];
        let beside = |&[x, y]: &[usize; 2]| [[x + 1, y], [x, y + 1], [x.wrapping_sub(1), y], [x, y.wrapping_sub(1)]];
        patch.pixels.iter().flat_map(beside).any(is_whole)
    }

    /// `scenes` holds the numbers of some blocks, each with its value in every frame.
    fn filled_in(&self, tiling: &Tiling, scenes: &[(usize, Vec<f32>)]) -> Restored {
        let ([width, height], mut covered) = (self.mixed.size, Mask::empty(self.mixed.size));
        let fill = |(frame, raster): (usize, &&Raster)| {
            let mut values = raster.values().to_vec();
            for (block, scene) in scenes {
                for index in tiling.places(*block).map(|[x, y]| y * width + x) {
                    covered.pixels[index] |= values[index] != scene[frame];
                    values[index] = scene[frame];
                }
            }
            Raster::new(width, height, values)
        };
        let frames = self.frames.iter().enumerate().map(fill).collect();
        Restored { frames, covered }
    }
}
