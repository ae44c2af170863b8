//! How pixels lie on a map: along axes, or by any affine rule.

use super::{LatLon, metres_between};

/// Latitudes and longitudes of 32 bits are no surer, in metres.
const ROUNDING_M: f64 = 4.0;
/// Coordinates that keep within this share of a step of even ones are taken to be even.
const JITTER_SHARE: f64 = 0.02;

/// The map coordinate of each pixel centre along one axis.
#[derive(Debug, Clone, PartialEq)]
pub struct Axis {
    /// Monotonic, at least two, and continued in a straight line beyond the ends.
    values: Vec<f64>,
}

impl Axis {
    pub fn regular(first: f64, step: f64) -> Self {
        Self {
            values: vec![first, first + step],
        }
    }

    pub fn from_values(values: Vec<f64>) -> Result<Self, String> {
        let is_monotonic = values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b);
        if values.len() < 2 || !is_monotonic {
            return Err("a coordinate axis neither rises nor falls throughout".into());
        }
        // Coordinates stored in float32 jitter about their even steps, which would jitter the winds.
        let step = (values[values.len() - 1] - values[0]) / (values.len() - 1) as f64;
        let is_near = |(n, value): (usize, &f64)| {
            let rounding = 2.0 * f64::from(f32::EPSILON) * value.abs();
            (value - values[0] - n as f64 * step).abs()
                < (JITTER_SHARE * step.abs()).max(rounding.min(step.abs() / 2.0))
        };
        Ok(if values.iter().enumerate().all(is_near) {
            Self::regular(values[0], step)
        } else {
            Self { values }
        })
    }

    /// `None` unless its pixels are evenly spaced.
    pub fn step(&self) -> Option<f64> {
        (self.values.len() == 2).then(|| self.first_step())
    }

    pub fn first(&self) -> f64 {
        self.values[0]
    }

    pub fn first_step(&self) -> f64 {
        self.values[1] - self.values[0]
    }

    pub(super) fn at_each<const N: usize>(&self, pixels: &[f64; N]) -> [f64; N] {
        match self.values[..] {
            [first, second] => pixels.map(|pixel| first + pixel * (second - first)),
            _ => pixels.map(|pixel| self.at(pixel)),
        }
    }

    pub(super) fn at(&self, pixel: f64) -> f64 {
        let n = (pixel.max(0.0) as usize).min(self.values.len() - 2);
        self.values[n] + (pixel - n as f64) * (self.values[n + 1] - self.values[n])
    }

    pub(super) fn pixel(&self, coordinate: f64) -> f64 {
        let passed = self
            .values
            .partition_point(|&v| (v <= coordinate) == (self.first_step() > 0.0));
        let n = passed.clamp(1, self.values.len() - 1) - 1;
        n as f64 + (coordinate - self.values[n]) / (self.values[n + 1] - self.values[n])
    }

    pub(super) fn mapped(&self, change: impl Fn(f64) -> f64) -> Self {
        Self {
            values: self.values.iter().copied().map(change).collect(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Affine {
    /// Where (0, 0) goes. For a raster that is the centre of its first pixel.
    pub origin: [f64; 2],
    /// How far one step along the first coordinate leads, and one along the second.
    pub steps: [[f64; 2]; 2],
}

impl Affine {
    /// From GDAL's six numbers, which start at the first pixel's outer corner.
    pub fn from_gdal([x, x_across, x_down, y, y_across, y_down]: [f64; 6]) -> Self {
        let from_corner = Self {
            origin: [x, y],
            steps: [[x_across, y_across], [x_down, y_down]],
        };
        Self {
            origin: from_corner.apply([0.5; 2]),
            ..from_corner
        }
    }

    pub fn scaling(factor: f64) -> Self {
        Self {
            origin: [0.0; 2],
            steps: [[factor, 0.0], [0.0, factor]],
        }
    }

    /// A step's length along x, and along y. `None` if the steps slant.
    pub fn upright_sides(&self) -> Option<[f64; 2]> {
        match self.steps {
            [[x, 0.0], [0.0, y]] | [[0.0, y], [x, 0.0]] => Some([x.abs(), y.abs()]),
            _ => None,
        }
    }

    /// Whether it is what GDAL gives an image that has none.
    pub fn counts_pixels(&self) -> bool {
        self.to_gdal().map(f64::abs) == [0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
    }

    pub fn to_gdal(self) -> [f64; 6] {
        let ([x, y], [across, down]) = (self.apply([-0.5; 2]), self.steps);
        [x, across[0], down[0], y, across[1], down[1]]
    }

    pub fn apply(&self, [first, second]: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.origin[axis] + first * self.steps[0][axis] + second * self.steps[1][axis])
    }

    pub(super) fn determinant(&self) -> f64 {
        self.steps[0][0] * self.steps[1][1] - self.steps[1][0] * self.steps[0][1]
    }

    pub fn undo(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let (x, y, [first, second]) = (x - self.origin[0], y - self.origin[1], self.steps);
        [x * second[1] - y * second[0], y * first[0] - x * first[1]].map(|part| part / self.determinant())
    }

    /// This one, followed by another.
    pub fn then(&self, next: &Self) -> Self {
        let turn = Self {
            origin: [0.0; 2],
            ..*next
        };
        Self {
            origin: next.apply(self.origin),
            steps: self.steps.map(|step| turn.apply(step)),
        }
    }

    /// The nearest that turning and mirroring come to it.
    pub fn orientation(&self) -> Orientation {
        let [across, down] = self.steps;
        let transpose = across[1].abs() > across[0].abs();
        let [right, up] = if transpose {
            [down[0], across[1]]
        } else {
            [across[0], down[1]]
        };
        Orientation {
            transpose,
            flip: [right < 0.0, up > 0.0],
        }
    }
}

/// How to turn the stored array so that north is up and east is right.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Orientation {
    /// Applied first.
    pub transpose: bool,
    pub flip: [bool; 2],
}

impl Orientation {
    /// From a move in the array to the same move as drawn.
    pub fn apply(self, [x, y]: [f64; 2]) -> [f64; 2] {
        self.flipped(if self.transpose { [y, x] } else { [x, y] })
    }

    pub fn undo(self, drawn: [f64; 2]) -> [f64; 2] {
        let [x, y] = self.flipped(drawn);
        if self.transpose { [y, x] } else { [x, y] }
    }

    fn flipped(self, by: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| if self.flip[axis] { -by[axis] } else { by[axis] })
    }
}

/// What a file says of its pixels when it does not place them on the Earth.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Plane {
    pub orientation: Orientation,
    /// Of a pixel, eastward and northward.
    pub sides_m: Option<[f64; 2]>,
    /// From a column and a row to the file's own coordinates, which are in metres if they are lengths.
    pub grid: Option<Affine>,
    /// Likewise to axes with no units, which say nothing of north, but differ if the image has been cut elsewhere.
    pub bare_grid: Option<Affine>,
    /// Of pixels to the left of its middle one, to the right, above and below, with the pixels from the first to the second.
    pub places: Option<([LatLon; 4], usize)>,
}

impl Plane {
    pub fn on(grid: Affine) -> Self {
        Self {
            orientation: grid.orientation(),
            grid: Some(grid),
            ..Self::default()
        }
    }

    /// Whether its orientation is the file's own, and not merely that of a picture.
    pub fn has_north(&self) -> bool {
        self.grid.is_some() || self.places.is_some()
    }

    /// How far apart two planes put the same point, at most, in pixels. `None` unless they can be compared.
    pub fn distance_from(&self, other: &Self, size: [usize; 2]) -> Option<f64> {
        let distances = [self.apart_by_grid(other, size), self.apart_by_places(other)];
        distances.into_iter().flatten().reduce(f64::max)
    }

    fn apart_by_places(&self, other: &Self) -> Option<f64> {
        let ((own, span_px), (others, _)) = self.places.zip(other.places)?;
        let distances = std::iter::zip(own, others).map(|(from, to)| metres_between(from, to));
        let pixel_m = metres_between(own[0], own[1]) / span_px as f64;
        Some((distances.fold(0.0, f64::max) - ROUNDING_M).max(0.0) / pixel_m)
    }

    fn apart_by_grid(&self, other: &Self, [width, height]: [usize; 2]) -> Option<f64> {
        let (own, other) = (self.grid.zip(other.grid)).or(self.bare_grid.zip(other.bare_grid))?;
        // Such a grid says which way is north, and not where it lies on the other's map.
        let only_numbers = |grid: Affine| grid.origin == [0.0; 2] && grid.upright_sides() == Some([1.0; 2]);
        (only_numbers(own) == only_numbers(other)).then_some(())?;
        let apart = |corner: [usize; 2]| {
            let here = corner.map(|at| at as f64);
            let there = other.undo(own.apply(here));
            (there[0] - here[0]).hypot(there[1] - here[1])
        };
        [[0, 0], [width, 0], [0, height], [width, height]]
            .map(apart)
            .into_iter()
            .reduce(f64::max)
    }
}
