//! A small part of a frame, copied out in rows of one width. `first` is where its first pixel lies in the frame.

use super::Pixel;
use crate::image::mask::Mask;
use crate::image::raster::Raster;

/// It is NaN outside the frame.
#[inline(always)]
pub fn read<const WIDTH: usize>(values: &mut [f32], frame: &Raster, first: Pixel) {
    let [left, top] = first;
    for (y, row) in (top..).zip(values.chunks_exact_mut(WIDTH)) {
        if frame.holds([left, y], [left + WIDTH as isize - 1, y]) {
            row.copy_from_slice(&frame.row(y as usize)[left as usize..][..WIDTH]);
        } else {
            row.fill(f32::NAN);
            if (y as usize) < frame.height() {
                let inside = frame.row(y as usize).iter().skip(left.max(0) as usize);
                let places = row.iter_mut().skip(left.min(0).unsigned_abs());
                places.zip(inside).for_each(|(place, value)| *place = *value);
            }
        }
    }
}

/// One row of such a part. It is the frame's own memory, unless it reaches outside and has to be made in `spare`.
#[inline(always)]
pub fn run<'a, const WIDTH: usize>(frame: &'a Raster, first: Pixel, spare: &'a mut [f32; WIDTH]) -> &'a [f32; WIDTH] {
    let [left, y] = first.map(|at| at as usize);
    let inside = (y < frame.height()).then(|| frame.row(y).get(left..)?.first_chunk());
    inside.flatten().unwrap_or_else(|| {
        read::<WIDTH>(spare, frame, first);
        spare
    })
}

/// The mask's pixels become NaN in one that is as high as it is wide.
pub fn leave_out<const WIDTH: usize>(values: &mut [f32], mask: &Mask, first: Pixel) {
    let [columns, rows] = [0, 1].map(|axis| {
        let [from, to] = [0, WIDTH as isize].map(|far| (first[axis] + far).clamp(0, mask.size[axis] as isize));
        from as usize..to as usize
    });
    let [left, top] = first.map(|at| at.min(0).unsigned_abs());
    for (y, row) in rows.zip(values.chunks_exact_mut(WIDTH).skip(top)) {
        let masked = &mask.pixels[y * mask.size[0]..][columns.clone()];
        for (value, &is_masked) in row[left.min(WIDTH)..].iter_mut().zip(masked) {
            *value = if is_masked { f32::NAN } else { *value };
        }
    }
}
