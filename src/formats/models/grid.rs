//! Where a model's points lie, and which of them surround a place.

use crate::formats::images::Fault;
use crate::geo::{LatLon, Navigation};

/// A place this little outside the grid, in steps, is on its edge.
const EDGE_SLACK: f64 = 1e-3;
/// Places are sampled, so a window reaches past them by two steps and this share of the grid.
const MARGIN_SHARE: usize = 72;
const SAME_GRID_STEPS: f64 = 0.01;

#[derive(Clone)]
pub(super) struct Grid {
    navigation: Navigation,
    size: [usize; 2],
    /// Whether the first column follows the last, round the globe.
    wraps: bool,
    /// Whether the winds are along the map's axes, and not east and north.
    has_map_winds: bool,
}

/// A rectangle of points. Its columns may run on past the last of a grid that wraps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Window {
    first: [usize; 2],
    size: [usize; 2],
}

impl Window {
    pub fn count(self) -> usize {
        self.size[0] * self.size[1]
    }
}

/// Such as "30.0 N to 46.0 N and 17.0 W to 1.0 W".
fn extent(places: &[LatLon]) -> String {
    let ends = |values: Vec<f64>| [f64::min, f64::max].map(|end| values.iter().copied().reduce(end).unwrap_or(0.0));
    let from = |start: f64| {
        ends(
            places
                .iter()
                .map(|place| (place.lon - start).rem_euclid(360.0) + start)
                .collect(),
        )
    };
    let narrower = [from(-180.0), from(0.0)]
        .into_iter()
        .min_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0] + 1e-6)));
    let named = |[low, high]: [f64; 2], [less, more]: [&str; 2]| {
        let name = |degrees: f64| {
            let degrees = if degrees > 180.0 { degrees - 360.0 } else { degrees };
            format!("{:.1} {}", degrees.abs(), if degrees < 0.0 { less } else { more })
        };
        if low == high {
            name(low)
        } else {
            format!("{} to {}", name(low), name(high))
        }
    };
    let latitudes = ends(places.iter().map(|place| place.lat).collect());
    format!(
        "{}, {}",
        named(latitudes, ["S", "N"]),
        named(narrower.unwrap_or_default(), ["W", "E"])
    )
}

impl Grid {
    pub fn new(navigation: Navigation, size: [usize; 2], has_map_winds: bool) -> Result<Self, Fault> {
        crate::image::raster::check_size(size[0], size[1])?;
        let step = navigation
            .grid()
            .filter(|_| navigation.crs.is_angular())
            .map_or(0.0, |grid| grid.steps[0][0].abs());
        Ok(Self {
            wraps: step * (size[0] as f64 + 0.5) > 360.0,
            navigation,
            size,
            has_map_winds,
        })
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.size, self.has_map_winds) == (other.size, other.has_map_winds)
            && self.navigation.distance_from(&other.navigation, self.size) < SAME_GRID_STEPS
    }

    pub fn position(&self, place: LatLon) -> Option<[f64; 2]> {
        let [x, y] = self.navigation.pixel(place)?;
        let within = |at: f64, size: usize| {
            let last = (size - 1) as f64;
            (-EDGE_SLACK..=last + EDGE_SLACK)
                .contains(&at)
                .then(|| at.clamp(0.0, last))
        };
        let x = if self.wraps {
            x.rem_euclid(self.size[0] as f64)
        } else {
            within(x, self.size[0])?
        };
        Some([x, within(y, self.size[1])?])
    }

    /// `None` if no place is on the grid.
    pub fn window(&self, places: &[LatLon]) -> Option<Window> {
        let positions: Vec<_> = places.iter().filter_map(|&place| self.position(place)).collect();
        let along = |axis: usize| {
            let (count, margin) = (self.size[axis], 2 + self.size[axis] / MARGIN_SHARE);
            let mut used: Vec<usize> = positions.iter().map(|position| position[axis] as usize).collect();
            used.sort_unstable();
            let (first, last) = (*used.first()?, *used.last()?);
            if axis == 1 || !self.wraps {
                let start = first.saturating_sub(margin);
                return Some((start, (last + margin + 1).min(count) - start));
            }
            // Round the globe, it is all but the widest gap between the places.
            used.push(first + count);
            let gap = used.windows(2).max_by_key(|pair| pair[1] - pair[0])?;
            let width = count - (gap[1] - gap[0]) + 2 * margin + 1;
            Some(((gap[1] + count - margin % count) % count, width.min(count)))
        };
        let ((left, width), (top, height)) = (along(0)?, along(1)?);
        Some(Window {
            first: [left, top],
            size: [width, height],
        })
    }

    pub fn cut(&self, plane: &[f32], window: Window) -> Result<Vec<f32>, Fault> {
        let ([width, height], Window { first, size }) = (self.size, window);
        if plane.len() != width * height {
            return Err(format!("a field holds {} values for {width} x {height} points", plane.len()).into());
        }
        let row = |y: usize| (first[0]..first[0] + size[0]).map(move |x| plane[y * width + x % width]);
        Ok((first[1]..first[1] + size[1]).flat_map(row).collect())
    }

    /// The four points of a window round a place, each with its weight.
    pub fn corners(&self, place: LatLon, window: Window) -> Option<[(usize, f32); 4]> {
        let position = self.position(place)?;
        let pair = |axis: usize| {
            let (low, share, count) = (position[axis] as usize, position[axis].fract() as f32, self.size[axis]);
            let in_window =
                |at: usize| Some((at + count - window.first[axis]) % count).filter(|&at| at < window.size[axis]);
            Some([
                (in_window(low)?, 1.0 - share),
                (in_window(low + usize::from(share > 0.0))?, share),
            ])
        };
        let (columns, rows) = (pair(0)?, pair(1)?);
        Some(std::array::from_fn(|n| {
            let ((x, across), (y, down)) = (columns[n % 2], rows[n / 2]);
            (y * window.size[0] + x, across * down)
        }))
    }

    /// Which way north is, as a unit vector along the axes that the winds are given in.
    pub fn north_for_winds(&self, place: LatLon) -> Option<[f32; 2]> {
        const STEP_DEGREES: f64 = 1e-3;
        if !self.has_map_winds {
            return Some([0.0, 1.0]);
        }
        let on_map = |by: f64| {
            self.navigation.project(LatLon {
                lat: (place.lat + by).clamp(-90.0, 90.0),
                ..place
            })
        };
        let (from, to) = (on_map(-STEP_DEGREES)?, on_map(STEP_DEGREES)?);
        let [x, y] = [to[0] - from[0], to[1] - from[1]];
        Some([x, y].map(|part| (part / x.hypot(y)) as f32))
    }

    /// Says what it covers, and where some places that it does not cover lie.
    pub fn gap(&self, outside: &[LatLon]) -> String {
        let [right, bottom] = self.size.map(|side| side - 1);
        let border = (0..=right)
            .flat_map(|x| [[x, 0], [x, bottom]])
            .chain((0..=bottom).flat_map(|y| [[0, y], [right, y]]));
        let own: Vec<_> = border
            .filter_map(|point| self.navigation.locate(point.map(|at| at as f64)))
            .collect();
        let shape = if self.navigation.crs.is_angular() {
            ""
        } else {
            "a map within "
        };
        format!(
            "the model does not cover {}: its grid is {shape}{}",
            extent(outside),
            extent(&own)
        )
    }
}
