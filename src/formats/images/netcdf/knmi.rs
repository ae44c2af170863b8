//! KNMI's own HDF5 layout for radar composites.

use super::dataset::{Attributes, Dataset};
use crate::formats::images::samples::Packing;
use crate::formats::images::{Container, Fault, Image, ReadOptions};
use crate::geo::{Affine, Crs, Navigation, metres_in};
use crate::image::frame::Metadata;
use jiff::{civil, tz};

pub fn is_knmi(dataset: &Dataset) -> bool {
    dataset.variable("image1/image_data").is_some() && dataset.group("image1/calibration").is_some()
}

pub(super) fn open(dataset: Dataset, options: ReadOptions) -> Result<Container, Fault> {
    let names: Vec<String> = dataset
        .paths()
        .into_iter()
        .filter(|path| path.ends_with("/image_data"))
        .collect();
    let path = Fault::choose(&names, options.variable.as_deref(), names.first())?;
    let image = path.trim_end_matches("/image_data");
    let calibration = dataset
        .group(&format!("{image}/calibration"))
        .ok_or("its image has no calibration")?;
    let formula = calibration.text("calibration_formulas").unwrap_or("GEO=1*PV+0".into());
    let [scale, offset] = linear(&formula).ok_or(format!("its calibration {formula:?} is not supported"))?;
    let fills = ["calibration_missing_data", "calibration_out_of_image"].map(|name| calibration.numbers(name));
    let fills = fills.into_iter().flatten().chain(options.fill).collect();
    let packing = Packing {
        fills,
        scale,
        offset,
        ..Packing::default()
    };

    // As in `ACCUMULATED_PRECIPITATION_[MM]`.
    let quantity = dataset.group(image).and_then(|image| image.text("image_geo_parameter"));
    let units = |quantity: &str| {
        Some(
            quantity
                .split_once('[')?
                .1
                .trim_end_matches(']')
                .to_lowercase()
                .replace("dbz", "dBZ"),
        )
    };
    let mut metadata = Metadata {
        units: quantity.as_deref().and_then(units),
        channel: quantity,
        variables: if names.len() > 1 { names } else { Vec::new() },
        ..Metadata::default()
    };
    metadata.navigate(navigation(&dataset).transpose(), "its group geographic");
    let end = dataset
        .group("overview")
        .and_then(|overview| overview.text("product_datetime_end"));
    let time = end.and_then(|text| {
        tz::Offset::UTC
            .to_timestamp(civil::DateTime::strptime("%d-%b-%Y;%H:%M:%S%.f", text).ok()?)
            .ok()
    });
    Ok(Container::new(vec![time], move |_| {
        let (width, height, values) = dataset.image(&path, &[None; 2], |stored| packing.unpack(stored))?;
        Ok(Image {
            width,
            height,
            values,
            metadata: metadata.clone(),
        })
    }))
}

/// The scale and the offset, from `GEO=0.5*PV+-32.0`.
fn linear(formula: &str) -> Option<[f64; 2]> {
    let formula = formula.replace(' ', "");
    let (scale, offset) = formula.strip_prefix("GEO=")?.split_once("*PV")?;
    let offset = if offset.is_empty() {
        0.0
    } else {
        offset.trim_start_matches('+').parse().ok()?
    };
    Some([scale.parse().ok()?, offset])
}

fn navigation(dataset: &Dataset) -> Option<Result<Navigation, String>> {
    let (grid, projection) = (
        dataset.group("geographic")?,
        dataset.group("geographic/map_projection")?,
    );
    let placed = |mut crs: Crs| {
        let number = |name: &str| grid.number(name).ok_or(format!("it lacks the attribute {name}"));
        let (across, down) = (number("geo_pixel_size_x")?, number("geo_pixel_size_y")?);
        let (left, top) = (number("geo_column_offset")? * across, number("geo_row_offset")? * down);
        let unit = grid
            .text("geo_dim_pixel")
            .and_then(|units| metres_in(units.split(',').next()?));
        crs.unit = unit.unwrap_or(crs.unit);
        Navigation::on_grid(&crs, &Affine::from_gdal([left, across, 0.0, top, 0.0, down]))
    };
    Some(Crs::parse(&projection.text("projection_proj4_params")?).and_then(placed))
}
