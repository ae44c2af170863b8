//! Frames on the device, which stay there for as long as their pixels live on the host.

use super::compiler::Compiler;
use super::device::Device;
use super::layout::{FrameLayout, Packing};
use super::limits::Limits;
use super::upload::Staging;
use crate::base::eight::widely;
use crate::base::error::Result;
use crate::image::conditioning::Conditioning;
use crate::image::raster::Raster;
use crate::image::spline;
use std::sync::Weak;

/// About what two frames of a sequence leave, with their halves and splines.
const MAX_SPARE: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Pixels(Packing),
    /// In the units of the conditioned pixels.
    Spline,
}

struct Resident {
    identity: Weak<()>,
    form: Form,
    buffer: wgpu::Buffer,
}

impl Resident {
    fn is_of(&self, frame: &Raster) -> bool {
        self.identity.ptr_eq(&frame.identity())
    }

    fn is_stale(&self, wanted: &[(&Raster, Form)]) -> bool {
        let repacks = |&(frame, form): &(&Raster, Form)| {
            self.is_of(frame) && matches!((self.form, form), (Form::Pixels(old), Form::Pixels(new)) if old != new)
        };
        self.identity.strong_count() == 0 || wanted.iter().any(repacks)
    }
}

pub struct ResidentFrames {
    device: Device,
    compiler: Compiler,
    frames: Vec<Resident>,
    /// Of frames that have gone. A sequence's next frames fit them, and need not wait for the driver to find room.
    spare: Vec<wgpu::Buffer>,
    pub staging: Staging,
}

impl ResidentFrames {
    pub fn new(device: Device, compiler: Compiler) -> Self {
        Self {
            device,
            compiler,
            frames: Vec::new(),
            spare: Vec::new(),
            staging: Staging::default(),
        }
    }

    pub fn clear(&mut self) {
        self.frames.clear();
        self.spare.clear();
    }

    /// The buffers of these frames, uploading those that are new.
    pub fn keep(&mut self, wanted: &[(&Raster, Form)], limits: &Limits) -> Result<Vec<wgpu::Buffer>> {
        let stale = self.frames.extract_if(.., |kept| kept.is_stale(wanted));
        self.spare.extend(stale.map(|kept| kept.buffer));
        self.spare.truncate(MAX_SPARE);
        let buffers = wanted.iter().map(|&(frame, form)| self.buffer_of(frame, form, limits));
        let buffers = buffers.collect::<Result<_>>()?;
        // The last copy is part of the upload's time.
        self.staging.finish(&self.device)?;
        Ok(buffers)
    }

    fn buffer_of(&mut self, frame: &Raster, form: Form, limits: &Limits) -> Result<wgpu::Buffer> {
        if let Some(kept) = self.frames.iter().find(|kept| kept.is_of(frame) && kept.form == form) {
            return Ok(kept.buffer.clone());
        }
        let (image, conditioning) = ([frame.width(), frame.height()], Conditioning::of(frame));
        let of_spline = FrameLayout::of_spline(image);
        let buffer = match form {
            Form::Pixels(packing) => self.upload(frame, &conditioning, FrameLayout::of(image, packing))?,
            Form::Spline if spline::needs_bridges(frame) || of_spline.bytes() > limits.binding_bytes => {
                self.upload(frame.spline(), &conditioning.scaling_only(), of_spline)?
            }
            Form::Spline => {
                let pixels = self.buffer_of(frame, Form::Pixels(Packing::Quads), limits)?;
                let buffer = self.room_for(of_spline);
                super::spline::make(&self.device, &self.compiler, image, &pixels, &buffer)?;
                buffer
            }
        };
        self.frames.push(Resident {
            identity: frame.identity(),
            form,
            buffer: buffer.clone(),
        });
        Ok(buffer)
    }

    fn room_for(&mut self, layout: FrameLayout) -> wgpu::Buffer {
        match self.spare.iter().position(|spare| spare.size() == layout.bytes()) {
            Some(place) => self.spare.remove(place),
            None => {
                self.spare.clear();
                self.device.storage("frame", layout.bytes())
            }
        }
    }

    fn upload(&mut self, frame: &Raster, conditioning: &Conditioning, layout: FrameLayout) -> Result<wgpu::Buffer> {
        let buffer = self.room_for(layout);
        self.staging.upload(&self.device, &buffer, |first, out| {
            widely(
                #[inline(always)]
                || layout.fill(frame, conditioning, first, out),
            )
        })?;
        Ok(buffer)
    }
}
