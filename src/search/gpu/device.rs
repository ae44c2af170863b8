//! Finding an adapter, and the few wgpu calls that everything else is made of.

use crate::base::error::{Error, Result};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AdapterInfo {
    pub name: String,
    pub backend: String,
    pub driver: String,
    /// Whether it only imitates a GPU on the processor.
    pub software: bool,
}

impl AdapterInfo {
    pub fn of(adapter: &wgpu::Adapter) -> Self {
        let info = adapter.get_info();
        Self {
            name: info.name,
            backend: format!("{:?}", info.backend),
            driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
            software: info.device_type == wgpu::DeviceType::Cpu,
        }
    }
}

/// The adapters that can run compute shaders, best first. `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` narrow them.
pub fn adapters() -> &'static [wgpu::Adapter] {
    static ADAPTERS: OnceLock<Vec<wgpu::Adapter>> = OnceLock::new();
    ADAPTERS.get_or_init(|| {
        // OpenGL adds nothing where there is Vulkan, and probing for it is slow and noisy.
        let backends = wgpu::Backends::from_env().unwrap_or(wgpu::Backends::PRIMARY);
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let flags = wgpu::InstanceFlags::empty().with_env();
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, flags, ..descriptor });
        let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
        let mut adapters = pollster::block_on(instance.enumerate_adapters(backends));
        adapters.retain(|adapter| {
            adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
                && adapter.get_info().name.to_lowercase().contains(&wanted)
        });
        adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
            wgpu::DeviceType::DiscreteGpu => 0,
            wgpu::DeviceType::IntegratedGpu => 1,
            wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
            wgpu::DeviceType::Cpu => 3,
        });
        adapters
    })
}

#[derive(Debug, Clone)]
pub struct Device {
    pub raw: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The first thing that went wrong. A device that has faulted is not trusted again.
    fault: Arc<OnceLock<String>>,
}

impl Device {
    pub fn open(adapter: &wgpu::Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("search"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (raw, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|cause| Error::Gpu(format!("{} could not be opened: {cause}", adapter.get_info().name)))?;
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        raw.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(format!("the GPU failed: {error}"))));
        raw.set_device_lost_callback(move |why, message| {
            _ = on_loss.set(format!("the GPU device was lost ({why:?}) {message}").trim().to_owned());
        });
        Ok(Self { raw, queue, fault })
    }

    pub fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(Error::Gpu(fault.clone())))
    }

    pub fn wait(&self) -> Result<()> {
        self.wait_for(None)
    }

    fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let polled = self.raw.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        self.check()?;
        polled.map(drop).map_err(|cause| Error::Gpu(format!("the GPU stopped answering: {cause}")))
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.raw.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
    }

    pub fn storage(&self, label: &str, size: u64) -> wgpu::Buffer {
        use wgpu::BufferUsages as Usage;
        self.buffer(label, size, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST)
    }

    pub fn readable(&self, size: u64) -> wgpu::Buffer {
        self.buffer("read-back", size, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST)
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.raw.create_command_encoder(&Default::default())
    }

    pub fn bind_group(&self, pipeline: &wgpu::ComputePipeline, buffers: Vec<wgpu::BufferBinding>) -> wgpu::BindGroup {
        let entry =
            |(n, buffer)| wgpu::BindGroupEntry { binding: n as u32, resource: wgpu::BindingResource::Buffer(buffer) };
        let entries: Vec<_> = buffers.into_iter().enumerate().map(entry).collect();
        let layout = pipeline.get_bind_group_layout(0);
        self.raw.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries })
    }

    /// Waits for a submission, then lends the first `bytes` of a readable buffer that it filled.
    pub fn read<T>(
        &self,
        submission: &wgpu::SubmissionIndex,
        buffer: &wgpu::Buffer,
        bytes: u64,
        reader: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        self.check()?;
        buffer.map_async(wgpu::MapMode::Read, ..bytes, |_| {});
        self.wait_for(Some(submission.clone()))?;
        let view = buffer.get_mapped_range(..bytes);
        let view = view.map_err(|cause| Error::Gpu(format!("results could not be read from the GPU: {cause}")))?;
        let value = reader(&view);
        drop(view);
        buffer.unmap();
        Ok(value)
    }
}
