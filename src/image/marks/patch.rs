//! A square of a frame with a narrow rim, in one run of memory, so that a step in any direction is one offset.

use super::places::Places;
use super::window::SIDE;
use super::{Pixel, excerpt};
use crate::image::mask::Mask;
use crate::image::raster::Raster;

/// As far as anything is read from the square.
const RIM: usize = 8;
const WIDTH: usize = SIDE + 2 * RIM;
const AREA: usize = WIDTH * WIDTH;

/// It is NaN outside the frame.
pub struct Patch([f32; AREA]);

impl Patch {
    #[inline(always)]
    pub fn at(frame: &Raster, corner: Pixel) -> Self {
        let mut patch = Self([0.0; AREA]);
        excerpt::read::<WIDTH>(&mut patch.0, frame, corner.map(|at| at - RIM as isize));
        patch
    }

    pub fn all(value: f32) -> Self {
        Self([value; AREA])
    }

    /// The places of the square at `corner` that are within `reach` of a mask's pixels.
    pub fn near_marks(mask: &Mask, corner: Pixel, reach: usize) -> Places {
        let (mut ones, zeros) = (Self::all(1.0), Self::all(0.0));
        let square = ones.over(1.0, &zeros);
        ones.leave_out(mask, corner);
        square.without(ones.mean([1, 0], reach).mean([0, 1], reach).over(1.0, &zeros))
    }

    /// Those of a mask become missing. `corner` is where the square lies in it.
    pub fn leave_out(&mut self, mask: &Mask, corner: Pixel) {
        excerpt::leave_out::<WIDTH>(&mut self.0, mask, corner.map(|at| at - RIM as isize));
    }

    /// Without what lies so far from it. `patch_at` gives the other frame's patch at a whole offset.
    #[inline(always)]
    pub fn less(&self, patch_at: impl Fn([isize; 2]) -> Self, offset: [f32; 2]) -> Self {
        let [left, top] = offset.map(|pixels| pixels.floor() as isize);
        let ([right, down], mut rest) = (offset.map(|pixels| pixels - pixels.floor()), Self(self.0));
        for (y, share_of_row) in [(top, 1.0 - down), (top + 1, down)] {
            for (x, share) in [(left, 1.0 - right), (left + 1, right)] {
                for (value, met) in rest.0.iter_mut().zip(&patch_at([x, y]).0) {
                    *value -= share_of_row * share * met;
                }
            }
        }
        rest
    }

    /// The sizes of its differences from another.
    #[inline(always)]
    pub fn changes_to(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|nth| (self.0[nth] - other.0[nth]).abs()))
    }

    /// Missing where either is.
    #[inline(always)]
    pub fn lesser_sizes(&self, other: &Self) -> Self {
        let mut sizes = Self(self.0);
        for (size, other) in sizes.0.iter_mut().zip(&other.0) {
            let (own, other) = (size.abs(), other.abs());
            *size = (own + other - (own - other).abs()) / 2.0;
        }
        sizes
    }

    /// Of each pixel with those up to so many steps to both sides. It means nothing as near as that to the patch's edge.
    #[inline(always)]
    pub fn mean(&self, step: [isize; 2], reach: usize) -> Self {
        let (stride, mut means) = (offset_of(step).unsigned_abs(), Self([0.0; AREA]));
        let share = ((2 * reach + 1) as f32).recip();
        for nth in 0..=2 * reach {
            for (mean, value) in means.0[reach * stride..].iter_mut().zip(&self.0[nth * stride..]) {
                *mean += share * value;
            }
        }
        means
    }

    /// Over three pixels along each axis.
    #[inline(always)]
    pub fn blurred(&self) -> Self {
        self.mean([1, 0], 1).mean([0, 1], 1)
    }

    /// Where it is over this share of another.
    #[inline(always)]
    pub fn over(&self, share: f32, other: &Self) -> Places {
        let mut are_over = [[false; SIDE]; SIDE];
        for (y, row) in (0..).zip(&mut are_over) {
            for ((is_over, own), other) in row.iter_mut().zip(self.run([0, y])).zip(other.run([0, y])) {
                *is_over = *own > share * other;
            }
        }
        Places::of(&are_over)
    }

    /// As many pixels as the square is wide, from a place that is counted from its corner.
    #[inline(always)]
    pub fn run(&self, place: [isize; 2]) -> &[f32] {
        &self.0[index_of(place)..][..SIDE]
    }
}

fn offset_of([across, down]: [isize; 2]) -> isize {
    down * WIDTH as isize + across
}

/// Of a place that is counted from the square's corner.
fn index_of(place: [isize; 2]) -> usize {
    (RIM * WIDTH + RIM).wrapping_add_signed(offset_of(place))
}
