//! Lines of text on a plain background, such as a caption's bar, where nothing moves beside the strokes.
//!
//! Letters have many upright stems, side by side in one band of rows and in no other. Lights and particles do not.

use super::tile::height;
use super::{Frames, Pixel, moved};
use crate::base::statistics::{middle_of, ranked_at};
use crate::image::raster::{Raster, Rectangle};
use std::collections::BTreeMap;
use std::ops::Range;

const RIGHT: [isize; 2] = [1, 0];
const DOWN: [isize; 2] = [0, 1];

/// A stroke stands out by this share of the spread from the pixels so far to either side, for so many pixels.
const HEIGHT_SHARE: f32 = 0.2;
const FLANK: isize = 3;
const STROKE_PX: usize = 4;
/// A row of text crosses so many, and none is more than so many pixels from the last.
const LEAST_STEMS: usize = 8;
const WIDEST_SPACE: usize = 64;
/// On the whole they are at most so many of their heights apart, and at most so many share a crossbar.
const MOST_HEIGHTS_APART: usize = 2;
const STEMS_PER_CROSSBAR: usize = 2;
/// Its band is the rows that cross this share as many. It has no more rows than this, and no fewer.
const BAND_SHARE: f32 = 0.3;
const BAND_ROWS: Range<usize> = 3..32;
/// So many rows above it, or below, cross under this share as many.
const CLEAR_ROWS: usize = 12;
const CLEAR_SHARE: f32 = 0.1;
/// Letters reach so far beyond their band, in pixels.
const MARGIN: usize = 5;

/// Ink stands out as far as this quantile of the pixels does. On a plain background, half stand out by under this share of that.
const INK_QUANTILE: f32 = 0.97;
const PLAIN_SHARE: f32 = 0.08;
/// On a bar, this share of the pixels never change. A clock's do.
const PAINTED_SHARE: f32 = 0.6;
/// If this share beyond it do not either, it is no bar but a blank, in which rain may come and go.
const BLANK_SHARE: f32 = 0.4;
/// In pixels: how far a bar reaches above and below its text, and how much of it can share a JPEG's blocks with the scene.
const BAR_REACH: usize = 16;
const EDGE: usize = 8;

/// The columns of those that start in each row, in order.
struct Stems(BTreeMap<usize, Vec<usize>>);

/// Each with its bar. `ridges` are pixels that are on a ridge in every frame.
pub fn among(frames: &Frames, ridges: impl Iterator<Item = Pixel>) -> Vec<Rectangle> {
    let mut stems = Stems(BTreeMap::new());
    for [x, y] in ridges.filter(|&pixel| starts_stroke(frames, pixel, DOWN)) {
        stems.0.entry(y as usize).or_default().push(x as usize);
    }
    stems.0.values_mut().for_each(|columns| columns.sort_unstable());
    let mut found: Vec<Rectangle> = Vec::new();
    for (&row, columns) in &stems.0 {
        let chains = columns.chunk_by(|before, after| after - before <= WIDEST_SPACE);
        for chain in chains.filter(|chain| chain.len() >= LEAST_STEMS) {
            let columns = chain[0]..chain[chain.len() - 1] + 1;
            let holds = |[across, down]: &Rectangle| down.contains(&row) && chain.iter().all(|x| across.contains(x));
            if !found.iter().any(holds) {
                let text = stems.band_at(row, &columns).map(|rows| [columns, rows]);
                let text = text.filter(|text| are_letters(frames, text, chain.len()));
                found.extend(text.and_then(|text| with_bar(frames, text)));
            }
        }
    }
    found
}

/// Whether a straight stroke runs from a pixel, down or to the right. Only its boldest line does.
fn starts_stroke(frames: &Frames, start: Pixel, along: [isize; 2]) -> bool {
    let value = |frame: &Raster, far: isize, aside: isize| {
        let [x, y] = moved(moved(start, along, far), [along[1], along[0]], aside);
        frame.at(x, y)
    };
    let height_in = |frame, far| {
        height(
            value(frame, far, 0),
            value(frame, far, -FLANK),
            value(frame, far, FLANK),
        )
    };
    let (stretch, sign) = (0..STROKE_PX as isize, height_in(frames.middle, 0).signum());
    let stands_out = |far| (frames.all.iter()).all(|frame| sign * height_in(frame, far) > HEIGHT_SHARE * frames.spread);
    let boldness = |aside| {
        stretch
            .clone()
            .map(|far| sign * value(frames.middle, far, aside))
            .sum::<f32>()
    };
    stretch.clone().all(stands_out) && boldness(0) > boldness(-1) && boldness(0) >= boldness(1)
}

/// Whether so many stems are close enough together for their height, and joined by crossbars.
fn are_letters(frames: &Frames, [columns, rows]: &Rectangle, stems: usize) -> bool {
    let rows_of_bars = widened(rows, MARGIN, frames.size()[1]);
    let pixels = rows_of_bars.flat_map(|y| columns.clone().map(move |x| [x as isize, y as isize]));
    let crossbars = pixels.filter(|&pixel| starts_stroke(frames, pixel, RIGHT));
    columns.len() <= MOST_HEIGHTS_APART * rows.len() * stems && STEMS_PER_CROSSBAR * crossbars.count() >= stems
}

impl Stems {
    fn count(&self, rows: Range<usize>, columns: &Range<usize>) -> f32 {
        let all = self.0.range(rows).flat_map(|(_, own)| own);
        all.filter(|x| columns.contains(x)).count() as f32
    }

    /// The rows that the stems of this one fill.
    fn band_at(&self, row: usize, columns: &Range<usize>) -> Option<Range<usize>> {
        let own = self.count(row..row + 1, columns);
        let is_in_band = |&row: &usize| self.count(row..row + 1, columns) >= BAND_SHARE * own;
        let top = row - (0..row).rev().take(BAND_ROWS.end).take_while(is_in_band).count();
        let end = row + (row..).take(BAND_ROWS.end).take_while(is_in_band).count();
        let above = top.checked_sub(CLEAR_ROWS).map(|first| first..top);
        let is_clear = |rows| self.count(rows, columns) < CLEAR_SHARE * own * CLEAR_ROWS as f32;
        let stands_alone = above.is_some_and(is_clear) || is_clear(end..end + CLEAR_ROWS);
        (stands_alone && BAND_ROWS.contains(&(end - top))).then_some(top..end + STROKE_PX - 1)
    }
}

fn widened(range: &Range<usize>, by: usize, size: usize) -> Range<usize> {
    range.start.saturating_sub(by)..size.min(range.end + by)
}

fn values_in<'a>(frame: &'a Raster, [columns, rows]: &Rectangle) -> impl Iterator<Item = f32> + use<'a> {
    let columns = columns.clone();
    rows.clone().flat_map(move |y| &frame.row(y)[columns.clone()]).copied()
}

/// The level of what text is written on. `None` unless that is plain.
fn paper_under(frame: &Raster, text: &Rectangle) -> Option<f32> {
    let values = || values_in(frame, text).filter(|value| !value.is_nan());
    let level = middle_of(values().collect())?;
    let contrasts = Vec::from_iter(values().map(|value| (value - level).abs()));
    (middle_of(contrasts.clone())? < PLAIN_SHARE * ranked_at(contrasts, INK_QUANTILE)?).then_some(level)
}

/// `None` unless the background is plain.
fn with_bar(frames: &Frames, band: Rectangle) -> Option<Rectangle> {
    let [width, height] = frames.size();
    let text = [widened(&band[0], MARGIN, width), widened(&band[1], MARGIN, height)];
    let [first, last] = frames.ends();
    // Each frame may have a palette of its own.
    let levels = [paper_under(first, &text)?, paper_under(last, &text)?];
    let painted_share = |part: Rectangle| {
        let values = values_in(first, &part).zip(values_in(last, &part));
        let kept = values.filter(|(before, after)| before - levels[0] == after - levels[1]);
        kept.count() as f32 / (part[0].len() * part[1].len()) as f32
    };
    let [columns, rows] = text.clone();
    let share_in = |y: usize| painted_share([columns.clone(), y..y + 1]);
    let is_of_bar = |&y: &usize| share_in(y) > PAINTED_SHARE;
    let above = (0..rows.start).rev().take(BAR_REACH).take_while(is_of_bar).count();
    let below = (rows.end..height).take(BAR_REACH).take_while(is_of_bar).count();
    let rows = rows.start - above..rows.end + below;
    let beyond = [rows.start.wrapping_sub(EDGE + 1), rows.end + EDGE];
    let is_on_blank = beyond.into_iter().any(|y| y < height && share_in(y) > BLANK_SHARE);
    if is_on_blank || painted_share(text.clone()) < PAINTED_SHARE {
        return Some(text);
    }
    let is_of_bar = |&x: &usize| painted_share([x..x + 1, rows.clone()]) > PAINTED_SHARE;
    let left = (0..columns.start).rev().take_while(is_of_bar).count();
    let right = (columns.end..width).take_while(is_of_bar).count();
    let columns = columns.start - left..columns.end + right;
    Some([widened(&columns, EDGE, width), widened(&rows, EDGE, height)])
}
