//! The images that a CF or plain HDF5 file offers.

use super::coordinate::{is_latitude, is_longitude};
use super::dataset::{Attributes, Dataset};
use super::times;
use netcdf_reader::NcVariable;

/// Anything narrower is a table of bounds or colours, unless the file has nothing else.
const MIN_SIDE: u64 = 5;
const MAX_LAYERS: u64 = 1000;

/// One choice of image: a variable, at one index of each dimension that is neither a side nor time.
pub struct Layer {
    pub name: String,
    pub path: String,
    /// For each dimension, and `None` for the rows and the columns.
    pub indices: Vec<Option<u64>>,
    /// The dimensions of the rows and of the columns.
    pub sides: [usize; 2],
    /// The dimension along which its images are a sequence.
    pub sequence: Option<usize>,
}

/// Every layer, and the names of those worth offering: not coordinates, flags or small tables.
pub fn all(dataset: &Dataset) -> (Vec<Layer>, Vec<String>) {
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
        let of_variable = layers_of(dataset, path, variable);
        let is_offered = |layer: &&Layer| {
            layer.sides.iter().all(|&side| variable.shape()[side] >= MIN_SIDE)
                && !referred_to.contains(&variable.name)
                && !(is_latitude(variable) || is_longitude(variable))
        };
        offered.extend(of_variable.iter().filter(is_offered).map(|layer| layer.name.clone()));
        layers.extend(of_variable);
    }
    if offered.is_empty() {
        offered = layers.iter().map(|layer| layer.name.clone()).collect();
    }
    (layers, offered)
}

fn layers_of(dataset: &Dataset, path: &str, variable: &NcVariable) -> Vec<Layer> {
    let (shape, name_of) = (variable.shape(), |dimension: usize| {
        &variable.dimensions[dimension].name
    });
    let coordinate = |dimension: usize| dataset.variable(&dataset.resolve(path, name_of(dimension))?);
    // An auxiliary time along a side is that of each line of a scan.
    let is_time = |dimension: usize| {
        coordinate(dimension).is_some_and(times::is_time)
            || ["time", "t", "frame"].contains(&name_of(dimension).to_lowercase().as_str())
    };
    let spatial: Vec<usize> = (0..shape.len()).filter(|&n| !is_time(n)).collect();
    let is_band = |n: usize| shape[n] < MIN_SIDE && coordinate(n).is_some();
    let sides = match spatial[..] {
        [.., rows, columns, last] if is_band(last) && shape[rows].min(shape[columns]) >= MIN_SIDE => [rows, columns],
        [.., rows, columns] => [rows, columns],
        _ => [shape.len() - 2, shape.len() - 1],
    };
    let others = || (0..shape.len()).filter(|n| !sides.contains(n));
    let timed = others().filter(|&n| is_time(n) || times::along(dataset, path, name_of(n)).is_some());
    let sequence = timed
        .max_by_key(|&n| shape[n])
        .or(others().find(|&n| shape[n] > 1 && coordinate(n).is_none()));
    let levels = || others().filter(|&n| Some(n) != sequence);
    let count = levels()
        .fold(1u64, |count, n| count.saturating_mul(shape[n]))
        .min(MAX_LAYERS);
    let layer = |nth: u64| {
        let mut indices: Vec<_> = (0..shape.len()).map(|n| (!sides.contains(&n)).then_some(0)).collect();
        let mut rest = nth;
        for n in levels().rev() {
            (indices[n], rest) = (Some(rest % shape[n]), rest / shape[n]);
        }
        let name = if count > 1 {
            format!("{path}[{nth}]")
        } else {
            path.into()
        };
        Layer {
            name,
            path: path.into(),
            indices,
            sides,
            sequence,
        }
    };
    (0..count).map(layer).collect()
}
