//! Tells apart the motions that share a box, in three stages.
//!
//! [`detail`] gives every pixel an equal vote, so that faint low cloud counts as much as bright cirrus. In that,
//! [`surroundings`] finds which motions are present, with boxes wide enough to show a weak one above chance.
//! [`split`] then gives each pixel of a target to the motion that explains it best, and fits each to its own pixels.

mod detail;
mod footprint;
mod patch;
mod split;
mod surroundings;
mod trial;

pub use detail::Detail;
pub use footprint::Footprint;
pub use split::Split;
pub use surroundings::Surroundings;

use super::evidence::Weight;
use crate::stage::bytes_of;

/// What a row of the table has beside its legs, once boxes are split.
#[derive(Debug, Clone, Copy)]
pub struct Layer {
    pub target: u32,
    /// The centre of the pixels that drove it.
    pub position: [f32; 2],
    pub weight: Weight,
    /// No moving layer was found, so it is the plain match, and the box's colder pixels stand for its drivers.
    pub is_whole_box: bool,
    /// How many moving layers the box holds, and the share of its pixels that drive them.
    pub motions: u8,
    pub moving_share: f32,
}

/// The table has a row for each target's first layer, and after all of those a row for each second layer.
pub struct Layers {
    pub rows: Vec<Layer>,
    /// By target.
    seconds: Vec<Option<u32>>,
    /// For each row, a bit for each pixel, as [`Footprint`] lays them out.
    drivers: Vec<u8>,
}

impl Layers {
    pub fn second(&self, target: usize) -> Option<usize> {
        self.seconds[target].map(|row| row as usize)
    }

    pub fn drivers(&self, row: usize) -> &[u8] {
        let length = self.drivers.len() / self.rows.len();
        &self.drivers[row * length..][..length]
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.rows) + bytes_of(&self.seconds) + bytes_of(&self.drivers)
    }
}
