//! A GIF's indices can be compared from frame to frame only while they stand for the same colours, in the order of a scale.

use super::samples::luma;
use crate::image::raster::Raster;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Roughness is the usual step to the next pixel, as a share of that to one so far away.
const FAR_PX: usize = 32;
/// Indices in no order are so many times as rough as their colours. Those of a radar's scale are about as rough, or less.
const ROUGHER: f64 = 1.2;

/// Why a sequence's colours are read in place of its indices.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum ByColour {
    Differing,
    Jumbled,
}

impl ByColour {
    pub fn note(self) -> String {
        let cause = match self {
            Self::Differing => "differ",
            Self::Jumbled => "are in no order",
        };
        format!("the frames' palettes {cause}, so their values are the brightness of their colours, not their indices")
    }
}

/// What the indices in a file stand for.
#[derive(Debug, Clone, Default)]
pub enum Palette {
    #[default]
    None,
    /// Red, green and blue for each index.
    One(Arc<[u8]>),
    /// Its own frames differ, so they are always read by their colours.
    Several,
}

impl Palette {
    /// Turns indices into the luma of their colours.
    pub fn apply(&self, values: &mut [f32]) {
        if let Self::One(colours) = self {
            let luma_of = lumas(colours);
            for value in values.iter_mut().filter(|value| !value.is_nan()) {
                *value = luma_of(*value as u8);
            }
        }
    }

    /// Whether it only lists the colours that a picture needed, as an encoder's does.
    pub fn is_jumbled_in(&self, indices: &Raster) -> bool {
        let mut lumas = indices.values().to_vec();
        self.apply(&mut lumas);
        roughness(indices.values(), indices.width()) > ROUGHER * roughness(&lumas, indices.width())
    }
}

/// The luma of an index. NaN past the palette's end.
pub fn lumas(colours: &[u8]) -> impl Fn(u8) -> f32 + use<> {
    let lumas = luma(colours, 3);
    move |index| *lumas.get(usize::from(index)).unwrap_or(&f32::NAN)
}

fn roughness(values: &[f32], width: usize) -> f64 {
    let (mut near, mut far) = (0.0, 0.0);
    for run in values.chunks(width).flat_map(|row| row.windows(FAR_PX + 1)) {
        let steps = [run[1], run[FAR_PX]].map(|other| f64::from(other - run[0]).abs());
        if !(steps[0] + steps[1]).is_nan() {
            (near, far) = (near + steps[0], far + steps[1]);
        }
    }
    near / far
}

/// Writers cut a palette after the last index that is used, and pad it with black, so a longer one may agree.
pub fn differ<'a>(palettes: impl Iterator<Item = &'a Palette>) -> bool {
    let mut longest: &[u8] = &[];
    for palette in palettes {
        let own = match palette {
            Palette::None => continue,
            Palette::One(colours) => without_padding(colours),
            Palette::Several => return true,
        };
        if own.starts_with(longest) {
            longest = own;
        } else if !longest.starts_with(own) {
            return true;
        }
    }
    false
}

fn without_padding(colours: &[u8]) -> &[u8] {
    let last = colours.chunks(3).rposition(|colour| colour != [0; 3]);
    &colours[..3 * last.map_or(0, |last| last + 1)]
}
