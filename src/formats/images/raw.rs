//! Raw arrays and Fortran unformatted files. A file of several arrays is a sequence.

use super::bytes::ReadSeek;
use super::container::{make_room, untimed};
use super::samples::{SampleType, transposed};
use super::{Bytes, Container, Fault, Image, ReadOptions};
use crate::image::frame::Metadata;
use crate::image::raster::check_size;
use std::io::{Cursor, SeekFrom};
use std::ops::Range;

/// How Fortran writes a record's length, before it and again after it.
#[derive(Clone, Copy)]
struct Markers {
    bytes: usize,
    is_big_endian: bool,
}

const MARKERS: [Markers; 4] = [
    Markers {
        bytes: 4,
        is_big_endian: false,
    },
    Markers {
        bytes: 4,
        is_big_endian: true,
    },
    Markers {
        bytes: 8,
        is_big_endian: false,
    },
    Markers {
        bytes: 8,
        is_big_endian: true,
    },
];

pub(super) fn open(bytes: Bytes, options: ReadOptions) -> Result<Container, Fault> {
    let shape = options.raw_shape.as_deref().unwrap_or_default();
    let sides = shape
        .split(['x', 'X', ','])
        .map(|side| side.trim().parse::<usize>().ok())
        .collect::<Option<Vec<_>>>();
    let Some(&[width, height]) = sides.as_deref() else {
        return Err(format!("the raw shape \"{shape}\" is not of the form 2748x2748").into());
    };
    check_size(width, height)?;
    let name = options.raw_type.as_deref().unwrap_or("f32");
    let sample = SampleType::named(name).ok_or(format!(
        "the raw type \"{name}\" is not one of {}",
        SampleType::NAMES.join(", ")
    ))?;
    let image_bytes = width * height * sample.bytes;

    let mut file = bytes.seekable()?;
    let file_bytes = file.seek(SeekFrom::End(0))? as usize;
    let in_records = MARKERS.into_iter().find_map(|markers| {
        let mut data_bytes = 0;
        markers.walk(&mut *file, file_bytes, |record| data_bytes += record.len())?;
        data_bytes.is_multiple_of(image_bytes).then_some((markers, data_bytes))
    });
    let (markers, data_bytes) = in_records.unzip();
    let data_bytes = data_bytes.unwrap_or(file_bytes);
    if !data_bytes.is_multiple_of(image_bytes) {
        let sizes = format!("it has {data_bytes} bytes, but {width} x {height} of {name} takes {image_bytes}");
        return Err(format!("{sizes}; check the shape and the type, or the file is truncated").into());
    }

    Ok(Container::new(
        untimed((data_bytes / image_bytes) as u64)?,
        move |nth| {
            let _room = make_room(width, height, sample.bytes)?;
            let (file, wanted) = (bytes.whole()?, nth * image_bytes..(nth + 1) * image_bytes);
            let values = match markers {
                Some(markers) => sample.decode(&markers.gather(file.as_ref(), wanted), markers.is_big_endian),
                None => sample.decode(&file.as_ref()[wanted], options.big_endian),
            };
            Ok(turned(
                Image {
                    width,
                    height,
                    values,
                    metadata: Metadata::default(),
                },
                &options,
            ))
        },
    ))
}

fn turned(mut image: Image, options: &ReadOptions) -> Image {
    if options.transpose {
        image.values = transposed(&image.values, image.width);
        (image.width, image.height) = (image.height, image.width);
    }
    // Reversing everything mirrors both ways.
    if options.flip_y {
        image.values.reverse();
    }
    if options.flip_x != options.flip_y {
        image.values.chunks_mut(image.width).for_each(<[f32]>::reverse);
    }
    image
}

impl Markers {
    /// A negative length marks part of a long record.
    fn read(self, file: &mut dyn ReadSeek) -> Option<usize> {
        let marker = &mut [0; 8][..self.bytes];
        file.read_exact(marker).ok()?;
        if !self.is_big_endian {
            marker.reverse();
        }
        let signed = marker[1..]
            .iter()
            .fold(i64::from(marker[0] as i8), |value, &byte| value << 8 | i64::from(byte));
        usize::try_from(signed.unsigned_abs()).ok().filter(|&length| length > 0)
    }

    /// Visits where each record's contents lie. `None` unless the whole file is such records.
    fn walk(self, file: &mut dyn ReadSeek, file_bytes: usize, mut visit: impl FnMut(Range<usize>)) -> Option<()> {
        file.rewind().ok()?;
        let mut position = 0;
        while position < file_bytes {
            let length = self.read(file).filter(|&length| length < file_bytes - position)?;
            file.seek_relative(length as i64).ok()?;
            self.read(file).filter(|&again| again == length)?;
            let start = position + self.bytes;
            visit(start..start + length);
            position = start + length + self.bytes;
        }
        Some(())
    }

    /// A range of the records' contents, counted as if there were no markers.
    fn gather(self, file: &[u8], wanted: Range<usize>) -> Vec<u8> {
        let (mut data, mut passed) = (Vec::with_capacity(wanted.len()), 0);
        self.walk(&mut Cursor::new(file), file.len(), |record| {
            let [start, end] = [wanted.start, wanted.end].map(|at| at.saturating_sub(passed).min(record.len()));
            passed += record.len();
            data.extend_from_slice(&file[record][start..end]);
        });
        data
    }
}
