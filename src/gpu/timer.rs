//! Times the spans of one submission with GPU timestamps, where the adapter has working ones.

use super::device::Device;

pub const MAX_SPANS: usize = 16;
/// A stamp at either end.
const SPAN_BYTES: usize = 2 * size_of::<u64>();
pub const BYTES: u64 = (MAX_SPANS * SPAN_BYTES) as u64;

pub struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
}

pub struct SpanTimes {
    pub each_ms: Vec<f64>,
    /// From the start of the first to the end of the last.
    pub span_ms: f64,
}

impl Timer {
    pub fn new(device: &Device) -> Option<Self> {
        let count = 2 * MAX_SPANS as u32;
        let descriptor = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count,
        };
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        device
            .raw
            .features()
            .contains(wgpu::Features::TIMESTAMP_QUERY)
            .then(|| Self {
                queries: device.raw.create_query_set(&descriptor),
                resolved: device.buffer("timestamps", BYTES, usage),
            })
    }

    /// For a pass that opens a span, closes it, or does both.
    pub fn writes(&self, span: usize, opens: bool, closes: bool) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        (opens || closes).then(|| wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: opens.then_some(2 * span as u32),
            end_of_pass_write_index: closes.then_some(2 * span as u32 + 1),
        })
    }

    pub fn resolve(&self, encoder: &mut wgpu::CommandEncoder, spans: usize, readable: &wgpu::Buffer, offset: usize) {
        encoder.resolve_query_set(&self.queries, 0..2 * spans as u32, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, readable, offset as u64, BYTES);
    }

    /// `None` if the stamps are zero or run backwards, as they do on some drivers.
    pub fn read(device: &Device, stamps: &[u8], spans: usize) -> Option<SpanTimes> {
        let stamps: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(&stamps[..spans * SPAN_BYTES]);
        let tick_ms = f64::from(device.queue.get_timestamp_period()) * 1e-6;
        let between = |start: u64, end: u64| Some(end.checked_sub(start).filter(|_| start > 0)? as f64 * tick_ms);
        Some(SpanTimes {
            each_ms: stamps
                .iter()
                .map(|&[start, end]| between(start, end))
                .collect::<Option<_>>()?,
            span_ms: between(stamps.first()?[0], stamps.last()?[1]).filter(|&ms| ms > 0.0)?,
        })
    }
}
