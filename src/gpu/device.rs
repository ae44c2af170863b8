//! An open device, and how its failures become errors.

use crate::base::error::{Error, Result};
use crate::base::lock;
use crate::base::text::MIB;
use std::sync::{Arc, Mutex, OnceLock};
use wgpu::{BufferUsages, ErrorFilter};

/// A driver takes time over every byte that it hands out, and wgpu's own blocks grow to twice this.
const MEMORY_BLOCK_BYTES: u64 = 128 * MIB;

#[derive(Debug, Clone)]
pub struct Device {
    pub raw: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Why the device was lost, once it has been.
    loss: Arc<OnceLock<String>>,
    /// An error that fell outside every scope, on which wgpu would panic. It is reported once.
    stray: Arc<Mutex<Option<String>>>,
}

impl Device {
    pub fn open(adapter: &wgpu::Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("tracking"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::Manual {
                suballocated_device_memory_block_size: MEMORY_BLOCK_BYTES..MEMORY_BLOCK_BYTES,
            },
            ..Default::default()
        };
        let (raw, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|cause| Error::Gpu(format!("{} could not be opened: {cause}", adapter.get_info().name)))?;
        let device = Self {
            raw,
            queue,
            loss: Arc::default(),
            stray: Arc::default(),
        };
        let (stray, loss) = (device.stray.clone(), device.loss.clone());
        device
            .raw
            .on_uncaptured_error(Arc::new(move |error| *lock(&stray) = Some(error.to_string())));
        device.raw.set_device_lost_callback(move |why, message| {
            loss.get_or_init(|| format!("the GPU device was lost ({why:?}) {message}").trim().to_owned());
        });
        Ok(device)
    }

    pub fn is_lost(&self) -> bool {
        self.loss.get().is_some()
    }

    /// Fails the work, and only it, if wgpu objects to anything that it does on this thread.
    pub fn scoped<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let filters = [ErrorFilter::Validation, ErrorFilter::OutOfMemory, ErrorFilter::Internal];
        let [validation, memory, internal] = filters.map(|filter| self.raw.push_error_scope(filter));
        let outcome = work();
        // Running out of memory leaves invalid objects behind, so it is the cause if both happened.
        let caught = [internal, memory, validation].map(|scope| pollster::block_on(scope.pop()));
        let objection = caught.into_iter().flatten().next().map(|error| error.to_string());
        let objection = objection.or_else(|| lock(&self.stray).take());
        if objection.is_some() || outcome.is_err() {
            // A loss is announced only once the queue has drained. Any failure to wait is that same loss.
            _ = self.raw.poll(wgpu::PollType::wait_indefinitely());
        }
        match (self.loss.get(), objection) {
            (Some(loss), _) => Err(Error::Gpu(loss.clone())),
            (None, Some(objection)) => Err(Error::Gpu(format!("the GPU failed: {objection}"))),
            (None, None) => outcome,
        }
    }

    /// For one submission, or for all of them.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let polled = self.raw.poll(wgpu::PollType::Wait {
            submission_index,
            timeout: None,
        });
        polled
            .map(drop)
            .map_err(|cause| Error::Gpu(format!("the GPU stopped answering: {cause}")))
    }

    pub fn buffer(&self, label: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.raw.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn storage(&self, label: &str, size: u64) -> wgpu::Buffer {
        self.buffer(
            label,
            size,
            BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        )
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.raw.create_command_encoder(&Default::default())
    }
}
