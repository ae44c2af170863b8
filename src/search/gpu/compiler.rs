//! Turns kernels into pipelines, once each. Clones share them, so another thread can compile ahead.

use super::device::Device;
use super::plan::{Kernel, Plan};
use super::shader::FIRST_STORAGE_BINDING;
use crate::base::error::Result;
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A long session of dragging sliders would otherwise keep every pipeline it ever made.
const MAX_PIPELINES: usize = 512;

type Pipelines = HashMap<(Arc<str>, bool), wgpu::ComputePipeline>;

#[derive(Debug, Clone)]
pub struct Compiler {
    device: Device,
    pipelines: Arc<Mutex<Pipelines>>,
}

impl Compiler {
    pub fn new(device: Device) -> Self {
        Self { device, pipelines: Arc::default() }
    }

    fn pipelines(&self) -> MutexGuard<'_, Pipelines> {
        self.pipelines.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has(&self, plan: &Plan) -> bool {
        plan.kernels.iter().all(|kernel| self.pipelines().contains_key(&(kernel.source.clone(), plan.schedule.checks)))
    }

    pub fn compile(&self, plan: &Plan) -> Result<Vec<wgpu::ComputePipeline>> {
        let pipelines = plan.kernels.par_iter().map(|kernel| self.pipeline(kernel, plan.schedule.checks)).collect();
        self.device.check().map(|()| pipelines)
    }

    pub(super) fn pipeline(&self, kernel: &Kernel, is_checked: bool) -> wgpu::ComputePipeline {
        let key = (kernel.source.clone(), is_checked);
        if let Some(pipeline) = self.pipelines().get(&key) {
            return pipeline.clone();
        }
        let storage = kernel.bindings.iter().map(|b| wgpu::BufferBindingType::Storage { read_only: !b.is_written });
        let kinds: Vec<_> =
            [wgpu::BufferBindingType::Uniform; FIRST_STORAGE_BINDING].into_iter().chain(storage).collect();
        let pipeline = build(&self.device, &kernel.source, "main", &kinds, is_checked);
        let mut pipelines = self.pipelines();
        if pipelines.len() >= MAX_PIPELINES {
            pipelines.clear();
        }
        pipelines.insert(key, pipeline.clone());
        pipeline
    }
}

/// `source` must be one of the built-in shaders, and its buffers as large as it expects.
pub(super) fn build(
    device: &Device,
    source: &str,
    entry_point: &str,
    bindings: &[wgpu::BufferBindingType],
    is_checked: bool,
) -> wgpu::ComputePipeline {
    let descriptor = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(source.into()) };
    let checks = if is_checked { wgpu::ShaderRuntimeChecks::checked() } else { wgpu::ShaderRuntimeChecks::unchecked() };
    // SAFETY: the text is our own shader files under a header of numbers; nothing that a user wrote is in it.
    // Every loop is counted, no divisor is zero, and the plan sizes each buffer for the indices formed.
    // The checks are left out because bounding the loops keeps register tiles from being unrolled.
    #[allow(unsafe_code)]
    let module = unsafe { device.raw.create_shader_module_trusted(descriptor, checks) };

    let entry = |(n, &ty)| wgpu::BindGroupLayoutEntry {
        binding: n as u32,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let entries: Vec<_> = bindings.iter().enumerate().map(entry).collect();
    let group =
        device.raw.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
    let layout = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &[Some(&group)], immediate_size: 0 };
    device.raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&device.raw.create_pipeline_layout(&layout)),
        module: &module,
        entry_point: Some(entry_point),
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    })
}
