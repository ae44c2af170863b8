//! Small kernels that measure the adapter itself.

use super::compiler::build;
use super::device::Device;
use super::shader::wgsl;
use super::timer::Timer;
use crate::base::error::Result;
use crate::search::milliseconds_since;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};
use wgpu::BufferBindingType::Storage;

/// Past the 65,535 turns after which older Mesa software adapters end an invocation's loops.
const PROBED_TURNS: u32 = 100_000;
const LANES: usize = 256;
const MULTIPLY_ADD_TURNS: usize = 1024;

/// The device's measured ceilings.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Rates {
    pub gflops: f64,
    /// Read plus written.
    pub gigabytes_per_second: f64,
    /// The round trip of a submission that does almost nothing.
    pub launch_ms: f64,
}

/// Returns the kernel's time and the round trip's, in milliseconds.
fn launch(
    (device, timer): (&Device, Option<&Timer>),
    pipeline: &wgpu::ComputePipeline,
    buffers: &[&wgpu::Buffer],
    groups: usize,
) -> Result<(f64, f64)> {
    let started = Instant::now();
    let mut encoder = device.encoder();
    let mut pass = Timer::begin_pass(timer, &mut encoder, 0);
    pass.set_pipeline(pipeline);
    pass.set_bind_group(
        0,
        &device.bind_group(pipeline, buffers.iter().map(|b| b.as_entire_buffer_binding()).collect()),
        &[],
    );
    pass.dispatch_workgroups(groups as u32, 1, 1);
    drop(pass);
    timer.inspect(|timer| timer.resolve(&mut encoder, 1, 0));
    let submission = device.queue.submit([encoder.finish()]);
    device.wait()?;
    let wall_ms = milliseconds_since(started);
    let times = timer.map(|timer| timer.read(device, &submission, 1, 0)).transpose()?.flatten();
    Ok((times.map_or(wall_ms, |times| times.span_ms), wall_ms))
}

/// The number of turns after which this adapter ends loops, if it does.
pub fn loop_cap(device: &Device) -> Result<Option<usize>> {
    let pipeline = build(device, wgsl!("probes/loops.wgsl").1, "main", &[Storage { read_only: false }], true);
    let (counts, readable) = (device.storage("counts", 8), device.readable(8));
    device.queue.write_buffer(&counts, 0, bytemuck::cast_slice(&[PROBED_TURNS, 0]));
    launch((device, None), &pipeline, &[&counts], 1)?;
    let mut encoder = device.encoder();
    encoder.copy_buffer_to_buffer(&counts, 0, &readable, 0, 8);
    let submission = device.queue.submit([encoder.finish()]);
    let [_, ran]: [u32; 2] = device.read(&submission, &readable, 8, bytemuck::pod_read_unaligned)?;
    Ok((ran < PROBED_TURNS).then_some(ran as usize))
}

/// The kernels that find the device's ceilings, with their buffers.
pub struct Probes {
    multiply_add: wgpu::ComputePipeline,
    copy: wgpu::ComputePipeline,
    buffers: [wgpu::Buffer; 2],
    copy_groups: usize,
}

impl Probes {
    /// `bytes` is the size of the copy, which should be well past the device's caches.
    pub fn new(device: &Device, bytes: u64) -> Self {
        let text =
            format!("const LANES = {LANES}u;\nconst TURNS = {MULTIPLY_ADD_TURNS}u;\n{}", wgsl!("probes/rates.wgsl").1);
        let kinds = [Storage { read_only: true }, Storage { read_only: false }];
        let [multiply_add, copy] =
            ["multiply_add", "copy"].map(|entry_point| build(device, &text, entry_point, &kinds, false));
        let buffers = ["source", "destination"].map(|label| device.storage(label, bytes));
        device.queue.write_buffer(&buffers[0], 0, bytemuck::cast_slice(&[0.37f32; 64]));
        Self { multiply_add, copy, buffers, copy_groups: (bytes as usize / 16 / LANES).min(65_535) }
    }

    /// A device with little memory is a slow one too.
    fn sum_groups(&self) -> usize {
        self.copy_groups.pow(2).div_ceil(1 << 18)
    }

    /// Keeps the device busy for a moment.
    pub fn load(&self, device: &Device, time: Duration) -> Result<()> {
        let started = Instant::now();
        while started.elapsed() < time {
            launch((device, None), &self.multiply_add, &self.buffers.each_ref(), self.sum_groups())?;
        }
        Ok(())
    }

    pub fn rates(&self, device: &Device, timer: Option<&Timer>) -> Result<Rates> {
        let fastest = |pipeline: &wgpu::ComputePipeline, groups: usize| {
            (0..5).try_fold((f64::MAX, f64::MAX), |best, _| {
                let times = launch((device, timer), pipeline, &self.buffers.each_ref(), groups)?;
                Ok((best.0.min(times.0), best.1.min(times.1)))
            })
        };
        let operations = (self.sum_groups() * LANES * MULTIPLY_ADD_TURNS * 64) as f64;
        Ok(Rates {
            gflops: operations / fastest(&self.multiply_add, self.sum_groups())?.0 * 1e-6,
            gigabytes_per_second: (self.copy_groups * LANES * 32) as f64 / fastest(&self.copy, self.copy_groups)?.0
                * 1e-6,
            launch_ms: fastest(&self.copy, 1)?.1,
        })
    }
}
