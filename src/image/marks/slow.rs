//! Where the scene moves under a pixel. All its detail then seems to stay put, and one true mark would vouch for the rest.
//!
//! Marks add slopes but no change, so they do not hide such a motion from the cells between them, and cannot feign one.

use super::fit::Fit;
use super::{Frames, Marks, Pixel, STEPS, moved, pixels_of, tiles_near};
use crate::base::statistics::ranked_at;
use crate::image::raster::Raster;
use rayon::prelude::*;

/// The side of a cell in pixels, and in cells that of a square which has one verdict.
const CELL: usize = 8;
const CELLS_AT_ONCE: usize = 2;
/// The cells to each side that are judged with it. The second reach bridges a blank, and what changes less than its noise.
const REACHES: [usize; 2] = [3, 8];
const FASTEST_PX: f64 = 1.0;
/// The cells that creep hold this share of the energy of the change.
const CREEPING_SHARE: f64 = 0.5;
/// That is beyond noise, which gives up to so many times the change of the quietest share of them.
const NOISE_TIMES: f64 = 1.5;
const QUIET_SHARE: f32 = 0.15;
/// Streaks that move fast along themselves creep across.
const LEAST_ROUNDNESS: f64 = 0.15;
/// Round a mark, following the motion leaves so many times the energy that rest does.
const WORSE_TIMES: f64 = 1.5;

pub struct Slow {
    /// By square, in rows.
    creeps: Vec<Option<[f64; 2]>>,
    columns: usize,
}

struct Cell {
    /// Its energy.
    change: f64,
    creeping: Option<Fit>,
}

fn creep_of(cells: &[&Cell]) -> Option<[f64; 2]> {
    let pooled = cells
        .iter()
        .flat_map(|cell| &cell.creeping)
        .fold(Fit::default(), Fit::and);
    let creep = pooled
        .creep(FASTEST_PX)
        .filter(|_| pooled.roundness() > LEAST_ROUNDNESS)?;
    let noise = ranked_at(cells.iter().map(|cell| cell.change as f32).collect(), QUIET_SHARE)?;
    let over_noise = |cell: &&Cell| (cell.change - NOISE_TIMES * f64::from(noise)).max(0.0);
    let of_creeping: f64 = cells
        .iter()
        .filter(|cell| cell.creeping.is_some())
        .map(over_noise)
        .sum();
    (of_creeping > CREEPING_SHARE * cells.iter().map(over_noise).sum::<f64>()).then_some(creep)
}

fn square(corner: Pixel, side: usize) -> impl Iterator<Item = Pixel> {
    (0..side * side).map(move |nth| moved(corner, [nth % side, nth / side].map(|at| at as isize), 1))
}

impl Slow {
    /// Finds it, and gives back whatever of some marks creeps with the scene.
    pub fn trimming(all: &[&Raster], marks: &mut Marks) -> Self {
        let slow = Self::of(all);
        Frames::of(all).inspect(|frames| slow.trim(frames, marks));
        slow
    }

    /// Between the last two frames.
    fn of(all: &[&Raster]) -> Self {
        let pair = [all[all.len() - 2], all[all.len() - 1]];
        let [columns, rows] = [pair[0].width(), pair[0].height()].map(|side| side.div_ceil(CELL));
        let fit_in = |cell: usize| {
            let corner = [cell % columns, cell / columns].map(|at| (at * CELL) as isize);
            let fit = Fit::of(pair, square(corner, CELL));
            Cell {
                change: fit.change_energy(),
                creeping: fit.creep(FASTEST_PX).map(|_| fit),
            }
        };
        let cells: Vec<Cell> = (0..columns * rows).into_par_iter().map(fit_in).collect();
        let [across, down] = [columns, rows].map(|count| count.div_ceil(CELLS_AT_ONCE));
        let creep_round = |nth: usize| {
            let cell = CELLS_AT_ONCE * (nth / across * columns + nth % across);
            (REACHES.into_iter()).find_map(|reach| creep_of(&Vec::from_iter(tiles_near(&cells, columns, cell, reach))))
        };
        Self {
            creeps: (0..across * down).into_par_iter().map(creep_round).collect(),
            columns: across,
        }
    }

    fn creep_at(&self, pixel: Pixel) -> Option<[f64; 2]> {
        let [column, row] = pixel.map(|at| at as usize / (CELL * CELLS_AT_ONCE));
        self.creeps[row * self.columns + column]
    }

    /// Of a pixel within the frames.
    pub fn holds(&self, pixel: Pixel) -> bool {
        self.creep_at(pixel).is_some()
    }

    fn trim(&self, frames: &Frames, marks: &mut Marks) {
        // A line that runs along the motion follows it as well as rest.
        let is_inked = |pixel: Pixel| {
            let has_same = |ink: f32| {
                STEPS
                    .iter()
                    .any(|&step| frames.fixed_value(moved(pixel, step, 1)) == Some(ink))
            };
            frames.fixed_value(pixel).is_some_and(has_same)
        };
        let follows = |&pixel: &Pixel| {
            self.creep_at(pixel).is_some_and(|creep| {
                let round = Fit::of([frames.middle, frames.ends()[1]], square(moved(pixel, [1, 1], -1), 3));
                round.left_by(creep) < WORSE_TIMES * round.change_energy() && !is_inked(pixel)
            })
        };
        for pixel in Vec::from_iter(pixels_of(frames, &marks.mask).filter(follows)) {
            frames.index(pixel).inspect(|&index| marks.mask.pixels[index] = false);
        }
    }
}
