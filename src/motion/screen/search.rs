//! The order in which the kinds of marks are looked for, and the copies of the frames that this takes.

use super::report::Loss;
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::image::blocks::Blocks;
use crate::image::dither::{self, Dither};
use crate::image::marks::{self, BaseMap, Marks, creep, dropouts, grain, hard, lights, panels, threads, truncated};
use crate::image::mask::Mask;
use crate::image::overdrawn::{self, Restored};
use crate::image::raster::Raster;
use crate::image::stripes::Stripes;
use crate::image::tiling::Tiling;
use std::borrow::Cow;

/// Marks were stripes, if taking stripes off leaves so many times fewer.
const FEWER_TIMES: usize = 4;
/// Of a second look at an enlarged scene, and the most pixels that it may have at its own size for that or for threads.
const MAGNIFICATION: usize = 3;
const MOST_MAGNIFIED: usize = 1 << 20;

pub fn claim_copies(frame: &Raster, count: usize, purpose: &str) -> Result<memory::Claim> {
    memory::claim((count * size_of_val(frame.values())) as u64, purpose).map_err(Error::Frames)
}

pub fn marks_on(frames: &[&Raster], dither: Option<Dither>) -> Result<Option<Marks>> {
    if dither != Some(Dither::Ordered) {
        return all_marks_in(frames, dither.is_some());
    }
    let _claim = claim_copies(frames[0], frames.len() + 1, "looking for marks in these frames")?;
    let smoothed = Vec::from_iter(frames.iter().copied().map(dither::taken_from));
    all_marks_in(&Vec::from_iter(&smoothed), false)
}

pub fn restored(frames: &[&Raster], blocks: &Blocks) -> Result<Option<Restored>> {
    let is_wide = blocks.size.iter().all(|&side| side >= overdrawn::LEAST_SIDE);
    let Some(tiling) = blocks.tiling.as_ref().filter(|_| is_wide) else {
        return Ok(None);
    };
    let _claim = claim_copies(frames[0], frames.len() + 1, "taking lines off these enlarged frames")?;
    Ok(overdrawn::restored(frames, tiling))
}

pub fn without_base_map(frames: &[&Raster]) -> Result<Option<Restored>> {
    let Some(map) = BaseMap::find(frames) else {
        return Ok(None);
    };
    let _claim = claim_copies(frames[0], frames.len(), "taking a map from under these frames")?;
    Ok(Some(map.taken_from(frames)))
}

/// Those on the blank that it has become, and those that were drawn over the rain.
pub fn marks_on_base_map(levelled: &[&Raster]) -> Result<Option<Marks>> {
    let found = all_marks_in(levelled, false)?.filter(|marks| marks.are_drawn);
    Ok(found.into_iter().chain([marks::on_blank(levelled)]).reduce(Marks::and))
}

/// The blocks' own edges would pass for marks.
pub fn marks_on_blocks(frames: &[&Raster], blocks: &Blocks) -> Result<Option<Marks>> {
    let _claim = claim_copies(frames[0], frames.len() + 1, "looking for marks in these frames")?;
    if let Some(tiling) = &blocks.tiling {
        // Those are known to the pixel, and any other mark only to the block.
        let Some(hard) = hard::lines(frames, blocks.size[0].max(blocks.size[1])) else {
            return marks_on_tiles(frames, tiling);
        };
        let cut = Vec::from_iter(frames.iter().map(|frame| hard.mask.cut_from(frame)));
        let others = marks_on_tiles(&Vec::from_iter(&cut), tiling)?;
        return Ok(others.into_iter().chain([hard]).reduce(Marks::and));
    }
    let plain = all_marks_in(frames, false)?;
    if !plain.as_ref().is_some_and(|marks| marks.are_drawn) || marks::have_labels(frames) {
        return Ok(plain);
    }
    let smoothed = Vec::from_iter(frames.iter().map(|frame| blocks.taken_from(frame)));
    Ok(match all_marks_in(&Vec::from_iter(&smoothed), false)? {
        Some(Marks { are_drawn: true, .. }) => plain,
        _ => marks::find_ink(frames),
    })
}

/// Those that were enlarged with the scene, and those that were drawn afterwards.
fn marks_on_tiles(frames: &[&Raster], tiling: &Tiling) -> Result<Option<Marks>> {
    let shrunk = Vec::from_iter(frames.iter().map(|frame| tiling.shrunk(frame)));
    let mut enlarged = marks_at_own_size(&shrunk)?;
    let drawn = Some(tiling.drawn_on(frames)).filter(|mask| mask.count() > 0);
    // Lines that were drawn afterwards would vouch for all that hardly moves, though they only cover blocks beside their own.
    if let (Some(found), Some(drawn)) = (&mut enlarged, &drawn) {
        let beside = marks::with_neighbours(drawn);
        found.mask.keep_within(&beside);
        let apart = marks_at_own_size(&Vec::from_iter(shrunk.iter().map(|frame| beside.cut_from(frame))))?;
        enlarged = enlarged.into_iter().chain(apart).reduce(Marks::and);
    }
    let drawn = drawn.map(|mask| Marks { mask, are_drawn: true });
    // Those drawn afterwards are known to the block already.
    let may_be_incomplete = drawn.is_none() && enlarged.as_ref().is_some_and(|marks| marks.are_drawn);
    let threads = threads_in(&shrunk, may_be_incomplete)?;
    let all = [enlarged, threads, drawn].into_iter().flatten();
    Ok(all.reduce(Marks::and).map(|mut marks| {
        marks.mask = tiling.enlarged(&marks.mask);
        // A figure's margin was not enlarged, and its labels are too fine for the blocks.
        marks::add_those_on_blank(frames, &mut marks);
        marks
    }))
}

fn marks_at_own_size(frames: &[Raster]) -> Result<Option<Marks>> {
    Ok(
        match marks_on(&Vec::from_iter(frames), Dither::of([&frames[0], &frames[1]]))? {
            Some(marks) if marks.are_drawn => Some(marks),
            areas => areas.into_iter().chain(lines_if_magnified(frames)?).reduce(Marks::and),
        },
    )
}

fn threads_in(frames: &[Raster], some_are_drawn: bool) -> Result<Option<Marks>> {
    if frames[0].values().len() > MOST_MAGNIFIED {
        return Ok(None);
    }
    let _claim = claim_copies(&frames[0], threads::COPIES, "looking for marks in these frames")?;
    Ok(threads::find(&Vec::from_iter(frames), some_are_drawn))
}

/// At its own size such a scene often moves under a pixel, which hides its lines from most of the search.
fn lines_if_magnified(frames: &[Raster]) -> Result<Option<Marks>> {
    let size @ [width, height] = [frames[0].width(), frames[0].height()];
    if width * height > MOST_MAGNIFIED {
        return Ok(None);
    }
    let copies = frames.len() * MAGNIFICATION.pow(2);
    let _claim = claim_copies(&frames[0], copies, "looking for marks in these frames")?;
    let magnify = |frame: &Raster| {
        let place = |at: usize| (at as f32 + 0.5) / MAGNIFICATION as f32 - 0.5;
        let [width, height] = size.map(|side| MAGNIFICATION * side);
        Raster::from_fn(width, height, |x, y| frame.between([x, y].map(place)))
    };
    let magnified = Vec::from_iter(frames.iter().map(magnify));
    let lines = all_marks_in(&Vec::from_iter(&magnified), false)?.filter(|marks| marks.are_drawn);
    Ok(lines.map(|marks| Marks {
        mask: marks.mask.reduced(MAGNIFICATION),
        ..marks
    }))
}

pub fn losses_of(frames: &[&Raster]) -> Vec<Loss> {
    let within = |(nth, frame): (usize, &&Raster)| {
        Vec::from_iter(dropouts::parts_of(frame).iter().map(|part| (nth, part.clone())))
    };
    let parts = frames
        .iter()
        .enumerate()
        .flat_map(within)
        .chain(truncated::among(frames));
    parts.map(|(frame, part)| Loss { frame, part }).collect()
}

fn all_marks_in(frames: &[&Raster], is_dithered: bool) -> Result<Option<Marks>> {
    let lost = losses_of(frames);
    let marks = marks_apart_from_stripes(frames, is_dithered)?;
    let marks = with_pale_lines(frames, is_dithered, marks, &lost);
    if is_dithered {
        let _claim = claim_copies(frames[0], frames.len() + 1, "looking for marks in these frames")?;
        let smoothed = grain::smoothed(frames);
        return Ok(with_pale_lines(&Vec::from_iter(&smoothed), false, marks, &lost));
    }
    Ok(match marks {
        Some(Marks { mask, .. }) if creep::fills(frames, &mask) || lights::fill(frames, &mask) => {
            marks::find_areas(frames)
        }
        marks => marks,
    })
}

/// `lost` rows would pass for such lines, and then be left out of every frame.
fn with_pale_lines(frames: &[&Raster], is_dithered: bool, marks: Option<Marks>, lost: &[Loss]) -> Option<Marks> {
    let mut known = marks.as_ref().map(|marks| Cow::Borrowed(&marks.mask));
    for Loss { part, .. } in lost {
        let empty = || Cow::Owned(Mask::empty([frames[0].width(), frames[0].height()]));
        known.get_or_insert_with(empty).to_mut().add_rectangle(part.clone());
    }
    let some_are_drawn = marks.as_ref().is_some_and(|marks| marks.are_drawn);
    let pale = marks::find_pale(frames, is_dithered, known.as_deref(), some_are_drawn);
    marks.into_iter().chain(pale).reduce(Marks::and)
}

/// A detector's bands have the sharp sides of wide lines, but leaving them out would leave too little.
fn marks_apart_from_stripes(frames: &[&Raster], is_dithered: bool) -> Result<Option<Marks>> {
    let marks = marks_in(frames, is_dithered)?;
    let count = |marks: &Option<Marks>| marks.as_ref().map_or(0, |marks| marks.mask.count());
    let stripes = marks.as_ref().and_then(|_| Stripes::find(frames));
    let Some(stripes) = stripes.filter(Stripes::are_everywhere) else {
        return Ok(marks);
    };
    let _claim = claim_copies(frames[0], frames.len(), "looking for marks in these frames")?;
    let levelled = Vec::from_iter(frames.iter().map(|frame| stripes.taken_from(frame)));
    let remaining = marks_in(&Vec::from_iter(&levelled), is_dithered)?;
    let were_stripes = count(&remaining) * FEWER_TIMES < count(&marks);
    Ok(if were_stripes { remaining } else { marks })
}

fn marks_in(frames: &[&Raster], is_dithered: bool) -> Result<Option<Marks>> {
    let plain = marks::find(frames, is_dithered);
    let mut hidden = None;
    if is_dithered || grain::may_hide_marks(frames[0], plain.as_ref()) {
        // Smoothing a frame takes the room of one more, and so does halving them all.
        let _claim = claim_copies(frames[0], frames.len() + 1, "looking for marks in these frames")?;
        hidden = grain::hidden_marks(frames);
    }
    let drawn = plain.into_iter().chain(hidden).reduce(Marks::and);
    let edges = panels::find(frames, drawn.as_ref().map(|marks| &marks.mask));
    Ok(drawn.into_iter().chain(edges).reduce(Marks::and))
}
