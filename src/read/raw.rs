//! Raw arrays and Fortran unformatted files. A file of several arrays is a sequence.

use super::samples::{SampleType, transposed};
use super::{Container, Fault, Image, ReadOptions};
use crate::frame::Metadata;
use crate::raster::check_size;

pub(super) fn open(bytes: Vec<u8>, options: ReadOptions) -> Result<Container, Fault> {
    let shape = options.raw_shape.as_deref().unwrap_or_default();
    let sides = shape.split(['x', 'X', ',']).map(|side| side.trim().parse::<usize>().ok()).collect::<Option<Vec<_>>>();
    let Some(&[width, height]) = sides.as_deref() else {
        return Err(format!("the raw shape \"{shape}\" is not of the form 2748x2748").into());
    };
    check_size(width, height)?;
    let name = options.raw_type.as_deref().unwrap_or("f32");
    let sample = SampleType::named(name)
        .ok_or(format!("the raw type \"{name}\" is not one of {}", SampleType::NAMES.join(", ")))?;
    let image_bytes = width * height * sample.bytes;

    let markers = [(4, false), (4, true), (8, false), (8, true)];
    let unwrapped = markers.into_iter().find_map(|(marker_bytes, is_big_endian)| {
        let data = fortran_records(&bytes, marker_bytes, is_big_endian)?;
        data.len().is_multiple_of(image_bytes).then_some((data, is_big_endian))
    });
    let (data, is_big_endian) = unwrapped.unwrap_or((bytes, options.big_endian));
    if !data.len().is_multiple_of(image_bytes) {
        let why = "check the shape and the type, or the file is truncated";
        return Err(format!(
            "it has {} bytes, but {width} x {height} of {name} takes {image_bytes}; {why}",
            data.len()
        )
        .into());
    }
    Ok(Container::new(vec![None; data.len() / image_bytes], move |nth| {
        let values = sample.decode(&data[nth * image_bytes..][..image_bytes], is_big_endian);
        let (mut values, width, height) =
            if options.transpose { (transposed(&values, width), height, width) } else { (values, width, height) };
        // Reversing everything mirrors both ways.
        if options.flip_y {
            values.reverse();
        }
        if options.flip_x != options.flip_y {
            values.chunks_mut(width).for_each(<[f32]>::reverse);
        }
        Ok(Image { width, height, values, metadata: Metadata::default() })
    }))
}

/// The records' contents, if the whole file is records with their length before and after.
/// A negative length marks part of a long record.
fn fortran_records(mut bytes: &[u8], marker_bytes: usize, is_big_endian: bool) -> Option<Vec<u8>> {
    let length = |marker: &[u8]| {
        let mut marker = marker.to_vec();
        if !is_big_endian {
            marker.reverse();
        }
        let signed = marker[1..].iter().fold(i64::from(marker[0] as i8), |value, &byte| value << 8 | i64::from(byte));
        usize::try_from(signed.unsigned_abs()).ok().filter(|&length| length > 0)
    };
    let mut data = Vec::new();
    while !bytes.is_empty() {
        let (before, rest) = bytes.split_at_checked(marker_bytes)?;
        let (record, rest) = rest.split_at_checked(length(before)?)?;
        let (after, rest) = rest.split_at_checked(marker_bytes)?;
        length(after).filter(|&length| length == record.len())?;
        data.extend_from_slice(record);
        bytes = rest;
    }
    Some(data)
}
