//! CF NetCDF, and plain HDF5, which is CF with nothing declared.

use super::dataset::{Attributes, Dataset, packing};
use super::{abi, grid_mapping, time};
use crate::formats::images::{Container, Fault, Image, ReadOptions};
use crate::image::frame::Metadata;
use jiff::Timestamp;
use netcdf_reader::NcVariable;

/// Anything narrower is a table of bounds or colours, unless the file has nothing else.
const MIN_SIDE: u64 = 5;
const MAX_IMAGES: u64 = 1 << 20;
const MAX_LAYERS: u64 = 1000;

/// One choice of image: a variable, at one index of each leading dimension that is not time.
struct Layer {
    name: String,
    path: String,
    leading: Vec<u64>,
    /// The leading dimension along which its images are a sequence.
    sequence: Option<usize>,
}

pub(super) fn open(dataset: Dataset, options: ReadOptions) -> Result<Container, Fault> {
    let (mut layers, offered) = layers(&dataset);
    let wanted = options
        .variable
        .as_deref()
        .map(|wanted| abi::variable_for(&offered, wanted));
    let names: Vec<String> = layers.iter().map(|layer| layer.name.clone()).collect();
    let name = Fault::choose(&names, wanted, None).ok().filter(|_| wanted.is_some());
    let name = name.map_or_else(
        || Fault::choose(&offered, wanted, abi::obvious_variable(&dataset, &offered)),
        Ok,
    )?;
    layers.retain(|layer| layer.name == name);
    let layer = layers.swap_remove(0);
    let variable = dataset
        .variable(&layer.path)
        .ok_or("its variables are damaged")?
        .clone();

    let count = layer.sequence.map_or(1, |dimension| variable.shape()[dimension]);
    if count > MAX_IMAGES {
        return Err(format!("it claims {count} images, past the limit of {MAX_IMAGES}").into());
    }
    if variable.dimensions[variable.ndim() - 2..]
        .iter()
        .any(|side| time_along(&dataset, &layer.path, &side.name).is_some())
    {
        return Err(format!(
            "time is not the first dimension of {}; save it as (time, y, x)",
            layer.path
        )
        .into());
    }
    let mut warnings = Vec::new();
    let times = times(&dataset, &layer, &variable)
        .map_err(|why| warnings.push(why))
        .ok()
        .flatten()
        .filter(|times| times.len() as u64 == count);
    let mut metadata = Metadata {
        units: variable.text("units"),
        channel: Some(name),
        platform: ["platform_ID", "platform_name", "satellite_identifier"]
            .iter()
            .find_map(|name| dataset.root.text(name)),
        variables: if offered.len() > 1 { offered } else { Vec::new() },
        warnings,
        ..Metadata::default()
    };
    metadata.navigate(grid_mapping::navigation(&dataset, &layer.path, &variable));
    let calibration = abi::Calibration::of(&dataset, &layer.path, &mut metadata)?;
    let mut packing = packing(&variable);
    packing.fills.extend(options.fill);

    Ok(Container::new(
        times.unwrap_or(vec![None; count as usize]),
        move |nth| {
            let mut leading = layer.leading.clone();
            layer
                .sequence
                .iter()
                .for_each(|&dimension| leading[dimension] = nth as u64);
            let (width, height, values) = dataset.image(&layer.path, &leading, |stored| {
                calibration.apply(packing.unpack(stored))
            })?;
            Ok(Image {
                width,
                height,
                values,
                metadata: metadata.clone(),
            })
        },
    ))
}

/// Every layer, and the names of those worth offering: not coordinates, flags or small tables.
fn layers(dataset: &Dataset) -> (Vec<Layer>, Vec<String>) {
    let paths = dataset.paths();
    let variables: Vec<_> = paths
        .iter()
        .filter_map(|path| Some((path, dataset.variable(path)?)))
        .collect();
    let references = ["coordinates", "bounds", "ancillary_variables"];
    let texts = variables
        .iter()
        .flat_map(|(_, variable)| references.iter().filter_map(|name| variable.text(name)));
    let referred_to: Vec<String> = texts
        .flat_map(|text| text.split_whitespace().map(String::from).collect::<Vec<_>>())
        .collect();

    let (mut layers, mut offered) = (Vec::new(), Vec::new());
    for (path, variable) in variables.into_iter().filter(|(_, variable)| variable.ndim() >= 2) {
        let shape = variable.shape();
        let (leading, sides) = shape.split_at(shape.len() - 2);
        let coordinate = |n: usize| dataset.variable(&dataset.resolve(path, &variable.dimensions[n].name)?);
        let sequence = (0..leading.len()).filter(|&n| {
            let name = &variable.dimensions[n].name;
            time_along(dataset, path, name).is_some() || ["time", "t", "frame"].contains(&name.to_lowercase().as_str())
        });
        let sequence = sequence.max_by_key(|&n| leading[n]);
        let sequence = sequence.or((0..leading.len()).find(|&n| leading[n] > 1 && coordinate(n).is_none()));
        let sizes: Vec<u64> = leading
            .iter()
            .enumerate()
            .map(|(n, &size)| if Some(n) == sequence { 1 } else { size })
            .collect();
        let count = sizes
            .iter()
            .fold(1u64, |count, &size| count.saturating_mul(size))
            .min(MAX_LAYERS);
        let is_time_last =
            variable.ndim() > 2 && time_along(dataset, path, &variable.dimensions[variable.ndim() - 1].name).is_some();
        let count = if is_time_last { 1 } else { count };
        let is_offered = (is_time_last || sides.iter().all(|&side| side >= MIN_SIDE))
            && !referred_to.contains(&variable.name)
            && !["lat", "lon", "latitude", "longitude"].contains(&variable.name.to_lowercase().as_str());
        for nth in 0..count {
            let mut rest = nth;
            let mut leading: Vec<u64> = sizes.iter().rev().map(|&size| (rest % size, rest /= size).0).collect();
            leading.reverse();
            let name = if count > 1 {
                format!("{path}[{nth}]")
            } else {
                path.clone()
            };
            offered.extend(is_offered.then(|| name.clone()));
            layers.push(Layer {
                name,
                path: path.clone(),
                leading,
                sequence,
            });
        }
    }
    if offered.is_empty() {
        offered = layers.iter().map(|layer| layer.name.clone()).collect();
    }
    (layers, offered)
}

fn is_time(variable: &NcVariable) -> bool {
    variable.text("units").is_some_and(|units| units.contains(" since "))
}

/// `Err` if the file has times for the sequence, but not all of them can be understood.
fn times(dataset: &Dataset, layer: &Layer, variable: &NcVariable) -> Result<Option<Vec<Option<Timestamp>>>, String> {
    let decoded = |path: &str| {
        let source = dataset.variable(path)?;
        let (units, calendar) = (source.text("units")?, source.text("calendar"));
        let decode = |value: f64| time::decode(value, &units, calendar.as_deref()).map(Some);
        dataset
            .list(path)
            .ok()?
            .into_iter()
            .map(decode)
            .collect::<Option<Vec<_>>>()
    };
    if let Some(dimension) = layer.sequence {
        let along = time_along(dataset, &layer.path, &variable.dimensions[dimension].name);
        return along
            .map(|path| {
                decoded(&path).ok_or(format!(
                    "some times in {path} are missing or impossible, so none is used"
                ))
            })
            .transpose();
    }
    let stated = [dataset.root.text("time_coverage_start"), variable.text("start_time")];
    let stated = stated
        .into_iter()
        .flatten()
        .find_map(|text| time::parse(&text))
        .map(|time| vec![Some(time)]);
    let single = |name: &str| decoded(&dataset.resolve(&layer.path, name)?).filter(|times| times.len() == 1);
    let coordinates = variable.text("coordinates").unwrap_or_default();
    let standard = dataset
        .root
        .variables
        .iter()
        .filter(|other| other.text("standard_name").is_some_and(|name| name == "time"));
    let mut others = standard
        .map(|other| other.name.as_str())
        .chain(coordinates.split_whitespace());
    // A frame cut from a longer file keeps that file's attribute, but has its own coordinate.
    Ok(single("valid_time")
        .or_else(|| single("time"))
        .or(stated)
        .or_else(|| others.find_map(single)))
}

/// The variable that gives times along a dimension: its own coordinate, or else an auxiliary one.
fn time_along(dataset: &Dataset, image_path: &str, dimension: &str) -> Option<String> {
    let is_along = |path: &String| {
        dataset
            .variable(path)
            .is_some_and(|other| is_time(other) && other.ndim() == 1 && other.dimensions[0].name == dimension)
    };
    let names = ["valid_time", dimension]
        .into_iter()
        .chain(dataset.root.variables.iter().map(|other| other.name.as_str()));
    names
        .filter_map(|name| dataset.resolve(image_path, name))
        .find(is_along)
}
