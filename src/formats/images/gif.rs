//! GIF, whose palette indices are the data, as in radar composites. An animation is a sequence.

use super::{Bytes, Container, Fault, Image, ReadOptions};
use crate::image::frame::Metadata;
use crate::image::raster::check_size;
use std::io::Read;

pub(super) fn sniff(head: &[u8]) -> bool {
    head.starts_with(b"GIF8")
}

/// No header counts a GIF's frames, so this skims the whole file.
pub(super) fn open(bytes: Bytes, _: ReadOptions) -> Result<Container, Fault> {
    let mut decoder = decoder(bytes.stream()?)?;
    let mut count = 0;
    while decoder.next_frame_info().map_err(damaged)?.is_some() {
        count += 1;
    }
    Ok(Container::new(vec![None; count], move |nth| {
        decode(bytes.whole()?.as_ref(), nth)
    }))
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

fn decode(bytes: &[u8], nth: usize) -> Result<Image, Fault> {
    let mut decoder = decoder(bytes)?;
    let (width, height) = (usize::from(decoder.width()), usize::from(decoder.height()));
    let mut values = vec![f32::NAN; width * height];
    let mut keeps_previous = false;
    for _ in 0..=nth {
        let frame = decoder
            .read_next_frame()
            .map_err(damaged)?
            .ok_or("the GIF is truncated")?;
        // A later frame may hold only what changed.
        let unchanged = frame.transparent.filter(|_| keeps_previous);
        for (y, row) in frame.buffer.chunks(usize::from(frame.width).max(1)).enumerate() {
            let out = &mut values[(usize::from(frame.top) + y) * width + usize::from(frame.left)..];
            out.iter_mut()
                .zip(row)
                .filter(|(_, index)| Some(**index) != unchanged)
                .for_each(|(out, &index)| *out = index.into());
        }
        keeps_previous = frame.dispose != gif::DisposalMethod::Background;
    }
    Ok(Image {
        width,
        height,
        values,
        metadata: Metadata::default(),
    })
}
