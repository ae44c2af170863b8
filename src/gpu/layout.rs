//! How a frame lies on the device: conditioned, and inside a border of missing pixels.

use super::shader::{Element, Wgsl, wgsl};
use super::upload::BLOCK_FLOATS;
use crate::image::conditioning::Conditioning;
use crate::image::raster::Raster;
use crate::image::spline::MARGIN;

/// One copy serves every geometry, and no kernel tests for the frame's edge.
pub const BORDER: usize = 128;
/// Rows start on the 256 bytes that a binding's offset must.
const ROW_ALIGNMENT: usize = 64;
/// Rows that a register tile or a window may read, and discard, below the last candidate.
const OVERRUN_ROWS: usize = 96;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    Rows,
    /// Four rows interleaved, so that one load gives four pixels of a column. A load costs a GPU much the
    /// same whatever its width, once the driver has checked its bounds.
    Quads,
}

impl Packing {
    /// The file that gives a kernel `four_of_middle` and `four_of_frame`.
    pub fn loads(self) -> Wgsl {
        match self {
            Self::Rows => wgsl!("common/from_rows.wgsl"),
            Self::Quads => wgsl!("common/from_quads.wgsl"),
        }
    }
    pub fn element(self) -> Element {
        match self {
            Self::Rows => Element::FLOAT,
            Self::Quads => Element::QUAD,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FrameLayout {
    pub packing: Packing,
    /// Pixels in a row. A row's left border is also the right border of the row before.
    pub stride: usize,
    pub(super) rows: usize,
}

/// The rows of the frames that a slice binds.
#[derive(Debug, Clone, Copy)]
pub struct Band {
    pub offset_bytes: u64,
    pub bytes: u64,
    /// Where the pixel that it was asked for lies within it.
    pub start: [usize; 2],
    /// That pixel, in the image.
    pixel: [usize; 2],
}

impl Band {
    /// Where the image's first pixel would lie, wrapped round if that is before the band.
    pub fn image_origin(&self) -> [u32; 2] {
        [0, 1].map(|axis| (self.start[axis] as u32).wrapping_sub(self.pixel[axis] as u32))
    }
}

impl FrameLayout {
    pub fn of([width, height]: [usize; 2], packing: Packing) -> Self {
        let stride = (BORDER + width).next_multiple_of(ROW_ALIGNMENT);
        Self {
            packing,
            stride,
            rows: Self::rows_around(height),
        }
    }

    /// For the spline of a frame of this size.
    pub fn of_spline(image: [usize; 2]) -> Self {
        Self::of(image.map(|side| side + 2 * MARGIN), Packing::Rows)
    }

    fn rows_around(height: usize) -> usize {
        (height + 2 * BORDER + OVERRUN_ROWS).next_multiple_of(4) + 4
    }

    fn row_bytes(&self, rows: usize) -> u64 {
        4 * rows as u64 * self.stride as u64
    }

    pub fn bytes(&self) -> u64 {
        self.row_bytes(self.rows)
    }

    pub fn band_bytes(&self, height: usize) -> u64 {
        self.row_bytes(Self::rows_around(height))
    }

    /// For `height` rows of the image from the pixel (x, y) down, and all that can be reached from them.
    pub fn band(&self, [x, y]: [usize; 2], height: usize) -> Band {
        let offset_bytes = self.row_bytes(y / 4 * 4);
        Band {
            offset_bytes,
            bytes: self.band_bytes(height).min(self.bytes() - offset_bytes),
            start: [BORDER + x, BORDER + y % 4],
            pixel: [x, y],
        }
    }

    /// Up to a block of the frame as it is laid out, from its `first` float on.
    #[inline(always)]
    pub(super) fn fill(&self, frame: &Raster, conditioning: &Conditioning, mut first: usize, mut out: &mut [f32]) {
        let together = if self.packing == Packing::Quads { 4 } else { 1 };
        let mut rows = [[0.0; BLOCK_FLOATS / 4]; 4];
        while !out.is_empty() {
            let (column, row) = (
                first / together % self.stride,
                first / together / self.stride * together,
            );
            let count = out.len().min(together * (self.stride - column));
            let part = out.split_off_mut(..count).unwrap_or_default();
            let [x, y] = [column, row].map(|at| at as isize - BORDER as isize);
            first += count;
            if self.packing == Packing::Rows {
                conditioning.fill_row(frame, [x, y], part);
                continue;
            }
            for (y, row) in (y..).zip(&mut rows) {
                conditioning.fill_row(frame, [x, y], &mut row[..count / 4]);
            }
            let [a, b, c, d] = &rows;
            for (quad, (((a, b), c), d)) in part.as_chunks_mut().0.iter_mut().zip(a.iter().zip(b).zip(c).zip(d)) {
                *quad = [*a, *b, *c, *d];
            }
        }
    }

    /// How many of some boxes, given by their top rows and taken in order, one binding can serve; and that binding.
    pub fn band_of_boxes(
        &self,
        tops: impl ExactSizeIterator<Item = usize>,
        side: usize,
        binding_bytes: u64,
    ) -> (usize, Band) {
        if self.bytes() <= binding_bytes {
            return (tops.len(), self.band([0, 0], self.rows));
        }
        let (mut count, mut top, mut bottom) = (0, usize::MAX, 0);
        for own_top in tops {
            let (new_top, new_bottom) = (top.min(own_top), bottom.max(own_top + side));
            if count > 0 && self.band_bytes(new_bottom - new_top) > binding_bytes {
                break;
            }
            (count, top, bottom) = (count + 1, new_top, new_bottom);
        }
        (count, self.band([0, top], bottom - top))
    }
}
