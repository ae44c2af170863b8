//! Times the passes of one submission with GPU timestamps, where the adapter has working ones.

use super::device::Device;
use crate::base::error::Result;

const MAX_PASSES: u32 = 8;
const BYTES: u64 = 16 * MAX_PASSES as u64;

pub struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// Used in turn, so that one submission can run while the one before it is read.
    readable: [wgpu::Buffer; 2],
}

pub struct PassTimes {
    pub each_ms: Vec<f64>,
    /// From the start of the first to the end of the last.
    pub span_ms: f64,
}

impl Timer {
    pub fn new(device: &Device) -> Option<Self> {
        let descriptor =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * MAX_PASSES };
        device.raw.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.raw.create_query_set(&descriptor),
            resolved: device.buffer(
                "timestamps",
                BYTES,
                wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
            ),
            readable: [0, 1].map(|_| device.readable(BYTES)),
        })
    }

    pub fn begin_pass<'a>(
        timer: Option<&Self>,
        encoder: &'a mut wgpu::CommandEncoder,
        nth: usize,
    ) -> wgpu::ComputePass<'a> {
        let timestamp_writes = timer.map(|timer| wgpu::ComputePassTimestampWrites {
            query_set: &timer.queries,
            beginning_of_pass_write_index: Some(2 * nth as u32),
            end_of_pass_write_index: Some(2 * nth as u32 + 1),
        });
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes })
    }

    pub fn resolve(&self, encoder: &mut wgpu::CommandEncoder, passes: usize, turn: usize) {
        encoder.resolve_query_set(&self.queries, 0..2 * passes as u32, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable[turn % 2], 0, BYTES);
    }

    /// `None` if the stamps are zero or run backwards, as they do on some drivers.
    pub fn read(
        &self,
        device: &Device,
        submission: &wgpu::SubmissionIndex,
        passes: usize,
        turn: usize,
    ) -> Result<Option<PassTimes>> {
        let stamps: Vec<u64> =
            device.read(submission, &self.readable[turn % 2], 16 * passes as u64, bytemuck::pod_collect_to_vec)?;
        let tick_ms = f64::from(device.queue.get_timestamp_period()) * 1e-6;
        let between = |start: u64, end: u64| Some(end.checked_sub(start).filter(|_| start > 0)? as f64 * tick_ms);
        let each_ms = stamps.chunks(2).map(|pass| between(pass[0], pass[1])).collect::<Option<_>>();
        let span_ms = between(stamps[0], stamps[stamps.len() - 1]).filter(|&ms| ms > 0.0);
        Ok(each_ms.zip(span_ms).map(|(each_ms, span_ms)| PassTimes { each_ms, span_ms }))
    }
}
