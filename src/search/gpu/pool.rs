//! Buffers that outlive a search, so that the next one allocates nothing.

use super::device::Device;
use super::execute::{Job, UNIFORM_BYTES};
use super::plan::{Kernel, Plan};
use crate::base::error::Result;
use std::collections::HashMap;
use std::num::NonZeroU64;

#[derive(Default)]
pub struct Pool {
    scratch: HashMap<(&'static str, usize), wgpu::Buffer>,
    others: HashMap<&'static str, wgpu::Buffer>,
}

impl Pool {
    pub fn provide(&mut self, device: &Device, plan: &Plan, budget_bytes: u64) {
        let wanted =
            || plan.scratch.iter().flat_map(|buffer| (0..buffer.copies).map(|leg| ((buffer.name, leg), buffer.bytes)));
        self.scratch.retain(|key, buffer| wanted().all(|(name, bytes)| name != *key || bytes <= buffer.size()));
        let kept: u64 = self.scratch.values().map(wgpu::Buffer::size).sum();
        let added: u64 = wanted().filter(|(key, _)| !self.scratch.contains_key(key)).map(|(_, bytes)| bytes).sum();
        if added > 0 && kept + added > 2 * budget_bytes {
            self.scratch.clear();
        }
        for (key, bytes) in wanted() {
            self.scratch.entry(key).or_insert_with(|| device.storage(key.0, bytes));
        }
    }

    /// Overwrites what earlier searches left, so that it cannot pass for the next one's result.
    pub fn wipe(&self, device: &Device) -> Result<()> {
        let mut encoder = device.encoder();
        self.scratch.values().for_each(|buffer| encoder.clear_buffer(buffer, 0, None));
        device.queue.submit([encoder.finish()]);
        device.wait()
    }

    pub fn scratch(&self, plan: &Plan, name: &'static str, leg: usize) -> wgpu::BufferBinding<'_> {
        let planned = plan.scratch.iter().find(|buffer| buffer.name == name).expect("kernels bind planned buffers");
        let buffer = &self.scratch[&(name, leg.min(planned.copies - 1))];
        wgpu::BufferBinding { buffer, offset: 0, size: NonZeroU64::new(planned.bytes) }
    }

    fn at_least(&mut self, name: &'static str, bytes: u64, create: impl FnOnce() -> wgpu::Buffer) -> wgpu::Buffer {
        self.others.retain(|kept, buffer| *kept != name || buffer.size() >= bytes);
        self.others.entry(name).or_insert_with(create).clone()
    }

    /// A storage buffer that no plan knows of.
    pub fn spare(&mut self, device: &Device, name: &'static str, bytes: u64) -> wgpu::Buffer {
        self.at_least(name, bytes, || device.storage(name, bytes))
    }

    /// Two are used in turn, so that one submission can run while the one before it is read.
    pub fn readable(&mut self, device: &Device, bytes: u64, turn: usize) -> wgpu::Buffer {
        self.at_least(["even read-back", "odd read-back"][turn % 2], bytes, || device.readable(bytes))
    }

    /// Two blocks for each dispatch: its job, and its kernel's sizes.
    pub fn uniforms<'a>(
        &mut self,
        device: &Device,
        dispatches: impl Iterator<Item = (Job, &'a Kernel)>,
    ) -> wgpu::Buffer {
        let mut values = Vec::new();
        for (job, kernel) in dispatches {
            for block in [bytemuck::bytes_of(&job), bytemuck::cast_slice(&kernel.sizes)] {
                values.extend(block);
                values.resize(values.len().next_multiple_of(UNIFORM_BYTES), 0);
            }
        }
        let (bytes, usage) = (values.len() as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        let buffer = self.at_least("uniforms", bytes, || device.buffer("uniforms", bytes, usage));
        device.queue.write_buffer(&buffer, 0, &values);
        buffer
    }
}
