//! Marks on a blank background, such as dry radar. However pale, they are all that a box there has to follow.

use super::{Frames, Pixel, STEPS, moved};
use crate::image::mask::Mask;
use rayon::prelude::*;

const PIXELS_SAMPLED: usize = 2000;
/// A value is a blank if one in so many of the unmarked pixels has it in every frame.
const ONE_IN_SO_MANY: usize = 10;
/// And if this share of those have it all round them, as the commonest value of noise has not.
const SOLID_SHARE: f32 = 0.4;
/// From the middle of a line to the blank beside it, in pixels.
const REACH: isize = 4;
/// The side of a cell, in pixels. So many seldom all keep their values by chance.
const CELL: usize = 4;

/// Adds the pixels of other values that never change, and that nothing which changes parts from the blank.
pub fn add_marks(frames: &Frames, mask: &mut Mask, marked: &mut Vec<u32>) {
    let Some(blank) = blank_value(frames, mask) else {
        return;
    };
    let is_mark = |&index: &u32| {
        let pixel = frames.pixel(index);
        !mask.pixels[index as usize]
            && frames.fixed_value(pixel).is_some_and(|value| value != blank)
            && frames.leads_to(pixel, blank, REACH)
    };
    let beside: Vec<u32> = (0..mask.pixels.len() as u32).into_par_iter().filter(is_mark).collect();
    for index in beside.into_iter().chain(frozen_on(frames, blank)) {
        if !std::mem::replace(&mut mask.pixels[index as usize], true) {
            marked.push(index);
        }
    }
}

/// Those of other values, in the cells that never change and are joined to the blank. JPEG fills whole blocks with them.
fn frozen_on(frames: &Frames, blank: f32) -> Vec<u32> {
    let [columns, rows] = frames.size().map(|side| side / CELL);
    let pixels_of = |cell: usize| {
        let pixel = move |nth: usize| [cell % columns * CELL + nth % CELL, cell / columns * CELL + nth / CELL];
        (0..CELL * CELL).map(move |nth| pixel(nth).map(|at| at as isize))
    };
    let is_frozen = |cell: usize| pixels_of(cell).all(|pixel| frames.fixed_value(pixel).is_some());
    let mut are_left: Vec<bool> = (0..columns * rows).into_par_iter().map(is_frozen).collect();
    let drawn_in = |cell: usize| pixels_of(cell).filter(|&[x, y]| frames.middle.at(x, y) != blank);
    let is_blank = |&cell: &usize| are_left[cell] && drawn_in(cell).next().is_none();
    let mut joined: Vec<usize> = (0..columns * rows).into_par_iter().filter(is_blank).collect();
    joined.iter().for_each(|&cell| are_left[cell] = false);
    let (blanks, mut followed) = (joined.len(), 0);
    while let Some(&cell) = joined.get(followed) {
        let place = [cell % columns, cell / columns].map(|at| at as isize);
        let beside = STEPS.map(|step| moved(place, step, 1).map(|at| at as usize));
        let inside = beside.into_iter().filter(|&[x, y]| x < columns && y < rows);
        joined.extend((inside.map(|[x, y]| y * columns + x)).filter(|&cell| std::mem::take(&mut are_left[cell])));
        followed += 1;
    }
    let drawn = joined[blanks..].iter().flat_map(|&cell| drawn_in(cell));
    drawn.filter_map(|pixel| Some(frames.index(pixel)? as u32)).collect()
}

fn blank_value(frames: &Frames, mask: &Mask) -> Option<f32> {
    let sample = (0..mask.pixels.len()).step_by((mask.pixels.len() / PIXELS_SAMPLED) | 1);
    let clear = sample.filter(|&index| !mask.pixels[index] && !frames.middle.values()[index].is_nan());
    let mut fixed: Vec<f32> = clear
        .clone()
        .filter_map(|index| frames.fixed_value(frames.pixel(index as u32)))
        .collect();
    fixed.sort_unstable_by(f32::total_cmp);
    let commonest = fixed.chunk_by(|a, b| a == b).max_by_key(|run| run.len())?;
    let is_solid = |&pixel: &Pixel| frames.flat_value(pixel) == Some(commonest[0]);
    let solid = clear.clone().map(|index| frames.pixel(index as u32)).filter(is_solid);
    (ONE_IN_SO_MANY * commonest.len() >= clear.count() && solid.count() as f32 > SOLID_SHARE * commonest.len() as f32)
        .then_some(commonest[0])
}
