//! A target box as runs of eight pixels, row by row. Each row's last run may reach past the box.

use crate::base::eight::{Eight, LANES};

/// About two steps of the usual size.
const AHEAD_PX: usize = 24;

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn prefetch(value: &f32) {
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(std::ptr::from_ref(value).cast());
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch(_: &f32) {}

pub struct Footprint {
    pub side: usize,
    pub runs_a_row: usize,
    /// Of each run, from the box's first pixel, among the frame's.
    pub offsets: Vec<usize>,
    /// 1 for each of a run's pixels that lies in the box.
    inside: Vec<Eight>,
    image: [usize; 2],
}

/// Reads a box that starts between pixels.
pub struct Between {
    pub start: usize,
    /// The share of a pixel by which it lies to the right of that, and below it.
    pub part: [f32; 2],
    width: usize,
    weights: [Eight; 4],
}

impl Between {
    #[inline(always)]
    pub fn run(&self, values: &[f32], offset: usize) -> Eight {
        let (above, below) = (self.start + offset, self.start + offset + self.width);
        let [first, second, third, fourth] = self.weights;
        match (
            values.get(above..above + LANES + 1),
            values.get(below..below + LANES + 1),
        ) {
            (Some(upper), Some(lower)) => {
                first * Eight::load(upper, 0)
                    + second * Eight::load(upper, 1)
                    + (third * Eight::load(lower, 0) + fourth * Eight::load(lower, 1))
            }
            _ => self.last_run(values, offset),
        }
    }

    /// Near the frame's last pixel.
    #[cold]
    fn last_run(&self, values: &[f32], offset: usize) -> Eight {
        let corners = [0, 1, self.width, self.width + 1].into_iter().zip(self.weights);
        corners.fold(Eight::ZERO, |sum, (by, weight)| {
            sum + weight * Eight::load(values, self.start + offset + by)
        })
    }
}

impl Footprint {
    pub fn new(side: usize, image: [usize; 2]) -> Self {
        let runs_a_row = side.div_ceil(LANES);
        let starts = || (0..side * runs_a_row).map(|run| [run % runs_a_row * LANES, run / runs_a_row]);
        Self {
            side,
            runs_a_row,
            offsets: starts().map(|[x, y]| y * image[0] + x).collect(),
            inside: starts()
                .map(|[x, _]| Eight(std::array::from_fn(|lane| f32::from(x + lane < side))))
                .collect(),
            image,
        }
    }

    pub fn runs(&self) -> usize {
        self.offsets.len()
    }

    pub fn area(&self) -> f32 {
        (self.side * self.side) as f32
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        self.image[0]
    }

    /// A pixel's place among the frame's.
    #[inline(always)]
    pub fn start(&self, [x, y]: [usize; 2]) -> usize {
        y * self.image[0] + x
    }

    /// Asks for what the boxes to the right of the one at `start` will read. A box has more rows than a processor
    /// follows by itself, and waiting for them takes longer than the arithmetic.
    #[inline(always)]
    pub fn fetch_ahead(&self, values: &[f32], start: usize) {
        let first = start.wrapping_add(self.side + AHEAD_PX).wrapping_sub(self.image[0]);
        for row in 0..self.side + 2 {
            if let Some(value) = values.get(first.wrapping_add(row * self.image[0])) {
                prefetch(value);
            }
        }
    }

    /// The box at `corner`, moved. `None` if that leaves the frame.
    #[inline(always)]
    pub fn moved(&self, corner: [usize; 2], by: [f32; 2]) -> Option<Between> {
        let [x, y] = [corner[0] as f32 + by[0], corner[1] as f32 + by[1]];
        let fits = |at: f32, size: usize| at >= 0.0 && at <= (size - self.side) as f32;
        let (right, down) = (x.fract(), y.fract());
        (fits(x, self.image[0]) && fits(y, self.image[1])).then_some(Between {
            start: self.start([x as usize, y as usize]),
            part: [right, down],
            width: self.image[0],
            weights: [
                Eight::all((1.0 - right) * (1.0 - down)),
                Eight::all(right * (1.0 - down)),
                Eight::all((1.0 - right) * down),
                Eight::all(right * down),
            ],
        })
    }

    /// Calls `visit` with the column and row in the box of each pixel whose bit is set.
    pub fn visit(&self, bits: &[u8], mut visit: impl FnMut([usize; 2])) {
        for (run, &set) in bits.iter().enumerate() {
            let lanes = (0..LANES).filter(|lane| set >> lane & 1 == 1);
            lanes.for_each(|lane| visit([run % self.runs_a_row * LANES + lane, run / self.runs_a_row]));
        }
    }

    /// Lists the places, from the box's first pixel, of every second one in a row whose bit is set. They lie as a
    /// chessboard's black squares do, or only in the even rows.
    #[inline(always)]
    pub fn list_alternate(&self, bits: &[u8], has_odd_rows: bool, places: &mut Vec<usize>) {
        places.resize(self.runs() * LANES / 2, 0);
        let (listed, mut count) = (&mut places[..], 0);
        let rows = bits.chunks_exact(self.runs_a_row).enumerate();
        for (y, row) in rows.step_by(if has_odd_rows { 1 } else { 2 }) {
            for (run, &set) in row.iter().enumerate() {
                // Each is written, and kept only if it counts, since a branch on its bit would be mispredicted.
                for lane in [0, 2, 4, 6].map(|lane| lane + y % 2) {
                    listed[count] = y * self.image[0] + run * LANES + lane;
                    count += usize::from(set >> lane & 1);
                }
            }
        }
        places.truncate(count);
    }

    /// Sets the bits of the pixels that are no higher than the box's mean.
    #[inline(always)]
    pub fn colder_pixels(&self, values: &[f32], corner: [usize; 2], bits: &mut [u8]) {
        let (start, mut sum, mut count) = (self.start(corner), Eight::ZERO, Eight::ZERO);
        for (offset, &inside) in self.offsets.iter().zip(&self.inside) {
            let run = Eight::load(values, start + offset);
            let present = run.with(inside, |value, inside| if value.is_nan() { 0.0 } else { inside });
            (sum, count) = (sum + run.only(present), count + present);
        }
        let mean = sum.sum() / count.sum();
        for ((offset, &inside), bits) in self.offsets.iter().zip(&self.inside).zip(bits) {
            *bits = Eight::load(values, start + offset)
                .with(inside, |value, inside| if value <= mean { inside } else { 0.0 })
                .bits();
        }
    }
}
