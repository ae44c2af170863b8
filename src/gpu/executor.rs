//! Runs recordings in order: compile, upload, encode, submit, and read back.

use super::compiler::Pipeline;
use super::recording::{Bound, Command, Dispatch, Downloads, Recording, Wanted};
use super::shader::Program;
use super::timer::{self, Timer};
use super::{Form, Gpu, Limits, Pace, WorkKind};
use crate::base::clock::{Clock, milliseconds_since};
use crate::base::error::{Error, Result};
use crate::image::raster::Raster;
use std::collections::VecDeque;
use std::num::NonZeroU64;
use std::time::Instant;

/// Uniform bindings may only start on multiples of this.
const UNIFORM_BYTES: usize = 256;
/// The label of the time of several kernels, where the adapter cannot tell them apart.
pub const UNTIMED: &str = "all kernels";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overlap {
    None,
    /// The host reads one recording's results while the device runs the next, unless that would falsify a time.
    ReadWhileRunning,
}

/// Where an executor's time went.
#[derive(Debug, Clone, Default)]
pub struct Spent {
    /// By label, in the order first met.
    pub kernels: Vec<(&'static str, f64)>,
    /// From each recording's first kernel to its last, gaps included.
    pub running_ms: f64,
    pub clock: Clock,
    pub compile_ms: f64,
    /// Of frames.
    pub upload_ms: f64,
    /// The rest of the round trips: launching, copying back and unpacking.
    pub transfer_ms: f64,
}

/// A recording that the device has been given.
struct Running<Tag> {
    tag: Tag,
    submission: wgpu::SubmissionIndex,
    submitted: Instant,
    /// The downloads, and after them the timestamps.
    readable: wgpu::Buffer,
    download_bytes: usize,
    labels: Vec<&'static str>,
    is_timed: bool,
    work: Option<(WorkKind, f64)>,
}

/// `Tag` is whatever the caller needs to make sense of a recording's downloads.
pub struct Executor<'a, Tag> {
    gpu: &'a mut Gpu,
    most_running: usize,
    running: VecDeque<Running<Tag>>,
    started: Instant,
    spent: Spent,
}

impl<'a, Tag> Executor<'a, Tag> {
    pub(super) fn new(gpu: &'a mut Gpu, overlap: Overlap) -> Self {
        let most_running = if overlap == Overlap::ReadWhileRunning && gpu.timer.is_some() {
            2
        } else {
            1
        };
        Self {
            gpu,
            most_running,
            running: VecDeque::new(),
            started: Instant::now(),
            spent: Spent::default(),
        }
    }

    pub fn pace(&self) -> &Pace {
        &self.gpu.pace
    }

    /// The buffers of these frames, once those that are new have reached the device.
    pub fn upload(&mut self, frames: &[(&Raster, Form)]) -> Result<Vec<wgpu::Buffer>> {
        let (gpu, started) = (&mut *self.gpu, Instant::now());
        let buffers = gpu.device.scoped(|| gpu.frames.keep(frames, &gpu.limits));
        self.spent.upload_ms += milliseconds_since(started);
        buffers.inspect_err(|_| gpu.drop_buffers())
    }

    pub fn submit(&mut self, recording: &Recording, tag: Tag) -> Result<()> {
        let frames = self.upload(&recording.frames)?;
        let gpu = &mut *self.gpu;
        let started = Instant::now();
        let mut programs: Vec<&Program> = Vec::new();
        for dispatch in recording.dispatches() {
            if !programs.iter().any(|known| std::ptr::eq(*known, dispatch.program)) {
                programs.push(dispatch.program);
            }
        }
        let pipelines = programs.iter().copied().zip(gpu.compiler.compile(&programs)?).collect();
        self.spent.compile_ms += milliseconds_since(started);

        let device = gpu.device.clone();
        let running = device.scoped(|| Ok(launch(gpu, recording, pipelines, frames, tag)));
        // The pool may hold buffers that could not be made.
        self.running.push_back(running.inspect_err(|_| gpu.drop_buffers())?);
        Ok(())
    }

    /// Waits for the oldest recording, and lends its downloads.
    pub fn collect<T>(&mut self, read: impl FnOnce(Tag, &Downloads) -> T) -> Result<T> {
        let running = self.running.pop_front().expect("a recording was submitted");
        let device = &self.gpu.device;
        let view = device.scoped(|| {
            device.wait(Some(running.submission.clone()))?;
            let view = running.readable.get_mapped_range(..);
            view.map_err(|cause| Error::Gpu(format!("results could not be read from the GPU: {cause}")))
        })?;
        let (downloads, stamps) = view.split_at(running.download_bytes);
        self.account(&running, stamps);
        let value = read(running.tag, &Downloads(downloads));
        drop(view);
        running.readable.unmap();
        self.gpu.pool.give_back(running.readable);
        Ok(value)
    }

    /// Collects until another recording may be submitted.
    pub fn make_room(&mut self, mut read: impl FnMut(Tag, &Downloads)) -> Result<()> {
        while self.running.len() >= self.most_running {
            self.collect(&mut read)?;
        }
        Ok(())
    }

    /// Collects all that is still running.
    pub fn finish(mut self, mut read: impl FnMut(Tag, &Downloads)) -> Result<Spent> {
        while !self.running.is_empty() {
            self.collect(&mut read)?;
        }
        Ok(self.spent())
    }

    pub(super) fn spent(self) -> Spent {
        let Spent {
            running_ms,
            compile_ms,
            upload_ms,
            ..
        } = self.spent;
        let transfer_ms = (milliseconds_since(self.started) - running_ms - compile_ms - upload_ms).max(0.0);
        Spent {
            transfer_ms,
            ..self.spent
        }
    }

    fn account(&mut self, running: &Running<Tag>, stamps: &[u8]) {
        let timed = running
            .is_timed
            .then(|| Timer::read(&self.gpu.device, stamps, running.labels.len()))
            .flatten();
        self.spent.clock = if timed.is_some() {
            Clock::GpuTimestamps
        } else {
            Clock::Wall
        };
        let (times, ms) = match timed {
            Some(timed) => (
                running.labels.iter().copied().zip(timed.each_ms).collect(),
                timed.span_ms,
            ),
            None => {
                let ms = milliseconds_since(running.submitted);
                (
                    vec![(if let [only] = running.labels[..] { only } else { UNTIMED }, ms)],
                    ms,
                )
            }
        };
        for (label, ms) in times {
            match self.spent.kernels.iter_mut().find(|(known, _)| *known == label) {
                Some((_, total_ms)) => *total_ms += ms,
                None => self.spent.kernels.push((label, ms)),
            }
        }
        self.spent.running_ms += ms;
        if let Some((kind, operations)) = running.work {
            self.gpu.pace.record(kind, operations, ms);
        }
    }
}

impl Gpu {
    fn drop_buffers(&mut self) {
        self.pool = Default::default();
        self.frames.clear();
    }
}

fn launch<Tag>(
    gpu: &mut Gpu,
    recording: &Recording,
    pipelines: Vec<(&Program, Pipeline)>,
    frames: Vec<wgpu::Buffer>,
    tag: Tag,
) -> Running<Tag> {
    let (device, pool) = (&gpu.device, &mut gpu.pool);
    let mut labels: Vec<_> = recording.dispatches().map(|dispatch| dispatch.label).collect();
    labels.dedup();
    let timer = gpu.timer.as_ref().filter(|_| labels.len() <= timer::MAX_SPANS);

    let sizes: Vec<u64> = recording.buffers.iter().map(|wanted| wanted.bytes).collect();
    let buffers = pool.scratch(device, &sizes, gpu.limits.scratch_bytes);
    for (buffer, Wanted { contents, .. }) in buffers.iter().zip(&recording.buffers) {
        contents.inspect(|contents| device.queue.write_buffer(buffer, 0, contents));
    }
    let resources = Resources {
        device: &device.raw,
        limits: &gpu.limits,
        uniforms: pool.uniforms(device, &uniform_blocks(recording)),
        readable: pool.readable(device, recording.download_bytes as u64 + timer::BYTES),
        pipelines,
        frames,
        buffers,
        sizes,
    };
    let mut encoder = device.encoder();
    resources.encode(&mut encoder, recording, timer);
    timer.inspect(|timer| {
        timer.resolve(
            &mut encoder,
            labels.len(),
            &resources.readable,
            recording.download_bytes,
        )
    });

    let submitted = Instant::now();
    let submission = device.queue.submit([encoder.finish()]);
    // A failure to map shows when the range is asked for.
    resources.readable.map_async(wgpu::MapMode::Read, .., |_| {});
    Running {
        tag,
        submission,
        submitted,
        readable: resources.readable,
        download_bytes: recording.download_bytes,
        labels,
        is_timed: timer.is_some(),
        work: recording.work,
    }
}

/// Two blocks for each dispatch: its job, and its program's sizes.
fn uniform_blocks(recording: &Recording) -> Vec<u8> {
    let mut blocks = Vec::new();
    for dispatch in recording.dispatches() {
        for values in [&dispatch.job, bytemuck::cast_slice(&dispatch.program.sizes)] {
            let end = blocks.len() + UNIFORM_BYTES;
            blocks.extend(values);
            blocks.resize(end, 0);
        }
    }
    blocks
}

/// What a recording's handles stand for on the device.
struct Resources<'a> {
    device: &'a wgpu::Device,
    limits: &'a Limits,
    pipelines: Vec<(&'a Program, Pipeline)>,
    frames: Vec<wgpu::Buffer>,
    buffers: Vec<wgpu::Buffer>,
    /// As they were asked for, since the pool's may be larger than a binding can be.
    sizes: Vec<u64>,
    uniforms: wgpu::Buffer,
    readable: wgpu::Buffer,
}

impl Resources<'_> {
    fn encode(&self, encoder: &mut wgpu::CommandEncoder, recording: &Recording, timer: Option<&Timer>) {
        let labels: Vec<_> = recording.dispatches().map(|dispatch| dispatch.label).collect();
        let is_one_pass = |a: &Command, b: &Command| match (a, b) {
            (Command::Dispatch(a), Command::Dispatch(b)) => a.label == b.label,
            _ => false,
        };
        let (mut dispatched, mut span) = (0, 0);
        for commands in recording.commands.chunk_by(is_one_pass) {
            if let [Command::Download { buffer, offset, bytes }] = *commands {
                encoder.copy_buffer_to_buffer(&self.buffers[buffer], 0, &self.readable, offset as u64, bytes as u64);
                continue;
            }
            // A download ends a pass, but a span goes on for as long as its label does.
            let label = labels.get(dispatched);
            let opens_span = dispatched == 0 || labels.get(dispatched - 1) != label;
            let closes_span = labels.get(dispatched + commands.len()) != label;
            let timestamp_writes = timer.and_then(|timer| timer.writes(span, opens_span, closes_span));
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: None,
                timestamp_writes,
            });
            for command in commands {
                if let Command::Dispatch(dispatch) = command {
                    self.dispatch(&mut pass, dispatch, dispatched);
                    dispatched += 1;
                }
            }
            span += usize::from(closes_span);
        }
    }

    fn dispatch(&self, pass: &mut wgpu::ComputePass, dispatch: &Dispatch<Vec<u8>>, number: usize) {
        let compiled = self
            .pipelines
            .iter()
            .find(|(program, _)| std::ptr::eq(*program, dispatch.program));
        let (_, pipeline) = compiled.expect("every program of the recording was compiled");
        let part = |buffer, offset, bytes| wgpu::BufferBinding {
            buffer,
            offset,
            size: NonZeroU64::new(bytes),
        };
        let block = |nth: usize| part(&self.uniforms, (nth * UNIFORM_BYTES) as u64, UNIFORM_BYTES as u64);
        let storage = dispatch.bindings.iter().map(|binding| match binding.0 {
            Bound::Buffer(buffer) => part(&self.buffers[buffer], 0, self.sizes[buffer]),
            Bound::Frame(frame, band) => part(&self.frames[frame], band.offset_bytes, band.bytes),
        });
        let parts = [block(2 * number), block(2 * number + 1)].into_iter().chain(storage);
        let entry = |(binding, part)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::Buffer(part),
        };
        let entries: Vec<_> = (0..).zip(parts).map(entry).collect();
        let group = wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.layout,
            entries: &entries,
        };

        pass.set_pipeline(&pipeline.raw);
        pass.set_bind_group(0, &self.device.create_bind_group(&group), &[]);
        let down = dispatch.workgroups.div_ceil(self.limits.groups_per_axis);
        pass.dispatch_workgroups(dispatch.workgroups.div_ceil(down) as u32, down as u32, 1);
    }
}
