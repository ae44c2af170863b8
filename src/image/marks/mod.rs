//! Finds what was drawn on every frame in the same place: graticules, coastlines, text, rings and dead rows.
//!
//! Such marks match best with no motion, whatever moves beneath them. Still ground does not move either, but it is
//! neither of one exact value ([`ink`]) nor far sharper than moving surroundings ([`strokes`], [`faint`]), nor the
//! scene's negative ([`inverted`]), nor a line in the midst of motion ([`ruled`], [`stranded`]), nor
//! made of the sensor's own pixels ([`rows`], [`flicker`], [`specks`]), nor nothing but lines ([`pale`]),
//! nor a row of letters ([`lettering`]).
//! What those find is then trimmed and completed. [`dropouts`], [`panels`] and [`threads`] are found whole, and apart from the rest.
//! If it all turns out to be [`lights`], or to [`creep`], it is given back, and so is what creeps with a [`slow`] scene.

mod base_map;
mod blank;
mod blanked;
mod contrast;
mod copied;
pub mod creep;
mod crests;
mod crossing;
pub mod dropouts;
mod excerpt;
mod faint;
mod fit;
mod flicker;
mod follow;
mod fringe;
pub mod grain;
mod ground;
pub mod hard;
mod ink;
mod inverted;
mod lettering;
pub mod lights;
mod misfit;
mod noisy;
mod paint;
mod pale;
pub mod panels;
mod patch;
mod places;
mod quorum;
mod resting;
mod ridges;
mod rows;
mod ruled;
mod slow;
mod specks;
mod square;
mod still_layer;
mod stragglers;
mod stranded;
mod streaks;
mod strokes;
pub mod threads;
mod tile;
mod trail;
pub mod truncated;
mod window;

use super::mask::Mask;
use super::raster::Raster;
pub use base_map::BaseMap;
use ground::Ground;
pub use resting::Resting;
pub use slow::Slow;
use streaks::Streaks;

/// To the four nearest pixels.
const STEPS: [[isize; 2]; 4] = [[1, 0], [-1, 0], [0, 1], [0, -1]];
const AXES: [[isize; 2]; 2] = [[1, 0], [0, 1]];
/// The diagonals lead off a crossing, and along a slanting line.
const DIRECTIONS: [[isize; 2]; 4] = [AXES[0], AXES[1], [1, 1], [1, -1]];
/// Where plain marks cover more than one pixel in so many, their traces would pass for faint ones.
const ONE_IN_SO_MANY: usize = 500;
/// A figure's labels cover more than one pixel in so many.
const LABELS_ONE_IN: usize = 500;
/// What does not move, though this share of its slopes' energy changes, is only noise. It has no vote for or against marks.
const NOISE_CHANGE: f64 = 1.2;
/// With no other evidence, marks vouch for no more than so many times their own pixels. In a scene that hardly moves, a
/// few keep one value by chance, and all the rest would pass for their traces.
const VOUCHED_TIMES: usize = 20;
/// The side of the squares over which evidence is pooled, in pixels.
const TILE: usize = 16;

type Pixel = [isize; 2];

pub(crate) struct Frames<'a> {
    all: &'a [&'a Raster],
    middle: &'a Raster,
    /// What the thresholds are shares of.
    spread: f32,
    /// Then any pixel may be a hard speck, and keep its value by chance.
    is_dithered: bool,
}

fn moved([x, y]: Pixel, [across, down]: [isize; 2], times: isize) -> Pixel {
    [x + times * across, y + times * down]
}

/// In a grid of a size, the numbers of the cells that lie within `reach` of the `nth` along both axes.
fn indices_near([columns, rows]: [usize; 2], nth: usize, reach: usize) -> impl Iterator<Item = usize> {
    let around = move |own: usize, count: usize| own.saturating_sub(reach)..count.min(own + reach + 1);
    around(nth / columns, rows).flat_map(move |y| around(nth % columns, columns).map(move |x| y * columns + x))
}

pub fn with_neighbours(mask: &Mask) -> Mask {
    let is_near = |nth: usize| indices_near(mask.size, nth, 1).any(|near| mask.pixels[near]);
    Mask {
        size: mask.size,
        pixels: (0..mask.pixels.len()).map(is_near).collect(),
    }
}

/// Those cells, of some tiles in rows of `columns`.
fn tiles_near<T>(tiles: &[T], columns: usize, nth: usize, reach: usize) -> impl Iterator<Item = &T> {
    indices_near([columns, tiles.len() / columns], nth, reach).map(|near| &tiles[near])
}

impl<'a> Frames<'a> {
    /// `None` if the middle one is flat.
    fn of(all: &'a [&'a Raster]) -> Option<Self> {
        let middle = all[all.len() - 2];
        let (low, high) = middle.range()?;
        let spread = [middle.spread(), high - low].into_iter().find(|&spread| spread > 0.0)?;
        Some(Self {
            all,
            middle,
            spread,
            is_dithered: false,
        })
    }

    fn size(&self) -> [usize; 2] {
        [self.middle.width(), self.middle.height()]
    }

    /// `None` outside the frames.
    fn index(&self, [x, y]: Pixel) -> Option<usize> {
        let [width, height] = self.size();
        ((x as usize) < width && (y as usize) < height).then(|| y as usize * width + x as usize)
    }

    fn pixel(&self, index: u32) -> Pixel {
        let width = self.size()[0];
        [index as usize % width, index as usize / width].map(|at| at as isize)
    }

    fn values(&self, [x, y]: Pixel) -> impl Iterator<Item = f32> + Clone {
        self.all.iter().map(move |frame| frame.at(x, y))
    }

    /// A pixel's value, if every frame has the same.
    fn fixed_value(&self, pixel: Pixel) -> Option<f32> {
        let value = self.middle.at(pixel[0], pixel[1]);
        self.values(pixel).all(|other| other == value).then_some(value)
    }

    /// Likewise, if the four pixels beside it have that value too.
    fn flat_value(&self, pixel: Pixel) -> Option<f32> {
        let is_all_round = |&value: &f32| {
            STEPS
                .iter()
                .all(|&step| self.fixed_value(moved(pixel, step, 1)) == Some(value))
        };
        self.fixed_value(pixel).filter(is_all_round)
    }

    /// Whether pixels that never change lead from one to a value, within `reach` along a row or a column.
    fn leads_to(&self, pixel: Pixel, value: f32, reach: isize) -> bool {
        STEPS.into_iter().any(|step| {
            let mut fixed = (1..=reach).map_while(|far| self.fixed_value(moved(pixel, step, far)));
            fixed.any(|other| other == value)
        })
    }

    /// The second difference about a pixel along an axis, in the first frame and the last.
    #[inline(always)]
    fn bends(&self, pixel: Pixel, axis: [isize; 2]) -> [f32; 2] {
        let ([x, y], before, after) = (pixel, moved(pixel, axis, -1), moved(pixel, axis, 1));
        let bend =
            |frame: &Raster| 2.0 * frame.at(x, y) - frame.at(before[0], before[1]) - frame.at(after[0], after[1]);
        let [first, last] = self.ends();
        [bend(first), bend(last)]
    }

    fn ends(&self) -> [&Raster; 2] {
        [self.all[0], self.all[self.all.len() - 1]]
    }
}

pub struct Marks {
    pub mask: Mask,
    /// Whether some are lines or specks, which may have been found only in part. An area of one value is found whole.
    pub are_drawn: bool,
}

impl Marks {
    pub fn and(mut self, others: Self) -> Self {
        self.mask.add(&others.mask);
        self.are_drawn |= others.are_drawn;
        self
    }
}

/// `all` are a pair or a triplet, in time order.
pub fn find(all: &[&Raster], is_dithered: bool) -> Option<Marks> {
    let frames = Frames {
        is_dithered,
        ..Frames::of(all)?
    };
    let (mut inked, ridges) = (ink::find(&frames), strokes::Ridges::of(&frames));
    for text in lettering::among(&frames, ridges.firm_pixels()) {
        inked.add_lettering(&frames, text);
    }
    let ruled = ruled::find(&frames);
    let in_ink = || inked.pixels.iter().map(|&index| frames.pixel(index));
    let lines = Vec::from_iter(in_ink().filter(|_| inked.has_lines).chain(ruled.iter().copied()));
    // Dither has ridges that stay by chance, beside any line.
    let mut strokes = strokes::find(&frames, ridges, if is_dithered { &[] } else { &lines });
    strokes.extend(inverted::find(&frames));
    if (strokes.len() + inked.pixels.len()) * ONE_IN_SO_MANY < frames.middle.values().len() {
        strokes.extend(faint::find(&frames));
    }
    strokes.extend(ruled);
    strokes.extend(rows::find(&frames));
    strokes.extend(flicker::find(&frames));
    let has_specks = specks::are_in(&frames);
    let has_plain_marks = has_specks || !(strokes.is_empty() && inked.pixels.is_empty());
    if !has_plain_marks {
        strokes = Some(stranded::find(&frames, None)).filter(|strokes| !strokes.is_empty())?;
    }
    let mut are_drawn = inked.has_lines || has_specks || !strokes.is_empty();
    let ground = Ground::of(&frames, strokes.iter().copied().chain(in_ink()));
    let add_strokes = |mask: &mut Mask, mut strokes: Vec<Pixel>| {
        strokes.retain(|&pixel| !ground.explains(&frames, pixel));
        let suspects = follow::add(&frames, &ground, mask, strokes);
        contrast::without_bystanders(&frames, mask, suspects)
    };
    let mut rests_on_ink = strokes.is_empty() && !has_specks;
    let (in_ink_count, mut mask, mut marked) = (inked.pixels.len(), Mask::empty(frames.size()), inked.pixels);
    marked.iter().for_each(|&index| mask.pixels[index as usize] = true);
    marked.extend(add_strokes(&mut mask, strokes));
    if has_plain_marks {
        let hidden = stranded::find(&frames, Some(&mask));
        are_drawn |= !hidden.is_empty();
        rests_on_ink &= hidden.is_empty();
        marked.extend(add_strokes(&mut mask, hidden));
    }
    if are_drawn {
        add_rest_of_drawing(&frames, &ground, &mut mask, &mut marked);
    }
    add_traces(&frames, &ground, &mut mask, marked);
    let is_chance = rests_on_ink && mask.count() > VOUCHED_TIMES * in_ink_count;
    (!is_chance).then_some(Marks { mask, are_drawn })
}

/// Only the marks of one exact value.
pub fn find_ink(all: &[&Raster]) -> Option<Marks> {
    let frames = Frames::of(all)?;
    let inked = Some(ink::find(&frames)).filter(|inked| !inked.pixels.is_empty())?;
    let mut mask = Mask::empty(frames.size());
    (inked.pixels.iter()).for_each(|&index| mask.pixels[index as usize] = true);
    Some(Marks {
        mask,
        are_drawn: inked.has_lines,
    })
}

/// Only the areas of one value, such as space beside the Earth.
pub fn find_areas(all: &[&Raster]) -> Option<Marks> {
    find_ink(all).filter(|marks| !marks.are_drawn)
}

/// The lines, and parts of lines, that only their length shows. None of their pixels is among the `known` ones.
pub fn find_pale(all: &[&Raster], is_dithered: bool, known: Option<&Mask>, some_are_drawn: bool) -> Option<Marks> {
    let frames = Frames {
        is_dithered,
        ..Frames::of(all)?
    };
    let are_believed = pale::are_believed(&frames, known);
    let lines = (are_believed || some_are_drawn).then(|| pale::find(&frames, known, are_believed));
    let lines = lines.filter(|lines| !lines.is_empty())?;
    let mut mask = known.cloned().unwrap_or_else(|| Mask::empty(frames.size()));
    let ground = Ground::of(&frames, lines.iter().copied().chain(pixels_of(&frames, &mask)));
    let off_ground = lines.into_iter().filter(|&pixel| !ground.explains(&frames, pixel));
    let new = (off_ground.filter_map(|pixel| frames.index(pixel))).filter(|&index| !mask.pixels[index]);
    let mut marked = Vec::from_iter(new.map(|index| index as u32));
    marked.iter().for_each(|&index| mask.pixels[index as usize] = true);
    if are_believed {
        add_rest_of_drawing(&frames, &ground, &mut mask, &mut marked);
        add_traces(&frames, &ground, &mut mask, marked);
    }
    known.inspect(|known| mask.remove(known));
    Some(Marks { mask, are_drawn: true })
}

/// Adds to some drawn marks whatever lies on a blank and never changes, as a figure's labels do.
pub fn add_those_on_blank(all: &[&Raster], marks: &mut Marks) {
    if let Some(frames) = Frames::of(all).filter(|_| marks.are_drawn) {
        blank::add_marks(&frames, &mut marks.mask, &mut Vec::new());
    }
}

/// Only those, of frames that are known to have been drawn on.
pub fn on_blank(all: &[&Raster]) -> Marks {
    let mask = Mask::empty([all[0].width(), all[0].height()]);
    let mut marks = Marks { mask, are_drawn: true };
    add_those_on_blank(all, &mut marks);
    marks
}

/// Whether much lies on a blank and never changes, as in a figure's margin.
pub fn have_labels(all: &[&Raster]) -> bool {
    Frames::of(all).is_some_and(|frames| {
        let mut labels = Vec::new();
        blank::add_marks(&frames, &mut Mask::empty(frames.size()), &mut labels);
        labels.len() * LABELS_ONE_IN > frames.middle.values().len()
    })
}

fn add_rest_of_drawing(frames: &Frames, ground: &Ground, mask: &mut Mask, marked: &mut Vec<u32>) {
    if !frames.is_dithered {
        blank::add_marks(frames, mask, marked);
        specks::add(frames, ground, mask, marked);
    }
    trail::add(frames, ground, mask, marked);
}

fn add_traces(frames: &Frames, ground: &Ground, mask: &mut Mask, mut marked: Vec<u32>) {
    stragglers::add(frames, ground, mask, &mut marked);
    contrast::add_remnants(frames, ground, mask, &mut marked);
    fringe::add(frames, ground, mask, marked);
}

fn pixels_of(frames: &Frames, mask: &Mask) -> impl Iterator<Item = Pixel> {
    let marked = (0..).zip(&mask.pixels).filter(|(_, is_marked)| **is_marked);
    marked.map(|(index, _)| frames.pixel(index))
}

/// Where still ground shows between the marks of a mask.
pub fn ground_between(all: &[&Raster], mask: &Mask) -> Option<Resting> {
    let frames = Frames::of(all)?;
    Some(Resting::between(&frames, pixels_of(&frames, mask)))
}

/// Sums of squares in the first and last frames, and of the change between them.
#[derive(Default)]
pub(crate) struct Energy {
    count: usize,
    own: f64,
    change: f64,
}

impl Energy {
    fn add(&mut self, [first, last]: [f32; 2]) {
        if !(first - last).is_nan() {
            self.count += 1;
            self.own += (f64::from(first).powi(2) + f64::from(last).powi(2)) / 2.0;
            self.change += f64::from(first - last).powi(2);
        }
    }

    fn mean(&self) -> f64 {
        self.own / self.count as f64
    }

    fn changes_less_than(&self, share: f64) -> bool {
        self.change < share * self.own
    }
}
