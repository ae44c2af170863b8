//! Which pixels of a box a fit may use, where the box or its match touches a gap.

use super::fit::{Task, WHOLE_BOX, kept_words};
use crate::search::Search;

/// A fit keeps off the gaps' rims, so it may have this share of the pixels that a search needs.
const LEAST_SHARE: f32 = 0.7;
/// A fit that starts this far from any gap, in pixels, will not reach one.
const CLEARANCE_PX: isize = 2;
/// The pixels were chosen for where the fit started, so it may end no farther from there than this.
pub const MAX_MOVE_PX: f32 = 1.5;

/// A bit for each pixel, in row order. `None` if the box needs no mask, or has too few pixels for one.
pub fn pixels_of(search: &Search, leg: usize, task: &Task) -> Option<Vec<u32>> {
    debug_assert_eq!(task.kept, WHOLE_BOX);
    let (side, other) = (search.spec.target_box, search.others[leg]);
    let own = task.corner.map(|at| at as isize);
    let moved = [0, 1].map(|axis| own[axis] + task.start[0][axis].floor() as isize);
    let last = |first: [isize; 2], more: isize| first.map(|at| at + side as isize - 1 + more);
    if !search.middle.has_gap_in(own, last(own, 0))
        && !other.has_gap_in(moved.map(|at| at - CLEARANCE_PX), last(moved, CLEARANCE_PX + 1))
    {
        return None;
    }
    if search.is_near_limb(own) {
        return None;
    }
    // A pixel lands among four others.
    let pairs = |y: isize| (0..side as isize).map(move |x| other.at(moved[0] + x, y) + other.at(moved[0] + x + 1, y));
    let mut words = vec![0u32; kept_words(side)];
    for y in 0..side {
        let row = &search.middle.row(own[1] as usize + y)[own[0] as usize..];
        let (upper, lower) = (pairs(moved[1] + y as isize), pairs(moved[1] + y as isize + 1));
        for (nth, (value, (upper, lower))) in (y * side..).zip(row.iter().zip(upper.zip(lower))) {
            words[nth / 32] |= u32::from(!(value + upper + lower).is_nan()) << (nth % 32);
        }
    }
    let count: u32 = words.iter().map(|word| word.count_ones()).sum();
    (count as f32 >= LEAST_SHARE * search.least_valid() as f32).then_some(words)
}
