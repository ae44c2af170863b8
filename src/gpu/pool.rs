//! Buffers that outlive a recording, so that the next one allocates nothing.
//!
//! Submissions run in order, so one recording's scratch can be handed to the next before it has finished.

use super::device::Device;
use crate::base::error::Result;
use std::cmp::Reverse;
use wgpu::BufferUsages;

/// One being filled and one being read.
const MAX_READABLE: usize = 2;

#[derive(Default)]
pub struct Pool {
    scratch: Vec<wgpu::Buffer>,
    uniforms: Option<wgpu::Buffer>,
    readable: Vec<wgpu::Buffer>,
}

/// Takes the smallest that is large enough.
fn take_fitting(buffers: &mut Vec<wgpu::Buffer>, bytes: u64) -> Option<wgpu::Buffer> {
    let fitting = (0..buffers.len()).filter(|&place| buffers[place].size() >= bytes);
    fitting
        .min_by_key(|&place| buffers[place].size())
        .map(|place| buffers.remove(place))
}

impl Pool {
    /// A different buffer for each size. The pool may grow to twice the budget of one recording.
    pub fn scratch(&mut self, device: &Device, sizes: &[u64], budget_bytes: u64) -> Vec<wgpu::Buffer> {
        let mut largest_first: Vec<usize> = (0..sizes.len()).collect();
        largest_first.sort_by_key(|&place| Reverse(sizes[place]));
        let kept_bytes: u64 = self.scratch.iter().map(wgpu::Buffer::size).sum();
        let mut chosen = vec![None; sizes.len()];
        for place in largest_first {
            chosen[place] = take_fitting(&mut self.scratch, sizes[place]);
        }
        let added_bytes: u64 = sizes
            .iter()
            .zip(&chosen)
            .filter(|(_, kept)| kept.is_none())
            .map(|(bytes, _)| bytes)
            .sum();
        if added_bytes > 0 && kept_bytes + added_bytes > 2 * budget_bytes {
            self.scratch.clear();
            chosen.fill(None);
        }
        let or_new =
            |(kept, &bytes): (Option<wgpu::Buffer>, &u64)| kept.unwrap_or_else(|| device.storage("scratch", bytes));
        let buffers: Vec<_> = chosen.into_iter().zip(sizes).map(or_new).collect();
        self.scratch.extend(buffers.iter().cloned());
        buffers
    }

    /// Overwrites what earlier recordings left, so that it cannot pass for the next one's result.
    pub fn wipe(&self, device: &Device) -> Result<()> {
        let mut encoder = device.encoder();
        self.scratch
            .iter()
            .for_each(|buffer| encoder.clear_buffer(buffer, 0, None));
        device.queue.submit([encoder.finish()]);
        device.wait(None)
    }

    pub fn uniforms(&mut self, device: &Device, values: &[u8]) -> wgpu::Buffer {
        let bytes = values.len() as u64;
        self.uniforms.take_if(|kept| kept.size() < bytes);
        let create = || device.buffer("uniforms", bytes, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let buffer = self.uniforms.get_or_insert_with(create);
        device.queue.write_buffer(buffer, 0, values);
        buffer.clone()
    }

    /// It leaves the pool until it is given back.
    pub fn readable(&mut self, device: &Device, bytes: u64) -> wgpu::Buffer {
        let create = || device.buffer("read-back", bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        take_fitting(&mut self.readable, bytes).unwrap_or_else(create)
    }

    pub fn give_back(&mut self, readable: wgpu::Buffer) {
        self.readable.push(readable);
        self.readable.sort_by_key(|buffer| Reverse(buffer.size()));
        self.readable.truncate(MAX_READABLE);
    }
}
