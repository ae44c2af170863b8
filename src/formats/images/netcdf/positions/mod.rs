//! A latitude and a longitude for each pixel. They place an image that has no projection, and check one that has.

mod north;
mod offset;

use super::coordinate::{
    degrees_in, doubt_about_radians, is_latitude, is_longitude, is_named_by, lacks_units, may_be_radians,
};
use super::dataset::Dataset;
use super::layers::Layer;
use super::per_pixel::{PerPixel, Values};
use crate::formats::images::Fault;
use crate::geo::{LatLon, Mesh, Navigation};
use crate::image::frame::Metadata;
use netcdf_reader::NcVariable;
use offset::{Offset, offset_of};
use std::sync::OnceLock;

/// A projection that is stated in full may be on another datum than the places, which moves them by less than this.
const MOST_BY_DATUM_M: f64 = 1000.0;
/// Past so many pixels a projection is wrong, unless it is by no more than a guess at the Earth's size can give.
const WRONG_PX: f64 = 5.0;
const MOST_BY_FIGURE_M: f64 = 50e3;
const CHECKED_IN_A_ROW: usize = 9;
/// Longitudes that go on past a turn of the globe are still under this, and fill values such as -999 are not.
const MOST_LONGITUDE: f64 = 720.0;

pub struct Positions {
    /// The latitudes and the longitudes, each with the degrees north or east in its unit.
    sources: [(PerPixel, f64); 2],
    lack_units: bool,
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
            lack_units: (sources.iter()).all(|(source, _)| dataset.variable(&source.path).is_some_and(lacks_units)),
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
            (None, _) => {
                let places = places()?;
                (heeded.warnings).extend(
                    self.may_be_radians(&places, size)
                        .then(|| doubt_about_radians(&self.names())),
                );
                self.place(&places, size, &mut heeded);
            }
            (Some(_), _) if self.lack_units && self.may_be_radians(&places()?, size) => {}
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

    fn may_be_radians(&self, places: &Places, size: [usize; 2]) -> bool {
        let mut known = Navigation::probes(size)
            .filter_map(|probe| places.at(probe.map(|at| at as usize)))
            .peekable();
        self.lack_units && known.peek().is_some() && known.all(|place| may_be_radians([place.lat, place.lon]))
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
                north::orient(places, size, metadata);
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
