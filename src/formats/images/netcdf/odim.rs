//! ODIM HDF5 radar composites.

use super::dataset::{Attributes, Dataset};
use crate::formats::images::samples::Packing;
use crate::formats::images::time;
use crate::formats::images::{Container, Fault, Image, ReadOptions};
use crate::geo::{Affine, Axis, Crs, LatLon, Navigation};
use crate::image::frame::Metadata;
use netcdf_reader::{NcGroup, NcType};

/// The bottom of the usual 8-bit reflectivity scale.
const NO_ECHO_DBZ: f64 = -32.0;

/// Some files have the layout and do not say so.
pub fn is_odim(dataset: &Dataset) -> bool {
    let is_declared = dataset
        .root
        .text("Conventions")
        .is_some_and(|name| name.starts_with("ODIM_H5"));
    is_declared || (dataset.group("what").is_some() && dataset.variable("dataset1/data1/data").is_some())
}

/// The `what` or `where` groups that describe a dataset, the nearest first.
fn descriptions<'a>(dataset: &'a Dataset, path: &str, kind: &str) -> Vec<&'a NcGroup> {
    let ends = path.rmatch_indices('/').map(|(at, _)| at).chain([0]);
    ends.filter_map(|end| dataset.group(&format!("{}/{kind}", &path[..end])))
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
        descriptions(&dataset, path, "what")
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

    let (quantity, described) = (
        quantity_of(&path).unwrap_or_default(),
        descriptions(&dataset, &path, "what"),
    );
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
            // A 16-bit scale starts hundreds of decibels lower, which would make a cliff of every echo's edge.
            packing.offset.max(NO_ECHO_DBZ)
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
    metadata.navigate(
        navigation(&dataset, &path).map(Some),
        "the projdef and the corners in its where group",
    );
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
        let (width, height, values) = dataset.image(&path, &[None; 2], value)?;
        Ok(Image {
            width,
            height,
            values,
            metadata: metadata.clone(),
        })
    }))
}

fn navigation(dataset: &Dataset, path: &str) -> Result<Navigation, String> {
    let places = descriptions(dataset, path, "where");
    let number = |name: &str| places.iter().find_map(|place| place.number(name));
    let definition = places.iter().find_map(|place| place.text("projdef"));
    let mut crs = Crs::parse(&definition.ok_or("it is not a radar image on a map projection")?)?;
    crs.unit = 1.0;
    let map = Navigation::on_axes(&crs, [Axis::regular(0.0, 1.0), Axis::regular(0.0, 1.0)], false)?;
    let corner = |name: &str| {
        map.project(LatLon {
            lat: number(&format!("{name}_lat"))?,
            lon: number(&format!("{name}_lon"))?,
        })
    };
    let edge = |names: [&str; 2], axis: usize| names.into_iter().find_map(corner).map(|corner| corner[axis]);
    let Some([height, width]) = dataset
        .variable(path)
        .and_then(|image| <[u64; 2]>::try_from(image.shape()).ok())
    else {
        return Err("its data is not an image".into());
    };
    // The corners are those of the outermost pixels, not their centres. Where one is absent, the scale stands in.
    let span = |first: Option<f64>, last: Option<f64>, length: Option<f64>| match (first, last) {
        (Some(first), Some(last)) => Some([first, last - first]),
        _ => Some([first.or(Some(last? - length?))?, length?]),
    };
    let across = span(
        edge(["UL", "LL"], 0),
        edge(["LR", "UR"], 0),
        number("xscale").map(|scale| scale * width as f64),
    );
    let down = span(
        edge(["UL", "UR"], 1),
        edge(["LR", "LL"], 1),
        number("yscale").map(|scale| -scale * height as f64),
    );
    let ([left, mut wide], [top, high]) = across
        .zip(down)
        .ok_or("its where group lacks the corners, such as UL_lat and UL_lon")?;
    if crs.is_angular() && wide <= 0.0 {
        wide += 360.0;
    }
    Navigation::on_grid(
        &crs,
        &Affine::from_gdal([left, wide / width as f64, 0.0, top, 0.0, high / height as f64]),
    )
}
