//! Pixels. NaN marks a missing one on the host.

use super::extremes::Extremes;
use super::gaps::Gaps;
use crate::base::eight::widely;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::{Arc, OnceLock, Weak};

/// Above any real imagery: a 500 m full disk is 22,000 px across.
pub const MAX_SIDE: usize = 32_768;
pub const MAX_PIXELS: usize = 500_000_000;

/// Its columns, and its rows.
pub type Rectangle = [Range<usize>; 2];

/// Enough for a quantile that holds still.
const SAMPLED_PIXELS: usize = 30_000;
/// The share of the textured pixels that lie within the spread.
const SPREAD_SHARE: f64 = 0.9;
/// Leaves out hot and dead pixels.
const USUAL_SHARES: [f32; 2] = [0.002, 0.998];
const PIXELS_PER_TASK: usize = 1 << 16;
/// Few enough for a core's nearest cache.
const PIXELS_PER_BLOCK: usize = 1 << 10;

#[derive(Debug, Clone)]
pub struct Raster {
    width: usize,
    height: usize,
    values: Vec<f32>,
    identity: Arc<()>,
    /// Made when first needed, and then kept for every search of this frame.
    halved: OnceLock<Box<Raster>>,
    spline: OnceLock<Box<Raster>>,
    gaps: OnceLock<Box<Gaps>>,
    lost: OnceLock<Box<[Rectangle]>>,
    level: f32,
    spread: f32,
    has_missing: bool,
    range: Option<(f32, f32)>,
}

/// Refuses a size before anything is allocated for it.
pub fn check_size(width: usize, height: usize) -> Result<(), String> {
    if width == 0 || height == 0 {
        return Err(format!("the image is empty ({width} x {height} px)"));
    }
    if width.max(height) > MAX_SIDE || width * height > MAX_PIXELS {
        return Err(format!(
            "{width} x {height} px is past the limit of {MAX_SIDE} px a side and {} million pixels",
            MAX_PIXELS / 1_000_000
        ));
    }
    Ok(())
}

impl Raster {
    /// `values` holds `height` rows of `width`.
    pub fn new(width: usize, height: usize, mut values: Vec<f32>) -> Self {
        assert_eq!(values.len(), width * height);
        let chunks = values.par_chunks_mut(PIXELS_PER_TASK);
        let Extremes { low, high, has_missing } = chunks
            .map(Extremes::without_fills)
            .reduce(Extremes::default, Extremes::with);
        let range = (low <= high).then_some((low, high));
        let (level, spread) = level_and_spread(&values).unwrap_or((range.map_or(0.0, |(low, _)| low), 0.0));
        Self {
            width,
            height,
            values,
            identity: Arc::default(),
            halved: OnceLock::new(),
            spline: OnceLock::new(),
            gaps: OnceLock::new(),
            lost: OnceLock::new(),
            level,
            spread,
            range,
            has_missing,
        }
    }

    pub fn from_fn(width: usize, height: usize, pixel: impl Fn(usize, usize) -> f32 + Sync) -> Self {
        let mut values = zeros(width * height);
        values.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
            row.iter_mut().enumerate().for_each(|(x, value)| *value = pixel(x, y));
        });
        Self::new(width, height, values)
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }

    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.width..][..self.width]
    }

    /// NaN outside the image.
    pub fn at(&self, x: isize, y: isize) -> f32 {
        let inside = (x as usize) < self.width && (y as usize) < self.height;
        if inside {
            self.values[y as usize * self.width + x as usize]
        } else {
            f32::NAN
        }
    }

    /// By straight lines, which never overshoot. NaN where the pixels that are present weigh under a half.
    pub fn between(&self, [x, y]: [f32; 2]) -> f32 {
        let (left, top, mut sum, mut total) = (x.floor(), y.floor(), 0.0, 0.0);
        for (row, of_row) in [(top, 1.0 - (y - top)), (top + 1.0, y - top)] {
            for (column, of_column) in [(left, 1.0 - (x - left)), (left + 1.0, x - left)] {
                let (value, weight) = (self.at(column as isize, row as isize), f64::from(of_row * of_column));
                if !value.is_nan() {
                    (sum, total) = (sum + weight * f64::from(value), total + weight);
                }
            }
        }
        if total >= 0.5 { (sum / total) as f32 } else { f32::NAN }
    }

    /// Keeps what `find` says that this frame has lost, for each scene that it is in.
    pub fn lost_parts(&self, find: impl FnOnce() -> Vec<Rectangle>) -> &[Rectangle] {
        derived(&self.lost, find)
    }

    /// Half as wide and high. A pixel is the mean of those of its four that are not missing.
    pub fn halved(&self) -> &Self {
        derived(&self.halved, || {
            let (width, height) = (self.width.div_ceil(2), self.height.div_ceil(2));
            let mut values = zeros(width * height);
            values.par_chunks_mut(width).enumerate().for_each(|(y, out)| {
                let rows = [2 * y, (2 * y + 1).min(self.height - 1)].map(|y| self.row(y));
                widely(
                    #[inline(always)]
                    || halve(rows, out),
                );
            });
            Self::new(width, height, values)
        })
    }

    /// Halved `times` times.
    pub fn reduced(&self, times: usize) -> &Self {
        (0..times).fold(self, |raster, _| raster.halved())
    }

    pub fn spline(&self) -> &Self {
        derived(&self.spline, || crate::image::spline::coefficients(self))
    }

    /// `None` if no pixel is missing.
    pub fn gaps(&self) -> Option<&Gaps> {
        let count = || Gaps::of([self.width(), self.height()], self.values(), |value| value.is_nan());
        self.has_missing.then(|| derived(&self.gaps, count))
    }

    /// Whether a rectangle, given by its first and last pixel, lies in the image.
    pub fn holds(&self, [left, top]: [isize; 2], [right, bottom]: [isize; 2]) -> bool {
        left >= 0 && top >= 0 && right < self.width as isize && bottom < self.height as isize
    }

    /// Whether the part of such a rectangle that lies in the image has a missing pixel.
    pub fn has_gap_in(&self, first: [isize; 2], last: [isize; 2]) -> bool {
        let within =
            |axis: usize, size: usize| first[axis].max(0) as usize..((last[axis] + 1).max(0) as usize).min(size);
        let in_row = |y: usize| {
            self.row(y)
                .get(within(0, self.width))
                .is_some_and(|row| row.iter().fold(false, |any, v| any | v.is_nan()))
        };
        self.gaps().is_some_and(|gaps| gaps.at_most(first, last) > 0) && within(1, self.height).any(in_row)
    }

    pub fn valid_count(&self) -> usize {
        self.values.iter().filter(|v| !v.is_nan()).count()
    }

    /// Least and greatest value, unless every pixel is missing.
    pub fn range(&self) -> Option<(f32, f32)> {
        self.range
    }

    /// Whether its values could be those of an 8-bit picture. The luma of colours is not whole.
    pub fn may_be_of_bytes(&self) -> bool {
        (self.range()).is_some_and(|(low, high)| low >= 0.0 && high > 1.0 && high <= 255.0)
    }

    /// A typical value of the parts that have texture.
    pub fn level(&self) -> f32 {
        self.level
    }

    /// How far from the level most of those parts lie. A few wild pixels do not move it.
    pub fn spread(&self) -> f32 {
        self.spread
    }

    /// Equal identities mean equal pixels, which lets a device keep its copy.
    pub fn identity(&self) -> Weak<()> {
        Arc::downgrade(&self.identity)
    }

    /// Some thousands of the valid pixels.
    pub fn sample(&self) -> Vec<f32> {
        let spread_out = self.values.iter().step_by(sample_stride(self.values.len()));
        spread_out.copied().filter(|v| !v.is_nan()).collect()
    }

    /// The values that nearly all valid pixels lie between.
    pub fn usual_range(&self) -> Option<[f32; 2]> {
        let mut sample = self.sample();
        sample.sort_unstable_by(f32::total_cmp);
        let last = sample.len().checked_sub(1)?;
        Some(USUAL_SHARES.map(|share| sample[(share * last as f32) as usize]))
    }
}

/// Written by all the threads. The allocator would clear memory that it has used before on one.
pub fn zeros(count: usize) -> Vec<f32> {
    rayon::iter::repeat_n(0.0, count)
        .with_min_len(PIXELS_PER_TASK)
        .collect()
}

/// Memory is written once, and not cleared first. `fill` is given a block of values, and the number of its first.
pub fn filled(count: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Vec<f32> {
    let block = |first: usize| {
        let mut block = [0.0; PIXELS_PER_BLOCK];
        fill(first, &mut block[..PIXELS_PER_BLOCK.min(count - first)]);
        block
    };
    let firsts = (0..count).into_par_iter().step_by(PIXELS_PER_BLOCK);
    let blocks: Vec<_> = firsts
        .with_min_len(PIXELS_PER_TASK / PIXELS_PER_BLOCK)
        .map(block)
        .collect();
    let mut values = blocks.into_flattened();
    values.truncate(count);
    values
}

/// An odd width's last pixel counts twice.
#[inline(always)]
fn halve(rows: [&[f32]; 2], out: &mut [f32]) {
    let mean = |four: [f32; 4]| {
        let (mut sum, mut count) = (0.0, 0.0);
        for value in four {
            sum += if value.is_nan() { 0.0 } else { value };
            count += if value.is_nan() { 0.0 } else { 1.0 };
        }
        sum / count
    };
    let [(upper, upper_rest), (lower, lower_rest)] = rows.map(<[f32]>::as_chunks::<2>);
    for (out, (&[a, b], &[c, d])) in out.iter_mut().zip(upper.iter().zip(lower)) {
        *out = mean([a, b, c, d]);
    }
    if let (&[a], &[c], Some(last)) = (upper_rest, lower_rest, out.last_mut()) {
        *last = mean([a, a, c, c]);
    }
}

/// Two threads may both compute it, but neither waits: a thread that waits inside rayon can deadlock.
fn derived<T: ?Sized, Made: Into<Box<T>>>(slot: &OnceLock<Box<T>>, make: impl FnOnce() -> Made) -> &T {
    slot.get().unwrap_or_else(|| {
        let made = make().into();
        slot.get_or_init(|| made)
    })
}

/// Odd, so that a sample does not keep to a few columns of a power-of-two image.
fn sample_stride(pixels: usize) -> usize {
    (pixels / SAMPLED_PIXELS) | 1
}

/// Constant areas are left out, since they are often an undeclared fill.
fn level_and_spread(values: &[f32]) -> Option<(f32, f32)> {
    let pairs = values.windows(2).step_by(sample_stride(values.len()));
    let mut sample: Vec<f32> = pairs.filter(|p| (p[0] - p[1]).abs() > 0.0).map(|p| p[0]).collect();
    let last = sample.len().checked_sub(1)?;
    let level = *sample.select_nth_unstable_by(last / 2, f32::total_cmp).1;
    sample.iter_mut().for_each(|value| *value = (*value - level).abs());
    let spread = *sample
        .select_nth_unstable_by((SPREAD_SHARE * last as f64) as usize, f32::total_cmp)
        .1;
    Some((level, spread))
}

/// The place within `size` that an index stands for, when the image is mirrored about its first and last pixels.
pub fn mirrored(index: isize, size: usize) -> usize {
    if (index as usize) < size {
        return index as usize;
    }
    let period = (2 * size as isize - 2).max(1);
    index.rem_euclid(period).min((-index).rem_euclid(period)) as usize
}
