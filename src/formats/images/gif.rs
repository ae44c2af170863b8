//! GIF, whose palette indices are the data, as in radar composites. An animation is a sequence.

use super::container::{make_room, untimed};
use super::palette::{self, Palette};
use super::{Bytes, Container, Fault, Image, ReadOptions};
use crate::image::frame::Metadata;
use crate::image::raster::check_size;
use std::io::Read;

/// More than LZW can pack into a byte.
const MAX_PIXELS_PER_BYTE: usize = 4096;

pub(super) fn sniff(head: &[u8]) -> bool {
    head.starts_with(b"GIF8")
}

/// No header counts a GIF's frames, so this skims the whole file.
pub(super) fn open(bytes: Bytes, _: ReadOptions) -> Result<Container, Fault> {
    let mut decoder = decoder(bytes.stream()?)?;
    let (global, mut first) = (decoder.global_palette().map(<[u8]>::to_vec), None);
    let (mut count, mut palettes_differ) = (0, false);
    while let Some(frame) = decoder.next_frame_info().map_err(damaged)? {
        let palette = frame.palette.as_ref().or(global.as_ref());
        palettes_differ |= first.get_or_insert_with(|| palette.cloned()).as_ref() != palette;
        count += 1;
    }
    let palette = match first.flatten() {
        _ if palettes_differ => Palette::Several,
        Some(colours) => Palette::One(colours.into()),
        None => Palette::None,
    };
    let container = Container::new(untimed(count)?, move |nth| {
        decode(bytes.whole()?.as_ref(), nth, palettes_differ)
    });
    Ok(container.with_palette(palette))
}

fn damaged(cause: gif::DecodingError) -> String {
    format!("the GIF is truncated or damaged ({cause})")
}

fn decoder<R: Read>(bytes: R) -> Result<gif::Decoder<R>, Fault> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::Indexed);
    options.set_memory_limit(gif::MemoryLimit::Unlimited);
    options.check_frame_consistency(true);
    let decoder = options.read_info(bytes).map_err(damaged)?;
    check_size(decoder.width().into(), decoder.height().into())?;
    Ok(decoder)
}

/// Where the frames' palettes differ, an index means nothing by itself, so the value is its colour's luma.
fn decode(bytes: &[u8], nth: usize, is_by_colour: bool) -> Result<Image, Fault> {
    let mut decoder = decoder(bytes)?;
    let (width, height) = (usize::from(decoder.width()), usize::from(decoder.height()));
    if width * height > MAX_PIXELS_PER_BYTE * bytes.len() {
        let length = bytes.len();
        return Err(format!(
            "it is truncated or damaged: {width} x {height} px is past the limit of what {length} bytes can hold"
        )
        .into());
    }
    let _room = make_room(width, height, 1)?;
    let global = decoder.global_palette().map(<[u8]>::to_vec);
    let mut values = vec![f32::NAN; width * height];
    for place in 0..=nth {
        let frame = decoder
            .read_next_frame()
            .map_err(damaged)?
            .ok_or("the GIF is truncated")?;
        let colours = frame.palette.as_deref().or(global.as_deref()).filter(|_| is_by_colour);
        let luma_of = colours.map(palette::lumas);
        let value = |index: u8| luma_of.as_ref().map_or(index.into(), |luma_of| luma_of(index));
        // What is transparent shows the frames before it, or nothing.
        let shown = |index: u8| (Some(index) != frame.transparent).then(|| value(index));
        let left_behind = |index: u8| match frame.dispose {
            _ if place == nth => shown(index),
            gif::DisposalMethod::Background => Some(f32::NAN),
            gif::DisposalMethod::Previous => None,
            _ => shown(index),
        };
        for (y, row) in frame.buffer.chunks(usize::from(frame.width).max(1)).enumerate() {
            let out = &mut values[(usize::from(frame.top) + y) * width + usize::from(frame.left)..];
            (out.iter_mut().zip(row)).for_each(|(out, &index)| *out = left_behind(index).unwrap_or(*out));
        }
    }
    Ok(Image {
        width,
        height,
        values,
        metadata: Metadata::default(),
    })
}
