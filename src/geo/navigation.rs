//! From pixels to latitude and longitude, and back.

use super::earth::{EQUATORIAL_RADIUS_M, LatLon, Vertical, travel};
use super::geostationary::Sight;
use super::projection::Projection;
use super::survey::Pixels;
use super::{Affine, Axis, Crs, Mesh, Orientation};
use crate::base::batch::{BATCH, Batch, Items, each_lane, row};
use rayon::prelude::*;
use std::sync::Arc;

/// A navigation is sampled at so many pixels along each side.
const PROBES: usize = 5;

#[derive(Debug, Clone)]
enum Layout {
    /// The map's x and y, and whether its x runs down the rows.
    Axes([Axis; 2], bool),
    Slanted(Affine),
    /// On a map in degrees.
    Mesh(Arc<Mesh>),
}

#[derive(Debug, Clone)]
pub struct Navigation {
    /// In metres or degrees east and north, like the layout.
    pub crs: Crs,
    /// Of its ellipsoid.
    pub radii_m: [f64; 2],
    projection: Projection,
    layout: Layout,
    /// Earth-centred.
    satellite: Option<[f64; 3]>,
    sight: Option<Sight>,
}

impl Navigation {
    /// From anything that [`Crs::parse`] takes, with axes in its units.
    pub fn new(definition: &str, axes: [Axis; 2]) -> Result<Self, String> {
        Self::on_axes(&Crs::parse(definition)?, axes, false)
    }

    /// `axes` are the system's first and second coordinate. The first runs down the rows if it `is_transposed`.
    pub fn on_axes(crs: &Crs, mut axes: [Axis; 2], mut is_transposed: bool) -> Result<Self, String> {
        let mut steps = crs.to_map().steps;
        if steps[0][0] == 0.0 {
            axes.reverse();
            steps.reverse();
            is_transposed ^= true;
        }
        let axes = [0, 1].map(|axis| axes[axis].mapped(|value| value * steps[axis][axis]));
        Self::laid_out(crs, Layout::Axes(axes, is_transposed))
    }

    /// `grid` leads from a column and a row to the system's coordinates.
    pub fn on_grid(crs: &Crs, grid: &Affine) -> Result<Self, String> {
        let grid = grid.then(&crs.to_map());
        let axes = |x_step, y_step| {
            [
                Axis::regular(grid.origin[0], x_step),
                Axis::regular(grid.origin[1], y_step),
            ]
        };
        let layout = match grid.steps {
            [[x, 0.0], [0.0, y]] => Layout::Axes(axes(x, y), false),
            [[0.0, y], [x, 0.0]] => Layout::Axes(axes(x, y), true),
            _ => Layout::Slanted(grid),
        };
        Self::laid_out(crs, layout)
    }

    pub fn on_mesh(mesh: Mesh) -> Result<Self, String> {
        Self::laid_out(&Crs::degrees(), Layout::Mesh(mesh.into()))
    }

    fn laid_out(crs: &Crs, layout: Layout) -> Result<Self, String> {
        let (projection, radii_m) = Projection::of(crs)?;
        let (mut satellite, mut sight) = (None, None);
        if let (Projection::Map { map, .. }, Some(height_m)) = (&projection, crs.satellite_height_m()) {
            let (distance, (sin, cos)) = (EQUATORIAL_RADIUS_M + height_m, map.longitude_of_origin().sin_cos());
            (satellite, sight) = (
                Some([distance * cos, distance * sin, 0.0]),
                Sight::of(crs.definition(), height_m, map),
            );
        }
        let navigation = Self {
            crs: crs.plain(),
            radii_m,
            projection,
            layout,
            satellite,
            sight,
        };
        if !navigation.lie().determinant().is_normal() {
            return Err("the pixels have no size on the map".into());
        }
        Ok(navigation)
    }

    fn on_map(&self, pixel: [f64; 2]) -> [f64; 2] {
        match &self.layout {
            Layout::Axes(axes, is_transposed) => {
                [0, 1].map(|axis| axes[axis].at(pixel[axis ^ usize::from(*is_transposed)]))
            }
            Layout::Slanted(grid) => grid.apply(pixel),
            Layout::Mesh(mesh) => {
                let LatLon { lat, lon } = mesh.vertical(pixel).place();
                [lon, lat]
            }
        }
    }

    fn at_first_pixel(&self) -> Affine {
        let origin = self.on_map([0.0; 2]);
        let step = |pixel: [f64; 2]| [0, 1].map(|axis| self.on_map(pixel)[axis] - origin[axis]);
        Affine {
            origin,
            steps: [step([1.0, 0.0]), step([0.0, 1.0])],
        }
    }

    /// Which way its rows and columns run, east and north.
    fn lie(&self) -> Affine {
        match &self.layout {
            Layout::Mesh(mesh) => mesh.at_middle(),
            _ => self.at_first_pixel(),
        }
    }

    /// As a PROJ string. `None` if each pixel has its own place instead.
    pub fn definition(&self) -> Option<&str> {
        (!matches!(self.layout, Layout::Mesh(_))).then(|| self.crs.definition())
    }

    /// From a column and a row to the map, unless the pixels are unevenly spaced.
    pub fn grid(&self) -> Option<Affine> {
        let is_even = match &self.layout {
            Layout::Axes(axes, _) => axes.iter().all(|axis| axis.step().is_some()),
            Layout::Slanted(_) => true,
            Layout::Mesh(_) => false,
        };
        is_even.then(|| self.at_first_pixel())
    }

    /// For the same image with so many rows added above it.
    pub fn below_rows(&self, rows: usize) -> Option<Self> {
        let grid = self.grid()?;
        Self::on_grid(
            &self.crs,
            &Affine {
                origin: grid.apply([0.0, -(rows as f64)]),
                ..grid
            },
        )
        .ok()
    }

    /// As columns along each Earth-centred axis.
    pub(super) fn verticals(&self, pixels: &Pixels) -> [Batch<f64>; 3] {
        if let Layout::Mesh(mesh) = &self.layout {
            return Items(0..BATCH).columns(|lane| mesh.vertical(row(pixels, lane)).0);
        }
        let (Some(sight), Layout::Axes(axes, is_transposed)) = (&self.sight, &self.layout) else {
            let place = |pixel: [f64; 2]| if pixel[0].is_nan() { None } else { self.locate(pixel) };
            return Items(0..BATCH).columns(|lane| place(row(pixels, lane)).map_or(Vertical::IN_SPACE, Vertical::at).0);
        };
        let along = |axis: usize| axes[axis].at_each(&pixels[axis ^ usize::from(*is_transposed)]);
        let on_map = [along(0), along(1)];
        each_lane(
            #[inline(always)]
            |lane| sight.vertical(row(&on_map, lane)).0,
        )
    }

    /// `None` in space.
    pub fn locate(&self, pixel: [f64; 2]) -> Option<LatLon> {
        self.projection.locate(self.on_map(pixel))
    }

    /// The map coordinates of a place, unless the map cannot show it.
    pub fn project(&self, place: LatLon) -> Option<[f64; 2]> {
        let [x, y] = self.projection.project(place)?;
        if matches!(self.projection, Projection::Map { .. }) {
            return Some([x, y]);
        }
        let (start, ahead) = match &self.layout {
            // The turn of the globe that begins just before the first column.
            Layout::Axes([axis, _], _) => (axis.at(-0.5), axis.first_step().signum()),
            Layout::Slanted(grid) => (grid.origin[0] - 180.0, 1.0),
            Layout::Mesh(_) => (-180.0, 1.0),
        };
        Some([start + ahead * (ahead * (x - start)).rem_euclid(360.0), y])
    }

    pub fn pixel(&self, place: LatLon) -> Option<[f64; 2]> {
        let on_map = self.project(place)?;
        Some(match &self.layout {
            Layout::Axes(axes, is_transposed) => [0, 1]
                .map(|axis| axis ^ usize::from(*is_transposed))
                .map(|axis| axes[axis].pixel(on_map[axis])),
            Layout::Slanted(grid) => grid.undo(on_map),
            Layout::Mesh(mesh) => mesh.pixel(place)?,
        })
    }

    /// Earth-centred, for a geostationary view.
    pub fn satellite(&self) -> Option<[f64; 3]> {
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
        self.lie().orientation()
    }

    /// Pixels spread evenly over an image.
    pub fn probes(size: [usize; 2]) -> impl Iterator<Item = [f64; 2]> {
        let places = (0..PROBES * PROBES).map(|n| [n % PROBES, n / PROBES]);
        places.map(move |place| [0, 1].map(|axis| (place[axis] as f64 + 0.5) / PROBES as f64 * size[axis] as f64 - 0.5))
    }

    /// The side of a square of a pixel's area: on the ground and, unless the map is in degrees, on the map.
    pub fn pixel_sides_m(&self, pixel: [f64; 2]) -> Option<(f64, Option<f64>)> {
        let steps = [self.travel(pixel, [1.0, 0.0])?, self.travel(pixel, [0.0, 1.0])?];
        let side = |grid: Affine| grid.determinant().abs().sqrt();
        Some((
            side(Affine {
                origin: [0.0; 2],
                steps,
            }),
            (!self.crs.is_angular()).then(|| side(self.at_first_pixel())),
        ))
    }

    /// How far apart two navigations put the same pixels, at most, in pixels.
    pub fn distance_from(&self, other: &Self, size: [usize; 2]) -> f64 {
        let apart = |pixel: [f64; 2]| {
            let place = self.locate(pixel)?;
            // Some inverse projections are rough, so both go the same way round.
            let (here, there) = (self.pixel(place)?, other.pixel(place).unwrap_or([f64::INFINITY; 2]));
            Some((there[0] - here[0]).hypot(there[1] - here[1]))
        };
        Self::probes(size).filter_map(apart).fold(0.0, f64::max)
    }

    /// Marks the pixels of a geostationary view that look past the Earth.
    pub fn mask_space(&self, values: &mut [f32], width: usize) {
        let meridian = (self.at_first_pixel().undo([0.0; 2])[0].round().max(0.0) as usize).min(width - 1);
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
