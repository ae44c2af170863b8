//! Coastlines and the graticule, projected once into an image's pixels.

use super::{Anchor, Canvas, Layer, MapStyle, Point, Rgba, View, faded};
use crate::geo::coastlines::COASTLINES;
use crate::geo::{LatLon, Navigation};
use crate::image::frame::Frame;
use rayon::prelude::*;

const COAST: Rgba = [255, 214, 130, 230];
const GRATICULE: Rgba = [150, 200, 230, 110];
const LABEL: Rgba = [215, 235, 250, 255];
const SPACINGS_DEGREES: [f64; 10] = [0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 30.0];

const FINEST_DEGREES: f64 = 0.002;

type Line = Vec<[f64; 2]>;

#[derive(Default)]
pub struct Outlines {
    size: [f64; 2],
    coast: Vec<Line>,
    graticule: Vec<GridLine>,
}

/// A meridian or a parallel, in the pieces that the image shows.
#[derive(Debug)]
struct GridLine {
    label: String,
    is_meridian: bool,
    lines: Vec<Line>,
}

impl Outlines {
    pub fn of(frame: &Frame) -> Self {
        let Some(navigation) = &frame.metadata.navigation else {
            return Self::default();
        };
        let size = frame.size().map(|side| side as f64);
        let probes = (0..33 * 33).filter_map(|n| {
            navigation.locate([f64::from(n % 33) / 32.0 * size[0], f64::from(n / 33) / 32.0 * size[1]])
        });
        let places: Vec<LatLon> = probes.collect();
        let Some(middle) = places.get(places.len() / 2) else {
            return Self::default();
        };
        let range = |of: &dyn Fn(&LatLon) -> f64| {
            places
                .iter()
                .map(of)
                .fold([f64::MAX, f64::MIN], |[low, high], at| [low.min(at), high.max(at)])
        };
        let ranges = [
            range(&|place| place.lat),
            range(&|place| middle.lon + (place.lon - middle.lon + 180.0).rem_euclid(360.0) - 180.0),
        ];
        // A small image may hold neither end of a stretch of coast that crosses it.
        let finest = ((ranges[0][1] - ranges[0][0]) / 300.0).max(FINEST_DEGREES);
        let margin = 0.1 * (ranges[0][1] - ranges[0][0]);
        let divided = |pair: &[LatLon]| {
            let (from, to) = (pair[0], pair[1]);
            let is_near = from.lat.max(to.lat) > ranges[0][0] - margin && from.lat.min(to.lat) < ranges[0][1] + margin;
            let (north, east) = (to.lat - from.lat, (to.lon - from.lon + 180.0).rem_euclid(360.0) - 180.0);
            let parts = if is_near {
                (north.hypot(east) / finest).ceil().max(1.0)
            } else {
                1.0
            };
            (0..parts as u32).map(move |n| LatLon {
                lat: from.lat + north * f64::from(n) / parts,
                lon: from.lon + east * f64::from(n) / parts,
            })
        };
        let coast = COASTLINES
            .par_iter()
            .flat_map_iter(|line| {
                project(
                    navigation,
                    size,
                    line.windows(2).flat_map(divided).chain(line.last().copied()),
                )
            })
            .collect();

        let mut graticule = Vec::new();
        for (is_meridian, [low, high], across) in [(false, ranges[0], ranges[1]), (true, ranges[1], ranges[0])] {
            let spacing = SPACINGS_DEGREES
                .into_iter()
                .find(|spacing| (high - low) / spacing <= 8.0)
                .unwrap_or(30.0);
            for degrees in
                ((low / spacing).floor() as i32..=(high / spacing).ceil() as i32).map(|n| f64::from(n) * spacing)
            {
                let along = (-40..=440).map(|n| across[0] + (across[1] - across[0]) * f64::from(n) / 400.0);
                let line = along.map(|at| {
                    if is_meridian {
                        LatLon { lat: at, lon: degrees }
                    } else {
                        LatLon { lat: degrees, lon: at }
                    }
                });
                let lines = project(navigation, size, line.filter(|place| place.lat.abs() < 90.0));
                graticule.push(GridLine {
                    label: label(degrees, is_meridian),
                    is_meridian,
                    lines,
                });
            }
        }
        Self { size, coast, graticule }
    }

    pub fn draw_graticule(&self, canvas: &mut dyn Canvas, view: &View, style: &MapStyle, unit: f32) {
        let grid_opacity = style.opacity(Layer::Graticule);
        let mut labelled: Vec<Point> = Vec::new();
        let corners = view.corners([[0.0; 2], self.size]);
        let left = corners[0][0].min(corners[2][0]).max(view.bounds[0][0]);
        let top = corners[0][1].min(corners[2][1]).max(view.bounds[0][1]);
        let right = corners[0][0].max(corners[2][0]).min(view.bounds[1][0]);
        for GridLine {
            label,
            is_meridian,
            lines,
        } in self.graticule.iter().filter(|_| grid_opacity > 0.0)
        {
            let points: Vec<Point> = lines
                .iter()
                .flat_map(|line| draw_line(canvas, view, line, 0.8 * unit, faded(GRATICULE, grid_opacity)))
                .collect();
            // Meridians are named at the bottom, and parallels at the left.
            let has_room_above = |point: &Point| point[1] > top + 14.0 * unit;
            let inside = points
                .into_iter()
                .filter(|&point| view.shows(point, -8.0 * unit))
                .filter(has_room_above);
            let end = inside.min_by(|a, b| {
                if *is_meridian {
                    b[1].total_cmp(&a[1])
                } else {
                    a[0].total_cmp(&b[0])
                }
            });
            if let Some([x, y]) =
                end.filter(|end| end[0] < right - 40.0 * unit && !(*is_meridian && end[0] < left + 12.0 * unit))
            {
                if labelled
                    .iter()
                    .any(|other| (other[0] - x).abs() < 44.0 * unit && (other[1] - y).abs() < 15.0 * unit)
                {
                    continue;
                }
                labelled.push([x, y]);
                let at = [x + 3.0 * unit, y - 7.0 * unit];
                canvas.rectangle(
                    [
                        [x, at[1] - 7.0 * unit],
                        [x + (6.2 * label.chars().count() as f32 + 5.0) * unit, y],
                    ],
                    faded([0, 0, 0, 140], grid_opacity),
                );
                canvas.text(at, Anchor::Left, 11.0 * unit, label, faded(LABEL, grid_opacity));
            }
        }
    }

    pub fn draw_coast(&self, canvas: &mut dyn super::Strokes, view: &View, style: &MapStyle, unit: f32) {
        let coast_opacity = style.opacity(Layer::Coastlines);
        for line in self.coast.iter().filter(|_| coast_opacity > 0.0) {
            draw_line(canvas, view, line, unit, faded(COAST, coast_opacity));
        }
    }
}

fn label(degrees: f64, is_meridian: bool) -> String {
    let degrees = (((degrees + 180.0).rem_euclid(360.0) - 180.0) * 100.0).round() / 100.0;
    let letters = if is_meridian { ["W", "E"] } else { ["S", "N"] };
    format!(
        "{}°{}",
        degrees.abs(),
        if degrees % 180.0 == 0.0 {
            ""
        } else {
            letters[usize::from(degrees > 0.0)]
        }
    )
}

/// The parts of a line that lie in the image.
fn project(navigation: &Navigation, size: [f64; 2], places: impl Iterator<Item = LatLon>) -> Vec<Line> {
    let pixel = |place: LatLon| {
        let pixel = navigation
            .pixel(place)
            .filter(|pixel| (0..2).all(|axis| (-0.5..size[axis] - 0.5).contains(&pixel[axis])))?;
        // Far outside its domain, a projection can fold places back into the image.
        navigation
            .locate(pixel)
            .filter(|back| (back.lat - place.lat).abs() < 0.1)
            .map(|_| pixel)
    };
    let pixels: Vec<Option<[f64; 2]>> = places.map(pixel).collect();
    let is_joined = |a: &Option<[f64; 2]>, b: &Option<[f64; 2]>| {
        a.zip(*b).is_some_and(|(a, b)| (a[0] - b[0]).abs() < size[0] / 2.0)
    };
    pixels
        .chunk_by(is_joined)
        .filter(|run| run.len() > 1)
        .map(|run| run.iter().flatten().copied().collect())
        .collect()
}

/// Returns the line's points on the screen.
fn draw_line(canvas: &mut dyn super::Strokes, view: &View, line: &Line, width: f32, colour: Rgba) -> Vec<Point> {
    let mut points: Vec<Point> = line.iter().map(|&pixel| view.screen_from_image(pixel)).collect();
    points.dedup_by(|next, last| (next[0] - last[0]).abs() + (next[1] - last[1]).abs() < 1.5);
    let may_show = |a: &Point, b: &Point| view.shows(*a, (a[0] - b[0]).abs() + (a[1] - b[1]).abs());
    points
        .chunk_by(may_show)
        .filter(|run| run.len() > 1)
        .for_each(|run| canvas.line(run, width, colour));
    points
}
