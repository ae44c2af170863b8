//! TIFF and GeoTIFF, integer or float. Several pages are a sequence, unless one is named.

mod geo;
mod retag;

use super::bytes::ReadSeek;
use super::samples::luma;
use super::{Bytes, Container, Fault, Image, ReadOptions};
use crate::image::frame::Metadata;
use crate::image::raster::check_size;
use rayon::prelude::*;
use std::io::Cursor;
use tiff::decoder::{DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

type Decoder<'a> = tiff::decoder::Decoder<Box<dyn ReadSeek + 'a>>;

/// Subfile types: a reduced copy, and a transparency mask.
const NOT_A_PAGE: u32 = 1 | 4;
const MAX_DIRECTORIES: usize = 100_000;

fn explain(cause: TiffError) -> String {
    match cause {
        TiffError::UnsupportedError(feature) => format!("this TIFF feature is not supported: {feature}"),
        cause => format!("the TIFF is truncated or damaged ({cause})"),
    }
}

fn decoder_at(bytes: &[u8], directory: usize) -> Result<Decoder<'_>, String> {
    let mut decoder = decoder(Box::new(Cursor::new(bytes)))?;
    decoder.seek_to_image(directory).map_err(explain)?;
    Ok(decoder)
}

fn decoder<'a>(file: Box<dyn ReadSeek + 'a>) -> Result<Decoder<'a>, String> {
    let mut limits = Limits::default();
    // The image's size is checked before it is decoded.
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (4 << 30, 4 << 30);
    Ok(Decoder::new(file).map_err(explain)?.with_limits(limits))
}

/// Either byte order, and BigTIFF.
pub(super) fn sniff(head: &[u8]) -> bool {
    matches!(head, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

pub(super) fn open(bytes: Bytes, options: ReadOptions) -> Result<Container, Fault> {
    let mut decoder = decoder(bytes.seekable()?)?;
    let mut pages = vec![(0, geo::time(&mut decoder))];
    for directory in 1..MAX_DIRECTORIES {
        if !decoder.more_images() {
            break;
        }
        decoder.next_image().map_err(explain)?;
        if decoder.get_tag_u32(Tag::NewSubfileType).unwrap_or(0) & NOT_A_PAGE == 0 {
            pages.push((directory, geo::time(&mut decoder)));
        }
    }
    let names: Vec<String> = (1..=pages.len()).map(|page| page.to_string()).collect();
    if let Some(wanted) = options.variable.as_deref().filter(|_| pages.len() > 1) {
        pages = vec![pages[Fault::choose(&names, Some(wanted), None)?.parse::<usize>()? - 1]];
    }
    Ok(Container::new(pages.iter().map(|page| page.1).collect(), move |nth| {
        let mut image = decode(bytes.whole()?.as_ref(), pages[nth].0, &options)?;
        image.metadata.variables = if names.len() > 1 { names.clone() } else { Vec::new() };
        Ok(image)
    }))
}

fn decode(bytes: &[u8], directory: usize, options: &ReadOptions) -> Result<Image, Fault> {
    let mut decoder = decoder_at(bytes, directory)?;
    let (width, height) = decoder
        .dimensions()
        .map(|(width, height)| (width as usize, height as usize))
        .map_err(explain)?;
    check_size(width, height)?;
    let mut metadata = Metadata::default();
    let mut packing = geo::describe(&mut decoder, &mut metadata);
    packing.fills.extend(options.fill);
    let palette = decoder.get_tag_u16_vec(Tag::ColorMap).ok();
    let is_planar = decoder
        .get_tag_u32(Tag::PlanarConfiguration)
        .is_ok_and(|layout| layout == 2);

    if retag::is_old_lzw(bytes, &mut decoder) {
        return Err("the LZW compression of TIFF 5.0 is not supported; save the file again".into());
    }
    let retagged = retag::for_decoder(bytes, &mut decoder)?;
    let mut decoder = decoder_at(retagged.as_deref().unwrap_or(bytes), directory)?;
    let (bits, channels) = match decoder.colortype().map_err(explain)? {
        ColorType::Gray(bits) => (bits, 1),
        ColorType::GrayA(bits) => (bits, 2),
        ColorType::RGB(bits) | ColorType::YCbCr(bits) => (bits, 3),
        ColorType::RGBA(bits) => (bits, 4),
        ColorType::Multiband { bit_depth, num_samples } => (bit_depth, usize::from(num_samples)),
        other => return Err(format!("the TIFF colour type {other:?} is not supported").into()),
    };
    let band = choose_band(&mut decoder, channels, options, &mut metadata)?;
    if !matches!(bits, 8 | 16 | 32 | 64) {
        return Err(format!("a TIFF of {bits} bits per sample is not supported; save it with 8, 16 or 32").into());
    }
    let mut stored = DecodingResult::U8(Vec::new());
    decoder.read_image_to_buffer(&mut stored).map_err(explain)?;
    let mut samples = to_floats(stored, |stored| packing.unpack(stored) as f32);
    if is_planar && channels > 1 {
        samples = super::samples::transposed(&samples, width * height);
    }
    let values = match (palette, band) {
        (Some(palette), _) => by_colour(&samples, &palette),
        (None, Some(band)) if channels > 1 => samples.into_iter().skip(band).step_by(channels).collect(),
        (None, None) => luma(&samples, channels),
        (None, Some(_)) => samples,
    };
    Ok(Image {
        width,
        height,
        values,
        metadata,
    })
}

/// The one band that is the image, or `None` for colours that combine into luma.
fn choose_band(
    decoder: &mut Decoder,
    channels: usize,
    options: &ReadOptions,
    metadata: &mut Metadata,
) -> Result<Option<usize>, Fault> {
    let has_alpha = decoder.get_tag_u32(Tag::ExtraSamples).is_ok_and(|kind| kind > 0);
    match decoder.colortype().map_err(explain)? {
        ColorType::Gray(_) | ColorType::YCbCr(_) => Ok(Some(0)),
        ColorType::Multiband { .. } if !(channels == 2 && has_alpha) => {
            let names: Vec<String> = (1..=channels).map(|band| format!("band{band}")).collect();
            let chosen = Fault::choose(&names, options.variable.as_deref(), None)?;
            metadata.channel = Some(chosen.clone());
            Ok(names.iter().position(|name| *name == chosen))
        }
        // Libraries save a stack of three or four measured images as colour, unless told not to.
        ColorType::RGB(32..) | ColorType::RGBA(32..) => Err(
            "it is stored as colour in 32 bits or more, which may be a stack of frames; save it as grey pages".into(),
        ),
        _ => Ok(None),
    }
}

fn to_floats(stored: DecodingResult, unpack: impl Fn(f64) -> f32 + Sync) -> Vec<f32> {
    macro_rules! convert {
        ($($variant:ident),+) => {
            match stored {
                $(DecodingResult::$variant(samples) => samples.par_iter().map(|&sample| unpack(sample as f64)).collect(),)+
                DecodingResult::F16(samples) => samples.iter().map(|sample| unpack(sample.to_f64())).collect(),
            }
        };
    }
    convert!(U8, U16, U32, U64, I8, I16, I32, I64, F32, F64)
}

/// A palette lists all its reds, then greens, then blues, in 16 bits.
fn by_colour(indices: &[f32], palette: &[u16]) -> Vec<f32> {
    let count = palette.len() / 3;
    let colours: Vec<u16> = (0..3 * count).map(|n| palette[n % 3 * count + n / 3] >> 8).collect();
    let lumas = luma(&colours, 3);
    indices
        .iter()
        .map(|&index| {
            if index.is_nan() {
                index
            } else {
                *lumas.get(index as usize).unwrap_or(&f32::NAN)
            }
        })
        .collect()
}
