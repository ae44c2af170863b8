//! The pixels that were left out of the match, as a tint over the image.

use super::Rgba;
use crate::image::mask::Mask;
use rayon::prelude::*;

const TINT: Rgba = [255, 70, 70, 150];

pub struct LeftOut {
    pub size: [usize; 2],
    /// Clear where nothing is left out.
    pub colours: Vec<Rgba>,
    /// Pixels along the side of a cell.
    cell: usize,
}

impl LeftOut {
    /// A cell is tinted if any of its pixels is left out, so that a thin line shows at any size.
    pub fn of(mask: &Mask, max_side: usize) -> Self {
        let cell = mask.size[0].max(mask.size[1]).div_ceil(max_side.max(1));
        let size = mask.size.map(|side| side.div_ceil(cell));
        let mut colours = vec![[0; 4]; size[0] * size[1]];
        colours
            .par_chunks_mut(size[0])
            .zip(mask.pixels.par_chunks(cell * mask.size[0]))
            .for_each(|(colours, rows)| {
                for row in rows.chunks(mask.size[0]) {
                    let tinted = colours
                        .iter_mut()
                        .zip(row.chunks(cell))
                        .filter(|(_, pixels)| pixels.contains(&true));
                    tinted.for_each(|(colour, _)| *colour = TINT);
                }
            });
        Self { size, colours, cell }
    }

    /// The rectangle of the image that its cells cover.
    pub fn extent(&self) -> [[f64; 2]; 2] {
        [[-0.5; 2], self.size.map(|side| (side * self.cell) as f64 - 0.5)]
    }

    /// For a position in the image.
    pub fn at(&self, position: [f64; 2]) -> Rgba {
        let [x, y] = [0, 1].map(|axis| ((position[axis] + 0.5) as usize / self.cell).min(self.size[axis] - 1));
        self.colours[y * self.size[0] + x]
    }
}
