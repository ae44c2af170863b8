//! A latitude and a longitude for each pixel. They place an image that has no projection, and check one that has.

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
/// A projection that is stated in full may be on another datum than the places, which moves them by less than this.
const MOST_BY_DATUM_M: f64 = 1000.0;
/// Past so many pixels a projection is wrong, unless it is by no more than a guess at the Earth's size can give.
const WRONG_PX: f64 = 5.0;
const MOST_BY_FIGURE_M: f64 = 50e3;
const CHECKED_IN_A_ROW: usize = 9;
/// Longitudes that go on past a turn of the globe are still under this, and fill values such as -999 are not.
const MOST_LONGITUDE: f64 = 720.0;
/// North is judged between pixels this far to each side of the middle, since places may be rounded to more than one.
const REACH_PX: usize = 8;

pub struct Positions {
    /// The latitudes and the longitudes, each with the degrees north or east in its unit.
    sources: [(PerPixel, f64); 2],
    /// Why the file's projection does not serve, if it has one.
    pub projection_fault: Option<String>,
    pub projection_is: Stated,
    /// What they make of every image of the sequence. `None` if each has its own, as a nest that follows a storm does.
    heeded: Option<OnceLock<Metadata>>,
}

/// How much of its navigation a file has left to a guess.
#[derive(Clone, Copy, PartialEq)]
pub enum Stated {
    InFull,
    WithoutFigure,
    /// Axes in degrees may be those of a rotated pole, or only of a grid's middle row and column.
    Barely,
}

/// How far a navigation strays from the file's own places.
#[derive(Clone, Copy)]
struct Offset {
    metres: f64,
    pixels: f64,
}

fn on_earth(lat: f64, lon: f64) -> Option<LatLon> {
    (lat.abs() <= 90.0 && lon.abs() < MOST_LONGITUDE).then_some(LatLon { lat, lon })
}

struct Places([Values; 2]);

impl Places {
    fn at(&self, pixel: [usize; 2]) -> Option<LatLon> {
        let [lat, lon] = self.0.each_ref().map(|values| values.at(pixel));
        on_earth(lat, lon)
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
            projection_is: Stated::Barely,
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
        let mut heeded = metadata.clone();
        let read = |(source, degrees): &(PerPixel, f64)| source.read(dataset, indices, |value| value * degrees);
        let places = || Ok::<_, Fault>(Places([read(&self.sources[0])?, read(&self.sources[1])?]));
        match (metadata.navigation.as_deref(), self.projection_is) {
            (None, _) => self.place(&places()?, size, &mut heeded),
            (Some(navigation), Stated::InFull) => {
                // One row is enough to tell, and all of them take longer to read than the image.
                let offset = offset_of(navigation, self.along_a_row(dataset, indices, size));
                if let Some(offset) = offset.filter(|offset| offset.metres > MOST_BY_DATUM_M) {
                    self.overrule(offset, &places()?, size, &mut heeded);
                }
            }
            (Some(navigation), stated) => {
                let places = places()?;
                let probes = Navigation::probes(size).map(|probe| probe.map(|at| at as usize));
                match offset_of(navigation, probes.filter_map(|pixel| Some((pixel, places.at(pixel)?)))) {
                    None => {}
                    Some(_) if stated == Stated::Barely => self.place(&places, size, &mut heeded),
                    Some(offset) if offset.metres > MOST_BY_FIGURE_M => {
                        self.overrule(offset, &places, size, &mut heeded)
                    }
                    Some(offset) => heeded.warnings.push(self.doubt_about_figure(offset.metres)),
                }
            }
        }
        // Reading runs on the pool's threads, so waiting for another frame to finish it could deadlock.
        if let Some(kept) = &self.heeded {
            kept.get_or_init(|| heeded.clone());
        }
        Ok(heeded)
    }

    /// Some pixels with their places, off the middle row, which an axis that is reversed would leave where it is.
    fn along_a_row(&self, dataset: &Dataset, indices: &[Option<u64>], size: [usize; 2]) -> Vec<([usize; 2], LatLon)> {
        let ([(lat, to_north), (lon, to_east)], y) = (&self.sources, size[1] / 4);
        // A projection that is whole does not need them, so a file is not refused for their sake.
        let [lats, lons] = [lat, lon].map(|source| source.row(dataset, indices, y).unwrap_or_default());
        let placed = |x: usize| Some(([x, y], on_earth(lats.get(x)? * to_north, lons.get(x)? * to_east)?));
        (0..size[0])
            .step_by(size[0].div_ceil(CHECKED_IN_A_ROW))
            .filter_map(placed)
            // Zeros stand where some files have no place.
            .filter(|(_, place)| [place.lat, place.lon] != [0.0; 2])
            .collect()
    }

    /// Places are cut and turned with their pixels, and a projection is not. So they are the likelier to be right.
    fn overrule(&self, offset: Offset, places: &Places, size: [usize; 2], metadata: &mut Metadata) {
        let (names, is_wrong) = (self.names(), offset.pixels > WRONG_PX);
        let mesh = is_wrong
            .then(|| Mesh::new(size, |pixel| places.at(pixel)).ok())
            .flatten();
        let strays = match offset.metres / 1e3 {
            f64::INFINITY => format!("off the Earth, against its own {names}"),
            kilometres => format!("{kilometres:.1} km from its own {names}"),
        };
        let used = if mesh.is_some() {
            "those are"
        } else {
            "the projection is"
        };
        (metadata.warnings).push(format!(
            "its projection and axes put pixels {strays}; {used} used. Check {}",
            metadata.placed_by
        ));
        if let Some(mesh) = mesh {
            metadata.navigate(Navigation::on_mesh(mesh).map(Some), &format!("the units of {names}"));
        }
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

/// The greatest, of some pixels with their own places. `None` if they agree, and infinite if it has none of them on the Earth.
fn offset_of(navigation: &Navigation, probes: impl IntoIterator<Item = ([usize; 2], LatLon)>) -> Option<Offset> {
    let at = |(pixel, own): ([usize; 2], LatLon)| {
        let pixel = pixel.map(|at| at as f64);
        let metres = metres_between(navigation.locate(pixel)?, own);
        // Near the rim of a disk, a pixel is far longer one way.
        let [across, down] = [[1.0, 0.0], [0.0, 1.0]].map(|step| navigation.travel(pixel, step));
        let side_m = f64::max(across?[0].hypot(across?[1]), down?[0].hypot(down?[1]));
        let pixels = metres / side_m;
        Some(Offset { metres, pixels })
    };
    let offsets = Vec::from_iter(probes.into_iter().map(at));
    if offsets.len() > 1 && offsets.iter().all(Option::is_none) {
        let (metres, pixels) = (f64::INFINITY, f64::INFINITY);
        return Some(Offset { metres, pixels });
    }
    let is_off = |offset: &Offset| offset.metres > MOST_OFF_M && offset.pixels > MOST_OFF_PX;
    (offsets.into_iter().flatten().filter(is_off)).max_by(|a, b| a.pixels.total_cmp(&b.pixels))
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
