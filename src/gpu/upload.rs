//! Fills a buffer on the device from all the host's threads, a piece at a time.
//!
//! The threads write straight into mapped memory, which is kept: mapping new pages takes longer than filling them.

use super::device::Device;
use crate::base::error::{Error, Result};
use crate::base::text::MIB;
use rayon::prelude::*;
use wgpu::{BufferUsages, MapMode, SubmissionIndex};

/// Small enough for a core's nearest cache.
pub const BLOCK_FLOATS: usize = 4096;
const BLOCK_BYTES: usize = size_of::<f32>() * BLOCK_FLOATS;
const BLOCKS_AT_ONCE: usize = 8;
const PIECE_BYTES: u64 = 8 * MIB;

struct Piece {
    buffer: wgpu::Buffer,
    /// The last copy out of it.
    copied: Option<SubmissionIndex>,
}

/// The host fills one piece while the device copies the other.
#[derive(Default)]
pub struct Staging([Option<Piece>; 2]);

impl Piece {
    fn new(device: &Device) -> Self {
        let buffer = device.raw.create_buffer(&wgpu::BufferDescriptor {
            label: Some("staging"),
            size: PIECE_BYTES,
            usage: BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
            mapped_at_creation: true,
        });
        buffer.unmap();
        Self { buffer, copied: None }
    }
}

impl Staging {
    /// With its pieces made, which takes as long as a frame's upload. If that fails, the first upload says why.
    pub fn ready(device: &Device) -> Self {
        Self([(); 2].map(|()| device.scoped(|| Ok(Piece::new(device))).ok()))
    }

    /// `fill` is given the number of a block's first float. The last copy may still be running on return.
    pub fn upload(
        &mut self,
        device: &Device,
        target: &wgpu::Buffer,
        fill: impl Fn(usize, &mut [f32]) + Sync,
    ) -> Result<()> {
        for offset in (0..target.size()).step_by(PIECE_BYTES as usize) {
            self.0.swap(0, 1);
            // One that fails is dropped, since it may be left mapped.
            let Piece { buffer, copied } = self.0[0].take().unwrap_or_else(|| Piece::new(device));
            let bytes = PIECE_BYTES.min(target.size() - offset);
            let mapped = ..bytes.next_multiple_of(BLOCK_BYTES as u64);
            buffer.map_async(MapMode::Write, mapped, |_| {});
            device.wait(copied)?;
            let view = buffer.get_mapped_range_mut(mapped);
            let view = view.map_err(|cause| Error::Gpu(format!("a frame could not be sent to the GPU: {cause}")))?;
            let floats = |bytes: u64| bytes as usize / size_of::<f32>();
            fill_blocks(view, floats(offset)..floats(offset + bytes), &fill);
            buffer.unmap();

            let mut encoder = device.encoder();
            encoder.copy_buffer_to_buffer(&buffer, 0, target, offset, bytes);
            let copied = Some(device.queue.submit([encoder.finish()]));
            self.0[0] = Some(Piece { buffer, copied });
        }
        Ok(())
    }

    /// Waits for the last copy, if nothing has yet.
    pub fn finish(&mut self, device: &Device) -> Result<()> {
        let last = self.0[0].as_mut().and_then(|piece| piece.copied.take());
        last.map_or(Ok(()), |copied| device.wait(Some(copied)))
    }
}

fn fill_blocks(
    mut view: wgpu::BufferViewMut,
    floats: std::ops::Range<usize>,
    fill: &(impl Fn(usize, &mut [f32]) + Sync),
) {
    let blocks = Vec::from_iter(view.slice(..).into_chunks::<BLOCK_BYTES>().0);
    let numbered = blocks.into_par_iter().enumerate().with_min_len(BLOCKS_AT_ONCE);
    numbered.for_each_init(
        || [0.0f32; BLOCK_FLOATS],
        |values, (nth, block)| {
            let first = floats.start + nth * BLOCK_FLOATS;
            fill(first, &mut values[..BLOCK_FLOATS.min(floats.end - first)]);
            wgpu::WriteOnly::<[u8]>::from(block).copy_from_slice(bytemuck::cast_slice(values));
        },
    );
}
