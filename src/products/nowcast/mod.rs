//! The last frame carried forward along the dense field. Nothing grows or decays.

pub mod skill;

use crate::image::lattice::Lattice;
use crate::image::raster::Raster;
use crate::motion::field::{CELL, DenseField};
use rayon::prelude::*;

/// The field is smoothed over a cell of this many pixels, since finer motion does not outlast an interval.
const SMOOTH_CELL: usize = 4 * CELL;
/// Motion that is broader than this many of those stays where it is, as a vortex or a jet does.
const STEADY_CELLS: usize = 4;
/// From the field's own frame to the middle of the first step, in intervals.
const FIELD_AGE: f32 = 1.5;
const MIDPOINT_ROUNDS: usize = 2;

/// Semi-Lagrangian: each pixel's path is followed back a step at a time, and the frame is read once, where it began.
pub struct Advection<'a> {
    frame: &'a Raster,
    motion: Lattice<f32, 2>,
    /// Of each pixel, in the frame. NaN once its path has left it.
    origins: Vec<[f32; 2]>,
}

impl<'a> Advection<'a> {
    pub fn new(frame: &'a Raster, field: &DenseField) -> Self {
        let smooth = field.motion.halved().halved().blurred();
        let steady = smooth.halved().halved().blurred();
        // What is finer belongs to the showers themselves, and has moved on with them.
        let moved_on = |cell: [usize; 2]| {
            let here = cell.map(|at| at as f32);
            let broad = steady.at_pixel(here, STEADY_CELLS);
            let before = [0, 1].map(|axis| here[axis] - FIELD_AGE * broad[axis] / SMOOTH_CELL as f32);
            let (whole, broad_before) = (smooth.between(before), steady.at_pixel(before, STEADY_CELLS));
            [0, 1].map(|axis| broad[axis] + whole[axis] - broad_before[axis])
        };
        let width = frame.width();
        Self {
            frame,
            motion: Lattice::from_fn(smooth.size, moved_on),
            origins: (0..frame.values().len())
                .map(|nth| [(nth % width) as f32, (nth / width) as f32])
                .collect(),
        }
    }

    /// The frame one interval further on.
    pub fn step(&mut self) -> Raster {
        let (frame, motion) = (self.frame, &self.motion);
        let sides = [frame.width(), frame.height()].map(|side| side as f32);
        let carry = |origin: &mut [f32; 2]| {
            if origin[0].is_nan() {
                return f32::NAN;
            }
            let back = |share: f32, by: [f32; 2]| [origin[0] - share * by[0], origin[1] - share * by[1]];
            let halfway = (0..MIDPOINT_ROUNDS).fold(*origin, |at, _| back(0.5, motion.at_pixel(at, SMOOTH_CELL)));
            *origin = back(1.0, motion.at_pixel(halfway, SMOOTH_CELL));
            if (0..2).any(|axis| !(-0.5..sides[axis] - 0.5).contains(&origin[axis])) {
                *origin = [f32::NAN; 2];
                return f32::NAN;
            }
            frame.between(*origin)
        };
        Raster::new(
            frame.width(),
            frame.height(),
            self.origins.par_iter_mut().map(carry).collect(),
        )
    }
}
