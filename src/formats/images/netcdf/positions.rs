//! What can be told from a position for each pixel: which way is north, whether the projection is the file's own, or
//! how a turned grid lies on its map.

use super::coordinate::{is_latitude, is_longitude};
use super::dataset::{Attributes, Dataset};
use super::layers::Layer;
use super::packing::readings;
use crate::geo::{Affine, LatLon, Navigation, Orientation, travel};
use crate::image::frame::Metadata;
use netcdf_reader::NcVariable;

/// Rows that are farther than this from east or from north, in degrees, would make the directions wrong.
const MOST_SLANT: f64 = 5.0;
/// Places may be off by this share of a pixel, since some files give those of its corner, or by so many metres.
const MOST_OFF_PX: f64 = 0.75;
const MOST_OFF_M: f64 = 100.0;

/// A variable that has a value for each pixel.
struct Source {
    path: String,
    /// Of the image's two sides, whichever order it has them in. Along any other dimension the first is taken.
    indices: Vec<Option<u64>>,
    is_turned: bool,
}

/// The variables that hold each pixel's latitude and longitude.
pub struct Positions([Source; 2]);

impl Source {
    /// The image need not name it among its coordinates, though one that it names comes first.
    fn find(
        dataset: &Dataset,
        layer: &Layer,
        image: &NcVariable,
        is_wanted: impl Fn(&NcVariable) -> bool,
    ) -> Option<Self> {
        let sides = layer.sides.map(|side| &image.dimensions[side].name);
        let source = |name: &str| {
            let path = dataset.resolve(&layer.path, name)?;
            let dimensions = &dataset.variable(&path).filter(|&found| is_wanted(found))?.dimensions;
            let [rows, columns] = sides.map(|side| dimensions.iter().position(|own| own.name == *side));
            let (rows, columns) = rows.zip(columns).filter(|(rows, columns)| rows != columns)?;
            let index = |nth: usize| (nth != rows && nth != columns).then_some(0);
            Some(Self {
                path,
                indices: (0..dimensions.len()).map(index).collect(),
                is_turned: columns < rows,
            })
        };
        let named = image.text("coordinates").unwrap_or_default();
        let others = dataset.root.variables.iter().map(|other| other.name.as_str());
        named.split_whitespace().chain(others).find_map(source)
    }

    /// At some columns and rows.
    fn read(&self, dataset: &Dataset, pixels: &[[usize; 2]]) -> Option<Vec<f64>> {
        let (packing, _) = readings(dataset.variable(&self.path)?);
        let (width, _, values) = (dataset.image(&self.path, &self.indices, |stored| packing.unpack(stored))).ok()?;
        let value = |&[x, y]: &[usize; 2]| values.get(if self.is_turned { x * width + y } else { y * width + x });
        pixels.iter().map(|pixel| Some(f64::from(*value(pixel)?))).collect()
    }
}

impl Positions {
    pub fn find(dataset: &Dataset, layer: &Layer, image: &NcVariable) -> Option<Self> {
        let named = image.text("coordinates").unwrap_or_default();
        // Such as `XLAT_M`, which may have no units.
        let is_listed_as = |other: &NcVariable, part: &str| {
            other.name.to_lowercase().contains(part) && named.split_whitespace().any(|name| name == other.name)
        };
        Some(Self([
            Source::find(dataset, layer, image, |other| {
                is_latitude(other) || is_listed_as(other, "lat")
            })?,
            Source::find(dataset, layer, image, |other| {
                is_longitude(other) || is_listed_as(other, "lon")
            })?,
        ]))
    }

    fn at(&self, dataset: &Dataset, pixels: &[[usize; 2]]) -> Option<Vec<LatLon>> {
        let places = std::iter::zip(self.0[0].read(dataset, pixels)?, self.0[1].read(dataset, pixels)?);
        Some(places.map(|(lat, lon)| LatLon { lat, lon }).collect())
    }

    /// They check an image's navigation, or stand in for it as far as they can.
    pub fn heed(&self, dataset: &Dataset, size: [usize; 2], metadata: &mut Metadata) {
        match &metadata.navigation {
            Some(navigation) => metadata.warnings.extend(self.doubt_about(dataset, navigation, size)),
            None => self.orient(dataset, size, metadata),
        }
    }

    /// If the image has axes, they say which way is up.
    fn orient(&self, dataset: &Dataset, size: [usize; 2], metadata: &mut Metadata) {
        let Some(places @ [left, right, above, below]) = self.about_middle(dataset, size) else {
            return;
        };
        let on_ground = Affine {
            origin: [0.0; 2],
            steps: [travel(left, right), travel(above, below)],
        };
        if metadata.plane.grid.is_none() {
            metadata.plane.orientation = on_ground.orientation();
        }
        metadata.plane.places = Some(places);
        let slant = slant_of(&on_ground, metadata.plane.orientation);
        metadata.warnings.extend((slant > MOST_SLANT).then(|| {
            format!("its rows are turned {slant:.0}° from east or north, so any u, v and direction are those of the image, and not of the compass")
        }));
    }

    /// `None` unless all four are known.
    fn about_middle(&self, dataset: &Dataset, size: [usize; 2]) -> Option<[LatLon; 4]> {
        let [x, y] = size.map(|side| side / 2);
        let pixels = [[x.checked_sub(1)?, y], [x + 1, y], [x, y.checked_sub(1)?], [x, y + 1]];
        let places: [LatLon; 4] = self.at(dataset, &pixels)?.try_into().ok()?;
        (places.iter().all(|place| (place.lat + place.lon).is_finite())).then_some(places)
    }

    /// For a navigation that rests on a guess at the Earth's size.
    fn doubt_about(&self, dataset: &Dataset, navigation: &Navigation, size: [usize; 2]) -> Option<String> {
        let pixels = Vec::from_iter(Navigation::probes(size).map(|pixel| pixel.map(|at| at as usize)));
        let metres_off = |(pixel, own): (&[usize; 2], LatLon)| {
            let pixel = pixel.map(|at| at as f64);
            let [east, north] = travel(navigation.locate(pixel)?, own);
            let most = MOST_OFF_M.max(MOST_OFF_PX * navigation.pixel_sides_m(pixel)?.0);
            Some(east.hypot(north)).filter(|&metres| metres > most)
        };
        let distances = pixels.iter().zip(self.at(dataset, &pixels)?).filter_map(metres_off);
        let (kilometres, [lat, lon]) = (distances.reduce(f64::max)? / 1e3, &self.0);
        Some(format!(
            "its grid mapping has no earth_radius or semi_major_axis, so WGS 84 is taken, by which places lie up to {kilometres:.1} km from its own {} and {}",
            lat.path, lon.path
        ))
    }
}

/// How far from north the top of the image lies when it has been turned so, in degrees.
fn slant_of(on_ground: &Affine, orientation: Orientation) -> f64 {
    let [east, north] = on_ground.apply(orientation.undo([0.0, -1.0]));
    east.atan2(north).abs().to_degrees()
}

/// From the `xc` and `yc` that rioxarray writes. They are read as distances from a point `near`, which keeps their digits.
pub fn on_map(dataset: &Dataset, layer: &Layer, image: &NcVariable, near: [f64; 2]) -> Option<Affine> {
    let columns = &image.dimensions[layer.sides[1]].name;
    let first_and_steps = |name: &str, near: f64| {
        let path = dataset.resolve(&layer.path, name)?;
        let is_turned = dataset.variable(&path)?.dimensions.first()?.name == *columns;
        let (width, height, values) = dataset.image(&path, &[None, None], |stored| stored - near).ok()?;
        let step =
            |count: usize, stride: usize| f64::from(values[(count - 1) * stride] - values[0]) / (count - 1) as f64;
        let first = near + f64::from(*values.first()?);
        let (along, down) = (step(width, 1), step(height, width));
        Some(if is_turned {
            [first, down, along]
        } else {
            [first, along, down]
        })
    };
    let (x, y) = (first_and_steps("xc", near[0])?, first_and_steps("yc", near[1])?);
    let [origin, across, down] = [0, 1, 2].map(|part| [x[part], y[part]]);
    let steps = [across, down];
    Some(Affine { origin, steps })
}
