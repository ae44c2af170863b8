//! Frames on the device: conditioned, inside a border of missing pixels, and kept between searches.

use super::device::Device;
use crate::base::error::Result;
use crate::image::raster::Raster;
use crate::search::MAX_OFFSET;
use crate::search::conditioning::Conditioning;
use rayon::prelude::*;
use std::sync::Weak;

/// One copy serves every geometry, and no kernel tests for the frame's edge.
const BORDER: usize = MAX_OFFSET;
/// Rows that a register tile or a window may read, and discard, below the last candidate.
const OVERRUN_ROWS: usize = 96;
/// Bounds the staging memory of an upload.
const UPLOAD_BYTES: usize = 32 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    Rows,
    /// Four rows interleaved, so that one load gives four pixels of a column. A load costs a GPU much the
    /// same whatever its width, once the driver has checked its bounds.
    Quads,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FrameLayout {
    pub packing: Packing,
    /// Pixels in a row. A row's left border is also the right border of the row before.
    pub stride: usize,
    rows: usize,
}

/// The rows of the frames that a slice binds.
pub struct Band {
    pub offset_bytes: u64,
    pub bytes: u64,
    /// Where the pixel that it was asked for lies within it.
    pub start: [usize; 2],
}

impl FrameLayout {
    pub fn of([width, height]: [usize; 2], packing: Packing) -> Self {
        // Rows start on the 256 bytes that a binding's offset must.
        let stride = (BORDER + width).next_multiple_of(64);
        Self { packing, stride, rows: Self::rows_around(height) }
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
        }
    }
}

struct Resident {
    identity: Weak<()>,
    packing: Packing,
    buffer: wgpu::Buffer,
}

/// A frame stays on the device for as long as its pixels live on the host.
#[derive(Default)]
pub struct ResidentFrames {
    frames: Vec<Resident>,
    staging: Vec<f32>,
}

impl ResidentFrames {
    pub fn clear(&mut self) {
        self.frames.clear();
    }

    /// The buffers of these frames, uploading those that are new.
    pub fn keep(&mut self, device: &Device, wanted: &[&Raster], packing: Packing) -> Result<Vec<wgpu::Buffer>> {
        let is_of = |kept: &Resident, frame: &Raster| kept.identity.ptr_eq(&frame.identity());
        self.frames.retain(|kept| {
            kept.identity.strong_count() > 0
                && (kept.packing == packing || !wanted.iter().any(|frame| is_of(kept, frame)))
        });
        let mut buffers = Vec::new();
        for frame in wanted {
            buffers.push(match self.frames.iter().find(|kept| is_of(kept, frame)) {
                Some(kept) => kept.buffer.clone(),
                None => self.upload(device, frame, packing)?,
            });
        }
        Ok(buffers)
    }

    fn upload(&mut self, device: &Device, frame: &Raster, packing: Packing) -> Result<wgpu::Buffer> {
        let (layout, conditioning) =
            (FrameLayout::of([frame.width(), frame.height()], packing), Conditioning::of(frame));
        let (buffer, stride) = (device.storage("frame", layout.bytes()), layout.stride);
        let rows_at_once = UPLOAD_BYTES / (16 * stride) * 4;
        for top in (0..layout.rows).step_by(rows_at_once) {
            self.staging.resize(rows_at_once.min(layout.rows - top) * stride, 0.0);
            self.staging.par_chunks_mut(4 * stride).enumerate().for_each_init(Vec::new, |rows, (quad, out)| {
                for (n, row) in out.chunks_mut(stride).enumerate() {
                    conditioning.fill_row(
                        frame,
                        [-(BORDER as isize), (top + 4 * quad + n) as isize - BORDER as isize],
                        row,
                    );
                }
                if packing == Packing::Quads {
                    out.clone_into(rows);
                    out.as_chunks_mut()
                        .0
                        .iter_mut()
                        .enumerate()
                        .for_each(|(x, quad)| *quad = [0, 1, 2, 3].map(|n| rows[n * stride + x]));
                }
            });
            device.queue.write_buffer(&buffer, layout.row_bytes(top), bytemuck::cast_slice(&self.staging));
            device.queue.submit([]);
            device.wait()?;
        }
        self.frames.push(Resident { identity: frame.identity(), packing, buffer: buffer.clone() });
        Ok(buffer)
    }
}
