//! One page's samples as values: its band or its luma, less whatever is marked as missing.

use super::{explain, gdal, source, whole_numbers};
use crate::formats::images::container::make_room;
use crate::formats::images::samples::{SampleType, luma};
use crate::formats::images::{Fault, Image};
use crate::image::frame::Metadata;
use rayon::prelude::*;
use tiff_reader::{Ifd, TiffFile};

const COLOUR_MAP: u16 = 320;
const EXTRA_SAMPLES: u16 = 338;
/// Kinds of extra sample.
const ALPHAS: [u64; 2] = [1, 2];
/// Photometric interpretations.
const GREYS: [u16; 2] = [0, 1];
const RGB: u16 = 2;
const PALETTE: u16 = 3;
const YCBCR: u16 = 6;

/// A page's samples, with each pixel's together.
struct Samples {
    bytes: Vec<u8>,
    kind: SampleType,
    per_pixel: usize,
}

impl Samples {
    fn read(file: &TiffFile, page: &Ifd) -> Result<Self, Fault> {
        let first = |values: Result<Vec<u16>, _>| {
            values
                .map(|values| values.first().copied().unwrap_or(1))
                .map_err(explain)
        };
        let (format, bits) = (first(page.sample_format())?, first(page.bits_per_sample())?);
        let bytes = match (format, bits) {
            (3, 16) => {
                source::with_halves_as_bits(file, page).map(|(copy, page)| copy.read_image_bytes_from_ifd(&page))?
            }
            _ if page.photometric_interpretation() == Some(YCBCR) => file.read_decoded_image_bytes_from_ifd(page),
            _ => file.read_image_bytes_from_ifd(page),
        };
        let bytes = bytes.map_err(explain)?;
        let letter = match format {
            2 => 'i',
            3 => 'f',
            _ => 'u',
        };
        let kind = SampleType::of(letter, usize::from(bits).div_ceil(8))
            .ok_or("the TIFF's type of sample is not supported")?;
        let per_pixel = usize::from(page.samples_per_pixel());
        if bytes.len() != page.width() as usize * page.height() as usize * per_pixel * kind.bytes {
            return Err("the TIFF's layout of samples is not supported".into());
        }
        Ok(Self { bytes, kind, per_pixel })
    }

    fn band(&self, band: usize, value_of: impl Fn(f64) -> f64 + Sync) -> Vec<f32> {
        self.kind.decode_band(
            &self.bytes,
            cfg!(target_endian = "big"),
            [band, self.per_pixel],
            value_of,
        )
    }
}

pub fn decode(
    file: &TiffFile,
    page: &Ifd,
    mask: Option<&Ifd>,
    wanted: Option<&str>,
    fill: Option<f64>,
) -> Result<Image, Fault> {
    let (width, height, bands) = (
        page.width() as usize,
        page.height() as usize,
        usize::from(page.samples_per_pixel()),
    );
    let bits = page
        .bits_per_sample()
        .map_err(explain)?
        .first()
        .map_or(1, |&bits| usize::from(bits));
    // The library holds the blocks as well as the image.
    let _room = make_room(width, height, 2 * bands * bits.div_ceil(8))?;
    let extras = whole_numbers(page, EXTRA_SAMPLES);
    let alpha = extras
        .iter()
        .position(|kind| ALPHAS.contains(kind))
        .and_then(|nth| (bands + nth).checked_sub(extras.len()));
    let (model, mut metadata) = (
        page.photometric_interpretation().unwrap_or(GREYS[1]),
        Metadata::default(),
    );
    let is_colour = [RGB, YCBCR].contains(&model) && bands >= 3;
    if !is_colour && model != PALETTE && !GREYS.contains(&model) {
        return Err(format!("the TIFF colour model {model} is not supported").into());
    }

    let names: Vec<String> = (0..bands)
        .filter(|&band| Some(band) != alpha)
        .map(|band| format!("band{}", band + 1))
        .collect();
    let is_asked = wanted.is_some_and(|wanted| wanted.starts_with("band"));
    let band = match names.len() {
        // Libraries save a stack of three or four measured images as colour, unless told not to.
        _ if is_colour && !is_asked && bits >= 32 => {
            let cause =
                "it is stored as colour in 32 bits or more, which may be a stack of frames; save it as grey pages";
            return Err(Fault::Choose {
                cause: cause.into(),
                choices: names,
            });
        }
        _ if is_colour && !is_asked => None,
        1 if !is_asked => Some(0),
        _ => {
            let chosen = Fault::choose(&names, wanted, None)?;
            (metadata.channel, metadata.variables) = (Some(chosen.clone()), names);
            Some(chosen.trim_start_matches("band").parse::<usize>()? - 1)
        }
    };

    let (mut packing, units) = gdal::packing(page, band.unwrap_or(0));
    packing.fills.extend(fill);
    (metadata.units, metadata.is_unpacked) = (units, (packing.scale, packing.offset) != (1.0, 0.0));
    let samples = Samples::read(file, page)?;
    let mut values = match band {
        Some(band) if model == PALETTE => by_colour(samples.band(band, |stored| packing.unpack(stored)), page),
        Some(band) => samples.band(band, |stored| packing.unpack(stored)),
        None => {
            let colours = [0, 1, 2].map(|band| samples.band(band, |stored| stored));
            let pixel = |nth: usize| {
                let [red, green, blue] = [0, 1, 2].map(|band| f64::from(colours[band][nth]));
                // A colour is missing only if all of its parts are.
                let is_fill = [red, green, blue].iter().all(|&part| packing.unpack(part).is_nan());
                let luma = (299.0 * red + 587.0 * green + 114.0 * blue) / 1000.0;
                if is_fill {
                    f32::NAN
                } else {
                    (luma * packing.scale + packing.offset) as f32
                }
            };
            (0..width * height).into_par_iter().map(pixel).collect()
        }
    };
    if let Some(alpha) = alpha {
        hide(&mut values, &samples.band(alpha, |stored| stored));
    }
    if let Some(mask) = mask.filter(|mask| (mask.width(), mask.height()) == (page.width(), page.height())) {
        hide(&mut values, &Samples::read(file, mask)?.band(0, |stored| stored));
    }
    if !packing.fills.is_empty() {
        hide_unwritten(&mut values, page, band.unwrap_or(0));
    }
    Ok(Image {
        width,
        height,
        values,
        metadata,
    })
}

fn hide(values: &mut [f32], shown: &[f32]) {
    values
        .iter_mut()
        .zip(shown)
        .filter(|(_, shown)| **shown == 0.0)
        .for_each(|(value, _)| *value = f32::NAN);
}

/// A block that was never written holds nodata, or zeros in a file that has none.
fn hide_unwritten(values: &mut [f32], page: &Ifd, band: usize) {
    let (width, height) = (page.width() as usize, page.height() as usize);
    let across = (page.tile_width().unwrap_or(page.width()) as usize).max(1);
    let down = (page.tile_height().unwrap_or(page.rows_per_strip()) as usize).max(1);
    let (columns, rows) = (width.div_ceil(across), height.div_ceil(down));
    let lengths = page.tile_byte_counts().or(page.strip_byte_counts()).unwrap_or_default();
    let first = if page.planar_configuration() == 2 {
        band * columns * rows
    } else {
        0
    };
    for block in (0..columns * rows).filter(|block| lengths.get(first + block) == Some(&0)) {
        let left = block % columns * across;
        let lines = values.chunks_mut(width).skip(block / columns * down).take(down);
        lines.for_each(|line| line[left..width.min(left + across)].fill(f32::NAN));
    }
}

/// A palette lists all its reds, then greens, then blues, in 16 bits.
fn by_colour(indices: Vec<f32>, page: &Ifd) -> Vec<f32> {
    let palette = whole_numbers(page, COLOUR_MAP);
    let count = palette.len() / 3;
    let colours: Vec<u16> = (0..3 * count)
        .map(|n| palette[n % 3 * count + n / 3] as u16 >> 8)
        .collect();
    let lumas = luma(&colours, 3);
    let colour = |index: f32| {
        lumas
            .get(index as usize)
            .copied()
            .filter(|_| !index.is_nan())
            .unwrap_or(f32::NAN)
    };
    indices.into_iter().map(colour).collect()
}
