//! The register tile of `shaders/match/cells/tile.wgsl`.

use super::evenly;
use crate::search::cells::Shape;

const MAX_CHUNK: usize = 16;

#[derive(Clone, Copy)]
pub struct Tiling {
    /// Quads of dy that a lane sums.
    pub tile: usize,
    /// Rows of the piece that it holds at a time: all of them, or whole quads.
    pub chunk: usize,
}

impl Tiling {
    /// Cuts `quads` of dy into even tiles of at most `most`.
    pub fn of(shape: &Shape, quads: usize, most: usize) -> Self {
        let height = shape.size[1];
        let chunk = if height <= MAX_CHUNK {
            height
        } else {
            4 * evenly(height.div_ceil(4), MAX_CHUNK / 4)
        };
        Self {
            tile: evenly(quads, most),
            chunk,
        }
    }

    pub fn quads(&self) -> usize {
        self.chunk.div_ceil(4)
    }

    pub fn searched_quads(&self) -> usize {
        self.tile + (self.chunk - 1).div_ceil(4)
    }

    pub fn chunks(&self, shape: &Shape) -> usize {
        shape.size[1].div_ceil(self.chunk)
    }

    pub fn quads_in(&self, shape: &Shape) -> usize {
        shape.size[0] * self.chunks(shape) * self.quads()
    }

    /// Loop turns to sweep so many columns of a piece, and store the sums.
    pub fn iterations(&self, columns: usize, shape: &Shape) -> usize {
        let per_column = self.chunk * (self.tile + 1) + self.quads() + self.searched_quads() + 4;
        self.chunks(shape) * (columns * per_column + 2) + self.tile + 2
    }

    pub fn constants(&self) -> [(&'static str, usize); 4] {
        [
            ("TILE", self.tile),
            ("CHUNK", self.chunk),
            ("QUADS", self.quads()),
            ("SEARCHED_QUADS", self.searched_quads()),
        ]
    }
}
