//! NumPy arrays: an image, a colour image, or a stack of images in time order.

use super::samples::{SampleType, luma, transposed};
use super::{Container, Fault, Image};
use crate::frame::Metadata;
use crate::raster::check_size;

pub(super) fn open(bytes: Vec<u8>) -> Result<Container, Fault> {
    let mut rest = &bytes[..];
    let header = npyz::NpyHeader::from_reader(&mut rest)
        .map_err(|cause| format!("its header is truncated or damaged ({cause})"))?;
    let (start, is_fortran) = (bytes.len() - rest.len(), header.order() == npyz::Order::Fortran);
    let description = header.dtype().descr().replace('\'', "");
    let (sample, is_big_endian) = sample_type(&description)
        .ok_or(format!("its type {description} is not supported; save it as integers, float32 or float64"))?;
    let shape: Vec<usize> = header.shape().iter().map(|&size| size as usize).collect();
    let (count, height, width, channels) = match shape[..] {
        [height, width] => (1, height, width, 1),
        [height, width, channels @ (1 | 3 | 4)] => (1, height, width, channels),
        [count, 1, height, width] | [count, height, width, 1] | [count, height, width] => (count, height, width, 1),
        _ => return Err(format!("its shape {shape:?} is neither an image nor a stack of images").into()),
    };
    check_size(width, height)?;
    let image_bytes = width * height * channels * sample.bytes;
    if rest.len() / image_bytes < count {
        return Err(format!("it is truncated: {} bytes cannot hold the shape {shape:?}", rest.len()).into());
    }
    Ok(Container::new(vec![None; count], move |nth| {
        let values = if is_fortran {
            // The first index varies fastest, so the stack's images are interleaved.
            let all = sample.decode(&bytes[start..][..count * image_bytes], is_big_endian);
            let columns: Vec<f32> = all.into_iter().skip(nth).step_by(count).collect();
            let planes: Vec<f32> = columns.chunks(width * height).flat_map(|plane| transposed(plane, height)).collect();
            transposed(&planes, width * height)
        } else {
            sample.decode(&bytes[start + nth * image_bytes..][..image_bytes], is_big_endian)
        };
        let values = if channels == 1 { values } else { luma(&values, channels) };
        Ok(Image { width, height, values, metadata: Metadata::default() })
    }))
}

/// From a description such as `<f4`.
fn sample_type(description: &str) -> Option<(SampleType, bool)> {
    let bits = 8 * description.get(2..)?.parse::<usize>().ok().filter(|&bytes| bytes <= 8)?;
    let kind = description.get(1..2)?.replace('b', "u");
    Some((SampleType::named(&format!("{kind}{bits}"))?, description.starts_with('>')))
}
