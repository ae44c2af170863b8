//! ODIM HDF5 radar composites.

use super::dataset::{Attributes, Dataset};
use super::time;
use crate::formats::images::samples::Packing;
use crate::formats::images::{Container, Fault, Image, ReadOptions};
use crate::geo::{Axis, LatLon, Navigation};
use crate::image::frame::Metadata;
use netcdf_reader::{NcGroup, NcType};

/// The bottom of the usual 8-bit reflectivity scale.
const NO_ECHO_DBZ: f64 = -32.0;

/// The `what` groups that describe a dataset, the nearest first.
fn descriptions<'a>(dataset: &'a Dataset, path: &str) -> Vec<&'a NcGroup> {
    let ends = path.rmatch_indices('/').map(|(at, _)| at).chain([0]);
    ends.filter_map(|end| dataset.group(&format!("{}/what", &path[..end])))
        .collect()
}

pub(super) fn open(dataset: Dataset, options: ReadOptions) -> Result<Container, Fault> {
    let mut names: Vec<String> = dataset
        .paths()
        .into_iter()
        .filter(|path| path.ends_with("/data"))
        .collect();
    names.sort_by(|a, b| natord::compare(a, b));
    let quantity_of = |path: &str| {
        descriptions(&dataset, path)
            .iter()
            .find_map(|what| what.text("quantity"))
    };
    let by_quantity = |wanted: &str| {
        names
            .iter()
            .find(|name| quantity_of(name).is_some_and(|quantity| quantity == wanted))
    };
    let wanted = options
        .variable
        .as_deref()
        .map(|wanted| by_quantity(wanted).map_or(wanted, String::as_str));
    let path = Fault::choose(&names, wanted, names.first())?;

    let (quantity, described) = (quantity_of(&path).unwrap_or_default(), descriptions(&dataset, &path));
    let number = |name: &str| described.iter().find_map(|what| what.number(name));
    let fills = number("nodata").into_iter().chain(options.fill).collect();
    let packing = Packing {
        fills,
        scale: number("gain").unwrap_or(1.0),
        offset: number("offset").unwrap_or(0.0),
        ..Packing::default()
    };
    let is_decibels = quantity.starts_with("DBZ") || ["TH", "TV"].contains(&quantity.as_str());
    let is_float = dataset
        .variable(&path)
        .is_some_and(|variable| matches!(variable.dtype, NcType::Float | NcType::Double));
    // `undetect` is a measurement: the radar looked and saw no echo.
    let (undetect, no_echo) = (
        number("undetect"),
        if !is_decibels {
            0.0
        } else if is_float {
            NO_ECHO_DBZ
        } else {
            packing.offset
        },
    );

    let units = match quantity.as_str() {
        "RATE" => Some("mm/h"),
        "ACRR" => Some("mm"),
        _ => is_decibels.then_some("dBZ"),
    };
    let mut metadata = Metadata {
        units: units.map(String::from),
        channel: Some(if quantity.is_empty() { path.clone() } else { quantity }),
        variables: if names.len() > 1 { names.clone() } else { Vec::new() },
        ..Metadata::default()
    };
    metadata.navigate(navigation(&dataset).map(Some));
    let start = dataset
        .group("what")
        .and_then(|what| time::parse(&format!("{} {}", what.text("date")?, what.text("time")?)));
    Ok(Container::new(vec![start], move |_| {
        let value = |stored: f64| {
            if Some(stored) == undetect {
                no_echo
            } else {
                packing.unpack(stored)
            }
        };
        let (width, height, values) = dataset.image(&path, &[], value)?;
        Ok(Image {
            width,
            height,
            values,
            metadata: metadata.clone(),
        })
    }))
}

fn navigation(dataset: &Dataset) -> Result<Navigation, String> {
    let unplaced = || "it is not a radar image on a map projection".to_owned();
    let place = dataset.group("where").ok_or_else(unplaced)?;
    let number = |name: &str| place.number(name).ok_or_else(unplaced);
    let definition = place.text("projdef").ok_or_else(unplaced)?;
    let unit = Navigation::new(&definition, [Axis::regular(0.0, 1.0), Axis::regular(0.0, 1.0)])?;
    let corner = |name: &str| {
        unit.project(LatLon {
            lat: number(&format!("{name}_lat"))?,
            lon: number(&format!("{name}_lon"))?,
        })
        .ok_or_else(unplaced)
    };
    // The corners are those of the outermost pixels, not their centres.
    let ([left, top], [right, bottom]) = (corner("UL")?, corner("LR")?);
    let (across, down) = ((right - left) / number("xsize")?, (bottom - top) / number("ysize")?);
    Navigation::new(
        &definition,
        [
            Axis::regular(left + across / 2.0, across),
            Axis::regular(top + down / 2.0, down),
        ],
    )
}
