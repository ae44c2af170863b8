//! A mesh that any thread uploads once. egui would copy it three times a frame, which is most of what a pan costs.

use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait, RenderState, ScreenDescriptor};
use egui::emath::TSTransform;
use egui::epaint::Vertex;
use std::sync::Arc;
use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

/// Uploads meshes to the window's device.
#[derive(Clone)]
pub struct Meshes {
    device: wgpu::Device,
    pipeline: wgpu::RenderPipeline,
}

pub struct Resident {
    pipeline: wgpu::RenderPipeline,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    count: u32,
    placing: wgpu::Buffer,
    bindings: wgpu::BindGroup,
}

impl Meshes {
    pub fn new(
        RenderState {
            device, target_format, ..
        }: &RenderState,
    ) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("../../../shaders/map/mesh.wgsl"));
        let attribute = |shader_location, format, offset: usize| wgpu::VertexAttribute {
            format,
            offset: offset as u64,
            shader_location,
        };
        let layout = wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &[
                attribute(0, wgpu::VertexFormat::Float32x2, std::mem::offset_of!(Vertex, pos)),
                attribute(1, wgpu::VertexFormat::Unorm8x4, std::mem::offset_of!(Vertex, color)),
            ],
        };
        let target = wgpu::ColorTargetState {
            blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            ..(*target_format).into()
        };
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("map"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(layout)],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(if target_format.is_srgb() {
                    "in_linear_light"
                } else {
                    "as_it_is"
                }),
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self {
            device: device.clone(),
            pipeline,
        }
    }

    /// `None` if there is nothing in it. Its texture is not used.
    pub fn upload(&self, mesh: &egui::Mesh) -> Option<Arc<Resident>> {
        let count = Some(mesh.indices.len() as u32).filter(|&count| count > 0)?;
        let buffer = |contents, usage| {
            self.device.create_buffer_init(&BufferInitDescriptor {
                label: None,
                contents,
                usage,
            })
        };
        let placing = buffer(
            &[0; size_of::<[f32; 4]>()],
            BufferUsages::UNIFORM | BufferUsages::COPY_DST,
        );
        let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: placing.as_entire_binding(),
            }],
        });
        Some(Arc::new(Resident {
            pipeline: self.pipeline.clone(),
            vertices: buffer(bytemuck::cast_slice(&mesh.vertices), BufferUsages::VERTEX),
            indices: buffer(bytemuck::cast_slice(&mesh.indices), BufferUsages::INDEX),
            count,
            placing,
            bindings,
        }))
    }
}

impl Resident {
    /// Once in a frame at most, since it has one placing.
    pub fn paint(self: &Arc<Self>, painter: &egui::Painter, transform: TSTransform) {
        painter.add(Callback::new_paint_callback(
            painter.clip_rect(),
            Placed(self.clone(), transform),
        ));
    }
}

struct Placed(Arc<Resident>, TSTransform);

impl CallbackTrait for Placed {
    fn prepare(
        &self,
        _: &wgpu::Device,
        queue: &wgpu::Queue,
        screen: &ScreenDescriptor,
        _: &mut wgpu::CommandEncoder,
        _: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        let Self(mesh, TSTransform { scaling, translation }) = self;
        let [across, down] = screen
            .size_in_pixels
            .map(|pixels| 2.0 * screen.pixels_per_point / pixels as f32);
        let placing = [
            scaling * across,
            -scaling * down,
            translation.x * across - 1.0,
            1.0 - translation.y * down,
        ];
        queue.write_buffer(&mesh.placing, 0, bytemuck::cast_slice(&placing));
        Vec::new()
    }

    fn paint(&self, info: egui::PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, _: &CallbackResources) {
        let (mesh, [width, height]) = (&self.0, info.screen_size_px.map(|pixels| pixels as f32));
        pass.set_viewport(0.0, 0.0, width, height, 0.0, 1.0);
        pass.set_pipeline(&mesh.pipeline);
        pass.set_bind_group(0, &mesh.bindings, &[]);
        pass.set_vertex_buffer(0, mesh.vertices.slice(..));
        pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..mesh.count, 0, 0..1);
    }
}
