//! The accepted vectors along a straight line, and the size of a pixel from a line of known length.

use crate::pipeline::Tracking;
use crate::winds::Rows;
use serde::Serialize;

/// The share of the four targets round a place, by weight, that must have been accepted.
const LEAST_WEIGHT: f64 = 0.5;
const MAX_SAMPLES: usize = 10_000;

/// Its two ends, in the image.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Line(pub [[f64; 2]; 2]);

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Sample {
    /// From the line's start, in pixels.
    pub distance: f64,
    pub distance_m: Option<f64>,
    pub x: f64,
    pub y: f64,
    pub dx: Option<f64>,
    pub dy: Option<f64>,
    /// In pixels: towards the line's end, and a quarter turn from that in the way that y is from x.
    pub along: Option<f64>,
    pub across: Option<f64>,
    pub u: Option<f64>,
    pub v: Option<f64>,
}

impl Line {
    pub fn pixels(self) -> f64 {
        let [[x0, y0], [x1, y1]] = self.0;
        (x1 - x0).hypot(y1 - y0)
    }

    /// The side of a pixel, if the line is so many metres long.
    pub fn pixel_size(self, metres: f64) -> f64 {
        metres / self.pixels()
    }

    /// Half a step apart. A sample has no motion where the targets round it were rejected.
    pub fn profile(self, tracking: &Tracking) -> Vec<Sample> {
        let (rows, scales, [start, end]) = (tracking.rows(), tracking.scales(), self.0);
        let spans = ((2.0 * self.pixels() / rows.targets.lattice.step as f64).ceil() as usize).clamp(1, MAX_SAMPLES);
        let way = [0, 1].map(|axis| (end[axis] - start[axis]) / self.pixels());
        let sample = |nth: usize| {
            let distance = self.pixels() * nth as f64 / spans as f64;
            let (by, [x, y]) = (
                way.map(|share| share * distance),
                [0, 1].map(|axis| start[axis] + distance * way[axis]),
            );
            let travel = match &scales.navigation {
                Some(navigation) => navigation.travel(start, by),
                None => scales.sides_m.map(|_| scales.flat_travel(by)),
            };
            let motion = between_targets(&rows, [x, y], |target| rows.displacement(target));
            let wind = between_targets(&rows, [x, y], |target| rows.wind(target));
            Sample {
                distance,
                distance_m: travel.map(|[east, north]| east.hypot(north)),
                x,
                y,
                dx: motion.map(|[dx, _]| dx),
                dy: motion.map(|[_, dy]| dy),
                along: motion.map(|[dx, dy]| dx * way[0] + dy * way[1]),
                across: motion.map(|[dx, dy]| dy * way[0] - dx * way[1]),
                u: wind.map(|[u, _]| u),
                v: wind.map(|[_, v]| v),
            }
        };
        (0..=spans).map(sample).collect()
    }
}

/// By straight lines, from those of the four targets round a position that were accepted.
pub fn between_targets(rows: &Rows, position: [f64; 2], value: impl Fn(usize) -> Option<[f32; 2]>) -> Option<[f64; 2]> {
    let (targets, grid) = (rows.targets, rows.targets.lattice);
    let [x, y] =
        [0, 1].map(|axis| (position[axis] - grid.origin[axis] as f64 - targets.spec.half_box()) / grid.step as f64);
    let (mut sum, mut total) = ([0.0; 2], 0.0);
    for (column, row) in [0.0, 1.0]
        .into_iter()
        .flat_map(|down| [0.0, 1.0].map(|right| (x.floor() + right, y.floor() + down)))
    {
        let is_on_grid = (0.0..grid.columns as f64).contains(&column) && (0.0..grid.rows as f64).contains(&row);
        let target = is_on_grid
            .then(|| targets.in_cell(row as usize * grid.columns + column as usize))
            .flatten();
        if let Some(found) = target.filter(|&target| rows.is_ok(target)).and_then(&value) {
            let weight = (1.0 - (x - column).abs()) * (1.0 - (y - row).abs());
            (sum, total) = (
                [0, 1].map(|axis| sum[axis] + weight * f64::from(found[axis])),
                total + weight,
            );
        }
    }
    (total >= LEAST_WEIGHT).then(|| sum.map(|part| part / total))
}
