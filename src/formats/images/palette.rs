//! A GIF's indices can be compared from frame to frame only while they stand for the same colours.

use super::samples::luma;
use std::sync::Arc;

pub const NOTE: &str =
    "the frames' palettes differ, so their values are the brightness of their colours, not their indices";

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
            let lumas = luma(colours, 3);
            for value in values.iter_mut().filter(|value| !value.is_nan()) {
                *value = *lumas.get(*value as usize).unwrap_or(&f32::NAN);
            }
        }
    }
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
