//! Lines followed on from their found parts into smooth cloud, where they are too pale for any one pixel to show them.

use super::tile::height;
use super::{DIRECTIONS, Frames, Ground, Pixel, moved};
use crate::image::mask::Mask;
use crate::image::raster::Raster;
use rayon::prelude::*;

/// In pixels: the longest gap in a trail, how far a stretch of it reaches along it, and how far its flanks are.
const GAP: isize = 4;
const ALONG: isize = 2;
const FLANK: isize = 2;
/// A stretch stands out by this share of the spread, and by so many times what the scene beside it bends.
const HEIGHT_SHARE: f32 = 0.02;
const OVER_BENDS: f32 = 4.0;
/// Those bends: how far each is from the stretch, and its own flanks from it.
const BENDS: [(isize, isize); 6] = [(-6, 1), (-5, 2), (-4, 1), (4, 1), (5, 2), (6, 1)];
/// Its least height is this share of its greatest. Opaque ink stands out less as the cloud round it brightens.
const KEPT_SHARE: f32 = 0.3;

pub fn add(frames: &Frames, ground: &Ground, mask: &mut Mask, marked: &mut Vec<u32>) {
    let (mut seen, mut followed, known) = (mask.pixels.clone(), 0, marked.len());
    while followed < marked.len() {
        let mut near = Vec::new();
        for [x, y] in marked[followed..].iter().map(|&index| frames.pixel(index)) {
            let around =
                (y - GAP..=y + GAP).flat_map(|y| (x - GAP..=x + GAP).filter_map(move |x| frames.index([x, y])));
            let unseen = around.filter(|&index| !std::mem::replace(&mut seen[index], true));
            near.extend(unseen.map(|index| index as u32));
        }
        let is_on_trail = |&index: &u32| {
            let middle = frames.pixel(index);
            let mut stretches = DIRECTIONS.into_iter().map(|along| Stretch { middle, along });
            !ground.holds(middle)
                && stretches.any(|stretch| stretch.is_clear(frames, mask) && stretch.is_a_line(frames))
        };
        followed = marked.len();
        marked.par_extend(near.into_par_iter().filter(is_on_trail));
    }
    (marked[known..].iter()).for_each(|&index| mask.pixels[index as usize] = true);
}

struct Stretch {
    middle: Pixel,
    along: [isize; 2],
}

impl Stretch {
    fn pixels(&self, aside: isize) -> impl Iterator<Item = Pixel> {
        let middle = moved(self.middle, [-self.along[1], self.along[0]], aside);
        (-ALONG..=ALONG).map(move |far| moved(middle, self.along, far))
    }

    /// One that touches a bold mark would stand out for that alone.
    fn is_clear(&self, frames: &Frames, mask: &Mask) -> bool {
        let mut indices = self.pixels(0).filter_map(|pixel| frames.index(pixel));
        indices.all(|index| !mask.pixels[index])
    }

    fn mean(&self, frame: &Raster, aside: isize) -> f32 {
        self.pixels(aside).map(|[x, y]| frame.at(x, y)).sum::<f32>() / (2 * ALONG + 1) as f32
    }

    fn is_a_line(&self, frames: &Frames) -> bool {
        let height_in = |frame: &Raster| height(self.mean(frame, 0), self.mean(frame, -FLANK), self.mean(frame, FLANK));
        let (own, needed) = (height_in(frames.middle), HEIGHT_SHARE * frames.spread);
        if own.abs() <= needed {
            return false;
        }
        let heights = frames.all.iter().map(|frame| own.signum() * height_in(frame));
        let (least, most) = heights.fold((f32::MAX, 0f32), |(least, most), own| (least.min(own), most.max(own)));
        least > needed.max(KEPT_SHARE * most) && least > OVER_BENDS * self.usual_bend_beside(frames)
    }

    fn usual_bend_beside(&self, frames: &Frames) -> f32 {
        let bend = |frame: &Raster, (aside, flank): (isize, isize)| {
            (self.mean(frame, aside) - (self.mean(frame, aside - flank) + self.mean(frame, aside + flank)) / 2.0).abs()
        };
        let bends = frames.ends().map(|frame| BENDS.map(|place| bend(frame, place)));
        bends.as_flattened().iter().sum::<f32>() / bends.as_flattened().len() as f32
    }
}
