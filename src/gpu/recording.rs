//! Work for the device, as data: buffers, dispatches and downloads. Making one touches no GPU.

use super::layout::{Band, Packing};
use super::pace::WorkKind;
use super::resident::Form;
use super::shader::Program;
use crate::image::raster::Raster;
use bytemuck::Pod;
use std::marker::PhantomData;

/// Of a download's place among the others. It suits any element that a shader can write.
const DOWNLOAD_ALIGNMENT: usize = 16;

/// An array on the device, for the length of one recording.
#[derive(Debug, Clone, Copy)]
pub struct Buffer<T> {
    number: usize,
    element: PhantomData<T>,
}

/// Elements that will have come back when the recording has run.
#[derive(Debug, Clone, Copy)]
pub struct Download<T> {
    offset: usize,
    count: usize,
    element: PhantomData<T>,
}

/// What one of a program's buffers is, in one dispatch.
#[derive(Debug, Clone, Copy)]
pub struct Binding(pub(super) Bound);

#[derive(Debug, Clone, Copy)]
pub(super) enum Bound {
    Buffer(usize),
    Frame(usize, Band),
}

impl<T> Buffer<T> {
    pub fn binding(self) -> Binding {
        Binding(Bound::Buffer(self.number))
    }

    /// The same bytes as other elements.
    pub fn cast<U>(self) -> Buffer<U> {
        Buffer {
            number: self.number,
            element: PhantomData,
        }
    }
}

pub struct Dispatch<'a, Job> {
    /// Neighbours of one label are timed together.
    pub label: &'static str,
    pub program: &'a Program,
    /// Laid out as the shader's `Job`.
    pub job: Job,
    /// In the order of the program's buffers.
    pub bindings: Vec<Binding>,
    pub workgroups: usize,
}

pub(super) enum Command<'a> {
    Dispatch(Dispatch<'a, Vec<u8>>),
    Download { buffer: usize, offset: usize, bytes: usize },
}

pub(super) struct Wanted<'a> {
    pub bytes: u64,
    /// What it holds at the start, if that matters.
    pub contents: Option<&'a [u8]>,
}

#[derive(Default)]
pub struct Recording<'a> {
    pub(super) buffers: Vec<Wanted<'a>>,
    pub(super) frames: Vec<(&'a Raster, Form)>,
    pub(super) commands: Vec<Command<'a>>,
    pub(super) download_bytes: usize,
    /// Its modelled operations, if its speed is to be remembered.
    pub(super) work: Option<(WorkKind, f64)>,
}

impl<'a> Recording<'a> {
    /// It starts with whatever earlier work left.
    pub fn scratch<T>(&mut self, count: usize) -> Buffer<T> {
        self.buffers.push(Wanted {
            bytes: (count * size_of::<T>()) as u64,
            contents: None,
        });
        Buffer {
            number: self.buffers.len() - 1,
            element: PhantomData,
        }
    }

    pub fn upload<T: Pod>(&mut self, elements: &'a [T]) -> Buffer<T> {
        let buffer = self.scratch(elements.len());
        self.buffers[buffer.number].contents = Some(bytemuck::cast_slice(elements));
        buffer
    }

    /// Some rows of a frame, which is uploaded only if the device does not have it.
    pub fn frame(&mut self, raster: &'a Raster, packing: Packing, band: Band) -> Binding {
        self.resident(raster, Form::Pixels(packing), band)
    }

    /// The same of its spline, in the units of its conditioned pixels.
    pub fn spline(&mut self, raster: &'a Raster, band: Band) -> Binding {
        self.resident(raster, Form::Spline, band)
    }

    fn resident(&mut self, raster: &'a Raster, form: Form, band: Band) -> Binding {
        let known = self
            .frames
            .iter()
            .position(|frame| std::ptr::eq(frame.0, raster) && frame.1 == form);
        let number = known.unwrap_or_else(|| {
            self.frames.push((raster, form));
            self.frames.len() - 1
        });
        Binding(Bound::Frame(number, band))
    }

    pub fn dispatch(&mut self, dispatch: Dispatch<'a, impl Pod>) {
        let Dispatch {
            label,
            program,
            job,
            bindings,
            workgroups,
        } = dispatch;
        let job = bytemuck::bytes_of(&job).to_vec();
        self.commands.push(Command::Dispatch(Dispatch {
            label,
            program,
            job,
            bindings,
            workgroups,
        }));
    }

    /// The first `count` elements, as the dispatches so far leave them.
    pub fn download<T>(&mut self, buffer: Buffer<T>, count: usize) -> Download<T> {
        let (offset, bytes) = (self.download_bytes, count * size_of::<T>());
        self.commands.push(Command::Download {
            buffer: buffer.number,
            offset,
            bytes,
        });
        self.download_bytes += bytes.next_multiple_of(DOWNLOAD_ALIGNMENT);
        Download {
            offset,
            count,
            element: PhantomData,
        }
    }

    /// Lets [`Pace`](super::Pace) learn how fast this kind of work goes.
    pub fn counts_as(&mut self, kind: WorkKind, operations: f64) {
        self.work = Some((kind, operations));
    }

    pub(super) fn dispatches(&self) -> impl Iterator<Item = &Dispatch<'a, Vec<u8>>> {
        self.commands.iter().filter_map(|command| match command {
            Command::Dispatch(dispatch) => Some(dispatch),
            Command::Download { .. } => None,
        })
    }
}

/// What a finished recording brought back, lent straight from the device's mapped memory.
pub struct Downloads<'a>(pub(super) &'a [u8]);

impl Downloads<'_> {
    pub fn get<T: Pod>(&self, download: Download<T>) -> &[T] {
        bytemuck::cast_slice(&self.0[download.offset..][..download.count * size_of::<T>()])
    }
}
