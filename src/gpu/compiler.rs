//! Turns programs into pipelines, once each. Clones share them, so another thread can compile ahead.

use super::device::Device;
use super::shader::{FIRST_STORAGE_BINDING, Program, Source};
use crate::base::error::Result;
use crate::base::lock;
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use wgpu::BufferBindingType;

/// A long while of dragging sliders would otherwise keep every pipeline it ever made.
const MAX_PIPELINES: usize = 512;

#[derive(Debug, Clone)]
pub struct Pipeline {
    pub raw: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
}

#[derive(Debug, Clone)]
pub struct Compiler {
    device: Device,
    pipelines: Arc<Mutex<HashMap<Source, Pipeline>>>,
}

impl Compiler {
    pub(super) fn new(device: Device) -> Self {
        Self {
            device,
            pipelines: Arc::default(),
        }
    }

    pub fn has(&self, program: &Program) -> bool {
        lock(&self.pipelines).contains_key(&program.source)
    }

    pub fn compile_ahead(&self, programs: &[Program]) -> Result<()> {
        self.compile(&programs.iter().collect::<Vec<_>>()).map(drop)
    }

    /// Those that are new compile side by side.
    pub(super) fn compile(&self, programs: &[&Program]) -> Result<Vec<Pipeline>> {
        let known: Option<Vec<_>> = programs.iter().map(|program| self.known(program)).collect();
        known.map_or_else(
            || programs.par_iter().map(|program| self.pipeline(program)).collect(),
            Ok,
        )
    }

    fn known(&self, program: &Program) -> Option<Pipeline> {
        lock(&self.pipelines).get(&program.source).cloned()
    }

    fn pipeline(&self, program: &Program) -> Result<Pipeline> {
        if let Some(pipeline) = self.known(program) {
            return Ok(pipeline);
        }
        let pipeline = self.device.scoped(|| Ok(build(&self.device.raw, program)))?;
        let mut pipelines = lock(&self.pipelines);
        if pipelines.len() >= MAX_PIPELINES {
            pipelines.clear();
        }
        pipelines.insert(program.source.clone(), pipeline.clone());
        Ok(pipeline)
    }
}

fn module(device: &wgpu::Device, source: &Source) -> wgpu::ShaderModule {
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.text().into()),
    };
    match source {
        // SAFETY: built-in text is our own shader files under a header of numbers. Every loop is counted, no
        // divisor is zero, and whoever records a dispatch sizes each buffer for the indices formed.
        // The checks are left out because bounding the loops keeps register tiles from being unrolled.
        #[allow(unsafe_code)]
        Source::BuiltIn { is_checked: false, .. } => unsafe {
            device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked())
        },
        Source::BuiltIn { is_checked: true, .. } | Source::User(_) => device.create_shader_module(descriptor),
    }
}

fn build(device: &wgpu::Device, program: &Program) -> Pipeline {
    let storage = program.buffers.iter().map(|buffer| BufferBindingType::Storage {
        read_only: !buffer.is_written,
    });
    let kinds = [BufferBindingType::Uniform; FIRST_STORAGE_BINDING]
        .into_iter()
        .chain(storage);
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: None,
    };
    let entries: Vec<_> = (0..).zip(kinds).map(entry).collect();
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    });
    let groups = wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &[Some(&layout)],
        immediate_size: 0,
    };
    let raw = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&groups)),
        module: &module(device, &program.source),
        entry_point: Some("main"),
        compilation_options: wgpu::PipelineCompilationOptions {
            // The built-in shaders write their workgroup memory before they read it.
            zero_initialize_workgroup_memory: matches!(program.source, Source::User(_)),
            ..Default::default()
        },
        cache: None,
    });
    Pipeline { raw, layout }
}
