//! Himawari Standard Data: eleven little-endian header blocks, then rows of 16-bit counts.

use super::container::{Segment, make_room};
use super::{Bytes, Container, Fault, Image, ReadOptions};
use crate::geo::Geostationary;
use crate::image::frame::Metadata;
use crate::image::raster::check_size;
use jiff::{SignedDuration, Timestamp};
use std::io::Read;

const UNIX_EPOCH_MJD: f64 = 40_587.0;
const FIRST_INFRARED_BAND: u16 = 7;

/// Far above the few thousand bytes of any real header.
const MAX_HEADER_BYTES: u64 = 64 << 10;

/// Reads the fields of one block in order.
struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let (field, rest) = self.0.split_first_chunk().ok_or("an HSD header block is too short")?;
        self.0 = rest;
        Ok(*field)
    }

    fn u16(&mut self) -> Result<u16, Fault> {
        self.take().map(u16::from_le_bytes)
    }

    fn f64(&mut self) -> Result<f64, Fault> {
        self.take().map(f64::from_le_bytes)
    }

    fn text<const N: usize>(&mut self) -> Result<String, Fault> {
        Ok(String::from_utf8_lossy(&self.take::<N>()?)
            .trim_end_matches('\0')
            .trim()
            .to_owned())
    }
}

/// Each block's fields, and the data after them.
fn blocks(mut bytes: &[u8]) -> Result<(Vec<Fields<'_>>, &[u8]), Fault> {
    let mut blocks = Vec::new();
    for number in 1..=11 {
        let mut prefix = Fields(bytes);
        let damaged = || format!("HSD header block {number} is truncated or damaged");
        if prefix.take().ok() != Some([number]) {
            return Err(damaged().into());
        }
        let length = if number == 10 {
            u32::from_le_bytes(prefix.take()?) as usize
        } else {
            prefix.u16()?.into()
        };
        let start = bytes.len() - prefix.0.len();
        blocks.push(Fields(bytes.get(start..length).ok_or_else(damaged)?));
        bytes = &bytes[length..];
    }
    Ok((blocks, bytes))
}

/// The first block's number, and its length of 282.
pub(super) fn sniff(head: &[u8]) -> bool {
    head.starts_with(&[1, 0x1a, 1])
}

pub(super) fn open(bytes: Bytes, _: ReadOptions) -> Result<Container, Fault> {
    let mut header = Vec::new();
    bytes.stream()?.take(MAX_HEADER_BYTES).read_to_end(&mut header)?;
    let (mut blocks, rest) = blocks(&header)?;
    let start = header.len() - rest.len();
    let basic = &mut blocks[0];
    basic.take::<3>()?;
    let (satellite, _centre, area, _other) = (
        basic.text::<16>()?,
        basic.text::<16>()?,
        basic.text::<4>()?,
        basic.u16()?,
    );
    let (timeline, start_day) = (basic.u16()?, basic.f64()?);
    let since_1970 = SignedDuration::try_from_secs_f64((start_day - UNIX_EPOCH_MJD) * 86_400.0);
    let time = since_1970
        .and_then(Timestamp::from_duration)
        .map_err(|_| "the HSD header's start time is impossible")?;

    let (bits, width, height) = (
        blocks[1].u16()?,
        usize::from(blocks[1].u16()?),
        usize::from(blocks[1].u16()?),
    );
    if bits != 16 || blocks[1].take()? != [0] {
        return Err("HSD data that is compressed inside the file, or not 16 bit, is not supported".into());
    }
    check_size(width, height)?;
    let data_bytes = bytes.length().map(|length| length as usize - start);
    if let Some(data_bytes) = data_bytes.filter(|&data_bytes| data_bytes < 2 * width * height) {
        return Err(format!("it is truncated: {data_bytes} bytes of data for {width} x {height} px").into());
    }
    blocks[6].take::<2>()?;
    let first_line = usize::from(blocks[6].u16()?);
    let (band, wavelength_um) = (blocks[4].u16()?, blocks[4].f64()?);
    let table = calibration(&mut blocks[4], band, wavelength_um)?;
    let mut metadata = Metadata {
        units: Some(if band >= FIRST_INFRARED_BAND { "K" } else { "1" }.into()),
        channel: Some(format!("band {band} ({wavelength_um:.1} µm)")),
        platform: Some(satellite.clone()),
        ..Metadata::default()
    };
    let (view, factor, centre) = projection(&mut blocks[2])?;
    // Columns and lines count from 1.
    metadata.navigate(
        view.navigation(factor, [centre[0] - 1.0, centre[1] - first_line as f64])
            .map(Some),
        "the projection block of its header",
    );

    // A scan that begins just before midnight ends on the next day.
    let day = (start_day - f64::from(timeline / 100 * 60 + timeline % 100) / 1440.0).round();
    let segment = Segment {
        area: format!("{satellite} {area} {band} {width}"),
        scan: format!("{satellite} {area} {band} {day} {timeline} {width}"),
        lines: first_line..first_line + height,
    };

    let decode = move |_| {
        let (_room, bytes) = (make_room(width, height, 0)?, bytes.whole()?);
        let counts = bytes.as_ref()[start..][..2 * width * height].as_chunks().0;
        let mut values: Vec<f32> = counts
            .iter()
            .map(|&count| table[usize::from(u16::from_le_bytes(count))])
            .collect();
        metadata
            .navigation
            .iter()
            .for_each(|navigation| navigation.mask_space(&mut values, width));
        Ok(Image {
            width,
            height,
            values,
            metadata: metadata.clone(),
        })
    };
    Ok(Container::new(vec![Some(time)], decode).in_segment(segment))
}

fn projection(block: &mut Fields) -> Result<(Geostationary, [f64; 2], [f64; 2]), Fault> {
    let longitude = block.f64()?;
    let factor = [block.take()?, block.take()?].map(|bytes| f64::from(u32::from_le_bytes(bytes)));
    let centre = [block.take()?, block.take()?].map(|bytes| f64::from(f32::from_le_bytes(bytes)));
    let [distance, a, b] = [block.f64()?, block.f64()?, block.f64()?].map(|km| km * 1e3);
    Ok((
        Geostationary {
            longitude,
            height_m: distance - a,
            radii_m: [a, b],
            sweeps_x: false,
        },
        factor,
        centre,
    ))
}

/// The brightness temperature or reflectance factor of every possible count.
fn calibration(block: &mut Fields, band: u16, wavelength_um: f64) -> Result<Vec<f32>, Fault> {
    let (_valid_bits, special, mut gain, mut offset) =
        (block.u16()?, [block.u16()?, block.u16()?], block.f64()?, block.f64()?);
    let of_radiance: Box<dyn Fn(f64) -> f64> = if band >= FIRST_INFRARED_BAND {
        let (c0, c1, c2, _inverse) = (block.f64()?, block.f64()?, block.f64()?, block.take::<24>()?);
        let (c, h, k, metres) = (block.f64()?, block.f64()?, block.f64()?, wavelength_um * 1e-6);
        Box::new(move |radiance| {
            let effective = h * c / (k * metres) / (2.0 * h * c * c / (1e6 * radiance * metres.powi(5))).ln_1p();
            if radiance > 0.0 {
                c0 + c1 * effective + c2 * effective * effective
            } else {
                f64::NAN
            }
        })
    } else {
        let to_albedo = block.f64()?;
        // The sensor fades, so later files add the time of a newer gain and offset. Earlier ones have zeros there.
        if let (Ok(_), Ok(newer_gain), Ok(newer_offset)) = (block.f64(), block.f64(), block.f64())
            && (newer_gain, newer_offset) != (0.0, 0.0)
        {
            (gain, offset) = (newer_gain, newer_offset);
        }
        Box::new(move |radiance| radiance * to_albedo)
    };
    let value = |count: u16| {
        if special.contains(&count) {
            f32::NAN
        } else {
            of_radiance(gain * f64::from(count) + offset) as f32
        }
    };
    Ok((0..=u16::MAX).map(value).collect())
}
