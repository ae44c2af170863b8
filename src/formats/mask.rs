//! Masks: a picture or an array of the frame's size, or GeoJSON polygons.

use super::images::{Sequence, looks_like_image};
use super::ours::head_of;
use crate::base::error::{Error, Result};
use crate::base::text::read_text;
use crate::geo::{LatLon, Navigation};
use crate::image::frame::Frame;
use crate::image::mask::{Mask, Ring};
use crate::image::reading::ReadOptions;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use std::path::Path;

/// A mask's grid may lie this far from the frame's, in pixels.
const MAX_GRID_SHIFT_PX: f64 = 0.5;
/// Of latitude, among which the edges of polygons are shared out.
const BANDS: usize = 2048;

type Polygon = Vec<Ring>;

pub fn read(path: &Path, like: &Frame) -> Result<Mask> {
    if looks_like_image(&head_of(path)) {
        return of_image(path, like);
    }
    let text = read_text(path)?;
    let file: Value = serde_json::from_str(&text).map_err(|cause| {
        Error::file(
            path,
            format!("a mask is a picture, an array or GeoJSON, and it is none ({cause})"),
        )
    })?;
    of_geojson(&file, like).map_err(|why| Error::file(path, why))
}

fn of_image(path: &Path, like: &Frame) -> Result<Mask> {
    let sequence = Sequence::list(&[path], &ReadOptions::default())?;
    if sequence.entries.len() != 1 {
        return Err(Error::file(
            path,
            format!("a mask is one image, and it holds {}", sequence.entries.len()),
        ));
    }
    let image = sequence.frame(0)?;

    let is_black_or_clear = image.raster.range() == Some((0.0, 0.0)) && image.raster.gaps().is_some();
    if is_black_or_clear && head_of(path).starts_with(b"\x89PNG") {
        return Err(Error::file(
            path,
            "it is only black and transparent, and either could be the mask; paint in another colour",
        ));
    }
    of_frame(&image, like, "the mask")
}

/// The pixels that are not zero. `what` names the image in a message.
pub fn of_frame(image: &Frame, like: &Frame, what: &str) -> Result<Mask> {
    check_is_on_grid(image, like, what)?;
    // A mask that was saved with zero as its fill value has missing pixels in place of zeros.
    let has_zeros = image.raster.values().contains(&0.0);
    let pixels = image
        .raster
        .values()
        .iter()
        .map(|&value| if value.is_nan() { has_zeros } else { value != 0.0 });
    Ok(Mask {
        size: like.size(),
        pixels: pixels.collect(),
    })
}

/// `what` names the image in the message.
pub fn check_is_on_grid(image: &Frame, like: &Frame, what: &str) -> Result<()> {
    let refusal = |why: String| Err(image.refusal(why));
    if image.size() != like.size() {
        let ([width, height], [wanted_width, wanted_height]) = (image.size(), like.size());
        return refusal(format!(
            "{what} is {width} x {height} px, but the frames are {wanted_width} x {wanted_height} px"
        ));
    }
    match image.metadata.distance_from(&like.metadata, like.size()) {
        Some(shift) if shift > MAX_GRID_SHIFT_PX => refusal(format!("{what} is on another grid than the frames")),
        _ => Ok(()),
    }
}

fn of_geojson(file: &Value, like: &Frame) -> Result<Mask, String> {
    let mut polygons = Vec::new();
    gather(file, &mut polygons)?;
    if polygons.is_empty() {
        return Err("it holds no polygon".into());
    }
    let mut points = polygons.iter().flatten().flatten();
    let not_in_degrees = points.find(|[lon, lat]| lon.abs() > 360.0 || lat.abs() > 90.0);
    match (&like.metadata.navigation, not_in_degrees) {
        (Some(navigation), None) => Ok(of_degrees(&polygons, navigation, like.size())),
        // Beside a projection it may be in the map's metres.
        (Some(navigation), Some([x, y])) if navigation.definition().is_some() => Err(format!(
            "the point {x}, {y} is not a longitude and a latitude in degrees"
        )),
        _ => {
            let mut mask = Mask::empty(like.size());
            polygons.iter().for_each(|polygon| mask.add_polygon(polygon));
            Ok(mask)
        }
    }
}

fn gather(object: &Value, polygons: &mut Vec<Polygon>) -> Result<(), String> {
    let members = |name: &str| object[name].as_array().into_iter().flatten();
    match object["type"].as_str() {
        Some("FeatureCollection") => members("features").try_for_each(|feature| gather(feature, polygons)),
        Some("GeometryCollection") => members("geometries").try_for_each(|geometry| gather(geometry, polygons)),
        Some("Feature") if object["geometry"].is_null() => Ok(()),
        Some("Feature") => gather(&object["geometry"], polygons),
        Some("Polygon") => polygon(&object["coordinates"]).map(|polygon| polygons.push(polygon)),
        Some("MultiPolygon") => {
            members("coordinates").try_for_each(|rings| polygon(rings).map(|one| polygons.push(one)))
        }
        Some(other) => Err(format!("a mask is made of polygons, and it holds a {other}")),
        None => Err("it is not GeoJSON: an object in it has no type".into()),
    }
}

fn polygon(coordinates: &Value) -> Result<Polygon, String> {
    let rings = Vec::<Vec<Vec<f64>>>::deserialize(coordinates).ok();
    let ring = |positions: Vec<Vec<f64>>| {
        positions
            .iter()
            .map(|position| position.first_chunk().copied())
            .collect()
    };
    let rings = rings.and_then(|rings| rings.into_iter().map(ring).collect());
    rings.ok_or("a polygon's coordinates are not rings of positions".into())
}

/// Each pixel is placed on the Earth, since a polygon's corners may lie beyond the horizon or the map.
fn of_degrees(polygons: &[Polygon], navigation: &Navigation, size: [usize; 2]) -> Mask {
    let bands = Bands::of(polygons);
    let is_inside = |index: usize| {
        let place = navigation.locate([(index % size[0]) as f64, (index / size[0]) as f64]);
        place.is_some_and(|place| bands.hold(place))
    };
    Mask {
        size,
        pixels: (0..size[0] * size[1]).into_par_iter().map(is_inside).collect(),
    }
}

/// The polygons' edges by band of latitude, so that a place is tested against few of them.
struct Bands {
    south: f64,
    per_degree: f64,
    /// Each with the number of its polygon, in that order.
    edges: Vec<Vec<(usize, [[f64; 2]; 2])>>,
}

impl Bands {
    fn of(polygons: &[Polygon]) -> Self {
        let latitudes = polygons.iter().flatten().flatten().map(|point| point[1]);
        let (south, north) = (latitudes.clone().fold(90.0, f64::min), latitudes.fold(-90.0, f64::max));
        let per_degree = (BANDS - 1) as f64 / (north - south).max(f64::EPSILON);
        let mut bands = Self {
            south,
            per_degree,
            edges: vec![Vec::new(); BANDS],
        };
        for (number, ring) in polygons
            .iter()
            .enumerate()
            .flat_map(|(number, rings)| rings.iter().map(move |ring| (number, ring)))
        {
            for (&from, &to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                let crossed = bands.band(from[1].min(to[1]))..=bands.band(from[1].max(to[1]));
                bands.edges[crossed]
                    .iter_mut()
                    .for_each(|band| band.push((number, [from, to])));
            }
        }
        bands
    }

    fn band(&self, latitude: f64) -> usize {
        (((latitude - self.south) * self.per_degree) as usize).min(BANDS - 1)
    }

    fn hold(&self, LatLon { lat, lon }: LatLon) -> bool {
        let is_in = |edges: &[(usize, [[f64; 2]; 2])], lon: f64| {
            let is_to_the_east = |(_, [from, to]): &&(usize, [[f64; 2]; 2])| {
                (from[1] <= lat) != (to[1] <= lat)
                    && lon < from[0] + (lat - from[1]) / (to[1] - from[1]) * (to[0] - from[0])
            };
            edges.iter().filter(is_to_the_east).count() % 2 == 1
        };
        let mut polygons = self.edges[self.band(lat)].chunk_by(|a, b| a.0 == b.0);
        polygons.any(|edges| [0.0, 360.0, -360.0].into_iter().any(|turn| is_in(edges, lon + turn)))
    }
}
