//! Runs a plan slice by slice: encode, submit, read back.

use super::device::Device;
use super::pace::Pace;
use super::plan::{FRAMES, Kernel, Method, Plan};
use super::pool::Pool;
use super::record::{self, Record};
use super::resident::Band;
use super::schedule::PeakSearch;
use super::timer::Timer;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::search::conditioning::Conditioning;
use crate::search::{Block, Clock, Matches, Search, SearchTimings, milliseconds_since};
use std::collections::VecDeque;
use std::num::NonZeroU64;
use std::ops::Range;
use std::time::Instant;

/// Uniform bindings may only start on multiples of this.
pub const UNIFORM_BYTES: usize = 256;

/// `Job` in `shaders/common/prelude.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Job {
    pub size: [u32; 2],
    pub origin: [u32; 2],
    pub leg: u32,
    pub slots: [u32; 2],
    pub middle_level: f32,
    pub levels: [f32; 2],
    pub centre: [i32; 2],
}

pub struct Execution<'a> {
    pub device: &'a Device,
    pub timer: Option<&'a Timer>,
    pub pool: &'a mut Pool,
    pub plan: &'a Plan,
    pub pipelines: &'a [wgpu::ComputePipeline],
    pub search: &'a Search<'a>,
    /// The middle frame, then each leg's.
    pub frames: &'a [wgpu::Buffer],
    pub groups_per_axis: usize,
}

struct Dispatch<'a> {
    kernel: &'a Kernel,
    pipeline: &'a wgpu::ComputePipeline,
    leg: usize,
    slots: Range<usize>,
}

/// A slice that the device has been given.
struct Submitted {
    block: Block,
    turn: usize,
    submission: wgpu::SubmissionIndex,
    /// The name of each pass.
    passes: Vec<&'static str>,
    readable: wgpu::Buffer,
    /// Of each part of `readable`.
    lengths: Vec<u64>,
}

impl<'a> Execution<'a> {
    /// Returns the (target, leg) results that are in doubt.
    pub fn run(
        &mut self,
        pace: &mut Pace,
        matches: &mut Matches,
        timings: &mut SearchTimings,
        progress: &Progress,
    ) -> Result<Vec<(usize, usize)>> {
        // The host unpacks one slice while the device runs the next, unless that would falsify a time.
        let most_running = if self.timer.is_some() && !self.has_host_peaks() { 2 } else { 1 };
        let (grid, mut doubtful, mut running) = (self.search.grid, Vec::new(), VecDeque::new());
        let (mut last, mut turn, mut started) = (None, 0, Instant::now());
        loop {
            if let Some(block) = pace.next_block(self.plan, &grid, last).filter(|_| running.len() < most_running) {
                progress.advance(block.row * grid.columns + block.column * block.rows, grid.count())?;
                running.push_back(self.submit(block, turn));
                (last, turn) = (Some(block), turn + 1);
            } else if let Some(slice) = running.pop_front() {
                let before_ms = timings.search_ms;
                doubtful.extend(self.collect(&slice, started, matches, timings)?);
                pace.record(self.plan, [slice.block.columns, slice.block.rows], timings.search_ms - before_ms);
                started = Instant::now();
            } else {
                return Ok(doubtful);
            }
        }
    }

    fn has_host_peaks(&self) -> bool {
        self.plan.schedule.peak == PeakSearch::Host && self.plan.method == Method::Direct
    }

    fn submit(&mut self, block: Block, turn: usize) -> Submitted {
        let mut encoder = self.device.encoder();
        let passes = self.encode_kernels(&mut encoder, &block);
        self.timer.inspect(|timer| timer.resolve(&mut encoder, passes.len(), turn));
        let (readable, lengths) = self.encode_readback(&mut encoder, &block, turn);
        Submitted { block, turn, submission: self.device.queue.submit([encoder.finish()]), passes, readable, lengths }
    }

    /// The wall time from `started` on is this slice's.
    fn collect(
        &self,
        Submitted { block, turn, submission, passes, readable, lengths }: &Submitted,
        started: Instant,
        matches: &mut Matches,
        timings: &mut SearchTimings,
    ) -> Result<Vec<(usize, usize)>> {
        let mut host_ms = 0.0;
        let doubtful = self.device.read(submission, readable, lengths.iter().sum(), |bytes| {
            if self.has_host_peaks() {
                let (started, (moments, surfaces)) = (Instant::now(), bytes.split_at(lengths[0] as usize));
                record::search_surfaces(
                    self.search,
                    block,
                    bytemuck::cast_slice(moments),
                    bytemuck::cast_slice(surfaces),
                    matches,
                );
                host_ms = milliseconds_since(started);
                return Vec::new();
            }
            let legs: Vec<&[Record]> = bytes.chunks(lengths[0] as usize).map(bytemuck::cast_slice).collect();
            record::unpack(self.search, block, &legs, matches)
        })?;

        let times =
            self.timer.map(|timer| timer.read(self.device, submission, passes.len(), *turn)).transpose()?.flatten();
        let wall_ms = milliseconds_since(started) - host_ms;
        timings.clock = if times.is_some() { Clock::GpuTimestamps } else { Clock::Wall };
        let kernels_ms = times.as_ref().map_or(wall_ms, |times| times.span_ms);
        match times {
            Some(times) => passes.iter().zip(times.each_ms).for_each(|(name, ms)| timings.add_kernel(name, ms)),
            None => timings.add_kernel("all kernels", wall_ms),
        }
        let transfer_ms = (wall_ms - kernels_ms).max(0.0);
        if host_ms > 0.0 {
            // Here the peaks exist only once the surfaces have reached the host.
            timings.add_kernel("host peaks", host_ms + transfer_ms);
            timings.search_ms += host_ms + transfer_ms;
        } else {
            timings.readback_ms += transfer_ms;
        }
        timings.search_ms += kernels_ms;
        Ok(doubtful)
    }

    fn dispatches(&self) -> Vec<Dispatch<'a>> {
        let mut dispatches = Vec::new();
        for (kernel, pipeline) in self.plan.kernels.iter().zip(self.pipelines) {
            for slots in &kernel.slots {
                dispatches.extend((0..kernel.legs).map(|leg| Dispatch { kernel, pipeline, leg, slots: slots.clone() }));
            }
        }
        dispatches
    }

    fn job(&self, dispatch: &Dispatch, block: &Block, band: &Band) -> Job {
        let (extent, others) = (dispatch.kernel.extent, &self.search.others);
        let level = |leg: usize| Conditioning::of(others[leg.min(others.len() - 1)]).scaled_level();
        let centre = if extent.is_searched { self.search.centres[dispatch.leg] } else { [0, 0] };
        Job {
            size: extent.size([block.columns, block.rows]).map(|count| count as u32),
            origin: [0, 1].map(|axis| (band.start[axis] as isize + extent.origin[axis] + centre[axis]) as u32),
            leg: dispatch.leg as u32,
            centre: self.search.centres[dispatch.leg].map(|pixels| pixels as i32),
            slots: [dispatch.slots.start as u32, dispatch.slots.end as u32],
            levels: [level(dispatch.leg), level(dispatch.leg + 1)],
            middle_level: Conditioning::of(self.search.middle).scaled_level(),
        }
    }

    /// Returns the name of each pass.
    fn encode_kernels(&mut self, encoder: &mut wgpu::CommandEncoder, block: &Block) -> Vec<&'static str> {
        let grid = self.search.grid;
        let band = self
            .plan
            .layout
            .band(grid.start(grid.target_in(block, 0)), (block.rows - 1) * grid.step + self.search.spec.target_box);
        let dispatches = self.dispatches();
        let jobs: Vec<_> =
            dispatches.iter().map(|dispatch| (self.job(dispatch, block, &band), dispatch.kernel)).collect();
        let uniforms = self.pool.uniforms(self.device, jobs.into_iter());
        let mut blocks = (0..).step_by(UNIFORM_BYTES).map(|offset| wgpu::BufferBinding {
            buffer: &uniforms,
            offset,
            size: NonZeroU64::new(UNIFORM_BYTES as u64),
        });
        let mut names = Vec::new();
        for together in dispatches.chunk_by(|a, b| a.kernel.name == b.kernel.name) {
            let mut pass = Timer::begin_pass(self.timer, encoder, names.len());
            names.push(together[0].kernel.name);
            for dispatch in together {
                let storage =
                    dispatch.kernel.bindings.iter().map(|binding| self.bind(binding.name, dispatch.leg, &band));
                let buffers = blocks.by_ref().take(2).chain(storage).collect();
                pass.set_pipeline(dispatch.pipeline);
                pass.set_bind_group(0, &self.device.bind_group(dispatch.pipeline, buffers), &[]);
                let groups = dispatch.kernel.groups([block.columns, block.rows]);
                let down = groups.div_ceil(self.groups_per_axis);
                pass.dispatch_workgroups(groups.div_ceil(down) as u32, down as u32, 1);
            }
        }
        names
    }

    fn bind(&self, name: &'static str, leg: usize, band: &Band) -> wgpu::BufferBinding<'_> {
        let Some(frame) = FRAMES.iter().position(|&frame| frame == name) else {
            return self.pool.scratch(self.plan, name, leg);
        };
        let buffer = &self.frames[if frame == 0 { 0 } else { frame + leg }];
        wgpu::BufferBinding { buffer, offset: band.offset_bytes, size: NonZeroU64::new(band.bytes) }
    }

    /// Returns the buffer to read and the length of each part of it.
    fn encode_readback(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        block: &Block,
        turn: usize,
    ) -> (wgpu::Buffer, Vec<u64>) {
        let (targets, legs) = (block.columns * block.rows, self.search.others.len());
        let parts = if self.plan.scratch.iter().any(|buffer| buffer.name == "records") {
            (0..legs).map(|leg| ("records", leg, size_of::<Record>())).collect()
        } else {
            vec![("target_moments", 0, 8), ("surfaces", 0, 4 * legs * self.search.spec.offsets())]
        };
        let lengths: Vec<u64> = parts.iter().map(|part| (targets * part.2) as u64).collect();
        let total = lengths.iter().sum();
        let readable = self.pool.readable(self.device, total, turn);
        let mut offset = 0;
        for ((name, leg, _), &length) in parts.into_iter().zip(&lengths) {
            encoder.copy_buffer_to_buffer(self.pool.scratch(self.plan, name, leg).buffer, 0, &readable, offset, length);
            offset += length;
        }
        (readable, lengths)
    }
}
