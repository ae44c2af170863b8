//! NumPy arrays: an image, a colour image, or a stack of images in time order.

use super::container::{make_room, untimed};
use super::samples::{SampleType, luma, transposed};
use super::{Bytes, Container, Fault, Image, ReadOptions};
use crate::image::frame::Metadata;
use crate::image::raster::check_size;
use std::io::Read;

/// Far above any real header, which is a line of text.
const MAX_HEADER_BYTES: u64 = 1 << 20;

pub(super) fn sniff(head: &[u8]) -> bool {
    head.starts_with(b"\x93NUMPY")
}

pub(super) fn open(bytes: Bytes, _: ReadOptions) -> Result<Container, Fault> {
    // From version 2 on, a header could claim gigabytes for itself.
    if let [_, _, _, _, _, _, (2..), _, a, b, c, d, ..] = *bytes.head()
        && u64::from(u32::from_le_bytes([a, b, c, d])) > MAX_HEADER_BYTES
    {
        return Err("its header is past the limit of 1 MiB".into());
    }
    let mut rest = bytes.stream()?.take(MAX_HEADER_BYTES);
    let header = npyz::NpyHeader::from_reader(&mut rest)
        .map_err(|cause| format!("its header is truncated or damaged ({cause})"))?;
    let start = (MAX_HEADER_BYTES - rest.limit()) as usize;
    let is_fortran = header.order() == npyz::Order::Fortran;
    let description = header.dtype().descr().replace('\'', "");
    let (sample, is_big_endian) = sample_type(&description).ok_or(format!(
        "its type {description} is not supported; save it as integers, float32 or float64"
    ))?;
    let shape: Vec<usize> = header.shape().iter().map(|&size| size as usize).collect();
    let (count, height, width, channels) = match shape[..] {
        [height, width] => (1, height, width, 1),
        [height, width, channels @ (1 | 3 | 4)] => (1, height, width, channels),
        [count, 1, height, width] | [count, height, width, 1] | [count, height, width] => (count, height, width, 1),
        _ => return Err(format!("its shape {shape:?} is neither an image nor a stack of images").into()),
    };
    check_size(width, height)?;
    let image_bytes = width * height * channels * sample.bytes;
    let data_bytes = bytes.length().map(|length| length as usize - start);
    // A packed file's length is checked when it has been unpacked.
    if let Some(data_bytes) = data_bytes.filter(|data_bytes| data_bytes / image_bytes < count) {
        return Err(format!("it is truncated: {data_bytes} bytes cannot hold the shape {shape:?}").into());
    }
    Ok(Container::new(untimed(count as u64)?, move |nth| {
        let copies = channels * if is_fortran { count + 2 } else { 1 };
        let _room = make_room(width, height, (copies - 1) * size_of::<f32>())?;
        let bytes = bytes.whole()?;
        let bytes = bytes.as_ref();
        let values = if is_fortran {
            // The first index varies fastest, so the stack's images are interleaved.
            let all = sample.decode(&bytes[start..][..count * image_bytes], is_big_endian);
            let columns: Vec<f32> = all.into_iter().skip(nth).step_by(count).collect();
            let planes: Vec<f32> = columns
                .chunks(width * height)
                .flat_map(|plane| transposed(plane, height))
                .collect();
            transposed(&planes, width * height)
        } else {
            sample.decode(&bytes[start + nth * image_bytes..][..image_bytes], is_big_endian)
        };
        let values = if channels == 1 { values } else { luma(&values, channels) };
        Ok(Image {
            width,
            height,
            values,
            metadata: Metadata::default(),
        })
    }))
}

/// From a description such as `<f4`.
fn sample_type(description: &str) -> Option<(SampleType, bool)> {
    let bytes = description
        .get(2..)?
        .parse::<usize>()
        .ok()
        .filter(|&bytes| bytes <= 8)?;
    let kind = description.get(1..2)?.replace('b', "u").chars().next()?;
    Some((SampleType::of(kind, bytes)?, description.starts_with('>')))
}
