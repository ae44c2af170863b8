//! From CF coordinates and a grid mapping to a navigation.

use super::coordinate::{Coordinate, is_a_position};
use super::dataset::{Attributes, Dataset};
use super::layers::Layer;
use super::map_positions;
use super::positions::Positions;
use crate::formats::images::sidecars::six;
use crate::geo::{Affine, Crs, Navigation, Plane};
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

/// Returns any positions of the pixels that are still to be heeded, since the navigation is absent or a guess.
pub fn describe(dataset: &Dataset, layer: &Layer, image: &NcVariable, metadata: &mut Metadata) -> Option<Positions> {
    // The long form is "crs: x y".
    let named = image
        .text("grid_mapping")
        .and_then(|text| text.split([':', ' ']).next().map(String::from));
    let variable = |name: &str| dataset.variable(&dataset.resolve(&layer.path, name)?);
    // xarray drops the attribute in many operations, and keeps the variable among the coordinates.
    let coordinates = image.text("coordinates").unwrap_or_default();
    let mut unnamed = coordinates
        .split_whitespace()
        .chain(["spatial_ref", "crs"])
        .filter_map(variable);
    let is_mapping = |other: &&NcVariable| other.text("grid_mapping_name").or(other.text("crs_wkt")).is_some();
    let mapping = named.as_deref().map_or_else(|| unnamed.find(is_mapping), variable);

    let [rows, columns] = layer
        .sides
        .map(|side| Coordinate::of(dataset, &layer.path, image, side));
    let mut axes = columns.zip(rows).map(|(columns, rows)| match columns.is_y_to(&rows) {
        true => ([rows, columns], true),
        false => ([columns, rows], false),
    });
    axes.iter_mut().for_each(|(axes, _)| Coordinate::share_units(axes));
    // Py-ART names its own nowhere.
    let has_map_axes = axes
        .as_ref()
        .is_some_and(|(axes, _)| axes.iter().all(Coordinate::is_of_projection));
    let mapping = mapping.or_else(
        || match Vec::from_iter(dataset.root.variables.iter().filter(is_mapping))[..] {
            [only] if has_map_axes && named.is_none() => Some(only),
            _ => None,
        },
    );
    let lacks_axes = axes
        .as_ref()
        .is_none_or(|(axes, _)| axes.iter().all(Coordinate::counts_pixels));
    let grid = Grid {
        dataset,
        layer,
        image,
        mapping,
        name: mapping.map(|found| found.name.clone()).or(named),
        in_metres: lacks_axes
            .then(|| map_positions::in_metres(dataset, layer, image))
            .flatten(),
        axes,
    };
    let plane = grid.plane().or_else(|| grid.plane_by_names());
    let mut positions = Positions::find(dataset, layer, image);
    let navigation = grid.navigation(coordinates.contains("lat") && positions.is_none());
    let is_placed = matches!(navigation, Ok(Some(_)));
    let is_oriented = is_placed || plane.is_some() || positions.is_some();
    if !is_oriented {
        (metadata.warnings).extend(grid.doubt_about_north().or_else(|| grid.doubt_about_unused()));
    }
    if !is_placed && positions.is_none() && grid.in_metres.is_some_and(|grid| grid.upright_sides().is_none()) {
        let slant = "its rows run at a slant to its x and y, so any u, v and direction are those of the image";
        metadata.warnings.push(slant.into());
    }
    if !is_placed {
        // Metres on an unknown map are not metres on the ground.
        let plane = plane.unwrap_or_default();
        metadata.plane = Plane {
            sides_m: plane.sides_m.filter(|_| navigation.is_ok()),
            ..plane
        };
    }
    match (&mut positions, navigation) {
        (Some(positions), Err(why)) => positions.projection_fault = Some(why),
        (_, navigation) => metadata.navigate(navigation, &grid.source()),
    }
    let has_only_axes = mapping.is_none() && metadata.navigation.as_ref().is_some_and(|own| own.crs.is_angular());
    positions.filter(|_| !is_placed || has_only_axes || grid.lacks_figure())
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

impl Grid<'_> {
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

    /// An axis with no units that does not count by ones may be a map's, or may count the rows of a finer image.
    fn doubt_about_north(&self) -> Option<String> {
        let ([x, y], is_transposed) = self.axes.as_ref().filter(|([x, y], _)| y.is_y_to(x))?;
        let [across, down] = [x.axis(None, "").ok()?, y.axis(None, "").ok()?].map(|axis| axis.first_step());
        let (name, sign) = match is_transposed {
            true => (y.name(), "runs along its rows"),
            false if down > 0.0 && down != 1.0 => (y.name(), "rises from its first row"),
            false if across < 0.0 => (x.name(), "falls from its first column"),
            false => return None,
        };
        Some(format!(
            "its axis {name} {sign} but has no units of length or latitude, so the first row is taken for the north and the first column for the west; if they are not, give both axes units, such as m"
        ))
    }

    /// Positions that are as long as a side of the image, but are neither its axes nor its pixels' latitudes.
    fn doubt_about_unused(&self) -> Option<String> {
        let sides = self.layer.sides.map(|side| self.image.shape()[side]);
        let fits = |other: &&NcVariable| is_a_position(other) && other.shape().iter().any(|size| sides.contains(size));
        let paths = self.dataset.beside(&self.layer.path);
        let name = (paths.iter()).find(|path| self.dataset.variable(path).filter(fits).is_some())?;
        Some(format!(
            "its {name} is not one of two axes of the image, so the first row is taken for the north and the first column for the west; if they are not, give each side a coordinate"
        ))
    }

    /// WRF's dimensions have no coordinates, but their names say which way they run.
    fn plane_by_names(&self) -> Option<Plane> {
        let step = |side: usize| match self.image.dimensions[side].name.trim_end_matches("_stag") {
            "west_east" => Some([1.0, 0.0]),
            "south_north" => Some([0.0, 1.0]),
            _ => None,
        };
        let [down, across] = self.layer.sides.map(step);
        let (origin, steps) = ([0.0; 2], [across?, down?]);
        (across != down && self.axes.is_none()).then(|| Plane::on(Affine { origin, steps }))
    }

    /// Axes that only count pixels say nothing of which way is north.
    fn plane(&self) -> Option<Plane> {
        if let Some(grid) = self.in_metres {
            return Some(Plane {
                sides_m: grid.upright_sides(),
                ..Plane::on(grid)
            });
        }
        let ([x, y], transpose) = self
            .axes
            .as_ref()
            .filter(|([x, y], _)| x.is_declared() && y.is_declared())?;
        let [across, up] = [x.axis(None, "").ok()?, y.axis(None, "").ok()?];
        let sides_m = || Some([across.step()?.abs() * x.metres()?, up.step()?.abs() * y.metres()?]);
        let [to_x, to_y] = [x, y].map(|axis| axis.metres().unwrap_or(1.0));
        let mut steps = [[to_x * across.first_step(), 0.0], [0.0, to_y * up.first_step()]];
        steps.rotate_left(usize::from(*transpose));
        let origin = [to_x * across.first(), to_y * up.first()];
        Some(Plane {
            sides_m: sides_m(),
            ..Plane::on(Affine { origin, steps })
        })
    }
}
