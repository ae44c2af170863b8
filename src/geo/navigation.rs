//! From pixels to latitude and longitude, and back.

use super::earth::{EQUATORIAL_RADIUS_M, LatLon, Vertical, travel};
use super::geostationary::{self, Sight};
use super::survey::Pixels;
use crate::base::batch::{BATCH, Batch, Items, each_lane, row};
use proj4rs::Proj;
use proj4rs::adaptors::transform_xy;
use rayon::prelude::*;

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
        let is_even = values
            .iter()
            .enumerate()
            .all(|(n, v)| (v - values[0] - n as f64 * step).abs() < JITTER_SHARE * step.abs());
        Ok(if is_even {
            Self::regular(values[0], step)
        } else {
            Self { values }
        })
    }

    fn at_each(&self, pixels: &Batch<f64>) -> Batch<f64> {
        match self.values[..] {
            [first, second] => pixels.map(|pixel| first + pixel * (second - first)),
            _ => pixels.map(|pixel| self.at(pixel)),
        }
    }

    fn at(&self, pixel: f64) -> f64 {
        let n = (pixel.max(0.0) as usize).min(self.values.len() - 2);
        self.values[n] + (pixel - n as f64) * (self.values[n + 1] - self.values[n])
    }

    fn pixel(&self, coordinate: f64) -> f64 {
        let passed = self.values.partition_point(|&v| (v <= coordinate) == self.rises());
        let n = passed.clamp(1, self.values.len() - 1) - 1;
        n as f64 + (coordinate - self.values[n]) / (self.values[n + 1] - self.values[n])
    }

    fn rises(&self) -> bool {
        self.values[1] > self.values[0]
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

#[derive(Debug)]
pub struct Navigation {
    pub definition: String,
    /// The map's projection and its own latitude and longitude. `None` for a grid in degrees.
    projection: Option<(Proj, Proj)>,
    /// The map's x and y.
    axes: [Axis; 2],
    /// Whether the map's x runs down the rows.
    is_transposed: bool,
    /// Earth-centred.
    satellite: Option<[f64; 3]>,
    sight: Option<Sight>,
}

impl Navigation {
    pub const DEGREES: &str = "+proj=longlat +ellps=WGS84";

    /// From a PROJ string, with axes in its units.
    pub fn new(definition: &str, axes: [Axis; 2]) -> Result<Self, String> {
        let unknown =
            |cause: proj4rs::errors::Error| format!("the projection \"{definition}\" is not supported ({cause})");
        if axes.iter().any(|axis| !(axis.values[1] - axis.values[0]).is_normal()) {
            return Err("the pixels have no size on the map".into());
        }
        let map = Proj::from_proj_string(definition).map_err(unknown)?;
        let (a, b) = map.ellipse_parameters();
        let degrees = Proj::from_proj_string(&format!("+proj=longlat +a={a} +b={b}")).map_err(unknown)?;
        let satellite = (map.projname() == "geos").then(|| {
            let height = geostationary::height_m(definition);
            let (distance, (sin, cos)) = (
                EQUATORIAL_RADIUS_M + height.unwrap_or(0.0),
                map.longitude_of_origin().sin_cos(),
            );
            [distance * cos, distance * sin, 0.0]
        });
        let sight = Sight::of(definition, &map);
        let projection = (!map.is_latlong()).then_some((map, degrees));
        Ok(Self {
            definition: definition.into(),
            projection,
            axes,
            is_transposed: false,
            satellite,
            sight,
        })
    }

    pub fn transposed(self, is_transposed: bool) -> Self {
        Self { is_transposed, ..self }
    }

    fn swapped(&self, [a, b]: [f64; 2]) -> [f64; 2] {
        if self.is_transposed { [b, a] } else { [a, b] }
    }

    /// As columns along each Earth-centred axis.
    pub(super) fn verticals(&self, pixels: &Pixels) -> [Batch<f64>; 3] {
        let Some(sight) = &self.sight else {
            let place = |pixel: [f64; 2]| if pixel[0].is_nan() { None } else { self.locate(pixel) };
            return Items(0..BATCH).columns(|lane| place(row(pixels, lane)).map_or(Vertical::IN_SPACE, Vertical::at).0);
        };
        let along = |axis: usize| self.axes[axis].at_each(&pixels[axis ^ usize::from(self.is_transposed)]);
        let on_map = [along(0), along(1)];
        each_lane(
            #[inline(always)]
            |lane| sight.vertical(row(&on_map, lane)).0,
        )
    }

    /// `None` in space.
    pub fn locate(&self, pixel: [f64; 2]) -> Option<LatLon> {
        let [x, y] = self.swapped(pixel);
        let (x, y) = (self.axes[0].at(x), self.axes[1].at(y));
        let (lon, lat) = match &self.projection {
            Some((map, degrees)) => transform_xy(map, degrees, x, y)
                .map(|(x, y)| (x.to_degrees(), y.to_degrees()))
                .ok()?,
            None => (x, y),
        };
        (lat.abs() <= 90.0 && lon.is_finite()).then(|| LatLon {
            lat,
            lon: (lon + 180.0).rem_euclid(360.0) - 180.0,
        })
    }

    /// The map coordinates of a place, unless the map cannot show it.
    pub fn project(&self, place: LatLon) -> Option<[f64; 2]> {
        let Some((map, degrees)) = &self.projection else {
            let (first, ahead) = (self.axes[0].at(0.0), if self.axes[0].rises() { 1.0 } else { -1.0 });
            // The turn of the globe that begins just before the first column.
            let start = first - ahead * (self.axes[0].at(1.0) - first).abs() / 2.0;
            return Some([
                start + ahead * (ahead * (place.lon - start)).rem_euclid(360.0),
                place.lat,
            ]);
        };
        let (x, y) = transform_xy(degrees, map, place.lon.to_radians(), place.lat.to_radians()).ok()?;
        (x.is_finite() && y.is_finite()).then_some([x, y])
    }

    pub fn pixel(&self, place: LatLon) -> Option<[f64; 2]> {
        let [x, y] = self.project(place)?;
        Some(self.swapped([self.axes[0].pixel(x), self.axes[1].pixel(y)]))
    }

    /// Earth-centred, for a geostationary view.
    pub(super) fn satellite(&self) -> Option<[f64; 3]> {
        self.satellite
    }

    /// Metres east and north for a move of some pixels.
    pub fn travel(&self, from: [f64; 2], by: [f64; 2]) -> Option<[f64; 2]> {
        Some(travel(
            self.locate(from)?,
            self.locate([from[0] + by[0], from[1] + by[1]])?,
        ))
    }

    pub fn orientation(&self) -> Orientation {
        Orientation {
            transpose: self.is_transposed,
            flip: [!self.axes[0].rises(), self.axes[1].rises()],
        }
    }

    /// How far apart two navigations put the same pixels, at most, in pixels.
    pub fn distance_from(&self, other: &Self, size: [usize; 2]) -> f64 {
        let probes = (0..25)
            .map(|n| [n % 5, n / 5])
            .map(|n| [0, 1].map(|axis| (n[axis] as f64 + 0.5) / 5.0 * size[axis] as f64));
        let apart = |pixel: [f64; 2]| {
            let there = other.pixel(self.locate(pixel)?).unwrap_or([f64::INFINITY; 2]);
            Some((there[0] - pixel[0]).hypot(there[1] - pixel[1]))
        };
        probes.filter_map(apart).fold(0.0, f64::max)
    }

    /// Marks the pixels of a geostationary view that look past the Earth.
    pub fn mask_space(&self, values: &mut [f32], width: usize) {
        let meridian = (self.axes[0].pixel(0.0).round().max(0.0) as usize).min(width - 1);
        let columns: Vec<usize> = (0..width).collect();
        values.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
            let is_seen = |x: &usize| self.locate([*x as f64, y as f64]).is_some();
            let first = columns[..meridian].partition_point(|x| !is_seen(x));
            let end = meridian + columns[meridian..].partition_point(is_seen);
            row[..first].fill(f32::NAN);
            row[end..].fill(f32::NAN);
        });
    }
}
