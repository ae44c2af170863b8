//! A latitude and a longitude for each pixel. They place an image that has no projection, and check one that is a guess.

use super::coordinate::{degrees_in, is_latitude, is_longitude, is_named_by};
use super::dataset::Dataset;
use super::layers::Layer;
use super::per_pixel::{PerPixel, Values};
use crate::formats::images::Fault;
use crate::geo::{Affine, LatLon, Mesh, Navigation, Orientation, metres_between, travel};
use crate::image::frame::Metadata;
use netcdf_reader::NcVariable;
use std::sync::OnceLock;

/// Rows that are farther than this from east or from north, in degrees, would make the directions wrong.
const MOST_SLANT: f64 = 5.0;
/// Places may be off by this share of a pixel, since some files give those of its corner, or by so many metres.
const MOST_OFF_PX: f64 = 0.75;
const MOST_OFF_M: f64 = 100.0;
/// Longitudes that go on past a turn of the globe are still under this, and fill values such as -999 are not.
const MOST_LONGITUDE: f64 = 720.0;
/// North is judged between pixels this far to each side of the middle, since places may be rounded to more than one.
const REACH_PX: usize = 8;

pub struct Positions {
    /// The latitudes and the longitudes, each with the degrees north or east in its unit.
    sources: [(PerPixel, f64); 2],
    /// Why the file's projection does not serve, if it has one.
    pub projection_fault: Option<String>,
    /// What they make of every image of the sequence. `None` if each has its own, as a nest that follows a storm does.
    heeded: Option<OnceLock<Metadata>>,
}

struct Places([Values; 2]);

impl Places {
    fn at(&self, pixel: [usize; 2]) -> Option<LatLon> {
        let [lat, lon] = self.0.each_ref().map(|values| values.at(pixel));
        (lat.abs() <= 90.0 && lon.abs() < MOST_LONGITUDE).then_some(LatLon { lat, lon })
    }
}

impl Positions {
    pub fn find(dataset: &Dataset, layer: &Layer, image: &NcVariable) -> Option<Self> {
        // Such as `XLAT_M`, which may have no units.
        let is_listed_as =
            |other: &NcVariable, part: &str| other.name.to_lowercase().contains(part) && is_named_by(image, other);
        let source = |is_known: fn(&NcVariable) -> bool, part: &str| {
            let is_wanted =
                |other: &NcVariable| (is_known(other) || is_listed_as(other, part)) && degrees_in(other).is_some();
            let found = PerPixel::find(dataset, layer, image, is_wanted)?;
            let degrees = degrees_in(dataset.variable(&found.path)?)?;
            Some((found, degrees))
        };
        let sources = [source(is_latitude, "lat")?, source(is_longitude, "lon")?];
        let may_move = |time: usize| sources.iter().any(|(source, _)| source.lies_along(time));
        Some(Self {
            heeded: (!layer.sequence.is_some_and(may_move)).then(OnceLock::new),
            projection_fault: None,
            sources,
        })
    }

    fn names(&self) -> String {
        let [(lat, _), (lon, _)] = &self.sources;
        format!("{} and {}", lat.path, lon.path)
    }

    /// The file's `metadata`, with what they add for the image at some `indices`.
    pub fn heed(
        &self,
        dataset: &Dataset,
        indices: &[Option<u64>],
        size: [usize; 2],
        metadata: &Metadata,
    ) -> Result<Metadata, Fault> {
        if let Some(heeded) = self.heeded.as_ref().and_then(OnceLock::get) {
            return Ok(heeded.clone());
        }
        let read = |(source, degrees): &(PerPixel, f64)| source.read(dataset, indices, |value| value * degrees);
        let places = Places([read(&self.sources[0])?, read(&self.sources[1])?]);
        let mut heeded = metadata.clone();
        let on_map = |navigation: &Navigation| !navigation.crs.is_angular();
        match (metadata.navigation.as_deref()).map(|guess| (metres_off(&places, guess, size), on_map(guess))) {
            Some((None, _)) => {}
            Some((Some(metres), true)) => heeded.warnings.push(self.doubt_about_figure(metres)),
            // Axes in degrees may be those of a rotated pole, or only of a grid's middle row and column.
            Some((Some(_), false)) | None => self.place(&places, size, &mut heeded),
        }
        // Reading runs on the pool's threads, so waiting for another frame to finish it could deadlock.
        if let Some(kept) = &self.heeded {
            kept.get_or_init(|| heeded.clone());
        }
        Ok(heeded)
    }

    fn place(&self, places: &Places, size: [usize; 2], metadata: &mut Metadata) {
        metadata.navigation = None;
        let navigation = match Mesh::new(size, |pixel| places.at(pixel)) {
            Ok(mesh) => Navigation::on_mesh(mesh).map(Some),
            Err(why) => {
                orient(places, size, metadata);
                match (metadata.plane.sides_m, &self.projection_fault) {
                    // Axes in metres still give winds.
                    (Some(_), _) => Ok(None),
                    (None, Some(fault)) => Err(fault.clone()),
                    (None, None) => Err(format!("its {} {why}", self.names())),
                }
            }
        };
        metadata.navigate(navigation, &format!("the units of {}", self.names()));
    }

    fn doubt_about_figure(&self, metres_off: f64) -> String {
        let (kilometres, names) = (metres_off / 1e3, self.names());
        format!(
            "its grid mapping has no earth_radius or semi_major_axis, so WGS 84 is taken, by which places lie up to {kilometres:.1} km from its own {names}"
        )
    }
}

/// How far a navigation strays from the file's own places, at most. `None` if they agree.
fn metres_off(places: &Places, navigation: &Navigation, size: [usize; 2]) -> Option<f64> {
    let at = |probe: [f64; 2]| {
        let pixel = probe.map(f64::floor);
        let metres = metres_between(navigation.locate(pixel)?, places.at(pixel.map(|at| at as usize))?);
        (metres > MOST_OFF_M.max(MOST_OFF_PX * navigation.pixel_sides_m(pixel)?.0)).then_some(metres)
    };
    Navigation::probes(size).filter_map(at).reduce(f64::max)
}

/// Places that are too rough for winds still say which way is up, unless the image has axes that do.
fn orient(places: &Places, size: [usize; 2], metadata: &mut Metadata) {
    let Some(around @ [left, right, above, below]) = about_middle(places, size) else {
        return;
    };
    let on_ground = Affine {
        origin: [0.0; 2],
        steps: [travel(left, right), travel(above, below)],
    };
    if metadata.plane.grid.is_none() {
        metadata.plane.orientation = on_ground.orientation();
    }
    metadata.plane.places = Some((around, 2 * REACH_PX));
    let slant = slant_of(&on_ground, metadata.plane.orientation);
    metadata.warnings.extend((slant > MOST_SLANT).then(|| {
        format!("its rows are turned {slant:.0}° from east or north, so any u, v and direction are those of the image, and not of the compass")
    }));
}

/// `None` unless all four are known, and differ.
fn about_middle(places: &Places, size: [usize; 2]) -> Option<[LatLon; 4]> {
    let [x, y] = size
        .iter()
        .all(|&side| side > 2 * REACH_PX)
        .then(|| size.map(|side| side / 2))?;
    let pixels = [
        [x - REACH_PX, y],
        [x + REACH_PX, y],
        [x, y - REACH_PX],
        [x, y + REACH_PX],
    ];
    let [left, right, above, below] = pixels.map(|pixel| places.at(pixel));
    (left != right && above != below).then_some([left?, right?, above?, below?])
}

/// How far from north the top of the image lies when it has been turned so, in degrees.
fn slant_of(on_ground: &Affine, orientation: Orientation) -> f64 {
    let [east, north] = on_ground.apply(orientation.undo([0.0, -1.0]));
    east.atan2(north).abs().to_degrees()
}
