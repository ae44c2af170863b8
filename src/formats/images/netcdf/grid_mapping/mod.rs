//! From CF coordinates and a grid mapping to a navigation.

mod plane;

use super::coordinate::Coordinate;
use super::dataset::{Attributes, Dataset};
use super::layers::Layer;
use super::map_positions;
use super::positions::{Positions, Stated};
use crate::formats::images::sidecars::six;
use crate::geo::{Affine, Crs, Navigation};
use crate::image::frame::Metadata;
use netcdf_reader::NcVariable;

/// Attributes that spell a projection out whole. They come before CF's parameters, which cannot say everything.
const WELL_KNOWN_TEXTS: [&str; 3] = ["crs_wkt", "spatial_ref", "esri_pe_string"];
/// Those that are fallen back on.
const OTHER_TEXTS: [&str; 12] = [
    "proj4",
    "proj4text",
    "proj4_params",
    "proj4string",
    "proj4_string",
    "proj_params",
    "gdal_projection",
    "epsg_code",
    "epsg",
    "EPSG_code",
    "EPSG",
    "crs",
];

/// Returns any positions of the pixels, which are still to be heeded.
pub fn describe(dataset: &Dataset, layer: &Layer, image: &NcVariable, metadata: &mut Metadata) -> Option<Positions> {
    let (grid, mut positions) = (Grid::of(dataset, layer, image), Positions::find(dataset, layer, image));
    let names_latitudes = image.text("coordinates").is_some_and(|names| names.contains("lat"));
    let navigation = grid.navigation(names_latitudes && positions.is_none());
    metadata
        .warnings
        .extend(grid.doubt_about_axes().filter(|_| positions.is_none()));
    (metadata.warnings).extend(
        grid.axes
            .as_ref()
            .and_then(|(axes, _)| Coordinate::doubt_about_units(axes)),
    );
    let stated = match &navigation {
        Ok(Some(found)) if found.crs.is_angular() && (grid.mapping.is_none() || grid.lacks_figure()) => Stated::Barely,
        Ok(Some(_)) if grid.lacks_figure() => Stated::WithoutFigure,
        Ok(Some(_)) => Stated::InFull,
        unplaced => {
            let plane = grid.plane();
            if positions.is_none() {
                metadata.warnings.extend(grid.doubt_about(plane.as_ref()));
            }
            metadata.plane = plane.unwrap_or_default();
            metadata.plane.bare_grid = grid.grid_of_axes([1.0; 2]);
            // Metres on an unknown map are not metres on the ground.
            if unplaced.is_err() {
                metadata.plane.sides_m = None;
            }
            Stated::Barely
        }
    };
    positions
        .iter_mut()
        .for_each(|positions| positions.projection_is = stated);
    match (&mut positions, navigation) {
        (Some(positions), Err(why)) => positions.projection_fault = Some(why),
        (_, navigation) => metadata.navigate(navigation, &grid.source()),
    }
    positions
}

/// xarray drops the attribute in many operations, and keeps the variable among the coordinates. Py-ART names its own nowhere.
fn unnamed_mapping<'a>(
    dataset: &'a Dataset,
    layer: &Layer,
    image: &NcVariable,
    has_map_axes: bool,
) -> Option<&'a NcVariable> {
    let is_mapping = |other: &&NcVariable| other.text("grid_mapping_name").or(other.text("crs_wkt")).is_some();
    let coordinates = image.text("coordinates").unwrap_or_default();
    let names = coordinates.split_whitespace().chain(["spatial_ref", "crs"]);
    let mut listed = names.filter_map(|name| dataset.variable(&dataset.resolve(&layer.path, name)?));
    listed.find(is_mapping).or_else(
        || match Vec::from_iter(dataset.root.variables.iter().filter(is_mapping))[..] {
            [only] if has_map_axes => Some(only),
            _ => None,
        },
    )
}

struct Grid<'a> {
    dataset: &'a Dataset,
    layer: &'a Layer,
    image: &'a NcVariable,
    mapping: Option<&'a NcVariable>,
    name: Option<String>,
    /// The map's x and y, and whether x runs down the rows.
    axes: Option<([Coordinate<'a>; 2], bool)>,
    /// From a column and a row to the map, if it has an x and a y for each pixel in place of axes.
    in_metres: Option<Affine>,
}

impl<'a> Grid<'a> {
    fn of(dataset: &'a Dataset, layer: &'a Layer, image: &'a NcVariable) -> Self {
        let [rows, columns] = (layer.sides).map(|side| Coordinate::of(dataset, &layer.path, image, side));
        let mut axes = columns.zip(rows).map(|(columns, rows)| match columns.is_y_to(&rows) {
            true => ([rows, columns], true),
            false => ([columns, rows], false),
        });
        axes.iter_mut().for_each(|(axes, _)| Coordinate::share_units(axes));
        let both = |holds: fn(&Coordinate<'a>) -> bool| axes.as_ref().map(|(axes, _)| axes.iter().all(holds));
        let lacks_axes = both(Coordinate::counts_pixels) != Some(false);

        // The long form is "crs: x y".
        let named = (image.text("grid_mapping")).and_then(|text| text.split([':', ' ']).next().map(String::from));
        let mapping = match &named {
            Some(name) => dataset
                .resolve(&layer.path, name)
                .and_then(|path| dataset.variable(&path)),
            None => unnamed_mapping(dataset, layer, image, both(Coordinate::is_of_projection) == Some(true)),
        };
        Self {
            dataset,
            layer,
            image,
            mapping,
            name: mapping.map(|found| found.name.clone()).or(named),
            in_metres: lacks_axes
                .then(|| map_positions::in_metres(dataset, layer, image))
                .flatten(),
            axes,
        }
    }

    fn source(&self) -> String {
        let axes = self
            .axes
            .as_ref()
            .map(|([x, y], _)| format!("the units of {} and {}", x.name(), y.name()));
        let mapping = self
            .name
            .as_ref()
            .map(|name| format!("the false_easting, false_northing and radii of {name}"));
        axes.into_iter().chain(mapping).collect::<Vec<_>>().join(", and ")
    }

    /// Whether its mapping leaves the Earth's size unsaid.
    fn lacks_figure(&self) -> bool {
        self.mapping.is_some_and(|mapping| {
            WELL_KNOWN_TEXTS.iter().all(|name| mapping.text(name).is_none())
                && ["semi_major_axis", "earth_radius"]
                    .iter()
                    .all(|name| mapping.number(name).is_none())
        })
    }

    fn crs(&self) -> Result<Option<Crs>, String> {
        let of_mapping = |name: &str| {
            self.mapping?
                .text(name)
                .or_else(|| Some(self.mapping?.number(name)?.to_string()))
        };
        let anywhere = |name: &str| {
            of_mapping(name)
                .or(self.image.text(name))
                .or(self.dataset.root.text(name))
        };
        let by_parameters = self
            .mapping
            .zip(of_mapping("grid_mapping_name"))
            .map(|(mapping, name)| {
                let metres = self.axes.as_ref().and_then(|([x, _], _)| x.metres()).unwrap_or(1.0);
                Crs::from_cf(&name, |name| mapping.numbers(name), |name| mapping.text(name), metres)
            });
        let texts = |names: &'static [&str]| {
            names
                .iter()
                .filter_map(|name| anywhere(name))
                .map(|text| Crs::parse(&text))
        };
        // pysteps keeps a PROJ string there, and others a description.
        let mut others = Vec::from_iter(texts(&OTHER_TEXTS).chain(texts(&["projection"]).filter(Result::is_ok)));
        if let Some(crs) = by_parameters {
            others.insert(if self.lacks_figure() { others.len() } else { 0 }, crs);
        }
        let mut candidates = Vec::from_iter(texts(&WELL_KNOWN_TEXTS).chain(others));
        if let Some(([_, y], _)) = &self.axes
            && y.is_rotated_latitude()
            && y.metres().is_none()
            && candidates.is_empty()
        {
            return Err(format!(
                "its axis {} is of a rotated pole, and no grid mapping says where that is",
                y.name()
            ));
        }
        // Latitudes need no projection, and one that is named beside them is that of the grid they came from.
        if self
            .axes
            .as_ref()
            .is_some_and(|([x, y], _)| y.is_latitude() && x.metres().is_none())
        {
            candidates.retain(|crs| crs.as_ref().is_ok_and(Crs::is_angular));
            candidates.push(Ok(Crs::degrees()));
        }
        match (candidates.iter().position(Result::is_ok), &self.name) {
            (None, Some(name)) if candidates.is_empty() => Err(format!("its grid mapping {name} names no projection")),
            (usable, _) => candidates.into_iter().nth(usable.unwrap_or(0)).transpose(),
        }
    }

    /// GDAL's, where no axes can say as much. It is not kept up when an image is cut or turned.
    fn transform(&self) -> Option<Affine> {
        let stated = Affine::from_gdal(six(&self.mapping?.text("GeoTransform")?)?);
        if stated.steps[0][1] != 0.0 || stated.steps[1][0] != 0.0 {
            return Some(
                map_positions::of_turned_grid(self.dataset, self.layer, self.image, stated.origin).unwrap_or(stated),
            );
        }
        let is_whole = |axis: &Coordinate| axis.counts_pixels() && axis.first_counted() == 0.0;
        let is_needed = |(axes, is_transposed): &([Coordinate; 2], bool)| axes.iter().all(is_whole) && !is_transposed;
        (self.axes.as_ref().is_none_or(is_needed) && !stated.counts_pixels()).then_some(stated)
    }

    fn navigation(&self, names_latitudes: bool) -> Result<Option<Navigation>, String> {
        let crs = self.crs()?;
        let on_map = (self.in_metres.zip(crs.as_ref().filter(|crs| !crs.is_angular())))
            .map(|(grid, crs)| grid.then(&Affine::scaling(1.0 / crs.unit)));
        match (crs, &self.axes, on_map.or_else(|| self.transform())) {
            (Some(crs), _, Some(grid)) => Navigation::on_grid(&crs, &grid).map(Some),
            (Some(_), Some((axes @ [x, y], _)), None) if axes.iter().any(Coordinate::counts_pixels) => Err(format!(
                "its axes {} and {} only count pixels, and have no units",
                x.name(),
                y.name()
            )),
            (Some(crs), Some(([x, y], is_transposed)), None) => {
                let name = self.name.as_deref().unwrap_or_default();
                Navigation::on_axes(
                    &crs,
                    [x.axis(Some(&crs), name)?, y.axis(Some(&crs), name)?],
                    *is_transposed,
                )
                .map(Some)
            }
            (Some(_), None, None) => Err("it has no axes along its rows and columns".into()),
            (None, ..) if names_latitudes => {
                Err("it has no projection, and no latitude and longitude in degrees for each pixel".into())
            }
            (None, ..) => Ok(None),
        }
    }
}
