//! Runs `shaders/refine/refine.wgsl` over a list of boxes.

use super::execute::{Job, UNIFORM_BYTES};
use super::plan::Kernel;
use super::resident::{FrameLayout, Packing};
use super::schedule::Sizes;
use super::shader::{Binding, Shader, wgsl};
use super::timer::Timer;
use super::{Gpu, format_bytes};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::image::raster::Raster;
use crate::image::spline::MARGIN;
use crate::search::conditioning::Conditioning;
use crate::search::refine::{self, Fit, Task};
use crate::search::{MAX_OFFSET, SearchTimings, milliseconds_since};
use std::num::NonZeroU64;
use std::time::Instant;

const LANES: usize = 32;

impl Gpu {
    /// `splines` are those of the middle frame and the one searched. `tasks` come in row order.
    pub fn refine(
        &mut self,
        (splines, side, stiffness): ([&Raster; 2], usize, [f32; 3]),
        tasks: &[Task],
        (name, timings): (&'static str, &mut SearchTimings),
        progress: &Progress,
    ) -> Result<Vec<Fit>> {
        let layout = FrameLayout::of([splines[0].width(), splines[0].height()], Packing::Rows);
        if layout.bytes() > self.limits.buffer_bytes || layout.band_bytes(side) > self.limits.binding_bytes {
            return Err(Error::Refused(format!(
                "refining needs a frame of {} on the device; use the CPU engine",
                format_bytes(layout.bytes())
            )));
        }
        let gain = Conditioning::of(splines[0]).scale / Conditioning::of(splines[1]).scale;
        let kernel = kernel(side, layout.stride, stiffness, gain);
        let started = Instant::now();
        let pipeline = self.compiler.pipeline(&kernel, false);
        timings.compile_ms += milliseconds_since(started);
        let started = Instant::now();
        let frames = self.frames.keep(&self.device, &splines, Packing::Rows)?;
        timings.upload_ms += milliseconds_since(started);

        // Enough pixels to fill the device, and few enough to return within a fraction of a second.
        let most =
            ((if self.info.software { 1 << 18 } else { 1 << 25 }) / (side * side)).min(self.limits.groups_per_axis);
        let (mut fits, mut rest) = (Vec::with_capacity(tasks.len()), tasks);
        while let Some(first) = rest.first() {
            progress.advance(fits.len(), tasks.len())?;
            let height_to = |task: &Task| (task.corner[1] - first.corner[1]) as usize + side;
            let count =
                rest.partition_point(|task| layout.band_bytes(height_to(task)) <= self.limits.binding_bytes).min(most);
            let (now, later) = rest.split_at(count);
            let top = first.corner[1] as usize;
            let band = layout.band([MARGIN, top + MARGIN], height_to(&now[count - 1]));
            let origin = [band.start[0] as u32, (band.start[1] as u32).wrapping_sub(top as u32)];
            let bind =
                |buffer| wgpu::BufferBinding { buffer, offset: band.offset_bytes, size: NonZeroU64::new(band.bytes) };
            self.refine_band(
                (&kernel, &pipeline),
                frames.iter().map(bind).collect(),
                (now, origin),
                (name, timings),
                &mut fits,
            )?;
            rest = later;
        }
        Ok(fits)
    }

    fn refine_band(
        &mut self,
        (kernel, pipeline): (&Kernel, &wgpu::ComputePipeline),
        frames: Vec<wgpu::BufferBinding>,
        (tasks, origin): (&[Task], [u32; 2]),
        (name, timings): (&'static str, &mut SearchTimings),
        fits: &mut Vec<Fit>,
    ) -> Result<()> {
        let (started, device, bytes) = (Instant::now(), &self.device, (tasks.len() * size_of::<Fit>()) as u64);
        let job = Job { size: [tasks.len() as u32, 1], origin, ..Job::default() };
        let uniforms = self.pool.uniforms(device, [(job, kernel)].into_iter());
        let (inputs, outputs) =
            (self.pool.spare(device, "tasks", size_of_val(tasks) as u64), self.pool.spare(device, "fits", bytes));
        let readable = self.pool.readable(device, bytes, 0);
        device.queue.write_buffer(&inputs, 0, bytemuck::cast_slice(tasks));

        let block = |offset: usize| wgpu::BufferBinding {
            buffer: &uniforms,
            offset: offset as u64,
            size: NonZeroU64::new(UNIFORM_BYTES as u64),
        };
        let buffers = [
            vec![block(0), block(UNIFORM_BYTES)],
            frames,
            vec![inputs.as_entire_buffer_binding(), outputs.as_entire_buffer_binding()],
        ];
        let (mut encoder, timer) = (device.encoder(), self.timer.as_ref());
        let mut pass = Timer::begin_pass(timer, &mut encoder, 0);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &device.bind_group(pipeline, buffers.concat()), &[]);
        pass.dispatch_workgroups(tasks.len() as u32, 1, 1);
        drop(pass);
        timer.inspect(|timer| timer.resolve(&mut encoder, 1, 0));
        encoder.copy_buffer_to_buffer(&outputs, 0, &readable, 0, bytes);
        let submission = device.queue.submit([encoder.finish()]);
        device.read(&submission, &readable, bytes, |bytes| fits.extend_from_slice(bytemuck::cast_slice(bytes)))?;

        let times = timer.map(|timer| timer.read(device, &submission, 1, 0)).transpose()?.flatten();
        let wall_ms = milliseconds_since(started);
        let kernel_ms = times.map_or(wall_ms, |times| times.span_ms);
        timings.add_kernel(name, kernel_ms);
        timings.refine_ms += kernel_ms;
        timings.readback_ms += (wall_ms - kernel_ms).max(0.0);
        Ok(())
    }
}

/// Sizes are given at run time, so a few pipelines serve every box.
pub fn kernel(side: usize, stride: usize, stiffness: [f32; 3], gain: f32) -> Kernel {
    let bits = |value: f32| value.to_bits() as usize;
    let binding = |name, element| Binding { name, element, is_written: name == "fits" };
    let shader = Shader {
        files: vec![wgsl!("refine/sums.wgsl"), wgsl!("refine/spline.wgsl"), wgsl!("refine/refine.wgsl")],
        constants: vec![
            ("LANES", LANES),
            ("PIXELS_PER_LANE", (side * side).div_ceil(LANES).next_power_of_two().max(32)),
            ("MAX_ITERATIONS", refine::MAX_ITERATIONS),
        ],
        reals: vec![
            // The rest of the frames' border is for the spline's taps.
            ("MAX_MOVE", (MAX_OFFSET - 2) as f32),
            ("MAX_WANDER", refine::MAX_WANDER),
            ("SETTLED", refine::SETTLED),
            ("SETTLED_SHARE", refine::SETTLED_SHARE),
            ("SHAPE_WEIGHT", refine::SHAPE_WEIGHT),
            ("MIN_VARIANCE", refine::MIN_VARIANCE),
        ],
        sizes: vec![
            ("target_box", side),
            ("step", 1),
            ("stride", stride),
            ("stiffness_0", bits(stiffness[0])),
            ("stiffness_1", bits(stiffness[1])),
            ("stiffness_2", bits(stiffness[2])),
            ("gain", bits(gain)),
        ],
        bindings: vec![
            binding("middle", "f32"),
            binding("frame", "f32"),
            binding("tasks", "Task"),
            binding("fits", "Fit"),
        ],
        ..Shader::default()
    };
    Kernel::new("refine", shader, Sizes::RunTime)
}
