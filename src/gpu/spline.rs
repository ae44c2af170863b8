//! Makes a frame's spline on the device, which saves making it on the host and sending it too.

use super::compiler::Compiler;
use super::device::Device;
use super::layout::{BORDER, FrameLayout, Packing};
use super::shader::{Declared, Element, Program, Shader, Sizes, wgsl};
use crate::base::error::Result;
use crate::image::conditioning::MISSING;
use crate::image::spline::{GAIN, MARGIN, POLE, RADIUS};
use wgpu::util::DeviceExt;

const LANES: usize = 128;

/// One serves frames of every size.
pub fn spline_program() -> Program {
    let shader = Shader {
        files: vec![wgsl!("common/spline.wgsl")],
        constants: vec![
            ("LANES", LANES),
            ("BORDER", BORDER),
            ("MARGIN", MARGIN),
            ("RADIUS", RADIUS),
        ],
        reals: vec![("GAIN", GAIN), ("POLE", POLE), ("MISSING", MISSING)],
        buffers: vec![
            Declared::read("frame", Element::FLOAT),
            Declared::written("spline", Element::FLOAT),
        ],
        ..Shader::default()
    };
    shader.compose(Sizes::RunTime)
}

/// From a frame in quads that has no gap, to a buffer laid out as [`FrameLayout::of_spline`] says.
pub fn make(
    device: &Device,
    compiler: &Compiler,
    image: [usize; 2],
    frame: &wgpu::Buffer,
    spline: &wgpu::Buffer,
) -> Result<()> {
    let pipeline = compiler.compile(&[&spline_program()])?.remove(0);
    let (from, to) = (FrameLayout::of(image, Packing::Quads), FrameLayout::of_spline(image));
    let job = device.raw.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("uniforms"),
        contents: bytemuck::bytes_of(&[image[0], image[1], from.stride, to.stride].map(|size| size as u32)),
        usage: wgpu::BufferUsages::UNIFORM,
    });
    // It has no sizes, but every pipeline has a binding for them.
    let buffers = [&job, &job, frame, spline].map(wgpu::Buffer::as_entire_binding);
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let group = device.raw.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.layout,
        entries: &Vec::from_iter((0..).zip(buffers).map(entry)),
    });
    let mut encoder = device.encoder();
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline.raw);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(to.stride.div_ceil(LANES - 2 * RADIUS) as u32, to.rows as u32 / 4, 1);
    drop(pass);
    device.queue.submit([encoder.finish()]);
    Ok(())
}
