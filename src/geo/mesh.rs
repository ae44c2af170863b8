//! A place for each pixel, which swaths and the grids of many models give in place of a projection.

use super::Affine;
use super::earth::{LatLon, Site, Vertical};
use crate::base::statistics::ranked_at;
use rayon::prelude::*;

/// Of a pixel, what may be left of the places' roughness in the step to the next. A speed is off by half as much.
const MOST_ROUGHNESS_LEFT: f32 = 0.02;
/// Over more pixels than this, the grid's own curve would be lost.
const WIDEST_STRIDE: usize = 32;
/// The roughness is that of so many rows and columns, but for the roughest share, such as the rim of a full disk.
const LINES_SAMPLED: usize = 64;
const USUAL_SHARE: f32 = 0.95;
const MOST_NODES: usize = 1 << 22;
/// A node that is this share of a step from midway between its neighbours lies at a seam, or beside a fill value.
const MOST_BEND: f64 = 0.25;
/// A search for a place starts from the nearest of so many pixels along each side. One is the middle.
const STARTS: usize = 15;
const MOST_ROUNDS: usize = 24;
const SETTLED_PX: f64 = 1e-4;

type Triple = [f64; 3];

#[derive(Debug)]
pub struct Mesh {
    /// Pixels from one node to the next. A longer step shares out the rounding of the places.
    stride: usize,
    columns: usize,
    /// Verticals, which have no date line and no poles. NaN where there is no place.
    nodes: Vec<[f32; 3]>,
    /// Pixels that have a place, with their verticals. The first is the nearest to the middle.
    starts: Vec<([f64; 2], Triple)>,
}

impl Mesh {
    /// The error follows the names of the places, as in "lat and lon are ...".
    pub fn new(size: [usize; 2], place: impl Fn([usize; 2]) -> Option<LatLon> + Sync) -> Result<Self, &'static str> {
        const NO_GRID: &str = "are missing, or the same for every pixel";
        let vertical = |pixel: [usize; 2]| place(pixel).map_or(Vertical::IN_SPACE, Vertical::at).0;
        let smoothing = (roughness(size, vertical).ok_or(NO_GRID)? / MOST_ROUGHNESS_LEFT).ceil() as usize;
        let shortest = size[0].min(size[1]);
        if smoothing > WIDEST_STRIDE.min(shortest - 1) {
            return Err("are too coarsely rounded or too uneven to measure a wind by");
        }
        let thinning = ((size[0] * size[1]) as f64 / MOST_NODES as f64).sqrt().ceil() as usize;
        let stride = smoothing.max(thinning).min(shortest - 1);
        let [columns, rows] = size.map(|side| side.div_ceil(stride));
        let node = |nth: usize| vertical([nth % columns * stride, nth / columns * stride]).map(|part| part as f32);
        let mut mesh = Self {
            stride,
            columns,
            nodes: (0..columns * rows).into_par_iter().map(node).collect(),
            starts: Vec::new(),
        };
        mesh.drop_broken_nodes();
        mesh.starts = mesh.starts_in(size);
        Some(mesh).filter(|mesh| !mesh.starts.is_empty()).ok_or(NO_GRID)
    }

    fn size(&self) -> [usize; 2] {
        [self.columns, self.nodes.len() / self.columns]
    }

    fn node(&self, nth: usize) -> Triple {
        self.nodes[nth].map(f64::from)
    }

    fn drop_broken_nodes(&mut self) {
        let [columns, rows] = self.size();
        let is_bent = |nth: usize, apart: usize| {
            let [before, own, after] = [nth - apart, nth, nth + apart].map(|nth| self.node(nth));
            distance(own, blend(before, after, 0.5)) >= MOST_BEND * distance(before, after) / 2.0
        };
        let is_broken = |&nth: &usize| {
            ((1..columns - 1).contains(&(nth % columns)) && is_bent(nth, 1))
                || ((1..rows - 1).contains(&(nth / columns)) && is_bent(nth, columns))
        };
        let broken: Vec<usize> = (0..self.nodes.len()).into_par_iter().filter(is_broken).collect();
        broken.into_iter().for_each(|nth| self.nodes[nth] = [f32::NAN; 3]);
    }

    fn starts_in(&self, size: [usize; 2]) -> Vec<([f64; 2], Triple)> {
        let mut cells = Vec::from_iter((0..STARTS * STARTS).map(|nth| [nth % STARTS, nth / STARTS]));
        cells.sort_by_key(|cell| cell.map(|at| at.abs_diff(STARTS / 2).pow(2)).iter().sum::<usize>());
        let centre =
            |cell: [usize; 2]| [0, 1].map(|axis| (cell[axis] as f64 + 0.5) / STARTS as f64 * size[axis] as f64);
        let has_area = |&pixel: &[f64; 2]| self.lie_at(pixel).determinant().is_normal();
        let placed = cells.into_iter().map(centre).filter(has_area);
        placed.map(|pixel| (pixel, self.vertical(pixel).0)).collect()
    }

    /// Continued in straight lines beyond the edges. NaN where there is no place.
    pub(super) fn vertical(&self, pixel: [f64; 2]) -> Vertical {
        let [(left, across), (top, down)] = [0, 1].map(|axis| {
            let at = pixel[axis] / self.stride as f64;
            let before = (at.max(0.0) as usize).min(self.size()[axis] - 2);
            (before, at - before as f64)
        });
        let along = |row: usize| {
            let first = row * self.columns + left;
            blend(self.node(first), self.node(first + 1), across)
        };
        Vertical(blend(along(top), along(top + 1), down))
    }

    fn lie_at(&self, pixel: [f64; 2]) -> Affine {
        self.seen_from(Site::at(self.vertical(pixel)), pixel)
    }

    /// From a move in pixels to metres east and north of a site.
    fn seen_from(&self, site: Site, [x, y]: [f64; 2]) -> Affine {
        let [origin, across, down] =
            [[x, y], [x + 1.0, y], [x, y + 1.0]].map(|pixel| site.travel_to(self.vertical(pixel)));
        let steps = [across, down].map(|end| [end[0] - origin[0], end[1] - origin[1]]);
        Affine { origin, steps }
    }

    /// From a move in pixels to metres east and north, near the middle of the image.
    pub(super) fn at_middle(&self) -> Affine {
        let (middle, _) = self.starts[0];
        self.lie_at(middle)
    }

    /// By Newton's method. `None` in a hole of the mesh, and far outside it.
    pub(super) fn pixel(&self, place: LatLon) -> Option<[f64; 2]> {
        let wanted = Vertical::at(place);
        let starts = (self.starts.iter()).map(|&(pixel, vertical)| (distance(vertical, wanted.0), pixel));
        let (site, (_, mut pixel)) = (Site::at(wanted), starts.min_by(|a, b| a.0.total_cmp(&b.0))?);
        let mut last = pixel;
        for _ in 0..MOST_ROUNDS {
            let [across, down] = self.seen_from(site, pixel).undo([0.0; 2]);
            if (across + down).is_nan() {
                // The last step led into a hole.
                pixel = [0, 1].map(|axis| last[axis].midpoint(pixel[axis]));
                continue;
            }
            (last, pixel) = (pixel, [pixel[0] + across, pixel[1] + down]);
            if across.hypot(down) < SETTLED_PX {
                return Some(pixel);
            }
        }
        None
    }
}

fn blend(from: Triple, to: Triple, share: f64) -> Triple {
    [0, 1, 2].map(|axis| from[axis] + share * (to[axis] - from[axis]))
}

fn distance(from: Triple, to: Triple) -> f64 {
    let squares = [0, 1, 2].map(|axis| (to[axis] - from[axis]).powi(2));
    squares.iter().sum::<f64>().sqrt()
}

/// In pixels, along the rougher axis. It is the third difference, which a smooth curve hardly has.
fn roughness(size: [usize; 2], vertical: impl Fn([usize; 2]) -> Triple) -> Option<f32> {
    let of_run = |run: &[Triple]| {
        let third = distance(blend(run[0], run[2], 0.75), blend(run[3], run[1], 0.75)) * 4.0;
        (third / (distance(run[0], run[3]) / 3.0)) as f32
    };
    let along = |axis: usize| {
        let mut shares = Vec::new();
        for line in (0..size[1 - axis]).step_by(size[1 - axis].div_ceil(LINES_SAMPLED)) {
            let pixel = |at: usize| if axis == 0 { [at, line] } else { [line, at] };
            let verticals = Vec::from_iter((0..size[axis]).map(|at| vertical(pixel(at))));
            shares.extend(verticals.windows(4).map(of_run).filter(|share| !share.is_nan()));
        }
        ranked_at(shares, USUAL_SHARE)
    };
    Some(along(0)?.max(along(1)?))
}
