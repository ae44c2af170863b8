//! Frames on the device: conditioned, inside a border of missing pixels, and kept between searches.

use super::device::Device;
use crate::error::Result;
use crate::raster::Raster;
use crate::search::conditioning::Conditioning;
use crate::search::{MAX_SEARCH_BOX, SearchSpec};
use rayon::prelude::*;

/// Past the longest reach, so one copy serves every geometry and no kernel tests for the frame's edge.
const BORDER: usize = MAX_SEARCH_BOX / 2;
/// Rows that a register tile may read, and discard, below the last search box.
const OVERRUN_ROWS: usize = 96;
/// Bounds the staging memory of an upload.
const UPLOAD_BYTES: usize = 32 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FrameLayout {
    /// Floats in a row. A row's left border is also the right border of the row above.
    pub stride: usize,
    rows: usize,
}

/// The rows of the frames that a slice binds.
pub struct Band {
    pub offset_bytes: u64,
    pub bytes: u64,
    /// Where the slice's first target starts within it.
    pub first_target: usize,
}

impl FrameLayout {
    pub fn of([width, height]: [usize; 2]) -> Self {
        // Rows start on the 256 bytes that a binding's offset must.
        Self { stride: (BORDER + width).next_multiple_of(64), rows: height + 2 * BORDER + OVERRUN_ROWS }
    }

    fn row_bytes(&self, rows: usize) -> u64 {
        4 * rows as u64 * self.stride as u64
    }

    pub fn bytes(&self) -> u64 {
        self.row_bytes(self.rows)
    }

    pub fn band_bytes(&self, spec: &SearchSpec, target_rows: usize) -> u64 {
        self.row_bytes((target_rows - 1) * spec.step + spec.searched_side() + OVERRUN_ROWS)
    }

    pub fn band(&self, spec: &SearchSpec, [x, y]: [usize; 2], target_rows: usize) -> Band {
        Band {
            offset_bytes: self.row_bytes(BORDER + y - spec.reach()),
            bytes: self.band_bytes(spec, target_rows),
            first_target: spec.reach() * self.stride + BORDER + x,
        }
    }
}

#[derive(Default)]
pub struct ResidentFrames {
    frames: Vec<(u64, wgpu::Buffer)>,
    staging: Vec<f32>,
}

impl ResidentFrames {
    pub fn clear(&mut self) {
        self.frames.clear();
    }

    /// The buffers of these frames, uploading those that are new and dropping all others.
    pub fn keep(&mut self, device: &Device, wanted: &[&Raster]) -> Result<Vec<wgpu::Buffer>> {
        self.frames.retain(|(identity, _)| wanted.iter().any(|frame| frame.identity() == *identity));
        let mut buffers = Vec::new();
        for frame in wanted {
            let kept = self.frames.iter().find(|(identity, _)| *identity == frame.identity());
            buffers.push(match kept {
                Some((_, buffer)) => buffer.clone(),
                None => self.upload(device, frame)?,
            });
        }
        Ok(buffers)
    }

    fn upload(&mut self, device: &Device, frame: &Raster) -> Result<wgpu::Buffer> {
        let (layout, conditioning) = (FrameLayout::of([frame.width(), frame.height()]), Conditioning::of(frame));
        let buffer = device.storage("frame", layout.bytes());
        let rows_at_once = UPLOAD_BYTES / (4 * layout.stride);
        for top in (0..layout.rows).step_by(rows_at_once) {
            self.staging.resize(rows_at_once.min(layout.rows - top) * layout.stride, 0.0);
            self.staging.par_chunks_mut(layout.stride).enumerate().for_each(|(row, out)| {
                conditioning.fill_row(frame, [-(BORDER as isize), (top + row) as isize - BORDER as isize], out);
            });
            device.queue.write_buffer(&buffer, layout.row_bytes(top), bytemuck::cast_slice(&self.staging));
            device.queue.submit([]);
            device.wait()?;
        }
        self.frames.push((frame.identity(), buffer.clone()));
        Ok(buffer)
    }
}
