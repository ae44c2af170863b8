//! Stored numbers to pixel values, shared by the readers.

use crate::base::eight::widely;
use crate::image::raster::filled;
use rayon::prelude::*;

/// How stored numbers become values.
#[derive(Debug, Clone)]
pub struct Packing {
    pub fills: Vec<f64>,
    pub valid: [f64; 2],
    pub scale: f64,
    pub offset: f64,
}

impl Default for Packing {
    fn default() -> Self {
        Self {
            fills: Vec::new(),
            valid: [f64::MIN, f64::MAX],
            scale: 1.0,
            offset: 0.0,
        }
    }
}

impl Packing {
    pub fn unpack(&self, stored: f64) -> f64 {
        // A float32 fill is often written down as the float64 nearest its decimal digits.
        let is_fill = self
            .fills
            .iter()
            .any(|&fill| fill == stored || f64::from(fill as f32) == stored);
        if is_fill || stored < self.valid[0] || stored > self.valid[1] {
            f64::NAN
        } else {
            stored * self.scale + self.offset
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SampleType {
    /// `u`, `i` or `f`.
    kind: char,
    pub bytes: usize,
}

impl SampleType {
    pub const NAMES: [&str; 10] = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f32", "f64"];

    pub fn named(name: &str) -> Option<Self> {
        let name = Self::NAMES.iter().find(|known| **known == name)?;
        Some(Self {
            kind: name.chars().next()?,
            bytes: name[1..].parse::<usize>().ok()? / 8,
        })
    }

    /// Half-precision floats are among these, though a raw array cannot be named so.
    pub fn of(kind: char, bytes: usize) -> Option<Self> {
        Self::named(&format!("{kind}{}", 8 * bytes)).or((kind == 'f' && bytes == 2).then_some(Self { kind, bytes }))
    }

    pub fn decode(self, bytes: &[u8], is_big_endian: bool) -> Vec<f32> {
        self.decode_band(bytes, is_big_endian, [0, 1], |stored| stored)
    }

    /// One of the samples that each pixel has.
    pub fn decode_band(
        self,
        bytes: &[u8],
        is_big_endian: bool,
        [band, bands]: [usize; 2],
        value_of: impl Fn(f64) -> f64 + Sync,
    ) -> Vec<f32> {
        macro_rules! all {
            ($type:ty) => {
                all!($type, |stored| stored as f64)
            };
            ($type:ty, $widen:expr) => {{
                let read = |b| {
                    if is_big_endian {
                        <$type>::from_be_bytes(b)
                    } else {
                        <$type>::from_le_bytes(b)
                    }
                };
                let (samples, value) = (bytes.as_chunks().0, |stored| {
                    value_of($widen(read(stored))) as f32
                });
                // With no stride, the loop becomes vector instructions.
                if bands == 1 {
                    return converted(samples, value);
                }
                samples
                    .par_chunks_exact(bands)
                    .map(|pixel| value(pixel[band]))
                    .collect()
            }};
        }
        match (self.kind, self.bytes) {
            ('f', 2) => all!(half::f16, f64::from),
            ('u', 1) => all!(u8),
            ('u', 2) => all!(u16),
            ('u', 4) => all!(u32),
            ('u', _) => all!(u64),
            ('i', 1) => all!(i8),
            ('i', 2) => all!(i16),
            ('i', 4) => all!(i32),
            ('i', _) => all!(i64),
            (_, 4) => all!(f32),
            _ => all!(f64),
        }
    }
}

fn converted<Stored: Copy + Sync>(samples: &[Stored], value: impl Fn(Stored) -> f32 + Sync) -> Vec<f32> {
    filled(samples.len(), |first, values| {
        widely(
            #[inline(always)]
            || {
                for (out, &stored) in values.iter_mut().zip(&samples[first..]) {
                    *out = value(stored);
                }
            },
        )
    })
}

/// Grey, grey and alpha, RGB or RGBA pixels as Rec. 601 luma. A fully transparent one is missing.
pub fn luma<T: Copy + Into<f64> + Sync>(samples: &[T], channels: usize) -> Vec<f32> {
    let pixel = |pixel: &[T]| {
        let channel = |n: usize| pixel[n].into();
        if channels.is_multiple_of(2) && channel(channels - 1) == 0.0 {
            return f32::NAN;
        }
        (if channels < 3 {
            channel(0)
        } else {
            (299.0 * channel(0) + 587.0 * channel(1) + 114.0 * channel(2)) / 1000.0
        }) as f32
    };
    samples.par_chunks_exact(channels).map(pixel).collect()
}

/// `values` has rows of `width`; the result has rows of what was the height.
pub fn transposed(values: &[f32], width: usize) -> Vec<f32> {
    let height = values.len() / width;
    (0..values.len())
        .into_par_iter()
        .map(|n| values[n % height * width + n / height])
        .collect()
}
