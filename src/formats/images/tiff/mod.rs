//! TIFF and GeoTIFF, integer or float. Several pages are a sequence, unless one is named.

mod gdal;
mod geo;
mod pages;
mod pixels;
mod source;

use super::container::TimeDoubt;
use super::{Bytes, Container, Fault, Image, ReadOptions, picture, time};
use jiff::Timestamp;
use pages::Selection;
use tiff_reader::{Ifd, TiffError};

const NEW_SUBFILE_TYPE: u16 = 254;
const ORIENTATION: u16 = 274;
const DATE_TIME: u16 = 306;
/// Bits of a subfile's type.
const REDUCED: u64 = 1;
const MASK: u64 = 4;

fn explain(cause: TiffError) -> String {
    match cause {
        TiffError::UnsupportedCompression(_)
        | TiffError::UnsupportedPredictor(_)
        | TiffError::UnsupportedBitsPerSample(_)
        | TiffError::UnsupportedSampleFormat(_) => format!("this TIFF feature is not supported: {cause}"),
        cause if cause.to_string().contains("LZW") => {
            format!("the TIFF is damaged, or has the LZW of TIFF 5.0, which is not supported ({cause})")
        }
        cause => format!("the TIFF is truncated or damaged ({cause})"),
    }
}

fn text(page: &Ifd, tag: u16) -> Option<&str> {
    Some(
        page.tag(tag)?
            .value
            .as_str()?
            .trim_matches(|letter: char| letter == '\0' || letter.is_whitespace()),
    )
}

fn whole_numbers(page: &Ifd, tag: u16) -> Vec<u64> {
    page.tag(tag).and_then(|tag| tag.value.as_u64_vec()).unwrap_or_default()
}

fn subfile_type(page: &Ifd) -> u64 {
    whole_numbers(page, NEW_SUBFILE_TYPE)
        .first()
        .map_or(0, |kind| kind & (REDUCED | MASK))
}

/// Either byte order, and BigTIFF.
pub(super) fn sniff(head: &[u8]) -> bool {
    matches!(head, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

pub(super) fn open(bytes: Bytes, options: ReadOptions) -> Result<Container, Fault> {
    let file = source::open(&bytes)?;
    let all = file.ifds();
    let pages: Vec<usize> = (0..all.len())
        .filter(|&nth| nth == 0 || subfile_type(&all[nth]) == 0)
        .collect();
    let first = all.first().ok_or("the TIFF has no directory")?;
    let Selection {
        pages,
        names,
        channel,
        band,
    } = Selection::of(first, pages, options.variable.as_deref())?;
    let each = |time: fn(&Ifd) -> Option<Timestamp>| pages.iter().map(|&page| time(&all[page])).collect::<Vec<_>>();
    let (mut times, mut doubt) = (each(gdal::time), TimeDoubt::None);
    if times.iter().all(Option::is_none) {
        (times, doubt) = (each(gdal::loose_time), TimeDoubt::MayBeOfWriting(time::LOOSE_SOURCE));
    }
    if times.iter().all(Option::is_none) && geo::has_keys(first) {
        (times, doubt) = (each(stamp), TimeDoubt::MayBeOfWriting("the TIFF DateTime tags"));
    }
    let decode = move |nth: usize| {
        let (page, all) = (pages[nth], file.ifds());
        let mut attached = all[page + 1..].iter().take_while(|other| subfile_type(other) != 0);
        let mask = attached.find(|other| subfile_type(other) == MASK);
        let mut image: Image = pixels::decode(&file, &all[page], mask, band.as_deref(), options.fill)?;
        let metadata = &mut image.metadata;
        // Later pages of a stack often leave their place to the first.
        let placed = if geo::has_keys(&all[page]) { &all[page] } else { &all[0] };
        metadata.placement = geo::placement(placed, &mut metadata.warnings);
        let orientation = whole_numbers(&all[page], ORIENTATION).first().copied();
        (metadata.warnings).extend(orientation.and_then(picture::doubt_about_orientation));
        metadata.channel = metadata.channel.take().or(channel.clone());
        metadata.variables.extend(names.iter().cloned());
        Ok(image)
    };
    Ok(Container::new(times, decode).doubting(doubt))
}

/// As in `2024:07:01 12:00:00`. satpy keeps the scan's time there, and other programs the time of writing.
fn stamp(page: &Ifd) -> Option<Timestamp> {
    time::parse(&text(page, DATE_TIME)?.replacen(':', "-", 2))
}
