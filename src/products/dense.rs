//! The dense field as users are given it: a value at every pixel that it covers, and NaN at the others.

use crate::geo::EQUATORIAL_RADIUS_M;
use crate::image::lattice::Lattice;
use crate::motion::field::DenseField;
use crate::pipeline::Tracking;
use crate::winds::Scales;
use rayon::prelude::*;

/// The ground that a pixel covers changes too slowly to be worked out at each.
const GROUND_CELL: usize = 8;
/// Except near a pole, where north turns by over so many radians from one cell to the next.
const MOST_TURN: f32 = 0.1;

/// In row order.
pub fn at_every_pixel<const N: usize>(
    tracking: &Tracking,
    value: impl Fn([f32; 2]) -> [f32; N] + Sync,
) -> Vec<[f32; N]> {
    let ([width, height], covers) = (tracking.scene.middle().size(), tracking.field_covers());
    let pixel = |nth: u32| {
        let (x, y) = (nth % width as u32, nth / width as u32);
        if covers([x as usize, y as usize]) {
            value([x as f32, y as f32])
        } else {
            [f32::NAN; N]
        }
    };
    (0..(width * height) as u32).into_par_iter().map(pixel).collect()
}

/// As [`at_every_pixel`] would give it, but a row at a time.
pub fn write_motion(tracking: &Tracking, field: &DenseField, out: &mut [[f32; 2]]) {
    const { assert!(crate::motion::field::CELL == 2) };
    let (width, covers) = (tracking.scene.middle().size()[0], tracking.field_covers());
    out.par_chunks_mut(width).enumerate().for_each(|(row, out)| {
        field.motion.doubled_row(row, out);
        let uncovered = out.iter_mut().enumerate().filter(|(x, _)| !covers([*x, row]));
        uncovered.for_each(|(_, motion)| *motion = [f32::NAN; 2]);
    });
}

/// Every pixel's `dx`, and then every pixel's `dy`. One that the field does not cover has the motion round it.
pub fn planes_of_motion(field: &DenseField, [width, height]: [usize; 2]) -> Vec<f32> {
    let mut planes = vec![0.0; 2 * width * height];
    let (across, down) = planes.split_at_mut(width * height);
    let rows = across.par_chunks_mut(width).zip(down.par_chunks_mut(width)).enumerate();
    rows.for_each_with(vec![[0.0; 2]; width], |motion, (row, (across, down))| {
        field.motion.doubled_row(row, motion);
        for (x, &[dx, dy]) in motion.iter().enumerate() {
            (across[x], down[x]) = (dx, dy);
        }
    });
    planes
}

/// Turns a field's pixels into winds.
pub struct FieldWinds<'a> {
    field: &'a DenseField,
    scales: Scales,
    seconds: f64,
    /// What [`per_pixel`] gives, and then the radians by which north turns across a cell.
    cells: Lattice<f32, 5>,
}

/// The eastward and northward wind of one pixel along a row, and of one down a column.
fn per_pixel(scales: &Scales, seconds: f64, position: [f64; 2]) -> [f32; 4] {
    let [across, down] = [[1.0, 0.0], [0.0, 1.0]].map(|by| match &scales.navigation {
        Some(navigation) => navigation.travel(position, by).unwrap_or([f64::NAN; 2]),
        None => scales.flat_travel(by),
    });
    [across[0], across[1], down[0], down[1]].map(|metres| (metres / seconds) as f32)
}

impl<'a> FieldWinds<'a> {
    /// `None` if motion is only in pixels.
    pub fn of(tracking: &Tracking, field: &'a DenseField) -> Option<Self> {
        let scales = Some(tracking.scales()).filter(|scales| scales.has_winds())?;
        let seconds = tracking.interval_s()?;
        let of_cell = |cell: [usize; 2]| {
            let centre = cell.map(|at| (at as f64 + 0.5) * GROUND_CELL as f64 - 0.5);
            let [across_u, across_v, down_u, down_v] = per_pixel(scales, seconds, centre);
            let side_m = f64::from(across_u.hypot(down_u)) * seconds * GROUND_CELL as f64;
            let place = scales.navigation.as_ref().and_then(|own| own.locate(centre));
            let turn = place.map_or(0.0, |place| side_m * place.lat.to_radians().tan() / EQUATORIAL_RADIUS_M);
            [across_u, across_v, down_u, down_v, turn.abs() as f32]
        };
        let cells = tracking.scene.middle().size().map(|side| side.div_ceil(GROUND_CELL));
        Some(Self {
            field,
            scales: scales.clone(),
            seconds,
            cells: Lattice::from_fn(cells, of_cell),
        })
    }

    /// Eastward and northward, in m/s.
    pub fn at(&self, position: [f32; 2]) -> [f32; 2] {
        self.of_motion(position, self.field.at(position))
    }

    pub fn of_motion(&self, position: [f32; 2], [dx, dy]: [f32; 2]) -> [f32; 2] {
        let winds = match self.cells.at_pixel(position, GROUND_CELL) {
            [.., turn] if turn > MOST_TURN => per_pixel(&self.scales, self.seconds, position.map(f64::from)),
            [winds @ .., _] => winds,
        };
        [0, 1].map(|axis| dx * winds[axis] + dy * winds[2 + axis])
    }
}
