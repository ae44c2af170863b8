//! PNG, JPEG, BMP and PGM, at their own bit depth.

use super::container::make_room;
use super::samples::luma;
use super::{Bytes, Container, Fault, Image, ReadOptions};
use crate::image::frame::Metadata;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use std::io::Cursor;

const UPRIGHT: u64 = 1;

/// By its code in Exif and TIFF. Some libraries turn such an image and others, GDAL among them, do not.
pub(super) fn doubt_about_orientation(code: u64) -> Option<String> {
    (code > UPRIGHT).then(|| {
        format!("its Orientation tag, {code}, has viewers turn or mirror it, but it is tracked as stored; directions are not those that a viewer shows")
    })
}

pub(super) fn sniff(head: &[u8]) -> bool {
    image::guess_format(head).is_ok()
}

pub(super) fn open(bytes: Bytes, _: ReadOptions) -> Result<Container, Fault> {
    let format = image::guess_format(bytes.head())?;
    Ok(Container::new(vec![None], move |_| {
        decode(bytes.whole()?.as_ref(), format)
    }))
}

fn decode(bytes: &[u8], format: ImageFormat) -> Result<Image, Fault> {
    if format == ImageFormat::Jpeg && !jpeg_is_complete(bytes) {
        return Err("the JPEG is truncated".into());
    }
    let damaged = |cause: image::ImageError| match cause {
        image::ImageError::Unsupported(cause) => cause.to_string(),
        cause => format!("it is truncated or damaged ({cause})"),
    };
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    let orientation = decoder.orientation().map_or(UPRIGHT, |stated| stated.to_exif().into());
    let (width, height) = (decoder.dimensions().0 as usize, decoder.dimensions().1 as usize);
    let _room = make_room(width, height, decoder.color_type().bytes_per_pixel().into())?;
    let picture = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    let channels = usize::from(picture.color().channel_count());
    let (mut values, full_scale) = match picture.as_flat_samples_u16() {
        Some(samples) => (luma(samples.samples, channels), 65_535.0),
        None => (luma(picture.as_bytes(), channels), 255.0),
    };
    if format == ImageFormat::Pnm {
        // The decoder stretches samples to the full scale, but these files hold counts.
        let most = image::codecs::pnm::PnmDecoder::new(bytes)?.header().maximal_sample() as f32;
        if most != full_scale {
            values
                .iter_mut()
                .for_each(|value| *value = (*value * most / full_scale).round());
        }
    }
    Ok(Image {
        width,
        height,
        values,
        metadata: Metadata {
            is_jpeg: format == ImageFormat::Jpeg,
            warnings: Vec::from_iter(doubt_about_orientation(orientation)),
            ..Metadata::default()
        },
    })
}

/// The decoder fills a cut-off scan with grey, so look for the end marker after the last scan's.
fn jpeg_is_complete(bytes: &[u8]) -> bool {
    let last = |marker: u8| bytes.windows(2).rposition(|pair| pair == [0xff, marker]);
    last(0xd9) > last(0xda)
}
