//! CF NetCDF, and plain HDF5, which is CF with nothing declared.

use super::dataset::{Attributes, Dataset};
use super::{abi, grid_mapping, layers, packing, single_time, times};
use crate::formats::images::container::untimed;
use crate::formats::images::samples::Packing;
use crate::formats::images::{Container, Fault, Image, ReadOptions};
use crate::image::frame::Metadata;
use std::collections::HashSet;

/// A range that shuts out so many different values is not there to shut out flags.
const MANY_VALUES: usize = 32;

pub(super) fn open(dataset: Dataset, options: ReadOptions) -> Result<Container, Fault> {
    let (mut layers, offered) = layers::all(&dataset);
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

    let blanks = untimed(layer.sequence.map_or(1, |dimension| variable.shape()[dimension]))?;
    let mut warnings = Vec::from_iter(times::doubt_about_period(&dataset));
    warnings.extend(times::doubt_about_zone(&dataset));
    let dimension = layer.sequence.map(|dimension| &variable.dimensions[dimension].name);
    let along = dimension.map(|name| times::of_sequence(&dataset, &layer.path, name));
    let times = match along {
        Some(Ok(times)) if !times.each.is_empty() || blanks.len() > 1 => times,
        Some(Err(why)) => {
            warnings.push(why);
            times::Times::default()
        }
        _ => single_time::of(&dataset, &layer.path, &variable),
    };
    let undated = dimension.filter(|_| times.each.is_empty());
    let undated = undated.map_or(Vec::new(), |name| times::undated(&dataset, &layer.path, name));
    warnings.extend(times::doubt_about_order(&undated));
    let elapsed = undated.into_iter().next().map_or(Vec::new(), |(_, values)| values);
    let mut metadata = Metadata {
        channel: Some(name),
        variables: if offered.len() > 1 { offered } else { Vec::new() },
        time_resolution_s: times.resolution_s,
        warnings,
        ..stated_by(&dataset, &variable)
    };
    let positions = grid_mapping::describe(&dataset, &layer, &variable, &mut metadata);
    let calibration = abi::Calibration::of(&dataset, &layer.path, &mut metadata)?;
    let (mut usual, mut other) = packing::readings(&variable);
    other
        .iter_mut()
        .chain([&mut usual])
        .for_each(|packing| packing.fills.extend(options.fill));

    let unread_fill = packing::unread_fill(&variable, &usual);

    let decode = move |nth: usize| {
        let mut indices = layer.indices.clone();
        layer
            .sequence
            .iter()
            .for_each(|&dimension| indices[dimension] = Some(nth as u64));
        let read = |packing: &Packing| {
            dataset.image(&layer.path, &indices, |stored| {
                calibration.apply(packing.unpack(stored))
            })
        };
        let (width, height, mut values) = read(&usual)?;
        // Not before now, since they are as large as the image.
        let mut metadata = match &positions {
            Some(positions) => positions.heed(&dataset, &indices, [width, height], &metadata)?,
            None => metadata.clone(),
        };
        if usual.valid != Packing::default().valid && 2 * present(&values) < values.len() {
            let unranged = Packing {
                valid: Packing::default().valid,
                ..usual.clone()
            };
            let (_, _, widened) = read(other.as_ref().unwrap_or(&unranged))?;
            if is_mostly_shut_out(&values, &widened) {
                let remedy = if other.is_some() {
                    ", so it is taken to be in the other units, packed or unpacked"
                } else {
                    ""
                };
                metadata.warnings.push(format!(
                    "its valid_range (or valid_min and valid_max) leaves out most values{remedy}"
                ));
                values = if other.is_some() { widened } else { values };
            }
        }
        metadata
            .warnings
            .extend(abi::apply_flags(&dataset, &layer.path, &indices, &mut values)?);
        if let Some((name, stored)) = unread_fill
            && values.contains(&(usual.unpack(stored) as f32))
        {
            metadata.warnings.push(format!(
                "its attribute {name} is not CF's _FillValue, so pixels of {stored} are taken for data; if they are missing, give --fill={stored}"
            ));
        }
        Ok(Image {
            width,
            height,
            values,
            metadata,
        })
    };
    let each = if times.each.len() == blanks.len() {
        times.each
    } else {
        blanks
    };
    Ok(Container::new(each, decode).doubting(times.doubt).with_elapsed(elapsed))
}

/// What an image's attributes, and its file's, say in so many words.
pub(super) fn stated_by(dataset: &Dataset, image: &netcdf_reader::NcVariable) -> Metadata {
    let platforms = ["platform_ID", "platform_name", "satellite_identifier"];
    Metadata {
        units: image.text("units"),
        stated_wavelength: wavelength(image),
        platform: platforms
            .iter()
            .find_map(|name| dataset.root.text(name).or(image.text(name))),
        ..Metadata::default()
    }
}

/// satpy writes the least, the central and the greatest, or a text that begins with the central one.
fn wavelength(variable: &netcdf_reader::NcVariable) -> Option<f64> {
    let from_text = || variable.text("wavelength")?.split_whitespace().next()?.parse().ok();
    let stated = match variable.numbers("wavelength")[..] {
        [central] | [_, central, _] => Some(central),
        _ => from_text(),
    };
    stated.filter(|micrometres| (0.3..=20.0).contains(micrometres))
}

fn present(values: &[f32]) -> usize {
    values.iter().filter(|value| !value.is_nan()).count()
}

fn is_mostly_shut_out(kept: &[f32], widened: &[f32]) -> bool {
    let mut seen = HashSet::new();
    let shut_out = kept
        .iter()
        .zip(widened)
        .filter(|(kept, value)| kept.is_nan() && !value.is_nan());
    let is_varied = shut_out
        .filter(|(_, value)| seen.insert(value.to_bits()))
        .nth(MANY_VALUES)
        .is_some();
    is_varied && present(widened) > 2 * present(kept)
}
